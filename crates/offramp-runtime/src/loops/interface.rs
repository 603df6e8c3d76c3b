//! What a program built with `--auto` shares with the library.
//!
//! **These layouts are stable.** A new flag takes a new [`VERSION`], and a library that does not know
//! a file's version leaves its loops to the host. Their C form is `support.h` in
//! `offramp-loops`.

use std::ffi::{CStr, c_char};
use std::sync::atomic::{AtomicI64, AtomicPtr, Ordering};

use parking_lot::Mutex;

use super::state::{FileState, RegionState};

pub const VERSION: i64 = 2;

/// One source file.
#[repr(C)]
pub struct File {
    pub version: i64,
    image: *const u8,
    image_bytes: usize,
    pub state: State<FileState>,
}

/// One run of statements.
#[repr(C)]
pub struct Region {
    pub(super) file: &'static File,
    pub(super) place: Name,
    /// The program does not ask about a call whose original loops would take fewer cycles.
    pub(super) least_cycles: AtomicI64,
    pub(super) state: State<RegionState>,
}

/// One execution of a region, for which its model is true.
#[repr(C)]
pub struct Call {
    arrays: *mut Array,
    array_count: usize,
    kernels: *const KernelPlan,
    kernel_count: usize,
    pub(super) original_cycles: f64,
}

/// An array or scalar in memory. A range of elements is empty if its last is before its first.
#[repr(C)]
pub struct Array {
    pub name: Name,
    /// The address of element zero, which need not exist.
    pub host: u64,
    pub element_bytes: i64,
    pub flags: i64,
    pub used: [i64; 2],
    pub written: [i64; 2],
    /// The library sets this to what kernels get for `host`.
    pub device: u64,
}

impl Array {
    /// An element may be read before it is written.
    pub const READ_FIRST: i64 = 1;
    /// Some of the elements in `written` may not be.
    pub const GAPS: i64 = 2;
    /// Some of those in `used` may not exist.
    pub const UNCERTAIN: i64 = 4;
    /// It exists only on the device.
    pub const TEMPORARY: i64 = 8;
    /// Kernels do not use it, but they must not overlap it.
    pub const ON_HOST: i64 = 16;
    /// `host` has a [`Row`] for each number in `used`, and kernels get a table of their addresses.
    /// All are written, unless `written` is empty.
    pub const ROWS: i64 = 32;
    /// Kernels may read elements outside `used`.
    pub const GUARDED: i64 = 64;
    /// It is an `int` that a kernel sets to abandon the run.
    pub const VERDICT: i64 = 128;
    /// Kernels that work in the program's own arrays get room for a copy of these elements, followed
    /// by a zero byte for each. Those whose bytes they set are put back if the run is abandoned.
    pub const UNDO: i64 = 256;
    /// The host will not use it before [`super::flush`].
    pub const KEEP: i64 = 512;

    pub fn is(&self, flags: i64) -> bool {
        self.flags & flags != 0
    }

    /// Whether they are members of different types in one kind of structure, which share no byte.
    /// The upper half of the flags numbers the structure, and bits 16 to 31 the type.
    pub fn is_other_member_than(&self, other: &Self) -> bool {
        let [record, ty] = [32, 16].map(|shift| (self.flags >> shift, other.flags >> shift));
        record.0 != 0 && record.0 == record.1 && ty.0 != ty.1
    }

    pub fn rows(&self) -> &[Row] {
        let count = if self.is(Self::ROWS) { self.used[1] - self.used[0] + 1 } else { 0 };
        match usize::try_from(count) {
            // SAFETY: the program made this list for the call, and only reads it meanwhile.
            Ok(count @ 1..) => unsafe {
                std::slice::from_raw_parts(
                    std::ptr::with_exposed_provenance(self.host as usize),
                    count,
                )
            },
            _ => &[],
        }
    }
}

/// One row of an array that lies behind pointers.
#[repr(C)]
pub struct Row {
    pub host: u64,
    pub used: [i64; 2],
}

/// A kernel, and an estimate of all its launches in one call.
///
/// Its first four parameters are `long`. One is how many points each warp walks along x, and with
/// none it does nothing. The others say where the grid starts: how far into each row, and at which
/// y and z.
#[repr(C)]
pub struct KernelPlan {
    pub name: Name,
    /// The block's size along x and y.
    pub lanes: i64,
    pub warps: i64,
    /// How many of a block's warps share a row.
    pub warps_along_x: i64,
    /// A multiple of `lanes`.
    pub longest_walk: i64,
    pub launches: f64,
    /// The points of a launch along x, along x and y, and in all.
    pub points: [f64; 3],
    /// On one core that runs warps as vectors, and on one that runs a thread at a time.
    pub cycles: f64,
    pub scalar_cycles: f64,
}

impl KernelPlan {
    pub fn block(&self) -> [u32; 3] {
        [self.lanes as u32, self.warps as u32, 1]
    }
}

/// A string literal of the program's.
#[repr(transparent)]
pub struct Name(*const c_char);

/// A pointer that starts as null, and is the library's to use.
#[repr(transparent)]
pub struct State<T>(AtomicPtr<Mutex<T>>);

impl std::fmt::Display for Name {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // SAFETY: one is only ever seen in the program's tables.
        unsafe { CStr::from_ptr(self.0) }.to_string_lossy().fmt(f)
    }
}

impl<T: Default> State<T> {
    pub fn get(&self) -> &'static Mutex<T> {
        if self.0.load(Ordering::Acquire).is_null() {
            // A thread that loses the race leaks its few bytes.
            let new = Box::into_raw(Box::default());
            let _ = self.0.compare_exchange(
                std::ptr::null_mut(),
                new,
                Ordering::AcqRel,
                Ordering::Acquire,
            );
        }
        // SAFETY: it has been set, to a box that is never freed.
        unsafe { &*self.0.load(Ordering::Acquire) }
    }
}

impl File {
    pub fn image(&self) -> &[u8] {
        // SAFETY: the program made this from a string literal and its size.
        unsafe { std::slice::from_raw_parts(self.image, self.image_bytes) }
    }
}

impl Call {
    /// # Safety
    /// They are used only until the call ends, and not through the program's own pointers meanwhile.
    pub(super) unsafe fn tables<'a>(&self) -> (&'a mut [Array], &'a [KernelPlan]) {
        // SAFETY: the program gave each table with its length.
        unsafe {
            (
                std::slice::from_raw_parts_mut(self.arrays, self.array_count),
                std::slice::from_raw_parts(self.kernels, self.kernel_count),
            )
        }
    }
}
