//! The AMD back end's host side, against a double of the HIP runtime.

use std::process::Command;

use crate::sandbox::{Expect, KERNEL, Sandbox};

const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs");

fn with_double() -> Sandbox {
    let sandbox = Sandbox::new();
    let flags = ["-shared", "-fPIC", "-D__HIP_PLATFORM_AMD__", "-o", "hip.so"];
    sandbox.command("g++").args(flags).arg(format!("{PROGRAMS}/hip_double.cpp")).succeeds();
    sandbox
}

/// A machine with these `gpus`, whatever it really has.
fn on(gpus: &str, sandbox: &Sandbox, mut command: Command) -> Command {
    command.env("OFFRAMP_AMD_DRIVER", sandbox.path("hip.so")).env("DOUBLE_GPUS", gpus);
    command.env("OFFRAMP_NVIDIA_DRIVER", sandbox.path("absent"));
    command
}

#[test]
fn a_program_is_compiled_for_its_gpu_once_and_launched() {
    let sandbox = with_double();
    sandbox.offramp("cc -o host").arg(format!("{PROGRAMS}/amd_host.cu")).succeeds();
    let run = |device: &str, path: &str| {
        let mut host =
            on("gfx1010:xnack- gfx1100 gfx1030", &sandbox, sandbox.command(sandbox.path("host")));
        let outcome = host.env("OFFRAMP_DEVICE", device).env("PATH", path).outcome();
        assert!(outcome.status.success(), "{outcome:#?}");
        assert!(outcome.stderr.contains("`counted` cannot run on an AMD GPU"), "{outcome:#?}");
        outcome.stdout
    };
    let expected = |device| {
        format!(
            "counted failed\ndevice {device}: plain<<<(1 2 3), (4 5 6), 16>>>(b, 2.5) sees 7\n\
             table 1 2 3\nrows xx.xx., cudaSuccess\n"
        )
    };
    let path = std::env::var("PATH").unwrap();
    assert_eq!(run("", &path), expected(1));
    assert_eq!(run("amd:2", &path), expected(2));
    // With no linker to be found, the code can only come from the cache.
    assert_eq!(run("amd:1", "/nonexistent"), expected(1));
}

#[test]
fn a_list_that_names_only_gpus_leaves_the_cpu_to_those_who_ask_for_it() {
    let sandbox = with_double();
    sandbox.write("a.cu", "int main() { return cudaFree(nullptr) != cudaSuccess; }");
    let run = |gpus| {
        let mut command = on(gpus, &sandbox, sandbox.offramp("run --device cpu a.cu"));
        command.env("HIP_VISIBLE_DEVICES", "3");
        command
    };
    run("gfx1100").succeeds();
    run("").fails_with(&["`HIP_VISIBLE_DEVICES=3` hides every device"]);
}

#[test]
fn what_cannot_be_used_is_explained() {
    let sandbox = with_double();
    let listed = on("gfx1100 gfx1010:xnack-", &sandbox, sandbox.offramp("devices")).succeeds();
    assert!(
        listed.contains("Double gfx0")
            && listed.contains("`gfx1010` is not a GPU that offramp knows"),
        "{listed}"
    );

    sandbox.write("a.cu", KERNEL);
    let run = |gpus, flags: &str| on(gpus, &sandbox, sandbox.offramp(&format!("run {flags} a.cu")));
    let outcome = run("gfx1010", "--device amd").outcome();
    assert!(outcome.stdout == "42" && outcome.stderr.contains("`gfx1010` is not"), "{outcome:#?}");
    run("", "--device amd --no-fallback").fails_with(&["no device"]);
    run("gfx1100", "--device amd:1 --no-fallback").fails_with(&["no device"]);
    let mut driverless = run("", "--device amd --no-fallback");
    driverless.env("OFFRAMP_AMD_DRIVER", sandbox.path("absent")).fails_with(&["no driver"]);
}

#[test]
fn atomics_know_the_hosts_memory_wherever_it_is_mapped() {
    let sandbox = with_double();
    sandbox.write(
        "a.cu",
        r#"extern "C" __global__ void bump(int *number) { atomicMax(number, 1); }
        int main() {
          int *own, *managed, *mapped, registered;
          cudaDeviceProp device;
          cudaMalloc(&own, 4);
          bump<<<1, 1>>>(own);
          cudaMallocManaged(&managed, 4);
          bump<<<1, 1>>>(managed);
          cudaHostRegister(&registered, 4, 0);
          cudaHostGetDevicePointer(&mapped, &registered, 0);
          bump<<<1, 1>>>(mapped);
          cudaHostUnregister(&registered);
          cudaGetDeviceProperties(&device, 0);
          printf("%d %x %c %d", mapped != &registered, device.pciBusID, device.uuid.bytes[0], device.memoryBusWidth);
          return cudaGetLastError();
        }"#,
    );
    let printed = on("gfx1100", &sandbox, sandbox.offramp("run --device amd a.cu")).succeeds();
    assert_eq!(printed, "own remote remote 1 2d u 384");
}
