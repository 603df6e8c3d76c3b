//! One call's work, on its way to a stream of the CPU device.

use std::sync::Arc;

use offramp_libraries::{Format, Matrix, Scalar, Work};
use offramp_process::contexts;
use offramp_runtime::{Address, MemoryKind, Stream};

use super::entry::{Call, Result, require, unsupported};
use crate::types::{cudaStream_t, cudaStreamLegacy};

pub struct Submission {
    pub work: Work,
    pub call: Call,
    stream: Arc<Stream>,
    /// The pointer mode.
    pub scalars_on_device: bool,
}

impl Submission {
    pub fn new(call: Call, stream: cudaStream_t, scalars_on_device: bool) -> Result<Self> {
        let stream = contexts::stream(stream, cudaStreamLegacy)?;
        let work = Work::new(call.name(), stream.context().properties().multiprocessors as usize);
        Ok(Self { work, call, stream, scalars_on_device })
    }

    /// Fails if the host would fault on this address, which is what a wrong pointer mode leads to.
    fn check_on_host(&self, name: &str, address: Address) -> Result {
        let context = self.stream.context();
        if context.region_at(address).is_some_and(|it| it.kind == MemoryKind::Device) {
            let reason = format!(
                "`{name}` of `{}` is in the device's memory, but the pointer mode is the host's",
                self.call.name()
            );
            return Err(offramp_runtime::Cause::InvalidValue.because(reason).into());
        }
        require(address != 0)
    }

    /// # Safety
    /// In the host's pointer mode, the address is null or has such a number.
    pub unsafe fn scalar(
        &self,
        name: &'static str,
        address: Address,
        format: Format,
    ) -> Result<Scalar> {
        if self.scalars_on_device {
            return require(address != 0).map(|()| Scalar::Device(name, address, format));
        }
        self.check_on_host(name, address)?;
        // SAFETY: it is not null, so the contract is the same.
        Ok(Scalar::Value(unsafe {
            format.read(std::ptr::with_exposed_provenance(address as usize))
        }))
    }

    /// Where `count` scalar results go. The work may write nothing else.
    ///
    /// # Safety
    /// In the host's pointer mode, the address is null or has room for them.
    pub unsafe fn results(
        &mut self,
        name: &'static str,
        address: Address,
        format: Format,
        count: usize,
    ) -> Result<Matrix> {
        require(address.is_multiple_of(format.real().bytes() as u64))?;
        if !self.scalars_on_device {
            self.check_on_host(name, address)?;
            if self.stream.capture_info()?.is_some() {
                return unsupported("while a stream is capturing, a result in the host's memory");
            }
            // SAFETY: the caller vouches for the room, and `finish` waits.
            unsafe { self.work.write_to_host() };
        }
        Ok(Matrix::vector(name, address, format, count, 1))
    }

    /// Lets `add` give the work its routines, and submits it.
    ///
    /// # Safety
    /// Nothing races for its operands.
    #[inline]
    pub unsafe fn run(mut self, add: impl FnOnce(&mut Work)) -> Result {
        add(&mut self.work);
        // SAFETY: the contract is the same.
        unsafe { self.finish() }
    }

    unsafe fn finish(self) -> Result {
        let waits = self.work.writes_to_host();
        match self.work.finish()? {
            // SAFETY: routines reach only what they declare, and the caller vouches for that.
            Some(native) => unsafe { self.stream.run_native(native) }?,
            None => self.stream.context().check()?,
        }
        Ok(if waits { self.stream.synchronize() } else { Ok(()) }?)
    }
}
