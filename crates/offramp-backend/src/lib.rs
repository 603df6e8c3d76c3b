//! The boundary between the runtime and a device.
//!
//! Internal to offramp: nothing here is stable.
//!
//! A back end is thin and unsafe. It reports only what its caller cannot foresee: exhausted
//! memory, a kernel that does not compile, a fault. Validation, the tracking of allocations, the
//! kinds of stream and their implicit order are written once, in the runtime above it. What a GPU's
//! [`Driver`] does by itself is left to it.
//!
//! # What the runtime promises
//!
//! - A [`Module`] or [`Event`] is only handed to queues of the kind of back end that made it, so
//!   they may downcast it through [`Any`].
//! - Memory is freed, and a [`Module`] dropped, only when no queued work uses it.
//! - A [`Queue`] is dropped only when it is idle. An [`Event`] may be dropped at any time.
//! - The [`Backend`] is dropped after its queues and modules, with all its memory freed.
//! - A host function calls nothing of the back end but [`Backend::stop`]. It may wait for an event
//!   of another device.
//!
//! # What a back end promises after a fault
//!
//! The first [`Fault`] is kept for good: a device is reset by dropping its [`Backend`] and opening
//! another. Running kernels are stopped, and queued work is dropped, host functions without being
//! called. Whatever waits or queries returns the fault, and a wait does so only when the work it
//! covers has stopped touching memory. Freeing and dropping still work.

mod driver;
mod error;
pub mod mapping;
pub mod native;
mod properties;
pub mod textures;
mod work;

use std::any::Any;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::thread::Thread;
use std::time::Duration;

pub use driver::{
    Driver, Graph, HOST, Hint, KernelResources, KernelSetting, Migration, Node, Submit,
};
pub use error::{Error, Fault, FaultKind, Result};
use offramp_abi::compile::{Form, Unit};
use offramp_abi::notes::Note;
use offramp_ptx::Program;
pub use properties::{Identity, MemoryUse, Properties};
pub use work::{Address, HostFunction, Launch, Memcpy2D, MemoryKind, Memset2D, PeerAccess, Rows};

/// The least alignment of an allocation, in bytes.
pub const ALLOCATION_ALIGNMENT: usize = 256;

/// Which PTX a device refuses for its `.target`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TargetRule {
    /// Its driver reads the PTX, and is the judge of all of it.
    ByDriver,
    /// None, since its compute capability is only nominal.
    Any,
    /// What a program hands over must fit its compute capability. What offramp built need not.
    GivenMustFit,
    /// All must fit.
    AllMustFit,
}

/// One device.
pub trait Backend: Send + Sync {
    /// What never changes about it.
    fn properties(&self) -> &Properties;

    /// Its maker's driver, if it is a GPU.
    fn driver(&self) -> Option<&dyn Driver> {
        None
    }

    /// Those that its kernels use, if any.
    fn texture_units(&self) -> Option<&dyn textures::TextureUnits> {
        None
    }

    /// Its page tables, if a program can change them.
    fn mapper(&self) -> Option<&dyn mapping::Mapper> {
        None
    }

    /// Which targets the runtime lets it load.
    fn target_rule(&self) -> TargetRule {
        TargetRule::Any
    }

    /// How much memory it has now.
    fn memory_use(&self) -> Result<MemoryUse>;

    /// Allocates memory with unspecified contents, aligned to [`ALLOCATION_ALIGNMENT`].
    fn allocate(&self, kind: MemoryKind, bytes: NonZeroUsize) -> Result<Address>;

    /// Frees an allocation.
    ///
    /// # Safety
    /// The arguments are those of one [`Backend::allocate`] that has not been freed, and nothing
    /// uses the memory any more.
    unsafe fn free(&self, kind: MemoryKind, address: Address, bytes: NonZeroUsize);

    /// Sets aside zeroed device memory that costs nothing until it is touched, if the device can.
    fn reserve(&self, _bytes: NonZeroUsize) -> Option<Address> {
        None
    }

    /// Undoes a [`Backend::reserve`].
    ///
    /// # Safety
    /// As for [`Backend::free`].
    unsafe fn unreserve(&self, _address: Address, _bytes: NonZeroUsize) {}

    /// Makes host memory as good as [`MemoryKind::Pinned`], and gives the address at which kernels
    /// reach it.
    ///
    /// # Safety
    /// It overlaps no allocation or registered memory, and stays valid until it is unregistered.
    unsafe fn register(&self, address: Address, bytes: NonZeroUsize) -> Result<Address>;

