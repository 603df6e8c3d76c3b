//! The memory that kernels may use.
//!
//! There is one table for the whole process, since no two devices have the same
//! address. A freed allocation stays in it until its addresses are given out again.

mod copies;
mod host;
mod operands;
mod written;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub use copies::{copy, fill};
pub use host::report_host_access;
use offramp_abi::check::AccessKind;
use offramp_ptx::names;
pub use operands::{Operand, Use};
use parking_lot::RwLock;
use written::Written;

use crate::counted;

static TABLE: RwLock<Table> = RwLock::new(Table(BTreeMap::new()));

/// By address. None overlaps another.
struct Table(BTreeMap<u64, Arc<Allocation>>);

/// What an allocation is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Device memory. Only here is it known which bytes have been written.
    Device,
    /// Pinned host memory.
    Pinned,
    /// Managed memory.
    Managed,
    /// The program's own memory, which it has registered.
    Registered,
    /// A variable in global memory, with its name in the PTX.
    Variable(String),
    /// One in managed memory.
    ManagedVariable(String),
    /// One in constant memory.
    Constant(String),
    /// What `malloc` gave a kernel.
    Heap,
}

pub(crate) struct Allocation {
    pub start: u64,
    pub bytes: u64,
    pub origin: Origin,
    pub written: Written,
    /// The addresses around it that are the device's own, and that no host code uses.
    pub surroundings: Range<u64>,
    /// Its size, or zero once it is freed.
    usable: AtomicU64,
}

impl Allocation {
    /// Whether it is live, and has all of these bytes.
    #[inline]
    pub fn holds(&self, address: u64, bytes: u64) -> bool {
        let (offset, usable) = (address.wrapping_sub(self.start), self.usable.load(Relaxed));
        offset < usable && bytes <= usable - offset
    }

    #[inline]
    pub fn allows(&self, kind: AccessKind) -> bool {
        kind == AccessKind::Read || !matches!(self.origin, Origin::Constant(_))
    }

    pub fn is_freed(&self) -> bool {
        self.usable.load(Relaxed) != self.bytes
    }

    pub fn is_open_to_host(&self) -> bool {
        use Origin::{Managed, ManagedVariable, Pinned, Registered};
        matches!(self.origin, Pinned | Managed | Registered | ManagedVariable(_))
    }

    pub fn range(&self) -> Range<u64> {
        self.start..self.start + self.bytes
    }

    /// Where some bytes lie in relation to it.
    pub fn describe(&self, address: u64, bytes: u64) -> String {
        let size = self.bytes;
        let allocation = |of| format!("the {size}-byte {of} at {:#x}", self.start);
        let variable =
            |of, name| format!("the {size}-byte {of} variable `{}`", names::readable(name));
        let it = match &self.origin {
            Origin::Device => allocation("allocation of device memory"),
            Origin::Pinned => allocation("allocation of pinned memory"),
            Origin::Managed => allocation("allocation of managed memory"),
            Origin::Registered => allocation("range of registered memory"),
            Origin::Heap => allocation("allocation on the device's heap"),
            Origin::Variable(name) => variable("global", name),
            Origin::ManagedVariable(name) => variable("managed", name),
            Origin::Constant(name) => variable("constant", name),
        };
        let state = if self.is_freed() { ", which has been freed" } else { "" };
        let offset = address.wrapping_sub(self.start) as i64;
        format!("address {address:#x} {} {it}{state}", relation(offset, bytes, size))
    }
}

/// How `bytes` bytes at `offset` lie in relation to something of `size` bytes.
pub(crate) fn relation(offset: i64, bytes: u64, size: u64) -> String {
    let distance = |count| counted(count, "byte");
    match offset.unsigned_abs() {
        before if offset < 0 => format!("is {} before the start of", distance(before)),
        after if after >= size => format!("is {} past the end of", distance(after - size)),
        inside if inside + bytes > size => {
            let excess = distance(inside + bytes - size);
            format!("is at offset {inside}, so the access runs {excess} past the end of")
        }
        inside => format!("is at offset {inside} in"),
    }
}

