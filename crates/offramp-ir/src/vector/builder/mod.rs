//! Builds a kernel, and simplifies it on the way: constants are folded, shuffles are composed, and
//! what has been computed already is used again.

mod control;
mod lanewise;
mod masks;
mod memory;
mod shuffle;
mod variables;

use std::cell::{Ref, RefCell};
use std::rc::Rc;

pub use control::Round;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
pub use variables::Variable;
use variables::Variables;

use super::{
    Effect, Element, Inst, Kernel, Memory, Op, Region, Slot, SlotData, Type, Value, ValueData,
    Values,
};

/// Its methods take `&self`, so that calls of them can nest.
#[derive(Default)]
pub struct Builder(RefCell<State>);

#[derive(Default)]
struct State {
    kernel: Kernel,
    constants: FxHashMap<ValueData, Value>,
    /// The latest value of each expression, which may be out of scope by now.
    known: FxHashMap<Rc<Expression>, Value>,
    facts: SecondaryMap<Value, Facts>,
    /// The regions that are being built, the outermost first, each with its number.
    open: Vec<(usize, Region)>,
    /// By a region's number.
    is_open: Vec<bool>,
    /// Changes whenever the threads' memory may.
    epoch: u32,
    /// The conditions of the branches that the open regions are sides of.
    assumed: FxHashMap<Value, bool>,
    variables: Variables,
    /// By a pointer and a number of cache lines past it, the region that has last prefetched there.
    prefetched: FxHashMap<(Value, i64), usize>,
}

#[derive(PartialEq, Eq, Hash)]
struct Expression {
    op: Op,
    args: Values,
    ty: Type,
    /// That of the memory which it reads, if that can change.
    epoch: Option<u32>,
}

#[derive(Clone, Default)]
struct Facts {
    /// The number of its region. A constant has none.
    home: Option<usize>,
    expression: Option<Rc<Expression>>,
    /// For a branch's result, the condition and what each side yields.
    choice: Option<(Value, [Value; 2])>,
    /// For a loop's parameter, the variable that it stands for.
    variable: Option<Variable>,
}

impl State {
    fn define(&mut self, ty: Type) -> Value {
        self.define_at(self.open.len() - 1, ty)
    }

    fn define_at(&mut self, depth: usize, ty: Type) -> Value {
        let value = self.kernel.values.push(ValueData { ty, constant: None });
        self.facts[value].home = Some(self.open[depth].0);
        value
    }

    fn is_in_scope(&self, value: Value) -> bool {
        self.facts[value].home.is_none_or(|home| self.is_open[home])
    }

    fn push(&mut self, op: Op, args: &[Value], types: &[Type], regions: Vec<Region>) -> Vec<Value> {
        if matches!(op.effect(), Effect::Writes(Memory::Space(_)) | Effect::Anything) {
            self.epoch += 1;
        }
        let results = Vec::from_iter(types.iter().map(|&ty| self.define(ty)));
        let (_, region) = self.open.last_mut().expect("instructions go into a region");
        region.insts.push(Inst { regions, ..Inst::new(op, args, &results) });
        results
    }
}

impl Builder {
    /// Starts a kernel with no entries, and the size and the slots of `model`.
    pub fn like(model: &Kernel) -> Self {
        let (gangs, local_bytes, slots) = (model.gangs, model.local_bytes, model.slots.clone());
        let kernel = Kernel { gangs, local_bytes, slots, ..Kernel::default() };
        Self(RefCell::new(State { kernel, ..State::default() }))
    }

    pub fn finish(self) -> Kernel {
        self.0.into_inner().kernel
    }

