//! Rewrites of the IR. Each takes and leaves a function in SSA form.
//!
//! `tests/transforms` has file tests of each.

mod alignment;
mod dead_code;
mod disjoint;
mod exits;
mod flag_reads;
mod floats;
mod frames;
mod induction;
mod inline;
mod instrument;
mod join_accesses;
mod lane_by_lane;
mod locals;
mod lockstep;
mod lone_thread;
mod matrices;
mod normal_form;
mod peephole;
mod promote;
mod reducible;
mod shared_addresses;
mod simplify;
mod thread_index;
mod unroll;

pub use alignment::{assert_alignment, remove_alignment_tests};
pub use dead_code::remove_dead_code;
pub use disjoint::add_disjoint_bits;
pub use exits::return_exits;
pub use flag_reads::{meet_after_flag_reads, yield_after_flag_reads};
pub use floats::retype_floats;
pub use frames::split_frame;
pub use induction::split_inductions;
pub use inline::inline;
pub use instrument::instrument;
pub use join_accesses::join_shared_accesses;
pub use lane_by_lane::{is_outlined_loop, run_loops_lane_by_lane};
pub use locals::lay_out_locals;
pub use lockstep::{is_meeting, take_turns};
pub use lone_thread::{without_barriers, without_peers};
pub use matrices::{expand_matrices, guard_matrices};
pub use normal_form::normalise;
pub use promote::promote_slots;
pub use reducible::{dispatch, make_reducible};
pub use shared_addresses::shorten_shared_addresses;
pub use simplify::simplify;
pub use thread_index::specialise;
pub use unroll::unroll_barrier_loops;

use crate::analysis::calls::is_solo;
use crate::analysis::dependence::per_thread_values;
use crate::geometry::Geometry;
use crate::{Function, Module};

/// Promoting a slot can reveal addresses that were stored in it, and so on, but seldom far.
const PROMOTION_ROUNDS: usize = 4;

const SMALL_FUNCTION: usize = 60;

/// Unrolling a loop can settle the trip count of one inside it or after it.
const UNROLLING_ROUNDS: usize = 3;

/// Runs a transform. A test build then verifies the function, and names the caller's line if it is wrong.
#[track_caller]
pub fn run<R>(function: &mut Function, transform: impl FnOnce(&mut Function) -> R) -> R {
    let result = transform(function);
    debug_assert_eq!(crate::verify_function(function), Ok(()));
    result
}

/// As [`run`], for a transform of a whole module.
#[track_caller]
pub fn run_on_module<R>(module: &mut Module, transform: impl FnOnce(&mut Module) -> R) -> R {
    let result = transform(module);
    debug_assert_eq!(crate::verify(module), Ok(()));
    result
}

/// What both forms start from: the kernel with its callees inlined as far as is reasonable, and
/// specialised for one block shape.
pub fn prepare(module: &mut Module, geometry: Geometry) {
    // Warps need their callees inlined to run them in vectors. A lone thread saves only the call.
    flatten(module, if geometry.threads() == 1 { SMALL_FUNCTION } else { usize::MAX });
    fit_to_block(module, geometry);
}

/// As [`prepare`], but each function keeps its own frame.
pub fn prepare_for_debugger(module: &mut Module, geometry: Geometry) {
    module.functions.values_mut().for_each(tidy);
    run_on_module(module, return_exits);
    fit_to_block(module, geometry);
}

fn fit_to_block(module: &mut Module, geometry: Geometry) {
    for function in module.functions.values_mut() {
        if geometry.threads() == 1 {
            run(function, without_barriers);
        }
        if geometry.threads() == 1 || is_solo(function) {
            run(function, without_peers);
        }
        run(function, |it| specialise(it, geometry));
        tidy(function);
    }
}

/// What a GPU starts from: as [`prepare`], but for blocks of any shape.
pub fn prepare_for_any_block(module: &mut Module) {
    module.functions.values_mut().for_each(|it| run(it, remove_alignment_tests));
    flatten(module, usize::MAX);
    for function in module.functions.values_mut() {
        run(function, |it| expand_matrices(it, |_, _| true));
        tidy(function);
    }
}

fn flatten(module: &mut Module, largest_copied: usize) {
    module.functions.values_mut().for_each(tidy);
    run_on_module(module, |it| inline(it, largest_copied));
    run_on_module(module, return_exits);
}

/// Readies a prepared kernel's addresses for variance analysis. The one-lane form goes without, and so
/// can be the reference for it. Returns `None` if the local memory is too large.
pub fn expose_variances(kernel: &mut Function, geometry: Geometry) -> Option<()> {
    for _ in 0..UNROLLING_ROUNDS {
        if !run(kernel, unroll_barrier_loops) {
            break;
        }
        run(kernel, simplify);
        run(kernel, normalise);
    }
    run(kernel, |it| add_disjoint_bits(it, geometry));
    tidy(kernel);
    run(kernel, shorten_shared_addresses);
    run(kernel, lay_out_locals)?;
    run(kernel, simplify);
    run(kernel, normalise);
    run(kernel, |it| split_inductions(it, &per_thread_values(it)));
    run(kernel, retype_floats);
    run(kernel, simplify);
    run(kernel, normalise);
    Some(())
}

fn tidy(function: &mut Function) {
    run(function, simplify);
    for _ in 0..PROMOTION_ROUNDS {
        if !run(function, promote_slots) {
            break;
        }
        run(function, simplify);
    }
}
