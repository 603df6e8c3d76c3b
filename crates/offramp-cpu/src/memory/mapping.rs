//! Address space, straight from the operating system.
//!
//! Pages are mapped and unmapped through the C library, where sanitizers and MPI's caches of
//! registered memory listen.

use std::ffi::c_int;
use std::fs::File;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::{io, ptr};

use offramp_os::Facility;
use offramp_os::limits::page_bytes;
use rustix::mm::{MremapFlags, mremap_fixed};

pub const READ_WRITE: c_int = libc::PROT_READ | libc::PROT_WRITE;

/// Zeroed pages that take no memory until touched, between pages that always fault.
pub struct Mapping {
    whole: Range<usize>,
    usable: Range<usize>,
}

/// Whether pages can be mapped a second time. Those that can are seldom huge.
#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    Private,
    Shared,
}

impl Mapping {
    /// Maps at least `bytes`, with at least `guard` bytes on either side.
    pub fn new(bytes: usize, guard: usize) -> Option<Self> {
        Self::aligned(bytes, guard, page_bytes())
    }

    /// As [`Mapping::new`], starting at a multiple of `align`, which is a multiple of a page.
    pub fn aligned(bytes: usize, guard: usize, align: usize) -> Option<Self> {
        let mapping = Self::reserve(bytes, guard, align, libc::PROT_NONE)?;
        // SAFETY: Nobody has seen these pages yet.
        unsafe { protect(mapping.range(), READ_WRITE) }.then_some(mapping)
    }

    /// Maps whole pages at `start`, with no guards. It fails if any are taken.
    pub fn at(start: usize, bytes: usize, sharing: Sharing) -> io::Result<Self> {
        let kind = if sharing == Sharing::Shared { libc::MAP_SHARED } else { libc::MAP_PRIVATE };
        let flags = kind | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: An address that is only a hint disturbs no other mapping.
        let base = unsafe { libc::mmap(start as _, bytes, READ_WRITE, flags, -1, 0) };
        if base == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let whole = base as usize..base as usize + bytes;
        let mapping = Self { usable: whole.clone(), whole };
        if sharing == Sharing::Shared {
            // SAFETY: This advice changes no contents. Without it a child would write the parent's.
            unsafe { libc::madvise(base, bytes, libc::MADV_DONTFORK) };
        }
        if base as usize == start { Ok(mapping) } else { Err(io::ErrorKind::AlreadyExists.into()) }
    }

    /// Maps [`Sharing::Shared`] pages again, at `start`.
    pub fn alias_at(&self, start: usize) -> io::Result<Self> {
        let (from, bytes) = (self.whole.start as *mut _, self.whole.len());
        let alias = Self::at(start, bytes, Sharing::Private)?;
        // Not through the C library: UCX, which MPI loads, hooks `mremap` and drops the new address.
        // SAFETY: An old size of zero leaves the first mapping, and what is replaced is ours.
        unsafe { mremap_fixed(from, 0, bytes, MremapFlags::MAYMOVE, start as *mut _) }?;
        Ok(alias)
    }

    fn reserve(bytes: usize, guard: usize, align: usize, protection: c_int) -> Option<Self> {
        let page = page_bytes();
        let (bytes, guard) = (bytes.checked_next_multiple_of(page)?, guard.next_multiple_of(page));
        let size = bytes.checked_add(2 * guard + align - page)?;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: A new anonymous mapping disturbs no other.
        let base = unsafe { libc::mmap(ptr::null_mut(), size, protection, flags, -1, 0) };
        let base = (base != libc::MAP_FAILED).then_some(base as usize)?;
        let start = (base + guard).next_multiple_of(align);
        let whole = start - guard..start + bytes + guard;
        // What alignment leaves over would count against a limit on the address space.
        for excess in [base..whole.start, whole.end..base + size] {
            if !excess.is_empty() {
                // SAFETY: Nobody has seen these pages.
                unsafe { libc::munmap(excess.start as _, excess.len()) };
            }
        }
        Some(Self { whole, usable: start..start + bytes })
    }

    /// The addresses between the guards.
    pub fn range(&self) -> Range<usize> {
        self.usable.clone()
    }

