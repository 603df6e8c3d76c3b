/* The CUDA driver interface, for C and C++. libofframp.so defines all that is declared here.
 * Generated from crates/offramp-capi/src/driver: edit the definitions there. */

/* Programs test for this guard by name. */
#ifndef __cuda_cuda_h__
#define __cuda_cuda_h__

#include <stdint.h>
#include <stdlib.h>

/* Many programs include this header in the belief that it declares the runtime interface. */
#include "cuda_runtime_api.h"

#if defined(__CUDA__) && defined(__CLANG_CUDA_RUNTIME_WRAPPER_H__)
#include "offramp/clang_wrapper.h"
#endif

/* clang reads the number from this line. */
#define CUDA_VERSION 12000
#define CUDAAPI
#define CUDA_CB

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define OFFRAMP_PER_THREAD(symbol) __asm__(#symbol)
#else
#define OFFRAMP_PER_THREAD(symbol)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A field must have this name, which is also a likely one for a macro of the program's. */
#pragma push_macro("val")
#undef val

/* How a call ended. Some are never returned, and are here for programs that name them. */
typedef enum CUresult {
  CUDA_SUCCESS = 0,
  CUDA_ERROR_INVALID_VALUE = 1,
  CUDA_ERROR_OUT_OF_MEMORY = 2,
  CUDA_ERROR_NOT_INITIALIZED = 3,
  CUDA_ERROR_DEINITIALIZED = 4,
  CUDA_ERROR_PROFILER_DISABLED = 5,
  CUDA_ERROR_PROFILER_NOT_INITIALIZED = 6,
  CUDA_ERROR_PROFILER_ALREADY_STARTED = 7,
  CUDA_ERROR_PROFILER_ALREADY_STOPPED = 8,
  CUDA_ERROR_STUB_LIBRARY = 34,
  CUDA_ERROR_DEVICE_UNAVAILABLE = 46,
  CUDA_ERROR_NO_DEVICE = 100,
  CUDA_ERROR_INVALID_DEVICE = 101,
  CUDA_ERROR_DEVICE_NOT_LICENSED = 102,
  CUDA_ERROR_INVALID_IMAGE = 200,
  CUDA_ERROR_INVALID_CONTEXT = 201,
  CUDA_ERROR_CONTEXT_ALREADY_CURRENT = 202,
  CUDA_ERROR_MAP_FAILED = 205,
  CUDA_ERROR_UNMAP_FAILED = 206,
  CUDA_ERROR_ARRAY_IS_MAPPED = 207,
  CUDA_ERROR_ALREADY_MAPPED = 208,
  CUDA_ERROR_NO_BINARY_FOR_GPU = 209,
  CUDA_ERROR_ALREADY_ACQUIRED = 210,
  CUDA_ERROR_NOT_MAPPED = 211,
  CUDA_ERROR_NOT_MAPPED_AS_ARRAY = 212,
  CUDA_ERROR_NOT_MAPPED_AS_POINTER = 213,
  CUDA_ERROR_ECC_UNCORRECTABLE = 214,
  CUDA_ERROR_UNSUPPORTED_LIMIT = 215,
  CUDA_ERROR_CONTEXT_ALREADY_IN_USE = 216,
  CUDA_ERROR_PEER_ACCESS_UNSUPPORTED = 217,
  CUDA_ERROR_INVALID_PTX = 218,
  CUDA_ERROR_INVALID_GRAPHICS_CONTEXT = 219,
  CUDA_ERROR_NVLINK_UNCORRECTABLE = 220,
  CUDA_ERROR_JIT_COMPILER_NOT_FOUND = 221,
  CUDA_ERROR_UNSUPPORTED_PTX_VERSION = 222,
  CUDA_ERROR_JIT_COMPILATION_DISABLED = 223,
  CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY = 224,
  CUDA_ERROR_UNSUPPORTED_DEVSIDE_SYNC = 225,
  CUDA_ERROR_INVALID_SOURCE = 300,
  CUDA_ERROR_FILE_NOT_FOUND = 301,
  CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND = 302,
  CUDA_ERROR_SHARED_OBJECT_INIT_FAILED = 303,
  CUDA_ERROR_OPERATING_SYSTEM = 304,
  CUDA_ERROR_INVALID_HANDLE = 400,
  CUDA_ERROR_ILLEGAL_STATE = 401,
  CUDA_ERROR_LOSSY_QUERY = 402,
  CUDA_ERROR_NOT_FOUND = 500,
  CUDA_ERROR_NOT_READY = 600,
  CUDA_ERROR_ILLEGAL_ADDRESS = 700,
  CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES = 701,
  CUDA_ERROR_LAUNCH_TIMEOUT = 702,
  CUDA_ERROR_LAUNCH_INCOMPATIBLE_TEXTURING = 703,
  CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED = 704,
  CUDA_ERROR_PEER_ACCESS_NOT_ENABLED = 705,
  CUDA_ERROR_PRIMARY_CONTEXT_ACTIVE = 708,
  CUDA_ERROR_CONTEXT_IS_DESTROYED = 709,
  CUDA_ERROR_ASSERT = 710,
  CUDA_ERROR_TOO_MANY_PEERS = 711,
  CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED = 712,
  CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED = 713,
  CUDA_ERROR_HARDWARE_STACK_ERROR = 714,
  CUDA_ERROR_ILLEGAL_INSTRUCTION = 715,
  CUDA_ERROR_MISALIGNED_ADDRESS = 716,
  CUDA_ERROR_INVALID_ADDRESS_SPACE = 717,
  CUDA_ERROR_INVALID_PC = 718,
  CUDA_ERROR_LAUNCH_FAILED = 719,
  CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE = 720,
  CUDA_ERROR_NOT_PERMITTED = 800,
  CUDA_ERROR_NOT_SUPPORTED = 801,
  CUDA_ERROR_SYSTEM_NOT_READY = 802,
  CUDA_ERROR_SYSTEM_DRIVER_MISMATCH = 803,
  CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE = 804,
  CUDA_ERROR_MPS_CONNECTION_FAILED = 805,
  CUDA_ERROR_MPS_RPC_FAILURE = 806,
  CUDA_ERROR_MPS_SERVER_NOT_READY = 807,
  CUDA_ERROR_MPS_MAX_CLIENTS_REACHED = 808,
  CUDA_ERROR_MPS_MAX_CONNECTIONS_REACHED = 809,
  CUDA_ERROR_MPS_CLIENT_TERMINATED = 810,
  CUDA_ERROR_CDP_NOT_SUPPORTED = 811,
  CUDA_ERROR_CDP_VERSION_MISMATCH = 812,
  CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED = 900,
  CUDA_ERROR_STREAM_CAPTURE_INVALIDATED = 901,
  CUDA_ERROR_STREAM_CAPTURE_MERGE = 902,
  CUDA_ERROR_STREAM_CAPTURE_UNMATCHED = 903,
  CUDA_ERROR_STREAM_CAPTURE_UNJOINED = 904,
  CUDA_ERROR_STREAM_CAPTURE_ISOLATION = 905,
  CUDA_ERROR_STREAM_CAPTURE_IMPLICIT = 906,
  CUDA_ERROR_CAPTURED_EVENT = 907,
  CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD = 908,
  CUDA_ERROR_TIMEOUT = 909,
  CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE = 910,
  CUDA_ERROR_EXTERNAL_DEVICE = 911,
  CUDA_ERROR_INVALID_CLUSTER_SIZE = 912,
  CUDA_ERROR_UNKNOWN = 999,
} CUresult, CUresult_enum;

/* What cuDeviceGetAttribute can be asked. */
typedef enum CUdevice_attribute {
  CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1,
  CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X = 2,
  CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y = 3,
  CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z = 4,
  CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X = 5,
  CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y = 6,
  CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z = 7,
  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK = 8,
  CU_DEVICE_ATTRIBUTE_SHARED_MEMORY_PER_BLOCK = 8,
  CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY = 9,
  CU_DEVICE_ATTRIBUTE_WARP_SIZE = 10,
  CU_DEVICE_ATTRIBUTE_MAX_PITCH = 11,
  CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK = 12,
  CU_DEVICE_ATTRIBUTE_REGISTERS_PER_BLOCK = 12,
  CU_DEVICE_ATTRIBUTE_CLOCK_RATE = 13,
  CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT = 14,
  CU_DEVICE_ATTRIBUTE_GPU_OVERLAP = 15,
  CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
  CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT = 17,
  CU_DEVICE_ATTRIBUTE_INTEGRATED = 18,
  CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY = 19,
  CU_DEVICE_ATTRIBUTE_COMPUTE_MODE = 20,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH = 21,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH = 22,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT = 23,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH = 24,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT = 25,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH = 26,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH = 27,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_ARRAY_WIDTH = 27,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT = 28,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_ARRAY_HEIGHT = 28,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS = 29,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_ARRAY_NUMSLICES = 29,
  CU_DEVICE_ATTRIBUTE_SURFACE_ALIGNMENT = 30,
  CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS = 31,
  CU_DEVICE_ATTRIBUTE_ECC_ENABLED = 32,
  CU_DEVICE_ATTRIBUTE_PCI_BUS_ID = 33,
  CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID = 34,
  CU_DEVICE_ATTRIBUTE_TCC_DRIVER = 35,
  CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE = 36,
  CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH = 37,
  CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE = 38,
  CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR = 39,
  CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT = 40,
  CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING = 41,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH = 42,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_LAYERS = 43,
  CU_DEVICE_ATTRIBUTE_CAN_TEX2D_GATHER = 44,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_WIDTH = 45,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_HEIGHT = 46,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH_ALTERNATE = 47,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT_ALTERNATE = 48,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH_ALTERNATE = 49,
  CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID = 50,
  CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT = 51,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_WIDTH = 52,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH = 53,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_LAYERS = 54,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH = 55,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH = 56,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT = 57,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH = 58,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_HEIGHT = 59,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH = 60,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_WIDTH = 61,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_LAYERS = 62,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_WIDTH = 63,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_HEIGHT = 64,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_LAYERS = 65,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_WIDTH = 66,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_WIDTH = 67,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_LAYERS = 68,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH = 69,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH = 70,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT = 71,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH = 72,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH = 73,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT = 74,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH = 77,
  CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED = 78,
  CU_DEVICE_ATTRIBUTE_GLOBAL_L1_CACHE_SUPPORTED = 79,
  CU_DEVICE_ATTRIBUTE_LOCAL_L1_CACHE_SUPPORTED = 80,
  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR = 81,
  CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR = 82,
  CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY = 83,
  CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD = 84,
  CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD_GROUP_ID = 85,
  CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED = 86,
  CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO = 87,
  CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS = 88,
  CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS = 89,
  CU_DEVICE_ATTRIBUTE_COMPUTE_PREEMPTION_SUPPORTED = 90,
  CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM = 91,
  CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_MEM_OPS_V1 = 92,
  CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS_V1 = 93,
  CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR_V1 = 94,
  CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH = 95,
  CU_DEVICE_ATTRIBUTE_COOPERATIVE_MULTI_DEVICE_LAUNCH = 96,
  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,
  CU_DEVICE_ATTRIBUTE_CAN_FLUSH_REMOTE_WRITES = 98,
  CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED = 99,
  CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES = 100,
  CU_DEVICE_ATTRIBUTE_DIRECT_MANAGED_MEM_ACCESS_FROM_HOST = 101,
  CU_DEVICE_ATTRIBUTE_VIRTUAL_ADDRESS_MANAGEMENT_SUPPORTED = 102,
  CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED = 102,
  CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED = 103,
  CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_WIN32_HANDLE_SUPPORTED = 104,
  CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_WIN32_KMT_HANDLE_SUPPORTED = 105,
  CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR = 106,
  CU_DEVICE_ATTRIBUTE_GENERIC_COMPRESSION_SUPPORTED = 107,
  CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE = 108,
  CU_DEVICE_ATTRIBUTE_MAX_ACCESS_POLICY_WINDOW_SIZE = 109,
  CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED = 110,
  CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK = 111,
  CU_DEVICE_ATTRIBUTE_SPARSE_CUDA_ARRAY_SUPPORTED = 112,
  CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED = 113,
  CU_DEVICE_ATTRIBUTE_TIMELINE_SEMAPHORE_INTEROP_SUPPORTED = 114,
  CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED = 115,
  CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_SUPPORTED = 116,
  CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_FLUSH_WRITES_OPTIONS = 117,
  CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WRITES_ORDERING = 118,
  CU_DEVICE_ATTRIBUTE_MEMPOOL_SUPPORTED_HANDLE_TYPES = 119,
  CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH = 120,
  CU_DEVICE_ATTRIBUTE_DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED = 121,
  CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS = 122,
  CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR = 123,
  CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED = 124,
  CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED = 125,
  CU_DEVICE_ATTRIBUTE_MEM_SYNC_DOMAIN_COUNT = 126,
  CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED = 127,
  CU_DEVICE_ATTRIBUTE_UNIFIED_FUNCTION_POINTERS = 129,
} CUdevice_attribute, CUdevice_attribute_enum;

/* What a kernel can be asked, and in part told. */
typedef enum CUfunction_attribute {
  CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0,
  CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1,
  CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES = 2,
  CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES = 3,
  CU_FUNC_ATTRIBUTE_NUM_REGS = 4,
  CU_FUNC_ATTRIBUTE_PTX_VERSION = 5,
  CU_FUNC_ATTRIBUTE_BINARY_VERSION = 6,
  CU_FUNC_ATTRIBUTE_CACHE_MODE_CA = 7,
  CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
  CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT = 9,
  CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET = 10,
  CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH = 11,
  CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT = 12,
  CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH = 13,
  CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED = 14,
  CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE = 15,
  CU_FUNC_ATTRIBUTE_MAX = 16,
} CUfunction_attribute, CUfunction_attribute_enum;

/* What a pointer can be asked. */
typedef enum CUpointer_attribute {
  CU_POINTER_ATTRIBUTE_CONTEXT = 1,
  CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2,
  CU_POINTER_ATTRIBUTE_DEVICE_POINTER = 3,
  CU_POINTER_ATTRIBUTE_HOST_POINTER = 4,
  CU_POINTER_ATTRIBUTE_P2P_TOKENS = 5,
  CU_POINTER_ATTRIBUTE_SYNC_MEMOPS = 6,
  CU_POINTER_ATTRIBUTE_BUFFER_ID = 7,
  CU_POINTER_ATTRIBUTE_IS_MANAGED = 8,
  CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9,
  CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE = 10,
  CU_POINTER_ATTRIBUTE_RANGE_START_ADDR = 11,
  CU_POINTER_ATTRIBUTE_RANGE_SIZE = 12,
  CU_POINTER_ATTRIBUTE_MAPPED = 13,
  CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES = 14,
  CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE = 15,
  CU_POINTER_ATTRIBUTE_ACCESS_FLAGS = 16,
  CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE = 17,
  CU_POINTER_ATTRIBUTE_MAPPING_SIZE = 18,
  CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR = 19,
  CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID = 20,
} CUpointer_attribute, CUpointer_attribute_enum;

/* Where one side of a copy is, or what a pointer points into. */
typedef enum CUmemorytype {
  CU_MEMORYTYPE_HOST = 1,
  CU_MEMORYTYPE_DEVICE = 2,
  CU_MEMORYTYPE_ARRAY = 3,
  CU_MEMORYTYPE_UNIFIED = 4,
} CUmemorytype, CUmemorytype_enum;

/* Options of a load or a link. Most are hints. */
typedef enum CUjit_option {
  CU_JIT_MAX_REGISTERS = 0,
  CU_JIT_THREADS_PER_BLOCK = 1,
  CU_JIT_WALL_TIME = 2,
  CU_JIT_INFO_LOG_BUFFER = 3,
  CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES = 4,
  CU_JIT_ERROR_LOG_BUFFER = 5,
  CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6,
  CU_JIT_OPTIMIZATION_LEVEL = 7,
  CU_JIT_TARGET_FROM_CUCONTEXT = 8,
  CU_JIT_TARGET = 9,
  CU_JIT_FALLBACK_STRATEGY = 10,
  CU_JIT_GENERATE_DEBUG_INFO = 11,
  CU_JIT_LOG_VERBOSE = 12,
  CU_JIT_GENERATE_LINE_INFO = 13,
  CU_JIT_CACHE_MODE = 14,
  CU_JIT_NEW_SM3X_OPT = 15,
  CU_JIT_FAST_COMPILE = 16,
  CU_JIT_GLOBAL_SYMBOL_NAMES = 17,
  CU_JIT_GLOBAL_SYMBOL_ADDRESSES = 18,
  CU_JIT_GLOBAL_SYMBOL_COUNT = 19,
  CU_JIT_LTO = 20,
  CU_JIT_FTZ = 21,
  CU_JIT_PREC_DIV = 22,
  CU_JIT_PREC_SQRT = 23,
  CU_JIT_FMA = 24,
  CU_JIT_REFERENCED_KERNEL_NAMES = 25,
  CU_JIT_REFERENCED_KERNEL_COUNT = 26,
  CU_JIT_REFERENCED_VARIABLE_NAMES = 27,
  CU_JIT_REFERENCED_VARIABLE_COUNT = 28,
  CU_JIT_OPTIMIZE_UNUSED_DEVICE_VARIABLES = 29,
  CU_JIT_POSITION_INDEPENDENT_CODE = 30,
  CU_JIT_MIN_CTA_PER_SM = 31,
  CU_JIT_MAX_THREADS_PER_BLOCK = 32,
  CU_JIT_OVERRIDE_DIRECTIVE_VALUES = 33,
} CUjit_option, CUjit_option_enum;

/* Values of the hint CU_JIT_TARGET. */
typedef enum CUjit_target {
  CU_TARGET_COMPUTE_30 = 30,
  CU_TARGET_COMPUTE_32 = 32,
  CU_TARGET_COMPUTE_35 = 35,
  CU_TARGET_COMPUTE_37 = 37,
  CU_TARGET_COMPUTE_50 = 50,
  CU_TARGET_COMPUTE_52 = 52,
  CU_TARGET_COMPUTE_53 = 53,
  CU_TARGET_COMPUTE_60 = 60,
  CU_TARGET_COMPUTE_61 = 61,
  CU_TARGET_COMPUTE_62 = 62,
  CU_TARGET_COMPUTE_70 = 70,
  CU_TARGET_COMPUTE_72 = 72,
  CU_TARGET_COMPUTE_75 = 75,
  CU_TARGET_COMPUTE_80 = 80,
  CU_TARGET_COMPUTE_86 = 86,
  CU_TARGET_COMPUTE_87 = 87,
  CU_TARGET_COMPUTE_89 = 89,
  CU_TARGET_COMPUTE_90 = 90,
  CU_TARGET_COMPUTE_90A = 65626,
} CUjit_target, CUjit_target_enum;

/* Values of the hint CU_JIT_FALLBACK_STRATEGY. */
typedef enum CUjit_fallback {
  CU_PREFER_PTX = 0,
  CU_PREFER_BINARY = 1,
} CUjit_fallback, CUjit_fallback_enum;

/* Values of the hint CU_JIT_CACHE_MODE. */
typedef enum CUjit_cacheMode {
  CU_JIT_CACHE_OPTION_NONE = 0,
  CU_JIT_CACHE_OPTION_CG = 1,
  CU_JIT_CACHE_OPTION_CA = 2,
} CUjit_cacheMode, CUjit_cacheMode_enum;

/* What is given to a link. */
typedef enum CUjitInputType {
  CU_JIT_INPUT_CUBIN = 0,
  CU_JIT_INPUT_PTX = 1,
  CU_JIT_INPUT_FATBINARY = 2,
  CU_JIT_INPUT_OBJECT = 3,
  CU_JIT_INPUT_LIBRARY = 4,
  CU_JIT_INPUT_NVVM = 5,
} CUjitInputType, CUjitInputType_enum;

/* Hints on loading a library. */
typedef enum CUlibraryOption {
  CU_LIBRARY_HOST_UNIVERSAL_FUNCTION_AND_DATA_TABLE = 0,
  CU_LIBRARY_BINARY_IS_PRESERVED = 1,
} CUlibraryOption, CUlibraryOption_enum;

/* When kernels are compiled. */
typedef enum CUmoduleLoadingMode {
  CU_MODULE_EAGER_LOADING = 1,
  CU_MODULE_LAZY_LOADING = 2,
} CUmoduleLoadingMode, CUmoduleLoadingMode_enum;

/* Which default stream a call that is looked up uses. */
typedef enum CUdriverProcAddress_flags {
  CU_GET_PROC_ADDRESS_DEFAULT = 0,
  CU_GET_PROC_ADDRESS_LEGACY_STREAM = 1,
  CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM = 2,
} CUdriverProcAddress_flags, CUdriverProcAddress_flags_enum;

/* How a lookup ended. */
typedef enum CUdriverProcAddressQueryResult {
  CU_GET_PROC_ADDRESS_SUCCESS = 0,
  CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND = 1,
  CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT = 2,
} CUdriverProcAddressQueryResult, CUdriverProcAddressQueryResult_enum;

/* Flags of a context. */
typedef enum CUctx_flags {
  CU_CTX_SCHED_AUTO = 0,
  CU_CTX_SCHED_SPIN = 1,
  CU_CTX_SCHED_YIELD = 2,
  CU_CTX_SCHED_BLOCKING_SYNC = 4,
  CU_CTX_BLOCKING_SYNC = 4,
  CU_CTX_SCHED_MASK = 7,
  CU_CTX_MAP_HOST = 8,
  CU_CTX_LMEM_RESIZE_TO_MAX = 16,
  CU_CTX_FLAGS_MASK = 255,
} CUctx_flags, CUctx_flags_enum;

/* Flags of cuStreamCreate. */
typedef enum CUstream_flags {
  CU_STREAM_DEFAULT = 0,
  CU_STREAM_NON_BLOCKING = 1,
} CUstream_flags, CUstream_flags_enum;

/* Flags of cuEventCreate. */
typedef enum CUevent_flags {
  CU_EVENT_DEFAULT = 0,
  CU_EVENT_BLOCKING_SYNC = 1,
  CU_EVENT_DISABLE_TIMING = 2,
  CU_EVENT_INTERPROCESS = 4,
} CUevent_flags, CUevent_flags_enum;

/* Flags of cuEventRecordWithFlags. */
typedef enum CUevent_record_flags {
  CU_EVENT_RECORD_DEFAULT = 0,
  CU_EVENT_RECORD_EXTERNAL = 1,
} CUevent_record_flags, CUevent_record_flags_enum;

/* Flags of cuStreamWaitEvent. */
typedef enum CUevent_wait_flags {
  CU_EVENT_WAIT_DEFAULT = 0,
  CU_EVENT_WAIT_EXTERNAL = 1,
} CUevent_wait_flags, CUevent_wait_flags_enum;

/* Flags of cuMemAllocManaged and cuStreamAttachMemAsync. */
typedef enum CUmemAllocationGranularity_flags {
  CU_MEM_ALLOC_GRANULARITY_MINIMUM = 0,
  CU_MEM_ALLOC_GRANULARITY_RECOMMENDED = 1,
} CUmemAllocationGranularity_flags, CUmemAllocationGranularity_flags_enum;

typedef enum CUmemAttach_flags {
  CU_MEM_ATTACH_GLOBAL = 1,
  CU_MEM_ATTACH_HOST = 2,
  CU_MEM_ATTACH_SINGLE = 4,
} CUmemAttach_flags, CUmemAttach_flags_enum;

/* Flags of the occupancy calls. */
typedef enum CUoccupancy_flags {
  CU_OCCUPANCY_DEFAULT = 0,
  CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE = 1,
} CUoccupancy_flags, CUoccupancy_flags_enum;

/* As cudaGraphInstantiateResult. */
typedef enum CUgraphInstantiateResult {
  CUDA_GRAPH_INSTANTIATE_SUCCESS = 0,
  CUDA_GRAPH_INSTANTIATE_ERROR = 1,
  CUDA_GRAPH_INSTANTIATE_INVALID_STRUCTURE = 2,
  CUDA_GRAPH_INSTANTIATE_NODE_OPERATION_NOT_SUPPORTED = 3,
  CUDA_GRAPH_INSTANTIATE_MULTIPLE_CTXS_NOT_SUPPORTED = 4,
} CUgraphInstantiateResult, CUgraphInstantiateResult_enum;

/* As cudaClusterSchedulingPolicy. */
typedef enum CUclusterSchedulingPolicy {
  CU_CLUSTER_SCHEDULING_POLICY_DEFAULT = 0,
  CU_CLUSTER_SCHEDULING_POLICY_SPREAD = 1,
  CU_CLUSTER_SCHEDULING_POLICY_LOAD_BALANCING = 2,
} CUclusterSchedulingPolicy, CUclusterSchedulingPolicy_enum;

/* As cudaLaunchMemSyncDomain. */
typedef enum CUlaunchMemSyncDomain {
  CU_LAUNCH_MEM_SYNC_DOMAIN_DEFAULT = 0,
  CU_LAUNCH_MEM_SYNC_DOMAIN_REMOTE = 1,
} CUlaunchMemSyncDomain, CUlaunchMemSyncDomain_enum;

/* As cudaLimit. */
typedef enum CUlimit {
  CU_LIMIT_STACK_SIZE = 0,
  CU_LIMIT_PRINTF_FIFO_SIZE = 1,
  CU_LIMIT_MALLOC_HEAP_SIZE = 2,
  CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH = 3,
  CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT = 4,
  CU_LIMIT_MAX_L2_FETCH_GRANULARITY = 5,
  CU_LIMIT_PERSISTING_L2_CACHE_SIZE = 6,
} CUlimit, CUlimit_enum;

/* As cudaComputeMode. */
typedef enum CUcomputemode {
  CU_COMPUTEMODE_DEFAULT = 0,
  CU_COMPUTEMODE_PROHIBITED = 2,
  CU_COMPUTEMODE_EXCLUSIVE_PROCESS = 3,
} CUcomputemode, CUcomputemode_enum;

/* As cudaFuncCache. */
typedef enum CUfunc_cache {
  CU_FUNC_CACHE_PREFER_NONE = 0,
  CU_FUNC_CACHE_PREFER_SHARED = 1,
  CU_FUNC_CACHE_PREFER_L1 = 2,
  CU_FUNC_CACHE_PREFER_EQUAL = 3,
} CUfunc_cache, CUfunc_cache_enum;

/* As cudaSharedMemConfig. */
typedef enum CUsharedconfig {
  CU_SHARED_MEM_CONFIG_DEFAULT_BANK_SIZE = 0,
  CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE = 1,
  CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE = 2,
} CUsharedconfig, CUsharedconfig_enum;

/* As cudaSharedCarveout. */
typedef enum CUshared_carveout {
  CU_SHAREDMEM_CARVEOUT_DEFAULT = -1,
  CU_SHAREDMEM_CARVEOUT_MAX_L1 = 0,
  CU_SHAREDMEM_CARVEOUT_MAX_SHARED = 100,
} CUshared_carveout, CUshared_carveout_enum;

/* As cudaDeviceP2PAttr. */
typedef enum CUdevice_P2PAttribute {
  CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK = 1,
  CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED = 2,
  CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED = 3,
  CU_DEVICE_P2P_ATTRIBUTE_CUDA_ARRAY_ACCESS_SUPPORTED = 4,
} CUdevice_P2PAttribute, CUdevice_P2PAttribute_enum;

/* As cudaMemoryAdvise. */
typedef enum CUmem_advise {
  CU_MEM_ADVISE_SET_READ_MOSTLY = 1,
  CU_MEM_ADVISE_UNSET_READ_MOSTLY = 2,
  CU_MEM_ADVISE_SET_PREFERRED_LOCATION = 3,
  CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION = 4,
  CU_MEM_ADVISE_SET_ACCESSED_BY = 5,
  CU_MEM_ADVISE_UNSET_ACCESSED_BY = 6,
} CUmem_advise, CUmem_advise_enum;

/* As cudaMemPoolAttr. */
typedef enum CUmemPool_attribute {
  CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES = 1,
  CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC = 2,
  CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES = 3,
  CU_MEMPOOL_ATTR_RELEASE_THRESHOLD = 4,
  CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT = 5,
  CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH = 6,
  CU_MEMPOOL_ATTR_USED_MEM_CURRENT = 7,
  CU_MEMPOOL_ATTR_USED_MEM_HIGH = 8,
} CUmemPool_attribute, CUmemPool_attribute_enum;

/* As cudaMemAllocationType. */
typedef enum CUmemAllocationType {
  CU_MEM_ALLOCATION_TYPE_INVALID = 0,
  CU_MEM_ALLOCATION_TYPE_PINNED = 1,
} CUmemAllocationType, CUmemAllocationType_enum;

/* As cudaMemAllocationHandleType. */
typedef enum CUmemAllocationHandleType {
  CU_MEM_HANDLE_TYPE_NONE = 0,
  CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR = 1,
  CU_MEM_HANDLE_TYPE_WIN32 = 2,
  CU_MEM_HANDLE_TYPE_WIN32_KMT = 4,
} CUmemAllocationHandleType, CUmemAllocationHandleType_enum;

/* As cudaMemLocationType. */
typedef enum CUmemLocationType {
  CU_MEM_LOCATION_TYPE_INVALID = 0,
  CU_MEM_LOCATION_TYPE_DEVICE = 1,
  CU_MEM_LOCATION_TYPE_HOST = 2,
  CU_MEM_LOCATION_TYPE_HOST_NUMA = 3,
  CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT = 4,
} CUmemLocationType, CUmemLocationType_enum;

/* As cudaMemAccessFlags. */
typedef enum CUmemAccess_flags {
  CU_MEM_ACCESS_FLAGS_PROT_NONE = 0,
  CU_MEM_ACCESS_FLAGS_PROT_READ = 1,
  CU_MEM_ACCESS_FLAGS_PROT_READWRITE = 3,
} CUmemAccess_flags, CUmemAccess_flags_enum;

/* As cudaAccessProperty. */
typedef enum CUaccessProperty {
  CU_ACCESS_PROPERTY_NORMAL = 0,
  CU_ACCESS_PROPERTY_STREAMING = 1,
  CU_ACCESS_PROPERTY_PERSISTING = 2,
} CUaccessProperty, CUaccessProperty_enum;

/* As cudaSynchronizationPolicy. */
typedef enum CUsynchronizationPolicy {
  CU_SYNC_POLICY_AUTO = 1,
  CU_SYNC_POLICY_SPIN = 2,
  CU_SYNC_POLICY_YIELD = 3,
  CU_SYNC_POLICY_BLOCKING_SYNC = 4,
} CUsynchronizationPolicy, CUsynchronizationPolicy_enum;

/* As cudaLaunchAttributeID. */
typedef enum CUlaunchAttributeID {
  CU_LAUNCH_ATTRIBUTE_IGNORE = 0,
  CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW = 1,
  CU_LAUNCH_ATTRIBUTE_COOPERATIVE = 2,
  CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY = 3,
  CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION = 4,
  CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE = 5,
  CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION = 6,
  CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT = 7,
  CU_LAUNCH_ATTRIBUTE_PRIORITY = 8,
  CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP = 9,
  CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN = 10,
} CUlaunchAttributeID, CUlaunchAttributeID_enum;

/* As cudaGraphNodeType. */
typedef enum CUgraphNodeType {
  CU_GRAPH_NODE_TYPE_KERNEL = 0,
  CU_GRAPH_NODE_TYPE_MEMCPY = 1,
  CU_GRAPH_NODE_TYPE_MEMSET = 2,
  CU_GRAPH_NODE_TYPE_HOST = 3,
  CU_GRAPH_NODE_TYPE_GRAPH = 4,
  CU_GRAPH_NODE_TYPE_EMPTY = 5,
  CU_GRAPH_NODE_TYPE_WAIT_EVENT = 6,
  CU_GRAPH_NODE_TYPE_EVENT_RECORD = 7,
  CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL = 8,
  CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT = 9,
  CU_GRAPH_NODE_TYPE_MEM_ALLOC = 10,
  CU_GRAPH_NODE_TYPE_MEM_FREE = 11,
  CU_GRAPH_NODE_TYPE_BATCH_MEM_OP = 12,
} CUgraphNodeType, CUgraphNodeType_enum;

/* As cudaGraphInstantiateFlags. */
typedef enum CUgraphInstantiate_flags {
  CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH = 1,
  CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD = 2,
  CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH = 4,
  CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY = 8,
} CUgraphInstantiate_flags, CUgraphInstantiate_flags_enum;

/* As cudaGraphExecUpdateResult. */
typedef enum CUgraphExecUpdateResult {
  CU_GRAPH_EXEC_UPDATE_SUCCESS = 0,
  CU_GRAPH_EXEC_UPDATE_ERROR = 1,
  CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED = 2,
  CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED = 3,
  CU_GRAPH_EXEC_UPDATE_ERROR_FUNCTION_CHANGED = 4,
  CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED = 5,
  CU_GRAPH_EXEC_UPDATE_ERROR_NOT_SUPPORTED = 6,
  CU_GRAPH_EXEC_UPDATE_ERROR_UNSUPPORTED_FUNCTION_CHANGE = 7,
  CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED = 8,
} CUgraphExecUpdateResult, CUgraphExecUpdateResult_enum;

/* As cudaGraphMemAttributeType. */
typedef enum CUgraphMem_attribute {
  CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT = 0,
  CU_GRAPH_MEM_ATTR_USED_MEM_HIGH = 1,
  CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT = 2,
  CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH = 3,
} CUgraphMem_attribute, CUgraphMem_attribute_enum;

/* As cudaStreamCaptureMode. */
typedef enum CUstreamCaptureMode {
  CU_STREAM_CAPTURE_MODE_GLOBAL = 0,
  CU_STREAM_CAPTURE_MODE_THREAD_LOCAL = 1,
  CU_STREAM_CAPTURE_MODE_RELAXED = 2,
} CUstreamCaptureMode, CUstreamCaptureMode_enum;

/* As cudaStreamCaptureStatus. */
typedef enum CUstreamCaptureStatus {
  CU_STREAM_CAPTURE_STATUS_NONE = 0,
  CU_STREAM_CAPTURE_STATUS_ACTIVE = 1,
  CU_STREAM_CAPTURE_STATUS_INVALIDATED = 2,
} CUstreamCaptureStatus, CUstreamCaptureStatus_enum;

/* As cudaStreamUpdateCaptureDependenciesFlags. */
typedef enum CUstreamUpdateCaptureDependencies_flags {
  CU_STREAM_ADD_CAPTURE_DEPENDENCIES = 0,
  CU_STREAM_SET_CAPTURE_DEPENDENCIES = 1,
} CUstreamUpdateCaptureDependencies_flags, CUstreamUpdateCaptureDependencies_flags_enum;

/* The type of each channel of a texel. Only the first eight are supported. */
typedef enum CUarray_format {
  CU_AD_FORMAT_UNSIGNED_INT8 = 1,
  CU_AD_FORMAT_UNSIGNED_INT16 = 2,
  CU_AD_FORMAT_UNSIGNED_INT32 = 3,
  CU_AD_FORMAT_SIGNED_INT8 = 8,
  CU_AD_FORMAT_SIGNED_INT16 = 9,
  CU_AD_FORMAT_SIGNED_INT32 = 10,
  CU_AD_FORMAT_HALF = 16,
  CU_AD_FORMAT_FLOAT = 32,
  CU_AD_FORMAT_NV12 = 176,
  CU_AD_FORMAT_UNORM_INT8X1 = 192,
  CU_AD_FORMAT_UNORM_INT8X2 = 193,
  CU_AD_FORMAT_UNORM_INT8X4 = 194,
  CU_AD_FORMAT_UNORM_INT16X1 = 195,
  CU_AD_FORMAT_UNORM_INT16X2 = 196,
  CU_AD_FORMAT_UNORM_INT16X4 = 197,
  CU_AD_FORMAT_SNORM_INT8X1 = 198,
  CU_AD_FORMAT_SNORM_INT8X2 = 199,
  CU_AD_FORMAT_SNORM_INT8X4 = 200,
  CU_AD_FORMAT_SNORM_INT16X1 = 201,
  CU_AD_FORMAT_SNORM_INT16X2 = 202,
  CU_AD_FORMAT_SNORM_INT16X4 = 203,
  CU_AD_FORMAT_BC1_UNORM = 145,
  CU_AD_FORMAT_BC1_UNORM_SRGB = 146,
  CU_AD_FORMAT_BC2_UNORM = 147,
  CU_AD_FORMAT_BC2_UNORM_SRGB = 148,
  CU_AD_FORMAT_BC3_UNORM = 149,
  CU_AD_FORMAT_BC3_UNORM_SRGB = 150,
  CU_AD_FORMAT_BC4_UNORM = 151,
  CU_AD_FORMAT_BC4_SNORM = 152,
  CU_AD_FORMAT_BC5_UNORM = 153,
  CU_AD_FORMAT_BC5_SNORM = 154,
  CU_AD_FORMAT_BC6H_UF16 = 155,
  CU_AD_FORMAT_BC6H_SF16 = 156,
  CU_AD_FORMAT_BC7_UNORM = 157,
  CU_AD_FORMAT_BC7_UNORM_SRGB = 158,
} CUarray_format, CUarray_format_enum;

/* As cudaResourceType. */
typedef enum CUresourcetype {
  CU_RESOURCE_TYPE_ARRAY = 0,
  CU_RESOURCE_TYPE_MIPMAPPED_ARRAY = 1,
  CU_RESOURCE_TYPE_LINEAR = 2,
  CU_RESOURCE_TYPE_PITCH2D = 3,
} CUresourcetype, CUresourcetype_enum;

/* As cudaResourceViewFormat. */
typedef enum CUresourceViewFormat {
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
} CUresourceViewFormat, CUresourceViewFormat_enum;

/* As cudaTextureAddressMode. */
typedef enum CUaddress_mode {
  CU_TR_ADDRESS_MODE_WRAP = 0,
  CU_TR_ADDRESS_MODE_CLAMP = 1,
  CU_TR_ADDRESS_MODE_MIRROR = 2,
  CU_TR_ADDRESS_MODE_BORDER = 3,
} CUaddress_mode, CUaddress_mode_enum;

/* As cudaTextureFilterMode. */
typedef enum CUfilter_mode {
  CU_TR_FILTER_MODE_POINT = 0,
  CU_TR_FILTER_MODE_LINEAR = 1,
} CUfilter_mode, CUfilter_mode_enum;

/* The layer of each face of a cube. */
typedef enum CUarray_cubemap_face {
  CU_CUBEMAP_FACE_POSITIVE_X = 0,
  CU_CUBEMAP_FACE_NEGATIVE_X = 1,
  CU_CUBEMAP_FACE_POSITIVE_Y = 2,
  CU_CUBEMAP_FACE_NEGATIVE_Y = 3,
  CU_CUBEMAP_FACE_POSITIVE_Z = 4,
  CU_CUBEMAP_FACE_NEGATIVE_Z = 5,
} CUarray_cubemap_face, CUarray_cubemap_face_enum;

/* The flags of an array. */
#define CUDA_ARRAY3D_LAYERED 1
#define CUDA_ARRAY3D_2DARRAY 1
#define CUDA_ARRAY3D_SURFACE_LDST 2
#define CUDA_ARRAY3D_CUBEMAP 4
#define CUDA_ARRAY3D_TEXTURE_GATHER 8
#define CUDA_ARRAY3D_DEPTH_TEXTURE 16
#define CUDA_ARRAY3D_COLOR_ATTACHMENT 32
#define CUDA_ARRAY3D_SPARSE 64
#define CUDA_ARRAY3D_DEFERRED_MAPPING 128

/* The flags of a texture. */
#define CU_TRSA_OVERRIDE_FORMAT 1
#define CU_TRSF_READ_AS_INTEGER 1
#define CU_TRSF_NORMALIZED_COORDINATES 2
#define CU_TRSF_SRGB 16
#define CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION 32
#define CU_TRSF_SEAMLESS_CUBEMAP 64

/* Device numbers that name no device. */
#define CU_DEVICE_CPU (-1)
#define CU_DEVICE_INVALID (-2)

/* Flags of cuMemHostAlloc. */
#define CU_MEMHOSTALLOC_PORTABLE 1
#define CU_MEMHOSTALLOC_DEVICEMAP 2
#define CU_MEMHOSTALLOC_WRITECOMBINED 4

/* Flags of cuMemHostRegister. */
#define CU_MEMHOSTREGISTER_PORTABLE 1
#define CU_MEMHOSTREGISTER_DEVICEMAP 2
#define CU_MEMHOSTREGISTER_IOMEMORY 4
#define CU_MEMHOSTREGISTER_READ_ONLY 8

/* The keys of the `extra` list of a launch. */
#define CU_LAUNCH_PARAM_END_AS_INT 0
#define CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT 1
#define CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT 2

typedef uint64_t cuuint64_t;
typedef uint32_t cuuint32_t;
typedef unsigned long long CUmemGenericAllocationHandle;
typedef cudaIpcMemHandle_t CUipcMemHandle;
typedef cudaIpcEventHandle_t CUipcEventHandle;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUlib_st *CUlibrary;
typedef struct CUfunc_st *CUfunction;
typedef struct CUkern_st *CUkernel;
typedef struct CUlinkState_st *CUlinkState;
typedef struct CUarray_st *CUarray;
typedef struct CUmipmappedArray_st *CUmipmappedArray;
typedef unsigned long long CUtexObject;
typedef unsigned long long CUsurfObject;
typedef cudaStream_t CUstream;
typedef cudaEvent_t CUevent;
typedef cudaMemPool_t CUmemoryPool;
typedef cudaGraph_t CUgraph;
typedef cudaGraphNode_t CUgraphNode;
typedef cudaGraphExec_t CUgraphExec;
typedef cudaUUID_t CUuuid;
typedef cudaHostFn_t CUhostFn;
typedef void (*CUstreamCallback)(CUstream, CUresult, void *);
typedef size_t (*CUoccupancyB2DSize)(int);
typedef CUlaunchAttributeID CUstreamAttrID;
typedef union CUlaunchAttributeValue CUstreamAttrValue;

/* As cudaGraphInstantiateParams. */
typedef struct CUDA_GRAPH_INSTANTIATE_PARAMS {
  cuuint64_t flags;
  CUstream hUploadStream;
  CUgraphNode hErrNode_out;
  CUgraphInstantiateResult result_out;
} CUDA_GRAPH_INSTANTIATE_PARAMS, CUDA_GRAPH_INSTANTIATE_PARAMS_st;

/* As cudaMemLocation. */
typedef struct CUmemLocation {
  CUmemLocationType type;
  int id;
} CUmemLocation, CUmemLocation_st;

/* As cudaMemAccessDesc. */
typedef struct CUmemAccessDesc {
  CUmemLocation location;
  CUmemAccess_flags flags;
} CUmemAccessDesc, CUmemAccessDesc_st;

/* As cudaMemPoolProps. */
typedef struct CUmemPoolProps {
  CUmemAllocationType allocType;
  CUmemAllocationHandleType handleTypes;
  CUmemLocation location;
  void *win32SecurityAttributes;
  size_t maxSize;
  char reserved[56];
} CUmemPoolProps, CUmemPoolProps_st;

/* As cudaAccessPolicyWindow. */
typedef struct CUaccessPolicyWindow {
  void *base_ptr;
  size_t num_bytes;
  float hitRatio;
  CUaccessProperty hitProp;
  CUaccessProperty missProp;
} CUaccessPolicyWindow, CUaccessPolicyWindow_st;

/* As cudaLaunchAttributeValue. */
typedef union CUlaunchAttributeValue {
  char pad[64];
  CUaccessPolicyWindow accessPolicyWindow;
  int cooperative;
  int programmaticStreamSerializationAllowed;
  int priority;
  CUsynchronizationPolicy syncPolicy;
  cudaClusterDim clusterDim;
  CUclusterSchedulingPolicy clusterSchedulingPolicyPreference;
  cudaProgrammaticEvent programmaticEvent;
  cudaLaunchMemSyncDomainMap memSyncDomainMap;
  CUlaunchMemSyncDomain memSyncDomain;
} CUlaunchAttributeValue, CUlaunchAttributeValue_st;

/* As cudaLaunchAttribute. */
typedef struct CUlaunchAttribute {
  CUlaunchAttributeID id;
  char pad[4];
  CUlaunchAttributeValue value;
} CUlaunchAttribute, CUlaunchAttribute_st;

/* As cudaKernelNodeParams. */
typedef struct CUDA_KERNEL_NODE_PARAMS_v1 {
  CUfunction func;
  unsigned int gridDimX;
  unsigned int gridDimY;
  unsigned int gridDimZ;
  unsigned int blockDimX;
  unsigned int blockDimY;
  unsigned int blockDimZ;
  unsigned int sharedMemBytes;
  void **kernelParams;
  void **extra;
} CUDA_KERNEL_NODE_PARAMS_v1, CUDA_KERNEL_NODE_PARAMS_v1_st;

/* As cudaMemsetParams. */
typedef struct CUDA_MEMSET_NODE_PARAMS {
  CUdeviceptr dst;
  size_t pitch;
  unsigned int value;
  unsigned int elementSize;
  size_t width;
  size_t height;
} CUDA_MEMSET_NODE_PARAMS, CUDA_MEMSET_NODE_PARAMS_st;

/* As cudaHostNodeParams. */
typedef struct CUDA_HOST_NODE_PARAMS {
  CUhostFn fn;
  void *userData;
} CUDA_HOST_NODE_PARAMS, CUDA_HOST_NODE_PARAMS_st;

/* As cudaMemAllocNodeParams. */
typedef struct CUDA_MEM_ALLOC_NODE_PARAMS {
  CUmemPoolProps poolProps;
  const CUmemAccessDesc *accessDescs;
  size_t accessDescCount;
  size_t bytesize;
  CUdeviceptr dptr;
} CUDA_MEM_ALLOC_NODE_PARAMS, CUDA_MEM_ALLOC_NODE_PARAMS_st;

/* As cudaGraphExecUpdateResultInfo. */
typedef struct CUgraphExecUpdateResultInfo {
  CUgraphExecUpdateResult result;
  CUgraphNode errorNode;
  CUgraphNode errorFromNode;
} CUgraphExecUpdateResultInfo, CUgraphExecUpdateResultInfo_st;

/* As CUDA_MEMCPY3D. */
typedef struct CUDA_MEMCPY3D_PEER {
  size_t srcXInBytes;
  size_t srcY;
  size_t srcZ;
  size_t srcLOD;
  CUmemorytype srcMemoryType;
  const void *srcHost;
  CUdeviceptr srcDevice;
  CUarray srcArray;
  CUcontext srcContext;
  size_t srcPitch;
  size_t srcHeight;
  size_t dstXInBytes;
  size_t dstY;
  size_t dstZ;
  size_t dstLOD;
  CUmemorytype dstMemoryType;
  void *dstHost;
  CUdeviceptr dstDevice;
  CUarray dstArray;
  CUcontext dstContext;
  size_t dstPitch;
  size_t dstHeight;
  size_t WidthInBytes;
  size_t Height;
  size_t Depth;
} CUDA_MEMCPY3D_PEER, CUDA_MEMCPY3D_PEER_st;

/* A copy of a rectangle. Each side's type says which of its addresses counts. */
typedef struct CUDA_MEMCPY2D {
  size_t srcXInBytes;
  size_t srcY;
  CUmemorytype srcMemoryType;
  const void *srcHost;
  CUdeviceptr srcDevice;
  CUarray srcArray;
  size_t srcPitch;
  size_t dstXInBytes;
  size_t dstY;
  CUmemorytype dstMemoryType;
  void *dstHost;
  CUdeviceptr dstDevice;
  CUarray dstArray;
  size_t dstPitch;
  size_t WidthInBytes;
  size_t Height;
} CUDA_MEMCPY2D, CUDA_MEMCPY2D_st;

/* A copy of a box. Each side's type says which of its addresses counts. */
typedef struct CUDA_MEMCPY3D {
  size_t srcXInBytes;
  size_t srcY;
  size_t srcZ;
  size_t srcLOD;
  CUmemorytype srcMemoryType;
  const void *srcHost;
  CUdeviceptr srcDevice;
  CUarray srcArray;
  void *reserved0;
  size_t srcPitch;
  size_t srcHeight;
  size_t dstXInBytes;
  size_t dstY;
  size_t dstZ;
  size_t dstLOD;
  CUmemorytype dstMemoryType;
  void *dstHost;
  CUdeviceptr dstDevice;
  CUarray dstArray;
  void *reserved1;
  size_t dstPitch;
  size_t dstHeight;
  size_t WidthInBytes;
  size_t Height;
  size_t Depth;
} CUDA_MEMCPY3D, CUDA_MEMCPY3D_st;

/* All about a launch but its kernel and arguments. */
typedef struct CUlaunchConfig {
  unsigned int gridDimX;
  unsigned int gridDimY;
  unsigned int gridDimZ;
  unsigned int blockDimX;
  unsigned int blockDimY;
  unsigned int blockDimZ;
  unsigned int sharedMemBytes;
  CUstream hStream;
  const CUlaunchAttribute *attrs;
  unsigned int numAttrs;
} CUlaunchConfig, CUlaunchConfig_st;

/* A launch in a graph. It runs kern if func is null. */
typedef struct CUDA_KERNEL_NODE_PARAMS {
  CUfunction func;
  unsigned int gridDimX;
  unsigned int gridDimY;
  unsigned int gridDimZ;
  unsigned int blockDimX;
  unsigned int blockDimY;
  unsigned int blockDimZ;
  unsigned int sharedMemBytes;
  void **kernelParams;
  void **extra;
  CUkernel kern;
  CUcontext ctx;
} CUDA_KERNEL_NODE_PARAMS, CUDA_KERNEL_NODE_PARAMS_st;

/* Hints, none of which is taken. */
typedef struct CUmemAllocationHints {
  unsigned char compressionType;
  unsigned char gpuDirectRDMACapable;
  unsigned short usage;
  unsigned char reserved[4];
} CUmemAllocationHints, CUmemAllocationHints_st;

/* Where cuMemCreate allocates, and how that can be shared. */
typedef struct CUmemAllocationProp {
  CUmemAllocationType type;
  CUmemAllocationHandleType requestedHandleTypes;
  CUmemLocation location;
  void *win32HandleMetaData;
  CUmemAllocationHints allocFlags;
} CUmemAllocationProp, CUmemAllocationProp_st;

/* Wishes for a context, none of which can be met. */
typedef struct CUctxCreateParams {
  void *execAffinityParams;
  int numExecAffinityParams;
  void *cigParams;
} CUctxCreateParams, CUctxCreateParams_st;

/* An array of one or two dimensions. */
typedef struct CUDA_ARRAY_DESCRIPTOR {
  size_t Width;
  size_t Height;
  CUarray_format Format;
  unsigned int NumChannels;
} CUDA_ARRAY_DESCRIPTOR, CUDA_ARRAY_DESCRIPTOR_st;

/* Any array. */
typedef struct CUDA_ARRAY3D_DESCRIPTOR {
  size_t Width;
  size_t Height;
  size_t Depth;
  CUarray_format Format;
  unsigned int NumChannels;
  unsigned int Flags;
} CUDA_ARRAY3D_DESCRIPTOR, CUDA_ARRAY3D_DESCRIPTOR_st;

/* Texels in an array. */
typedef struct CUresourceArray {
  CUarray hArray;
} CUresourceArray, CUresourceArray_st;

/* Texels in a mipmapped array. */
typedef struct CUresourceMipmap {
  CUmipmappedArray hMipmappedArray;
} CUresourceMipmap, CUresourceMipmap_st;

/* Texels in a run of device memory. */
typedef struct CUresourceLinear {
  CUdeviceptr devPtr;
  CUarray_format format;
  unsigned int numChannels;
  size_t sizeInBytes;
} CUresourceLinear, CUresourceLinear_st;

/* Texels in rows of device memory. */
typedef struct CUresourcePitch2D {
  CUdeviceptr devPtr;
  CUarray_format format;
  unsigned int numChannels;
  size_t width;
  size_t height;
  size_t pitchInBytes;
} CUresourcePitch2D, CUresourcePitch2D_st;

/* Room for later sorts. */
typedef struct CUresourceReserved {
  int reserved[32];
} CUresourceReserved, CUresourceReserved_st;

/* One of those. */
typedef union CUresource {
  CUresourceArray array;
  CUresourceMipmap mipmap;
  CUresourceLinear linear;
  CUresourcePitch2D pitch2D;
  CUresourceReserved reserved;
} CUresource, CUresource_st;

/* What a texture or a surface reads. */
typedef struct CUDA_RESOURCE_DESC {
  CUresourcetype resType;
  CUresource res;
  unsigned int flags;
} CUDA_RESOURCE_DESC, CUDA_RESOURCE_DESC_st;

/* How a texture is read. */
typedef struct CUDA_TEXTURE_DESC {
  CUaddress_mode addressMode[3];
  CUfilter_mode filterMode;
  unsigned int flags;
  unsigned int maxAnisotropy;
  CUfilter_mode mipmapFilterMode;
  float mipmapLevelBias;
  float minMipmapLevelClamp;
  float maxMipmapLevelClamp;
  float borderColor[4];
  int reserved[12];
} CUDA_TEXTURE_DESC, CUDA_TEXTURE_DESC_st;

/* The part of an array that a texture shows. */
typedef struct CUDA_RESOURCE_VIEW_DESC {
  CUresourceViewFormat format;
  size_t width;
  size_t height;
  size_t depth;
  unsigned int firstMipmapLevel;
  unsigned int lastMipmapLevel;
  unsigned int firstLayer;
  unsigned int lastLayer;
  unsigned int reserved[16];
} CUDA_RESOURCE_VIEW_DESC, CUDA_RESOURCE_VIEW_DESC_st;

/* Looking up errors and calls */
CUresult cuGetErrorName(CUresult __error, const char **__name);
CUresult cuGetErrorString(CUresult __error, const char **__description);
CUresult cuGetProcAddress(const char *__name, void **__function, int __release, cuuint64_t __flags);
CUresult cuGetProcAddress_v2(const char *__name, void **__function, int __release,
    cuuint64_t __flags, CUdriverProcAddressQueryResult *__status);
CUresult cuGetExportTable(const void **__table, const CUuuid *__id);

/* Devices */
CUresult cuInit(unsigned int __flags);
CUresult cuDriverGetVersion(int *__version);
CUresult cuDeviceGetCount(int *__count);
CUresult cuDeviceGet(CUdevice *__device, int __ordinal);
CUresult cuDeviceGetName(char *__name, int __room, CUdevice __device);
CUresult cuDeviceGetUuid(CUuuid *__uuid, CUdevice __device);
CUresult cuDeviceGetUuid_v2(CUuuid *__uuid, CUdevice __device);
CUresult cuDeviceTotalMem_v2(size_t *__bytes, CUdevice __device);
CUresult cuDeviceComputeCapability(int *__major, int *__minor, CUdevice __device);
CUresult cuDeviceGetAttribute(int *__value, CUdevice_attribute __attr, CUdevice __device);
CUresult cuDeviceGetPCIBusId(char *__text, int __room, CUdevice __device);
CUresult cuDeviceGetByPCIBusId(CUdevice *__device, const char *__text);
CUresult cuDeviceCanAccessPeer(int *__can, CUdevice __device, CUdevice __peer);
CUresult cuDeviceGetP2PAttribute(int *__value, CUdevice_P2PAttribute __attr, CUdevice __source,
    CUdevice __target);
CUresult cuProfilerStart(void);
CUresult cuProfilerStop(void);

/* Contexts */
CUresult cuDevicePrimaryCtxRetain(CUcontext *__context, CUdevice __device);
CUresult cuDevicePrimaryCtxRelease_v2(CUdevice __device);
CUresult cuDevicePrimaryCtxReset_v2(CUdevice __device);
CUresult cuDevicePrimaryCtxSetFlags_v2(CUdevice __device, unsigned int __flags);
CUresult cuDevicePrimaryCtxGetState(CUdevice __device, unsigned int *__flags, int *__is_active);
CUresult cuCtxCreate_v2(CUcontext *__context, unsigned int __flags, CUdevice __device);
CUresult cuCtxCreate_v3(CUcontext *__context, void *__affinities, int __count,
    unsigned int __flags, CUdevice __device);
CUresult cuCtxCreate_v4(CUcontext *__context, const CUctxCreateParams *__wishes,
    unsigned int __flags, CUdevice __device);
CUresult cuCtxDestroy_v2(CUcontext __context);
CUresult cuCtxPushCurrent_v2(CUcontext __context);
CUresult cuCtxPopCurrent_v2(CUcontext *__context);
CUresult cuCtxSetCurrent(CUcontext __context);
CUresult cuCtxGetCurrent(CUcontext *__context);
CUresult cuCtxGetId(CUcontext __context, unsigned long long *__id);
CUresult cuCtxGetApiVersion(CUcontext __context, unsigned int *__version);
CUresult cuCtxGetDevice(CUdevice *__device);
CUresult cuCtxSynchronize(void);
CUresult cuCtxAttach(CUcontext *__context, unsigned int __flags);
CUresult cuCtxDetach(CUcontext __context);
CUresult cuCtxGetFlags(unsigned int *__flags);
CUresult cuCtxSetFlags(unsigned int __flags);
CUresult cuCtxGetLimit(size_t *__value, CUlimit __limit);
CUresult cuCtxSetLimit(CUlimit __limit, size_t __value);
CUresult cuCtxGetCacheConfig(CUfunc_cache *__config);
CUresult cuCtxSetCacheConfig(CUfunc_cache __config);
CUresult cuCtxGetSharedMemConfig(CUsharedconfig *__config);
CUresult cuCtxSetSharedMemConfig(CUsharedconfig __config);
CUresult cuCtxGetStreamPriorityRange(int *__least, int *__greatest);
CUresult cuCtxResetPersistingL2Cache(void);
CUresult cuCtxEnablePeerAccess(CUcontext __peer, unsigned int __flags);
CUresult cuCtxDisablePeerAccess(CUcontext __peer);

/* Modules and libraries */
CUresult cuModuleLoad(CUmodule *__module, const char *__path);
CUresult cuModuleLoadData(CUmodule *__module, const void *__image);
CUresult cuModuleLoadFatBinary(CUmodule *__module, const void *__image);
CUresult cuModuleLoadDataEx(CUmodule *__module, const void *__image, unsigned int __count,
    const CUjit_option *__options, void **__values);
CUresult cuModuleUnload(CUmodule __module);
CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode *__mode);
CUresult cuModuleGetFunction(CUfunction *__function, CUmodule __module, const char *__name);
CUresult cuModuleGetFunctionCount(unsigned int *__count, CUmodule __module);
CUresult cuModuleEnumerateFunctions(CUfunction *__functions, unsigned int __room,
    CUmodule __module);
