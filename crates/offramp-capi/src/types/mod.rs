//! The types and numbers that C sees. `driver_types.h` is generated from these tables.
//!
//! Every number, size and offset is that of CUDA 12, since clients in other languages declare their
//! own. A field that CUDA lacks takes its room from the `reserved` one at the end of its structure.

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

                /// Its name, as a string for C, if it has one.
                #[allow(dead_code)]
                pub fn spelling(self) -> Option<*const std::ffi::c_char> {
                    const NAMES: &str = concat!($(stringify!($constant), "\0"),*);
                    let place = [$($constant),*].iter().position(|it| *it == self)?;
                    NAMES.split('\0').nth(place).map(|name| name.as_ptr().cast())
                }
            }
        )*

        #[cfg(test)]
        pub(crate) fn write_enumerations(header: &mut crate::headers::Header) {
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
        pub(crate) fn write_macros(header: &mut crate::headers::Header) {
            $(header.macros(&[$($doc),*], &[$((stringify!($constant), $constant.into())),*]);)*
        }
    };
}

/// Declares C structures and unions, with their sizes.
macro_rules! structures {
    ($($(#[doc = $doc:literal])* $keyword:ident $name:ident($bytes:literal) {
        $($($field:ident),+: $type:ty;)*
    })*) => {
        $(
            $(#[doc = $doc])*
            #[repr(C)]
            #[derive(Clone, Copy)]
            pub $keyword $name {
                $($(pub $field: $type,)+)*
            }

            const _: () = assert!(size_of::<$name>() == $bytes);

            impl $name {
                /// The name, offset and layout of each.
                #[allow(dead_code)]
                pub const FIELDS: &[(&str, usize, std::alloc::Layout)] = &[$($((
                    stringify!($field),
                    std::mem::offset_of!($name, $field),
                    std::alloc::Layout::new::<$type>(),
                ),)+)*];
            }

            impl Default for $name {
                fn default() -> Self {
                    // SAFETY: the fields are numbers, nullable pointers and arrays of them.
                    unsafe { std::mem::zeroed() }
                }
            }
        )*

        #[cfg(test)]
        pub(crate) fn write_structures(header: &mut crate::headers::Header) {
            $(header.structure(
                &[$($doc),*],
                stringify!($keyword),
                stringify!($name),
                &[$($((stringify!($field), stringify!($type)),)+)*],
            );)*
        }
    };
}

/// Declares the names of types that C spells in its own way.
macro_rules! aliases {
    ($($(#[doc = $doc:literal])* type $name:ident = $type:ty, $spelling:literal;)*) => {
        $($(#[doc = $doc])* #[allow(dead_code)] pub type $name = $type;)*

        /// Each is a C declaration, with `@` for the name.
        #[cfg(test)]
        pub(crate) const ALIASES: &[(&str, &str)] = &[$((stringify!($name), $spelling)),*];
    };
}

pub mod attributes;
pub mod driver;
pub mod graphs;
pub mod options;
pub mod status;
pub mod structures;
pub mod textures;

use std::ffi::{c_uint, c_void};

pub use attributes::*;
pub use graphs::*;
use offramp_runtime::Address;
pub use options::*;
pub use status::*;
pub use structures::*;
pub use textures::*;

// To C a handle is a pointer, but it is a number that is looked up and never dereferenced.
aliases! {
    /// An address, of the host's or the device's.
    type Pointer = Address, "void *@";
    /// An address that is only read from, or that names a kernel or a variable.
    type ConstPointer = Address, "const void *@";
    /// The address of an array with a pointer to each of a kernel's arguments.
    type Arguments = Address, "void **@";
    type cudaStream_t = usize, "struct CUstream_st *@";
    type cudaEvent_t = usize, "struct CUevent_st *@";
    type cudaMemPool_t = usize, "struct CUmemPoolHandle_st *@";
    type cudaGraph_t = usize, "struct CUgraph_st *@";
    type cudaGraphNode_t = usize, "struct CUgraphNode_st *@";
    type cudaGraphExec_t = usize, "struct CUgraphExec_st *@";
    type cudaFunction_t = Address, "struct CUfunc_st *@";
    type cudaArray_t = usize, "struct cudaArray *@";
    type cudaArray_const_t = usize, "const struct cudaArray *@";
    type cudaMipmappedArray_t = usize, "struct cudaMipmappedArray *@";
    type cudaMipmappedArray_const_t = usize, "const struct cudaMipmappedArray *@";
    type cudaTextureObject_t = u64, "unsigned long long @";
    type cudaSurfaceObject_t = u64, "unsigned long long @";
    type cudaHostFn_t = Option<unsafe extern "C-unwind" fn(*mut c_void)>, "void (*@)(void *)";
    type cudaStreamCallback_t =
        Option<unsafe extern "C-unwind" fn(cudaStream_t, cudaError_t, *mut c_void)>,
        "void (*@)(cudaStream_t, enum cudaError, void *)";
    type cudaError_t = cudaError, "enum cudaError @";
    type cudaUUID_t = CUuuid_st, "struct CUuuid_st @";
    type cudaStreamAttrID = cudaLaunchAttributeID, "enum cudaLaunchAttributeID @";
    type cudaStreamAttrValue = cudaLaunchAttributeValue, "union cudaLaunchAttributeValue @";
}

/// The device's default stream.
pub const cudaStreamLegacy: cudaStream_t = 1;
/// The calling thread's default stream.
pub const cudaStreamPerThread: cudaStream_t = 2;

/// The shape of a grid or a block, as `vector_types.h` has it.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct dim3(pub [c_uint; 3]);
