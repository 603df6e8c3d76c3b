//! Stand-ins for the tools that lie beside nvcc and hipcc. `offramp` is each when it has its name.

mod assembler;
mod sanitizer;
mod smi;

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use offramp_process::discovery::{DeviceChoice, devices_from_env};
use offramp_toolchain::Error;

use crate::runtime::COMPILER_NAME;
use crate::toolkit::{HIP_VERSION, Toolkit};
use crate::{Result, devices, supervisor};

pub struct Tool {
    pub name: &'static str,
    /// Whether NVIDIA's own is used instead, where it is installed and programs run on its GPU.
    yields: bool,
    run: fn(&'static str, &[OsString]) -> Result<()>,
}

pub const TOOLS: [Tool; 8] = [
    Tool { name: "nvidia-smi", yields: true, run: smi::run },
    Tool { name: "compute-sanitizer", yields: true, run: sanitizer::run },
    Tool { name: "cuda-memcheck", yields: true, run: sanitizer::run },
    Tool { name: "__nvcc_device_query", yields: false, run: device_query },
    Tool { name: "hipconfig", yields: false, run: hipconfig },
    Tool { name: "rocm_agent_enumerator", yields: false, run: agent_enumerator },
    Tool { name: "ptxas", yields: false, run: assembler::ptxas },
    Tool { name: "fatbinary", yields: false, run: assembler::fatbinary },
];

/// Runs the tool whose name this process was started by, if there is one.
pub fn run_by_name() -> Option<Result<()>> {
    let arguments = Vec::from_iter(env::args_os());
    let (path, arguments) = arguments.split_first()?;
    let tool = TOOLS.iter().find(|it| Path::new(path).file_name() == Some(it.name.as_ref()))?;
    let is_on_card = || matches!(devices_from_env().as_deref(), Ok([DeviceChoice::Nvidia(_), ..]));
    Some(match tool.yields.then(|| real(tool.name)).flatten().filter(|_| is_on_card()) {
        Some(real) => {
            let cause = supervisor::exec(Command::new(&real).args(arguments), false);
            Err(Error::io("run", &real)(cause).into())
        }
        None => (tool.run)(tool.name, arguments),
    })
}

/// The first of this name on `PATH` that is no stand-in.
fn real(name: &str) -> Option<PathBuf> {
    let is_real = |path: &PathBuf| {
        path.canonicalize().is_ok_and(|it| it.is_file() && !it.ends_with(COMPILER_NAME))
    };
    env::split_paths(&env::var_os("PATH")?).map(|dir| dir.join(name)).find(is_real)
}

fn identity(tool: &str) -> String {
    format!("offramp {}, standing in for {tool}", env!("CARGO_PKG_VERSION"))
}

fn refuse<T>(tool: &str, argument: impl AsRef<OsStr>) -> Result<T> {
    let argument = argument.as_ref().display();
    Err(Error::Usage(format!("this stand-in for {tool} does not support `{argument}`")).into())
}

fn print(text: &str) -> Result<()> {
    Ok(writeln!(io::stdout(), "{text}")?)
}

/// A tool's arguments. An option's value follows `=`, or is the next one.
struct Arguments<'a> {
    rest: &'a [OsString],
    /// The whole of the last one taken.
    last: &'a OsStr,
}

impl<'a> Arguments<'a> {
    fn new(rest: &'a [OsString]) -> Self {
        Self { rest, last: OsStr::new("") }
    }

    /// The name of the next option, or an empty one for an operand.
    fn next(&mut self) -> Option<&'a str> {
        self.last = self.rest.split_off_first()?;
        let name = self.last.as_encoded_bytes().split(|&byte| byte == b'=').next()?;
        Some(str::from_utf8(name).ok().filter(|it| it.starts_with('-')).unwrap_or_default())
    }

    fn value(&mut self) -> Result<&'a OsStr> {
        let missing = Error::Usage(format!("`{}` needs a value", self.last.display()));
        let attached = after(self.last, b"=");
        Ok(attached.or_else(|| Some(self.rest.split_off_first()?)).ok_or(missing)?)
    }

    fn text(&mut self) -> Result<String> {
        Ok(self.value()?.to_string_lossy().into_owned())
    }
}

/// What follows the first `mark` in `text`.
fn after<'a>(text: &'a OsStr, mark: &[u8]) -> Option<&'a OsStr> {
    let bytes = text.as_encoded_bytes();
    let start = bytes.windows(mark.len()).position(|window| window == mark)? + mark.len();
    Some(std::os::unix::ffi::OsStrExt::from_bytes(&bytes[start..]))
}

/// Prints the devices' compute capabilities, as `86,89`.
fn device_query(tool: &str, arguments: &[OsString]) -> Result<()> {
    if let Some(argument) = arguments.first() {
        return refuse(tool, argument);
    }
    let mut all = Vec::new();
    for (_, device) in devices::open_visible()? {
        all.push(
            devices::native_target(device.driver().is_none(), device.properties()).to_string(),
        );
    }
    all.dedup();
    Ok(io::stdout().write_all(all.join(",").as_bytes())?)
}

/// AMD's lists the host first, as `gfx000`, unless it is asked for GPUs.
fn agent_enumerator(tool: &str, arguments: &[OsString]) -> Result<()> {
    let host = match arguments {
        [] => "gfx000\n",
        [option, kind] if option == "-t" && kind == "GPU" => "",
        [other, ..] => return refuse(tool, other),
    };
    print(&format!("{host}{}", devices::amd_architecture()))
}

/// Like AMD's, it ends an answer with no newline.
fn hipconfig(tool: &str, arguments: &[OsString]) -> Result<()> {
    let root = Toolkit::unpack()?.root().display().to_string();
    let answers = [
        (["-p", "--path"], root.clone()),
        (["-R", "--rocmpath"], root.clone()),
        (["-l", "--hipclangpath"], format!("{root}/bin")),
        (["-P", "--platform"], "amd".into()),
        (["-c", "--compiler"], "clang".into()),
        (["-r", "--runtime"], "rocclr".into()),
        (["-v", "--version"], HIP_VERSION.into()),
        (["-C", "--cpp_config"], format!(" -D__HIP_PLATFORM_AMD__= -I{root}/include")),
    ];
    let mut text = String::new();
    for argument in arguments {
        match answers.iter().find(|(names, _)| names.iter().any(|name| argument == name)) {
            Some((_, answer)) => text += answer,
            None if argument == "-n" || argument == "--newline" => text += "\n",
            None if ["-f", "--full", "-h", "--help"].iter().any(|name| argument == name) => {}
            None => return refuse(tool, argument),
        }
    }
    if text.is_empty() {
        text = identity(tool) + "\n";
        text.extend(answers.iter().map(|([_, name], answer)| format!("{name}: {answer}\n")));
    }
    Ok(io::stdout().write_all(text.as_bytes())?)
}
