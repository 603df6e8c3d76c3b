//! What all stages know of the kernel that is being compiled for a CPU.

use offramp_abi::debug::Declarations;
use offramp_ir::geometry::Geometry;
use offramp_ir::vector::Cpu;
use offramp_ir::{Module, Space};

#[derive(Clone, Copy)]
pub struct Unit<'a> {
    pub ir: &'a Module,
    pub cpu: Cpu,
    pub geometry: Geometry,
    /// See [`Request::translated`](offramp_abi::compile::Request::translated).
    pub translated: bool,
    /// The kernel's static shared memory.
    pub shared_bytes: u32,
    pub declarations: &'a Declarations,
}

impl Unit<'_> {
    /// Whether the displacement of an address in this space has to be looked up.
    pub fn translates(self, space: Space) -> bool {
        self.translated && matches!(space, Space::Global | Space::Generic)
    }
}
