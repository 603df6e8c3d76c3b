//! Where each value of an SSA function comes from.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use crate::{Block, BlockData, Function, Inst, Op, Value};

pub struct Definitions<'f> {
    places: SecondaryMap<Value, Option<(Block, Option<&'f Inst>)>>,
    used: EntitySet<Value>,
}

impl<'f> Definitions<'f> {
    pub fn new(function: &'f Function) -> Self {
        let mut places = SecondaryMap::new();
        for (block, data) in function.blocks.iter() {
            data.params.iter().for_each(|&param| places[param] = Some((block, None)));
            for inst in &data.insts {
                inst.results.iter().for_each(|&result| places[result] = Some((block, Some(inst))));
            }
        }
        let mut used = EntitySet::new();
        used.extend(function.blocks.values().flat_map(BlockData::uses));
        Self { places, used }
    }

    pub fn block(&self, value: Value) -> Block {
        self.places[value].map_or(Function::ENTRY, |(block, _)| block)
    }

    /// A block parameter has no instruction.
    pub fn inst(&self, value: Value) -> Option<&'f Inst> {
        self.places[value]?.1
    }

    pub fn op(&self, value: Value) -> Option<Op> {
        self.inst(value).map(|inst| inst.op)
    }

    pub fn constant(&self, value: Value) -> Option<u64> {
        match self.op(value)? {
            Op::Const(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn is_used(&self, value: Value) -> bool {
        self.used.contains(value)
    }

    pub fn has_used_result(&self, inst: &Inst) -> bool {
        inst.results.iter().any(|&result| self.used.contains(result))
    }
}

/// A state machine's [`Op::Resume`] for each of its points.
pub fn resumes(function: &Function) -> FxHashMap<u32, &Inst> {
    function
        .insts()
        .filter_map(|inst| if let Op::Resume(point) = inst.op { Some((point, inst)) } else { None })
        .collect()
}

/// Whether an instruction reads nothing, so that it can be evaluated wherever it is wanted.
pub fn is_floating(inst: &Inst) -> bool {
    inst.op.is_pure() && inst.args.is_empty()
}
