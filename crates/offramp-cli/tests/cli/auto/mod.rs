//! `--auto`, with offload forced.

mod device_arrays;
mod math;
mod reports;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::sandbox::{Expect, Sandbox};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const ON_DEVICE: &str = "ran on the device";

/// What the log said each time that the region at each line was reached.
type Log = BTreeMap<u32, Vec<String>>;

/// A program built with `--auto`.
struct Program {
    sandbox: Sandbox,
    file: &'static str,
}

impl Program {
    fn new(source: &str, flags: &str) -> Self {
        Self::named("main.c", source, flags)
    }

    fn named(file: &'static str, source: &str, flags: &str) -> Self {
        let sandbox = Sandbox::new();
        sandbox.write(file, source);
        // The remarks tell of kernels that do not compile.
        let built =
            sandbox.offramp(&format!("cc --auto --explain -w {file} -o app {flags}")).outcome();
        assert!(built.status.success() && !built.stderr.contains("no loop of"), "{}", built.stderr);
        Self { sandbox, file }
    }

    /// What it prints when it is built without `--auto`.
    fn plain_output(&self, flags: &str) -> String {
        self.sandbox.offramp(&format!("cc -w {} -o plain {flags}", self.file)).succeeds();
        self.sandbox.command(self.sandbox.path("plain")).succeeds()
    }

    fn on_cpu(&self) -> Command {
        let mut command = self.sandbox.command(self.sandbox.path("app"));
        command
            .env("OFFRAMP_AUTO", "always")
            .env("OFFRAMP_AUTO_LOG", "1")
            .env("OFFRAMP_DEVICE", "cpu");
        command
    }

    /// Through the NVIDIA back end, whose memory is its own.
    fn on_card(&self, driver: &Path) -> Command {
        let mut command = self.on_cpu();
        command.env("OFFRAMP_DEVICE", "nvidia").env("OFFRAMP_NO_FALLBACK", "1");
        command.env("OFFRAMP_NVIDIA_DRIVER", driver);
        command
    }
}

fn stand_in_driver() -> &'static Path {
    static DRIVER: std::sync::LazyLock<PathBuf> = std::sync::LazyLock::new(|| {
        let sandbox = Sandbox::new();
        let mut command = sandbox.command(format!("{ROOT}/scripts/stand-in-driver.sh"));
        command.args([
            env!("CARGO_BIN_EXE_offramp"),
            concat!(env!("CARGO_TARGET_TMPDIR"), "/cli/auto"),
        ]);
        command.succeeds().trim_end().into()
    });
    &DRIVER
}

/// Returns the output and the log.
#[track_caller]
fn run(command: &mut Command) -> (String, Log) {
    let outcome = command.outcome();
    assert!(outcome.status.success(), "{outcome:#?}");
    let mut log = Log::new();
    for entry in outcome.stderr.lines().filter_map(|line| line.strip_prefix("offramp: main.")) {
        let (line, what) = entry.split_once(':').unwrap().1.split_once(": ").unwrap();
        log.entry(line.parse().unwrap()).or_default().push(what.into());
    }
    (outcome.stdout, log)
}

/// Runs a case on both kinds of device. `regions` has a `k` for each call that is to run as kernels,
/// and an `h` for each that the host is to run.
fn check_case(name: &str, regions: &[(u32, &str)]) {
    let source = fs::read_to_string(format!("{ROOT}/tests/cases/loops/{name}.c")).unwrap();
    let directives =
        |prefix| source.lines().filter_map(move |line: &str| line.strip_prefix(prefix));
    let expected: String = directives("// stdout: ").flat_map(|line| [line, "\n"]).collect();
    let program = Program::new(&source, "");
    for mut command in [program.on_cpu(), program.on_card(stand_in_driver())] {
        let (output, log) =
            run(command.args(directives("// args: ").flat_map(str::split_whitespace)));
        assert_eq!(output, expected);
        let letter = |entry: &String| if entry.starts_with(ON_DEVICE) { 'k' } else { 'h' };
        let ran: Vec<(_, String)> =
            log.iter().map(|(line, all)| (*line, all.iter().map(letter).collect())).collect();
        assert!(
            ran.iter().map(|(line, calls)| (*line, &**calls)).eq(regions.iter().copied()),
            "{log:#?}"
        );
    }
}

