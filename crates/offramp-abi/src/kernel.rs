//! How the CPU device runs a compiled kernel.
//!
//! A *group* is some lanes of one warp that stand at the same *point* of the kernel.
//!
//! The warp-wide form runs a block in *phases*: the stretches between barriers that the compiler
//! proved the whole block to reach together. [`PHASES`] goes from one phase to the next by itself.
//! Any other wait is a call to [`Service::Suspend`], which records a group and returns; the
//! group's varying values stay in the frame, and its scalars travel with it. So a block runs as:
//!
//! ```text
//! next_phase = 0
//! while next_phase != NO_PHASE:
//!     PHASES(block)
//!     while there are groups: choose one whose wait is over, and RESUME it
//! ```
//!
//! In the one-lane form each thread calls [`THREAD`] on a fiber, and [`Service::Suspend`] returns
//! only when the wait is over. It has no phases, and the device clears a finished thread's bit in
//! [`Block::live`].
//!
//! Either way, groups of one warp that may run and have the same point and scalars are merged, and
//! the one with the lowest point runs first. Points are numbered in program order.
//!
//! Shared and parameter addresses are offsets into a window. Any other lies
//! [`Launch::displacement`] from its memory, unless the code was compiled to
//! [translate](crate::compile::Request::translated) its addresses.

use std::sync::atomic::AtomicU32;

use strum::{Display, EnumIter, EnumString, FromRepr, IntoStaticStr};

/// Lanes in CUDA's warp.
pub const WARP_SIZE: usize = 32;
/// Lanes in the widest warp.
pub const MAX_LANES: usize = 64;
/// Threads in the largest block.
pub const MAX_THREADS: usize = 1024;
/// Warps in the largest block.
pub const MAX_WARPS: usize = MAX_THREADS / WARP_SIZE;
/// The alignment of [`Block::shared`], [`Block::frame`] and [`Launch::params`].
pub const ALIGNMENT: usize = 128;
/// This much is mapped past a block's shared memory, if it has any. A card rounds that up too.
pub const SHARED_SLACK_BYTES: usize = 1 << 10;
/// The size of [`Launch::grid_workspace`].
pub const GRID_WORKSPACE_BYTES: u64 = 64;
/// The length of [`Block::translations`].
pub const TRANSLATIONS: usize = 128;
/// In [`Block::next_phase`]: no thread waits at the end of a phase.
pub const NO_PHASE: u32 = u32::MAX;

/// How the names of some of the host-call client's functions start. Such a function waits only for
/// the host, or for another such function to end, and works for any set of lanes. So it is run to
/// its end for one lane at a time, and its caller needs no point at which to suspend.
pub const SOLO: &str = "__offramp_solo_";

/// The symbol of a [`PhasesFn`].
pub const PHASES: &str = "offramp_phases";
/// The symbol of a [`ResumeFn`].
pub const RESUME: &str = "offramp_resume";
/// The symbol of a [`ThreadFn`].
pub const THREAD: &str = "offramp_thread";

/// A set of a warp's lanes.
pub type LaneMask = u64;

/// How many lanes a kernel's warps have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WarpSize {
    /// CUDA's 32.
    #[default]
    Narrow,
    /// The 64 of a wavefront on AMD's data-centre GPUs.
    Wide,
}

impl WarpSize {
    /// The number.
    pub const fn lanes(self) -> usize {
        match self {
            Self::Narrow => WARP_SIZE,
            Self::Wide => MAX_LANES,
        }
    }

    /// The lanes of a warp that exist in a block of so many threads.
    pub fn existing(self, warp: usize, threads: usize) -> LaneMask {
        let count = threads.saturating_sub(warp * self.lanes()).min(self.lanes());
        LaneMask::MAX.unbounded_shr((MAX_LANES - count) as u32)
    }
}

