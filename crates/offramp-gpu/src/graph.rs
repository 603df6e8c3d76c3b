//! The driver's graphs. They are made by capture, so a node is whatever a queue can be given.

use std::ptr::null_mut;
use std::sync::Arc;

use offramp_backend::{Graph, Node, Queue, Result};

use crate::device::{Device, ours};
use crate::driver::{CAPTURE_RELAXED, Handle, SET_DEPENDENCIES, checked, output};
use crate::queue::GpuQueue;

pub struct GpuGraph {
    device: Arc<Device>,
    executable: Handle,
}

/// A graph that is not yet executable.
struct Captured<'a> {
    device: &'a Device,
    graph: Handle,
}

impl GpuGraph {
    pub fn new(device: &Arc<Device>, nodes: &[Node<'_>]) -> Result<Self> {
        let captured = Captured::new(device, nodes)?;
        // SAFETY: the graph is live, and it writes only its output.
        let executable =
            device.call(|api| output(|it| unsafe { (api.instantiate)(it, captured.graph, 0) }))?;
        Ok(Self { device: device.clone(), executable })
    }
}

impl Graph for GpuGraph {
    fn update(&self, nodes: &[Node<'_>]) -> bool {
        let update = |captured: Captured<'_>| {
            // SAFETY: both handles are live, and it writes only its outputs.
            self.device.call(|api| unsafe {
                checked((api.executable_update)(self.executable, captured.graph, &mut 0, &mut 0))
            })
        };
        Captured::new(&self.device, nodes).and_then(update).is_ok()
    }

    unsafe fn launch(&self, queue: &dyn Queue) -> Result<()> {
        let stream = ours::<GpuQueue>(queue)?.stream;
        // SAFETY: both handles are live, and the caller vouches for the work.
        self.device
            .submit(|api| checked(unsafe { (api.executable_launch)(self.executable, stream) }))
    }
}

impl Drop for GpuGraph {
    fn drop(&mut self) {
        // SAFETY: this is the handle's last use.
        let _ =
            self.device.call(|api| checked(unsafe { (api.executable_destroy)(self.executable) }));
    }
}

impl<'a> Captured<'a> {
    fn new(device: &'a Arc<Device>, nodes: &[Node<'_>]) -> Result<Self> {
        device.submit(|_| Ok(Self::capture(device, nodes)))?
    }

    fn capture(device: &'a Arc<Device>, nodes: &[Node<'_>]) -> Result<Self> {
        let queue = GpuQueue::new(device, false, 0)?;
        device.call(|api| {
            // SAFETY: the stream is live, and nobody else has it.
            checked(unsafe { (api.begin_capture)(queue.stream, CAPTURE_RELAXED) })
        })?;
        let added = add_all(device, &queue, nodes);
        // SAFETY: as above, and it writes only its output.
        let graph =
            device.call(|api| output(|it| unsafe { (api.end_capture)(queue.stream, it) }))?;
        let captured = Self { device, graph };
        added.map(|()| captured)
    }
}

impl Drop for Captured<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the handle's last use.
        let _ = self.device.call(|api| checked(unsafe { (api.graph_destroy)(self.graph) }));
    }
}

fn add_all(device: &Device, queue: &GpuQueue, nodes: &[Node<'_>]) -> Result<()> {
    // The driver's nodes that each of ours ends in, and those that the stream would follow next.
    let (mut ends, mut next) = (Vec::<Vec<Handle>>::new(), Vec::new());
    for node in nodes {
        let mut after = Vec::from_iter(node.after.iter().flat_map(|&at| &ends[at]).copied());
        after.sort_unstable();
        after.dedup();
        if let Some(submit) = &node.submit {
            if after != next {
                // SAFETY: the stream is capturing, and these are nodes of its graph.
                device.call(|api| unsafe {
                    let (nodes, count) = (after.as_ptr(), after.len());
                    checked((api.capture_after)(queue.stream, nodes, count, SET_DEPENDENCIES))
                })?;
            }
            submit(queue)?;
            next = frontier(device, queue.stream)?;
            after.clone_from(&next);
        }
        ends.push(after);
    }
    Ok(())
}

/// The nodes that a capturing stream's next work will follow.
fn frontier(device: &Device, stream: Handle) -> Result<Vec<Handle>> {
    let (mut nodes, mut count) = (std::ptr::null(), 0);
    // SAFETY: it writes only its outputs, which describe a list that lasts until the stream's next call.
    device.call(|api| unsafe {
        checked((api.capture_info)(stream, &mut 0, &mut 0, null_mut(), &mut nodes, &mut count))?;
        Ok((0..count).map(|index| nodes.add(index).read()).collect())
    })
}
