//! A block's numbered barriers, which count whole warps.

use std::mem;

use offramp_abi::kernel::{Mailbox, WARP_SIZE};

use super::{Lanes, Warps, matching};
use crate::bits;

const BARRIERS: usize = 16;

#[derive(Default)]
pub struct Barriers {
    /// Those at which a warp has arrived.
    active: u32,
    all: [Barrier; BARRIERS],
}

#[derive(Default)]
struct Barrier {
    /// How many warps it waits for, or zero for all.
    expected: u32,
    /// A warp that does not wait may arrive twice, so this is more than `arrived` tells.
    arrivals: u32,
    arrived: Warps,
    waiting: Warps,
    votes: u32,
}

/// What one warp brings to a barrier.
pub struct Arrival {
    barrier: usize,
    expected: u32,
    votes: u32,
}

impl Arrival {
    /// Gives `None` if the lanes are at different barriers, where the warp never arrives.
    #[inline]
    pub fn read(lanes: Lanes, mailbox: &Mailbox) -> Option<Self> {
        let [numbers, counts, predicates] = &mailbox.operands;
        let first = lanes.trailing_zeros() as usize;
        (matching(numbers, lanes, numbers[first]) == lanes).then(|| Self {
            barrier: numbers[first] as usize % BARRIERS,
            expected: (counts[first] as u32).div_ceil(WARP_SIZE as u32),
            votes: (lanes & !matching(predicates, lanes, 0)).count_ones(),
        })
    }
}

impl Barriers {
    pub fn clear(&mut self) {
        bits(mem::take(&mut self.active)).for_each(|number| self.all[number] = Barrier::default());
    }

    #[inline]
    pub fn arrive(&mut self, warp: usize, arrival: Arrival, waits: bool) {
        self.active |= 1 << arrival.barrier;
        let barrier = &mut self.all[arrival.barrier];
        barrier.expected = arrival.expected;
        barrier.arrivals += 1;
        barrier.arrived |= 1 << warp;
        barrier.waiting |= u32::from(waits) << warp;
        barrier.votes += arrival.votes;
    }

    /// Opens one barrier that is complete, and gives the warps that waited and the votes cast.
    ///
    /// Exited warps count as arrived. But a barrier for only some warps cannot tell which were
    /// meant, so it counts them only if no live warp is left to come, or if the block is `stuck`.
    #[inline]
    pub fn open(&mut self, existing: Warps, live: Warps, stuck: bool) -> Option<(Warps, u32)> {
        let number = bits(self.active).find(|&number| {
            let Barrier { expected, arrivals, arrived, .. } = self.all[number];
            let all_came = live & !arrived == 0;
            let exited = || (existing & !live & !arrived).count_ones();
            match expected {
                0 => all_came,
                _ => arrivals >= expected || (all_came || stuck) && arrivals + exited() >= expected,
            }
        })?;
        self.active &= !(1 << number);
        let barrier = mem::take(&mut self.all[number]);
        Some((barrier.waiting, barrier.votes))
    }
}
