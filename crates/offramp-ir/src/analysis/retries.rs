//! Recognises the loop that builds an atomic operation from a compare-and-swap.
//!
//! It goes round again only because another thread got its own change in. So unlike a lock it waits
//! for nobody, and one thread may run it to its end while the others stand still.

use super::definitions::Definitions;
use super::structure::Structure;
use crate::{Atomic, Binary, Block, Compare, Convert, Function, Inst, Op, Terminator, Value};

/// How deep an address or a condition is followed.
const MAX_DEPTH: u32 = 6;

/// The function must be normalised.
pub fn is_retry_loop(
    function: &Function,
    structure: &Structure,
    definitions: &Definitions,
    header: Block,
) -> bool {
    Candidate { function, structure, definitions, header }.retries().unwrap_or(false)
}

struct Candidate<'a> {
    function: &'a Function,
    structure: &'a Structure,
    definitions: &'a Definitions<'a>,
    header: Block,
}

impl Candidate<'_> {
    fn retries(&self) -> Option<bool> {
        let Structure { cfg, loops, .. } = self.structure;
        let mut effects = Vec::new();
        for block in self.structure.blocks_of_loop(self.header) {
            if block != self.header && loops.is_header(block) {
                return None;
            }
            let insts = self.function.blocks[block].insts.iter();
            let acts = |op: Op| !op.is_pure() && !matches!(op, Op::AssertAligned(_) | Op::Prefetch);
            effects.extend(insts.filter(|inst| acts(inst.op)).map(|inst| (block, inst)));
        }
        let (&(block, swap), before) = effects.split_last()?;
        let (Op::Atomic(Atomic::CompareSwap, _), &[address, expected, _]) =
            (swap.op, &swap.args[..])
        else {
            return None;
        };
        let latch = cfg.predecessors(self.header)[1];
        let expects_what_is_there = match before {
            [] => {
                let mut params = self.function.blocks[self.header].params.iter();
                let index = params.position(|&param| param == self.bits_of(expected))?;
                let next = self.function.blocks[latch].terminator.edges()[0].args[index];
                self.bits_of(next) == swap.results[0]
            }
            [(_, load)] => {
                matches!(load.op, Op::Load(_))
                    && load.args[0] == address
                    && load.results[..] == [self.bits_of(expected)]
            }
            _ => false,
        };
        let Terminator::Branch(condition, edges) = &self.function.blocks[block].terminator else {
            return None;
        };
        let way_out = edges.iter().position(|edge| !loops.contains(self.header, edge.target))?;
        Some(
            expects_what_is_there
                && cfg.dominates(block, latch)
                && self.is_invariant(address, MAX_DEPTH)
                && self.after_success(*condition, swap, MAX_DEPTH) == Some(way_out == 0),
        )
    }

    fn bits_of(&self, value: Value) -> Value {
        match self.definitions.inst(value) {
            Some(inst) if inst.op == Op::Convert(Convert::Bitcast) => self.bits_of(inst.args[0]),
            _ => value,
        }
    }

    fn is_invariant(&self, value: Value, depth: u32) -> bool {
        !self.structure.loops.contains(self.header, self.definitions.block(value))
            || self.definitions.inst(value).is_some_and(|inst| {
                let mut args = inst.args.iter();
                depth > 0 && inst.op.is_pure() && args.all(|&arg| self.is_invariant(arg, depth - 1))
            })
    }

    /// What `condition` is if the swap has succeeded.
    fn after_success(&self, condition: Value, swap: &Inst, depth: u32) -> Option<bool> {
        let inst = self.definitions.inst(condition).filter(|_| depth > 0)?;
        let part = |index: usize| self.after_success(inst.args[index], swap, depth - 1);
        let decides = |known| [part(0), part(1)].contains(&Some(known)).then_some(known);
        match inst.op {
            Op::Compare(test @ (Compare::Eq | Compare::Ne)) => {
                let compared = [0, 1].map(|index| self.bits_of(inst.args[index]));
                let swapped = [swap.results[0], self.bits_of(swap.args[1])];
                swapped.iter().all(|it| compared.contains(it)).then_some(test == Compare::Eq)
            }
            Op::Binary(Binary::And) => decides(false),
            Op::Binary(Binary::Or) => decides(true),
            Op::Binary(Binary::Xor) => {
                Some(part(0)? != (self.definitions.constant(inst.args[1])? != 0))
            }
            _ => None,
        }
    }
}
