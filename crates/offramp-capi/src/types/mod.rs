//! The types and numbers that C sees. `driver_types.h` is generated from these tables, and
//! `UPDATE_EXPECT=1 cargo test -p offramp-capi` rewrites it.
//!
//! Built programs depend on every number and offset here, so none may ever change. A new field
//! takes its room from the `reserved` one at the end of its structure.

/// Declares C enumerations. C may pass any number, so each is a wrapper with constants.
macro_rules! enumerations {
    ($($(#[doc = $doc:literal])* enum $name:ident {
        $($constant:ident = $value:literal,)*
    })*) => {
        $(
            $(#[doc = $doc])*
            #[repr(transparent)]
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
            pub struct $name(pub std::ffi::c_int);

            $(#[allow(dead_code)] pub const $constant: $name = $name($value);)*

            impl $name {
                /// Whether it is one of the named constants.
                #[allow(dead_code)]
                pub fn is_named(self) -> bool {
                    [$($constant),*].contains(&self)
                }
            }

            #[cfg(test)]
            impl super::header::CType for $name {
                fn declare(field: &str) -> String {
                    format!("enum {} {field}", stringify!($name))
                }
            }
        )*

        #[cfg(test)]
        pub(super) fn write_enumerations(header: &mut super::header::Header) {
            $(header.enumeration(
                &[$($doc),*],
                stringify!($name),
                &[$((stringify!($constant), $constant.0)),*],
            );)*
        }
    };
}

/// Declares groups of C macros that are numbers.
macro_rules! macros {
    ($($(#[doc = $doc:literal])* group $type:ty { $($constant:ident = $value:literal,)* })*) => {
        $($(#[allow(dead_code)] pub const $constant: $type = $value;)*)*

        #[cfg(test)]
        pub(super) fn write_macros(header: &mut super::header::Header) {
            $(header.macros(&[$($doc),*], &[$((stringify!($constant), $constant.into())),*]);)*
        }
    };
}

/// Declares C structures, with their sizes.
macro_rules! structures {
    ($($(#[doc = $doc:literal])* struct $name:ident($bytes:literal) {
        $($($field:ident),+: $type:ty;)*
    })*) => {
        $(
            $(#[doc = $doc])*
            #[repr(C)]
            #[derive(Clone, Copy)]
            pub struct $name {
                $($(pub $field: $type,)+)*
            }

            const _: () = assert!(size_of::<$name>() == $bytes);

            impl Default for $name {
                fn default() -> Self {
                    // SAFETY: the fields are numbers, raw pointers and arrays of them.
                    unsafe { std::mem::zeroed() }
                }
            }

            #[cfg(test)]
            impl super::header::CType for $name {
                fn declare(field: &str) -> String {
                    format!("struct {} {field}", stringify!($name))
                }
            }
        )*

        #[cfg(test)]
        pub(super) fn write_structures(header: &mut super::header::Header) {
            use super::header::CType;
            $(header.structure(
                &[$($doc),*],
                stringify!($name),
                &[$($(<$type>::declare(stringify!($field).trim_start_matches("r#")),)+)*],
            );)*
        }
    };
}

mod attributes;
#[cfg(test)]
mod header;
mod options;
mod status;
mod structures;

use std::ffi::{c_uint, c_void};

pub use attributes::*;
pub use options::*;
pub use status::*;
pub use structures::*;

/// A stream. To C it is a pointer, but it is a number that is looked up and never dereferenced.
pub type cudaStream_t = usize;
/// An event, numbered like a [`cudaStream_t`].
pub type cudaEvent_t = usize;
/// What `cudaLaunchHostFunc` calls.
pub type cudaHostFn_t = Option<unsafe extern "C" fn(*mut c_void)>;
/// What `cudaStreamAddCallback` calls.
pub type cudaStreamCallback_t =
    Option<unsafe extern "C" fn(cudaStream_t, cudaError_t, *mut c_void)>;

/// The device's default stream.
pub const cudaStreamLegacy: cudaStream_t = 1;
/// The calling thread's default stream.
pub const cudaStreamPerThread: cudaStream_t = 2;

/// The shape of a grid or a block, as `vector_types.h` has it.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct dim3(pub [c_uint; 3]);
