//! Texture and surface objects.

use std::sync::Arc;

use bytemuck::Zeroable;
use offramp_abi::texture::{Descriptor, Level, SURFACE_TAG, TEXTURE_TAG};
use offramp_backend::textures::{AddressMode, ChannelKind, Format, Native, Sampler, Texels, View};
use offramp_backend::{ALLOCATION_ALIGNMENT, Address};

use super::array::{ArrayLevel, array_limits, has_layers};
use super::release::Resource;
use super::{Context, Extent};
use crate::Result;
use crate::error::Cause;

/// What the pitch of a texture must be a multiple of.
pub const TEXTURE_PITCH_ALIGNMENT: usize = 32;

/// A texture or a surface. It does not keep its texels.
pub struct Texture {
    context: Arc<Context>,
    handle: u64,
    native: Option<Box<dyn Native>>,
}

/// Texels, as far as a texture shows them.
struct Image {
    format: Format,
    layers: usize,
    levels: Vec<Level>,
}

fn require(holds: bool, problem: &str) -> Result<()> {
    holds.then_some(()).ok_or_else(|| Cause::InvalidValue.because(problem))
}

fn level(address: Address, pitch: usize, size: [usize; 3]) -> Level {
    let [width, height, depth] = size.map(|side| side.max(1) as u32);
    let strides = [pitch as u64, pitch as u64 * u64::from(height)];
    Level { address, strides, size: [width, height, depth, 0] }
}

impl Image {
    fn of(context: &Context, texels: &Texels<ArrayLevel>, view: Option<&View>) -> Result<Self> {
        let (address, format, size, pitch) = match *texels {
            Texels::Array(ref array) => {
                return Self::of_arrays(context, std::slice::from_ref(array), view);
            }
            Texels::Mipmapped(ref first) => {
                return Self::of_arrays(context, &Vec::from_iter(first.array.levels()), view);
            }
            Texels::Linear { address, format, bytes } => {
                let count = bytes / format.bytes();
                require(
                    (1..=array_limits::LINEAR).contains(&count),
                    "the texture has no texels, or too many",
                )?;
                (address, format, [count, 1, 1], bytes)
            }
            Texels::Pitched { address, format, size: [width, height], pitch } => {
                let mut sides = [width, height, pitch].into_iter().zip(array_limits::PITCHED);
                require(
                    sides.all(|(side, most)| (1..=most).contains(&side)),
                    "the texture is empty or too large",
                )?;
                let fits = pitch.is_multiple_of(TEXTURE_PITCH_ALIGNMENT)
                    && width * format.bytes() <= pitch;
                require(
                    fits,
                    "a texture's pitch must hold a row, and be a multiple of texturePitchAlignment",
                )?;
                (address, format, [width, height, 1], pitch)
            }
        };
        require(view.is_none(), "only an array can have a view")?;
        require(context.region_at(address).is_some(), "a texture must lie in device memory")?;
        let is_aligned = address.is_multiple_of(ALLOCATION_ALIGNMENT as u64);
        require(is_aligned, "a texture must start at a multiple of textureAlignment")?;
        Ok(Self { format, layers: 1, levels: vec![level(address, pitch, size)] })
    }

    fn of_arrays(context: &Context, arrays: &[ArrayLevel], view: Option<&View>) -> Result<Self> {
        context.check_owns(arrays[0].array.context(), "the array")?;
        let shape = arrays[0].shape();
        let layers = if has_layers(&shape) { shape.size[2] } else { 1 };
        let whole = |count: usize| [0, count as u32 - 1];
        let view = view.copied().unwrap_or(View {
            format: None,
            size: shape.size,
            levels: whole(arrays.len()),
            layers: whole(layers),
        });
        let format = view.format.unwrap_or(shape.format);
        let within = |[first, last]: [u32; 2], count| first <= last && (last as usize) < count;
        let fits = view.size == shape.size && format.bytes() == shape.format.bytes();
        require(
            fits && within(view.levels, arrays.len()) && within(view.layers, layers),
            "the view does not fit the array",
        )?;
        let shown = |array: &ArrayLevel| {
            let (Extent { width, height, .. }, mut size) = (array.extent(), array.shape().size);
            size[2] = if has_layers(&shape) { 1 } else { size[2] };
            level(array.place() + u64::from(view.layers[0]) * (width * height) as u64, width, size)
        };
        let levels =
            arrays[view.levels[0] as usize..=view.levels[1] as usize].iter().map(shown).collect();
        Ok(Self { format, layers: (view.layers[1] - view.layers[0] + 1) as usize, levels })
    }

    fn describe(&self, tag: u32) -> Descriptor {
        Descriptor {
            tag,
            channels: self.format.channels as u32,
            channel_bytes: self.format.channel_bytes as u32,
            kind: self.format.kind as u32,
            layers: self.layers as u32,
            levels: self.levels.len() as u32,
            ..Descriptor::zeroed()
        }
    }
}

/// The linear value of each byte of sRGB.
fn srgb_curve() -> Vec<f32> {
    let linear = |x: f64| if x <= 0.04045 { x / 12.92 } else { ((x + 0.055) / 1.055).powf(2.4) };
    (0..=u8::MAX).map(|byte| linear(f64::from(byte) / 255.0) as f32).collect()
}

