//! Graphs that are ready to launch.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::sync::Arc;

use offramp_backend::{Address, Event};
use parking_lot::Mutex;

use super::branches::Branches;
use super::on_driver::{Leaf, Parts};
use super::update::Locations;
use super::{Graph, NodeId, Nodes, Work, invalid, reservation};
use crate::Result;
use crate::core::{Context, Observer, Stream};
use crate::error::Cause;

/// A snapshot of a graph. Its launches run one after another.
pub struct Executable {
    graph: u64,
    frees_on_launch: bool,
    state: Mutex<State>,
    _instance: Arc<()>,
    context: Arc<Context>,
}

#[derive(Default)]
struct State {
    plan: Plan,
    /// The plan as a GPU's driver has it.
    parts: Parts,
    branches: Branches,
    last_launch: LastLaunch,
}

#[derive(Default)]
enum LastLaunch {
    #[default]
    None,
    Marked(Arc<dyn Event>),
    /// It was one launch of the driver's graph, on the stream with this id.
    Whole(u64),
}

/// A graph's nodes, each after its dependencies and otherwise in the order added.
#[derive(Default)]
struct Plan(Vec<Step>);

struct Step {
    node: NodeId,
    /// Positions in the plan.
    dependencies: Vec<usize>,
    work: Work,
    locations: Locations,
    /// The snapshot of a child graph.
    child: Plan,
    is_enabled: bool,
}

/// Why an executable cannot take on the parameters of a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// What differs.
    pub kind: MismatchKind,
    /// The graph's node at which it does, unless the number of nodes differs.
    pub node: Option<NodeId>,
}

/// The sorts of [`Mismatch`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MismatchKind {
    /// The nodes or edges.
    Topology,
    /// The sort of work.
    NodeType,
    /// A parameter that cannot change.
    Parameters,
}

impl Nodes {
    fn sorted(&self) -> Result<Vec<NodeId>> {
        let (mut awaited, mut ready) = (vec![0; self.all.len()], BinaryHeap::new());
        for (id, node) in self.iter() {
            awaited[id.0] = node.dependencies.len();
            ready.extend(node.dependencies.is_empty().then_some(Reverse(id)));
        }
        let mut sorted = Vec::new();
        while let Some(Reverse(id)) = ready.pop() {
            sorted.push(id);
            for &follower in self.all[id.0].iter().flat_map(|node| &node.dependents) {
                awaited[follower.0] -= 1;
                ready.extend((awaited[follower.0] == 0).then_some(Reverse(follower)));
            }
        }
        if sorted.len() < self.iter().count() {
            return Err(invalid("the graph has a cycle"));
        }
        Ok(sorted)
    }
}

impl Plan {
    fn of(graph: &Graph) -> Result<Self> {
        let mut nodes = graph.nodes.lock();
        let (mut steps, mut positions) = (Vec::new(), vec![0; nodes.all.len()]);
        for id in nodes.sorted()? {
            positions[id.0] = steps.len();
            let node = nodes.get(id)?;
            let mut dependencies =
                Vec::from_iter(node.dependencies.iter().map(|at| positions[at.0]));
            dependencies.sort_unstable();
            let (work, child) = (node.work.clone(), Self::within(&node.work)?);
            let locations = Locations::of(&work, &graph.context);
            steps.push(Step { node: id, dependencies, work, locations, child, is_enabled: true });
        }
        Ok(Self(steps))
    }

    fn within(work: &Work) -> Result<Self> {
        if let Work::Graph(child) = work { Self::of(child) } else { Ok(Self::default()) }
    }

    fn step(&mut self, node: NodeId) -> Result<&mut Step> {
        // Nodes are mostly added after their dependencies, and so keep their positions.
        let position = match self.0.get(node.0) {
            Some(step) if step.node == node => Some(node.0),
            _ => self.0.iter().position(|step| step.node == node),
        };
        position.map(|at| &mut self.0[at]).ok_or_else(|| invalid("the executable has no such node"))
    }