CUresult cuModuleGetGlobal_v2(CUdeviceptr *__address, size_t *__bytes, CUmodule __module,
    const char *__name);
CUresult cuLibraryLoadData(CUlibrary *__library, const void *__image,
    const CUjit_option *__options, void **__values, unsigned int __count,
    const CUlibraryOption *__library_options, void **__library_values,
    unsigned int __library_count);
CUresult cuLibraryLoadFromFile(CUlibrary *__library, const char *__path,
    const CUjit_option *__options, void **__values, unsigned int __count,
    const CUlibraryOption *__library_options, void **__library_values,
    unsigned int __library_count);
CUresult cuLibraryUnload(CUlibrary __library);
CUresult cuLibraryGetModule(CUmodule *__module, CUlibrary __library);
CUresult cuLibraryGetKernel(CUkernel *__kernel, CUlibrary __library, const char *__name);
CUresult cuLibraryGetKernelCount(unsigned int *__count, CUlibrary __library);
CUresult cuLibraryEnumerateKernels(CUkernel *__kernels, unsigned int __room, CUlibrary __library);
CUresult cuLibraryGetGlobal(CUdeviceptr *__address, size_t *__bytes, CUlibrary __library,
    const char *__name);
CUresult cuLibraryGetManaged(CUdeviceptr *__address, size_t *__bytes, CUlibrary __library,
    const char *__name);

