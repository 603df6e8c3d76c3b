//! Random affine nests print what they do in their original order.
//!
//! `LOOPS_SEEDS=100..140` tries others.

use std::fmt::Write;

use fastrand::Rng;

use super::{ON_DEVICE, Program, run};

const COUNTERS: [&str; 3] = ["i", "j", "k"];
const SEEDS_IN_A_PROGRAM: usize = 16;

/// The arrays are large enough for any subscript that is generated, and the pointers start in
/// their middles. Unsigned arithmetic is exact, and shows any change of order.
const PRELUDE: &str = r#"#include <stdio.h>
enum { SIDE = 320, CELLS = SIDE * SIDE, MIDDLE = SIDE * (SIDE / 2) };
static unsigned memory[5][CELLS];
#define NEST(name) static void name(int n, int m, int w, unsigned (*A)[SIDE], unsigned (*B)[SIDE], \
                                    unsigned *F, unsigned *u, unsigned *v)
static void test(int seed, void (*nest)(), int n, int m) {
  unsigned *all = memory[0], sum = 0;
  for (unsigned *at = all; at < all + 5 * CELLS; at++) *at = (at - all) * 2654435761u >> 7;
  nest(n, m, 300, memory[0] + MIDDLE, memory[1] + MIDDLE, memory[2] + MIDDLE, memory[3] + MIDDLE, memory[4] + MIDDLE);
  for (unsigned *at = all; at < all + 5 * CELLS; at++) sum = (sum ^ *at) * 16777619u + (sum >> 9);
  printf("seed %d, sizes %d %d: %x\n", seed, n, m, sum);
}
"#;

struct Generator {
    random: Rng,
    statements: usize,
}

impl Generator {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.usize(..choices.len())]
    }

    fn counter(&mut self, depth: usize) -> &'static str {
        self.pick(&COUNTERS[..depth])
    }

    fn subscript(&mut self, depth: usize, usual: usize) -> String {
        let (one, other) = (self.counter(depth), self.counter(depth));
        match self.random.u32(..16) {
            0 => format!("{one} + {other}"),
            1 => format!("n - {one}"),
            2 => format!("2 * {one}"),
            3 => format!("{one} / 2"),
            4..=6 => format!("{one} + {}", self.random.i32(-2..=2)),
            _ => COUNTERS[usual.min(depth - 1)].into(),
        }
    }

    fn place(&mut self, depth: usize) -> String {
        let (row, column) = (self.subscript(depth, 0), self.subscript(depth, 1));
        match self.random.u32(..8) {
            0 => format!("{}[{row}]", self.pick(&["u", "v"])),
            1 => format!("{}[{column}]", self.pick(&["u", "v"])),
            2 => format!("F[({row}) * w + {column} + 99]"),
            _ => format!("{}[{row}][{column} + 99]", self.pick(&["A", "B"])),
        }
    }

    fn assignment(&mut self, depth: usize) -> String {
        self.statements += 1;
        let [target, one, other] = [(); 3].map(|()| self.place(depth));
        let (op, counter) = (self.pick(&["=", "=", "+=", "^="]), self.counter(depth));
        match self.random.u32(..10) {
            0 => format!("if ({one} & 4) {target} {op} {other} + {counter};\n"),
            1 => format!("if ({counter} % 3 != 1 && {counter} < m) {target} {op} {one} * 5;\n"),
            2 => format!("t = {one} * 7; {target} {op} t + (t >> 3);\n"),
            3 if depth < COUNTERS.len() => {
                let (header, term) = (self.header(depth), self.place(depth + 1));
                format!("s = {counter}; {header} s = s * 3 + {term};\n{target} {op} s;\n")
            }
            4..=6 => format!("{target} {op} {one} * 3 + {counter};\n"),
            _ => format!("{target} {op} {one} * 3 + {other};\n"),
        }
    }

    fn header(&mut self, depth: usize) -> String {
        let (counter, outer) = (COUNTERS[depth], if depth > 0 { self.counter(depth) } else { "1" });
        let low = self.pick(&["0", "0", "0", "1", "-2", outer]);
        let high = self.pick(&["n", "n", "m", "m", "(n < m ? n : m)", "n / 2", "35", outer]);
        let high = if high == "1" { "n" } else { high };
        match self.random.u32(..8) {
            0 => format!("for ({counter} = {high}; {counter} >= {low}; {counter}--)"),
            1 => format!("for ({counter} = {low}; {counter} <= {high}; {counter} += 3)"),
            _ => format!("for ({counter} = {low}; {counter} < {high}; {counter}++)"),
        }
    }

    fn nest(&mut self, depth: usize) -> String {
        let mut text = self.header(depth) + " {\n";
        for _ in 0..if self.statements < 2 { self.random.u32(1..=2) } else { 1 } {
            let goes_deeper = self.random.usize(..4) >= [1, 3, 4][depth];
            text += &if goes_deeper { self.nest(depth + 1) } else { self.assignment(depth + 1) };
        }
        text + "}\n"
    }
}

fn source(seeds: &[u64]) -> String {
    let (mut text, mut calls) = (PRELUDE.to_owned(), String::new());
    for &seed in seeds {
        let mut generator = Generator { random: Rng::with_seed(seed), statements: 0 };
        let nest = generator.nest(0);
        let last = generator.pick(&["", r#"printf("%d %d %d %u %u\n", i, j, k, s, t);"#]);
        writeln!(text, "NEST(seed{seed}) {{\nint i = -7, j = -8, k = -9; unsigned s = 1, t = 2;\n{nest}{last}\n}}").unwrap();
        for sizes in ["0, 5", "1, 1", "31, 33", "33, 0", "40, 31"] {
            writeln!(calls, "test({seed}, seed{seed}, {sizes});").unwrap();
        }
    }
    text + "int main(void) {\n" + &calls + "}\n"
}

#[test]
fn random_nests_agree_with_their_original_order() {
    let range = std::env::var("LOOPS_SEEDS").unwrap_or_else(|_| "0..16".into());
    let (first, end) = range.split_once("..").expect("LOOPS_SEEDS is a range, such as 100..140");
    let seeds: Vec<u64> = (first.parse().unwrap()..end.parse().unwrap()).collect();
    let mut offloaded = 0;
    for seeds in seeds.chunks(SEEDS_IN_A_PROGRAM) {
        let source = source(seeds);
        let program = Program::new(&source, "");
        let expected = program.plain_output("");
        for discrete in ["0", "1"] {
            let (output, log) = run(program.on_cpu().env("OFFRAMP_DISCRETE_MEMORY", discrete));
            let wrong: Vec<_> =
                output.lines().zip(expected.lines()).filter(|(a, b)| a != b).collect();
            assert!(output == expected, "{source}\ndiscrete memory: {discrete}\n{wrong:#?}");
            offloaded +=
                log.values().filter(|all| all.iter().any(|it| it.starts_with(ON_DEVICE))).count();
        }
    }
    assert!(offloaded >= seeds.len(), "only {} regions ran as kernels", offloaded / 2);
}
