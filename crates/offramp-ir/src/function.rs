//! Modules, functions, blocks and instructions.

use cranelift_entity::{PrimaryMap, entity_impl};
use offramp_abi::kernel::WarpSize;
use smallvec::SmallVec;

use crate::op::{Op, Type};

/// A value that a thread computes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "v");

/// A basic block.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// A piece of a function's local memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot(u32);
entity_impl!(Slot, "slot");

/// A function of a [`Module`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Func(u32);
entity_impl!(Func, "fn");

/// A short list of values.
pub type Values = SmallVec<[Value; 4]>;

/// A kernel with every function that it may call.
#[derive(Clone, Debug, PartialEq)]
pub struct Module {
    /// The kernel and its callees.
    pub functions: PrimaryMap<Func, Function>,
    /// The kernel. It has no parameters: it loads its arguments from [`Space::Param`](crate::Space::Param).
    pub kernel: Func,
}

/// A kernel or a device function.
#[derive(Clone, Debug, PartialEq, Default)]
pub struct Function {
    /// Its name in the PTX.
    pub name: String,
    /// That of the kernel that it belongs to.
    pub warp: WarpSize,
    /// The types that it returns.
    pub returns: Vec<Type>,
    /// The first is the entry: nothing jumps to it, and its parameters are the function's.
    pub blocks: PrimaryMap<Block, BlockData>,
    /// The type of each value.
    pub values: PrimaryMap<Value, Type>,
    /// Its local memory.
    pub slots: PrimaryMap<Slot, SlotData>,
}

/// The size and alignment of a [`Slot`], in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotData {
    /// Its size.
    pub size: u32,
    /// A power of two.
    pub align: u32,
}

/// The contents of a [`Block`].
#[derive(Clone, Debug, PartialEq, Default)]
pub struct BlockData {
    /// Defined by the arguments of the edge that was taken.
    pub params: Vec<Value>,
    /// Run in order.
    pub insts: Vec<Inst>,
    /// Where the thread goes next.
    pub terminator: Terminator,
}

/// One operation, with its operands.
#[derive(Clone, Debug, PartialEq)]
pub struct Inst {
    /// What it does.
    pub op: Op,
    /// What it reads.
    pub args: Values,
    /// What it defines.
    pub results: Values,
    /// The line of PTX that it came from, or zero. Lines count on from one file to the next, and
    /// `offramp_ptx::Program::locate` tells the file and the source.
    pub line: u32,
}

/// A jump to a block.
#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    /// Where it leads.
    pub target: Block,
    /// One for each of the target's parameters.
    pub args: Vec<Value>,
}

/// The end of a block.
#[derive(Clone, Debug, PartialEq, Default)]
pub enum Terminator {
    /// Takes the edge.
    Jump(Edge),
    /// Takes the first edge if the `i1` is true, and otherwise the second.
    Branch(Value, [Edge; 2]),
    /// Returns from a device function. A kernel never does: it exits.
    Return(Vec<Value>),
    /// Ends the thread.
    Exit,
    /// Fails the launch.
    #[default]
    Trap,
    /// Leaves values for the [`Op::Resume`] of this point. Only a state machine has it.
    Suspend(u32, Vec<Value>),
}

impl Inst {
    /// An instruction that comes from no line of PTX.
    pub fn new(op: Op, args: &[Value], results: &[Value]) -> Self {
        Self { op, args: args.into(), results: results.into(), line: 0 }
    }
}

impl From<Block> for Edge {
    fn from(target: Block) -> Self {
        Self { target, args: Vec::new() }
    }
}

impl Terminator {
    /// The edges that leave the block.
    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch(_, edges) => edges,
            _ => &[],
        }
    }

    /// The edges that leave the block, to change.
    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_mut(edge),
            Self::Branch(_, edges) => edges,
            _ => &mut [],
        }
    }

    /// What it reads, apart from the arguments of its edges.
    pub fn operands(&self) -> &[Value] {
        match self {
            Self::Branch(condition, _) => std::slice::from_ref(condition),
            Self::Return(values) | Self::Suspend(_, values) => values,
            _ => &[],
        }
    }

    /// Everything that it reads.
    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.operands().iter().chain(self.edges().iter().flat_map(|edge| &edge.args)).copied()
    }

    /// Replaces everything that it reads.
    pub fn map_uses(&mut self, mut map: impl FnMut(Value) -> Value) {
        let mut replace = |value: &mut Value| *value = map(*value);
        match self {
            Self::Branch(condition, _) => replace(condition),
            Self::Return(values) | Self::Suspend(_, values) => {
                values.iter_mut().for_each(&mut replace);
            }
            _ => {}
        }
        self.edges_mut().iter_mut().flat_map(|edge| &mut edge.args).for_each(replace);
    }
}

impl BlockData {
    /// Everything that the block reads, in order and with repeats.
    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.insts.iter().flat_map(|inst| &inst.args).copied().chain(self.terminator.uses())
    }

    /// Everything that the block defines, in order.
    pub fn definitions(&self) -> impl Iterator<Item = Value> {
        self.params.iter().chain(self.insts.iter().flat_map(|inst| &inst.results)).copied()
    }

    /// Replaces everything that the block reads.
    pub fn map_uses(&mut self, mut map: impl FnMut(Value) -> Value) {
        for arg in self.insts.iter_mut().flat_map(|inst| &mut inst.args) {
            *arg = map(*arg);
        }
        self.terminator.map_uses(map);
    }
}

impl Function {
    /// The entry block.
    pub const ENTRY: Block = Block(0);

    /// The type of a set of a warp's lanes.
    pub fn mask_type(&self) -> Type {
        Type::mask(self.warp)
    }

    /// Adds an empty block that traps.
    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    /// Appends an instruction with one new result to `block`.
    pub fn append(&mut self, block: Block, op: Op, args: &[Value], ty: Type) -> Value {
        let result = self.values.push(ty);
        self.blocks[block].insts.push(Inst::new(op, args, &[result]));
        result
    }

    /// Its instructions, block by block.
    pub fn insts(&self) -> impl Iterator<Item = &Inst> + Clone {
        self.blocks.values().flat_map(|block| &block.insts)
    }

    /// How many instructions and blocks it has.
    pub fn size(&self) -> usize {
        self.blocks.values().map(|block| block.insts.len() + 1).sum()
    }
}
