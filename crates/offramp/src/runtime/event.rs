//! Events that can be recorded again and again.

use std::sync::Arc;

use offramp_backend as backend;
use parking_lot::Mutex;

use super::{Context, Stream};
use crate::Result;
use crate::error::Cause;

/// Captures the work that a stream has been given. One that was never recorded is complete.
pub struct Event {
    /// Each record is a new event of the back end, so a wait keeps the capture that it found.
    capture: Mutex<Option<Arc<dyn backend::Event>>>,
    timed: bool,
    context: Arc<Context>,
}

impl Event {
    /// Makes an event. If `timed`, it notes when its stream reaches it.
    pub fn new(context: &Arc<Context>, timed: bool) -> Result<Self> {
        context.check()?;
        Ok(Self { capture: Mutex::default(), timed, context: context.clone() })
    }

    /// Whether the captured work is complete.
    pub fn is_complete(&self) -> Result<bool> {
        self.context.check()?;
        Ok(self.capture().map_or(Ok(true), |capture| capture.is_complete())?)
    }

    /// Waits for the captured work.
    pub fn synchronize(&self) -> Result<()> {
        self.capture().map_or(Ok(()), |capture| capture.synchronize())?;
        self.context.check()
    }

    /// The milliseconds since `start`, which may be negative, or `None` while either is pending.
    pub fn milliseconds_since(&self, start: &Event) -> Result<Option<f32>> {
        self.context.check()?;
        check_same_device(&self.context, &start.context)?;
        let (start, end) = (start.time_stamp()?, self.time_stamp()?);
        if !start.is_complete()? || !end.is_complete()? {
            return Ok(None);
        }
        let seconds = match end.duration_since(&*start)? {
            Some(forwards) => forwards.as_secs_f64(),
            None => -start.duration_since(&*end)?.unwrap_or_default().as_secs_f64(),
        };
        Ok(Some((seconds * 1e3) as f32))
    }

    fn capture(&self) -> Option<Arc<dyn backend::Event>> {
        self.capture.lock().clone()
    }

    fn time_stamp(&self) -> Result<Arc<dyn backend::Event>> {
        let capture = self.capture().filter(|_| self.timed);
        capture.ok_or_else(|| Cause::InvalidHandle.because("the event has no time stamp"))
    }
}

impl Stream {
    /// Makes `event` capture the work so far, implicit dependencies included.
    pub fn record(&self, event: &Event) -> Result<()> {
        check_same_device(self.context(), &event.context)?;
        let capture = self.submit(|queue| queue.record(event.timed))?;
        *event.capture.lock() = Some(capture);
        Ok(())
    }

    /// Holds back later work until what `event` has captured by now is complete.
    pub fn wait(&self, event: &Event) -> Result<()> {
        check_same_device(self.context(), &event.context)?;
        match event.capture() {
            Some(capture) => self.submit(|queue| queue.wait(&capture)),
            None => self.context().check(),
        }
    }
}

fn check_same_device(one: &Arc<Context>, other: &Arc<Context>) -> Result<()> {
    if Arc::ptr_eq(one, other) {
        return Ok(());
    }
    Err(Cause::InvalidHandle.because("the event is another device's"))
}
