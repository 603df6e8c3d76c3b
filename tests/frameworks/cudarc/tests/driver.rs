//! Run under `offramp exec`. The tests retain and release the primary context from their own threads.

use std::sync::Arc;

use cudarc::driver::sys::{CUevent_flags, CUgraphInstantiate_flags, CUresult, CUstreamCaptureMode};
use cudarc::driver::*;

const PTX: &str = include_str!("../../scale.ptx");

fn load(context: &Arc<CudaContext>) -> Result<CudaFunction, DriverError> {
    context.load_module(PTX.into())?.load_function("scale")
}

fn scale(
    stream: &Arc<CudaStream>,
    kernel: &CudaFunction,
    values: &mut CudaSlice<f32>,
    factor: f32,
) -> Result<(), DriverError> {
    let count = values.len() as u32;
    let mut launch = stream.launch_builder(kernel);
    launch.arg(values).arg(&factor).arg(&count);
    // SAFETY: the kernel touches only the first `count` values.
    unsafe { launch.launch(LaunchConfig::for_num_elems(count)) }.map(drop)
}

#[test]
fn streams_take_turns_with_a_buffer() -> Result<(), DriverError> {
    let context = CudaContext::new(0)?;
    let (kernel, first) = (load(&context)?, context.default_stream());
    let second = first.fork()?;
    let mut values = first.clone_htod(&Vec::from_iter((0..5000).map(|n| n as f32)))?;
    let start = first.record_event(Some(CUevent_flags::CU_EVENT_DEFAULT))?;
    scale(&first, &kernel, &mut values, 2.0)?;
    scale(&second, &kernel, &mut values, 3.0)?;
    let end = second.record_event(Some(CUevent_flags::CU_EVENT_DEFAULT))?;
    assert_eq!(first.clone_dtoh(&values)?, Vec::from_iter((0..5000).map(|n| 6.0 * n as f32)));
    assert!(start.elapsed_ms(&end)? > 0.0);
    Ok(())
}

#[test]
fn a_captured_graph_runs_again() -> Result<(), DriverError> {
    let context = CudaContext::new(0)?;
    // SAFETY: only one stream uses the buffer.
    unsafe { context.disable_event_tracking() };
    let (kernel, stream) = (load(&context)?, context.new_stream()?);
    let mut values = stream.clone_htod(&[1.0, 2.0])?;
    stream.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)?;
    scale(&stream, &kernel, &mut values, 10.0)?;
    let flags = CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH;
    let graph = stream.end_capture(flags)?.expect("a graph was captured");
    graph.launch()?;
    graph.launch()?;
    assert_eq!(stream.clone_dtoh(&values)?, [100.0, 200.0]);
    Ok(())
}

#[test]
fn an_error_has_its_name() -> Result<(), DriverError> {
    let module = CudaContext::new(0)?.load_module(PTX.into())?;
    let error = module.load_function("absent").expect_err("there is no such kernel");
    assert_eq!(
        (error.0, error.error_name()?),
        (CUresult::CUDA_ERROR_NOT_FOUND, c"CUDA_ERROR_NOT_FOUND")
    );
    Ok(())
}
