//! What the device tells the checker, and what it does about the answers.

use offramp_backend::{Fault, FaultKind, Memcpy2D, Memset2D, Rows};
use offramp_check::{Busy, Checker, FindingKind, Verdict, memory};

use crate::execute::State;
use crate::trap::{self, Stop};

/// With less stack left than this, a check runs on the thread's own.
const CHECK_STACK_BYTES: usize = 96 << 10;

/// The fault that a card would have had.
pub fn fault(Verdict { kind, summary }: Verdict) -> Fault {
    let kind = match kind {
        FindingKind::Misaligned => FaultKind::MisalignedAddress,
        FindingKind::Deadlock | FindingKind::WarpMask => FaultKind::Trap,
        _ => FaultKind::IllegalAddress,
    };
    Fault { kind, message: format!("the checker stopped the device: {summary}") }
}

#[cold]
pub fn stop(verdict: Verdict) -> Stop {
    Stop::Found(fault(verdict))
}

/// The check service.
///
/// # Safety
/// The caller is the device code of this block, and was compiled for the checker.
pub unsafe extern "C" fn check(state: *mut State, site: u32, warp: u32, lanes: u64) {
    // SAFETY: The block waits for us. A check cannot fault, since it
    // has enough stack and reads only memory that it has found good. So it is never abandoned.
    unsafe {
        let check = || {
            let (view, Some(checker)) = (*state).view() else { return Ok(()) };
            checker.check(&view, site, warp, lanes).map_err(stop)
        };
        let has_room =
            (&raw const site).addr().wrapping_sub((*state).stack.start) > CHECK_STACK_BYTES;
        if let Err(stop) = if has_room { check() } else { trap::unguarded(check) } {
            trap::stop(stop);
        }
    }
}

fn starts(rows: Rows, height: usize) -> impl Iterator<Item = u64> {
    (0..height).map(move |row| rows.address + (row * rows.pitch) as u64)
}

pub fn note_copy(checker: &Checker, Memcpy2D { target, source, width, height }: Memcpy2D) {
    let _busy = Busy::start();
    memory::copy(checker, starts(target, height).zip(starts(source, height)), width as u64);
}

pub fn note_fill(checker: &Checker, Memset2D { target, width, height, .. }: Memset2D) {
    let _busy = Busy::start();
    memory::fill(checker, starts(target, height), width as u64);
}
