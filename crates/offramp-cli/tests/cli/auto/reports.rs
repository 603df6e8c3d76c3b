//! What the user is told, and what decides whether a region runs.

use super::{ON_DEVICE, Program, run};
use crate::sandbox::{Expect, Sandbox};

const MIXED: &str = r#"#include <stdio.h>
static float a[64][64], b[64][64], sum;
int main(void) {
#pragma scop
  for (int j = 0; j < 64; j++)
    for (int i = 0; i < 64; i++)
      for (int k = 0; k < 8; k++) a[i][j] += b[i][j] + k;
#pragma endscop
  for (int i = 0; i < 64; i++) sum += a[i][i];
  for (int i = 0; i < 2; i++)
    printf("%g ", sum);
}"#;

#[test]
fn every_loop_is_explained_and_the_kernels_can_be_read() {
    let sandbox = Sandbox::new();
    sandbox.write("a.c", MIXED);
    assert_eq!(sandbox.offramp("run --auto a.c").succeeds(), "1792 1792 ");
    // The build that is now in the cache has nothing to show.
    let outcome = sandbox.offramp("run --auto --explain --emit-cuda out.cu a.c").outcome();
    assert_eq!(
        outcome.stderr,
        "a.c:5: offloaded: it is dimension x of the threads of main_line5_kernel0\n\
         a.c:6: offloaded: it is dimension y of the threads of main_line5_kernel0\n\
         a.c:7: offloaded: each thread of main_line5_kernel0 runs it\n\
         a.c:9: not offloaded: its iterations depend on each other through `sum`; another order \
         would round the sum differently, which -Xcompiler -ffast-math, -fassociative-math or an \
         OpenMP `reduction` clause allows\n\
         a.c:10: not offloaded: it calls `printf`, which may have side effects (line 11); move the \
         call out of the loop, or define the function in this file\n"
    );
    let cuda = sandbox.read("out.cu");
    assert!(cuda.contains("a_[i_ * 64 + j_] += b_[i_ * 64 + j_] + (float)(int)k_;"), "{cuda}");
    sandbox.offramp("cc -ptx out.cu").succeeds();
}

#[test]
fn a_floating_point_sum_is_reordered_only_with_permission() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.c",
        "double sum(int n, double *x) { double s = 0; while (n--) s += *x++; return s; }",
    );
    let remarks = |flags: &str| {
        sandbox.offramp(&format!("cc --auto --explain -c a.c {flags}")).outcome().stderr
    };
    assert!(remarks("").contains("not offloaded: its iterations depend on each other through `s`"));
    for flag in ["-ffast-math", "-fassociative-math"].map(|it| format!("-Xcompiler {it}")) {
        assert!(remarks(&flag).contains("a.c:1: offloaded: it is dimension x"), "{flag}");
    }
}

#[test]
fn a_nest_is_cut_at_its_pivots_in_place_of_a_wavefront() {
    let source = "static int d[99][99];\nint main(void) {\n\
        for (int k = 0; k < 99; k++) for (int i = 0; i < 99; i++) for (int j = 0; j < 99; j++)\n\
        d[i][j] ^= d[i][k] & d[k][j];\n}";
    let (_, log) = run(&mut Program::new(source, "").on_cpu());
    let launches: u32 = log[&3][0].split([' ', ',']).find_map(|it| it.parse().ok()).unwrap();
    assert!(launches <= 9 * 99, "{log:?}");
}

#[test]
fn the_first_run_finds_its_kernels_in_the_cache() {
    let program = Program::new(MIXED, "");
    let (_, log) = run(program.on_cpu().env("OFFRAMP_LLVM", "/no/such/llvm"));
    assert!(log[&5][0].starts_with(ON_DEVICE), "{log:?}");
}

