//! Events that can be recorded again and again.

use std::sync::Arc;

use offramp_backend as backend;
use offramp_backend::mapping::IpcHandle;
use parking_lot::Mutex;

use super::graph::CapturedPoint;
use super::shared_event::{SharedEvent, Ticket};
use super::{Context, Stream, Work, host_function};
use crate::Result;
use crate::error::Cause;

/// Marks the work that a stream has been given. One that was never recorded is complete.
pub struct Event {
    mark: Mutex<Option<Mark>>,
    timed: bool,
    is_blocking: bool,
    shared: Option<Arc<SharedEvent>>,
    context: Arc<Context>,
}

/// Each record makes a new one, so a wait keeps the mark that it found.
#[derive(Clone)]
enum Mark {
    Queued(Arc<dyn backend::Event>),
    Captured(CapturedPoint),
}

impl Event {
    /// Makes an event. If `timed`, it notes when its stream reaches it.
    pub fn new(context: &Arc<Context>, timed: bool) -> Result<Self> {
        context.check()?;
        Ok(Self {
            mark: Mutex::default(),
            timed,
            is_blocking: false,
            shared: None,
            context: context.clone(),
        })
    }

    /// Makes an event that other processes can open, or opens the one that has this handle.
    pub fn interprocess(context: &Arc<Context>, handle: Option<&IpcHandle>) -> Result<Self> {
        let shared = match handle {
            Some(handle) => SharedEvent::open(handle).map_err(|_| {
                Cause::InvalidValue.because("the handle names no event of a live process")
            }),
            None => SharedEvent::new()
                .map_err(|error| Cause::System.because(format!("cannot share an event: {error}"))),
        };
        Ok(Self { shared: Some(Arc::new(shared?)), ..Self::new(context, false)? })
    }

    /// What names it to another process.
    pub fn share(&self) -> Result<IpcHandle> {
        let handle = self.shared.as_ref().and_then(|it| it.handle().ok());
        handle.ok_or_else(|| Cause::InvalidValue.because("the event lacks `cudaEventInterprocess`"))
    }

    /// The last record in any process, if this one is shared and that is not complete.
    fn open_ticket(&self) -> Option<(&Arc<SharedEvent>, u64)> {
        self.shared
            .as_ref()
            .map(|it| (it, it.last_drawn()))
            .filter(|(it, ticket)| !it.is_handed_in(*ticket))
    }

    /// Makes a thread that waits for it on a GPU sleep rather than spin, if `is_blocking`.
    pub fn blocking(self, is_blocking: bool) -> Self {
        Self { is_blocking, ..self }
    }

    /// The device that it belongs to.
    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    /// Whether the marked work is complete.
    pub fn is_complete(&self) -> Result<bool> {
        self.context.check()?;
        self.context.lost_launches.check()?;
        Ok(self.queued()?.map_or(Ok(true), |mark| mark.is_complete())?
            && self.open_ticket().is_none())
    }

    /// Waits for the marked work.
    pub fn synchronize(&self) -> Result<()> {
        host_function::check_outside()?;
        self.open_ticket().inspect(|(shared, ticket)| shared.wait(*ticket));
        self.context.conclude_wait(self.queued()?.map_or(Ok(()), |mark| mark.synchronize()))
    }

    /// The seconds since `start`, which may be negative, or `None` while either is pending.
    pub fn seconds_since(&self, start: &Event) -> Result<Option<f64>> {
        self.context.check()?;
        self.context.check_owns(&start.context, "the event")?;
        let (start, end) = (start.time_stamp()?, self.time_stamp()?);
        if !start.is_complete()? || !end.is_complete()? {
            return Ok(None);
        }
        Ok(Some(match end.duration_since(&*start)? {
            Some(forwards) => forwards.as_secs_f64(),
            None => -start.duration_since(&*end)?.unwrap_or_default().as_secs_f64(),
        }))
    }

    fn mark(&self) -> Option<Mark> {
        self.mark.lock().clone()
    }

    fn queued(&self) -> Result<Option<Arc<dyn backend::Event>>> {
        match self.mark() {
            None => Ok(None),
            Some(Mark::Queued(mark)) => Ok(Some(mark)),
            Some(Mark::Captured(point)) => Err(self.context.captures.refuse(&point)),
        }
    }

    fn time_stamp(&self) -> Result<Arc<dyn backend::Event>> {
        let mark = self.queued()?.filter(|_| self.timed);
        mark.ok_or_else(|| Cause::InvalidHandle.because("the event has no time stamp"))
    }
}

impl Stream {
    /// Makes `event` mark the work so far, implicit dependencies included.
    pub fn record(&self, event: &Event) -> Result<()> {
        self.context().check_owns(&event.context, "the event")?;
        if let Some(shared) = &event.shared {
            self.check_not_capturing()?;
            let ticket = Ticket(shared.clone(), shared.draw());
            return self.call(Box::new(move || drop(ticket)));
        }
        let mark = match self.captured_point()? {
            Some(point) => Mark::Captured(point),
            None => Mark::Queued(self.submit(|queue| match event.is_blocking {
                true => queue.record_blocking(event.timed),
                false => queue.record(event.timed),
            })?),
        };
        *event.mark.lock() = Some(mark);
        Ok(())
    }

    /// Holds back later work until what `event` marks by now is complete.
    pub fn wait(&self, event: &Event) -> Result<()> {
        if let Some((shared, ticket)) = event.open_ticket() {
            let shared = shared.clone();
            return self.call(Box::new(move || shared.wait(ticket)));
        }
        match event.mark() {
            None => self.context().check(),
            Some(Mark::Captured(point)) => self.join(&point),
            Some(Mark::Queued(mark)) => {
                self.check_isolation()?;
                self.follow(&event.context, mark)
            }
        }
    }

    /// The end of the work so far, implicit dependencies included.
    pub(super) fn mark(&self) -> Result<Arc<dyn backend::Event>> {
        self.submit(|queue| queue.record(false))
    }

    /// Holds back later work until `mark`, which is of `device`, is complete.
    pub(super) fn follow(
        &self,
        device: &Arc<Context>,
        mark: Arc<dyn backend::Event>,
    ) -> Result<()> {
        if Arc::ptr_eq(self.context(), device) || self.can_wait_for(&*mark) {
            self.submit(|queue| queue.wait(&mark))
        } else if mark.is_complete() == Ok(true) {
            self.submit(|_| Ok(()))
        } else {
            // These two devices have only the host in common. A fault stays its own device's.
            self.submit(|queue| queue.call(Box::new(move || drop(mark.synchronize()))))
        }
    }

    /// As [`Stream::record`], but a capture makes a node of it, which records at each launch.
    pub fn record_externally(&self, event: &Arc<Event>) -> Result<()> {
        if self.capture(|| Ok(Work::Record(event.clone())))? { Ok(()) } else { self.record(event) }
    }

    /// As [`Stream::wait`], but a capture makes a node of it, which waits at each launch.
    pub fn wait_externally(&self, event: &Arc<Event>) -> Result<()> {
        if self.capture(|| Ok(Work::Wait(event.clone())))? { Ok(()) } else { self.wait(event) }
    }
}
