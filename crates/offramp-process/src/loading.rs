//! The program's device code on a device. A binary is loaded there when it is first used.

use std::alloc::Layout;
use std::ffi::CString;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use offramp_abi::compile::Unit;
use offramp_ptx::image::Image;
use offramp_runtime::{Address, Cause, Module, Region, Result, names};

use crate::binaries::{self, BINARIES, Binary, Code, Managed, add};
use crate::devices::{self, Device, RegisteredKernel};
use crate::errors::report_once;
use crate::{exit, handles};

/// `cudaSharedmemCarveoutDefault`.
const NO_CARVEOUT: i32 = -1;

/// Whether the first kernel that a device is asked for loads every binary. A later load may wait for
/// running kernels.
pub fn is_eager() -> bool {
    std::env::var_os("CUDA_MODULE_LOADING").is_some_and(|mode| mode.eq_ignore_ascii_case("EAGER"))
}

/// Registers a `module` of `units` that the program handed over, and gives each of its kernels a handle.
pub fn add_given(
    open: &Device,
    module: Arc<Module>,
    units: Vec<Unit>,
    context: Option<usize>,
) -> Result<usize> {
    let handle = add(Code::Given { units, context });
    open.modules.lock().insert(handle, Ok(module.clone()));
    for kernel in module.program().kernels() {
        binaries::add_kernel(handle, handles::fresh() as Address, kernel.name.clone())?;
    }
    Ok(handle)
}

/// Forgets the modules of a context that has ended.
pub(crate) fn remove_modules_of(ended: usize) -> Result<()> {
    let is_its = |binary: &Binary| match binary.code {
        Code::Given { context, .. } => context == Some(ended),
        Code::Embedded(_) => false,
    };
    let handles: Vec<usize> =
        BINARIES.read().iter().filter_map(|(&handle, it)| is_its(it).then_some(handle)).collect();
    handles.into_iter().try_for_each(remove)
}

/// Forgets a binary that is being unloaded.
pub fn remove(handle: usize) -> Result<()> {
    if exit::is_exiting() {
        // Its pages stay, and other threads and destructors may yet use it.
        return Ok(());
    }
    let open_devices = devices::all_open()?;
    let Some(binary) = binaries::take(handle) else { return Ok(()) };
    for open in open_devices {
        for address in binary.kernels.keys() {
            open.kernels.write().remove(address);
        }
        let module = open.modules.lock().remove(&handle);
        drop(module);
    }
    Ok(())
}

/// Points a binary's `__managed__` variables at the first device's, which this loads.
pub fn place_managed(handle: usize) -> Result<()> {
    let binaries = BINARIES.read();
    let Some(binary) = binaries.get(&handle).filter(|binary| !binary.managed.is_empty()) else {
        return Ok(());
    };
    let module = devices::for_managed_variables().and_then(|it| it.module(handle, binary));
    for Managed { pointer, name, bytes } in &binary.managed {
        let variable = module.as_ref().ok().and_then(|module| module.variable(name));
        pointer.store(variable.map_or_else(|| stand_in(*bytes), |region| region.address), Relaxed);
    }
    module.map(drop)
}

/// As [`place_managed`], for a device that has been reset.
pub(crate) fn place_all_managed() -> Result<()> {
    let handles: Vec<usize> = BINARIES.read().keys().copied().collect();
    handles.into_iter().map(place_managed).fold(Ok(()), Result::and)
}

/// Memory for a variable that has no device, so that the program lives to see the error.
fn stand_in(bytes: usize) -> Address {
    const PAGE: usize = 4096;
    let Ok(layout) = Layout::from_size_align(bytes.max(1), PAGE) else { return 0 };
    // SAFETY: the size is not zero.
    unsafe { std::alloc::alloc_zeroed(layout) }.expose_provenance() as Address
}

impl Binary {
    fn variable_name(&self, symbol: Address) -> Option<&str> {
        let managed =
            || self.managed.iter().find(|managed| managed.pointer.load(Relaxed) == symbol);
        self.variables.get(&symbol).or_else(|| Some(&managed()?.name)).map(String::as_str)
    }

