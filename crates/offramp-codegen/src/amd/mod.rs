//! The stages from a module's PTX to a code object for an AMD GPU. `docs/amd.md` gives the rules.

mod link;
mod symbols;
#[cfg(test)]
mod tests;
mod waits;

use std::cell::OnceCell;

pub use link::find_linker;
use offramp_abi::compile::{AmdRequest, CodeObject, CompileError, IMAGE_VARIABLE, amd_wave_size};
use offramp_abi::kernel::WarpSize;
use offramp_ir as ir;
use offramp_ir::transform::{normalise, prepare_for_any_block};
use offramp_ptx::Program;

use crate::llvm::{Piece, Target};
use crate::lower::amd::{AmdKernel, GLOBAL, shared_bytes};
use crate::pipeline::{Stage, local_bytes};

/// The first that can tell the runtime of a stack whose size is not known.
const CODE_OBJECT_VERSION: u32 = 500;

const MAX_SHARED_BYTES: u32 = 64 * 1024;
/// Half of what a lane can have, which leaves room for spilled registers.
const MAX_LOCAL_BYTES: u64 = 128 * 1024;

pub fn compile(
    request: &AmdRequest,
    watch: &mut dyn FnMut(Stage, &dyn Fn() -> String),
) -> Result<CodeObject, String> {
    let wave = amd_wave_size(&request.architecture).map_err(|error| error.to_string())?;
    let target = Target::amd(&request.architecture, wave.lanes())?;
    let units = request.units.iter().map(|unit| (unit.name.as_str(), &*unit.text));
    let program = Program::link(units).map_err(|error| error.to_string())?;

    let llvm = &target.module();
    llvm.set_flag("amdhsa_code_object_version", CODE_OBJECT_VERSION);
    let (kernels, variables) = symbols::names(&program);
    let globals = &symbols::define_variables(llvm, &program, &variables)?;
    if !request.image.is_empty() {
        llvm.globals(GLOBAL, &[(IMAGE_VARIABLE, 1, vec![Piece::Bytes(&request.image)])]);
    }
    let remote = OnceCell::new();
    let remote = request.knows_remote_memory.then_some(&remote);
    let adds_floats =
        !["gfx10", "gfx906", "gfx908"].iter().any(|it| request.architecture.starts_with(it));
    let lower = |(index, symbol): (usize, String)| {
        let ir = &prepare(&program, index, wave).map_err(CompileError::Refused)?;
        watch(Stage::Prepared, &|| ir.to_string());
        AmdKernel { llvm, ir, program: &program, index, globals, remote, adds_floats }
            .lower(&symbol);
        Ok(symbol)
    };
    let kernels = kernels.into_iter().enumerate().map(lower).collect();
    watch(Stage::Lowered, &|| llvm.print());
    llvm.verify().and_then(|()| target.optimise(llvm)).map_err(internal)?;
    watch(Stage::Optimised, &|| llvm.print());
    let object = link::link(&target.emit(llvm).map_err(internal)?)?;
    Ok(CodeObject { object, kernels, variables })
}

/// A kernel that is ready to be lowered. Whatever is refused is refused here.
fn prepare(program: &Program, index: usize, wave: WarpSize) -> Result<ir::Module, String> {
    let kernel = &program.kernels()[index];
    let refuse = |problem| format!("kernel `{}` cannot run on an AMD GPU: {problem}", kernel.name);
    if kernel.warp.lanes() > wave.lanes() {
        return Err(refuse(
            "it was built for wavefronts of 64 lanes, and this GPU's have 32".into(),
        ));
    }
    let mut module = program.translate_for_gpu(index, wave).map_err(|error| error.to_string())?;
    prepare_for_any_block(&mut module);
    module.functions.values_mut().for_each(normalise);
    local_bytes(&module, MAX_LOCAL_BYTES)?;
    waits::make_safe(&mut module).map_err(refuse)?;
    ir::verify(&module).map_err(|error| internal(error.to_string()))?;
    match shared_bytes(kernel, &module) {
        ..=MAX_SHARED_BYTES => Ok(module),
        bytes => Err(refuse(format!(
            "it needs {bytes} bytes of shared memory, and the limit is {MAX_SHARED_BYTES}"
        ))),
    }
}

fn internal(problem: String) -> String {
    format!("the module met a fault in offramp's compiler: {problem}")
}
