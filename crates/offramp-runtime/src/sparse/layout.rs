//! Checks a layout, and works out where everything lies.
//!
//! `offramp/sparse/layout.h` does the same while a kernel is compiled. Both take a fingerprint of
//! the outcome, which the kernel compares.

use std::ops::Range;

use bytemuck::Zeroable;

use crate::error::Cause;
use crate::shared::*;
use crate::{Error, Result};

pub(super) const KINDS: [&str; 6] = ["root", "dense", "bitmasked", "pointer", "dynamic", "place"];
const SLOT_BYTES: u64 = size_of::<u32>() as u64;

/// The type of a place's value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Number {
    /// 0 for unsigned or anything else, 1 for signed, 2 for floating point.
    pub sort: u32,
    /// Its size.
    pub bytes: u32,
}

/// A node as a program describes it; see `offrampNode`.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs, reason = "`offramp/sparse.h` documents them")]
pub struct Declaration {
    pub name: String,
    pub kind: u32,
    pub parent: usize,
    pub shape: Vec<u32>,
    pub offset: Vec<i32>,
    pub chunk: u32,
    pub number: Number,
}

/// A node of a checked layout.
pub(super) struct Planned {
    pub name: String,
    pub number: Number,
    pub rank: usize,
    pub lowest: [i32; AXES as usize],
    /// What kernels see.
    pub shared: Node,
}

/// Nodes in pre-order, so the root is first and a node's descendants follow it.
pub(super) struct Layout {
    pub nodes: Vec<Planned>,
}

impl Planned {
    pub fn kind_name(&self) -> &'static str {
        KINDS[self.shared.kind as usize]
    }

    pub fn allocates(&self) -> bool {
        matches!(self.shared.kind, POINTER | DYNAMIC)
    }

    /// What its allocator hands out: a cell, or a link and its cells.
    pub fn slot_bytes(&self) -> u64 {
        let Node { kind, cell_bytes, chunk_cells, .. } = self.shared;
        match kind {
            DYNAMIC => {
                cell_bytes.saturating_mul(chunk_cells.into()).saturating_add(SLOT_UNIT.into())
            }
            _ => cell_bytes,
        }
    }

    /// The field's indices, along each of its axes.
    pub fn ranges(&self) -> Vec<Range<i64>> {
        let range = |(&lowest, extent)| i64::from(lowest)..i64::from(lowest) + i64::from(extent);
        self.lowest.iter().zip(self.shared.extent).take(self.rank).map(range).collect()
    }
}

impl Layout {
    pub fn new(declarations: Vec<Declaration>) -> Result<Self> {
        if declarations.first().is_none_or(|first| first.kind != ROOT) {
            return Err(Cause::InvalidValue.because("invalid layout: it must start with a root"));
        }
        let mut layout = Self { nodes: Vec::new() };
        declarations.into_iter().try_for_each(|declaration| layout.add(declaration))?;
        // The size and the alignment of each node's container.
        let mut containers = vec![(0, 1); layout.nodes.len()];
        for n in (0..containers.len()).rev() {
            containers[n] = layout.measure(n, &containers)?;
        }
        Ok(layout)
    }

    fn add(&mut self, declared: Declaration) -> Result<()> {
        let Declaration { name, kind, parent, shape, offset, chunk, number } = declared;
        let require =
            |holds: bool, rule: &str| holds.then_some(()).ok_or_else(|| invalid(&name, rule));
        let above =
            self.nodes.len().checked_sub(1).map(|last| self.ancestry(last).find(|&n| n == parent));
        require(above != Some(None), "does not follow its parent or one of its descendants")?;
        let above = above.flatten().map(|parent| &self.nodes[parent]);
        let above_kind = above.map(|above| above.shared.kind);
        require(
            kind <= PLACE && (kind == ROOT) == above.is_none(),
            "is of no kind that may be here",
        )?;
        require(above_kind != Some(PLACE), "is the child of a place")?;
        require(
            above_kind != Some(DYNAMIC) || kind == PLACE,
            "is under a dynamic node, but is no place",
        )?;
        let axes = if matches!(kind, ROOT | PLACE) { 0..=0 } else { 1..=AXES as usize };
        require(axes.contains(&shape.len()), "must have from one to four axes")?;
        require(!shape.contains(&0), "has a side of zero")?;
        let rank = above.map_or(0, |above| above.rank).max(shape.len());
        require(offset.len() <= rank, "has an offset with more axes than the field")?;
        let is_value = number.sort <= 2 && (1..=MAX_PLACE_BYTES).contains(&number.bytes);
        require(kind != PLACE || is_value, "must hold a value of 1 to 1024 bytes")?;

        let outer = above.map_or([1; 4], |above| above.shared.extent);
        let sides: [u32; 4] = std::array::from_fn(|axis| shape.get(axis).copied().unwrap_or(1));
        let lowest: [i32; 4] = std::array::from_fn(|axis| offset.get(axis).copied().unwrap_or(0));
        let extent: [u32; 4] = std::array::from_fn(|axis| outer[axis].saturating_mul(sides[axis]));
        let fits = |(extent, lowest): (u32, i32)| {
            i32::try_from(extent).is_ok_and(|extent| lowest.checked_add(extent - 1).is_some())
        };
        require(
            extent.into_iter().zip(lowest).all(fits),
            "overflows: an index does not fit in an int",
        )?;
        let cells = sides.into_iter().fold(1, u32::saturating_mul);
        require(u64::from(cells) <= MAX_CELLS, "overflows: a container has over 2^30 cells")?;
        if kind == DYNAMIC {
            let axis = shape.len() - 1;
            require(cells == sides[axis], "is dynamic, and so has only one axis")?;
            require(outer[axis] == 1, "is dynamic, but an ancestor uses its axis")?;
            require(chunk > 0, "has chunks of no cells")?;
        }
        let (parent, axes) = (above.map_or(0, |_| parent as u32), shape.len() as u32);
        let (shape, chunk_cells) = (sides, if kind == DYNAMIC { chunk } else { 0 });
        let shared =
            Node { kind, parent, axes, shape, extent, cells, chunk_cells, ..Node::zeroed() };
        let number = if kind == PLACE { number } else { Number::default() };
        self.nodes.push(Planned { name, number, rank, lowest, shared });
        Ok(())
    }