    /// Asks for huge pages, or for small ones. The system may refuse.
    pub fn prefer_huge_pages(&self, huge: bool) {
        let advice = if huge { libc::MADV_HUGEPAGE } else { libc::MADV_NOHUGEPAGE };
        // SAFETY: This advice changes no contents.
        unsafe { libc::madvise(self.whole.start as _, self.whole.len(), advice) };
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: The range is ours, and whoever took addresses from it kept us alive meanwhile.
        unsafe { libc::munmap(self.whole.start as _, self.whole.len()) };
    }
}

/// Changes what may be done with whole pages, and tells whether that worked.
///
/// # Safety
/// The pages belong to a [`Mapping`], and no Rust reference relies on a right that is taken away.
pub unsafe fn protect(range: Range<usize>, protection: c_int) -> bool {
    // SAFETY: The caller vouches for the range.
    unsafe { libc::mprotect(range.start as _, range.len(), protection) == 0 }
}

/// Puts a file's pages from an offset on, or else zeros, in the place of whole pages.
///
/// # Safety
/// As for [`discard`].
pub unsafe fn replace(
    range: Range<usize>,
    file: Option<(&File, u64)>,
    protection: c_int,
) -> io::Result<()> {
    let (kind, descriptor, offset) = match file {
        Some((file, offset)) => (libc::MAP_SHARED, file.as_raw_fd(), offset as libc::off_t),
        None => (libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE, -1, 0),
    };
    // SAFETY: The caller vouches for the range.
    let base = unsafe {
        libc::mmap(
            range.start as _,
            range.len(),
            protection,
            kind | libc::MAP_FIXED,
            descriptor,
            offset,
        )
    };
    if base == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Gives whole pages back to the system. They stay mapped, and read as zeros.
///
/// # Safety
/// The pages belong to a [`Mapping`], and their contents are of no more use.
pub unsafe fn discard(range: Range<usize>) {
    // SAFETY: The contract is the same.
    unsafe { discard_by(libc::MADV_DONTNEED, range) }
}

/// As [`discard`], for [`Sharing::Shared`] pages.
///
/// # Safety
/// As for [`discard`].
pub unsafe fn discard_shared(range: Range<usize>) {
    // SAFETY: The contract is the same.
    unsafe { discard_by(libc::MADV_REMOVE, range) }
}

unsafe fn discard_by(advice: c_int, range: Range<usize>) {
    let (start, bytes) = (range.start as *mut _, range.len());
    // SAFETY: The caller vouches for the range.
    unsafe {
        // It is refused for pages that the program has locked.
        if libc::madvise(start, bytes, advice) != 0 {
            libc::munlock(start, bytes);
            libc::madvise(start, bytes, advice);
        }
    }
}

/// A stack with a guard below it.
pub struct Stack {
    mapping: Mapping,
    top: usize,
}

impl Stack {
    /// Generated code probes each page of a large frame, so it cannot step over this.
    const GUARD_BYTES: usize = 16 << 10;

    pub fn new(bytes: usize) -> Option<Self> {
        const MADV_GUARD_INSTALL: c_int = 102;
        const COLOURS: usize = 64;
        const COLOUR_BYTES: usize = 64;
        static MADE: AtomicUsize = AtomicUsize::new(0);

        let bytes = bytes.checked_add(COLOURS * COLOUR_BYTES)?;
        let mapping = Mapping::reserve(bytes, Self::GUARD_BYTES, page_bytes(), READ_WRITE)?;
        mapping.prefer_huge_pages(false);
        let guard = mapping.whole.start..mapping.usable.start;
        // A process may have only some 65,000 mappings. Since Linux 6.13 a guard need not be one.
        // SAFETY: Nobody has seen these pages yet.
        let guarded = unsafe {
            Facility::GuardRegions.is_allowed()
                && libc::madvise(guard.start as _, guard.len(), MADV_GUARD_INSTALL) == 0
                || protect(guard, libc::PROT_NONE)
        };
        // Fibers take turns, and would evict each other if all their tops fell in one cache set.
        let top = mapping.usable.end - MADE.fetch_add(5, Relaxed) % COLOURS * COLOUR_BYTES;
        guarded.then_some(Self { mapping, top })
    }

    pub fn top(&self) -> usize {
        self.top
    }

    /// The addresses that frames may have.
    pub fn range(&self) -> Range<usize> {
        self.mapping.usable.start..self.top
    }

    /// The guard below a stack with this [`range`](Self::range).
    pub fn guard(range: &Range<usize>) -> Range<usize> {
        range.start.saturating_sub(Self::GUARD_BYTES.next_multiple_of(page_bytes()))..range.start
    }
}
