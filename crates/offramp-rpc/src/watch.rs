//! Asks whether the device is busy, without ever being held up by the answer.
//!
//! Asking takes locks, in the runtime and in a driver. Another thread may hold one while it waits
//! for a kernel, which in turn waits for the server. So a thread of its own does the asking.

use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::{Builder, Scope};
use std::time::Duration;

use offramp_backend::Fault;

use crate::Device;

const PATIENCE: Duration = Duration::from_millis(1);

pub struct Watched<'a> {
    device: &'a dyn Device,
    questions: SyncSender<SyncSender<bool>>,
}

impl<'a> Watched<'a> {
    pub fn new(device: &'a dyn Device, scope: &'a Scope<'a, '_>) -> Self {
        let (questions, asked) = sync_channel::<SyncSender<bool>>(1);
        let answer_all =
            move || asked.into_iter().for_each(|answer| _ = answer.send(device.is_busy()));
        // Without it the device always seems busy, which costs only some polling.
        let _ = Builder::new().name("offramp-watch".into()).spawn_scoped(scope, move || {
            let _hidden = offramp_os::thread_sanitizer::hide();
            answer_all();
        });
        Self { device, questions }
    }
}

impl Device for Watched<'_> {
    fn is_busy(&self) -> bool {
        let (answer, answered) = sync_channel(1);
        self.questions.try_send(answer).is_err() || answered.recv_timeout(PATIENCE).unwrap_or(true)
    }

    fn has_stopped(&self) -> bool {
        self.device.has_stopped()
    }

    fn stop(&self, fault: Fault) {
        self.device.stop(fault);
    }
}
