//! Each check refuses the false claim that it is there for.

use cranelift_entity::EntitySet;
use offramp_ir::analysis::variance::Carry;
use offramp_ir::geometry::Geometry;
use offramp_ir::transform::{normalise, prepare};
use offramp_ir::{Function, Module};
use offramp_ptx::Program;

use crate::machine::plan::{Barriers, Plan};
use crate::machine::{Machine, ready_to_cut};

/// `odd` holds in every other lane.
fn module(functions: &str, body: &str) -> Module {
    let text = format!(
        ".version 8.0 .target sm_70 .address_size 64 {functions}
        .entry k(.param .u64 pointer) {{ .reg .b32 t, v; .reg .b64 p; .reg .pred odd;
        ld.param.u64 p, [pointer]; mov.u32 t, %tid.x; and.b32 v, t, 1; setp.eq.u32 odd, v, 1;
        {body} }}"
    );
    let mut module = Program::link([("k.ptx", &*text)]).unwrap().translate(0).unwrap();
    prepare(&mut module, Geometry::new([64, 1, 1], Default::default()).unwrap());
    module.functions.values_mut().for_each(normalise);
    module
}

#[track_caller]
fn refuses(body: &str, falsify: impl Fn(&mut Plan), complaint: &str) {
    let module = module("", body);
    let kernel: Function = ready_to_cut(&module);
    let mut plan = Plan::new(&kernel, &EntitySet::new(), true);
    assert_eq!(super::plan(&kernel, &plan), Ok(()));
    falsify(&mut plan);
    let error = super::plan(&kernel, &plan).unwrap_err();
    assert!(error.ends_with(complaint), "{error}");
}

#[test]
fn a_collective_in_either_arm_must_wait() {
    let body = "@odd bra other; vote.sync.ballot.b32 v, odd, -1; bra end;
        other: vote.sync.ballot.b32 v, !odd, -1; end: st.global.u32 [p], v;";
    refuses(body, |plan| plan.scattered.clear(), "lanes that come another way");
}

#[test]
fn a_collective_must_wait_for_the_stores_of_lanes_that_exit() {
    let body = "@odd bra end; bar.warp.sync -1; ld.global.u32 t, [p]; end: st.global.u32 [p], t;";
    refuses(body, |plan| plan.scattered.clear(), "lanes that store and exit");
}

#[test]
fn a_collective_must_wait_for_lanes_that_a_barrier_holds() {
    let body = "@odd bra join; barrier.sync 0; join: bar.warp.sync -1;";
    refuses(body, |plan| plan.scattered.clear(), "lanes that come another way");
}

#[test]
fn a_barrier_in_a_divergent_loop_ends_no_phase() {
    let body = "again: barrier.sync 0; sub.u32 t, t, 1; setp.gt.s32 odd, t, 0; @odd bra again;
        barrier.sync 0;";
    refuses(body, |plan| plan.barriers = Barriers::BlockPhases, "only some threads");
}

#[test]
fn threads_that_leave_by_a_shared_block_must_be_counted() {
    let body = "@odd bra out; bar.sync 0; bra end;
        out: ld.global.u32 t, [p]; end: st.global.u32 [p], t;";
    refuses(body, |plan| plan.ragged.clear(), "that have exited");
}

#[test]
fn a_loaded_value_is_not_kept_once_for_the_block() {
    let body = "ld.global.u32 v, [p]; add.u32 v, v, 1; bar.sync 0; st.global.u32 [p], v;";
    let mut machine = Machine::new(&module("", body)).unwrap();
    machine.points[1].carried.iter_mut().for_each(|(_, carry)| *carry = Carry::BlockUniform);
    assert!(super::machine(&machine).unwrap_err().ends_with("once for the whole block"));
}

#[test]
fn a_call_holds_no_barrier() {
    let recursive = ".func f() { bar.sync 0; call f, (); ret; }";
    let error = super::callees(&module(recursive, "call f, ();")).unwrap_err();
    assert!(error.ends_with("runs lane by lane"), "{error}");
}
