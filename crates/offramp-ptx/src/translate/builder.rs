//! Writes IR as expressions: `(a << 8) | (b & 0xff)` appends four instructions and two constants.

use std::cell::{Cell, RefCell};
use std::ops;

use offramp_abi::kernel::WarpSize;
use offramp_ir::{
    Access, Binary, Block, Compare, Convert, Function, Inst, Op, Slot, SlotData, Special,
    Terminator, Type, Unary, Value, Values,
};
use smallvec::SmallVec;

pub type Vals<'b> = SmallVec<[Val<'b>; 4]>;

/// A function under construction, and the block that is being appended to.
pub struct Builder {
    function: RefCell<Function>,
    block: Cell<Block>,
    tally: Cell<Tally>,
    /// How many operations so far are not pure, and how many blocks have ended.
    effects: Cell<usize>,
    window_addresses: RefCell<Vec<Value>>,
    pub line: Cell<u32>,
}

/// The instructions and blocks of a kernel and its callees.
#[derive(Clone, Copy)]
pub struct Tally {
    pub made: usize,
    /// Any beyond these are only counted, which takes no memory.
    pub most_kept: usize,
}

impl Tally {
    fn are_all_kept(self) -> bool {
        self.made <= self.most_kept
    }
}

/// A place in a block, from [`Builder::mark`].
#[derive(Clone, Copy)]
pub struct Mark {
    block: Block,
    position: usize,
    effects: usize,
}

impl Builder {
    pub fn new(name: &str, returns: Vec<Type>, warp: WarpSize, tally: Tally) -> Self {
        let mut function = Function { name: name.into(), warp, returns, ..Function::default() };
        let entry = function.add_block();
        let tally = Tally { made: tally.made + 1, ..tally }.into();
        Self {
            function: function.into(),
            block: entry.into(),
            tally,
            effects: 0.into(),
            window_addresses: RefCell::default(),
            line: 0.into(),
        }
    }

    /// Gives the function only if all of it was kept.
    pub fn finish(self) -> (Option<Function>, Tally) {
        let tally = self.tally();
        if !tally.are_all_kept() {
            return (None, tally);
        }
        let mut function = self.function.into_inner();
        super::window_pointers::compare_signed(&mut function, &self.window_addresses.take());
        (Some(function), tally)
    }

    pub fn warp(&self) -> WarpSize {
        self.function.borrow().warp
    }

    pub fn tally(&self) -> Tally {
        self.tally.get()
    }

    /// Counts an instruction or a block, and says whether to keep it.
    fn count_one(&self) -> bool {
        self.tally.update(|tally| Tally { made: tally.made + 1, ..tally });
        self.tally().are_all_kept()
    }

