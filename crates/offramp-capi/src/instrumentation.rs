//! What clang's instrumented host code calls, and GCC's libraries lack.
//!
//! With these a project can link with g++. A program that has clang's own libraries uses those.

use std::env;
use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

/// ThreadSanitizer intercepts the C library's functions.
macro_rules! forward {
    ($($name:ident($second:ty) = $target:ident;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(to: *mut c_void, second: $second, bytes: usize) -> *mut c_void {
            // SAFETY: the contract is the same.
            unsafe { libc::$target(to, second, bytes) }
        }
    )*};
}

forward! {
    __tsan_memcpy(*const c_void) = memcpy;
    __tsan_memmove(*const c_void) = memmove;
    __tsan_memset(c_int) = memset;
}

const MAGIC: u32 = u32::from_be_bytes(*b"gcda");
/// From this release of GCC on, lengths count bytes and not words, and the header has a checksum.
const FIRST_WITH_BYTES: u32 = u32::from_be_bytes(*b"B20*");
const FUNCTION: u32 = 0x0100_0000;
const ARCS: u32 = 0x01a1_0000;
const SUMMARY: u32 = 0xa100_0000;

/// One source's file of counts for gcov, as it is being put together.
struct Counts {
    path: PathBuf,
    bytes: Vec<u8>,
    /// Where each count is. Those of earlier runs are added to these.
    places: Vec<Range<usize>>,
    bytes_per_unit: usize,
}

static COUNTS: Mutex<Option<Counts>> = Mutex::new(None);

impl Counts {
    fn put(&mut self, words: &[u32]) {
        self.bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
    }

    fn start_record(&mut self, tag: u32, bytes: usize) {
        self.put(&[tag, (bytes / self.bytes_per_unit) as u32]);
    }

    fn count(&mut self, bytes: &[u8]) {
        self.places.push(self.bytes.len()..self.bytes.len() + bytes.len());
        self.bytes.extend(bytes);
    }

    /// Adds the counts of `old`, if all else in it is the same.
    fn merge(&mut self, mut old: Vec<u8>) {
        if old.len() != self.bytes.len() {
            return;
        }
        let mut merged = self.bytes.clone();
        for place in self.places.iter().cloned() {
            let number = |bytes: &[u8]| bytes.iter().rfold(0, |sum, &it| sum << 8 | u64::from(it));
            let sum = number(&old[place.clone()]).wrapping_add(number(&merged[place.clone()]));
            merged[place.clone()].copy_from_slice(&sum.to_le_bytes()[..place.len()]);
            old[place.clone()].copy_from_slice(&self.bytes[place]);
        }
        if old == self.bytes {
            self.bytes = merged;
        }
    }

    fn write(&mut self) -> io::Result<()> {
        self.path.parent().map(fs::create_dir_all);
        let mut options = File::options();
        let mut file =
            options.read(true).write(true).create(true).truncate(false).open(&self.path)?;
        file.lock()?;
        let mut old = Vec::new();
        file.read_to_end(&mut old)?;
        self.merge(old);
        file.write_all_at(&self.bytes, 0)?;
        file.set_len(self.bytes.len() as u64)
    }
}

/// Applies `GCOV_PREFIX` and `GCOV_PREFIX_STRIP`.
fn relocate(path: &Path) -> PathBuf {
    let Some(prefix) = env::var_os("GCOV_PREFIX") else { return path.into() };
    let strip = env::var("GCOV_PREFIX_STRIP").ok().and_then(|it| it.parse().ok()).unwrap_or(0);
    let most = path.iter().count().saturating_sub(2);
    Path::new(&prefix).iter().chain(path.iter().skip(1 + most.min(strip))).collect()
}

/// Each instrumented object calls this when it is loaded.
#[unsafe(no_mangle)]
unsafe extern "C" fn llvm_gcov_init(write: extern "C" fn(), _reset: extern "C" fn()) {
    let object = offramp_os::object_at(write as *const c_void);
    // SAFETY: the name is the loader's own, and the object then stays until `write` has run.
    unsafe {
        libc::dlopen(object.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE);
        libc::atexit(write);
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn llvm_gcda_start_file(name: *const c_char, version: u32, stamp: u32) {
    // SAFETY: clang passes a string.
    let name = OsStr::from_bytes(unsafe { CStr::from_ptr(name) }.to_bytes());
    let (path, has_bytes) = (relocate(name.as_ref()), version >= FIRST_WITH_BYTES);
    let bytes_per_unit = if has_bytes { 1 } else { 4 };
    let mut counts = Counts { path, bytes: Vec::new(), places: Vec::new(), bytes_per_unit };
    counts.put(&[MAGIC, version, stamp, 0][..3 + usize::from(has_bytes)]);
    // One run, and no maximum.
    counts.start_record(SUMMARY, 8);
    counts.count(&1u32.to_le_bytes());
    counts.put(&[0]);
    *COUNTS.lock() = Some(counts);
}

#[unsafe(no_mangle)]
extern "C" fn llvm_gcda_emit_function(number: u32, line_checksum: u32, graph_checksum: u32) {
    if let Some(counts) = &mut *COUNTS.lock() {
        counts.start_record(FUNCTION, 12);
        counts.put(&[number, line_checksum, graph_checksum]);
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn llvm_gcda_emit_arcs(count: u32, arcs: *const u64) {
    if let Some(counts) = &mut *COUNTS.lock() {
        counts.start_record(ARCS, count as usize * size_of::<u64>());
        for index in 0..count as usize {
            // SAFETY: clang passes that many counters.
            counts.count(&unsafe { arcs.add(index).read_volatile() }.to_le_bytes());
        }
    }
}

/// The summary has been written, since gcov wants it first.
#[unsafe(no_mangle)]
extern "C" fn llvm_gcda_summary_info() {}

#[unsafe(no_mangle)]
extern "C" fn llvm_gcda_end_file() {
    let Some(mut counts) = COUNTS.lock().take() else { return };
    counts.put(&[0]);
    if let Err(cause) = counts.write() {
        offramp_os::warn(&format!("cannot write {}: {cause}", counts.path.display()));
    }
}
