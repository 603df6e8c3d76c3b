//! What a CPU does cheaply.

use super::Element;

/// In bytes.
pub const CACHE_LINE: usize = 64;

/// All that the choice of vector code asks about a CPU. Any code is right on any CPU.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cpu {
    /// How many vector registers it has.
    pub registers: usize,
    pub register_bytes: usize,
    /// Whether masks have registers of their own, and a masked store costs no more than a plain one.
    pub mask_registers: bool,
    /// The bits of the narrowest element that it can load and store under a mask.
    pub masked_bits: Option<u32>,
    /// Whether it gathers words under any mask faster than a loop over the lanes does.
    pub gathers: bool,
    /// Whether it scatters a whole warp faster than such a loop.
    pub scatters: bool,
    /// From how many registers one instruction picks words by indices in another.
    pub permuted_registers: usize,
    /// Whether it has vector instructions for fused multiply-add, rounding and half precision.
    pub full_float: bool,
    /// Whether it estimates `1 / sqrt(x)` to 14 bits.
    pub rsqrt: bool,
    /// The size of its widest compare-and-swap.
    pub atomic_bytes: usize,
}

impl Cpu {
    /// What every 64-bit CPU has.
    pub const BASELINE: Self = Self {
        registers: 16,
        register_bytes: 16,
        mask_registers: false,
        masked_bits: None,
        gathers: false,
        scatters: false,
        permuted_registers: 0,
        full_float: false,
        rsqrt: false,
        atomic_bytes: 8,
    };
    pub const AVX2: Self = Self {
        register_bytes: 32,
        masked_bits: Some(32),
        permuted_registers: 1,
        atomic_bytes: 16,
        full_float: true,
        ..Self::BASELINE
    };
    pub const AVX512: Self = Self {
        registers: 32,
        register_bytes: 64,
        mask_registers: true,
        masked_bits: Some(8),
        gathers: true,
        scatters: true,
        permuted_registers: 2,
        rsqrt: true,
        atomic_bytes: 16,
        full_float: true,
    };

    pub fn can_mask(&self, element: Element) -> bool {
        self.masked_bits.is_some_and(|bits| element.bits() >= bits)
    }

    /// How many fill a register. A mask counts as the words that it mostly comes from.
    pub fn lanes(&self, element: Element) -> usize {
        self.register_bytes / if element == Element::I1 { 4 } else { element.bytes() as usize }
    }
}
