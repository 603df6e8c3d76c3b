//! Which of a block's accesses happen before which others.
//!
//! One counter stamps them all, and ticks whenever threads synchronise. A barrier of the whole block
//! orders all that came before it, and so does a meeting of a whole warp for that warp. Those are the
//! usual cases, and cost one comparison. Anything finer gives the threads involved a vector clock, until the next such barrier.

use std::rc::Rc;

use offramp_abi::check::{Access, AccessKind};
use offramp_abi::kernel::MAX_WARPS;

use crate::shadow::Past;
use crate::signals::channel;
use crate::{each_lane, low_bits};

const BARRIERS: usize = 16;
/// Words of memory share this many channels. Two that share one can hide a race, but not invent one.
const WORDS: usize = 251;

/// For each thread, the time before which its accesses are known to be over.
type Clock = Option<Rc<Vec<u64>>>;

/// A barrier or a word of memory, through which threads learn of each other's work.
#[derive(Clone, Copy)]
pub struct Channel(usize);

pub struct Order {
    warp_size: usize,
    now: u64,
    last_barrier: u64,
    /// When each warp last met as a whole.
    last_meetings: [u64; MAX_WARPS],
    threads: Vec<Clock>,
    channels: Vec<Clock>,
    has_clocks: bool,
    /// For each warp, lanes that would learn nothing by meeting each other.
    agreed: [u64; MAX_WARPS],
    /// The warps that have anything to pass on.
    informed: u32,
    /// The word that each thread has last read by a strong access.
    observed: Vec<u64>,
    /// The [channels](channel) of all such words, and of those read before threads last met.
    observed_by_any: u64,
    observed_by_all: u64,
}

impl Order {
    pub fn new(threads: usize, warp_size: usize) -> Self {
        Self {
            warp_size,
            now: 0,
            last_barrier: 0,
            last_meetings: [0; MAX_WARPS],
            threads: vec![None; threads],
            channels: Vec::new(),
            has_clocks: false,
            agreed: [u64::MAX; MAX_WARPS],
            informed: 0,
            observed: vec![0; threads],
            observed_by_any: 0,
            observed_by_all: 0,
        }
    }

    pub fn word(address: u64) -> Channel {
        Channel(BARRIERS + (address / 4) as usize % WORDS)
    }

    pub fn numbered_barrier(number: u64) -> Channel {
        Channel(number as usize % BARRIERS)
    }

    #[inline]
    pub fn now(&self) -> u64 {
        self.now
    }

    /// All accesses before this time are over, for every thread.
    #[inline]
    pub fn last_barrier(&self) -> u64 {
        self.last_barrier
    }

    /// What a warp can tell of stamps whose moments are these times.
    #[inline]
    pub fn past(&self, warp: usize) -> Past {
        let (barrier, meeting) = (self.last_barrier, self.last_meetings[warp]);
        let warp = self.threads_of(warp);
        Past {
            forgotten: barrier,
            horizon: barrier,
            own: barrier..u64::MAX,
            barrier,
            meeting,
            warp,
        }
    }

    /// Notes that a warp has left a stamp, or learnt of an access.
    #[inline]
    pub fn inform(&mut self, warp: usize) {
        self.agreed[warp] = 0;
        self.informed |= 1 << warp;
    }

    /// Whether what `other` did at `time` happens before what `thread` does now.
    #[inline]
    pub fn precedes(&self, other: usize, time: u64, thread: usize) -> bool {
        time < self.last_barrier
            || other == thread
            || other / self.warp_size == thread / self.warp_size
                && time < self.last_meetings[thread / self.warp_size]
            || self.threads[thread].as_ref().is_some_and(|clock| time < clock[other])
    }

    pub fn start_block(&mut self) {
        if std::mem::take(&mut self.observed_by_any) != 0 {
            self.observed.fill(0);
        }
        self.barrier();
    }

    #[inline]
    pub fn observe(&mut self, thread: usize, address: u64) {
        self.observed[thread] = address;
        self.observed_by_any |= channel(address);
    }

    /// Whether a thread may know of an earlier strong write from the value that it left. In PTX's model that
    /// needs no fence, so whoever finds a counter full may reset it by a plain store.
    pub fn has_observed(&self, earlier: &Access, thread: usize, address: u64) -> bool {
        earlier.is_strong
            && earlier.kind != AccessKind::Read
            && (self.observed[thread] == address || self.observed_by_all & channel(address) != 0)
    }

