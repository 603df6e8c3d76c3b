//! Saying what a piece of work is, and what limits a kernel.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use offramp_abi::compile::Form;
use offramp_abi::notes::Limit;
use offramp_backend::{MemoryKind, Prepared};
use offramp_ptx::{Location, Program};
use parking_lot::Mutex;

use super::Recorder;
use crate::Shape;
use crate::runtime::host_calls::CLIENT_NAME;
use crate::runtime::{Context, Copying, Filling, Module, names};

/// How many of a kernel's slow lines are listed.
const MOST_LINES: usize = 12;

/// What a stream was given.
pub enum Activity {
    Launch { variant: Arc<Variant>, grid: [u32; 3] },
    Transfer { name: &'static str, bytes: usize },
}

/// A kernel with one shape of block.
#[derive(Debug)]
pub struct Variant {
    pub name: Arc<str>,
    pub block: [u32; 3],
    /// Its form, and then a line for each slow place. It is empty for a GPU.
    pub explanation: Vec<String>,
}

/// Those of a module that have been launched under the profiler.
#[derive(Default)]
pub struct Variants(Mutex<HashMap<KernelAndBlock, Arc<Variant>>>);

type KernelAndBlock = (usize, [u32; 3]);

impl Activity {
    /// A kernel is compiled here, lest that count as the time of its first launch.
    #[cold]
    pub fn launch(recorder: &Recorder, module: &Module, kernel: usize, shape: Shape) -> Self {
        let Shape { grid, block, .. } = shape;
        let known = module.variants.0.lock().get(&(kernel, block)).cloned();
        let variant = known.unwrap_or_else(|| {
            let program = module.program();
            let name = Arc::<str>::from(names::readable(&program.kernels()[kernel].name));
            let prepare = || module.loaded().prepare(kernel, block).map(|code| (code, &*name));
            let code = recorder.compile(prepare, |code| code.as_ref().map(|&(_, name)| name));
            let explanation = code.map(|(code, _)| explain(&code, program)).unwrap_or_default();
            let variant = Arc::new(Variant { name, block, explanation });
            module.variants.0.lock().insert((kernel, block), variant.clone());
            variant
        });
        Self::Launch { variant, grid }
    }

    #[cold]
    pub fn copy(context: &Context, copying: &Copying) -> Self {
        let is_device = |kind| matches!(kind, Some(MemoryKind::Device | MemoryKind::Managed));
        let name = match copying.check(context).unwrap_or_default().map(is_device) {
            [true, true] => "device to device",
            [true, false] => "host to device",
            [false, true] => "device to host",
            [false, false] => "host to host",
        };
        Self::Transfer { name, bytes: copying.extent.bytes() }
    }

    pub fn fill(filling: &Filling) -> Self {
        Self::Transfer { name: "fill", bytes: filling.extent.bytes() }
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
        form += ", with no gather or scatter";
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
