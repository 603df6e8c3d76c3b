//! The local memory of each thread.

use std::ops::Range;

use super::Visit;
use crate::each_lane;
use crate::memory::{distance, relation};

/// By thread, what its functions have declared or allocated. Each function's ranges follow a `None`.
#[derive(Default)]
pub struct Locals(Vec<Vec<Option<Range<u64>>>>);

impl Locals {
    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(Vec::clear);
    }

    fn of(&mut self, visit: Visit<'_>, lane: usize) -> &mut Vec<Option<Range<u64>>> {
        self.0.resize_with(visit.kernel.threads(), Vec::new);
        &mut self.0[visit.thread(lane)]
    }

    pub(super) fn enter(&mut self, visit: Visit<'_>) {
        each_lane(visit.lanes).for_each(|lane| self.of(visit, lane).push(None));
    }

    pub(super) fn add(&mut self, visit: Visit<'_>) {
        for lane in each_lane(visit.lanes) {
            let start = visit.operand(0, lane);
            self.of(visit, lane).push(Some(start..start.saturating_add(visit.operand(1, lane))));
        }
    }

    pub(super) fn leave(&mut self, visit: Visit<'_>) {
        for lane in each_lane(visit.lanes) {
            let ranges = self.of(visit, lane);
            while let Some(Some(_)) = ranges.pop() {}
        }
    }

    /// The innermost function's come first.
    #[inline]
    fn ranges(&self, thread: usize) -> impl Iterator<Item = &Range<u64>> {
        self.0.get(thread).map_or(&[][..], Vec::as_slice).iter().rev().flatten()
    }

    #[inline]
    pub fn holds(&self, thread: usize, address: u64, bytes: u64) -> bool {
        self.ranges(thread).any(|range| range.contains(&address) && bytes <= range.end - address)
    }

    pub fn describe(&self, thread: usize, address: u64, bytes: u64) -> String {
        let Some(range) = self.ranges(thread).min_by_key(|range| distance(address, range)) else {
            return "the thread has no local memory here".into();
        };
        let size = range.end - range.start;
        let relation = relation(address.wrapping_sub(range.start) as i64, bytes, size);
        format!("the address {relation} a {size}-byte local variable")
    }
}
