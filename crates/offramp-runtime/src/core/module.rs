//! Loaded modules and their variables.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::Instant;

use offramp_abi::compile::Unit;
use offramp_abi::kernel::WarpSize;
use offramp_backend::{self as backend, MemoryKind, TargetRule};
use offramp_ir as ir;
use offramp_ptx::Program;
use parking_lot::Mutex;

use super::device_launches::Launcher;
use super::regions::Origin;
use super::release::Resource;
use super::{Context, Extensions, Kernel, Region, host_calls};
use crate::error::Cause;
use crate::{Result, names};

/// Linked PTX on a device. It is unloaded once it is dropped and its queued work is complete.
pub struct Module {
    /// Taken only when dropped.
    loaded: Option<Box<dyn backend::Module>>,
    program: Arc<Program>,
    variables: Vec<Region>,
    /// The newest that any of its files was compiled for, such as 80.
    pub target: Option<u32>,
    /// Whether its managed variables are copies, since its back end could not share its twin's.
    pub has_managed_copies: bool,
    pub(super) calls_host: bool,
    pub(super) launcher: Option<Launcher>,
    /// Whether its client, if it has one, knows where the server is.
    is_connected: AtomicBool,
    connecting: Mutex<()>,
    /// What the modules above the core keep for it.
    pub extensions: Extensions,
    context: Arc<Context>,
}

impl Module {
    /// Links and loads `units`, with the host-call client if they may need it.
    pub fn load(context: &Arc<Context>, units: &[Unit]) -> Result<Arc<Self>> {
        Self::load_twin(context, units, None)
    }

    /// As [`Module::load`], for PTX that the program hands over. No build has checked it, so this
    /// refuses what a card's driver would.
    pub fn load_given(context: &Arc<Context>, units: &[Unit]) -> Result<Arc<Self>> {
        Self::load_observed(context, units, None, true)
    }

    /// As [`Module::load`]. If `twin` is the same PTX on another device, the two have the same
    /// managed variables, where their back end can share them.
    pub fn load_twin(
        context: &Arc<Context>,
        units: &[Unit],
        twin: Option<&Self>,
    ) -> Result<Arc<Self>> {
        Self::load_observed(context, units, twin, false)
    }

    fn load_observed(
        context: &Arc<Context>,
        units: &[Unit],
        twin: Option<&Self>,
        is_given: bool,
    ) -> Result<Arc<Self>> {
        context.check()?;
        let start = Instant::now();
        let module = Self::link_and_load(context, units, twin, is_given);
        context.observers.iter().for_each(|observer| observer.loaded(start.elapsed()));
        module
    }

    fn link_and_load(
        context: &Arc<Context>,
        units: &[Unit],
        twin: Option<&Self>,
        is_given: bool,
    ) -> Result<Arc<Self>> {
        let target =
            units.iter().filter_map(|unit| offramp_ptx::image::target_of(&unit.text)).max();
        let client = host_calls::client_for(units);
        let calls_host = client.is_some();
        let units = &Vec::from_iter(units.iter().cloned().chain(client));
        let texts = units.iter().map(|unit| (unit.name.as_str(), &*unit.text));
        let program = Program::link(texts).map_err(|error| Cause::InvalidPtx.because(error))?;
        check_legality(context, &program, is_given)?;
        keep_for_inspection(&program);
        let program = Arc::new(program);
        let loaded = match twin {
            Some(twin) => context.backend.load_twin(units, &program, twin.loaded()),
            None => context.backend.load(units, &program),
        }?;
        let locate = |(index, variable): (usize, &offramp_ptx::Variable)| {
            let kind = if variable.managed { MemoryKind::Managed } else { MemoryKind::Device };
            let address = loaded.variable_address(index)?;
            let bytes = if address == 0 { 0 } else { variable.size as usize };
            Ok(Region::new(address, bytes, kind, Origin::Variable))
        };
        let variables: Vec<Region> =
            program.variables().iter().enumerate().map(locate).collect::<Result<_>>()?;
        variables.iter().for_each(|&region| context.regions.insert(region));
        let mut managed = variables.iter().filter(|region| region.kind == MemoryKind::Managed);
        let has_managed_copies =
            twin.is_some_and(|twin| managed.any(|it| !twin.variables.contains(it)));
        let gives_orders = calls_host.then(|| program.uses_of_device_runtime(units.len() - 1));
        Ok(Arc::new(Self {
            launcher: gives_orders.filter(|it| it.contains(&true)).map(Launcher::new),
            loaded: Some(loaded),
            program,
            variables,
            target,
            has_managed_copies,
            calls_host,
            is_connected: AtomicBool::new(!calls_host),
            connecting: Mutex::default(),
            extensions: Extensions::default(),
            context: context.clone(),
        }))
    }

    /// Readies it for a launch. Loading leaves this out, so that it starts no thread.
    #[inline]
    pub fn connect(&self) -> Result<()> {
        if self.is_connected.load(Acquire) { Ok(()) } else { self.connect_client() }
    }

    #[cold]
    fn connect_client(&self) -> Result<()> {
        // A second write of the link would race with the first thread's kernel.
        let _lock = self.connecting.lock();
        let link = self.variable(offramp_rpc::LINK_VARIABLE);
        if let Some(link) = link.filter(|link| link.bytes == size_of::<u64>())
            && !self.is_connected.load(Acquire)
        {
            self.context.connect_client(link.address)?;
        }
        self.is_connected.store(true, Release);
        Ok(())
    }

