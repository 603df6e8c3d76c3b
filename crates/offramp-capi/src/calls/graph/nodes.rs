//! Adding nodes, and reading and changing what they do.

use std::any::Any;

use offramp_process::{contexts, devices};
use offramp_runtime::{
    Extent, Grant, KernelNode, Layout, Memset, Reservation, Residency, Shape, Work,
};

use super::executable::find_executable;
use super::{find, find_node, node_handle, nodes_of};
use crate::calls::kernel::{self, Passed};
use crate::calls::pool::set_access;
use crate::calls::transfer;
use crate::entry::{In, Out, require};
use crate::errors::Result;
use crate::types::*;

/// Defines the other calls, and for each way of describing some work three more: one that adds a
/// node, one that changes a node, and one that changes it in an executable.
macro_rules! nodes {
    (
        $([$add:ident, $set:ident, $set_in_executable:ident]
        ($($parameter:ident: $type:ty),* $(,)?) => $work:expr;)*
        others { $($others:tt)* }
    ) => {
        calls! {
            $(
                fn $add(
                    node: Out<cudaGraphNode_t>, graph: cudaGraph_t, after: In<cudaGraphNode_t>,
                    count: usize, $($parameter: $type),*
                ) {
                    add(node, graph, after, count, $work)
                }

                fn $set(node: cudaGraphNode_t, $($parameter: $type),*) {
                    let (graph, id) = find_node(node)?;
                    Ok(graph.set_work(id, $work)?)
                }

                fn $set_in_executable(
                    executable: cudaGraphExec_t, node: cudaGraphNode_t, $($parameter: $type),*
                ) {
                    set_in_executable(executable, node, $work)
                }
            )*
            $($others)*
        }
    };
}

/// The work of a node, which must be of this sort.
macro_rules! work_of {
    ($node:ident, $sort:ident) => {{
        let (graph, id) = find_node($node)?;
        let Work::$sort(work) = graph.work(id)? else { return Err(cudaErrorInvalidValue.into()) };
        work
    }};
}

/// # Safety
/// `after` is null, or has `count` items.
unsafe fn add(
    node: Out<cudaGraphNode_t>,
    graph: cudaGraph_t,
    after: In<cudaGraphNode_t>,
    count: usize,
    work: Work,
) -> Result {
    let graph = find(graph)?;
    // SAFETY: the contract is the same.
    let after = unsafe { nodes_of(&graph, after, count) }?;
    node.set_with(|| Ok(node_handle(&graph, graph.add(work, &after)?)))
}

fn set_in_executable(executable: cudaGraphExec_t, node: cudaGraphNode_t, work: Work) -> Result {
    let (graph, id) = find_node(node)?;
    Ok(find_executable(executable)?.set_work((&graph, id), work)?)
}

impl cudaKernelNodeParams {
    /// # Safety
    /// Its arguments are as [`kernel::pack`] needs them.
    unsafe fn work(self) -> Result<Work> {
        let kernel = &kernel::named(&*contexts::current_device()?, self.func)?.inner;
        let shape = Shape::xyz(self.gridDim.0, self.blockDim.0);
        let shape = shape.with_shared_bytes(self.sharedMemBytes as usize);
        let passed = Passed { each: self.kernelParams, extra: self.extra };
        // SAFETY: the contract is the same.
        let arguments = unsafe { kernel::pack(kernel, passed) }?;
        Ok(Work::Launch(KernelNode::new(kernel, shape, &arguments, Residency::Any)?))
    }
}

impl cudaMemsetParams {
    fn work(self) -> Result<Work> {
        require(matches!(self.elementSize, 1 | 2 | 4))?;
        let element = &self.value.to_le_bytes()[..self.elementSize as usize];
        let extent = Extent::flat(self.width.saturating_mul(element.len()), self.height);
        let pitch = if self.height == 1 { extent.width } else { self.pitch };
        Ok(Work::Memset(Memset::new(Layout::flat(self.dst, pitch), extent, element)))
    }
}

