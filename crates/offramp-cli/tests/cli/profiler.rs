//! `--profile` and `--trace`, on the CPU and through the NVIDIA back end.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::sandbox::{Expect, Sandbox};

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/profiled.cu");
const COUNT: &str = "count(int*)";
const SHUFFLE: &str = "shuffle(int const*, int const*, int*)";

/// The program, built once and with no line information.
static PROGRAM: LazyLock<&str> = LazyLock::new(|| {
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/profiled");
    Sandbox::new().offramp("cc -lnvToolsExt -o").args([path, SOURCE]).succeeds();
    path
});

/// The built program, with both variables set.
fn profiled(sandbox: &Sandbox, what: &str) -> Command {
    let mut command = sandbox.command(*PROGRAM);
    command.arg(what).env("OFFRAMP_PROFILE", "1").env("OFFRAMP_TRACE", "trace.json");
    command
}

/// The same, for each back end that can be tried here.
fn on_each_device(sandbox: &Sandbox, what: &str) -> [Command; 2] {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/stand-in-driver.sh");
    let driver = sandbox.command(script).args([env!("CARGO_BIN_EXE_offramp"), "driver"]).succeeds();
    ["cpu", "nvidia"].map(|device| {
        let mut command = profiled(sandbox, what);
        command.env("OFFRAMP_DEVICE", device).env("OFFRAMP_NO_FALLBACK", "1");
        command.env("OFFRAMP_NVIDIA_DRIVER", driver.trim_end());
        command
    })
}

/// The count in the first row of this name.
#[track_caller]
fn count(table: &str, name: &str) -> u64 {
    let row = table.lines().find(|row| row.contains('%') && row.contains(&format!("  {name}")));
    let cell = row.and_then(|row| row.split_whitespace().nth(3));
    cell.unwrap_or_else(|| panic!("no {name} in {table}")).parse().unwrap()
}

struct Trace(Vec<Value>);

impl Trace {
    fn of(sandbox: &Sandbox) -> Self {
        let mut whole: Value = serde_json::from_str(&sandbox.read("trace.json")).unwrap();
        Self(serde_json::from_value(whole["traceEvents"].take()).unwrap())
    }

    fn with(&self, field: &str, value: &str) -> Vec<&Value> {
        self.0.iter().filter(|event| event[field] == value).collect()
    }

    /// Each launch's track and name, by its start.
    fn launches(&self) -> Vec<String> {
        let mut launches = self.with("cat", "kernel");
        launches.sort_by(|a, b| interval(a).0.total_cmp(&interval(b).0));
        let tracks = self.with("name", "thread_name");
        let describe = |launch: &Value| {
            assert_eq!(launch["ph"], "X");
            let track = tracks.iter().find(|track| track["tid"] == launch["tid"]).unwrap();
            [&track["args"], launch].map(|it| it["name"].as_str().unwrap()).join(": ")
        };
        launches.into_iter().map(describe).collect()
    }
}

fn interval(event: &Value) -> (f64, f64) {
    let start = event["ts"].as_f64().unwrap();
    (start, start + event["dur"].as_f64().unwrap())
}

#[test]
fn the_table_and_the_trace_hold_all_the_work_on_each_device() {
    let sandbox = Sandbox::new();
    for mut command in on_each_device(&sandbox, "everything") {
        let outcome = command.outcome();
        let table = &outcome.stderr;
        assert!(outcome.status.success() && outcome.stdout == "1 1 -1...", "{outcome:#?}");
        assert_eq!(table.matches("profile on").count(), 1, "{table}");
        for (name, times) in [
            (COUNT, 3),
            (SHUFFLE, 1),
            ("host to device: 1.00 KiB", 1),
            ("device to host: 1.00 KiB", 1),
            ("fill: 2.00 KiB", 2),
            ("loading modules", 1),
            ("printf", 3),
        ] {
            assert_eq!(count(table, name), times, "{name} in {table}");
        }
        assert!(table.contains("4.00 KiB  1.00 KiB  device: 1 allocation not freed"), "{table}");

        let trace = Trace::of(&sandbox);
        let mut launches = trace.launches();
        launches[1..4].sort();
        let (first, replayed) = (format!("default stream: {COUNT}"), format!("stream 2: {COUNT}"));
        let shuffle = format!("side: {SHUFFLE}");
        assert_eq!(launches, [&first, &shuffle, &replayed, &replayed, "default stream: greet()"]);
        assert_eq!(trace.with("cat", "copy").len(), 4);

        let outer = interval(trace.with("name", "say \"hi\"\\\n\u{fffd}")[0]);
        let inner = interval(trace.with("name", "inner é")[0]);
        assert!(outer.0 <= inner.0 && inner.1 <= outer.1);
        let phases = |name| Vec::from_iter(trace.with("name", name).iter().map(|it| &it["ph"]));
        assert_eq!(phases("solver: step"), ["b", "e"]);
        assert_eq!([phases("done"), phases("never popped")], [["i"], ["X"]]);
    }
}