/* Linking */
CUresult cuLinkCreate_v2(unsigned int __count, const CUjit_option *__options, void **__values,
    CUlinkState *__link);
CUresult cuLinkAddData_v2(CUlinkState __link, CUjitInputType __kind, void *__data, size_t __bytes,
    const char *__name, unsigned int __count, const CUjit_option *__options, void **__values);
CUresult cuLinkAddFile_v2(CUlinkState __link, CUjitInputType __kind, const char *__path,
    unsigned int __count, const CUjit_option *__options, void **__values);
CUresult cuLinkComplete(CUlinkState __link, void **__image, size_t *__bytes);
CUresult cuLinkDestroy(CUlinkState __link);

/* Kernels. A CUkernel and its CUfunction are the same handle. */
CUresult cuLaunchKernel(CUfunction __function, unsigned int __grid_x, unsigned int __grid_y,
    unsigned int __grid_z, unsigned int __block_x, unsigned int __block_y, unsigned int __block_z,
    unsigned int __shared_bytes, CUstream __stream, void **__arguments, void **__extra)
    OFFRAMP_PER_THREAD(cuLaunchKernel_ptsz);
CUresult cuLaunchCooperativeKernel(CUfunction __function, unsigned int __grid_x,
    unsigned int __grid_y, unsigned int __grid_z, unsigned int __block_x, unsigned int __block_y,
    unsigned int __block_z, unsigned int __shared_bytes, CUstream __stream, void **__arguments)
    OFFRAMP_PER_THREAD(cuLaunchCooperativeKernel_ptsz);
