//! Texture and surface references. `offramp/texture_references.h` declares these, since CUDA 12 has none.

use std::ffi::{c_int, c_uint};

use offramp_process::devices::Device;
use offramp_process::textures::Recipe;
use offramp_process::{contexts, references};
use offramp_runtime::textures::{Sampler, Texels};
use offramp_runtime::{ALLOCATION_ALIGNMENT, Address, array_limits};

use super::texture::check_read_mode;
use crate::entry::{In, Out, require};
use crate::errors::Result;
use crate::types::*;

/// `textureReference`.
#[repr(C)]
struct Reference {
    normalizedCoords: c_int,
    filterMode: cudaTextureFilterMode,
    addressMode: [cudaTextureAddressMode; 3],
    format: cudaChannelFormatDesc,
    sRGB: c_int,
    maxAnisotropy: c_uint,
    mipmapFilterMode: cudaTextureFilterMode,
    mipmapLevelBias: f32,
    minMipmapLevelClamp: f32,
    maxMipmapLevelClamp: f32,
    disableTrilinearOptimization: c_int,
    readMode: cudaTextureReadMode,
}

/// # Safety
/// A texture reference is registered at the address.
unsafe fn sampler_at(address: Address) -> Result<Sampler> {
    // SAFETY: the contract is the same.
    let reference =
        unsafe { std::ptr::with_exposed_provenance::<Reference>(address as usize).read() };
    macro_rules! with_same {
        ($($field:ident)*) => { cudaTextureDesc { $($field: reference.$field,)* ..Default::default() } };
    }
    let description = with_same! {
        normalizedCoords filterMode addressMode sRGB maxAnisotropy mipmapFilterMode mipmapLevelBias
        minMipmapLevelClamp maxMipmapLevelClamp disableTrilinearOptimization readMode
    };
    description.sampler()
}

/// Comes before each launch.
#[inline]
pub fn refresh(open: &Device) -> Result {
    // SAFETY: it is asked only about what was bound as a texture, and is still registered.
    Ok(references::refresh(open, |address| unsafe { sampler_at(address) }.ok())?)
}

/// # Safety
/// If a variable is registered at `texture`, it is a texture reference.
unsafe fn bind(texture: Address, texels: Texels<usize>) -> Result {
    let open = contexts::current_device()?;
    open.variable(texture).map_err(|_| cudaErrorInvalidTexture)?;
    // SAFETY: it is registered.
    let recipe = Recipe { texels, sampler: Some(unsafe { sampler_at(texture) }?), view: None };
    check_read_mode(&recipe)?;
    Ok(references::bind(&open, texture, recipe)?)
}

/// Where a texture starts that is to have the byte at `address`. The caller must take the difference.
fn start_for(address: Address, offset: Out<usize>) -> Result<Address> {
    let before = address % ALLOCATION_ALIGNMENT as u64;
    require(before == 0 || !offset.is_null())?;
    offset.offer(before as usize);
    Ok(address - before)
}

calls! {
    /// The size may be overstated.
    fn cudaBindTexture(
        offset: Out<usize>, texture: ConstPointer, pointer: ConstPointer, format: In<cudaChannelFormatDesc>,
        bytes: usize,
    ) {
        let (address, format) = (start_for(pointer, offset)?, format.get()?.format()?);
        let region = contexts::current_device()?.context.region_at(pointer).ok_or(cudaErrorInvalidValue)?;
        let end = pointer.saturating_add(bytes as u64).min(region.address + region.bytes as u64);
        let bytes = ((end - address) as usize).min(array_limits::LINEAR * format.bytes());
        bind(texture, Texels::Linear { address, format, bytes })
    }

    fn cudaBindTexture2D(
        offset: Out<usize>, texture: ConstPointer, pointer: ConstPointer, format: In<cudaChannelFormatDesc>,
        width: usize, height: usize, pitch: usize,
    ) {
        let (address, format) = (start_for(pointer, offset)?, format.get()?.format()?);
        let width = width.saturating_add((pointer - address) as usize / format.bytes());
        bind(texture, Texels::Pitched { address, format, size: [width, height], pitch })
    }

    fn cudaBindTextureToArray(texture: ConstPointer, array: cudaArray_const_t) {
        bind(texture, Texels::Array(array))
    }

    fn cudaBindTextureToMipmappedArray(texture: ConstPointer, array: cudaMipmappedArray_const_t) {
        bind(texture, Texels::Mipmapped(array))
    }

    fn cudaUnbindTexture(texture: ConstPointer) {
        references::unbind(&*contexts::current_device()?, texture);
        Ok(())
    }

    fn cudaBindSurfaceToArray(surface: ConstPointer, array: cudaArray_const_t) {
        let open = contexts::current_device()?;
        open.variable(surface).map_err(|_| cudaErrorInvalidSurface)?;
        Ok(references::bind(&open, surface, Recipe { texels: Texels::Array(array), sampler: None, view: None })?)
    }
}
