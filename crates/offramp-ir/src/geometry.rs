//! The shape of a block, which is fixed when a kernel is compiled.

use offramp_abi::kernel::{LaneMask, MAX_THREADS, WarpSize};

#[derive(Clone, Copy, Debug)]
pub struct Geometry {
    dims: [u32; 3],
    warp: WarpSize,
}

impl Geometry {
    /// `None` for a block that is empty or too large.
    pub fn new(dims: [u32; 3], warp: WarpSize) -> Option<Self> {
        let threads = dims.iter().try_fold(1u32, |product, &dim| product.checked_mul(dim))?;
        (1..=MAX_THREADS as u32).contains(&threads).then_some(Self { dims, warp })
    }

    pub fn dims(self) -> [u32; 3] {
        self.dims
    }

    pub fn threads(self) -> u32 {
        self.dims.iter().product()
    }

    /// Lanes in a warp.
    pub fn lanes(self) -> u32 {
        self.warp.lanes() as u32
    }

    pub fn warps(self) -> u32 {
        self.threads().div_ceil(self.lanes())
    }

    /// The lanes of a warp that exist.
    pub fn lanes_of(self, warp: u32) -> LaneMask {
        self.warp.existing(warp as usize, self.threads() as usize)
    }
}
