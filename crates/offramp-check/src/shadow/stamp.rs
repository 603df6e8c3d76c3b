//! What is remembered of an access, and when two may race.

use std::ops::Range;

use super::LINE;

/// A stamp has no room for later moments, or for later sites.
pub const MOMENTS: u64 = 1 << (64 - MOMENT);
pub const SITES: u32 = 1 << (MOMENT - SITE);

const SHAPE: u32 = 10;
const STRONG: u64 = 1 << 14;
const WRITES: u64 = 1 << 15;
const SITE: u32 = 16;
const MOMENT: u32 = 31;
pub(super) const THREADS: u64 = (1 << SHAPE) - 1;
pub(super) const SHAPES: u64 = 15 << SHAPE;

/// One access. Its *shape* is a bit for each byte that it has of a granule of up to four, or for a line,
/// the logarithm of the granules that each thread has. Moment zero is no access.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stamp(pub(super) u64);

/// What a thread can tell of a stamp by its moment alone.
#[derive(Clone, Default)]
pub struct Past {
    /// Those before this are over for everybody.
    pub forgotten: u64,
    /// Those before this are over for the thread.
    pub horizon: u64,
    /// These are of its own block.
    pub own: Range<u64>,
    /// Those of them before this are over too.
    pub barrier: u64,
    /// And so are those before this, if they are by the threads of its `warp`.
    pub meeting: u64,
    pub warp: Range<usize>,
}

impl Stamp {
    /// Strong accesses do not race with each other.
    #[inline]
    pub fn new(moment: u64, site: u32, writes: bool, is_strong: bool) -> Self {
        let moment = if site < SITES && moment < MOMENTS { moment } else { 0 };
        let kind = if writes { WRITES } else { 0 } | if is_strong { STRONG } else { 0 };
        Self(moment << MOMENT | u64::from(site % SITES) << SITE | kind | SHAPES)
    }

    #[inline]
    pub fn moment(self) -> u64 {
        self.0 >> MOMENT
    }

    pub fn site(self) -> u32 {
        (self.0 >> SITE) as u32 % SITES
    }

    #[inline]
    pub fn thread(self) -> usize {
        (self.0 & THREADS) as usize
    }

    #[inline]
    pub fn writes(self) -> bool {
        self.0 & WRITES != 0
    }

    /// The same access by a later thread.
    #[inline]
    pub fn step(self, threads: u64) -> Self {
        Self(self.0 + threads)
    }

    #[inline]
    pub(super) fn shaped(self, shape: u64) -> Self {
        Self(self.0 & !SHAPES | shape << SHAPE)
    }

    /// The part of a line's stamp that falls on a granule.
    #[inline]
    pub(super) fn part(self, granule: u64) -> Self {
        self.step((granule % LINE) >> ((self.0 & SHAPES) >> SHAPE)).shaped(15)
    }
}

impl Past {
    /// Whether the two might race, if their threads differ and their bytes overlap.
    #[inline(always)]
    pub(super) fn matters(&self, earlier: Stamp, access: Stamp) -> bool {
        (earlier.0 | access.0) & WRITES != 0
            && earlier.0 & access.0 & STRONG == 0
            && !self.is_over(earlier, false)
    }

    #[inline(always)]
    pub(super) fn is_over(&self, earlier: Stamp, has_same_threads: bool) -> bool {
        let moment = earlier.moment();
        moment < self.horizon
            || self.own.contains(&moment)
                && (has_same_threads
                    || moment < self.barrier
                    || moment < self.meeting && self.warp.contains(&earlier.thread()))
    }

    /// Whether two accesses to one granule may race.
    #[inline(always)]
    pub(super) fn suspects(&self, earlier: Stamp, access: Stamp) -> bool {
        self.matters(earlier, access)
            && earlier.0 & access.0 & SHAPES != 0
            && !self.is_over(earlier, earlier.thread() == access.thread())
    }

    /// The usual cases, in which nothing can race: which stamp gives way, as [`victim`](Self::victim) has it.
    #[inline(always)]
    pub(super) fn shortcut(
        &self,
        [first, second]: [Stamp; 2],
        access: Stamp,
    ) -> Option<Option<usize>> {
        let is_forgotten = |it: Stamp| it.moment() < self.forgotten;
        let is_repeat =
            (first.0 ^ access.0) & (u64::MAX << MOMENT | THREADS | SHAPES | STRONG) == 0;
        if is_forgotten(second) && (is_forgotten(first) || is_repeat) {
            Some((is_forgotten(first) || access.writes()).then_some(0))
        } else {
            let is_alike = |it: Stamp| it.0 & access.0 & (STRONG | WRITES) == STRONG | WRITES;
            (is_alike(first) && (is_alike(second) || is_forgotten(second))).then_some(Some(1))
        }
    }

    /// Which of two stamps gives way to an access, if either. `same` has the bits that tell threads apart.
    #[inline(always)]
    pub(super) fn victim(&self, stamps: [Stamp; 2], access: Stamp, same: u64) -> Option<usize> {
        let has_same_threads = |it: Stamp| (it.0 ^ access.0) & same == 0;
        // Whatever would race with it would race with the access too.
        let is_implied = |it: Stamp| {
            let is_weaker = it.0 & !access.0 & (WRITES | SHAPES & !same) == 0
                && (access.0 & !it.0 & STRONG == 0 || it.moment() < self.horizon);
            it.moment() < self.forgotten || is_weaker && self.is_over(it, has_same_threads(it))
        };
        let [first, second] = stamps;
        if is_implied(first) {
            Some(0)
        } else if first.moment() == access.moment()
            && (first.0 ^ access.0) & (THREADS | SHAPES | STRONG) == 0
            && !access.writes()
        {
            None
        } else {
            let rank = |it: Stamp| (it.writes(), it.writes() && it.0 & STRONG == 0);
            Some(usize::from(is_implied(second) || rank(second) <= rank(first)))
        }
    }
}
