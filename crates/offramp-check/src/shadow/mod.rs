//! For each piece of some memory, two of the accesses that later ones might race with.
//!
//! Any earlier access that nothing orders is a true race. So forgetting one can hide a race but never
//! invent one, and threads share a shadow with no lock.
//!
//! A *granule* is the smallest piece. An access that covers a *line* of them leaves one stamp for it all.

mod stamp;

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub use stamp::{MOMENTS, Past, Stamp};
use stamp::{SHAPES, THREADS};

use crate::zeroed;

/// Granules in a line, and in a page.
pub const LINE: u64 = 16;
const PAGE: u64 = 1024 * LINE;
/// The most granules in a [`Window`], which looks at all their lines.
const WINDOW: u64 = 32 * LINE;

/// Neighbouring threads that access neighbouring memory, from `offset` on.
#[derive(Clone, Copy)]
pub struct Tiling {
    /// That of the first thread.
    pub stamp: Stamp,
    pub offset: u64,
    pub threads: u64,
    pub bytes_each: u64,
}

/// Hears of an earlier access that may race, and of the thread that it may race with.
pub type Suspect<'a> = &'a mut dyn FnMut(Stamp, usize);

pub struct Shadow {
    /// The logarithm of a granule's size.
    shift: u32,
    granules: u64,
    pages: Box<[OnceLock<Box<Page>>]>,
}

struct Page {
    lines: Box<[Line]>,
    /// Both stamps of each granule. Most pages need neither, or only the first.
    parts: [OnceLock<Box<[AtomicU64]>>; 2],
}

/// Some neighbouring granules of a page.
pub struct Window<'a> {
    past: &'a Past,
    shift: u32,
    /// The page's, unless none of the window's has a stamp that matters.
    lines: Option<&'a [Line]>,
    firsts: &'a [AtomicU64],
    /// Empty if the page has none.
    seconds: &'a [AtomicU64],
}

#[derive(Default)]
struct Line {
    stamps: [AtomicU64; 2],
    /// The latest moment among the stamps of its granules.
    latest: AtomicU64,
}

impl Shadow {
    pub fn new(bytes: u64, shift: u32) -> Self {
        let granules = (bytes >> shift) + 1;
        Self {
            shift,
            granules,
            pages: (0..granules.div_ceil(PAGE)).map(|_| OnceLock::new()).collect(),
        }
    }

    pub fn bytes(&self) -> u64 {
        (self.granules - 1) << self.shift
    }

    #[inline]
    pub fn granule_bytes(&self) -> u64 {
        1 << self.shift
    }

