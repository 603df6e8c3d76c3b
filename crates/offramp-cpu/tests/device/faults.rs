//! Whatever a kernel does wrong stops the device, and the host goes on.

use std::hint::black_box;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use offramp_abi::kernel::{Failure, Wait};
use offramp_backend::FaultKind::{self, IllegalAddress, StackOverflow, Trap};

use crate::harness::{Device, KINDS, KernelEntry, Kind, eventually, fault, load};
use crate::queues::gate;

/// Uses at least half a kilobyte of stack for each level.
#[inline(never)]
fn recurse(depth: usize, at_each_level: &dyn Fn()) -> u8 {
    let frame = black_box([1u8; 512]);
    at_each_level();
    if depth == 0 { 0 } else { recurse(depth - 1, at_each_level) | black_box(frame)[0] }
}

#[test]
fn each_misdeed_is_named() {
    type Misdeed = fn(&KernelEntry);
    let misdeeds: [(Misdeed, FaultKind, &str); 7] = [
        (|_| _ = load(16), IllegalAddress, "accessed the illegal address 0x10"),
        (|_| _ = load(0xdead << 48), IllegalAddress, "accessed an illegal address"),
        (
            |kernel| _ = load(kernel.with_block(|block| block.shared as u64 - 4)),
            IllegalAddress,
            "accessed shared memory at the illegal offset -4",
        ),
        (
            |kernel| _ = load(kernel.with_block(|block| block.frame as u64 + 100_000)),
            IllegalAddress,
            "accessed the illegal address",
        ),
        (|_| _ = recurse(usize::MAX, &|| {}), StackOverflow, "overflowed its stack"),
        (
            // The stack must not run out while a service holds a lock.
            |it| _ = recurse(usize::MAX, &|| it.call.pause.unwrap()(it.block, 0)),
            StackOverflow,
            "overflowed its stack",
        ),
        (|kernel| kernel.fail(Failure::Trap), Trap, "trapped"),
    ];
    // A thread that waits runs the kernel itself if it can, and one that only watches never does.
    for (kind, waits) in KINDS.into_iter().flat_map(|kind| [(kind, true), (kind, false)]) {
        for (misdeed, expected_kind, what) in misdeeds {
            let device = Device::calling_host(2);
            let shape = kind.shape(5, 1);
            device
                .launch(0, shape, move |it| {
                    if it.index() == 3 {
                        misdeed(it)
                    }
                })
                .unwrap();
            eventually(|| waits || device.backend.fault().is_some());
            let fault = fault(device.queues[0].synchronize());
            let name = format!("{kind:?}").to_lowercase();
            let expected = format!("block (3, 0, 0) of kernel `{name}` {what}");
            assert!(fault.message.starts_with(&expected), "{fault} is not {expected}");
            assert_eq!(fault.kind, expected_kind, "{fault}");
        }
    }
}

#[test]
fn the_stack_limit_makes_room_for_recursion() {
    for kind in [Kind::Phases, Kind::Fibers] {
        let device = Device::new(1);
        let deep = |_: &KernelEntry| _ = recurse(20_000, &|| {});
        assert_eq!(device.run(kind.shape(1, 1), |_| _ = recurse(100, &|| {})), Ok(()));
        device.backend.set_stack_limit(8 << 20).unwrap();
        assert_eq!(device.run(kind.shape(1, 1), deep), Ok(()));
        let stranger = std::thread::spawn(move || Device::new(1).run(kind.shape(1, 1), deep));
        assert_eq!(fault(stranger.join().unwrap()).kind, StackOverflow);
    }
}

#[test]
fn a_deadlock_is_a_fault() {
    let fault = fault(Device::new(1).run(Kind::Fibers.shape(1, 64), |kernel| {
        match kernel.thread() {
            32..36 => kernel.wait(1, Wait::Sync, [u32::MAX.into(), 0, 0]),
            _ => kernel.wait(2, Wait::Barrier, [0; 3]),
        };
    }));
    assert!(fault.message.contains("deadlock: lanes 0x0000000f of warp 1"), "{fault}");
}

#[test]
fn a_fault_stops_running_blocks_and_drops_queued_work() {
    let (started, ran) = (AtomicUsize::new(0), Arc::new(AtomicBool::new(false)));
    let device = Device::new(2);
    let start = || _ = started.fetch_add(1, SeqCst);
    device.launch(0, Kind::Fibers.shape(1000, 1), move |it| _ = it.spin(start, || false)).unwrap();
    eventually(|| started.load(SeqCst) >= 3);
    let looping = move |kernel: &KernelEntry| {
        loop {
            kernel.poll_cancel();
        }
    };
    device.launch(1, Kind::Phases.shape(1, 1), looping).unwrap();
    let held = gate(&*device.queues[2]);
    device.launch(2, Kind::Phases.shape(1, 1), |_| _ = load(16)).unwrap();
    for (index, queue) in device.queues.iter().enumerate() {
        let (in_kernel, on_host) = (ran.clone(), ran.clone());
        device
            .launch(index, Kind::Phases.shape(1, 1), move |_| in_kernel.store(true, SeqCst))
            .unwrap();
        queue.call(Box::new(move || on_host.store(true, SeqCst))).unwrap();
    }
    let event = device.queues[0].record(true).unwrap();
    drop(held);

    let first = fault(event.synchronize());
    assert!(first.message.ends_with("illegal address 0x10"), "{first}");
    for queue in &device.queues {
        assert_eq!(fault(queue.synchronize()), first);
        assert_eq!(fault(queue.is_idle().map(drop)), first);
    }
    assert_eq!(fault(device.run(Kind::Phases.shape(1, 1), |_| {})), first);
    assert!(!ran.load(SeqCst));
    assert_eq!(Device::new(2).run(Kind::Phases.shape(9, 1), |_| {}), Ok(()));
}

#[test]
fn a_panic_in_a_host_function_is_a_fault() {
    let device = Device::new(1);
    device.queues[0].call(Box::new(|| std::panic::resume_unwind(Box::new(())))).unwrap();
    assert_eq!(fault(device.queues[0].synchronize()).message, "a host function panicked");
}

#[test]
fn a_crash_of_the_host_stays_a_crash() {
    assert_eq!(
        fault(Device::new(1).run(Kind::Phases.shape(1, 1), |_| _ = load(16))).kind,
        IllegalAddress
    );
    // SAFETY: The child only crashes.
    let status = unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::prctl(libc::PR_SET_DUMPABLE, 0);
            libc::_exit(load(16).into());
        }
        let mut status = 0;
        libc::waitpid(child, &mut status, 0);
        status
    };
    assert_eq!((libc::WIFSIGNALED(status), libc::WTERMSIG(status)), (true, libc::SIGSEGV));
}
