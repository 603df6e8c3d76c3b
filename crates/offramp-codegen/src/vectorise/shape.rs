//! Chooses how many lanes a gang has, and the order in which gangs run.
//!
//! Threads that never wait for each other may run in any order, and any number of them in step.

use offramp_abi::kernel::WARP_SIZE;
use offramp_ir::analysis::addresses::elements;
use offramp_ir::analysis::structure::Node;
use offramp_ir::analysis::variance::Variance;
use offramp_ir::{Block, Inst, Op, Space};

use super::Facts;
use crate::unit::Unit;

const MAX_WIDTH: usize = 4 * WARP_SIZE;
/// A larger kernel would take too long to compile for more than a warp.
const MAX_WIDENED: usize = 400;
/// So many independent sums keep a CPU's floating-point units busy: its latency times their number.
const BUSY_REGISTERS: usize = 8;

impl Facts<'_> {
    fn insts(&self, blocks: impl Iterator<Item = Block>) -> impl Iterator<Item = &Inst> {
        blocks.flat_map(|block| &self.function.blocks[block].insts)
    }

    /// Whether each thread only computes, and plainly loads and stores what is not its block's.
    fn are_threads_apart(&self) -> bool {
        let is_apart = |inst: &Inst| match inst.op {
            Op::Load(access) | Op::Store(access) => !access.is_strong() && !access.is_private(),
            Op::SlotAddress(_) => false,
            op => op.is_pure() || matches!(op, Op::AssertAligned(_) | Op::Prefetch | Op::Resume(_)),
        };
        self.machine.points.len() == 1
            && !self.machine.counts_exits()
            && self.insts(self.structure.blocks()).all(is_apart)
    }

    /// Whether neighbouring lanes access the same memory or neighbouring memory, if any.
    fn is_dense(&self, inst: &Inst) -> bool {
        let (Op::Load(access) | Op::Store(access)) = inst.op else { return true };
        let (values, ty) = elements(self.function, inst);
        let step = self.variances.of(inst.args[0]).indexed().map(|shape| shape.offset(1));
        access.space == Space::Param
            || step.is_some_and(|step| {
                (0..=values.len() as i64 * i64::from(ty.bytes())).contains(&step)
            })
    }

    /// A loop that adds to one sum waits for each addition, unless there are enough lanes to go between.
    pub fn best_width(&self, unit: Unit) -> usize {
        let loops = &self.structure.loops;
        let sum_bytes = |&header: &Block| {
            let blocks = || self.structure.blocks_of_loop(header);
            let is_plain = !self.convergence.is_ragged(header)
                && blocks().all(|block| loops.around(block).next() == Some(header))
                && self.insts(blocks()).all(|inst| self.is_dense(inst));
            let params = self.function.blocks[header].params.iter();
            let vectors = params.filter(|&&param| *self.variances.of(param) == Variance::Varying);
            let types = Vec::from_iter(vectors.map(|&param| self.function.values[param]));
            let bytes = types.iter().map(|ty| ty.bytes() as usize).sum::<usize>();
            (is_plain && types.iter().any(|ty| ty.is_float())).then_some(bytes)
        };
        let busiest = loops.headers().iter().max_by_key(|&&header| {
            (loops.around(header).count(), self.structure[Node::of_block(header)].size)
        });
        let is_free = self.function.size() <= MAX_WIDENED && self.are_threads_apart();
        let warp = self.function.warp.lanes();
        let Some(bytes) = busiest.filter(|_| is_free).and_then(sum_bytes) else { return warp };
        let wanted = (BUSY_REGISTERS * unit.cpu.register_bytes / bytes).min(MAX_WIDTH);
        let dividing = 1 << unit.geometry.threads().trailing_zeros();
        (1 << wanted.max(1).ilog2()).min(dividing).max(warp)
    }

    /// Whether each gang is to go through a strip of blocks before the next starts. A block of several rows
    /// touches a little of each, and the strip makes long streams of that.
    pub fn runs_strips(&self, unit: Unit) -> bool {
        let is_streamed = |inst| self.is_dense(inst) || self.neighbours().are_likely(inst.args[0]);
        // Planes have their neighbours in the block, which a strip would push out of the cache.
        matches!(unit.geometry.dims(), [_, rows, 1] if rows > 1)
            && unit.geometry.warps() > 1
            && self.structure.loops.headers().is_empty()
            && self.are_threads_apart()
            && self.insts(self.structure.blocks()).all(is_streamed)
    }
}
