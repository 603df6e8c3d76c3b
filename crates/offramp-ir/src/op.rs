//! The operations of the IR. Each is defined for all operands; only memory accesses can fault.

use offramp_abi::kernel::WarpSize;
use strum::{Display, EnumString};

use super::{Func, Slot};

/// Declares an enum whose variants the text form spells in snake case.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
        #[strum(serialize_all = "snake_case")]
        #[allow(missing_docs, reason = "most variants are their own description")]
        pub enum $name { $($(#[$variant_doc])* $variant),* }
    };
}

keywords! {
    /// The type of a value. Addresses are `i64`, and 16-bit floats are kept in `i16`.
    Type { I1, I8, I16, I32, I64, F32, F64 }
}

impl Type {
    /// Its width.
    pub fn bits(self) -> u32 {
        match self {
            Self::I1 => 1,
            Self::I8 => 8,
            Self::I16 => 16,
            Self::I32 | Self::F32 => 32,
            Self::I64 | Self::F64 => 64,
        }
    }

    /// Its size in memory.
    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// Whether it is `f32` or `f64`.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// The integer type of this width.
    pub fn int(bits: u32) -> Option<Self> {
        [Self::I1, Self::I8, Self::I16, Self::I32, Self::I64].into_iter().find(|t| t.bits() == bits)
    }

    /// The integer type with a bit for each lane of a warp. The comments call it `mask`.
    pub fn mask(warp: WarpSize) -> Self {
        match warp {
            WarpSize::Narrow => Self::I32,
            WarpSize::Wide => Self::I64,
        }
    }

    /// The low bits of `bits` that fit in it.
    pub fn truncate(self, bits: u64) -> u64 {
        bits & (u64::MAX >> (64 - self.bits()))
    }

    /// The signed number that the low bits of `bits` stand for.
    pub fn signed(self, bits: u64) -> i64 {
        let unused = 64 - self.bits();
        (bits << unused) as i64 >> unused
    }
}

/// What an instruction does. The comments give `arguments -> results`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `-> T`, with these bits, zero-extended.
    Const(u64),
    /// `-> T`: any value at all, such as an unset register holds.
    Undef,
    /// `T -> T`. [`rebuild_ssa`](super::Function::rebuild_ssa) removes it.
    Copy,
    /// `T -> T`
    Unary(Unary),
    /// `T, T -> T`
    Binary(Binary),
    /// `T, T, T -> T`: `a * b + c`, rounded once.
    Fma,
    /// One to three `f64 -> f64`, not rounded to nearest.
    Directed(Directed, Rounding),
    /// `T, T -> i1`
    Compare(Compare),
    /// `i1, T, T -> T`
    Select,
    /// `T -> U`
    Convert(Convert),

    /// `-> i32`, or `i64` where the register says so.
    Special(Special),
    /// `-> i64`: the address of the linked module's global or constant variable with this index.
    VariableAddress(u32),
    /// `-> i64`: a local address. Shared and parameter addresses are plain constants.
    SlotAddress(Slot),
    /// `i64 -> i64`: the local address of that many new bytes with this alignment, which last until
    /// the function returns.
    Alloca(u32),
    /// `i32 -> i64`: the local address that has these low bits.
    WidenLocal,
    /// `i64 -> i64`: from an address in this space to a generic one.
    ToGeneric(Space),
    /// `i64 -> i64`: from a generic address to one in this space.
    FromGeneric(Space),
    /// `i64 -> i1`: whether a generic address lies in shared, local or parameter memory.
    InSpace(Space),

    /// `i64 -> T...`: one or more neighbouring elements, of any type but `i1`.
    Load(Access),
    /// `i64, T... ->`
    Store(Access),
    /// `i64, T -> T`, giving the old value; `i64, expected, new -> T` for a compare-and-swap.
    Atomic(Atomic, Access),
    /// `i32` or `i64 ->`: fails the launch as a misaligned access of that many bytes does, unless
    /// it is a multiple of them. Every access implies this of its address and its whole size.
    AssertAligned(u32),
    /// `i64 ->`: a hint that this global address will be read. Any number will do.
    Prefetch,
    /// Orders the thread's accesses, sequentially consistently within the scope.
    Fence(Scope),

    /// `number: i32, threads: i32, vote: i1 -> i32`: waits at a barrier for that many threads, or
    /// for the whole block if that is zero, and counts the true votes.
    Barrier,
    /// `number: i32, threads: i32 ->`: arrives at a barrier without waiting.
    Arrive,
    /// `members: mask, ...`: waits for the live lanes of the mask, which are its *peers*.
    Collective(Collective),
    /// `a..., b..., c... -> d...`: each 32 lanes compute `a * b + c`. See [`Tiles`]. It is no wait,
    /// and is [guarded](crate::transform::guard_matrices) or [expanded](crate::transform::expand_matrices).
    MatrixMultiply(Product, Tiles),
    /// `-> mask`: the lanes that run this together.
    ActiveMask,
    /// `nanoseconds: i32 ->`: a hint that the thread waits for memory to change.
    Sleep,
    /// Lets the block's other warps catch up. Only code for a debugger has it.
    Yield,

    /// The function's parameters `->` its results. An aggregate is passed as the local address of
    /// the caller's copy; to return one, the caller passes the address for it first.
    Call(Func),
    /// `i64... ->`: tells the checker of the site with this number. Only checked kernels have it.
    Check(u32),
    /// `key: i64, i64... ->`: a [`Check`](Op::Check) that may be left out if the key is a multiple of the
    /// second number, and lies in the site's [clearance](offramp_abi::check::Clearance).
    Screen(u32, u32),
    /// Closes the thread's group of asynchronous copies. Only a kernel that is to be checked has it.
    CommitCopies,
    /// Likewise, waits until at most this many such groups are under way.
    AwaitCopies(u32),

    /// `point: -> T...`: what [`Suspend`](super::Terminator::Suspend) left. State machines only.
    Resume(u32),
    /// `members: mask -> i1`: whether all their peers are running with them. State machines only.
    PeersPresent,
    /// `-> i1`: whether polling has gone on long enough to let others run. State machines only.
    SpunEnough,
}

