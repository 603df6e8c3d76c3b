//! Timing a region on both sides, where it runs often enough to be worth that.
//!
//! An estimate cannot know how long a loop over data is, or which cache holds an array. So the side
//! that is not in use gets a trial now and then, for a small share of the time, and the faster stays.

use std::cell::RefCell;
use std::time::Instant;

use super::interface::Region;

const SECONDS_PER_CYCLE: f64 = 1.0 / 3e9;
/// The side in use must have taken so many times as long as a trial would, the first time and later.
const FIRST_PATIENCE: f64 = 8.0;
const LATER_PATIENCE: f64 = 100.0;
/// A shorter call depends on what the last one left in the caches, so its trial has several.
const SHORT_SECONDS: f64 = 2e-3;
const SHORT_TRIAL_CALLS: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Host,
    Device,
}

/// What is known of a region's calls of about one size.
#[derive(Default)]
pub struct Trials {
    /// For each side, the seconds that an estimated cycle of the original loops takes.
    rates: [Option<f64>; 2],
    seconds_since_trial: f64,
    /// The side on trial, and the calls that it has left.
    trial: Option<(Side, u8)>,
}

/// Calls whose `cycles` are within a factor of four have their times compared.
pub fn size_class(cycles: f64) -> u32 {
    (cycles as u64).max(1).ilog(4)
}

impl Trials {
    /// `estimates` are the cycles of this call on each side.
    pub fn choose(&mut self, estimates: [f64; 2]) -> Side {
        if let Some((side, left @ 1..)) = &mut self.trial {
            *left -= 1;
            return *side;
        }
        self.trial = None;
        let measured = self.rates.map(|rate| Some(rate? * estimates[0]));
        let is_faster = match measured {
            [Some(host), Some(device)] => device < host,
            _ => estimates[1] < estimates[0],
        };
        let (usual, other) =
            if is_faster { (Side::Device, Side::Host) } else { (Side::Host, Side::Device) };
        let (seconds, patience) = match measured[other as usize] {
            Some(seconds) => (seconds, LATER_PATIENCE),
            None => (estimates[other as usize] * SECONDS_PER_CYCLE, FIRST_PATIENCE),
        };
        let calls = if seconds < SHORT_SECONDS { SHORT_TRIAL_CALLS } else { 1 };
        if self.seconds_since_trial < patience * seconds * f64::from(calls) {
            return usual;
        }
        (self.seconds_since_trial, self.rates[other as usize]) = (0.0, None);
        self.trial = Some((other, calls - 1));
        other
    }

    pub fn record(&mut self, side: Side, cycles: f64, seconds: f64) {
        self.seconds_since_trial += seconds;
        // A slow call is mostly one that something else disturbed.
        let (rate, known) = (seconds / cycles, &mut self.rates[side as usize]);
        *known = Some(known.map_or(rate, |known| rate.min(0.9 * known + 0.1 * rate)));
    }
}

/// A call that is being timed.
pub struct Timing {
    region: &'static Region,
    cycles: f64,
    start: Instant,
}

thread_local! {
    /// The calls that the host is running. One may call a helper that has another.
    static ON_HOST: RefCell<Vec<Timing>> = const { RefCell::new(Vec::new()) };
}

impl Timing {
    pub fn start(region: &'static Region, cycles: f64) -> Self {
        Self { region, cycles, start: Instant::now() }
    }

    pub fn end(&self, side: Side) {
        let (seconds, mut state) =
            (self.start.elapsed().as_secs_f64(), self.region.state.get().lock());
        state.trials.entry(size_class(self.cycles)).or_default().record(side, self.cycles, seconds);
    }

    pub fn leave_to_host(self) {
        ON_HOST.with_borrow_mut(|all| {
            all.retain(|it| !std::ptr::eq(it.region, self.region));
            all.push(self);
        });
    }

    pub fn end_on_host(region: &Region) {
        if let Some(timing) =
            ON_HOST.with_borrow_mut(|all| all.pop_if(|it| std::ptr::eq(it.region, region)))
        {
            timing.end(Side::Host);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds that a thousand calls take, where the estimates favour the device.
    fn total(host: f64, device: f64) -> f64 {
        let mut trials = Trials::default();
        let call = |_| {
            let side = trials.choose([3e7, 1e7]);
            let seconds = [host, device][side as usize];
            trials.record(side, 3e7, seconds);
            seconds
        };
        (0..1000).map(call).sum()
    }

    #[test]
    fn the_faster_side_stays_whatever_was_estimated() {
        assert!(total(0.01, 0.08) < 1.03 * 10.0);
        assert!(total(0.01, 0.002) < 1.03 * 2.0);
    }
}
