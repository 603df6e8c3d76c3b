//! Once it starts, the program is on its own.

use std::fs::{self, File};
use std::os::unix::process::ExitStatusExt;
use std::thread;
use std::time::Duration;

use rustix::process::Signal;

use crate::sandbox::{Expect, KERNEL, Sandbox};

#[test]
fn arguments_input_status_and_signals_are_the_programs() {
    let sandbox = Sandbox::new();
    let source = r#"
        #include <signal.h>
        #include <stdio.h>
        int main(int count, char** arguments) {
          if (count == 1) raise(SIGPIPE);
          for (int i = 0; i < count; i++) printf("[%s]", arguments[i]);
          putchar(getchar());
          return 37;
        }"#;
    sandbox.write("src/echo.c", source);
    let input = File::open(sandbox.write("input", "!")).unwrap();
    let mut command = sandbox.offramp("run src/echo.c -- --help --device -- -o");
    let outcome = command.args(["", "a b"]).stdin(input).outcome();
    assert_eq!(outcome.stdout, "[src/echo][--help][--device][--][-o][][a b]!");
    assert_eq!((outcome.status.code(), outcome.stderr.as_str()), (Some(37), ""));

    let status = sandbox.offramp("run src/echo.c").outcome().status;
    assert_eq!(status.signal(), Some(Signal::PIPE.as_raw()));
}

#[test]
fn a_missing_device_warns_and_falls_back_unless_told_not_to() {
    let sandbox = Sandbox::new();
    sandbox.write("a.cu", KERNEL);
    assert_eq!(sandbox.offramp("run --device cpu --no-fallback a.cu").succeeds(), "42");

    let outcome = sandbox.offramp("run a.cu --device=nvidia:99").outcome();
    assert!(outcome.status.success() && outcome.stdout == "42", "{outcome:#?}");
    assert!(outcome.stderr.contains("nvidia:99"), "{outcome:#?}");

    sandbox.offramp("run --no-fallback a.cu --device nvidia:99").fails_with(&["nvidia:99"]);
    let mut command = sandbox.offramp("run --no-fallback a.cu");
    command.env("OFFRAMP_DEVICE", "nvidia:99").fails_with(&["nvidia:99"]);
}

#[test]
fn the_example_draws_a_picture() {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/ray_tracer.cu");
    let stdout = Sandbox::new().offramp("run").arg(example).succeeds();
    let (picture, summary) = stdout.trim_end().rsplit_once('\n').unwrap();
    assert!(picture.lines().all(|line| line.len() == 80), "{stdout}");
    assert!(" .:-=+*#".chars().all(|shade| picture.contains(shade)), "{stdout}");
    let rays: u64 = summary.split(' ').next().unwrap().parse().unwrap();
    let samples = 80 * 44 * 1024;
    assert!((samples..10 * samples).contains(&rays), "{summary}");
}

#[test]
fn a_build_leaves_no_files_behind_even_if_killed() {
    let sandbox = Sandbox::new();
    sandbox.write("a.c", "int main(void) {}");
    let tmp = sandbox.path("tmp");
    fs::create_dir(&tmp).unwrap();
    let is_clean = || fs::read_dir(&tmp).unwrap().next().is_none();
    sandbox.offramp("run a.c").env("TMPDIR", &tmp).succeeds();
    assert!(is_clean());

    sandbox.counting_clang("kill -KILL $PPID; exit");
    let outcome = sandbox.offramp("run a.c").env("TMPDIR", &tmp).outcome();
    assert_eq!(outcome.status.signal(), Some(Signal::KILL.as_raw()));
    let mut polls = (0..3000).inspect(|_| thread::sleep(Duration::from_millis(10)));
    assert!(polls.any(|_| is_clean()));
}
