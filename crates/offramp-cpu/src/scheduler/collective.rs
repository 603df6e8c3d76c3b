//! Warp collectives whose lanes did not come together.

use offramp_abi::kernel::{MAX_LANES, Mailbox, Wait};

use super::{Lanes, fill, matching};
use crate::bits;

/// The lanes of one warp that wait in a collective.
#[derive(Default)]
pub struct Collectives {
    /// Which entries of `waiting` are not empty.
    kinds: u32,
    /// By the number of the [`Wait`].
    waiting: [Lanes; 32],
}

impl Collectives {
    #[inline]
    pub fn add(&mut self, wait: Wait, lanes: Lanes) {
        self.kinds |= 1 << wait as u32;
        self.waiting[wait as usize] |= lanes;
    }

    pub fn lanes(&self) -> Lanes {
        bits(self.kinds).fold(0, |lanes, kind| lanes | self.waiting[kind])
    }

    /// Gives their results to the lanes whose peers have all come, and returns those lanes.
    #[inline]
    pub fn complete(&mut self, live: Lanes, mailbox: &mut Mailbox) -> Lanes {
        let mut completed = 0;
        for wait in bits(self.kinds).filter_map(|kind| Wait::from_repr(kind as u32)) {
            let waiting = &mut self.waiting[wait as usize];
            let mut unseen = *waiting;
            while unseen != 0 {
                let mask = mailbox.operands[0][unseen.trailing_zeros() as usize];
                let lanes = matching(&mailbox.operands[0], unseen, mask);
                let peers = mask & live;
                if peers & !lanes == 0 {
                    compute(wait, lanes, peers, mailbox);
                    completed |= lanes;
                }
                unseen &= !lanes;
            }
            *waiting &= !completed;
            self.kinds &= !(u32::from(*waiting == 0) << wait as u32);
        }
        completed
    }
}

/// `lanes` are the `peers`, and any that left themselves out of their own mask.
fn compute(wait: Wait, lanes: Lanes, peers: Lanes, mailbox: &mut Mailbox) {
    let Mailbox { operands: [_, values, sources], result } = mailbox;
    let words = || bits(peers).map(|peer| values[peer] as u32);
    let common = match wait {
        Wait::Shuffle => {
            for lane in bits(lanes) {
                let source = sources[lane];
                let is_peer = source < MAX_LANES as u64 && peers >> source & 1 == 1;
                result[lane] = if is_peer { values[source as usize] } else { 0 };
            }
            return;
        }
        Wait::Match => {
            bits(lanes).for_each(|lane| result[lane] = matching(values, peers, values[lane]));
            return;
        }
        Wait::Ballot => peers & !matching(values, peers, 0),
        Wait::ReduceAdd => words().fold(0, u32::wrapping_add).into(),
        Wait::ReduceMin => words().fold(u32::MAX, u32::min).into(),
        Wait::ReduceOr => words().fold(0, |all, word| all | word).into(),
        Wait::ReduceXor => words().fold(0, |all, word| all ^ word).into(),
        Wait::Sync | Wait::Step | Wait::Yield | Wait::Spin | Wait::Barrier | Wait::Arrive => return,
    };
    fill(result, lanes, common);
}