/// How far an address is from the nearest byte of a range.
pub(crate) fn distance(address: u64, range: &Range<u64>) -> u64 {
    range.start.saturating_sub(address).max(address.saturating_sub(range.end.saturating_sub(1)))
}

impl Table {
    fn at_or_below(&self, address: u64) -> Option<&Arc<Allocation>> {
        self.0.range(..=address).next_back().map(|(_, allocation)| allocation)
    }

    fn nearest(&self, address: u64) -> Option<&Arc<Allocation>> {
        let above = self.0.range(address..).next().map(|(_, allocation)| allocation);
        let candidates = self.at_or_below(address).into_iter().chain(above);
        candidates
            .min_by_key(|it| (!it.surroundings.contains(&address), distance(address, &it.range())))
    }

    /// Removes what overlaps a range.
    fn clear(&mut self, range: Range<u64>) {
        while let Some(old) = self.at_or_below(range.end.max(range.start + 1) - 1)
            && old.start + old.bytes.max(1) > range.start
        {
            old.usable.store(0, Relaxed);
            self.0.remove(&{ old.start });
        }
    }

    fn insert(&mut self, start: u64, bytes: u64, origin: Origin, surroundings: Range<u64>) {
        self.clear(start..start + bytes);
        let written =
            if origin == Origin::Device { Written::nothing(bytes) } else { Written::everything() };
        let usable = bytes.into();
        self.0.insert(
            start,
            Arc::new(Allocation { start, bytes, origin, written, surroundings, usable }),
        );
    }
}

/// Adds an allocation. Its `surroundings` are mapped for as long as it is in the table, and hold
/// nothing but other allocations.
pub fn add(start: u64, bytes: u64, origin: Origin, surroundings: Range<u64>) {
    TABLE.write().insert(start, bytes, origin, surroundings);
}

/// Puts the memory of an allocation to a new use. What is left over is out of bounds.
pub fn reuse(start: u64, bytes: u64, origin: Origin) {
    let mut table = TABLE.write();
    let surroundings = table.nearest(start).map(|old| old.surroundings.clone());
    let surroundings = surroundings.filter(|range| range.contains(&start));
    table.insert(start, bytes, origin, surroundings.unwrap_or(start..start + bytes));
}

/// Marks as freed the allocations that start in a range.
pub fn free(range: Range<u64>) {
    for (_, allocation) in TABLE.write().0.range_mut(range) {
        allocation.usable.store(0, Relaxed);
        // A record without the marks of its bytes takes next to no memory.
        let Allocation { start, bytes, ref origin, ref surroundings, .. } = **allocation;
        let (origin, surroundings) = (origin.clone(), surroundings.clone());
        let (written, usable) = (Written::everything(), 0.into());
        *allocation = Arc::new(Allocation { start, bytes, origin, written, surroundings, usable });
    }
}

/// Removes the allocations in a range, whose addresses may now be anybody's.
pub fn forget(range: Range<u64>) {
    TABLE.write().clear(range);
}

/// The allocation, live or freed, that has the byte at `address`.
pub(crate) fn at(address: u64) -> Option<Arc<Allocation>> {
    TABLE.read().at_or_below(address).filter(|it| it.range().contains(&address)).cloned()
}

/// The allocation that an access at `address` was most likely meant for.
pub(crate) fn nearest(address: u64) -> Option<Arc<Allocation>> {
    TABLE.read().nearest(address).cloned()
}

/// Where some bytes lie, if that is in or near an allocation.
pub(crate) fn describe(address: u64, bytes: u64) -> Option<String> {
    let near = nearest(address).filter(|it| it.surroundings.contains(&address))?;
    Some(near.describe(address, bytes))
}