    pub fn barrier(&mut self) {
        self.now += 1;
        (self.last_barrier, self.observed_by_all) = (self.now, self.observed_by_any);
        if std::mem::take(&mut self.informed) != 0 {
            self.agreed = [u64::MAX; MAX_WARPS];
        }
        if std::mem::take(&mut self.has_clocks) {
            self.threads.fill(None);
            self.channels.clear();
        }
    }

    /// Some lanes of a warp wait for each other.
    pub fn meet(&mut self, warp: usize, lanes: u64) {
        let lanes = lanes & low_bits(self.threads_of(warp).len());
        self.observed_by_all = self.observed_by_any;
        if lanes & !self.agreed[warp] == 0 {
            return;
        }
        self.agreed[warp] = lanes;
        let first = warp * self.warp_size;
        let warp_threads = self.threads_of(warp);
        if lanes.count_ones() as usize == warp_threads.len()
            && (!self.has_clocks || self.threads[warp_threads].iter().all(Option::is_none))
        {
            self.now += 1;
            self.last_meetings[warp] = self.now;
            return;
        }
        let threads = || each_lane(lanes).map(|lane| first + lane);
        let mut common = None;
        threads().for_each(|thread| join(&mut common, &self.threads[thread].take()));
        self.advance(&mut common, threads());
        threads().for_each(|thread| self.threads[thread].clone_from(&common));
    }

    pub fn release(&mut self, thread: usize, Channel(channel): Channel) {
        if self.informed & 1 << (thread / self.warp_size) != 0 {
            self.channels.resize(BARRIERS + WORDS, None);
            let mut clock = self.channels[channel].take();
            join(&mut clock, &self.threads[thread]);
            self.advance(&mut clock, [thread]);
            let warp = thread / self.warp_size;
            if let Some(times) = clock.as_mut().map(Rc::make_mut) {
                times[self.threads_of(warp)]
                    .iter_mut()
                    .for_each(|it| *it = self.last_meetings[warp].max(*it));
            }
            self.channels[channel] = clock;
        }
    }

    pub fn acquire(&mut self, thread: usize, Channel(channel): Channel) {
        if let Some(clock @ Some(_)) = self.channels.get(channel) {
            join(&mut self.threads[thread], clock);
            self.inform(thread / self.warp_size);
        }
    }

    fn threads_of(&self, warp: usize) -> std::ops::Range<usize> {
        warp * self.warp_size..self.threads.len().min((warp + 1) * self.warp_size)
    }

    /// Makes a clock cover all that these threads have done so far.
    fn advance(&mut self, clock: &mut Clock, threads: impl IntoIterator<Item = usize>) {
        self.now += 1;
        self.has_clocks = true;
        let times = Rc::make_mut(clock.get_or_insert_with(|| vec![0; self.threads.len()].into()));
        threads.into_iter().for_each(|thread| times[thread] = self.now);
    }
}

fn join(clock: &mut Clock, other: &Clock) {
    match (clock, other) {
        (Some(own), Some(other)) if !Rc::ptr_eq(own, other) => {
            Rc::make_mut(own).iter_mut().zip(&**other).for_each(|(a, &b)| *a = b.max(*a));
        }
        (clock @ None, _) => clock.clone_from(other),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives the time of an access.
    fn access(order: &mut Order, thread: usize) -> u64 {
        order.inform(thread / 32);
        order.now()
    }

    #[test]
    fn order_passes_from_hand_to_hand_and_no_further() {
        let (order, flag) = (&mut Order::new(96, 32), Order::word(64));
        let early = access(order, 0);
        order.meet(0, 0b011);
        order.release(1, flag);
        let late = access(order, 0);
        order.acquire(32, flag);
        order.acquire(64, Order::word(68));
        order.meet(1, 0b101);
        let seeing = |order: &Order, time| {
            Vec::from_iter((1..96).filter(|&thread| order.precedes(0, time, thread)))
        };
        assert_eq!(seeing(order, early), [1, 32, 34]);
        assert_eq!(seeing(order, late), [0; 0]);
        order.barrier();
        assert_eq!(seeing(order, late).len(), 95);
    }
}
