//! Queues of work.

use std::fmt;
use std::sync::Arc;

use crate::runtime::{self, Residency};
use crate::{Argument, Kernel, Result, Shape, argument};

/// Runs kernels in the order given, each seeing all that those before it wrote.
///
/// A clone is another handle to the same stream. The work of a dropped stream still runs.
#[derive(Clone)]
pub struct Stream {
    inner: Arc<runtime::Stream>,
}

impl Stream {
    pub(crate) fn over(inner: runtime::Stream) -> Self {
        Self { inner: Arc::new(inner) }
    }

    pub(crate) fn inner(&self) -> &runtime::Stream {
        &self.inner
    }

    /// Queues a run of `kernel`, and returns without waiting for it.
    ///
    /// The shape is checked against the limits of the device and the kernel. The arguments are
    /// checked against the kernel's parameters as far as PTX describes them: their number, their
    /// sizes, and whether each is an integer, a floating-point number or a pointer.
    ///
    /// The first launch of a kernel with each block shape compiles it, or finds it in the cache.
    ///
    /// # Safety
    ///
    /// The kernel must touch no memory but its own variables and buffers that exist at this call,
    /// must stay within their bounds, and must not race with work on another stream. On the CPU
    /// device a stray access can reach any memory of the process.
    pub unsafe fn launch(
        &self,
        kernel: &Kernel,
        shape: Shape,
        arguments: &[&dyn Argument],
    ) -> Result<()> {
        let packed = argument::pack(kernel.inner(), arguments)?;
        // SAFETY: the caller vouches for the kernel, and buffers outlive the work queued before
        // they are dropped.
        unsafe { self.inner.launch(kernel.inner(), shape, &packed, Residency::Any) }
    }

    /// Waits for the work given so far, and returns the fault if there was one.
    pub fn synchronize(&self) -> Result<()> {
        self.inner.synchronize()
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Stream").finish_non_exhaustive()
    }
}
