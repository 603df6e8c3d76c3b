//! What a launch costs in writes to shared words. The count is of the whole process, so this is the
//! only unit test that starts workers.

#[allow(dead_code)]
#[path = "../../tests/device/harness.rs"]
mod harness;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use harness::{Device, Kind, eventually};

use crate::tally::SHARED_WRITES;

/// The writes for one launch in which every slot takes part.
fn writes(workers: usize, blocks: u32) -> u64 {
    let has_joined = Vec::from_iter((0..workers).map(|_| AtomicBool::new(false)));
    let device = Device::new(workers);
    let before = SHARED_WRITES.load(SeqCst);
    let outcome = device.run(Kind::Phases.shape(blocks, 1), |kernel| {
        let own = &has_joined[kernel.with_block(|block| block.multiprocessor) as usize];
        if !own.load(Relaxed) {
            own.store(true, SeqCst);
            eventually(|| has_joined.iter().all(|other| other.load(SeqCst)));
        }
    });
    assert_eq!(outcome, Ok(()));
    SHARED_WRITES.load(SeqCst) - before
}

#[test]
fn shared_writes_grow_with_the_workers_and_not_with_the_blocks() {
    // Waking, joining and leaving take about 30. A steal takes 2, and each worker may need one for
    // each time that the longest range halves.
    const MOST_FOR_EACH_WORKER: u64 = 100;
    for workers in [2, 8, 32] {
        // Lost races add a few, so the best of three counts.
        let best = |blocks| (0..3).map(|_| writes(workers, blocks)).min().unwrap();
        let counts = [1 << 12, 1 << 18, 1 << 24].map(best);
        println!("{workers} workers: {counts:?}");
        let allowed = workers as u64..=MOST_FOR_EACH_WORKER * workers as u64;
        assert!(counts.iter().all(|it| allowed.contains(it)), "{counts:?} on {workers} workers");
    }
}
