//! From the device's IR to PTX that fits the host half of its file.

use std::path::Path;

use offramp_ptx::names::readable;
use offramp_ptx::{KernelSignature, MemoryLimits, Program};

use super::cuda::{File, Side};
use super::recipe::{
    BACK_END, DEVICE_CODE, EVERY_VARIABLE, INLINING, NO_SWITCH_TABLES, math_flags,
};
use super::{Compiler, Log, text};
use crate::ir::Registered;
use crate::options::{Dialect, TARGETS};
use crate::{Error, Goal, ir, lambdas, ptx};

impl Compiler<'_> {
    /// Finishes `ir`, which the device's pass made of `file` for `target`, and refuses what the
    /// vendor's compiler would.
    pub(super) fn device_code(
        &self,
        file: &File<'_>,
        target: u32,
        ir: &ir::Module,
        registered: &Registered,
        log: &mut Log,
    ) -> Result<String, Error> {
        let mut code = self.unchecked_code(file, target, ir.clone(), registered, log)?;
        // A code object leaves out the kernels that AMD's GPU cannot run, and names them.
        if self.options.goal() == Goal::CodeObject {
            return Ok(code);
        }
        // PTX that cannot be read is left for the load to report.
        let link = |code: &str| Program::link([("", code)]).ok();
        let mut program = link(&code);
        let constants = MemoryLimits { shared: u32::MAX, ..MemoryLimits::CUDA };
        if program.as_ref().is_some_and(|program| program.check_memory(constants).is_err()) {
            let mut ir = ir.clone();
            ir::move_tables_to_global_memory(&mut ir);
            code = self.unchecked_code(file, target, ir, registered, log)?;
            program = link(&code);
        }
        let Some(program) = program else { return Ok(code) };

        // The newest target also stands for all later ones.
        let meant = if TARGETS.last() == Some(&target) { u32::MAX } else { target };
        let checked = program.check_as_compiler(meant, !self.options.relocatable);
        checked.and_then(|()| program.check_memory(limits(file))).map_err(|error| {
            Error::Failed {
                summary: format!("{}: {}", file.name.display(), error.message),
                diagnostics: String::new(),
            }
        })?;
        // The newer version is kept for the files that need it, since drivers for CUDA 12.0 lack it.
        if program.kernels().iter().any(KernelSignature::has_large_parameters) {
            code = code.replacen(".version 8.0", ".version 8.1", 1);
        }
        Ok(code)
    }

    fn unchecked_code(
        &self,
        file: &File<'_>,
        target: u32,
        mut ir: ir::Module,
        registered: &Registered,
        log: &mut Log,
    ) -> Result<String, Error> {
        let variables = &registered.variables;
        if !ir::defines_all(&ir, variables) {
            let whole = self.front_end_output(file, Side::Device(target), EVERY_VARIABLE, log)?;
            let mut whole = ir::Module::parse(&whole);
            ir::drop_spare_variables(&mut whole, &ir, variables);
            ir = whole;
        }
        let constants = ir::declared_constants(&ir, variables);
        ir::mend_device(&mut ir, variables);
        let mut inlined = None;
        if ir::may_lend_indices(&ir) {
            let path = self.write_scratch("device.ll", ir.to_string())?;
            let text = self.device_back_end(file, target, &path, INLINING, log)?;
            inlined = Some(ir::Module::parse(&text));
        }
        let finished = inlined.as_mut().unwrap_or(&mut ir);
        ir::copy_indices(finished);

        let path = self.write_scratch("device.ll", finished.to_string())?;
        let mut code = self.device_back_end(file, target, &path, &[], log)?;
        if ptx::has_table_of_shared_addresses(&code) {
            code = self.device_back_end(file, target, &path, NO_SWITCH_TABLES, log)?;
        }

        let on_host = Vec::from_iter(registered.kernels.iter().map(String::as_str));
        let names = lambdas::pair(ptx::kernels(&code), &on_host).map_err(|kernel| {
            let summary = format!(
                "{}: host and device code give `{}` different lambdas; \
                 a launch must not depend on __CUDA_ARCH__",
                file.name.display(),
                readable(kernel),
            );
            Error::Failed { summary, diagnostics: String::new() }
        })?;
        let mut code = ptx::mark_managed(&ptx::rename(&code, &names), &ir::managed_variables(&ir));
        code = ptx::with_version_needed(code);
        if self.options.wavefront_target(file.dialect).is_some() {
            let line = format!(".target sm_{target}");
            code = code.replacen(&line, &format!("{line}, {}", offramp_ptx::WAVE64), 1);
        }
        if self.options.relocatable {
            code += &limits(file).note(constants.iter().map(String::as_str));
        }
        Ok(code)
    }

    fn device_back_end(
        &self,
        file: &File<'_>,
        target: u32,
        ir: &Path,
        extra: &[&str],
        log: &mut Log,
    ) -> Result<String, Error> {
        let mut command = self.command();
        command.args(BACK_END).args(DEVICE_CODE).args(math_flags(self.options.math));
        command.args(&self.options.device_code).args(extra).arg(format!("-march=sm_{target}"));
        command.args(["-o", "-", "-x", "ir"]).arg(ir);
        self.run(command)?.conclude("compile", file.name, log).map(text)
    }
}

fn limits(file: &File<'_>) -> MemoryLimits {
    match file.dialect {
        Dialect::Cuda => MemoryLimits::CUDA,
        Dialect::Hip => MemoryLimits::HIP,
    }
}
