//! Textures and surfaces on a device that has no units for them.
//!
//! A handle is the address of a [`Descriptor`] in device memory, which kernels read as they sample.

use bytemuck::{Pod, Zeroable};

/// What the descriptor of a texture starts with.
pub const TEXTURE_TAG: u32 = 0x7465_7831;
/// And that of a surface.
pub const SURFACE_TAG: u32 = 0x7375_7231;

/// How the bits of a channel are read.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum ChannelKind {
    Signed,
    Unsigned,
    Float,
}

/// What a coordinate outside the texture means. The numbers are CUDA's.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[expect(missing_docs, reason = "the names are CUDA's")]
pub enum AddressMode {
    Wrap,
    Clamp,
    Mirror,
    Border,
}

/// It is followed by its [`Level`]s. A truth is zero or one.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Descriptor {
    /// [`TEXTURE_TAG`] or [`SURFACE_TAG`].
    pub tag: u32,
    /// One, two or four.
    pub channels: u32,
    /// One, two or four.
    pub channel_bytes: u32,
    /// A [`ChannelKind`].
    pub kind: u32,
    /// What an integer is divided by to give a float, or zero if it stays as it is.
    pub divisor: f32,
    /// Whether coordinates run from zero to one.
    pub is_normalised: u32,
    /// Whether neighbouring texels are blended.
    pub is_filtered: u32,
    /// An [`AddressMode`] for each axis.
    pub modes: [u32; 3],
    /// The bits of each channel of the border.
    pub border: [u32; 4],
    /// At least one. Each face of a cube counts.
    pub layers: u32,
    /// At least one.
    pub levels: u32,
    /// Whether neighbouring levels are blended.
    pub blends_levels: u32,
    /// What is added to a level of detail.
    pub level_bias: f32,
    /// The least and the greatest that the sum may then be. Both levels exist.
    pub level_range: [f32; 2],
    /// The address of the float that each byte of a colour stands for, unless it is null.
    pub curve: u64,
}

/// The texels at one level of detail.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Level {
    /// That of the first.
    pub address: u64,
    /// The bytes from one row to the next, and from one slice or layer to the next.
    pub strides: [u64; 2],
    /// In texels along each axis, and at least one. The last is padding.
    pub size: [u32; 4],
}
