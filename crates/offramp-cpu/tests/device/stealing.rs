//! Home ranges, and the launches that must do without them.

use std::sync::Mutex;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::time::Duration;

use crate::harness::{Device, KernelEntry, Kind, Shape, eventually, fault, load};

fn slot(kernel: &KernelEntry) -> usize {
    kernel.with_block(|block| block.multiprocessor) as usize
}

fn crowd() -> usize {
    4 * std::thread::available_parallelism().unwrap().get().min(16) + 1
}

/// The block with which each of four slots starts, if none goes on until all have started.
fn first_blocks(open: fn() -> Device<'static>, shape: Shape) -> Vec<usize> {
    let firsts = std::sync::Arc::new(Mutex::new([None; 4]));
    let seen = firsts.clone();
    let outcome = open().run(shape, move |kernel| {
        seen.lock().unwrap()[slot(kernel)].get_or_insert(kernel.index());
        eventually(|| seen.lock().unwrap().iter().all(Option::is_some));
    });
    assert_eq!(outcome, Ok(()));
    firsts.lock().unwrap().map(Option::unwrap).into()
}

#[test]
fn each_slot_starts_on_its_own_part_of_the_grid() {
    for kind in [Kind::Phases, Kind::Threads] {
        assert_eq!(first_blocks(|| Device::new(4), kind.shape(4000, 1)), [0, 1000, 2000, 3000]);
    }
}

#[test]
fn kernels_that_depend_on_order_start_with_the_lowest_blocks() {
    let plain = Kind::Phases.shape(4000, 1);
    for mut firsts in [
        first_blocks(|| Device::new(4), Kind::Groups.shape(4000, 1)),
        first_blocks(|| Device::new(4), Kind::Fibers.shape(4000, 1)),
        first_blocks(|| Device::new(4), Shape { cooperative: true, ..plain }),
        first_blocks(|| Device::calling_host(4), plain),
    ] {
        firsts.sort();
        assert_eq!(firsts, [0, 1, 2, 3]);
    }
}

#[test]
fn the_range_of_a_slot_that_is_held_up_is_stolen() {
    let (is_held, finished) = (AtomicBool::new(false), AtomicUsize::new(0));
    let outcome = Device::new(3).run(Kind::Phases.shape(3000, 1), |kernel| {
        if kernel.index() == 0 {
            is_held.store(true, SeqCst);
            eventually(|| finished.load(SeqCst) == 2999);
        }
        // So that block 0 is in a thread's first chunk, which has only one.
        eventually(|| is_held.load(SeqCst));
        finished.fetch_add(1, SeqCst);
    });
    assert_eq!((outcome, finished.load(SeqCst)), (Ok(()), 3000));
}

#[test]
fn uneven_blocks_run_once_with_more_workers_than_cores() {
    let (workers, mut random) = (crowd(), fastrand::Rng::with_seed(1));
    let runs = [(); 2].map(|()| Vec::from_iter((0..20_000).map(|_| AtomicU32::new(0))));
    let device = Device::new(workers);
    for round in 0..100 {
        let blocks = if round == 0 { 20_000 } else { random.usize(workers..20_000) };
        // A second queue makes threads leave ranges half done.
        let queues = &runs[..1 + round % 2];
        for (queue, runs) in queues.iter().enumerate() {
            let slow = random.usize(..blocks);
            let body = move |kernel: &KernelEntry| {
                if (slow..slow + 40).contains(&kernel.index()) {
                    std::thread::sleep(Duration::from_micros(100));
                }
                runs[kernel.index()].fetch_add(1, SeqCst);
            };
            device.launch(queue, Kind::Phases.shape(blocks as u32, 1), body).unwrap();
        }
        for (queue, runs) in queues.iter().enumerate() {
            assert_eq!(device.queues[queue].synchronize(), Ok(()));
            for (block, count) in runs.iter().enumerate() {
                assert_eq!(count.swap(0, SeqCst), u32::from(block < blocks), "{block} in {round}");
            }
        }
    }
}

#[test]
fn a_block_that_keeps_its_worker_can_wait_for_the_one_before() {
    for workers in [2, crowd()] {
        let turn = AtomicUsize::new(0);
        let outcome = Device::new(workers).run(Kind::Phases.shape(3000, 1), |kernel| {
            eventually(|| turn.load(SeqCst) == kernel.index());
            turn.fetch_add(1, SeqCst);
        });
        assert_eq!((outcome, turn.load(SeqCst)), (Ok(()), 3000));
    }
}

#[test]
fn a_long_launch_leaves_room_for_another_queue_and_ends_at_its_fault() {
    for workers in [2, crowd()] {
        let started = AtomicBool::new(false);
        let device = Device::new(workers);
        let body = |_: &KernelEntry| {
            started.store(true, SeqCst);
            std::thread::sleep(Duration::from_micros(100));
        };
        device.launch(0, Kind::Phases.shape(i32::MAX as u32, 1), body).unwrap();
        eventually(|| started.load(SeqCst));
        device.launch(1, Kind::Threads.shape(1, 1), |_| _ = load(8)).unwrap();
        assert!(fault(device.queues[0].synchronize()).message.ends_with("illegal address 0x8"));
    }
}

#[test]
fn a_stand_in_runs_every_range_while_all_slots_wait_for_the_host() {
    let (waiting, is_answered) = (AtomicUsize::new(0), AtomicBool::new(false));
    let mut memory = vec![0u8; 16 << 20];
    let device = Device::calling_host(2);
    let wait = |kernel: &KernelEntry| {
        waiting.fetch_add(1, SeqCst);
        while !is_answered.load(SeqCst) {
            kernel.poll_cancel();
            kernel.call.pause.unwrap()(kernel.block, 100_000);
        }
    };
    device.launch(0, Kind::Phases.shape(2, 1), wait).unwrap();
    eventually(|| waiting.load(SeqCst) == 2);
    let target = offramp_backend::Rows { address: memory.as_mut_ptr() as u64, pitch: memory.len() };
    let fill = offramp_backend::Memset2D { target, width: memory.len(), height: 1, byte: 7 };
    // SAFETY: The memory outlives the device, and is not used until the queue is idle.
    unsafe { device.queues[1].memset(&fill) }.unwrap();
    assert_eq!(device.queues[1].synchronize(), Ok(()));
    is_answered.store(true, SeqCst);
    assert!(memory.iter().all(|&byte| byte == 7));
}
