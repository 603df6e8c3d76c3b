//! Questions about masks, and masks as integers.

use super::Builder;
use crate::vector::{Element, Op, Type, Value};

impl Builder {
    pub fn bits(&self, mask: Value) -> Value {
        let ty = if self.lanes(mask) > 32 { Element::I64 } else { Element::I32 };
        if let Some(lanes) = self.constant_mask(mask) {
            let bits = lanes.iter().rev().fold(0, |bits, &is_set| bits << 1 | u64::from(is_set));
            return self.constant(ty, bits);
        }
        if let Some(opposite) = self.negated(mask) {
            return self.xor(self.bits(opposite), self.bits(self.like_value(mask, 1)));
        }
        self.as_bits(mask).unwrap_or_else(|| self.value(Op::Bits, &[mask], ty))
    }

    /// See [`Op::Mask`].
    pub fn mask(&self, bits: Value, first: u32, lanes: usize) -> Value {
        if let Some(bits) = self.as_constant(bits) {
            return self.constants(Element::I1, (0..lanes).map(|lane| bits >> first >> lane));
        }
        match self.expression(bits).filter(|it| it.op == Op::Bits).map(|it| it.args[0]) {
            Some(mask) if first as usize + lanes <= self.lanes(mask) => {
                self.slice(mask, first as usize..first as usize + lanes)
            }
            _ => self.value(Op::Mask(first), &[bits], Type::vector(Element::I1, lanes)),
        }
    }

    pub fn any(&self, mask: Value) -> Value {
        (self.constant_mask(mask).map(|lanes| self.truth(lanes.contains(&true))))
            .or_else(|| self.as_scalar(mask))
            .or_else(|| Some(self.is_set(self.as_bits(mask)?)))
            .unwrap_or_else(|| self.value(Op::Any, &[mask], Element::I1))
    }

    pub fn all(&self, mask: Value) -> Value {
        let is_full = |bits| self.equal(bits, self.like_value(bits, u64::MAX));
        (self.constant_mask(mask).map(|lanes| self.truth(!lanes.contains(&false))))
            .or_else(|| self.as_scalar(mask))
            .or_else(|| self.as_bits(mask).map(is_full))
            .unwrap_or_else(|| self.value(Op::All, &[mask], Element::I1))
    }

    /// See [`Op::First`].
    pub fn first(&self, mask: Value) -> Value {
        match self.constant_mask(mask) {
            Some(lanes) => self.i32(lanes.iter().position(|&is_set| is_set).unwrap_or(0) as u32),
            None => self.value(Op::First, &[mask], Element::I32),
        }
    }

    fn constant_mask(&self, mask: Value) -> Option<Vec<bool>> {
        (0..self.lanes(mask)).map(|lane| Some(self.constant_lane(mask, lane)? != 0)).collect()
    }

    /// The integer whose bits are all of a mask's lanes.
    fn as_bits(&self, mask: Value) -> Option<Value> {
        let bits = self.expression(mask).filter(|it| it.op == Op::Mask(0))?.args[0];
        let width = self.ty(bits).element().bits() as usize;
        (width == self.lanes(mask) && width >= 32).then_some(bits)
    }
}
