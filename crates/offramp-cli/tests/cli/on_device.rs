//! Whole C and C++ programs on the device.

use crate::sandbox::{Expect, Sandbox};

/// The host's C library is the reference.
fn prints_as_on_the_host(name: &str, source: &str) {
    let sandbox = Sandbox::new();
    sandbox.write(name, source);
    let expected = sandbox.offramp("run").arg(name).succeeds();
    let actual = sandbox.offramp("run --on-device").arg(name).succeeds();
    assert!(!expected.is_empty());
    for (number, (actual, expected)) in actual.lines().zip(expected.lines()).enumerate() {
        assert_eq!(actual, expected, "line {}", number + 1);
    }
    assert_eq!(actual.len(), expected.len());
}

#[test]
fn the_c_library_agrees_with_the_hosts() {
    prints_as_on_the_host("library.c", include_str!("../programs/library.c"));
}

#[test]
fn c_works() {
    prints_as_on_the_host("language.c", include_str!("../programs/language.c"));
}

#[test]
fn cxx_works() {
    prints_as_on_the_host("classes.cpp", include_str!("../programs/classes.cpp"));
}

#[test]
fn jumps_arrays_thread_locals_and_complex_numbers_work() {
    prints_as_on_the_host("control.c", include_str!("../programs/control.c"));
}

#[test]
fn the_rest_of_the_c_library_agrees_with_the_hosts() {
    prints_as_on_the_host("posix.c", include_str!("../programs/posix.c"));
}

#[test]
fn the_cxx_library_agrees_with_the_hosts() {
    prints_as_on_the_host("library.cpp", include_str!("../programs/standard_library.cpp"));
}

#[test]
fn a_throw_ends_the_program_with_its_message() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "throw.cpp",
        r#"#include <cstdio>
        #include <stdexcept>
        #include <vector>
        struct First { virtual ~First() {} };
        namespace own {
        struct Error : First, std::exception { const char *what() const noexcept { return "mine"; } };
        }
        int main(int argc, char **argv) try {
            printf("kept");
            if (*argv[1] == 'r') throw std::range_error("too far");
            if (*argv[1] == 'o') throw own::Error();
            if (*argv[1] == 't') throw "plain text";
            return std::vector<int>(2).at(5);
        } catch (...) {
            return 0;
        }"#,
    );
    sandbox.offramp("cc --on-device throw.cpp -o throw").succeeds();
    for (how, message) in [
        ("r", "'std::range_error'\n  what():  too far\n"),
        ("o", "'own::Error'\n  what():  mine\n"),
        ("t", "'char const*'\n  what():  plain text\n"),
        ("a", "(which is 5) >= this->size() (which is 2)"),
    ] {
        let outcome = sandbox.command("./throw").arg(how).outcome();
        assert_eq!((outcome.status.code(), &*outcome.stdout), (Some(134), "kept"), "{outcome:#?}");
        assert!(outcome.stderr.contains(message), "{outcome:#?}");
    }
}

#[test]
fn jumps_and_thread_locals_cross_files() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "main.cpp",
        r#"#include <csetjmp>
        #include <cstdio>
        struct Noisy { int value; Noisy(int value) : value(value) {} ~Noisy() { printf("%d", value); } };
        thread_local Noisy noisy(4);
        extern "C" { extern thread_local int depth; void between(void (*)()); }
        static jmp_buf target;
        int main() {
            if (!setjmp(target)) between([] { noisy.value += depth, longjmp(target, 1); });
            printf("%d", depth);
        }"#,
    );
    sandbox.write(
        "between.c",
        "_Thread_local int depth = 1; void between(void f(void)) { depth++, f(), depth--; }",
    );
    sandbox.offramp("cc --on-device -c main.cpp between.c").succeeds();
    assert_eq!(sandbox.offramp("run --on-device main.o between.o").succeeds(), "26");
}

#[test]
fn files_are_compiled_apart_and_the_program_needs_no_wrapper() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "own.c",
        "int strlen(const char *text) { return 1; } int twice(int x) { return 2 * x; }",
    );
    sandbox.write(
        "main.c",
        r#"#include <stdio.h>
        int twice(int);
        int main(void) { int x; while (scanf("%d", &x) == 1) printf("%d;", twice(x)); }"#,
    );
    sandbox.offramp("cc -w --on-device -c own.c main.c").succeeds();
    sandbox.offramp("cc --on-device main.o").fails_with(&["twice"]);
    sandbox.offramp("cc --on-device main.o own.o -lm -o program").succeeds();
    assert_eq!(sandbox.command("sh").args(["-c", "echo 3 -4 | ./program"]).succeeds(), "6;-8;");
}

#[test]
fn a_crash_keeps_the_output_and_has_a_shells_status() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "crash.c",
        r#"#include <assert.h>
        #include <stdio.h>
        #include <stdlib.h>
        static void never(void) { puts("atexit"); }
        int main(int argc, char **argv) {
            atexit(never);
            printf("kept");
            if (*argv[1] == 'a') abort();
            if (*argv[1] == 'e') _Exit(9);
            assert(*argv[1] != 's');
            return *(volatile int *)16;
        }"#,
    );
    for (how, status, message) in [
        ("a", 134, "abort"),
        ("e", 9, ""),
        ("s", 134, "crash.c:10"),
        ("n", 139, "illegal address 0x10"),
    ] {
        let outcome = sandbox.offramp("run --on-device crash.c --").arg(how).outcome();
        assert_eq!(
            (outcome.status.code(), &*outcome.stdout),
            (Some(status), "kept"),
            "{outcome:#?}"
        );
        assert!(outcome.stderr.contains(message), "{outcome:#?}");
    }
}

#[test]
fn what_cannot_run_on_the_device_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("a.c", "#include <unistd.h>\nint main(void) { return fork(); }");
    sandbox.write("b.cu", "");
    sandbox.offramp("run --on-device a.c").fails_with(&["a.c:2: error: `fork`", "processes"]);
    sandbox.write("a.cpp", "#include <thread>\n\nint main() { std::thread([] {}).join(); }");
    sandbox.offramp("cc --on-device -c a.cpp").succeeds();
    sandbox
        .offramp("cc --on-device a.o")
        .fails_with(&["a.cpp:3: error: `std::thread", "no threads"]);
    sandbox.write("b.c", "int main(void) {\n  __asm__(\"pause\");\n}");
    sandbox.offramp("cc --on-device b.c").fails_with(&["b.c:2: error:", "inline assembly"]);
    sandbox.offramp("run --on-device b.cu").fails_with(&["C and C++", "b.cu"]);
    sandbox.offramp("run --on-device --threads 1025 a.c").fails_with(&["--threads", "1024"]);
    sandbox.offramp("run --on-device --blocks 0 a.c").fails_with(&["--blocks"]);
    sandbox.offramp("run --blocks 2 a.c").fails_with(&["--on-device"]);
}
