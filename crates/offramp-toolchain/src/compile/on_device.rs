//! Whole C and C++ programs for the device.
//!
//! Each file becomes an object that holds only relocatable PTX, so the host's linker links them as
//! it does CUDA's. The host's `main` just hands that PTX to the runtime.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

use offramp_ptx::image;

use super::recipe::{
    AS_FOR_SYCL, BACK_END, ON_DEVICE, ON_DEVICE_CODE, ON_DEVICE_CXX, REFUSED_FOR_PTX, TRACK_LINES,
    UNOPTIMISED_IR,
};
use super::{Compiler, Log, Pass, operand, text};
use crate::options::Language;
use crate::{Error, headers, ir, ptx};

const NO_TYPE_INFORMATION: &str = "note: with `--on-device`, a file that has a variable-length array \
    or a thread-local variable cannot use `dynamic_cast` or `typeid`";

impl Compiler<'_> {
    /// The front end for a C or C++ file, with the host's own headers.
    pub(super) fn on_device_command(&self, language: Language) -> Result<Command, Error> {
        let mut command = self.front_end(language);
        command.args(self.on_device_target()).args(ON_DEVICE).args(&self.options.device);
        command.args(&self.options.device_code).args(["-include", headers::VA_ARG]);
        command.arg("-isystem").arg(self.headers.join(headers::ON_DEVICE));
        let dirs = self.host_header_dirs(language)?;
        command.args(dirs.iter().flat_map(|dir| [OsStr::new("-isystem"), dir]));
        command.args(if language == Language::Cxx { ON_DEVICE_CXX } else { &[] });
        Ok(command)
    }

    pub(super) fn on_device_object(
        &self,
        source: &Path,
        language: Language,
        output: &Path,
        log: &mut Log,
    ) -> Result<(), Error> {
        let module = self.on_device_ir(source, language, log)?;
        let dirs = self.host_header_dirs(language)?;
        let is_system =
            |path: &Path| self.owns(path) || dirs.iter().any(|dir| path.starts_with(dir));
        let places = ir::first_uses(&module, is_system);
        self.wrap_ptx(source, self.finish_program(source, module, log)?, &places, output, log)
    }

    pub fn on_device_ptx(
        &self,
        source: &Path,
        language: Language,
        log: &mut Log,
    ) -> Result<String, Error> {
        self.finish_program(source, self.on_device_ir(source, language, log)?, log)
    }

    fn on_device_ir(
        &self,
        source: &Path,
        language: Language,
        log: &mut Log,
    ) -> Result<ir::Module, Error> {
        let read = |mode: &[&str]| {
            let mut command = self.on_device_command(language)?;
            command.args(mode).args(UNOPTIMISED_IR).args([TRACK_LINES, "-o", "-"]);
            self.read_source(command, source)
        };
        let said = |pass: &Pass, words: &str| {
            String::from_utf8_lossy(&pass.finished.0.stderr).contains(words)
        };
        let plain = read(&[])?;
        if !REFUSED_FOR_PTX.iter().any(|words| said(&plain, words)) {
            return Ok(ir::Module::parse(&text(plain.conclude(source, log)?)));
        }
        let lenient = read(AS_FOR_SYCL)?;
        let wants_types = said(&lenient, "requires -frtti");
        let output = lenient.conclude(source, log);
        log.diagnostics.add(if wants_types { NO_TYPE_INFORMATION } else { "" });
        let mut module = ir::Module::parse(&text(output?));
        ir::undo_sycl(&mut module);
        Ok(module)
    }

    fn finish_program(
        &self,
        source: &Path,
        mut module: ir::Module,
        log: &mut Log,
    ) -> Result<String, Error> {
        if let Some(place) = ir::host_assembly(&module) {
            log.diagnostics
                .add(&format!("{place}: error: with `--on-device`, inline assembly must be PTX"));
            let summary = format!("could not compile {}", source.display());
            return Err(Error::Failed { summary, diagnostics: String::new() });
        }
        let mut step = |module: &ir::Module, flags: &[&str]| {
            let mut command = self.command();
            command.args(self.on_device_target()).args(flags).args(["-o", "-", "-x", "ir"]);
            command.arg(self.write_scratch("device.ll", module.to_string())?);
            self.run(command)?.conclude("compile", source, log).map(text)
        };
        let level = self.options.device_code.iter().filter_map(|flag| flag.to_str());
        ir::mend_program(&mut module);
        module = ir::Module::parse(&step(&module, &Vec::from_iter(level.chain(["-emit-llvm"])))?);
        ir::finish_program(&mut module);
        Ok(ptx::with_main_adapter(step(&module, &["-Xclang", "-disable-llvm-passes"])?))
    }

    /// Writes an object that holds nothing but this PTX.
    pub(super) fn wrap_ptx(
        &self,
        source: &Path,
        ptx: String,
        places: &ir::Places,
        output: &Path,
        log: &mut Log,
    ) -> Result<(), Error> {
        let (name, targets) = (source.file_name().unwrap_or_default().to_string_lossy(), [ptx]);
        let (image, symbols) =
            (image::encode_targets(&name, &targets), ptx::symbols(&name, &targets)?);
        self.assemble(&ir::holder(&image, &symbols, places), source, output, log)
    }

    pub(super) fn assemble(
        &self,
        ir: &str,
        subject: &Path,
        output: &Path,
        log: &mut Log,
    ) -> Result<(), Error> {
        let mut command = self.command();
        command.args(["-c", "-fPIC", "-Wno-override-module", "-x", "ir"]);
        command.arg(self.write_scratch("host.ll", ir)?).arg("-o").arg(operand(output));
        self.run(command)?.conclude("compile", subject, log).map(drop)
    }

    fn on_device_target(&self) -> Vec<String> {
        let contract = if self.options.math.contract == Some(true) { "fast" } else { "off" };
        let chosen = [
            format!("-march=sm_{}", self.options.architecture()),
            format!("-ffp-contract={contract}"),
        ];
        BACK_END.iter().chain(ON_DEVICE_CODE).map(|&flag| flag.into()).chain(chosen).collect()
    }

    /// Where clang looks for `<stdio.h>` and the like when it compiles for the host.
    fn host_header_dirs(&self, language: Language) -> Result<&[OsString], Error> {
        let (known, name) = match language {
            Language::C => (&self.host_header_dirs[0], "c"),
            _ => (&self.host_header_dirs[1], "c++"),
        };
        if let Some(dirs) = known.get() {
            return Ok(dirs);
        }
        let mut command = self.clang.command();
        command.args(["-E", "-v", "-x", name, "/dev/null"]);
        let report = text(self.run(command)?.0.stderr);
        let list = report.lines().skip_while(|line| !line.starts_with("#include <...>")).skip(1);
        let dirs = list.map_while(|line| line.strip_prefix(' ')).map(OsString::from);
        Ok(known.get_or_init(|| dirs.collect()))
    }
}