/// Runs a block from [`Block::next_phase`], until it ends or a phase leaves groups suspended.
pub type PhasesFn = unsafe extern "C" fn(block: *mut Block);
/// Runs a group from its point, until its lanes have exited, suspended or ended the phase.
pub type ResumeFn = unsafe extern "C" fn(
    block: *mut Block,
    warp: u32,
    point: u32,
    lanes: LaneMask,
    scalars: *const u64,
);
/// Runs the thread with this x-fastest index in its block, from start to end.
pub type ThreadFn = unsafe extern "C" fn(block: *mut Block, thread: u32);

/// What all blocks of a launch share.
#[repr(C)]
#[derive(Debug)]
pub struct Launch {
    /// The kernel's arguments.
    pub params: *const u8,
    /// The address of each global and constant variable that the kernel reaches, by index.
    pub variables: *const u64,
    /// Loops poll this, and fail with [`Failure::Cancelled`] once it is not zero.
    pub cancel: *const AtomicU32,
    /// Blocks in the grid, along x, y and z.
    pub grid: [u32; 3],
    /// Shared memory asked for at the launch. It follows the static part.
    pub dynamic_shared_bytes: u32,
    /// Static and dynamic shared memory together.
    pub shared_bytes: u32,
    /// What `%nsmid` reads.
    pub multiprocessors: u32,
    /// What `%gridid` reads.
    pub id: u64,
    /// What `%envreg1` (upper half) and `%envreg2` (lower half) read: the address of 64 zeroed
    /// bytes for the grid's barrier in a cooperative launch, and otherwise null.
    pub grid_workspace: u64,
    /// What is added to an address to reach its memory. Its low 32 bits are zero.
    pub displacement: u64,
}

/// The displacement of a range of addresses.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Translation {
    /// The first of them.
    pub start: u64,
    /// How many there are.
    pub bytes: u64,
    /// What stands for [`Launch::displacement`].
    pub displacement: u64,
}

impl Translation {
    /// Whether it is for this address.
    pub fn covers(&self, address: u64) -> bool {
        address.wrapping_sub(self.start) < self.bytes
    }
}

/// A running block. Generated code keeps nothing elsewhere, so a block can be parked.
#[repr(C)]
#[derive(Debug)]
pub struct Block {
    /// The launch it belongs to.
    pub launch: *const Launch,
    /// The window that shared addresses are offsets into.
    pub shared: *mut u8,
    /// Saved values and local memory. It need not be cleared between blocks.
    pub frame: *mut u8,
    /// One for each warp. Used only by kernels that suspend.
    pub mailboxes: *mut Mailbox,
    /// The block's place in the grid.
    pub index: [u32; 3],
    /// How many blocks, from this one on along x, one call of [`PHASES`] may run. Code that runs more than
    /// one keeps [`Block::index`] true, and leaves it at the last.
    pub strip: u32,
    /// What `%smid` reads.
    pub multiprocessor: u32,
    /// The phase to run next. The device sets it to zero to start a block.
    pub next_phase: u32,
    /// Not zero while groups are suspended. The device maintains it.
    pub suspended: u32,
    /// The lanes of each warp that exist and have not exited. The warp-wide form fills it in phase
    /// zero and keeps it true wherever it suspends; for the one-lane form the device does both.
    pub live: [LaneMask; MAX_WARPS],
    /// For [`Service::Check`].
    pub operands: [Operand; 2],
    /// One for each site of a checked kernel.
    pub clearances: *const crate::check::Clearance,
    /// A cache of what [`Service::Translate`] has said during this launch.
    pub translations: [Translation; TRANSLATIONS],
}

/// The operands and results of a warp's waits. Each lane uses only its own column.
#[repr(C, align(64))]
#[derive(Clone, Debug)]
pub struct Mailbox {
    /// Written before suspending, zero-extended; see [`Wait`].
    pub operands: [[u64; MAX_LANES]; 3],
    /// Read after resuming.
    pub result: [u64; MAX_LANES],
}

impl Default for Mailbox {
    fn default() -> Self {
        Self { operands: [[0; _]; _], result: [0; _] }
    }
}

