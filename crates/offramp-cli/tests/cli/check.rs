//! The checker around a whole program: what it prints, and the status that it leaves.

use std::thread;

use crate::sandbox::{Expect, KERNEL, Sandbox};

const FAULTS: &str = include_str!("../programs/faults.cu");

#[test]
fn a_built_program_is_checked_by_a_variable_and_fails_though_it_ignores_errors() {
    let sandbox = &Sandbox::new();
    sandbox.write("faults.cu", FAULTS);
    sandbox.offramp("exec --check -- nvcc faults.cu -o faults").succeeds();
    let run = |arguments: &[&str]| {
        sandbox.command(sandbox.path("faults")).args(arguments).env("OFFRAMP_CHECK", "1").outcome()
    };
    let cases: [(&str, i32, &[&str]); 14] = [
        ("await", 1, &["deadlock in kernel `await(int volatile*)`", "while (!*flag)"]),
        ("dereference", 1, &["host dereferenced a device pointer", "offset 12", "= data[3];"]),
        ("repeats", 1, &["found 1 error:\n  6200 times: race on shared memory", "faults.cu:13"]),
        ("status", 7, &["found 1 error"]),
        ("exit", 1, &["found 1 error"]),
        ("trap", 1, &["kernel `give_up` trapped"]),
        ("leak", 0, &["warning: the program leaked 128 bytes in 1 allocation"]),
        ("pool-bounds", 1, &["0 bytes past the end of the 124-byte allocation"]),
        ("pool-free", 1, &["use after free"]),
        ("registered", 1, &["read through a host pointer"]),
        ("copy-through", 1, &["never written", "thread (31, 0, 0)"]),
        ("copy-back", 1, &["copy to the host of memory that was never written"]),
        ("copy-past", 1, &["invalid copy", "runs 4 bytes past the end"]),
        ("double-free", 1, &["invalid free", "which has been freed"]),
    ];
    let check = |&(name, status, words): &(&str, i32, &[&str])| {
        let twin = run(&[name]);
        let own_status = if name == "status" { 7 } else { 0 };
        assert_eq!((twin.status.code(), &*twin.stderr), (Some(own_status), ""), "{name}");
        let outcome = run(&[name, "bad"]);
        assert_eq!(outcome.status.code(), Some(status), "{name}: {outcome:#?}");
        assert!(words.iter().all(|it| outcome.stderr.contains(it)), "{name}: {outcome:#?}");
        assert!(outcome.stderr.lines().count() < 20, "{name}: {outcome:#?}");
        assert!(outcome.stdout == twin.stdout || name == "dereference", "{name}: {outcome:#?}");
    };
    // The first has to wait out the checker's patience.
    thread::scope(|scope| {
        scope.spawn(|| check(&cases[0]));
        cases[1..].iter().for_each(check);
    });
    assert_eq!(sandbox.command(sandbox.path("faults")).args(["repeats", "bad"]).succeeds(), "done");
}

#[test]
fn the_checker_never_leaves_a_program_unchecked_on_a_gpu() {
    let sandbox = Sandbox::new();
    sandbox.write("a.cu", KERNEL);
    let outcome = sandbox.offramp("run --check --device nvidia a.cu").outcome();
    assert!(outcome.stdout == "42" && outcome.stderr.contains("only on the CPU"), "{outcome:#?}");
    sandbox.offramp("run --check --device amd --no-fallback a.cu").fails_with(&["only on the CPU"]);
}
