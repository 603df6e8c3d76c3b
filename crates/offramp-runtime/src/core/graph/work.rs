//! What a node does.

use std::sync::Arc;

use offramp_backend::Address;

use super::{Graph, Reservation, invalid, on_driver, reservation};
use crate::Result;
use crate::core::{
    Call, Context, Event, KernelNode, LibraryCall, Memcpy, Memset, Stream, host_function,
};

/// What a node does.
#[derive(Clone)]
pub enum Work {
    /// Nothing. It only joins and forks.
    Empty,
    /// Runs a kernel.
    Launch(Arc<KernelNode>),
    /// Copies. Pageable memory is read and written when the node runs, like any other.
    Memcpy(Memcpy),
    /// Fills.
    Memset(Memset),
    /// Does what a library was asked for.
    Library(LibraryCall),
    /// Calls a host function.
    Call(Arc<dyn host_function::Callable>),
    /// Runs a whole graph.
    Graph(Arc<Graph>),
    /// Records an event.
    Record(Arc<Event>),
    /// Waits for what an event has captured when the graph is launched.
    Wait(Arc<Event>),
    /// Starts the life of an allocation.
    Allocate(Arc<Reservation>),
    /// Ends the life of an allocation that some graph makes.
    Free(Address),
}

impl Work {
    pub(super) fn is_same_sort(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    pub(super) fn owns_memory(&self) -> bool {
        matches!(self, Self::Allocate(_) | Self::Free(_))
    }

    /// Takes on other parameters. A cooperative launch stays one.
    pub(super) fn change(&mut self, new: Self) -> Result<()> {
        *self = match (&*self, new) {
            (Self::Launch(old), Self::Launch(new)) => Self::Launch(new.resident_like(old)?),
            (old, new) if old.is_same_sort(&new) && !new.owns_memory() => new,
            _ => return Err(invalid("the node is of another type")),
        };
        Ok(())
    }

    /// Makes a child graph this work's own.
    pub(super) fn detach(&mut self) -> Result<()> {
        if let Self::Graph(child) = self {
            *child = Arc::new(child.duplicate()?);
        }
        Ok(())
    }

    /// Whether the device could do it now. Memory may be freed later, so a launch asks again.
    pub(super) fn check(&self, context: &Arc<Context>) -> Result<()> {
        match self {
            Self::Empty | Self::Call(_) | Self::Wait(_) => Ok(()),
            Self::Launch(launch) => context.check_owns(launch.kernel().context(), "the kernel"),
            Self::Memcpy(memcpy) => memcpy.check(context).map(drop),
            Self::Memset(memset) => memset.check(context).map(drop),
            Self::Library(call) => call.check(context),
            Self::Graph(child) => context.check_owns(&child.context, "the graph"),
            Self::Record(event) => context.check_owns(event.context(), "the event"),
            Self::Allocate(memory) => context.check_owns(memory.context(), "the allocation"),
            Self::Free(address) => reservation::is_live(context, *address).map(drop),
        }
    }

    /// Gives it to a stream. A child graph's nodes are the caller's to give.
    ///
    /// # Safety
    /// It has been checked, and is sound to do at this point of the stream.
    pub(super) unsafe fn submit(&self, stream: &Stream) -> Result<()> {
        // SAFETY: the caller's promise is what each of these needs.
        unsafe {
            match self {
                Self::Empty | Self::Graph(_) => Ok(()),
                Self::Launch(launch) => launch.submit(stream),
                Self::Memcpy(memcpy) => {
                    stream.order_with_peers(&memcpy.sides(), Call::Async, || {
                        on_driver::copy_in_turn(stream, memcpy)
                    })
                }
                Self::Memset(memset) => {
                    stream.order_with_peers(&[memset.target.address], Call::Async, || {
                        stream.submit(stream.memset_operation(memset))
                    })
                }
                Self::Library(call) => call.submit(stream),
                Self::Call(function) => stream.call_repeatable(function.clone()),
                Self::Record(event) => stream.record(event),
                Self::Wait(event) => stream.wait(event),
                Self::Allocate(memory) => {
                    memory.make_live();
                    stream.note_allocation(memory.address(), memory.bytes())
                }
                Self::Free(address) => stream.free(*address),
            }
        }
    }
}
