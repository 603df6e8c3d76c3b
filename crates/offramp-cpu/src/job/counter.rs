//! Items that are handed out in rising order, whoever asks.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use crate::tally::shared_writes;

pub struct Counter {
    next: AtomicU64,
    items: u64,
}

impl Counter {
    pub fn new(items: u64) -> Self {
        Self { next: 0.into(), items }
    }

    pub fn left(&self) -> u64 {
        self.items.saturating_sub(self.next.load(SeqCst))
    }

    /// Claims the next `count` items, or those that are left.
    pub fn claim(&self, count: u64) -> Option<Range<u64>> {
        shared_writes(1);
        let start = self.next.fetch_add(count, Relaxed);
        (start < self.items).then(|| start..self.items.min(start + count))
    }

    /// Claims all that are left, and says how many.
    pub fn claim_rest(&self) -> u64 {
        shared_writes(1);
        self.items.saturating_sub(self.next.fetch_max(self.items, Relaxed))
    }
}
