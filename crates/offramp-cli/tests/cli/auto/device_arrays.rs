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
