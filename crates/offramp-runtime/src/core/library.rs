//! Calls of libraries. On the CPU each is native work, and on a GPU its maker's library is handed a stream.

use std::cell::RefCell;
use std::sync::Arc;

use offramp_backend::native::{Native, Place, Span};
use offramp_backend::{self as backend, Address, Fault, FaultKind, Graph, Node, Queue};

use super::release::Resource;
use super::{Context, Operation, Stream, Work};
use crate::Result;
use crate::error::Cause;

/// A call that a graph holds.
#[derive(Clone)]
pub struct LibraryCall(Kept);

#[derive(Clone)]
enum Kept {
    Native(Arc<Native>),
    Captured(Arc<Captured>),
}

/// What a GPU's library gave a stream that its driver was capturing.
struct Captured {
    name: &'static str,
    graph: Option<Box<dyn Graph>>,
    context: Arc<Context>,
}

impl Drop for Captured {
    fn drop(&mut self) {
        if let Some(graph) = self.graph.take() {
            self.context.release(Resource::Graph(graph), self.context.all_work());
        }
    }
}

impl LibraryCall {
    /// What the program called.
    pub fn name(&self) -> &'static str {
        match &self.0 {
            Kept::Native(native) => native.name,
            Kept::Captured(captured) => captured.name,
        }
    }

    pub(super) fn check(&self, context: &Arc<Context>) -> Result<()> {
        match &self.0 {
            Kept::Native(native) => {
                native.spans.iter().try_for_each(|it| context.check_span(native.name, it))
            }
            Kept::Captured(captured) => context.check_owns(&captured.context, "the library's call"),
        }
    }

    /// # Safety
    /// As for [`Work::submit`].
    pub(super) unsafe fn submit(&self, stream: &Stream) -> Result<()> {
        // SAFETY: the contract is the same.
        let submit = |queue: &dyn Queue| unsafe {
            match &self.0 {
                Kept::Native(native) => queue.native(native),
                Kept::Captured(captured) => {
                    captured.graph.iter().try_for_each(|it| it.launch(queue))
                }
            }
        };
        stream.submit(stream.observed(Operation::Library(self.name()), submit))
    }
}

impl Context {
    /// Runs `calls` with the device current in its driver, if it has one.
    pub fn visit_driver(&self, calls: &mut dyn FnMut()) -> Result<()> {
        let mut calls = || {
            calls();
            Ok(())
        };
        Ok(match self.driver() {
            Some(driver) => driver.activate().and_then(|()| driver.visit(&mut calls)),
            None => calls(),
        }?)
    }

    /// The entries of a table are not known yet, and are left to the device.
    fn check_span(self: &Arc<Self>, call: &str, span: &Span) -> Result<()> {
        let Place::Strided(first, step) = span.place else { return Ok(()) };
        let reach = (step.unsigned_abs() as usize).saturating_mul(span.count - 1);
        let lowest = if step < 0 { first.saturating_sub(reach as u64) } else { first };
        let whole = span.bytes().saturating_add(reach);
        if self
            .region_for_kernels(first)
            .is_some_and(|it| it.holds(lowest, whole) && !it.is_read_only())
        {
            return Ok(());
        }
        // The step may lead from one allocation to another.
        let mut starts = (0..if step == 0 { 1 } else { span.count as i64 })
            .map(|index| first.wrapping_add_signed(step.wrapping_mul(index)));
        starts.try_for_each(|start| self.check_operand(call, span, start))
    }

    fn check_operand(self: &Arc<Self>, call: &str, span: &Span, start: Address) -> Result<()> {
        let (name, bytes) = (span.name, span.bytes());
        let problem = match self.region_for_kernels(start) {
            Some(region) if !region.holds(start, bytes) => "runs past the end of its allocation",
            Some(region) if region.is_read_only() && span.access.writes() => "is read-only",
            Some(_) => return Ok(()),
            None if start == 0 => "is null",
            None if self.properties().shares_host_memory => return Ok(()),
            // A card would fault, which a program sees even if it ignores the call's status.
            None => {
                let message =
                    format!("`{name}` of `{call}`, at {start:#x}, is not in the device's memory");
                self.backend.stop(Fault { kind: FaultKind::IllegalAddress, message });
                return self.check();
            }
        };
        let error = Cause::InvalidValue
            .because(format!("`{name}` of `{call}`, with {bytes} bytes, {problem}"));
        Err(self.refuse("library call", start, bytes, error))
    }
}

impl Stream {
    /// Queues native work, or captures it. Nothing is queued if an operand is out of bounds.
    ///
    /// # Safety
    /// It touches only its spans and what it owns, which nothing races for.
    pub unsafe fn run_native(&self, native: Native) -> Result<()> {
        let call = LibraryCall(Kept::Native(Arc::new(native)));
        call.check(self.context())?;
        if self.capture(|| Ok(Work::Library(call.clone())))? {
            return Ok(());
        }
        // SAFETY: its spans were checked, and the caller vouches for the rest.
        unsafe { call.submit(self) }.and_then(|()| self.finish_launch())
    }

    /// Has a GPU's own library queue work, or captures that. `call` is given the driver's stream,
    /// and tells whether it succeeded.
    pub fn run_on_driver(
        &self,
        name: &'static str,
        call: &mut dyn FnMut(usize) -> bool,
    ) -> Result<()> {
        let (context, call) = (self.context(), RefCell::new(call));
        let driver =
            context.driver().ok_or_else(|| Cause::NotSupported.because("it needs a GPU"))?;
        let submit = |queue: &dyn Queue| {
            driver.visit(&mut || match queue.driver_stream().is_some_and(&mut *call.borrow_mut()) {
                true => Ok(()),
                false => Err(backend::Error::Driver(1, format!("`{name}` failed"))),
            })
        };
        let capture = || {
            let graph = driver
                .build_graph(&[Node { after: Vec::new(), submit: Some(Box::new(submit)) }])?;
            let captured = Captured { name, graph: Some(graph), context: context.clone() };
            Ok(Work::Library(LibraryCall(Kept::Captured(Arc::new(captured)))))
        };
        if self.capture(capture)? {
            return Ok(());
        }
        self.submit(self.observed(Operation::Library(name), submit))?;
        self.finish_launch()
    }
}
