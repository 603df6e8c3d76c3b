//! The calls whose parameters changed in CUDA 13, though their names did not.

use std::ffi::{c_int, c_ulonglong};

use crate::calls::capture::cudaStreamGetCaptureInfo;
use crate::calls::properties::describe;
use crate::entry::{In, Out, require};
use crate::types::*;

/// Our symbol for CUDA 13's, unless we have only an earlier form of that call.
pub fn symbol_for(name: &str) -> Option<&str> {
    match name {
        "cudaGetDeviceProperties" => Some("offrampGetDeviceProperties13"),
        "cudaStreamGetCaptureInfo" => Some("offrampStreamGetCaptureInfo13"),
        "cudaGraphAddDependencies"
        | "cudaGraphGetEdges"
        | "cudaGraphNodeGetDependencies"
        | "cudaGraphNodeGetDependentNodes"
        | "cudaGraphRemoveDependencies"
        | "cudaMemAdvise"
        | "cudaMemPrefetchAsync"
        | "cudaStreamUpdateCaptureDependencies" => None,
        same => Some(same),
    }
}

calls! {
    /// It fills in the fields that both releases have.
    fn offrampGetDeviceProperties13(properties: Out<u8>, device: c_int) {
        require(!properties.is_null())?;
        let (all, mut end) = (describe(device)?, 0usize);
        let fields = cudaDeviceProp::FIELDS.iter().take_while(|(name, ..)| *name != "gcnArch");
        for (_, offset, layout) in fields.filter(|(name, ..)| !NOT_IN_CUDA_13.contains(name)) {
            let start = end.next_multiple_of(layout.align());
            end = start + layout.size();
            // SAFETY: these are the bytes of one field, and no field has padding.
            let bytes = unsafe {
                std::slice::from_raw_parts((&raw const all).cast::<u8>().add(*offset), layout.size())
            };
            properties.item(start).set_list(bytes.len(), bytes);
        }
        Ok(())
    }

    /// Every edge is of the default kind, which a null list says.
    fn offrampStreamGetCaptureInfo13(
        stream: cudaStream_t, status: Out<cudaStreamCaptureStatus>, id: Out<c_ulonglong>,
        graph: Out<cudaGraph_t>, frontier: Out<In<cudaGraphNode_t>>, edges: Out<Pointer>,
        count: Out<usize>,
    ) {
        edges.offer(0);
        cudaStreamGetCaptureInfo(cudaStreamLegacy, stream, status, id, graph, frontier, count)
    }
}
