//! Races on global memory, the other faults of order, and what a user can do about a report.

use serde_json::Value;

use crate::sandbox::{Expect, Sandbox};

const RACES: &str = include_str!("../programs/races.cu");
const RACE: &str = "race on global memory";

fn built() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("races.cu", RACES);
    sandbox.offramp("exec --check -- nvcc -arch=sm_80 races.cu -o races").succeeds();
    sandbox
}

#[test]
fn each_fault_is_found_in_both_forms_and_its_twin_passes() {
    let cases: [(&str, &[&str]); 42] = [
        ("lanes", &[RACE, "no `__syncwarp`", "made at", "cudaMalloc(&data, 2048);"]),
        ("warps", &[RACE, "no barrier", "data[b * 64 + t] = t;", "(t ^ 32)];"]),
        ("blocks", &[RACE, "nothing orders the blocks"]),
        ("bytes", &[RACE, "write of 1 byte"]),
        ("same_value", &[RACE, "write of 4 bytes"]),
        ("narrow_scope", &[RACE, "the scope of one is only its own block"]),
        ("lock", &[RACE, "data[0] += 1;"]),
        ("two_locks", &[RACE, "data[0] += 1;"]),
        ("last_block", &[RACE, "data[b] = b;", "= data[t];"]),
        ("counter_reset", &[RACE, "words[0] = 0;"]),
        ("look_back", &[RACE, "if (bad) data"]),
        ("look_back_past_l1", &[RACE, "data[b - 1] + 1"]),
        ("absent_lane", &["shuffle from an absent lane", "thread (0, 0, 0)", "data[b] = sum;"]),
        ("absent_generic", &["shuffle from an absent lane", "thread (15, 0, 0)"]),
        ("late_barrier", &["race on shared memory", "block (7, 0, 0)"]),
        ("late_index", &["race on shared memory", "block (7, 0, 0)"]),
        ("late_count", &["out-of-bounds write", "block (7, 0, 0)"]),
        ("late_exit", &["never written", "block (7, 0, 0)"]),
        ("late_read", &["never written", "block (7, 0, 0)"]),
        ("late_store", &["race on shared memory", "block (7, 0, 0)"]),
        ("late_store_after_wait", &["race on shared memory", "block (7, 0, 0)"]),
        ("late_mask", &["race on shared memory", "block (7, 0, 0)"]),
        ("async_copy", &["`cp.async` is still writing", "tiles[bad]"]),
        ("unwritten_local", &["never written", "offset 60 in a 64-byte local variable"]),
        ("unwritten_choice", &["never written", "thread (31, 0, 0)", "offset 252"]),
        ("unwritten_bytes", &["never written", "offset 308 in a 400-byte", "8 times"]),
        ("late_local", &["never written", "offset 252 in a 256-byte", "block (7, 0, 0)"]),
        ("late_underrun", &["out-of-bounds read", "4 bytes before", "thread (40, 0, 0)"]),
        ("misaligned_local", &["misaligned read", "offset 2 in a 16-byte local variable"]),
        ("hoisted", &[RACE, "near ", "*sum += word;"]),
        ("merged", &[RACE, "near ", "*own = "]),
        ("deep_stack", &["stack overflow", "`cudaLimitStackSize` is 1024"]),
        ("stray", &["out-of-bounds write", "2048-byte", "it lands in another", "8192-byte"]),
        ("streams_launches", &[RACE, "on another stream", "cudaStreamWaitEvent", "= value;"]),
        ("streams_upload", &[RACE, "write by a copy", "from[b * 64 + t]"]),
        ("streams_host", &[RACE, "read by a copy", "thread (52, 0, 0) of block (7, 0, 0)"]),
        ("streams_pageable", &[RACE, "write by a copy"]),
        ("streams_destroyed", &[RACE, "kernel `fill(int*, int)` on another stream"]),
        ("streams_past_legacy", &[RACE, "kernel `fill(int*, int)` on another stream"]),
        ("streams_halves", &[RACE, "offset 1020"]),
        ("streams_allocation", &["use before allocation", "cudaMallocAsync(&own"]),
        ("streams_free", &["free", "kernel `fill(int*, int)`"]),
    ];
    let sandbox = built();
    for form in ["warp-wide", "one-lane"] {
        for (name, words) in cases {
            let run = |arguments: &[&str]| {
                let mut command = sandbox.command(sandbox.path("races"));
                command
                    .args(arguments)
                    .envs([("OFFRAMP_CHECK", "1"), ("OFFRAMP_FORM", form)])
                    .envs(
                        (name.starts_with("late") || name == "counter_reset")
                            .then_some(("OFFRAMP_WORKERS", "1")),
                    )
                    .outcome()
            };
            let (twin, outcome) = (run(&[name]), run(&[name, "bad"]));
            assert!(twin.status.success() && twin.stderr.is_empty(), "{name} {form}: {twin:#?}");
            assert_eq!(outcome.status.code(), Some(1), "{name} {form}: {outcome:#?}");
            assert!(
                words.iter().all(|it| outcome.stderr.contains(it))
                    && !outcome.stderr.contains("PTX line"),
                "{name} {form}: {outcome:#?}"
            );
        }
    }
}

#[test]
fn virtual_memory_is_called_by_its_name() {
    let case =
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/cases/driver/read_only_mapping.cu");
    Sandbox::new().offramp("run --check").arg(case).fails_with(&["range of mapped memory"]);
}

#[test]
fn findings_go_to_json_and_known_ones_can_be_suppressed() {
    let sandbox = built();
    sandbox.write("known.txt", "\u{feff}# Harmless here.\r\nrace:warps(*bool)\r\n");
    let run = |arguments| {
        sandbox.offramp(&format!(
            "exec --check --check-json found.json --suppressions known.txt -- ./races {arguments}"
        ))
    };
    assert_eq!(run("warps bad").outcome().stderr, "");
    run("warps bad").succeeds();
    run("same_value").succeeds();
    run("lanes bad").fails_with(&[RACE]);
    let text = std::fs::read_to_string(sandbox.path("found.json")).unwrap();
    let found = Vec::from_iter(text.lines().map(|it| serde_json::from_str::<Value>(it).unwrap()));
    let [suppressed, _, note, error] = &found[..] else { panic!("{text}") };
    assert_eq!([&suppressed["kind"], &suppressed["severity"]], ["race", "suppressed"]);
    assert_eq!([&note["kind"], &note["severity"]], ["same-value", "note"]);
    assert_eq!([&error["kernel"], &error["severity"]], ["lanes(int*, int*, bool)", "error"]);
    assert!(error["places"][0].as_str().unwrap().contains("races.cu:"), "{error}");

    sandbox.write("known.txt", "\nwarps");
    run("warps").fails_with(&["known.txt:2", "KIND:PATTERN"]);
}
