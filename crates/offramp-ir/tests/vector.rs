//! Each `vector/NAME.vir` goes through the transforms that its first line lists, and must give
//! `NAME.expected`. `UPDATE_EXPECT=1` rewrites those. The verifier refuses each kind of malformed kernel.

use std::path::Path;

use offramp_ir::vector::transform::*;
use offramp_ir::vector::{Cpu, Kernel, verify};

/// So small that short examples are too large for it.
const CPU: Cpu = Cpu { registers: 4, register_bytes: 16, ..Cpu::AVX2 };

fn apply(mut kernel: Kernel, name: &str) -> Kernel {
    match name {
        "fission" => kernel = fission(&kernel, CPU).unwrap(),
        "no_fission" => assert!(fission(&kernel, CPU).is_none()),
        "pack" => kernel = pack(&kernel).unwrap(),
        "remove_dead_code" => remove_dead_code(&mut kernel),
        "schedule" => schedule(&mut kernel, CPU),
        "simplify" => kernel = simplify(&kernel),
        "split" => kernel = split(&kernel, CPU),
        "straighten" => kernel = straighten(&kernel),
        "unroll_gangs" => kernel = unroll_gangs(&kernel).unwrap(),
        _ => panic!("no transform is called `{name}`"),
    }
    kernel
}

#[test]
fn transforms() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/vector");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let inputs = Vec::from_iter(paths.filter(|path| path.extension().unwrap() == "vir"));
    assert!(!inputs.is_empty());
    for input in inputs {
        let text = std::fs::read_to_string(&input).unwrap();
        let mut kernel: Kernel = text.parse().unwrap_or_else(|error| panic!("{input:?}: {error}"));
        assert_eq!(verify(&kernel), Ok(()), "{input:?}");
        for name in text.lines().next().unwrap().strip_prefix("; run: ").unwrap().split(", ") {
            kernel = apply(kernel, name);
            assert_eq!(verify(&kernel), Ok(()), "{input:?}, after {name}");
        }
        expect_test::expect_file![input.with_extension("expected")].assert_eq(&kernel.to_string());
    }
}

/// Slashes part the lines of the body.
fn verdict(body: &str) -> Result<(), String> {
    let head = "kernel 2 gangs, 0 local bytes/slot0 = f32x8 per gang/entry {/p: ptr = pointer.shared i32 0/\
        n: i32 = load.shared p/x: f32x8 = load.shared p/m: i1x8 = f_lt x, x/c: i1 = any m";
    verify(&format!("{head}/{body}/}}").replace('/', "\n").parse().unwrap())
}

#[test]
fn the_verifier_refuses_what_is_malformed() {
    for (right, wrong) in [
        ("y: f32x8 = f_add x, x", "y: f32x4 = f_add x, x"),
        ("y: f32x8 = select c, x, x", "y: f32x8 = select n, x, x"),
        ("y: i32 = special.block_x", "y: i32 = special.lane"),
        ("y: f32x2 = shuffle[0 15] x, x", "y: f32x2 = shuffle[0 16] x, x"),
        ("y: f32x2 = shuffle[0 1] x", "y: f32x2 = shuffle[0 1] x, m"),
        ("y: f32 = permute x, n", "y: f32 = permute x, c"),
        ("y: i1x8 = mask.24 n", "y: i1x8 = mask.25 n"),
        ("store.shared p, x, m", "store.shared p, x, c"),
        ("store.shared p, x", "store.shared p, m"),
        ("y: f32x8 = gather.4.shared p, i32x8 [0..8], m", "y: f32x8 = gather.4.shared p, x, m"),
        ("set.slot0 x, n", "set.slot0 x"),
        ("set.slot0 x, n", "set.slot1 x, n"),
        ("y: i32 = if c {/yield n/} {/yield i32 0/}", "y: i32 = if c {/yield n/} {/}"),
        ("if c {/y: i32 = add n, n/} {/}", "if c {/y: i32 = add n, n/} {/}/store.shared p, y"),
        ("loop n {/take i: i32/yield c, i/}", "loop n {/take i: i32/yield c, x/}"),
        ("repeat n {/take i: i32/}", "repeat n {/}"),
        ("each_lane m, x {/take i: i32, y: f32/}", "each_lane m, x {/take i: i32, y: f32x2/}"),
        ("each_lane m {/take i: i32/}", "each_lane m {/take i: i32/set.slot0 x, i/}"),
        ("switch[0>0] n {/yield n/}", "switch[0>1] n {/yield n/}"),
    ] {
        assert_eq!(verdict(right), Ok(()), "{right}");
        assert!(verdict(wrong).is_err(), "{wrong}");
    }
}
