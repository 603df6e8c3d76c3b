//! Which values point into which slots, and whose addresses get away.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::definitions::Definitions;
use crate::{Binary, Cfg, Function, Inst, Op, Slot, Type, Value};

/// An address within a slot.
#[derive(Clone, Copy, PartialEq)]
pub struct Pointer {
    pub slot: Slot,
    /// If it is a constant.
    pub offset: Option<u64>,
}

pub struct SlotAddresses {
    pointers: SecondaryMap<Value, Option<Pointer>>,
    /// Slots that are used other than by loading and storing through `pointers`.
    escaped: EntitySet<Slot>,
}

impl SlotAddresses {
    pub fn new(function: &Function) -> Self {
        let cfg = Cfg::new(function);
        let definitions = Definitions::new(function);
        let mut this = Self { pointers: SecondaryMap::new(), escaped: EntitySet::new() };
        for &block in cfg.order() {
            let data = &function.blocks[block];
            data.insts.iter().for_each(|inst| this.follow(inst, &definitions));
            data.terminator.operands().iter().for_each(|&value| this.escape(value));
            for edge in data
                .terminator
                .edges()
                .iter()
                .filter(|e| cfg.position(e.target) > cfg.position(block))
            {
                for (&arg, &param) in edge.args.iter().zip(&function.blocks[edge.target].params) {
                    let inside =
                        this.pointers[arg].map(|pointer| Pointer { offset: None, ..pointer });
                    this.pointers[param] = this.pointers[param].or(inside);
                }
            }
        }
        for edge in function.blocks.values().flat_map(|data| data.terminator.edges()) {
            for (&arg, &param) in edge.args.iter().zip(&function.blocks[edge.target].params) {
                if definitions.op(arg) != Some(Op::Undef) {
                    this.must_agree(arg, param);
                }
            }
        }
        this
    }

    /// `None` also if the slot's address gets away.
    pub fn pointer(&self, value: Value) -> Option<Pointer> {
        self.pointers[value].filter(|pointer| !self.escaped.contains(pointer.slot))
    }

    /// Where a load or a store points, if that is into a slot whose address does not get away.
    pub fn accessed_by(&self, inst: &Inst) -> Option<Pointer> {
        matches!(inst.op, Op::Load(_) | Op::Store(_)).then(|| self.pointer(inst.args[0]))?
    }

    fn follow(&mut self, inst: &Inst, definitions: &Definitions) {
        let pointer = |index: usize| inst.args.get(index).and_then(|&arg| self.pointers[arg]);
        let result = match (inst.op, pointer(0), pointer(1)) {
            (Op::SlotAddress(slot), ..) => Some(Pointer { slot, offset: Some(0) }),
            (Op::Binary(Binary::Add), Some(base), None) => {
                let step = definitions.constant(inst.args[1]);
                Some(Pointer {
                    offset: base.offset.zip(step).map(|(a, b)| a.wrapping_add(b)),
                    ..base
                })
            }
            (Op::Binary(Binary::Add), None, Some(base))
            | (Op::Binary(Binary::Sub), Some(base), None) => Some(Pointer { offset: None, ..base }),
            (Op::Select, _, base) => {
                self.must_agree(inst.args[1], inst.args[2]);
                base.map(|base| Pointer { offset: None, ..base })
            }
            (Op::Compare(_), ..) | (Op::Binary(Binary::Sub), Some(_), Some(_)) => {
                return self.must_agree(inst.args[0], inst.args[1]);
            }
            (op, ..) => {
                let address = usize::from(matches!(op, Op::Load(_) | Op::Store(_)));
                return inst.args[address..].iter().for_each(|&arg| self.escape(arg));
            }
        };
        self.pointers[inst.results[0]] = result;
    }

    fn must_agree(&mut self, a: Value, b: Value) {
        if self.pointers[a].map(|p| p.slot) != self.pointers[b].map(|p| p.slot) {
            self.escape(a);
            self.escape(b);
        }
    }

    fn escape(&mut self, value: Value) {
        self.escaped.extend(self.pointers[value].map(|pointer| pointer.slot));
    }
}

/// The values that a load gives or a store takes, and their type.
pub fn elements<'a>(function: &Function, inst: &'a Inst) -> (&'a [Value], Type) {
    let values = if matches!(inst.op, Op::Load(_)) { &inst.results[..] } else { &inst.args[1..] };
    (values, function.values[values[0]])
}
