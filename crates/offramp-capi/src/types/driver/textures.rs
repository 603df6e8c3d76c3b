//! The Driver API's types of arrays, textures and surfaces.

use std::ffi::{c_int, c_uint};

use super::*;

enumerations! {
    /// The type of each channel of a texel. Only the first eight are supported.
    enum CUarray_format {
        CU_AD_FORMAT_UNSIGNED_INT8 = 0x01,
        CU_AD_FORMAT_UNSIGNED_INT16 = 0x02,
        CU_AD_FORMAT_UNSIGNED_INT32 = 0x03,
        CU_AD_FORMAT_SIGNED_INT8 = 0x08,
        CU_AD_FORMAT_SIGNED_INT16 = 0x09,
        CU_AD_FORMAT_SIGNED_INT32 = 0x0a,
        CU_AD_FORMAT_HALF = 0x10,
        CU_AD_FORMAT_FLOAT = 0x20,
        CU_AD_FORMAT_NV12 = 0xb0,
        CU_AD_FORMAT_UNORM_INT8X1 = 0xc0,
        CU_AD_FORMAT_UNORM_INT8X2 = 0xc1,
        CU_AD_FORMAT_UNORM_INT8X4 = 0xc2,
        CU_AD_FORMAT_UNORM_INT16X1 = 0xc3,
        CU_AD_FORMAT_UNORM_INT16X2 = 0xc4,
        CU_AD_FORMAT_UNORM_INT16X4 = 0xc5,
        CU_AD_FORMAT_SNORM_INT8X1 = 0xc6,
        CU_AD_FORMAT_SNORM_INT8X2 = 0xc7,
        CU_AD_FORMAT_SNORM_INT8X4 = 0xc8,
        CU_AD_FORMAT_SNORM_INT16X1 = 0xc9,
        CU_AD_FORMAT_SNORM_INT16X2 = 0xca,
        CU_AD_FORMAT_SNORM_INT16X4 = 0xcb,
        CU_AD_FORMAT_BC1_UNORM = 0x91,
        CU_AD_FORMAT_BC1_UNORM_SRGB = 0x92,
        CU_AD_FORMAT_BC2_UNORM = 0x93,
        CU_AD_FORMAT_BC2_UNORM_SRGB = 0x94,
        CU_AD_FORMAT_BC3_UNORM = 0x95,
        CU_AD_FORMAT_BC3_UNORM_SRGB = 0x96,
        CU_AD_FORMAT_BC4_UNORM = 0x97,
        CU_AD_FORMAT_BC4_SNORM = 0x98,
        CU_AD_FORMAT_BC5_UNORM = 0x99,
        CU_AD_FORMAT_BC5_SNORM = 0x9a,
        CU_AD_FORMAT_BC6H_UF16 = 0x9b,
        CU_AD_FORMAT_BC6H_SF16 = 0x9c,
        CU_AD_FORMAT_BC7_UNORM = 0x9d,
        CU_AD_FORMAT_BC7_UNORM_SRGB = 0x9e,
    }

    /// As cudaResourceType.
    enum CUresourcetype {
        CU_RESOURCE_TYPE_ARRAY = 0,
        CU_RESOURCE_TYPE_MIPMAPPED_ARRAY = 1,
        CU_RESOURCE_TYPE_LINEAR = 2,
        CU_RESOURCE_TYPE_PITCH2D = 3,
    }

    /// As cudaResourceViewFormat.
    enum CUresourceViewFormat {
        CU_RES_VIEW_FORMAT_NONE = 0,
        CU_RES_VIEW_FORMAT_UINT_1X8 = 1,
        CU_RES_VIEW_FORMAT_UINT_2X8 = 2,
        CU_RES_VIEW_FORMAT_UINT_4X8 = 3,
        CU_RES_VIEW_FORMAT_SINT_1X8 = 4,
        CU_RES_VIEW_FORMAT_SINT_2X8 = 5,
        CU_RES_VIEW_FORMAT_SINT_4X8 = 6,
        CU_RES_VIEW_FORMAT_UINT_1X16 = 7,
        CU_RES_VIEW_FORMAT_UINT_2X16 = 8,
        CU_RES_VIEW_FORMAT_UINT_4X16 = 9,
        CU_RES_VIEW_FORMAT_SINT_1X16 = 10,
        CU_RES_VIEW_FORMAT_SINT_2X16 = 11,
        CU_RES_VIEW_FORMAT_SINT_4X16 = 12,
        CU_RES_VIEW_FORMAT_UINT_1X32 = 13,
        CU_RES_VIEW_FORMAT_UINT_2X32 = 14,
        CU_RES_VIEW_FORMAT_UINT_4X32 = 15,
        CU_RES_VIEW_FORMAT_SINT_1X32 = 16,
        CU_RES_VIEW_FORMAT_SINT_2X32 = 17,
        CU_RES_VIEW_FORMAT_SINT_4X32 = 18,
        CU_RES_VIEW_FORMAT_FLOAT_1X16 = 19,
        CU_RES_VIEW_FORMAT_FLOAT_2X16 = 20,
        CU_RES_VIEW_FORMAT_FLOAT_4X16 = 21,
        CU_RES_VIEW_FORMAT_FLOAT_1X32 = 22,
        CU_RES_VIEW_FORMAT_FLOAT_2X32 = 23,
        CU_RES_VIEW_FORMAT_FLOAT_4X32 = 24,
        CU_RES_VIEW_FORMAT_UNSIGNED_BC1 = 25,
        CU_RES_VIEW_FORMAT_UNSIGNED_BC2 = 26,
        CU_RES_VIEW_FORMAT_UNSIGNED_BC3 = 27,
        CU_RES_VIEW_FORMAT_UNSIGNED_BC4 = 28,
        CU_RES_VIEW_FORMAT_SIGNED_BC4 = 29,
        CU_RES_VIEW_FORMAT_UNSIGNED_BC5 = 30,
        CU_RES_VIEW_FORMAT_SIGNED_BC5 = 31,
        CU_RES_VIEW_FORMAT_UNSIGNED_BC6H = 32,
        CU_RES_VIEW_FORMAT_SIGNED_BC6H = 33,
        CU_RES_VIEW_FORMAT_UNSIGNED_BC7 = 34,
    }

    /// As cudaTextureAddressMode.
    enum CUaddress_mode {
        CU_TR_ADDRESS_MODE_WRAP = 0,
        CU_TR_ADDRESS_MODE_CLAMP = 1,
        CU_TR_ADDRESS_MODE_MIRROR = 2,
        CU_TR_ADDRESS_MODE_BORDER = 3,
    }

    /// As cudaTextureFilterMode.
    enum CUfilter_mode {
        CU_TR_FILTER_MODE_POINT = 0,
        CU_TR_FILTER_MODE_LINEAR = 1,
    }

    /// The layer of each face of a cube.
    enum CUarray_cubemap_face {
        CU_CUBEMAP_FACE_POSITIVE_X = 0,
        CU_CUBEMAP_FACE_NEGATIVE_X = 1,
        CU_CUBEMAP_FACE_POSITIVE_Y = 2,
        CU_CUBEMAP_FACE_NEGATIVE_Y = 3,
        CU_CUBEMAP_FACE_POSITIVE_Z = 4,
        CU_CUBEMAP_FACE_NEGATIVE_Z = 5,
    }
}

