//! Kernels, regions, instructions, values and their types.

use std::rc::Rc;

use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;

use super::{Effect, Element, Op};

/// A scalar, a vector or a pointer.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "v");

/// Room for a value, which keeps it from one phase to the next.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot(u32);
entity_impl!(Slot, "slot");

pub type Values = SmallVec<[Value; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// An address of the host's.
    Pointer,
    /// One lane is a scalar, and a vector of `i1` is a mask.
    Lanes(Element, u16),
}

impl From<Element> for Type {
    fn from(element: Element) -> Self {
        Self::Lanes(element, 1)
    }
}

impl Type {
    pub fn vector(element: Element, lanes: usize) -> Self {
        Self::Lanes(element, lanes as u16)
    }

    pub fn element(self) -> Element {
        match self {
            Self::Pointer => Element::I64,
            Self::Lanes(element, _) => element,
        }
    }

    pub fn lanes(self) -> usize {
        match self {
            Self::Pointer => 1,
            Self::Lanes(_, lanes) => lanes.into(),
        }
    }

    pub fn is_vector(self) -> bool {
        self.lanes() > 1
    }

    pub fn with_lanes(self, lanes: usize) -> Self {
        Self::vector(self.element(), lanes)
    }

    pub fn bytes(self) -> usize {
        self.lanes() * self.element().bytes() as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ValueData {
    pub ty: Type,
    /// A constant needs no definition. It has the bits of each lane, or of one if all are the same.
    pub constant: Option<Rc<[u64]>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SlotData {
    pub ty: Type,
    /// Whether each gang has its own. Otherwise the block has one.
    pub per_gang: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Kernel {
    /// How many gangs a block has.
    pub gangs: u32,
    /// The size of the area at [`Op::Locals`].
    pub local_bytes: u64,
    pub values: PrimaryMap<Value, ValueData>,
    pub slots: PrimaryMap<Slot, SlotData>,
    /// The first runs phases. A kernel that suspends has a second, which resumes a group, and takes its
    /// warp, its point and its lanes. See [`offramp_abi::kernel`].
    pub entries: Vec<Region>,
}

/// Instructions that run in order.
#[derive(Clone, Debug, Default)]
pub struct Region {
    pub params: Vec<Value>,
    pub insts: Vec<Inst>,
    /// What it gives to the instruction that holds it.
    pub yields: Vec<Value>,
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    pub args: Values,
    pub results: Values,
    pub regions: Vec<Region>,
}

impl Kernel {
    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    /// The bits of one lane of a constant.
    pub fn constant_lane(&self, value: Value, lane: usize) -> Option<u64> {
        self.values[value].constant.as_ref().map(|lanes| lanes[lane % lanes.len()])
    }

    /// The bits of a constant that is the same in all lanes.
    pub fn constant(&self, value: Value) -> Option<u64> {
        self.values[value].constant.as_ref().filter(|lanes| lanes.len() == 1).map(|lanes| lanes[0])
    }

    /// Whether it is the constant with every bit set.
    pub fn is_ones(&self, value: Value) -> bool {
        self.constant(value) == Some(self.ty(value).element().truncate(u64::MAX))
    }

    pub fn suspends(&self) -> bool {
        self.entries.len() > 1
    }

    /// Visits every instruction, each before those inside it.
    pub fn walk<'a>(&'a self, mut visit: impl FnMut(&'a Inst)) {
        self.entries.iter().for_each(|entry| entry.walk(&mut visit));
    }

    /// How many instructions it has.
    pub fn size(&self) -> usize {
        self.entries.iter().map(Region::size).sum()
    }
}

impl Region {
    /// See [`Kernel::walk`].
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Inst)) {
        for inst in &self.insts {
            visit(inst);
            inst.regions.iter().for_each(|region| region.walk(visit));
        }
    }

    pub fn size(&self) -> usize {
        let mut size = 0;
        self.walk(&mut |_| size += 1);
        size
    }

    /// Whether all its instructions pass the `test`, however deep they lie.
    pub fn all(&self, test: &impl Fn(&Inst) -> bool) -> bool {
        self.insts.iter().all(|inst| test(inst) && inst.regions.iter().all(|it| it.all(test)))
    }

    /// For a loop's body: whether it runs again, its next parameters, and the loop's results.
    pub fn round(&self) -> (Value, &[Value], &[Value]) {
        let (next, results) = self.yields[1..].split_at(self.params.len());
        (self.yields[0], next, results)
    }
}

impl Inst {
    pub fn new(op: Op, args: &[Value], results: &[Value]) -> Self {
        Self { op, args: args.into(), results: results.into(), regions: Vec::new() }
    }

    /// Whether it can be dropped if nothing uses its results, and nothing in its regions is needed.
    pub fn is_optional(&self) -> bool {
        matches!(self.op.effect(), Effect::None | Effect::Reads(_))
    }
}