CUresult cuLaunchKernelEx(const CUlaunchConfig *__config, CUfunction __function,
    void **__arguments, void **__extra) OFFRAMP_PER_THREAD(cuLaunchKernelEx_ptsz);
CUresult cuFuncSetCacheConfig(CUfunction __function, CUfunc_cache __config);
CUresult cuFuncSetSharedMemConfig(CUfunction __function, CUsharedconfig __config);
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *__blocks, CUfunction __function,
    int __threads, size_t __shared_bytes);
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *__blocks, CUfunction __function,
    int __threads, size_t __shared_bytes, unsigned int __flags);
CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t *__shared_bytes, CUfunction __function,
    int __blocks, int __threads);
CUresult cuOccupancyMaxPotentialBlockSize(int *__blocks, int *__threads, CUfunction __function,
    CUoccupancyB2DSize __shared_bytes_for, size_t __shared_bytes, int __limit);
CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int *__blocks, int *__threads,
    CUfunction __function, CUoccupancyB2DSize __shared_bytes_for, size_t __shared_bytes,
    int __limit, unsigned int __flags);
CUresult cuFuncGetAttribute(int *__value, CUfunction_attribute __attr, CUfunction __function);
CUresult cuFuncSetAttribute(CUfunction __function, CUfunction_attribute __attr, int __value);
CUresult cuFuncSetBlockShape(CUfunction __function, int __x, int __y, int __z);
CUresult cuFuncGetModule(CUmodule *__module, CUfunction __function);
CUresult cuFuncGetName(const char **__name, CUfunction __function);
CUresult cuFuncGetParamInfo(CUfunction __function, size_t __index, size_t *__offset,
    size_t *__bytes);
CUresult cuKernelGetFunction(CUfunction *__function, CUkernel __kernel);
CUresult cuKernelGetAttribute(int *__value, CUfunction_attribute __attr, CUkernel __kernel,
    CUdevice __device);
CUresult cuKernelSetAttribute(CUfunction_attribute __attr, int __value, CUkernel __kernel,
    CUdevice __device);
CUresult cuKernelSetCacheConfig(CUkernel __kernel, CUfunc_cache __config, CUdevice __device);
CUresult cuKernelGetLibrary(CUlibrary *__library, CUkernel __kernel);
CUresult cuKernelGetName(const char **__name, CUkernel __kernel);
CUresult cuKernelGetParamInfo(CUkernel __kernel, size_t __index, size_t *__offset, size_t *__bytes);

/* Allocation and pools */
CUresult cuMemGetInfo_v2(size_t *__free_bytes, size_t *__total_bytes);
CUresult cuMemAlloc_v2(CUdeviceptr *__pointer, size_t __bytes);
CUresult cuMemAllocPitch_v2(CUdeviceptr *__pointer, size_t *__pitch, size_t __width,
    size_t __height, unsigned int __element_bytes);
CUresult cuMemAllocManaged(CUdeviceptr *__pointer, size_t __bytes, unsigned int __flags);
CUresult cuMemAllocHost_v2(void **__pointer, size_t __bytes);
CUresult cuMemHostAlloc(void **__pointer, size_t __bytes, unsigned int __flags);
CUresult cuMemHostRegister_v2(void *__pointer, size_t __bytes, unsigned int __flags);
CUresult cuMemFree_v2(CUdeviceptr __pointer);
CUresult cuMemFreeHost(void *__pointer);
CUresult cuMemHostUnregister(void *__pointer);
CUresult cuMemHostGetFlags(unsigned int *__flags, void *__pointer);
CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *__pointer, void *__host, unsigned int __flags);
CUresult cuMemGetAddressRange_v2(CUdeviceptr *__start, size_t *__bytes, CUdeviceptr __pointer);
CUresult cuMemAdvise(CUdeviceptr __pointer, size_t __bytes, CUmem_advise __advice,
    CUdevice __device);
CUresult cuMemAdvise_v2(CUdeviceptr __pointer, size_t __bytes, CUmem_advise __advice,
    CUmemLocation __location);
CUresult cuMemPrefetchAsync(CUdeviceptr __pointer, size_t __bytes, CUdevice __device,
    CUstream __stream) OFFRAMP_PER_THREAD(cuMemPrefetchAsync_ptsz);
