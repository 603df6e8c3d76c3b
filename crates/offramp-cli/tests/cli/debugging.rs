//! Kernels built with `-G`, in gdb and for perf.

use std::fs;
use std::process::Stdio;

use crate::sandbox::{Expect, Sandbox};

const SOURCE: &str = r#"__device__ __noinline__ int twice(int value) { return 2 * value; }
__global__ void fill(int* out) {
  int index = threadIdx.y * blockDim.x + threadIdx.x;
  if (index == 1000)
    out[0] = -1;
  out[index] = twice(index);
}
int main() {
  int *device, host[64];
  cudaMalloc(&device, sizeof host);
  fill<<<2, dim3(8, 8)>>>(device);
  cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost);
  printf("last %d\n", host[63]);
}
"#;

/// What a run of the program leaves for perf.
fn perf_map(sandbox: &Sandbox, program: &str, variables: &[(&str, &str)]) -> Option<String> {
    let mut command = sandbox.command(sandbox.path(program));
    command.env_remove("PERF_BUILDID_DIR").envs(variables.iter().copied()).stdout(Stdio::null());
    let mut child = command.spawn().unwrap();
    assert!(child.wait().unwrap().success());
    take_map(child.id())
}

fn take_map(process: u32) -> Option<String> {
    let path = format!("/tmp/perf-{process}.map");
    fs::read_to_string(&path).ok().inspect(|_| fs::remove_file(&path).unwrap())
}

#[test]
fn gdb_stops_at_a_line_of_a_kernel_and_perf_is_told_its_name() {
    let sandbox = Sandbox::new();
    sandbox.write("a.cu", SOURCE);
    sandbox.offramp("cc -G a.cu -o debug").succeeds();
    sandbox.offramp("cc a.cu -o plain").succeeds();
    let script = [
        "set breakpoint pending on",
        "break a.cu:5",
        "break a.cu:6 if threadIdx.x == 3 && threadIdx.y == 2 && blockIdx.x == 1",
        "run",
        "print threadIdx",
        "continue",
    ];
    let mut gdb = sandbox.command("gdb");
    gdb.args(["-nx", "-batch"]).args(script.iter().flat_map(|line| ["-ex", line])).arg("./debug");
    let outcome = gdb.env("OFFRAMP_DEVICE", "cpu").outcome();
    let process =
        outcome.stdout.split_once("(process ").and_then(|(_, rest)| rest.split(')').next());
    take_map(process.and_then(|it| it.parse().ok()).unwrap_or_else(|| panic!("{outcome:#?}")));
    for words in
        ["fill () at ", "6\t  out[index] = twice(index);", "{x = 3, y = 2, z = 0}", "last 126"]
    {
        assert!(outcome.stdout.contains(words), "{words}: {outcome:#?}");
    }

    let names_kernel = |map: Option<String>| map.is_some_and(|map| map.contains(" fill(int*)\n"));
    assert!(names_kernel(perf_map(&sandbox, "debug", &[])));
    assert!(names_kernel(perf_map(&sandbox, "plain", &[("PERF_BUILDID_DIR", "set by perf")])));
    assert_eq!(perf_map(&sandbox, "plain", &[]), None);
}
