//! What NVIDIA's driver is asked, and how often, by the log of the strict stand-in.

use std::collections::BTreeMap;
use std::process::Command;

use crate::sandbox::{Expect, Outcome, Sandbox};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs");

/// Runs `command` on two GPUs.
fn logged(sandbox: &Sandbox, command: &mut Command) -> Outcome {
    let mut script = sandbox.command(format!("{ROOT}/scripts/strict-driver.sh"));
    let driver = script.args([env!("CARGO_BIN_EXE_offramp"), "driver"]).succeeds();
    command.env("OFFRAMP_NVIDIA_DRIVER", driver.trim_end()).env_remove("OFFRAMP_DEVICE");
    let outcome = command.env("STRICT_DRIVER", "log").env("OFFRAMP_CPU_DEVICES", "2").outcome();
    assert!(outcome.status.success() && !outcome.stderr.contains("offramp:"), "{outcome:#?}");
    outcome
}

fn run(source: &str) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write("a.cu", source);
    logged(&sandbox, &mut sandbox.offramp("run a.cu"))
}

/// The arguments of each call of a function, cut to 32 bits.
fn calls(outcome: &Outcome, function: &str) -> Vec<Vec<i32>> {
    let lines =
        outcome.stderr.lines().filter_map(|line| line.strip_prefix(function)?.strip_prefix(' '));
    let number = |text: &str| u64::from_str_radix(&text[2..], 16).unwrap() as i32;
    lines.map(|line| line.split(' ').map(number).collect()).collect()
}

/// One argument of each call.
fn column(outcome: &Outcome, function: &str, index: usize) -> Vec<i32> {
    calls(outcome, function).iter().map(|call| call[index]).collect()
}

#[test]
fn steady_work_takes_the_fewest_calls() {
    let sandbox = Sandbox::new();
    let outcome =
        logged(&sandbox, sandbox.offramp("run").arg(format!("{PROGRAMS}/driver_calls.cu")));
    assert_eq!(outcome.stdout, "26065 5060506 1020304\n");
    let mut seen = BTreeMap::new();
    for part in outcome.stderr.split("begin ").skip(1) {
        let mut lines = part.lines().take_while(|line| *line != "end");
        let name = lines.next().unwrap();
        seen.insert(name, Vec::from_iter(lines.map(|line| line.split(' ').next().unwrap())));
    }
    let (current, launch) = ("cuCtxGetCurrent", "cuLaunchKernel");
    let copy = [current, "cuMemcpyAsync", "cuStreamSynchronize"];
    let expected: [(_, &[_]); _] = [
        ("launch", &[current, launch]),
        ("launch on a stream", &[current, launch]),
        ("two launches in turn", &[current, launch, current, launch]),
        ("cooperative launch", &[current, "cuLaunchCooperativeKernel"]),
        ("record", &[current, "cuEventRecord"]),
        ("copy in", &copy),
        ("copy out", &copy),
        ("queued copy", &copy[..2]),
        ("copy of rows", &[current, "cuMemcpy3DAsync_v2"]),
        ("fill", &[current, "cuMemsetD8Async"]),
        ("fill with words", &[current, "cuMemsetD32Async"]),
        ("fill of rows", &[current, "cuMemsetD2D16Async"]),
        ("wait", &[current, "cuStreamSynchronize"]),
        ("graph", &[current, "cuGraphLaunch"]),
    ];
    for (name, each) in expected {
        assert_eq!(seen[name], each.repeat(10), "{name}");
    }
    // The graph keeps its branches, and is updated in place.
    let count = |function| seen["updated graph"].iter().filter(|&&it| it == function).count();
    assert_eq!(count("cuStreamUpdateCaptureDependencies"), 10 * 9);
    assert_eq!([count("cuGraphExecUpdate"), count("cuGraphInstantiateWithFlags")], [10, 0]);
}

