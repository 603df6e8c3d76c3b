//! How C gets in, and results get out.

use crate::errors::Result;
use crate::types::cudaErrorInvalidValue;

/// Defines exported functions that return a `cudaError_t`, from bodies that return a [`Result`].
///
/// `fn name, other[null](...)` also defines the function's per-thread form `other`, and gives the
/// body what the null stream means as `null`. `name: Type = value` gives C++ a default argument.
macro_rules! calls {
    ($(
        $(#[$attribute:meta])*
        fn $name:ident $(, $per_thread:ident[$null:ident])?
        ($($parameter:ident: $type:ty $(= $default:tt)?),* $(,)?)
        $body:block
    )*) => {
        $(calls!(
            @define [$(#[$attribute])*] $name $($per_thread $null)? ($($parameter: $type),*) $body
        );)*

        #[cfg(test)]
        #[allow(dead_code)]
        pub const FUNCTIONS: &[$crate::headers::Function] = &[$($crate::headers::Function {
            name: stringify!($name),
            per_thread: concat!($(stringify!($per_thread))?),
            parameters: &[
                $((stringify!($parameter), stringify!($type), stringify!($($default)?))),*
            ],
        }),*];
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

    /// Stores `value` if the caller gave a place.
    pub fn offer(&self, value: T) {
        let _ = self.set(value);
    }

    /// What the place holds, for a call that takes a value there as well.
    pub fn get(&self) -> Result<T> {
        In(self.0).get()
    }

    /// The place, as the type that the caller of a function with a `void *` knows it to have.
    pub fn cast<U>(&self) -> Out<U> {
        Out(self.0.cast())
    }

    /// Whether the caller gave no place.
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    /// Answers a request for a list, of which `room` items fit here. The rest of the room is
    /// cleared. Returns how many were stored, or how many there are if the caller gave no place.
    pub fn set_list(&self, room: usize, items: &[T]) -> usize
    where
        T: Copy + Default,
    {
        if self.is_null() {
            return items.len();
        }
        for index in 0..room {
            Self(self.0.wrapping_add(index)).offer(items.get(index).copied().unwrap_or_default());
        }
        items.len().min(room)
    }
}

/// A value or an array that a caller passes by address. Only C makes one, and promises that it is
/// null or readable.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct In<T>(*const T);

impl<T> In<T> {
    /// The value. A null address is an error.
    pub fn get(&self) -> Result<T> {
        self.at(0)
    }

    /// An item of the array.
    pub fn at(&self, index: usize) -> Result<T> {
        require(!self.0.is_null())?;
        // SAFETY: it is not null, and the index is within the length that came with it.
        Ok(unsafe { self.0.add(index).read_unaligned() })
    }

    /// The first `count` items of the array, each as `convert` makes it.
    pub fn list<U>(&self, count: usize, convert: impl Fn(T) -> Result<U>) -> Result<Vec<U>> {
        (0..count).map(|index| convert(self.at(index)?)).collect()
    }
}

/// Fails with `cudaErrorInvalidValue` unless the arguments are `valid`.
pub fn require(valid: bool) -> Result {
    if valid { Ok(()) } else { Err(cudaErrorInvalidValue.into()) }
}
