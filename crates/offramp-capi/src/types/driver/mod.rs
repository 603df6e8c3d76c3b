//! The types and numbers of the Driver API, beside those of the Runtime API.

pub mod attributes;
pub mod options;
pub mod results;
pub mod structures;
pub mod textures;
pub mod twins;

use std::ffi::c_int;

pub use attributes::*;
pub use options::*;
pub use results::*;
pub use structures::*;
pub use textures::*;
pub use twins::*;

pub use crate::types::*;

aliases! {
    type cuuint64_t = u64, "uint64_t @";
    type cuuint32_t = u32, "uint32_t @";
    type CUmemGenericAllocationHandle = u64, "unsigned long long @";
    type CUipcMemHandle = cudaIpcMemHandle_t, "cudaIpcMemHandle_t @";
    type CUipcEventHandle = cudaIpcEventHandle_t, "cudaIpcEventHandle_t @";
    type CUdevice = c_int, "int @";
    type CUdeviceptr = Pointer, "unsigned long long @";
    type CUcontext = offramp_process::contexts::CUcontext, "struct CUctx_st *@";
    type CUmodule = usize, "struct CUmod_st *@";
    type CUlibrary = usize, "struct CUlib_st *@";
    type CUfunction = ConstPointer, "struct CUfunc_st *@";
    type CUkernel = ConstPointer, "struct CUkern_st *@";
    type CUlinkState = usize, "struct CUlinkState_st *@";
    type CUarray = cudaArray_t, "struct CUarray_st *@";
    type CUmipmappedArray = cudaMipmappedArray_t, "struct CUmipmappedArray_st *@";
    type CUtexObject = cudaTextureObject_t, "unsigned long long @";
    type CUsurfObject = cudaSurfaceObject_t, "unsigned long long @";
    type CUstream = cudaStream_t, "cudaStream_t @";
    type CUevent = cudaEvent_t, "cudaEvent_t @";
    type CUmemoryPool = cudaMemPool_t, "cudaMemPool_t @";
    type CUgraph = cudaGraph_t, "cudaGraph_t @";
    type CUgraphNode = cudaGraphNode_t, "cudaGraphNode_t @";
    type CUgraphExec = cudaGraphExec_t, "cudaGraphExec_t @";
    type CUuuid = cudaUUID_t, "cudaUUID_t @";
    type CUhostFn = cudaHostFn_t, "cudaHostFn_t @";
    /// The two interfaces number faults alike.
    type CUstreamCallback = cudaStreamCallback_t, "void (*@)(CUstream, CUresult, void *)";
    type CUoccupancyB2DSize = Option<unsafe extern "C-unwind" fn(c_int) -> usize>, "size_t (*@)(int)";
    type CUstreamAttrID = CUlaunchAttributeID, "CUlaunchAttributeID @";
    type CUstreamAttrValue = CUlaunchAttributeValue, "union CUlaunchAttributeValue @";
}