    /// Readies a short span for accesses like `stamp`, of one granule each.
    #[inline(always)]
    pub fn window<'a>(
        &'a self,
        past: &'a Past,
        stamp: Stamp,
        span: Range<u64>,
    ) -> Option<Window<'a>> {
        let (first, last) = (span.start >> self.shift, (span.end - 1) >> self.shift);
        if first / PAGE != last / PAGE || last - first >= WINDOW {
            return None;
        }
        let page = self.page(first);
        let (firsts, mut has_lines) = (page.parts[0].get()?, false);
        for line in &page.lines[(first % PAGE / LINE) as usize..=(last % PAGE / LINE) as usize] {
            let [first, second] = line.load();
            has_lines |= past.matters(first, stamp) | past.matters(second, stamp);
            line.note_part(stamp);
        }
        let seconds = page.parts[1].get().map_or(&[][..], |it| it);
        Some(Window {
            past,
            shift: self.shift,
            lines: has_lines.then_some(&page.lines),
            firsts,
            seconds,
        })
    }

    /// Records aligned accesses.
    #[inline(always)]
    pub fn visit(&self, past: &Past, tiling: Tiling, suspect: Suspect<'_>) {
        let Tiling { stamp, offset, threads, bytes_each } = tiling;
        let first = offset >> self.shift;
        match bytes_each.trailing_zeros().checked_sub(self.shift) {
            Some(0) if threads == 1 => self.visit_part(past, stamp, first, suspect),
            Some(spread) => {
                self.visit_lines(past, stamp, first..first + (threads << spread), spread, suspect)
            }
            None => (0..threads).for_each(|index| {
                let start = offset + index * bytes_each;
                self.visit_bytes(past, stamp.step(index), start..start + bytes_each, suspect);
            }),
        }
    }

    /// As [`visit`](Self::visit), for an access that has no threads.
    pub fn sweep(&self, past: &Past, stamp: Stamp, bytes: Range<u64>, suspect: Suspect<'_>) {
        let start = bytes.start.next_multiple_of(1 << self.shift).min(bytes.end);
        let end = (bytes.end >> self.shift << self.shift).max(start);
        self.visit_lines(past, stamp, start >> self.shift..end >> self.shift, 63, suspect);
        for edge in [bytes.start..start, end..bytes.end].into_iter().filter(|it| !it.is_empty()) {
            self.visit_bytes(past, stamp, edge, suspect);
        }
    }

    #[inline(always)]
    fn page(&self, granule: u64) -> &Page {
        self.pages[(granule / PAGE) as usize].get_or_init(|| {
            let lines = (self.granules - granule / PAGE * PAGE).min(PAGE).div_ceil(LINE);
            Box::new(Page {
                lines: (0..lines).map(|_| Line::default()).collect(),
                parts: Default::default(),
            })
        })
    }

    #[inline(always)]
    fn visit_bytes(&self, past: &Past, stamp: Stamp, bytes: Range<u64>, suspect: Suspect<'_>) {
        let shape = ((1 << (bytes.end - bytes.start)) - 1) << (bytes.start % (1 << self.shift));
        self.visit_part(past, stamp.shaped(shape), bytes.start >> self.shift, suspect);
    }

    #[inline(always)]
    fn visit_part(&self, past: &Past, stamp: Stamp, granule: u64, suspect: Suspect<'_>) {
        let (page, at) = (self.page(granule), granule % PAGE);
        let window = self.window(past, stamp, granule << self.shift..(granule + 1) << self.shift);
        if !window.is_some_and(|it| it.record(stamp, granule << self.shift)) {
            page.visit(past, stamp, at..at + 1, 0, 0, suspect);
        }
    }

    #[inline(always)]
    fn visit_lines(
        &self,
        past: &Past,
        stamp: Stamp,
        granules: Range<u64>,
        spread: u32,
        suspect: Suspect<'_>,
    ) {
        let mut start = granules.start;
        while start < granules.end {
            let count = (granules.end - start).min(LINE - start % LINE);
            let (page, at) = (self.page(start), start % PAGE);
            let (line, skipped) = (&page.lines[(at / LINE) as usize], start - granules.start);
            let whole = stamp.step(skipped >> spread).shaped(spread.min(15).into());
            let is_plain = count == LINE && line.latest.load(Relaxed) < past.horizon;
            match past.shortcut(line.load(), whole).filter(|_| is_plain) {
                Some(slot) => {
                    slot.into_iter().for_each(|it| line.stamps[it].store(whole.0, Relaxed))
                }
                None => page.visit(past, stamp, at..at + count, skipped, spread, suspect),
            }
            start += count;
        }
    }
}

impl Line {
    #[inline(always)]
    fn load(&self) -> [Stamp; 2] {
        [Stamp(self.stamps[0].load(Relaxed)), Stamp(self.stamps[1].load(Relaxed))]
    }

    #[inline(always)]
    fn note_part(&self, stamp: Stamp) {
        if self.latest.load(Relaxed) < stamp.moment() {
            self.latest.store(stamp.moment(), Relaxed);
        }
    }
}

impl Window<'_> {
    /// Records an access to one granule, if it is plain that it cannot race.
    #[inline(always)]
    pub fn record(&self, stamp: Stamp, offset: u64) -> bool {
        let (past, granule) = (self.past, (offset >> self.shift) % PAGE);
        if let Some(lines) = self.lines {
            let [first, second] = lines[(granule / LINE) as usize].load();
            if past.suspects(first.part(granule), stamp)
                || past.suspects(second.part(granule), stamp)
            {
                return false;
            }
        }
        let (first, second) = (&self.firsts[granule as usize], self.seconds.get(granule as usize));
        let stamps = [Stamp(first.load(Relaxed)), Stamp(second.map_or(0, |it| it.load(Relaxed)))];
        let slot = match past.shortcut(stamps, stamp) {
            Some(slot) => slot,
            None if past.suspects(stamps[0], stamp) || past.suspects(stamps[1], stamp) => {
                return false;
            }
            None => past.victim(stamps, stamp, THREADS),
        };
        match (slot, second) {
            (None, _) => {}
            (Some(0), _) => first.store(stamp.0, Relaxed),
            (_, Some(second)) => second.store(stamp.0, Relaxed),
            (_, None) => return false,
        }
        true
    }
}

impl Page {
    /// Records an access to some granules of a line. Its first thread's start is `skipped` granules
    /// earlier, and `spread` is the logarithm of those that each has.
    #[inline(never)]
    fn visit(
        &self,
        past: &Past,
        stamp: Stamp,
        granules: Range<u64>,
        skipped: u64,
        spread: u32,
        suspect: Suspect<'_>,
    ) {
        let start = granules.start;
        let own = |granule: u64| stamp.step((granule - start + skipped) >> spread);
        let whole =
            (granules.end - start == LINE).then(|| own(start).shaped(spread.min(15).into()));
        let line = &self.lines[(start / LINE) as usize];
        let stamps = line.load();
        for earlier in stamps {
            let is_alike = whole.is_some_and(|it| (it.0 ^ earlier.0) & (THREADS | SHAPES) == 0);
            if past.matters(earlier, stamp) && !past.is_over(earlier, is_alike) {
                granules.clone().for_each(|it| compare(past, earlier.part(it), own(it), suspect));
            }
        }
        if whole.is_none() || line.latest.load(Relaxed) >= past.horizon {
            self.visit_parts(past, granules, own, whole.is_none(), suspect);
        }
        if let Some(whole) = whole
            && let Some(slot) = past.victim(stamps, whole, THREADS | SHAPES)
        {
            line.stamps[slot].store(whole.0, Relaxed);
        }
    }

