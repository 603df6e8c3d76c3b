//! What is known of a kernel before it runs, and how reports name its parts.

use std::sync::Arc;

use offramp_abi::check::{Access, AccessKind, Event, Root, Site};
use offramp_ptx::{Location, Program, SpacedShared, names};
use parking_lot::RwLock;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::findings::{Report, Tally};
use crate::{Checker, FindingKind, counted};

/// How many runs of threads a report lists for one place.
const MAX_RUNS: usize = 8;

/// A kernel that was compiled for the checker, with one shape of block.
pub struct CheckedKernel {
    pub(crate) checker: Arc<Checker>,
    program: Arc<Program>,
    index: usize,
    shape: [u32; 3],
    /// Lanes in a warp.
    pub(crate) lanes: usize,
    pub(crate) sites: Vec<Site>,
    /// Whether its threads ever wait for the device's scheduler.
    pub(crate) suspends: bool,
    /// The sites of its [repeated](Access::is_repeated) writes, if some read of shared memory is not repeated.
    pub(crate) followed_writes: Vec<u32>,
    /// Those of all its accesses.
    pub(crate) roots: FxHashSet<Root>,
    pub(crate) shared: SpacedShared,
    /// The logarithm of the smallest access that may reach shared memory.
    pub(crate) granule_shift: u32,
    /// Spares a repeat the making of its report.
    known: RwLock<FxHashMap<(Cause, usize), Arc<Tally>>>,
}

/// A kind of fault, at one site or between two.
pub(crate) type Cause = (FindingKind, [u32; 2]);

impl CheckedKernel {
    /// The kernel at `index` in the program, whose code has these `sites`.
    pub fn new(
        checker: &Arc<Checker>,
        program: &Arc<Program>,
        index: usize,
        shape: [u32; 3],
        sites: Vec<Site>,
        suspends: bool,
    ) -> Arc<Self> {
        let sizes = accesses(&sites).filter(|it| it.may_be_shared).map(|it| it.bytes);
        let repeats_all = accesses(&sites).all(|it| it.is_repeated || !it.may_be_shared);
        let followed_writes = Vec::from_iter((0..).zip(&sites).filter_map(|(number, site)| {
            let Event::Access(it) = site.event else { return None };
            (!repeats_all && it.is_repeated && it.kind == AccessKind::Write).then_some(number)
        }));
        Arc::new(Self {
            checker: checker.clone(),
            program: program.clone(),
            index,
            shape,
            lanes: program.kernels()[index].warp.lanes(),
            granule_shift: sizes.map(u32::trailing_zeros).min().unwrap_or(4),
            followed_writes,
            roots: accesses(&sites).flat_map(|it| it.roots).flatten().flatten().collect(),
            sites,
            suspends,
            shared: program.spaced_shared(index),
            known: RwLock::default(),
        })
    }

    /// Where its dynamic shared memory starts. That is later than without the checker.
    pub fn static_shared_bytes(&self) -> u32 {
        self.shared.dynamic_start
    }

    pub(crate) fn threads(&self) -> usize {
        self.shape.iter().product::<u32>() as usize
    }

    pub(crate) fn parameter_bytes(&self) -> u64 {
        self.program.kernels()[self.index].parameter_bytes.into()
    }

    /// # Panics
    /// If there is no access at the site.
    pub(crate) fn access(&self, site: u32) -> &Access {
        match &self.sites[site as usize].event {
            Event::Access(access) | Event::ArrayAccess(access, _) => access,
            event => unreachable!("{event:?} is no access"),
        }
    }

    pub(crate) fn accesses(&self) -> impl Iterator<Item = &Access> {
        accesses(&self.sites)
    }

    fn name(&self) -> String {
        names::readable(&self.program.kernels()[self.index].name)
    }

    pub(crate) fn short_name(&self) -> String {
        names::shorten(&self.name())
    }

    /// Counts a fault. `describe` gives its name and its details, if it is new.
    pub(crate) fn count(
        &self,
        cause @ (_, sites): Cause,
        times: u64,
        describe: impl FnOnce() -> (String, Vec<String>),
    ) -> Arc<Tally> {
        self.count_with(cause, 0, times, || {
            let (fault, details) = describe();
            (fault, sites.map(|site| self.place(site)).to_vec(), details)
        })
    }

