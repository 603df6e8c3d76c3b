//! What a kernel that was compiled for the checker tells the device.
//!
//! At each of its *sites* it fills [`Block::operands`](crate::kernel::Block::operands) and calls
//! [`Service::Check`](crate::kernel::Service::Check), once for all the lanes that are there. A site that
//! is *screened* may leave that out while all its lanes' *keys* lie in its [`Clearance`]. The key is the
//! first operand, or the warp's number if there is none.

use serde::{Deserialize, Serialize};

/// A place in a kernel at which something is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    /// What happens there.
    pub event: Event,
    /// The line that the linked program can locate, or zero.
    pub line: u32,
}

/// The keys at which a site needs no check, if they are aligned. The checker changes it during calls.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Clearance {
    /// The first.
    pub start: u64,
    /// How many there are.
    pub count: u64,
}

/// What some lanes tell the checker. The comments give the operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event {
    /// They start the kernel.
    Start,
    /// `address, value`: they are about to access memory. Only a store has a value, which is its
    /// first element.
    Access(Access),
    /// `key, offset`: likewise in a local array of so many bytes, of which nothing else is told. The key is
    /// the offset, unless they need something there that was never written.
    ArrayAccess(Access, u32),
    /// `address`: they are about to write a word by which other threads may learn of their work.
    Release {
        /// Where the word is.
        space: Space,
        /// Whether only their own block is sure to see it.
        is_narrow: bool,
    },
    /// `address`: they have read such a word.
    Acquire(Space),
    /// They order their accesses for the whole device.
    Fence,
    /// They close their group of asynchronous copies.
    CommitCopies,
    /// They wait until at most this many such groups are under way.
    AwaitCopies(u32),
    /// Nothing is told of this site, which only stands for a shuffle.
    Shuffle,
    /// `taint, address`: they are about to store a value. If it depends on what a shuffle read from an
    /// absent lane, the taint is one more than that shuffle's site.
    Keep(Space),
    /// `number, threads`: they are about to wait at a barrier.
    Barrier {
        /// Whether all threads have to come by the same instruction.
        aligned: bool,
    },
    /// They are about to wait at `__syncthreads`, in a kernel that has no other kind of barrier.
    /// The next site is its [`Pass`](Event::Pass).
    PlainBarrier,
    /// `number`: they are about to arrive at a barrier without waiting.
    Arrive,
    /// `members`: they are about to wait in a warp collective. The next site is its `Pass`.
    Collective,
    /// They have passed their barrier or collective.
    Pass,
    /// They read the clock, or go round a polling loop that could end even if memory stays as it is.
    Progress,
    /// They enter a function that has local memory, or that calls itself.
    Enter {
        /// Whether it does, so that its frame counts against the limit on the stack.
        is_recursive: bool,
    },
    /// `address, bytes`: this local memory is theirs, until they leave the function.
    Local,
    /// They leave it.
    Leave,
    /// `address, bytes`: the device's heap has given them this memory, unless the address is null.
    Allocated,
    /// `address`: they are about to give it back.
    Free,
}

/// A load, a store or an atomic operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Access {
    /// What the address refers to.
    pub space: Space,
    /// What is done there.
    pub kind: AccessKind,
    /// How many bytes it covers, and the alignment that it needs.
    pub bytes: u32,
    /// The size of each of its elements.
    pub element_bytes: u32,
    /// A bit for each element that is read to be computed with, and not only to be copied.
    pub needed: u32,
    /// Whether it reads the next element of a merge, which may lie past the last.
    pub is_ahead: bool,
    /// Whether its address can lead to shared memory.
    pub may_be_shared: bool,
    /// Whether it is volatile or atomic.
    pub is_strong: bool,
    /// Whether it is, and its thread uses what it reads.
    pub observes: bool,
    /// Whether it is strong only among the threads of a block.
    pub is_narrow: bool,
    /// Whether it reads shared memory between two barriers where nothing writes that.
    pub is_quiet: bool,
    /// Whether all blocks of a launch make it alike, as they do all their writes to shared memory, their
    /// waits, and their reads that are not quiet. So one block stands for the rest.
    pub is_repeated: bool,
    /// Whether it is such a read, after which its thread may or may not store to the same place. That
    /// store counts as repeated too, if the read could not race even as a write.
    pub may_be_stored: bool,
    /// Whether it is the store of an asynchronous copy.
    pub is_async: bool,
    /// What its address is computed from, if all of that is known.
    pub roots: Option<Roots>,
    /// Whether it is in a loop that may be waiting for another thread.
    pub polls: bool,
    /// Whether it is part of a call to the host. That orders its own accesses, and carries padding
    /// that nobody wrote.
    pub is_for_host: bool,
}

/// The terms of an address that may be pointers.
pub type Roots = [Option<Root>; 4];

/// A value that a launch fixes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Root {
    /// The eight bytes at this offset in the kernel's arguments.
    Parameter(u32),
    /// The address of the variable with this index.
    Variable(u32),
}

/// What an [`Access`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AccessKind {
    /// A load.
    Read,
    /// A store.
    Write,
    /// An atomic operation whose outcome depends on the old value.
    Update,
}

/// What an address refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Space {
    /// Any of the others, by a host pointer.
    Generic,
    /// Global or constant memory, by a host pointer.
    Global,
    /// An offset into the shared window. Only the low 32 bits count.
    Shared,
    /// Local memory, by a host pointer.
    Local,
    /// An offset into the kernel's arguments.
    Param,
}

impl Space {
    /// Whether it may be global memory.
    pub fn may_be_global(self) -> bool {
        matches!(self, Self::Generic | Self::Global)
    }
}
