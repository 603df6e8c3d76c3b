//! The passes over a CUDA or HIP file.

use std::ffi::OsString;
use std::fs;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use offramp_cache::Key;
use offramp_ptx::image;

use super::lenient::Preprocessed;
use super::recipe::{
    BACK_END, BITCODE, DEVICE, DEVICE_CODE, HOST, REDECLARATIONS, UNOPTIMISED_IR,
    amd_device_macros, math_flags,
};
use super::{Compiler, Log, Pass, operand, text};
use crate::ir::Registered;
use crate::options::{Dialect, Language, TARGETS};
use crate::parallel::in_parallel;
use crate::{Error, Options, Source, ir, ptx};

/// Which half of a file a pass compiles.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    /// The device's, for one of the [`TARGETS`].
    Device(u32),
    Host,
}

impl Side {
    /// The passes that make an object: the device's from the oldest target on, then the host's.
    pub fn all(options: &Options) -> Vec<Self> {
        options.targets().into_iter().map(Self::Device).chain([Self::Host]).collect()
    }

    /// Its place among all that there can be.
    pub fn index(self) -> usize {
        match self {
            Self::Device(target) => TARGETS.partition_point(|&older| older < target),
            Self::Host => TARGETS.len(),
        }
    }
}

/// A file to compile.
pub(super) struct File<'a> {
    pub path: &'a Path,
    pub dialect: Dialect,
    /// What messages call it.
    pub name: &'a Path,
    /// For each of its passes, but not for the precompiled header.
    pub flags: Vec<OsString>,
    /// The same, for the host's pass alone.
    pub host_flags: Vec<OsString>,
    /// What clang reads in its place, on a second try.
    pub preprocessed: Vec<Preprocessed>,
}

impl File<'_> {
    pub fn flags(&self, side: Side) -> impl Iterator<Item = &OsString> {
        self.flags.iter().chain(self.host_flags.iter().filter(move |_| side == Side::Host))
    }
}

