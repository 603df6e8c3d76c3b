//! Executable graphs.

use std::ffi::{c_uint, c_ulonglong};
use std::sync::Arc;

use offramp_process::contexts;
use offramp_runtime::{Executable, Mismatch, MismatchKind};

use super::{find, find_node, node_handle};
use crate::calls::kernel::attempt;
use crate::entry::{Out, require};
use crate::errors::Result;
use crate::types::*;

const AUTO_FREE: c_ulonglong = cudaGraphInstantiateFlagAutoFreeOnLaunch.0 as _;
const UPLOAD: c_ulonglong = cudaGraphInstantiateFlagUpload.0 as _;
const DEVICE_LAUNCH: c_ulonglong = cudaGraphInstantiateFlagDeviceLaunch.0 as _;
/// It changes nothing, since there is one priority.
const NODE_PRIORITY: c_ulonglong = cudaGraphInstantiateFlagUseNodePriority.0 as _;

pub(super) fn find_executable(handle: cudaGraphExec_t) -> Result<Arc<Executable>> {
    Ok(contexts::current_device()?.executables.get(handle)?)
}

fn instantiate(executable: Out<cudaGraphExec_t>, graph: cudaGraph_t, flags: c_ulonglong) -> Result {
    require(flags & !(AUTO_FREE | DEVICE_LAUNCH | NODE_PRIORITY) == 0)?;
    if flags & DEVICE_LAUNCH != 0 {
        return Err(cudaErrorNotSupported.into());
    }
    executable.set_with(|| {
        let made = Executable::new(&*find(graph)?, flags & AUTO_FREE != 0)?;
        Ok(contexts::current_device()?.executables.insert(made))
    })
}

calls! {
    fn cudaGraphInstantiate(
        executable: Out<cudaGraphExec_t>, graph: cudaGraph_t, flags: c_ulonglong = 0,
    ) {
        instantiate(executable, graph, flags)
    }

    fn cudaGraphInstantiateWithFlags(
        executable: Out<cudaGraphExec_t>, graph: cudaGraph_t, flags: c_ulonglong = 0,
    ) {
        instantiate(executable, graph, flags)
    }

    /// There is nothing to upload, so that flag and its stream change nothing.
    fn cudaGraphInstantiateWithParams, cudaGraphInstantiateWithParams_ptsz[_null](
        executable: Out<cudaGraphExec_t>, graph: cudaGraph_t, wishes: Out<cudaGraphInstantiateParams>,
    ) {
        let given = wishes.get()?;
        let made = instantiate(executable, graph, given.flags & !UPLOAD);
        let result_out = if made.is_ok() { cudaGraphInstantiateSuccess } else { cudaGraphInstantiateError };
        wishes.set(cudaGraphInstantiateParams { errNode_out: 0, result_out, ..given })?;
        made
    }

    fn cudaGraphExecGetFlags(executable: cudaGraphExec_t, flags: Out<c_ulonglong>) {
        flags.set(if find_executable(executable)?.frees_on_launch() { AUTO_FREE } else { 0 })
    }

    fn cudaGraphExecDestroy(executable: cudaGraphExec_t) {
        Ok(contexts::current_device()?.executables.remove(executable)?)
    }

    fn cudaGraphExecUpdate(
        executable: cudaGraphExec_t, graph: cudaGraph_t, info: Out<cudaGraphExecUpdateResultInfo>,
    ) {
        let report = |result, errorNode| {
            info.set(cudaGraphExecUpdateResultInfo { result, errorNode, errorFromNode: 0 })
        };
        report(cudaGraphExecUpdateError, 0)?;
        let graph = find(graph)?;
        let Some(Mismatch { kind, node }) = find_executable(executable)?.update(&graph)? else {
            return report(cudaGraphExecUpdateSuccess, 0);
        };
        let result = match kind {
            MismatchKind::Topology => cudaGraphExecUpdateErrorTopologyChanged,
            MismatchKind::NodeType => cudaGraphExecUpdateErrorNodeTypeChanged,
            MismatchKind::Parameters => cudaGraphExecUpdateErrorParametersChanged,
        };
        report(result, node.map_or(0, |node| node_handle(&graph, node)))?;
        Err(cudaErrorGraphExecUpdateFailure.into())
    }

    fn cudaGraphNodeSetEnabled(executable: cudaGraphExec_t, node: cudaGraphNode_t, is_on: c_uint) {
        let (graph, id) = find_node(node)?;
        Ok(find_executable(executable)?.with_enabled((&graph, id), |on| *on = is_on != 0)?)
    }

    fn cudaGraphNodeGetEnabled(
        executable: cudaGraphExec_t, node: cudaGraphNode_t, is_on: Out<c_uint>,
    ) {
        let (graph, id) = find_node(node)?;
        is_on.set(find_executable(executable)?.with_enabled((&graph, id), |on| (*on).into())?)
    }

    /// An executable is launched from the host's memory, so there is nothing to move.
    fn cudaGraphUpload, cudaGraphUpload_ptsz[null](
        executable: cudaGraphExec_t, stream: cudaStream_t,
    ) {
        find_executable(executable)?;
        Ok(contexts::stream(stream, null)?.context().check()?)
    }

    fn cudaGraphLaunch, cudaGraphLaunch_ptsz[null](
        executable: cudaGraphExec_t, stream: cudaStream_t,
    ) {
        let (stream, graph) = (contexts::stream(stream, null)?, find_executable(executable)?);
        // SAFETY: the caller vouches for the graph's kernels and memory.
        let launch = || Ok(unsafe { stream.launch_graph(&graph) }?);
        attempt(stream.context(), executable as u64, launch)?;
        Ok(stream.finish_launch()?)
    }
}
