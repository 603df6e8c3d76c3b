//! A bit for each piece of a block's own memory.

use std::ops::Range;

use crate::word_masks;

#[derive(Clone, Default, PartialEq)]
pub struct Bits(pub Vec<u64>);

impl Bits {
    #[inline(always)]
    pub fn set(&mut self, range: Range<u64>, to: bool) {
        word_masks(range)
            .for_each(|(at, mask)| self.0[at] = self.0[at] & !mask | if to { mask } else { 0 });
    }

    #[inline(always)]
    pub fn has_all(&self, range: Range<u64>) -> bool {
        let mut gaps = 0;
        for (at, mask) in word_masks(range) {
            gaps |= !self.0[at] & mask;
        }
        gaps == 0
    }

    pub fn has_any(&self, range: Range<u64>) -> bool {
        word_masks(range).any(|(at, mask)| self.0[at] & mask != 0)
    }

    /// The set bits around one, as far as `limits`.
    #[inline]
    pub fn around(&self, bit: u64, limits: Range<u64>) -> Range<u64> {
        let (mut start, mut end) = (bit, bit);
        while start > limits.start {
            let ones =
                (self.0[(start - 1) as usize / 64] << (start.wrapping_neg() % 64)).leading_ones();
            start -= u64::from(ones);
            if ones == 0 || start % 64 != 0 {
                break;
            }
        }
        while end < limits.end {
            let ones = (self.0[end as usize / 64] >> (end % 64)).trailing_ones();
            end += u64::from(ones);
            if ones == 0 || end % 64 != 0 {
                break;
            }
        }
        start.max(limits.start)..end.min(limits.end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_of_bits_ends_at_a_gap_or_a_limit() {
        for run in [0..192, 1..191, 63..129, 64..128, 70..71] {
            let mut bits = Bits(vec![0; 3]);
            bits.set(run.clone(), true);
            run.clone().for_each(|bit| assert_eq!(bits.around(bit, 0..192), run));
            assert_eq!(bits.around(70, 70..71), 70..71);
        }
    }
}
