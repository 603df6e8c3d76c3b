//! Pointers, loads and stores.

use super::Builder;
use crate::vector::{CACHE_LINE, Op, Place, Type, Value};
use crate::{Access, Space};

/// Constant offsets up to this size cannot make a 32-bit shared address wrap.
const SMALL_OFFSET: u64 = 1 << 24;

impl Builder {
    /// Adds a constant last, so that neighbouring accesses share the rest.
    pub fn pointer(&self, space: Space, address: Value, accessed: Option<Value>) -> Value {
        let sum = self.constant_sum(address).filter(|(_, it)| it.unsigned_abs() < SMALL_OFFSET);
        let (base, offset) = sum.unwrap_or((address, 0));
        let args = [&[base], accessed.as_slice()].concat();
        self.offset(self.value(Op::Pointer(space), &args, Type::Pointer), offset)
    }

    /// See [`Op::Offset`].
    pub fn index(&self, pointer: Value, index: Value, scale: u32) -> Value {
        match self.as_constant(index).map(|bits| self.ty(index).element().signed(bits)) {
            Some(index) => self.offset(pointer, index.wrapping_mul(scale.into())),
            None => self.value(Op::Offset(scale), &[pointer, index], Type::Pointer),
        }
    }

    pub fn offset(&self, pointer: Value, bytes: i64) -> Value {
        let (base, earlier) = self.base_and_offset(pointer);
        match earlier.wrapping_add_signed(bytes) {
            0 => base,
            bytes => self.value(Op::Offset(1), &[base, self.i64(bytes)], Type::Pointer),
        }
    }

    fn base_and_offset(&self, pointer: Value) -> (Value, u64) {
        let inner = self.expression(pointer).filter(|it| it.op == Op::Offset(1));
        let inner = inner.and_then(|it| Some((it.args[0], self.as_constant(it.args[1])?)));
        inner.unwrap_or((pointer, 0))
    }

    /// Notes a prefetch, and tells whether none has gone to about the same place.
    pub(super) fn is_new_line(&self, pointer: Value) -> bool {
        let (base, offset) = self.base_and_offset(pointer);
        let line =
            (offset as i64).wrapping_add(CACHE_LINE as i64 / 2).div_euclid(CACHE_LINE as i64);
        let state = &mut *self.0.borrow_mut();
        let is_new = state.prefetched.get(&(base, line)).is_none_or(|&home| !state.is_open[home]);
        if is_new {
            state.prefetched.insert((base, line), state.open[state.open.len() - 1].0);
        }
        is_new
    }

    pub fn load(&self, access: Access, ty: Type, pointer: Value, mask: Option<Value>) -> Value {
        match mask.filter(|&mask| !self.is_ones(mask)) {
            None => self.value(Op::Load(access), &[pointer], ty),
            Some(mask) if self.is_zero(mask) => self.constant(ty, 0),
            Some(mask) => self.value(Op::Load(access), &[pointer, mask], ty),
        }
    }

    pub fn store(&self, access: Access, pointer: Value, value: Value, mask: Option<Value>) {
        let mask = mask.filter(|&mask| !self.is_ones(mask));
        let is_there = self.repeatable_load(value) == Some((access, pointer));
        if !is_there && !mask.is_some_and(|mask| self.is_zero(mask)) {
            let args = Vec::from_iter([pointer, value].into_iter().chain(mask));
            self.0.borrow_mut().push(Op::Store(access), &args, &[], Vec::new());
        }
    }

    /// How and from where a value was loaded, if loading it again now would give the same.
    pub fn repeatable_load(&self, value: Value) -> Option<(Access, Value)> {
        let expression = self.expression(value)?;
        let (Op::Load(access), &[pointer]) = (&expression.op, &expression.args[..]) else {
            return None;
        };
        let is_current = expression.epoch.is_none_or(|epoch| epoch == self.0.borrow().epoch);
        (is_current && !access.may_race()).then_some((*access, pointer))
    }

    /// Reads a place, which may be a `gang`'s.
    pub fn read(&self, place: Place, gang: Option<Value>, ty: impl Into<Type>) -> Value {
        self.value(Op::Get(place), gang.as_slice(), ty)
    }

    pub fn write(&self, place: Place, gang: Option<Value>, value: Value) {
        self.effect(Op::Set(place), &[&[value], gang.as_slice()].concat());
    }
}
