//! What a GPU's driver does for itself, and what it is told.

use std::any::Any;
use std::ops::RangeInclusive;

use crate::{Address, Queue, Result};

/// A device behind its maker's driver. Settings and attributes go by CUDA's numbers.
///
/// Such a device differs from the CPU in ways that the runtime allows for:
///
/// - It orders its legacy queue with its blocking ones, as CUDA orders streams.
/// - A copy reads pageable memory while it is submitted, and may wait for its queue to do so. Only in
///   a [`Graph`] does it read when its turn comes.
/// - Freeing memory and unloading a module may wait for all its queues.
/// - It reserves the stack limit for every thread that can be resident.
/// - It takes none of the GPU's memory until it is first used. Describing it is no use, and nor is
///   waiting for a legacy queue that has been given nothing.
pub trait Driver: Any + Send + Sync {
    /// The driver's number for the device.
    fn number(&self) -> i32;

    /// Does now what the first use would.
    fn activate(&self) -> Result<()>;

    /// Runs `calls`, which then make the device current only once between them.
    fn visit(&self, calls: &mut dyn FnMut() -> Result<()>) -> Result<()>;

    /// The driver's legacy default stream.
    fn legacy_queue(&self) -> Box<dyn Queue>;

    /// Makes a queue, which is ordered with the legacy one if it `is_blocking`.
    fn create_queue_with(&self, is_blocking: bool, priority: i32) -> Result<Box<dyn Queue>>;

    /// The priorities of queues, from the most urgent to the least.
    fn priorities(&self) -> Result<RangeInclusive<i32>>;

    /// A `cudaDeviceAttr`, if the driver has it.
    fn attribute(&self, attribute: i32) -> Option<i32>;

    /// Whether its kernels can be given access to the memory of `peer`.
    fn can_access(&self, peer: &dyn Driver) -> bool;

    /// A `cudaDeviceP2PAttr` of its link to `peer`.
    fn link_attribute(&self, peer: &dyn Driver, attribute: i32) -> Result<i32>;

    /// Gives its kernels all the memory of a `peer` that it [can access](Self::can_access), or none.
    fn set_access(&self, peer: &dyn Driver, is_allowed: bool) -> Result<()>;

    /// Passes on something that changes no result.
    fn hint(&self, hint: Hint) -> Result<()>;

    /// Makes a graph, which the caller drops only when no launch of it is queued.
    fn build_graph(&self, nodes: &[Node<'_>]) -> Result<Box<dyn Graph>>;
}

/// What changes only the speed of a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    /// The flags of `cudaSetDeviceFlags`, which say how the host waits.
    Flags(u32),
    /// A `cudaFuncCache`.
    Cache(i32),
    /// A `cudaMemoryAdvise` about some memory, with a device's [number](Driver::number) or [`HOST`].
    #[expect(missing_docs, reason = "the comment says it")]
    Advice { address: Address, bytes: usize, advice: i32, place: i32 },
}

/// What a queue does to managed memory when it gets there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Migration {
    /// Moves it to the device with this [number](Driver::number), or to the [`HOST`].
    Prefetch(i32),
    /// Says which queues use it, by the flags of `cudaStreamAttachMemAsync`.
    Attach(u32),
}

/// The host, where a device's number is expected.
pub const HOST: i32 = -1;

/// What a driver is told about one kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KernelSetting {
    /// A launch may ask for this much dynamic shared memory.
    DynamicSharedBytes(u32),
    /// The percentage of the first-level cache that it would like as shared memory, or -1.
    Carveout(i32),
    /// A `cudaFuncCache`.
    Cache(i32),
}

/// What only a kernel's machine code tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KernelResources {
    /// Registers for each thread.
    pub registers: u32,
    /// Local memory for each thread, in bytes.
    pub local_bytes: u32,
}

/// Gives a queue launches, copies and fills.
pub type Submit<'a> = Box<dyn Fn(&dyn Queue) -> Result<()> + 'a>;

/// One step of a [`Graph`].
pub struct Node<'a> {
    /// The positions of the earlier nodes that it follows.
    pub after: Vec<usize>,
    /// Its work, unless it only joins and forks.
    pub submit: Option<Submit<'a>>,
}

/// Work that the driver launches as a whole. Its launches run one after another, whatever their queues.
pub trait Graph: Send + Sync {
    /// Takes on these nodes for later launches, if the driver can do that in place.
    fn update(&self, nodes: &[Node<'_>]) -> bool;

    /// Queues it.
    ///
    /// # Safety
    /// Each node's work is sound to do at this point of the queue.
    unsafe fn launch(&self, queue: &dyn Queue) -> Result<()>;
}