    fn mismatch(&self, new: &Self) -> Option<Mismatch> {
        if self.0.len() != new.0.len() {
            return Some(Mismatch { kind: MismatchKind::Topology, node: None });
        }
        self.0.iter().zip(&new.0).find_map(|(old, new)| {
            let kind = if old.dependencies != new.dependencies {
                MismatchKind::Topology
            } else if !old.work.is_same_sort(&new.work) {
                MismatchKind::NodeType
            } else if !old.work.may_become(&new.work) || !old.locations.agree_with(new.locations) {
                MismatchKind::Parameters
            } else {
                old.child.mismatch(&new.child)?.kind
            };
            Some(Mismatch { kind, node: Some(new.node) })
        })
    }

    /// Whether each step follows the one before.
    fn is_chain(&self) -> bool {
        let mut steps = self.0.iter().enumerate();
        steps.all(|(at, step)| {
            step.dependencies.last().copied() == at.checked_sub(1) && step.child.is_chain()
        })
    }

    fn leaves(&self) -> Vec<Leaf<'_>> {
        let mut leaves = Vec::new();
        self.flatten(&[], &mut leaves);
        leaves
    }

    /// Adds its steps and those of its children, whose first ones follow `after`. Gives their positions.
    fn flatten<'a>(&'a self, after: &[usize], leaves: &mut Vec<Leaf<'a>>) -> Vec<usize> {
        let mut positions = Vec::<usize>::new();
        for step in &self.0 {
            let own = step.dependencies.iter().map(|&at| positions[at]);
            let mut after = if own.len() == 0 { after.to_vec() } else { own.collect() };
            if !step.child.0.is_empty() {
                after = step.child.flatten(&after, leaves);
            }
            positions.push(leaves.len());
            leaves.push(Leaf {
                after,
                work: if step.is_enabled { &step.work } else { &Work::Empty },
            });
        }
        positions
    }

    fn for_each(&self, visit: &mut impl FnMut(&Work) -> Result<()>) -> Result<()> {
        let mut enabled = self.0.iter().filter(|step| step.is_enabled);
        enabled.try_for_each(|step| visit(&step.work).and_then(|()| step.child.for_each(visit)))
    }
}

impl Executable {
    /// Takes a snapshot. If it `frees_on_launch`, a launch first frees what the last one allocated.
    pub fn new(graph: &Graph, frees_on_launch: bool) -> Result<Self> {
        graph.context.check()?;
        let state = Mutex::new(State { plan: Plan::of(graph)?, ..State::default() });
        let mut instance = graph.instance.lock();
        if instance.strong_count() > 0 && graph.nodes.lock().owns_memory {
            return Err(Cause::NotSupported
                .because("a graph that allocates or frees can have only one executable"));
        }
        let _instance = instance.upgrade().unwrap_or_default();
        *instance = Arc::downgrade(&_instance);
        let context = graph.context.clone();
        Ok(Self { graph: graph.id, frees_on_launch, state, _instance, context })
    }

    /// The device that it runs on.
    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    /// What [`Executable::new`] was told.
    pub fn frees_on_launch(&self) -> bool {
        self.frees_on_launch
    }

    fn with_step<T>(
        &self,
        (graph, node): (&Graph, NodeId),
        access: impl FnOnce(&mut Step) -> Result<T>,
    ) -> Result<T> {
        if graph.id != self.graph {
            return Err(invalid("the executable was made from another graph"));
        }
        let State { plan, parts, .. } = &mut *self.state.lock();
        parts.is_current = false;
        access(plan.step(node)?)
    }

    /// Gives a node other work of the same sort, in later launches.
    pub fn set_work(&self, node: (&Graph, NodeId), work: Work) -> Result<()> {
        work.check(&self.context)?;
        let (child, locations) = (Plan::within(&work)?, Locations::of(&work, &self.context));
        self.with_step(node, |step| {
            if step.child.mismatch(&child).is_some() {
                return Err(invalid("the child graph differs in what cannot change"));
            } else if !step.work.may_be_set_to(&work) || !step.locations.agree_with(locations) {
                return Err(invalid("the node's shape, or where its memory lies, cannot change"));
            }
            step.work.change(work)?;
            (step.child, step.locations) = (child, locations);
            Ok(())
        })
    }

