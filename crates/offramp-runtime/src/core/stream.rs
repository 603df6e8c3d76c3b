//! Streams.

use std::sync::Arc;

use offramp_backend::{Address, Fault, FaultKind, HostFunction, Migration, Queue};

use super::order::{StreamKind, StreamState};
use super::{Context, Extensions, Observer, Work, host_function};
use crate::Result;

/// Runs operations in the order submitted. Dropping it does not wait, and its work still runs.
pub struct Stream {
    // First, so that the queue is dropped before the back end.
    state: Arc<StreamState>,
    context: Arc<Context>,
    priority: i32,
}

impl Stream {
    /// Makes a stream.
    pub fn new(context: &Arc<Context>, kind: StreamKind) -> Result<Self> {
        Self::with_priority(context, kind, 0)
    }

    /// Makes a stream with the nearest of the [`Context::priorities`].
    pub fn with_priority(context: &Arc<Context>, kind: StreamKind, priority: i32) -> Result<Self> {
        context.check()?;
        let range = if priority == 0 { 0..=0 } else { context.priorities()? };
        let queue = match context.driver() {
            Some(driver) => driver.create_queue_with(kind == StreamKind::Blocking, priority),
            None => context.backend.create_queue(),
        };
        let (state, priority) =
            (context.order.add(queue?, kind)?, priority.max(*range.start()).min(*range.end()));
        Ok(Self { context: context.clone(), state, priority })
    }

    /// The device's legacy default stream, which is ordered with all its blocking streams.
    pub fn legacy(context: &Arc<Context>) -> Self {
        Self { context: context.clone(), state: context.order.legacy.clone(), priority: 0 }
    }

    /// The device that it belongs to.
    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    /// A number that no other stream of the device has.
    pub fn id(&self) -> u64 {
        self.state.id
    }

    /// A number that no other stream of the process has, or ever had.
    pub fn unique_id(&self) -> u64 {
        self.state.unique_id
    }

    /// What it is ordered with, unless it is the legacy stream.
    pub fn kind(&self) -> Option<StreamKind> {
        self.state.kind
    }

    /// One of the [`Context::priorities`].
    pub fn priority(&self) -> i32 {
        self.priority
    }

    /// Has a GPU's driver move managed memory. A capture leaves that out, since it changes no result.
    pub fn migrate(&self, address: Address, bytes: usize, migration: Migration) -> Result<()> {
        if self.context.driver().is_none() || self.capture_info()?.is_some() {
            return self.context.check();
        }
        self.submit(|queue| queue.migrate(address, bytes, migration))
    }

    /// Queues a call of `function`, which must not use the runtime. After a fault it is dropped
    /// without being called. What kernels have printed is written first.
    pub fn call(&self, function: HostFunction) -> Result<()> {
        let output = self.context.host_calls.server.output().clone();
        let call = move || {
            output.flush();
            host_function::enter(function);
        };
        self.submit(|queue| queue.call(Box::new(call)))
    }

    /// As [`Stream::call`], but it can be captured.
    pub fn call_repeatable(&self, function: Arc<dyn host_function::Callable>) -> Result<()> {
        if self.capture(|| Ok(Work::Call(function.clone())))? {
            return Ok(());
        }
        self.call_fallible(move || function.call())
    }

    /// As [`Stream::call`], for a function whose failure stops the device, with that message.
    pub fn call_fallible(
        &self,
        function: impl FnOnce() -> Result<(), String> + Send + 'static,
    ) -> Result<()> {
        let backend = Arc::downgrade(&self.context.backend);
        self.call(Box::new(move || {
            if let Err(message) = function()
                && let Some(backend) = backend.upgrade()
            {
                backend.stop(Fault { kind: FaultKind::Trap, message });
            }
        }))
    }

    /// Whether the work so far is complete. The legacy stream takes in the blocking streams.
    pub fn is_idle(&self) -> Result<bool> {
        self.context.check()?;
        self.check_not_capturing()?;
        self.context.lost_launches.check()?;
        let is_idle = self.context.order.is_idle(&self.state)?;
        if is_idle {
            // Some programs only ever poll.
            self.context.releases.collect(&self.context);
        }
        Ok(is_idle)
    }

    /// Waits for the work that [`Stream::is_idle`] asks about.
    pub fn synchronize(&self) -> Result<()> {
        host_function::check_outside()?;
        self.check_not_capturing()?;
        self.context.conclude_wait(self.context.order.synchronize(&self.state))
    }

    /// What follows each launch that a program makes: a wait, if `CUDA_LAUNCH_BLOCKING` asks for one.
    #[inline]
    pub fn finish_launch(&self) -> Result<()> {
        if self.context.launches_block && self.capture_info()?.is_none() {
            self.synchronize()?;
        }
        Ok(())
    }

    /// Every operation comes through here, and so takes the implicit dependencies.
    pub(super) fn submit<T>(
        &self,
        operation: impl FnOnce(&dyn Queue) -> offramp_backend::Result<T>,
    ) -> Result<T> {
        self.context.check()?;
        self.check_not_capturing()?;
        Ok(self.context.order.submit(&self.state, operation)?)
    }

    /// Submits an operation, and returns an event at its end. With an error, no part of the
    /// operation is running or ever will.
    pub(super) fn submit_and_record(
        &self,
        operation: impl FnOnce(&dyn Queue) -> offramp_backend::Result<()>,
    ) -> Result<Arc<dyn offramp_backend::Event>> {
        let end = self.submit(|queue| Ok(operation(queue).and_then(|()| queue.record(false))))?;
        if end.is_err() {
            // The first error is the one to return.
            let _ = self.state.queue.synchronize();
        }
        Ok(end?)
    }

    /// Submits an operation and waits for it, and so for the host calls of the kernels before it.
    pub(super) fn submit_and_wait(
        &self,
        operation: impl FnOnce(&dyn Queue) -> offramp_backend::Result<()>,
    ) -> Result<()> {
        let result = match self.context.driver() {
            None => self.submit_and_record(operation)?.synchronize(),
            // A wait for the whole stream spares the calls for an event. Whatever another thread adds
            // meanwhile could as well have come first.
            Some(driver) => {
                self.context.check()?;
                self.check_not_capturing()?;
                let (order, mut operation) = (&self.context.order, Some(operation));
                driver.visit(&mut || {
                    let queued =
                        operation.take().map_or(Ok(()), |it| order.submit(&self.state, it));
                    queued.and(order.synchronize(&self.state))
                })
            }
        };
        self.context.host_calls.server.drain();
        self.context.observers.iter().for_each(Observer::waited);
        result?;
        self.context.check()?;
        self.context.lost_launches.check()
    }

    /// What the modules above the core keep for it.
    pub fn extensions(&self) -> &Extensions {
        &self.state.extensions
    }

    pub(super) fn can_wait_for(&self, event: &dyn offramp_backend::Event) -> bool {
        self.state.queue.can_wait_for(event)
    }

    /// Whether the host can wait for an operation submitted now, with no delay by others and no race hidden.
    pub(super) fn suits_waiting(&self) -> Result<bool> {
        Ok(!self.state.queue.looks_for_races() && !self.context.order.is_held_back(&self.state)?)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.state.kind.is_some() {
            self.context.captures.abandon(self.state.id);
            self.context.order.retire(self.state.clone());
        }
    }
}
