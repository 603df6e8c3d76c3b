//! The types of operands, and the values that each is tried with.

use proptest::prelude::Rng;
use proptest::test_runner::TestRng;

use crate::reference::{BF16, F16, F32, F64, Format};

#[derive(Clone, Copy, PartialEq)]
pub struct Kind {
    /// One for a predicate.
    pub bits: u32,
    pub signed: bool,
    /// That of each element, if it holds floats.
    pub format: Option<Format>,
}

impl Kind {
    /// The kind of a PTX type.
    pub fn named(name: &str) -> Self {
        let (element, count) = name.strip_suffix("x2").map_or((name, 1), |element| (element, 2));
        let formats = [("f16", F16), ("bf16", BF16), ("f32", F32), ("f64", F64)];
        let format = formats.iter().find(|(name, _)| *name == element).map(|&(_, format)| format);
        let bits = element.trim_start_matches(char::is_alphabetic).parse().unwrap_or(1);
        Self { bits: bits * count, signed: name.starts_with('s'), format }
    }

    pub fn bytes(self) -> usize {
        self.bits.div_ceil(8) as usize
    }

    pub fn truncate(self, number: i128) -> u64 {
        number as u64 & u64::MAX >> (64 - self.bits)
    }

    /// The integer that these bits stand for. A float stands for its bits.
    pub fn number(self, bits: u64) -> i128 {
        let is_negative = self.signed && bits >> (self.bits - 1) != 0;
        i128::from(bits) - (i128::from(is_negative) << self.bits)
    }

    pub fn clamp(self, number: i128) -> i128 {
        let end = 1 << (self.bits - u32::from(self.signed));
        number.clamp(if self.signed { -end } else { 0 }, end - 1)
    }

    /// The floats in these bits, the lowest first.
    pub fn floats(self, bits: u64) -> Vec<f64> {
        let format = self.format.unwrap();
        (0..self.bits)
            .step_by(format.bits() as usize)
            .map(|first| format.decode(bits >> first))
            .collect()
    }

    pub fn edges(self) -> Vec<u64> {
        let Some(format) = self.format else {
            let top = 1 << (self.bits - 1);
            let edges = [
                0,
                1,
                2,
                3,
                7,
                8,
                15,
                16,
                24,
                31,
                32,
                33,
                63,
                64,
                128,
                255,
                256,
                0x8000,
                0x80_0000,
                0xffff_ffff,
                -1,
                -2,
                -32,
                top,
                top - 1,
                top + 1,
            ];
            return edges.map(|number| self.truncate(number)).into();
        };
        let (least_normal, infinity) = (1 << format.fraction_bits, format.infinity());
        let mut sizes =
            vec![0, 1, least_normal - 1, least_normal, infinity - 1, infinity, infinity + 1];
        let round = |x: f64| format.encode(format.round("rn", x));
        sizes.extend([0.5, 1.0, 2.5, 65520.0, 2f64.powi(31), 2f64.powi(63)].map(round));
        let values = sizes.iter().flat_map(|size| [*size, size | 1 << (format.bits() - 1)]);
        values
            .map(|bits| self.truncate(i128::from(bits) << format.bits() | i128::from(bits)))
            .collect()
    }

    pub fn random(self, rng: &mut TestRng) -> u64 {
        // Runs of zeros and of ones at the low end make ties, and numbers next to ties.
        let patterned = |rng: &mut TestRng, width: u32| {
            let bits = rng.next_u64() << (rng.next_u32() % width);
            bits.wrapping_add_signed([0, 0, 1, -1][rng.next_u32() as usize % 4])
        };
        let Some(format) = self.format else {
            return self.truncate(match rng.next_u32() % 3 {
                0 => rng.next_u64().into(),
                1 => (rng.next_u32() % 70).into(),
                _ => (patterned(rng, 64) as i64 >> (rng.next_u32() % 64)).into(),
            });
        };
        let mut element = || {
            let (bias, spread) =
                (format.bias(), [2, 8, 30, 160, 1100][rng.next_u32() as usize % 5]);
            let spread = spread.min(bias);
            let exponent = (bias - spread) as u64 + rng.next_u64() % (2 * spread as u64 + 1);
            let fraction = patterned(rng, format.fraction_bits) % (1 << format.fraction_bits);
            i128::from(
                (rng.next_u64() & 1) << (format.bits() - 1)
                    | exponent << format.fraction_bits
                    | fraction,
            )
        };
        self.truncate(element() | element() << format.bits())
    }
}
