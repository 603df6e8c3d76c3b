//! Tells the checker of a whole warp at once, with no more values than their variances need.

use offramp_ir::analysis::indexed::Indexed;
use offramp_ir::{Value, vector};

use super::{Gang, Val};

impl Gang<'_> {
    pub fn check(&self, site: u32, operands: &[Value], mask: Val) {
        (0..).zip(operands).for_each(|(index, &value)| self.set_operand(index, value));
        self.b.effect(vector::Op::Check(site), &[self.number, self.b.bits(mask)]);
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