    /// Lays out a cell, given the containers of later nodes, and returns its own container.
    fn measure(&mut self, n: usize, containers: &[(u64, u64)]) -> Result<(u64, u64)> {
        let mut bytes = u64::from(self.nodes[n].number.bytes);
        // As `place_alignment` in `offramp/sparse/slots.h`.
        let mut align = 1 << (bytes.max(1) | u64::from(SLOT_UNIT)).trailing_zeros();
        let mut end = n + 1;
        while let Some(child) = self.nodes.get_mut(end).filter(|it| it.shared.parent as usize == n)
        {
            let (child_bytes, child_align) = containers[end];
            child.shared.offset = bytes.next_multiple_of(child_align);
            bytes = (child.shared.offset + child_bytes).min(MAX_BYTES + 1);
            (align, end) = (align.max(child_align), child.shared.end as usize);
        }
        let node = &mut self.nodes[n];
        if bytes == 0 {
            return Err(invalid(&node.name, "has no children"));
        }
        (node.shared.cell_bytes, node.shared.end) = (bytes.next_multiple_of(align), end as u32);
        let cells = u64::from(node.shared.cells);
        let inline = cells.saturating_mul(node.shared.cell_bytes).min(MAX_BYTES + 1);
        let container = match node.shared.kind {
            BITMASKED => {
                node.shared.masks = inline.next_multiple_of(4);
                (node.shared.masks + cells.next_multiple_of(32) / 4, align.max(4))
            }
            POINTER => (cells * SLOT_BYTES, SLOT_BYTES),
            DYNAMIC => (SLOT_BYTES, SLOT_BYTES),
            _ => (inline, align),
        };
        if container.0.max(node.slot_bytes()) > MAX_BYTES {
            return Err(invalid(&node.name, "overflows: a container has over 2^40 bytes"));
        }
        Ok(container)
    }

    pub fn fingerprint(&self) -> u64 {
        let words =
            self.nodes.iter().flat_map(|Planned { number, rank, lowest, shared, .. }| {
                let small =
                    [shared.kind, shared.parent, *rank as u32, shared.chunk_cells, number.sort];
                let axes = shared.shape.into_iter().zip(*lowest);
                (small.into_iter().map(u64::from))
                    .chain([shared.offset, shared.cell_bytes, shared.masks])
                    .chain(axes.flat_map(|(side, lowest)| [side, lowest as u32].map(u64::from)))
            });
        words.fold(FINGERPRINT_FACTOR, |hash, word| {
            (hash ^ hash >> 32 ^ word).wrapping_mul(FINGERPRINT_FACTOR)
        })
    }

    pub fn kind(&self, n: usize) -> u32 {
        self.nodes[n].shared.kind
    }

    pub fn parent(&self, n: usize) -> usize {
        self.nodes[n].shared.parent as usize
    }

    /// `n`, and then its ancestors up to the root.
    fn ancestry(&self, n: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(n), |&n| (n > 0).then(|| self.parent(n)))
    }

    /// `n` and its descendants.
    pub fn subtree(&self, n: usize) -> Range<usize> {
        n..self.nodes[n].shared.end as usize
    }

    /// The nearest ancestor of one of these kinds, or else the root.
    pub fn above(&self, n: usize, kinds: &[u32]) -> usize {
        self.ancestry(self.parent(n)).find(|&n| kinds.contains(&self.kind(n))).unwrap_or(0)
    }

    /// The node whose element list leads to the containers of `n`.
    pub fn source(&self, n: usize) -> usize {
        self.above(n, &[POINTER, BITMASKED])
    }

    /// The node whose cells a loop over `n` goes through.
    pub fn leaf(&self, n: usize) -> usize {
        if self.kind(n) == PLACE { self.parent(n) } else { n }
    }

    /// How many containers of `n` lie inside one cell of `ancestor`.
    pub fn containers(&self, n: usize, ancestor: usize) -> u64 {
        let between = self.ancestry(self.parent(n)).take_while(|&n| n != ancestor);
        between.map(|n| u64::from(self.nodes[n].shared.cells)).product()
    }

    /// Checks a position that a program gave.
    pub fn node(&self, n: usize) -> Result<&Planned> {
        let (name, count) = (&self.nodes[0].name, self.nodes.len());
        self.nodes.get(n).ok_or_else(|| {
            Cause::InvalidValue.because(format!("`{name}` has {count} nodes, and so no node {n}"))
        })
    }

    pub fn place(&self, n: usize) -> Result<&Planned> {
        match self.node(n)? {
            node if node.shared.kind == PLACE => Ok(node),
            node => Err(Cause::InvalidValue.because(format!("`{}` is not a place", node.name))),
        }
    }
}

fn invalid(name: &str, rule: &str) -> Error {
    Cause::InvalidValue.because(format!("invalid layout: `{name}` {rule}"))
}
