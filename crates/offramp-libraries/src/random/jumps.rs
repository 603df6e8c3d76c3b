//! What takes a generator ahead by each power of two. The device's header has the same tables.

use std::sync::LazyLock;

use super::engines::xorshift;

/// The moduli of MRG32k3a.
pub const MODULI: [u64; 2] = [4_294_967_087, 4_294_944_443];

/// Over GF(2), below the degree 160.
type Polynomial = [u32; 5];
type Square = [[u64; 3]; 3];

/// For each `k`, `x^(2^k)` modulo the characteristic polynomial of xorshift.
pub static XORWOW: LazyLock<Vec<Polynomial>> = LazyLock::new(|| {
    let modulus = characteristic();
    std::iter::successors(Some([2, 0, 0, 0, 0]), |&power| Some(square(power, modulus)))
        .take(67 + 64)
        .collect()
});

/// For each `k`, the matrices of the two recurrences to the power `2^k`.
pub static MRG: LazyLock<Vec<[Square; 2]>> = LazyLock::new(|| {
    let last_rows = [[MODULI[0] - 810_728, 1_403_580, 0], [MODULI[1] - 1_370_589, 0, 527_612]];
    let squared = |matrix: Square, modulus| {
        let columns = [0, 1, 2].map(|at| apply(&matrix, matrix.map(|row| row[at]), modulus));
        [0, 1, 2].map(|row| columns.map(|column| column[row]))
    };
    let first = last_rows.map(|row| [[0, 1, 0], [0, 0, 1], row]);
    std::iter::successors(Some(first), |both| {
        Some([0, 1].map(|half| squared(both[half], MODULI[half])))
    })
    .take(127 + 64)
    .collect()
});

pub fn apply(matrix: &Square, values: [u64; 3], modulus: u64) -> [u64; 3] {
    matrix.map(|row| (0..3).map(|at| row[at] * values[at] % modulus).sum::<u64>() % modulus)
}

/// Without its leading term. Berlekamp and Massey's algorithm finds it from one bit of each state.
fn characteristic() -> Polynomial {
    let states = std::iter::successors(Some([1, 2, 3, 4, 5]), |&state| Some(xorshift(state)));
    let bits = Vec::from_iter(states.take(320).map(|state| state[0] & 1));
    let (mut taps, mut length, mut gap) = ([0; 321], 0, 1);
    taps[0] = 1;
    let mut earlier = taps;
    for at in 0..bits.len() {
        if (0..=length).fold(0, |sum, tap| sum ^ taps[tap] & bits[at - tap]) != 0 {
            let before = taps;
            (gap..taps.len()).for_each(|tap| taps[tap] ^= earlier[tap - gap]);
            if 2 * length <= at {
                (length, earlier, gap) = (at + 1 - length, before, 0);
            }
        }
        gap += 1;
    }
    std::array::from_fn(|word| (0..32).fold(0, |sum, bit| sum | taps[160 - 32 * word - bit] << bit))
}

fn square(value: Polynomial, modulus: Polynomial) -> Polynomial {
    (0..160).rev().fold([0; 5], |sum, term| {
        let (overflows, adds) =
            ((sum[4] >> 31).wrapping_neg(), (value[term / 32] >> (term % 32) & 1).wrapping_neg());
        let carry = |word: usize| word.checked_sub(1).map_or(0, |lower| sum[lower] >> 31);
        std::array::from_fn(|word| {
            (sum[word] << 1 | carry(word)) ^ modulus[word] & overflows ^ value[word] & adds
        })
    })
}

#[test]
fn the_header_of_jumps_is_current() {
    let row = |words: Vec<u64>| {
        format!(
            " \\\n    {{{}}},",
            Vec::from_iter(words.iter().map(|it| format!("{it:#x}"))).join(", ")
        )
    };
    let xorwow = String::from_iter(XORWOW.iter().map(|it| row(it.map(u64::from).into())));
    let mrg = String::from_iter(MRG.iter().flatten().map(|it| row(it.concat())));
    let header = format!(
        "// Generated from crates/offramp-libraries/src/random/jumps.rs, which says what these are.\n\
         #pragma once\n\n#define __OFFRAMP_XORWOW_JUMPS{xorwow}\n\n#define __OFFRAMP_MRG_JUMPS{mrg}\n"
    );
    let path =
        concat!(env!("CARGO_MANIFEST_DIR"), "/../offramp-toolchain/include/offramp/random/jumps.h");
    expect_test::expect_file![path].assert_eq(&header);
}
