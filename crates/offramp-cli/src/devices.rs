//! `offramp devices`.

use std::io::{self, Write};
use std::sync::Arc;

use offramp_backend::Properties;
use offramp_codegen::LlvmCompiler;
use offramp_cpu::Settings;
use offramp_process::discovery::{DeviceChoice, Probe, devices_from_env, survey};
use offramp_runtime::Context;
use offramp_toolchain::TARGETS;
use serde_json::json;

/// The target that suits a device, such as 86. The CPU takes on any, and so keeps the default.
pub fn native_target(is_cpu: bool, device: &Properties) -> u32 {
    let is_free =
        is_cpu && Settings::default().changed_by_env().is_ok_and(|it| !it.is_capability_chosen);
    if is_free { TARGETS[0] } else { offramp_ptx::image::target_for(device.compute_capability) }
}

/// Those of the devices that can be used.
pub fn capabilities() -> Vec<u32> {
    let of_kind = |Probe { kind, devices }| {
        devices
            .into_iter()
            .flatten()
            .flatten()
            .map(move |device| native_target(kind == "cpu", &device))
    };
    survey(Arc::new(LlvmCompiler)).into_iter().flat_map(of_kind).collect()
}

/// The AMD GPU to build HIP for, so that it runs on the first device that a program would see.
pub fn amd_architecture() -> String {
    let open = open_visible().unwrap_or_default();
    let device = open.first().map(|(_, context)| context.properties());
    let like = if device.is_none_or(|it| it.runs_wide_warps) { "gfx90a" } else { "gfx1100" };
    device.and_then(|it| it.amd_architecture.clone()).unwrap_or(like.into())
}

/// A device that has been opened.
pub type Open = (DeviceChoice, Arc<Context>);

/// Opens the devices that a program would see.
pub fn open_visible() -> offramp_runtime::Result<Vec<Open>> {
    let open = |choice: DeviceChoice| Ok((choice, choice.open(Arc::new(LlvmCompiler))?));
    devices_from_env()?.into_iter().map(open).collect()
}

/// Prints the devices found, then those that cannot be used and the kinds of which there are none.
pub fn print(as_json: bool, out: &mut impl Write) -> io::Result<()> {
    let (mut found, mut missing) = (Vec::new(), Vec::new());
    for Probe { kind, devices } in survey(Arc::new(LlvmCompiler)) {
        match devices {
            Ok(devices) => {
                for (index, device) in devices.into_iter().enumerate() {
                    let id =
                        if kind == "cpu" { kind.to_owned() } else { format!("{kind}:{index}") };
                    match device {
                        Ok(device) => found.push((id, device)),
                        Err(reason) => missing.push((id, reason)),
                    }
                }
            }
            Err(reason) => missing.push((kind.to_owned(), reason)),
        }
    }
    if as_json {
        let found: Vec<_> = found.iter().map(|(id, device)| to_json(id, device)).collect();
        let missing = missing.iter().map(|(kind, reason)| json!({"kind": kind, "reason": reason}));
        let all = json!({"devices": found, "unavailable": missing.collect::<Vec<_>>()});
        return writeln!(out, "{all:#}");
    }
    for (id, device) in found {
        writeln!(
            out,
            "{id:<9} {}: compute capability {}, {} multiprocessors, {:.1} GiB",
            device.name,
            capability(&device),
            device.multiprocessors,
            device.memory_bytes as f64 / f64::from(1 << 30),
        )?;
    }
    missing.iter().try_for_each(|(kind, reason)| writeln!(out, "{kind:<9} unavailable: {reason}"))
}

pub fn capability(device: &Properties) -> String {
    let (major, minor) = device.compute_capability;
    format!("{major}.{minor}")
}

fn to_json(id: &str, device: &Properties) -> serde_json::Value {
    json!({
        "device": id,
        "name": device.name,
        "compute_capability": capability(device),
        "multiprocessors": device.multiprocessors,
        "memory_bytes": device.memory_bytes,
    })
}
