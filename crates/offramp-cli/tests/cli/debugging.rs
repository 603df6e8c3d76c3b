//! Kernels built with `-G`, in gdb and for perf.

use std::fs;
use std::process::Stdio;

use crate::sandbox::{Expect, Outcome, Sandbox};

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

/// Runs `./debug` to its end.
fn gdb(sandbox: &Sandbox, script: &[&str]) -> Outcome {
    let mut gdb = sandbox.command("gdb");
    gdb.args(["-nx", "-batch", "-ex", "set breakpoint pending on"]);
    gdb.args(script.iter().flat_map(|line| ["-ex", line])).arg("./debug");
    let outcome = gdb.envs([("OFFRAMP_DEVICE", "cpu"), ("LC_ALL", "C.UTF-8")]).outcome();
    let process =
        outcome.stdout.split_once("(process ").and_then(|(_, rest)| rest.split(')').next());
    take_map(process.and_then(|it| it.parse().ok()).unwrap_or_else(|| panic!("{outcome:#?}")));
    outcome
}

#[test]
fn gdb_steps_through_one_thread_and_prints_its_variables() {
    let (sandbox, source) = (Sandbox::new(), include_str!("../programs/variables.cu"));
    sandbox.write("a.cu", source);
    sandbox.offramp("cc -g -G a.cu -o debug").succeeds();
    let stop = |name: &str| {
        let line = 1 + source.lines().position(|it| it.ends_with(&format!("// {name}"))).unwrap();
        format!("tbreak a.cu:{line} if blockIdx.x == 1 && threadIdx.x == 1 && threadIdx.y == 1")
    };
    let session = [
        (&*stop("barrier"), ""),
        ("run", "__syncthreads();  // barrier"),
        ("print blockIdx", "= {x = 1, y = 0, z = 0}"),
        ("print blockDim", "= {x = 4, y = 2, z = 1}"),
        ("print gridDim.x", "= 2\n"),
        ("print node", "tag = 3}, weights = {0.5, 1.5}, next = 0x0, small = 6}"),
        ("print mode", "fast\n"),
        ("whatis count", "= Count\n"),
        ("print factor", "= 2.5\n"),
        ("print none", "= (int *) 0x0\n"),
        ("next", "int sum = twice(index);"),
        ("print index", "= 5\n"),
        ("print tile", "= {{10, 11, 12, 13}, {14, 15, 16, 17}}"),
        ("print row[3]", "= 17\n"),
        ("print extra[7]", "= 17.5\n"),
        ("step", "// callee"),
        ("print value", ": 5\n"),
        ("next", "return result;"),
        ("print result", "= 10\n"),
        ("up", "in fill (out=0x"),
        (&stop("first"), ""),
        ("continue", "// first"),
        ("whatis i", "= int\n"),
        ("set var sum = 1000", ""),
        (&stop("second"), ""),
        ("continue", "// second"),
        ("print i / 2", "= 3.5\n"),
        (&stop("inlined"), ""),
        ("continue", "// inlined"),
        ("print número", "= 7\n"),
        (&stop("end"), ""),
        ("continue", "// end"),
        ("print out[13]", "= 1022\n"),
        ("continue", "results 1022 36\n"),
    ];
    let outcome = gdb(&sandbox, &session.map(|(command, _)| command));
    session.iter().fold(&*outcome.stdout, |rest, (command, answer)| {
        rest.split_once(answer).unwrap_or_else(|| panic!("{command}: {outcome:#?}")).1
    });
}

#[test]
fn code_for_a_debugger_can_be_relocatable_checked_or_counted() {
    let sandbox = Sandbox::new();
    sandbox.write("a.cu", include_str!("../programs/variables.cu"));
    for flags in ["-rdc=true", "--check", "-g -O2 -Xcompiler --coverage"] {
        let outcome = sandbox.offramp(&format!("run {flags} -G a.cu")).outcome();
        assert!(outcome.status.success() && outcome.stdout == "results 32 36\n", "{outcome:#?}");
    }
}

#[test]
fn gdb_stops_at_a_line_of_a_kernel_and_perf_is_told_its_name() {
    let sandbox = Sandbox::new();
    sandbox.write("a.cu", SOURCE);
    sandbox.offramp("cc -G a.cu -o debug").succeeds();
    sandbox.offramp("cc a.cu -o plain").succeeds();
    let script = [
        "break a.cu:5",
        "break a.cu:6 if threadIdx.x == 3 && threadIdx.y == 2 && blockIdx.x == 1",
        "run",
        "print threadIdx",
        "continue",
    ];
    let outcome = gdb(&sandbox, &script);
    for words in
        ["fill (out=0x", "6\t  out[index] = twice(index);", "{x = 3, y = 2, z = 0}", "last 126"]
    {
        assert!(outcome.stdout.contains(words), "{words}: {outcome:#?}");
    }

    let names_kernel = |map: Option<String>| map.is_some_and(|map| map.contains(" fill(int*)\n"));
    assert!(names_kernel(perf_map(&sandbox, "debug", &[])));
    assert!(names_kernel(perf_map(&sandbox, "plain", &[("PERF_BUILDID_DIR", "set by perf")])));
    assert_eq!(perf_map(&sandbox, "plain", &[]), None);
}
