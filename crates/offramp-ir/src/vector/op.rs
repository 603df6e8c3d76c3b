//! The operations of the vector IR.

use std::rc::Rc;

use offramp_abi::kernel::Wait;

use super::Slot;
use crate::{Access, Atomic, Binary, Func, Scope, Space, Tiles};

/// What an instruction does. The comments give `arguments -> results`, with optional ones in brackets.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A thread's pure operation, or its clock, in every lane. A `select` may have a scalar condition.
    Lanewise(crate::Op),
    /// `sources... -> vector`: these lanes of the sources, which lie end to end.
    Shuffle(Rc<[u16]>),
    /// `table, indices -> vector`: the lanes of the table that the indices name, modulo its length.
    Permute,
    /// `mask -> i32`, or `i64` for over 32 lanes.
    Bits,
    /// `integer -> mask`, of its bits from this one on.
    Mask(u32),
    /// `mask -> i1`
    Any,
    /// `mask -> i1`
    All,
    /// `mask -> i32`: its lowest lane, or any number if it has none.
    First,
    /// `vector -> scalar`, for an operation on integers whose order does not matter.
    Reduce(Binary),
    /// `vectors... -> vector`: a plain [`crate::Op::MatrixMultiply`] of `f32` or `i32`. The operands lie end to
    /// end in vectors of one length, and so do the results in theirs. Within a value of `b`, what
    /// lane `4 (2 u + h) + t` holds comes at position `8 t + 4 h + u`, which is the order of its use.
    MatrixMultiply(Tiles),

    /// `address [, accessed] -> pointer`. Where addresses are translated, that of a byte which is
    /// accessed says how. The first may then be out of bounds.
    Pointer(Space),
    /// `pointer, index -> pointer`, moved by a signed index times this many bytes.
    Offset(u32),
    /// `-> i64`: the address of the block's local memory.
    Locals,
    /// `pointer [, mask] -> vector`, of neighbouring elements. Those that are masked off are arbitrary.
    Load(Access),
    /// `pointer, vector [, mask] ->`
    Store(Access),
    /// `pointer, indices, mask -> vector`, with the scale of [`Op::Offset`].
    Gather(Access, u32),
    /// `pointer, indices, vector, mask ->`, in the order of the lanes.
    Scatter(Access, u32),
    /// `pointer ->`, and whether it is for writing. Any pointer will do.
    Prefetch(bool),
    /// `pointer, operands... -> old`, for one thread. Floats may be added to a vector of neighbours,
    /// which is aligned to its size and fits the CPU's widest atomic.
    Atomic(Atomic, Access),
    /// `pointer, mask, operands... -> old`: each lane's operation in turn, and all as one.
    AtomicLanes(Atomic, Access),
    /// The acquire and release that go with a strong access.
    Order(Scope),
    /// As [`crate::Op::Fence`].
    Fence(Scope),
    /// `[gang] -> value`
    Get(Place),
    /// `value [, gang] ->`
    Set(Place),

    /// `remainder: i32 ->`: unless that is zero, fails the launch as a misaligned access of this size does.
    AssertAligned(u32),
    /// Fails the launch.
    Trap,
    /// Fails the launch if it has been cancelled.
    Poll,
    /// `thread: i32, arguments... -> results...`, for one thread.
    Call(Func),
    /// `rows... ->`: fills the checker's [`Operand`](offramp_abi::kernel::Operand) of this number, with this stride.
    CheckOperand(u32, i64),
    /// `warp, lanes ->`: tells the checker of this site.
    Check(u32),
    /// `warp, lanes, vector ->`: fills those lanes of the row of this number in the mailbox.
    WaitOperand(u32),
    /// `warp, lanes, scalars... ->`: leaves a group at this point.
    Suspend(u32, Wait),

    /// `i1 -> results...`: runs the first region or the second, and gives what it yields. It may say
    /// what the condition nearly always is.
    If(Option<bool>),
    /// `first parameters... -> results...`: runs its region at least once. See [`Region::round`](super::Region::round).
    Loop,
    /// `count: i32 ->`: runs its region with each number below the count, which is not zero.
    Repeat,
    /// `mask, vectors... -> vectors...`: runs its region for each lane of a mask that has one, in rising
    /// order. That takes the lane's number and its share of each vector, and yields its share of each
    /// result. If this is set it seldom runs, and had better be small than fast.
    EachLane(bool),
    /// `number: i32 ->`: runs the region of the case with that number, if there is one. That yields
    /// the number of the next, which runs too if it is an onward case.
    Switch(Rc<[Case]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    pub number: u32,
    pub onward: Vec<u32>,
}

/// Something that a running block keeps, and that no thread has an address of. All but the first are
/// those of [`offramp_abi::kernel`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Slot(Slot),
    NextPhase,
    Suspended,
    BlockX,
    Strip,
    /// Of one warp, like the result in its mailbox.
    Live,
    Outcome,
    /// One of the scalars of the group that is being resumed.
    Scalar(u32),
    /// The two words of a site's [`Clearance`](offramp_abi::check::Clearance).
    ClearedStart(u32),
    ClearedCount(u32),
}

/// What an instruction does besides giving its results. Its regions may do more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    None,
    Reads(Memory),
    Writes(Memory),
    /// It reads and writes nothing that the kernel does, but must not be dropped.
    Aside,
    Anything,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    Space(Space),
    Place(Place),
}

impl Memory {
    pub fn overlaps(self, other: Self) -> bool {
        let is_generic = |memory| memory == Self::Space(Space::Generic);
        match (self, other) {
            (Self::Space(_), Self::Space(_)) if is_generic(self) || is_generic(other) => true,
            _ => self == other,
        }
    }
}

impl Op {
    pub fn effect(&self) -> Effect {
        match *self {
            Self::Lanewise(op) if !op.is_pure() => Effect::Anything,
            Self::Load(access) | Self::Gather(access, _) => match access {
                _ if access.is_strong() => Effect::Anything,
                _ if access.is_invariant() => Effect::None,
                _ => Effect::Reads(Memory::Space(access.space)),
            },
            Self::Store(access) | Self::Scatter(access, _) => match access.is_strong() {
                true => Effect::Anything,
                false => Effect::Writes(Memory::Space(access.space)),
            },
            Self::Get(place) => Effect::Reads(Memory::Place(place)),
            Self::Set(place) => Effect::Writes(Memory::Place(place)),
            Self::Prefetch(_) | Self::Poll | Self::AssertAligned(_) => Effect::Aside,
            Self::Atomic(..)
            | Self::AtomicLanes(..)
            | Self::Order(_)
            | Self::Fence(_)
            | Self::Trap
            | Self::Call(_)
            | Self::CheckOperand(..)
            | Self::Check(_)
            | Self::WaitOperand(_)
            | Self::Suspend(..) => Effect::Anything,
            _ => Effect::None,
        }
    }
}
