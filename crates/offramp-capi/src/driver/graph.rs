//! Graphs. A node runs on its graph's device, so the context that some calls take is not read.

use std::ffi::{c_char, c_uint, c_ulonglong};

use crate::calls::graph::nodes::*;
use crate::entry::{In, Out};
use crate::errors::Result;
use crate::types::driver::*;

impl CUDA_KERNEL_NODE_PARAMS {
    /// Passes the same launch to a call that takes the first form of this structure.
    fn pass(self, call: impl FnOnce(In<CUDA_KERNEL_NODE_PARAMS_v1>) -> Result) -> Result {
        let Self { sharedMemBytes, kernelParams, extra, .. } = self;
        let launch = cudaKernelNodeParams {
            func: if self.func == 0 { self.kern } else { self.func },
            gridDim: dim3([self.gridDimX, self.gridDimY, self.gridDimZ]),
            blockDim: dim3([self.blockDimX, self.blockDimY, self.blockDimZ]),
            sharedMemBytes,
            kernelParams,
            extra,
        };
        In::lend(launch, call)
    }
}

driver_calls! {
    on_objects {
        fn cuGraphCreate(graph: Out<CUgraph>, flags: c_uint) = graph::structure::cudaGraphCreate;
        fn cuGraphDestroy(graph: CUgraph) = graph::structure::cudaGraphDestroy;
        fn cuGraphClone(clone: Out<CUgraph>, original: CUgraph) = graph::structure::cudaGraphClone;
        fn cuGraphNodeFindInClone(node: Out<CUgraphNode>, original: CUgraphNode, clone: CUgraph)
            = graph::structure::cudaGraphNodeFindInClone;
        fn cuGraphDestroyNode(node: CUgraphNode) = graph::structure::cudaGraphDestroyNode;
        fn cuGraphNodeGetType(node: CUgraphNode, sort: Out<CUgraphNodeType>)
            = graph::structure::cudaGraphNodeGetType;
        fn cuGraphGetNodes(graph: CUgraph, nodes: Out<CUgraphNode>, count: Out<usize>)
            = graph::structure::cudaGraphGetNodes;
        fn cuGraphGetRootNodes(graph: CUgraph, nodes: Out<CUgraphNode>, count: Out<usize>)
            = graph::structure::cudaGraphGetRootNodes;
        fn cuGraphGetEdges(
            graph: CUgraph, from: Out<CUgraphNode>, to: Out<CUgraphNode>, count: Out<usize>,
        ) = graph::structure::cudaGraphGetEdges;
        fn cuGraphNodeGetDependencies(node: CUgraphNode, nodes: Out<CUgraphNode>, count: Out<usize>)
            = graph::structure::cudaGraphNodeGetDependencies;
        fn cuGraphNodeGetDependentNodes(
            node: CUgraphNode, nodes: Out<CUgraphNode>, count: Out<usize>,
        ) = graph::structure::cudaGraphNodeGetDependentNodes;
        fn cuGraphAddDependencies(
            graph: CUgraph, from: In<CUgraphNode>, to: In<CUgraphNode>, count: usize,
        ) = graph::structure::cudaGraphAddDependencies;
        fn cuGraphRemoveDependencies(
            graph: CUgraph, from: In<CUgraphNode>, to: In<CUgraphNode>, count: usize,
        ) = graph::structure::cudaGraphRemoveDependencies;

        fn cuGraphAddKernelNode(
            node: Out<CUgraphNode>, graph: CUgraph, after: In<CUgraphNode>, count: usize,
            launch: In<CUDA_KERNEL_NODE_PARAMS_v1>,
        ) = graph::nodes::cudaGraphAddKernelNode;
        fn cuGraphKernelNodeGetParams(node: CUgraphNode, launch: Out<CUDA_KERNEL_NODE_PARAMS_v1>)
            = graph::nodes::cudaGraphKernelNodeGetParams;
        fn cuGraphKernelNodeSetParams(node: CUgraphNode, launch: In<CUDA_KERNEL_NODE_PARAMS_v1>)
            = graph::nodes::cudaGraphKernelNodeSetParams;
        fn cuGraphExecKernelNodeSetParams(
            executable: CUgraphExec, node: CUgraphNode, launch: In<CUDA_KERNEL_NODE_PARAMS_v1>,
        ) = graph::nodes::cudaGraphExecKernelNodeSetParams;

        fn cuGraphAddKernelNode_v2 since 12000 (
            node: Out<CUgraphNode>, graph: CUgraph, after: In<CUgraphNode>, count: usize,
            launch: In<CUDA_KERNEL_NODE_PARAMS>,
        ) {
            launch.get()?.pass(|launch| cuGraphAddKernelNode(node, graph, after, count, launch))
        }

        /// The second form of the structure starts with the first.
        fn cuGraphKernelNodeGetParams_v2 since 12000 (
            node: CUgraphNode, launch: Out<CUDA_KERNEL_NODE_PARAMS>,
        ) {
            launch.set(Default::default())?;
            cuGraphKernelNodeGetParams(node, launch.cast())
        }

        fn cuGraphKernelNodeSetParams_v2 since 12000 (
            node: CUgraphNode, launch: In<CUDA_KERNEL_NODE_PARAMS>,
        ) {
            launch.get()?.pass(|launch| cuGraphKernelNodeSetParams(node, launch))
        }

        fn cuGraphExecKernelNodeSetParams_v2 since 12000 (
            executable: CUgraphExec, node: CUgraphNode, launch: In<CUDA_KERNEL_NODE_PARAMS>,
        ) {
            launch.get()?.pass(|launch| cuGraphExecKernelNodeSetParams(executable, node, launch))
        }

        fn cuGraphAddMemcpyNode(
            node: Out<CUgraphNode>, graph: CUgraph, after: In<CUgraphNode>, count: usize,
            copy: In<CUDA_MEMCPY3D>, _context: CUcontext,
        ) {
            copy.get()?.pass(|copy| cudaGraphAddMemcpyNode(node, graph, after, count, copy))
        }

        fn cuGraphMemcpyNodeGetParams(node: CUgraphNode, copy: Out<CUDA_MEMCPY3D>) {
            copy.set(CUDA_MEMCPY3D::of(Out::receive(|it| cudaGraphMemcpyNodeGetParams(node, it))?))
        }

        fn cuGraphMemcpyNodeSetParams(node: CUgraphNode, copy: In<CUDA_MEMCPY3D>) {
            copy.get()?.pass(|copy| cudaGraphMemcpyNodeSetParams(node, copy))
        }

        fn cuGraphExecMemcpyNodeSetParams(
            executable: CUgraphExec, node: CUgraphNode, copy: In<CUDA_MEMCPY3D>,
            _context: CUcontext,
        ) {
            copy.get()?.pass(|copy| cudaGraphExecMemcpyNodeSetParams(executable, node, copy))
        }

        fn cuGraphAddMemsetNode(
            node: Out<CUgraphNode>, graph: CUgraph, after: In<CUgraphNode>, count: usize,
            fill: In<CUDA_MEMSET_NODE_PARAMS>, _context: CUcontext,
        ) {
            cudaGraphAddMemsetNode(node, graph, after, count, fill)
        }

        fn cuGraphMemsetNodeGetParams(node: CUgraphNode, fill: Out<CUDA_MEMSET_NODE_PARAMS>)
            = graph::nodes::cudaGraphMemsetNodeGetParams;
        fn cuGraphMemsetNodeSetParams(node: CUgraphNode, fill: In<CUDA_MEMSET_NODE_PARAMS>)
            = graph::nodes::cudaGraphMemsetNodeSetParams;

        fn cuGraphExecMemsetNodeSetParams(
            executable: CUgraphExec, node: CUgraphNode, fill: In<CUDA_MEMSET_NODE_PARAMS>,
            _context: CUcontext,
        ) {
            cudaGraphExecMemsetNodeSetParams(executable, node, fill)
        }

        fn cuGraphAddHostNode(
            node: Out<CUgraphNode>, graph: CUgraph, after: In<CUgraphNode>, count: usize,
            call: In<CUDA_HOST_NODE_PARAMS>,
        ) = graph::nodes::cudaGraphAddHostNode;
        fn cuGraphHostNodeGetParams(node: CUgraphNode, call: Out<CUDA_HOST_NODE_PARAMS>)
            = graph::nodes::cudaGraphHostNodeGetParams;
        fn cuGraphHostNodeSetParams(node: CUgraphNode, call: In<CUDA_HOST_NODE_PARAMS>)
            = graph::nodes::cudaGraphHostNodeSetParams;
        fn cuGraphExecHostNodeSetParams(
            executable: CUgraphExec, node: CUgraphNode, call: In<CUDA_HOST_NODE_PARAMS>,
        ) = graph::nodes::cudaGraphExecHostNodeSetParams;

        fn cuGraphAddEmptyNode(
            node: Out<CUgraphNode>, graph: CUgraph, after: In<CUgraphNode>, count: usize,
        ) = graph::nodes::cudaGraphAddEmptyNode;

        fn cuGraphAddChildGraphNode(
            node: Out<CUgraphNode>, graph: CUgraph, after: In<CUgraphNode>, count: usize,
            child: CUgraph,
        ) = graph::nodes::cudaGraphAddChildGraphNode;
        fn cuGraphChildGraphNodeGetGraph(node: CUgraphNode, child: Out<CUgraph>)
            = graph::nodes::cudaGraphChildGraphNodeGetGraph;
        fn cuGraphExecChildGraphNodeSetParams(
            executable: CUgraphExec, node: CUgraphNode, child: CUgraph,
        ) = graph::nodes::cudaGraphExecChildGraphNodeSetParams;

        fn cuGraphAddEventRecordNode(
            node: Out<CUgraphNode>, graph: CUgraph, after: In<CUgraphNode>, count: usize,
            event: CUevent,
        ) = graph::nodes::cudaGraphAddEventRecordNode;
        fn cuGraphEventRecordNodeGetEvent(node: CUgraphNode, event: Out<CUevent>)
            = graph::nodes::cudaGraphEventRecordNodeGetEvent;
        fn cuGraphEventRecordNodeSetEvent(node: CUgraphNode, event: CUevent)
            = graph::nodes::cudaGraphEventRecordNodeSetEvent;
        fn cuGraphExecEventRecordNodeSetEvent(
            executable: CUgraphExec, node: CUgraphNode, event: CUevent,
        ) = graph::nodes::cudaGraphExecEventRecordNodeSetEvent;

        fn cuGraphAddEventWaitNode(
            node: Out<CUgraphNode>, graph: CUgraph, after: In<CUgraphNode>, count: usize,
            event: CUevent,
        ) = graph::nodes::cudaGraphAddEventWaitNode;
        fn cuGraphEventWaitNodeGetEvent(node: CUgraphNode, event: Out<CUevent>)
            = graph::nodes::cudaGraphEventWaitNodeGetEvent;
        fn cuGraphEventWaitNodeSetEvent(node: CUgraphNode, event: CUevent)
            = graph::nodes::cudaGraphEventWaitNodeSetEvent;
        fn cuGraphExecEventWaitNodeSetEvent(
            executable: CUgraphExec, node: CUgraphNode, event: CUevent,
        ) = graph::nodes::cudaGraphExecEventWaitNodeSetEvent;

        fn cuGraphAddMemAllocNode(
            node: Out<CUgraphNode>, graph: CUgraph, after: In<CUgraphNode>, count: usize,
            allocation: Out<CUDA_MEM_ALLOC_NODE_PARAMS>,
        ) = graph::nodes::cudaGraphAddMemAllocNode;
        fn cuGraphMemAllocNodeGetParams(
            node: CUgraphNode, allocation: Out<CUDA_MEM_ALLOC_NODE_PARAMS>,
        ) = graph::nodes::cudaGraphMemAllocNodeGetParams;
        fn cuGraphAddMemFreeNode(
            node: Out<CUgraphNode>, graph: CUgraph, after: In<CUgraphNode>, count: usize,
            pointer: CUdeviceptr,
        ) = graph::nodes::cudaGraphAddMemFreeNode;

        fn cuGraphMemFreeNodeGetParams(node: CUgraphNode, pointer: Out<CUdeviceptr>) {
            cudaGraphMemFreeNodeGetParams(node, pointer.cast())
        }

        fn cuGraphInstantiateWithFlags(
            executable: Out<CUgraphExec>, graph: CUgraph, flags: c_ulonglong,
        ) = graph::executable::cudaGraphInstantiateWithFlags;

        /// No node is to blame for a failure, and the log stays empty.
        fn cuGraphInstantiate + _v2 (
            executable: Out<CUgraphExec>, graph: CUgraph, culprit: Out<CUgraphNode>,
            log: Out<c_char>, room: usize,
        ) {
            culprit.offer(0);
            let _ = log.set_text(room, "");
            cuGraphInstantiateWithFlags(executable, graph, 0)
        }

        fn cuGraphInstantiateWithParams[_ptsz](
            executable: Out<CUgraphExec>, graph: CUgraph,
            wishes: Out<CUDA_GRAPH_INSTANTIATE_PARAMS>,
        ) = graph::executable::cudaGraphInstantiateWithParams;
        fn cuGraphDebugDotPrint(graph: CUgraph, path: In<c_char>, flags: c_uint)
            = graph::dot::cudaGraphDebugDotPrint;

        fn cuGraphExecUpdate(
            executable: CUgraphExec, graph: CUgraph, culprit: Out<CUgraphNode>,
            result: Out<CUgraphExecUpdateResult>,
        ) {
            let mut updated = Ok(());
            let info = Out::receive(|info| {
                updated = cuGraphExecUpdate_v2(executable, graph, info);
                Ok(())
            })?;
            culprit.offer(info.errorNode);
            result.offer(info.result);
            updated
        }

        fn cuGraphExecUpdate_v2 since 12000 (
            executable: CUgraphExec, graph: CUgraph, info: Out<CUgraphExecUpdateResultInfo>,
        ) = graph::executable::cudaGraphExecUpdate;
        fn cuGraphExecGetFlags(executable: CUgraphExec, flags: Out<cuuint64_t>)
            = graph::executable::cudaGraphExecGetFlags;
        fn cuGraphExecDestroy(executable: CUgraphExec) = graph::executable::cudaGraphExecDestroy;
        fn cuGraphNodeSetEnabled(executable: CUgraphExec, node: CUgraphNode, is_on: c_uint)
            = graph::executable::cudaGraphNodeSetEnabled;
        fn cuGraphNodeGetEnabled(executable: CUgraphExec, node: CUgraphNode, is_on: Out<c_uint>)
            = graph::executable::cudaGraphNodeGetEnabled;
        fn cuGraphUpload[_ptsz](executable: CUgraphExec, stream: CUstream)
            = graph::executable::cudaGraphUpload;
        fn cuGraphLaunch[_ptsz](executable: CUgraphExec, stream: CUstream)
            = graph::executable::cudaGraphLaunch;
    }
}
