//! The local memory of each thread.

use std::ops::Range;

use offramp_abi::check::{Access, AccessKind, Space};

use super::WarpAccess;
use super::bits::Bits;
use super::clearances::Clearances;
use crate::kernel::verb;
use crate::memory::{distance, relation};
use crate::{FindingKind, Verdict, each_lane, low_bits};

/// What a call takes of a card's stack at the least: its return address.
const CALL_BYTES: u64 = 8;
/// A larger variable counts as written.
const MOST_FOLLOWED_BYTES: u64 = 1 << 16;

#[derive(Default)]
pub struct Locals(Vec<Stack>);

#[derive(Default)]
struct Stack {
    /// What its functions have declared or allocated, each with its place in `written` if it has one.
    variables: Vec<(Range<u64>, Option<usize>)>,
    /// A bit for each byte, at the same place in its word as the byte has among 64.
    written: Bits,
    frames: Vec<Frame>,
    /// What the recursive functions among those take.
    depth: u64,
}

/// How things stood when a function was entered.
#[derive(Clone, Copy, Default)]
struct Frame {
    variables: usize,
    written: usize,
    depth: u64,
    is_recursive: bool,
}

impl Stack {
    fn return_to(&mut self, frame: Frame) {
        self.variables.truncate(frame.variables);
        self.written.0.truncate(frame.written);
        self.depth = frame.depth;
    }

    fn deepen(&mut self, here: WarpAccess<'_>, lane: usize, bytes: u64) {
        let (before, limit) = (self.depth, here.launch.stack_limit);
        if self.frames.last().is_some_and(|it| it.is_recursive) {
            self.depth = before.saturating_add(bytes);
        }
        if before <= limit && self.depth > limit {
            let (kernel, depth) = (here.kernel, self.depth);
            // A function's entry has no line of its own.
            let site =
                (here.site..).zip(&kernel.sites[here.site as usize..]).find(|(_, it)| it.line != 0);
            let site = site.map_or(here.site, |(site, _)| site);
            kernel.count((FindingKind::StackDepth, [site; 2]), 1, || {
                let sentence = format!(
                    "{} needs {depth} bytes or more for its recursive calls",
                    here.name_thread(lane)
                );
                let advice =
                    format!("`cudaLimitStackSize` is {limit}: raise it with `cudaDeviceSetLimit`");
                ("stack overflow".into(), vec![kernel.quote(&sentence, site), advice])
            });
        }
    }
}

impl Locals {
    pub fn clear(&mut self) {
        for stack in &mut self.0 {
            stack.frames.clear();
            stack.return_to(Frame::default());
        }
    }

    fn of(&mut self, here: WarpAccess<'_>, lane: usize) -> &mut Stack {
        self.0.resize_with(here.kernel.threads(), Stack::default);
        &mut self.0[here.thread(lane)]
    }

    pub(super) fn enter(&mut self, here: WarpAccess<'_>, is_recursive: bool) {
        for lane in each_lane(here.lanes) {
            let stack = self.of(here, lane);
            let (variables, written) = (stack.variables.len(), stack.written.0.len());
            stack.frames.push(Frame { variables, written, depth: stack.depth, is_recursive });
            stack.deepen(here, lane, CALL_BYTES);
        }
    }

    pub(super) fn add(&mut self, here: WarpAccess<'_>) {
        for lane in each_lane(here.lanes) {
            let (stack, start, bytes) =
                (self.of(here, lane), here.operand(0, lane), here.operand(1, lane));
            let range = start..start.saturating_add(bytes);
            let own = &stack.variables[stack.frames.last().map_or(0, |it| it.variables)..];
            if own.iter().rev().take(256).all(|(known, _)| *known != range) {
                let place = (bytes <= MOST_FOLLOWED_BYTES).then_some(stack.written.0.len());
                let words = (range.end.div_ceil(64) - start / 64) as usize;
                place.inspect(|place| stack.written.0.resize(place + words, 0));
                stack.variables.push((range, place));
                stack.deepen(here, lane, bytes);
            }
        }
    }

