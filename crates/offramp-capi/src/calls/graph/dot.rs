//! A graph in Graphviz's DOT language.

use std::ffi::{OsStr, c_char, c_uint};
use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;

use offramp_runtime::{Extent, Graph, Work};

use super::{find, node_handle};
use crate::entry::In;
use crate::errors::Result;
use crate::types::*;

fn size(Extent { width, height, depth }: Extent) -> String {
    format!("{width} x {height} x {depth} bytes")
}

/// A node's kind, the flag that asks for its parameters, and those.
fn describe(work: &Work) -> (String, cudaGraphDebugDotFlags, String) {
    let plain = |kind: &str| (kind.into(), cudaGraphDebugDotFlagsVerbose, String::new());
    match work {
        Work::Launch(launch) => {
            let shape = launch.shape();
            let shape =
                format!("<<<{:?}, {:?}, {}>>>", shape.grid, shape.block, shape.shared_bytes);
            let kind = format!("KERNEL\n{}", launch.kernel().readable_name());
            (kind, cudaGraphDebugDotFlagsKernelNodeParams, shape)
        }
        Work::Memcpy(copy) => {
            let (from, to) = (copy.source.address, copy.target.address);
            let details = format!("{} from {from:#x} to {to:#x}", size(copy.extent));
            ("MEMCPY".into(), cudaGraphDebugDotFlagsMemcpyNodeParams, details)
        }
        Work::Memset(fill) => {
            let (at, value) = (fill.target.address, &fill.element);
            let details = format!("{} at {at:#x}, to {value:02x?}", size(fill.extent));
            ("MEMSET".into(), cudaGraphDebugDotFlagsMemsetNodeParams, details)
        }
        Work::Library(call) => plain(&format!("KERNEL\n{}", call.name())),
        Work::Empty => plain("EMPTY"),
        Work::Call(_) => plain("HOST"),
        Work::Graph(_) => plain("GRAPH"),
        Work::Record(_) => plain("EVENT_RECORD"),
        Work::Wait(_) => plain("EVENT_WAIT"),
        Work::Allocate(_) => plain("MEM_ALLOC"),
        Work::Free(_) => plain("MEM_FREE"),
    }
}

/// Adds `graph` as a cluster called `name`, and then its children.
fn write_graph(text: &mut String, graph: &Graph, name: &str, flags: c_uint) -> Result {
    let wants = |flag: cudaGraphDebugDotFlags| {
        flags & (flag.0 | cudaGraphDebugDotFlagsVerbose.0).cast_unsigned() != 0
    };
    let (nodes, mut children) = (graph.nodes(), Vec::new());
    let _ = writeln!(text, "subgraph cluster_{name} {{\n  label=\"{name}\";");
    for &node in &nodes {
        let (work, handle) = (graph.work(node)?, node_handle(graph, node));
        let (mut label, flag, details) = describe(&work);
        if wants(flag) && !details.is_empty() {
            label += &format!("\n{details}");
        }
        if wants(cudaGraphDebugDotFlagsHandles) {
            label += &format!("\nhandle {handle:#x}");
        }
        if let Work::Graph(child) = work {
            let child_name = format!("{name}_{}", children.len() + 1);
            label += &format!("\n{child_name}");
            children.push((child, child_name));
        }
        let _ = writeln!(text, "  {name}_node_{handle:x} [shape=box, label={label:?}];");
    }
    for (from, to) in graph.edges() {
        let [from, to] = [from, to].map(|node| node_handle(graph, node));
        let _ = writeln!(text, "  {name}_node_{from:x} -> {name}_node_{to:x};");
    }
    *text += "}\n";
    children.iter().try_for_each(|(child, name)| write_graph(text, child, name, flags))
}

calls! {
    fn cudaGraphDebugDotPrint(graph: cudaGraph_t, path: In<c_char>, flags: c_uint = 0) {
        let mut text = String::from("digraph dot {\n");
        write_graph(&mut text, &*find(graph)?, "graph_1", flags)?;
        let path = OsStr::from_bytes(path.text()?.to_bytes());
        std::fs::write(path, text + "}\n").map_err(|_| cudaErrorOperatingSystem.into())
    }
}
