//! Arrays, textures and surfaces, as a device with units for them is told of them.

pub use offramp_abi::texture::{AddressMode, ChannelKind};

use crate::{Address, Result};

/// What a texel holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// How a channel is read.
    pub kind: ChannelKind,
    /// One, two or four. A float has two or four.
    pub channel_bytes: usize,
    /// One, two or four.
    pub channels: usize,
}

/// The numbers of `CUarray_format`.
const FORMAT_NUMBERS: [(i32, ChannelKind, usize); 8] = [
    (0x01, ChannelKind::Unsigned, 1),
    (0x08, ChannelKind::Signed, 1),
    (0x02, ChannelKind::Unsigned, 2),
    (0x09, ChannelKind::Signed, 2),
    (0x03, ChannelKind::Unsigned, 4),
    (0x0a, ChannelKind::Signed, 4),
    (0x10, ChannelKind::Float, 2),
    (0x20, ChannelKind::Float, 4),
];

impl Format {
    /// All that there are, in the order of `CUresourceViewFormat` from 1 on.
    pub fn all() -> impl Iterator<Item = Self> {
        let of = |(_, kind, channel_bytes)| {
            [1, 2, 4].map(|channels| Self { kind, channel_bytes, channels })
        };
        FORMAT_NUMBERS.into_iter().flat_map(of)
    }

    /// The `CUarray_format` of its channels.
    pub fn number(self) -> i32 {
        let is_it =
            |&(_, kind, bytes): &(_, _, _)| (kind, bytes) == (self.kind, self.channel_bytes);
        FORMAT_NUMBERS.into_iter().find(is_it).map_or(0, |it| it.0)
    }

    /// The size of a texel.
    pub fn bytes(self) -> usize {
        self.channel_bytes * self.channels
    }
}

/// What an array is to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArrayShape {
    /// Of its texels.
    pub format: Format,
    /// Its width, its height or zero, and its depth, its layers or zero.
    pub size: [usize; 3],
    /// CUDA's.
    pub flags: u32,
}

/// How a texture is read. Its fields mean what those of `cudaTextureDesc` do.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the comment says it")]
pub struct Sampler {
    pub modes: [AddressMode; 3],
    pub is_filtered: bool,
    /// Whether short integers are read as floats up to one.
    pub gives_fractions: bool,
    pub is_srgb: bool,
    pub border: [f32; 4],
    pub is_normalised: bool,
    pub anisotropy: u32,
    pub blends_levels: bool,
    pub level_bias: f32,
    pub level_range: [f32; 2],
    pub is_exactly_trilinear: bool,
    pub is_seamless: bool,
}

impl Sampler {
    /// The flags of its `CUDA_TEXTURE_DESC`.
    pub fn flags(&self) -> u32 {
        let flags = [
            (0x01, !self.gives_fractions),
            (0x02, self.is_normalised),
            (0x10, self.is_srgb),
            (0x20, self.is_exactly_trilinear),
            (0x40, self.is_seamless),
        ];
        flags.into_iter().filter(|it| it.1).map(|it| it.0).sum()
    }
}

/// The part of an array that a texture shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    /// What its texels are taken for, if not what they are.
    pub format: Option<Format>,
    /// That of the array.
    pub size: [usize; 3],
    /// The first and the last.
    pub levels: [u32; 2],
    /// The first and the last.
    pub layers: [u32; 2],
}

impl View {
    /// Its `CUresourceViewFormat`.
    pub fn format_number(&self) -> i32 {
        Format::all().position(|it| Some(it) == self.format).map_or(0, |it| it as i32 + 1)
    }
}

/// What a texture or a surface reads, given how arrays are named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the fields are those of `cudaResourceDesc`")]
pub enum Texels<A> {
    Array(A),
    Mipmapped(A),
    Linear { address: Address, format: Format, bytes: usize },
    Pitched { address: Address, format: Format, size: [usize; 2], pitch: usize },
}

/// One side of an [`ArrayCopy`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the comments say it")]
pub enum Side {
    /// Rows that are `pitch` bytes apart, in slices that are so many `rows` apart.
    Memory { address: Address, pitch: usize, rows: usize },
    /// A [`Native`] array, from this byte of this row of this slice on.
    Array { handle: u64, position: [usize; 3] },
}

/// A copy to or from an array that only the driver can address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArrayCopy {
    /// What is written.
    pub target: Side,
    /// What is read.
    pub source: Side,
    /// Bytes, rows and slices. None is zero.
    pub extent: [usize; 3],
}

/// An array, a texture or a surface of the driver's. It is dropped only when no queued work uses it.
pub trait Native: Send + Sync {
    /// What the driver calls it.
    fn handle(&self) -> u64;

    /// For a mipmapped array, the array of each level. They last as long as it does.
    fn levels(&self) -> &[u64];
}

/// A device's texture units. On one that has none, arrays are plain memory, and kernels read a
/// [descriptor](offramp_abi::texture).
pub trait TextureUnits {
    /// Makes an array, which is mipmapped if it is given a number of `levels`.
    fn create_array(&self, shape: &ArrayShape, levels: Option<u32>) -> Result<Box<dyn Native>>;

    /// Makes a texture.
    fn create_texture(
        &self,
        texels: &Texels<u64>,
        sampler: &Sampler,
        view: Option<&View>,
    ) -> Result<Box<dyn Native>>;

    /// Makes a surface over an array.
    fn create_surface(&self, array: u64) -> Result<Box<dyn Native>>;
}
