//! One time line for the host and its devices.

use std::sync::Arc;
use std::time::Duration;

use offramp_backend::{Backend, Event, Queue, Result};

/// Drivers give a distance as a `float`, which at this one still resolves a tenth of a microsecond.
const MAX_DISTANCE: Duration = Duration::from_secs(1);
/// The first events of a queue are slow, which blurs when they were reached.
const ATTEMPTS: usize = 3;

/// The time on a clock that all processes share.
pub fn now() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: this only fills `time`. Unlike rustix's call, it works under valgrind.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Tells when a device reached its events, by their distance from one whose time is known.
pub struct Clock {
    event: Arc<dyn Event>,
    time: Duration,
}

impl Clock {
    pub fn new(backend: &dyn Backend) -> Option<Self> {
        let queue = backend.create_queue().ok()?;
        let attempts = (0..ATTEMPTS).filter_map(|_| Self::attempt(&*queue).ok());
        attempts.min_by_key(|&(doubt, _)| doubt).map(|(_, clock)| clock)
    }

    fn attempt(queue: &dyn Queue) -> Result<(Duration, Self)> {
        let before = now();
        let event = queue.record(true)?;
        queue.synchronize()?;
        let doubt = (now() - before) / 2;
        Ok((doubt, Self { event, time: before + doubt }))
    }

    /// When `event` was reached, if it was, and if the device will still say.
    pub fn time_of(&mut self, event: &Arc<dyn Event>) -> Option<Duration> {
        let Some(distance) = event.duration_since(&*self.event).ok()? else {
            return self.time.checked_sub(self.event.duration_since(&**event).ok()??);
        };
        let time = self.time + distance;
        if distance > MAX_DISTANCE {
            *self = Self { event: event.clone(), time };
        }
        Some(time)
    }
}
