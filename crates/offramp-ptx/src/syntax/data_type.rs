//! The types that declarations and instructions name.

/// How the bits of one element are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Pred,
    Bits,
    Unsigned,
    Signed,
    Float,
    BFloat,
    TensorFloat,
    E4M3,
    E5M2,
    /// A texture, a sampler or a surface.
    Opaque,
}

/// A type such as `.s32`, or a packed one such as `.f16x2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DataType {
    pub class: Class,
    pub element_bits: u8,
    pub elements: u8,
}

macro_rules! data_types {
    ($($constant:ident $name:literal $class:ident $bits:literal $elements:literal,)*) => {
        #[allow(dead_code, reason = "the table is whole, though not every name is spelled in code")]
        impl DataType {
            $(pub const $constant: Self =
                Self { class: Class::$class, element_bits: $bits, elements: $elements };)*

            /// The type with this name, which has no dot.
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$constant),)*
                    _ => None,
                }
            }
        }
    };
}

data_types! {
    PRED "pred" Pred 1 1,
    B8 "b8" Bits 8 1,
    B16 "b16" Bits 16 1,
    B32 "b32" Bits 32 1,
    B64 "b64" Bits 64 1,
    B128 "b128" Bits 128 1,
    U8 "u8" Unsigned 8 1,
    U16 "u16" Unsigned 16 1,
    U32 "u32" Unsigned 32 1,
    U64 "u64" Unsigned 64 1,
    U16X2 "u16x2" Unsigned 16 2,
    S8 "s8" Signed 8 1,
    S16 "s16" Signed 16 1,
    S32 "s32" Signed 32 1,
    S64 "s64" Signed 64 1,
    S16X2 "s16x2" Signed 16 2,
    F16 "f16" Float 16 1,
    F32 "f32" Float 32 1,
    F64 "f64" Float 64 1,
    F16X2 "f16x2" Float 16 2,
    F32X2 "f32x2" Float 32 2,
    BF16 "bf16" BFloat 16 1,
    BF16X2 "bf16x2" BFloat 16 2,
    TF32 "tf32" TensorFloat 32 1,
    E4M3X2 "e4m3x2" E4M3 8 2,
    E5M2X2 "e5m2x2" E5M2 8 2,
    TEXREF "texref" Opaque 64 1,
    SAMPLERREF "samplerref" Opaque 64 1,
    SURFREF "surfref" Opaque 64 1,
}

impl DataType {
    pub fn bits(self) -> u32 {
        u32::from(self.element_bits) * u32::from(self.elements)
    }

    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// The type of one of its packed elements.
    pub fn element(self) -> Self {
        Self { elements: 1, ..self }
    }

    pub fn is_signed(self) -> bool {
        self.class == Class::Signed
    }

    /// Whether it is a `.u` or an `.s` type.
    pub fn is_integer(self) -> bool {
        matches!(self.class, Class::Unsigned | Class::Signed)
    }

    /// Whether it is an `.f` or a `.bf` type.
    pub fn is_float(self) -> bool {
        matches!(self.class, Class::Float | Class::BFloat)
    }
}
