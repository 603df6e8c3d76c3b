//! The protocol under loom, which tries every interleaving and every order that the fences allow.
//! It fails a run in which both sides could touch a slot at once.

use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::sync::atomic::Ordering::{self, Acquire, Relaxed, Release};

use loom::cell::UnsafeCell;
use loom::sync::Mutex;
use loom::sync::atomic::{AtomicBool, fence};
use loom::thread;
use offramp_rpc::layout::Slot;
use offramp_rpc::{CallError, CanSend, Port, Side, Wire};

#[derive(Default)]
struct Shared {
    client_bit: AtomicBool,
    server_bit: AtomicBool,
    lock: Mutex<()>,
    slot: UnsafeCell<Slot>,
}

struct End {
    shared: Rc<Shared>,
    is_server: bool,
    /// A fence to leave out, to show that the model notices.
    omitted: Option<Ordering>,
}

impl Wire for End {
    fn is_ours(&self) -> bool {
        let Shared { client_bit, server_bit, .. } = &*self.shared;
        (client_bit.load(Relaxed) != server_bit.load(Relaxed)) == self.is_server
    }

    fn flip(&self) {
        let bit = if self.is_server { &self.shared.server_bit } else { &self.shared.client_bit };
        bit.store(!bit.load(Relaxed), Relaxed);
    }

    fn fence(&self, order: Ordering) {
        if self.omitted != Some(order) {
            fence(order);
        }
    }

    fn read(&self, _lane: usize) -> Slot {
        // SAFETY: loom panics first if this could race.
        self.shared.slot.with(|slot| unsafe { *slot })
    }

    fn write(&self, _lane: usize, value: &Slot) {
        // SAFETY: as above.
        self.shared.slot.with_mut(|slot| unsafe { *slot = *value });
    }

    fn wait_until(&self, done: &dyn Fn() -> bool) -> Result<(), CallError> {
        while !done() {
            thread::yield_now();
        }
        Ok(())
    }
}

/// Takes the steps, of which `true` is a send. Each carries the next number.
fn take_steps<S: CanSend>(port: Port<'_, S>, steps: &[bool], number: u64) -> Result<(), CallError> {
    match steps {
        [] => Ok(()),
        [true, rest @ ..] => take_steps(port.send(|_| [number; 8])?, rest, number + 1),
        [false, rest @ ..] => {
            take_steps(port.recv(|_, slot| assert_eq!(*slot, [number; 8]))?, rest, number + 1)
        }
    }
}

/// Each client locks the port, sends its own number, takes the steps, and leaves without waiting.
fn model(clients: u64, calls: u64, steps: Vec<bool>, omitted: Option<Ordering>) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = (clients * calls > 1).then_some(2);
    builder.max_branches = 100_000;
    builder.check(move || {
        let shared = Rc::new(Shared::default());
        let client = |id: u64| {
            let end = End { shared: shared.clone(), is_server: false, omitted: None };
            let steps = [&[true], &steps[..]].concat();
            thread::spawn(move || {
                for call in 0..calls {
                    // loom cannot unlock while a failed run unwinds.
                    let lock = ManuallyDrop::new(end.shared.lock.lock().unwrap());
                    let number = 100 * (id * calls + call);
                    Side::call(&end, 1, |port| take_steps(port, &steps, number)).unwrap();
                    drop(ManuallyDrop::into_inner(lock));
                }
            })
        };
        let threads: Vec<_> = (0..clients).map(client).collect();

        let end = End { shared: shared.clone(), is_server: true, omitted };
        let mirrored: Vec<bool> = steps.iter().map(|sends| !sends).collect();
        let mut served = Vec::new();
        while served.len() < (clients * calls) as usize {
            let answer = |port: Port<'_>| {
                let mut first = 0;
                let port = port.recv(|_, slot| first = slot[0])?;
                take_steps(port, &mirrored, first + 1).map(|()| first / 100)
            };
            match Side::serve(&end, || 1, answer) {
                Some(call) => served.push(call.unwrap()),
                None => thread::yield_now(),
            }
        }
        threads.into_iter().for_each(|thread| thread.join().unwrap());
        served.sort_unstable();
        assert_eq!(served, Vec::from_iter(0..clients * calls));
        assert!(!end.is_ours());
    });
}

fn sequences(most: u32) -> impl Iterator<Item = Vec<bool>> {
    (0..=most).flat_map(|length| {
        (0..1 << length).map(move |bits| (0..length).map(|step| bits >> step & 1 == 1).collect())
    })
}

#[test]
fn every_sequence_of_five_steps_works() {
    sequences(4).for_each(|steps| model(1, 1, steps, None));
}

#[test]
fn a_port_can_be_used_again_however_the_last_call_ended() {
    sequences(2).for_each(|steps| model(1, 2, steps, None));
}

#[test]
#[should_panic(expected = "Causality violation")]
fn the_release_fence_is_needed() {
    model(1, 1, vec![false], Some(Release));
}

#[test]
#[should_panic(expected = "Causality violation")]
fn the_acquire_fence_is_needed() {
    model(1, 1, vec![false], Some(Acquire));
}

#[test]
fn two_clients_share_a_port() {
    sequences(1).for_each(|steps| model(2, 1, steps, None));
}
