//! Arrays, textures and surfaces.

use std::ffi::{c_int, c_uint};

use offramp_process::textures::{ARRAYS, Recipe};
use offramp_runtime::textures::{ArrayShape, Format, Sampler, Texels};

use crate::calls::array::{self, Place, copy_run};
use crate::calls::texture::{self, recipe};
use crate::calls::transfer::Submission;
use crate::entry::{In, Out, require};
use crate::errors::Result;
use crate::types::driver::*;

fn format(number: CUarray_format, channels: c_uint) -> Result<Format> {
    let found =
        Format::all().find(|it| (it.number(), it.channels) == (number.0, channels as usize));
    let is_known = number.is_named() && number.0 > CU_AD_FORMAT_FLOAT.0;
    Ok(found.ok_or(if is_known { cudaErrorNotSupported } else { cudaErrorInvalidValue })?)
}

fn numbers(format: Format) -> (CUarray_format, c_uint) {
    (CUarray_format(format.number()), format.channels as c_uint)
}

impl CUDA_ARRAY3D_DESCRIPTOR {
    fn shape(self) -> Result<ArrayShape> {
        let format = format(self.Format, self.NumChannels)?;
        Ok(ArrayShape { format, size: [self.Width, self.Height, self.Depth], flags: self.Flags })
    }
}

impl CUDA_RESOURCE_DESC {
    fn texels(&self) -> Result<Texels<usize>> {
        require(self.flags == 0)?;
        // SAFETY: the type says which member is set, and all are numbers.
        Ok(unsafe {
            match (self.resType, self.res) {
                (CU_RESOURCE_TYPE_ARRAY, CUresource { array }) => Texels::Array(array.hArray),
                (CU_RESOURCE_TYPE_MIPMAPPED_ARRAY, CUresource { mipmap }) => {
                    Texels::Mipmapped(mipmap.hMipmappedArray)
                }
                (CU_RESOURCE_TYPE_LINEAR, CUresource { linear: it }) => {
                    let format = format(it.format, it.numChannels)?;
                    Texels::Linear { address: it.devPtr, format, bytes: it.sizeInBytes }
                }
                (CU_RESOURCE_TYPE_PITCH2D, CUresource { pitch2D: it }) => Texels::Pitched {
                    address: it.devPtr,
                    format: format(it.format, it.numChannels)?,
                    size: [it.width, it.height],
                    pitch: it.pitchInBytes,
                },
                _ => return Err(cudaErrorInvalidValue.into()),
            }
        })
    }

    fn of(texels: Texels<usize>) -> Self {
        let mut res = CUresource::default();
        let resType = match texels {
            Texels::Array(hArray) => {
                res.array = CUresourceArray { hArray };
                CU_RESOURCE_TYPE_ARRAY
            }
            Texels::Mipmapped(hMipmappedArray) => {
                res.mipmap = CUresourceMipmap { hMipmappedArray };
                CU_RESOURCE_TYPE_MIPMAPPED_ARRAY
            }
            Texels::Linear { address: devPtr, format, bytes: sizeInBytes } => {
                let (format, numChannels) = numbers(format);
                res.linear = CUresourceLinear { devPtr, format, numChannels, sizeInBytes };
                CU_RESOURCE_TYPE_LINEAR
            }
            Texels::Pitched {
                address: devPtr,
                format,
                size: [width, height],
                pitch: pitchInBytes,
            } => {
                let (format, numChannels) = numbers(format);
                res.pitch2D =
                    CUresourcePitch2D { devPtr, format, numChannels, width, height, pitchInBytes };
                CU_RESOURCE_TYPE_PITCH2D
            }
        };
        Self { resType, res, flags: 0 }
    }
}

/// Converts between a structure of each interface, given the fields that differ and those that do not.
macro_rules! converted {
    ($from:ident => $to:ident { $($field:ident: $value:expr,)* }, $($same:ident)*) => {
        {
            #[allow(clippy::needless_update, reason = "only some have reserved fields")]
            let converted = $to { $($field: $value,)* $($same: $from.$same,)* ..Default::default() };
            converted
        }
    };
}

