//! Tells the checker of a whole warp at once, with no more values than their variances need.

use offramp_ir::analysis::indexed::Indexed;
use offramp_ir::vector::{self, Place};
use offramp_ir::{Compare, Type, Value};

use super::{Gang, Val};

impl Gang<'_> {
    pub fn check(&self, site: u32, operands: &[Value], mask: Val) {
        (0..).zip(operands).for_each(|(index, &value)| self.set_operand(index, value));
        self.b.effect(vector::Op::Check(site), &[self.number, self.b.bits(mask)]);
    }

    pub fn screen(&self, site: u32, bytes: u32, key: Value, operands: &[Value], mask: Val) {
        let b = self.b;
        let [start, count] = [Place::ClearedStart(site), Place::ClearedCount(site)]
            .map(|it| b.read(it, None, Type::I64));
        let is_aligned = |it| b.not(b.is_set(b.and(it, b.like_value(it, (bytes - 1).into()))));
        let is_cleared = match self.rows_aligned_alike(key, bytes) {
            // The ends of each row stand for its lanes, even for those that are switched off.
            Some(shape) => shape.firsts().fold(self.stay_in_range(&shape.wraps), |all, first| {
                let row = || first..first + shape.row_length();
                let ends = [
                    row().min_by_key(|&l| shape.offset(l)),
                    row().max_by_key(|&l| shape.offset(l)),
                ];
                ends.into_iter().flatten().fold(
                    b.and(all, is_aligned(self.lane(key, first))),
                    |all, lane| {
                        b.and(
                            all,
                            b.compare(Compare::ULt, b.sub(self.lane(key, lane), start), count),
                        )
                    },
                )
            }),
            None => {
                let [start, count] = [start, count].map(|it| b.splat(it, self.width));
                let is_inside = b.compare(Compare::ULt, b.sub(self.vector(key), start), count);
                b.not(b.any(b.and(mask, b.not(b.and(is_inside, is_aligned(self.low_words(key)))))))
            }
        };
        b.when(b.not(is_cleared), Some(false), || self.check(site, operands, mask));
    }

    fn set_operand(&self, index: u32, value: Value) {
        let b = self.b;
        let by_lanes = || b.effect(vector::Op::CheckOperand(index, 0), &[self.vector(value)]);
        let Some(shape) = self.shape(value).indexed().filter(|it| is_evenly_spaced(it)) else {
            return by_lanes();
        };
        b.choose(self.stay_in_range(&shape.wraps), Some(true), |is_ideal| {
            if is_ideal {
                let rows = Vec::from_iter(shape.firsts().map(|first| self.lane(value, first)));
                b.effect(vector::Op::CheckOperand(index, shape.offset(1)), &rows);
            } else {
                by_lanes();
            }
            Vec::new()
        });
    }
}

fn is_evenly_spaced(shape: &Indexed) -> bool {
    let steps = |lane| (lane % shape.row_length()) as i64;
    (0..shape.rows * shape.row_length())
        .all(|lane| shape.offset(lane) == shape.offset(1).wrapping_mul(steps(lane)))
}
