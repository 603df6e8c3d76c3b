//! The local memory of each thread.

use std::ops::Range;

use offramp_abi::check::{Access, AccessKind, Space};

use super::WarpAccess;
use crate::memory::{distance, relation};
use crate::{FindingKind, each_lane};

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
    /// One for each byte.
    written: Vec<bool>,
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
        self.written.truncate(frame.written);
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
            let (variables, written) = (stack.variables.len(), stack.written.len());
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
                let place = (bytes <= MOST_FOLLOWED_BYTES).then_some(stack.written.len());
                place.inspect(|place| stack.written.resize(place + bytes as usize, false));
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

    /// Whether a lane's access is in bounds. If so, this does its other checks and records it.
    #[inline(always)]
    pub(super) fn admit(&mut self, here: &WarpAccess<'_>, access: &Access, lane: usize) -> bool {
        let address = here.pointer(access.space, lane);
        let (thread, bytes) = (here.thread(lane), access.bytes as usize);
        let Some((range, place)) = self.find(thread, address, bytes as u64) else { return false };
        let Some(start) = place.map(|it| it + (address - range.start) as usize) else {
            return true;
        };
        let written = &mut self.0[thread].written[start..start + bytes];
        if access.kind != AccessKind::Read {
            written.fill(true);
        // Through a generic address, it may be copying a structure of which only some members are set.
        } else if access.space == Space::Local && !access.is_for_host {
            let size = access.element_bytes as usize;
            if each_lane(access.needed.into())
                .any(|it| !written[it * size..][..size].contains(&true))
            {
                here.report_unwritten(access, lane, || {
                    self.describe(thread, address, bytes as u64)
                });
            }
        }
        true
    }

    pub fn describe(&self, thread: usize, address: u64, bytes: u64) -> String {
        let Some((range, _)) =
            self.variables(thread).min_by_key(|(range, _)| distance(address, range))
        else {
            return "the thread has no local memory here".into();
        };
        let size = range.end - range.start;
        let relation = relation(address.wrapping_sub(range.start) as i64, bytes, size);
        format!("the address {relation} a {size}-byte local variable")
    }
}
