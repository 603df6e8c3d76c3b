//! Emits the instructions of one function.

use std::ops::Deref;

use llvm_sys::prelude::*;

use super::functions::*;
use super::values::raw;
use super::{Alias, FloatTest, IntTest, Label, Module, Opcode, Ordering, Ty, Update, Val};

pub(super) const UNNAMED: *const std::ffi::c_char = c"".as_ptr();

pub struct Builder<'m> {
    module: &'m Module,
    pub(super) raw: LLVMBuilderRef,
    pub(super) function: Val,
    /// The jump that ends the entry block.
    pub(super) entry_end: Val,
}

/// What is known about an access.
#[derive(Clone, Copy)]
pub struct Memory {
    pub alias: Alias,
    pub align: u32,
    /// Nothing writes the memory while this function runs.
    pub invariant: bool,
    pub volatile: bool,
}

impl Memory {
    pub const fn state(align: u32) -> Self {
        Self { alias: Alias::State, align, invariant: false, volatile: false }
    }
}

impl Deref for Builder<'_> {
    type Target = Module;

    fn deref(&self) -> &Module {
        self.module
    }
}

/// Defines methods that pass their values, in order, to one of LLVM's builder functions.
macro_rules! instructions {
    ($($name:ident($($arg:ident),*) = $build:ident;)*) => {$(
        pub fn $name(&self, $($arg: Val),*) -> Val {
            // SAFETY: the handle rule, and the builder always has a position.
            Val(unsafe { $build(self.raw, $($arg.0,)* UNNAMED) })
        }
    )*};
}

impl<'m> Builder<'m> {
    /// Starts the body of a function that [`Module::function`] has declared.
    pub fn new(module: &'m Module, function: Val) -> Self {
        // SAFETY: the handle rule; `drop` frees the builder while the module is still borrowed.
        unsafe {
            let raw = LLVMCreateBuilderInContext(module.context);
            let [entry, body] = [(); 2]
                .map(|()| LLVMAppendBasicBlockInContext(module.context, function.0, UNNAMED));
            LLVMPositionBuilderAtEnd(raw, entry);
            let entry_end = Val(LLVMBuildBr(raw, body));
            LLVMPositionBuilderAtEnd(raw, body);
            Self { module, raw, function, entry_end }
        }
    }

