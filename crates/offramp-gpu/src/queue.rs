//! Queues, which are the driver's streams.

use std::ffi::{c_uint, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use offramp_backend::textures::ArrayCopy;
use offramp_backend::{
    Address, Event, Fault, FaultKind, HostFunction, Launch, Memcpy2D, Memset2D, Migration, Queue,
    Result,
};
use smallvec::SmallVec;

use crate::device::{Device, ours};
use crate::driver::{
    EVENT_BLOCKING, EVENT_DISABLE_TIMING, Handle, NOT_SUPPORTED, STREAM_NON_BLOCKING, SUCCESS,
    Status, checked, output,
};
use crate::event::{GpuEvent, is_ready};
use crate::module::GpuModule;

pub struct GpuQueue {
    device: Arc<Device>,
    pub stream: Handle,
}

impl GpuQueue {
    pub fn legacy(device: &Arc<Device>) -> Self {
        Self { device: device.clone(), stream: device.vendor.legacy_stream() }
    }

    pub fn new(device: &Arc<Device>, is_blocking: bool, priority: i32) -> Result<Self> {
        let flags = if is_blocking { 0 } else { STREAM_NON_BLOCKING };
        let stream = device.call(|api| {
            // SAFETY: each writes only its output.
            output(|it| unsafe {
                match priority {
                    0 => (api.stream_create)(it, flags),
                    _ => (api.stream_create_with_priority)(it, flags, priority),
                }
            })
        })?;
        Ok(Self { device: device.clone(), stream })
    }

    fn record_with(&self, timed: bool, flags: c_uint) -> Result<Arc<dyn Event>> {
        let flags = if timed { flags } else { flags | EVENT_DISABLE_TIMING };
        Ok(Arc::new(GpuEvent::record(&self.device, self.stream, flags)?))
    }
}

impl Queue for GpuQueue {
    unsafe fn launch(&self, launch: &Launch<'_>) -> Result<()> {
        let module = ours::<GpuModule>(launch.module)?;
        let function = module.function(launch.kernel)?.handle;
        let parameters = module.program.kernels()[launch.kernel].parameters.iter();
        let arguments: SmallVec<[_; 16]> = parameters
            .map(|parameter| launch.arguments[parameter.offset as usize..].as_ptr())
            .collect();
        let ([x, y, z], [width, height, depth]) = (launch.grid, launch.block);
        let (shared, stream, arguments) =
            (launch.dynamic_shared_bytes, self.stream, arguments.as_ptr());
        // SAFETY: the caller vouches for the launch, and the driver copies the arguments.
        self.device.submit(|api| unsafe {
            checked(match launch.cooperative {
                true => self.device.vendor.launch_cooperative(function, launch, arguments, stream),
                false => (api.launch)(
                    function,
                    x,
                    y,
                    z,
                    width,
                    height,
                    depth,
                    shared,
                    stream,
                    arguments,
                    std::ptr::null(),
                ),
            })
        })
    }

    unsafe fn memcpy(&self, transfer: &Memcpy2D) -> Result<()> {
        // SAFETY: the contract is the same.
        self.device.submit(|_| checked(unsafe { self.device.vendor.copy(transfer, self.stream) }))
    }

    unsafe fn memcpy_array(&self, copy: &ArrayCopy) -> Result<()> {
        // SAFETY: the contract is the same.
        self.device.submit(|_| checked(unsafe { self.device.vendor.copy_array(copy, self.stream) }))
    }

    unsafe fn memset(&self, fill: &Memset2D) -> Result<()> {
        // SAFETY: the contract is the same.
        self.device.submit(|_| checked(unsafe { self.device.vendor.fill(fill, self.stream) }))
    }

    unsafe fn memset_elements(&self, fill: &Memset2D, element: &[u8]) -> Result<bool> {
        let (address, count) = (fill.target.address, fill.width / element.len());
        let pitch = if fill.height == 1 { 0 } else { fill.target.pitch };
        if !(address as usize | pitch).is_multiple_of(element.len()) {
            return Ok(false);
        }
        // SAFETY: the contract is the same.
        self.device.submit(|api| unsafe {
            let status = match (element, fill.height) {
                (&[a, b], 1) => {
                    (api.fill_16)(address, u16::from_le_bytes([a, b]), count, self.stream)
                }
                (&[a, b, c, d], 1) => {
                    (api.fill_32)(address, u32::from_le_bytes([a, b, c, d]), count, self.stream)
                }
                ([_, _] | [_, _, _, _], _) => {
                    self.device.vendor.fill_rows(fill, element, self.stream)
                }
                _ => NOT_SUPPORTED,
            };
            if status == NOT_SUPPORTED { Ok(false) } else { checked(status).map(|()| true) }
        })
    }

    fn driver_stream(&self) -> Option<usize> {
        Some(self.stream)
    }

    fn migrate(&self, address: Address, bytes: usize, migration: Migration) -> Result<()> {
        // SAFETY: the handle is live, and the driver checks the address.
        self.device.submit(|api| unsafe {
            checked(match migration {
                Migration::Prefetch(place) => (api.prefetch)(address, bytes, place, self.stream),
                Migration::Attach(flags) => (api.attach)(self.stream, address, bytes, flags),
            })
        })
    }

    fn call(&self, function: HostFunction) -> Result<()> {
        type Call = (std::sync::Weak<Device>, HostFunction);

        /// Unlike a plain host function, a callback comes even after a fault, and so can let go.
        unsafe extern "C" fn run(_: Handle, status: Status, call: *mut c_void) {
            // SAFETY: it is the box from below, and the driver calls once.
            let (device, function) = *unsafe { Box::from_raw(call.cast::<Call>()) };
            let is_sound = device.upgrade().is_some_and(|device| {
                device.note(status);
                status == SUCCESS && device.check().is_ok()
            });
            if is_sound && catch_unwind(AssertUnwindSafe(function)).is_err() {
                let message = "a host function panicked".into();
                device.upgrade().inspect(|it| it.stop(Fault { kind: FaultKind::Trap, message }));
            }
        }

        let call = Box::into_raw(Box::<Call>::new((Arc::downgrade(&self.device), function)));
        // SAFETY: the box goes to `run`, unless the driver refuses it.
        unsafe {
            let queued = self
                .device
                .submit(|api| checked((api.stream_call)(self.stream, run, call.cast(), 0)));
            queued.inspect_err(|_| drop(Box::from_raw(call)))
        }
    }

    fn record(&self, timed: bool) -> Result<Arc<dyn Event>> {
        self.record_with(timed, 0)
    }

    fn record_blocking(&self, timed: bool) -> Result<Arc<dyn Event>> {
        self.record_with(timed, EVENT_BLOCKING)
    }

    fn can_wait_for(&self, event: &dyn Event) -> bool {
        ours::<GpuEvent>(event).is_ok_and(|event| event.device.is_of_same_driver(&self.device))
    }

    fn wait(&self, event: &Arc<dyn Event>) -> Result<()> {
        let event = ours::<GpuEvent>(&**event)?.handle;
        // SAFETY: both handles are live.
        self.device.submit(|api| checked(unsafe { (api.stream_wait)(self.stream, event, 0) }))
    }

    fn is_idle(&self) -> Result<bool> {
        if !self.device.is_active() {
            return Ok(true);
        }
        // SAFETY: the handle is live.
        self.device.submit(|api| is_ready(unsafe { (api.stream_query)(self.stream) }))
    }

    fn synchronize(&self) -> Result<()> {
        if self.device.is_active() {
            // SAFETY: the handle is live.
            self.device.call(|api| checked(unsafe { (api.stream_synchronize)(self.stream) }))?;
        }
        self.device.check()
    }
}

impl Drop for GpuQueue {
    fn drop(&mut self) {
        if self.stream != self.device.vendor.legacy_stream() {
            // SAFETY: this is the handle's last use.
            let _ = self.device.call(|api| checked(unsafe { (api.stream_destroy)(self.stream) }));
        }
    }
}
