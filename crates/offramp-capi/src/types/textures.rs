//! The types of arrays, textures and surfaces.

use std::ffi::{c_int, c_uint};

use super::*;

enumerations! {
    /// How the channels of a texel are read. Only the first three are supported.
    enum cudaChannelFormatKind {
        cudaChannelFormatKindSigned = 0,
        cudaChannelFormatKindUnsigned = 1,
        cudaChannelFormatKindFloat = 2,
        cudaChannelFormatKindNone = 3,
        cudaChannelFormatKindNV12 = 4,
        cudaChannelFormatKindUnsignedNormalized8X1 = 5,
        cudaChannelFormatKindUnsignedNormalized8X2 = 6,
        cudaChannelFormatKindUnsignedNormalized8X4 = 7,
        cudaChannelFormatKindUnsignedNormalized16X1 = 8,
        cudaChannelFormatKindUnsignedNormalized16X2 = 9,
        cudaChannelFormatKindUnsignedNormalized16X4 = 10,
        cudaChannelFormatKindSignedNormalized8X1 = 11,
        cudaChannelFormatKindSignedNormalized8X2 = 12,
        cudaChannelFormatKindSignedNormalized8X4 = 13,
        cudaChannelFormatKindSignedNormalized16X1 = 14,
        cudaChannelFormatKindSignedNormalized16X2 = 15,
        cudaChannelFormatKindSignedNormalized16X4 = 16,
        cudaChannelFormatKindUnsignedBlockCompressed1 = 17,
        cudaChannelFormatKindUnsignedBlockCompressed1SRGB = 18,
        cudaChannelFormatKindUnsignedBlockCompressed2 = 19,
        cudaChannelFormatKindUnsignedBlockCompressed2SRGB = 20,
        cudaChannelFormatKindUnsignedBlockCompressed3 = 21,
        cudaChannelFormatKindUnsignedBlockCompressed3SRGB = 22,
        cudaChannelFormatKindUnsignedBlockCompressed4 = 23,
        cudaChannelFormatKindSignedBlockCompressed4 = 24,
        cudaChannelFormatKindUnsignedBlockCompressed5 = 25,
        cudaChannelFormatKindSignedBlockCompressed5 = 26,
        cudaChannelFormatKindUnsignedBlockCompressed6H = 27,
        cudaChannelFormatKindSignedBlockCompressed6H = 28,
        cudaChannelFormatKindUnsignedBlockCompressed7 = 29,
        cudaChannelFormatKindUnsignedBlockCompressed7SRGB = 30,
    }

    /// What a texture lies in.
    enum cudaResourceType {
        cudaResourceTypeArray = 0,
        cudaResourceTypeMipmappedArray = 1,
        cudaResourceTypeLinear = 2,
        cudaResourceTypePitch2D = 3,
    }

    /// What a view takes texels for. The compressed ones are not supported.
    enum cudaResourceViewFormat {
        cudaResViewFormatNone = 0,
        cudaResViewFormatUnsignedChar1 = 1,
        cudaResViewFormatUnsignedChar2 = 2,
        cudaResViewFormatUnsignedChar4 = 3,
        cudaResViewFormatSignedChar1 = 4,
        cudaResViewFormatSignedChar2 = 5,
        cudaResViewFormatSignedChar4 = 6,
        cudaResViewFormatUnsignedShort1 = 7,
        cudaResViewFormatUnsignedShort2 = 8,
        cudaResViewFormatUnsignedShort4 = 9,
        cudaResViewFormatSignedShort1 = 10,
        cudaResViewFormatSignedShort2 = 11,
        cudaResViewFormatSignedShort4 = 12,
        cudaResViewFormatUnsignedInt1 = 13,
        cudaResViewFormatUnsignedInt2 = 14,
        cudaResViewFormatUnsignedInt4 = 15,
        cudaResViewFormatSignedInt1 = 16,
        cudaResViewFormatSignedInt2 = 17,
        cudaResViewFormatSignedInt4 = 18,
        cudaResViewFormatHalf1 = 19,
        cudaResViewFormatHalf2 = 20,
        cudaResViewFormatHalf4 = 21,
        cudaResViewFormatFloat1 = 22,
        cudaResViewFormatFloat2 = 23,
        cudaResViewFormatFloat4 = 24,
        cudaResViewFormatUnsignedBlockCompressed1 = 25,
        cudaResViewFormatUnsignedBlockCompressed2 = 26,
        cudaResViewFormatUnsignedBlockCompressed3 = 27,
        cudaResViewFormatUnsignedBlockCompressed4 = 28,
        cudaResViewFormatSignedBlockCompressed4 = 29,
        cudaResViewFormatUnsignedBlockCompressed5 = 30,
        cudaResViewFormatSignedBlockCompressed5 = 31,
        cudaResViewFormatUnsignedBlockCompressed6H = 32,
        cudaResViewFormatSignedBlockCompressed6H = 33,
        cudaResViewFormatUnsignedBlockCompressed7 = 34,
    }

    /// What a coordinate outside a texture means.
    enum cudaTextureAddressMode {
        cudaAddressModeWrap = 0,
        cudaAddressModeClamp = 1,
        cudaAddressModeMirror = 2,
        cudaAddressModeBorder = 3,
    }

    /// Whether neighbouring texels, or levels, are blended.
    enum cudaTextureFilterMode {
        cudaFilterModePoint = 0,
        cudaFilterModeLinear = 1,
    }

    /// Whether short integers are read as floats up to one.
    enum cudaTextureReadMode {
        cudaReadModeElementType = 0,
        cudaReadModeNormalizedFloat = 1,
    }

    /// What an access outside a surface does.
    enum cudaSurfaceBoundaryMode {
        cudaBoundaryModeZero = 0,
        cudaBoundaryModeClamp = 1,
        cudaBoundaryModeTrap = 2,
    }

    /// No call takes this.
    enum cudaSurfaceFormatMode {
        cudaFormatModeForced = 0,
        cudaFormatModeAuto = 1,
    }
}

