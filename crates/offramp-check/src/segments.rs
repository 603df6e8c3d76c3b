//! What the moments of global memory's stamps stand for.
//!
//! A *segment* is one block's run between two of its synchronisations, or a whole copy. Segments and
//! work share one series of numbers, so all of a work's segments have its number or a later one.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};
use std::sync::{LazyLock, Once};

use crate::shadow::MOMENTS;
use crate::{Work, zeroed};

/// Accesses in older segments are forgotten.
const REMEMBERED: usize = 1 << 19;
const IS_OPEN: u64 = 1 << 63;

static NEXT: AtomicU64 = AtomicU64::new(1);
/// For each: its number, its work, its block, and its time with whether it is still running.
static RING: LazyLock<Box<[AtomicU64]>> = LazyLock::new(|| zeroed(4 * REMEMBERED));

#[derive(Clone, Copy)]
pub struct Segment {
    pub work: u64,
    pub block: [u32; 3],
    /// By its block's own order.
    pub time: u64,
    /// Whether its latest store may yet have to reach memory.
    pub is_open: bool,
}

impl Segment {
    pub fn of(work: &Work, block: [u32; 3], time: u64) -> Self {
        Self { work: work.point.number, block, time, is_open: true }
    }
}

pub fn next_number() -> u64 {
    NEXT.load(Relaxed)
}

pub fn reserve(count: u64) -> Range<u64> {
    static EXHAUSTED: Once = Once::new();
    let start = NEXT.fetch_add(count, Relaxed);
    if start + count > MOMENTS {
        let text =
            "warning: the run is so long that the checker finds no more races on global memory";
        EXHAUSTED.call_once(|| offramp_os::warn(text));
    }
    start..start + count
}

fn entry(number: u64) -> &'static [AtomicU64; 4] {
    &RING.as_chunks().0[number as usize % REMEMBERED]
}

pub fn open(number: u64, segment: Segment) {
    let ([own, work, block, time], [x, y, z]) = (entry(number), segment.block.map(u64::from));
    own.store(0, Relaxed);
    fence(Release);
    work.store(segment.work, Relaxed);
    block.store(x | y << 32 | z << 48, Relaxed);
    time.store(segment.time | IS_OPEN, Relaxed);
    own.store(number, Release);
}

pub fn close(number: u64) {
    let [own, .., time] = entry(number);
    if own.load(Relaxed) == number {
        time.store(time.load(Relaxed) & !IS_OPEN, Release);
    }
}

pub fn find(number: u64) -> Option<Segment> {
    let [own, work, block, time] = entry(number);
    let before = own.load(Acquire);
    let [work, block, time] = [work, block, time].map(|it| it.load(Acquire));
    let block = [block as u32, (block >> 32) as u16 as u32, (block >> 48) as u32];
    let segment = Segment { work, block, time: time & !IS_OPEN, is_open: time & IS_OPEN != 0 };
    (before == number && own.load(Relaxed) == number).then_some(segment)
}
