//! What is allocated, copied and freed on a device with its own memory.

use super::{Program, run, stand_in_driver};
use crate::sandbox::Expect;

/// `in` is only read, `between` is wholly written first, and `out` has gaps.
const SOURCE: &str = r#"#include <stdio.h>
static int in[1000], between[1000], out[1000];
int main(void) {
  in[11] = 5, out[11] = 7, puts("start");
  for (int t = 0; t < 20; t++) {
    for (int i = 10; i < 110; i++) between[i] = in[i] + t + (t > 0 ? out[118 - i + i % 2] : 0);
    for (int i = 10; i < 110; i += 2) out[i] = between[i + 1] + between[119 - i];
  }
  printf("%d %d %d %d\n", out[10], out[11], out[108], between[109]);
}"#;

#[test]
fn each_array_is_copied_once_at_most_and_freed_on_every_path() {
    let program = Program::new(SOURCE, "");
    let (sandbox, expected) = (&program.sandbox, program.plain_output(""));
    let (output, log) = run(&mut program.on_cpu());
    assert_eq!(
        (&output, &*log[&5][0]),
        (&expected, "ran on the device: launches 40, bytes in 0, bytes out 0")
    );

    let driver = stand_in_driver().display();
    sandbox.write("driver.c", include_str!("../../auto/failing_driver.c"));
    let mut build = sandbox.command("cc");
    build.args([
        "-shared",
        "-fPIC",
        "driver.c",
        "-o",
        "driver.so",
        &format!("-DDRIVER=\"{driver}\""),
    ]);
    build.args(["-Wl,--no-as-needed", &driver.to_string()]).succeeds();

    for allowed in 0..=3 {
        let mut command = program.on_card(&sandbox.path("driver.so"));
        let outcome = command.env("FAIL_FROM", (allowed + 1).to_string()).outcome();
        assert!(outcome.status.success() && outcome.stdout == expected, "{outcome:#?}");
        let [allocated, freed] = ["allocated ", "freed "].map(|event| {
            let mut addresses: Vec<_> =
                outcome.stderr.lines().filter_map(|it| it.strip_prefix(event)).collect();
            addresses.sort_unstable();
            addresses
        });
        assert!(allocated.len() == allowed && allocated == freed, "{outcome:#?}");
        let path = match allowed {
            3 => "ran on the device: launches 40, bytes in 796, bytes out 796",
            _ => "ran on the host: out of memory",
        };
        assert!(outcome.stderr.contains(path), "{outcome:#?}");
    }

    let (output, log) = run(&mut program.on_card("/no/such/driver".as_ref()));
    assert!(output == expected && log[&5][0].starts_with("ran on the host"), "{log:?}");
}

/// The first time loop leaves its arrays to `sweep`. The second reads one, and the third has a region
/// that stays on the host.
const TIME_LOOPS: &str = r#"#include <stdio.h>
#include <stdlib.h>
static int sweep(int n, int **from, int **to) {
  int most = 0;
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      to[i][j] = (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]) / 4;
      if (to[i][j] > most) most = to[i][j];
    }
  return most;
}
static int settle(int n, int **u, int **v) {
  for (int step = 0;; step++) {
    int most = sweep(n, u, v), **old = u;
    u = v, v = old;
    printf("%d ", most);
    if (step == 19) return most;
  }
}
int main(int n) {
  int *u[50], *v[50];
  for (int i = 0; i < 50; i++) u[i] = calloc(100, sizeof(int)), v[i] = u[i] + 50, u[i][i] = 99999;
  n += 49, settle(n, u, v), puts("");
  for (int step = 0; step < 2; step++) sweep(n, u, v), sweep(n, v, u), printf("%d ", u[9][9]);
  for (int step = 0; step < 2; step++) sweep(n, u, v), sweep(n, v, v), sweep(n, v, u);
  printf("%d %d\n", u[20][21], v[30][28]);
}"#;

#[test]
fn arrays_stay_on_the_device_while_a_loop_leaves_them_to_its_regions() {
    let program = Program::new(TIME_LOOPS, "");
    let (output, log) = run(&mut program.on_card(stand_in_driver()));
    assert_eq!(output, program.plain_output(""));
    // Only the maximum goes to and fro, once the first two steps have brought all that is read.
    let is_cheap = |entry: &String| entry.ends_with("bytes in 4, bytes out 4");
    let (quiet, others) = log[&5].split_at(20);
    assert!(quiet[2..].iter().all(is_cheap) && !others[..4].iter().any(is_cheap), "{log:#?}");
    assert!(others[5].contains("`from` overlaps `to`") && !is_cheap(&others[6]), "{log:#?}");
}
