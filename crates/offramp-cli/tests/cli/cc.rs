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
    assert_eq!(compile(3), (plain.clone(), [true, true], 3));
    assert_eq!(compile(3), (plain.clone(), [false, true], 2));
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
    let linked = sandbox.offramp("cc a.o").envs(folders.clone()).outcome();
    assert!(linked.status.success() && linked.stderr.contains("temporary folder"), "{linked:#?}");

    let unpacked = [files(&sandbox.path("tmp")), files(&sandbox.path("a:b"))].concat();
    assert!(unpacked.iter().any(|file| file.ends_with("libofframp.so")));
    for file in unpacked {
        fs::remove_file(&file).unwrap();
        fs::write(file, "damaged").unwrap();
    }
    assert_eq!(sandbox.offramp("run a.cu").envs(folders).succeeds(), "42");
}

#[test]
fn make_rules_list_the_headers_of_both_sides() {
    let sandbox = Sandbox::new();
    let source =
        "#ifdef __CUDA_ARCH__\n#include \"on device.h\"\n#else\n#include \"host.h\"\n#endif\n";
    sandbox.write("src/a.cu", source);
    sandbox.write("src/on device.h", "int device_only;");
    sandbox.write("src/host.h", "");
    let words = |rule: String| rule.replace(" \\\n ", "");

    let rule = words(sandbox.offramp("cc -MM src/a.cu").succeeds());
    assert_eq!(rule, "a.o: src/a.cu src/host.h src/on\\ device.h\n");
    sandbox.offramp("cc -M src/a.cu -MT $(OBJ)/a.o -o all.d").succeeds();
    let rule = sandbox.read("all.d");
    assert!(rule.starts_with("$(OBJ)/a.o:") && rule.contains("/stdio.h"), "{rule}");

    sandbox.write("c.c", "");
    sandbox.offramp("cc -MM -odir out src/a.cu c.c -o both.d").succeeds();
    let rules = "out/a.o: src/a.cu src/host.h src/on\\ device.h\nout/c.o: c.c\n";
    assert_eq!(words(sandbox.read("both.d")), rules);

    sandbox.offramp("cc -c -MMD -MP src/a.cu -o src/b.o").succeeds();
    let rule = "src/b.o: src/a.cu src/on\\ device.h src/host.h\nsrc/on\\ device.h:\nsrc/host.h:\n";
    assert_eq!(words(sandbox.read("src/b.d")), rule);
    assert!(sandbox.offramp("cc -E -c src/a.cu").succeeds().contains("int device_only;"));
}

#[test]
fn options_files_nest_and_a_change_in_one_is_seen() {
    let sandbox = Sandbox::new();
    sandbox.write("a.c", PRINT_VALUE);
    sandbox.write("outer", "a.c\r\n--options-file 'the inner'\r\n");
    for value in ["1", "2"] {
        sandbox.write("the inner", format!("\"-DVALUE=0 + {value}\""));
        assert_eq!(sandbox.offramp("run @outer").succeeds(), value);
    }
    sandbox.write("the inner", "@outer");
    sandbox.offramp("cc @outer").fails_with(&["includes itself"]);
    sandbox.write("the inner", "'-DA");
    sandbox.offramp("cc @outer").fails_with(&["quote in the inner"]);
    sandbox.offramp("cc -optf missing").fails_with(&["cannot read missing"]);
}

#[test]
fn libraries_link_in_any_order_and_linker_flags_keep_their_place() {
    let sandbox = Sandbox::new();
    sandbox.write("main.c", "int seen; int low(void); int main(void) { return low() + seen; }");
    sandbox.write("low.c", "int low(void) { return 4; }");
    sandbox.write(
        "side.c",
        "extern int seen; __attribute__((constructor)) void f(void) { seen = 1; }",
    );
    sandbox.offramp("cc -lib low.c -o liblow.a").succeeds();
    sandbox.offramp("cc -lib side.c -o libside.a").succeeds();
    let status = |line| sandbox.offramp(line).outcome().status.code();
    assert_eq!(status("run -L. -llow main.c libside.a"), Some(4));
    let whole =
        "run main.c -Xlinker --whole-archive libside.a -Xlinker --no-whole-archive liblow.a";
    assert_eq!(status(whole), Some(5));
}

#[test]
fn openmp_threads_launch_kernels_even_if_gccs_library_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.cu",
        "#include <omp.h>
         __managed__ int seen;
         __global__ void mark(int thread) { atomicOr(&seen, 1 << thread); }
         int main() {
           #pragma omp parallel num_threads(3)
           mark<<<1, 1>>>(omp_get_thread_num());
           cudaDeviceSynchronize();
           printf(\"%d\", seen);
         }",
    );
    assert_eq!(sandbox.offramp("run -Xcompiler -fopenmp a.cu -lgomp").succeeds(), "7");
}

#[test]
fn a_library_that_we_lack_is_named_but_the_users_copy_is_used() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.c",
        "#if __has_include(<cudnn.h>)\n#error found\n#endif\n#include <nccl/plan.h>\nint main(void) {}",
    );
    sandbox.offramp("cc a.c").fails_with(&["does not provide NCCL", "nccl/plan.h"]);
    sandbox.write("own/nccl/plan.h", "");
    sandbox.offramp("cc a.c -Xcompiler -idirafter,own").succeeds();
    sandbox.offramp("cc a.c -Iown -lcusolver").fails_with(&["does not provide cuSOLVER"]);
}

#[test]
fn cccl_is_found_where_it_is_said_to_be_and_asked_for_if_missing() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.c", "#include <thrust/only_here.h>\nint main(void) { printf(\"%d\", WHERE); }");
    let run = || sandbox.offramp("run -include stdio.h a.c");
    run().fails_with(&["is part of CCCL", "apt install libthrust-dev", "OFFRAMP_CCCL"]);
    for (number, folder) in ["named", "conda/include"].iter().enumerate() {
        sandbox.write(format!("{folder}/thrust/version.h"), "");
        sandbox.write(format!("{folder}/thrust/only_here.h"), format!("#define WHERE {number}"));
    }
    sandbox.write("conda/include/stdio.h", "#error this is no part of it");
    assert_eq!(run().env("OFFRAMP_CCCL", "named").succeeds(), "0");
    let conda = sandbox.path("conda");
    assert_eq!(run().env_remove("OFFRAMP_CCCL").env("CONDA_PREFIX", conda).succeeds(), "1");
    run().env("OFFRAMP_CCCL", "conda").fails_with(&["OFFRAMP_CCCL is `conda`", "thrust/"]);
}

#[test]
fn another_compiler_finishes_what_cuda_stops_at() {
    let sandbox = Sandbox::new();
    sandbox.write("a.cu", KERNEL);
    sandbox.offramp("cc -cuda a.cu").succeeds();
    sandbox.offramp("exec -- g++ a.cu.cpp.ii -lcudart").succeeds();
    assert_eq!(sandbox.command("./a.out").succeeds(), "42");
}
