//! Calling the driver for one device, and what its errors mean.

use std::cell::Cell;
use std::ffi::c_int;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

use offramp_backend::{Error, Fault, FaultKind, Result};
use parking_lot::Mutex;

use crate::driver::{Common, Handle, OUT_OF_MEMORY, Status, Vendor};

/// What the back end, its queues, its events and its modules share.
pub struct Device {
    pub api: Common,
    pub vendor: Box<dyn Vendor>,
    /// The driver's number for it.
    pub number: c_int,
    /// Events that can be recorded again, by their flags.
    pub spare_events: Mutex<[Vec<Handle>; 4]>,
    is_active: AtomicBool,
    fault: OnceLock<Fault>,
}

thread_local! {
    /// The device that a call further up this thread's stack has made current.
    static ENTERED: Cell<*const Device> = const { Cell::new(std::ptr::null()) };
}

/// Ends a thread's stay on a device.
struct Stay<'a> {
    device: &'a Device,
    must_leave: bool,
}

impl Drop for Stay<'_> {
    fn drop(&mut self) {
        // A call further up, on another device, has to enter that again.
        ENTERED.set(std::ptr::null());
        if self.must_leave {
            self.device.vendor.leave();
        }
    }
}

impl Device {
    pub fn new(api: Common, vendor: Box<dyn Vendor>, number: c_int) -> Self {
        let (spare_events, is_active, fault) = Default::default();
        Self { api, vendor, number, spare_events, is_active, fault }
    }

    /// Whether it has ever been entered.
    pub fn is_active(&self) -> bool {
        self.is_active.load(Acquire)
    }

    pub fn is_of_same_driver(&self, other: &Self) -> bool {
        std::ptr::fn_addr_eq(self.api.init, other.api.init)
    }

    /// Makes calls of the driver, with the device current. A fault is kept, and outranks what they
    /// say.
    pub fn call<T>(
        &self,
        calls: impl FnOnce(&Common) -> std::result::Result<T, Status>,
    ) -> Result<T> {
        self.enter().and_then(|_stay| calls(&self.api)).map_err(|status| self.error(status))
    }

    /// As [`Device::call`], but only while there is no fault.
    pub fn submit<T>(
        &self,
        calls: impl FnOnce(&Common) -> std::result::Result<T, Status>,
    ) -> Result<T> {
        self.check()?;
        self.call(calls)
    }

    fn enter(&self) -> std::result::Result<Option<Stay<'_>>, Status> {
        if std::ptr::eq(ENTERED.get(), self) {
            return Ok(None);
        }
        let must_leave = self.vendor.enter()?;
        if !self.is_active() {
            self.is_active.store(true, Release);
        }
        ENTERED.set(self);
        Ok(Some(Stay { device: self, must_leave }))
    }

    pub fn check(&self) -> Result<()> {
        self.fault().map_or(Ok(()), |fault| Err(fault.into()))
    }

    pub fn fault(&self) -> Option<Fault> {
        self.fault.get().cloned()
    }

    pub fn stop(&self, fault: Fault) {
        self.fault.get_or_init(|| fault);
    }

    /// Keeps the fault that `status` stands for, if it is one.
    pub fn note(&self, status: Status) {
        let other = FaultKind::Driver(status);
        let (kind, deed) = match status {
            700 => (FaultKind::IllegalAddress, "accessed an illegal address"),
            716 => (FaultKind::MisalignedAddress, "accessed a misaligned address"),
            714 => (FaultKind::StackOverflow, "overflowed its stack"),
            710 => (FaultKind::Assert, "failed an assertion"),
            719 => (FaultKind::Trap, "trapped or failed"),
            214 | 220 | 226 => (other, "met an uncorrectable error of the hardware"),
            702 => (other, "ran for longer than the driver allows"),
            715 => (other, "met an illegal instruction"),
            717 => (other, "used an address in the wrong memory space"),
            718 => (other, "jumped to an invalid address"),
            _ => return,
        };
        self.stop(Fault { kind, message: format!("a kernel {deed}") });
    }

    #[cold]
    pub fn error(&self, status: Status) -> Error {
        self.note(status);
        match self.check() {
            Err(fault) => fault,
            Ok(()) if status == OUT_OF_MEMORY => Error::OutOfMemory,
            Ok(()) => {
                let name = self.vendor.describe(status);
                Error::Driver(status, format!("the GPU's driver refused: {name}"))
            }
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        for event in std::mem::take(self.spare_events.get_mut()).into_iter().flatten() {
            // SAFETY: this is the handle's last use.
            let _ = self.call(|api| Ok(unsafe { (api.event_destroy)(event) }));
        }
    }
}

/// An object that the runtime hands back, as what this crate made.
pub fn ours<T: std::any::Any>(object: &dyn std::any::Any) -> Result<&T> {
    object.downcast_ref().ok_or_else(|| Error::System("that belongs to another device".into()))
}
