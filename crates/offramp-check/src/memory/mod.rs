//! The memory that kernels may use.
//!
//! There is one table for the whole process, since no two devices have the same
//! address. A freed allocation stays in it until its addresses are given out again.

mod copies;
mod host;
mod operands;
mod source;
mod streams;
mod written;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

pub use copies::{copy, fill};
pub use host::report_host_access;
use offramp_abi::check::AccessKind;
use offramp_ptx::names;
pub use operands::{Operand, Use};
use parking_lot::{Mutex, RwLock};
pub use source::Source;
pub(crate) use streams::STREAM_ADVICE;
pub use streams::{allocate, promise, release};
use written::Written;

use crate::counted;
use crate::shadow::{LINE, Shadow};
use crate::timeline::Point;

/// The logarithm of the size of a granule, for races.
const GRANULE_SHIFT: u32 = 2;
/// A larger range has no shadow. It is mostly addresses that are only reserved.
const MOST_WATCHED_BYTES: u64 = 64 << 30;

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
    /// Virtual memory, or what processes share.
    Mapped,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Life {
    /// Its stream has not come to the allocation.
    Promised,
    Live,
    Freed,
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
    pub life: Life,
    source: Source,
    /// Where a stream allocated it.
    birth: Option<Point>,
    /// The latest work of each queue that has used it.
    users: Mutex<Vec<Point>>,
    shadow: OnceLock<Shadow>,
}

impl Allocation {
    fn new(start: u64, bytes: u64, origin: Origin, surroundings: Range<u64>) -> Self {
        Self {
            start,
            bytes,
            written: if origin == Origin::Device {
                Written::nothing(bytes)
            } else {
                Written::everything()
            },
            origin,
            surroundings,
            usable: bytes.into(),
            life: Life::Live,
            source: Source::default(),
            birth: None,
            users: Mutex::default(),
            shadow: OnceLock::new(),
        }
    }

    /// Puts it out of use, and gives the record that stands for it, which takes next to no memory.
    fn end(&self, life: Life) -> Arc<Self> {
        self.usable.store(0, Relaxed);
        let blank = Self::new(self.start, self.bytes, Origin::Heap, self.surroundings.clone());
        let (origin, source) = (self.origin.clone(), self.source.clone());
        Arc::new(Self { origin, source, life, usable: 0.into(), ..blank })
    }

    /// With the address that it counts from.
    #[inline]
    pub fn shadow(&self) -> Option<(&Shadow, u64)> {
        let origin = self.start & !((LINE << GRANULE_SHIFT) - 1);
        let make = || Shadow::new(self.start + self.bytes - origin, GRANULE_SHIFT);
        (self.bytes <= MOST_WATCHED_BYTES).then(|| (self.shadow.get_or_init(make), origin))
    }

    /// Whether it is a whole object to the program, which may well join mappings or registered ranges.
    pub fn stands_alone(&self) -> bool {
        !matches!(self.origin, Origin::Heap | Origin::Mapped | Origin::Registered)
    }

    /// What an access to it is, once it [is freed](Self::is_freed).
    pub fn misuse(&self) -> &'static str {
        if self.life == Life::Promised { "use before allocation" } else { "use after free" }
    }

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
            Origin::Mapped => allocation("range of mapped memory"),
            Origin::Heap => allocation("allocation on the device's heap"),
            Origin::Variable(name) => variable("global", name),
            Origin::ManagedVariable(name) => variable("managed", name),
            Origin::Constant(name) => variable("constant", name),
        };
        let state = match self.life {
            Life::Promised => ", which its stream has yet to allocate",
            _ if self.is_freed() => ", which has been freed",
            _ => "",
        };
        let source = self
            .source
            .line(None)
            .map(|(place, text)| format!("\n    made at {place}\n      {text}"));
        let offset = address.wrapping_sub(self.start) as i64;
        format!(
            "address {address:#x} {} {it}{state}{}",
            relation(offset, bytes, size),
            source.unwrap_or_default()
        )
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

    fn insert(&mut self, allocation: Allocation) {
        self.clear(allocation.range());
        self.0.insert(allocation.start, allocation.into());
    }

    /// Those of what was there before.
    fn surroundings_of(&self, start: u64, bytes: u64) -> Range<u64> {
        let surroundings = self.nearest(start).map(|old| old.surroundings.clone());
        surroundings.filter(|range| range.contains(&start)).unwrap_or(start..start + bytes)
    }
}

/// Adds an allocation that this thread has made. Its `surroundings` are mapped for as long as it is in
/// the table, and hold nothing but other allocations.
pub fn add(start: u64, bytes: u64, origin: Origin, surroundings: Range<u64>) {
    let allocation = Allocation {
        source: Source::here(),
        ..Allocation::new(start, bytes, origin, surroundings)
    };
    TABLE.write().insert(allocation);
}

/// Puts the memory of an allocation to a new use. What is left over is out of bounds.
pub fn reuse(start: u64, bytes: u64, origin: Origin) {
    let mut table = TABLE.write();
    let surroundings = table.surroundings_of(start, bytes);
    table.insert(Allocation::new(start, bytes, origin, surroundings));
}

/// Marks as freed the allocations that start in a range.
pub fn free(range: Range<u64>) {
    TABLE.write().0.range_mut(range).for_each(|(_, it)| *it = it.end(Life::Freed));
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