impl CUDA_TEXTURE_DESC {
    fn sampler(self) -> Result<Sampler> {
        let has = |flag| c_int::from(self.flags & flag != 0);
        let how = converted!(self => cudaTextureDesc {
            addressMode: self.addressMode.map(|it| cudaTextureAddressMode(it.0)),
            filterMode: cudaTextureFilterMode(self.filterMode.0),
            mipmapFilterMode: cudaTextureFilterMode(self.mipmapFilterMode.0),
            readMode: cudaTextureReadMode(1 - has(CU_TRSF_READ_AS_INTEGER)),
            sRGB: has(CU_TRSF_SRGB),
            normalizedCoords: has(CU_TRSF_NORMALIZED_COORDINATES),
            disableTrilinearOptimization: has(CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION),
            seamlessCubemap: has(CU_TRSF_SEAMLESS_CUBEMAP),
        }, borderColor maxAnisotropy mipmapLevelBias minMipmapLevelClamp maxMipmapLevelClamp);
        let sampler = how.sampler()?;
        require(sampler.flags() == self.flags).map(|()| sampler)
    }

    fn of(sampler: &Sampler) -> Self {
        let how = cudaTextureDesc::of(sampler);
        converted!(how => Self {
            addressMode: how.addressMode.map(|it| CUaddress_mode(it.0)),
            filterMode: CUfilter_mode(how.filterMode.0),
            mipmapFilterMode: CUfilter_mode(how.mipmapFilterMode.0),
            flags: sampler.flags(),
        }, borderColor maxAnisotropy mipmapLevelBias minMipmapLevelClamp maxMipmapLevelClamp)
    }
}

