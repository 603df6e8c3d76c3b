//! How much of a job a thread claims at a time.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::Place;
use crate::job::{Counter, Homes, Job, Unclaimed, Work};
use crate::trap;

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
    place: Place<'a>,
    job: &'a Job,
    start: Instant,
    /// When the last chunk was claimed, and its size.
    last: (Instant, u64),
    size: u64,
    claimed: u64,
    had_first_item: bool,
}

impl<'a> Turn<'a> {
    pub fn new(place: Place<'a>, job: &'a Job) -> Self {
        let size = job.cost.map_or(1, |cost| fitting(job.items, cost));
        let start = Instant::now();
        Self { place, job, start, last: (start, 0), size, claimed: 0, had_first_item: false }
    }

    /// Claims up to `most` items, unless none are left or the turn is over.
    pub fn claim(&mut self, most: u64) -> Option<Range<u64>> {
        let job = self.job;
        let items = match &job.unclaimed {
            Unclaimed::InOrder(counter) => self.claim_in_order(counter, most),
            Unclaimed::AtHome(homes) => self.claim_at_home(homes, most),
        }?;
        self.had_first_item |= items.start == 0;
        self.last.1 = items.end - items.start;
        self.claimed += self.last.1;
        Some(items)
    }

    fn claim_in_order(&mut self, counter: &Counter, most: u64) -> Option<Range<u64>> {
        let unclaimed = counter.left();
        if unclaimed == 0 {
            return None;
        }
        let share = if self.job.is_brief() {
            // The other half is for a worker to find, should the job not be brief after all.
            self.job.items.div_ceil(2)
        } else if self.time_last_chunk() > TURN {
            return None;
        } else {
            // Near the end, chunks shrink so that nobody is left with a large one.
            unclaimed.div_ceil(2 * self.place.device.pool.workers() as u64)
        };
        let items = counter.claim(self.size.min(most).min(share))?;
        if self.claimed == 0 && items.end < self.job.items {
            self.recruit(RECRUITS.min((self.job.items - items.end) as usize));
        }
        Some(items)
    }

    fn claim_at_home(&mut self, homes: &Homes, most: u64) -> Option<Range<u64>> {
        let Place { device, slot, is_stand_in } = self.place;
        if self.time_last_chunk() > TURN {
            // A new turn writes to words that all workers share, so it needs a reason.
            if is_stand_in || device.pool.has_several_jobs() {
                return None;
            }
            if let Work::Launch(_) = self.job.work {
                trap::verify_handlers();
            }
        }
        let most = self.size.min(most);
        // A stand-in shares its slot, and two threads must not refill one range.
        let items = if is_stand_in {
            homes.claim_anywhere(most)?
        } else if let Some(items) = homes.claim(slot, most) {
            items
        } else {
            let items = homes.steal(slot, most)?;
            // Others may have left while the stolen items were in no range.
            if self.claimed > 0 && !homes.is_empty() {
                self.call(1);
            }
            items
        };
        if self.claimed == 0 && !homes.is_empty() {
            self.recruit(RECRUITS);
        }
        Some(items)
    }

    /// Sizes the next chunk by the time that the last took, and tells how long the turn has lasted.
    fn time_last_chunk(&mut self) -> Duration {
        if self.claimed == 0 {
            return Duration::ZERO;
        }
        let (now, (then, count)) = (Instant::now(), self.last);
        // The size grows slowly, since a few quick items say little about the rest.
        self.size = fitting(count, now - then).min(self.size.max(4 * count));
        self.last.0 = now;
        now - self.start
    }

    /// How many items this turn has claimed.
    pub fn claimed(&self) -> u64 {
        self.claimed
    }

    fn recruit(&mut self, count: usize) {
        if self.call(count) {
            // Counted as the kernel's time, a wake-up would make the next launch seem worth one.
            self.start = Instant::now();
            self.last.0 = self.start;
        }
    }

    /// Gets others to join as urgently as the job deserves, and tells whether that took time.
    fn call(&self, count: usize) -> bool {
        let pool = &self.place.device.pool;
        if self.job.cost.is_some_and(|cost| cost < WORTH_WAKING) {
            return pool.remind();
        }
        pool.notify(count);
        true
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
