//! The clang commands for one source file, and for linking.

mod precompiled;
mod recipe;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;

use offramp_abi::compile::Unit;
use offramp_abi::image::Image;

use crate::diagnostics::Diagnostics;
use crate::options::Language;
use crate::{Clang, Error, Options, Scratch, Source, depfile, headers, host_ir, ptx};
use recipe::{CUDA, DEVICE, DIALECT, HOST, UNOPTIMISED_IR, math_flags};

/// What commands said, and which files they read.
#[derive(Debug, Default)]
pub(crate) struct Log {
    pub diagnostics: Diagnostics,
    pub files_read: Vec<PathBuf>,
}

/// Runs clang with one set of options.
pub(crate) struct Compiler<'a> {
    clang: &'a Clang,
    options: &'a Options,
    headers: PathBuf,
    scratch: Scratch,
    scratch_files: AtomicU32,
    /// The precompiled runtime header for each [`Side`].
    precompiled: [OnceLock<Option<PathBuf>>; 2],
}

/// Which half of a CUDA file a pass compiles.
#[derive(Clone, Copy)]
enum Side {
    Device,
    Host,
}

/// A finished command.
struct Finished(Output);

impl<'a> Compiler<'a> {
    pub fn new(clang: &'a Clang, options: &'a Options) -> Result<Self, Error> {
        clang.check_version()?;
        let (headers, scratch) = (headers::unpack()?, Scratch::new()?);
        let (scratch_files, precompiled) = Default::default();
        Ok(Self { clang, options, headers, scratch, scratch_files, precompiled })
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

    pub fn ptx(&self, source: Source<'_>, log: &mut Log) -> Result<String, Error> {
        let (path, name, flags) = match source {
            Source::File(path) => (path.to_owned(), path, &[][..]),
            Source::Text { name, text } => {
                let escaped: String = name.bytes().map(|byte| format!("\\{byte:03o}")).collect();
                let text =
                    format!("#line 1 \"{escaped}\"\n{}", text.trim_start_matches('\u{feff}'));
                let path = self.scratch("source.cu");
                fs::write(&path, text).map_err(Error::io("write", &path))?;
                (path, Path::new(name), &["-iquote."][..])
            }
        };
        let ptx = text(self.cuda_pass(Side::Device, &path, flags)?.conclude(name, log)?);
        if !ptx::has_global_variables(&ptx) {
            return Ok(ptx);
        }
        // Only the IR says which are managed.
        let flags = [flags, UNOPTIMISED_IR].concat();
        let ir = text(self.cuda_pass(Side::Device, &path, &flags)?.conclude(name, log)?);
        Ok(ptx::mark_managed(&ptx, &host_ir::managed_variables(&ir)))
    }

    pub fn object(
        &self,
        source: &Path,
        language: Language,
        output: &Path,
        log: &mut Log,
    ) -> Result<(), Error> {
        if language == Language::Cuda {
            return self.cuda_object(source, output, log);
        }
        let mut command = self.front_end(language);
        command.args(self.host_flags()).arg("-c").arg("-o").arg(operand(output));
        self.read_source(command, source)?.conclude(source, log).map(drop)
    }

    fn cuda_object(&self, source: &Path, output: &Path, log: &mut Log) -> Result<(), Error> {
        let (device, host) = thread::scope(|scope| {
            let host = scope.spawn(|| self.cuda_pass(Side::Host, source, &[]));
            let device = self.cuda_pass(Side::Device, source, &[]);
            (device, host.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let (ptx, ir) = (device?.conclude(source, log), host?.conclude(source, log));
        let (ptx, ir) = (text(ptx?), text(ir?));

        let name = source.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let text = ptx::mark_managed(&ptx, &host_ir::managed_variables(&ir)).into();
        let ir = host_ir::complete(&ir, &Image { units: vec![Unit { name, text }] });
        let ir_file = self.scratch("host.ll");
        fs::write(&ir_file, ir).map_err(Error::io("write", &ir_file))?;

        let mut command = self.command();
        command.args(self.host_flags()).args(["-c", "-x", "ir"]).arg(ir_file);
        command.arg("-o").arg(operand(output));
        self.run(command)?.conclude("compile", source, log).map(drop)
    }

    pub fn link(
        &self,
        inputs: &[PathBuf],
        runtime: &Path,
        output: &Path,
        log: &mut Log,
    ) -> Result<(), Error> {
        let mut command = self.command();
        command.args(self.host_flags()).args(self.options.shared.then_some("-shared"));
        command.args(inputs.iter().map(|input| operand(input))).args(&self.options.link);
        command.arg(runtime).args(["-Xlinker", "-rpath", "-Xlinker"]).args(runtime.parent());
        command.args(["-Wl,--trace", "-o"]).arg(operand(output));
        let trace = self.run(command)?.conclude("link", Path::new(""), log)?;
        let read = depfile::linker_inputs(&trace);
        log.files_read.extend(read.into_iter().filter(|path| path != runtime));
        Ok(())
    }

    fn command(&self) -> Command {
        let mut command = self.clang.command();
        command.args(self.options.colour.then_some("-fcolor-diagnostics"));
        command
    }

    fn host_flags(&self) -> impl Iterator<Item = OsString> {
        let position_independent = self.options.shared.then(|| "-fPIC".into());
        position_independent.into_iter().chain(self.options.host.iter().cloned())
    }

    fn front_end(&self, language: Language) -> Command {
        let options = self.options;
        let mut command = self.command();
        match language {
            Language::C => command.args(["-x", "c"]).args(&options.c_standard),
            Language::Cxx => command.args(["-x", "c++"]).args(DIALECT).args(&options.cxx_standard),
            Language::Cuda => {
                command.args(["-x", "cuda"]).args(DIALECT).args(&options.cxx_standard).args(CUDA);
                command.arg(format!("--cuda-gpu-arch=sm_{}", options.architecture()));
                command.args(options.math.fast.then_some("-D__USE_FAST_MATH__"));
                command.args(["-include", headers::IMPLICIT])
            }
        };
        command.arg("-isystem").arg(&self.headers).args(&options.common);
        command
    }

    fn cuda_command(&self, side: Side) -> Command {
        let mut command = self.front_end(Language::Cuda);
        match side {
            Side::Device => {
                command.args(DEVICE).args(math_flags(self.options.math)).args(&self.options.device)
            }
            Side::Host => command.args(HOST).args(UNOPTIMISED_IR).args(self.host_flags()),
        };
        command
    }

    /// Runs `command` on one of the user's files.
    fn read_source(&self, mut command: Command, source: &Path) -> Result<Pass, Error> {
        command.args(&self.options.pre_includes);
        self.run_pass(command, source)
    }

    fn run_pass(&self, mut command: Command, source: &Path) -> Result<Pass, Error> {
        let rule = self.scratch("rule.d");
        command.args(["-MD", "-MT", "output", "-MF"]).arg(&rule).arg(operand(source));
        Ok(Pass { finished: self.run(command)?, rule })
    }

    fn run(&self, mut command: Command) -> Result<Finished, Error> {
        if self.options.verbose {
            eprintln!("{}", shell_line(&command));
        }
        command.output().map(Finished).map_err(Error::io("run", self.clang.path()))
    }
}

/// A finished command that read a source, and listed the files it read in `rule`.
struct Pass {
    finished: Finished,
    rule: PathBuf,
}

impl Pass {
    fn conclude(self, source: &Path, log: &mut Log) -> Result<Vec<u8>, Error> {
        let stdout = self.finished.conclude("compile", source, log)?;
        let rule = fs::read(&self.rule).map_err(Error::io("read", &self.rule))?;
        log.files_read.extend(depfile::prerequisites(&rule));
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
            summary += &format!(" (clang ended with {})", status);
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
