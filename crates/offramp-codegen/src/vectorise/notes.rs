//! Tells the profiler what is slow, and where.

use offramp_abi::kernel::Wait;
use offramp_abi::notes::Limit;
use offramp_ir::analysis::variance::Variance;
use offramp_ir::{Block, Edge, Type, Value};

use super::Gang;
use super::memory::Transfer;
use super::spans::Span;

/// A side of a branch with fewer instructions is not worth a word.
const NOTABLE_SIDE: usize = 12;
/// How deep a condition is searched for comparisons.
const MAX_DEPTH: u32 = 4;

impl Gang<'_> {
    pub fn note(&self, limit: Limit, line: u32) {
        self.facts.notes.borrow_mut().insert(limit.at(line));
    }

    /// A guard on the thread's index parts few warps, and is left out.
    pub fn note_divergence(&self, block: Block, condition: Value, edges: &[Edge; 2]) {
        let (structure, definitions) = (self.facts.structure, &self.facts.definitions);
        let Some(inst) =
            definitions.inst(condition).filter(|_| self.is_on_data(condition, MAX_DEPTH))
        else {
            return;
        };
        let innermost = structure.loops.around(block).next();
        let leaves =
            |edge: &Edge| innermost.is_some_and(|it| !structure.loops.contains(it, edge.target));
        let is_long = |edge: &Edge| {
            let node = &structure[structure.target(block, edge.target)];
            node.direct && node.size >= NOTABLE_SIDE
        };
        if edges.iter().any(leaves) {
            self.note(Limit::DivergentLoop, inst.line);
        } else if edges.iter().any(is_long) {
            self.note(Limit::DivergentBranch, inst.line);
        }
    }

    fn is_on_data(&self, condition: Value, depth: u32) -> bool {
        let varies = |&arg: &Value| match self.ty(arg) {
            _ if *self.shape(arg) != Variance::Varying => false,
            Type::I1 => depth > 0 && self.is_on_data(arg, depth - 1),
            _ => true,
        };
        self.facts.definitions.inst(condition).is_none_or(|inst| inst.args.iter().any(varies))
    }

    pub fn note_gaps(&self, transfer: Transfer, spans: &[Span]) {
        let elements = || spans.iter().flat_map(|span| &span.users);
        if 2 * elements().filter(|users| !users.is_empty()).count() <= elements().count() {
            self.note(Limit::Strided, transfer.line);
        }
    }

    /// The gang saves vectors of so many `bytes` there.
    pub fn note_wait(&self, point: u32, bytes: usize) {
        let (point, cpu) = (&self.facts.machine.points[point as usize], self.unit.cpu);
        if !point.starts_phase {
            let limit = match point.wait {
                Wait::Spin => Limit::Polling,
                Wait::Barrier | Wait::Arrive => Limit::ScheduledBarrier,
                _ => Limit::ScheduledCollective,
            };
            self.note(limit, point.line);
        } else if bytes > cpu.registers * cpu.register_bytes {
            self.note(Limit::FullBarrier, point.line);
        }
    }
}
