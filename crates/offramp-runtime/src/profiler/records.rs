//! Summing what has been measured.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use offramp_backend::MemoryKind;
use offramp_rpc::layout::Builtin;

use super::profile::{Details, HostCalls, Launch, Profile, Timing};
use super::span::{Activity, Ending, Span, Variant};
use crate::Context;
use crate::sparse::Report;

/// How many launches are kept one by one. [`Profile::launches`] says so.
const LATEST_LAUNCHES: usize = 10_000;
/// How many destroyed trees have their reports kept.
const LATEST_TREES: usize = 8;

#[derive(Default)]
pub struct Records {
    kernels: HashMap<(Arc<str>, Ending), (Sum, Blocks)>,
    transfers: HashMap<(&'static str, Ending), Sum>,
    compiles: HashMap<String, Sum>,
    host_calls: BTreeMap<u32, (u64, Duration)>,
    launches: VecDeque<(Arc<Variant>, Ending, Duration, Duration)>,
    /// What closed devices and destroyed trees left.
    closed: Details,
    /// How many spans there have been.
    pub spans: u64,
}

/// A kernel's variants, by the shape of their blocks.
type Blocks = BTreeMap<[u32; 3], Arc<Variant>>;

#[derive(Clone, Copy, Default)]
struct Sum {
    count: u64,
    total: Duration,
    min: Duration,
    max: Duration,
    bytes: u64,
}

impl Sum {
    fn add(&mut self, duration: Duration, bytes: usize) {
        self.min = if self.count == 0 { duration } else { self.min.min(duration) };
        self.max = self.max.max(duration);
        self.count += 1;
        self.total += duration;
        self.bytes += bytes as u64;
    }
}

impl Details {
    fn add_device(&mut self, device: &Context) {
        self.devices.insert(device.properties().name.clone());
        for (memory, peak) in self.memory.iter_mut().zip(device.regions.peaks()) {
            memory.peak_bytes = memory.peak_bytes.max(peak);
        }
        for region in device.regions.allocations() {
            self.memory[region.kind as usize].live_bytes += region.bytes;
            self.memory[region.kind as usize].live_count += 1;
        }
    }
}

impl Records {
    pub fn add(&mut self, Span { activity, start, duration, ending, .. }: Span) {
        self.spans += 1;
        match activity {
            Activity::Transfer { name, bytes } => {
                self.transfers.entry((name, ending)).or_default().add(duration, bytes);
            }
            Activity::Library(name) => {
                self.kernels.entry((name.into(), ending)).or_default().0.add(duration, 0)
            }
            Activity::Launch { variant, .. } => {
                let (sum, blocks) = self.kernels.entry((variant.name.clone(), ending)).or_default();
                sum.add(duration, 0);
                blocks.entry(variant.block).or_insert_with(|| variant.clone());
                if self.launches.len() == LATEST_LAUNCHES {
                    self.launches.pop_front();
                }
                self.launches.push_back((variant, ending, start, duration));
            }
        }
    }

    pub fn add_compile(&mut self, name: &str, duration: Duration) {
        self.compiles.entry(name.into()).or_default().add(duration, 0);
    }

    pub fn add_host_calls(&mut self, opcode: u32, threads: u32, duration: Duration) {
        let (count, total) = self.host_calls.entry(opcode).or_default();
        *count += u64::from(threads);
        *total += duration;
    }

    pub fn add_closed(&mut self, device: &Context) {
        self.closed.add_device(device);
    }

    pub fn add_destroyed(&mut self, tree: Report) {
        let trees = &mut self.closed.destroyed_trees;
        if trees.len() == LATEST_TREES {
            trees.pop_front();
        }
        trees.push_back(tree);
    }

    pub fn profile(&self, open: &[Arc<Context>], trees: Vec<Report>) -> Profile {
        let mut details = Details { trees, ..self.closed.clone() };
        open.iter().for_each(|device| details.add_device(device));
        details.variants = self.variants();
        let memory = details.memory[MemoryKind::Device as usize];
        let kernels = self.kernels.iter().map(|((name, end), (sum, _))| (end.label(name), *sum));
        let copies = self.transfers.iter().map(|((name, end), sum)| (end.label(name), *sum));
        Profile {
            kernels: timings(kernels),
            copies: timings(copies),
            compiles: timings(self.compiles.iter().map(|(name, sum)| (name.clone(), *sum))),
            launches: self.launches(),
            host_calls: self.host_calls(),
            peak_bytes: memory.peak_bytes,
            live_bytes: memory.live_bytes,
            details,
        }
    }

    fn variants(&self) -> Vec<Arc<Variant>> {
        let mut kernels = Vec::from_iter(&self.kernels);
        kernels.sort_by_key(|((name, _), (sum, _))| (Reverse(sum.total), name));
        let mut seen = BTreeSet::new();
        let variants = kernels.into_iter().flat_map(|(_, (_, blocks))| blocks.values());
        variants.filter(|variant| seen.insert((&variant.name, variant.block))).cloned().collect()
    }

    fn launches(&self) -> Vec<Launch> {
        let first = self.launches.iter().map(|&(.., start, _)| start).min().unwrap_or_default();
        let mut launches = Vec::new();
        for &(ref variant, ending, start, duration) in &self.launches {
            launches.push(Launch {
                name: ending.label(&variant.name),
                start: start - first,
                duration,
            });
        }
        launches.sort_by_key(|launch| launch.start);
        launches
    }

    fn host_calls(&self) -> Vec<HostCalls> {
        let row = |(&opcode, &(count, total))| HostCalls { name: call_name(opcode), count, total };
        let mut calls = Vec::from_iter(self.host_calls.iter().map(row));
        calls.sort_by_key(|calls| Reverse(calls.total));
        calls
    }
}

fn timings(sums: impl Iterator<Item = (String, Sum)>) -> Vec<Timing> {
    let mut timings = Vec::new();
    for (name, Sum { count, total, min, max, bytes }) in sums {
        timings.push(Timing { name, count, total, min, max, bytes });
    }
    timings.sort_by(|a, b| (b.total, &a.name).cmp(&(a.total, &b.name)));
    timings
}

fn call_name(opcode: u32) -> String {
    match Builtin::from_repr(opcode) {
        Some(Builtin::Vprintf) => "printf".into(),
        Some(Builtin::Vfprintf) => "fprintf".into(),
        Some(builtin) => <&str>::from(builtin).to_lowercase(),
        None => format!("handler {opcode}"),
    }
}
