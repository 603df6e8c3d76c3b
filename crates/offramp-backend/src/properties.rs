//! What a device says about itself.

/// What never changes about a device. The runtime checks launches against the limits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Properties {
    /// What to call it.
    pub name: String,
    /// What its driver knows it by, if it has one that tells.
    pub identity: Option<Identity>,
    /// The major and minor compute capability.
    pub compute_capability: (u32, u32),
    /// Whether it runs kernels whose warps have 64 lanes.
    pub runs_wide_warps: bool,
    /// If it is AMD's, its name to a compiler, such as `gfx90a`.
    pub amd_architecture: Option<String>,
    /// Its memory, in bytes.
    pub memory_bytes: u64,
    /// Whether kernels can use ordinary host memory, and the host can use device memory.
    pub shares_host_memory: bool,
    /// If the runtime may show kernels ordinary host memory: what it must add to the address.
    pub host_window: Option<u64>,
    /// If its memory is in this process: what the host must add to an address to reach it.
    pub host_offset: Option<u64>,
    /// How many multiprocessors it has.
    pub multiprocessors: u32,
    /// Their clock rate in kilohertz, at which `%clock` counts.
    pub clock_khz: u32,
    /// The size of the cache that they share, in bytes.
    pub cache_bytes: u32,
    /// The most blocks in a grid, along x, y and z.
    pub max_grid: [u32; 3],
    /// The most threads in a block, along x, y and z.
    pub max_block: [u32; 3],
    /// The most threads in a block.
    pub max_threads_per_block: u32,
    /// The most threads resident on a multiprocessor.
    pub max_threads_per_multiprocessor: u32,
    /// The most blocks resident on a multiprocessor. This and the other limits of a multiprocessor
    /// give the occupancy, and so the largest cooperative grid.
    pub max_blocks_per_multiprocessor: u32,
    /// The shared memory that a block may have without asking for more, in bytes.
    pub shared_bytes_per_block: u32,
    /// The shared memory that a block may have after asking, in bytes.
    pub max_shared_bytes_per_block: u32,
    /// The shared memory of a multiprocessor, in bytes.
    pub shared_bytes_per_multiprocessor: u32,
}

impl Properties {
    /// A device with the limits of compute capability 7.0, no clock rate and no cache.
    pub fn with_standard_limits(name: String, multiprocessors: u32, memory_bytes: u64) -> Self {
        Self {
            name,
            identity: None,
            compute_capability: (7, 0),
            runs_wide_warps: false,
            amd_architecture: None,
            memory_bytes,
            shares_host_memory: false,
            host_window: None,
            host_offset: None,
            multiprocessors,
            clock_khz: 0,
            cache_bytes: 0,
            max_grid: [i32::MAX as u32, 65_535, 65_535],
            max_block: [1024, 1024, 64],
            max_threads_per_block: 1024,
            max_threads_per_multiprocessor: 2048,
            max_blocks_per_multiprocessor: 32,
            shared_bytes_per_block: 48 << 10,
            max_shared_bytes_per_block: 96 << 10,
            shared_bytes_per_multiprocessor: 96 << 10,
        }
    }

    /// The same device with another compute capability, and the limits of the cards that have it.
    pub fn with_capability(self, compute_capability: (u32, u32)) -> Self {
        let (threads, blocks, block_kib, kib) = match compute_capability {
            (..7, _) | (7, ..5) => (2048, 32, 96, 96),
            (7, _) => (1024, 16, 64, 64),
            (8, ..6) => (2048, 32, 163, 164),
            (8, 7) => (1536, 16, 163, 164),
            (8, ..9) => (1536, 16, 99, 100),
            (9 | 10, _) => (2048, 32, 227, 228),
            _ => (1536, 24, 99, 100),
        };
        Self {
            compute_capability,
            max_threads_per_multiprocessor: threads,
            max_blocks_per_multiprocessor: blocks,
            max_shared_bytes_per_block: block_kib << 10,
            shared_bytes_per_multiprocessor: kib << 10,
            ..self
        }
    }

    /// The shared memory that the system takes for each block, in bytes.
    pub fn reserved_shared_bytes(&self) -> u32 {
        self.shared_bytes_per_multiprocessor.saturating_sub(self.max_shared_bytes_per_block)
    }
}

/// What tells a device from all others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identity {
    /// Its UUID.
    pub uuid: [u8; 16],
    /// Its PCI domain, bus and device.
    pub pci_address: [u32; 3],
}

/// How much memory a device has at one moment, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryUse {
    /// What could still be allocated.
    pub free: u64,
    /// All of it.
    pub total: u64,
}
