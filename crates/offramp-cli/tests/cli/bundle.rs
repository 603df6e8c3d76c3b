//! `offramp bundle`.

use std::fs;
use std::process::Command;

use crate::sandbox::{Expect, KERNEL, Sandbox, files};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// A command with an empty environment, but for a cache of its own.
fn alone(sandbox: &Sandbox, program: &str) -> Command {
    let mut command = sandbox.command(sandbox.path(program));
    command.env_clear().env("XDG_CACHE_HOME", sandbox.path("empty"));
    command
}

#[test]
fn a_moved_bundle_loads_only_its_own_files_and_the_c_and_cxx_libraries() {
    let sandbox = Sandbox::new();
    sandbox.write("answer.cu", KERNEL.replace("int main() {", "extern \"C\" void say() {"));
    sandbox.write("a.cu", "extern \"C\" void say();\nint main() {\n#pragma omp parallel\n#pragma omp single\nsay(); }");
    sandbox.write(
        "b.c",
        "void say(void); int cudaFree(void *); int main(void) { say(); return cudaFree(0); }",
    );
    sandbox.offramp("cc -shared -Xcompiler -fPIC answer.cu -o libanswer.so").succeeds();
    let library = sandbox.path("libanswer.so");
    sandbox.offramp("cc -Xcompiler -fopenmp a.cu -o a").arg(&library).succeeds();
    sandbox.offramp("exec -- gcc b.c -lcudart -o b").arg(&library).succeeds();
    sandbox.offramp("bundle a b -o made").succeeds();
    fs::remove_file(library).unwrap();
    fs::rename(sandbox.path("made"), sandbox.path("moved; a $b")).unwrap();

    for (program, least) in [("a", 12), ("b", 2)] {
        let outcome =
            alone(&sandbox, &format!("moved; a $b/{program}")).env("LD_DEBUG", "libs").outcome();
        assert_eq!(outcome.stdout, "42", "{outcome:#?}");
        let loaded =
            outcome.stderr.lines().filter_map(|line| Some(line.split_once("calling init: ")?.1));
        let (own, others): (Vec<_>, Vec<_>) =
            loaded.partition(|path| path.contains("/moved; a $b/"));
        // The second finds its kernel in the cache, and starts no compiler.
        assert!(own.len() >= least, "{own:#?}");
        let is_basic = |path: &&str| {
            ["/ld-linux", "/libc.", "/libm.", "/libstdc++.", "/libgcc_s."]
                .iter()
                .any(|it| path.contains(it))
        };
        assert!(others.iter().all(is_basic), "{others:#?}");
    }
    assert!(sandbox.path("moved; a $b/lib/ld.lld").exists());
}

#[test]
fn a_bundle_without_the_compiler_runs_on_a_gpu_and_says_why_not_on_the_cpu() {
    let sandbox = Sandbox::new();
    sandbox.write("a.cu", KERNEL);
    sandbox.offramp("cc a.cu -o a").succeeds();
    sandbox.offramp("bundle --no-compiler a -o small").succeeds();
    let mut held = files(&sandbox.path("small"));
    held.sort();
    assert_eq!(held, ["small/a", "small/lib/libofframp.so"].map(|it| sandbox.path(it)));

    let mut script = sandbox.command(format!("{ROOT}/scripts/stand-in-driver.sh"));
    let driver = script.args([env!("CARGO_BIN_EXE_offramp"), "driver"]).succeeds();
    let on_gpu =
        alone(&sandbox, "small/a").env("OFFRAMP_NVIDIA_DRIVER", driver.trim_end()).succeeds();
    assert_eq!(on_gpu, "42");
    let on_cpu = alone(&sandbox, "small/a").env("OFFRAMP_DEVICE", "cpu").outcome();
    assert!(on_cpu.stdout != "42" && on_cpu.stderr.contains("--no-compiler"), "{on_cpu:#?}");
}

#[test]
fn what_cannot_be_bundled_is_refused_and_nothing_is_lost() {
    let sandbox = Sandbox::new();
    sandbox.write("a.cu", KERNEL);
    sandbox.offramp("cc a.cu -o a").succeeds();
    sandbox.offramp("cc -shared -Xcompiler -fPIC a.cu -o a.so").succeeds();
    let program = fs::read(sandbox.path("a")).unwrap();
    sandbox.write("cut", &program[..program.len() / 2]);
    sandbox.write("other/a", &program);
    for (arguments, cause) in [
        ("/bin/sh -o out", "not a program that offramp built: it does not link libofframp.so"),
        ("a.cu -o out", "not a program that offramp built"),
        ("cut -o out", "not a program that offramp built"),
        ("a.so -o out", "it is a library"),
        ("absent -o out", "cannot read absent"),
        ("a other/a -o out", "would both be the bundle's a"),
        ("a -o .", "./a exists"),
        ("a -o a.cu", "cannot make a.cu"),
    ] {
        sandbox.offramp(&format!("bundle --no-compiler {arguments}")).fails_with(&[cause]);
    }
    assert!(!sandbox.path("out").exists() && fs::read(sandbox.path("a")).unwrap() == program);
    for _ in 0..2 {
        sandbox.offramp("bundle --no-compiler a -o out").succeeds();
    }
}
