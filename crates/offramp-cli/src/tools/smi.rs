//! `nvidia-smi`: lists the devices that a program would see, and answers queries about them.

use std::ffi::OsString;

use offramp_process::discovery::{DRIVER_VERSION, uuid_text};

use super::{Arguments, identity, print, refuse};
use crate::{Result, devices};

struct Device {
    index: usize,
    count: usize,
    name: String,
    uuid: String,
    bus: String,
    capability: String,
    megahertz: u32,
    total: u64,
    free: u64,
}

/// What only a card's sensors could tell has no answer.
type Answer = Option<fn(&Device) -> String>;

/// The names of each field, the usual one first, its unit, and its value.
const FIELDS: &[(&[&str], &str, Answer)] = &[
    (&["index"], "", Some(|it| it.index.to_string())),
    (&["count"], "", Some(|it| it.count.to_string())),
    (&["name", "gpu_name"], "", Some(|it| it.name.clone())),
    (&["uuid", "gpu_uuid"], "", Some(|it| it.uuid.clone())),
    (&["pci.bus_id", "gpu_bus_id"], "", Some(|it| it.bus.clone())),
    (&["compute_cap"], "", Some(|it| it.capability.clone())),
    (&["compute_mode"], "", Some(|_| "Default".into())),
    (&["driver_version"], "", Some(|_| DRIVER_VERSION.into())),
    (&["memory.total"], "MiB", Some(|it| (it.total >> 20).to_string())),
    (&["memory.free"], "MiB", Some(|it| (it.free >> 20).to_string())),
    (&["memory.used"], "MiB", Some(|it| (it.total.saturating_sub(it.free) >> 20).to_string())),
    (&["clocks.max.sm", "clocks.max.graphics"], "MHz", Some(|it| it.megahertz.to_string())),
    (&["clocks.current.sm", "clocks.sm", "clocks.gr"], "MHz", None),
    (&["clocks.current.memory", "clocks.mem"], "MHz", None),
    (&["utilization.gpu"], "%", None),
    (&["utilization.memory"], "%", None),
    (&["temperature.gpu"], "", None),
    (&["fan.speed"], "%", None),
    (&["power.draw"], "W", None),
    (&["power.limit"], "W", None),
    (&["pstate"], "", None),
    (&["persistence_mode"], "", None),
    (&["mig.mode.current"], "", None),
    (&["serial", "gpu_serial"], "", None),
    (&["vbios_version"], "", None),
];

fn survey() -> Result<Vec<Device>> {
    let open = devices::open_visible()?;
    let describe = |(index, (choice, context)): (usize, &devices::Open)| {
        let (properties, memory) = (context.properties(), context.memory_use()?);
        let identity = properties.identity.unwrap_or_else(|| choice.nominal_identity());
        let [domain, bus, device] = identity.pci_address;
        Ok(Device {
            index,
            count: open.len(),
            name: properties.name.clone(),
            uuid: uuid_text(identity.uuid),
            bus: format!("{domain:08X}:{bus:02X}:{device:02X}.0"),
            capability: devices::capability(properties),
            megahertz: properties.clock_khz / 1000,
            total: memory.total,
            free: memory.free,
        })
    };
    open.iter().enumerate().map(describe).collect()
}

pub fn run(tool: &str, arguments: &[OsString]) -> Result<()> {
    let mut arguments = Arguments::new(arguments);
    let (mut lists, mut fields, mut format, mut ids) = (false, None, String::new(), None);
    while let Some(name) = arguments.next() {
        match name {
            "-L" | "--list-gpus" => lists = true,
            "--query-gpu" => fields = Some(arguments.text()?),
            "--format" => format = arguments.text()?,
            "-i" | "--id" => ids = Some(arguments.text()?),
            "-q" | "--query" => {}
            "--version" | "-h" | "--help" => return print(&identity(tool)),
            _ => return refuse(tool, arguments.last),
        }
    }
    let mut devices = survey()?;
    if let Some(ids) = ids {
        let is_named = |it: &Device, id: &str| {
            [&it.index.to_string(), &it.uuid, &it.bus].iter().any(|it| *it == id)
        };
        devices.retain(|device| ids.split(',').any(|id| is_named(device, id)));
        if devices.is_empty() {
            return Err(format!("there is no device `{ids}`").into());
        }
    }
    let mut lines = Vec::new();
    if let Some(fields) = fields {
        lines = query(tool, &devices, &fields, &format)?;
    } else if lists {
        lines.extend(
            devices.iter().map(|it| format!("GPU {}: {} (UUID: {})", it.index, it.name, it.uuid)),
        );
    } else {
        lines.push(format!(
            "{}\nDriver Version: {DRIVER_VERSION}    CUDA Version: 12.0",
            identity(tool)
        ));
        lines.extend(query(
            tool,
            &devices,
            "index,name,compute_cap,memory.used,memory.total",
            "csv",
        )?);
    }
    print(&lines.join("\n"))
}

fn query(tool: &str, devices: &[Device], names: &str, format: &str) -> Result<Vec<String>> {
    let format = Vec::from_iter(format.split(',').map(str::trim));
    if let Some(other) = format.iter().find(|it| !["csv", "noheader", "nounits"].contains(it)) {
        return refuse(tool, format!("--format={other}"));
    }
    let mut fields = Vec::new();
    for name in names.split(',').map(str::trim) {
        let Some(field) = FIELDS.iter().find(|(names, ..)| names.contains(&name)) else {
            return refuse(tool, format!("--query-gpu={name}"));
        };
        fields.push(field);
    }
    let header = fields.iter().map(|(names, unit, _)| match unit {
        &"" => names[0].to_owned(),
        _ => format!("{} [{unit}]", names[0]),
    });
    let row = |device| {
        Vec::from_iter(fields.iter().map(|(_, unit, answer)| match answer {
            None => "[N/A]".to_owned(),
            Some(answer) if unit.is_empty() || format.contains(&"nounits") => answer(device),
            Some(answer) => format!("{} {unit}", answer(device)),
        }))
    };
    let header = (!format.contains(&"noheader")).then(|| header.collect());
    Ok(header.into_iter().chain(devices.iter().map(row)).map(|row| row.join(", ")).collect())
}
