//! Waiting briefly without sleeping.

use std::time::{Duration, Instant};

/// A few times what a wake-up costs.
const LONG: Duration = Duration::from_micros(50);
/// About what an answer from a running thread takes.
const SHORT: Duration = Duration::from_micros(2);
/// A thread whose spins keep failing makes only one in this many a long one.
const RETRY: u32 = 32;

/// One thread's experience of spinning.
///
/// On a loaded machine the thread that it waits for may be waiting for this very core. Then every
/// spin fails, and delays the answer by its whole length.
#[derive(Default)]
pub struct Spinner {
    failures: u32,
}

impl Spinner {
    /// Spins until `done`, or gives up.
    pub fn until(&mut self, done: impl Fn() -> bool) -> bool {
        let hopeful = self.failures < 2 || self.failures.is_multiple_of(RETRY);
        let deadline = Instant::now() + if hopeful { LONG } else { SHORT };
        loop {
            for _ in 0..8 {
                if done() {
                    self.failures = 0;
                    return true;
                }
                std::hint::spin_loop();
            }
            if Instant::now() > deadline {
                self.failures = self.failures.wrapping_add(1);
                return false;
            }
        }
    }
}
