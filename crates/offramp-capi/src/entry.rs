//! How C gets in, and results get out.

use std::ffi::{CStr, c_char};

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
    (
        @define $attributes:tt $name:ident $per_thread:ident $null:ident $parameters:tt $body:block
    ) => {
        body!($attributes $name [$null] $parameters $body);
        calls!(@export $name $name [cudaStreamLegacy] $parameters);
        calls!(@export $per_thread $name [cudaStreamPerThread] $parameters);
    };
    (@define $attributes:tt $name:ident $parameters:tt $body:block) => {
        body!($attributes $name [] $parameters $body);
        calls!(@export $name $name [] $parameters);
    };
    (@export $symbol:ident $name:ident $null:tt $parameters:tt) => {
        const _: *const () =
            export!(stringify!($symbol), $crate::errors::conclude, $name $null $parameters);
    };
}

/// Defines what a call does, as a function that both interfaces may use. If the call has a
/// per-thread form, it first takes what the null stream means.
///
/// Every body is `unsafe`, with one contract: its arguments are as CUDA's documentation demands, so
/// host pointers are null or valid for the lengths and types given, and kernels are sound. It passes
/// that contract on without a block. What it does with raw memory itself has a block as usual.
macro_rules! body {
    (
        [$($attribute:tt)*] $name:ident [$($null:ident)?] ($($parameter:ident: $type:ty),*) $body:block
    ) => {
        $($attribute)*
        #[allow(clippy::too_many_arguments, unsafe_op_in_unsafe_fn)]
        pub unsafe fn $name(
            $($null: $crate::types::cudaStream_t,)? $($parameter: $type),*
        ) -> $crate::errors::Result $body
    };
}

/// Exports a symbol that runs a body through `conclude`, and gives its address.
macro_rules! export {
    (
        $symbol:expr, $conclude:path, $body:ident [$($null:ident)?] ($($parameter:ident: $type:ty),*)
    ) => {{
        #[unsafe(export_name = $symbol)]
        unsafe extern "C" fn exported($($parameter: $type),*) -> std::ffi::c_int {
            // SAFETY: the body's contract is the interface's.
            $conclude(|| unsafe { $body($($crate::types::$null,)? $($parameter),*) }).0
        }
        exported as *const ()
    }};
}

/// Where a caller wants a result. Only C makes one, and promises that it is null or writable.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    /// No place.
    pub const NONE: Self = Self(std::ptr::null_mut());

    /// What `call` stores. It must not keep the place.
    pub fn receive(call: impl FnOnce(Self) -> Result) -> Result<T>
    where
        T: Default,
    {
        let mut value = T::default();
        call(Self(&raw mut value)).map(|()| value)
    }

    /// The place of an item.
    ///
    /// # Safety
    /// The place is null, or starts an array that has this item.
    pub unsafe fn item(&self, index: usize) -> Self {
        if self.is_null() { Self::NONE } else { Self(self.0.wrapping_add(index)) }
    }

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

    /// The place, as another type.
    ///
    /// # Safety
    /// The place is null, or holds a `U`.
    pub unsafe fn cast<U>(&self) -> Out<U> {
        Out(self.0.cast())
    }

    /// Whether the caller gave no place.
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    /// Answers a request for a list, of which `room` items fit here. The rest of the room is
    /// cleared. Returns how many were stored, or how many there are if the caller gave no place.
    ///
    /// # Safety
    /// The place is null, or has that much room.
    pub unsafe fn set_list(&self, room: usize, items: &[T]) -> usize
    where
        T: Copy + Default,
    {
        if self.is_null() {
            return items.len();
        }
        for index in 0..room {
            // SAFETY: the index is within the room.
            unsafe { self.item(index) }.offer(items.get(index).copied().unwrap_or_default());
        }
        items.len().min(room)
    }
}

impl Out<c_char> {
    /// Stores as much of `text` as fits in `room` bytes with a zero after it. Returns how much.
    ///
    /// # Safety
    /// The place is null, or has that much room.
    pub unsafe fn set_text(&self, room: usize, text: &str) -> Result<usize> {
        require(!self.is_null() && room > 0)?;
        let kept = Vec::from_iter(text.bytes().take(room - 1).map(|byte| byte as c_char));
        // SAFETY: the text was cut to leave room for the zero.
        Ok(unsafe { self.set_list(kept.len() + 1, &kept) })
    }
}

/// A value or an array that a caller passes by address. Only C makes one, and promises that it is
/// null or readable.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct In<T>(*const T);

impl<T> In<T> {
    /// Whether the caller gave nothing.
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    /// Passes `value` to `call`, which must not keep the address.
    pub fn lend(value: T, call: impl FnOnce(Self) -> Result) -> Result {
        call(Self(&raw const value))
    }

    /// The value. A null address is an error.
    pub fn get(&self) -> Result<T> {
        // SAFETY: whoever made this promised one value.
        unsafe { self.at(0) }
    }

    /// An item of the array.
    ///
    /// # Safety
    /// The address is null, or starts an array that has this item.
    pub unsafe fn at(&self, index: usize) -> Result<T> {
        require(!self.0.is_null())?;
        // SAFETY: it is not null, and the index is within the length that came with it.
        Ok(unsafe { self.0.add(index).read_unaligned() })
    }

    /// The first `count` items of the array, each as `convert` makes it.
    ///
    /// # Safety
    /// The address is null, or starts an array of that many items.
    pub unsafe fn list<U>(&self, count: usize, convert: impl Fn(T) -> Result<U>) -> Result<Vec<U>> {
        // SAFETY: the index is below the count.
        (0..count).map(|index| convert(unsafe { self.at(index) }?)).collect()
    }
}

impl In<c_char> {
    /// The string. A null address is an error.
    ///
    /// # Safety
    /// The address is null, or starts a string that ends in a zero.
    pub unsafe fn text(&self) -> Result<&CStr> {
        require(!self.0.is_null())?;
        // SAFETY: it is not null, so it is a string.
        Ok(unsafe { CStr::from_ptr(self.0) })
    }
}

/// Fails with `cudaErrorInvalidValue` unless the arguments are `valid`.
pub fn require(valid: bool) -> Result {
    if valid { Ok(()) } else { Err(cudaErrorInvalidValue.into()) }
}
