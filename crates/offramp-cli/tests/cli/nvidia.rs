//! Finding NVIDIA's devices, with a copy of offramp's library for a driver.

use std::process::Command;

use crate::sandbox::{Expect, KERNEL, Sandbox};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Gives commands that have the stand-in for a driver, and name no device.
fn with_driver(sandbox: &Sandbox) -> impl Fn(&str) -> Command {
    let mut script = sandbox.command(format!("{ROOT}/scripts/stand-in-driver.sh"));
    let driver = script.args([env!("CARGO_BIN_EXE_offramp"), "driver"]).succeeds();
    move |arguments| {
        let mut command = sandbox.offramp(arguments);
        command.env("OFFRAMP_NVIDIA_DRIVER", driver.trim_end()).env_remove("OFFRAMP_DEVICE");
        command
    }
}

#[test]
fn a_program_sees_every_gpu_by_default() {
    let sandbox = Sandbox::new();
    let offramp = with_driver(&sandbox);
    let listed = offramp("devices").env("OFFRAMP_CPU_DEVICES", "2").succeeds();
    assert!(listed.starts_with("nvidia:0 ") && listed.contains("\nnvidia:1 "), "{listed}");
    let mut command = offramp(&format!("run {ROOT}/tests/cases/runtime/two_devices.cu"));
    command.env("OFFRAMP_CPU_DEVICES", "2").succeeds();

    // Only the CPU device can share the host's address space.
    sandbox.write("a.cu", "int main() { int *p; cudaMalloc(&p, 4); *(volatile int *)p = 1; }");
    let unified = |arguments| {
        let mut command = offramp(arguments);
        command.env("OFFRAMP_DISCRETE_MEMORY", "0");
        command
    };
    unified("run --device cpu a.cu").succeeds();
    assert!(!unified("run a.cu").outcome().status.success());
}

#[test]
fn each_reason_for_a_missing_gpu_is_told() {
    let sandbox = Sandbox::new();
    let offramp = with_driver(&sandbox);
    sandbox.write("a.cu", KERNEL);
    sandbox.write("empty.c", "int unused;");
    sandbox.command("cc").args(["-shared", "empty.c", "-o", "empty.so"]).succeeds();
    for (variable, value, reason) in [
        ("OFFRAMP_NVIDIA_DRIVER", "nowhere.so", "no driver"),
        ("OFFRAMP_NVIDIA_DRIVER", "empty.so", "the driver is too old"),
        ("OFFRAMP_COMPUTE_CAPABILITY", "6.1", "the device is too old"),
        ("OFFRAMP_DEVICE", "nvidia:1", "no device"),
    ] {
        let run = |arguments| {
            let mut command = offramp(arguments);
            command.env("OFFRAMP_DEVICE", "nvidia").env(variable, value);
            command
        };
        run("run --no-fallback a.cu").fails_with(&[reason]);
        let outcome = run("run a.cu").outcome();
        assert!(outcome.stdout == "42" && outcome.stderr.contains(reason), "{outcome:#?}");
    }
}

#[test]
fn a_list_of_visible_devices_applies_once() {
    let sandbox = Sandbox::new();
    let offramp = with_driver(&sandbox);
    sandbox.write(
        "a.cu",
        r#"int main() {
          cudaDeviceProp device;
          for (int i = 0; !cudaGetDeviceProperties(&device, i); i++) printf("%d", device.pciBusID);
        }"#,
    );
    let (cuda, hip) = ("CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES");
    let run = |flags: &str, variables: &[&str], list| {
        let mut command = offramp(&format!("run {flags} a.cu"));
        command.env("OFFRAMP_CPU_DEVICES", "3").envs(variables.iter().map(|name| (name, list)));
        command.outcome()
    };
    for variables in [&[cuda][..], &[hip], &[cuda, hip]] {
        for flags in ["", "--device cpu"] {
            assert_eq!(run(flags, variables, "2,1").stdout, "21", "{flags} {variables:?}");
        }
        let outcome = run("", variables, "");
        assert!(
            outcome.stdout.is_empty() && outcome.stderr.contains("hides every"),
            "{outcome:#?}"
        );
    }
    let outcome = run("--device nvidia:0 --no-fallback", &[hip], "2");
    assert!(!outcome.status.success() && outcome.stderr.contains("hides it"), "{outcome:#?}");
}

#[test]
fn no_fallback_asks_for_a_gpu_if_no_device_is_named() {
    let sandbox = Sandbox::new();
    let offramp = with_driver(&sandbox);
    sandbox.write("a.cu", "int main() { return cudaFree(nullptr) != cudaSuccess; }");
    offramp("run --no-fallback a.cu").succeeds();
    offramp("run --no-fallback --check a.cu").fails_with(&["only on the CPU"]);

    let driverless = |arguments| {
        let mut command = offramp(arguments);
        command.env("OFFRAMP_NVIDIA_DRIVER", "nowhere.so").env("OFFRAMP_AMD_DRIVER", "nowhere.so");
        command
    };
    let reasons = ["no GPU", "nvidia: no driver", "amd: no driver"];
    driverless("exec --no-fallback -- true").fails_with(&reasons);
    driverless("run a.cu").env("OFFRAMP_NO_FALLBACK", "1").fails_with(&reasons);
    driverless("run a.cu").succeeds();
}

#[test]
fn a_second_gpu_is_refused_the_managed_variables_of_the_first() {
    let sandbox = Sandbox::new();
    let offramp = with_driver(&sandbox);
    sandbox.write(
        "a.cu",
        r#"__managed__ int total;
        __device__ __noinline__ void bump() { total++; }
        __global__ void add() { bump(); }
        __global__ void other() {}
        int main() {
          for (int device = 0; device < 2; device++) {
            cudaSetDevice(device);
            other<<<1, 1>>>();
            printf("%d ", cudaDeviceSynchronize());
            add<<<1, 1>>>();
            printf("%d ", cudaDeviceSynchronize());
          }
          int copy;
          printf("%d %d", cudaMemcpyFromSymbol(&copy, total, 4), total);
        }"#,
    );
    let outcome = offramp("run a.cu").env("OFFRAMP_CPU_DEVICES", "2").outcome();
    assert_eq!(outcome.stdout, "0 0 0 801 801 1", "{outcome:#?}");
    assert!(outcome.stderr.contains("`total` is another GPU's"), "{outcome:#?}");
}

#[test]
fn a_library_of_nvidias_that_is_absent_is_named() {
    let sandbox = Sandbox::new();
    let offramp = with_driver(&sandbox);
    sandbox.write(
        "a.cu",
        "#include <cublas_v2.h>\nint main() { cublasHandle_t it; return cublasCreate(&it); }",
    );
    let run = |folder| {
        let mut command = offramp("run a.cu -lcublas");
        command.env("OFFRAMP_NVIDIA_LIBRARIES", sandbox.path(folder));
        command
    };
    run("driver").succeeds();
    let outcome = run("nowhere").outcome();
    assert_eq!(outcome.status.code(), Some(15), "CUBLAS_STATUS_NOT_SUPPORTED: {outcome:#?}");
    let causes = ["`cublasCreate`", "needs NVIDIA's cuBLAS", "libcublas.so.12"];
    assert!(causes.iter().all(|cause| outcome.stderr.contains(cause)), "{outcome:#?}");
}