CUresult cuMemPrefetchAsync_v2(CUdeviceptr __pointer, size_t __bytes, CUmemLocation __location,
    unsigned int __flags, CUstream __stream) OFFRAMP_PER_THREAD(cuMemPrefetchAsync_v2_ptsz);
CUresult cuMemAllocAsync(CUdeviceptr *__pointer, size_t __bytes, CUstream __stream)
    OFFRAMP_PER_THREAD(cuMemAllocAsync_ptsz);
CUresult cuMemAllocFromPoolAsync(CUdeviceptr *__pointer, size_t __bytes, CUmemoryPool __pool,
    CUstream __stream) OFFRAMP_PER_THREAD(cuMemAllocFromPoolAsync_ptsz);
CUresult cuMemFreeAsync(CUdeviceptr __pointer, CUstream __stream)
    OFFRAMP_PER_THREAD(cuMemFreeAsync_ptsz);
CUresult cuMemPoolCreate(CUmemoryPool *__pool, const CUmemPoolProps *__properties);
CUresult cuMemPoolDestroy(CUmemoryPool __pool);
CUresult cuMemPoolTrimTo(CUmemoryPool __pool, size_t __keep_bytes);
CUresult cuMemPoolGetAttribute(CUmemoryPool __pool, CUmemPool_attribute __attr, void *__value);
CUresult cuMemPoolSetAttribute(CUmemoryPool __pool, CUmemPool_attribute __attr, void *__value);
CUresult cuMemPoolGetAccess(CUmemAccess_flags *__flags, CUmemoryPool __pool,
    const CUmemLocation *__location);
CUresult cuMemPoolSetAccess(CUmemoryPool __pool, const CUmemAccessDesc *__access, size_t __count);
CUresult cuDeviceGetDefaultMemPool(CUmemoryPool *__pool, CUdevice __device);
CUresult cuDeviceGetMemPool(CUmemoryPool *__pool, CUdevice __device);
CUresult cuDeviceSetMemPool(CUdevice __device, CUmemoryPool __pool);
CUresult cuDeviceGetGraphMemAttribute(CUdevice __device, CUgraphMem_attribute __attr,
    void *__value);
CUresult cuDeviceSetGraphMemAttribute(CUdevice __device, CUgraphMem_attribute __attr,
    void *__value);
CUresult cuDeviceGraphMemTrim(CUdevice __device);

/* Virtual memory, and sharing with other processes */
CUresult cuMemGetAllocationGranularity(size_t *__bytes, const CUmemAllocationProp *__properties,
    CUmemAllocationGranularity_flags __option);
CUresult cuMemAddressReserve(CUdeviceptr *__pointer, size_t __bytes, size_t __align,
    CUdeviceptr __hint, unsigned long long __flags);
CUresult cuMemAddressFree(CUdeviceptr __pointer, size_t __bytes);
CUresult cuMemCreate(CUmemGenericAllocationHandle *__handle, size_t __bytes,
    const CUmemAllocationProp *__properties, unsigned long long __flags);
CUresult cuMemRelease(CUmemGenericAllocationHandle __handle);
CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle *__handle, void *__pointer);
CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp *__properties,
    CUmemGenericAllocationHandle __handle);
CUresult cuMemMap(CUdeviceptr __pointer, size_t __bytes, size_t __offset,
    CUmemGenericAllocationHandle __handle, unsigned long long __flags);
CUresult cuMemUnmap(CUdeviceptr __pointer, size_t __bytes);
CUresult cuMemSetAccess(CUdeviceptr __pointer, size_t __bytes, const CUmemAccessDesc *__access,
    size_t __count);
CUresult cuMemGetAccess(unsigned long long *__flags, const CUmemLocation *__location,
    CUdeviceptr __pointer);
CUresult cuMemExportToShareableHandle(void *__descriptor, CUmemGenericAllocationHandle __handle,
    CUmemAllocationHandleType __sort, unsigned long long __flags);
CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle *__handle, void *__descriptor,
    CUmemAllocationHandleType __sort);
CUresult cuIpcGetMemHandle(CUipcMemHandle *__handle, CUdeviceptr __pointer);
CUresult cuIpcOpenMemHandle_v2(CUdeviceptr *__pointer, CUipcMemHandle __handle,
    unsigned int __flags);
CUresult cuIpcCloseMemHandle(CUdeviceptr __pointer);
CUresult cuIpcGetEventHandle(CUipcEventHandle *__handle, CUevent __event);
CUresult cuIpcOpenEventHandle(CUevent *__event, CUipcEventHandle __handle);

/* Pointers */
CUresult cuPointerGetAttribute(void *__value, CUpointer_attribute __attr, CUdeviceptr __pointer);
CUresult cuPointerGetAttributes(unsigned int __count, const CUpointer_attribute *__attributes,
    void **__values, CUdeviceptr __pointer);

/* Memcpy and memset */
CUresult cuMemcpy(CUdeviceptr __target, CUdeviceptr __source, size_t __bytes)
    OFFRAMP_PER_THREAD(cuMemcpy_ptds);
CUresult cuMemcpyAsync(CUdeviceptr __target, CUdeviceptr __source, size_t __bytes,
    CUstream __stream) OFFRAMP_PER_THREAD(cuMemcpyAsync_ptsz);
CUresult cuMemcpyHtoD_v2(CUdeviceptr __target, const void *__source, size_t __bytes)
    OFFRAMP_PER_THREAD(cuMemcpyHtoD_v2_ptds);
CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr __target, const void *__source, size_t __bytes,
    CUstream __stream) OFFRAMP_PER_THREAD(cuMemcpyHtoDAsync_v2_ptsz);
CUresult cuMemcpyDtoH_v2(void *__target, CUdeviceptr __source, size_t __bytes)
    OFFRAMP_PER_THREAD(cuMemcpyDtoH_v2_ptds);
CUresult cuMemcpyDtoHAsync_v2(void *__target, CUdeviceptr __source, size_t __bytes,
    CUstream __stream) OFFRAMP_PER_THREAD(cuMemcpyDtoHAsync_v2_ptsz);
CUresult cuMemcpyDtoD_v2(CUdeviceptr __target, CUdeviceptr __source, size_t __bytes)
    OFFRAMP_PER_THREAD(cuMemcpyDtoD_v2_ptds);
CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr __target, CUdeviceptr __source, size_t __bytes,
    CUstream __stream) OFFRAMP_PER_THREAD(cuMemcpyDtoDAsync_v2_ptsz);
CUresult cuMemcpyPeer(CUdeviceptr __target, CUcontext __to, CUdeviceptr __source, CUcontext __from,
    size_t __bytes) OFFRAMP_PER_THREAD(cuMemcpyPeer_ptds);
CUresult cuMemcpyPeerAsync(CUdeviceptr __target, CUcontext __to, CUdeviceptr __source,
    CUcontext __from, size_t __bytes, CUstream __stream) OFFRAMP_PER_THREAD(cuMemcpyPeerAsync_ptsz);
CUresult cuMemcpy2D_v2(const CUDA_MEMCPY2D *__copy) OFFRAMP_PER_THREAD(cuMemcpy2D_v2_ptds);
CUresult cuMemcpy2DUnaligned_v2(const CUDA_MEMCPY2D *__copy)
    OFFRAMP_PER_THREAD(cuMemcpy2DUnaligned_v2_ptds);
CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *__copy, CUstream __stream)
    OFFRAMP_PER_THREAD(cuMemcpy2DAsync_v2_ptsz);
CUresult cuMemcpy3D_v2(const CUDA_MEMCPY3D *__copy) OFFRAMP_PER_THREAD(cuMemcpy3D_v2_ptds);
CUresult cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D *__copy, CUstream __stream)
    OFFRAMP_PER_THREAD(cuMemcpy3DAsync_v2_ptsz);
CUresult cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER *__copy) OFFRAMP_PER_THREAD(cuMemcpy3DPeer_ptds);
CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER *__copy, CUstream __stream)
    OFFRAMP_PER_THREAD(cuMemcpy3DPeerAsync_ptsz);
CUresult cuMemsetD8_v2(CUdeviceptr __target, unsigned char __value, size_t __count)
    OFFRAMP_PER_THREAD(cuMemsetD8_v2_ptds);
CUresult cuMemsetD8Async(CUdeviceptr __target, unsigned char __value, size_t __count,
    CUstream __stream) OFFRAMP_PER_THREAD(cuMemsetD8Async_ptsz);
CUresult cuMemsetD2D8_v2(CUdeviceptr __target, size_t __pitch, unsigned char __value,
    size_t __width, size_t __height) OFFRAMP_PER_THREAD(cuMemsetD2D8_v2_ptds);
CUresult cuMemsetD2D8Async(CUdeviceptr __target, size_t __pitch, unsigned char __value,
    size_t __width, size_t __height, CUstream __stream) OFFRAMP_PER_THREAD(cuMemsetD2D8Async_ptsz);
CUresult cuMemsetD16_v2(CUdeviceptr __target, unsigned short __value, size_t __count)
    OFFRAMP_PER_THREAD(cuMemsetD16_v2_ptds);
CUresult cuMemsetD16Async(CUdeviceptr __target, unsigned short __value, size_t __count,
    CUstream __stream) OFFRAMP_PER_THREAD(cuMemsetD16Async_ptsz);
CUresult cuMemsetD2D16_v2(CUdeviceptr __target, size_t __pitch, unsigned short __value,
    size_t __width, size_t __height) OFFRAMP_PER_THREAD(cuMemsetD2D16_v2_ptds);
CUresult cuMemsetD2D16Async(CUdeviceptr __target, size_t __pitch, unsigned short __value,
    size_t __width, size_t __height, CUstream __stream) OFFRAMP_PER_THREAD(cuMemsetD2D16Async_ptsz);
CUresult cuMemsetD32_v2(CUdeviceptr __target, unsigned int __value, size_t __count)
    OFFRAMP_PER_THREAD(cuMemsetD32_v2_ptds);
CUresult cuMemsetD32Async(CUdeviceptr __target, unsigned int __value, size_t __count,
    CUstream __stream) OFFRAMP_PER_THREAD(cuMemsetD32Async_ptsz);
CUresult cuMemsetD2D32_v2(CUdeviceptr __target, size_t __pitch, unsigned int __value,
    size_t __width, size_t __height) OFFRAMP_PER_THREAD(cuMemsetD2D32_v2_ptds);
CUresult cuMemsetD2D32Async(CUdeviceptr __target, size_t __pitch, unsigned int __value,
    size_t __width, size_t __height, CUstream __stream) OFFRAMP_PER_THREAD(cuMemsetD2D32Async_ptsz);

/* Arrays, textures and surfaces */
CUresult cuArrayCreate_v2(CUarray *__array, const CUDA_ARRAY_DESCRIPTOR *__description);
CUresult cuArray3DCreate_v2(CUarray *__array, const CUDA_ARRAY3D_DESCRIPTOR *__description);
CUresult cuMipmappedArrayCreate(CUmipmappedArray *__array,
    const CUDA_ARRAY3D_DESCRIPTOR *__description, unsigned int __levels);
CUresult cuTexObjectCreate(CUtexObject *__texture, const CUDA_RESOURCE_DESC *__resource,
    const CUDA_TEXTURE_DESC *__how, const CUDA_RESOURCE_VIEW_DESC *__view);
CUresult cuTexObjectDestroy(CUtexObject __texture);
CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC *__resource, CUtexObject __texture);
CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC *__how, CUtexObject __texture);
CUresult cuTexObjectGetResourceViewDesc(CUDA_RESOURCE_VIEW_DESC *__view, CUtexObject __texture);
CUresult cuSurfObjectCreate(CUsurfObject *__surface, const CUDA_RESOURCE_DESC *__resource);
CUresult cuSurfObjectDestroy(CUsurfObject __surface);
CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC *__resource, CUsurfObject __surface);
CUresult cuDeviceGetTexture1DLinearMaxWidth(size_t *__texels, CUarray_format __number,
    unsigned int __channels, CUdevice __device);
CUresult cuArrayDestroy(CUarray __array);
CUresult cuMipmappedArrayDestroy(CUmipmappedArray __array);
CUresult cuMipmappedArrayGetLevel(CUarray *__level, CUmipmappedArray __array,
    unsigned int __number);
CUresult cuArray3DGetDescriptor_v2(CUDA_ARRAY3D_DESCRIPTOR *__description, CUarray __array);
CUresult cuArrayGetDescriptor_v2(CUDA_ARRAY_DESCRIPTOR *__description, CUarray __array);
CUresult cuMemcpyDtoA_v2(CUarray __target, size_t __offset, CUdeviceptr __source, size_t __bytes)
    OFFRAMP_PER_THREAD(cuMemcpyDtoA_v2_ptds);
CUresult cuMemcpyAtoD_v2(CUdeviceptr __target, CUarray __source, size_t __offset, size_t __bytes)
    OFFRAMP_PER_THREAD(cuMemcpyAtoD_v2_ptds);
CUresult cuMemcpyHtoA_v2(CUarray __target, size_t __offset, const void *__source, size_t __bytes)
    OFFRAMP_PER_THREAD(cuMemcpyHtoA_v2_ptds);
CUresult cuMemcpyAtoH_v2(void *__target, CUarray __source, size_t __offset, size_t __bytes)
    OFFRAMP_PER_THREAD(cuMemcpyAtoH_v2_ptds);
CUresult cuMemcpyHtoAAsync_v2(CUarray __target, size_t __offset, const void *__source,
    size_t __bytes, CUstream __stream) OFFRAMP_PER_THREAD(cuMemcpyHtoAAsync_v2_ptsz);
CUresult cuMemcpyAtoHAsync_v2(void *__target, CUarray __source, size_t __offset, size_t __bytes,
    CUstream __stream) OFFRAMP_PER_THREAD(cuMemcpyAtoHAsync_v2_ptsz);
CUresult cuMemcpyAtoA_v2(CUarray __target, size_t __target_offset, CUarray __source,
    size_t __source_offset, size_t __bytes) OFFRAMP_PER_THREAD(cuMemcpyAtoA_v2_ptds);

/* Streams and events */
CUresult cuStreamCreate(CUstream *__stream, unsigned int __flags);
CUresult cuStreamCreateWithPriority(CUstream *__stream, unsigned int __flags, int __priority);
CUresult cuEventCreate(CUevent *__event, unsigned int __flags);
CUresult cuStreamDestroy_v2(CUstream __stream);
CUresult cuStreamQuery(CUstream __stream) OFFRAMP_PER_THREAD(cuStreamQuery_ptsz);
CUresult cuStreamSynchronize(CUstream __stream) OFFRAMP_PER_THREAD(cuStreamSynchronize_ptsz);
CUresult cuStreamWaitEvent(CUstream __stream, CUevent __event, unsigned int __flags)
    OFFRAMP_PER_THREAD(cuStreamWaitEvent_ptsz);
CUresult cuStreamGetFlags(CUstream __stream, unsigned int *__flags)
    OFFRAMP_PER_THREAD(cuStreamGetFlags_ptsz);
CUresult cuStreamGetPriority(CUstream __stream, int *__priority)
    OFFRAMP_PER_THREAD(cuStreamGetPriority_ptsz);
CUresult cuStreamGetId(CUstream __stream, unsigned long long *__id)
    OFFRAMP_PER_THREAD(cuStreamGetId_ptsz);
CUresult cuStreamCopyAttributes(CUstream __target, CUstream __source)
    OFFRAMP_PER_THREAD(cuStreamCopyAttributes_ptsz);
CUresult cuStreamGetAttribute(CUstream __stream, CUstreamAttrID __attr, CUstreamAttrValue *__value)
    OFFRAMP_PER_THREAD(cuStreamGetAttribute_ptsz);
CUresult cuStreamSetAttribute(CUstream __stream, CUstreamAttrID __attr,
    const CUstreamAttrValue *__value) OFFRAMP_PER_THREAD(cuStreamSetAttribute_ptsz);
CUresult cuStreamAttachMemAsync(CUstream __stream, CUdeviceptr __pointer, size_t __bytes,
    unsigned int __flags) OFFRAMP_PER_THREAD(cuStreamAttachMemAsync_ptsz);
CUresult cuStreamGetCtx(CUstream __stream, CUcontext *__context)
    OFFRAMP_PER_THREAD(cuStreamGetCtx_ptsz);
CUresult cuStreamGetDevice(CUstream __stream, CUdevice *__device)
    OFFRAMP_PER_THREAD(cuStreamGetDevice_ptsz);