impl Op {
    /// Whether the results depend on nothing but the arguments, the thread and the launch, so that
    /// the instruction can be moved, repeated or dropped.
    pub fn is_pure(self) -> bool {
        match self {
            Self::Const(_)
            | Self::Undef
            | Self::Copy
            | Self::Unary(_)
            | Self::Binary(_)
            | Self::Fma
            | Self::Directed(..)
            | Self::Compare(_)
            | Self::Select
            | Self::Convert(_)
            | Self::VariableAddress(_)
            | Self::SlotAddress(_)
            | Self::WidenLocal
            | Self::ToGeneric(_)
            | Self::FromGeneric(_)
            | Self::InSpace(_) => true,
            Self::Special(register) => register != Special::Clock,
            _ => false,
        }
    }

    /// Whether it is pure, but can be done for only one thread at a time.
    pub fn needs_lane(self) -> bool {
        matches!(self, Self::Directed(..) | Self::InSpace(_))
    }
}

keywords! {
    /// Operations on one value. Those from `FNeg` on take floats, and the others integers.
    Unary {
        Popcount,
        /// The width, for zero.
        LeadingZeros,
        ReverseBits,
        FNeg, FAbs, Sqrt,
        /// `1 / sqrt(x)`, to two units in the last place.
        Rsqrt,
        Floor, Ceil, Trunc, RoundEven,
        /// This and the rest are a GPU's estimates for `f32`. The reciprocal may flush subnormal numbers.
        Reciprocal,
        Exp2, Log2, Sin, Cos,
    }
}

keywords! {
    /// Operations on two values. Those from `FAdd` on take floats, and round to nearest even.
    /// The others wrap, and only `And`, `Or` and `Xor` take `i1`.
    Binary {
        Add, Sub, Mul,
        /// The upper half of the product.
        SMulHigh,
        UMulHigh,
        /// A quotient by zero has all bits set, and the remainder is the dividend.
        SDiv,
        UDiv, SRem, URem,
        And, Or, Xor,
        /// The amount is unsigned. From the width on, every bit is shifted out.
        Shl,
        LShr, AShr,
        SMin, SMax, UMin, UMax,
        FAdd, FSub, FMul, FDiv,
        /// A NaN loses to a number, and -0 is less than +0.
        FMin,
        FMax,
    }
}

keywords! {
    /// What [`Op::Directed`] computes.
    Directed { Add, Mul, Div, Sqrt, Fma }
}

keywords! {
    /// A rounding other than to nearest.
    Rounding { Zero, Down, Up }
}

keywords! {
    /// Comparisons. Those from `FEq` on take floats, and all but `FUnordered` are false for a NaN.
    Compare { Eq, Ne, SLt, SLe, ULt, ULe, FEq, FNe, FLt, FLe, FUnordered }
}

keywords! {
    /// Changes of type. Those that give a float round to nearest even.
    Convert {
        Truncate, ZeroExtend, SignExtend,
        /// Between an integer and a float of one width.
        Bitcast,
        /// Between `f32` and `f64`.
        Float,
        /// From `i32` or `i64`.
        SignedToFloat,
        UnsignedToFloat,
        /// To `i32` or `i64`, towards zero and saturating. A NaN gives zero.
        FloatToSigned,
        FloatToUnsigned,
        /// From the `i16` that holds an IEEE half, to `f32`.
        HalfToFloat,
        FloatToHalf,
    }
}

keywords! {
    /// The registers that tell a thread where and when it runs.
    Special {
        ThreadX, ThreadY, ThreadZ,
        BlockDimX, BlockDimY, BlockDimZ,
        BlockX, BlockY, BlockZ,
        GridDimX, GridDimY, GridDimZ,
        Lane, Warp, Multiprocessor, Multiprocessors,
        DynamicSharedBytes, SharedBytes,
        /// An `i64`.
        GridId,
        /// An `i64`: the address that `%envreg1` and `%envreg2` hold the halves of.
        GridWorkspace,
        /// An `i64`, in nanoseconds.
        Clock,
    }
}