#[test]
fn gemm() {
    check_case("gemm", &[(14, "kkk"), (25, "k")]);
}

#[test]
fn jacobi_partial_writes() {
    check_case("jacobi_partial_writes", &[(26, "kkk"), (36, "k"), (46, "k")]);
}

#[test]
fn not_affine() {
    check_case("not_affine", &[(18, "k"), (25, "k"), (35, "k")]);
}

#[test]
fn overlapping_pointers() {
    check_case("overlapping_pointers", &[(19, "khhhhhh"), (30, "k")]);
}

#[test]
fn triangular_solve() {
    check_case("triangular_solve", &[(15, "k"), (34, "k")]);
}

#[test]
fn trip_counts_and_live_scalars() {
    check_case("trip_counts_and_live_scalars", &[(20, "kkkkk")]);
}

#[test]
fn each_feature_takes_the_path_that_it_should() {
    check_paths("main.c", include_str!("../../auto/features.c"), "");
}

#[test]
fn everyday_c() {
    check_paths("main.c", include_str!("../../auto/everyday.c"), "-Xcompiler -march=native");
}

#[test]
fn containers_and_classes() {
    check_paths("main.cpp", include_str!("../../auto/containers.cpp"), "-Xcompiler -march=native");
}

#[test]
fn openmp_keeps_its_private_variables_and_its_other_loops() {
    check_paths("main.c", include_str!("../../auto/openmp.c"), "-Xcompiler -fopenmp");
}

/// Compares a program with its plain build, and its log with its comments.
fn check_paths(file: &'static str, source: &str, flags: &str) {
    let program = Program::named(file, source, flags);
    let expected = program.plain_output(flags);
    let devices = [
        (program.on_cpu(), [ON_DEVICE, "depends on data overlaps"]),
        (program.on_card(stand_in_driver()), ["exists is not known"; 2]),
    ];
    for (mut command, [if_shared_only, if_read_overlaps]) in devices {
        let (output, mut log) = run(&mut command);
        assert_eq!(output, expected);
        for (line, text) in (1..).zip(source.lines()) {
            let Some((_, wanted)) = text.split_once("// => ") else { continue };
            let wanted = wanted
                .replace("device", ON_DEVICE)
                .replace("shared memory only", if_shared_only)
                .replace("read overlaps", if_read_overlaps);
            let entries = log.remove(&line).unwrap_or_default();
            let is_said = |words| entries.iter().any(|entry| entry.contains(words));
            let is_wanted = |entry: &String| wanted.split(", ").any(|words| entry.contains(words));
            assert!(
                wanted.split(", ").all(is_said) && entries.iter().all(is_wanted),
                "{text}\n{entries:#?}"
            );
        }
        assert!(log.is_empty(), "{log:#?}");
    }
}

#[test]
fn kernels_fuse_and_wrap_as_the_original_does() {
    let source = r#"
        #include <stdio.h>
        static double x[64], y[64]; static int z[64];
        __attribute__((noinline)) static void fill(int first, double scale) {
          for (int i = 0; i < 64; i++) x[i] = i / 7.0, y[i] = x[i] * scale - i, z[i] = (first + i) / 2;
        }
        int main(int count) {
          fill(2147483600 + count, 7.0 * count);
          for (int i = 0; i < 64; i++) printf("%a %d\n", y[i], z[i]);
        }"#;
    let outputs = ["off", "on"].map(|contraction| {
        let flags = format!("-O2 -Xcompiler -march=native,-fwrapv,-ffp-contract={contraction}");
        let program = Program::new(source, &flags);
        let (output, log) = run(&mut program.on_cpu());
        assert!(log[&5][0].starts_with(ON_DEVICE), "{log:?}");
        assert_eq!(output, program.plain_output(&flags));
        output
    });
    assert_eq!(outputs[0] != outputs[1], std::is_x86_feature_detected!("fma"));
}
