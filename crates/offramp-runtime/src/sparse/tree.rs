//! A tree's memory, its lifetime, and what is done to all of its active cells.

use std::sync::Arc;

use bytemuck::Zeroable;
use offramp_backend::Address;
use parking_lot::Mutex;

use super::Registry;
use super::jobs::{self, Job};
use super::layout::{Declaration, Layout, Number};
use super::lists::Elements;
use super::pool::Pool;
use crate::error::Cause;
use crate::shared::{self, *};
use crate::storage::Storage;
use crate::views::{self, Issued};
use crate::{
    Context, Error, Kernel, Module, PackedArguments, Residency, Result, Stream, WARP_SIZE,
};

/// The size of a loop's first argument.
pub const LOOP_ARGUMENT_BYTES: usize = size_of::<TreeHandle>() + size_of::<Loop>();

/// A loop over dynamic containers shares them out among about this many threads.
const DYNAMIC_THREADS: u64 = 1 << 17;

/// Sparse fields that share their activity. Its methods use the legacy stream, and wait for it.
pub struct Tree {
    pub(super) layout: Layout,
    pub(super) handle: TreeHandle,
    pub(super) state: Mutex<State>,
    pub(super) root: Storage,
    /// A [`shared::Tree`], the root's [`Element`], the value of a fill, and the nodes.
    pub(super) descriptor: Storage,
    /// A [`Failure`], and each node's [`Usage`].
    pub(super) counters: Storage,
    pub(super) pool: Option<Arc<Pool>>,
    pub(super) kernels: Arc<Module>,
    pub(super) stream: Stream,
    _issued: Issued,
}

/// What the host knows of a tree.
pub(super) struct State {
    /// As last fetched, by node.
    pub usage: Vec<Usage>,
    pub nodes: Vec<NodeState>,
    /// The first failure that the program has not heard of.
    pub failure: Option<Error>,
}

/// What the host keeps for a node.
#[derive(Default)]
pub(super) struct NodeState {
    pub elements: Elements,
    pub free: Option<Storage>,
    pub needs_sweep: bool,
}

impl Tree {
    /// Where the root's element lies in the descriptor.
    pub(super) const ROOT_ELEMENT: usize = size_of::<shared::Tree>();
    const FILL_VALUE: usize = Self::ROOT_ELEMENT + size_of::<Element>();
    const NODES: usize = Self::FILL_VALUE + MAX_PLACE_BYTES as usize;

    /// Makes a tree in which nothing is active.
    pub fn new(context: &Arc<Context>, declarations: Vec<Declaration>) -> Result<Arc<Self>> {
        let mut layout = Layout::new(declarations)?;
        let (stream, count) = (Stream::legacy(context), layout.nodes.len());
        let kernels = jobs::kernels(context)?;
        let mut pool = None;
        for node in layout.nodes.iter_mut().filter(|node| node.allocates()) {
            pool.insert(Pool::of(&stream)?).admit(node)?;
        }
        let root = Storage::zeroed(&stream, layout.nodes[0].shared.cell_bytes as usize)?;
        let counters = Storage::zeroed(&stream, size_of::<Failure>() + count * size_of::<Usage>())?;
        let descriptor = Storage::new(context, Self::NODES + count * size_of::<Node>())?;
        let tree = shared::Tree {
            root: root.address,
            arena: pool.as_ref().map_or(0, |pool| pool.arena()),
            pool: pool.as_ref().map_or(0, |pool| pool.allocator.address),
            nodes: descriptor.at(Self::NODES),
            usage: counters.at(size_of::<Failure>()),
            failure: counters.address,
        };
        let nodes = Vec::from_iter(layout.nodes.iter().map(|node| node.shared));
        descriptor.write(&stream, 0, &[tree])?;
        descriptor.write(
            &stream,
            Self::ROOT_ELEMENT,
            &[Element { cell: root.address, index: [0; 4] }],
        )?;
        descriptor.write(&stream, Self::NODES, &nodes)?;
        // An allocator starts as if its last chunk were full.
        let unused = |node: &Node| Usage { cursor: node.chunk_slots.into(), ..Usage::zeroed() };
        let usage = Vec::from_iter(nodes.iter().map(unused));
        counters.write(&stream, size_of::<Failure>(), &usage)?;

        let issued = Issued::new(context, views::TREE);
        let handle = TreeHandle {
            ticket: issued.ticket,
            fingerprint: layout.fingerprint(),
            root: tree.root,
            arena: tree.arena,
            usage: tree.usage,
            tree: descriptor.address,
        };
        let nodes = std::iter::repeat_with(NodeState::default).take(count).collect();
        let state = Mutex::new(State { usage, nodes, failure: None });
        let tree = Self {
            layout,
            handle,
            state,
            root,
            descriptor,
            counters,
            pool,
            kernels,
            stream,
            _issued: issued,
        };
        Ok(Arc::new(tree)).inspect(|tree| context.register_tree(tree))
    }

    /// The device that it is on.
    pub fn context(&self) -> &Arc<Context> {
        self.stream.context()
    }

    /// What a kernel is passed.
    pub fn view(&self) -> &[u8] {
        bytemuck::bytes_of(&self.handle)
    }

