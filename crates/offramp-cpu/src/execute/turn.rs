//! How much of a job a thread claims at a time.

use std::ops::Range;
use std::time::{Duration, Instant};

use crate::job::{Job, Work};
use crate::pool::Pool;

/// Each chunk starts its streams of memory anew, and the CPU takes a while to follow them.
const CHUNK: Duration = Duration::from_micros(500);
/// After this long a thread looks whether other queues have work.
const TURN: Duration = Duration::from_millis(1);
/// A job that should take less than this is done by those who are awake.
const WORTH_WAKING: Duration = Duration::from_micros(30);
/// Each thread that joins wakes this many more, so that a large pool wakes as a tree.
const RECRUITS: usize = 2;

/// One thread's stretch of work on one job.
pub struct Turn<'a> {
    pool: &'a Pool,
    job: &'a Job,
    start: Instant,
    /// When the last chunk was claimed, and its size.
    last: (Instant, u64),
    size: u64,
    claimed: u64,
    had_first_item: bool,
}

impl<'a> Turn<'a> {
    pub fn new(pool: &'a Pool, job: &'a Job) -> Self {
        let size = job.cost.map_or(1, |cost| fitting(job.items, cost));
        let start = Instant::now();
        Self { pool, job, start, last: (start, 0), size, claimed: 0, had_first_item: false }
    }

    /// Claims up to `most` items, unless none are left or the turn is over.
    pub fn claim(&mut self, most: u64) -> Option<Range<u64>> {
        let unclaimed = self.job.unclaimed();
        if unclaimed == 0 {
            return None;
        }
        if self.claimed > 0 && !self.job.is_brief() {
            let (now, (then, count)) = (Instant::now(), self.last);
            if now - self.start > TURN {
                return None;
            }
            // The size grows slowly, since a few quick items say little about the rest.
            self.size = fitting(count, now - then).min(self.size.max(4 * count));
            self.last.0 = now;
        }
        let share = if self.job.is_brief() {
            // The other half is for a worker to find, should the job not be brief after all.
            self.job.items.div_ceil(2)
        } else {
            // Near the end, chunks shrink so that nobody is left with a large one.
            unclaimed.div_ceil(2 * self.pool.workers() as u64)
        };
        let items = self.job.claim(self.size.min(most).min(share));
        if items.is_empty() {
            return None;
        }
        if self.claimed == 0 && items.end < self.job.items {
            self.recruit(self.job.items - items.end);
        }
        self.had_first_item |= items.start == 0;
        self.last.1 = items.end - items.start;
        self.claimed += self.last.1;
        Some(items)
    }

    /// How many items this turn has claimed.
    pub fn claimed(&self) -> u64 {
        self.claimed
    }

    fn recruit(&mut self, unclaimed: u64) {
        if self.job.cost.is_none_or(|cost| cost >= WORTH_WAKING) {
            self.pool.notify(RECRUITS.min(unclaimed as usize));
        } else if !self.pool.remind() {
            return;
        }
        // Counted as the kernel's time, a wake-up would make the next launch seem worth another.
        self.start = Instant::now();
        self.last.0 = self.start;
    }

    /// Ends the turn. One thread of each launch tells the kernel's later launches what to expect.
    pub fn end(self) {
        if let (true, Work::Launch(grid)) = (self.had_first_item, &self.job.work) {
            grid.code.estimate.note(self.claimed, self.start.elapsed());
        }
    }
}

/// How many items fit in a chunk, if `items` take `time`.
fn fitting(items: u64, time: Duration) -> u64 {
    let fitting = items as f32 * CHUNK.div_duration_f32(time);
    (fitting as u64).clamp(1, u32::MAX.into())
}
