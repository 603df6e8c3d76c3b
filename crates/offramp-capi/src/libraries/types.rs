//! What the libraries share. `library_types.h` is generated from this.

use std::ffi::c_int;

use offramp_libraries::Format;
use offramp_runtime::Address;

use super::entry::{Error, Result, unsupported};
use crate::entry::Out;

enumerations! {
    enum cudaDataType_t {
        CUDA_R_32F = 0,
        CUDA_R_64F = 1,
        CUDA_R_16F = 2,
        CUDA_R_8I = 3,
        CUDA_C_32F = 4,
        CUDA_C_64F = 5,
        CUDA_C_16F = 6,
        CUDA_C_8I = 7,
        CUDA_R_8U = 8,
        CUDA_C_8U = 9,
        CUDA_R_32I = 10,
        CUDA_C_32I = 11,
        CUDA_R_32U = 12,
        CUDA_C_32U = 13,
        CUDA_R_16BF = 14,
        CUDA_C_16BF = 15,
        CUDA_R_4I = 16,
        CUDA_C_4I = 17,
        CUDA_R_4U = 18,
        CUDA_C_4U = 19,
        CUDA_R_16I = 20,
        CUDA_C_16I = 21,
        CUDA_R_16U = 22,
        CUDA_C_16U = 23,
        CUDA_R_64I = 24,
        CUDA_C_64I = 25,
        CUDA_R_64U = 26,
        CUDA_C_64U = 27,
        CUDA_R_8F_E4M3 = 28,
        CUDA_R_8F_E5M2 = 29,
    }
    enum libraryPropertyType {
        MAJOR_VERSION = 0,
        MINOR_VERSION = 1,
        PATCH_LEVEL = 2,
    }
}

/// Makes every pointer below an [`Address`], while its header can tell what it points to.
pub trait Pointee {
    type Pointer;
}

impl<P> Pointee for P {
    type Pointer = Address;
}

/// `P *`, which is not dereferenced as it is.
pub type Mut<P> = <P as Pointee>::Pointer;
/// `const P *`.
pub type Const<P> = Mut<P>;
/// `P *const *`.
pub type MutTable<P> = Mut<P>;
/// `const P *const *`.
pub type ConstTable<P> = Mut<P>;

/// The elements of a routine that has a form for each type.
pub enum T {}
/// Their real parts.
pub enum Real {}
/// What it multiplies by.
pub enum Factor {}

/// What `T` and `Factor` are, by the letters that start a routine's name.
pub mod letters {
    use super::Format::{self, *};

    pub const H: [Format; 2] = [F16, F16];
    pub const S: [Format; 2] = [F32, F32];
    pub const D: [Format; 2] = [F64, F64];
    pub const C: [Format; 2] = [C32, C32];
    pub const Z: [Format; 2] = [C64, C64];
    pub const Cs: [Format; 2] = [C32, F32];
    pub const Zd: [Format; 2] = [C64, F64];
    pub use {C as Ic, C as Sc, D as Id, S as Is, Z as Dz, Z as Iz};
}

impl cudaDataType_t {
    pub fn format(self) -> Result<Format> {
        Ok(match self {
            CUDA_R_16F => Format::F16,
            CUDA_R_16BF => Format::Bf16,
            CUDA_R_32F => Format::F32,
            CUDA_R_64F => Format::F64,
            CUDA_C_32F => Format::C32,
            CUDA_C_64F => Format::C64,
            CUDA_R_8I => Format::I8,
            CUDA_R_32I => Format::I32,
            _ if self.is_named() => return unsupported(&format!("the `cudaDataType` {}", self.0)),
            _ => return Err(Error::Invalid),
        })
    }
}

impl libraryPropertyType {
    /// Gives this part of a version.
    pub fn answer(self, version: [c_int; 3], value: Out<c_int>) -> Result {
        Ok(value.set(*version.get(self.0 as usize).ok_or(Error::Invalid)?)?)
    }
}