/// What comes of the settings that do not apply to these texels.
fn effective(sampler: &Sampler, texels: &Texels<ArrayLevel>) -> Sampler {
    if let Texels::Linear { .. } = texels {
        let modes = [AddressMode::Border; 3];
        return Sampler {
            modes,
            border: [0.0; 4],
            is_filtered: false,
            is_normalised: false,
            ..*sampler
        };
    }
    let keeps = |mode| sampler.is_normalised || mode == AddressMode::Border;
    Sampler {
        modes: sampler.modes.map(|it| if keeps(it) { it } else { AddressMode::Clamp }),
        ..*sampler
    }
}

impl Texture {
    /// Makes a texture.
    pub fn new(
        context: &Arc<Context>,
        texels: &Texels<ArrayLevel>,
        given: &Sampler,
        view: Option<&View>,
    ) -> Result<Self> {
        context.check()?;
        let (image, sampler) = (Image::of(context, texels, view)?, effective(given, texels));
        let Format { kind, channel_bytes, .. } = image.format;
        let gives_fractions =
            sampler.gives_fractions && kind != ChannelKind::Float && channel_bytes < 4;
        let blends_levels = sampler.blends_levels && matches!(texels, Texels::Mipmapped(_));
        if (sampler.is_filtered || blends_levels) && kind != ChannelKind::Float && !gives_fractions
        {
            return Err(
                Cause::InvalidFilter.because("only a texture that gives floats can be filtered")
            );
        }
        if let Some(units) = context.backend.texture_units() {
            let texels = match *texels {
                Texels::Array(ref array) => Texels::Array(array.place()),
                Texels::Mipmapped(ref first) => {
                    Texels::Mipmapped(first.array.native.as_ref().map_or(0, |it| it.handle()))
                }
                Texels::Linear { address, format, bytes } => {
                    Texels::Linear { address, format, bytes }
                }
                Texels::Pitched { address, format, size, pitch } => {
                    Texels::Pitched { address, format, size, pitch }
                }
            };
            let sampler = Sampler {
                gives_fractions: gives_fractions || kind == ChannelKind::Float,
                ..*given
            };
            return Ok(Self::of_driver(context, units.create_texture(&texels, &sampler, view)?));
        } else if sampler.is_seamless && sampler.is_filtered {
            return Err(Cause::NotSupported
                .because("only an NVIDIA GPU filters across the edges of a cube"));
        }
        let (bits, last) =
            (8 * channel_bytes - usize::from(kind == ChannelKind::Signed), image.levels.len() - 1);
        let descriptor = Descriptor {
            divisor: if gives_fractions { ((1 << bits) - 1) as f32 } else { 0.0 },
            is_normalised: sampler.is_normalised.into(),
            is_filtered: sampler.is_filtered.into(),
            modes: sampler
                .modes
                .map(|mode| if sampler.is_seamless { AddressMode::Clamp } else { mode } as u32),
            border: std::array::from_fn(|it| {
                if it < image.format.channels { sampler.border[it].to_bits() } else { 0 }
            }),
            blends_levels: blends_levels.into(),
            level_bias: sampler.level_bias,
            level_range: sampler.level_range.map(|level| level.max(0.0).min(last as f32)),
            ..image.describe(TEXTURE_TAG)
        };
        let is_curved = sampler.is_srgb && gives_fractions && bits == 8;
        Self::in_memory(
            context,
            descriptor,
            &image.levels,
            &if is_curved { srgb_curve() } else { Vec::new() },
        )
    }

    /// Makes a surface.
    pub fn surface(context: &Arc<Context>, array: &ArrayLevel) -> Result<Self> {
        context.check()?;
        let image = Image::of_arrays(context, std::slice::from_ref(array), None)?;
        match context.backend.texture_units() {
            Some(units) => Ok(Self::of_driver(context, units.create_surface(array.place())?)),
            None => Self::in_memory(context, image.describe(SURFACE_TAG), &image.levels, &[]),
        }
    }

    fn of_driver(context: &Arc<Context>, native: Box<dyn Native>) -> Self {
        Self { context: context.clone(), handle: native.handle(), native: Some(native) }
    }

    fn in_memory(
        context: &Arc<Context>,
        mut descriptor: Descriptor,
        levels: &[Level],
        curve: &[f32],
    ) -> Result<Self> {
        let before_curve = size_of::<Descriptor>() + size_of_val(levels);
        let handle = context.allocate_for_good(before_curve + size_of_val(curve))?;
        let texture = Self { context: context.clone(), handle, native: None };
        descriptor.curve = if curve.is_empty() { 0 } else { handle + before_curve as u64 };
        let parts = [
            bytemuck::bytes_of(&descriptor),
            bytemuck::cast_slice(levels),
            bytemuck::cast_slice(curve),
        ];
        // SAFETY: the memory is that large, and nobody else knows of it.
        unsafe { context.write_now(handle, &parts.concat()[..]) }.map(|()| texture)
    }

    /// What kernels call it. No other texture of its device has the same.
    pub fn handle(&self) -> u64 {
        self.handle
    }

    /// The device that it is on.
    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }
}

impl Drop for Texture {
    fn drop(&mut self) {
        let context = &self.context;
        match self.native.take() {
            Some(native) => context.release(Resource::Native(native), context.all_work()),
            None => context.free_own(self.handle),
        }
    }
}
