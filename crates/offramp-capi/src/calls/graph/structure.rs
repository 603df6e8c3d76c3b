//! Making graphs, and asking about and changing their shape.

use std::ffi::c_uint;
use std::sync::Arc;

use offramp_process::contexts;
use offramp_runtime::{Graph, NodeId, Work};

use super::{find, find_node, node_handle, node_handles, nodes_of};
use crate::entry::{In, Out, require};
use crate::errors::Result;
use crate::types::*;

/// Gives a list of nodes, or only its length if there is no array for it.
///
/// # Safety
/// `nodes` is null, or has room for as many as `count` holds.
unsafe fn list(
    graph: &Graph,
    ids: &[NodeId],
    nodes: &Out<cudaGraphNode_t>,
    count: &Out<usize>,
) -> Result {
    // SAFETY: the contract is the same.
    count.set(unsafe { nodes.set_list(count.get()?, &node_handles(graph, ids)) })
}

/// # Safety
/// Both arrays are null or have `count` items.
unsafe fn edges(
    graph: &Graph,
    from: In<cudaGraphNode_t>,
    to: In<cudaGraphNode_t>,
    count: usize,
) -> Result<Vec<(NodeId, NodeId)>> {
    // SAFETY: the contract is the same.
    Ok(unsafe { std::iter::zip(nodes_of(graph, from, count)?, nodes_of(graph, to, count)?) }
        .collect())
}

calls! {
    fn cudaGraphCreate(graph: Out<cudaGraph_t>, flags: c_uint) {
        require(flags == 0)?;
        let open = contexts::current_device()?;
        graph.set_with(|| Ok(open.graphs.own(Arc::new(Graph::new(&open.context)))))
    }

    fn cudaGraphDestroy(graph: cudaGraph_t) {
        Ok(contexts::current_device()?.graphs.remove(graph)?)
    }

    fn cudaGraphClone(clone: Out<cudaGraph_t>, original: cudaGraph_t) {
        clone.set_with(|| Ok(contexts::current_device()?.graphs.own(Arc::new(find(original)?.duplicate()?))))
    }

    fn cudaGraphNodeFindInClone(
        node: Out<cudaGraphNode_t>, original: cudaGraphNode_t, clone: cudaGraph_t,
    ) {
        let ((original, id), clone) = (find_node(original)?, find(clone)?);
        require(clone.has_duplicate_of(&original, id))?;
        node.set(node_handle(&clone, id))
    }

    fn cudaGraphDestroyNode(node: cudaGraphNode_t) {
        let (graph, id) = find_node(node)?;
        Ok(graph.remove(id)?)
    }

    fn cudaGraphNodeGetType(node: cudaGraphNode_t, sort: Out<cudaGraphNodeType>) {
        let (graph, id) = find_node(node)?;
        sort.set(match graph.work(id)? {
            Work::Empty => cudaGraphNodeTypeEmpty,
            Work::Launch(_) | Work::Library(_) => cudaGraphNodeTypeKernel,
            Work::Memcpy(_) => cudaGraphNodeTypeMemcpy,
            Work::Memset(_) => cudaGraphNodeTypeMemset,
            Work::Call(_) => cudaGraphNodeTypeHost,
            Work::Graph(_) => cudaGraphNodeTypeGraph,
            Work::Record(_) => cudaGraphNodeTypeEventRecord,
            Work::Wait(_) => cudaGraphNodeTypeWaitEvent,
            Work::Allocate(_) => cudaGraphNodeTypeMemAlloc,
            Work::Free(_) => cudaGraphNodeTypeMemFree,
        })
    }

    fn cudaGraphGetNodes(graph: cudaGraph_t, nodes: Out<cudaGraphNode_t>, count: Out<usize>) {
        let graph = find(graph)?;
        list(&graph, &graph.nodes(), &nodes, &count)
    }

    fn cudaGraphGetRootNodes(graph: cudaGraph_t, nodes: Out<cudaGraphNode_t>, count: Out<usize>) {
        let graph = find(graph)?;
        let mut roots = graph.nodes();
        roots.retain(|&id| graph.dependencies(id).is_ok_and(|earlier| earlier.is_empty()));
        list(&graph, &roots, &nodes, &count)
    }

    fn cudaGraphGetEdges(
        graph: cudaGraph_t, from: Out<cudaGraphNode_t>, to: Out<cudaGraphNode_t>, count: Out<usize>,
    ) {
        require(from.is_null() == to.is_null())?;
        let graph = find(graph)?;
        let (sources, targets): (Vec<_>, Vec<_>) = graph.edges().into_iter().unzip();
        from.set_list(count.get()?, &node_handles(&graph, &sources));
        list(&graph, &targets, &to, &count)
    }

    fn cudaGraphNodeGetDependencies(
        node: cudaGraphNode_t, nodes: Out<cudaGraphNode_t>, count: Out<usize>,
    ) {
        let (graph, id) = find_node(node)?;
        list(&graph, &graph.dependencies(id)?, &nodes, &count)
    }

    fn cudaGraphNodeGetDependentNodes(
        node: cudaGraphNode_t, nodes: Out<cudaGraphNode_t>, count: Out<usize>,
    ) {
        let (graph, id) = find_node(node)?;
        list(&graph, &graph.dependents(id)?, &nodes, &count)
    }

    fn cudaGraphAddDependencies(
        graph: cudaGraph_t, from: In<cudaGraphNode_t>, to: In<cudaGraphNode_t>, count: usize,
    ) {
        let graph = find(graph)?;
        Ok(graph.connect(&edges(&graph, from, to, count)?)?)
    }

    fn cudaGraphRemoveDependencies(
        graph: cudaGraph_t, from: In<cudaGraphNode_t>, to: In<cudaGraphNode_t>, count: usize,
    ) {
        let graph = find(graph)?;
        Ok(graph.disconnect(&edges(&graph, from, to, count)?)?)
    }
}
