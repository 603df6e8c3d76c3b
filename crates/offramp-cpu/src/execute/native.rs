//! A stage of a library's call.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use offramp_backend::native::{Failure, Memory, Native};
use offramp_backend::{Address, Fault, FaultKind};
use offramp_os::limits::page_bytes;

use super::turn::Turn;
use super::{Place, Tools};
use crate::device::Device;
use crate::memory::address_space;
use crate::trap;

/// What a device's kernels see.
pub struct DeviceMemory<'a> {
    pub device: &'a Device,
    /// Whether this thread can take a fault.
    pub is_prepared: bool,
}

impl Memory for DeviceMemory<'_> {
    fn locate(&self, address: Address) -> *mut u8 {
        let Device { id, peer_access, displacement, .. } = self.device;
        let displacement = match self.device.needs_translation() {
            true => {
                address_space::translation(address as usize, *id, peer_access.get()).displacement
            }
            false => *displacement,
        };
        address.wrapping_add(displacement) as *mut u8
    }

    fn is_mapped(&self, address: Address, bytes: usize, writes: bool) -> bool {
        let start = self.locate(address);
        let offsets = (0..bytes).step_by(page_bytes()).chain(bytes.checked_sub(1));
        let touch = move || {
            for byte in offsets.map(|offset| start.wrapping_add(offset)) {
                // SAFETY: a fault is caught, and an exchange of a byte for itself changes nothing.
                unsafe {
                    let seen = byte.read_volatile();
                    if writes {
                        let _ =
                            AtomicU8::from_ptr(byte).compare_exchange(seen, seen, Relaxed, Relaxed);
                    }
                }
            }
        };
        trap::verify_handlers();
        // SAFETY: the thread is prepared, and the loop owns nothing.
        self.is_prepared && address != 0 && unsafe { trap::guard(None, touch) }.is_ok()
    }
}

impl Tools {
    pub(super) fn run_native(
        &mut self,
        place: Place<'_>,
        native: &Native,
        stage: usize,
        turn: &mut Turn<'_>,
    ) {
        let (device, run) = (&**place.device, &native.stages[stage].run);
        let memory = DeviceMemory { device, is_prepared: self.prepare(0).is_ok() };
        while !device.status.is_cancelled()
            && let Some(mut items) = turn.claim(u64::MAX)
        {
            let outcome =
                catch_unwind(AssertUnwindSafe(|| items.try_for_each(|it| run(&memory, it))));
            if let Err(Failure(kind, what)) =
                outcome.unwrap_or(Err(Failure(FaultKind::Trap, "failed")))
            {
                device.status.raise(Fault { kind, message: format!("`{}` {what}", native.name) });
            }
        }
    }
}
