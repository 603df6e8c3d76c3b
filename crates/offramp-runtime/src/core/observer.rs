//! How the profiler, the checker and others hear of a device's work.

use std::any::Any;
use std::time::Duration;

use offramp_backend::{self as backend, Address, Queue};

use super::{Context, Kernel, Memcpy, Memset, Stream};
use crate::{Error, Result, Shape};

/// What a stream is about to be given.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the types say it")]
pub enum Operation<'a> {
    Launch(&'a Kernel, Shape),
    Memcpy(&'a Memcpy),
    Memset(&'a Memset),
    /// A library's call of this name.
    Library(&'static str),
}

/// Gives an operation to its queue.
pub type Submit<'a> = dyn FnMut() -> backend::Result<()> + 'a;

/// Calls a [`Submit`] once, and may give the queue more before and after. It runs under the lock that
/// orders streams.
pub type Wrapper<'a> = Box<dyn FnOnce(&dyn Queue, &mut Submit<'_>) -> backend::Result<()> + 'a>;

/// Hears of one device's work. Each call does nothing by default, and has no lock held unless it says so.
pub trait Observer: Any + Send + Sync {
    /// May refuse a launch for its arguments.
    fn check_launch(&self, _kernel: &Kernel, _arguments: &[u8]) -> Result<()> {
        Ok(())
    }

    /// Says what to put around an operation, if anything.
    fn wrap<'a>(&'a self, _stream: &'a Stream, _operation: Operation<'_>) -> Option<Wrapper<'a>> {
        None
    }

    /// Whether it may [`wrap`](Observer::wrap) anything, so that a graph's nodes must come one by one.
    fn wraps(&self) -> bool {
        false
    }

    /// The host has waited for some of the device's work.
    fn waited(&self) {}

    /// Loading a module has just taken this long.
    fn loaded(&self, _duration: Duration) {}

    /// Whether it wants to hear of the next two, which come under the lock that orders streams.
    fn follows_pools(&self) -> bool {
        false
    }

    /// From this point of the queue, a pool's block is a new allocation.
    fn allocated(
        &self,
        _queue: &dyn Queue,
        _address: Address,
        _bytes: usize,
    ) -> backend::Result<()> {
        Ok(())
    }

    /// An allocation ends at this point of the queue, however long its memory stays with a pool.
    fn freed(&self, _queue: &dyn Queue, _address: Address) -> backend::Result<()> {
        Ok(())
    }

    /// A `call` has been refused for its address.
    fn refused(&self, _call: &str, _address: Address, _bytes: usize, _error: &Error) {}

    /// The device is idle, and about to lose its memory.
    fn closing(&self, _context: &Context) {}
}

impl Context {
    /// Its observer of this type, which `make` gives if it has none.
    pub fn observe<T: Observer>(&self, make: impl Fn() -> T) -> &T {
        self.observers.get_or_insert(|it| (it as &dyn Any).downcast_ref(), || Box::new(make()))
    }

    /// Its observer of this type, if it has one.
    pub fn observer<T: Observer>(&self) -> Option<&T> {
        self.observers.iter().find_map(|it| (it as &dyn Any).downcast_ref())
    }

    #[cold]
    pub(super) fn refuse(&self, call: &str, address: Address, bytes: usize, error: Error) -> Error {
        self.observers.iter().for_each(|it| it.refused(call, address, bytes, &error));
        error
    }
}

impl Stream {
    /// Tells the observers of `operation` now, and gives `submit` with what they put around it.
    #[inline]
    pub(super) fn observed(
        &self,
        operation: Operation<'_>,
        submit: impl Fn(&dyn Queue) -> backend::Result<()>,
    ) -> impl FnOnce(&dyn Queue) -> backend::Result<()> {
        let mut wrappers = Vec::new();
        for observer in self.context().observers.iter() {
            wrappers.extend(observer.wrap(self, operation));
        }
        move |queue| match wrappers.is_empty() {
            true => submit(queue),
            false => nest(&mut wrappers, queue, &submit),
        }
    }

    pub(super) fn note_allocation(&self, address: Address, bytes: usize) -> Result<()> {
        self.note(|it, queue| it.allocated(queue, address, bytes))
    }

    pub(super) fn note_free(&self, address: Address) -> Result<()> {
        self.note(|it, queue| it.freed(queue, address))
    }

    fn note(&self, tell: impl Fn(&dyn Observer, &dyn Queue) -> backend::Result<()>) -> Result<()> {
        let mut observers = self.context().observers.iter().filter(|it| it.follows_pools());
        observers.try_for_each(|it| self.submit(|queue| tell(it, queue)))
    }
}

fn nest(
    wrappers: &mut Vec<Wrapper<'_>>,
    queue: &dyn Queue,
    submit: &dyn Fn(&dyn Queue) -> backend::Result<()>,
) -> backend::Result<()> {
    match wrappers.pop() {
        Some(outer) => outer(queue, &mut || nest(wrappers, queue, submit)),
        None => submit(queue),
    }
}
