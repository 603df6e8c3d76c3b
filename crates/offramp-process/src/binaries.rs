//! The device code of the program, and the host addresses that stand for its kernels and variables.
//!
//! Constructors that clang generates register these before `main`. Nothing is parsed or loaded
//! until it is used, apart from modules with `__managed__` variables.
//!
//! The Driver API's modules and libraries are binaries too, whose kernels go by handles in
//! place of addresses. So a kernel from either interface serves both.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::{LazyLock, OnceLock};

use offramp_abi::compile::Unit;
use offramp_ptx::image::{Image, ImageError};
use offramp_runtime::{Address, Cause, Error, Result};
use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use crate::handles;

/// By handle, and so in the order registered. Taken before any lock of what a device has loaded.
pub(crate) static BINARIES: RwLock<BTreeMap<usize, Binary>> = RwLock::new(BTreeMap::new());

/// Each kernel's address, with the handle of a binary that has it. No other lock is taken under this.
static OWNERS: RwLock<BTreeSet<(Address, usize)>> = RwLock::new(BTreeSet::new());

/// Of the embedded images so far, passing over those after 8.9 where there is a choice. 0 if none.
static NEWEST_TARGET: AtomicU32 = AtomicU32::new(0);

/// What one translation unit registered, or all the relocatable ones of a program or library.
pub struct Binary {
    /// Its PTX.
    pub code: Code,
    /// Names in the PTX, by host address.
    pub kernels: FxHashMap<Address, String>,
    /// The first kernel of each name.
    pub kernels_by_name: FxHashMap<String, Address>,
    /// Names in the PTX, by host address.
    pub variables: FxHashMap<Address, String>,
    /// Its `__managed__` variables.
    pub managed: Vec<Managed>,
}

/// Where a binary's PTX is.
pub enum Code {
    /// In the program, readable until it is removed.
    Embedded(std::result::Result<&'static [u8], ImageError>),
    /// The program handed it over. A module ends with its context, and a library has none.
    #[expect(missing_docs, reason = "the comment says it")]
    Given { units: Vec<Unit>, context: Option<usize> },
}

/// A `__managed__` variable.
pub struct Managed {
    /// Host code reaches the variable through this, and passes its value as the symbol.
    pub pointer: &'static AtomicU64,
    /// In the PTX.
    pub name: String,
    /// Its size.
    pub bytes: usize,
}

/// Hears that a file of the program was built for a target, such as 80.
pub fn note_target(target: u32) {
    NEWEST_TARGET.fetch_max(target, Relaxed);
}

/// The AMD GPU with wavefronts of 64 lanes that some file of the program was built for.
pub static WAVEFRONT_TARGET: OnceLock<String> = OnceLock::new();

/// Registers a binary, and returns its handle.
pub fn add(code: Code) -> usize {
    if let Code::Embedded(Ok(image)) = code {
        note_target(Image::newest_target(image, (8, 9)).unwrap_or(0));
    }
    let (kernels, kernels_by_name, variables, managed) = Default::default();
    let handle = handles::fresh();
    BINARIES.write().insert(handle, Binary { code, kernels, kernels_by_name, variables, managed });
    handle
}

/// What `look` makes of a registered binary.
pub fn inspect<T>(handle: usize, look: impl FnOnce(&Binary) -> T) -> Result<T> {
    BINARIES.read().get(&handle).map(look).ok_or_else(unloaded)
}

fn unloaded() -> Error {
    Cause::InvalidHandle.because("the module has been unloaded, or never existed")
}

/// The handle of `image`, if it is registered.
pub fn find(image: &[u8]) -> Option<usize> {
    let is_it = |binary: &Binary| match binary.code {
        Code::Embedded(Ok(own)) => std::ptr::eq(own, image),
        _ => false,
    };
    BINARIES.read().iter().find(|(_, binary)| is_it(binary)).map(|(&handle, _)| handle)
}

/// The newest compute capability that the program was built for, from 7.0 to 8.9. The first answer
/// stands, so that every device, before and after a reset, runs the same code.
pub(crate) fn built_for() -> Option<(u32, u32)> {
    static TARGET: LazyLock<u32> = LazyLock::new(|| NEWEST_TARGET.load(Relaxed));
    let target = Some(*TARGET).filter(|&target| target != 0)?.clamp(70, 89);
    Some((target / 10, target % 10))
}

/// Adds to a registered binary.
pub fn amend(handle: usize, change: impl FnOnce(&mut Binary)) -> Result<()> {
    BINARIES.write().get_mut(&handle).map(change).ok_or_else(unloaded)
}

/// Adds a kernel to a registered binary.
pub fn add_kernel(handle: usize, address: Address, name: String) -> Result<()> {
    amend(handle, |binary| {
        binary.kernels_by_name.entry(name.clone()).or_insert(address);
        binary.kernels.insert(address, name);
        OWNERS.write().insert((address, handle));
    })
}

/// The first binary that has this kernel. Several may, if it is a template's.
pub(crate) fn owner_of(kernel: Address) -> Option<usize> {
    OWNERS.read().range((kernel, 0)..=(kernel, usize::MAX)).next().map(|&(_, handle)| handle)
}

pub(crate) fn take(handle: usize) -> Option<Binary> {
    let mut binaries = BINARIES.write();
    let binary = binaries.remove(&handle)?;
    binary.kernels.keys().for_each(|&kernel| _ = OWNERS.write().remove(&(kernel, handle)));
    Some(binary)
}
