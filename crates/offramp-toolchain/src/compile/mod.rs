//! The clang commands for one source file, and for linking.

mod auto;
mod cuda;
mod device;
mod gcc;
mod host_macros;
mod lenient;
mod link;
mod on_device;
mod on_device_link;
mod precompiled;
mod preprocess;
mod recipe;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

pub(crate) use auto::HOST_SIDE;
pub use auto::{LoopFinder, Loops};
use recipe::{C_DIALECT, DIALECT, GPU, RELOCATABLE, gpu_standard, macros, wavefront_macros};

use crate::diagnostics::Diagnostics;
use crate::flags::gcc::for_clang;
use crate::options::{Language, TARGETS};
use crate::{Clang, Error, Options, Scratch, child, depfile, headers};

/// What commands said, and which files they read.
#[derive(Debug, Default)]
pub(crate) struct Log {
    pub diagnostics: Diagnostics,
    pub files_read: Vec<PathBuf>,
    /// With `--auto`: what became of each loop, and the source that was generated.
    pub remarks: Vec<String>,
    pub generated: String,
}

impl Log {
    /// Takes in what a command on another thread had to tell.
    pub fn absorb(&mut self, other: Self) {
        self.diagnostics.add(&other.diagnostics.to_string());
        self.files_read.extend(other.files_read);
    }
}

/// Runs clang with one set of options.
pub(crate) struct Compiler<'a> {
    clang: &'a Clang,
    options: &'a Options,
    headers: PathBuf,
    cccl: Option<PathBuf>,
    scratch: Scratch,
    scratch_files: AtomicU32,
    /// The precompiled runtime header, for each dialect, and for each target and the host.
    precompiled: [[OnceLock<Option<PathBuf>>; TARGETS.len() + 1]; 2],
    host_macros: OnceLock<Vec<String>>,
    /// For C and for C++.
    host_header_dirs: [OnceLock<Vec<OsString>>; 2],
    gcc: OnceLock<Option<gcc::Gcc>>,
}

/// A finished command, and what to call its program.
struct Finished(Output, String);

impl<'a> Compiler<'a> {
    pub fn new(clang: &'a Clang, options: &'a Options) -> Result<Self, Error> {
        clang.check_version()?;
        let (headers, scratch) = (headers::unpack()?, Scratch::new()?);
        let (scratch_files, precompiled, host_macros, host_header_dirs, gcc) = Default::default();
        Ok(Self {
            clang,
            options,
            headers,
            cccl: crate::cccl::folder()?,
            scratch,
            scratch_files,
            precompiled,
            host_macros,
            host_header_dirs,
            gcc,
        })
    }

    /// A new path for an intermediate file.
    pub fn scratch(&self, name: &str) -> PathBuf {
        let number = self.scratch_files.fetch_add(1, Ordering::Relaxed);
        self.scratch.path().join(format!("{number}-{name}"))
    }

    /// Whether the path is one of offramp's own files rather than the user's or the system's.
    pub fn owns(&self, path: &Path) -> bool {
        path.starts_with(&self.headers) || path.starts_with(self.scratch.path())
    }

    pub fn object(
        &self,
        source: &Path,
        language: Language,
        output: &Path,
        log: &mut Log,
    ) -> Result<(), Error> {
        if let Language::Gpu(dialect) = language {
            self.cuda_object(source, dialect, output, log)?;
            return self.finish_coverage(source);
        }
        if self.options.on_device {
            return self.on_device_object(source, language, output, log);
        }
        let mut command = self.front_end(language);
        command.args(self.host_flags()).args(self.coverage_files(source));
        command.arg("-c").arg("-o").arg(operand(output));
        self.read_source(command, source)?.conclude(source, log)?;
        self.finish_coverage(source)
    }

    fn command(&self) -> Command {
        let mut command = self.clang.command();
        command.args(self.options.colour.then_some("-fcolor-diagnostics"));
        command
    }

    fn host_flags(&self) -> impl Iterator<Item = OsString> {
        let position_independent = self.options.shared.then(|| "-fPIC".into());
        let given = self.options.host.iter().flat_map(for_clang);
        position_independent.into_iter().chain(given).chain(self.coverage_version())
    }

    fn front_end(&self, language: Language) -> Command {
        self.front_end_after(&[], language)
    }

