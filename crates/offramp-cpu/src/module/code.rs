//! A kernel's machine code, loaded.

use std::mem::transmute;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use offramp_abi::check::Site;
use offramp_abi::compile::{Compiled, Form, Numbering};
use offramp_abi::kernel::{
    PHASES, PhasesFn, RESUME, ResumeFn, Service, THREAD, ThreadFn, WarpSize,
};
use offramp_abi::notes::Note;
use offramp_backend::{Address, Prepared};
use offramp_check::{CheckedKernel, Checker};
use offramp_ptx::Program;

use crate::job::Estimate;
use crate::loader::{Image, LoadError};

/// What a kernel is compiled for, beside what holds for the whole device.
#[derive(Clone, Copy, PartialEq)]
pub struct Specialisation {
    pub block: [u32; 3],
    pub translated: bool,
}

/// Ties machine code, which any module with the same kernel may share, to one module.
pub struct Binding {
    pub program: Arc<Program>,
    pub kernel: usize,
    pub wanted: Specialisation,
    pub numbering: Numbering,
    /// Of all the module's variables.
    pub addresses: Arc<[Address]>,
    pub checker: Option<Arc<Checker>>,
}

/// A kernel that is ready to run with one shape of block.
pub struct Code {
    _image: Image,
    pub entry: Entry,
    pub prepared: Prepared,
    pub name: String,
    pub threads: usize,
    pub warp: WarpSize,
    pub is_translated: bool,
    /// Whether it may wait for the host, as `printf`, `assert` and `malloc` do.
    pub calls_host: bool,
    pub static_shared_bytes: u32,
    pub frame_bytes: usize,
    pub local_bytes: usize,
    pub variables: Vec<Address>,
    /// How long a block took last time.
    pub estimate: Estimate,
    /// Whether a block has ever spun, and so may have waited for another.
    pub spins: AtomicBool,
    /// If it was compiled for the checker.
    pub checked: Option<Arc<CheckedKernel>>,
    /// What replaces quick code.
    pub better: OnceLock<Arc<Code>>,
}

/// The way into the code, by its form and by whether it suspends.
#[derive(Clone, Copy)]
pub enum Entry {
    Phases(PhasesFn),
    Groups(PhasesFn, ResumeFn),
    Threads(ThreadFn),
    Fibers(ThreadFn),
}

impl Code {
    pub fn suspends(&self) -> bool {
        matches!(self.entry, Entry::Groups(..) | Entry::Fibers(_))
    }
}

impl Binding {
    pub fn name(&self) -> &str {
        &self.program.kernels()[self.kernel].name
    }

    pub fn load(&self, compiled: &Compiled) -> Result<Code, LoadError> {
        let Self {
            program, kernel, wanted: Specialisation { block, translated }, numbering, ..
        } = self;
        let image = Image::load(&compiled.object, self.name())?;
        // SAFETY: The ABI gives each symbol its type, and the image lives as long as the entry.
        let entry = unsafe {
            let phases = || image.function(PHASES).map(|it| transmute::<usize, PhasesFn>(it));
            let resume = || image.function(RESUME).map(|it| transmute::<usize, ResumeFn>(it));
            let thread = || image.function(THREAD).map(|it| transmute::<usize, ThreadFn>(it));
            match (compiled.form, compiled.suspends) {
                (Form::WarpWide, false) => Entry::Phases(phases()?),
                (Form::WarpWide, true) => Entry::Groups(phases()?, resume()?),
                (Form::OneLane, false) => Entry::Threads(thread()?),
                (Form::OneLane, true) => Entry::Fibers(thread()?),
            }
        };
        let line = |line| numbering.lines.get(line as usize).copied().unwrap_or(0);
        let notes = compiled.notes.iter().map(|&it| Note { line: line(it.line), ..it }).collect();
        let checked = self.checker.as_ref().map(|checker| {
            let sites = compiled.sites.iter().map(|&it| Site { line: line(it.line), ..it });
            CheckedKernel::new(
                checker,
                program,
                *kernel,
                *block,
                sites.collect(),
                compiled.suspends,
            )
        });
        let declared = program.kernels()[*kernel].shared_bytes;
        Ok(Code {
            calls_host: image.uses(Service::Pause),
            _image: image,
            entry,
            prepared: Prepared { form: compiled.form, suspends: compiled.suspends, notes },
            name: self.name().into(),
            threads: block.iter().product::<u32>() as usize,
            warp: program.kernels()[*kernel].warp,
            is_translated: *translated,
            static_shared_bytes: checked.as_ref().map_or(declared, |it| it.static_shared_bytes()),
            frame_bytes: compiled.frame_bytes as usize,
            local_bytes: compiled.local_bytes as usize,
            variables: numbering.variables.iter().map(|&it| self.addresses[it as usize]).collect(),
            estimate: Estimate::default(),
            spins: AtomicBool::new(false),
            checked,
            better: OnceLock::new(),
        })
    }
}
