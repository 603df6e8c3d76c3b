//! Graphs: work that is described once, by hand or by capture, and launched many times.
//!
//! A [`Graph`] is checked as it is built. An [`Executable`] is a snapshot of one, sorted so that a
//! launch only has to give its work to a stream. Back ends know nothing of either.

mod branches;
mod capture;
mod executable;
mod on_driver;
mod reservation;
mod update;
mod work;

use std::collections::BTreeSet;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

pub use capture::{CaptureInfo, CaptureMode};
pub(super) use capture::{CapturedPoint, Captures};
pub use executable::{Executable, Mismatch, MismatchKind};
use offramp_backend::Address;
use parking_lot::Mutex;
pub use reservation::Reservation;
pub use work::Work;

use super::Context;
use crate::error::Cause;
use crate::{Error, Result};

/// A node's position in its graph, below [`NodeId::LIMIT`]. It is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NodeId(pub usize);

/// Pieces of work, and which must follow which.
pub struct Graph {
    id: u64,
    /// The graph that this is a duplicate of, and how many nodes that had been given by then.
    original: Option<(u64, usize)>,
    nodes: Mutex<Nodes>,
    /// Alive while an executable made from this graph is.
    instance: Mutex<Weak<()>>,
    context: Arc<Context>,
}

#[derive(Clone, Default)]
struct Nodes {
    /// By position, with a gap where one was removed.
    all: Vec<Option<Node>>,
    /// Whether any allocates or frees. None can be removed then.
    owns_memory: bool,
    freed: BTreeSet<Address>,
}

#[derive(Clone)]
struct Node {
    work: Work,
    dependencies: Vec<NodeId>,
    dependents: BTreeSet<NodeId>,
}

impl NodeId {
    /// How many nodes a graph can be given.
    pub const LIMIT: usize = (1 << 24) - 1;
}

fn invalid(problem: &str) -> Error {
    Cause::InvalidValue.because(problem)
}

impl Nodes {
    fn iter(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.all
            .iter()
            .enumerate()
            .filter_map(|(index, node)| Some((NodeId(index), node.as_ref()?)))
    }

    fn get(&mut self, id: NodeId) -> Result<&mut Node> {
        self.all.get_mut(id.0).and_then(Option::as_mut).ok_or_else(|| invalid("no such node"))
    }

    fn check_distinct(&mut self, ids: &[NodeId]) -> Result<()> {
        ids.iter().try_for_each(|&id| self.get(id).map(drop))?;
        check_distinct(ids)
    }

    fn link(&mut self, from: NodeId, to: NodeId) -> Result<()> {
        self.get(from)?.dependents.insert(to);
        self.get(to).map(|to| to.dependencies.push(from))
    }

    fn unlink(&mut self, from: NodeId, to: NodeId) -> Result<()> {
        self.get(from)?.dependents.remove(&to);
        self.get(to).map(|to| to.dependencies.retain(|&other| other != from))
    }

    /// Whether an allocation lives, and what is ordered with it, must not change or be doubled.
    fn check_owns_no_memory(&self) -> Result<()> {
        if self.owns_memory {
            return Err(Cause::NotSupported.because("the graph allocates or frees memory"));
        }
        Ok(())
    }
}

fn check_distinct<T: Copy + Ord>(items: &[T]) -> Result<()> {
    let mut sorted = items.to_vec();
    sorted.sort_unstable();
    if sorted.is_sorted_by(T::lt) { Ok(()) } else { Err(invalid("a dependency is named twice")) }
}