    /// A value that nothing defines yet.
    pub fn variable(&self, ty: Type) -> Val<'_> {
        Val { builder: self, value: self.function.borrow_mut().values.push(ty), ty }
    }

    pub fn parameter(&self, ty: Type) -> Val<'_> {
        let parameter = self.variable(ty);
        self.function.borrow_mut().blocks[Function::ENTRY].params.push(parameter.value);
        parameter
    }

    pub fn slot(&self, size: u32, align: u32) -> Slot {
        self.function.borrow_mut().slots.push(SlotData { size, align })
    }

    pub fn define(&self, op: Op, args: &[Val<'_>], results: &[Val<'_>]) {
        self.effects.update(|count| count + usize::from(!op.is_pure()));
        if !self.count_one() {
            return;
        }
        let values = |vals: &[Val<'_>]| vals.iter().map(|val| val.value).collect::<Values>();
        let inst = Inst { op, args: values(args), results: values(results), line: self.line.get() };
        self.function.borrow_mut().blocks[self.block.get()].insts.push(inst);
    }

    pub fn emit(&self, op: Op, args: &[Val<'_>], ty: Type) -> Val<'_> {
        let result = self.variable(ty);
        self.define(op, args, &[result]);
        result
    }

    pub fn emit_many(
        &self,
        op: Op,
        args: &[Val<'_>],
        types: impl Iterator<Item = Type>,
    ) -> Vals<'_> {
        let results: Vals<'_> = types.map(|ty| self.variable(ty)).collect();
        self.define(op, args, &results);
        results
    }

    pub fn effect(&self, op: Op, args: &[Val<'_>]) {
        self.define(op, args, &[]);
    }

    pub fn store<'b>(&self, access: Access, address: Val<'b>, elements: &[Val<'b>]) {
        self.effect(Op::Store(access), &[&[address], elements].concat());
    }

    /// The constant with the low bits of `bits`.
    pub fn constant(&self, ty: Type, bits: i64) -> Val<'_> {
        self.emit(Op::Const(ty.truncate(bits as u64)), &[], ty)
    }

    /// The address of a variable in shared or parameter memory.
    pub fn window_address(&self, offset: u32) -> Val<'_> {
        let address = self.constant(Type::I64, offset.into());
        self.window_addresses.borrow_mut().push(address.value);
        address
    }

    pub fn i32(&self, value: i64) -> Val<'_> {
        self.constant(Type::I32, value)
    }

    pub fn truth(&self, value: bool) -> Val<'_> {
        self.constant(Type::I1, value.into())
    }

    /// One of the 32-bit special registers.
    pub fn special(&self, register: Special) -> Val<'_> {
        self.emit(Op::Special(register), &[], Type::I32)
    }

    pub fn add_block(&self) -> Block {
        if self.count_one() { self.function.borrow_mut().add_block() } else { Function::ENTRY }
    }

    /// Ends the current block, and goes on in `next`.
    pub fn end(&self, terminator: Terminator, next: Block) {
        self.effects.update(|count| count + 1);
        self.function.borrow_mut().blocks[self.block.replace(next)].terminator = terminator;
    }

    /// Ends the current block, and goes on in one that cannot be reached.
    pub fn stop(&self, terminator: Terminator) {
        self.end(terminator, self.add_block());
    }

    /// Falls into `next`.
    pub fn enter(&self, next: Block) {
        self.end(Terminator::Jump(next.into()), next);
    }

    /// Goes to `target` if the condition holds, and otherwise on.
    pub fn jump_if(&self, condition: Val<'_>, target: Block) {
        let next = self.add_block();
        self.end(Terminator::Branch(condition.value, [target.into(), next.into()]), next);
    }

    /// Runs what `body` appends only if the condition holds.
    pub fn when(&self, condition: Val<'_>, body: impl FnOnce()) {
        let mark = self.mark();
        body();
        self.guard_since(mark, condition);
    }

    pub fn mark(&self) -> Mark {
        let block = self.block.get();
        let position = self.function.borrow().blocks[block].insts.len();
        Mark { block, position, effects: self.effects.get() }
    }

    pub fn is_pure_since(&self, mark: Mark) -> bool {
        mark.effects == self.effects.get()
    }

    /// Makes everything since the mark depend on a condition that was computed before it.
    pub fn guard_since(&self, Mark { block: head, position, .. }: Mark, condition: Val<'_>) {
        let (body, join) = (self.add_block(), self.add_block());
        if self.tally().are_all_kept() {
            let blocks = &mut self.function.borrow_mut().blocks;
            let branch = Terminator::Branch(condition.value, [body.into(), join.into()]);
            blocks[body].insts = blocks[head].insts.split_off(position);
            blocks[body].terminator = std::mem::replace(&mut blocks[head].terminator, branch);
        }
        self.block.update(|block| if block == head { body } else { block });
        self.enter(join);
    }
}

/// A value that knows its builder. Operators work on integers and floats alike; `>>` is logical.
#[derive(Clone, Copy)]
pub struct Val<'b> {
    pub builder: &'b Builder,
    pub value: Value,
    pub ty: Type,
}

/// A value, or a number that takes the type of the other operand.
pub trait Term<'b>: Copy {
    fn like(self, other: Val<'b>) -> Val<'b>;
}

impl<'b> Term<'b> for Val<'b> {
    fn like(self, _: Self) -> Self {
        self
    }
}

impl<'b> Term<'b> for i64 {
    fn like(self, other: Val<'b>) -> Val<'b> {
        other.builder.constant(other.ty, self)
    }
}

impl<'b> Term<'b> for f64 {
    fn like(self, other: Val<'b>) -> Val<'b> {
        let bits =
            if other.ty == Type::F32 { (self as f32).to_bits().into() } else { self.to_bits() };
        other.builder.constant(other.ty, bits as i64)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $integer:ident $float:ident,)*) => {$(
        impl<'b, T: Term<'b>> ops::$name<T> for Val<'b> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(if self.ty.is_float() { Binary::$float } else { Binary::$integer }, other)
            }
        }
    )*};
}

operators! {
    Add add Add FAdd,
    Sub sub Sub FSub,
    Mul mul Mul FMul,
    Div div UDiv FDiv,
    BitAnd bitand And And,
    BitOr bitor Or Or,
    BitXor bitxor Xor Xor,
    Shl shl Shl Shl,
    Shr shr LShr LShr,
}

impl ops::Not for Val<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ -1
    }
}

impl ops::Neg for Val<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        if self.ty.is_float() { self.unary(Unary::FNeg) } else { self.with(0) - self }
    }
}

impl<'b> Val<'b> {
    pub fn width(self) -> i64 {
        self.ty.bits().into()
    }

    /// A term as a value of this one's type.
    pub fn with(self, term: impl Term<'b>) -> Self {
        term.like(self)
    }

    pub fn unary(self, op: Unary) -> Self {
        self.builder.emit(Op::Unary(op), &[self], self.ty)
    }

    pub fn binary(self, op: Binary, other: impl Term<'b>) -> Self {
        self.builder.emit(Op::Binary(op), &[self, self.with(other)], self.ty)
    }

