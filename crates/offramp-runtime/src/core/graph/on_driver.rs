//! An executable on a GPU: as few launches of the driver's graphs as will do.
//!
//! Launches, copies and fills go to the driver, with their dependencies. A host function or an event
//! needs the runtime, and a library's call is a graph already. Each of those comes between two of the driver's graphs.

use offramp_backend::{self as backend, Driver, Node, Queue, Submit};

use super::Work;
use crate::Result;
use crate::core::release::Resource;
use crate::core::{Context, Memcpy, Operation, Stream};

/// A step of a plan whose child graphs have been written out.
pub(super) struct Leaf<'a> {
    /// Earlier positions.
    pub after: Vec<usize>,
    pub work: &'a Work,
}

/// What a launch gives its stream, in order.
#[derive(Default)]
pub(super) struct Parts {
    all: Vec<Part>,
    /// Whether the plan is unchanged since they were built.
    pub is_current: bool,
}

enum Part {
    Graph { graph: Box<dyn backend::Graph>, calls_host: bool },
    Single(Work),
}

impl Parts {
    /// Whether they are one graph of the driver's, which then orders its launches itself.
    pub fn is_whole(&self) -> bool {
        matches!(self.all[..], [Part::Graph { .. }])
    }

    /// Builds them for a plan that has been checked. Tells whether all the driver's graphs were kept.
    pub fn rebuild(&mut self, context: &Context, driver: &dyn Driver, leaves: &[Leaf<'_>]) -> bool {
        let mut old = Vec::from_iter(self.take_graphs()).into_iter();
        let (mut unused, mut start) = (Vec::new(), 0);
        for run in leaves.chunk_by(|a, b| fits(context, a.work) && fits(context, b.work)) {
            let node = |leaf| node_of(leaf, start);
            let nodes = Vec::from_iter(run.iter().map(node));
            start += run.len();
            let has_work = fits(context, run[0].work) && nodes.iter().any(|it| it.submit.is_some());
            let graph = has_work.then(|| match old.next() {
                Some(graph) if graph.update(&nodes) => Some(graph),
                stale => {
                    unused.extend(stale);
                    driver.build_graph(&nodes).ok()
                }
            });
            let (graph, works) = (graph.flatten(), run.iter().map(|leaf| leaf.work));
            // Memory is reserved already, so the start and end of its life can come after the rest.
            let is_left = |work: &&Work| match work {
                Work::Empty | Work::Graph(_) => false,
                _ => work.owns_memory() || graph.is_none(),
            };
            let left = Vec::from_iter(works.clone().filter(is_left).cloned().map(Part::Single));
            let calls_host = works
                .clone()
                .any(|it| matches!(it, Work::Launch(it) if it.kernel().module().calls_host));
            self.all.extend(graph.map(|graph| Part::Graph { graph, calls_host }));
            self.all.extend(left);
        }
        unused.extend(old);
        self.is_current = true;
        let are_kept = unused.is_empty();
        release(context, unused);
        are_kept
    }

    /// # Safety
    /// As for [`Work::submit`].
    pub unsafe fn submit(&self, stream: &Stream) -> Result<()> {
        self.all.iter().try_for_each(|part| match part {
            // SAFETY: the contract is the same.
            Part::Single(work) => unsafe { work.submit(stream) },
            Part::Graph { graph, calls_host } => {
                // SAFETY: as above.
                let submit = || stream.submit(|queue| unsafe { graph.launch(queue) });
                if *calls_host { stream.context().launch_with_server(submit) } else { submit() }
            }
        })
    }

    /// Gives up the driver's graphs.
    pub fn release(&mut self, context: &Context) {
        release(context, self.take_graphs().collect());
    }

    fn take_graphs(&mut self) -> impl Iterator<Item = Box<dyn backend::Graph>> {
        self.all.drain(..).filter_map(|part| match part {
            Part::Graph { graph, .. } => Some(graph),
            Part::Single(_) => None,
        })
    }
}

fn release(context: &Context, graphs: Vec<Box<dyn backend::Graph>>) {
    graphs.into_iter().for_each(|it| context.release(Resource::Graph(it), context.all_work()));
}

/// Whether it can be part of a driver's graph. A peer has to hear of each use of its memory.
fn fits(context: &Context, work: &Work) -> bool {
    match work {
        Work::Call(_) | Work::Library(_) | Work::Record(_) | Work::Wait(_) => false,
        Work::Launch(launch) => launch.kernel().launcher().is_none(),
        Work::Memcpy(memcpy) => memcpy.sides().iter().all(|&it| context.peer_with(it).is_none()),
        Work::Memset(memset) => context.peer_with(memset.target.address).is_none(),
        _ => true,
    }
}

/// The stream orders it with whatever lies before `start`.
fn node_of<'a>(leaf: &Leaf<'a>, start: usize) -> Node<'a> {
    // SAFETY: the work has been checked, and runs only when its executable is launched.
    let submit: Option<Submit<'a>> = unsafe {
        match leaf.work {
            Work::Launch(launch) => Some(Box::new(|queue| launch.enqueue(queue))),
            Work::Memcpy(memcpy) => Some(Box::new(|queue| memcpy.enqueue(queue))),
            Work::Memset(memset) => Some(Box::new(|queue| memset.enqueue(queue))),
            _ => None,
        }
    };
    Node { after: leaf.after.iter().filter_map(|at| at.checked_sub(start)).collect(), submit }
}

/// Queues a node's copy by itself, so that it touches pageable memory only when its turn comes.
///
/// # Safety
/// As for [`Work::submit`].
pub(super) unsafe fn copy_in_turn(stream: &Stream, memcpy: &Memcpy) -> Result<()> {
    let context = stream.context();
    if let Some(driver) = context.driver()
        && memcpy.check(context)?.contains(&None)
    {
        let work = &Work::Memcpy(*memcpy);
        if let Ok(graph) = driver.build_graph(&[node_of(&Leaf { after: Vec::new(), work }, 0)]) {
            // SAFETY: the contract is the same.
            let launch = |queue: &dyn Queue| unsafe { graph.launch(queue) };
            let result = stream.submit(stream.observed(Operation::Memcpy(memcpy), launch));
            release(context, vec![graph]);
            return result;
        }
        stream.submit_and_wait(|_| Ok(()))?;
    }
    // SAFETY: the contract is the same.
    stream.submit(unsafe { stream.memcpy_operation(memcpy) })
}