macros! {
    /// The flags of an array.
    group c_uint {
        CUDA_ARRAY3D_LAYERED = 1,
        CUDA_ARRAY3D_2DARRAY = 1,
        CUDA_ARRAY3D_SURFACE_LDST = 2,
        CUDA_ARRAY3D_CUBEMAP = 4,
        CUDA_ARRAY3D_TEXTURE_GATHER = 8,
        CUDA_ARRAY3D_DEPTH_TEXTURE = 0x10,
        CUDA_ARRAY3D_COLOR_ATTACHMENT = 0x20,
        CUDA_ARRAY3D_SPARSE = 0x40,
        CUDA_ARRAY3D_DEFERRED_MAPPING = 0x80,
    }

    /// The flags of a texture.
    group c_uint {
        CU_TRSA_OVERRIDE_FORMAT = 1,
        CU_TRSF_READ_AS_INTEGER = 1,
        CU_TRSF_NORMALIZED_COORDINATES = 2,
        CU_TRSF_SRGB = 0x10,
        CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION = 0x20,
        CU_TRSF_SEAMLESS_CUBEMAP = 0x40,
    }
}

structures! {
    /// An array of one or two dimensions.
    struct CUDA_ARRAY_DESCRIPTOR(24) {
        Width, Height: usize;
        Format: CUarray_format;
        NumChannels: c_uint;
    }

    /// Any array.
    struct CUDA_ARRAY3D_DESCRIPTOR(40) {
        Width, Height, Depth: usize;
        Format: CUarray_format;
        NumChannels, Flags: c_uint;
    }

    /// Texels in an array.
    struct CUresourceArray(8) {
        hArray: CUarray;
    }

    /// Texels in a mipmapped array.
    struct CUresourceMipmap(8) {
        hMipmappedArray: CUmipmappedArray;
    }

    /// Texels in a run of device memory.
    struct CUresourceLinear(24) {
        devPtr: CUdeviceptr;
        format: CUarray_format;
        numChannels: c_uint;
        sizeInBytes: usize;
    }

    /// Texels in rows of device memory.
    struct CUresourcePitch2D(40) {
        devPtr: CUdeviceptr;
        format: CUarray_format;
        numChannels: c_uint;
        width, height, pitchInBytes: usize;
    }

    /// Room for later sorts.
    struct CUresourceReserved(128) {
        reserved: [c_int; 32];
    }

    /// One of those.
    union CUresource(128) {
        array: CUresourceArray;
        mipmap: CUresourceMipmap;
        linear: CUresourceLinear;
        pitch2D: CUresourcePitch2D;
        reserved: CUresourceReserved;
    }

    /// What a texture or a surface reads.
    struct CUDA_RESOURCE_DESC(144) {
        resType: CUresourcetype;
        res: CUresource;
        flags: c_uint;
    }

    /// How a texture is read.
    struct CUDA_TEXTURE_DESC(104) {
        addressMode: [CUaddress_mode; 3];
        filterMode: CUfilter_mode;
        flags, maxAnisotropy: c_uint;
        mipmapFilterMode: CUfilter_mode;
        mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp: f32;
        borderColor: [f32; 4];
        reserved: [c_int; 12];
    }

    /// The part of an array that a texture shows.
    struct CUDA_RESOURCE_VIEW_DESC(112) {
        format: CUresourceViewFormat;
        width, height, depth: usize;
        firstMipmapLevel, lastMipmapLevel, firstLayer, lastLayer: c_uint;
        reserved: [c_uint; 16];
    }
}
