//! Rewrites of the vector IR. `tests/vector` has file tests of each.

mod cost;
mod dead_code;
mod fission;
mod pack;
mod rewrite;
mod schedule;
mod split;
mod straighten;
mod unroll;

use cost::cost;
pub use dead_code::remove_dead_code;
pub use fission::fission;
pub use pack::pack;
pub use rewrite::simplify;
pub use schedule::schedule;
pub use split::split;
pub use straighten::straighten;
pub use unroll::unroll_gangs;

use super::{Cpu, Kernel, verify};

/// Makes a kernel fast on that CPU.
pub fn optimise(kernel: Kernel, cpu: Cpu) -> Kernel {
    let kernel = tidy(simplify(&tidy(kernel)));
    let kernel = tidy(straighten(&unroll_gangs(&kernel).map_or(kernel, tidy)));
    let plain = tidy(split(&kernel, cpu));
    let packed = pack(&kernel).map(|packed| tidy(split(&tidy(packed), cpu)));
    let best = packed.filter(|it| cost(it, cpu) < cost(&plain, cpu)).unwrap_or(plain);
    let mut best = fission(&best, cpu).map_or(best, tidy);
    schedule(&mut best, cpu);
    tidy(best)
}

/// Follows each transform. A test build verifies the kernel, and names the caller's line if it is wrong.
#[track_caller]
fn tidy(mut kernel: Kernel) -> Kernel {
    debug_assert_eq!(verify(&kernel), Ok(()));
    remove_dead_code(&mut kernel);
    debug_assert_eq!(verify(&kernel), Ok(()));
    kernel
}
