//! Allocating and freeing, and asking about memory.

use std::ffi::{c_int, c_uint};

use offramp_process::{contexts, devices};
use offramp_runtime::{Context, HOST, Hint, MemoryKind, Migration};

use crate::entry::{Out, require};
use crate::errors::Result;
use crate::mpi;
use crate::types::*;

/// As on a card, so that code which ignores the pitch goes wrong at the same widths.
const PITCH_ALIGNMENT: usize = 512;

/// A program that ignores a failure gets a null pointer, not what its variable held before.
fn allocate(pointer: Out<Pointer>, kind: MemoryKind, bytes: usize, flags: c_uint) -> Result {
    mpi::bind();
    pointer.set(0)?;
    pointer.set(contexts::current_device()?.context.allocate_with_flags(kind, bytes, flags)?)
}

fn pitch_for(width: usize) -> usize {
    width.checked_next_multiple_of(PITCH_ALIGNMENT).unwrap_or(usize::MAX)
}

/// Checks the subject of a hint: managed memory, or any at all if the device shares the host's. A GPU's
/// driver knows whether it does.
fn check_movable(context: &Context, address: Pointer, bytes: usize) -> Result {
    context.check()?;
    require(match context.region_at(address) {
        Some(region) => region.kind == MemoryKind::Managed && region.holds(address, bytes),
        None => {
            address != 0 && (context.properties().shares_host_memory || context.driver().is_some())
        }
    })
}

/// What a GPU's driver calls the host or one of the program's devices.
fn place_of(device: c_int) -> Result<c_int> {
    if device == cudaCpuDeviceId {
        return Ok(HOST);
    }
    Ok(devices::numbered(device)?.context.driver().map_or(HOST, |driver| driver.number()))
}

/// The number by which the older calls name a place.
fn number_of(location: cudaMemLocation) -> Result<c_int> {
    match location.r#type {
        cudaMemLocationTypeDevice => Ok(location.id),
        cudaMemLocationTypeHost
        | cudaMemLocationTypeHostNuma
        | cudaMemLocationTypeHostNumaCurrent => Ok(cudaCpuDeviceId),
        _ => Err(cudaErrorInvalidValue.into()),
    }
}