#[test]
fn only_a_gpu_that_is_used_gets_a_context() {
    let outcome = run(r#"__global__ void nothing() {}
        int main() {
          int count, current, clusters;
          cudaDeviceProp device;
          cudaGetDeviceCount(&count);
          cudaGetDevice(&current);
          for (int i = 0; i < count; i++) cudaGetDeviceProperties(&device, i);
          cudaDeviceGetAttribute(&clusters, cudaDevAttrClusterLaunch, 0);
          printf("%d %d %d %d", count, device.memoryClockRate, device.memoryBusWidth, clusters);
          cudaSetDevice(1);
          nothing<<<1, 1>>>();
          return cudaDeviceSynchronize();
        }"#);
    assert_eq!(outcome.stdout, "2 2619000 5120 0");
    assert_eq!(column(&outcome, "cuDevicePrimaryCtxRetain", 1), [1]);
}

#[test]
fn hints_and_settings_reach_the_driver() {
    let outcome = run(r#"__global__ void touch(int *where) { *where = 7; }
        int main() {
          int *managed, *far, least, greatest, priority, can, seen;
          cudaStream_t stream;
          cudaEvent_t event;
          cudaFuncAttributes kernel;
          cudaSetDevice(1);
          cudaMalloc(&far, 4);
          cudaSetDevice(0);
          cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync | cudaDeviceMapHost);
          cudaDeviceSetCacheConfig(cudaFuncCachePreferL1);
          cudaDeviceGetStreamPriorityRange(&least, &greatest);
          cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -9);
          cudaStreamGetPriority(stream, &priority);
          cudaMallocManaged(&managed, 4096);
          cudaMemAdvise(managed, 4096, cudaMemAdviseSetPreferredLocation, 1);
          cudaMemPrefetchAsync(managed, 4096, 1, stream);
          cudaMemPrefetchAsync(managed, 4096, cudaCpuDeviceId, stream);
          cudaStreamAttachMemAsync(stream, managed);
          cudaFuncSetAttribute(touch, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536);
          cudaFuncSetAttribute(touch, cudaFuncAttributePreferredSharedMemoryCarveout, 50);
          cudaFuncSetCacheConfig(touch, cudaFuncCachePreferShared);
          cudaFuncGetAttributes(&kernel, touch);
          cudaDeviceCanAccessPeer(&can, 0, 1);
          cudaDeviceEnablePeerAccess(1, 0);
          touch<<<1, 1, 65536, stream>>>(far);
          cudaEventCreateWithFlags(&event, cudaEventBlockingSync);
          cudaEventRecord(event, stream);
          cudaEventSynchronize(event);
          cudaDeviceDisablePeerAccess(1);
          cudaMemcpy(&seen, far, 4, cudaMemcpyDefault);
          printf("%d %d %d %d %d %d", least, greatest, priority, kernel.numRegs, can, seen);
          return cudaGetLastError();
        }"#);
    assert_eq!(outcome.stdout, "0 -5 -5 24 1 7");
    let column = |function, index| column(&outcome, function, index);
    assert_eq!(column("cuDevicePrimaryCtxSetFlags_v2", 1), [4]);
    assert_eq!(column("cuCtxSetCacheConfig", 0), [2]);
    assert_eq!(column("cuStreamCreateWithPriority", 2), [-9]);
    assert_eq!(calls(&outcome, "cuMemAdvise")[0][1..], [4096, 3, 1]);
    assert_eq!(column("cuMemPrefetchAsync", 2), [1, -1]);
    assert_eq!(column("cuStreamAttachMemAsync", 3), [4]);
    assert_eq!(column("cuFuncSetAttribute", 1), [8, 9]);
    assert_eq!(column("cuFuncSetAttribute", 2), [65536, 50]);
    assert_eq!(column("cuFuncSetCacheConfig", 1), [1]);
    assert_eq!(column("cuEventCreate", 1)[0], 1);
    assert_eq!(column("cuCtxEnablePeerAccess", 1), [0]);
    assert_eq!(calls(&outcome, "cuCtxDisablePeerAccess").len(), 1);
}

#[test]
fn errors_are_the_drivers_own_and_a_late_destructor_hears_that_it_has_gone() {
    let outcome = run(r#"static struct Late {
          void *memory;
          ~Late() { printf("%s", cudaGetErrorName(cudaMemset(memory, 0, 4))); }
        } late;
        int main() {
          cudaMalloc(&late.memory, 4);
          printf("%s ", cudaGetErrorName(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20)));
        }"#);
    assert_eq!(outcome.stdout, "cudaErrorInvalidValue cudaErrorCudartUnloading");
}

#[test]
fn eager_loading_lets_a_second_file_release_a_running_kernel() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "first.cu",
        r#"void release(volatile int *, cudaStream_t);
        __global__ void await(volatile int *flags) {
          for (long long start = clock64(); !flags[0] && clock64() - start < 20000000000;) __nanosleep(1000);
          flags[1] = flags[0];
        }
        int main() {
          int *flags;
          cudaStream_t streams[2];
          for (auto &stream : streams) cudaStreamCreate(&stream);
          cudaMallocHost(&flags, 8);
          flags[0] = 0;
          await<<<1, 1, 0, streams[0]>>>(flags);
          release(flags, streams[1]);
          cudaDeviceSynchronize();
          printf("%d", flags[1]);
        }"#,
    );
    sandbox.write(
        "second.cu",
        "__global__ void set(volatile int *flag) { *flag = 1; }
        void release(volatile int *flag, cudaStream_t stream) { set<<<1, 1, 0, stream>>>(flag); }",
    );
    let mut command = sandbox.offramp("run first.cu second.cu");
    assert_eq!(logged(&sandbox, command.env("CUDA_MODULE_LOADING", "EAGER")).stdout, "1");
}

#[test]
fn a_program_with_the_address_sanitizer_can_open_the_driver() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.c",
        r#"#include <cuda_runtime_api.h>
        #include <stdio.h>
        int main(void) {
          void *memory;
          char byte = 0;
          cudaMalloc(&memory, 1);
          cudaMemset(memory, 42, 1);
          cudaMemcpy(&byte, memory, 1, cudaMemcpyDeviceToHost);
          return printf("%d", byte) < 0;
        }"#,
    );
    sandbox.offramp("exec -- gcc -fsanitize=address a.c -lcudart -o a").succeeds();
    let mut program = sandbox.command(sandbox.path("a"));
    let outcome = logged(&sandbox, program.env("ASAN_OPTIONS", "detect_leaks=0"));
    assert_eq!((&*outcome.stdout, calls(&outcome, "cuMemsetD8Async").len()), ("42", 1));
}
