//! What to build, and how.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::Error;

/// The compute capabilities that the headers are written for.
pub const TARGETS: [u32; 8] = [70, 72, 75, 80, 86, 87, 89, 90];

/// What a build produces. The later in this list, the earlier it stops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    /// A program.
    #[default]
    Program,
    /// A shared library.
    SharedLibrary,
    /// A static library.
    Archive,
    /// The object that stands for linked device code.
    DeviceLink,
    /// An object for each source.
    Objects,
    /// For each source, host C++ that holds its device code.
    HostSource,
    /// For each source, an image that the Driver API loads.
    Image,
    /// For each source, its device code for an AMD GPU.
    CodeObject,
    /// A PTX file for each source.
    Ptx,
    /// Each source, preprocessed.
    Preprocessed,
    /// A Make rule for each source.
    Rules,
}

/// A question for the compiler.
#[derive(Clone, Copy, Debug)]
pub enum Query {
    /// Its release.
    Version,
    /// Its [`TARGETS`], each after this word.
    Targets(&'static str),
    /// What the host compiler answers to this flag.
    Host(&'static str),
}

/// The compiler whose command line is being read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Driver {
    /// NVIDIA's. It takes hipcc's own flags too.
    #[default]
    Nvcc,
    /// AMD's, to which all C++ is HIP, and which is clang underneath.
    Hipcc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    Gpu(Dialect),
    Cxx,
    C,
}

/// HIP is compiled as CUDA, and differs only in its macros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Cuda,
    Hip,
}

/// Something whose place on the linker's command line matters.
#[derive(Clone, Debug)]
pub(crate) enum Operand {
    Input(PathBuf),
    LinkFlag(OsString),
}

/// A parsed nvcc command line; see [`Options::from_flags`].
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) driver: Driver,
    /// Where to stop short of linking, if anywhere.
    pub(crate) stop_at: Option<Goal>,
    pub(crate) shared: bool,
    /// Whether device code links with that of other files.
    pub(crate) relocatable: bool,
    /// Whether C and C++ files are for the device, where `main` runs as a kernel.
    pub(crate) on_device: bool,
    /// The blocks that run it, and the threads in each.
    pub(crate) blocks: Option<u32>,
    pub(crate) threads: Option<u32>,
    /// Whether the loops of C files are offloaded.
    pub(crate) auto: bool,
    /// Whether the user is told what became of each.
    pub(crate) explains: bool,
    /// Where the source that is generated for them goes.
    pub(crate) emit_cuda: Option<PathBuf>,
    /// Whether a flag that is not nvcc's goes to the host compiler.
    pub(crate) forwards_unknown: bool,
    /// Whether warnings are turned off.
    pub(crate) is_quiet: bool,
    /// What is wanted in place of a build.
    pub query: Option<Query>,
    /// Whether an image is named as NVIDIA's machine code is.
    pub(crate) is_cubin: bool,
    /// Whether the program is run once it is built.
    pub(crate) runs: bool,
    pub(crate) run_arguments: Vec<OsString>,
    /// What `-ccbin` names.
    pub(crate) host_compiler: Option<PathBuf>,
    /// Where the result goes.
    pub output: Option<PathBuf>,
    /// Where results go that are not named.
    pub(crate) output_dir: PathBuf,
    /// Whether each command is printed.
    pub verbose: bool,
    /// Whether clang's messages are coloured.
    pub colour: bool,
    pub(crate) operands: Vec<Operand>,
    /// The language of every source, instead of the one that its extension implies.
    pub(crate) language: Option<Language>,
    pub(crate) c_standard: Option<String>,
    pub(crate) cxx_standard: Option<String>,
    /// The compute capabilities that the last `-arch` asks for, such as 86.
    pub(crate) architectures: Vec<u32>,
    /// Whether it asks for those of this machine's devices.
    pub(crate) is_native: bool,
    /// Those that `-gencode` adds.
    pub(crate) further_architectures: Vec<u32>,
    /// The AMD GPUs asked for, such as `gfx1100`.
    pub(crate) amd_architectures: Vec<String>,
    pub(crate) math: Math,
    pub(crate) rule: Rule,
    /// clang's flags for every compilation.
    pub(crate) common: Vec<OsString>,
    /// clang's flags that include the user's headers first.
    pub(crate) pre_includes: Vec<OsString>,
    /// clang's flags for reading device code.
    pub(crate) device: Vec<OsString>,
    /// Those that bear on generating it too.
    pub(crate) device_code: Vec<OsString>,
    /// Whether kernels tell a debugger of their variables.
    pub(crate) declares_variables: bool,
    /// clang's flags for host code, and for linking it.
    pub(crate) host: Vec<OsString>,
}

/// The Make rule that lists what a source includes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rule {
    pub is_wanted: bool,
    pub omits_system_headers: bool,
    pub has_phony_targets: bool,
    pub file: Option<PathBuf>,
    /// As Make is to see them.
    pub targets: Vec<Vec<u8>>,
}

/// Floating point on the device. What is unset follows `fast`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Math {
    pub fast: bool,
    pub contract: Option<bool>,
    pub flush_subnormals: Option<bool>,
    pub precise_division: Option<bool>,
    pub precise_sqrt: Option<bool>,
}

impl Options {
    /// What the build produces.
    pub fn goal(&self) -> Goal {
        match self.stop_at {
            Some(Goal::CodeObject) if self.amd_architectures.len() != 1 => Goal::Image,
            Some(goal) => goal,
            None if self.shared => Goal::SharedLibrary,
            None => Goal::Program,
        }
    }