    /// Compares granules with their own stamps, and leaves new ones if it `records`.
    #[inline(always)]
    fn visit_parts(
        &self,
        past: &Past,
        granules: Range<u64>,
        own: impl Fn(u64) -> Stamp,
        records: bool,
        suspect: Suspect<'_>,
    ) {
        let part =
            |slot: usize| self.parts[slot].get_or_init(|| zeroed(self.lines.len() * LINE as usize));
        let line = &self.lines[(granules.start / LINE) as usize];
        let before = line.latest.load(Relaxed);
        if records {
            line.note_part(own(granules.start));
        }
        let firsts = granules.clone().zip(&part(0)[granules.start as usize..granules.end as usize]);
        if records && before < past.forgotten {
            return firsts.for_each(|(granule, first)| first.store(own(granule).0, Relaxed));
        }
        for (granule, first) in firsts {
            let second = self.parts[1].get().map_or(0, |it| it[granule as usize].load(Relaxed));
            let (stamps, access) = ([first.load(Relaxed), second].map(Stamp), own(granule));
            for earlier in stamps {
                compare(past, earlier, access, suspect);
            }
            match past.victim(stamps, access, THREADS).filter(|_| records) {
                Some(0) => first.store(access.0, Relaxed),
                Some(_) => part(1)[granule as usize].store(access.0, Relaxed),
                None => {}
            }
        }
    }
}

#[inline(always)]
fn compare(past: &Past, earlier: Stamp, access: Stamp, suspect: Suspect<'_>) {
    if past.suspects(earlier, access) {
        suspect(earlier, access.thread());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Threads, the first of them, where they start, and the bytes of each.
    type Shape = (u64, u64, u64, u64);

    fn owner((threads, first, offset, bytes): Shape, byte: u64) -> Option<usize> {
        let index = byte.checked_sub(offset)? / bytes;
        (index < threads).then_some((first + index) as usize)
    }

    #[test]
    fn two_accesses_are_suspects_exactly_where_other_threads_overlap() {
        let mut shapes: Vec<Shape> = Vec::new();
        for bytes in [4, 8, 16] {
            for (threads, start) in [(1, 5), (16, 16), (32, 0), (32, 1), (64, 32)] {
                shapes.extend([0, 3].map(|first| (threads, first, start * bytes, bytes)));
            }
        }
        shapes.extend([(1, 7, 21, 1), (1, 8, 22, 1), (2, 9, 20, 2)]);
        let past = Past { forgotten: 1, horizon: 1, own: 1..2, barrier: 1, ..Past::default() };
        for (earlier, later) in shapes.iter().flat_map(|&a| shapes.iter().map(move |&b| (a, b))) {
            for writes in [[true, true], [true, false], [false, true], [false, false]] {
                let (shadow, mut found) = (Shadow::new(4096, 2), Vec::new());
                for ((threads, first, offset, bytes_each), writes) in
                    [earlier, later].into_iter().zip(writes)
                {
                    let stamp = Stamp::new(1, 0, writes, false).step(first);
                    let tiling = Tiling { stamp, offset, threads, bytes_each };
                    shadow
                        .visit(&past, tiling, &mut |it, thread| found.push((it.thread(), thread)));
                }
                let pairs =
                    (0..4096).filter_map(|byte| owner(earlier, byte).zip(owner(later, byte)));
                let mut wanted =
                    Vec::from_iter(pairs.filter(|(a, b)| a != b && writes != [false; 2]));
                for list in [&mut found, &mut wanted] {
                    list.sort();
                    list.dedup();
                }
                assert_eq!(found, wanted, "{earlier:?} {later:?} {writes:?}");
            }
        }
    }

    #[test]
    fn a_sweep_has_its_bytes_and_no_others() {
        let past = Past { forgotten: 1, horizon: 1, ..Past::default() };
        for (byte, is_inside) in [(2, false), (3, true), (128, true), (300, true), (301, false)] {
            let (shadow, mut count) = (Shadow::new(512, 2), 0);
            for (moment, bytes) in [(1, 3..301), (2, byte..byte + 1)] {
                shadow.sweep(&past, Stamp::new(moment, 0, true, false), bytes, &mut |_, _| {
                    count += 1
                });
            }
            assert_eq!(count, u32::from(is_inside), "{byte}");
        }
    }
}
