//! Which segments of a launch's blocks happen before which others.
//!
//! A block *releases* its segments by a fence and then a strong write, and whoever reads that word
//! *acquires* them. A vector clock would grow with the grid. So releases are numbered, and a thread
//! knows only the latest that it has heard of, and the words that it came by. That may take two
//! segments for ordered when they are not, but never the reverse.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

/// Words of memory share this many channels.
const CHANNELS: usize = 61;
/// A block's earlier releases are taken for one.
const MOST_STEPS: usize = 16;

#[derive(Clone, Copy, Default)]
pub struct Knowledge {
    release: u64,
    /// A bit for each.
    channels: u64,
}

pub struct Signals {
    channels: [[AtomicU64; 2]; CHANNELS],
    releases: Mutex<Releases>,
}

#[derive(Default)]
struct Releases {
    count: u64,
    by_block: FxHashMap<[u32; 3], Released>,
}

#[derive(Default)]
struct Released {
    /// The last segment that each release covers, and its number.
    steps: Vec<(u64, u64)>,
    channels: u64,
}

impl Knowledge {
    pub fn is_some(self) -> bool {
        self.release != 0
    }

    pub fn join(self, other: Self) -> Self {
        Self { release: self.release.max(other.release), channels: self.channels | other.channels }
    }
}

/// The bit of the channel that a word has.
pub fn channel(address: u64) -> u64 {
    1 << (address / 4 % CHANNELS as u64)
}

impl Signals {
    pub fn new() -> Self {
        Self { channels: std::array::from_fn(|_| Default::default()), releases: Mutex::default() }
    }

    /// Passes on what a block knows, and its segments up to the last that a fence followed.
    pub fn release(
        &self,
        channels: u64,
        mut known: Knowledge,
        block: [u32; 3],
        fenced: Option<u64>,
    ) {
        if let Some(segment) = fenced {
            let Releases { count, by_block } = &mut *self.releases.lock();
            let Released { steps, channels: used } = by_block.entry(block).or_default();
            *count += 1;
            *used |= channels;
            if steps.last().is_none_or(|&(last, _)| last < segment) {
                steps.push((segment, *count));
            }
            if steps.len() > MOST_STEPS {
                steps[0].0 = steps.remove(1).0;
            }
            known = known.join(Knowledge { release: *count, channels });
        }
        for [release, passed] in crate::each_lane(channels).map(|it| &self.channels[it]) {
            if known.release != 0 {
                passed.fetch_or(known.channels, SeqCst);
                release.fetch_max(known.release, SeqCst);
            }
        }
    }

    pub fn acquire(&self, channels: u64) -> Knowledge {
        let each = crate::each_lane(channels)
            .map(|it| self.channels[it].each_ref().map(|it| it.load(SeqCst)));
        each.map(|[release, channels]| Knowledge { release, channels })
            .fold(Knowledge::default(), Knowledge::join)
    }

    pub fn precedes(&self, block: [u32; 3], segment: u64, known: Knowledge) -> bool {
        known.release != 0
            && self.releases.lock().by_block.get(&block).is_some_and(|it| {
                let first = it.steps.iter().find(|&&(last, _)| segment <= last);
                it.channels & known.channels != 0 && first.is_some_and(|it| it.1 <= known.release)
            })
    }
}
