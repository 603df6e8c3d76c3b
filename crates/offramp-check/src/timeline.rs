//! Which launches and copies are ordered before which others.
//!
//! Each is a [`Work`], numbered as it starts. A queue's work follows its earlier work, the events that it
//! waited for, and all that the host had waited for when it gave the work.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use parking_lot::{Mutex, RwLock};

use crate::shadow::Past;
use crate::{CheckedKernel, segments};

/// Older work is taken to be over.
const REMEMBERED: usize = 4096;

/// By number.
static HISTORY: RwLock<VecDeque<Arc<Work>>> = RwLock::new(VecDeque::new());
static HOST: Mutex<Clock> = Mutex::new(Clock { floor: 0, latest: Vec::new() });
static TIMELINES: AtomicUsize = AtomicUsize::new(0);

/// A set of work that is known to be over.
#[derive(Clone, Default)]
pub struct Clock {
    /// All before this number is.
    floor: u64,
    latest: Vec<Point>,
}

/// A queue's work, up to a number.
#[derive(Clone, Copy)]
pub(crate) struct Point {
    pub queue: u64,
    pub number: u64,
}

/// The order of one queue.
pub struct Timeline {
    queue: u64,
    clock: Mutex<Clock>,
}

/// A launch, a copy or the like that has started.
pub struct Work {
    pub(crate) point: Point,
    pub(crate) actor: Actor,
    pub(crate) clock: Clock,
    /// Where the host's clock stood.
    forgotten: u64,
    /// Whether there is no other queue, whose work it could race with.
    pub(crate) is_alone: bool,
}

pub(crate) enum Actor {
    Kernel(Arc<CheckedKernel>),
    /// Such as `a copy`.
    Call(String),
}

impl Clock {
    /// What the host knows now.
    pub fn of_host() -> Self {
        HOST.lock().clone()
    }

    /// All work that has started.
    pub(crate) fn of_everything() -> Self {
        Self { floor: segments::next_number(), latest: Vec::new() }
    }

    /// Notes that the host has come to know this.
    pub fn tell_host(&self) {
        let mut host = HOST.lock();
        host.join(self);
        host.raise_floor(&HISTORY.read());
    }

    /// Whether the host knows all this already.
    pub fn is_known_to_host(&self) -> bool {
        let host = HOST.lock();
        self.floor <= host.floor && self.latest.iter().all(|&it| host.covers(it))
    }

    pub(crate) fn covers(&self, Point { queue, number }: Point) -> bool {
        number < self.floor || self.latest.iter().any(|it| it.queue == queue && it.number >= number)
    }

    fn join(&mut self, other: &Self) {
        self.floor = self.floor.max(other.floor);
        other.latest.iter().for_each(|&point| point.add_to(&mut self.latest));
    }

    /// Keeps the clock short.
    fn raise_floor(&mut self, history: &VecDeque<Arc<Work>>) {
        let rest = history.range(history.partition_point(|it| it.point.number < self.floor)..);
        let open = rest.map(|it| it.point).find(|&it| !self.covers(it)).map(|it| it.number);
        let floor = open.or(history.back().map(|it| it.point.number + 1)).unwrap_or(0);
        self.floor = self.floor.max(floor);
        self.latest.retain(|it| it.number >= floor);
    }
}

impl Point {
    /// The list has one point for each queue.
    pub fn add_to(self, points: &mut Vec<Self>) {
        match points.iter_mut().find(|it| it.queue == self.queue) {
            Some(known) => known.number = known.number.max(self.number),
            None => points.push(self),
        }
    }
}

impl Timeline {
    /// That of a new queue.
    pub fn new() -> Arc<Self> {
        static QUEUES: AtomicU64 = AtomicU64::new(0);
        TIMELINES.fetch_add(1, Relaxed);
        Arc::new(Self { queue: QUEUES.fetch_add(1, Relaxed), clock: Mutex::default() })
    }

    /// What is over once the work that has started is.
    pub fn clock(&self) -> Clock {
        self.clock.lock().clone()
    }

    /// Makes its later work follow a clock.
    pub fn follow(&self, clock: &Clock) {
        self.clock.lock().join(clock);
    }

    /// Notes the start of a call, such as `a copy`, that the host made when it knew so much.
    pub fn start_call(&self, host: &Clock, name: &str) -> Arc<Work> {
        let work = self.start(host, Actor::Call(name.into()));
        segments::open(work.point.number, segments::Segment::of(&work, [0; 3], 0));
        work
    }

    pub(crate) fn start(&self, host: &Clock, actor: Actor) -> Arc<Work> {
        let (mut clock, mut history) = (self.clock.lock(), HISTORY.write());
        let point = Point { queue: self.queue, number: segments::reserve(1).start };
        clock.join(host);
        if history.len() == REMEMBERED {
            history.pop_front();
        }
        clock.raise_floor(&history);
        let is_first_open = history.back().is_none_or(|it| it.point.number < clock.floor);
        if is_first_open {
            clock.floor = point.number;
        }
        let is_alone = is_first_open && TIMELINES.load(Relaxed) == 1;
        let forgotten = if is_alone { point.number } else { host.floor.max(1) };
        let work = Arc::new(Work { point, actor, clock: clock.clone(), forgotten, is_alone });
        point.add_to(&mut clock.latest);
        history.push_back(work.clone());
        work
    }
}

impl Drop for Timeline {
    fn drop(&mut self) {
        TIMELINES.fetch_sub(1, Relaxed);
    }
}

impl Work {
    pub(crate) fn past(&self) -> Past {
        Past { forgotten: self.forgotten, horizon: self.clock.floor, ..Past::default() }
    }

    /// The other work with this number, unless that is over for this one.
    pub(crate) fn rival(&self, number: u64) -> Option<Arc<Self>> {
        let history = HISTORY.read();
        let other = &history[history.binary_search_by_key(&number, |it| it.point.number).ok()?];
        (number != self.point.number && !self.clock.covers(other.point)).then(|| other.clone())
    }

    /// Notes that the host may hear from it by other means than waiting.
    pub(crate) fn tell_host(&self) {
        let mut clock = self.clock.clone();
        self.point.add_to(&mut clock.latest);
        clock.tell_host();
    }

    /// Such as ``kernel `fill` ``.
    pub(crate) fn name(&self) -> String {
        match &self.actor {
            Actor::Kernel(kernel) => format!("kernel `{}`", kernel.short_name()),
            Actor::Call(name) => name.clone(),
        }
    }
}
