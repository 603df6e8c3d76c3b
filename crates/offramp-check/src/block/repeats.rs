//! Spares later blocks the checks of accesses that [repeat](Access::is_repeated) those of the first.

use std::ops::Range;

use offramp_abi::check::{Access, AccessKind};

use super::bits::Bits;
use super::{State, WarpAccess};
use crate::shadow::{Shadow, Stamp};

/// How far a launch has come on this checker.
#[derive(Default)]
pub enum Repeats {
    #[default]
    Unstarted,
    /// With a second shadow, if there are reads that [may be stored](Access::may_be_stored) to.
    FirstBlock(Option<Shadow>),
    /// The first block was right, and wrote this shared memory.
    Proven(Bits),
    Unproven,
}

impl State {
    /// Comes before shared memory is forgotten.
    pub(super) fn start_repeat(&mut self, here: WarpAccess<'_>) {
        let (kernel, bytes) = (here.kernel, here.view.launch.shared_bytes.into());
        self.repeats = match self.repeats {
            Repeats::Unstarted => {
                let has_trial = kernel.accesses().any(|it| it.may_be_stored);
                Repeats::FirstBlock(has_trial.then(|| Shadow::new(bytes, kernel.granule_shift)))
            }
            Repeats::FirstBlock(_) if kernel.has_findings() => Repeats::Unproven,
            Repeats::FirstBlock(_) => Repeats::Proven(self.shared.written.clone()),
            Repeats::Proven(_) | Repeats::Unproven => return,
        };
    }

    /// Follows the first block as if it made every store that it might. Any doubt ends the proof.
    #[inline(never)]
    pub(super) fn try_stores(&mut self, here: &WarpAccess<'_>, access: &Access, span: Range<u64>) {
        let Repeats::FirstBlock(Some(shadow)) = &self.repeats else { return };
        let (order, shift) = (&self.order, here.kernel.granule_shift);
        let mut has_doubt = access.may_be_stored
            && !self.shared.written.has_all(span.start >> shift..span.end >> shift);
        let writes = access.kind != AccessKind::Read || access.may_be_stored;
        let stamp = Stamp::new(order.now(), here.site, writes, access.is_strong);
        here.stamp(
            (shadow, here.view.shared()),
            &order.past(here.warp),
            stamp,
            access,
            span,
            |earlier, lane| {
                has_doubt |= !order.precedes(earlier.thread(), earlier.moment(), here.thread(lane));
                has_doubt
            },
        );
        if has_doubt {
            self.repeats = Repeats::Unproven;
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
