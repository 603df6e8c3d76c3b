//! Saying what a piece of work is, and what limits a kernel.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use offramp_abi::compile::Form;
use offramp_abi::notes::Limit;
use offramp_backend::{MemoryKind, Prepared};
use offramp_ptx::{Location, Program};
use parking_lot::Mutex;

use super::recorder::Recorder;
use super::span::{Activity, Variant};
use crate::{CLIENT_NAME, Context, Kernel, Memcpy, Operation, Shape};

/// How many of a kernel's slow lines are listed.
const MOST_LINES: usize = 12;

/// Those of a module that have been launched under the profiler.
#[derive(Default)]
struct Variants(Mutex<HashMap<KernelAndBlock, Arc<Variant>>>);

type KernelAndBlock = (usize, [u32; 3]);

impl Activity {
    pub fn of(operation: Operation<'_>, context: &Context, recorder: &Recorder) -> Self {
        match operation {
            Operation::Launch(kernel, shape) => Self::launch(recorder, kernel, shape),
            Operation::Memcpy(memcpy) => Self::copy(context, memcpy),
            Operation::Library(name) => Self::Library(name),
            Operation::Memset(it) => Self::Transfer { name: "fill", bytes: it.extent.bytes() },
        }
    }

    /// A kernel is compiled here, lest that count as the time of its first launch.
    fn launch(recorder: &Recorder, kernel: &Kernel, Shape { grid, block, .. }: Shape) -> Self {
        let (module, key) = (kernel.module(), (kernel.index(), block));
        let Variants(variants) = module.extensions.get();
        let known = variants.lock().get(&key).cloned();
        let variant = known.unwrap_or_else(|| {
            let name = Arc::<str>::from(kernel.readable_name());
            let (start, code) = (Instant::now(), module.loaded().prepare(kernel.index(), block));
            code.as_ref().inspect(|_| recorder.add_compile(&name, start.elapsed()));
            let explanation = code.map(|code| explain(&code, module.program())).unwrap_or_default();
            let variant = Arc::new(Variant { name, block, explanation });
            variants.lock().insert(key, variant.clone());
            variant
        });
        Self::Launch { variant, grid }
    }

    fn copy(context: &Context, memcpy: &Memcpy) -> Self {
        let is_device = |kind| matches!(kind, Some(MemoryKind::Device | MemoryKind::Managed));
        let name = match memcpy.check(context).unwrap_or_default().map(is_device) {
            [true, true] => "device to device",
            [true, false] => "host to device",
            [false, true] => "device to host",
            [false, false] => "host to host",
        };
        Self::Transfer { name, bytes: memcpy.extent.bytes() }
    }
}

fn explain(code: &Prepared, program: &Program) -> Vec<String> {
    let locate = |line| program.locate(line).filter(|place| place.unit != CLIENT_NAME);
    if code.form == Form::OneLane {
        let reasons = code.notes.iter().map(|note| note.limit.description());
        let form = format!("one-lane, because {}", Vec::from_iter(reasons).join(" and "));
        let places = code.notes.iter().filter_map(|note| locate(note.line));
        return [form].into_iter().chain(places.map(|place| quote(place, "here"))).collect();
    }

    // Unrolling and inlining make many instructions of one line of source.
    let mut lines = BTreeMap::<_, (Location, BTreeSet<Limit>)>::new();
    for (place, limit) in code.notes.iter().filter_map(|it| Some((locate(it.line)?, it.limit))) {
        let key = place.source.ok_or((place.unit, place.ptx_line));
        lines.entry(key).or_insert((place, BTreeSet::new())).1.insert(limit);
    }
    let mut form = String::from("warp-wide");
    if code.suspends {
        form += ", with a scheduler for threads that poll or wait apart";
    }
    if lines.is_empty() {
        form += ", with no slow line";
    } else if lines.keys().all(Result::is_err) {
        form += " (build with -lineinfo to see the source)";
    }
    let listed = lines.values().take(MOST_LINES).map(|(place, limits)| {
        quote(*place, &Vec::from_iter(limits.iter().map(|limit| limit.description())).join("; "))
    });
    let more = lines.len().saturating_sub(MOST_LINES);
    let more = (more > 0).then(|| format!("and {more} more"));
    [form].into_iter().chain(listed).chain(more).collect()
}

fn quote(place: Location, remark: &str) -> String {
    let text = place.text().map(|text| format!(": {text}")).unwrap_or_default();
    let source = place.source.map(|(file, line)| (from_here(file).unwrap_or(file), line));
    format!("{}: {remark}{text}", Location { source, ..place })
}

/// The shorter path of a file below the current folder.
fn from_here(file: &str) -> Option<&str> {
    Path::new(file).strip_prefix(std::env::current_dir().ok()?).ok()?.to_str()
}
