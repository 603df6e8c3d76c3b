//! What a debugger sees of a kernel. Only the one-lane form shows it anything: there each line is
//! in one place, and runs for one thread.

use offramp_abi::debug::Variable;
use offramp_ir::{Function, Inst, Op, Space, Special, Type};
use offramp_ptx::names;

use super::thread::Thread;
use crate::llvm::{Module, Opcode, Val};
use crate::unit::Unit;

pub fn start_debug(llvm: &Module, unit: Unit, sources: &[Option<(String, u32)>]) {
    let place = |&Inst { line, .. }| {
        sources[line as usize].as_ref().map(|(file, number)| (line, (file.as_str(), *number)))
    };
    llvm.start_debug(
        unit.ir.functions.values().flat_map(Function::insts).filter_map(place),
        &unit.declarations.types,
    );
}

impl Thread<'_> {
    /// Starts a function for the thread with this index. Without debug information it does nothing.
    pub fn describe(&self, function: &Function, handle: Val, index: Val) {
        let b = self.b;
        if !b.module().has_debug() {
            return;
        }
        // gdb finds the end of a prologue by its frame pointer.
        b.module().add_setting(handle, "frame-pointer", "all");
        let variables = function.insts().filter_map(|it| Some((it.line, self.declared_by(it)?)));
        b.name_for_debugger(
            &names::bare(&function.name),
            function.insts().map(|it| it.line),
            &Vec::from_iter(variables),
        );

        let (dims, mut rest) = (self.unit.geometry.dims().map(|dim| b.i32(dim)), index);
        let thread = dims.map(|dim| {
            let within = b.binary(Opcode::LLVMURem, rest, dim);
            rest = b.binary(Opcode::LLVMUDiv, rest, dim);
            within
        });
        let read = |axis| self.compute(Op::Special(axis), &[], Type::I1, Type::I32);
        b.show_index("threadIdx", thread);
        b.show_index("blockIdx", [Special::BlockX, Special::BlockY, Special::BlockZ].map(read));
        b.show_index("blockDim", dims);
        b.show_index(
            "gridDim",
            [Special::GridDimX, Special::GridDimY, Special::GridDimZ].map(read),
        );
    }

    pub fn declared_by(&self, inst: &Inst) -> Option<&Variable> {
        self.unit.declarations.at(inst.line).filter(|_| inst.op == Op::Prefetch)
    }

    pub fn show(&self, line: u32, variable: &Variable, address: Val) {
        self.b.show_variable(
            line,
            variable,
            self.pointer(Space::Generic, address),
            self.displacement(),
        );
    }
}
