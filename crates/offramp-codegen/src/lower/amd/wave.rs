//! Barriers and collectives, among the lanes that are running.

use offramp_ir::{Collective, Scope};

use super::memory::scope;
use super::{Lane, SHARED};
use crate::llvm::Opcode::*;
use crate::llvm::Ordering::*;
use crate::llvm::{Memory, Update, Val};

impl Lane<'_> {
    /// Returns the count of true votes, if the kernel ever reads one.
    pub(super) fn barrier(&self, vote: Val) -> Val {
        let (b, block) = (self.b, scope(Scope::Block));
        let meet = || self.meet(block, "s.barrier");
        if self.tally_bytes == 0 {
            meet();
            return b.i32(0);
        }
        let (tally, memory) = (b.pointer_into(SHARED).zero(), Memory::state(4));
        let (relaxed, add) = (LLVMAtomicOrderingMonotonic, Update::LLVMAtomicRMWBinOpAdd);
        b.store_in(block, relaxed, b.i32(0), tally, memory);
        meet();
        b.update_in(block, relaxed, add, tally, b.resize(vote, 32));
        meet();
        let count = b.load_in(block, relaxed, b.int(32), tally, memory);
        // Otherwise a wave at the next barrier could clear the tally before this one has read it.
        meet();
        count
    }

    pub(super) fn sync_wave(&self) {
        self.meet("wavefront", "wave.barrier");
    }

    fn meet(&self, scope: &str, barrier: &str) {
        self.b.fence_in(scope, LLVMAtomicOrderingRelease);
        self.amdgcn(barrier, &[]);
        self.b.fence_in(scope, LLVMAtomicOrderingAcquire);
    }

    pub(super) fn active_lanes(&self) -> Val {
        self.ballot(self.b.int(1).ones())
    }

    fn ballot(&self, vote: Val) -> Val {
        self.b.intrinsic(
            "llvm.amdgcn.ballot",
            &[self.b.int(self.function.mask_type().bits())],
            &[vote],
        )
    }

    /// Any but [`Collective::Sync`], which has no result.
    pub(super) fn collective(&self, op: Collective, members: Val, operands: &[Val]) -> Val {
        let (b, own) = (self.b, operands[0]);
        match op {
            Collective::Shuffle => self.amdgcn("ds.bpermute", &[b.mul(operands[1], b.i32(4)), own]),
            Collective::Ballot => b.and(self.ballot(own), members),
            _ => self.fold(op, members, own),
        }
    }

    /// Goes through the distinct values in the wave. All lanes go round together, each counting
    /// only its own members, so several groups are served at once.
    fn fold(&self, op: Collective, members: Val, own: Val) -> Val {
        let b = self.b;
        let start = match op {
            Collective::Match => members.ty().zero(),
            Collective::ReduceMin => b.i32(u32::MAX),
            _ => b.i32(0),
        };
        let (total, unseen) = (b.variable_with(start), b.variable_with(self.active_lanes()));
        let again = b.mark();
        let first = b.apply("llvm.cttz", &[b.get(unseen), b.int(1).zero()]);
        let value = b.apply("llvm.amdgcn.readlane", &[own, b.resize(first, 32)]);
        let is_own = b.equal(own, value);
        let holders = self.ballot(is_own);
        let peers = b.and(holders, members);
        let count = b.resize(b.apply("llvm.ctpop", &[peers]), 32);
        let total = b.change(total, |total| {
            let (applies, next) = match op {
                Collective::Match => (is_own, peers),
                Collective::ReduceAdd => (b.is_set(peers), b.add(total, b.mul(value, count))),
                Collective::ReduceMin => (b.is_set(peers), b.apply("llvm.umin", &[total, value])),
                Collective::ReduceOr => (b.is_set(peers), b.or(total, value)),
                _ => (b.convert(LLVMTrunc, count, b.int(1)), b.xor(total, value)),
            };
            b.select(applies, next, total)
        });
        b.jump_if(b.is_set(b.change(unseen, |unseen| b.and(unseen, b.not(holders)))), None, again);
        total
    }
}
