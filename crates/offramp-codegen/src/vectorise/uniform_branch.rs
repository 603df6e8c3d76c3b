//! Tells from scalars alone that all lanes agree on a condition, as they do in nearly every
//! gang of `if (i < n)`. Such a gang then needs no mask.

use std::ops::Range;

use offramp_ir::analysis::indexed::Indexed;
use offramp_ir::{Binary, Compare, Op, Type, Value};

use super::{Gang, Val};

/// How deep a condition is searched for comparisons.
const MAX_DEPTH: u32 = 4;

impl Gang<'_> {
    /// A scalar that is true only if `condition` is `wanted` in every lane. It may be false even
    /// so. No lane may be missing.
    pub fn all_lanes_agree(&self, condition: Value, wanted: bool) -> Option<Val> {
        self.agree(condition, wanted, MAX_DEPTH)
    }

    fn agree(&self, condition: Value, wanted: bool, depth: u32) -> Option<Val> {
        let b = self.b;
        if let Some(shape) = self.shape(condition).indexed().filter(|shape| shape.is_flat()) {
            return self.in_every_row(shape.rows, |row| {
                let holds = self.lane(condition, row.start);
                Some(if wanted { holds } else { b.not(holds) })
            });
        }
        let inst = self.facts.definitions.inst(condition).filter(|_| depth > 0)?;
        let part = |index: usize, wanted| self.agree(inst.args[index], wanted, depth - 1);
        match (inst.op, wanted) {
            (Op::Binary(Binary::And), true) | (Op::Binary(Binary::Or), false) => {
                Some(b.and(part(0, wanted)?, part(1, wanted)?))
            }
            (Op::Binary(Binary::And | Binary::Or), _) => {
                [part(0, wanted), part(1, wanted)].into_iter().flatten().reduce(|x, y| b.or(x, y))
            }
            (Op::Binary(Binary::Xor), _) => {
                part(0, wanted != (self.facts.definitions.constant(inst.args[1])? != 0))
            }
            (Op::Compare(test), true) => self.always(test, inst.args[0], inst.args[1]),
            (Op::Compare(test), false) => self.always(opposite(test)?, inst.args[1], inst.args[0]),
            _ => None,
        }
    }

    /// Compares the highest lane of each row of `low` with the lowest of `high`.
    fn always(&self, test: Compare, low: Value, high: Value) -> Option<Val> {
        let (b, ty) = (self.b, self.ty(low));
        let (low_shape, high_shape) = (self.shape(low).indexed()?, self.shape(high).indexed()?);
        let compare = |test, x, y| b.compare(test, x, y);
        let order = match test {
            Compare::SLt | Compare::SLe => Compare::SLe,
            Compare::ULt | Compare::ULe | Compare::Ne => Compare::ULe,
            _ => return None,
        };
        let holds = self.in_every_row(low_shape.rows.max(high_shape.rows), |row| {
            let ends = |value, shape| {
                Some(extremes(shape, row.clone(), ty)?.map(|lane| self.lane(value, lane)))
            };
            let ([low_least, low_most], [high_least, high_most]) =
                (ends(low, low_shape)?, ends(high, high_shape)?);
            let apart = match test {
                Compare::Ne => b.or(
                    compare(Compare::ULt, low_most, high_least),
                    compare(Compare::ULt, high_most, low_least),
                ),
                _ => compare(test, low_most, high_least),
            };
            // A row that wraps around has its ends the wrong way round.
            let in_order =
                b.and(compare(order, low_least, low_most), compare(order, high_least, high_most));
            Some(b.and(apart, in_order))
        })?;
        let wraps = low_shape.wraps.iter().chain(&high_shape.wraps);
        Some(b.and(holds, self.stay_in_range(wraps)))
    }

    fn in_every_row(&self, rows: usize, test: impl Fn(Range<usize>) -> Option<Val>) -> Option<Val> {
        let length = self.width / rows;
        (0..rows).try_fold(self.b.truth(true), |all, row| {
            Some(self.b.and(test(row * length..(row + 1) * length)?, all))
        })
    }
}

/// The test that holds of the swapped operands whenever this one fails.
fn opposite(test: Compare) -> Option<Compare> {
    Some(match test {
        Compare::Eq => Compare::Ne,
        Compare::SLt => Compare::SLe,
        Compare::SLe => Compare::SLt,
        Compare::ULt => Compare::ULe,
        Compare::ULe => Compare::ULt,
        _ => return None,
    })
}

/// The lanes with the least and the greatest offset, if the values between them cannot go all the
/// way around the type.
fn extremes(shape: &Indexed, row: Range<usize>, ty: Type) -> Option<[usize; 2]> {
    let least = row.clone().min_by_key(|&lane| shape.offset(lane))?;
    let most = row.max_by_key(|&lane| shape.offset(lane))?;
    let spread = shape.offset(most).abs_diff(shape.offset(least));
    (spread < 1 << (ty.bits() - 1)).then_some([least, most])
}
