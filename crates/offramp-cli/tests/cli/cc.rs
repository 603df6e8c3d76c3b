//! `offramp cc` stands in for nvcc.

use std::fs;

use crate::sandbox::{Expect, KERNEL, PRINT_VALUE, Sandbox, files};

const LIBRARY: &str = r#"
__managed__ int total;
static __global__ void add(int amount) { total += amount; }
extern "C" int NAME(int amount) {
  add<<<1, 1>>>(amount);
  cudaDeviceSynchronize();
  return total;
}
"#;

#[test]
fn a_built_program_needs_no_variables_and_outlives_the_cache_and_the_command() {
    let sandbox = Sandbox::new();
    sandbox.write("a.cu", KERNEL);
    sandbox.command("cp").args([env!("CARGO_BIN_EXE_offramp"), "offramp"]).succeeds();
    // The cache and the data in one folder: `cache clear` must tell them apart.
    let folders = ["XDG_CACHE_HOME", "XDG_DATA_HOME"].map(|name| (name, sandbox.path("both")));
    for arguments in [["cc", "a.cu"], ["cache", "clear"]] {
        sandbox.command("./offramp").args(arguments).envs(folders.clone()).succeeds();
    }
    fs::remove_file(sandbox.path("offramp")).unwrap();
    assert_eq!(sandbox.command("./a.out").env_clear().succeeds(), "42");

    let loaded = sandbox.command("ldd").arg("a.out").succeeds();
    assert!(loaded.contains("libofframp.so") && !loaded.contains("LLVM"), "{loaded}");
}

#[test]
fn sources_objects_archives_and_shared_libraries_mix() {
    let sandbox = Sandbox::new();
    sandbox.write("library.cu", LIBRARY);
    sandbox.write("src/third.txt", LIBRARY);
    sandbox.write(
        "plain.c",
        "#include <cuda_runtime.h>\nint plain(void) { int class = cudaFree(0); return class; }",
    );
    sandbox.write(
        "main.cpp",
        r#"#include <iostream>
           extern "C" int archived(int), shared(int), third(int), plain();
           int main() { std::cout << archived(1) << shared(2) << third(3) << archived(4) << plain(); }"#,
    );
    sandbox.offramp("cc -c -DNAME=archived library.cu -O2").succeeds();
    let object = fs::read(sandbox.path("library.o")).unwrap();
    assert!(String::from_utf8_lossy(&object).contains(".attribute(.managed)"));
    sandbox.command("ar").args(["rcs", "libarchived.a", "library.o"]).succeeds();
    sandbox.offramp("cc --shared -D NAME=shared library.cu -o libshared.so").succeeds();
    sandbox.offramp("cc -x cu -c --define-macro=NAME=third src/third.txt").succeeds();
    let link = "cc -std=c++20 main.cpp plain.c third.o libarchived.a -L. -lshared -lcudart -lcuda \
                -Xlinker -rpath,$ORIGIN -Xcompiler -Wall,-pthread -arch=sm_35 -o program";
    sandbox.offramp(link).succeeds();
    assert_eq!(sandbox.command("./program").succeeds(), "12350");
}

#[test]
fn device_flags_reach_the_ptx() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.cu",
        "__device__ float f(float* p) { return p[0] * p[1] + p[2]; }
         __global__ void k(float* p) { p[0] = f(p) / p[3] + sqrtf(p[4]); }",
    );
    for (flags, present, absent) in [
        ("", &["fma.rn.f32", "div.rn.f32", "sqrt.rn", "sm_70"][..], &["call", ".ftz", ".loc"][..]),
        ("--fmad=false -lineinfo -arch sm_86", &["mul.rn.f32", ".loc", "sm_86"], &["fma."]),
        ("--use_fast_math", &["fma.rn.ftz.f32", "sqrt.approx"], &["div.rn", "sqrt.rn"]),
    ] {
        sandbox.offramp(&format!("cc -ptx a.cu {flags}")).succeeds();
        let ptx = sandbox.read("a.ptx");
        assert!(present.iter().all(|text| ptx.contains(text)), "{flags}:\n{ptx}");
        assert!(!absent.iter().any(|text| ptx.contains(text)), "{flags}:\n{ptx}");
    }
}

#[test]
fn repeated_flags_precompile_the_runtime_header_to_no_other_effect() {
    let sandbox = Sandbox::with_own_cache();
    sandbox.write("a.cu", "__global__ void k(float* p) { *p = erff(*p) * VALUE; }");
    let compile = |value| {
        sandbox.write("value.h", format!("#define VALUE {value}"));
        let outcome = sandbox.offramp("cc -v -ptx a.cu -include value.h -o -").outcome();
        assert!(outcome.status.success(), "{outcome:#?}");
        let steps = ["-emit-pch", "-include-pch"].map(|flag| outcome.stderr.contains(flag));
        (outcome.stdout, steps, outcome.stderr.lines().count())
    };
    let (plain, steps, _) = compile(3);
    assert_eq!(steps, [false, false]);
    assert_eq!(compile(3), (plain.clone(), [true, true], 2));
    assert_eq!(compile(3), (plain.clone(), [false, true], 1));
    assert_ne!(compile(5).0, plain);
}

#[test]
fn preprocessor_flags_apply_in_order() {
    let sandbox = Sandbox::new();
    sandbox.write("a.c", PRINT_VALUE);
    sandbox.write("system/value.h", "#define VALUE (A + B)");
    sandbox.write("first.h", "#define B 20");
    let line = "run a.c -isystem system -include first.h -DA=1 -UA -DA=3";
    assert_eq!(sandbox.offramp(line).succeeds(), "23");
}

#[test]
fn warnings_are_shown_once_unless_silenced() {
    let sandbox = Sandbox::new();
    sandbox.write("a.cu", "#warning mind the gap\n");
    let outcome = sandbox.offramp("cc -c a.cu").outcome();
    assert!(outcome.status.success());
    assert_eq!(outcome.stderr.matches("warning: mind the gap").count(), 1, "{outcome:#?}");

    sandbox.write("b.c", "#warning mind the gap\nint main(void) {}");
    sandbox.offramp("cc -w b.c").succeeds();
    sandbox.offramp("run b.c").succeeds();
    assert!(sandbox.offramp("run b.c -Xcompiler -Wall").outcome().stderr.contains("mind the gap"));
    assert!(sandbox.offramp("cc -v -c b.c").outcome().stderr.contains(" -x c "));
}

#[test]
fn a_damaged_data_folder_is_mended_and_an_unusable_one_avoided() {
    let sandbox = Sandbox::new();
    sandbox.write("a.cu", KERNEL);
    sandbox.write("tmp/keep", "");
    // A colon cannot be part of a program's search path.
    let folders = [("XDG_DATA_HOME", sandbox.path("a:b")), ("TMPDIR", sandbox.path("tmp"))];
    sandbox.offramp("cc -c a.cu").envs(folders.clone()).succeeds();
    sandbox.offramp("cc a.o").envs(folders.clone()).succeeds();

    let unpacked = [files(&sandbox.path("tmp")), files(&sandbox.path("a:b"))].concat();
    assert!(unpacked.iter().any(|file| file.ends_with("libofframp.so")));
    for file in unpacked {
        fs::remove_file(&file).unwrap();
        fs::write(file, "damaged").unwrap();
    }
    assert_eq!(sandbox.offramp("run a.cu").envs(folders).succeeds(), "42");
}
