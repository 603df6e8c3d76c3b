//! Lowers for an AMD GPU, where a thread is a lane of a wave and the code describes one thread.
//!
//! Every meeting must have all its peers running with it; see [`offramp_ir::transform::take_turns`].

mod atomics;
mod memory;
mod registers;
mod rounding;
mod wave;

use std::cell::OnceCell;

use cranelift_entity::SecondaryMap;
use offramp_abi::kernel::MAX_THREADS;
use offramp_ir::analysis::calls::{callees_first, is_solo};
use offramp_ir::analysis::definitions::Definitions;
use offramp_ir::analysis::structure::Structure;
use offramp_ir::vector::Cpu;
use offramp_ir::{self as ir, Func, Function, Inst, Op, Slot, Type};
use offramp_ptx::Program;

use super::arithmetic::Arithmetic;
use super::scalar::{self, Meaning};
use super::scalar_type;
use crate::llvm::{Builder, FloatTest, Linkage, Module, Opcode, Val};

/// LLVM's address spaces for this target.
const FLAT: u32 = 0;
pub const GLOBAL: u32 = 1;
const SHARED: u32 = 3;
const CONSTANT: u32 = 4;
const PRIVATE: u32 = 5;

/// The room for a barrier's count of votes. It comes before the kernel's own shared memory, and
/// keeps that aligned.
const TALLY_BYTES: u32 = 128;

/// One kernel of a module.
#[derive(Clone, Copy)]
pub struct AmdKernel<'a> {
    pub llvm: &'a Module,
    pub ir: &'a ir::Module,
    pub program: &'a Program,
    /// Its position in `program`.
    pub index: usize,
    /// One for each of the program's variables.
    pub globals: &'a [Val],
    /// The module's [`REMOTE_VARIABLE`](offramp_abi::compile::REMOTE_VARIABLE) once it is needed, if its
    /// loader keeps that.
    pub remote: Option<&'a OnceCell<Val>>,
    /// Whether the GPU can add `f32` atomically in global memory.
    pub adds_floats: bool,
}

/// The static shared memory that a block is given.
pub fn shared_bytes(kernel: &offramp_ptx::KernelSignature, ir: &ir::Module) -> u32 {
    tally_bytes(ir) + kernel.shared_bytes
}

/// Zero if nothing reads a barrier's count.
fn tally_bytes(ir: &ir::Module) -> u32 {
    let counts = |function: &Function| {
        let definitions = Definitions::new(function);
        function.insts().any(|inst| inst.op == Op::Barrier && definitions.has_used_result(inst))
    };
    if ir.functions.values().any(counts) { TALLY_BYTES } else { 0 }
}

impl AmdKernel<'_> {
    pub fn lower(self, symbol: &str) {
        let tally_bytes = tally_bytes(self.ir);
        for func in callees_first(self.ir).0 {
            let (function, is_kernel) = (&self.ir.functions[func], func == self.ir.kernel);
            let handle = if is_kernel { self.declare_entry(symbol) } else { self.declare(func) };
            // Null is a shared address like any other, and elsewhere it has to fault.
            for flag in ["convergent", "null_pointer_is_valid"] {
                self.llvm.add_flag(handle, flag);
            }
            if is_solo(function) {
                self.llvm.add_flag(handle, "noinline");
            }
            let b = &Builder::new(self.llvm, handle);
            let params = match is_kernel {
                true => vec![b.intrinsic("llvm.amdgcn.kernarg.segment.ptr", &[], &[])],
                false => b.params(),
            };
            let (arguments, slots) = (params[0], SecondaryMap::new());
            let mut lane = Lane { kernel: self, function, b, arguments, tally_bytes, slots };
            scalar::walk(b, function, &Structure::new(function), &params[1..], &mut lane);
        }
    }

    fn description(&self) -> &offramp_ptx::KernelSignature {
        &self.program.kernels()[self.index]
    }

    fn declare_entry(self, symbol: &str) -> Val {
        let (llvm, kernel) = (self.llvm, self.description());
        let params: Vec<_> = kernel.parameters.iter().map(|it| (it.size, it.align)).collect();
        let handle = llvm.kernel(symbol, llvm.pointer_into(CONSTANT), &params);
        let largest = MAX_THREADS as u32;
        let bound = kernel.required_threads.or(kernel.max_threads);
        let threads = bound.map_or(largest, |dims| dims.into_iter().fold(1, u32::saturating_mul));
        let threads = threads.clamp(1, largest);
        llvm.add_setting(handle, "amdgpu-flat-work-group-size", &format!("1,{threads}"));
        llvm.add_setting(handle, "amdgpu-lds-size", &shared_bytes(kernel, self.ir).to_string());
        llvm.add_setting(handle, "uniform-work-group-size", "true");
        handle
    }

    /// A device function is told where the kernel's arguments are, which only a kernel can ask.
    fn declare(self, func: Func) -> Val {
        let (tag, arguments) = (format!("{}.{func}", self.index), self.llvm.pointer_into(CONSTANT));
        scalar::declare(self.llvm, &self.ir.functions[func], &tag, &[arguments])
    }
}

