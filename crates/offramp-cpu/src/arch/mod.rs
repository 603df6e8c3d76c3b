//! All that depends on the instruction set. A port adds one module with the same items.

#[cfg(target_arch = "x86_64")]
mod x86_64;
#[cfg(target_arch = "x86_64")]
pub use x86_64::*;

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
compile_error!("the CPU device runs only on x86-64 Linux");

/// How a relocation's value is made, from its symbol `S`, its addend `A` and its place `P`.
#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    /// What stands for `S`.
    pub via: Via,
    /// Computes the value from `S + A` and `P`, and writes it at the start of the bytes. Gives
    /// `None` if it does not fit.
    pub write: fn(bytes: &mut [u8], target: u64, place: u64) -> Option<()>,
}

/// How code reaches a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Via {
    /// By its address.
    Address,
    /// By a near branch, which for an import goes to a stub.
    Branch,
    /// By the address of a slot that holds its address.
    Slot,
}

/// A rounding direction other than to nearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    TowardsZero,
    Down,
    Up,
}