CUresult cuLaunchHostFunc(CUstream __stream, CUhostFn __function, void *__data)
    OFFRAMP_PER_THREAD(cuLaunchHostFunc_ptsz);
CUresult cuStreamAddCallback(CUstream __stream, CUstreamCallback __function, void *__data,
    unsigned int __flags) OFFRAMP_PER_THREAD(cuStreamAddCallback_ptsz);
CUresult cuStreamBeginCapture(CUstream __stream) OFFRAMP_PER_THREAD(cuStreamBeginCapture_ptsz);
CUresult cuStreamBeginCapture_v2(CUstream __stream, CUstreamCaptureMode __mode)
    OFFRAMP_PER_THREAD(cuStreamBeginCapture_v2_ptsz);
CUresult cuStreamEndCapture(CUstream __stream, CUgraph *__graph)
    OFFRAMP_PER_THREAD(cuStreamEndCapture_ptsz);
CUresult cuStreamIsCapturing(CUstream __stream, CUstreamCaptureStatus *__status)
    OFFRAMP_PER_THREAD(cuStreamIsCapturing_ptsz);
CUresult cuStreamGetCaptureInfo(CUstream __stream, CUstreamCaptureStatus *__status,
    cuuint64_t *__id) OFFRAMP_PER_THREAD(cuStreamGetCaptureInfo_ptsz);
CUresult cuStreamGetCaptureInfo_v2(CUstream __stream, CUstreamCaptureStatus *__status,
    cuuint64_t *__id, CUgraph *__graph, const CUgraphNode **__frontier, size_t *__count)
    OFFRAMP_PER_THREAD(cuStreamGetCaptureInfo_v2_ptsz);
CUresult cuStreamUpdateCaptureDependencies(CUstream __stream, const CUgraphNode *__nodes,
    size_t __count, unsigned int __flags)
    OFFRAMP_PER_THREAD(cuStreamUpdateCaptureDependencies_ptsz);
CUresult cuEventDestroy_v2(CUevent __event);
CUresult cuEventRecord(CUevent __event, CUstream __stream) OFFRAMP_PER_THREAD(cuEventRecord_ptsz);
CUresult cuEventRecordWithFlags(CUevent __event, CUstream __stream, unsigned int __flags)
    OFFRAMP_PER_THREAD(cuEventRecordWithFlags_ptsz);
CUresult cuEventQuery(CUevent __event);
CUresult cuEventSynchronize(CUevent __event);
CUresult cuEventElapsedTime(float *__milliseconds, CUevent __start, CUevent __end);
CUresult cuEventElapsedTime_v2(float *__milliseconds, CUevent __start, CUevent __end);
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *__mode);

/* Graphs */
CUresult cuGraphCreate(CUgraph *__graph, unsigned int __flags);
CUresult cuGraphDestroy(CUgraph __graph);
CUresult cuGraphClone(CUgraph *__clone, CUgraph __original);
CUresult cuGraphNodeFindInClone(CUgraphNode *__node, CUgraphNode __original, CUgraph __clone);
CUresult cuGraphDestroyNode(CUgraphNode __node);
CUresult cuGraphNodeGetType(CUgraphNode __node, CUgraphNodeType *__sort);
CUresult cuGraphGetNodes(CUgraph __graph, CUgraphNode *__nodes, size_t *__count);
CUresult cuGraphGetRootNodes(CUgraph __graph, CUgraphNode *__nodes, size_t *__count);
CUresult cuGraphGetEdges(CUgraph __graph, CUgraphNode *__from, CUgraphNode *__to, size_t *__count);
CUresult cuGraphNodeGetDependencies(CUgraphNode __node, CUgraphNode *__nodes, size_t *__count);
CUresult cuGraphNodeGetDependentNodes(CUgraphNode __node, CUgraphNode *__nodes, size_t *__count);
CUresult cuGraphAddDependencies(CUgraph __graph, const CUgraphNode *__from,
    const CUgraphNode *__to, size_t __count);
CUresult cuGraphRemoveDependencies(CUgraph __graph, const CUgraphNode *__from,
    const CUgraphNode *__to, size_t __count);
CUresult cuGraphAddKernelNode(CUgraphNode *__node, CUgraph __graph, const CUgraphNode *__after,
    size_t __count, const CUDA_KERNEL_NODE_PARAMS_v1 *__launch);
CUresult cuGraphKernelNodeGetParams(CUgraphNode __node, CUDA_KERNEL_NODE_PARAMS_v1 *__launch);
CUresult cuGraphKernelNodeSetParams(CUgraphNode __node, const CUDA_KERNEL_NODE_PARAMS_v1 *__launch);
CUresult cuGraphExecKernelNodeSetParams(CUgraphExec __executable, CUgraphNode __node,
    const CUDA_KERNEL_NODE_PARAMS_v1 *__launch);
CUresult cuGraphAddKernelNode_v2(CUgraphNode *__node, CUgraph __graph, const CUgraphNode *__after,
    size_t __count, const CUDA_KERNEL_NODE_PARAMS *__launch);
CUresult cuGraphKernelNodeGetParams_v2(CUgraphNode __node, CUDA_KERNEL_NODE_PARAMS *__launch);
CUresult cuGraphKernelNodeSetParams_v2(CUgraphNode __node, const CUDA_KERNEL_NODE_PARAMS *__launch);
CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec __executable, CUgraphNode __node,
    const CUDA_KERNEL_NODE_PARAMS *__launch);
CUresult cuGraphAddMemcpyNode(CUgraphNode *__node, CUgraph __graph, const CUgraphNode *__after,
    size_t __count, const CUDA_MEMCPY3D *__copy, CUcontext __context);
CUresult cuGraphMemcpyNodeGetParams(CUgraphNode __node, CUDA_MEMCPY3D *__copy);
CUresult cuGraphMemcpyNodeSetParams(CUgraphNode __node, const CUDA_MEMCPY3D *__copy);
CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec __executable, CUgraphNode __node,
    const CUDA_MEMCPY3D *__copy, CUcontext __context);
CUresult cuGraphAddMemsetNode(CUgraphNode *__node, CUgraph __graph, const CUgraphNode *__after,
    size_t __count, const CUDA_MEMSET_NODE_PARAMS *__fill, CUcontext __context);
CUresult cuGraphMemsetNodeGetParams(CUgraphNode __node, CUDA_MEMSET_NODE_PARAMS *__fill);
CUresult cuGraphMemsetNodeSetParams(CUgraphNode __node, const CUDA_MEMSET_NODE_PARAMS *__fill);
CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec __executable, CUgraphNode __node,
    const CUDA_MEMSET_NODE_PARAMS *__fill, CUcontext __context);
CUresult cuGraphAddHostNode(CUgraphNode *__node, CUgraph __graph, const CUgraphNode *__after,
    size_t __count, const CUDA_HOST_NODE_PARAMS *__call);
CUresult cuGraphHostNodeGetParams(CUgraphNode __node, CUDA_HOST_NODE_PARAMS *__call);
CUresult cuGraphHostNodeSetParams(CUgraphNode __node, const CUDA_HOST_NODE_PARAMS *__call);
CUresult cuGraphExecHostNodeSetParams(CUgraphExec __executable, CUgraphNode __node,
    const CUDA_HOST_NODE_PARAMS *__call);
CUresult cuGraphAddEmptyNode(CUgraphNode *__node, CUgraph __graph, const CUgraphNode *__after,
    size_t __count);
CUresult cuGraphAddChildGraphNode(CUgraphNode *__node, CUgraph __graph, const CUgraphNode *__after,
    size_t __count, CUgraph __child);
CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode __node, CUgraph *__child);
CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec __executable, CUgraphNode __node,
    CUgraph __child);
CUresult cuGraphAddEventRecordNode(CUgraphNode *__node, CUgraph __graph,
    const CUgraphNode *__after, size_t __count, CUevent __event);
CUresult cuGraphEventRecordNodeGetEvent(CUgraphNode __node, CUevent *__event);
CUresult cuGraphEventRecordNodeSetEvent(CUgraphNode __node, CUevent __event);
CUresult cuGraphExecEventRecordNodeSetEvent(CUgraphExec __executable, CUgraphNode __node,
    CUevent __event);
CUresult cuGraphAddEventWaitNode(CUgraphNode *__node, CUgraph __graph, const CUgraphNode *__after,
    size_t __count, CUevent __event);
CUresult cuGraphEventWaitNodeGetEvent(CUgraphNode __node, CUevent *__event);
CUresult cuGraphEventWaitNodeSetEvent(CUgraphNode __node, CUevent __event);
CUresult cuGraphExecEventWaitNodeSetEvent(CUgraphExec __executable, CUgraphNode __node,
    CUevent __event);
CUresult cuGraphAddMemAllocNode(CUgraphNode *__node, CUgraph __graph, const CUgraphNode *__after,
    size_t __count, CUDA_MEM_ALLOC_NODE_PARAMS *__allocation);
CUresult cuGraphMemAllocNodeGetParams(CUgraphNode __node, CUDA_MEM_ALLOC_NODE_PARAMS *__allocation);
CUresult cuGraphAddMemFreeNode(CUgraphNode *__node, CUgraph __graph, const CUgraphNode *__after,
    size_t __count, CUdeviceptr __pointer);
CUresult cuGraphMemFreeNodeGetParams(CUgraphNode __node, CUdeviceptr *__pointer);
CUresult cuGraphInstantiateWithFlags(CUgraphExec *__executable, CUgraph __graph,
    unsigned long long __flags);
CUresult cuGraphInstantiate_v2(CUgraphExec *__executable, CUgraph __graph, CUgraphNode *__culprit,
    char *__log, size_t __room);
CUresult cuGraphInstantiateWithParams(CUgraphExec *__executable, CUgraph __graph,
    CUDA_GRAPH_INSTANTIATE_PARAMS *__wishes) OFFRAMP_PER_THREAD(cuGraphInstantiateWithParams_ptsz);
CUresult cuGraphDebugDotPrint(CUgraph __graph, const char *__path, unsigned int __flags);
CUresult cuGraphExecUpdate(CUgraphExec __executable, CUgraph __graph, CUgraphNode *__culprit,
    CUgraphExecUpdateResult *__result);
CUresult cuGraphExecUpdate_v2(CUgraphExec __executable, CUgraph __graph,
    CUgraphExecUpdateResultInfo *__info);
CUresult cuGraphExecGetFlags(CUgraphExec __executable, cuuint64_t *__flags);
CUresult cuGraphExecDestroy(CUgraphExec __executable);
CUresult cuGraphNodeSetEnabled(CUgraphExec __executable, CUgraphNode __node, unsigned int __is_on);
CUresult cuGraphNodeGetEnabled(CUgraphExec __executable, CUgraphNode __node, unsigned int *__is_on);
CUresult cuGraphUpload(CUgraphExec __executable, CUstream __stream)
    OFFRAMP_PER_THREAD(cuGraphUpload_ptsz);
CUresult cuGraphLaunch(CUgraphExec __executable, CUstream __stream)
    OFFRAMP_PER_THREAD(cuGraphLaunch_ptsz);

