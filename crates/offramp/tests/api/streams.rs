//! Streams, events, queued transfers and graphs, through the safe interface.

use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use offramp::{ErrorKind, Shape, Stream};

use crate::{assert_error, device, kernel, launch};

/// Holds the stream until the result is dropped.
fn hold(stream: &Stream) -> Sender<()> {
    let (gate, opened) = channel();
    stream.call(move || _ = opened.recv()).unwrap();
    gate
}

#[test]
fn a_non_blocking_stream_waits_only_for_its_events() {
    let (device, other_device) = (device(), device());
    let free = device.create_non_blocking_stream().unwrap();
    let start = free.record().unwrap();
    let gate = hold(device.default_stream());
    device.zeroed::<u8>(1 << 20).unwrap();
    free.call(|| ()).and_then(|()| free.synchronize()).unwrap();

    let held = device.default_stream().record().unwrap();
    for stream in [&free, other_device.default_stream()] {
        stream.wait(&held).unwrap();
        assert_eq!((stream.is_idle(), held.is_complete()), (Ok(false), Ok(false)));
    }
    drop(gate);
    other_device.synchronize().unwrap();
    assert_eq!(held.is_complete(), Ok(true));
    assert!(held.duration_since(&start).unwrap() > Duration::ZERO);
    assert_eq!(start.duration_since(&held), Ok(Duration::ZERO));
    let foreign = other_device.default_stream().record().unwrap();
    assert_error(foreign.duration_since(&held), ErrorKind::InvalidValue, "another device");
}

#[test]
fn transfers_of_a_buffer_keep_their_order_across_streams() {
    let device = device();
    let [one, other] = [(); 2].map(|()| device.create_non_blocking_stream().unwrap());
    let [mut first, mut second] = [(); 2].map(|()| device.zeroed::<[u8; 3]>(5).unwrap());
    let gate = hold(&one);
    one.write(&mut first, &[[1, 2, 3]; 5]).unwrap();
    other.copy(&mut second, &first).unwrap();
    device.default_stream().fill(&mut first, [4, 5, 6]).unwrap();
    assert_eq!((other.is_idle(), device.default_stream().is_idle()), (Ok(false), Ok(false)));
    drop(gate);
    assert_eq!([first.to_vec(), second.to_vec()], [Ok(vec![[4, 5, 6]; 5]), Ok(vec![[1, 2, 3]; 5])]);

    let short = device.zeroed(4).unwrap();
    assert_error(one.copy(&mut first, &short), ErrorKind::InvalidValue, "length");
    let foreign = crate::device().default_stream().fill(&mut first, [0; 3]);
    assert_error(foreign, ErrorKind::InvalidValue, "another device");
}

#[test]
fn a_host_function_cannot_wait_for_itself() {
    let (device, (sender, results)) = (device(), channel());
    let (inside, buffer) = (device.clone(), std::sync::Arc::new(device.zeroed::<u8>(1).unwrap()));
    let kept = buffer.clone();
    let function = move || sender.send([inside.synchronize(), kept.read(&mut [0])]).unwrap();
    device.default_stream().call(function).unwrap();
    buffer.to_vec().unwrap();
    for result in results.recv().unwrap() {
        assert_error(result, ErrorKind::NotPermitted, "host function");
    }
}

#[test]
fn a_graph_runs_only_when_launched_and_keeps_its_kernels() {
    let device = device();
    let number = device.zeroed::<u64>(1).unwrap();
    let graph = device.capture(|stream| {
        let append = kernel(&device, "append");
        (1..3).try_for_each(|digit| launch(stream, &append, Shape::new(1, 1), &[&number, &digit]))
    });
    let graph = graph.unwrap();
    assert_eq!(number.to_vec().unwrap(), [0]);
    let streams = [(); 2].map(|()| device.create_non_blocking_stream().unwrap());
    let gate = hold(&streams[0]);
    for stream in &streams {
        // SAFETY: the buffer exists, and launches of one graph do not overlap.
        unsafe { stream.launch_graph(&graph) }.unwrap();
    }
    assert_eq!(streams[1].is_idle(), Ok(false));
    drop((gate, graph));
    streams[1].synchronize().unwrap();
    assert_eq!(number.to_vec().unwrap(), [1212]);
}

#[test]
fn a_capture_that_misses_work_fails() {
    let device = device();
    let mut buffer = device.zeroed::<u8>(1).unwrap();
    let spoiled = device.capture(|stream| {
        assert_error(stream.write(&mut buffer, &[1]), ErrorKind::NotPermitted, "during a capture");
        Ok(())
    });
    assert_error(spoiled, ErrorKind::NotPermitted, "spoiled");
    assert_eq!((buffer.to_vec(), device.synchronize()), (Ok(vec![0]), Ok(())));
}
