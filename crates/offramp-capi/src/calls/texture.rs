//! Texture and surface objects.

use std::ffi::c_int;

use offramp_process::textures::{self, ARRAYS, MIPMAPS, Recipe};
use offramp_process::{contexts, devices};
use offramp_runtime::array_limits;
use offramp_runtime::textures::{AddressMode, ChannelKind, Format, Sampler, Texels, View};

use crate::entry::{In, Out, require};
use crate::errors::Result;
use crate::types::*;

impl cudaResourceDesc {
    pub fn texels(&self) -> Result<Texels<usize>> {
        // SAFETY: the type says which member is set, and all are numbers.
        Ok(unsafe {
            match (self.resType, self.res) {
                (cudaResourceTypeArray, cudaResource { array }) => Texels::Array(array.array),
                (cudaResourceTypeMipmappedArray, cudaResource { mipmap }) => {
                    Texels::Mipmapped(mipmap.mipmap)
                }
                (cudaResourceTypeLinear, cudaResource { linear: it }) => Texels::Linear {
                    address: it.devPtr,
                    format: it.desc.format()?,
                    bytes: it.sizeInBytes,
                },
                (cudaResourceTypePitch2D, cudaResource { pitch2D: it }) => Texels::Pitched {
                    address: it.devPtr,
                    format: it.desc.format()?,
                    size: [it.width, it.height],
                    pitch: it.pitchInBytes,
                },
                _ => return Err(cudaErrorInvalidValue.into()),
            }
        })
    }

    fn of(texels: Texels<usize>) -> Self {
        let mut res = cudaResource::default();
        let resType = match texels {
            Texels::Array(array) => {
                res.array = cudaResourceArray { array };
                cudaResourceTypeArray
            }
            Texels::Mipmapped(mipmap) => {
                res.mipmap = cudaResourceMipmap { mipmap };
                cudaResourceTypeMipmappedArray
            }
            Texels::Linear { address: devPtr, format, bytes: sizeInBytes } => {
                res.linear = cudaResourceLinear {
                    devPtr,
                    desc: cudaChannelFormatDesc::of(format),
                    sizeInBytes,
                };
                cudaResourceTypeLinear
            }
            Texels::Pitched {
                address: devPtr,
                format,
                size: [width, height],
                pitch: pitchInBytes,
            } => {
                let desc = cudaChannelFormatDesc::of(format);
                res.pitch2D = cudaResourcePitch2D { devPtr, desc, width, height, pitchInBytes };
                cudaResourceTypePitch2D
            }
        };
        Self { resType, res }
    }
}

impl cudaTextureDesc {
    pub fn sampler(&self) -> Result<Sampler> {
        let [x, y, z] = self
            .addressMode
            .map(|it| AddressMode::from_repr(it.0 as u32).ok_or(cudaErrorInvalidValue));
        require(
            self.filterMode.is_named()
                && self.mipmapFilterMode.is_named()
                && self.readMode.is_named(),
        )?;
        Ok(Sampler {
            modes: [x?, y?, z?],
            is_filtered: self.filterMode == cudaFilterModeLinear,
            gives_fractions: self.readMode == cudaReadModeNormalizedFloat,
            is_srgb: self.sRGB != 0,
            border: self.borderColor,
            is_normalised: self.normalizedCoords != 0,
            anisotropy: self.maxAnisotropy,
            blends_levels: self.mipmapFilterMode == cudaFilterModeLinear,
            level_bias: self.mipmapLevelBias,
            level_range: [self.minMipmapLevelClamp, self.maxMipmapLevelClamp],
            is_exactly_trilinear: self.disableTrilinearOptimization != 0,
            is_seamless: self.seamlessCubemap != 0,
        })
    }

    pub fn of(sampler: &Sampler) -> Self {
        Self {
            addressMode: sampler.modes.map(|mode| cudaTextureAddressMode(mode as c_int)),
            filterMode: cudaTextureFilterMode(sampler.is_filtered.into()),
            readMode: cudaTextureReadMode(sampler.gives_fractions.into()),
            sRGB: sampler.is_srgb.into(),
            borderColor: sampler.border,
            normalizedCoords: sampler.is_normalised.into(),
            maxAnisotropy: sampler.anisotropy,
            mipmapFilterMode: cudaTextureFilterMode(sampler.blends_levels.into()),
            mipmapLevelBias: sampler.level_bias,
            minMipmapLevelClamp: sampler.level_range[0],
            maxMipmapLevelClamp: sampler.level_range[1],
            disableTrilinearOptimization: sampler.is_exactly_trilinear.into(),
            seamlessCubemap: sampler.is_seamless.into(),
        }
    }
}