#[test]
fn run_names_the_form_and_the_slow_lines_of_each_kernel() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.offramp("run --profile --trace trace.json");
    let table = command.args([SOURCE, "--", "everything"]).outcome().stderr;
    for words in [
        "count(int*), in blocks of 256: warp-wide, with no slow line\n",
        "profiled.cu:20: gather: int value = in[index[threadIdx.x]];\n",
        "profiled.cu:21: scatter: out[value] = value;\n",
        "greet(), in blocks of 1: one-lane, because a block has only one thread",
    ] {
        assert!(table.contains(words), "{words} in {table}");
    }

    // The kernel lies within the range around it, and starts only once it is compiled.
    let trace = Trace::of(&sandbox);
    let of = |category| {
        interval(trace.with("cat", category).iter().find(|it| it["name"] == COUNT).unwrap())
    };
    let range = interval(trace.with("name", "inner é")[0]);
    assert!(of("compile").1 < of("kernel").0 && range.0 < of("kernel").0);

    let table = profiled(&sandbox, "everything").outcome().stderr;
    assert!(table.contains("-lineinfo") && table.contains(": gather: ld.global"), "{table}");
}

#[test]
fn unasked_it_says_nothing_and_a_trace_alone_prints_no_table() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.command(*PROGRAM).arg("everything").succeeds(), "-2 -2 -2...");
    let refused = "cudaErrorProfilerDisabled;";
    assert_eq!(sandbox.command(*PROGRAM).arg("pause").succeeds(), refused.repeat(2));
    profiled(&sandbox, "once").env("OFFRAMP_PROFILE", "0").succeeds();
    assert_eq!(Trace::of(&sandbox).launches().len(), 1);
}

#[test]
fn a_program_pauses_reads_and_clears() {
    let sandbox = Sandbox::new();
    for (setting, launches) in [("1", 2), ("paused", 1)] {
        let outcome = profiled(&sandbox, "pause").env("OFFRAMP_PROFILE", setting).outcome();
        assert_eq!(outcome.stdout, format!("{COUNT} {launches} 1;cudaSuccess;cudaSuccess;"));
        assert!(!outcome.stderr.contains(COUNT), "{outcome:#?}");
        assert_eq!(Trace::of(&sandbox).launches().len(), launches);
    }
}

#[test]
fn the_reports_survive_a_fault_and_a_kernels_exit() {
    let sandbox = Sandbox::new();
    for (what, status, last) in [("fault", None, SHUFFLE), ("exit", Some(7), "leave()")] {
        for mut command in on_each_device(&sandbox, what) {
            let outcome = command.outcome();
            assert_eq!(outcome.status.code(), status, "{outcome:#?}");
            assert_eq!(count(&outcome.stderr, COUNT), 1);
            assert_eq!(count(&outcome.stderr, &format!("{last} (")), 1);
            let launches = Trace::of(&sandbox).launches();
            assert!(launches.len() == 2 && launches[0].ends_with(COUNT), "{launches:?}");
        }
    }
}

#[test]
fn a_program_on_the_device_is_not_blamed_for_its_loaders_memory() {
    let sandbox = Sandbox::new();
    sandbox.write("a.c", "#include <stdio.h>\nint main(void) { puts(\"hello\"); }");
    let table = sandbox.offramp("run --profile --on-device a.c").outcome().stderr;
    assert_eq!(count(&table, "_start_alone"), 1);
    assert!(table.contains("0 B  device\n"), "{table}");
}