impl Compiler<'_> {
    /// The device code for the oldest target.
    pub fn ptx(
        &self,
        source: Source<'_>,
        dialect: Dialect,
        log: &mut Log,
    ) -> Result<String, Error> {
        self.ptx_with(source, dialect, Vec::new(), log)
    }

    /// The same, with flags of clang's that the precompiled header does not need.
    pub fn ptx_with(
        &self,
        source: Source<'_>,
        dialect: Dialect,
        flags: Vec<OsString>,
        log: &mut Log,
    ) -> Result<String, Error> {
        let copy;
        let mut file = match source {
            Source::File(path) => self.file(path, dialect),
            Source::Text { name, text } => {
                let escaped: String = name.bytes().map(|byte| format!("\\{byte:03o}")).collect();
                let text =
                    format!("#line 1 \"{escaped}\"\n{}", text.trim_start_matches('\u{feff}'));
                copy = self.write_scratch("source.cu", text)?;
                let mut file = File { name: Path::new(name), ..self.file(&copy, dialect) };
                file.flags.push("-iquote.".into());
                file
            }
        };
        file.flags.splice(..0, flags);
        Ok(self.device_code_alone(file, &[self.options.architecture()], log)?.concat())
    }

    /// An image of the device code for every target.
    pub fn image(&self, source: &Path, dialect: Dialect, log: &mut Log) -> Result<Vec<u8>, Error> {
        let file = self.file(source, dialect);
        let targets = self.device_code_alone(file, &self.options.targets(), log)?;
        Ok(image::encode_targets(
            &source.file_name().unwrap_or_default().to_string_lossy(),
            &targets,
        ))
    }

    /// The device code as optimised bitcode, which every release of LLVM from this one on reads.
    pub fn bitcode(&self, source: &Path, log: &mut Log) -> Result<Vec<u8>, Error> {
        let (file, target) = (self.file(source, Dialect::Cuda), self.options.architecture());
        let mut ir = self.unoptimised_ir(&file, Side::Device(target), log)?;
        ir::mend_device(&mut ir, &[]);
        // The module that links it has flags of its own, which these would clash with.
        let text = ir.to_string().replace("\n!llvm.module.flags =", "\n!offramp.unused.flags =");
        let mut command = self.command();
        command.args(BACK_END).args(BITCODE).arg(format!("-march=sm_{target}"));
        command.args(["-o", "-", "-x", "ir"]).arg(self.write_scratch("device.ll", text)?);
        self.run(command)?.conclude("compile", source, log)
    }

    fn device_code_alone(
        &self,
        file: File<'_>,
        targets: &[u32],
        log: &mut Log,
    ) -> Result<Vec<String>, Error> {
        let sides = Vec::from_iter(targets.iter().copied().map(Side::Device));
        self.in_nvccs_dialect(file, &sides, log, |file, log| {
            each(targets, log, |&target, log| {
                let ir = self.unoptimised_ir(file, Side::Device(target), log)?;
                self.device_code(file, target, &ir, &Registered::default(), log)
            })
        })
    }

    pub(super) fn cuda_object(
        &self,
        source: &Path,
        dialect: Dialect,
        output: &Path,
        log: &mut Log,
    ) -> Result<(), Error> {
        let mut command = self.host_back_end(source, dialect, log)?;
        command.args(["-c", "-o"]).arg(operand(output));
        self.run(command)?.conclude("compile", source, log).map(drop)
    }

    /// C++ from which any host compiler makes the file's object, since it is all assembly.
    pub fn host_source(
        &self,
        source: &Path,
        dialect: Dialect,
        log: &mut Log,
    ) -> Result<String, Error> {
        let mut command = self.host_back_end(source, dialect, log)?;
        command.args(["-S", "-fno-integrated-as", "-fno-verbose-asm", "-o", "-"]);
        let assembly = text(self.run(command)?.conclude("compile", source, log)?);
        self.finish_coverage(source)?;
        Ok(format!("__asm__(R\"offramp(\n{assembly}.text\n)offramp\");\n"))
    }

    /// Compiles both sides. Returns the start of a command that finishes the host's IR.
    fn host_back_end(
        &self,
        source: &Path,
        dialect: Dialect,
        log: &mut Log,
    ) -> Result<Command, Error> {
        let (file, sides) = (self.file(source, dialect), Side::all(self.options));
        let (targets, mut host) = self.in_nvccs_dialect(file, &sides, log, |file, log| {
            let mut device = each(&sides, log, |&side, log| self.unoptimised_ir(file, side, log))?;
            let mut host = device.pop().unwrap_or_default();
            ir::register_extern_definitions(&mut host, &device[0]);
            let registered = Registered::find(&host);
            let device: Vec<_> = self.options.targets().into_iter().zip(device).collect();
            let targets = each(&device, log, |(target, ir), log| {
                self.device_code(file, *target, ir, &registered, log)
            })?;
            Ok((targets, host))
        })?;

        let name = source.file_name().unwrap_or_default().to_string_lossy();
        let symbols = if self.options.relocatable {
            Some(ptx::symbols(&name, &targets)?)
        } else {
            targets.iter().try_for_each(|ptx| check_self_contained(source, ptx))?;
            None
        };
        // As for an image, a target after 8.9 counts only if there is no other.
        let all = self.options.targets();
        ir::announce_target(&mut host, all.iter().copied().rfind(|&it| it <= 89).unwrap_or(all[0]));
        if self.options.declares_variables {
            ir::add_device_lines(
                &mut host,
                &targets.iter().flat_map(|it| offramp_ptx::source_lines(it)).collect(),
            );
        }
        ir::complete(&mut host, &image::encode_targets(&name, &targets), symbols.as_deref());

        let mut command = self.command();
        command
            .args(self.host_flags())
            .args(["-x", "ir"])
            .arg(self.write_scratch("host.ll", host.to_string())?);
        Ok(command)
    }

    pub(super) fn cuda_preprocess(&self, file: &File<'_>, side: Side) -> Result<Pass, Error> {
        let mut command = self.cuda_command(side, file.dialect);
        command.args(&file.flags).arg("-E");
        self.read_source(command, file.path)
    }

    pub(super) fn cuda_command(&self, side: Side, dialect: Dialect) -> Command {
        let targets = self.options.targets();
        let (target, mut macros) = match side {
            Side::Device(target) => (target, self.host_macros().to_vec()),
            Side::Host => (targets[0], Vec::new()),
        };
        // clang lists only the target of this pass.
        let list: Vec<_> = targets.iter().map(|target| format!("{target}0")).collect();
        macros.push("-U__CUDA_ARCH_LIST__".into());
        macros.push(format!("-D__CUDA_ARCH_LIST__={}", list.join(",")));

        let mut command = self.front_end_after(&macros, Language::Gpu(dialect));
        command.arg(format!("--cuda-gpu-arch=sm_{target}")).args(UNOPTIMISED_IR);
        match side {
            Side::Device(_) => {
                command.args(DEVICE).args(DEVICE_CODE).args(math_flags(self.options.math));
                command.args((dialect == Dialect::Hip).then_some("-D__HIP_DEVICE_COMPILE__"));
                command.args(
                    self.options.wavefront_target(dialect).into_iter().flat_map(amd_device_macros),
                );
                command.args(&self.options.device).args(&self.options.device_code);
                let full = ["-Xclang", "-debug-info-kind=standalone"];
                command.args(full.into_iter().filter(|_| self.options.declares_variables))
            }
            Side::Host => command.args(HOST).args(self.host_flags()),
        };
        // clang knows none of nvcc's, so `-Wall` must not bring this warning.
        let is_asked_for =
            command.get_args().any(|it| it.as_encoded_bytes().ends_with(b"unknown-pragmas"));
        command.args((!is_asked_for).then_some("-Wno-unknown-pragmas"));
        // `-w` would silence the next too.
        command.args(self.options.is_quiet.then_some("-Wno-everything")).args(REDECLARATIONS);
        command
    }

    pub(super) fn file<'a>(&self, path: &'a Path, dialect: Dialect) -> File<'a> {
        // Both passes name the file's `static` kernels and variables after this, and one source may
        // be compiled twice into a program.
        let options = self.options;
        let identity = (path::absolute(path).ok(), &options.common, &options.host, &options.output);
        let id = || format!("-cuid={}", Key::of("unit").with(format!("{identity:?}"))).into();
        File {
            path,
            dialect,
            name: path,
            flags: options.relocatable.then(id).into_iter().collect(),
            host_flags: self.coverage_files(path),
            preprocessed: Vec::new(),
        }
    }

    fn unoptimised_ir(
        &self,
        file: &File<'_>,
        side: Side,
        log: &mut Log,
    ) -> Result<ir::Module, Error> {
        Ok(ir::Module::parse(&self.front_end_output(file, side, &[], log)?))
    }

    pub fn write_scratch(&self, name: &str, text: impl AsRef<[u8]>) -> Result<PathBuf, Error> {
        let path = self.scratch(name);
        fs::write(&path, text).map_err(Error::io("write", &path))?;
        Ok(path)
    }
}

/// Compiles all the `items` at once. The log hears of each, even if one fails.
fn each<T: Sync, U: Send + Sync>(
    items: &[T],
    log: &mut Log,
    compile: impl Fn(&T, &mut Log) -> Result<U, Error> + Sync,
) -> Result<Vec<U>, Error> {
    let (results, logs): (Vec<_>, Vec<_>) = in_parallel(items, |item| {
        let mut log = Log::default();
        (compile(item, &mut log), log)
    })
    .unzip();
    logs.into_iter().for_each(|own| log.absorb(own));
    results.into_iter().collect()
}

/// Nothing will supply what a file that is not relocatable lacks. PTX that cannot be read is left
/// for the launch to report, since the program may never launch it.
fn check_self_contained(source: &Path, ptx: &str) -> Result<(), Error> {
    let Ok(Some(name)) = offramp_ptx::undefined_callee("", ptx, ptx::is_supplied) else {
        return Ok(());
    };
    let summary = format!(
        "{} does not define the device function `{}`; if another file does, compile both with -rdc=true",
        source.display(),
        offramp_ptx::names::readable(name),
    );
    Err(Error::Failed { summary, diagnostics: String::new() })
}
