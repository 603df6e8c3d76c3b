//! Putting a block's failure into words.

use offramp_backend::{Fault, FaultKind};
use offramp_ptx::names;

use super::context::{GUARD_BYTES, State, WINDOW_BYTES};
use crate::device::Device;
use crate::memory::Stack;
use crate::trap::Stop;

/// Stops the device for what a block did, unless that was only to obey an earlier fault.
#[cold]
pub fn report(state: &State, device: &Device, kernel: &str, stop: Stop) {
    let (kind, deed) = match stop {
        Stop::Cancelled => (FaultKind::Trap, "was cancelled".into()),
        Stop::Fault(kind, deed) => (kind, deed),
        Stop::Found(fault) => return device.status.raise(fault),
        Stop::Signal { number, code, address } => explain(state, number, code, address),
    };
    let [x, y, z] = state.block.index;
    let message = format!("block ({x}, {y}, {z}) of kernel `{}` {deed}", names::bare(kernel));
    device.status.raise(Fault { kind, message });
}

#[cold]
pub fn deadlock(warp: u32, lanes: u32, at_barrier: bool) -> Stop {
    let wait = if at_barrier {
        "at a barrier that too few threads reach"
    } else {
        "in a warp operation whose mask names lanes that never come"
    };
    let deed = format!("is in a deadlock: lanes {lanes:#010x} of warp {warp} wait {wait}");
    Stop::Fault(FaultKind::Trap, deed)
}

fn explain(state: &State, signal: i32, code: i32, address: usize) -> (FaultKind, String) {
    let illegal = |deed| (FaultKind::IllegalAddress, deed);
    let past_window = address.wrapping_sub(state.block.shared as usize).wrapping_add(GUARD_BYTES);
    match (signal, code) {
        (libc::SIGSEGV, _) if Stack::guard(&state.stack).contains(&address) => {
            (FaultKind::StackOverflow, "overflowed its stack".into())
        }
        (libc::SIGBUS, libc::BUS_ADRALN) => {
            (FaultKind::MisalignedAddress, "accessed a misaligned address".into())
        }
        // The CPU names no address if it is outside the address space, or misaligned for a vector.
        (libc::SIGSEGV | libc::SIGBUS, libc::SI_KERNEL) => {
            illegal("accessed an illegal address".into())
        }
        (libc::SIGSEGV, _) if past_window < WINDOW_BYTES + 2 * GUARD_BYTES => {
            let offset = past_window as isize - GUARD_BYTES as isize;
            illegal(format!("accessed shared memory at the illegal offset {offset}"))
        }
        (libc::SIGSEGV | libc::SIGBUS, _) => {
            illegal(format!("accessed the illegal address {address:#x}"))
        }
        (libc::SIGFPE, _) => (FaultKind::Trap, "raised an arithmetic exception".into()),
        _ => (FaultKind::Trap, "ran an illegal instruction".into()),
    }
}
