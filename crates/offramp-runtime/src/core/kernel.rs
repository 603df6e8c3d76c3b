//! Kernels: the shapes that they allow, their occupancy, and launching them.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use offramp_abi::kernel::WarpSize;
use offramp_backend::{Address, KernelResources, KernelSetting, Launch, Properties, Queue};
use offramp_ptx::Parameter;
use smallvec::{SmallVec, smallvec};

use super::device_launches::Launcher;
use super::{Context, Extensions, Module, Operation, Stream, Work};
use crate::error::Cause;
use crate::{Result, Shape, names};

/// Threads in a warp.
pub const WARP_SIZE: u32 = offramp_abi::kernel::WARP_SIZE as u32;
/// The shared memory that a block has without asking, on the GPUs whose wavefronts have 64 lanes.
pub const WAVEFRONT_SHARED_BYTES: u32 = 64 << 10;

/// A launch's arguments, each at its parameter's offset.
pub type PackedArguments = SmallVec<[u8; 256]>;

/// Which of a launch's blocks must be running at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Residency {
    /// As many or as few as the device likes.
    Any,
    /// All, so that the grid can synchronise.
    Cooperative,
}

/// One of a module's kernels. A clone is the same kernel, with the same settings.
#[derive(Clone)]
pub struct Kernel {
    module: Arc<Module>,
    index: usize,
    settings: Arc<Settings>,
}

struct Settings {
    allowed_dynamic_shared_bytes: AtomicUsize,
    handle: OnceLock<u64>,
    extensions: Extensions,
}

/// A launch that has been checked, and is kept in a graph.
pub struct KernelNode {
    kernel: Kernel,
    shape: Shape,
    arguments: PackedArguments,
    residency: Residency,
    argument_addresses: OnceLock<Box<[Address]>>,
}

impl Kernel {
    pub(super) fn new(module: Arc<Module>, index: usize) -> Self {
        let declared = module.program().kernels()[index].shared_bytes;
        let allowed = match module.program().kernels()[index].warp {
            WarpSize::Narrow => module.context().properties().shared_bytes_per_block,
            WarpSize::Wide => WAVEFRONT_SHARED_BYTES,
        };
        let allowed = allowed.saturating_sub(declared);
        let allowed_dynamic_shared_bytes = AtomicUsize::new(allowed as usize);
        let settings = Settings {
            allowed_dynamic_shared_bytes,
            handle: OnceLock::new(),
            extensions: Extensions::default(),
        };
        Self { module, index, settings: Arc::new(settings) }
    }

    /// A place for what an interface calls it, since a graph is asked for that.
    pub fn handle(&self) -> &OnceLock<u64> {
        &self.settings.handle
    }

    /// The module that has it.
    pub fn module(&self) -> &Module {
        &self.module
    }

    pub(super) fn module_handle(&self) -> &Arc<Module> {
        &self.module
    }

    /// What it needs, if it can launch kernels itself.
    #[inline]
    pub(super) fn launcher(&self) -> Option<&Launcher> {
        self.module.launcher.as_ref().filter(|it| it.gives_orders[self.index])
    }

    /// What the PTX says about it.
    pub fn signature(&self) -> &offramp_ptx::KernelSignature {
        &self.module.program().kernels()[self.index]
    }

    /// Its position among its module's kernels.
    pub(crate) fn index(&self) -> usize {
        self.index
    }

    /// The device that it is on.
    pub fn context(&self) -> &Arc<Context> {
        self.module.context()
    }

    /// What the modules above the core keep for it.
    pub fn extensions(&self) -> &Extensions {
        &self.settings.extensions
    }

    /// Its name, as a C++ programmer would write it.
    pub fn readable_name(&self) -> String {
        names::readable(&self.signature().name)
    }

    /// Those of its device.
    pub fn properties(&self) -> &Properties {
        self.context().properties()
    }