    /// Reads or sets whether a launch, copy or fill is done. The others always are.
    pub fn with_enabled<T>(
        &self,
        node: (&Graph, NodeId),
        access: impl FnOnce(&mut bool) -> T,
    ) -> Result<T> {
        self.with_step(node, |step| match step.work {
            Work::Launch(_) | Work::Library(_) | Work::Memcpy(_) | Work::Memset(_) => {
                Ok(access(&mut step.is_enabled))
            }
            _ => Err(invalid("this type of node cannot be disabled")),
        })
    }

    /// Takes on all the work of a graph of the same shape, or none and says why. Nodes are paired
    /// in the order in which they run.
    pub fn update(&self, graph: &Graph) -> Result<Option<Mismatch>> {
        self.context.check_owns(&graph.context, "the graph")?;
        let new = Plan::of(graph)?;
        let State { plan, parts, .. } = &mut *self.state.lock();
        parts.is_current = false;
        let mismatch = plan.mismatch(&new);
        if mismatch.is_none() {
            for (step, new) in plan.0.iter_mut().zip(new.0) {
                (step.work, step.locations, step.child) = (new.work, new.locations, new.child);
            }
        }
        Ok(mismatch)
    }

    /// Finds whatever would stop a launch half way.
    fn check(&self, plan: &Plan) -> Result<()> {
        let mut lives = BTreeMap::<Address, bool>::new();
        plan.for_each(&mut |work| {
            let (address, will_live) = match work {
                Work::Allocate(memory) => (memory.address(), true),
                Work::Free(address) => (*address, false),
                Work::Launch(launch) => {
                    return work.check(&self.context).and_then(|()| launch.get_ready());
                }
                _ => return work.check(&self.context),
            };
            let known = lives.insert(address, will_live);
            match (
                known.map_or_else(|| reservation::is_live(&self.context, address), Ok)?,
                will_live,
            ) {
                (true, true) if !self.frees_on_launch => {
                    Err(invalid("what the last launch allocated has not been freed"))
                }
                (false, false) => Err(invalid("the graph frees memory that is not allocated")),
                _ => Ok(()),
            }
        })
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        self.state.get_mut().parts.release(&self.context);
    }
}

impl Stream {
    /// Queues all the work of `executable`, after its earlier launches on any stream.
    ///
    /// # Safety
    /// Each node's work is sound to do at this point of the stream, and the pageable memory that
    /// it names stays valid until it is complete.
    pub unsafe fn launch_graph(&self, executable: &Executable) -> Result<()> {
        if !Arc::ptr_eq(self.context(), &executable.context) {
            // SAFETY: the contract is the same, since that stream takes this one's place.
            let launch = |there: &Stream| unsafe { there.launch_graph(executable) };
            return self.on_device(&executable.context, launch);
        }
        self.check_not_capturing()?;
        let State { plan, parts, branches, last_launch } = &mut *executable.state.lock();
        let context = self.context();
        executable.check(plan)?;
        let driver = context.driver().filter(|_| !context.observers.iter().any(Observer::wraps));
        let mut is_same_graph = true;
        if let Some(driver) = driver.filter(|_| !parts.is_current) {
            is_same_graph = parts.rebuild(context, driver, &plan.leaves());
        }
        let is_whole = driver.is_some() && parts.is_whole();
        match last_launch {
            LastLaunch::Marked(end) => self.submit(|queue| queue.wait(end))?,
            LastLaunch::Whole(stream) if *stream != self.id() && !(is_whole && is_same_graph) => {
                context.all_work().hold_back(self)?;
            }
            LastLaunch::Whole(_) | LastLaunch::None => {}
        }
        // SAFETY: the work was just checked, and the caller vouches for the rest.
        let result = unsafe {
            match driver {
                Some(_) => parts.submit(self),
                None if plan.is_chain() => plan.for_each(&mut |work| work.submit(self)),
                None => branches.submit(self, &plan.leaves()),
            }
        };
        *last_launch = match is_whole && result.is_ok() {
            true => LastLaunch::Whole(self.id()),
            false => LastLaunch::Marked(self.mark()?),
        };
        result
    }
}