driver_calls! {
    in_context {
        fn cuArrayCreate + _v2(array: Out<CUarray>, description: In<CUDA_ARRAY_DESCRIPTOR>) {
            let flat = description.get()?;
            let whole = converted!(flat => CUDA_ARRAY3D_DESCRIPTOR {}, Width Height Format NumChannels);
            array::create(array, whole.shape()?, None)
        }

        fn cuArray3DCreate + _v2(array: Out<CUarray>, description: In<CUDA_ARRAY3D_DESCRIPTOR>) {
            array::create(array, description.get()?.shape()?, None)
        }

        fn cuMipmappedArrayCreate(
            array: Out<CUmipmappedArray>, description: In<CUDA_ARRAY3D_DESCRIPTOR>, levels: c_uint,
        ) {
            array::create(array, description.get()?.shape()?, Some(levels))
        }

        fn cuTexObjectCreate(
            texture: Out<CUtexObject>, resource: In<CUDA_RESOURCE_DESC>, how: In<CUDA_TEXTURE_DESC>,
            view: In<CUDA_RESOURCE_VIEW_DESC>,
        ) {
            let view = view.get().ok().map(|it| {
                converted!(it => cudaResourceViewDesc { format: cudaResourceViewFormat(it.format.0), },
                    width height depth firstMipmapLevel lastMipmapLevel firstLayer lastLayer).view()
            });
            let (texels, sampler) = (resource.get()?.texels()?, Some(how.get()?.sampler()?));
            texture::create(texture, Recipe { texels, sampler, view: view.transpose()? })
        }

        fn cuTexObjectDestroy(texture: CUtexObject) = texture::cudaDestroyTextureObject;

        fn cuTexObjectGetResourceDesc(resource: Out<CUDA_RESOURCE_DESC>, texture: CUtexObject) {
            resource.set(CUDA_RESOURCE_DESC::of(recipe(texture, false)?.texels))
        }

        fn cuTexObjectGetTextureDesc(how: Out<CUDA_TEXTURE_DESC>, texture: CUtexObject) {
            how.set(CUDA_TEXTURE_DESC::of(&recipe(texture, false)?.sampler.ok_or(cudaErrorInvalidValue)?))
        }

        fn cuTexObjectGetResourceViewDesc(view: Out<CUDA_RESOURCE_VIEW_DESC>, texture: CUtexObject) {
            let it = Out::receive(|it| texture::cudaGetTextureObjectResourceViewDesc(it, texture))?;
            view.set(converted!(it => CUDA_RESOURCE_VIEW_DESC { format: CUresourceViewFormat(it.format.0), },
                width height depth firstMipmapLevel lastMipmapLevel firstLayer lastLayer))
        }

        fn cuSurfObjectCreate(surface: Out<CUsurfObject>, resource: In<CUDA_RESOURCE_DESC>) {
            texture::create(surface, Recipe { texels: resource.get()?.texels()?, sampler: None, view: None })
        }

        fn cuSurfObjectDestroy(surface: CUsurfObject) = texture::cudaDestroySurfaceObject;

        fn cuSurfObjectGetResourceDesc(resource: Out<CUDA_RESOURCE_DESC>, surface: CUsurfObject) {
            resource.set(CUDA_RESOURCE_DESC::of(recipe(surface, true)?.texels))
        }
    }

    on_objects {
        fn cuDeviceGetTexture1DLinearMaxWidth(
            texels: Out<usize>, number: CUarray_format, channels: c_uint, device: CUdevice,
        ) {
            let format = cudaChannelFormatDesc::of(format(number, channels)?);
            In::lend(format, |it| texture::cudaDeviceGetTexture1DLinearMaxWidth(texels, it, device))
        }

        fn cuArrayDestroy(array: CUarray) = array::cudaFreeArray;
        fn cuMipmappedArrayDestroy(array: CUmipmappedArray) = array::cudaFreeMipmappedArray;
        fn cuMipmappedArrayGetLevel(level: Out<CUarray>, array: CUmipmappedArray, number: c_uint)
            = array::cudaGetMipmappedArrayLevel;

        fn cuArray3DGetDescriptor + _v2(description: Out<CUDA_ARRAY3D_DESCRIPTOR>, array: CUarray) {
            let ArrayShape { format, size: [Width, Height, Depth], flags: Flags } = ARRAYS.get(array)?.shape();
            let (Format, NumChannels) = numbers(format);
            description.set(CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Depth, Format, NumChannels, Flags })
        }

        fn cuArrayGetDescriptor + _v2(description: Out<CUDA_ARRAY_DESCRIPTOR>, array: CUarray) {
            let whole = Out::receive(|it| cuArray3DGetDescriptor(it, array))?;
            require(whole.Depth == 0)?;
            let CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Format, NumChannels, .. } = whole;
            description.set(CUDA_ARRAY_DESCRIPTOR { Width, Height, Format, NumChannels })
        }

        fn cuMemcpyDtoA + _v2 [_ptds null](target: CUarray, offset: usize, source: CUdeviceptr, bytes: usize) {
            array::cudaMemcpyToArray(null, target, offset, 0, source, bytes, cudaMemcpyDeviceToDevice)
        }

        fn cuMemcpyAtoD + _v2 [_ptds null](target: CUdeviceptr, source: CUarray, offset: usize, bytes: usize) {
            array::cudaMemcpyFromArray(null, target, source, offset, 0, bytes, cudaMemcpyDeviceToDevice)
        }

        fn cuMemcpyHtoA + _v2 [_ptds null](target: CUarray, offset: usize, source: ConstPointer, bytes: usize) {
            array::cudaMemcpyToArray(null, target, offset, 0, source, bytes, cudaMemcpyHostToDevice)
        }

        fn cuMemcpyAtoH + _v2 [_ptds null](target: Pointer, source: CUarray, offset: usize, bytes: usize) {
            array::cudaMemcpyFromArray(null, target, source, offset, 0, bytes, cudaMemcpyDeviceToHost)
        }

        fn cuMemcpyHtoAAsync + _v2 [_ptsz null](
            target: CUarray, offset: usize, source: ConstPointer, bytes: usize, stream: CUstream,
        ) {
            array::cudaMemcpyToArrayAsync(null, target, offset, 0, source, bytes, cudaMemcpyHostToDevice, stream)
        }

        fn cuMemcpyAtoHAsync + _v2 [_ptsz null](
            target: Pointer, source: CUarray, offset: usize, bytes: usize, stream: CUstream,
        ) {
            array::cudaMemcpyFromArrayAsync(null, target, source, offset, 0, bytes, cudaMemcpyDeviceToHost, stream)
        }

        fn cuMemcpyAtoA + _v2 [_ptds null](
            target: CUarray, target_offset: usize, source: CUarray, source_offset: usize, bytes: usize,
        ) {
            let places = [Place::Array(target, target_offset, 0), Place::Array(source, source_offset, 0)];
            copy_run(Submission::plain(null), places, bytes, cudaMemcpyDeviceToDevice)
        }
    }
}
