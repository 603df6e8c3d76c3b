//! How C gets in, and results get out.

use crate::errors::Result;
use crate::types::cudaErrorInvalidValue;

/// Defines exported functions that return a `cudaError_t`, from bodies that return a [`Result`].
///
/// `fn name, other[null](...)` also defines the function's per-thread form `other`, and gives the
/// body what the null stream means as `null`.
macro_rules! calls {
    ($(
        $(#[$attribute:meta])*
        fn $name:ident $(, $per_thread:ident[$null:ident])? ($($parameter:ident: $type:ty),* $(,)?)
        $body:block
    )*) => {
        $(calls!(@define [$(#[$attribute])*] $name $($per_thread $null)? ($($parameter: $type),*) $body);)*
    };
    (@define $attributes:tt $name:ident $per_thread:ident $null:ident $parameters:tt $body:block) => {
        calls!(@define $attributes $name $parameters {
            let $null = $crate::types::cudaStreamLegacy;
            $body
        });
        calls!(@define $attributes $per_thread $parameters {
            let $null = $crate::types::cudaStreamPerThread;
            $body
        });
    };
    (@define [$($attribute:tt)*] $name:ident ($($parameter:ident: $type:ty),*) $body:block) => {
        $($attribute)*
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($parameter: $type),*) -> $crate::types::cudaError_t {
            $crate::errors::conclude(|| $body)
        }
    };
}

/// Where a caller wants a result. Only C makes one, and promises that it is null or writable.
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    /// Stores `value`. A null place is an error.
    pub fn set(&self, value: T) -> Result {
        self.set_with(|| Ok(value))
    }

    /// Stores what `make` gives, without calling it if the place is null.
    pub fn set_with(&self, make: impl FnOnce() -> Result<T>) -> Result {
        require(!self.is_null())?;
        let value = make()?;
        // SAFETY: it is not null, so the caller of the interface made it writable.
        unsafe { self.0.write_unaligned(value) };
        Ok(())
    }

    /// Whether the caller gave no place.
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }
}

/// Fails with `cudaErrorInvalidValue` unless the arguments are `valid`.
pub fn require(valid: bool) -> Result {
    if valid { Ok(()) } else { Err(cudaErrorInvalidValue.into()) }
}
