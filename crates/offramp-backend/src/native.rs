//! Native work: a library's call, which the CPU device runs on its workers as it runs a kernel.

use std::time::Duration;

use smallvec::SmallVec;

use crate::{Address, FaultKind};

/// One call of a library.
pub struct Native {
    /// What the program called.
    pub name: &'static str,
    /// All that it touches of the device's memory.
    pub spans: SmallVec<[Span; 4]>,
    /// They run in turn.
    pub stages: SmallVec<[Stage; 1]>,
}

/// Items that may run at once, as the blocks of a launch do.
pub struct Stage {
    /// How many. There is at least one.
    pub items: u64,
    /// About how long they all take one thread.
    pub cost: Duration,
    /// Runs one.
    pub run: Box<RunItem>,
}

/// The work of a [`Stage`].
pub type RunItem = dyn Fn(&dyn Memory, u64) -> Result<(), Failure> + Send + Sync;

/// Why an item stops the device. The text follows the call's name in a sentence.
#[derive(Debug)]
pub struct Failure(pub FaultKind, pub &'static str);

/// The device's memory, as its kernels see it.
pub trait Memory {
    /// Where the byte is that the program knows by this address.
    fn locate(&self, address: Address) -> *mut u8;

    /// Whether a kernel could access these bytes. It is for addresses that the runtime has not seen.
    fn is_mapped(&self, address: Address, bytes: usize, writes: bool) -> bool;
}

/// A batch of operands, each of `height` rows of `width` bytes. No size is zero.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    /// What the library's manual calls it.
    pub name: &'static str,
    /// Where each starts.
    pub place: Place,
    /// How many there are.
    pub count: usize,
    /// Bytes in a row.
    pub width: usize,
    /// How many rows.
    pub height: usize,
    /// The bytes from the start of one row to that of the next.
    pub pitch: usize,
    /// What is done to it.
    pub access: Access,
}

/// Where the operands of a batch start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// At an address, and at steps of so many bytes from it.
    Strided(Address, i64),
    /// At the addresses in an array, which is read when the work runs and is a span itself.
    Table(Address),
}

/// What is done to a [`Span`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// All of it is read.
    Read,
    /// Part of it is read, as of a triangular matrix.
    ReadPart,
    /// It is written, and what it held may not matter.
    Write,
    /// All of it is read, and written.
    Update,
}

impl Access {
    /// Whether it changes memory.
    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::Update)
    }
}

impl Span {
    /// The bytes from the start of one operand to its end. Absurd sizes saturate.
    pub fn bytes(&self) -> usize {
        self.pitch.saturating_mul(self.height - 1).saturating_add(self.width)
    }
}

impl Place {
    /// The start of one operand.
    ///
    /// # Safety
    /// A table is in `memory`, and has this entry.
    #[inline]
    pub unsafe fn of(self, index: usize, memory: &dyn Memory) -> Address {
        match self {
            Self::Strided(first, step) => {
                first.wrapping_add_signed(step.wrapping_mul(index as i64))
            }
            // SAFETY: the caller vouches for the entry.
            Self::Table(table) => unsafe {
                memory.locate(table).cast::<Address>().add(index).read_unaligned()
            },
        }
    }
}