calls! {
    fn cudaMalloc(pointer: Out<Pointer>, bytes: usize) {
        allocate(pointer, MemoryKind::Device, bytes, 0)
    }

    fn cudaMallocPitch(pointer: Out<Pointer>, pitch: Out<usize>, width: usize, height: usize) {
        pitch.set(pitch_for(width))?;
        allocate(pointer, MemoryKind::Device, pitch_for(width).saturating_mul(height), 0)
    }

    fn cudaMalloc3D(memory: Out<cudaPitchedPtr>, extent: cudaExtent) {
        let (xsize, ysize, pitch) = (extent.width, extent.height, pitch_for(extent.width));
        memory.set(cudaPitchedPtr::default())?;
        let bytes = pitch.saturating_mul(ysize).saturating_mul(extent.depth);
        let ptr = contexts::current_device()?.context.allocate(MemoryKind::Device, bytes)?;
        memory.set(cudaPitchedPtr { ptr, pitch, xsize, ysize })
    }

    fn cudaMallocManaged(pointer: Out<Pointer>, bytes: usize, flags: c_uint = cudaMemAttachGlobal) {
        require(matches!(flags, cudaMemAttachGlobal | cudaMemAttachHost))?;
        allocate(pointer, MemoryKind::Managed, bytes, flags)
    }

    fn cudaMallocHost(pointer: Out<Pointer>, bytes: usize) {
        allocate(pointer, MemoryKind::Pinned, bytes, cudaHostAllocDefault)
    }

    fn cudaHostAlloc(pointer: Out<Pointer>, bytes: usize, flags: c_uint) {
        let known = cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined;
        require(flags & !known == 0)?;
        allocate(pointer, MemoryKind::Pinned, bytes, flags)
    }

    fn cudaHostRegister(pointer: Pointer, bytes: usize, flags: c_uint) {
        let unsupported = cudaHostRegisterIoMemory | cudaHostRegisterReadOnly;
        require(flags & !(cudaHostRegisterPortable | cudaHostRegisterMapped | unsupported) == 0)?;
        if flags & unsupported != 0 {
            return Err(cudaErrorNotSupported.into());
        }
        // SAFETY: the caller keeps the memory until it unregisters it.
        Ok(unsafe { contexts::current_device()?.context.register(pointer, bytes, flags) }?)
    }

    fn cudaHostUnregister(pointer: Pointer) {
        Ok(contexts::current_device()?.context.unregister(pointer)?)
    }

    /// All pinned memory is mapped, whatever was asked.
    fn cudaHostGetFlags(flags: Out<c_uint>, pointer: Pointer) {
        let region = contexts::current_device()?.context.region_at(pointer);
        let pinned = region.filter(|region| region.kind == MemoryKind::Pinned);
        flags.set(pinned.ok_or(cudaErrorInvalidValue)?.flags | cudaHostAllocMapped)
    }

    fn cudaFree(pointer: Pointer) {
        let kinds = [MemoryKind::Device, MemoryKind::Managed];
        let context = &contexts::current_device()?.context;
        if pointer == 0 {
            context.activate()?;
        }
        // SAFETY: the caller gives the memory up.
        Ok(unsafe { context.free(pointer, &kinds) }?)
    }

    fn cudaFreeHost(pointer: Pointer) {
        // SAFETY: the caller gives the memory up.
        Ok(unsafe { contexts::current_device()?.context.free(pointer, &[MemoryKind::Pinned]) }?)
    }

    fn cudaFreeAsync, cudaFreeAsync_ptsz[null](pointer: Pointer, stream: cudaStream_t) {
        // SAFETY: the caller gives the memory up from this point of the stream.
        Ok(unsafe { contexts::stream(stream, null)?.free(pointer) }?)
    }

    fn cudaHostGetDevicePointer(pointer: Out<Pointer>, host: Pointer, flags: c_uint) {
        let region = contexts::current_device()?.context.region_at(host);
        let region = region.filter(|region| flags == 0 && region.kind != MemoryKind::Device);
        pointer.set(region.ok_or(cudaErrorInvalidValue)?.device_address(host))
    }

    fn cudaPointerGetAttributes(attributes: Out<cudaPointerAttributes>, pointer: ConstPointer) {
        let region = contexts::current_device()?.context.region_at(pointer);
        let owner = contexts::owner_of(pointer)?;
        let mapped = region.map_or(0, |region| region.device_address(pointer));
        let (r#type, device, devicePointer, hostPointer) = match region.map(|region| region.kind) {
            None => (cudaMemoryTypeUnregistered, cudaInvalidDeviceId, 0, pointer),
            Some(MemoryKind::Device) => (cudaMemoryTypeDevice, owner, pointer, 0),
            Some(MemoryKind::Pinned) => (cudaMemoryTypeHost, owner, mapped, pointer),
            Some(MemoryKind::Managed) => (cudaMemoryTypeManaged, owner, pointer, pointer),
        };
        attributes.set(cudaPointerAttributes { r#type, device, devicePointer, hostPointer })
    }

    fn cudaMemGetInfo(free_bytes: Out<usize>, total_bytes: Out<usize>) {
        let memory = contexts::current_device()?.context.memory_use()?;
        free_bytes.offer(memory.free as usize);
        total_bytes.offer(memory.total as usize);
        Ok(())
    }

    /// On the CPU managed memory never moves, so advice, prefetches and attachments only check their arguments.
    fn cudaMemAdvise(pointer: ConstPointer, bytes: usize, advice: cudaMemoryAdvise, device: c_int) {
        require(advice.is_named())?;
        let place = match advice {
            cudaMemAdviseSetPreferredLocation
            | cudaMemAdviseSetAccessedBy
            | cudaMemAdviseUnsetAccessedBy => place_of(device)?,
            _ => place_of(contexts::device())?,
        };
        let context = &contexts::current_device()?.context;
        check_movable(context, pointer, bytes)?;
        Ok(context.hint(Hint::Advice { address: pointer, bytes, advice: advice.0, place })?)
    }

    fn cudaMemPrefetchAsync, cudaMemPrefetchAsync_ptsz[null](
        pointer: ConstPointer, bytes: usize, device: c_int, stream: cudaStream_t = 0,
    ) {
        let (place, stream) = (place_of(device)?, contexts::stream(stream, null)?);
        check_movable(stream.context(), pointer, bytes)?;
        Ok(stream.migrate(pointer, bytes, Migration::Prefetch(place))?)
    }

    /// Some advice has no location.
    fn cudaMemAdvise_v2(
        pointer: ConstPointer, bytes: usize, advice: cudaMemoryAdvise, location: cudaMemLocation,
    ) {
        cudaMemAdvise(pointer, bytes, advice, number_of(location).unwrap_or(cudaInvalidDeviceId))
    }

    fn cudaMemPrefetchAsync_v2, cudaMemPrefetchAsync_v2_ptsz[null](
        pointer: ConstPointer, bytes: usize, location: cudaMemLocation, flags: c_uint,
        stream: cudaStream_t = 0,
    ) {
        require(flags == 0)?;
        cudaMemPrefetchAsync(null, pointer, bytes, number_of(location)?, stream)
    }

    /// An allocation is attached as a whole, and no bytes mean all of it.
    fn cudaStreamAttachMemAsync, cudaStreamAttachMemAsync_ptsz[null](
        stream: cudaStream_t, pointer: Pointer, bytes: usize = 0,
        flags: c_uint = cudaMemAttachSingle,
    ) {
        let stream = contexts::stream(stream, null)?;
        require(match flags {
            cudaMemAttachSingle => stream.kind().is_some(),
            _ => matches!(flags, cudaMemAttachGlobal | cudaMemAttachHost),
        })?;
        require(match stream.context().region_at(pointer) {
            Some(region) => bytes == 0 || (region.address, region.bytes) == (pointer, bytes),
            None => bytes > 0,
        })?;
        check_movable(stream.context(), pointer, bytes)?;
        Ok(stream.migrate(pointer, bytes, Migration::Attach(flags))?)
    }

    fn hipMemGetAddressRange(start: Out<Pointer>, bytes: Out<usize>, pointer: Pointer) {
        let region = contexts::current_device()?.context.region_at(pointer).ok_or(cudaErrorSymbolNotFound)?;
        start.offer(region.address);
        bytes.offer(region.bytes);
        Ok(())
    }
}