    /// The most threads in one of its blocks.
    pub fn most_threads(&self) -> u32 {
        let signature = self.signature();
        let declared = signature.required_threads.or(signature.max_threads).map_or(u64::MAX, count);
        let of_device = self.properties().max_threads_per_block;
        declared.min(self.module.loaded().most_threads(self.index).unwrap_or(of_device).into())
            as u32
    }

    /// The dynamic shared memory that a launch may ask for now.
    pub fn allowed_dynamic_shared_bytes(&self) -> usize {
        self.settings.allowed_dynamic_shared_bytes.load(Relaxed)
    }

    /// The most that [`Kernel::allow_dynamic_shared_bytes`] accepts.
    pub fn most_dynamic_shared_bytes(&self) -> usize {
        let declared = self.signature().shared_bytes;
        self.properties().max_shared_bytes_per_block.saturating_sub(declared) as usize
    }

    /// Sets how much dynamic shared memory a launch may ask for.
    pub fn allow_dynamic_shared_bytes(&self, bytes: usize) -> Result<()> {
        self.check_shared(bytes, self.most_dynamic_shared_bytes())?;
        self.configure(KernelSetting::DynamicSharedBytes(bytes as u32))?;
        self.settings.allowed_dynamic_shared_bytes.store(bytes, Relaxed);
        self.module
            .launcher
            .as_ref()
            .inspect(|it| _ = it.shared_bytes.lock().insert(self.index, bytes));
        Ok(())
    }

    /// Tells a GPU's driver.
    pub fn configure(&self, setting: KernelSetting) -> Result<()> {
        Ok(self.module.loaded().configure(self.index, setting)?)
    }

    /// What its machine code needs on a GPU.
    pub fn resources(&self) -> Option<KernelResources> {
        self.module.loaded().resources(self.index)
    }

    /// How many blocks of this size can be resident on one multiprocessor.
    pub fn occupancy(&self, threads: u32, dynamic_shared_bytes: usize) -> u32 {
        if !(1..=self.most_threads()).contains(&threads)
            || dynamic_shared_bytes > self.allowed_dynamic_shared_bytes()
        {
            return 0;
        }
        if let Some(blocks) =
            self.module.loaded().occupancy(self.index, threads, dynamic_shared_bytes)
        {
            return blocks;
        }
        let limits = self.properties();
        let shared = self.signature().shared_bytes.saturating_add(dynamic_shared_bytes as u32);
        let by_shared = limits
            .shared_bytes_per_multiprocessor
            .checked_div(shared + limits.reserved_shared_bytes());
        let by_threads = limits.max_threads_per_multiprocessor
            / threads.next_multiple_of(self.signature().warp.lanes() as u32);
        limits.max_blocks_per_multiprocessor.min(by_threads).min(by_shared.unwrap_or(u32::MAX))
    }

    /// The most dynamic shared memory with which [`Kernel::occupancy`] reaches `blocks`, if any.
    pub fn spare_shared_bytes(&self, blocks: u32, threads: u32) -> Option<usize> {
        let each = self.properties().shared_bytes_per_multiprocessor.checked_div(blocks)?;
        let spare = each.checked_sub(
            self.signature().shared_bytes + self.properties().reserved_shared_bytes(),
        )? as usize;
        let spare = spare.min(self.allowed_dynamic_shared_bytes());
        (self.occupancy(threads, spare) >= blocks).then_some(spare)
    }

