//! Allocating and freeing, and asking about memory.

use std::ffi::{c_int, c_uint, c_void};

use offramp::internal::{Address, Context, MemoryKind};

use super::device;
use super::properties::PITCH_ALIGNMENT;
use crate::entry::{Out, require};
use crate::errors::Result;
use crate::session;
use crate::types::*;

/// A program that ignores a failure gets a null pointer, not what its variable held before.
fn allocate(pointer: Out<Address>, kind: MemoryKind, bytes: usize) -> Result {
    pointer.set(0)?;
    pointer.set(session::get()?.context.allocate(kind, bytes)?)
}

/// Checks the subject of a hint: managed memory, or any at all if the device shares the host's.
fn check_movable(context: &Context, address: Address, bytes: usize) -> Result {
    context.check()?;
    require(match context.region_at(address) {
        Some(region) => region.kind == MemoryKind::Managed && region.holds(address, bytes),
        None => address != 0 && context.properties().shares_host_memory,
    })
}

fn check_location(device: c_int) -> Result {
    if device == cudaCpuDeviceId { Ok(()) } else { device::numbered(device).map(drop) }
}

calls! {
    fn cudaMalloc(pointer: Out<Address>, bytes: usize) {
        allocate(pointer, MemoryKind::Device, bytes)
    }

    fn cudaMallocPitch(pointer: Out<Address>, pitch: Out<usize>, width: usize, height: usize) {
        let row = width.checked_next_multiple_of(PITCH_ALIGNMENT).unwrap_or(usize::MAX);
        pitch.set(row)?;
        allocate(pointer, MemoryKind::Device, row.saturating_mul(height))
    }

    fn cudaMallocManaged(pointer: Out<Address>, bytes: usize, flags: c_uint) {
        require(matches!(flags, cudaMemAttachGlobal | cudaMemAttachHost))?;
        allocate(pointer, MemoryKind::Managed, bytes)
    }

    fn cudaMallocHost(pointer: Out<Address>, bytes: usize) {
        allocate(pointer, MemoryKind::Pinned, bytes)
    }

    fn cudaHostAlloc(pointer: Out<Address>, bytes: usize, flags: c_uint) {
        let known = cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined;
        require(flags & !known == 0)?;
        allocate(pointer, MemoryKind::Pinned, bytes)
    }

    /// Memory that exists at once also exists when the stream gets here.
    fn cudaMallocAsync, cudaMallocAsync_ptsz[null](
        pointer: Out<Address>,
        bytes: usize,
        stream: cudaStream_t,
    ) {
        session::stream(stream, null)?;
        allocate(pointer, MemoryKind::Device, bytes)
    }

    fn cudaFree(pointer: Address) {
        let kinds = [MemoryKind::Device, MemoryKind::Managed];
        // SAFETY: the caller gives the memory up.
        Ok(unsafe { session::get()?.context.free(pointer, &kinds) }?)
    }

    fn cudaFreeHost(pointer: Address) {
        // SAFETY: the caller gives the memory up.
        Ok(unsafe { session::get()?.context.free(pointer, &[MemoryKind::Pinned]) }?)
    }

    fn cudaFreeAsync, cudaFreeAsync_ptsz[null](pointer: Address, stream: cudaStream_t) {
        // SAFETY: the caller gives the memory up from this point of the stream.
        Ok(unsafe { session::stream(stream, null)?.free(pointer) }?)
    }

    fn cudaHostGetDevicePointer(pointer: Out<Address>, host: Address, flags: c_uint) {
        let region = session::get()?.context.region_at(host);
        require(flags == 0 && region.is_some_and(|region| region.kind != MemoryKind::Device))?;
        pointer.set(host)
    }

    fn cudaPointerGetAttributes(attributes: Out<cudaPointerAttributes>, pointer: *mut c_void) {
        let region = session::get()?.context.region_at(pointer.addr() as Address);
        let null = std::ptr::null_mut();
        let (r#type, device, devicePointer, hostPointer) = match region.map(|region| region.kind) {
            None => (cudaMemoryTypeUnregistered, cudaInvalidDeviceId, null, pointer),
            Some(MemoryKind::Device) => (cudaMemoryTypeDevice, 0, pointer, null),
            Some(MemoryKind::Pinned) => (cudaMemoryTypeHost, 0, pointer, pointer),
            Some(MemoryKind::Managed) => (cudaMemoryTypeManaged, 0, pointer, pointer),
        };
        let reserved = Default::default();
        attributes.set(cudaPointerAttributes { r#type, device, devicePointer, hostPointer, reserved })
    }

    fn cudaMemGetInfo(free: Out<usize>, total: Out<usize>) {
        let memory = session::get()?.context.memory_use()?;
        for (place, bytes) in [(free, memory.free), (total, memory.total)] {
            if !place.is_null() {
                place.set(bytes as usize)?;
            }
        }
        Ok(())
    }

    /// Managed memory never moves, so this and the next only check their arguments.
    fn cudaMemAdvise(pointer: Address, bytes: usize, advice: cudaMemoryAdvise, device: c_int) {
        require(advice.is_named())?;
        if let cudaMemAdviseSetPreferredLocation
        | cudaMemAdviseSetAccessedBy
        | cudaMemAdviseUnsetAccessedBy = advice
        {
            check_location(device)?;
        }
        check_movable(&session::get()?.context, pointer, bytes)
    }

    fn cudaMemPrefetchAsync, cudaMemPrefetchAsync_ptsz[null](
        pointer: Address,
        bytes: usize,
        device: c_int,
        stream: cudaStream_t,
    ) {
        check_location(device)?;
        check_movable(session::stream(stream, null)?.context(), pointer, bytes)
    }
}
