//! Tests of alignment: a scalar for each row whose lanes are all aligned alike, or else a vector.

use offramp_ir::analysis::indexed::Indexed;
use offramp_ir::{Type, Value, vector};

use super::{Gang, Val};

impl Gang<'_> {
    /// An address's rows, if the first lane of each tells whether all are aligned. An index that wraps
    /// changes none of the low bits.
    pub fn rows_aligned_alike(&self, address: Value, bytes: u32) -> Option<&Indexed> {
        let is_alike =
            |shape: &&Indexed| (0..self.width).all(|l| shape.offset(l) % i64::from(bytes) == 0);
        self.shape(address).indexed().filter(is_alike)
    }

    pub fn assert_aligned(&self, address: Value, bytes: u32, mask: Val) {
        let b = self.b;
        let remainder = |low| b.and(low, b.like_value(low, (bytes - 1).into()));
        let assert = |remainder| b.effect(vector::Op::AssertAligned(bytes), &[remainder]);
        let Some(shape) = self.rows_aligned_alike(address, bytes) else {
            let all = remainder(self.low_words(address));
            let faulting = b.and(mask, b.is_set(all));
            return b
                .when(b.any(faulting), Some(false), || assert(b.permute(all, b.first(faulting))));
        };
        for first in shape.firsts() {
            let own = remainder(b.resize(self.lane(address, first), Type::I32));
            assert(b.select(self.has_lane(mask, first..first + shape.row_length()), own, b.i32(0)));
        }
    }
}
