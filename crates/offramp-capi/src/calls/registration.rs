//! What the constructors and destructors that clang generates call.
//!
//! They ignore what these return, and pass further arguments that say nothing of use.

use std::ffi::{c_char, c_int, c_void};
use std::sync::atomic::AtomicU64;

use offramp_process::binaries::{Code, Managed};
use offramp_process::{binaries, loading};
use offramp_ptx::image::{HEADER_BYTES, Image, ImageError};
use offramp_runtime::Address;

use crate::entry::In;
use crate::errors::{Result, conclude};
use crate::types::cudaErrorInvalidValue;

pub const WRAPPER_MAGIC: u32 = 0x4662_43b1;

/// The start of what clang puts around an embedded image.
#[repr(C)]
pub struct Wrapper {
    magic: u32,
    version: u32,
    pub image: *const u8,
}

/// A name in the PTX.
type Name = In<c_char>;

/// # Safety
/// As for [`In::text`].
unsafe fn read(name: Name) -> Result<String> {
    // SAFETY: the contract is the same.
    Ok(unsafe { name.text() }?.to_string_lossy().into())
}

impl Wrapper {
    /// # Safety
    /// It is as clang wrote it, and the bytes are used only while its library is loaded.
    unsafe fn image(&self) -> std::result::Result<&'static [u8], ImageError> {
        if self.magic != WRAPPER_MAGIC || self.image.is_null() {
            return Err(ImageError::Foreign);
        }
        // SAFETY: any compiler's image is longer than our header, and ours gives its size.
        unsafe {
            let size = Image::size(std::slice::from_raw_parts(self.image, HEADER_BYTES))?;
            Ok(std::slice::from_raw_parts(self.image, size))
        }
    }
}

/// What a file with no kernel or variable calls in place of the next.
#[unsafe(no_mangle)]
extern "C" fn __offrampBuiltFor(target: u32) {
    binaries::note_target(target);
}

/// An image that cannot be opened is an error only when something in it is used.
#[unsafe(no_mangle)]
unsafe extern "C" fn __cudaRegisterFatBinary(wrapper: Option<&Wrapper>) -> usize {
    let mut handle = 0;
    conclude(|| {
        // SAFETY: the library unregisters the image before it is unloaded.
        let image = wrapper.map_or(Err(ImageError::Foreign), |wrapper| unsafe { wrapper.image() });
        handle = binaries::add(Code::Embedded(image));
        Ok(())
    });
    handle
}

/// Each relocatable file of a program or library calls this with the one section that holds all
/// their images, and so they share a handle. `register` names the file's kernels and variables.
#[unsafe(no_mangle)]
unsafe extern "C" fn __offrampRegisterRelocatable(
    start: *const u8,
    stop: *const u8,
    register: extern "C" fn(usize),
    library: *mut c_void,
) {
    unsafe extern "C" {
        fn __cxa_atexit(run: extern "C" fn(usize), with: usize, library: *mut c_void) -> c_int;
    }
    extern "C" fn unregister(handle: usize) {
        conclude(|| Ok(loading::remove(handle)?));
    }
    conclude(|| {
        // SAFETY: the linker put these around a section, which stays until `unregister` has run.
        let images = unsafe { std::slice::from_raw_parts(start, stop.addr() - start.addr()) };
        let handle = binaries::find(images).unwrap_or_else(|| {
            let handle = binaries::add(Code::Embedded(Ok(images)));
            // SAFETY: `library` is the caller's `__dso_handle`, and we are never unloaded.
            unsafe { __cxa_atexit(unregister, handle, library) };
            handle
        });
        register(handle);
        Ok(loading::place_managed(handle)?)
    });
}

calls! {
    fn __offrampBuiltForWavefronts(target: Name) {
        _ = binaries::WAVEFRONT_TARGET.set(read(target)?);
        Ok(())
    }

    fn __cudaRegisterFunction(handle: usize, stub: Address, _same_name: Name, name: Name) {
        let name = read(name)?;
        Ok(binaries::add_kernel(handle, stub, name)?)
    }

    fn __cudaRegisterVar(handle: usize, shadow: Address, _same_name: Name, name: Name) {
        let name = read(name)?;
        Ok(binaries::amend(handle, |binary| drop(binary.variables.insert(shadow, name)))?)
    }

    fn __cudaRegisterTexture(handle: usize, shadow: Address, same_name: Name, name: Name) {
        __cudaRegisterVar(handle, shadow, same_name, name)
    }

    fn __cudaRegisterSurface(handle: usize, shadow: Address, same_name: Name, name: Name) {
        __cudaRegisterVar(handle, shadow, same_name, name)
    }

    fn __cudaRegisterManagedVar(
        handle: usize, pointer: Option<&'static AtomicU64>, _same_name: Name, name: Name,
        _is_extern: c_int, bytes: usize,
    ) {
        let pointer = pointer.ok_or(cudaErrorInvalidValue)?;
        let managed = Managed { pointer, name: read(name)?, bytes };
        Ok(binaries::amend(handle, |binary| binary.managed.push(managed))?)
    }

    fn __cudaRegisterFatBinaryEnd(handle: usize) {
        Ok(loading::place_managed(handle)?)
    }

    fn __cudaUnregisterFatBinary(handle: usize) {
        Ok(loading::remove(handle)?)
    }
}