macros! {
    /// The flags of an array. The last two are not supported.
    group c_uint {
        cudaArrayDefault = 0,
        cudaArrayLayered = 1,
        cudaArraySurfaceLoadStore = 2,
        cudaArrayCubemap = 4,
        cudaArrayTextureGather = 8,
        cudaArrayColorAttachment = 0x20,
        cudaArraySparse = 0x40,
        cudaArrayDeferredMapping = 0x80,
    }

    /// The shapes of textures and surfaces.
    group c_int {
        cudaTextureType1D = 1,
        cudaTextureType2D = 2,
        cudaTextureType3D = 3,
        cudaTextureTypeCubemap = 0x0c,
        cudaTextureType1DLayered = 0xf1,
        cudaTextureType2DLayered = 0xf2,
        cudaTextureTypeCubemapLayered = 0xfc,
        cudaSurfaceType1D = 1,
        cudaSurfaceType2D = 2,
        cudaSurfaceType3D = 3,
        cudaSurfaceTypeCubemap = 0x0c,
        cudaSurfaceType1DLayered = 0xf1,
        cudaSurfaceType2DLayered = 0xf2,
        cudaSurfaceTypeCubemapLayered = 0xfc,
    }
}

structures! {
    /// The bits of each channel of a texel.
    struct cudaChannelFormatDesc(20) {
        x, y, z, w: c_int;
        f: cudaChannelFormatKind;
    }

    /// Texels in an array.
    struct cudaResourceArray(8) {
        array: cudaArray_t;
    }

    /// Texels in a mipmapped array.
    struct cudaResourceMipmap(8) {
        mipmap: cudaMipmappedArray_t;
    }

    /// Texels in a run of device memory.
    struct cudaResourceLinear(40) {
        devPtr: Pointer;
        desc: cudaChannelFormatDesc;
        sizeInBytes: usize;
    }

    /// Texels in rows of device memory.
    struct cudaResourcePitch2D(56) {
        devPtr: Pointer;
        desc: cudaChannelFormatDesc;
        width, height, pitchInBytes: usize;
    }

    /// One of those.
    union cudaResource(56) {
        array: cudaResourceArray;
        mipmap: cudaResourceMipmap;
        linear: cudaResourceLinear;
        pitch2D: cudaResourcePitch2D;
    }

    /// What a texture or a surface reads.
    struct cudaResourceDesc(64) {
        resType: cudaResourceType;
        res: cudaResource;
    }

    /// The part of an array that a texture shows.
    struct cudaResourceViewDesc(48) {
        format: cudaResourceViewFormat;
        width, height, depth: usize;
        firstMipmapLevel, lastMipmapLevel, firstLayer, lastLayer: c_uint;
    }

    /// How a texture is read.
    struct cudaTextureDesc(72) {
        addressMode: [cudaTextureAddressMode; 3];
        filterMode: cudaTextureFilterMode;
        readMode: cudaTextureReadMode;
        sRGB: c_int;
        borderColor: [f32; 4];
        normalizedCoords: c_int;
        maxAnisotropy: c_uint;
        mipmapFilterMode: cudaTextureFilterMode;
        mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp: f32;
        disableTrilinearOptimization, seamlessCubemap: c_int;
    }
}