    /// Lays out the arguments, given the bytes for each parameter by position.
    ///
    /// # Panics
    /// If there are more or fewer bytes than the parameter has.
    pub fn pack<'a, E>(
        &self,
        mut argument: impl FnMut(usize, &Parameter) -> Result<&'a [u8], E>,
    ) -> Result<PackedArguments, E> {
        let signature = self.signature();
        let mut packed: PackedArguments = smallvec![0; signature.parameter_bytes as usize];
        for (index, parameter) in signature.parameters.iter().enumerate() {
            let place = &mut packed[parameter.offset as usize..][..parameter.size as usize];
            place.copy_from_slice(argument(index, parameter)?);
        }
        Ok(packed)
    }

    #[inline]
    fn get_ready(&self, arguments: &[u8]) -> Result<()> {
        self.context().observers.iter().try_for_each(|it| it.check_launch(self, arguments))?;
        self.module.connect()
    }

    #[inline]
    fn launch<'a>(&'a self, shape: Shape, arguments: &'a [u8], residency: Residency) -> Launch<'a> {
        Launch {
            module: self.module.loaded(),
            kernel: self.index,
            grid: shape.grid,
            block: shape.block,
            dynamic_shared_bytes: shape.shared_bytes as u32,
            arguments,
            cooperative: residency == Residency::Cooperative,
        }
    }

    pub(super) fn check_shape(&self, shape: Shape, residency: Residency) -> Result<()> {
        let Shape { grid, block, shared_bytes } = shape;
        let limits = self.properties();
        check_extent("grid", grid, limits.max_grid)?;
        check_extent("block", block, limits.max_block)?;
        let threads = count(block);
        if threads > self.most_threads().into() {
            let too_many_for_any = threads > limits.max_threads_per_block.into();
            let cause = if too_many_for_any { Cause::InvalidShape } else { Cause::KernelLimit };
            let (name, most) = (self.readable_name(), self.most_threads());
            return Err(cause
                .because(format!("a block of `{name}` may have {most} threads, not {threads}")));
        }
        if let Some(required) = self.signature().required_threads.filter(|&only| only != block) {
            let name = self.readable_name();
            return Err(Cause::KernelLimit
                .because(format!("a block of `{name}` must be {required:?}, not {block:?}")));
        }
        self.check_shared(shared_bytes, self.allowed_dynamic_shared_bytes())?;
        let declared = self.signature().shared_bytes;
        if declared > limits.max_shared_bytes_per_block {
            let (name, most) = (self.readable_name(), limits.max_shared_bytes_per_block);
            return Err(Cause::NoMachineCode.because(format!(
                "`{name}` declares {declared} bytes of shared memory, but a block may have {most}"
            )));
        }
        if residency == Residency::Cooperative {
            let each = self.occupancy(threads as u32, shared_bytes);
            let (most, blocks) = (u64::from(each) * u64::from(limits.multiprocessors), count(grid));
            if blocks > most {
                return Err(Cause::CooperativeGridTooLarge
                    .because(format!("{most} blocks can be resident at once, not {blocks}")));
            }
        }
        Ok(())
    }

    fn check_shared(&self, bytes: usize, most: usize) -> Result<()> {
        if bytes <= most {
            return Ok(());
        }
        let name = self.readable_name();
        Err(Cause::KernelLimit.because(format!(
            "`{name}` may have {most} bytes of dynamic shared memory, not {bytes}"
        )))
    }
}

fn count(extent: [u32; 3]) -> u64 {
    extent.into_iter().fold(1, |product, side| product.saturating_mul(side.into()))
}

fn check_extent(what: &str, extent: [u32; 3], most: [u32; 3]) -> Result<()> {
    if extent.into_iter().zip(most).all(|(side, most)| (1..=most).contains(&side)) {
        return Ok(());
    }
    Err(Cause::InvalidShape
        .because(format!("a {what} must be from [1, 1, 1] to {most:?}, not {extent:?}")))
}

impl KernelNode {
    /// Checks a launch. The `arguments` come from this kernel's [`Kernel::pack`].
    pub fn new(
        kernel: &Kernel,
        shape: Shape,
        arguments: &PackedArguments,
        residency: Residency,
    ) -> Result<Arc<Self>> {
        kernel.check_shape(shape, residency)?;
        let (kernel, arguments) = (kernel.clone(), arguments.clone());
        Ok(Arc::new(Self {
            kernel,
            shape,
            arguments,
            residency,
            argument_addresses: OnceLock::new(),
        }))
    }

