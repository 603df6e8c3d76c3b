//! An operation that has started, cut into items that any thread may claim: the blocks of a
//! launch, the pieces of a copy or fill, or the items of a library's call.

mod counter;
mod homes;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub use counter::Counter;
pub use homes::Homes;
use offramp_backend::native::Native;
use offramp_check::CheckedLaunch;
use smallvec::SmallVec;

use crate::execute::Memcpy;
use crate::module::Code;
use crate::pool::Stall;
use crate::queue::QueueState;
use crate::tally::shared_writes;

/// Work that should take less than this is not worth a thread's wake-up.
const BRIEF: Duration = Duration::from_micros(5);
/// A job of unknown cost with fewer items than this for each worker may well be brief.
const FEW_ITEMS: u64 = 32;

pub struct Job {
    pub work: Work,
    /// The queue that it holds up.
    pub queue: Arc<QueueState>,
    /// How many of that queue's operations are complete once this one is.
    pub ticket: u64,
    /// How long it should take one thread, if that can be guessed.
    pub cost: Option<Duration>,
    pub items: u64,
    pub unclaimed: Unclaimed,
    unfinished: AtomicU64,
}

pub enum Unclaimed {
    InOrder(Counter),
    AtHome(Homes),
}

pub enum Work {
    Launch(Grid),
    Move(Memcpy),
    /// The stage with this number.
    Native(Arc<Native>, usize),
}

/// A launch.
pub struct Grid {
    pub code: Arc<Code>,
    /// No other launch of this process has the same.
    pub id: u64,
    pub size: [u32; 3],
    pub dynamic_shared_bytes: u32,
    /// The stack that each thread needs.
    pub stack_bytes: usize,
    pub arguments: SmallVec<[u8; 64]>,
    /// Only a cooperative launch has one.
    pub workspace: Option<Box<Workspace>>,
    pub stall: Stall,
    /// Under the checker, this is set just before it starts.
    pub checked: Option<Arc<OnceLock<Arc<CheckedLaunch>>>>,
    /// The same launch with the code that has replaced its quick code.
    pub successor: OnceLock<Box<Grid>>,
}

impl Grid {
    /// The launch with the best code there is now, for blocks that have yet to start.
    pub fn latest(&self) -> &Self {
        // Who may take a job depends on whether it suspends, so that must not begin half way.
        let fits = |better: &&Arc<Code>| {
            self.workspace.is_none() && (self.code.suspends() || !better.suspends())
        };
        let Some(better) = self.code.better.get().filter(fits) else { return self };
        self.successor.get_or_init(|| {
            Box::new(Self {
                code: better.clone(),
                stack_bytes: self.stack_bytes.saturating_add(better.local_bytes),
                arguments: self.arguments.clone(),
                workspace: None,
                stall: Stall::default(),
                checked: self.checked.clone(),
                successor: OnceLock::new(),
                ..*self
            })
        })
    }
}

#[derive(Default)]
#[repr(align(64))]
pub struct Workspace(pub [AtomicU64; 8]);

impl Job {
    /// The ticket is filled in when the job is queued.
    pub fn new(work: Work, queue: Arc<QueueState>) -> Self {
        let (items, cost) = match &work {
            Work::Launch(grid) => {
                let blocks = grid.size.iter().map(|&size| u64::from(size)).product();
                let may_wait = grid.workspace.is_some() || grid.code.spins.load(Relaxed);
                (blocks, grid.code.estimate.of(blocks).filter(|_| !may_wait))
            }
            Work::Move(memcpy) => (memcpy.pieces(), Some(memcpy.cost())),
            Work::Native(native, at) => (native.stages[*at].items, Some(native.stages[*at].cost)),
        };
        let unclaimed = Unclaimed::InOrder(Counter::new(items));
        Self { work, queue, ticket: 0, cost, items, unclaimed, unfinished: items.into() }
    }

    /// Whether it may start in several places at once, and is large enough for that to pay.
    pub fn suits_homes(&self, workers: usize) -> bool {
        let least = workers as u64 * if self.cost.is_some() { 1 } else { FEW_ITEMS };
        workers > 1 && self.items >= least && !self.is_brief() && !self.needs_order()
    }

    /// A block that polls may wait for any earlier one, and only so many can be parked. What blocks
    /// print, and what the checker finds, is read in the order in which it happens.
    fn needs_order(&self) -> bool {
        let Work::Launch(Grid { code, workspace, .. }) = &self.work else { return false };
        code.suspends() || workspace.is_some() || code.calls_host || code.checked.is_some()
    }

    /// Gives each worker a home range, before any item is claimed.
    pub fn divide(&mut self, workers: usize) {
        if let Some(homes) = Homes::new(self.items, workers) {
            self.unclaimed = Unclaimed::AtHome(homes);
        }
    }

    /// Whether its items may wait for each other, or for anything else.
    pub fn suspends(&self) -> bool {
        matches!(&self.work, Work::Launch(grid) if grid.code.suspends())
    }

    /// Whether it is best left to the thread that will wait for it.
    pub fn is_brief(&self) -> bool {
        self.cost.is_some_and(|cost| cost < BRIEF) && !self.suspends()
    }

    pub fn has_unclaimed(&self) -> bool {
        match &self.unclaimed {
            Unclaimed::InOrder(counter) => counter.left() > 0,
            Unclaimed::AtHome(homes) => !homes.is_empty(),
        }
    }

    /// Claims all that are left, and says how many.
    pub fn claim_rest(&self) -> u64 {
        match &self.unclaimed {
            Unclaimed::InOrder(counter) => counter.claim_rest(),
            Unclaimed::AtHome(homes) => homes.claim_rest(),
        }
    }

    /// Counts claimed items as done. Tells the caller who finished the last, and only that one,
    /// who then sees all that the others wrote.
    pub fn finish(&self, count: u64) -> bool {
        shared_writes(count.min(1));
        count > 0 && self.unfinished.fetch_sub(count, AcqRel) == count
    }
}

/// How long one item takes, in picoseconds, or zero if that is not known. It only tunes who is
/// woken and how much is claimed at a time.
#[derive(Default)]
pub struct Estimate(AtomicU64);

impl Estimate {
    pub fn note(&self, items: u64, time: Duration) {
        self.0.store(((time.as_nanos() as f64 * 1e3 / items as f64) as u64).max(1), Relaxed);
    }

    fn of(&self, items: u64) -> Option<Duration> {
        let picoseconds = self.0.load(Relaxed);
        (picoseconds != 0).then(|| Duration::from_nanos(picoseconds.saturating_mul(items) / 1000))
    }
}
