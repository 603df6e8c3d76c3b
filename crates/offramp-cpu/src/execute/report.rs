//! Putting a block's failure into words.

use offramp_backend::{Fault, FaultKind};
use offramp_os::limits::is_mapped;
use offramp_ptx::names;

use super::context::{GUARD_BYTES, State};
use crate::device::Device;
use crate::memory::{Stack, address_space};
use crate::trap::Stop;

/// Stops the device for what a block did, unless that was only to obey an earlier fault.
#[cold]
pub fn report(state: &State, device: &Device, kernel: &str, stop: Stop) {
    let (kind, what) = match stop {
        Stop::Cancelled => (FaultKind::Trap, "was cancelled".into()),
        Stop::Fault(kind, what) => (kind, what),
        Stop::Found(fault) => return device.status.raise(fault),
        Stop::Signal { number, code, address } => explain(state, device, number, code, address),
    };
    let [x, y, z] = state.block.index;
    let message = format!(
        "block ({x}, {y}, {z}) of kernel `{}` {what}",
        names::shorten(&names::bare(kernel))
    );
    device.status.raise(Fault { kind, message });
}

#[cold]
pub fn deadlock(warp: u32, lanes: u64, at_barrier: bool) -> Stop {
    let wait = if at_barrier {
        "at a barrier that too few threads reach"
    } else {
        "in a warp operation whose mask names lanes that never come"
    };
    let what = format!("is in a deadlock: lanes {lanes:#010x} of warp {warp} wait {wait}");
    Stop::Fault(FaultKind::Trap, what)
}

fn explain(
    state: &State,
    device: &Device,
    signal: i32,
    code: i32,
    address: usize,
) -> (FaultKind, String) {
    let illegal = |what| (FaultKind::IllegalAddress, what);
    let past_window = address.wrapping_sub(state.window.start).wrapping_add(GUARD_BYTES);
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
        (libc::SIGSEGV, _) if past_window < state.window.len() + 2 * GUARD_BYTES => {
            let offset = past_window as isize - GUARD_BYTES as isize;
            let (has, dynamic) = (state.launch.shared_bytes, state.launch.dynamic_shared_bytes);
            let advice = match offset >= 0 && dynamic == 0 {
                true => "; an `extern __shared__` array needs its size in <<<grid, block, bytes>>>",
                false => "",
            };
            illegal(format!(
                "accessed shared memory at the illegal offset {offset}, and has {has} bytes{advice}"
            ))
        }
        (libc::SIGSEGV | libc::SIGBUS, _) => illegal(illegal_access(device, address)),
        (libc::SIGFPE, _) => (FaultKind::Trap, "raised an arithmetic exception".into()),
        _ => (FaultKind::Trap, "ran an illegal instruction".into()),
    }
}

/// Says what the kernel's own address was, given the one at which the CPU faulted.
fn illegal_access(device: &Device, faulted: usize) -> String {
    // Only an access that is meant to fault goes there undisplaced.
    if address_space::device_memory_at(faulted).is_some() {
        return format!(
            "accessed another device's memory at {faulted:#x}; allow that with \
             cudaDeviceEnablePeerAccess, or for a pool with cudaMemPoolSetAccess"
        );
    }
    let address = faulted.wrapping_sub(device.displacement as usize);
    if device.displacement != 0 && is_mapped(address) {
        return format!(
            "accessed pageable host memory at {address:#x}; copy the data to memory from \
             cudaMalloc, or use cudaMallocManaged or cudaHostRegister"
        );
    }
    format!("accessed the illegal address {address:#x}")
}
