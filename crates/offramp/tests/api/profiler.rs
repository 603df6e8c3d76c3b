use std::time::Duration;

use offramp::profiler::Timing;
use offramp::sparse::Node;
use offramp::{ErrorKind, Shape};

use crate::{assert_error, device, kernel, launch};

const ONE: Shape = Shape::new(1, 1);
const APPEND: &str = "append(unsigned long long*, int)";

fn counts(timings: &[Timing]) -> Vec<(&str, u64)> {
    let mut counts = Vec::from_iter(timings.iter().map(|timing| (&*timing.name, timing.count)));
    counts.sort();
    counts
}

#[test]
fn records_cover_what_was_submitted_while_it_ran() {
    let device = device();
    let (append, fill) = (kernel(&device, "append"), kernel(&device, "fill<int>"));
    let (number, stream) = (device.zeroed::<u64>(100).unwrap(), device.default_stream());
    let profiler = device.profiler();
    launch(stream, &append, ONE, &[&number, &1]).unwrap();
    profiler.start();
    for kernel in [&append, &fill, &append] {
        launch(stream, kernel, ONE, &[&number, &2]).unwrap();
    }
    drop(device.upload(&[0u8; 200]).unwrap());
    profiler.stop();
    number.to_vec().unwrap();

    let (profile, fill) = (profiler.read(), "generic::fill<int>(int*, int)");
    assert_eq!(counts(&profile.kernels), [(APPEND, 2), (fill, 1)]);
    assert_eq!(counts(&profile.copies), [("host to device", 1)]);
    assert_eq!((profile.peak_bytes, profile.live_bytes), (1000, 800));
    let [first, second, third] = &profile.launches[..] else { panic!("{profile:?}") };
    assert_eq!([&first.name, &second.name, &third.name], [APPEND, fill, APPEND]);
    assert!(first.start + first.duration <= second.start);
    let sum = profile.kernels.iter().find(|timing| timing.name == APPEND).unwrap();
    let (a, b) = (first.duration, third.duration);
    assert_eq!((sum.total, sum.min, sum.max), (a + b, a.min(b), a.max(b)));

    profiler.clear();
    let profile = profiler.read();
    assert_eq!((profile.kernels, profile.launches, profile.peak_bytes), (vec![], vec![], 800));
}

#[test]
fn a_time_is_that_of_the_run_and_not_of_the_wait_for_it() {
    const WAIT: Duration = Duration::from_millis(30);
    let device = device();
    let (append, number) = (kernel(&device, "append"), device.zeroed::<u64>(1).unwrap());
    let (stream, other) = (device.default_stream(), device.create_stream().unwrap());
    let profiler = device.profiler();
    profiler.start();
    launch(stream, &append, ONE, &[&number, &1]).unwrap();
    other.call(|| std::thread::sleep(WAIT)).unwrap();
    launch(stream, &append, ONE, &[&number, &2]).unwrap();
    let launches = profiler.read().launches;
    assert!(launches[1].start >= launches[0].duration + WAIT, "{launches:?}");
}

#[test]
fn a_fault_loses_nothing_that_came_before() {
    let device = device();
    let (append, give_up) = (kernel(&device, "append"), kernel(&device, "give_up"));
    let (number, stream) = (device.zeroed::<u64>(1).unwrap(), device.default_stream());
    let (profiler, (open, gate)) = (device.profiler(), std::sync::mpsc::channel::<()>());
    profiler.start();
    stream.call(move || _ = gate.recv()).unwrap();
    launch(stream, &append, ONE, &[&number, &1]).unwrap();
    launch(stream, &give_up, ONE, &[]).unwrap();
    launch(stream, &append, ONE, &[&number, &2]).unwrap();
    drop(open);
    assert_eq!(
        counts(&profiler.read().kernels),
        [(APPEND, 1), (&*format!("{APPEND} (not timed)"), 1), ("give_up() (cut short)", 1)]
    );
    assert_error(device.synchronize(), ErrorKind::KernelFailed, "give_up");
}

#[test]
fn a_tree_is_reported_in_life_and_after_it_and_at_no_recorded_cost() {
    let device = device();
    let blocks = Node::pointer("blocks", [8], [Node::place::<f32>("mass")]);
    let (tree, profiler) = (device.create_tree("grid", [blocks]).unwrap(), device.profiler());
    let last_line = tree.report().unwrap().to_string().lines().last().unwrap().to_owned();
    profiler.start();
    let table = profiler.read().to_string();
    assert!(table.contains("Sparse fields\n") && table.contains(&last_line), "{table}");
    assert_eq!(profiler.read().copies, []);
    drop(tree);
    let profile = profiler.read();
    let table = profile.to_string();
    assert!(table.contains("when destroyed\n") && !table.contains("Sparse fields\n"), "{table}");
    // Destroying a tree always fetches its last failure.
    assert_eq!(profile.copies.iter().map(|copy| copy.count).sum::<u64>(), 1);
}

#[test]
fn the_trace_is_complete_once_the_device_is_closed() {
    let (device, folder) = (device(), tempfile::tempdir().unwrap());
    let (profiler, path) = (device.profiler(), folder.path().join("trace.json"));
    assert_error(profiler.trace_to(folder.path()), ErrorKind::System, "cannot write the trace");
    profiler.trace_to(&path).unwrap();
    assert_error(profiler.trace_to(&path), ErrorKind::NotPermitted, "already");
    profiler.start();
    drop((device.upload(&[0u8; 5]).unwrap(), device));

    let trace: serde_json::Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let last = trace["traceEvents"].as_array().unwrap().last().unwrap();
    assert!(last["name"] == "host to device" && last["args"]["bytes"] == 5, "{trace}");
    assert_eq!(profiler.read().peak_bytes, 5);
}
