// The functions that sample a texture, as a table. This is read once for objects and once for references.
//
// A row is the name, the PTX, the parameters and the operands. In the PTX, %4 is the handle.

#define __OFFRAMP_X float __x
#define __OFFRAMP_XY float __x, float __y
#define __OFFRAMP_XYZ float __x, float __y, float __z
#define __OFFRAMP_2(__v) "f"(__v.x), "f"(__v.y)
#define __OFFRAMP_3(__v) "f"(__v.x), "f"(__v.y), "f"(__v.z)

// clang-format off
__OFFRAMP_SAMPLE(tex1Dfetch, "tex.1d", "s32", "{%5}]", (int __x), "r"(__x))

__OFFRAMP_SAMPLE(tex1D, "tex.1d", "f32", "{%5}]", (__OFFRAMP_X), "f"(__x))
__OFFRAMP_SAMPLE(tex2D, "tex.2d", "f32", "{%5, %6}]", (__OFFRAMP_XY), "f"(__x), "f"(__y))
__OFFRAMP_SAMPLE(tex3D, "tex.3d", "f32", "{%5, %6, %7, %7}]", (__OFFRAMP_XYZ), "f"(__x), "f"(__y), "f"(__z))
__OFFRAMP_SAMPLE(tex1DLayered, "tex.a1d", "f32", "{%5, %6}]", (__OFFRAMP_X, int __layer), "r"(__layer), "f"(__x))
__OFFRAMP_SAMPLE(tex2DLayered, "tex.a2d", "f32", "{%5, %6, %7, %7}]", (__OFFRAMP_XY, int __layer),
                 "r"(__layer), "f"(__x), "f"(__y))
__OFFRAMP_SAMPLE(texCubemap, "tex.cube", "f32", "{%5, %6, %7, %7}]", (__OFFRAMP_XYZ), "f"(__x), "f"(__y), "f"(__z))
__OFFRAMP_SAMPLE(texCubemapLayered, "tex.acube", "f32", "{%5, %6, %7, %8}]", (__OFFRAMP_XYZ, int __layer),
                 "r"(__layer), "f"(__x), "f"(__y), "f"(__z))

__OFFRAMP_SAMPLE(tex1DLod, "tex.level.1d", "f32", "{%5}], %6", (__OFFRAMP_X, float __level), "f"(__x), "f"(__level))
__OFFRAMP_SAMPLE(tex2DLod, "tex.level.2d", "f32", "{%5, %6}], %7", (__OFFRAMP_XY, float __level),
                 "f"(__x), "f"(__y), "f"(__level))
__OFFRAMP_SAMPLE(tex3DLod, "tex.level.3d", "f32", "{%5, %6, %7, %7}], %8", (__OFFRAMP_XYZ, float __level),
                 "f"(__x), "f"(__y), "f"(__z), "f"(__level))
__OFFRAMP_SAMPLE(tex1DLayeredLod, "tex.level.a1d", "f32", "{%5, %6}], %7", (__OFFRAMP_X, int __layer, float __level),
                 "r"(__layer), "f"(__x), "f"(__level))
__OFFRAMP_SAMPLE(tex2DLayeredLod, "tex.level.a2d", "f32", "{%5, %6, %7, %7}], %8",
                 (__OFFRAMP_XY, int __layer, float __level), "r"(__layer), "f"(__x), "f"(__y), "f"(__level))
__OFFRAMP_SAMPLE(texCubemapLod, "tex.level.cube", "f32", "{%5, %6, %7, %7}], %8", (__OFFRAMP_XYZ, float __level),
                 "f"(__x), "f"(__y), "f"(__z), "f"(__level))
__OFFRAMP_SAMPLE(texCubemapLayeredLod, "tex.level.acube", "f32", "{%5, %6, %7, %8}], %9",
                 (__OFFRAMP_XYZ, int __layer, float __level), "r"(__layer), "f"(__x), "f"(__y), "f"(__z), "f"(__level))

__OFFRAMP_SAMPLE(tex1DGrad, "tex.grad.1d", "f32", "{%5}], {%6}, {%7}", (__OFFRAMP_X, float __dx, float __dy),
                 "f"(__x), "f"(__dx), "f"(__dy))
__OFFRAMP_SAMPLE(tex2DGrad, "tex.grad.2d", "f32", "{%5, %6}], {%7, %8}, {%9, %10}", (__OFFRAMP_XY, float2 __dx, float2 __dy),
                 "f"(__x), "f"(__y), __OFFRAMP_2(__dx), __OFFRAMP_2(__dy))
__OFFRAMP_SAMPLE(tex3DGrad, "tex.grad.3d", "f32", "{%5, %6, %7, %7}], {%8, %9, %10, %10}, {%11, %12, %13, %13}",
                 (__OFFRAMP_XYZ, float4 __dx, float4 __dy), "f"(__x), "f"(__y), "f"(__z), __OFFRAMP_3(__dx), __OFFRAMP_3(__dy))
__OFFRAMP_SAMPLE(tex1DLayeredGrad, "tex.grad.a1d", "f32", "{%5, %6}], {%7}, {%8}",
                 (__OFFRAMP_X, int __layer, float __dx, float __dy), "r"(__layer), "f"(__x), "f"(__dx), "f"(__dy))
__OFFRAMP_SAMPLE(tex2DLayeredGrad, "tex.grad.a2d", "f32", "{%5, %6, %7, %7}], {%8, %9}, {%10, %11}",
                 (__OFFRAMP_XY, int __layer, float2 __dx, float2 __dy), "r"(__layer), "f"(__x), "f"(__y),
                 __OFFRAMP_2(__dx), __OFFRAMP_2(__dy))
// clang-format on

#undef __OFFRAMP_X
#undef __OFFRAMP_XY
#undef __OFFRAMP_XYZ
#undef __OFFRAMP_2
#undef __OFFRAMP_3
#undef __OFFRAMP_SAMPLE
