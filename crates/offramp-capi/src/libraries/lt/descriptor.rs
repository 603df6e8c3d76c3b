//! Descriptors: numbers by attribute.

use std::ffi::c_int;
use std::sync::Arc;

use offramp_process::handles::{Handles, fresh};
use offramp_runtime::{Address, Cause};
use parking_lot::Mutex;

use crate::entry::Out;
use crate::libraries::entry::{Error, Result, require};

/// The attributes of a descriptor, each extended to 64 bits by its sign.
#[derive(Clone, Copy)]
pub struct Values([i64; 27]);

/// One kind of descriptor.
pub struct Descriptors {
    all: Handles<Mutex<Values>>,
    /// By attribute, its size or else zero, and its default.
    attributes: &'static [(u8, i64)],
}

const INT: (u8, i64) = (4, 0);
const LONG: (u8, i64) = (8, 0);
const NONE: (u8, i64) = (0, 0);
/// A type that follows from the matrices' unless it is set.
const IMPLIED: (u8, i64) = (4, -1);

#[rustfmt::skip]
pub static OPERATIONS: Descriptors = Descriptors::new(&[
    INT, INT, INT, INT, INT, INT, (4, 2), (4, 1), LONG, NONE, LONG, LONG, LONG, LONG, LONG, INT, NONE,
    LONG, LONG, LONG, LONG, LONG, IMPLIED, LONG, LONG, (1, 0), IMPLIED,
]);
pub static LAYOUTS: Descriptors =
    Descriptors::new(&[INT, INT, LONG, LONG, LONG, (4, 1), LONG, LONG]);
#[rustfmt::skip]
pub static PREFERENCES: Descriptors = Descriptors::new(&[
    INT, LONG, NONE, (4, 7), NONE, (4, 256), (4, 256), (4, 256), (4, 256), INT, NONE, NONE, (8, -1),
]);

impl Values {
    pub fn get(&self, attribute: c_int) -> i64 {
        self.0[attribute as usize]
    }
}

impl Descriptors {
    const fn new(attributes: &'static [(u8, i64)]) -> Self {
        Self { all: Handles::new("descriptor", Cause::InvalidHandle), attributes }
    }

    /// Starts a descriptor, whose handle may be the address of the program's own room for it.
    pub fn start(&self, handle: usize, given: &[(c_int, i64)]) -> Result {
        let mut values =
            Values(std::array::from_fn(|at| self.attributes.get(at).map_or(0, |it| it.1)));
        given.iter().for_each(|&(attribute, value)| values.0[attribute as usize] = value);
        require(handle != 0).map(|()| _ = self.all.insert_as(handle, Arc::new(Mutex::new(values))))
    }

    pub fn create(place: Out<usize>, start: impl FnOnce(usize) -> Result) -> Result {
        let handle = fresh();
        place.set(0)?;
        start(handle).map(|()| place.offer(handle))
    }

    pub fn destroy(&self, handle: usize) -> Result {
        if handle == 0 { Ok(()) } else { self.all.remove(handle).map_err(|_| Error::Invalid) }
    }

    fn find(&self, handle: usize) -> Result<Arc<Mutex<Values>>> {
        self.all.get(handle).map_err(|_| Error::Invalid)
    }

    pub fn values(&self, handle: usize) -> Result<Values> {
        Ok(*self.find(handle)?.lock())
    }

    fn bytes(&self, attribute: c_int) -> Result<usize> {
        self.attributes
            .get(attribute as usize)
            .map(|it| it.0.into())
            .filter(|&it| it > 0)
            .ok_or(Error::Invalid)
    }

    /// # Safety
    /// `buffer` is null, or has so many bytes.
    pub unsafe fn set(
        &self,
        handle: usize,
        attribute: c_int,
        buffer: Address,
        bytes: usize,
    ) -> Result {
        require(buffer != 0 && bytes == self.bytes(attribute)?)?;
        let (mut value, unused) = ([0; 8], 64 - 8 * bytes);
        // SAFETY: no attribute has more than eight bytes, and the caller vouches for these.
        unsafe {
            value.as_mut_ptr().copy_from(std::ptr::with_exposed_provenance(buffer as usize), bytes)
        };
        self.find(handle)?.lock().0[attribute as usize] =
            i64::from_le_bytes(value) << unused >> unused;
        Ok(())
    }

    /// With no bytes, it asks how many there are.
    ///
    /// # Safety
    /// `buffer` is null, or has room for so many bytes.
    pub unsafe fn get(
        &self,
        handle: usize,
        attribute: c_int,
        buffer: Address,
        bytes: usize,
        written: Out<usize>,
    ) -> Result {
        let (own, value) =
            (self.bytes(attribute)?, self.values(handle)?.get(attribute).to_le_bytes());
        require(if bytes == 0 { !written.is_null() } else { buffer != 0 && bytes == own })?;
        if bytes > 0 {
            // SAFETY: as in `set`.
            unsafe {
                value
                    .as_ptr()
                    .copy_to(std::ptr::with_exposed_provenance_mut(buffer as usize), bytes)
            };
        }
        written.offer(own);
        Ok(())
    }
}