    /// The names of its nodes, by position.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.layout.nodes.iter().map(|node| node.name.as_str())
    }

    /// The type and the number of axes of a place.
    pub fn field(&self, place: usize) -> Result<(Number, usize)> {
        self.layout.place(place).map(|node| (node.number, node.rank))
    }

    /// Waits, collects, and returns the failure if a kernel has recorded one.
    pub fn synchronize(&self) -> Result<()> {
        self.settle(&mut self.state.lock())
    }

    /// Does some work with the tree at rest before and after it.
    pub(super) fn at_rest(&self, work: impl FnOnce(&mut State) -> Result<()>) -> Result<()> {
        let state = &mut self.state.lock();
        self.settle(state)?;
        work(state)?;
        self.settle(state)
    }

    /// Fails unless a kernel's first parameter suits [`Tree::for_each`].
    pub fn check_loop(kernel: &Kernel) -> Result<()> {
        let first = kernel.signature().parameters.first();
        if first.is_some_and(|first| first.size as usize == LOOP_ARGUMENT_BYTES) {
            return Ok(());
        }
        let name = kernel.readable_name();
        Err(Cause::ArgumentMismatch
            .because(format!("the first parameter of `{name}` must be an `ActiveCells`")))
    }

    /// Runs `kernel` over the active cells of `node`. This supplies the first of the `arguments`.
    ///
    /// # Safety
    /// As for [`Stream::launch`].
    pub unsafe fn for_each(
        &self,
        node: usize,
        kernel: &Kernel,
        mut arguments: PackedArguments,
    ) -> Result<()> {
        self.layout.node(node)?;
        Self::check_loop(kernel)?;
        self.at_rest(|state| {
            let leaf = self.layout.leaf(node);
            let (elements, length) = self.elements(state, self.layout.source(leaf))?;
            let containers = length * self.layout.containers(leaf, self.layout.source(leaf));
            let mut each = u64::from(self.layout.nodes[leaf].shared.cells);
            if self.layout.kind(leaf) == DYNAMIC {
                each = (DYNAMIC_THREADS / containers.max(1)).clamp(1, each).next_power_of_two();
            }
            let range = Loop { elements, length, leaf: leaf as u32, lane_bits: each.ilog2() };
            let first = [self.view(), bytemuck::bytes_of(&range)].concat();
            arguments[..LOOP_ARGUMENT_BYTES].copy_from_slice(&first);
            // Even a loop over nothing has a block, which checks the kernel's layout.
            let shape = jobs::covering(containers.saturating_mul(each));
            // SAFETY: the list is current, and the caller vouches for the kernel.
            unsafe { self.stream.launch(kernel, shape, &arguments, Residency::Any) }
        })
    }

    /// Clears a node and everything beneath it.
    pub fn deactivate_all(&self, node: usize) -> Result<()> {
        self.layout.node(node)?;
        self.at_rest(|state| {
            let mut rest = self.layout.subtree(node);
            while let Some(n) = rest.next() {
                match self.layout.kind(n) {
                    ROOT | DENSE => continue,
                    PLACE => self.set_all(state, n, None)?,
                    BITMASKED => self.sweep(state, n, true)?,
                    _ => self.retire(n, self.active(state, self.layout.source(n))?)?,
                }
                rest.start = self.layout.subtree(n).end;
            }
            Ok(())
        })
    }

    /// Sets the active cells of a place to the `value` with these bytes.
    pub fn fill(&self, place: usize, value: &[u8]) -> Result<()> {
        let node = self.layout.place(place)?;
        if value.len() != node.number.bytes as usize {
            let (name, bytes) = (&node.name, node.number.bytes);
            return Err(Cause::InvalidValue.because(format!("`{name}` holds {bytes} bytes")));
        }
        self.at_rest(|state| {
            self.descriptor.write(&self.stream, Self::FILL_VALUE, value)?;
            self.set_all(state, place, Some(self.descriptor.at(Self::FILL_VALUE)))
        })
    }

    /// Sets them to the value at an address, or else to zero.
    fn set_all(&self, state: &mut State, place: usize, value: Option<Address>) -> Result<()> {
        let leaf = self.layout.leaf(place);
        let (name, parts) = match self.layout.kind(leaf) {
            DYNAMIC => ("fill_dynamic", WARP_SIZE),
            _ => ("fill", self.layout.nodes[leaf].shared.cells),
        };
        let job = self.across(leaf, self.active(state, self.layout.source(leaf))?, parts);
        self.run(name, Job { node: place as u32, array: value.unwrap_or(0), ..job })
    }

    /// Waits for the tree's work, and tells of a failure that nobody will ask about now.
    fn finish(&self) -> Result<()> {
        self.context().synchronize()?;
        let state = &mut self.state.lock();
        self.fetch(state)?;
        if let Some(failure) = state.failure.take() {
            offramp_os::warn(&format!("error: {failure}"));
        }
        Ok(())
    }

    fn return_pages(&self) -> Result<()> {
        let state = self.state.lock();
        for (n, usage) in state.usage.iter().enumerate() {
            let pages = u64::from(usage.end_page - usage.first_page);
            self.run("wipe", Job::new(n, pages * u64::from(LOOP_THREADS)))?;
            self.run("disown", Job::new(n, pages))?;
        }
        self.stream.synchronize()
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        self.context().extensions.get::<Registry>().on_destroy.get().inspect(|look| look(self));
        // The last tree takes the whole pool with it. After a fault, no tree can use the pages.
        if self.finish().is_ok()
            && let Some(Err(pool)) = self.pool.take().map(Arc::try_unwrap)
        {
            self.pool = Some(pool);
            let _ = self.return_pages();
        }
    }
}
