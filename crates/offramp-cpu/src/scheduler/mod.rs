//! Chooses which suspended group of a block runs next, as [`offramp_abi::kernel`] lays down.
//!
//! *Where* lanes stand is kept in groups, and *what* they wait for in masks. So lanes at one point
//! share a group even if only some of them may run, and ending a wait is a few bit operations.
//!
//! Waits are settled only between runs, because only then is [`Block::live`] known to be true.
//!
//! [`Block::live`]: offramp_abi::kernel::Block::live

mod barrier;
mod collective;
#[cfg(test)]
mod tests;

use std::mem;

use barrier::{Arrival, Barriers};
use collective::Collectives;
use offramp_abi::kernel::{LaneMask as Lanes, MAX_LANES, MAX_WARPS, Mailbox, WARP_SIZE, Wait};

use crate::{bits, low_bits};

/// A set of a block's warps.
type Warps = u32;
type Column = [u64; MAX_LANES];

const NARROW_WARP: Lanes = u32::MAX as Lanes;

/// What a block should do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// Resume this group, with [`Scheduler::scalars`].
    Run { warp: u32, point: u32, lanes: Lanes },
    /// Only spinning groups were left, and each now gets another turn. A good time to park.
    Rotated,
    /// No group is suspended.
    Empty,
    /// No wait can ever end. This group is one of those that wait.
    Deadlock { warp: u32, lanes: Lanes, at_barrier: bool },
}

#[derive(Default)]
pub struct Scheduler {
    warps: Vec<Warp>,
    barriers: Barriers,
    /// All of the block's warps.
    existing: Warps,
    /// Those with live lanes.
    live: Warps,
    /// Those with groups.
    occupied: Warps,
    /// Those with ready lanes.
    runnable: Warps,
    /// Those with spinning lanes.
    spinning: Warps,
    /// Those of `runnable` that let the others go first.
    yielding: Warps,
    /// Those whose waits or live lanes may have changed.
    unsettled: Warps,
    scalars: Vec<u64>,
}

#[derive(Default)]
struct Warp {
    /// Which of `groups` are in use. Each has a lane, so there are enough bits.
    slots: u64,
    ready: Lanes,
    /// Ready lanes that want to know the mask of their group.
    stepping: Lanes,
    spinning: Lanes,
    /// Lanes at a barrier that wait for the rest of their warp.
    arriving: Lanes,
    /// Those of `arriving` that will not wait for other warps.
    passing: Lanes,
    /// Lanes at a barrier that wait for other warps.
    held: Lanes,
    collectives: Collectives,
    groups: Vec<Group>,
}

#[derive(Default)]
struct Group {
    point: u32,
    lanes: Lanes,
    scalars: Vec<u64>,
}

impl Scheduler {
    /// Starts a block. The previous one, if any, ran to its end.
    pub fn start(&mut self, warps: usize) {
        if self.warps.len() < warps {
            self.warps.resize_with(warps, Warp::default);
        }
        self.existing = low_bits(warps);
        self.live = 0;
        self.barriers.clear();
        self.note_phase();
    }

    /// Notes that lanes of any warp may have exited.
    pub fn note_phase(&mut self) {
        self.unsettled = self.existing;
    }

    pub fn has_groups(&self) -> bool {
        self.occupied != 0
    }

    /// The scalars of the group that [`Scheduler::next`] last chose.
    pub fn scalars(&self) -> &[u64] {
        &self.scalars
    }

    /// Adds lanes that may run at once, before all that wait at a later point.
    #[inline]
    pub fn add(&mut self, warp: u32, point: u32, lanes: Lanes) {
        self.join(warp, point, lanes, &[]).ready |= lanes;
    }

    /// Adds lanes that wait.
    #[inline]
    pub fn suspend(&mut self, warp: u32, point: u32, lanes: Lanes, wait: Wait, scalars: &[u64]) {
        if lanes == 0 {
            return;
        }
        self.spinning |= u32::from(wait == Wait::Spin) << warp;
        self.yielding |= u32::from(wait == Wait::Yield) << warp;
        let state = self.join(warp, point, lanes, scalars);
        match wait {
            Wait::Step => {
                state.ready |= lanes;
                state.stepping |= lanes;
            }
            Wait::Yield => state.ready |= lanes,
            Wait::Spin => state.spinning |= lanes,
            Wait::Barrier => state.arriving |= lanes,
            Wait::Arrive => {
                state.arriving |= lanes;
                state.passing |= lanes;
            }
            _ => state.collectives.add(wait, lanes),
        }
    }

    #[inline]
    fn join(&mut self, warp: u32, point: u32, lanes: Lanes, scalars: &[u64]) -> &mut Warp {
        self.occupied |= 1 << warp;
        self.unsettled |= 1 << warp;
        let state = &mut self.warps[warp as usize];
        let same = |group: &Group| group.point == point && group.scalars.iter().eq(scalars);
        if let Some(slot) = bits(state.slots).find(|&slot| same(&state.groups[slot])) {
            state.groups[slot].lanes |= lanes;
        } else {
            let slot = state.slots.trailing_ones();
            state.slots |= 1 << slot;
            if state.groups.len() == slot as usize {
                state.groups.push(Group::default());
            }
            let group = &mut state.groups[slot as usize];
            (group.point, group.lanes) = (point, lanes);
            group.scalars.clear();
            group.scalars.extend_from_slice(scalars);
        }
        state
    }

