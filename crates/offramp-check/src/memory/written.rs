//! Which bytes of an allocation have been written.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

const WORD: u64 = u64::BITS as u64;

/// A bit for each byte. Its pages are committed only when a part of the allocation is written.
///
/// Relaxed order is enough: whatever orders a write before a read orders their marks too.
pub struct Written {
    all: AtomicBool,
    bytes: u64,
    bits: Box<[AtomicU64]>,
    /// How many words at the start are known to have all their bits.
    full_words: AtomicU64,
}

impl Written {
    pub fn nothing(bytes: u64) -> Self {
        let bits = crate::zeroed(bytes.div_ceil(WORD) as usize);
        Self { all: false.into(), bytes, bits, full_words: 0.into() }
    }

    pub fn everything() -> Self {
        Self { all: true.into(), bytes: 0, bits: Box::default(), full_words: 0.into() }
    }

    #[inline]
    pub fn is_whole(&self) -> bool {
        self.all.load(Relaxed)
    }

    /// So many bytes at the start have all been written. It notices if that is all of them.
    pub fn prefix(&self) -> u64 {
        if self.is_whole() {
            return u64::MAX;
        }
        let known = self.full_words.load(Relaxed);
        let more = self.bits[known as usize..].iter().take_while(|it| it.load(Relaxed) == u64::MAX);
        let words = known + more.count() as u64;
        self.full_words.store(words, Relaxed);
        let rest = self.bits.get(words as usize).map_or(0, |it| it.load(Relaxed).trailing_ones());
        let bytes = words * WORD + u64::from(rest);
        if bytes >= self.bytes {
            self.all.store(true, Relaxed);
        }
        bytes
    }

    /// The words that hold a range's bits, each with its mask.
    #[inline]
    fn words(&self, range: Range<u64>) -> impl Iterator<Item = (&AtomicU64, u64)> {
        crate::word_masks(range).map(|(at, mask)| (&self.bits[at], mask))
    }

    #[inline]
    pub fn has_all(&self, range: Range<u64>) -> bool {
        self.is_whole() || self.words(range).all(|(word, mask)| word.load(Relaxed) & mask == mask)
    }

    pub fn has_any(&self, range: Range<u64>) -> bool {
        self.is_whole() || self.words(range).any(|(word, mask)| word.load(Relaxed) & mask != 0)
    }

    #[inline]
    pub fn mark(&self, range: Range<u64>) {
        if self.is_whole() {
            return;
        } else if range == (0..self.bytes) {
            return self.all.store(true, Relaxed);
        }
        for (word, mask) in self.words(range) {
            if mask == u64::MAX {
                word.store(mask, Relaxed);
            } else if word.load(Relaxed) & mask != mask {
                word.fetch_or(mask, Relaxed);
            }
        }
    }

    /// Marks the bytes from `start` on whose counterparts in `source` are marked.
    pub fn mark_like(&self, start: u64, source: &Self, range: Range<u64>) {
        let bytes = range.end - range.start;
        if source.has_all(range.clone()) {
            self.mark(start..start + bytes);
        } else if source.has_any(range.clone()) {
            let half = bytes / 2;
            self.mark_like(start, source, range.start..range.start + half);
            self.mark_like(start + half, source, range.start + half..range.end);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(written: &Written) -> Vec<u64> {
        (0..written.bytes).filter(|&byte| written.has_all(byte..byte + 1)).collect()
    }

    #[test]
    fn a_mark_covers_its_bytes_and_no_others() {
        let edges = [0, 1, 63, 64, 65, 127, 128, 199, 200];
        for (start, end) in edges.into_iter().flat_map(|start| edges.map(|end| (start, end))) {
            if start < end {
                let written = Written::nothing(200);
                written.mark(start..end);
                assert_eq!(marked(&written), Vec::from_iter(start..end));
                assert_eq!(written.has_any(0..1), start == 0);
                assert_eq!(written.has_all(0..200), (start, end) == (0, 200));
            }
        }
    }

    #[test]
    fn a_copy_keeps_the_holes() {
        let (source, target) = (Written::nothing(100), Written::nothing(100));
        [2..5, 66..68].into_iter().for_each(|range| source.mark(range));
        target.mark_like(10, &source, 3..90);
        assert_eq!(marked(&target), [10, 11, 73, 74]);
    }
}
