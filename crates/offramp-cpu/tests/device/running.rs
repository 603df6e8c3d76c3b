//! Blocks, both forms, and the services.

use std::hint::black_box;
use std::sync::Mutex;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU32, AtomicU64};

use offramp_abi::kernel::{ALIGNMENT, Wait};

use crate::harness::{Device, FRAME_BYTES, KINDS, Kind, Shape};

#[test]
fn every_block_runs_once() {
    for (kind, workers) in KINDS.into_iter().flat_map(|kind| [(kind, 1), (kind, 5)]) {
        let runs: Vec<_> = (0..37 * 11 * 5).map(|_| AtomicU32::new(0)).collect();
        let device = Device::new(workers);
        // Later launches are cut up by how long the earlier ones took.
        for _ in 0..3 {
            let shape = Shape { grid: [37, 11, 5], ..kind.shape(0, 1) };
            device.run(shape, |kernel| _ = runs[kernel.index()].fetch_add(1, SeqCst)).unwrap();
        }
        assert!(runs.iter().all(|count| count.load(SeqCst) == 3), "{kind:?} on {workers}");
    }
}

#[test]
fn one_worker_runs_blocks_in_order() {
    for kind in KINDS {
        let order = Mutex::new(Vec::new());
        let device = Device::new(1);
        device
            .run(kind.shape(3000, 1), |kernel| order.lock().unwrap().push(kernel.index()))
            .unwrap();
        assert!(order.lock().unwrap().iter().copied().eq(0..3000), "{kind:?}");
    }
}

#[test]
fn no_two_threads_share_a_multiprocessor() {
    let (busy, clashes) = ([const { AtomicU32::new(0) }; 3], AtomicU32::new(0));
    let device = Device::new(3);
    let outcome = device.run(Kind::Phases.shape(60, 32), |kernel| {
        let busy = &busy[kernel.with_block(|block| block.multiprocessor) as usize];
        clashes.fetch_add(busy.fetch_add(1, SeqCst), SeqCst);
        std::thread::sleep(std::time::Duration::from_micros(200));
        busy.fetch_sub(1, SeqCst);
    });
    assert_eq!((outcome, clashes.load(SeqCst)), (Ok(()), 0));
}

#[test]
fn a_block_sees_its_launch() {
    let device = Device::new(2);
    let outcome = device.run(Kind::Threads.shape(2, 40), |kernel| {
        let launch = kernel.launch();
        assert_eq!(
            (launch.shared_bytes, launch.multiprocessors, launch.grid_workspace),
            (256, 2, 0)
        );
        let (shared, frame, live) = kernel.with_block(|it| (it.shared, it.frame, it.live));
        for address in [launch.params, shared, frame] {
            assert_eq!(address as usize % ALIGNMENT, 0);
        }
        let expected = ((1u64 << 40) - 1) >> kernel.thread() << kernel.thread();
        assert_eq!(live[..3], [expected & 0xffff_ffff, expected >> 32, 0]);
    });
    assert_eq!(outcome, Ok(()));
}

#[test]
fn groups_finish_before_the_next_phase() {
    let log = Mutex::new(Vec::new());
    let device = Device::new(1);
    let outcome = device.run(Kind::Groups.shape(2, 64), |kernel| {
        let suspended = kernel.with_block(|block| block.suspended != 0);
        let entry = match kernel.phase {
            Some(0) => {
                kernel.with_block(|block| block.live[..2].fill(u32::MAX.into()));
                for warp in 0..2 {
                    kernel.with_mailbox(warp, |mailbox| mailbox.operands = [[0; _]; _]);
                    kernel.suspend(warp, 5, u32::MAX.into(), Wait::Barrier, 70 + warp as u64);
                }
                0
            }
            Some(phase) => phase.into(),
            None => {
                kernel.with_block(|block| block.next_phase = 1);
                kernel.scalar()
            }
        };
        log.lock().unwrap().push((entry, suspended));
    });
    assert_eq!(outcome, Ok(()));
    assert_eq!(*log.lock().unwrap(), [(0, false), (70, true), (71, false), (1, false)].repeat(2));
}