    fn kernel(&self) -> Ref<'_, Kernel> {
        Ref::map(self.0.borrow(), |state| &state.kernel)
    }

    pub fn add_slot(&self, ty: Type, per_gang: bool) -> Slot {
        self.0.borrow_mut().kernel.slots.push(SlotData { ty, per_gang })
    }

    pub fn ty(&self, value: Value) -> Type {
        self.kernel().ty(value)
    }

    pub fn lanes(&self, value: Value) -> usize {
        self.ty(value).lanes()
    }

    /// See [`Kernel::constant`].
    pub fn as_constant(&self, value: Value) -> Option<u64> {
        self.kernel().constant(value)
    }

    pub fn constant_lane(&self, value: Value, lane: usize) -> Option<u64> {
        self.kernel().constant_lane(value, lane)
    }

    pub fn is_ones(&self, value: Value) -> bool {
        self.kernel().is_ones(value)
    }

    pub fn is_zero(&self, value: Value) -> bool {
        self.as_constant(value) == Some(0)
    }

    /// The bits, cut to fit, in every lane.
    pub fn constant(&self, ty: impl Into<Type>, bits: u64) -> Value {
        let ty = ty.into();
        self.intern(ty, [ty.element().truncate(bits)].into())
    }

    pub fn constants(&self, element: Element, lanes: impl IntoIterator<Item = u64>) -> Value {
        let lanes = Vec::from_iter(lanes.into_iter().map(|bits| element.truncate(bits)));
        let kept = if lanes.iter().all(|&bits| bits == lanes[0]) { 1 } else { lanes.len() };
        self.intern(Type::vector(element, lanes.len()), lanes[..kept].into())
    }

    pub fn i32(&self, bits: u32) -> Value {
        self.constant(Element::I32, bits.into())
    }

    pub fn i64(&self, bits: u64) -> Value {
        self.constant(Element::I64, bits)
    }

    pub fn truth(&self, holds: bool) -> Value {
        self.constant(Element::I1, holds.into())
    }

    /// A constant of the type of `model`.
    pub fn like_value(&self, model: Value, bits: u64) -> Value {
        self.constant(self.ty(model), bits)
    }

    fn intern(&self, ty: Type, lanes: Rc<[u64]>) -> Value {
        let State { kernel, constants, .. } = &mut *self.0.borrow_mut();
        let data = ValueData { ty, constant: Some(lanes) };
        *constants.entry(data).or_insert_with_key(|data| kernel.values.push(data.clone()))
    }

    /// Any instruction without regions, simplified as by the method for it.
    pub fn emit(&self, op: Op, args: &[Value], types: &[Type]) -> Vec<Value> {
        let result = match op {
            Op::Lanewise(op) => self.lanewise(op, args, types[0].element()),
            Op::Shuffle(lanes) => self.shuffle(args, lanes.iter().map(|&lane| lane.into())),
            Op::Permute => self.permute(args[0], args[1]),
            Op::Bits => self.bits(args[0]),
            Op::Mask(first) => self.mask(args[0], first, types[0].lanes()),
            Op::Any => self.any(args[0]),
            Op::All => self.all(args[0]),
            Op::First => self.first(args[0]),
            Op::Pointer(space) => self.pointer(space, args[0], args.get(1).copied()),
            Op::Offset(scale) => self.index(args[0], args[1], scale),
            Op::Load(access) => self.load(access, types[0], args[0], args.get(1).copied()),
            Op::Store(access) => {
                self.store(access, args[0], args[1], args.get(2).copied());
                return Vec::new();
            }
            Op::Prefetch(_) if !self.is_new_line(args[0]) => return Vec::new(),
            Op::Gather(..) if self.is_zero(args[2]) => self.constant(types[0], 0),
            Op::Scatter(..) if self.is_zero(args[3]) => return Vec::new(),
            Op::AssertAligned(_) if self.is_zero(args[0]) => return Vec::new(),
            _ if types.len() == 1 => self.value(op, args, types[0]),
            _ => return self.0.borrow_mut().push(op, args, types, Vec::new()),
        };
        vec![result]
    }

    /// An instruction with no result.
    pub fn effect(&self, op: Op, args: &[Value]) {
        self.emit(op, args, &[]);
    }

    /// An instruction with one result, as it stands, unless that result is there already.
    pub fn value(&self, op: Op, args: &[Value], ty: impl Into<Type>) -> Value {
        let (state, ty) = (&mut *self.0.borrow_mut(), ty.into());
        let epoch = match op.effect() {
            Effect::None => None,
            Effect::Reads(Memory::Space(_)) => Some(state.epoch),
            _ => return state.push(op, args, &[ty], Vec::new())[0],
        };
        let expression = Expression { op, args: args.into(), ty, epoch };
        if let Some(&value) = state.known.get(&expression).filter(|&&it| state.is_in_scope(it)) {
            return value;
        }
        let value = state.push(expression.op.clone(), args, &[ty], Vec::new())[0];
        let expression = Rc::new(expression);
        state.facts[value].expression = Some(expression.clone());
        state.known.insert(expression, value);
        value
    }

    fn expression(&self, value: Value) -> Option<Rc<Expression>> {
        self.0.borrow().facts[value].expression.clone()
    }
}