    /// With `--run`, the program to run after the build, and its arguments.
    pub fn to_run(&self) -> Option<(PathBuf, &[OsString])> {
        let program = self.built_program().or(self.output.clone());
        let program = program.unwrap_or_else(|| self.output_dir.join("a.out"));
        self.runs.then(|| (Path::new(".").join(program), &self.run_arguments[..]))
    }

    /// With `--run`, an input that is a program already. Meson runs its probe so, and adds quotes.
    pub fn built_program(&self) -> Option<PathBuf> {
        let [input] = Vec::from_iter(self.inputs())[..] else { return None };
        let path = input.to_str().map_or(input, |name| Path::new(name.trim_matches('"')));
        (self.runs && self.language_of(path).is_err() && path.is_file()).then(|| path.into())
    }

    /// Adds line information for both sides if it is `wanted`, unless a flag says otherwise.
    pub fn with_lines(mut self, wanted: bool) -> Self {
        if wanted {
            self.device.insert(0, "-gline-directives-only".into());
            self.host.insert(0, "-gline-tables-only".into());
        }
        self
    }

    /// Gives `-arch=native` its meaning: the compute capabilities that `find` lists.
    pub fn with_native(mut self, find: impl FnOnce() -> Vec<u32>) -> Self {
        if self.is_native {
            self.architectures = find();
        }
        self
    }

    /// Gives `--offload-arch=native` its meaning: the GPU that `find` names.
    pub fn with_native_amd(mut self, find: impl Fn() -> String) -> Self {
        self.amd_architectures.iter_mut().filter(|it| *it == "native").for_each(|it| *it = find());
        self
    }

    /// The GPU with wavefronts of 64 lanes that a file is built for. If any of the GPUs has 32, the
    /// source is fit for both, and is built for the size that every device runs.
    pub(crate) fn wavefront_target(&self, dialect: Dialect) -> Option<&str> {
        let is_wide =
            |name: &String| matches!(name.as_bytes(), [b'g', b'f', b'x', b'6'..=b'9', ..]);
        let all = &self.amd_architectures;
        all.first().filter(|_| dialect == Dialect::Hip && all.iter().all(is_wide)).map(|it| &**it)
    }

    /// The sources, objects and libraries, in order.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.operands.iter().filter_map(|operand| match operand {
            Operand::Input(path) => Some(path.as_path()),
            Operand::LinkFlag(_) => None,
        })
    }

    pub(crate) fn link_flags(&self) -> impl Iterator<Item = &OsString> {
        self.operands.iter().filter_map(|operand| match operand {
            Operand::Input(_) => None,
            Operand::LinkFlag(flag) => Some(flag),
        })
    }

    pub(crate) fn add_link_flag(&mut self, flag: impl Into<OsString>) {
        self.operands.push(Operand::LinkFlag(flag.into()));
    }

    /// Whether the build leaves any file but a program of its own naming.
    pub fn keeps_files(&self) -> bool {
        self.goal() != Goal::Program || self.output.is_some() || self.runs || self.rule.is_wanted
    }

    /// Whether the build has more to show than its result, so that a cached one will not do.
    pub fn shows_loops(&self) -> bool {
        self.explains || self.emit_cuda.is_some()
    }

    /// Whether a flag turns warnings on.
    pub fn asks_for_warnings(&self) -> bool {
        let turns_on = |flag: &str| {
            flag.starts_with("-W") && !["-Wno-", "-Wl,"].iter().any(|other| flag.starts_with(other))
        };
        self.common.iter().chain(&self.host).filter_map(|flag| flag.to_str()).any(turns_on)
    }

    /// The language of an input, or `None` if it goes straight to the linker.
    pub(crate) fn language_of(&self, input: &Path) -> Result<Option<Language>, Error> {
        let name = input.file_name().unwrap_or_default().to_string_lossy();
        let implied = match name.rsplit_once('.').map_or("", |(_, extension)| extension) {
            "o" | "obj" | "a" | "so" => return Ok(None),
            version if name.contains(".so.") && version.parse::<u32>().is_ok() => return Ok(None),
            "cu" | "cpp" | "cc" | "cxx" if self.driver == Driver::Hipcc => {
                Some(Language::Gpu(Dialect::Hip))
            }
            "hip" => Some(Language::Gpu(Dialect::Hip)),
            "cu" => Some(Language::Gpu(Dialect::Cuda)),
            "cpp" | "cc" | "cxx" | "c++" | "C" => Some(Language::Cxx),
            "c" => Some(Language::C),
            _ => None,
        };
        self.language.or(implied).map(Some).ok_or_else(|| {
            Error::Usage(format!(
                "cannot tell what kind of file {} is; give its language with `-x cu`, `-x hip`, `-x c++` or `-x c`",
                input.display()
            ))
        })
    }

    /// The compute capabilities to compile for, oldest first. There is at least one.
    pub(crate) fn targets(&self) -> Vec<u32> {
        let nearest = |&asked: &u32| TARGETS.into_iter().rfind(|&it| it <= asked);
        let asked = self.architectures.iter().chain(&self.further_architectures);
        let targets: BTreeSet<_> = asked.map(|it| nearest(it).unwrap_or(TARGETS[0])).collect();
        if targets.is_empty() { vec![TARGETS[0]] } else { Vec::from_iter(targets) }
    }

    /// The target of a result that can have only one: the oldest, which runs on the most devices.
    pub fn architecture(&self) -> u32 {
        self.targets()[0]
    }
}

/// An input must be a plain file: CUDA source is read twice, so a pipe will not do.
pub(crate) fn check_readable(path: &Path) -> Result<(), Error> {
    let opened = fs::metadata(path).and_then(|metadata| {
        if metadata.is_file() { File::open(path) } else { Err(io::Error::other("not a file")) }
    });
    opened.map(drop).map_err(Error::io("read", path))
}
