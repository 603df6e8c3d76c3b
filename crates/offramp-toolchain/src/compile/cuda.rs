//! The passes over a CUDA or HIP file.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::thread;

use offramp_abi::compile::Unit;
use offramp_abi::image::Image;
use offramp_cache::Key;

use super::recipe::{BACK_END, DEVICE, DEVICE_CODE, HOST, UNOPTIMISED_IR, math_flags};
use super::{Compiler, Log, Pass, operand, text};
use crate::options::{Dialect, Language};
use crate::{Error, Source, ir, ptx, spelling};

/// Which half of a file a pass compiles.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Device,
    Host,
}

/// A file to compile.
pub(super) struct File<'a> {
    pub path: &'a Path,
    pub dialect: Dialect,
    /// What messages call it.
    name: &'a Path,
    /// For each of its passes, but not for the precompiled header.
    pub flags: Vec<OsString>,
}

impl Compiler<'_> {
    pub fn ptx(
        &self,
        source: Source<'_>,
        dialect: Dialect,
        log: &mut Log,
    ) -> Result<String, Error> {
        let copy;
        let file = match source {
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
        self.in_nvccs_spelling(file, log, |file, log| {
            let ptx = self.device_code(file, log)?;
            if self.options.relocatable || !ptx::has_global_variables(&ptx) {
                return Ok(ptx);
            }
            // Only the IR says which are managed.
            Ok(ptx::mark_managed(&ptx, &ir::managed_variables(&self.device_ir(file, log)?)))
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
        Ok(format!("__asm__(R\"offramp(\n{assembly}.text\n)offramp\");\n"))
    }

    /// Compiles both sides. Returns the start of a command that finishes the host's IR.
    fn host_back_end(
        &self,
        source: &Path,
        dialect: Dialect,
        log: &mut Log,
    ) -> Result<Command, Error> {
        let file = self.file(source, dialect);
        let (mut ptx, host) = self.in_nvccs_spelling(file, log, |file, log| {
            let (ptx, host) = thread::scope(|scope| {
                let host = scope.spawn(|| self.cuda_pass(Side::Host, file, &[]));
                let ptx = self.device_code(file, log);
                (ptx, host.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            });
            let host = host?.conclude(source, log);
            Ok((ptx?, text(host?)))
        })?;

        let name = source.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let symbols = if self.options.relocatable {
            Some(ptx::symbols(&name, &ptx)?)
        } else {
            check_self_contained(source, &ptx)?;
            ptx = ptx::mark_managed(&ptx, &ir::managed_variables(&host));
            None
        };
        let image = Image { units: vec![Unit { name, text: ptx.as_str().into() }] };
        let host = ir::complete(&host, &image, symbols.as_deref());

        let mut command = self.command();
        command
            .args(self.host_flags())
            .args(["-x", "ir"])
            .arg(self.write_scratch("host.ll", host)?);
        Ok(command)
    }

    /// Runs `compile`. If that fails, and the file or a header is spelt as only nvcc
    /// allows, runs it again with clang reading mended copies in their place.
    fn in_nvccs_spelling<T>(
        &self,
        mut file: File<'_>,
        log: &mut Log,
        compile: impl Fn(&File<'_>, &mut Log) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let error = match compile(&file, log) {
            Err(error @ Error::Failed { .. }) => error,
            result => return result,
        };
        let mut listing = Log::default();
        for side in [Side::Device, Side::Host] {
            let _ = self.cuda_preprocess(&file, side)?.conclude(file.name, &mut listing);
        }
        let flags = file.flags.len();
        let files: BTreeSet<_> = listing.files_read.into_iter().collect();
        for path in files.into_iter().filter(|path| !self.owns(path) || path == file.path) {
            if let Some(text) = fs::read(&path).ok().and_then(|text| spelling::mend(&text)) {
                let copy = self.write_scratch("mended.cu", text)?;
                let pair = [path.as_os_str(), copy.as_os_str()].join(";".as_ref());
                file.flags.extend(["-Xclang".into(), "-remap-file".into(), "-Xclang".into(), pair]);
            }
        }
        if file.flags.len() == flags {
            return Err(error);
        }
        *log = Log::default();
        compile(&file, log)
    }

    pub(super) fn cuda_preprocess(&self, file: &File<'_>, side: Side) -> Result<Pass, Error> {
        let mut command = self.cuda_command(side, file.dialect);
        command.args(&file.flags).arg("-E");
        self.read_source(command, file.path)
    }

    pub(super) fn cuda_command(&self, side: Side, dialect: Dialect) -> Command {
        let mut command = self.front_end(Language::Gpu(dialect));
        match side {
            Side::Device => {
                command.args(DEVICE).args(DEVICE_CODE).args(math_flags(self.options.math));
                command.args((dialect == Dialect::Hip).then_some("-D__HIP_DEVICE_COMPILE__"));
                command.args(&self.options.device)
            }
            Side::Host => command.args(HOST).args(UNOPTIMISED_IR).args(self.host_flags()),
        };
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
        }
    }

    /// The PTX. Managed variables are marked in it only if it is relocatable.
    fn device_code(&self, file: &File<'_>, log: &mut Log) -> Result<String, Error> {
        if !self.options.relocatable {
            return self.cuda_pass(Side::Device, file, &[])?.conclude(file.name, log).map(text);
        }
        let ir = ir::unite_statics(&self.device_ir(file, log)?);
        let mut command = self.command();
        command.args(BACK_END).args(DEVICE_CODE).args(math_flags(self.options.math));
        command.arg(format!("-march=sm_{}", self.options.architecture()));
        command.args(["-o", "-", "-x", "ir"]).arg(self.write_scratch("device.ll", &ir)?);
        let ptx = text(self.run(command)?.conclude("compile", file.name, log)?);
        Ok(ptx::mark_managed(&ptx, &ir::managed_variables(&ir)))
    }

    fn device_ir(&self, file: &File<'_>, log: &mut Log) -> Result<String, Error> {
        self.cuda_pass(Side::Device, file, UNOPTIMISED_IR)?.conclude(file.name, log).map(text)
    }

    pub(super) fn write_scratch(
        &self,
        name: &str,
        text: impl AsRef<[u8]>,
    ) -> Result<PathBuf, Error> {
        let path = self.scratch(name);
        fs::write(&path, text).map_err(Error::io("write", &path))?;
        Ok(path)
    }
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
