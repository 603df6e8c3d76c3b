//! A linked program, written as one file.

use expect_test::expect;
use offramp_ptx::Program;

use crate::{link, samples};

#[test]
fn private_names_are_kept_apart_and_everything_is_declared_before_its_use() {
    let first = ".global .u32 count; .extern .func other(); .extern .global .u32 target;
.visible .global .u64 pointer = generic(target);
.func exit() { red.global.add.u32 [count], 1; }
.func unused() {}
.entry k() { call exit; call other; exit; }";
    let second = ".global .u32 count; .visible .global .u32 target;
.visible .func free() {}
.visible .func other() { red.global.add.u32 [count], 2; call free; }";
    let merged = link(&[first, second]).unwrap().merged().unwrap();
    expect![[r#"
        .version 8.0
        .target sm_70
        .address_size 64
        .func exit();
        .func free$merged8();
        .func other();
        .visible .global .u32 count;
        .visible .global .u32 target;
        .visible .global .u64 pointer = generic(target);
        .visible .global .u32 count$merged7;
        .func exit() { red.global.add.u32 [count], 1; }
        .visible .entry k() { call exit; call other; exit; }
        .func free$merged8() {}
        .func other() { red.global.add.u32 [count$merged7], 2; call free$merged8; }
    "#]]
    .assert_eq(&merged.text);
    assert_eq!(merged.kernels, ["k"]);
}

#[test]
fn a_result_that_a_file_does_not_declare_is_taken() {
    let first = ".extern .func say(.reg .b32 x); .entry k() { call say, (1); }";
    let second = ".visible .func (.reg .b32 y) say(.reg .b32 x) { mov.b32 y, x; }";
    let text = link(&[first, second]).unwrap().merged().unwrap().text;
    assert!(text.contains("{ .reg .b32 %dropped5_0; call (%dropped5_0), say, (1); }"), "{text}");
}

/// The words of a kernel's IR, but for line numbers and the names of its functions.
fn meaning(program: &Program, kernel: usize) -> Option<Vec<String>> {
    let text = program.translate(kernel).ok()?.to_string();
    Some(
        text.split_whitespace()
            .filter(|word| !word.starts_with(['@', '"']))
            .map(Into::into)
            .collect(),
    )
}

#[test]
fn a_merged_program_means_what_its_files_did() {
    // A function's address is its position, which merging changes.
    for (path, text) in samples().into_iter().filter(|(path, _)| !path.ends_with("indirect.ptx")) {
        let original = Program::link([("a.ptx", text.as_str())]).unwrap();
        let merged = original.merged().unwrap();
        let again = Program::link([("a.ptx", merged.text.as_str())]).unwrap();
        for kernel in 0..original.kernels().len() {
            assert_eq!(meaning(&original, kernel), meaning(&again, kernel), "{}", path.display());
        }
    }
}