/* The types that only unsupported calls take. */
typedef enum CUDA_POINTER_ATTRIBUTE_ACCESS_FLAGS {
  CU_POINTER_ATTRIBUTE_ACCESS_FLAG_NONE = 0, CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READ = 1,
  CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE = 3
} CUDA_POINTER_ATTRIBUTE_ACCESS_FLAGS, CUDA_POINTER_ATTRIBUTE_ACCESS_FLAGS_enum;
typedef enum CUGPUDirectRDMAWritesOrdering {
  CU_GPU_DIRECT_RDMA_WRITES_ORDERING_NONE = 0, CU_GPU_DIRECT_RDMA_WRITES_ORDERING_OWNER = 100,
  CU_GPU_DIRECT_RDMA_WRITES_ORDERING_ALL_DEVICES = 200
} CUGPUDirectRDMAWritesOrdering, CUGPUDirectRDMAWritesOrdering_enum;
typedef enum CUarraySparseSubresourceType {
  CU_ARRAY_SPARSE_SUBRESOURCE_TYPE_SPARSE_LEVEL = 0, CU_ARRAY_SPARSE_SUBRESOURCE_TYPE_MIPTAIL = 1
} CUarraySparseSubresourceType, CUarraySparseSubresourceType_enum;
typedef enum CUevent_sched_flags {
  CU_EVENT_SCHED_AUTO = 0, CU_EVENT_SCHED_SPIN = 1, CU_EVENT_SCHED_YIELD = 2,
  CU_EVENT_SCHED_BLOCKING_SYNC = 4
} CUevent_sched_flags, CUevent_sched_flags_enum;
typedef enum CUexecAffinityType {
  CU_EXEC_AFFINITY_TYPE_SM_COUNT = 0, CU_EXEC_AFFINITY_TYPE_MAX = 1
} CUexecAffinityType, CUexecAffinityType_enum;
typedef enum CUexternalMemoryHandleType {
  CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD = 1, CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32 = 2,
  CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32_KMT = 3,
  CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_HEAP = 4, CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_RESOURCE = 5,
  CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D11_RESOURCE = 6,
  CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D11_RESOURCE_KMT = 7, CU_EXTERNAL_MEMORY_HANDLE_TYPE_NVSCIBUF = 8
} CUexternalMemoryHandleType, CUexternalMemoryHandleType_enum;
typedef enum CUexternalSemaphoreHandleType {
  CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD = 1,
  CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_WIN32 = 2,
  CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_WIN32_KMT = 3,
  CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D12_FENCE = 4,
  CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D11_FENCE = 5,
  CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_NVSCISYNC = 6,
  CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D11_KEYED_MUTEX = 7,
  CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D11_KEYED_MUTEX_KMT = 8,
  CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD = 9,
  CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_WIN32 = 10
} CUexternalSemaphoreHandleType, CUexternalSemaphoreHandleType_enum;
typedef enum CUflushGPUDirectRDMAWritesOptions {
  CU_FLUSH_GPU_DIRECT_RDMA_WRITES_OPTION_HOST = 1, CU_FLUSH_GPU_DIRECT_RDMA_WRITES_OPTION_MEMOPS = 2
} CUflushGPUDirectRDMAWritesOptions, CUflushGPUDirectRDMAWritesOptions_enum;
typedef enum CUflushGPUDirectRDMAWritesScope {
  CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TO_OWNER = 100,
  CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TO_ALL_DEVICES = 200
} CUflushGPUDirectRDMAWritesScope, CUflushGPUDirectRDMAWritesScope_enum;
typedef enum CUflushGPUDirectRDMAWritesTarget {
  CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TARGET_CURRENT_CTX = 0
} CUflushGPUDirectRDMAWritesTarget, CUflushGPUDirectRDMAWritesTarget_enum;
typedef enum CUgraphDebugDot_flags {
  CU_GRAPH_DEBUG_DOT_FLAGS_VERBOSE = 1, CU_GRAPH_DEBUG_DOT_FLAGS_RUNTIME_TYPES = 2,
  CU_GRAPH_DEBUG_DOT_FLAGS_KERNEL_NODE_PARAMS = 4, CU_GRAPH_DEBUG_DOT_FLAGS_MEMCPY_NODE_PARAMS = 8,
  CU_GRAPH_DEBUG_DOT_FLAGS_MEMSET_NODE_PARAMS = 16, CU_GRAPH_DEBUG_DOT_FLAGS_HOST_NODE_PARAMS = 32,
  CU_GRAPH_DEBUG_DOT_FLAGS_EVENT_NODE_PARAMS = 64,
  CU_GRAPH_DEBUG_DOT_FLAGS_EXT_SEMAS_SIGNAL_NODE_PARAMS = 128,
  CU_GRAPH_DEBUG_DOT_FLAGS_EXT_SEMAS_WAIT_NODE_PARAMS = 256,
  CU_GRAPH_DEBUG_DOT_FLAGS_KERNEL_NODE_ATTRIBUTES = 512, CU_GRAPH_DEBUG_DOT_FLAGS_HANDLES = 1024,
  CU_GRAPH_DEBUG_DOT_FLAGS_MEM_ALLOC_NODE_PARAMS = 2048,
  CU_GRAPH_DEBUG_DOT_FLAGS_MEM_FREE_NODE_PARAMS = 4096,
  CU_GRAPH_DEBUG_DOT_FLAGS_BATCH_MEM_OP_NODE_PARAMS = 8192,
  CU_GRAPH_DEBUG_DOT_FLAGS_EXTRA_TOPO_INFO = 16384,
  CU_GRAPH_DEBUG_DOT_FLAGS_CONDITIONAL_NODE_PARAMS = 32768
} CUgraphDebugDot_flags, CUgraphDebugDot_flags_enum;
typedef enum CUgraphicsMapResourceFlags {
  CU_GRAPHICS_MAP_RESOURCE_FLAGS_NONE = 0, CU_GRAPHICS_MAP_RESOURCE_FLAGS_READ_ONLY = 1,
  CU_GRAPHICS_MAP_RESOURCE_FLAGS_WRITE_DISCARD = 2
} CUgraphicsMapResourceFlags, CUgraphicsMapResourceFlags_enum;
typedef enum CUgraphicsRegisterFlags {
  CU_GRAPHICS_REGISTER_FLAGS_NONE = 0, CU_GRAPHICS_REGISTER_FLAGS_READ_ONLY = 1,
  CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD = 2, CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST = 4,
  CU_GRAPHICS_REGISTER_FLAGS_TEXTURE_GATHER = 8
} CUgraphicsRegisterFlags, CUgraphicsRegisterFlags_enum;
typedef enum CUipcMem_flags {
  CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS = 1
} CUipcMem_flags, CUipcMem_flags_enum;
typedef enum CUmemAllocationCompType {
  CU_MEM_ALLOCATION_COMP_NONE = 0, CU_MEM_ALLOCATION_COMP_GENERIC = 1
} CUmemAllocationCompType, CUmemAllocationCompType_enum;
typedef enum CUmemHandleType {
  CU_MEM_HANDLE_TYPE_GENERIC = 0
} CUmemHandleType, CUmemHandleType_enum;
typedef enum CUmemOperationType {
  CU_MEM_OPERATION_TYPE_MAP = 1, CU_MEM_OPERATION_TYPE_UNMAP = 2
} CUmemOperationType, CUmemOperationType_enum;
typedef enum CUmemRangeHandleType {
  CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD = 1, CU_MEM_RANGE_HANDLE_TYPE_MAX = 2147483647
} CUmemRangeHandleType, CUmemRangeHandleType_enum;
typedef enum CUoutput_mode {
  CU_OUT_KEY_VALUE_PAIR = 0, CU_OUT_CSV = 1
} CUoutput_mode, CUoutput_mode_enum;
typedef enum CUstreamBatchMemOpType {
  CU_STREAM_MEM_OP_WAIT_VALUE_32 = 1, CU_STREAM_MEM_OP_WRITE_VALUE_32 = 2,
  CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES = 3, CU_STREAM_MEM_OP_WAIT_VALUE_64 = 4,
  CU_STREAM_MEM_OP_WRITE_VALUE_64 = 5, CU_STREAM_MEM_OP_BARRIER = 6
} CUstreamBatchMemOpType, CUstreamBatchMemOpType_enum;
typedef enum CUstreamMemoryBarrier_flags {
  CU_STREAM_MEMORY_BARRIER_TYPE_SYS = 0, CU_STREAM_MEMORY_BARRIER_TYPE_GPU = 1
} CUstreamMemoryBarrier_flags, CUstreamMemoryBarrier_flags_enum;
typedef enum CUstreamWaitValue_flags {
  CU_STREAM_WAIT_VALUE_GEQ = 0, CU_STREAM_WAIT_VALUE_EQ = 1, CU_STREAM_WAIT_VALUE_AND = 2,
  CU_STREAM_WAIT_VALUE_NOR = 3, CU_STREAM_WAIT_VALUE_FLUSH = 1073741824
} CUstreamWaitValue_flags, CUstreamWaitValue_flags_enum;
typedef enum CUstreamWriteValue_flags {
  CU_STREAM_WRITE_VALUE_DEFAULT = 0, CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER = 1
} CUstreamWriteValue_flags, CUstreamWriteValue_flags_enum;
typedef enum CUtensorMapDataType {
  CU_TENSOR_MAP_DATA_TYPE_UINT8 = 0, CU_TENSOR_MAP_DATA_TYPE_UINT16 = 1,
  CU_TENSOR_MAP_DATA_TYPE_UINT32 = 2, CU_TENSOR_MAP_DATA_TYPE_INT32 = 3,
  CU_TENSOR_MAP_DATA_TYPE_UINT64 = 4, CU_TENSOR_MAP_DATA_TYPE_INT64 = 5,
  CU_TENSOR_MAP_DATA_TYPE_FLOAT16 = 6, CU_TENSOR_MAP_DATA_TYPE_FLOAT32 = 7,
  CU_TENSOR_MAP_DATA_TYPE_FLOAT64 = 8, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16 = 9,
  CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ = 10, CU_TENSOR_MAP_DATA_TYPE_TFLOAT32 = 11,
  CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ = 12, CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN8B = 13,
  CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN16B = 14, CU_TENSOR_MAP_DATA_TYPE_16U6_ALIGN16B = 15
} CUtensorMapDataType, CUtensorMapDataType_enum;
typedef enum CUtensorMapFloatOOBfill {
  CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE = 0, CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA = 1
} CUtensorMapFloatOOBfill, CUtensorMapFloatOOBfill_enum;
typedef enum CUtensorMapInterleave {
  CU_TENSOR_MAP_INTERLEAVE_NONE = 0, CU_TENSOR_MAP_INTERLEAVE_16B = 1,
  CU_TENSOR_MAP_INTERLEAVE_32B = 2
} CUtensorMapInterleave, CUtensorMapInterleave_enum;
typedef enum CUtensorMapL2promotion {
  CU_TENSOR_MAP_L2_PROMOTION_NONE = 0, CU_TENSOR_MAP_L2_PROMOTION_L2_64B = 1,
  CU_TENSOR_MAP_L2_PROMOTION_L2_128B = 2, CU_TENSOR_MAP_L2_PROMOTION_L2_256B = 3
} CUtensorMapL2promotion, CUtensorMapL2promotion_enum;
typedef enum CUtensorMapSwizzle {
  CU_TENSOR_MAP_SWIZZLE_NONE = 0, CU_TENSOR_MAP_SWIZZLE_32B = 1, CU_TENSOR_MAP_SWIZZLE_64B = 2,
  CU_TENSOR_MAP_SWIZZLE_128B = 3, CU_TENSOR_MAP_SWIZZLE_128B_ATOM_32B = 4,
  CU_TENSOR_MAP_SWIZZLE_128B_ATOM_32B_FLIP_8B = 5, CU_TENSOR_MAP_SWIZZLE_128B_ATOM_64B = 6
} CUtensorMapSwizzle, CUtensorMapSwizzle_enum;
typedef enum CUuserObjectRetain_flags {
  CU_GRAPH_USER_OBJECT_MOVE = 1
} CUuserObjectRetain_flags, CUuserObjectRetain_flags_enum;
typedef enum CUuserObject_flags {
  CU_USER_OBJECT_NO_DESTRUCTOR_SYNC = 1
} CUuserObject_flags, CUuserObject_flags_enum;
typedef enum CUmem_range_attribute {
  CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY = 1, CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION = 2,
  CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY = 3, CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION = 4,
  CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE = 5,
  CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID = 6,
  CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE = 7,
  CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID = 8
} CUmem_range_attribute, CUmem_range_attribute_enum;

#define CUDA_COOPERATIVE_LAUNCH_MULTI_DEVICE_NO_POST_LAUNCH_SYNC 2
#define CUDA_COOPERATIVE_LAUNCH_MULTI_DEVICE_NO_PRE_LAUNCH_SYNC 1
#define CUDA_EXTERNAL_MEMORY_DEDICATED 1
#define CUDA_EXTERNAL_SEMAPHORE_SIGNAL_SKIP_NVSCIBUF_MEMSYNC 1
#define CUDA_EXTERNAL_SEMAPHORE_WAIT_SKIP_NVSCIBUF_MEMSYNC 2
#define CUDA_NVSCISYNC_ATTR_SIGNAL 1
#define CUDA_NVSCISYNC_ATTR_WAIT 2
#define CU_ARRAY_SPARSE_PROPERTIES_SINGLE_MIPTAIL 1
#define CU_JIT_NUM_OPTIONS ((CUjit_option)34)
#define CU_JIT_NUM_INPUT_TYPES ((CUjitInputType)6)
#define CU_LIBRARY_NUM_OPTIONS ((CUlibraryOption)2)
#define CU_IPC_HANDLE_SIZE 64
#define CU_MEM_CREATE_USAGE_TILE_POOL 1
#define CU_PARAM_TR_DEFAULT -1
#define CU_TENSOR_MAP_NUM_QWORDS 16
#define CU_KERNEL_NODE_ATTRIBUTE_ACCESS_POLICY_WINDOW CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW
#define CU_KERNEL_NODE_ATTRIBUTE_CLUSTER_DIMENSION CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION
#define CU_KERNEL_NODE_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE
#define CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE CU_LAUNCH_ATTRIBUTE_COOPERATIVE
#define CU_KERNEL_NODE_ATTRIBUTE_MEM_SYNC_DOMAIN CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN
#define CU_KERNEL_NODE_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP
#define CU_KERNEL_NODE_ATTRIBUTE_PRIORITY CU_LAUNCH_ATTRIBUTE_PRIORITY
#define CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW
#define CU_STREAM_ATTRIBUTE_MEM_SYNC_DOMAIN CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN
#define CU_STREAM_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP
#define CU_STREAM_ATTRIBUTE_PRIORITY CU_LAUNCH_ATTRIBUTE_PRIORITY
#define CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY

typedef struct CUextMemory_st *CUexternalMemory;
typedef struct CUextSemaphore_st *CUexternalSemaphore;
typedef struct CUgraphicsResource_st *CUgraphicsResource;
typedef struct CUsurfref_st *CUsurfref;
typedef struct CUtexref_st *CUtexref;
typedef struct CUuserObject_st *CUuserObject;
typedef cudaLaunchMemSyncDomainMap CUlaunchMemSyncDomainMap;
typedef CUlaunchAttributeID CUkernelNodeAttrID;
typedef CUlaunchAttributeValue CUkernelNodeAttrValue;
typedef cudaMemPoolPtrExportData CUmemPoolPtrExportData;

typedef struct CUDA_EXTERNAL_MEMORY_HANDLE_DESC {
  CUexternalMemoryHandleType type;
  union { int fd; struct { void *handle; const void *name; } win32; const void *nvSciBufObject; } handle;
  unsigned long long size;
  unsigned int flags, reserved[16];
} CUDA_EXTERNAL_MEMORY_HANDLE_DESC, CUDA_EXTERNAL_MEMORY_HANDLE_DESC_st;
typedef struct CUDA_EXTERNAL_MEMORY_BUFFER_DESC {
  unsigned long long offset, size;
  unsigned int flags, reserved[16];
} CUDA_EXTERNAL_MEMORY_BUFFER_DESC, CUDA_EXTERNAL_MEMORY_BUFFER_DESC_st;
typedef struct CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC {
  CUexternalSemaphoreHandleType type;
  union { int fd; struct { void *handle; const void *name; } win32; const void *nvSciSyncObj; } handle;
  unsigned int flags, reserved[16];
} CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC, CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC_st;
typedef struct CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS {
  struct {
    struct { unsigned long long value; } fence;
    union { void *fence; unsigned long long reserved; } nvSciSync;
    struct { unsigned long long key; } keyedMutex;
    unsigned int reserved[12];
  } params;
  unsigned int flags, reserved[16];
} CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS, CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS_st;
typedef struct CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS {
  struct {
    struct { unsigned long long value; } fence;
    union { void *fence; unsigned long long reserved; } nvSciSync;
    struct { unsigned long long key; unsigned int timeoutMs; } keyedMutex;
    unsigned int reserved[10];
  } params;
  unsigned int flags, reserved[16];
} CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS, CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS_st;
typedef struct CUDA_EXT_SEM_SIGNAL_NODE_PARAMS {
  CUexternalSemaphore *extSemArray;
  const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS *paramsArray;
  unsigned int numExtSems;
} CUDA_EXT_SEM_SIGNAL_NODE_PARAMS, CUDA_EXT_SEM_SIGNAL_NODE_PARAMS_st;
typedef struct CUDA_EXT_SEM_WAIT_NODE_PARAMS {
  CUexternalSemaphore *extSemArray;
  const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS *paramsArray;
  unsigned int numExtSems;
} CUDA_EXT_SEM_WAIT_NODE_PARAMS, CUDA_EXT_SEM_WAIT_NODE_PARAMS_st;
typedef struct CUDA_ARRAY_MEMORY_REQUIREMENTS {
  size_t size, alignment;
  unsigned int reserved[4];
} CUDA_ARRAY_MEMORY_REQUIREMENTS, CUDA_ARRAY_MEMORY_REQUIREMENTS_st;
typedef struct CUDA_ARRAY_SPARSE_PROPERTIES {
  struct { unsigned int width, height, depth; } tileExtent;
  unsigned int miptailFirstLevel;
  unsigned long long miptailSize;
  unsigned int flags, reserved[4];
} CUDA_ARRAY_SPARSE_PROPERTIES, CUDA_ARRAY_SPARSE_PROPERTIES_st;
typedef struct CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC {
  unsigned long long offset;
  CUDA_ARRAY3D_DESCRIPTOR arrayDesc;
  unsigned int numLevels, reserved[16];
} CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC, CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC_st;
typedef struct CUDA_POINTER_ATTRIBUTE_P2P_TOKENS {
  unsigned long long p2pToken;
  unsigned int vaSpaceToken;
} CUDA_POINTER_ATTRIBUTE_P2P_TOKENS, CUDA_POINTER_ATTRIBUTE_P2P_TOKENS_st;
typedef struct CUDA_LAUNCH_PARAMS {
  CUfunction function;
  unsigned int gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
  CUstream hStream;
  void **kernelParams;
} CUDA_LAUNCH_PARAMS, CUDA_LAUNCH_PARAMS_st;
typedef struct CUarrayMapInfo {
  CUresourcetype resourceType;
  union { CUmipmappedArray mipmap; CUarray array; } resource;
  CUarraySparseSubresourceType subresourceType;
  union {
    struct {
      unsigned int level, layer, offsetX, offsetY, offsetZ, extentWidth, extentHeight, extentDepth;
    } sparseLevel;
    struct { unsigned int layer; unsigned long long offset, size; } miptail;
  } subresource;
  CUmemOperationType memOperationType;
  CUmemHandleType memHandleType;
  union { CUmemGenericAllocationHandle memHandle; } memHandle;
  unsigned long long offset;
  unsigned int deviceBitMask, flags, reserved[2];
} CUarrayMapInfo, CUarrayMapInfo_st;
typedef struct CUdevprop {
  int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], sharedMemPerBlock, totalConstantMemory;
  int SIMDWidth, memPitch, regsPerBlock, clockRate, textureAlign;
} CUdevprop, CUdevprop_st;
typedef struct CUexecAffinitySmCount { unsigned int val; } CUexecAffinitySmCount, CUexecAffinitySmCount_st;
typedef struct CUexecAffinityParam {
  CUexecAffinityType type;
  union { CUexecAffinitySmCount smCount; } param;
} CUexecAffinityParam, CUexecAffinityParam_st;
typedef union CUstreamBatchMemOpParams {
  CUstreamBatchMemOpType operation;
  struct {
    CUstreamBatchMemOpType operation;
    CUdeviceptr address;
    union { cuuint32_t value; cuuint64_t value64; };
    unsigned int flags;
    CUdeviceptr alias;
  } waitValue, writeValue;
  struct { CUstreamBatchMemOpType operation; unsigned int flags; } flushRemoteWrites, memoryBarrier;
  cuuint64_t pad[6];
} CUstreamBatchMemOpParams, CUstreamBatchMemOpParams_st;
typedef struct CUDA_BATCH_MEM_OP_NODE_PARAMS {
  CUcontext ctx;
  unsigned int count;
  CUstreamBatchMemOpParams *paramArray;
  unsigned int flags;
} CUDA_BATCH_MEM_OP_NODE_PARAMS, CUDA_BATCH_MEM_OP_NODE_PARAMS_st;
typedef struct __align__(64) CUtensorMap_st { cuuint64_t opaque[CU_TENSOR_MAP_NUM_QWORDS]; } CUtensorMap;

