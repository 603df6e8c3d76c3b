//! Lowers the IR to LLVM, in either form for a CPU, or for an AMD GPU.

mod addresses;
pub mod amd;
mod arithmetic;
mod check;
mod debug;
mod one_lane;
mod scalar;
mod thread;
mod vector;

pub use debug::start_debug;
use offramp_abi::compile::Form;
use offramp_ir::Type;
use offramp_ir::analysis::calls::callees_first;
use offramp_ir::vector::Kernel;

use crate::llvm::{Module, Ty};
use crate::unit::Unit;

/// What the device has to know to run the code.
pub struct Lowered {
    pub form: Form,
    pub suspends: bool,
    pub frame_bytes: u64,
}

/// The kernel calls its remaining callees for one lane at a time.
pub fn warp_wide(llvm: &Module, unit: Unit, kernel: &Kernel) -> Lowered {
    let (functions, _) = callees_first(unit.ir);
    for func in functions.into_iter().filter(|&func| func != unit.ir.kernel) {
        one_lane::lower(llvm, unit, func, None);
    }
    let frame_bytes = vector::lower(llvm, unit, kernel);
    Lowered { form: Form::WarpWide, suspends: kernel.suspends(), frame_bytes }
}

pub fn one_lane(llvm: &Module, unit: Unit) -> Lowered {
    let mut waits = one_lane::Waits::new(unit);
    // A callee's points come before its caller's, so that lanes finish a call before going on.
    for func in callees_first(unit.ir).0 {
        one_lane::lower(llvm, unit, func, Some(&mut waits));
    }
    Lowered { form: Form::OneLane, suspends: waits.any(), frame_bytes: 0 }
}

fn scalar_type(llvm: &Module, ty: Type) -> Ty {
    if ty.is_float() { llvm.float(ty.bits()) } else { llvm.int(ty.bits()) }
}