    pub fn module(&self) -> &'m Module {
        self.module
    }

    pub fn params(&self) -> Vec<Val> {
        // SAFETY: the handle rule; the indices are below the count.
        unsafe {
            (0..LLVMCountParams(self.function.0))
                .map(|i| Val(LLVMGetParam(self.function.0, i)))
                .collect()
        }
    }

    instructions! {
        add(a, b) = LLVMBuildAdd;
        sub(a, b) = LLVMBuildSub;
        mul(a, b) = LLVMBuildMul;
        and(a, b) = LLVMBuildAnd;
        or(a, b) = LLVMBuildOr;
        xor(a, b) = LLVMBuildXor;
        not(a) = LLVMBuildNot;
        negate_float(a) = LLVMBuildFNeg;
        freeze(a) = LLVMBuildFreeze;
        select(condition, then, otherwise) = LLVMBuildSelect;
        extract(vector, lane) = LLVMBuildExtractElement;
        insert(vector, value, lane) = LLVMBuildInsertElement;
        shuffle_by(a, b, lanes) = LLVMBuildShuffleVector;
    }

    pub fn i32(&self, value: u32) -> Val {
        self.int(32).constant(value.into())
    }

    pub fn i64(&self, value: u64) -> Val {
        self.int(64).constant(value)
    }

    pub fn binary(&self, opcode: Opcode, a: Val, b: Val) -> Val {
        // SAFETY: the handle rule.
        Val(unsafe { LLVMBuildBinOp(self.raw, opcode, a.0, b.0, UNNAMED) })
    }

    pub fn compare(&self, test: IntTest, a: Val, b: Val) -> Val {
        // SAFETY: the handle rule.
        Val(unsafe { LLVMBuildICmp(self.raw, test, a.0, b.0, UNNAMED) })
    }

    pub fn compare_floats(&self, test: FloatTest, a: Val, b: Val) -> Val {
        // SAFETY: the handle rule.
        Val(unsafe { LLVMBuildFCmp(self.raw, test, a.0, b.0, UNNAMED) })
    }

    pub fn equal(&self, a: Val, b: Val) -> Val {
        self.compare(IntTest::LLVMIntEQ, a, b)
    }

    pub fn is_set(&self, value: Val) -> Val {
        self.compare(IntTest::LLVMIntNE, value, value.ty().zero())
    }

    pub fn bitcast(&self, value: Val, ty: Ty) -> Val {
        // SAFETY: the handle rule.
        Val(unsafe { LLVMBuildBitCast(self.raw, value.0, ty.0, UNNAMED) })
    }

    /// Converts each lane to the scalar type `to`.
    pub fn convert(&self, opcode: Opcode, value: Val, to: Ty) -> Val {
        // SAFETY: the handle rule.
        Val(unsafe { LLVMBuildCast(self.raw, opcode, value.0, to.like(value.ty()).0, UNNAMED) })
    }

    /// Truncates or zero-extends each lane.
    pub fn resize(&self, value: Val, bits: u32) -> Val {
        let narrows = value.ty().int_bits() > Some(bits);
        self.convert(
            if narrows { Opcode::LLVMTrunc } else { Opcode::LLVMZExt },
            value,
            self.int(bits),
        )
    }

    /// Picks lanes of `a`. Past its end, they are zero.
    pub fn shuffle(&self, a: Val, lanes: impl IntoIterator<Item = usize>) -> Val {
        self.shuffle_by(
            a,
            a.ty().zero(),
            self.int(32).constants(lanes.into_iter().map(|lane| lane as u64)),
        )
    }

    /// Picks lanes of `a` and `b`, which lie end to end. One that is not named is poison.
    pub fn pick(&self, a: Val, b: Val, lanes: &[Option<usize>]) -> Val {
        self.shuffle_by(a, b, self.int(32).some_constants(lanes))
    }

    pub fn splat(&self, value: Val, length: usize) -> Val {
        let first = self.insert(value.ty().vector(1).zero(), value, self.i32(0));
        self.shuffle(first, std::iter::repeat_n(0, length))
    }

    /// Joins vectors of one type.
    pub fn concatenate(&self, parts: &[Val]) -> Val {
        let length = parts[0].ty().length().unwrap_or(1);
        let pairwise = |level: Vec<Val>| -> Vec<Val> {
            let both = self.int(32).constants(0..2 * level[0].ty().length().unwrap_or(1) as u64);
            level
                .chunks(2)
                .map(|pair| self.shuffle_by(pair[0], pair[pair.len() - 1], both))
                .collect()
        };
        let mut level = parts.to_vec();
        while level.len() > 1 {
            level = pairwise(level);
        }
        if parts.len().is_power_of_two() {
            level[0]
        } else {
            self.shuffle(level[0], 0..length * parts.len())
        }
    }

    /// `base + index * scale`. The index is signed, and may be a vector.
    pub fn index(&self, base: Val, index: Val, scale: u64) -> Val {
        self.element(base, self.int(8).array(scale), index)
    }

    /// The place of an element in an array of `ty`.
    pub fn element(&self, base: Val, ty: Ty, index: Val) -> Val {
        // SAFETY: the handle rule; one index is passed.
        Val(unsafe { LLVMBuildGEP2(self.raw, ty.0, base.0, raw(&[index]), 1, UNNAMED) })
    }

    pub fn offset(&self, base: Val, bytes: usize) -> Val {
        self.index(base, self.i64(bytes as u64), 1)
    }

    pub fn allocate(&self, ty: Ty, count: Val, align: u32) -> Val {
        // SAFETY: the handle rule; an `alloca` has an alignment.
        unsafe {
            let memory = LLVMBuildArrayAlloca(self.raw, ty.0, count.0, UNNAMED);
            LLVMSetAlignment(memory, align);
            Val(memory)
        }
    }

    pub fn load(&self, ty: Ty, pointer: Val, memory: Memory) -> Val {
        // SAFETY: the handle rule.
        let load =
            self.describe(unsafe { LLVMBuildLoad2(self.raw, ty.0, pointer.0, UNNAMED) }, memory);
        if memory.invariant {
            self.annotate(load, "invariant.load", &[]);
        }
        load
    }

    pub fn store(&self, value: Val, pointer: Val, memory: Memory) {
        // SAFETY: the handle rule.
        self.describe(unsafe { LLVMBuildStore(self.raw, value.0, pointer.0) }, memory);
    }

    pub(super) fn describe(&self, access: LLVMValueRef, memory: Memory) -> Val {
        // SAFETY: callers pass a new load or store.
        unsafe {
            LLVMSetAlignment(access, memory.align);
            LLVMSetVolatile(access, memory.volatile.into());
        }
        self.set_alias(Val(access), memory.alias);
        Val(access)
    }

    /// Loads the lanes of `mask` through a pointer or a vector of them. The others are zero.
    pub fn load_masked(&self, ty: Ty, from: Val, mask: Val, memory: Memory) -> Val {
        let name =
            if from.ty().length().is_some() { "llvm.masked.gather" } else { "llvm.masked.load" };
        self.describe_call(
            self.intrinsic(name, &[ty, from.ty()], &[from, mask, ty.zero()]),
            0,
            memory,
        )
    }

    /// Stores the lanes of `mask`, in rising order, through a pointer or a vector of them.
    pub fn store_masked(&self, value: Val, to: Val, mask: Val, memory: Memory) {
        let name =
            if to.ty().length().is_some() { "llvm.masked.scatter" } else { "llvm.masked.store" };
        self.describe_call(
            self.intrinsic(name, &[value.ty(), to.ty()], &[value, to, mask]),
            1,
            memory,
        );
    }

    fn describe_call(&self, call: Val, pointer_position: u32, memory: Memory) -> Val {
        let align = self.attribute("align", memory.align.into());
        // SAFETY: both callers pass a new call, and the position of one of its arguments.
        unsafe { LLVMAddCallSiteAttribute(call.0, pointer_position + 1, align) };
        self.set_alias(call, memory.alias);
        call
    }

    /// Returns the old value.
    pub fn update(&self, update: Update, pointer: Val, value: Val, ordering: Ordering) -> Val {
        // SAFETY: the handle rule.
        Val(unsafe { LLVMBuildAtomicRMW(self.raw, update, pointer.0, value.0, ordering, 0) })
    }

    /// Returns the old value.
    pub fn compare_swap(&self, pointer: Val, expected: Val, new: Val, ordering: Ordering) -> Val {
        // SAFETY: the handle rule.
        let pair = unsafe {
            LLVMBuildAtomicCmpXchg(self.raw, pointer.0, expected.0, new.0, ordering, ordering, 0)
        };
        self.field(Val(pair), 0)
    }

    /// A fence that is `for_compiler` only keeps accesses from being moved across it.
    pub fn fence(&self, ordering: Ordering, for_compiler: bool) {
        // SAFETY: the builder has a position.
        unsafe { LLVMBuildFence(self.raw, ordering, for_compiler.into(), UNNAMED) };
    }

    pub fn field(&self, aggregate: Val, index: u32) -> Val {
        // SAFETY: the handle rule.
        Val(unsafe { LLVMBuildExtractValue(self.raw, aggregate.0, index, UNNAMED) })
    }

    pub fn call(&self, function: Val, args: &[Val]) -> Val {
        // SAFETY: the handle rule; callers pass a declared function.
        unsafe {
            let ty = LLVMGlobalGetValueType(function.0);
            Val(LLVMBuildCall2(self.raw, ty, function.0, raw(args), args.len() as u32, UNNAMED))
        }
    }

    pub fn intrinsic(&self, name: &str, overloads: &[Ty], args: &[Val]) -> Val {
        let mut types: Vec<_> = overloads.iter().map(|ty| ty.0).collect();
        // SAFETY: the handle rule; only an intrinsic that exists is declared.
        let function = unsafe {
            let id = LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len());
            assert_ne!(id, 0, "LLVM has no intrinsic {name}");
            LLVMGetIntrinsicDeclaration(self.module.raw, id, types.as_mut_ptr(), types.len())
        };
        self.call(Val(function), args)
    }

    /// An intrinsic that is overloaded on the type of its first argument.
    pub fn apply(&self, name: &str, args: &[Val]) -> Val {
        self.intrinsic(name, &[args[0].ty()], args)
    }

    /// Ends the current block, and with it the function's body.
    pub fn finish(&self, results: &[Val]) {
        // SAFETY: the handle rule; the list is passed with its length.
        unsafe {
            match results {
                [] => LLVMBuildRetVoid(self.raw),
                [only] => LLVMBuildRet(self.raw, only.0),
                _ => LLVMBuildAggregateRet(self.raw, raw(results), results.len() as u32),
            };
        }
    }

    pub fn label(&self) -> Label {
        // SAFETY: the handle rule.
        Label(unsafe { LLVMAppendBasicBlockInContext(self.context, self.function.0, UNNAMED) })
    }
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        // SAFETY: it was made in `new`, and the module is still borrowed.
        unsafe { LLVMDisposeBuilder(self.raw) }
    }
}
