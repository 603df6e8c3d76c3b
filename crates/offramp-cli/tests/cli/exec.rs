//! Under `offramp exec`, a project builds with its own files.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use crate::sandbox::{Expect, Sandbox, files};

const SIMULATED: &str = "100 101 49 cudaSuccess";

fn with_project(sandbox: Sandbox) -> Sandbox {
    for file in files(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/project").as_ref()) {
        sandbox.write(file.file_name().unwrap(), fs::read(&file).unwrap());
    }
    sandbox
}

/// The tests themselves may be running under Make.
fn fresh(mut command: Command) -> Command {
    command.env_remove("MAKEFLAGS").env_remove("MAKELEVEL");
    command
}

#[test]
fn make_builds_programs_that_need_no_wrapper_and_knows_their_headers() {
    let sandbox = with_project(Sandbox::new());
    fresh(sandbox.offramp("exec -- make simulate devices")).succeeds();
    assert_eq!(sandbox.command("./simulate").succeeds(), SIMULATED);
    assert_eq!(sandbox.command("./devices").succeeds(), "1");

    let plan = |flags| fresh(sandbox.offramp(&format!("exec -- make -n {flags}"))).succeeds();
    assert!(!plan("").contains("-dc"));
    assert!(plan("-W forces.h").contains("-dc bodies.cu"));
}

#[test]
fn cmake_finds_the_toolkit_and_then_builds_with_no_wrapper() {
    let sandbox = with_project(Sandbox::new());
    let found = fresh(sandbox.offramp("exec -- cmake -S . -B build")).succeeds();
    assert!(found.contains("The CUDA compiler identification is NVIDIA 12.0"), "{found}");
    let mut build = fresh(sandbox.command("cmake"));
    assert!(build.args(["--build", "build"]).succeeds().contains("Linking CUDA device code"));
    assert_eq!(sandbox.command("build/simulate").succeeds(), SIMULATED);
    assert_eq!(sandbox.command("build/devices").succeeds(), "1");
}

#[test]
fn mpi_ranks_share_a_cache_and_keep_to_their_cores() {
    let sandbox = with_project(Sandbox::with_own_cache());
    sandbox.offramp("exec -- nvcc -ccbin mpicxx ranks.cu -o ranks").succeeds();
    let run = || {
        let on_this_machine = "--allow-run-as-root --mca plm isolated --mca btl self,vader \
                               --mca btl_vader_single_copy_mechanism none";
        let ranks = "--oversubscribe --bind-to core:overload-allowed -np 3 ./ranks";
        let mut command = sandbox.command("mpirun");
        let outcome = command.args([on_this_machine, ranks].join(" ").split(' ')).outcome();
        assert_eq!(outcome.stdout, "sum 75491328, strays 0, oversized 0", "{outcome:#?}");
        let entries = files(&sandbox.path("cache")).into_iter();
        let mut entries: Vec<_> =
            entries.map(|file| (file.metadata().unwrap().ino(), file)).collect();
        entries.sort();
        entries
    };
    let before = files(&sandbox.path("cache")).len();
    let first = run();
    assert!(first.len() > before);
    assert_eq!(run(), first, "a kernel was compiled again");
}

#[test]
fn hipcc_takes_cxx_for_hip_and_passes_unknown_flags_on() {
    let sandbox = Sandbox::new();
    let checks =
        "#if !defined __HIPCC__ || !defined __HIP__ || defined __NVCC__ || !defined __OPTIMIZE__ \\
                      || defined __CUDA_ARCH__ || defined __gfx90a__ != defined __HIP_DEVICE_COMPILE__
                  #error not HIP
                  #endif";
    let program = r#"
        #include <hip/hip_runtime.h>
        __managed__ int value;
        __global__ void answer(int given) { value = given; }
        int main() {
          hipLaunchKernelGGL(answer, 1, 1, 0, 0, 42);
          if (hipDeviceSynchronize() == hipSuccess) printf("%d", value);
        }"#;
    sandbox.write("a.cpp", [checks, program].concat());
    let flags = "--offload-arch=gfx90a -Wall -Werror -fPIC -munsafe-fp-atomics -fgpu-rdc";
    sandbox.offramp(&format!("exec -- hipcc {flags} -c a.cpp")).succeeds();
    sandbox.offramp("exec -- g++ a.o -lamdhip64").succeeds();
    assert_eq!(sandbox.command("./a.out").succeeds(), "42");
    assert!(sandbox.offramp("exec -- hipcc --version").succeeds().contains("HIP version: "));
}

#[test]
fn the_command_gets_the_settings_and_gives_the_status() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.offramp("exec --device cpu -- sh -c");
    let outcome = command.arg("echo $OFFRAMP_DEVICE; exit 7").outcome();
    assert_eq!((outcome.stdout.as_str(), outcome.status.code()), ("cpu\n", Some(7)));
    sandbox.offramp("exec").fails_with(&["COMMAND"]);
    sandbox.offramp("exec -- no-such-program").fails_with(&["cannot run no-such-program"]);
    sandbox.offramp("exec --device amd:99 --no-fallback -- true").fails_with(&["amd:99"]);
}