    pub fn fma(self, factor: impl Term<'b>, addend: impl Term<'b>) -> Self {
        self.builder.emit(Op::Fma, &[self, self.with(factor), self.with(addend)], self.ty)
    }

    pub fn shift_right(self, signed: bool, amount: impl Term<'b>) -> Self {
        self.binary(if signed { Binary::AShr } else { Binary::LShr }, amount)
    }

    pub fn min(self, signed: bool, other: impl Term<'b>) -> Self {
        self.binary(if signed { Binary::SMin } else { Binary::UMin }, other)
    }

    pub fn max(self, signed: bool, other: impl Term<'b>) -> Self {
        self.binary(if signed { Binary::SMax } else { Binary::UMax }, other)
    }

    /// A signed integer, limited to what an integer of this width and sign can hold.
    pub fn saturate(self, bits: i64, signed: bool) -> Self {
        let end = 1 << (bits - i64::from(signed));
        self.max(true, if signed { -end } else { 0 }).min(true, end - 1)
    }

    pub fn abs(self) -> Self {
        if self.ty.is_float() { self.unary(Unary::FAbs) } else { self.max(true, -self) }
    }

    pub fn compare(self, op: Compare, other: impl Term<'b>) -> Self {
        self.builder.emit(Op::Compare(op), &[self, self.with(other)], Type::I1)
    }

    pub fn equals(self, other: impl Term<'b>) -> Self {
        self.compare(if self.ty.is_float() { Compare::FEq } else { Compare::Eq }, other)
    }

    /// False for a NaN.
    pub fn differs(self, other: impl Term<'b>) -> Self {
        self.compare(if self.ty.is_float() { Compare::FNe } else { Compare::Ne }, other)
    }

    /// Signed, for integers.
    pub fn less(self, other: impl Term<'b>) -> Self {
        self.compare(if self.ty.is_float() { Compare::FLt } else { Compare::SLt }, other)
    }

    /// Signed, for integers.
    pub fn greater(self, other: impl Term<'b>) -> Self {
        self.with(other).less(self)
    }

    /// Unsigned.
    pub fn below(self, other: impl Term<'b>) -> Self {
        self.compare(Compare::ULt, other)
    }

    pub fn is_nan(self) -> Self {
        self.compare(Compare::FUnordered, self)
    }

    /// `yes` if this `i1` is true, and otherwise `no`.
    pub fn select(self, yes: Self, no: impl Term<'b>) -> Self {
        self.builder.emit(Op::Select, &[self, yes, yes.with(no)], yes.ty)
    }

    /// `other` if the condition holds, and otherwise this.
    pub fn unless(self, condition: Self, other: impl Term<'b>) -> Self {
        condition.select(self.with(other), self)
    }

    pub fn convert(self, op: Convert, ty: Type) -> Self {
        if self.ty == ty { self } else { self.builder.emit(Op::Convert(op), &[self], ty) }
    }

    /// The same bits as another type of this width.
    pub fn cast(self, ty: Type) -> Self {
        self.convert(Convert::Bitcast, ty)
    }

    /// The same bits as an integer.
    pub fn bits(self) -> Self {
        self.cast(Type::int(self.ty.bits()).unwrap_or(self.ty))
    }

    /// An integer, truncated or extended to another integer type.
    pub fn resize(self, ty: Type, signed: bool) -> Self {
        let extend = if signed { Convert::SignExtend } else { Convert::ZeroExtend };
        self.convert(if ty.bits() < self.ty.bits() { Convert::Truncate } else { extend }, ty)
    }

    /// An integer, truncated or zero-extended.
    pub fn to(self, ty: Type) -> Self {
        self.resize(ty, false)
    }

    /// The bits `first..first + count` of an integer, extended to its whole width.
    pub fn field(self, first: i64, count: i64, signed: bool) -> Self {
        let above = self.width() - first - count;
        match (above, first) {
            (0, 0) => self,
            (0, _) => self.shift_right(signed, first),
            _ if signed => (self << above).shift_right(true, above + first),
            (_, 0) => self & ((1 << count) - 1),
            _ => (self >> first) & ((1 << count) - 1),
        }
    }

    /// Its bits in pieces of the given type, the least significant first.
    pub fn split(self, piece: Type) -> Vals<'b> {
        let (whole, int) = (self.bits(), Type::int(piece.bits()).unwrap_or(piece));
        let firsts = (0..self.width()).step_by(piece.bits() as usize);
        let shifted = firsts.map(|first| if first == 0 { whole } else { whole >> first });
        shifted.map(|bits| bits.to(int).cast(piece)).collect()
    }

    /// The inverse of [`split`](Self::split).
    pub fn join(pieces: &[Self], whole: Type) -> Self {
        let int = Type::int(whole.bits()).unwrap_or(whole);
        let upper = (1..).zip(&pieces[1..]);
        let joined = upper.fold(pieces[0].bits().to(int), |joined, (index, piece)| {
            joined | (piece.bits().to(int) << (index * piece.width()))
        });
        joined.cast(whole)
    }
}