#[test]
fn one_table_spans_a_reset_and_a_forked_child_adds_none() {
    let sandbox = Sandbox::new();
    let table = profiled(&sandbox, "reset").outcome().stderr;
    assert_eq!((table.matches("profile on").count(), count(&table, COUNT)), (1, 2), "{table}");
    assert!(table.contains("2.00 KiB  3.00 KiB  device: 2 allocations not freed"), "{table}");
    assert_eq!(Trace::of(&sandbox).launches().len(), 2);
}

#[test]
fn all_the_processes_of_exec_share_one_trace() {
    let sandbox = Sandbox::new();
    sandbox.write("trace.json", "an old one");
    let mut command = sandbox.offramp("exec --trace trace.json -- sh -c");
    command.args(["cd /; $0 once; $0 once & $0 once; wait", *PROGRAM]).succeeds();
    let trace = Trace::of(&sandbox);
    let processes = trace.with("cat", "kernel").into_iter().map(|it| it["pid"].as_u64());
    assert_eq!(BTreeSet::from_iter(processes).len(), 3);
}

#[test]
fn bad_settings_are_reported_before_the_program_starts() {
    let sandbox = Sandbox::new();
    let source = "#include <stdio.h>\nint main(void) { puts(\"started\"); }";
    sandbox.write("a.c", source);
    for path in ["nowhere/trace.json", ".", "/dev/full"] {
        let causes = &["cannot write the trace", path];
        sandbox.offramp(&format!("run --trace {path} a.c")).fails_with(causes);
        sandbox.offramp(&format!("exec --trace={path} -- echo started")).fails_with(causes);
        profiled(&sandbox, "print").env("OFFRAMP_TRACE", path).fails_with(causes);
    }
    profiled(&sandbox, "print").env("OFFRAMP_PROFILE", "yes").fails_with(&["OFFRAMP_PROFILE"]);
    sandbox.offramp("run --trace a.c").fails_with(&[]);
    assert_eq!(sandbox.read("a.c"), source);
}

#[test]
fn a_trace_that_runs_out_of_room_is_still_whole() {
    let sandbox = Sandbox::new();
    profiled(&sandbox, "everything").outcome();
    let mut command = sandbox.offramp("exec --trace trace.json -- sh -c");
    let script = "$0 once; trap '' XFSZ; ulimit -f 3; $0 everything";
    let outcome = command.args([script, *PROGRAM]).outcome();
    assert!(outcome.status.success() && outcome.stderr.contains("it ends here"), "{outcome:#?}");
    assert_eq!(Trace::of(&sandbox).launches().len(), 1);
}

#[test]
fn memory_does_not_grow_over_a_million_launches() {
    let sandbox = Sandbox::new();
    let outcome = profiled(&sandbox, "many").outcome();
    assert_eq!(count(&outcome.stderr, COUNT), 1_000_000);
    let growth_kib: u64 = outcome.stdout.parse().unwrap();
    assert!(growth_kib < 8 << 10, "{growth_kib} KiB");
    let lines = BufReader::new(File::open(sandbox.path("trace.json")).unwrap()).lines();
    assert_eq!(lines.filter(|it| it.as_ref().unwrap().contains("\"kernel\"")).count(), 1_000_000);
}

#[test]
fn nvtx_serves_c_and_can_be_compiled_out() {
    let sandbox = Sandbox::new();
    let main = "int main(void) { nvtxRangePush(\"in C\"); nvtxRangePop(); return 0; }";
    sandbox.write("a.c", format!("#include <nvToolsExt.h>\n{main}"));
    let gcc = "exec -- gcc -std=c99 -pedantic -Wall -Wextra -Werror a.c";
    sandbox.offramp(&format!("{gcc} -DNVTX_DISABLE")).succeeds();
    sandbox.offramp(&format!("{gcc} -lnvToolsExt")).succeeds();
    sandbox.command("./a.out").env("OFFRAMP_TRACE", "trace.json").succeeds();
    assert_eq!(Trace::of(&sandbox).with("name", "in C").len(), 1);
}