    pub(super) fn leave(&mut self, here: WarpAccess<'_>) {
        for lane in each_lane(here.lanes) {
            let stack = self.of(here, lane);
            let frame = stack.frames.pop().unwrap_or_default();
            stack.return_to(frame);
        }
    }

    /// The innermost function's come first.
    #[inline]
    fn variables(&self, thread: usize) -> impl Iterator<Item = &(Range<u64>, Option<usize>)> {
        self.0.get(thread).map_or(&[][..], |it| &it.variables).iter().rev()
    }

    #[inline]
    pub fn find(
        &self,
        thread: usize,
        address: u64,
        bytes: u64,
    ) -> Option<&(Range<u64>, Option<usize>)> {
        self.variables(thread)
            .find(|(range, _)| range.contains(&address) && bytes <= range.end - address)
    }

    /// Whether each lane's access is aligned and in bounds. If so, this does its other checks and records it.
    #[inline(never)]
    pub(super) fn admit(&mut self, here: &WarpAccess<'_>, access: &Access) -> bool {
        let bytes = u64::from(access.bytes);
        // Through a generic address, it may be copying a structure of which only some members are set.
        let needs_value = access.space == Space::Local && !access.is_for_host;
        for lane in each_lane(here.lanes) {
            let (thread, address) = (here.thread(lane), here.operand(0, lane));
            let found = self.find(thread, address, bytes).filter(|_| address & (bytes - 1) == 0);
            let Some((range, place)) = found.cloned() else { return false };
            let Some(place) = place else { continue };
            let bits = low_bits(bytes as usize) << (address % 64);
            let word =
                &mut self.0[thread].written.0[place + (address / 64 - range.start / 64) as usize];
            if access.kind != AccessKind::Read {
                *word |= bits;
            } else if *word & bits != bits && needs_value {
                let written = *word >> (address % 64);
                self.check_written(here, access, lane, written);
            }
        }
        true
    }

    /// `written` has a bit for each byte of a lane's read.
    #[cold]
    fn check_written(&self, here: &WarpAccess<'_>, access: &Access, lane: usize, written: u64) {
        let size = access.element_bytes as usize;
        if each_lane(access.needed.into()).any(|it| written >> (it * size) & low_bits(size) == 0) {
            here.report_unwritten(access, lane, || {
                self.describe(here.thread(lane), here.operand(0, lane), access.bytes.into())
            });
        }
    }

    pub fn describe(&self, thread: usize, address: u64, bytes: u64) -> String {
        let Some((range, _)) =
            self.variables(thread).min_by_key(|(range, _)| distance(address, range))
        else {
            return "the thread has no local memory here".into();
        };
        whereabouts(address.wrapping_sub(range.start), bytes, range.end - range.start)
    }
}

fn whereabouts(offset: u64, bytes: u64, size: u64) -> String {
    format!("the address {} a {size}-byte local variable", relation(offset as i64, bytes, size))
}

impl WarpAccess<'_> {
    /// Checks an access to an array that the kernel follows by itself, and clears its site.
    #[cold]
    pub(super) fn access_array(
        self,
        access: &Access,
        size: u64,
        clearances: &mut Clearances,
    ) -> Result<(), Box<Verdict>> {
        clearances.grant(self.site, 0..size, access.bytes);
        let (bytes, mut first) = (u64::from(access.bytes), None);
        for lane in each_lane(self.lanes) {
            let (key, offset) = (self.operand(0, lane), self.operand(1, lane));
            let whereabouts = || whereabouts(offset, bytes, size);
            let (kind, adjective) = if offset < size && !offset.is_multiple_of(bytes) {
                (FindingKind::Misaligned, "misaligned")
            } else if !clearances.covers(self.site, offset) {
                (FindingKind::OutOfBounds, "out-of-bounds")
            } else {
                if key != offset {
                    self.report_unwritten(access, lane, whereabouts);
                }
                continue;
            };
            let tally = self.kernel.count((kind, [self.site; 2]), 1, || {
                (
                    format!("{adjective} {}", verb(access)),
                    vec![self.quote_access(lane), whereabouts()],
                )
            });
            self.kernel.checker.condemn(&tally);
            first = first.or(Some(tally));
        }
        first.map_or(Ok(()), |it| Err(it.verdict().into()))
    }
}