    /// Undoes a [`Backend::register`].
    ///
    /// # Safety
    /// Registered memory starts at `address`, and no queued work uses it.
    unsafe fn unregister(&self, address: Address);

    /// Says that other devices share its addresses from now on. Only the first call counts.
    fn note_peers(&self, _access: PeerAccess) {}

    /// Loads `program`, which was linked from `units`, and gives its variables their first values.
    ///
    /// Kernels need not be compiled before they are launched.
    fn load(&self, units: &[Unit], program: &Arc<Program>) -> Result<Box<dyn Module>>;

    /// As [`Backend::load`], but takes the managed variables of `twin` if it can. That is the same
    /// program on another device, and may be dropped first.
    fn load_twin(
        &self,
        units: &[Unit],
        program: &Arc<Program>,
        _twin: &dyn Module,
    ) -> Result<Box<dyn Module>> {
        self.load(units, program)
    }

    /// Makes a queue that is ordered with no other. A program may make thousands.
    fn create_queue(&self) -> Result<Box<dyn Queue>>;

    /// The bytes of stack that each thread may count on.
    fn stack_limit(&self) -> usize;

    /// Sets [`Backend::stack_limit`], to at least `bytes`, for later launches.
    fn set_stack_limit(&self, bytes: usize) -> Result<()>;

    /// The fault that stopped the device, as far as is known without waiting. Every call of the
    /// runtime asks, so this costs about one atomic load.
    fn fault(&self) -> Option<Fault>;

    /// Stops the device with this fault, unless it has one. A kernel that waits for the host will
    /// trap by itself.
    fn stop(&self, fault: Fault);

    /// Names the thread that serves host calls. It polls, but a back end that notices a kernel
    /// waiting may unpark it.
    fn note_server(&self, _thread: Thread) {}
}

/// A loaded program. Kernels and variables go by their positions in the [`Program`].
pub trait Module: Any + Send + Sync {
    /// The address of a global or constant variable, which [`Queue::memcpy`] accepts. It may be null
    /// for one that is declared inside a function.
    fn variable_address(&self, variable: usize) -> Result<Address>;

    /// Compiles a kernel for this block, unless that has been done. The runtime calls this before
    /// each launch, with no lock held.
    fn resolve(&self, _kernel: usize, _block: [u32; 3]) -> Result<()> {
        Ok(())
    }

    /// As [`Module::resolve`], and says what came of it. A failure is left for the launch to report.
    fn prepare(&self, _kernel: usize, _block: [u32; 3]) -> Option<Prepared> {
        None
    }

    /// The most threads in a block, if the kernel's machine code limits that.
    fn most_threads(&self, _kernel: usize) -> Option<u32> {
        None
    }

    /// What the kernel's machine code needs, if that limits anything.
    fn resources(&self, _kernel: usize) -> Option<KernelResources> {
        None
    }

    /// Tells the driver, if there is one.
    fn configure(&self, _kernel: usize, _setting: KernelSetting) -> Result<()> {
        Ok(())
    }

    /// How many such blocks can be resident on a multiprocessor, if the machine code limits that.
    fn occupancy(
        &self,
        _kernel: usize,
        _threads: u32,
        _dynamic_shared_bytes: usize,
    ) -> Option<u32> {
        None
    }
}

/// What a kernel became on the CPU, as in [`Compiled`](offramp_abi::compile::Compiled).
#[derive(Clone, Debug)]
pub struct Prepared {
    /// The form it is in.
    pub form: Form,
    /// Whether its threads need the scheduler.
    pub suspends: bool,
    /// What slows it down.
    pub notes: Vec<Note>,
}

/// Runs operations in the order submitted. Each sees all that its predecessors wrote.
///
/// Submitting should not wait for the device: unless there is a [`Driver`], the runtime holds a lock
/// meanwhile. It may do the work there and then if the queue is idle and the work is sure to end soon.
/// An operation that waits, be it a kernel that polls or a host function that sleeps, holds back no
/// other queue.
pub trait Queue: Any + Send + Sync {
    /// Waits while the queue is so long that it should not grow, which bounds its memory. The
    /// runtime calls this before it submits, with no lock held.
    fn wait_for_room(&self) {}