    /// Ends the waits that are over, and takes out the group that should run.
    #[inline]
    pub fn next(&mut self, live: &[Lanes; MAX_WARPS], mailboxes: &mut [Mailbox]) -> Next {
        for warp in bits(mem::take(&mut self.unsettled)) {
            self.settle(warp, live[warp], &mut mailboxes[warp]);
        }
        self.open_barriers(false, mailboxes);
        if self.runnable == 0 {
            if self.occupied == 0 {
                return Next::Empty;
            }
            if self.spinning != 0 {
                return self.rotate();
            }
            self.open_barriers(true, mailboxes);
            if self.runnable == 0 {
                return self.deadlock();
            }
        }
        if self.runnable == self.yielding {
            self.yielding = 0;
        }
        let warp = (self.runnable & !self.yielding).trailing_zeros() as usize;
        self.take_earliest(warp, &mut mailboxes[warp])
    }

    fn settle(&mut self, warp: usize, live: Lanes, mailbox: &mut Mailbox) {
        let state = &mut self.warps[warp];
        self.live = self.live & !(1 << warp) | u32::from(live != 0) << warp;
        state.ready |= state.collectives.complete(live, mailbox);
        if state.arriving != 0
            && live & !state.arriving == 0
            && let Some(arrival) = Arrival::read(state.arriving, mailbox)
        {
            let passing = mem::take(&mut state.passing);
            state.held = mem::take(&mut state.arriving) & !passing;
            state.ready |= passing;
            self.barriers.arrive(warp, arrival, state.held != 0);
        }
        self.runnable |= u32::from(state.ready != 0) << warp;
    }

    #[inline]
    fn open_barriers(&mut self, stuck: bool, mailboxes: &mut [Mailbox]) {
        while let Some((warps, votes)) = self.barriers.open(self.existing, self.live, stuck) {
            for warp in bits(warps) {
                let state = &mut self.warps[warp];
                fill(&mut mailboxes[warp].result, state.held, votes.into());
                state.ready |= mem::take(&mut state.held);
            }
            self.runnable |= warps;
            if stuck && warps != 0 {
                break;
            }
        }
    }

    fn rotate(&mut self) -> Next {
        self.runnable = mem::take(&mut self.spinning);
        for warp in bits(self.runnable) {
            let state = &mut self.warps[warp];
            state.ready = mem::take(&mut state.spinning);
        }
        Next::Rotated
    }

    fn take_earliest(&mut self, warp: usize, mailbox: &mut Mailbox) -> Next {
        let state = &mut self.warps[warp];
        let slot = bits(state.slots)
            .filter(|&slot| state.groups[slot].lanes & state.ready != 0)
            .min_by_key(|&slot| state.groups[slot].point)
            .expect("every ready lane is in a group");
        let group = &mut state.groups[slot];
        let lanes = group.lanes & state.ready;
        group.lanes &= !lanes;
        // The resumed code may suspend, and so reuse the slot, before it has read its scalars.
        if group.lanes == 0 {
            mem::swap(&mut self.scalars, &mut group.scalars);
            state.slots &= !(1 << slot);
        } else {
            self.scalars.clone_from(&group.scalars);
        }
        fill(&mut mailbox.result, lanes & state.stepping, lanes);
        state.stepping &= !lanes;
        state.ready &= !lanes;
        self.runnable &= !(u32::from(state.ready == 0) << warp);
        self.occupied &= !(u32::from(state.slots == 0) << warp);
        self.unsettled = 1 << warp;
        Next::Run { warp: warp as u32, point: group.point, lanes }
    }

    /// Blames a collective if there is one, since it is what keeps its warp from any barrier.
    #[cold]
    fn deadlock(&self) -> Next {
        let in_collective = bits(self.occupied).find_map(|warp| {
            let lanes = self.warps[warp].collectives.lanes();
            (lanes != 0).then_some(Next::Deadlock { warp: warp as u32, lanes, at_barrier: false })
        });
        in_collective.unwrap_or_else(|| {
            let warp = self.occupied.trailing_zeros();
            let state = &self.warps[warp as usize];
            Next::Deadlock { warp, lanes: state.arriving | state.held, at_barrier: true }
        })
    }
}

/// Gives some lanes of a column one value.
#[inline]
fn fill(column: &mut Column, lanes: Lanes, value: u64) {
    match lanes {
        NARROW_WARP => column[..WARP_SIZE].fill(value),
        Lanes::MAX => column.fill(value),
        _ => bits(lanes).for_each(|lane| column[lane] = value),
    }
}

/// Those of `lanes` that have `value` in the column.
#[inline]
fn matching(column: &Column, lanes: Lanes, value: u64) -> Lanes {
    // Most often the whole warp agrees, which a few vector instructions show.
    let agree = |part: &[u64]| part.iter().fold(0, |differ, &entry| differ | entry ^ value) == 0;
    if lanes == NARROW_WARP && agree(&column[..WARP_SIZE]) || lanes == Lanes::MAX && agree(column) {
        return lanes;
    }
    bits(lanes).fold(0, |found, lane| found | Lanes::from(column[lane] == value) << lane)
}
