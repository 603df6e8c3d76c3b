//! Graphs.

pub mod dot;
pub mod executable;
pub mod nodes;
pub mod structure;

use std::sync::Arc;

use offramp_process::contexts;
use offramp_process::graphs::{graph_of, node_handle, node_handles, node_of};
use offramp_runtime::{Graph, NodeId};

use crate::entry::In;
use crate::errors::Result;
use crate::types::*;

fn find(handle: cudaGraph_t) -> Result<Arc<Graph>> {
    Ok(contexts::current_device()?.graphs.get(handle)?)
}

/// The nodes in an array of handles, which must all be of this graph.
///
/// # Safety
/// As for [`In::list`].
pub unsafe fn nodes_of(
    graph: &Graph,
    handles: In<cudaGraphNode_t>,
    count: usize,
) -> Result<Vec<NodeId>> {
    // SAFETY: the contract is the same.
    unsafe { handles.list(count, |handle| Ok(node_of(graph, handle)?)) }
}

fn find_node(handle: cudaGraphNode_t) -> Result<(Arc<Graph>, NodeId)> {
    let graph = find(graph_of(handle))?;
    Ok(node_of(&graph, handle).map(|node| (graph, node))?)
}