impl Graph {
    /// Makes an empty graph.
    pub fn new(context: &Arc<Context>) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let (id, (nodes, instance)) = (NEXT.fetch_add(1, Relaxed), Default::default());
        Self { id, original: None, nodes, instance, context: context.clone() }
    }

    /// The device that its nodes run on.
    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    /// A number that no other graph has.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// A deep copy, whose nodes have the same positions.
    pub fn duplicate(&self) -> Result<Self> {
        let mut nodes = self.nodes.lock().clone();
        nodes.check_owns_no_memory()?;
        for node in nodes.all.iter_mut().flatten() {
            node.work.detach()?;
        }
        let original = Some((self.id, nodes.all.len()));
        Ok(Self { original, nodes: Mutex::new(nodes), ..Self::new(&self.context) })
    }

    /// Whether its node at this position is a duplicate of that of `original`.
    pub fn has_duplicate_of(&self, original: &Graph, node: NodeId) -> bool {
        self.original.is_some_and(|(id, count)| id == original.id && node.0 < count)
            && self.nodes.lock().get(node).is_ok()
    }

    /// Adds a node that follows the `dependencies`. A child graph is duplicated.
    pub fn add(&self, mut work: Work, dependencies: &[NodeId]) -> Result<NodeId> {
        work.check(&self.context)?;
        work.detach()?;
        let mut nodes = self.nodes.lock();
        nodes.check_distinct(dependencies)?;
        if nodes.all.len() == NodeId::LIMIT {
            return Err(Cause::OutOfMemory.because("the graph has too many nodes"));
        }
        if let Work::Free(address) = work
            && !nodes.freed.insert(address)
        {
            return Err(invalid("the graph already frees this allocation"));
        }
        let id = NodeId(nodes.all.len());
        nodes.owns_memory |= work.owns_memory();
        nodes.all.push(Some(Node { work, dependencies: Vec::new(), dependents: BTreeSet::new() }));
        dependencies.iter().try_for_each(|&from| nodes.link(from, id)).map(|()| id)
    }

    /// Removes a node, with its edges.
    pub fn remove(&self, id: NodeId) -> Result<()> {
        let mut nodes = self.nodes.lock();
        nodes.get(id)?;
        nodes.check_owns_no_memory()?;
        for from in std::mem::take(&mut nodes.get(id)?.dependencies) {
            nodes.unlink(from, id)?;
        }
        for to in std::mem::take(&mut nodes.get(id)?.dependents) {
            nodes.unlink(id, to)?;
        }
        nodes.all[id.0] = None;
        Ok(())
    }

    /// What a node does.
    pub fn work(&self, id: NodeId) -> Result<Work> {
        Ok(self.nodes.lock().get(id)?.work.clone())
    }

    /// Gives a node other work of the same sort.
    pub fn set_work(&self, id: NodeId, mut work: Work) -> Result<()> {
        work.check(&self.context)?;
        work.detach()?;
        self.nodes.lock().get(id)?.work.change(work)
    }

    /// Its nodes, in the order added.
    pub fn nodes(&self) -> Vec<NodeId> {
        self.nodes.lock().iter().map(|(id, _)| id).collect()
    }

    /// The nodes that this one follows directly.
    pub fn dependencies(&self, id: NodeId) -> Result<Vec<NodeId>> {
        Ok(self.nodes.lock().get(id)?.dependencies.clone())
    }

    /// The nodes that follow this one directly.
    pub fn dependents(&self, id: NodeId) -> Result<Vec<NodeId>> {
        Ok(self.nodes.lock().get(id)?.dependents.iter().copied().collect())
    }

    /// Each pair of a node and one that follows it directly.
    pub fn edges(&self) -> Vec<(NodeId, NodeId)> {
        let nodes = self.nodes.lock();
        let edges =
            nodes.iter().map(|(to, node)| node.dependencies.iter().map(move |&at| (at, to)));
        edges.flatten().collect()
    }

    /// Adds all the edges or none. A cycle is found only by [`Executable::new`].
    pub fn connect(&self, edges: &[(NodeId, NodeId)]) -> Result<()> {
        let mut nodes = self.nodes.lock();
        check_distinct(edges)?;
        for &(from, to) in edges {
            nodes.get(to)?;
            if nodes.get(from)?.dependents.contains(&to) || from == to {
                return Err(invalid("the edge is a loop, or exists already"));
            }
        }
        edges.iter().try_for_each(|&(from, to)| nodes.link(from, to))
    }

    /// Removes all the edges or none.
    pub fn disconnect(&self, edges: &[(NodeId, NodeId)]) -> Result<()> {
        let mut nodes = self.nodes.lock();
        nodes.check_owns_no_memory()?;
        check_distinct(edges)?;
        for &(from, to) in edges {
            if !nodes.get(from)?.dependents.contains(&to) {
                return Err(invalid("no such edge"));
            }
        }
        edges.iter().try_for_each(|&(from, to)| nodes.unlink(from, to))
    }

    /// Whether each of `earlier` is one of `later`, or something that one of those follows.
    fn leads_to(&self, mut earlier: impl Iterator<Item = NodeId>, later: &[NodeId]) -> bool {
        let mut nodes = self.nodes.lock();
        let (mut reached, mut pending) = (vec![false; nodes.all.len()], later.to_vec());
        while let Some(id) = pending.pop() {
            if let Ok(node) = nodes.get(id)
                && !std::mem::replace(&mut reached[id.0], true)
            {
                pending.extend(&node.dependencies);
            }
        }
        earlier.all(|id| reached[id.0])
    }
}
