//! Asking what an address points into.

use std::ffi::c_uint;

use offramp_process::contexts;
use offramp_runtime::{MemoryKind, Region};

use crate::entry::{In, Out, require};
use crate::errors::Result;
use crate::types::driver::*;

/// The value of an attribute, at the width that C expects of it.
enum Value {
    Narrow(c_uint),
    Wide(u64),
}

/// An attribute of an address. Every one is zero outside a region.
fn attribute_of(
    attribute: CUpointer_attribute,
    address: CUdeviceptr,
    region: Option<Region>,
) -> Result<Value> {
    let narrow = |of: &dyn Fn(Region) -> c_uint| Value::Narrow(region.map_or(0, of));
    let wide = |of: &dyn Fn(Region) -> u64| Value::Wide(region.map_or(0, of));
    Ok(match attribute {
        CU_POINTER_ATTRIBUTE_CONTEXT => {
            let owner = contexts::owner_of(address)?;
            wide(&|_| contexts::on(owner) as u64)
        }
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL => Value::Narrow(
            region.map_or(Ok(cudaInvalidDeviceId), |_| contexts::owner_of(address))? as _,
        ),
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE => narrow(&|region| match region.kind {
            MemoryKind::Pinned => CU_MEMORYTYPE_HOST.0 as c_uint,
            MemoryKind::Device | MemoryKind::Managed => CU_MEMORYTYPE_DEVICE.0 as c_uint,
        }),
        CU_POINTER_ATTRIBUTE_DEVICE_POINTER => wide(&|region| region.device_address(address)),
        CU_POINTER_ATTRIBUTE_HOST_POINTER => {
            wide(&|region| if region.kind == MemoryKind::Device { 0 } else { address })
        }
        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR => wide(&|region| region.address),
        CU_POINTER_ATTRIBUTE_RANGE_SIZE => wide(&|region| region.bytes as u64),
        CU_POINTER_ATTRIBUTE_IS_MANAGED => narrow(&|it| (it.kind == MemoryKind::Managed).into()),
        CU_POINTER_ATTRIBUTE_MAPPED => narrow(&|_| 1),
        CU_POINTER_ATTRIBUTE_ACCESS_FLAGS => narrow(&|_| cudaMemAccessFlagsProtReadWrite.0 as _),
        CU_POINTER_ATTRIBUTE_SYNC_MEMOPS
        | CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE
        | CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE => Value::Narrow(0),
        CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES => Value::Wide(0),
        _ => return require(attribute.is_named()).and(Err(cudaErrorNotSupported.into())),
    })
}

impl Value {
    /// # Safety
    /// The place is null, or as wide as the value.
    unsafe fn store(self, place: Out<()>) -> Result {
        // SAFETY: the contract is the same.
        unsafe {
            match self {
                Self::Narrow(value) => place.cast().set(value),
                Self::Wide(value) => place.cast().set(value),
            }
        }
    }
}

driver_calls! {
    on_objects {
        fn cuPointerGetAttribute(
            value: Out<()>, attribute: CUpointer_attribute, pointer: CUdeviceptr,
        ) {
            let region = contexts::current_device()?.context.region_at(pointer).ok_or(cudaErrorInvalidValue)?;
            let is_for_host = attribute == CU_POINTER_ATTRIBUTE_HOST_POINTER;
            require(!is_for_host || region.kind != MemoryKind::Device)?;
            attribute_of(attribute, pointer, Some(region))?.store(value)
        }

        /// Here an unknown address is no error.
        fn cuPointerGetAttributes(
            count: c_uint, attributes: In<CUpointer_attribute>, values: Out<Out<()>>,
            pointer: CUdeviceptr,
        ) {
            let region = contexts::current_device()?.context.region_at(pointer);
            (0..count as usize).try_for_each(|index| {
                let place = values.item(index).get()?;
                attribute_of(attributes.at(index)?, pointer, region)?.store(place)
            })
        }
    }
}
