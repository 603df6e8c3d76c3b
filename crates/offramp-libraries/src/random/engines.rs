//! The pseudorandom generators. `curand_kernel.h` has them too, and a test case compares the two.

use super::jumps::{self, MODULI};

/// Marsaglia's xorshift with a Weyl sequence added.
pub struct Xorwow {
    shifted: [u32; 5],
    weyl: u32,
}

const WEYL_STEP: u32 = 362_437;

#[inline]
pub fn xorshift([first, a, b, c, last]: [u32; 5]) -> [u32; 5] {
    let mixed = first ^ (first >> 2);
    [a, b, c, last, last ^ (last << 4) ^ mixed ^ (mixed << 1)]
}

fn set_bits(number: u128) -> impl Iterator<Item = usize> {
    (0..128 - number.leading_zeros() as usize).filter(move |bit| number >> bit & 1 != 0)
}

impl Xorwow {
    pub fn new(seed: u64, subsequence: u64, offset: u64) -> Self {
        let low = (seed as u32 ^ 0xaad2_6b49).wrapping_mul(1_099_087_573);
        let high = ((seed >> 32) as u32 ^ 0xf7dc_efdd).wrapping_mul(2_591_861_531);
        let mut shifted = [
            low.wrapping_add(123_456_789),
            low ^ 362_436_069,
            high.wrapping_add(521_288_629),
            high ^ 88_675_123,
            low.wrapping_add(5_783_321),
        ];
        for power in set_bits(offset.into()).chain(set_bits(subsequence.into()).map(|bit| bit + 67))
        {
            let (polynomial, mut sum) = (jumps::XORWOW[power], [0; 5]);
            for term in 0..160 {
                let mask = (polynomial[term / 32] >> (term % 32) & 1).wrapping_neg();
                (0..5).for_each(|word| sum[word] ^= shifted[word] & mask);
                shifted = xorshift(shifted);
            }
            shifted = sum;
        }
        let weyl = [low, high, 6_615_241, WEYL_STEP.wrapping_mul(offset as u32)];
        Self { shifted, weyl: weyl.into_iter().fold(0, u32::wrapping_add) }
    }

    #[inline]
    pub fn next(&mut self) -> u32 {
        (self.shifted, self.weyl) = (xorshift(self.shifted), self.weyl.wrapping_add(WEYL_STEP));
        self.shifted[4].wrapping_add(self.weyl)
    }
}

/// L'Ecuyer's MRG32k3a: two recurrences of order three.
pub struct Mrg([[u64; 3]; 2]);

impl Mrg {
    pub fn new(seed: u64, subsequence: u64, offset: u64) -> Self {
        let (low, high) = if seed == 0 {
            (1, 1)
        } else {
            (seed & 0xffff_ffff ^ 0x5555_5555, seed >> 32 ^ 0xaaaa_aaaa)
        };
        let mut state = [[low, high, low], [high, low, high]];
        for (half, values) in state.iter_mut().enumerate() {
            *values = values.map(|factor| factor * 12_345 % MODULI[half]);
            for power in
                set_bits(offset.into()).chain(set_bits(subsequence.into()).map(|bit| bit + 76))
            {
                *values = jumps::apply(&jumps::MRG[power][half], *values, MODULI[half]);
            }
        }
        Self(state)
    }

    #[inline]
    pub fn next(&mut self) -> u32 {
        let ([[a, b, c], [x, y, z]], [first, second]) = (self.0, MODULI);
        let one = (1_403_580 * b + 810_728 * (first - a)) % first;
        let other = (527_612 * z + 1_370_589 * (second - x)) % second;
        self.0 = [[b, c, one], [y, z, other]];
        let combined = if one > other { one - other } else { one + first - other };
        // From the range 1 to the modulus, to that of a word.
        (((combined - 1) << 32) / first) as u32
    }
}

/// A block of Philox4x32-10, by Salmon, Moraes, Dror and Shaw.
#[inline]
pub fn philox(seed: u64, subsequence: u64, block: u64) -> [u32; 4] {
    let mut words = [block, block >> 32, subsequence, subsequence >> 32].map(|it| it as u32);
    let mut key = [seed as u32, (seed >> 32) as u32];
    for _ in 0..10 {
        let (a, b) = (0xd251_1f53 * u64::from(words[0]), 0xcd9e_8d57 * u64::from(words[2]));
        words = [
            (b >> 32) as u32 ^ words[1] ^ key[0],
            b as u32,
            (a >> 32) as u32 ^ words[3] ^ key[1],
            a as u32,
        ];
        key = [key[0].wrapping_add(0x9e37_79b9), key[1].wrapping_add(0xbb67_ae85)];
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_offset_is_so_many_steps() {
        let (mut xorwow, mut mrg) = (Xorwow::new(7, 3, 0), Mrg::new(7, 3, 0));
        for offset in 0..1100 {
            assert_eq!(xorwow.next(), Xorwow::new(7, 3, offset).next());
            assert_eq!(mrg.next(), Mrg::new(7, 3, offset).next());
        }
    }

    #[test]
    fn mrg_gives_its_authors_first_number() {
        let first = f64::from(Mrg::new(0, 0, 0).next()) / 2f64.powi(32);
        assert!((first - 0.127_011_122).abs() < 1e-8, "{first}");
    }
}
