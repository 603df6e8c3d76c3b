//! What generated code may call: the services, and what LLVM calls for an instruction that the CPU
//! lacks.

use half::{bf16, f16};
use offramp_abi::kernel::Service;
use strum::IntoEnumIterator;

use crate::services;

pub fn find(name: &str) -> Option<*const ()> {
    service(name).map(services::address).or_else(|| math(name)).or_else(|| support(name))
}

pub fn service(name: &str) -> Option<Service> {
    Service::iter().find(|&service| <&str>::from(service) == name)
}

/// Lists C's name for the `double` function, then its body, which serves `float` too.
macro_rules! math {
    ($wanted:expr, $($name:literal($($argument:ident),*) => $body:expr,)*) => {
        match $wanted {
            $($name => {
                extern "C" fn double($($argument: f64),*) -> f64 { $body }
                Some(double as *const ())
            }
            concat!($name, "f") => {
                extern "C" fn float($($argument: f32),*) -> f32 { $body }
                Some(float as *const ())
            })*
            _ => None,
        }
    };
}

fn math(name: &str) -> Option<*const ()> {
    math! { name,
        "ceil"(x) => x.ceil(),
        "floor"(x) => x.floor(),
        "trunc"(x) => x.trunc(),
        "round"(x) => x.round(),
        "rint"(x) => x.round_ties_even(),
        "nearbyint"(x) => x.round_ties_even(),
        "roundeven"(x) => x.round_ties_even(),
        "sqrt"(x) => x.sqrt(),
        "fmin"(x, y) => x.min(y),
        "fmax"(x, y) => x.max(y),
        "fma"(x, y, z) => x.mul_add(y, z),
    }
}

fn support(name: &str) -> Option<*const ()> {
    Some(match name {
        "memcpy" => libc::memcpy as *const (),
        "memmove" => libc::memmove as *const (),
        "memset" => libc::memset as *const (),
        "memcmp" | "bcmp" => libc::memcmp as *const (),
        "__extendhfsf2" => half_to_float as *const (),
        "__extendhfdf2" => half_to_double as *const (),
        "__truncsfhf2" => float_to_half as *const (),
        "__truncdfhf2" => double_to_half as *const (),
        "__truncsfbf2" => float_to_bfloat as *const (),
        "__truncdfbf2" => double_to_bfloat as *const (),
        _ => return None,
    })
}

/// A 16-bit float as C passes it: in the low bits of the register that a `float` would take.
#[repr(transparent)]
struct Narrow(f32);

impl From<u16> for Narrow {
    fn from(bits: u16) -> Self {
        Self(f32::from_bits(bits.into()))
    }
}

extern "C" fn half_to_float(x: Narrow) -> f32 {
    f16::from_bits(x.0.to_bits() as u16).to_f32()
}

extern "C" fn half_to_double(x: Narrow) -> f64 {
    half_to_float(x).into()
}

extern "C" fn float_to_half(x: f32) -> Narrow {
    f16::from_f32(x).to_bits().into()
}

extern "C" fn double_to_half(x: f64) -> Narrow {
    float_to_half(round_to_odd(x))
}

extern "C" fn float_to_bfloat(x: f32) -> Narrow {
    bf16::from_f32(x).to_bits().into()
}

extern "C" fn double_to_bfloat(x: f64) -> Narrow {
    float_to_bfloat(round_to_odd(x))
}

/// Rounds so that rounding again to fewer bits gives what rounding once would.
fn round_to_odd(x: f64) -> f32 {
    let nearest = x as f32;
    if x.is_nan() || f64::from(nearest) == x {
        return nearest;
    }
    let truncated = nearest.to_bits() - u32::from(f64::from(nearest).abs() > x.abs());
    f32::from_bits(truncated | 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_double_is_rounded_to_half_only_once() {
        let bits = |x| double_to_half(x).0.to_bits();
        let tie = 1.0 + 2f64.powi(-11);
        assert_eq!(bits(tie), 0x3c00);
        assert_eq!(bits(tie.next_up()), 0x3c01);
        assert_eq!(bits(-(tie + 2f64.powi(-10)).next_down()), 0xbc01);
        assert_eq!(bits(1e300), 0x7c00);
        assert_eq!(bits(-1e-300), 0x8000);
    }
}
