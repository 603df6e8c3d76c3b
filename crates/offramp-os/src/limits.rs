//! How much memory the process may have.

use std::{fmt, fs};

use crate::cgroup;

/// The size of a page, in bytes.
pub fn page_bytes() -> usize {
    // Not from rustix, which reads the auxiliary vector in a way that valgrind does not emulate.
    configuration(libc::_SC_PAGESIZE).unwrap_or(4096)
}

/// Whether the process has any memory at `address`.
pub fn is_mapped(address: usize) -> bool {
    let page = address / page_bytes() * page_bytes();
    // SAFETY: The call only asks, and writes one byte for the one page.
    unsafe { libc::mincore(page as _, 1, &mut 0) == 0 }
}

/// What `sysconf` says, if it knows.
pub fn configuration(name: libc::c_int) -> Option<usize> {
    // SAFETY: `sysconf` takes any number and touches none of our memory.
    usize::try_from(unsafe { libc::sysconf(name) }).ok().filter(|&value| value > 0)
}

/// The least of the machine's memory and the process's limits.
pub fn memory_bytes() -> u64 {
    let installed = configuration(libc::_SC_PHYS_PAGES).unwrap_or(1 << 20) * page_bytes();
    let limits = [cgroup::memory_limit(), MappingLimit::current().map(|limit| limit.bytes)];
    limits.into_iter().flatten().fold(installed as u64, u64::min)
}

/// Adds the process's [`MappingLimit`], if it has one, to a failure that it may have caused.
pub fn with_mapping_limit(message: impl fmt::Display) -> String {
    match MappingLimit::current() {
        Some(limit) => format!("{message}; {limit}"),
        None => message.to_string(),
    }
}

/// A limit on what the process maps, whether or not it touches the pages.
#[derive(Clone, Copy)]
pub struct MappingLimit {
    /// The limit.
    pub bytes: u64,
    resource: &'static Resource,
}

struct Resource {
    number: libc::__rlimit_resource_t,
    name: &'static str,
    option: &'static str,
    /// The field of `/proc/self/statm` that counts the pages in use.
    field: usize,
}

static RESOURCES: [Resource; 2] = [
    Resource { number: libc::RLIMIT_AS, name: "address space", option: "-v", field: 0 },
    Resource { number: libc::RLIMIT_DATA, name: "data segment", option: "-d", field: 5 },
];

impl MappingLimit {
    /// The lower of `ulimit -v` and `ulimit -d`, if either is set.
    pub fn current() -> Option<Self> {
        let limit_on = |resource: &'static Resource| {
            let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
            // SAFETY: This only fills `limit`.
            unsafe { libc::getrlimit(resource.number, &mut limit) };
            let bytes = limit.rlim_cur;
            (bytes != libc::RLIM_INFINITY).then_some(Self { bytes, resource })
        };
        RESOURCES.iter().filter_map(limit_on).min_by_key(|limit| limit.bytes)
    }

    /// How many more bytes may be mapped now.
    pub fn room(self) -> u64 {
        let counts = fs::read_to_string("/proc/self/statm").unwrap_or_default();
        let pages = counts.split(' ').nth(self.resource.field).and_then(|it| it.parse().ok());
        self.bytes.saturating_sub(pages.unwrap_or(0u64) * page_bytes() as u64)
    }
}

impl fmt::Display for MappingLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Resource { name, option, .. }, kib) = (self.resource, self.bytes >> 10);
        write!(f, "the process's {name} is limited to {kib} KiB (`ulimit {option}`)")
    }
}
