//! Spares later blocks the checks of accesses that [repeat](Access::is_repeated) those of the first.

use offramp_abi::check::{Access, AccessKind};

use super::bits::Bits;
use super::{State, WarpAccess};
use crate::CheckedKernel;

/// How far a launch has come on this checker.
#[derive(Default)]
pub enum Repeats {
    #[default]
    Unstarted,
    FirstBlock,
    /// The first block was right, and wrote this shared memory.
    Proven(Bits),
    Unproven,
}

impl State {
    /// Comes before shared memory is forgotten.
    pub(super) fn start_repeat(&mut self, kernel: &CheckedKernel) {
        match self.repeats {
            Repeats::Unstarted => self.repeats = Repeats::FirstBlock,
            Repeats::FirstBlock if kernel.has_findings() => self.repeats = Repeats::Unproven,
            Repeats::FirstBlock => self.repeats = Repeats::Proven(self.shared.written.clone()),
            Repeats::Proven(_) | Repeats::Unproven => {}
        }
    }

    /// Deals with a repeated access, if the first block was right.
    #[inline(never)]
    pub(super) fn repeat(&mut self, here: &WarpAccess<'_>, access: &Access) -> bool {
        let Repeats::Proven(all) = &self.repeats else { return false };
        if access.kind != AccessKind::Write || here.kernel.followed_writes.is_empty() {
            self.clearances.grant_always(here.site);
            return true;
        }
        // The reads that differ between blocks must know what is written, until that stops growing.
        self.shared.follow_writing(here, access);
        if self.shared.written == *all {
            for &site in &here.kernel.followed_writes {
                self.clearances.grant_for_block(site, 0..u64::MAX - 1, 1);
            }
        }
        true
    }
}