/// The body of one function.
struct Lane<'a> {
    kernel: AmdKernel<'a>,
    function: &'a Function,
    b: &'a Builder<'a>,
    /// The kernel's arguments.
    arguments: Val,
    tally_bytes: u32,
    slots: SecondaryMap<Slot, Option<Val>>,
}

impl Lane<'_> {
    /// Calls one of the target's intrinsics that has only one form.
    fn amdgcn(&self, name: &str, args: &[Val]) -> Val {
        self.b.intrinsic(&format!("llvm.amdgcn.{name}"), &[], args)
    }

    /// The instruction flushes subnormal numbers, so those are scaled.
    fn reciprocal_root(&self, x: Val) -> Val {
        let (b, number) = (self.b, |value: f32| x.ty().real(value.into()));
        let is_tiny = b.compare_floats(FloatTest::LLVMRealOLT, x, number(f32::MIN_POSITIVE));
        let scale =
            |x, by| b.binary(Opcode::LLVMFMul, x, b.select(is_tiny, number(by), number(1.0)));
        scale(b.apply("llvm.amdgcn.rsq", &[scale(x, 4096.0 * 4096.0)]), 4096.0)
    }

    /// An operation with one result.
    fn compute(&mut self, op: Op, args: &[Val], from: Type, to: Type) -> Val {
        let b = self.b;
        match op {
            Op::Const(bits) => b.bitcast(b.int(to.bits()).constant(bits), scalar_type(b, to)),
            Op::Undef => scalar_type(b, to).zero(),
            Op::Directed(operation, rounding) => self.directed(operation, rounding, args),
            Op::Unary(ir::Unary::Rsqrt) if from == Type::F32 => self.reciprocal_root(args[0]),
            Op::Special(register) => self.special(register),
            Op::VariableAddress(index) => self.variable_address(index as usize),
            Op::SlotAddress(slot) => {
                let data = self.function.slots[slot];
                let allocate = || b.in_entry(|| b.allocate(b.int(8), b.i32(data.size), data.align));
                let memory = *self.slots[slot].get_or_insert_with(allocate);
                self.generic_address(memory)
            }
            Op::Alloca(align) => {
                self.generic_address(b.allocate(b.int(8), b.resize(args[0], 32), align))
            }
            Op::WidenLocal => self.generic_address(self.pointer(ir::Space::Local, args[0])),
            Op::ToGeneric(space) => b.add(args[0], self.window_start(space)),
            Op::FromGeneric(space) => b.sub(args[0], self.window_start(space)),
            Op::InSpace(space) => self.is_in(space, args[0]),
            Op::Atomic(op, access) => self.atomic(op, access, args[0], &args[1..]),
            Op::Barrier => self.barrier(args[2]),
            Op::Collective(op) => self.collective(op, args[0], &args[1..]),
            Op::ActiveMask => self.active_lanes(),
            _ => Arithmetic { b, cpu: Cpu::BASELINE }
                .compute(op, args, from, to)
                .unwrap_or_else(|| panic!("{op:?} is not computed")),
        }
    }
}

impl Meaning for Lane<'_> {
    fn inst(&mut self, inst: &Inst, args: Vec<Val>) -> Vec<Val> {
        let types = &self.function.values;
        match inst.op {
            Op::Store(access) => self.store(access, args[0], types[inst.args[1]], &args[1..]),
            Op::Fence(scope) => self.fence(scope),
            Op::Collective(ir::Collective::Sync) => self.sync_wave(),
            Op::Prefetch => {}
            // The shortest sleep there is: PTX allows any that is not longer than it asks for.
            Op::Sleep => _ = self.amdgcn("s.sleep", &[self.b.i32(1)]),
            Op::Load(access) => {
                return self.load(access, args[0], types[inst.results[0]], inst.results.len());
            }
            Op::Call(callee) => {
                let (kernel, args) = (self.kernel, [&[self.arguments], &args[..]].concat());
                let function = &kernel.ir.functions[callee];
                return scalar::call(self.b, kernel.declare(callee), function, &args);
            }
            op => {
                let from = inst.args.first().map_or(Type::I1, |&arg| types[arg]);
                return vec![self.compute(op, &args, from, types[inst.results[0]])];
            }
        }
        Vec::new()
    }

    /// A function of its own, since for gfx11 LLVM 22 leaves the blocks after a trap unfinished.
    fn trap(&mut self) {
        let llvm = self.kernel.llvm;
        let function = llvm.function("offramp.trap", &[], &[], Linkage::Internal);
        if !llvm.is_defined(function) {
            ["noinline", "cold"].into_iter().for_each(|flag| llvm.add_flag(function, flag));
            let b = Builder::new(llvm, function);
            b.intrinsic("llvm.trap", &[], &[]);
            b.unreachable();
        }
        self.b.call(function, &[]);
    }
}
