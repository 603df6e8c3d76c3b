//! Floating-point formats, and exact arithmetic to round into them.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub exponent_bits: u32,
    pub fraction_bits: u32,
}

pub const E4M3: Format = Format { exponent_bits: 4, fraction_bits: 3 };
pub const E5M2: Format = Format { exponent_bits: 5, fraction_bits: 2 };
pub const F16: Format = Format { exponent_bits: 5, fraction_bits: 10 };
pub const BF16: Format = Format { exponent_bits: 8, fraction_bits: 7 };
pub const TF32: Format = Format { exponent_bits: 8, fraction_bits: 10 };
pub const F32: Format = Format { exponent_bits: 8, fraction_bits: 23 };
pub const F64: Format = Format { exponent_bits: 11, fraction_bits: 52 };

/// `x * 2^exponent`, where that can be represented.
fn scale(x: f64, exponent: i32) -> f64 {
    x * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2)
}

impl Format {
    pub fn bits(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    pub fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    pub fn infinity(self) -> u64 {
        ((1 << self.exponent_bits) - 1) << self.fraction_bits
    }

    fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// The bits of the greatest finite number. E4M3 has no infinity, and only one NaN.
    fn last(self) -> u64 {
        if self == E4M3 { 0x7e } else { self.infinity() - 1 }
    }

    pub fn greatest(self) -> f64 {
        self.decode(self.last())
    }

    /// The exponent of the last place of a number whose leading bit has the exponent `top`.
    fn last_place(self, top: i32) -> i32 {
        top.max(1 - self.bias()) - self.fraction_bits as i32
    }

    pub fn ulp(self, x: f64) -> f64 {
        scale(1.0, self.last_place((x.to_bits() >> 52 & 0x7ff) as i32 - 1023))
    }

    pub fn decode(self, bits: u64) -> f64 {
        let (size, hidden) = (bits & (self.sign() - 1), 1 << self.fraction_bits);
        let value = if size <= self.last() {
            let significand = if size < hidden { size } else { hidden + size % hidden };
            scale(significand as f64, self.last_place((size / hidden) as i32 - self.bias()))
        } else if size == self.infinity() {
            f64::INFINITY
        } else {
            f64::NAN
        };
        if bits & self.sign() == 0 { value } else { -value }
    }

    /// The bits of a number that the format holds. A NaN gives PTX's canonical one.
    pub fn encode(self, x: f64) -> u64 {
        if x.is_nan() {
            return self.sign() - 1;
        }
        // Positive numbers are in the order of their bits.
        let size = (0..self.bits() - 1).rev().fold(0, |size, bit| {
            if self.decode(size | 1 << bit) <= x.abs() { size | 1 << bit } else { size }
        });
        assert_eq!(self.decode(size), x.abs(), "not a number of {self:?}");
        if x.is_sign_negative() { size | self.sign() } else { size }
    }

    pub fn flush(self, x: f64) -> f64 {
        if x.abs() < scale(1.0, 1 - self.bias()) { 0f64.copysign(x) } else { x }
    }

    /// Rounds as `rn`, `rna`, `rz`, `rm` or `rp` does.
    pub fn round(self, mode: &str, x: impl Into<Exact>) -> f64 {
        let (negative, significand, exponent) = match x.into() {
            Exact::Special(x) => return x,
            Exact::Cancelled => return if mode == "rm" { -0.0 } else { 0.0 },
            Exact::Finite { negative, significand, exponent } => (negative, significand, exponent),
        };
        let place = self.last_place(exponent + TOP);
        let dropped = (place - exponent).min(TOP + 2);
        let (kept, rest) = (significand >> dropped, significand & ((1 << dropped) - 1));
        let half = 1 << (dropped - 1);
        let outwards = mode == if negative { "rm" } else { "rp" };
        let up = match mode {
            "rn" => rest > half || (rest == half && kept % 2 == 1),
            "rna" => rest >= half,
            _ => outwards && rest != 0,
        };
        let mut size = scale((kept + u128::from(up)) as f64, place);
        if size > self.greatest() {
            size = if outwards || mode.starts_with("rn") { f64::INFINITY } else { self.greatest() };
        }
        if negative { -size } else { size }
    }
}

/// The position of a significand's leading bit.
const TOP: i32 = 125;

/// A number with so many bits that setting the last one can stand for all that were lost.
#[derive(Clone, Copy)]
pub enum Exact {
    Finite {
        negative: bool,
        significand: u128,
        exponent: i32,
    },
    /// A zero, an infinity or a NaN.
    Special(f64),
    /// A zero whose sign depends on the rounding.
    Cancelled,
}

impl From<f64> for Exact {
    fn from(x: f64) -> Self {
        match parts(x) {
            Some((significand, exponent)) => Self::new(x < 0.0, significand, exponent),
            None => Self::Special(x),
        }
    }
}

impl From<i128> for Exact {
    fn from(x: i128) -> Self {
        if x == 0 { Self::Special(0.0) } else { Self::new(x < 0, x.unsigned_abs(), 0) }
    }
}

/// The significand and the exponent of a finite number other than zero.
fn parts(x: f64) -> Option<(u128, i32)> {
    let (field, fraction) = (x.to_bits() >> 52 & 0x7ff, x.to_bits() & ((1 << 52) - 1));
    let significand = if field == 0 { fraction } else { fraction | 1 << 52 };
    (x != 0.0 && x.is_finite()).then_some((significand.into(), field.max(1) as i32 - 1075))
}

fn shift_keeping_trace(bits: u128, count: i32) -> u128 {
    let kept = bits.unbounded_shr(count as u32);
    kept | u128::from(kept.unbounded_shl(count as u32) != bits)
}

impl Exact {
    fn new(negative: bool, bits: u128, exponent: i32) -> Self {
        let excess = bits.ilog2() as i32 - TOP;
        let significand =
            if excess > 0 { shift_keeping_trace(bits, excess) } else { bits << -excess };
        Self::Finite { negative, significand, exponent: exponent + excess }
    }

