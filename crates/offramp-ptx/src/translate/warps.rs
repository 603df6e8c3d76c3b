//! PTX's warp of 32 lanes, in terms of the IR's. Where that has 64, each half is one of PTX's.

use offramp_abi::kernel::WarpSize;
use offramp_ir::{Collective, Op, Special, Type};

use super::builder::{Builder, Val, Vals};

impl Builder {
    /// The first lane of the thread's half, if there are halves.
    fn half(&self) -> Option<Val<'_>> {
        (self.warp() == WarpSize::Wide).then(|| self.special(Special::Lane) & 32)
    }

    pub fn lane(&self) -> Val<'_> {
        let lane = self.special(Special::Lane);
        self.half().map_or(lane, |_| lane & 31)
    }

    pub fn warp_number(&self) -> Val<'_> {
        let warp = self.special(Special::Warp);
        self.half().map_or(warp, |half| (warp << 1) + (half >> 5))
    }

    pub fn active_lanes(&self) -> Val<'_> {
        self.own_half(self.emit(Op::ActiveMask, &[], Type::mask(self.warp())))
    }

    pub fn sync_lanes(&self, members: Val<'_>) {
        self.effect(Op::Collective(Collective::Sync), &[self.in_own_half(members)]);
    }

    /// Any collective that has a result.
    pub fn collective<'b>(
        &'b self,
        op: Collective,
        members: Val<'b>,
        operands: &[Val<'b>],
    ) -> Val<'b> {
        let mut args = Vals::from_iter([self.in_own_half(members)].iter().chain(operands).copied());
        if let (Collective::Shuffle, Some(half)) = (op, self.half()) {
            args[2] = args[2] | half;
        }
        match op {
            Collective::Ballot | Collective::Match => {
                self.own_half(self.emit(Op::Collective(op), &args, Type::mask(self.warp())))
            }
            _ => self.emit(Op::Collective(op), &args, Type::I32),
        }
    }

    fn own_half<'b>(&'b self, mask: Val<'b>) -> Val<'b> {
        self.half().map_or(mask, |half| (mask >> half.to(Type::I64)).to(Type::I32))
    }

    fn in_own_half<'b>(&'b self, mask: Val<'b>) -> Val<'b> {
        self.half().map_or(mask, |half| mask.to(Type::I64) << half.to(Type::I64))
    }
}
