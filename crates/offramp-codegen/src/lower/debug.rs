//! What a debugger sees of a kernel. Only the one-lane form shows it anything: there each line is
//! in one place, and runs for one thread.

use offramp_ir::{Function, Op, Special, Type};
use offramp_ptx::names;

use super::thread::Thread;
use crate::llvm::{Module, Opcode, Val};
use crate::unit::Unit;

fn lines(function: &Function) -> impl Iterator<Item = u32> {
    function.blocks.values().flat_map(|block| &block.insts).map(|inst| inst.line)
}

pub fn start_debug(llvm: &Module, unit: Unit, sources: &[Option<(String, u32)>]) {
    let place = |line: u32| {
        sources[line as usize].as_ref().map(|(file, number)| (line, (file.as_str(), *number)))
    };
    llvm.start_debug(unit.ir.functions.values().flat_map(lines).filter_map(place));
}

impl Thread<'_> {
    /// Starts a function for the thread with this index. Without debug information it does nothing.
    pub fn describe(&self, function: &Function, index: Val) {
        let b = self.b;
        b.name_for_debugger(|| names::bare(&function.name), lines(function));
        b.show_index("threadIdx", || {
            let mut rest = index;
            self.unit.geometry.dims().map(|dim| {
                let within = b.binary(Opcode::LLVMURem, rest, b.i32(dim));
                rest = b.binary(Opcode::LLVMUDiv, rest, b.i32(dim));
                within
            })
        });
        b.show_index("blockIdx", || {
            let axes = [Special::BlockX, Special::BlockY, Special::BlockZ];
            axes.map(|axis| self.compute(Op::Special(axis), &[], Type::I1, Type::I32))
        });
    }
}
