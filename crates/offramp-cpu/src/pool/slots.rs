//! Worker slots: the right to do the device's work.
//!
//! Each worker has one, and uses no other, so its core meets the same home range in each launch. A
//! host thread that helps takes a slot that its worker then cannot, so no more threads compute than
//! the user allowed. A slot's number is the multiprocessor that kernels see.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use super::wake::{State, WakeWord};
use crate::tally::shared_writes;

pub struct Slots(Box<[Slot]>);

/// Its worker spins on it, so it shares its cache line with nothing.
#[derive(Default)]
#[repr(align(128))]
struct Slot {
    is_taken: AtomicBool,
    worker: WakeWord,
}

/// Frees a slot when it is dropped.
pub struct SlotGuard<'a> {
    slot: &'a Slot,
    pub number: usize,
}

impl Slots {
    pub fn new(count: usize) -> Self {
        Self((0..count).map(|_| Slot::default()).collect())
    }

    pub fn worker(&self, number: usize) -> &WakeWord {
        &self.0[number].worker
    }

    /// The workers that could take their slots, lowest first.
    pub fn available(&self) -> impl Iterator<Item = &WakeWord> {
        let free = self.0.iter().filter(|slot| !slot.is_taken.load(SeqCst));
        free.map(|slot| &slot.worker).filter(|worker| worker.state() != State::Absent)
    }

    pub fn has_available(&self) -> bool {
        self.available().next().is_some()
    }

    pub fn is_taken(&self, number: usize) -> bool {
        self.0[number].is_taken.load(SeqCst)
    }

    pub fn taken(&self) -> usize {
        (0..self.0.len()).filter(|&number| self.is_taken(number)).count()
    }

    pub fn take(&self, number: usize) -> Option<SlotGuard<'_>> {
        if self.is_taken(number) {
            return None;
        }
        shared_writes(2);
        let slot = &self.0[number];
        (!slot.is_taken.swap(true, SeqCst)).then(|| SlotGuard { slot, number })
    }

    /// A slot for the host. Workers are woken from the other end, so each tends to keep its own.
    pub fn take_highest(&self) -> Option<SlotGuard<'_>> {
        (0..self.0.len()).rev().find_map(|number| self.take(number))
    }
}

impl Drop for SlotGuard<'_> {
    fn drop(&mut self) {
        self.slot.is_taken.store(false, SeqCst);
    }
}