    /// The same where the first site may be of other work, which `peer` tells apart. `describe` gives
    /// the places too.
    pub(crate) fn count_with(
        &self,
        cause: Cause,
        peer: usize,
        times: u64,
        describe: impl FnOnce() -> (String, Vec<String>, Vec<String>),
    ) -> Arc<Tally> {
        let known = self.known.read().get(&(cause, peer)).cloned();
        let tally = known.unwrap_or_else(|| {
            let (fault, mut places, details) = describe();
            places.sort();
            places.dedup();
            let tally = self
                .checker
                .tally(cause.0, Report { fault, kernel: Some(self.name()), places, details });
            self.known.write().insert((cause, peer), tally.clone());
            tally
        });
        tally.add(times);
        tally
    }

    pub(crate) fn has_findings(&self) -> bool {
        !self.known.read().is_empty()
    }

    pub(crate) fn knows(&self, cause: Cause, peer: usize) -> bool {
        self.known.read().contains_key(&(cause, peer))
    }

    /// Where a site is, and whether that is only near.
    fn locate(&self, site: u32) -> Option<(Location<'_>, bool)> {
        let line = self.sites[site as usize].line;
        let own = self.program.locate(line)?;
        let neighbour = own.source.is_none().then(|| self.program.locate_neighbour(line)).flatten();
        Some((neighbour.unwrap_or(own), neighbour.is_some()))
    }

    pub(crate) fn place(&self, site: u32) -> String {
        self.locate(site).map_or_else(|| "an unknown line".into(), |(it, _)| it.to_string())
    }

    pub(crate) fn has_source(&self, site: u32) -> bool {
        self.program.locate(self.sites[site as usize].line).is_some_and(|it| it.source.is_some())
    }

    /// A sentence about a site, and beneath it the place and the text there.
    pub(crate) fn quote(&self, sentence: &str, site: u32) -> String {
        let location = self.locate(site);
        let at = if location.is_some_and(|(_, is_near)| is_near) { "near" } else { "at" };
        let text = location.and_then(|(it, _)| it.text()).map(|it| format!("\n      {it}"));
        format!("{sentence}\n    {at} {}{}", self.place(site), text.unwrap_or_default())
    }

    /// Who made the access at a site, and where that is.
    pub(crate) fn quote_access(&self, site: u32, thread: usize, block: [u32; 3]) -> String {
        let access = self.access(site);
        let (verb, size) = (verb(access), counted(access.bytes.into(), "byte"));
        let who = format!("{} of {}", self.name_threads([thread]), name_block(block));
        self.quote(&format!("{verb} of {size} by {who}"), site)
    }

    /// Names threads, given by rising x-fastest index.
    pub(crate) fn name_threads(&self, threads: impl IntoIterator<Item = usize>) -> String {
        let mut runs: Vec<(usize, usize)> = Vec::new();
        for thread in threads {
            match runs.last_mut() {
                Some((_, last)) if *last + 1 == thread => *last = thread,
                _ => runs.push((thread, thread)),
            }
        }
        let [width, height, _] = self.shape.map(|size| size as usize);
        let index =
            |t: usize| format!("({}, {}, {})", t % width, t / width % height, t / width / height);
        let name = |&(first, last): &(usize, usize)| match first == last {
            true => index(first),
            false => format!("{} to {}", index(first), index(last)),
        };
        let mut list = runs.iter().take(MAX_RUNS).map(name).collect::<Vec<_>>().join(", ");
        if let Some(rest) = runs.get(MAX_RUNS..).filter(|rest| !rest.is_empty()) {
            list += &format!(" and {} more", rest.iter().map(|(a, b)| b + 1 - a).sum::<usize>());
        }
        let is_one = matches!(runs[..], [(first, last)] if first == last);
        format!("{} {list}", if is_one { "thread" } else { "threads" })
    }
}

fn accesses(sites: &[Site]) -> impl Iterator<Item = &Access> {
    sites
        .iter()
        .filter_map(|site| if let Event::Access(it) = &site.event { Some(it) } else { None })
}

pub(crate) fn verb(access: &Access) -> &'static str {
    match access.kind {
        AccessKind::Read => "read",
        AccessKind::Write => "write",
        AccessKind::Update => "atomic update",
    }
}

pub(crate) fn name_block([x, y, z]: [u32; 3]) -> String {
    format!("block ({x}, {y}, {z})")
}
