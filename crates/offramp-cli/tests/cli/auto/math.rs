//! An offloaded loop gives the bits that the original gives, unless a flag lets it differ.

use super::{ON_DEVICE, Program, run};
use crate::sandbox::{Expect, Sandbox};

#[test]
fn exact_functions_and_choices_give_the_hosts_bits_for_every_kind_of_argument() {
    let unary = ["ceil", "fabs", "floor", "nearbyint", "rint", "round", "sqrt", "trunc"];
    let binary = ["copysign", "fdim", "fmax", "fmin", "fmod", "remainder"];
    let mut calls = vec!["fma#(x, y, 0.1f)".into(), "fmin#(x, 0)".into(), "fmax#(-0.0f, y)".into()];
    for op in ["<", "<=", ">", ">="] {
        calls.extend(["x : 0", "0 : x", "x : -0.0f"].map(|sides| format!("x {op} 0 ? {sides}")));
        calls.push(format!("x {op} y ? x : y"));
    }
    calls.extend(unary.map(|name| format!("{name}#(x)")));
    calls.extend(binary.map(|name| format!("{name}#(x, y)")));
    let mut source = String::from(
        r#"#include <math.h>
        #include <stdio.h>
        enum { SIDE = 40, PAIRS = SIDE * SIDE };
        static double edges[SIDE / 2] = {0, 0.3, 0.5, 1, 1.5, 2.5, 3, 7.7, 0.49999999999999994, 0.49999997f,
          8388609, 4503599627370497, 1e22, 3e38, 1.7e308, 1e-40, 1e-45, 5e-324, INFINITY, NAN};
        static double edge(int i) { return i & 1 && !isnan(edges[i / 2]) ? -edges[i / 2] : edges[i / 2]; }
        int main(void) {
        "#,
    );
    for (ty, suffix) in [("double", ""), ("float", "f")] {
        let count = calls.len();
        let stores = calls.iter().enumerate();
        let stores =
            stores.map(|(at, call)| format!("out[{at}][i] = {call}; ").replace('#', suffix));
        source += &format!(
            r#"{{ static {ty} xs[PAIRS], ys[PAIRS], out[{count}][PAIRS];
            for (int i = 0; i < PAIRS; i++) xs[i] = edge(i / SIDE), ys[i] = edge(i % SIDE);
            for (int i = 0; i < PAIRS; i++) {{ {ty} x = xs[i], y = ys[i]; {} }}
            for (int at = 0; at < {count}; at++) for (int i = 0; i < PAIRS; i++)
              printf("{ty} %d of %a, %a: %a\n", at, xs[i], ys[i], out[at][i]); }}
            "#,
            stores.collect::<String>()
        );
    }
    let program = Program::new(&(source + "}"), "-lm");
    let (output, log) = run(&mut program.on_cpu());
    assert_eq!(log.values().filter(|it| it[0].starts_with(ON_DEVICE)).count(), 2, "{log:?}");
    let expected = program.plain_output("-O3 -lm");
    let mut wrong: Vec<_> = output.lines().zip(expected.lines()).filter(|(a, b)| a != b).collect();
    wrong.dedup_by_key(|(line, _)| line.split(" of ").next());
    assert!(output == expected, "{wrong:#?}\n{:?}", Vec::from_iter(calls.iter().enumerate()));
}

const INEXACT: &str = "#include <math.h>
static float a[99];
static float bell(float x) { return expf(-x * x); }
int main(void) {
  for (int i = 0; i < 99; i++) a[i] = bell(i / 9.0f);
  return a[0] != 1;
}";

fn remarks(source: &str, flags: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("a.c", source);
    sandbox.offramp(&format!("cc --auto --explain -c a.c {flags}")).outcome().stderr
}

#[test]
fn inexact_functions_need_a_flag() {
    for flags in ["", "-Xcompiler -ffast-math,-fno-approx-func"] {
        assert_eq!(
            remarks(INEXACT, flags),
            "a.c:5: not offloaded: it calls `expf`, whose last bits differ on the device \
             (line 3); -Xcompiler -fapprox-func or -ffast-math allows that\n"
        );
    }
    for flag in ["-fapprox-func", "-ffast-math"] {
        let (_, log) = run(&mut Program::new(INEXACT, &format!("-Xcompiler {flag} -lm")).on_cpu());
        assert!(log[&5][0].starts_with(ON_DEVICE), "{flag}: {log:?}");
    }
}

#[test]
fn a_file_that_uses_errno_keeps_the_calls_that_set_it() {
    let source = "#include <errno.h>\n#include <math.h>\ndouble a[99];\nint roots(void) {\n\
        for (int i = 0; i < 99; i++) a[i] = sqrt(a[i]);\nreturn errno; }";
    let refused = remarks(source, "");
    assert!(refused.contains("it calls `sqrt`, which does not set `errno`"), "{refused}");
    assert!(remarks(source, "-Xcompiler -fno-math-errno").starts_with("a.c:5: offloaded"));
    assert!(remarks(&source.replace("errno;", "0;"), "").starts_with("a.c:5: offloaded"));
}