    /// The user's flags override those that come `first`.
    fn front_end_after(&self, first: &[String], language: Language) -> Command {
        let options = self.options;
        let mut command = self.command();
        command.args(first);
        match language {
            Language::C => command.args(["-x", "c"]).args(C_DIALECT).args(&options.c_standard),
            Language::Cxx => command.args(["-x", "c++"]).args(DIALECT).args(&options.cxx_standard),
            Language::Gpu(dialect) => {
                command.args(["-x", "cuda"]).args(DIALECT).args(GPU);
                command.args(options.cxx_standard.as_deref().map(gpu_standard));
                command.args(macros(dialect));
                command
                    .args(options.wavefront_target(dialect).into_iter().flat_map(wavefront_macros));
                command.args(if options.relocatable { RELOCATABLE } else { &[] });
                command.args(options.math.fast.then_some("-D__USE_FAST_MATH__"));
                command.args(["-include", headers::IMPLICIT])
            }
        };
        command.args((options.is_quiet && !matches!(language, Language::Gpu(_))).then_some("-w"));
        command.arg("-isystem").arg(&self.headers).args(&options.common);
        command.args(self.cccl.iter().flat_map(|folder| ["-isystem".as_ref(), folder.as_os_str()]));
        command
    }

    /// Runs `command` on one of the user's files.
    fn read_source(&self, mut command: Command, source: &Path) -> Result<Pass, Error> {
        command.args(&self.options.pre_includes);
        let listing = if self.options.rule.omits_system_headers { "-MMD" } else { "-MD" };
        self.run_pass(command, listing, source)
    }

    fn run_pass(&self, mut command: Command, listing: &str, source: &Path) -> Result<Pass, Error> {
        let (rule, included) = (self.scratch("rule.d"), self.scratch("included.txt"));
        command.args(["-Xclang", "-header-include-file", "-Xclang"]).arg(&included);
        command.args([listing, "-MT", "output", "-MF"]).arg(&rule).arg(operand(source));
        let named = command.get_args().map(PathBuf::from).collect();
        Ok(Pass { finished: self.run(command)?, rule, included, named })
    }

    fn run(&self, mut command: Command) -> Result<Finished, Error> {
        if self.options.verbose {
            eprintln!("{}", shell_line(&command));
        }
        let program = PathBuf::from(command.get_program());
        let output = child::output(&mut command).map_err(Error::io("run", &program))?;
        Ok(Finished(output, program.file_name().unwrap_or_default().display().to_string()))
    }
}

/// A finished command that read a source, and listed the files it read in `rule`.
struct Pass {
    finished: Finished,
    rule: PathBuf,
    /// Lists its headers too, by their exact names.
    included: PathBuf,
    /// Its arguments, some of which are paths.
    named: Vec<PathBuf>,
}

impl Pass {
    fn conclude(mut self, source: &Path, log: &mut Log) -> Result<Vec<u8>, Error> {
        let stdout = self.finished.conclude("compile", source, log)?;
        let rule = fs::read(&self.rule).map_err(Error::io("read", &self.rule))?;
        self.named.extend(depfile::included_files(&fs::read(&self.included).unwrap_or_default()));
        log.files_read.extend(depfile::prerequisites(&rule, &self.named));
        Ok(stdout)
    }
}

impl Finished {
    fn conclude(self, action: &str, subject: &Path, log: &mut Log) -> Result<Vec<u8>, Error> {
        let Output { status, stdout, stderr } = self.0;
        log.diagnostics.add(&String::from_utf8_lossy(&stderr));
        if status.success() {
            return Ok(stdout);
        }
        let mut summary = format!("could not {action} {}", subject.display()).trim_end().to_owned();
        if status.code() != Some(1) || stderr.is_empty() {
            summary += &format!(" ({} ended with {status})", self.1);
        }
        Err(Error::Failed { summary, diagnostics: String::new() })
    }
}

/// Bytes that are not UTF-8 can only be in comments.
fn text(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Spells a path so that clang cannot take it for a flag, a stream or a file of arguments.
fn operand(path: &Path) -> PathBuf {
    match path.as_os_str().as_encoded_bytes() {
        [b'-' | b'@', ..] => Path::new(".").join(path),
        _ => path.to_owned(),
    }
}

fn shell_line(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args()).map(|word| {
        let word = word.to_string_lossy();
        let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || "+,-./=_".contains(c));
        if is_plain { word.into_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
    });
    words.collect::<Vec<_>>().join(" ")
}
