//! Sobol's sequences, with the direction numbers of Joe and Kuo.

use std::sync::LazyLock;

use sobol::Sobol;
use sobol::params::JoeKuoD6;

use super::engines::philox;

/// How many dimensions there are.
pub const MOST_DIMENSIONS: usize = 20_000;
/// The first so many are a smaller table, which is quicker to unpack.
const FEW_DIMENSIONS: usize = 1000;

static FEW: LazyLock<Vec<Vec<u64>>> =
    LazyLock::new(|| Sobol::<u64>::init_direction_vals(FEW_DIMENSIONS, 64, &JoeKuoD6::standard()));
static ALL: LazyLock<Vec<Vec<u64>>> =
    LazyLock::new(|| Sobol::<u64>::init_direction_vals(MOST_DIMENSIONS, 64, &JoeKuoD6::extended()));

/// The 64 of one dimension. Those of 32 bits are the upper halves of the first 32.
pub fn direction_vectors(dimension: usize) -> &'static [u64] {
    if dimension < FEW_DIMENSIONS { &FEW[dimension] } else { &ALL[dimension] }
}

/// The digital shift of one dimension of a scrambled sequence.
pub fn scramble_constant(dimension: usize) -> u64 {
    let [low, high, ..] = philox(0, 0, dimension as u64);
    u64::from(high) << 32 | u64::from(low)
}

/// One coordinate of the points from `start` on, as fractions of 64 bits.
pub fn points(
    dimension: usize,
    start: u64,
    is_scrambled: bool,
    is_wide: bool,
) -> impl Iterator<Item = u64> {
    let (directions, bits) = (direction_vectors(dimension), if is_wide { 64 } else { 32 });
    let mut index = start & u64::MAX >> (64 - bits);
    let (gray, shift) =
        (index ^ index >> 1, if is_scrambled { scramble_constant(dimension) } else { 0 });
    let mut next =
        (0..bits).filter(|bit| gray >> bit & 1 != 0).fold(shift, |sum, bit| sum ^ directions[bit]);
    std::iter::repeat_with(move || {
        let point = next;
        next ^= directions[(index.trailing_ones() as usize).min(bits - 1)];
        index = index.wrapping_add(1);
        if is_wide { point } else { point >> 32 << 32 | 1 << 31 }
    })
}