    /// Its kernels and variables.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The kernel at this position in the program.
    ///
    /// # Panics
    /// If there is none.
    pub fn kernel(self: &Arc<Self>, index: usize) -> Kernel {
        Kernel::new(self.clone(), index)
    }

    /// The variable with this name in the PTX.
    pub fn variable(&self, name: &str) -> Option<Region> {
        let index = self.program.variables().iter().position(|variable| variable.name == name)?;
        Some(self.variables[index])
    }

    /// Fails if the variable at this position is the copy of a managed one, or starts with the
    /// address of one.
    pub fn check_variable_is_shared(&self, index: usize) -> Result<()> {
        let variables = self.program.variables();
        let mut pending = Vec::from_iter(self.has_managed_copies.then_some(index));
        let mut seen = BTreeSet::new();
        while let Some(index) = pending.pop() {
            let variable = &variables[index];
            if variable.managed {
                return Err(Cause::UnsharedVariable.because(format!(
                    "the `__managed__` variable `{}` is another GPU's, and offramp cannot share it; \
                     use memory from `cudaMallocManaged`",
                    names::readable(&variable.name)
                )));
            } else if seen.insert(index) {
                pending.extend(variable.relocations.iter().map(|it| it.variable as usize));
            }
        }
        Ok(())
    }

    /// As [`Module::check_variable_is_shared`], for each variable that a kernel can reach.
    pub fn check_kernel_shares_variables(&self, kernel: usize) -> Result<()> {
        if !self.has_managed_copies {
            return Ok(());
        }
        let Ok(code) = self.program.translate(kernel) else {
            // A driver may run what offramp cannot read, and that may use any of them.
            return (0..self.variables.len()).try_for_each(|it| self.check_variable_is_shared(it));
        };
        code.functions.values().flat_map(ir::Function::insts).try_for_each(|inst| match inst.op {
            ir::Op::VariableAddress(index) => self.check_variable_is_shared(index as usize),
            _ => Ok(()),
        })
    }

    /// The size of its variables in constant memory.
    pub fn constant_bytes(&self) -> usize {
        let variables = self.program.variables().iter();
        let constants = variables.filter(|variable| variable.space == ir::Space::Const);
        constants.map(|variable| variable.size as usize).sum()
    }

    pub(super) fn context(&self) -> &Arc<Context> {
        &self.context
    }

    /// What the back end has made of it.
    pub fn loaded(&self) -> &dyn backend::Module {
        self.loaded.as_deref().expect("a module is loaded until it is dropped")
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        self.variables.iter().for_each(|&region| self.context.regions.remove(region));
        self.launcher.iter_mut().for_each(|it| it.release(&self.context));
        if let Some(loaded) = self.loaded.take() {
            self.context.release(Resource::Module(loaded), self.context.all_work());
        }
    }
}

fn has_wide_warps(program: &Program) -> bool {
    program.kernels().iter().any(|kernel| kernel.warp == WarpSize::Wide)
}

fn check_legality(context: &Context, program: &Program, is_given: bool) -> Result<()> {
    if has_wide_warps(program) && !context.properties().runs_wide_warps {
        return Err(Cause::NoMachineCode.because(format!(
            "the program was built for wavefronts of 64 lanes, and {} has warps of 32; build it \
             with no --offload-arch or for gfx1100, or set OFFRAMP_DEVICE=cpu",
            context.properties().name
        )));
    }
    let rule = context.backend.target_rule();
    if is_given && rule != TargetRule::ByDriver {
        program.check_version().map_err(|error| Cause::PtxVersion.because(error))?;
        program.check_as_driver().map_err(|error| Cause::InvalidPtx.because(error))?;
    }
    // Another compiler may have linked the program.
    program.check_linked_memory().map_err(|error| Cause::InvalidPtx.because(error))?;
    if rule == TargetRule::AllMustFit || (is_given && rule == TargetRule::GivenMustFit) {
        let capability = offramp_ptx::image::target_for(context.properties().compute_capability);
        let (capability, cause) = match is_given {
            true => (capability, Cause::InvalidPtx),
            // A build rounds older targets up to this one.
            false => (capability.max(70), Cause::NewerTarget),
        };
        program.check_targets(capability).map_err(|error| {
            cause.because(format!("{error}; OFFRAMP_COMPUTE_CAPABILITY sets the CPU's"))
        })?;
    }
    Ok(())
}

/// Writes the PTX that a GPU's driver is given, if a developer of offramp asks for it.
fn keep_for_inspection(program: &Program) {
    static KEPT: AtomicU32 = AtomicU32::new(0);
    let Some(folder) = std::env::var_os("OFFRAMP_INTERNAL_KEEP_PTX") else { return };
    if has_wide_warps(program) {
        return;
    }
    let name = format!("{}-{}.ptx", std::process::id(), KEPT.fetch_add(1, Relaxed));
    let text = program.merged().map_or_else(|error| error.to_string(), |merged| merged.text);
    if let Err(error) = std::fs::write(Path::new(&folder).join(name), text) {
        offramp_os::warn(&format!("warning: cannot keep the PTX: {error}"));
    }
}