    pub fn product(a: f64, b: f64) -> Self {
        match parts(a).zip(parts(b)) {
            Some(((x, i), (y, j))) => Self::new((a < 0.0) != (b < 0.0), x * y, i + j),
            None => Self::Special(a * b),
        }
    }

    pub fn quotient(a: f64, b: f64) -> Self {
        let (Self::Finite { significand: x, exponent: i, .. }, Some((y, j))) = (a.into(), parts(b))
        else {
            return Self::Special(a / b);
        };
        Self::new((a < 0.0) != (b < 0.0), (x / y) | u128::from(x % y != 0), i - j)
    }

    pub fn root(a: f64) -> Self {
        let Self::Finite { negative: false, significand, exponent } = a.into() else {
            return Self::Special(a.sqrt());
        };
        let square = significand << exponent.rem_euclid(2);
        let root = square.isqrt();
        Self::new(false, root | u128::from(root * root != square), exponent.div_euclid(2))
    }

    pub fn sum(a: impl Into<Self>, b: f64) -> Self {
        match (a.into(), b.into()) {
            (
                Self::Finite { negative: m, significand: x, exponent: i },
                Self::Finite { negative: n, significand: y, exponent: j },
            ) => {
                let exponent = i.max(j);
                let term = |negative, bits, own: i32| {
                    shift_keeping_trace(bits, exponent - own) as i128
                        * if negative { -1 } else { 1 }
                };
                match term(m, x, i) + term(n, y, j) {
                    0 => Self::Cancelled,
                    sum => Self::new(sum < 0, sum.unsigned_abs(), exponent),
                }
            }
            (Self::Special(a), _) if a == 0.0 && b == 0.0 && a.to_bits() != b.to_bits() => {
                Self::Cancelled
            }
            (Self::Special(a), _) => (a + b).into(),
            (a, _) => {
                if b == 0.0 {
                    a
                } else {
                    Self::Special(b)
                }
            }
        }
    }
}
