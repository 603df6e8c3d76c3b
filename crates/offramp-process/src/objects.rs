//! The objects that a program has handles to. Each can be used whichever device is current.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use offramp_runtime::sparse::Tree;
use offramp_runtime::{Cause, Context, Event, Executable, Policy, Pool, Stream, Task};
use parking_lot::Mutex;

use crate::graphs::Graphs;
use crate::handles::Handles;

pub(crate) static STREAMS: Handles<Stream> = Handles::new("stream", Cause::InvalidHandle);
pub(crate) static EVENTS: Handles<Event> = Handles::new("event", Cause::InvalidHandle);
pub(crate) static GRAPHS: Graphs = Graphs::new();
pub(crate) static EXECUTABLES: Handles<Executable> =
    Handles::new("executable graph", Cause::InvalidValue);
/// Memory pools.
pub static POOLS: Handles<PoolWithHint> = Handles::new("pool", Cause::InvalidValue);
/// Trees of sparse fields.
pub static TREES: Handles<Tree> = Handles::new("tree", Cause::InvalidHandle);
/// Tasks.
pub static TASKS: Handles<Mutex<Task>> = Handles::new("task", Cause::InvalidHandle);

/// A pool, with a setting that programs read back.
pub struct PoolWithHint {
    /// The pool.
    pub inner: Pool,
    /// `cudaMemPoolReuseFollowEventDependencies`.
    pub follows_events: AtomicBool,
}

/// Makes a pool, and returns its handle.
pub fn create_pool(context: &Arc<Context>, policy: Policy) -> usize {
    POOLS.insert(PoolWithHint { inner: Pool::new(context, policy), follows_events: true.into() })
}

/// Ends the objects of a device that is being reset.
pub(crate) fn forget(context: &Arc<Context>) {
    let is_its = |owner: &Arc<Context>| Arc::ptr_eq(owner, context);
    crate::textures::forget(context);
    crate::mappings::forget(context);
    TREES.remove_all(|tree| is_its(tree.context()));
    TASKS.remove_all(|task| is_its(task.lock().context()));
    POOLS.remove_all(|pool| is_its(pool.inner.context()));
    GRAPHS.forget(context);
    EXECUTABLES.remove_all(|executable| is_its(executable.context()));
    STREAMS.remove_all(|stream| is_its(stream.context()));
    EVENTS.remove_all(|event| is_its(event.context()));
}
