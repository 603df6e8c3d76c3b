//! Items that are divided into a home range for each worker slot, with work stealing.
//!
//! The thread in a slot claims from the front of that slot's range. Once that is empty, it steals
//! the back of a long range and makes that its own. Only that thread ever fills the range, and
//! others leave an empty one as it is. A range is one word, so a compare-and-swap that succeeds
//! takes items that are there, whatever the word held in between.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use crate::tally::shared_writes;

pub struct Homes {
    homes: Box<[Home]>,
    items: u64,
}

/// A [`Span`], on a cache line of its own.
#[repr(align(128))]
struct Home(AtomicU64);

/// The start of a range in the low half, and its end in the high half.
#[derive(Clone, Copy, PartialEq)]
struct Span(u64);

impl Span {
    const EMPTY: Self = Self(0);

    fn new(items: Range<u64>) -> Self {
        Self(items.start | items.end << 32)
    }

    /// The range with which a slot starts.
    fn initial(slot: usize, slots: usize, items: u64) -> Self {
        let border = |slot: usize| items * slot as u64 / slots as u64;
        Self::new(border(slot)..border(slot + 1))
    }

    fn items(self) -> Range<u64> {
        self.0 & u64::from(u32::MAX)..self.0 >> 32
    }

    fn len(self) -> u64 {
        self.items().end - self.items().start
    }

    /// A chunk of up to `most` items from the front, and the rest. Half is left for thieves, so
    /// that chunks shrink near the end and nobody is left with a large one.
    fn split(self, most: u64) -> (Range<u64>, Self) {
        let Range { start, end } = self.items();
        let border = start + most.min(self.len().div_ceil(2));
        (start..border, Self::new(border..end))
    }
}

impl Home {
    fn load(&self) -> Span {
        Span(self.0.load(SeqCst))
    }

    fn replace(&self, old: Span, new: Span) -> bool {
        self.0.compare_exchange(old.0, new.0, SeqCst, SeqCst).is_ok()
    }

    fn claim(&self, most: u64) -> Option<Range<u64>> {
        loop {
            let span = Some(self.load()).filter(|span| span.len() > 0)?;
            let (chunk, rest) = span.split(most);
            if self.replace(span, rest) {
                return Some(chunk);
            }
        }
    }
}

impl Homes {
    /// Divides the items evenly, unless there are too many for a range to fit in a word.
    pub fn new(items: u64, slots: usize) -> Option<Self> {
        u32::try_from(items).ok()?;
        shared_writes(slots as u64);
        let home = |slot| Home(Span::initial(slot, slots, items).0.into());
        Some(Self { homes: (0..slots).map(home).collect(), items })
    }

    /// What is being stolen is in no range, so a thief must see to it that others look again.
    pub fn is_empty(&self) -> bool {
        self.homes.iter().all(|home| home.load().len() == 0)
    }

    /// Claims up to `most` items from the range of the caller's slot.
    pub fn claim(&self, slot: usize, most: u64) -> Option<Range<u64>> {
        self.homes[slot].claim(most)
    }

    /// Claims up to `most` items for a thread that has no range to keep stolen ones in.
    pub fn claim_anywhere(&self, most: u64) -> Option<Range<u64>> {
        self.homes.iter().find_map(|home| home.claim(most)).inspect(|_| shared_writes(1))
    }

    /// Refills the empty range of the caller's slot, and claims up to `most` of those items.
    ///
    /// The victim is within a factor of two of the longest range, so that length halves after about
    /// one steal for each slot. Each thief looks from its own slot on, so that they spread out.
    pub fn steal(&self, slot: usize, most: u64) -> Option<Range<u64>> {
        loop {
            let others = (slot + 1..self.homes.len()).chain(0..slot);
            let spans = others.map(|other| (other, self.homes[other].load()));
            let longest = spans.min_by_key(|(_, span)| span.len().leading_zeros());
            let (victim, span) = longest.filter(|(_, span)| span.len() > 0)?;
            // Halving a range whose owner has not come would take many steals for nothing.
            let is_untouched = span == Span::initial(victim, self.homes.len(), self.items);
            let Range { start, end } = span.items();
            let border = if is_untouched { start } else { start + span.len() / 2 };
            shared_writes(1);
            if self.homes[victim].replace(span, Span::new(start..border)) {
                let (chunk, rest) = Span::new(border..end).split(most);
                shared_writes(1);
                self.homes[slot].0.store(rest.0, SeqCst);
                return Some(chunk);
            }
        }
    }

    /// Claims all that are left, and says how many.
    pub fn claim_rest(&self) -> u64 {
        shared_writes(self.homes.len() as u64);
        self.homes.iter().map(|home| Span(home.0.swap(Span::EMPTY.0, SeqCst)).len()).sum()
    }
}
