//! Virtual memory management, and what processes share.

use std::ffi::{c_int, c_uint, c_ulonglong};
use std::os::fd::{BorrowedFd, IntoRawFd};
use std::sync::Arc;

use offramp_process::{contexts, devices, mappings};
use offramp_runtime::mapping::Access;
use offramp_runtime::{AddressRange, Context, Pages};

use crate::entry::{In, Out, require};
use crate::errors::Result;
use crate::types::driver::*;

fn device_at(location: CUmemLocation) -> Result<Arc<Context>> {
    if location.r#type.is_named() && location.r#type.0 > CU_MEM_LOCATION_TYPE_DEVICE.0 {
        return Err(cudaErrorNotSupported.into());
    }
    Ok(location.device()?.context.clone())
}

/// Reserving and importing need no context, so any device will do.
fn some_device() -> Result<Arc<Context>> {
    let open = match contexts::check_current() {
        Ok(()) => contexts::current_device()?,
        Err(_) => devices::numbered(0)?,
    };
    Ok(open.context.clone())
}

fn check_is_descriptor(sort: CUmemAllocationHandleType) -> Result {
    require(sort.is_named() && sort != CU_MEM_HANDLE_TYPE_NONE)?;
    if sort == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR {
        Ok(())
    } else {
        Err(cudaErrorNotSupported.into())
    }
}

driver_calls! {
    once_initialised {
        fn cuMemGetAllocationGranularity(
            bytes: Out<usize>, properties: In<CUmemAllocationProp>, option: CUmemAllocationGranularity_flags,
        ) {
            require(option.is_named())?;
            bytes.set(device_at(properties.get()?.location)?.granularity()?)
        }

        /// The address that it asks for is only a hint, which is not taken.
        fn cuMemAddressReserve(
            pointer: Out<CUdeviceptr>, bytes: usize, align: usize, _hint: CUdeviceptr, flags: c_ulonglong,
        ) {
            require(flags == 0)?;
            pointer.set_with(|| Ok(mappings::keep_range(AddressRange::new(&some_device()?, bytes, align)?)))
        }

        fn cuMemAddressFree(pointer: CUdeviceptr, bytes: usize) {
            Ok(mappings::free_range(pointer, bytes)?)
        }

        /// Compression is only a hint, which is not taken.
        fn cuMemCreate(
            handle: Out<CUmemGenericAllocationHandle>, bytes: usize, properties: In<CUmemAllocationProp>,
            flags: c_ulonglong,
        ) {
            let properties = properties.get()?;
            require(flags == 0 && properties.r#type == CU_MEM_ALLOCATION_TYPE_PINNED)?;
            let is_exportable = properties.requestedHandleTypes != CU_MEM_HANDLE_TYPE_NONE;
            is_exportable.then(|| check_is_descriptor(properties.requestedHandleTypes)).transpose()?;
            let device = device_at(properties.location)?;
            handle.set_with(|| Ok(mappings::retain(Arc::new(Pages::new(&device, bytes, is_exportable)?))))
        }

        fn cuMemRelease(handle: CUmemGenericAllocationHandle) {
            Ok(mappings::release(handle)?)
        }

        fn cuMemRetainAllocationHandle(handle: Out<CUmemGenericAllocationHandle>, pointer: Pointer) {
            handle.set_with(|| Ok(mappings::retain(mappings::range_at(pointer)?.pages_at(pointer)?)))
        }

        fn cuMemGetAllocationPropertiesFromHandle(
            properties: Out<CUmemAllocationProp>, handle: CUmemGenericAllocationHandle,
        ) {
            let pages = mappings::pages(handle)?;
            let id = pages.context().device_runtime.number.load(std::sync::atomic::Ordering::Relaxed);
            properties.set(CUmemAllocationProp {
                r#type: CU_MEM_ALLOCATION_TYPE_PINNED,
                requestedHandleTypes: cudaMemAllocationHandleType(pages.is_exportable.into()),
                location: CUmemLocation { r#type: CU_MEM_LOCATION_TYPE_DEVICE, id },
                ..CUmemAllocationProp::default()
            })
        }

        fn cuMemMap(
            pointer: CUdeviceptr, bytes: usize, offset: usize, handle: CUmemGenericAllocationHandle,
            flags: c_ulonglong,
        ) {
            require(flags == 0 && offset == 0)?;
            Ok(mappings::range_at(pointer)?.map(pointer, bytes, &mappings::pages(handle)?)?)
        }

        fn cuMemUnmap(pointer: CUdeviceptr, bytes: usize) {
            Ok(mappings::range_at(pointer)?.unmap(pointer, bytes)?)
        }

        fn cuMemSetAccess(pointer: CUdeviceptr, bytes: usize, access: In<CUmemAccessDesc>, count: usize) {
            require(count > 0)?;
            let range = mappings::range_at(pointer)?;
            let wishes = access.list(count, |it| {
                let access = [Access::None, Access::Read, Access::ReadWrite].into_iter().find(|&access| access as c_int == it.flags.0);
                Ok((device_at(it.location)?, access.ok_or(cudaErrorInvalidValue)?))
            })?;
            wishes.iter().try_for_each(|(device, access)| Ok(range.set_access(pointer, bytes, device, *access)?))
        }

        fn cuMemGetAccess(flags: Out<c_ulonglong>, location: In<CUmemLocation>, pointer: CUdeviceptr) {
            flags.set(mappings::range_at(pointer)?.access(pointer, &device_at(location.get()?)?)? as c_ulonglong)
        }

        fn cuMemExportToShareableHandle(
            descriptor: Out<()>, handle: CUmemGenericAllocationHandle, sort: CUmemAllocationHandleType,
            flags: c_ulonglong,
        ) {
            require(flags == 0).and(check_is_descriptor(sort))?;
            descriptor.cast().set_with(|| Ok(mappings::pages(handle)?.export()?.into_raw_fd()))
        }

        fn cuMemImportFromShareableHandle(
            handle: Out<CUmemGenericAllocationHandle>, descriptor: Pointer, sort: CUmemAllocationHandleType,
        ) {
            check_is_descriptor(sort)?;
            let descriptor = c_int::try_from(descriptor).map_err(|_| cudaErrorInvalidValue)?;
            // SAFETY: it is not negative, and is only duplicated, which fails if it is not open.
            let file = unsafe { BorrowedFd::borrow_raw(descriptor) };
            handle.set_with(|| Ok(mappings::retain(Arc::new(Pages::import(&some_device()?, file)?))))
        }
    }

    in_context {
        fn cuIpcGetMemHandle(handle: Out<CUipcMemHandle>, pointer: CUdeviceptr) = ipc::cudaIpcGetMemHandle;
        fn cuIpcOpenMemHandle + _v2 (pointer: Out<CUdeviceptr>, handle: CUipcMemHandle, flags: c_uint)
            = ipc::cudaIpcOpenMemHandle;
        fn cuIpcCloseMemHandle(pointer: CUdeviceptr) = ipc::cudaIpcCloseMemHandle;
        fn cuIpcGetEventHandle(handle: Out<CUipcEventHandle>, event: CUevent) = ipc::cudaIpcGetEventHandle;
        fn cuIpcOpenEventHandle(event: Out<CUevent>, handle: CUipcEventHandle) = ipc::cudaIpcOpenEventHandle;
    }
}