    fn load(&self, open: &Device, twin: Option<&Module>) -> Result<Arc<Module>> {
        let image = match &self.code {
            Code::Embedded(image) => image.clone(),
            Code::Given { units, .. } => {
                return Module::load_twin(&open.context, units, twin);
            }
        };
        let capability = open.context.properties().compute_capability;
        let image = image.and_then(|image| Image::decode(image, capability));
        let image = image.map_err(|error| Cause::InvalidImage.because(error))?;
        Module::load_twin(&open.context, &image.units, twin)
    }
}

impl Device {
    /// The kernel that host code knows by `address`.
    #[inline]
    pub fn kernel(&self, address: Address) -> Result<Arc<RegisteredKernel>> {
        let known = self.kernels.read().get(&address).cloned();
        known.map_or_else(|| self.find_kernel(address), Ok)
    }

    #[cold]
    fn find_kernel(&self, address: Address) -> Result<Arc<RegisteredKernel>> {
        let binaries = BINARIES.read();
        if is_eager() {
            let embedded = binaries.iter().filter(|(_, it)| matches!(it.code, Code::Embedded(_)));
            // One that fails says so when it is used.
            embedded
                .for_each(|(&handle, it)| _ = self.module(handle, it).and_then(|it| it.connect()));
        }
        let (handle, binary, name) = binaries::owner_of(address)
            .and_then(|handle| Some((handle, binaries.get(&handle)?)))
            .and_then(|(handle, binary)| Some((handle, binary, binary.kernels.get(&address)?)))
            .ok_or_else(|| Cause::UnknownKernel.because(format!("{address:#x} is no kernel")))?;
        let module = self.module(handle, binary)?;
        let index = module.program().kernel_named(name).ok_or_else(|| {
            let name = names::readable(name);
            let message = format!("the program has no device code for the kernel `{name}`");
            report_once(&message);
            Cause::UnknownKernel.because(message)
        })?;
        module.check_kernel_shares_variables(index)?;
        let kernel = RegisteredKernel {
            inner: module.kernel(index),
            carveout: NO_CARVEOUT.into(),
            binary: handle,
            name: CString::new(&**name).unwrap_or_default(),
        };
        Ok(self.kernels.write().entry(address).or_insert(Arc::new(kernel)).clone())
    }

    /// The device variable that host code knows by `symbol`.
    pub fn variable(&self, symbol: Address) -> Result<Region> {
        let unknown = || Cause::UnknownSymbol.because(format!("{symbol:#x} is no device variable"));
        let binaries = BINARIES.read();
        let (handle, binary, name) = binaries
            .iter()
            .find_map(|(&handle, binary)| Some((handle, binary, binary.variable_name(symbol)?)))
            .ok_or_else(unknown)?;
        let module = self.module(handle, binary)?;
        let index = module.program().variables().iter().position(|it| it.name == name);
        index.map_or(Ok(()), |index| module.check_variable_is_shared(index))?;
        module.variable(name).ok_or_else(unknown)
    }

    /// A binary, as it is loaded on this device.
    pub fn module(&self, handle: usize, binary: &Binary) -> Result<Arc<Module>> {
        let loaded_on = |open: &Device| open.modules.lock().get(&handle).cloned();
        if let Some(module) = loaded_on(self) {
            return module;
        }
        let original =
            |other: &Arc<Device>| loaded_on(other)?.ok().filter(|it| !it.has_managed_copies);
        let twin = devices::all_open()?.iter().find_map(original);
        let load = || binary.load(self, twin.as_deref());
        let mut modules = self.modules.lock();
        let module = modules.entry(handle).or_insert_with(load).clone();
        // Only bad code is sure to fail again. But the host's managed variables now have stand-ins,
        // which a module that loaded later would not share.
        let may_pass = |error| {
            !matches!(Cause::of(error), Cause::InvalidPtx | Cause::InvalidImage)
                && binary.managed.is_empty()
        };
        if matches!(&module, Err(error) if may_pass(error)) {
            modules.remove(&handle);
        }
        module
    }
}