nodes! {
    [cudaGraphAddKernelNode, cudaGraphKernelNodeSetParams, cudaGraphExecKernelNodeSetParams]
    (launch: In<cudaKernelNodeParams>) => launch.get()?.work()?;

    [cudaGraphAddMemcpyNode, cudaGraphMemcpyNodeSetParams, cudaGraphExecMemcpyNodeSetParams]
    (copy: In<cudaMemcpy3DParms>) => Work::Memcpy(copy.get()?.memcpy()?);

    [cudaGraphAddMemcpyNode1D, cudaGraphMemcpyNodeSetParams1D, cudaGraphExecMemcpyNodeSetParams1D]
    (target: Pointer, source: ConstPointer, bytes: usize, kind: cudaMemcpyKind)
        => Work::Memcpy(transfer::run(target, source, bytes, kind)?);

    [
        cudaGraphAddMemcpyNodeToSymbol,
        cudaGraphMemcpyNodeSetParamsToSymbol,
        cudaGraphExecMemcpyNodeSetParamsToSymbol
    ]
    (symbol: ConstPointer, source: ConstPointer, bytes: usize, offset: usize, kind: cudaMemcpyKind)
        => Work::Memcpy(transfer::to_symbol(symbol, source, bytes, offset, kind)?);

    [
        cudaGraphAddMemcpyNodeFromSymbol,
        cudaGraphMemcpyNodeSetParamsFromSymbol,
        cudaGraphExecMemcpyNodeSetParamsFromSymbol
    ]
    (target: Pointer, symbol: ConstPointer, bytes: usize, offset: usize, kind: cudaMemcpyKind)
        => Work::Memcpy(transfer::from_symbol(target, symbol, bytes, offset, kind)?);

    [cudaGraphAddMemsetNode, cudaGraphMemsetNodeSetParams, cudaGraphExecMemsetNodeSetParams]
    (fill: In<cudaMemsetParams>) => fill.get()?.work()?;

    [cudaGraphAddHostNode, cudaGraphHostNodeSetParams, cudaGraphExecHostNodeSetParams]
    (call: In<cudaHostNodeParams>) => Work::Call(call.get()?.task()?);

    [
        cudaGraphAddEventRecordNode,
        cudaGraphEventRecordNodeSetEvent,
        cudaGraphExecEventRecordNodeSetEvent
    ]
    (event: cudaEvent_t) => Work::Record(contexts::current_device()?.events.get(event)?);

    [cudaGraphAddEventWaitNode, cudaGraphEventWaitNodeSetEvent, cudaGraphExecEventWaitNodeSetEvent]
    (event: cudaEvent_t) => Work::Wait(contexts::current_device()?.events.get(event)?);

    others {
        fn cudaGraphAddEmptyNode(
            node: Out<cudaGraphNode_t>, graph: cudaGraph_t, after: In<cudaGraphNode_t>,
            count: usize,
        ) {
            add(node, graph, after, count, Work::Empty)
        }

        fn cudaGraphAddChildGraphNode(
            node: Out<cudaGraphNode_t>, graph: cudaGraph_t, after: In<cudaGraphNode_t>,
            count: usize, child: cudaGraph_t,
        ) {
            add(node, graph, after, count, Work::Graph(find(child)?))
        }

        fn cudaGraphExecChildGraphNodeSetParams(
            executable: cudaGraphExec_t, node: cudaGraphNode_t, child: cudaGraph_t,
        ) {
            set_in_executable(executable, node, Work::Graph(find(child)?))
        }

        fn cudaGraphAddMemAllocNode(
            node: Out<cudaGraphNode_t>, graph: cudaGraph_t, after: In<cudaGraphNode_t>,
            count: usize, allocation: Out<cudaMemAllocNodeParams>,
        ) {
            let wanted = allocation.get()?;
            let owner = wanted.poolProps.device()?;
            let memory = Reservation::new(&owner.context, wanted.bytesize)?;
            let (dptr, grant) = (memory.address(), Grant::of_node(&memory));
            set_access(&owner.context, grant, wanted.accessDescs, wanted.accessDescCount)?;
            add(node, graph, after, count, Work::Allocate(memory))?;
            allocation.set(cudaMemAllocNodeParams { dptr, ..wanted })
        }

        fn cudaGraphAddMemFreeNode(
            node: Out<cudaGraphNode_t>, graph: cudaGraph_t, after: In<cudaGraphNode_t>,
            count: usize, pointer: Pointer,
        ) {
            add(node, graph, after, count, Work::Free(pointer))
        }

        /// The arguments are the node's own, and last until it is changed.
        fn cudaGraphKernelNodeGetParams(node: cudaGraphNode_t, launch: Out<cudaKernelNodeParams>) {
            let work = work_of!(node, Launch);
            launch.set(cudaKernelNodeParams {
                func: work.kernel().handle().get().copied().unwrap_or_default(),
                gridDim: dim3(work.shape().grid),
                blockDim: dim3(work.shape().block),
                sharedMemBytes: work.shape().shared_bytes as _,
                kernelParams: work.argument_addresses().as_ptr().expose_provenance() as Arguments,
                extra: 0,
            })
        }

        fn cudaGraphMemcpyNodeGetParams(node: cudaGraphNode_t, copy: Out<cudaMemcpy3DParms>) {
            copy.set(cudaMemcpy3DParms::of(&work_of!(node, Memcpy))?)
        }

        fn cudaGraphMemsetNodeGetParams(node: cudaGraphNode_t, fill: Out<cudaMemsetParams>) {
            let Memset { target, extent, element } = work_of!(node, Memset);
            if extent.depth > 1 {
                return Err(cudaErrorLossyQuery.into());
            }
            fill.set(cudaMemsetParams {
                dst: target.address,
                pitch: target.pitch,
                value: element.iter().rfold(0, |value, &byte| value << 8 | u32::from(byte)),
                elementSize: element.len() as _,
                width: extent.width / element.len(),
                height: extent.height,
            })
        }

        fn cudaGraphHostNodeGetParams(node: cudaGraphNode_t, call: Out<cudaHostNodeParams>) {
            let task: &dyn Any = &*work_of!(node, Call);
            call.set(*task.downcast_ref().ok_or(cudaErrorNotSupported)?)
        }

        fn cudaGraphChildGraphNodeGetGraph(node: cudaGraphNode_t, child: Out<cudaGraph_t>) {
            child.set(contexts::current_device()?.graphs.lend(&work_of!(node, Graph)))
        }

        fn cudaGraphEventRecordNodeGetEvent(node: cudaGraphNode_t, event: Out<cudaEvent_t>) {
            event.set(contexts::current_device()?.events.find(&work_of!(node, Record)))
        }

        fn cudaGraphEventWaitNodeGetEvent(node: cudaGraphNode_t, event: Out<cudaEvent_t>) {
            event.set(contexts::current_device()?.events.find(&work_of!(node, Wait)))
        }

        fn cudaGraphMemAllocNodeGetParams(
            node: cudaGraphNode_t, allocation: Out<cudaMemAllocNodeParams>,
        ) {
            let memory = work_of!(node, Allocate);
            let id = devices::of(memory.context())?.number;
            let location = cudaMemLocation { r#type: cudaMemLocationTypeDevice, id };
            let allocType = cudaMemAllocationTypePinned;
            allocation.set(cudaMemAllocNodeParams {
                poolProps: cudaMemPoolProps { allocType, location, ..Default::default() },
                bytesize: memory.bytes(),
                dptr: memory.address(),
                ..Default::default()
            })
        }

        fn cudaGraphMemFreeNodeGetParams(node: cudaGraphNode_t, pointer: Out<()>) {
            pointer.cast().set(work_of!(node, Free))
        }
    }
}