#[test]
fn mistakes_are_reported_in_the_users_terms() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.c",
        "int a[99];\nint main(void) {\n  for (int i = 0; i < 99; i++) a[i] = b;\n}\n",
    );
    sandbox.write("b.cu", "int main() {}");
    sandbox
        .offramp("run --auto a.c")
        .fails_with(&["a.c:3:39: error: use of undeclared identifier 'b'"]);
    sandbox.offramp("run --explain a.c").fails_with(&["are for `--auto`"]);
    sandbox.offramp("run --auto b.cu").fails_with(&["the loops of C and C++ files"]);
    sandbox.offramp("run --auto --on-device a.c").fails_with(&["cannot be combined"]);
    sandbox.offramp("cc --auto --emit-cuda a.c a.c").fails_with(&["would overwrite the input"]);
}

#[test]
fn code_that_is_too_hard_stays_as_it_is() {
    let remainders =
        [3, 5, 7, 11, 13].map(|it| format!("(i * {it} + j * {} + k) % {}", it + 4, it * 9 + 2));
    let source = format!(
        "#include <stdio.h>\nunsigned a[999], b[99];\nint main(int n) {{\n\
         int i = n + 2, j = n + 5; for (int k = 0; k < 9 * n; k++)\n\
         a[{}] += a[{}] + i;\n\
         for (int i = 0; i < 99; i++) b[i] = {}i;\n\
         printf(\"%u %u\", a[150], b[9]);\n}}",
        remainders.join(" + "),
        remainders[1..].join(" + "),
        "1 + ".repeat(1000),
    );
    let sandbox = Sandbox::new();
    sandbox.write("a.c", source);
    let outcome =
        sandbox.offramp("run --auto --explain a.c").env("OFFRAMP_AUTO", "always").outcome();
    assert!(outcome.stderr.contains("a.c:4: not offloaded: it is too complex"), "{outcome:#?}");
    assert!(
        outcome.stderr.contains("a.c:6: not offloaded: the code is nested too deeply"),
        "{outcome:#?}"
    );
    assert_eq!(outcome.stdout, sandbox.offramp("run a.c").succeeds());
}

#[test]
fn only_the_inner_loops_of_a_very_deep_nest_are_tried() {
    let loops: String =
        (0..60).map(|it| format!("for (int i{it} = 0; i{it} < n; i{it}++)\n")).collect();
    let sandbox = Sandbox::new();
    sandbox.write("a.c", format!("void fill(int n, int *a) {{\n{loops}a[i59] = i0; }}"));
    let remarks = sandbox.offramp("cc --auto --explain -O0 -c a.c").outcome().stderr;
    assert_eq!(remarks.matches("not offloaded: it nests over 10 loops").count(), 50, "{remarks}");
    assert!(remarks.contains("a.c:61: offloaded"), "{remarks}");
}

#[test]
fn profit_depends_on_the_work_and_on_the_device() {
    let source = r#"#include <stdlib.h>
        static double a[400][400], b[400][400], c[400][400], x[1 << 22], y[1 << 22];
        int main(int count, char **arguments) {
          int n = atoi(arguments[1]);
          for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++)
            c[i][j] += a[i][k] * b[k][j];
          n = atoi(arguments[2]);
          for (int i = 0; i < n; i++) x[i] += y[i];
        }"#;
    let program = Program::new(source, "");
    let entry = |command: &mut std::process::Command, arguments, line| {
        run(command.env_remove("OFFRAMP_AUTO").args::<[&str; 2], _>(arguments)).1[&line][0].clone()
    };
    let declined = "ran on the host: it would not pay";
    assert_eq!(entry(&mut program.on_cpu(), ["9", "0"], 5), declined);
    assert!(entry(&mut program.on_cpu(), ["400", "0"], 5).starts_with(ON_DEVICE));
    // Copying a vector costs more than adding it.
    assert_eq!(
        entry(&mut program.on_card(super::stand_in_driver()), ["400", "4000000"], 8),
        declined
    );

    let (_, log) = run(program.on_cpu().env("OFFRAMP_AUTO", "never").args(["400", "0"]));
    assert_eq!(log[&5], ["ran on the host: OFFRAMP_AUTO is `never`"]);
    let outcome = program.on_cpu().env("OFFRAMP_AUTO", "sometimes").args(["9", "0"]).outcome();
    assert!(
        outcome.stderr.contains("OFFRAMP_AUTO is ignored") && outcome.stderr.contains(declined)
    );
}