    /// Queues a kernel, which it resolves if need be. Its arguments are copied.
    ///
    /// # Safety
    /// The launch fits the kernel and the device's [`Properties`], and the kernel is sound with
    /// these arguments.
    unsafe fn launch(&self, launch: &Launch<'_>) -> Result<()>;

    /// Queues a copy.
    ///
    /// # Safety
    /// Each side lies in one allocation, one variable or ordinary host memory, and stays valid and
    /// free of conflicting accesses until the copy is complete.
    unsafe fn memcpy(&self, transfer: &Memcpy2D) -> Result<()>;

    /// Queues a copy for a device with [texture units](Backend::texture_units).
    ///
    /// # Safety
    /// As for [`Queue::memcpy`], and a side that is an array holds the box.
    unsafe fn memcpy_array(&self, _copy: &textures::ArrayCopy) -> Result<()> {
        Err(Error::System("that array belongs to another device".into()))
    }

    /// Queues a fill.
    ///
    /// # Safety
    /// The target lies in one allocation or variable, and stays valid and free of conflicting
    /// accesses until the fill is complete.
    unsafe fn memset(&self, fill: &Memset2D) -> Result<()>;

    /// As [`Queue::memset`], with `element` in place of the byte, if that is one operation here. Tells
    /// whether it was.
    ///
    /// # Safety
    /// As for [`Queue::memset`], and a row holds whole elements.
    unsafe fn memset_elements(&self, _fill: &Memset2D, _element: &[u8]) -> Result<bool> {
        Ok(false)
    }

    /// Queues a library's call, if the device has no [`Driver`].
    ///
    /// # Safety
    /// It touches only its spans and what it owns. The spans whose addresses are known are in the
    /// device's memory, and stay valid and free of conflicting accesses until it is complete.
    unsafe fn native(&self, work: &Arc<native::Native>) -> Result<()> {
        Err(Error::System(format!("`{}` cannot run on this device", work.name)))
    }

    /// The stream that it is, if the device has a [`Driver`].
    fn driver_stream(&self) -> Option<usize> {
        None
    }

    /// Queues something that changes no result, if the device's managed memory moves at all.
    fn migrate(&self, _address: Address, _bytes: usize, _migration: Migration) -> Result<()> {
        Ok(())
    }

    /// Queues a call, on some other thread than the caller's.
    fn call(&self, function: HostFunction) -> Result<()>;

    /// Marks the end of the work submitted so far. If `timed`, the event notes when it is reached.
    fn record(&self, timed: bool) -> Result<Arc<dyn Event>>;

    /// As [`Queue::record`], for an event whose waiter sleeps rather than spins.
    fn record_blocking(&self, timed: bool) -> Result<Arc<dyn Event>> {
        self.record(timed)
    }

    /// Whether [`Queue::wait`] takes this event of another device.
    fn can_wait_for(&self, _event: &dyn Event) -> bool {
        false
    }

    /// Holds back later work until `event` is complete. The queue keeps what it needs of the event.
    fn wait(&self, event: &Arc<dyn Event>) -> Result<()>;

    /// Whether all work submitted so far is complete. It never blocks.
    fn is_idle(&self) -> Result<bool>;

    /// The same question from the runtime, whose answer the program does not see. A device that looks
    /// for races counts only work that the program has waited for, since mere timing orders nothing.
    fn is_known_idle(&self) -> Result<bool> {
        self.is_idle()
    }

    /// Whether the host must not wait for more of its work than CUDA promises, for the same reason.
    fn looks_for_races(&self) -> bool {
        false
    }

    /// Waits for all work submitted so far.
    fn synchronize(&self) -> Result<()>;
}

/// One point in one queue. Unlike CUDA's, an event is recorded only once.
pub trait Event: Any + Send + Sync {
    /// Whether its queue has reached it. It never blocks.
    fn is_complete(&self) -> Result<bool>;

    /// The same question from the runtime. See [`Queue::is_known_idle`].
    fn is_known_complete(&self) -> Result<bool> {
        self.is_complete()
    }

    /// Waits until its queue has reached it.
    fn synchronize(&self) -> Result<()>;

    /// The time from `earlier` to this event, or `None` if this one was reached first. Both are
    /// timed and of one device. It fails unless both were reached, and after a fault it may fail
    /// even so.
    fn duration_since(&self, earlier: &dyn Event) -> Result<Option<Duration>>;
}
