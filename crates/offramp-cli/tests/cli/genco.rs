//! `cc --genco`. `tests/cases/amd.py` checks the code objects of whole programs.

use crate::sandbox::{Expect, KERNEL, Sandbox};

fn disassemble(sandbox: &Sandbox, file: &str) -> String {
    sandbox.command("llvm-objdump-22").args(["--disassemble", file]).succeeds()
}

#[test]
fn one_known_gpu_gets_a_code_object_and_any_other_number_an_image() {
    let sandbox = Sandbox::new();
    sandbox.write("a.cu", KERNEL);
    let genco = |flags: &str| sandbox.offramp(&format!("cc --genco a.cu {flags}"));
    for targets in ["", "--offload-arch=gfx1100,gfx1030"] {
        genco(&format!("{targets} -o module")).succeeds();
        let module = std::fs::read(sandbox.path("module")).unwrap();
        assert!(
            !module.starts_with(b"\x7fELF") && String::from_utf8_lossy(&module).contains(".entry")
        );
    }
    genco("--offload-arch=gfx90a:xnack-").succeeds();
    assert!(disassemble(&sandbox, "a.hsaco").contains("global_store_dword"));
    genco("--offload-arch=gfx1010").fails_with(&["`gfx1010` is not a GPU that offramp knows"]);
    genco("--offload-arch=gfx1100").succeeds();
    assert!(disassemble(&sandbox, "a.hsaco").contains("global_store_b32"));
}

#[test]
fn a_missing_linker_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("a.cu", KERNEL);
    let clang = offramp_toolchain::Clang::find().unwrap();
    let clang =
        sandbox.command("sh").args(["-c", "command -v \"$0\""]).arg(clang.path()).succeeds();
    let mut genco = sandbox.offramp("cc --genco --offload-arch=gfx1100 a.cu");
    genco.env("PATH", sandbox.path("")).env("OFFRAMP_CLANG", clang.trim());
    genco.fails_with(&["needs ld.lld 22", "lld-22"]);
}

#[test]
fn a_kernel_that_cannot_be_made_right_is_left_out_by_name() {
    let sandbox = Sandbox::new();
    let source = r#"
        __device__ int deep(int n) { __syncthreads(); return n < 2 ? n : deep(n - 1) ^ deep(n - 2) * 3; }
        extern "C" {
        __global__ void counted() { asm volatile("bar.sync 1, 64;"); }
        __global__ void recursive(int *n) { *n = deep(*n); }
        __global__ void roomy(int *n) { __shared__ volatile int all[20000]; all[*n] = 1; }
        __global__ void unknown() { asm volatile("frobnicate;"); }
        __global__ void plain(int *n) { *n = 1; }
        }"#;
    sandbox.write("a.cu", source);
    let outcome = sandbox.offramp("cc --genco --offload-arch=gfx1100 a.cu").outcome();
    assert!(outcome.status.success(), "{outcome:#?}");
    let code = disassemble(&sandbox, "a.hsaco");
    assert!(code.contains("<plain>:"));
    for (kernel, reason) in [
        ("counted", "has a thread count"),
        ("recursive", "waits for other threads"),
        ("roomy", "80000 bytes of shared memory"),
        ("unknown", "frobnicate"),
    ] {
        let explains = |line: &str| line.contains(kernel) && line.contains(reason);
        assert!(outcome.stderr.lines().any(explains), "{outcome:#?}");
        assert!(!code.contains(&format!("<{kernel}>:")));
    }
}

#[test]
fn host_calls_rounding_and_clocks_compile_for_each_generation() {
    let sandbox = Sandbox::new();
    let source = r#"
        #include <offramp/host_call.h>
        __device__ int target[2], *pointer = &target[1];
        __global__ void all(double *x) {
          printf("%lld %d", clock64(), offramp::call<int>(1, *pointer));
          free(*(void **)x);
          *(void **)x = malloc(threadIdx.x);
          x[1] = __dadd_ru(x[1], __dmul_rd(x[2], __fma_rz(x[3], __ddiv_ru(x[4], x[5]), __dsqrt_rd(x[6]))));
        }"#;
    sandbox.write("a.cu", source);
    for gpu in ["gfx1030", "gfx1100", "gfx1200"] {
        let outcome = sandbox.offramp(&format!("cc --genco --offload-arch={gpu} a.cu")).outcome();
        assert!(outcome.status.success() && outcome.stderr.lines().count() == 1, "{outcome:#?}");
        assert!(outcome.stderr.contains("works only where offramp's runtime loads the module"));
        let code = disassemble(&sandbox, "a.hsaco");
        let modes = ["s_round_mode 0x4", "s_round_mode 0x8", "s_round_mode 0xc"];
        for wanted in modes.into_iter().chain(["__offramp_solo_claim", "s_sleep", "s_trap"]) {
            assert!(code.contains(wanted), "{gpu} lacks {wanted}");
        }
    }
}
