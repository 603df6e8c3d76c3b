//! Events. The driver's are recorded again and again, so that a record is one call.

use std::ffi::c_uint;
use std::sync::Arc;
use std::time::Duration;

use offramp_backend::{Event, Result};

use crate::device::{Device, ours};
use crate::driver::{Handle, NOT_READY, Status, checked, output};

/// How many of each sort are kept.
const MAX_SPARE_EVENTS: usize = 1024;

pub struct GpuEvent {
    pub device: Arc<Device>,
    pub handle: Handle,
    flags: c_uint,
}

impl GpuEvent {
    pub fn record(device: &Arc<Device>, stream: Handle, flags: c_uint) -> Result<Self> {
        let spare = device.spare_events.lock()[flags as usize].pop();
        // SAFETY: the first writes only its output, and the second's handles are live.
        device.submit(|api| unsafe {
            let handle = spare.map_or_else(|| output(|it| (api.event_create)(it, flags)), Ok)?;
            let event = Self { device: device.clone(), handle, flags };
            checked((api.event_record)(handle, stream)).map(|()| event)
        })
    }
}

impl Event for GpuEvent {
    fn is_complete(&self) -> Result<bool> {
        // SAFETY: the handle is live.
        self.device.submit(|api| is_ready(unsafe { (api.event_query)(self.handle) }))
    }

    fn synchronize(&self) -> Result<()> {
        // SAFETY: the handle is live.
        self.device.call(|api| checked(unsafe { (api.event_synchronize)(self.handle) }))?;
        self.device.check()
    }

    fn duration_since(&self, earlier: &dyn Event) -> Result<Option<Duration>> {
        let earlier = ours::<Self>(earlier)?.handle;
        let milliseconds = self.device.call(|api| {
            // SAFETY: both handles are live.
            output(|it| unsafe { (api.event_milliseconds)(it, earlier, self.handle) })
        })?;
        Ok(Duration::try_from_secs_f32(milliseconds / 1e3).ok())
    }
}

/// A stream that waits for an event keeps what it needs of it, whatever becomes of the event.
impl Drop for GpuEvent {
    fn drop(&mut self) {
        let mut spare = self.device.spare_events.lock();
        if spare[self.flags as usize].len() < MAX_SPARE_EVENTS {
            return spare[self.flags as usize].push(self.handle);
        }
        drop(spare);
        // SAFETY: this is the handle's last use.
        let _ = self.device.call(|api| checked(unsafe { (api.event_destroy)(self.handle) }));
    }
}

/// What a query's status says.
pub fn is_ready(status: Status) -> std::result::Result<bool, Status> {
    if status == NOT_READY { Ok(false) } else { checked(status).map(|()| true) }
}