/// What a suspended group waits for.
///
/// From [`Wait::Sync`] on these are warp collectives, and operand 0 is the member mask. A lane's
/// wait is over when every live lane of its mask waits in the same way with the same mask, at any
/// point; those lanes are its *peers*. Lanes of one group may pass different masks.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, FromRepr, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Wait {
    /// Only for the warp's earlier groups. The result is the mask of the merged group.
    Step,
    /// For the block's other warps, until each has yielded too or cannot run.
    Yield,
    /// For memory to change: everything else that can run goes first.
    Spin,
    /// At barrier number operand 0, for operand 1 threads, or for all that are live if that is
    /// zero. A warp counts as 32 threads once all its live lanes have arrived. The result is how
    /// many arrivals had an operand 2 that is not zero.
    Barrier,
    /// As [`Wait::Barrier`], but the lanes go on once their own warp has arrived.
    Arrive,
    /// For its peers and nothing else.
    Sync,
    /// The result is operand 1 of the lane that operand 2 names, or zero if that is no peer.
    Shuffle,
    /// The result is the mask of peers whose operand 1 is not zero.
    Ballot,
    /// The result is the mask of peers whose operand 1 equals its own.
    Match,
    /// The result is the wrapping 32-bit sum of the peers' operand 1.
    ReduceAdd,
    /// The result is the least of the peers' operand 1, as unsigned 32-bit numbers.
    ReduceMin,
    /// The result is the bitwise or of the peers' operand 1.
    ReduceOr,
    /// The result is the bitwise exclusive or of the peers' operand 1.
    ReduceXor,
}

/// Why generated code gives up.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum Failure {
    /// [`Launch::cancel`] was set.
    Cancelled,
    /// The kernel ran `trap`, or called through a pointer that leads to no fitting function.
    Trap,
}

/// The functions that the device offers to generated code, each under the symbol it converts to.
///
/// All are `extern "C"`, and take `block: *mut Block` before the arguments listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, IntoStaticStr)]
#[strum(prefix = "offramp_", serialize_all = "snake_case")]
pub enum Service {
    /// `(warp: u32, point: u32, lanes: LaneMask, wait: Wait, scalars: *const u64, count: u32)`
    Suspend,
    /// `(failure: Failure) -> !`
    Fail,
    /// `(bytes: u32, remainder: u32) -> !`: an access of that many bytes would be misaligned, since
    /// dividing its address by them leaves this remainder.
    Misaligned,
    /// `() -> u64`: nanoseconds, from a clock that never goes back.
    Clock,
    /// `(address: u64) -> u32`: 1 if the address is in the block's frame or on the running stack.
    IsLocal,
    /// `(address: u64, entry: *mut Translation)`: fills the entry for a global or generic address.
    /// It takes any address, and leaves a bad one to fault when it is accessed.
    Translate,
    /// `(operation: u32, rounding: u32, a: f64, b: f64, c: f64) -> f64`: `a + b`, `a * b`, `a / b`,
    /// `sqrt(a)` or `a * b + c` for operations 0 to 4, rounded towards zero, down or up for
    /// roundings 0 to 2.
    Directed,
    /// `(nanoseconds: u32)`: one turn of a wait in a [`SOLO`] function. The longer the delay, the
    /// longer it has been waiting.
    Pause,
    /// `(site: u32, warp: u32, lanes: LaneMask)`: see [`check`](crate::check). It does not return if the
    /// lanes must not go on.
    Check,
}

/// One value for each lane of a warp, as equal rows in which the values are evenly spaced.
#[repr(C)]
#[derive(Clone, Debug)]
pub struct Operand {
    /// The logarithm of a row's length.
    pub row_shift: u64,
    /// From one lane of a row to the next.
    pub stride: i64,
    /// The value of each row's first lane.
    pub rows: [u64; MAX_LANES],
}

impl Default for Operand {
    fn default() -> Self {
        Self { row_shift: 0, stride: 0, rows: [0; _] }
    }
}

impl Operand {
    /// One lane's value.
    #[inline]
    pub fn lane(&self, lane: usize) -> u64 {
        let row = lane >> self.row_shift;
        let steps = (lane - (row << self.row_shift)) as i64;
        self.rows[row].wrapping_add_signed(steps.wrapping_mul(self.stride))
    }
}