#[test]
fn fibers_meet_in_collectives_and_barriers() {
    let total = AtomicU64::new(0);
    let device = Device::new(2);
    let outcome = device.run(Kind::Fibers.shape(5, 1000), |kernel| {
        let (thread, all) = (kernel.thread() as u64, u32::MAX.into());
        if thread % 3 == 0 {
            return;
        }
        let sum = kernel.wait(1, Wait::ReduceAdd, [all, thread, 0]);
        kernel.with_shared(|sums| sums[thread as usize / 32] = sum as u32);
        assert_eq!(kernel.wait(2 + thread as u32 % 2, Wait::Barrier, [0, 0, 1]), 666);
        if thread == 1 {
            total.fetch_add(
                kernel.with_shared(|sums| sums[..32].iter().sum::<u32>()).into(),
                SeqCst,
            );
        }
    });
    assert_eq!(outcome, Ok(()));
    assert_eq!(total.load(SeqCst), 5 * (0..1000).filter(|thread| thread % 3 != 0).sum::<u64>());
}

#[test]
fn fibers_of_a_warp_stay_in_step() {
    let log = Mutex::new(Vec::new());
    let device = Device::new(1);
    let outcome = device.run(Kind::Fibers.shape(1, 3), |kernel| {
        let step = |point| {
            let mask = kernel.wait(point, Wait::Step, [0; 3]);
            log.lock().unwrap().push((point, kernel.thread(), mask));
        };
        if kernel.thread() != 0 {
            step(0);
        }
        step(1);
    });
    assert_eq!(outcome, Ok(()));
    assert_eq!(*log.lock().unwrap(), [(0, 1, 6), (0, 2, 6), (1, 0, 7), (1, 1, 7), (1, 2, 7)]);
}

#[test]
fn local_memory_is_the_frame_and_the_running_stack() {
    for kind in KINDS {
        let outcome = Device::new(1).run(kind.shape(1, 2), |kernel| {
            let is_local = |address| (kernel.call.linked.is_local)(kernel.block, address) == 1;
            let (shared, frame) = kernel.with_block(|it| (it.shared as u64, it.frame as u64));
            let end = frame + FRAME_BYTES as u64;
            let variable = black_box(0);
            let addresses = [&raw const variable as u64, frame, end - 1, end, shared];
            assert_eq!(addresses.map(is_local), [true, true, true, false, false]);
        });
        assert_eq!(outcome, Ok(()));
    }
}

#[test]
fn missing_instructions_are_supplied() {
    let outcome = Device::new(1).run(Kind::Phases.shape(1, 1), |kernel| {
        let linked = kernel.call.linked;
        assert_eq!(
            [2049.0, 2051.0, 1e6].map(|x| (linked.through_half)(x)),
            [2048.0, 2052.0, f32::INFINITY]
        );
        // The product rounds to one, so only a fused sum is negative.
        assert_eq!((linked.floor_of_fma)(1.0 + f64::EPSILON, 1.0 - f64::EPSILON, -1.0), -1.0);
    });
    assert_eq!(outcome, Ok(()));
}

#[test]
fn directed_rounding_brackets_the_exact_result() {
    let outcome = Device::new(1).run(Kind::Phases.shape(1, 1), |kernel| {
        let all = |operation, a, b, c| {
            [0, 1, 2]
                .map(|mode| (kernel.call.linked.directed)(kernel.block, operation, mode, a, b, c))
        };
        let (third, root, above) = (1.0f64 / 3.0, 2f64.sqrt(), 1f64.next_up());
        assert_eq!(all(0, -1.0, -1e-30, 0.0), [-1.0, -above, -1.0]);
        assert_eq!(all(1, f64::MAX, 2.0, 0.0), [f64::MAX, f64::MAX, f64::INFINITY]);
        assert_eq!(all(2, 1.0, 3.0, 0.0), [third, third, third.next_up()]);
        assert_eq!(all(3, 2.0, 0.0, 0.0), [root.next_down(), root.next_down(), root]);
        assert_eq!(all(4, 1e-20, 1e-20, 1.0), [1.0, 1.0, above]);
        assert_eq!(all(4, 1e-200, 1e-200, 0.0), [0.0, 0.0, 0f64.next_up()]);
        assert_eq!(black_box(1.0) + black_box(1e-30), 1.0, "the mode must be back");
    });
    assert_eq!(outcome, Ok(()));
}

#[test]
fn the_clock_moves_on() {
    let outcome = Device::new(1).run(Kind::Fibers.shape(1, 1), |kernel| {
        let clock = || (kernel.call.linked.clock)(kernel.block);
        let before = clock();
        std::thread::sleep(std::time::Duration::from_micros(1));
        assert!(clock() > before);
    });
    assert_eq!(outcome, Ok(()));
}
