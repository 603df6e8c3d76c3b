//! Modules and libraries. A library is a module that belongs to no context, so one handle is both.

use std::ffi::{CStr, c_char, c_uint};

use offramp_process::binaries::Code;
use offramp_process::{binaries, contexts, devices, loading};
use offramp_runtime::{MemoryKind, Module, Region};

use super::image;
use super::jit::Report;
use crate::entry::{In, Out, require};
use crate::errors::Result;
use crate::types::driver::*;

fn load(report: Report, name: &str, bytes: &[u8], context: Option<CUcontext>) -> Result<CUmodule> {
    report.on(|| {
        let (open, units) = (contexts::peek_device()?, report.units(name, bytes)?);
        let load = if image::is_own(bytes) { Module::load } else { Module::load_given };
        Ok(loading::add_given(&open, load(&open.context, &units)?, units, context)?)
    })
}

/// # Safety
/// As for [`image::at`].
unsafe fn load_data(
    report: Report,
    data: ConstPointer,
    context: Option<CUcontext>,
) -> Result<CUmodule> {
    // SAFETY: the caller passes an image, and the load copies what it needs.
    load(report, image::UNNAMED, unsafe { image::at(data) }?, context)
}

/// # Safety
/// As for [`In::text`].
unsafe fn load_file(
    report: Report,
    path: In<c_char>,
    context: Option<CUcontext>,
) -> Result<CUmodule> {
    // SAFETY: the contract is the same.
    let (name, bytes) = unsafe { image::read(path) }?;
    load(report, &name, &bytes, context)
}

/// Both options of a library are hints.
///
/// # Safety
/// As for [`In::list`].
unsafe fn check_options(options: In<CUlibraryOption>, count: c_uint) -> Result {
    // SAFETY: the contract is the same.
    unsafe { options.list(count as usize, |option| require(option.is_named())) }.map(drop)
}

fn unload(handle: CUmodule, is_library: bool) -> Result {
    let is_that_kind = binaries::inspect(
        handle,
        |binary| matches!(binary.code, Code::Given { context, .. } if context.is_none() == is_library),
    )?;
    if !is_that_kind {
        return Err(cudaErrorNotPermitted.into());
    }
    Ok(loading::remove(handle)?)
}

/// In the order of their definitions.
fn kernels(module: CUmodule) -> Result<Vec<CUfunction>> {
    let mut all = binaries::inspect(module, |it| Vec::from_iter(it.kernels.keys().copied()))?;
    all.sort_unstable();
    Ok(all)
}

fn variable(module: CUmodule, name: &CStr) -> Result<Region> {
    let context = binaries::inspect(module, |binary| match binary.code {
        Code::Given { context, .. } => context,
        _ => None,
    })?;
    // A library is on every device, and a module on that of its context.
    let open = devices::numbered(context.map_or(Ok(contexts::device()), contexts::device_of)?)?;
    let module = binaries::inspect(module, |binary| open.module(module, binary))??;
    module.variable(&name.to_string_lossy()).ok_or(cudaErrorSymbolNotFound.into())
}

fn give(region: Region, address: Out<CUdeviceptr>, bytes: Out<usize>) -> Result {
    address.offer(region.address);
    bytes.offer(region.bytes);
    require(!address.is_null() || !bytes.is_null())
}