    pub(super) fn resident_like(self: Arc<Self>, other: &Self) -> Result<Arc<Self>> {
        if self.residency == other.residency {
            return Ok(self);
        }
        Self::new(&self.kernel, self.shape, &self.arguments, other.residency)
    }

    pub(super) fn residency(&self) -> Residency {
        self.residency
    }

    /// What it runs.
    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    /// Its grid, block and shared memory.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Where each argument can be read, for as long as this lives.
    pub fn argument_addresses(self: &Arc<Self>) -> &[Address] {
        self.argument_addresses.get_or_init(|| {
            let start = self.arguments.as_ptr().expose_provenance() as Address;
            let parameters = self.kernel.signature().parameters.iter();
            parameters.map(|parameter| start + Address::from(parameter.offset)).collect()
        })
    }

    /// # Safety
    /// The stream is of the kernel's device, and the kernel is sound to run with these arguments.
    pub(super) unsafe fn submit(&self, stream: &Stream) -> Result<()> {
        // SAFETY: the shape was checked when this was made.
        unsafe { stream.submit_launch(&self.kernel, self.shape, &self.arguments, self.residency) }
    }

    /// Does what must come before [`KernelNode::enqueue`].
    pub(super) fn get_ready(&self) -> Result<()> {
        self.kernel.get_ready(&self.arguments)
    }

    /// # Safety
    /// As for [`KernelNode::submit`], and it is ready.
    pub(super) unsafe fn enqueue(&self, queue: &dyn Queue) -> offramp_backend::Result<()> {
        // SAFETY: as above.
        unsafe { queue.launch(&self.kernel.launch(self.shape, &self.arguments, self.residency)) }
    }
}

impl Stream {
    /// Checks a launch and queues it.
    ///
    /// # Safety
    /// `arguments` come from this kernel's [`Kernel::pack`], and it is sound to run with them.
    pub unsafe fn launch(
        &self,
        kernel: &Kernel,
        shape: Shape,
        arguments: &PackedArguments,
        residency: Residency,
    ) -> Result<()> {
        if !Arc::ptr_eq(self.context(), kernel.context()) {
            let name = kernel.readable_name();
            return Err(Cause::InvalidHandle.because(format!("`{name}` is on another device")));
        }
        if self
            .capture(|| KernelNode::new(kernel, shape, arguments, residency).map(Work::Launch))?
        {
            return Ok(());
        }
        kernel.check_shape(shape, residency)?;
        // SAFETY: the shape was just checked, and the caller vouches for the kernel.
        unsafe { self.submit_launch(kernel, shape, arguments, residency) }
    }

    /// # Safety
    /// As for [`offramp_backend::Queue::launch`].
    unsafe fn submit_launch(
        &self,
        kernel: &Kernel,
        shape: Shape,
        arguments: &[u8],
        residency: Residency,
    ) -> Result<()> {
        // SAFETY: the contract is the same.
        unsafe {
            match kernel.launcher() {
                Some(launcher) => {
                    self.launch_with_children(launcher, kernel, shape, arguments, residency)
                }
                None => self.submit_grid(kernel, shape, arguments, residency),
            }
        }
    }

    /// # Safety
    /// As for [`offramp_backend::Queue::launch`].
    #[inline]
    pub(super) unsafe fn submit_grid(
        &self,
        kernel: &Kernel,
        shape: Shape,
        arguments: &[u8],
        residency: Residency,
    ) -> Result<()> {
        kernel.get_ready(arguments)?;
        let launch = kernel.launch(shape, arguments, residency);
        // SAFETY: the contract is the same.
        let enqueue = |queue: &dyn Queue| unsafe { queue.launch(&launch) };
        let enqueue = self.observed(Operation::Launch(kernel, shape), enqueue);
        self.context().check()?;
        launch.module.resolve(launch.kernel, launch.block)?;
        let submit = || self.submit(enqueue);
        if kernel.module.calls_host { self.context().launch_with_server(submit) } else { submit() }
    }
}