impl cudaResourceViewDesc {
    pub fn view(&self) -> Result<View> {
        require(self.format.is_named())?;
        let format = |position| Format::all().nth(position).ok_or(cudaErrorNotSupported);
        Ok(View {
            format: (self.format.0 as usize).checked_sub(1).map(format).transpose()?,
            size: [self.width, self.height, self.depth],
            levels: [self.firstMipmapLevel, self.lastMipmapLevel],
            layers: [self.firstLayer, self.lastLayer],
        })
    }

    fn of(view: &View) -> Self {
        let View { size: [width, height, depth], levels, layers: [firstLayer, lastLayer], .. } =
            *view;
        let format = cudaResourceViewFormat(view.format_number());
        let [firstMipmapLevel, lastMipmapLevel] = levels;
        Self {
            format,
            width,
            height,
            depth,
            firstMipmapLevel,
            lastMipmapLevel,
            firstLayer,
            lastLayer,
        }
    }
}

/// Makes a texture, or a surface if it has no sampler.
pub fn create(object: Out<u64>, recipe: Recipe) -> Result {
    object.set_with(|| Ok(recipe.create(&contexts::current_device()?.context)?))
}

pub fn recipe(object: u64, is_surface: bool) -> Result<Recipe> {
    Ok(Recipe::of(&contexts::current_device()?.context, is_surface, object)?)
}

/// Unlike the driver, the runtime refuses to read long integers as fractions.
pub fn check_read_mode(Recipe { texels, sampler, view }: &Recipe) -> Result {
    let format = match *texels {
        Texels::Array(array) => ARRAYS.get(array)?.shape().format,
        Texels::Mipmapped(array) => ARRAYS.get(MIPMAPS.get(array)?.levels[0])?.shape().format,
        Texels::Linear { format, .. } | Texels::Pitched { format, .. } => format,
    };
    let Format { kind, channel_bytes, .. } = view.and_then(|it| it.format).unwrap_or(format);
    let is_long = kind != ChannelKind::Float && channel_bytes == 4;
    if is_long && sampler.is_some_and(|it| it.gives_fractions) {
        Err(cudaErrorInvalidNormSetting.into())
    } else {
        Ok(())
    }
}

calls! {
    fn cudaCreateTextureObject(
        texture: Out<cudaTextureObject_t>, resource: In<cudaResourceDesc>, how: In<cudaTextureDesc>,
        view: In<cudaResourceViewDesc>,
    ) {
        let view = view.get().ok().map(|it| it.view()).transpose()?;
        let recipe = Recipe { texels: resource.get()?.texels()?, sampler: Some(how.get()?.sampler()?), view };
        check_read_mode(&recipe)?;
        create(texture, recipe)
    }

    fn cudaDestroyTextureObject(texture: cudaTextureObject_t) {
        Ok(textures::destroy_object(&contexts::current_device()?.context, false, texture)?)
    }

    fn cudaGetTextureObjectResourceDesc(resource: Out<cudaResourceDesc>, texture: cudaTextureObject_t) {
        resource.set(cudaResourceDesc::of(recipe(texture, false)?.texels))
    }

    fn cudaGetTextureObjectTextureDesc(how: Out<cudaTextureDesc>, texture: cudaTextureObject_t) {
        how.set(cudaTextureDesc::of(&recipe(texture, false)?.sampler.ok_or(cudaErrorInvalidValue)?))
    }

    fn cudaGetTextureObjectResourceViewDesc(view: Out<cudaResourceViewDesc>, texture: cudaTextureObject_t) {
        view.set(cudaResourceViewDesc::of(&recipe(texture, false)?.view.ok_or(cudaErrorInvalidValue)?))
    }

    fn cudaCreateSurfaceObject(surface: Out<cudaSurfaceObject_t>, resource: In<cudaResourceDesc>) {
        create(surface, Recipe { texels: resource.get()?.texels()?, sampler: None, view: None })
    }

    fn cudaDestroySurfaceObject(surface: cudaSurfaceObject_t) {
        Ok(textures::destroy_object(&contexts::current_device()?.context, true, surface)?)
    }

    fn cudaGetSurfaceObjectResourceDesc(resource: Out<cudaResourceDesc>, surface: cudaSurfaceObject_t) {
        resource.set(cudaResourceDesc::of(recipe(surface, true)?.texels))
    }

    fn cudaDeviceGetTexture1DLinearMaxWidth(texels: Out<usize>, format: In<cudaChannelFormatDesc>, device: c_int) {
        devices::numbered(device)?;
        format.get()?.format().and_then(|_| texels.set(array_limits::LINEAR))
    }
}