keywords! {
    /// What an address refers to. Only the low 32 bits of a shared address count.
    Space { Generic, Global, Const, Shared, Local, Param }
}

keywords! {
    /// What an access promises about other threads' accesses.
    Order {
        /// Nothing.
        Weak,
        /// A load of memory that nothing writes while the kernel runs.
        ReadOnly,
        /// Volatile accesses are relaxed too.
        Relaxed,
        Acquire, Release, AcquireRelease,
    }
}

keywords! {
    /// The threads that an ordering holds for.
    Scope { Block, Device, System }
}

/// How memory is accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// What the address refers to.
    pub space: Space,
    /// At least [`Order::Relaxed`] for an atomic.
    pub order: Order,
    /// [`Scope::System`] where the order has none.
    pub scope: Scope,
}

impl Access {
    /// An ordinary access.
    pub const fn weak(space: Space) -> Self {
        Self { space, order: Order::Weak, scope: Scope::System }
    }

    /// Whether other threads may use the memory at the same time.
    pub fn is_strong(self) -> bool {
        !matches!(self.order, Order::Weak | Order::ReadOnly)
    }

    /// Whether nothing writes the memory while the kernel runs.
    pub fn is_invariant(self) -> bool {
        self.order == Order::ReadOnly || matches!(self.space, Space::Param | Space::Const)
    }

    /// Whether no other block can reach the memory.
    pub fn is_private(self) -> bool {
        matches!(self.space, Space::Shared | Space::Local)
    }

    /// Whether another block may write the memory at any time. A weak access may race too, as
    /// programs that work on a card often let it.
    pub fn may_race(self) -> bool {
        !self.is_invariant() && !self.is_private()
    }

    /// The scopes of the fences that give it its order, before it and after it.
    pub fn fences(self) -> Option<[Scope; 2]> {
        let scope = |order| if self.order == order { self.scope } else { Scope::Block };
        (self.is_strong() && !self.is_private())
            .then(|| [Order::Release, Order::Acquire].map(scope))
    }
}

keywords! {
    /// Read-modify-write operations. The translator spells all others with `CompareSwap`.
    Atomic {
        Exchange, CompareSwap, Add, And, Or, Xor, SMin, SMax, UMin, UMax,
        /// `old >= b ? 0 : old + 1`
        Increment,
        /// `old == 0 || old > b ? b : old - 1`
        Decrement,
        /// An `f32` outside shared memory flushes subnormal operands and results to zero.
        FAdd,
        /// On the `i16` that holds an IEEE half.
        HalfAdd,
    }
}

keywords! {
    /// What the peers of an [`Op::Collective`] do. The comments leave out the first argument.
    Collective {
        Sync,
        /// `value: i32, lane: i32 -> i32`: the value in that lane, which must exist. The result is
        /// unspecified if that lane is no peer, but zero for a varying value if it is not there at all.
        Shuffle,
        /// `i1 -> mask`: the peers that pass true.
        Ballot,
        /// `i32` or `i64 -> mask`: the peers that pass the same value.
        Match,
        /// `i32 -> i32`, like the other reductions.
        ReduceAdd,
        /// Unsigned.
        ReduceMin,
        ReduceOr, ReduceXor,
    }
}

keywords! {
    /// How an [`Op::MatrixMultiply`] adds two elements' product to a sum.
    Product {
        /// On `i32`, `f64`, or `f32` that are short enough for the product to be exact.
        Plain,
        /// This and the next count the bits of two `i32`.
        XorCount,
        AndCount,
        /// This and the rest round an `f64` that way.
        Zero,
        Down, Up,
    }
}

/// The shape of an [`Op::MatrixMultiply`]. Lane `4 g + t` holds:
///
/// | Operand | Its index | Row | Column |
/// |---|---|---|---|
/// | `a` | `i * depth + s` | `8 i + g` | `4 s + t` |
/// | `b` | `j * depth + s` | `4 s + t` | `8 j + g` |
/// | `c`, `d` | `2 (j * rows + i) + h` | `8 i + g` | `8 j + 2 t + h` |
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tiles {
    /// In eights.
    pub rows: u8,
    /// In eights.
    pub columns: u8,
    /// The terms of each sum, in fours.
    pub depth: u8,
}

impl Tiles {
    /// The rows, the columns and the depth.
    pub fn sizes(self) -> [usize; 3] {
        [self.rows, self.columns, self.depth].map(usize::from)
    }

    /// How many values `a`, `b` and `c` have.
    pub fn counts(self) -> [usize; 3] {
        let [rows, columns, depth] = self.sizes();
        [rows * depth, columns * depth, 2 * rows * columns]
    }

    /// Cuts a list into `a`, `b` and `c`, each of whose values takes the same number of its items.
    pub fn split<T>(self, operands: &[T]) -> [&[T]; 3] {
        let [a, b, c] = self.counts();
        let each = operands.len() / (a + b + c);
        [&operands[..a * each], &operands[a * each..(a + b) * each], &operands[(a + b) * each..]]
    }
}