driver_calls! {
    in_context {
        fn cuModuleLoad(module: Out<CUmodule>, path: In<c_char>) {
            module.set_with(|| load_file(Report::default(), path, Some(contexts::current())))
        }

        fn cuModuleLoadData(module: Out<CUmodule>, image: ConstPointer) {
            module.set_with(|| load_data(Report::default(), image, Some(contexts::current())))
        }

        fn cuModuleLoadFatBinary(module: Out<CUmodule>, image: ConstPointer) {
            cuModuleLoadData(module, image)
        }

        fn cuModuleLoadDataEx(
            module: Out<CUmodule>, image: ConstPointer, count: c_uint, options: In<CUjit_option>,
            values: Out<Pointer>,
        ) {
            let report = Report::new(count, options, values)?;
            module.set_with(|| load_data(report, image, Some(contexts::current())))
        }
    }

    once_initialised {
        fn cuModuleUnload(module: CUmodule) {
            unload(module, false)
        }

        /// A kernel is compiled at its first launch.
        fn cuModuleGetLoadingMode(mode: Out<CUmoduleLoadingMode>) {
            mode.set(if loading::is_eager() { CU_MODULE_EAGER_LOADING } else { CU_MODULE_LAZY_LOADING })
        }

        fn cuModuleGetFunction(function: Out<CUfunction>, module: CUmodule, name: In<c_char>) {
            let name = name.text()?.to_string_lossy();
            let found = binaries::inspect(module, |it| it.kernels_by_name.get(&*name).copied())?;
            function.set(found.ok_or(cudaErrorSymbolNotFound)?)
        }

        fn cuModuleGetFunctionCount(count: Out<c_uint>, module: CUmodule) {
            count.set(kernels(module)?.len() as c_uint)
        }

        fn cuModuleEnumerateFunctions(functions: Out<CUfunction>, room: c_uint, module: CUmodule) {
            functions.set_list(room as usize, &kernels(module)?);
            require(!functions.is_null())
        }

        fn cuModuleGetGlobal + _v2 (
            address: Out<CUdeviceptr>, bytes: Out<usize>, module: CUmodule, name: In<c_char>,
        ) {
            give(variable(module, name.text()?)?, address, bytes)
        }

        fn cuLibraryLoadData(
            library: Out<CUlibrary>, image: ConstPointer, options: In<CUjit_option>,
            values: Out<Pointer>, count: c_uint, library_options: In<CUlibraryOption>,
            _library_values: Out<Pointer>, library_count: c_uint,
        ) {
            check_options(library_options, library_count)?;
            library.set_with(|| load_data(Report::new(count, options, values)?, image, None))
        }

        fn cuLibraryLoadFromFile(
            library: Out<CUlibrary>, path: In<c_char>, options: In<CUjit_option>,
            values: Out<Pointer>, count: c_uint, library_options: In<CUlibraryOption>,
            _library_values: Out<Pointer>, library_count: c_uint,
        ) {
            check_options(library_options, library_count)?;
            library.set_with(|| load_file(Report::new(count, options, values)?, path, None))
        }

        fn cuLibraryUnload(library: CUlibrary) {
            unload(library, true)
        }

        fn cuLibraryGetModule(module: Out<CUmodule>, library: CUlibrary) {
            module.set(binaries::inspect(library, |_| library)?)
        }

        fn cuLibraryGetKernel(kernel: Out<CUkernel>, library: CUlibrary, name: In<c_char>) {
            cuModuleGetFunction(kernel, library, name)
        }

        fn cuLibraryGetKernelCount(count: Out<c_uint>, library: CUlibrary) {
            cuModuleGetFunctionCount(count, library)
        }

        fn cuLibraryEnumerateKernels(kernels: Out<CUkernel>, room: c_uint, library: CUlibrary) {
            cuModuleEnumerateFunctions(kernels, room, library)
        }

        fn cuLibraryGetGlobal(
            address: Out<CUdeviceptr>, bytes: Out<usize>, library: CUlibrary, name: In<c_char>,
        ) {
            cuModuleGetGlobal(address, bytes, library, name)
        }

        fn cuLibraryGetManaged(
            address: Out<CUdeviceptr>, bytes: Out<usize>, library: CUlibrary, name: In<c_char>,
        ) {
            match variable(library, name.text()?)? {
                found if found.kind == MemoryKind::Managed => give(found, address, bytes),
                _ => Err(cudaErrorSymbolNotFound.into()),
            }
        }
    }
}