/* These return CUDA_ERROR_NOT_SUPPORTED. */
CUresult cuModuleGetTexRef(CUtexref *, CUmodule, const char *);
CUresult cuModuleGetSurfRef(CUsurfref *, CUmodule, const char *);
CUresult cuArrayGetSparseProperties(CUDA_ARRAY_SPARSE_PROPERTIES *, CUarray);
CUresult cuMipmappedArrayGetSparseProperties(CUDA_ARRAY_SPARSE_PROPERTIES *, CUmipmappedArray);
CUresult cuArrayGetMemoryRequirements(CUDA_ARRAY_MEMORY_REQUIREMENTS *, CUarray, CUdevice);
CUresult cuMipmappedArrayGetMemoryRequirements(CUDA_ARRAY_MEMORY_REQUIREMENTS *, CUmipmappedArray, CUdevice);
CUresult cuArrayGetPlane(CUarray *, CUarray, unsigned int);
CUresult cuMemMapArrayAsync(CUarrayMapInfo *, unsigned int, CUstream);
CUresult cuExternalMemoryGetMappedMipmappedArray(CUmipmappedArray *, CUexternalMemory, const CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC *);
CUresult cuParamSetTexRef(CUfunction, int, CUtexref);
CUresult cuTexRefSetArray(CUtexref, CUarray, unsigned int);
CUresult cuTexRefSetMipmappedArray(CUtexref, CUmipmappedArray, unsigned int);
CUresult cuTexRefSetAddress(size_t *, CUtexref, CUdeviceptr, size_t);
CUresult cuTexRefSetAddress2D(CUtexref, const CUDA_ARRAY_DESCRIPTOR *, CUdeviceptr, size_t);
CUresult cuTexRefSetFormat(CUtexref, CUarray_format, int);
CUresult cuTexRefSetAddressMode(CUtexref, int, CUaddress_mode);
CUresult cuTexRefSetFilterMode(CUtexref, CUfilter_mode);
CUresult cuTexRefSetMipmapFilterMode(CUtexref, CUfilter_mode);
CUresult cuTexRefSetMipmapLevelBias(CUtexref, float);
CUresult cuTexRefSetMipmapLevelClamp(CUtexref, float, float);
CUresult cuTexRefSetMaxAnisotropy(CUtexref, unsigned int);
CUresult cuTexRefSetBorderColor(CUtexref, float *);
CUresult cuTexRefSetFlags(CUtexref, unsigned int);
CUresult cuTexRefGetAddress(CUdeviceptr *, CUtexref);
CUresult cuTexRefGetArray(CUarray *, CUtexref);
CUresult cuTexRefGetMipmappedArray(CUmipmappedArray *, CUtexref);
CUresult cuTexRefGetAddressMode(CUaddress_mode *, CUtexref, int);
CUresult cuTexRefGetFilterMode(CUfilter_mode *, CUtexref);
CUresult cuTexRefGetFormat(CUarray_format *, int *, CUtexref);
CUresult cuTexRefGetMipmapFilterMode(CUfilter_mode *, CUtexref);
CUresult cuTexRefGetMipmapLevelBias(float *, CUtexref);
CUresult cuTexRefGetMipmapLevelClamp(float *, float *, CUtexref);
CUresult cuTexRefGetMaxAnisotropy(int *, CUtexref);
CUresult cuTexRefGetBorderColor(float *, CUtexref);
CUresult cuTexRefGetFlags(unsigned int *, CUtexref);
CUresult cuTexRefCreate(CUtexref *);
CUresult cuTexRefDestroy(CUtexref);
CUresult cuSurfRefSetArray(CUsurfref, CUarray, unsigned int);
CUresult cuSurfRefGetArray(CUarray *, CUsurfref);
CUresult cuTensorMapEncodeTiled(CUtensorMap *, CUtensorMapDataType, cuuint32_t, void *, const cuuint64_t *, const cuuint64_t *, const cuuint32_t *, const cuuint32_t *, CUtensorMapInterleave, CUtensorMapSwizzle, CUtensorMapL2promotion, CUtensorMapFloatOOBfill);
CUresult cuTensorMapEncodeIm2col(CUtensorMap *, CUtensorMapDataType, cuuint32_t, void *, const cuuint64_t *, const cuuint64_t *, const int *, const int *, cuuint32_t, cuuint32_t, const cuuint32_t *, CUtensorMapInterleave, CUtensorMapSwizzle, CUtensorMapL2promotion, CUtensorMapFloatOOBfill);
CUresult cuTensorMapReplaceAddress(CUtensorMap *, void *);
CUresult cuGraphicsSubResourceGetMappedArray(CUarray *, CUgraphicsResource, unsigned int, unsigned int);
CUresult cuGraphicsResourceGetMappedMipmappedArray(CUmipmappedArray *, CUgraphicsResource);
CUresult cuDeviceGetLuid(char *, unsigned int *, CUdevice);
CUresult cuDeviceGetNvSciSyncAttributes(void *, CUdevice, int);
CUresult cuFlushGPUDirectRDMAWrites(CUflushGPUDirectRDMAWritesTarget, CUflushGPUDirectRDMAWritesScope);
CUresult cuMemGetHandleForAddressRange(void *, CUdeviceptr, size_t, CUmemRangeHandleType, unsigned long long);
CUresult cuMemPoolExportToShareableHandle(void *, CUmemoryPool, CUmemAllocationHandleType, unsigned long long);
CUresult cuMemPoolImportFromShareableHandle(CUmemoryPool *, void *, CUmemAllocationHandleType, unsigned long long);
CUresult cuMemPoolExportPointer(CUmemPoolPtrExportData *, CUdeviceptr);
CUresult cuMemPoolImportPointer(CUdeviceptr *, CUmemoryPool, CUmemPoolPtrExportData *);
CUresult cuImportExternalMemory(CUexternalMemory *, const CUDA_EXTERNAL_MEMORY_HANDLE_DESC *);
CUresult cuExternalMemoryGetMappedBuffer(CUdeviceptr *, CUexternalMemory, const CUDA_EXTERNAL_MEMORY_BUFFER_DESC *);
CUresult cuDestroyExternalMemory(CUexternalMemory);
CUresult cuImportExternalSemaphore(CUexternalSemaphore *, const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC *);
CUresult cuSignalExternalSemaphoresAsync(const CUexternalSemaphore *, const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS *, unsigned int, CUstream);
CUresult cuWaitExternalSemaphoresAsync(const CUexternalSemaphore *, const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS *, unsigned int, CUstream);
CUresult cuDestroyExternalSemaphore(CUexternalSemaphore);
CUresult cuGraphAddExternalSemaphoresSignalNode(CUgraphNode *, CUgraph, const CUgraphNode *, size_t, const CUDA_EXT_SEM_SIGNAL_NODE_PARAMS *);
CUresult cuGraphExternalSemaphoresSignalNodeGetParams(CUgraphNode, CUDA_EXT_SEM_SIGNAL_NODE_PARAMS *);
CUresult cuGraphExternalSemaphoresSignalNodeSetParams(CUgraphNode, const CUDA_EXT_SEM_SIGNAL_NODE_PARAMS *);
CUresult cuGraphAddExternalSemaphoresWaitNode(CUgraphNode *, CUgraph, const CUgraphNode *, size_t, const CUDA_EXT_SEM_WAIT_NODE_PARAMS *);
CUresult cuGraphExternalSemaphoresWaitNodeGetParams(CUgraphNode, CUDA_EXT_SEM_WAIT_NODE_PARAMS *);
CUresult cuGraphExternalSemaphoresWaitNodeSetParams(CUgraphNode, const CUDA_EXT_SEM_WAIT_NODE_PARAMS *);
CUresult cuGraphExecExternalSemaphoresSignalNodeSetParams(CUgraphExec, CUgraphNode, const CUDA_EXT_SEM_SIGNAL_NODE_PARAMS *);
CUresult cuGraphExecExternalSemaphoresWaitNodeSetParams(CUgraphExec, CUgraphNode, const CUDA_EXT_SEM_WAIT_NODE_PARAMS *);
CUresult cuGraphicsUnregisterResource(CUgraphicsResource);
CUresult cuGraphicsResourceGetMappedPointer(CUdeviceptr *, size_t *, CUgraphicsResource);
CUresult cuGraphicsResourceSetMapFlags(CUgraphicsResource, unsigned int);
CUresult cuGraphicsMapResources(unsigned int, CUgraphicsResource *, CUstream);
CUresult cuGraphicsUnmapResources(unsigned int, CUgraphicsResource *, CUstream);
CUresult cuStreamWaitValue32(CUstream, CUdeviceptr, cuuint32_t, unsigned int);
CUresult cuStreamWaitValue64(CUstream, CUdeviceptr, cuuint64_t, unsigned int);
CUresult cuStreamWriteValue32(CUstream, CUdeviceptr, cuuint32_t, unsigned int);
CUresult cuStreamWriteValue64(CUstream, CUdeviceptr, cuuint64_t, unsigned int);
CUresult cuStreamBatchMemOp(CUstream, unsigned int, CUstreamBatchMemOpParams *, unsigned int);
CUresult cuGraphAddBatchMemOpNode(CUgraphNode *, CUgraph, const CUgraphNode *, size_t, const CUDA_BATCH_MEM_OP_NODE_PARAMS *);
CUresult cuGraphBatchMemOpNodeGetParams(CUgraphNode, CUDA_BATCH_MEM_OP_NODE_PARAMS *);
CUresult cuGraphBatchMemOpNodeSetParams(CUgraphNode, const CUDA_BATCH_MEM_OP_NODE_PARAMS *);
CUresult cuGraphExecBatchMemOpNodeSetParams(CUgraphExec, CUgraphNode, const CUDA_BATCH_MEM_OP_NODE_PARAMS *);
CUresult cuDeviceGetExecAffinitySupport(int *, CUexecAffinityType, CUdevice);
CUresult cuCtxGetExecAffinity(CUexecAffinityParam *, CUexecAffinityType);
CUresult cuOccupancyMaxPotentialClusterSize(int *, CUfunction, const CUlaunchConfig *);
CUresult cuOccupancyMaxActiveClusters(int *, CUfunction, const CUlaunchConfig *);
CUresult cuDeviceGetProperties(CUdevprop *, CUdevice);
CUresult cuFuncSetSharedSize(CUfunction, unsigned int);
CUresult cuParamSetSize(CUfunction, unsigned int);
CUresult cuParamSeti(CUfunction, int, unsigned int);
CUresult cuParamSetf(CUfunction, int, float);
CUresult cuParamSetv(CUfunction, int, void *, unsigned int);
CUresult cuLaunch(CUfunction);
CUresult cuLaunchGrid(CUfunction, int, int);
CUresult cuLaunchGridAsync(CUfunction, int, int, CUstream);
CUresult cuGraphKernelNodeCopyAttributes(CUgraphNode, CUgraphNode);
CUresult cuGraphKernelNodeGetAttribute(CUgraphNode, CUkernelNodeAttrID, CUkernelNodeAttrValue *);
CUresult cuGraphKernelNodeSetAttribute(CUgraphNode, CUkernelNodeAttrID, const CUkernelNodeAttrValue *);
CUresult cuUserObjectCreate(CUuserObject *, void *, CUhostFn, unsigned int, unsigned int);
CUresult cuUserObjectRetain(CUuserObject, unsigned int);
CUresult cuUserObjectRelease(CUuserObject, unsigned int);
CUresult cuGraphRetainUserObject(CUgraph, CUuserObject, unsigned int, unsigned int);
CUresult cuGraphReleaseUserObject(CUgraph, CUuserObject, unsigned int);
CUresult cuProfilerInitialize(const char *, const char *, CUoutput_mode);
CUresult cuLibraryGetUnifiedFunction(void **, CUlibrary, const char *);
CUresult cuMemRangeGetAttribute(void *, size_t, CUmem_range_attribute, CUdeviceptr, size_t);
CUresult cuMemRangeGetAttributes(void **, size_t *, CUmem_range_attribute *, size_t, CUdeviceptr, size_t);
CUresult cuPointerSetAttribute(const void *, CUpointer_attribute, CUdeviceptr);
CUresult cuLaunchCooperativeKernelMultiDevice(CUDA_LAUNCH_PARAMS *, unsigned int, unsigned int);

/* Calls whose symbols have a version. */
#define cuDeviceTotalMem cuDeviceTotalMem_v2
#define cuDevicePrimaryCtxRelease cuDevicePrimaryCtxRelease_v2
#define cuDevicePrimaryCtxReset cuDevicePrimaryCtxReset_v2
#define cuDevicePrimaryCtxSetFlags cuDevicePrimaryCtxSetFlags_v2
#define cuCtxCreate cuCtxCreate_v2
#define cuCtxDestroy cuCtxDestroy_v2
#define cuCtxPushCurrent cuCtxPushCurrent_v2
#define cuCtxPopCurrent cuCtxPopCurrent_v2
#define cuModuleGetGlobal cuModuleGetGlobal_v2
#define cuLinkCreate cuLinkCreate_v2
#define cuLinkAddData cuLinkAddData_v2
#define cuLinkAddFile cuLinkAddFile_v2
#define cuMemGetInfo cuMemGetInfo_v2
#define cuMemAlloc cuMemAlloc_v2
#define cuMemAllocPitch cuMemAllocPitch_v2
#define cuMemAllocHost cuMemAllocHost_v2
#define cuMemHostRegister cuMemHostRegister_v2
#define cuMemFree cuMemFree_v2
#define cuMemHostGetDevicePointer cuMemHostGetDevicePointer_v2
#define cuMemGetAddressRange cuMemGetAddressRange_v2
#define cuIpcOpenMemHandle cuIpcOpenMemHandle_v2
#define cuMemcpyHtoD cuMemcpyHtoD_v2
#define cuMemcpyHtoDAsync cuMemcpyHtoDAsync_v2
#define cuMemcpyDtoH cuMemcpyDtoH_v2
#define cuMemcpyDtoHAsync cuMemcpyDtoHAsync_v2
#define cuMemcpyDtoD cuMemcpyDtoD_v2
#define cuMemcpyDtoDAsync cuMemcpyDtoDAsync_v2
#define cuMemcpy2D cuMemcpy2D_v2
#define cuMemcpy2DUnaligned cuMemcpy2DUnaligned_v2
#define cuMemcpy2DAsync cuMemcpy2DAsync_v2
#define cuMemcpy3D cuMemcpy3D_v2
#define cuMemcpy3DAsync cuMemcpy3DAsync_v2
#define cuMemsetD8 cuMemsetD8_v2
#define cuMemsetD2D8 cuMemsetD2D8_v2
#define cuMemsetD16 cuMemsetD16_v2
#define cuMemsetD2D16 cuMemsetD2D16_v2
#define cuMemsetD32 cuMemsetD32_v2
#define cuMemsetD2D32 cuMemsetD2D32_v2
#define cuArrayCreate cuArrayCreate_v2
#define cuArray3DCreate cuArray3DCreate_v2
#define cuArray3DGetDescriptor cuArray3DGetDescriptor_v2
#define cuArrayGetDescriptor cuArrayGetDescriptor_v2
#define cuMemcpyDtoA cuMemcpyDtoA_v2
#define cuMemcpyAtoD cuMemcpyAtoD_v2
#define cuMemcpyHtoA cuMemcpyHtoA_v2
#define cuMemcpyAtoH cuMemcpyAtoH_v2
#define cuMemcpyHtoAAsync cuMemcpyHtoAAsync_v2
#define cuMemcpyAtoHAsync cuMemcpyAtoHAsync_v2
#define cuMemcpyAtoA cuMemcpyAtoA_v2
#define cuStreamDestroy cuStreamDestroy_v2
#define cuEventDestroy cuEventDestroy_v2
#define cuGraphInstantiate cuGraphInstantiate_v2

#pragma pop_macro("val")

#ifdef __cplusplus
}
#endif

#undef OFFRAMP_PER_THREAD

/* Calls whose parameters have changed. The plain name means the form of CUDA_VERSION. */
#define cuGetProcAddress cuGetProcAddress_v2
#define cuStreamBeginCapture cuStreamBeginCapture_v2
#define cuStreamGetCaptureInfo cuStreamGetCaptureInfo_v2
#undef cuGraphInstantiate
#define cuGraphInstantiate cuGraphInstantiateWithFlags
#define cuGraphExecUpdate cuGraphExecUpdate_v2
#define cuGraphAddKernelNode cuGraphAddKernelNode_v2
#define cuGraphKernelNodeGetParams cuGraphKernelNodeGetParams_v2
#define cuGraphKernelNodeSetParams cuGraphKernelNodeSetParams_v2
#define cuGraphExecKernelNodeSetParams cuGraphExecKernelNodeSetParams_v2

#define CU_STREAM_LEGACY cudaStreamLegacy
#define CU_STREAM_PER_THREAD cudaStreamPerThread
#define CU_LAUNCH_PARAM_END ((void *)CU_LAUNCH_PARAM_END_AS_INT)
#define CU_LAUNCH_PARAM_BUFFER_POINTER ((void *)CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT)
#define CU_LAUNCH_PARAM_BUFFER_SIZE ((void *)CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT)

#endif
