//! What common patterns become. They would still give the right results if these were lost.

use std::collections::BTreeSet;

use expect_test::{Expect, expect};
use offramp_abi::compile::{Compiled, Effort, Form, Request};
use offramp_abi::notes::Limit;
use offramp_codegen::{LlvmCompiler, Stage};
use offramp_ir::vector::Kernel;
use offramp_ptx::Program;
use regex_lite::Regex;

/// `x` and `y` are the thread's place in the grid, `t` is `threadIdx.x`, and `a` points to `p[x]`.
const PROLOGUE: &str = "
    .version 8.0 .target sm_70 .address_size 64
    .shared .align 4 .b32 tile[256];
    .entry k(.param .u64 pointer, .param .u32 count) {
    .reg .b32 n, t, x, y, v, w; .reg .b64 p, a; .reg .pred c;
    ld.param.u64 p, [pointer]; ld.param.u32 n, [count];
    mov.u32 t, %tid.x; mad.lo.s32 x, %ctaid.x, %ntid.x, t; mad.lo.s32 y, %ctaid.y, %ntid.y, %tid.y;
    mad.wide.s32 a, x, 4, p;";

/// Each is a pattern for a line of the vector IR.
const SIGNS: [(&str, &str); 10] = [
    (r"store\.\S+ v\d+, [^,]+$", "stores"),
    (r"store\.\S+ v\d+, [^,]+, ", "masked stores"),
    (r"x\d+ = load\.\S+ v\d+$", "vector loads"),
    (r"load\.\S+ v\d+, ", "masked loads"),
    (r"gather\.", "gathers"),
    (r"scatter\.", "scatters"),
    (r"each_lane", "lane loops"),
    (r"shuffle\[[^*]*[ +][^*]*\]", "permutations"),
    (r"get\.strip", "strips"),
    (r"x\d+ = get\.slot", "saved vectors"),
];

/// The kernel, and its code at one stage.
fn compile(block: [u32; 3], body: &str, wanted: Stage) -> (Compiled, String) {
    let text = format!("{PROLOGUE} {body} }}");
    let program = Program::link([("k.ptx", text.as_str())]).unwrap();
    let request = Request {
        kernel: program.extract(0, false).unwrap().0,
        effort: Effort::Full,
        block,
        cpu: "x86-64-v4".into(),
        form: Form::WarpWide,
        checked: false,
        translated: false,
    };
    let mut code = String::new();
    let mut watch = |stage, text: &dyn Fn() -> String| {
        if stage == wanted {
            code = text();
        }
    };
    let compiled = LlvmCompiler.compile_watched(&request, &mut watch).unwrap();
    if wanted == Stage::Fitted && !code.is_empty() {
        assert_eq!(code.parse::<Kernel>().unwrap().to_string(), code);
    }
    (compiled, code)
}

#[track_caller]
fn check(block: [u32; 3], body: &str, expected: Expect) {
    let (compiled, code) = compile(block, body, Stage::Fitted);
    let shows = |sign| {
        let sign = Regex::new(sign).unwrap();
        code.lines().any(|line| sign.is_match(line))
    };
    let mut found = BTreeSet::from_iter(SIGNS.iter().filter(|it| shows(it.0)).map(|it| it.1));
    // Those of a loop that runs lane by lane are not in the vector IR.
    let (_, llvm) = compile(block, body, Stage::Optimised);
    found.extend(llvm.contains("call void @llvm.prefetch").then_some("prefetches"));
    found.extend(compiled.suspends.then_some("scheduler"));
    let notes = String::from_iter(compiled.notes.iter().map(|note| format!(" [{:?}]", note.limit)));
    let found = Vec::from_iter(found).join(", ");
    expected.assert_eq(&format!("{:?}{notes}: {found}", compiled.form));
}

#[test]
fn neighbouring_threads_share_an_access() {
    check([256, 1, 1], "st.global.u32 [a], x;", expect!["WarpWide: prefetches, stores"]);
}

#[test]
fn a_bounds_check_masks_only_the_last_warp() {
    check(
        [256, 1, 1],
        "setp.lt.s32 c, x, n; @c st.global.u32 [a], x;",
        expect!["WarpWide: masked stores, prefetches, stores"],
    );
}

#[test]
fn a_loaded_pointer_gives_no_constant_base() {
    let body = "mad.wide.s32 a, x, 8, p; ld.global.u64 a, [a]; st.global.u32 [a+64], x;";
    let (_, code) = compile([256, 1, 1], body, Stage::Optimised);
    assert!(
        code.contains("llvm.masked.scatter") && !code.contains("x i8], ptr inttoptr ("),
        "{code}"
    );
}

#[test]
fn an_index_that_may_wrap_keeps_an_exact_path() {
    check(
        [256, 1, 1],
        "add.s32 v, x, n; mad.wide.s32 a, v, 4, p; st.global.u32 [a], x;",
        expect!["WarpWide: prefetches, scatters, stores"],
    );
}

#[test]
fn a_narrow_block_is_accessed_by_rows() {
    let body = "mul.wide.s32 a, y, n; shl.b64 a, a, 2; add.s64 a, a, p; mad.wide.s32 a, x, 4, a;
        st.global.u32 [a], x;";
    check([16, 16, 1], body, expect!["WarpWide: prefetches, stores, strips"]);
}

#[test]
fn a_loaded_index_is_gathered() {
    let body = "ld.global.u32 v, [a]; mad.wide.s32 p, v, 4, p; ld.global.u32 v, [p];
        st.global.u32 [a], v;";
    check(
        [256, 1, 1],
        body,
        expect!["WarpWide [Gather]: gathers, prefetches, stores, vector loads"],
    );
}

#[test]
fn a_neighbour_in_a_blocked_array_needs_no_gather() {
    let body = "sub.s32 v, x, 1; shr.u32 w, v, 4; mad.wide.u32 p, w, 8, p; ld.global.u64 p, [p];
        and.b32 v, v, 15; mad.wide.u32 p, v, 4, p; ld.global.u32 v, [p]; st.global.u32 [a], v;";
    check([256, 1, 1], body, expect!["WarpWide: masked loads, permutations, prefetches, stores"]);
}

#[test]
fn a_prefetch_is_passed_on() {
    check([256, 1, 1], "prefetch.L2 [a + 4096];", expect!["WarpWide: prefetches"]);
}

#[test]
fn neighbouring_floats_are_added_by_one_swap() {
    let swaps = |body: &str| {
        let body = format!("ld.global.u32 v, [a]; mad.wide.s32 a, v, 16, p; {body}");
        compile([256, 1, 1], &body, Stage::Optimised).1.contains("{ i128, i1 }")
    };
    let add = |word: u32| format!("red.global.add.f32 [a + {}], n;", 4 * word);
    assert!(swaps(&[0, 1, 2, 3].map(add).concat()));
    assert!(!swaps(&[0, 1, 2, 4].map(add).concat()));
    assert!(!swaps(&[add(0), add(1), add(2), "st.global.u32 [p], v;".into(), add(3)].concat()));
}

#[test]
fn a_barrier_for_all_needs_no_scheduler() {
    let body = "shl.b32 v, t, 2; st.shared.u32 [v], x; bar.sync 0; ld.shared.u32 w, [tile];
        st.global.u32 [a], w;";
    check([256, 1, 1], body, expect!["WarpWide: prefetches, stores"]);
}

#[test]
fn partners_at_a_stride_that_follows_from_the_block_need_no_gather() {
    let body = "mov.u32 y, 1; ld.global.u32 w, [a];
        next: shl.b32 v, t, 2; st.shared.u32 [v], w; bar.sync 0;
        xor.b32 v, t, y; shl.b32 v, v, 2; ld.shared.u32 v, [v]; add.s32 w, w, v; bar.sync 0;
        shl.b32 y, y, 1; setp.lt.u32 c, y, %ntid.x; @c bra next; st.global.u32 [a], w;";
    check(
        [256, 1, 1],
        body,
        expect!["WarpWide: permutations, prefetches, saved vectors, stores, vector loads"],
    );
}

#[test]
fn a_strided_store_to_shared_memory_blends_whole_registers() {
    let body = "shl.b32 v, t, 3; ld.global.u32 w, [a]; st.shared.u32 [v + 4], w;";
    check(
        [128, 1, 1],
        body,
        expect!["WarpWide [Strided]: permutations, prefetches, stores, vector loads"],
    );
}

#[test]
fn a_barrier_in_a_loop_whose_bound_is_loaded_needs_no_scheduler() {
    let body = "ld.global.u32 w, [p];
        next: st.global.u32 [a], w; bar.sync 0; sub.u32 w, w, 1; setp.gt.s32 c, w, 0; @c bra next;
        bar.sync 0;";
    check([256, 1, 1], body, expect!["WarpWide: prefetches, stores"]);
}

#[test]
fn a_barrier_after_a_return_that_stores_needs_no_scheduler() {
    let body = "setp.ge.s32 c, x, n; @c bra out; bar.sync 0; bra end;
        out: ld.global.u32 x, [p]; end: st.global.u32 [a], x;";
    check([256, 1, 1], body, expect!["WarpWide: masked stores, prefetches, stores"]);
}

#[test]
fn a_shuffle_for_all_is_a_permutation() {
    let body = "ld.global.u32 v, [a]; shfl.sync.bfly.b32 v, v, 1, 31, -1; st.global.u32 [a], v;";
    check([256, 1, 1], body, expect!["WarpWide: permutations, prefetches, stores, vector loads"]);
}

#[test]
fn a_polling_loop_gives_way() {
    let body = "wait: ld.volatile.global.u32 v, [p]; setp.eq.u32 c, v, 0; @c bra wait;";
    check([256, 1, 1], body, expect!["WarpWide [Polling]: scheduler"]);
}

#[test]
fn polling_in_very_many_places_takes_the_one_lane_form() {
    let retry = |n| format!("L{n}: atom.cas.b32 v, [p], w, x; setp.ne.u32 c, v, w; @c bra L{n};");
    check(
        [256, 1, 1],
        &String::from_iter((0..40).map(retry)),
        expect!["OneLane [ManyPollingLoops]: scheduler"],
    );
}

#[test]
fn a_stack_that_grows_needs_the_one_lane_form() {
    check(
        [256, 1, 1],
        "alloca.u64 p, 64; st.global.u64 [a], p;",
        expect!["OneLane [GrowingStack]: "],
    );
}

#[test]
fn a_clamped_index_is_tested_for_neighbours() {
    let body =
        "min.s32 v, x, n; mad.wide.s32 p, v, 4, p; ld.global.u32 v, [p]; st.shared.u32 [tile], v;";
    check(
        [256, 1, 1],
        body,
        expect![
            "WarpWide [TestedAccess]: gathers, masked loads, permutations, stores, vector loads"
        ],
    );
}

#[test]
fn a_grid_stride_loop_stays_in_vectors() {
    let body = "mul.lo.s32 w, %nctaid.x, 256;
        next: mad.wide.s32 a, x, 4, p; st.global.u32 [a], x;
        add.s32 x, x, w; setp.lt.s32 c, x, n; @c bra next;";
    check([256, 1, 1], body, expect!["WarpWide: masked stores, prefetches, stores"]);
}

#[test]
fn sparse_rows_are_walked_by_one_lane_at_a_time() {
    let body = "ld.global.v2.u32 {x, y}, [a]; mov.u32 w, 0;
        next: mad.wide.s32 a, x, 4, p; ld.global.u32 v, [a]; add.s32 w, w, v;
        add.s32 x, x, 1; setp.lt.s32 c, x, y; @c bra next; st.shared.u32 [tile], w;";
    check(
        [256, 1, 1],
        body,
        expect!["WarpWide [Loop]: lane loops, masked loads, prefetches, stores, vector loads"],
    );
}

#[test]
fn dense_rows_are_gathered_but_not_scattered() {
    let over_row = |step| {
        format!(
            "mad.wide.s32 a, x, 4000, p; mov.u32 w, 0; mov.u32 y, 0;
            next: {step}; add.s64 a, a, 4; add.s32 y, y, 1; setp.lt.s32 c, y, n; @c bra next;
            st.shared.u32 [tile], w;"
        )
    };
    check(
        [256, 1, 1],
        &over_row("ld.global.u32 v, [a]; add.s32 w, w, v"),
        expect!["WarpWide [Gather]: gathers, stores"],
    );
    check(
        [256, 1, 1],
        &over_row("st.global.u32 [a], y"),
        expect!["WarpWide [Loop]: lane loops, prefetches, stores"],
    );
}

#[test]
fn a_lane_prefetches_only_what_it_walks_through_steadily() {
    let walk =
        "shl.b32 v, t, 3; ld.shared.v2.u32 {x, y}, [v]; mad.wide.s32 a, x, 4, p; mov.u32 w, 0;
        next: ld.global.u32 v, [a]; add.s32 w, w, v; add.s64 a, a, 4;
        add.s32 x, x, 1; setp.lt.s32 c, x, y; @c bra next; st.shared.u32 [tile], w;";
    check(
        [256, 1, 1],
        walk,
        expect!["WarpWide [Loop]: lane loops, permutations, prefetches, stores, vector loads"],
    );
    check(
        [256, 1, 1],
        &walk.replace("add.s64 a, a, 4", "mad.wide.s32 a, n, 4, a"),
        expect!["WarpWide [Loop]: lane loops, permutations, stores, vector loads"],
    );
}

#[test]
fn lanes_follow_links_in_step() {
    let body = "ld.global.u32 x, [a];
        next: mad.wide.s32 a, x, 4, p; ld.global.u32 x, [a]; setp.gt.s32 c, x, 0; @c bra next;
        st.shared.u32 [tile], x;";
    check(
        [256, 1, 1],
        body,
        expect!["WarpWide [Gather] [DivergentLoop]: gathers, prefetches, stores, vector loads"],
    );
}

#[test]
fn a_retry_loop_waits_for_nobody_but_a_lock_does() {
    let retry = "mov.u32 w, 0; again: add.u32 y, w, x; atom.cas.b32 v, [p], w, y;
        setp.ne.u32 c, v, w; mov.u32 w, v; @c bra again;";
    check([256, 1, 1], retry, expect!["WarpWide [Loop]: lane loops"]);
    check(
        [256, 1, 1],
        &retry.replace("mov.u32 w, v;", ""),
        expect!["WarpWide [Polling] [DivergentLoop]: scheduler"],
    );
}

#[test]
fn a_guarded_stencil_has_one_branch_on_its_way() {
    let body = "mad.lo.s32 w, y, n, x; mad.wide.s32 a, w, 4, p; mov.u32 v, 0; mov.u32 w, 0;
        setp.gt.s32 c, x, 0; @c ld.global.u32 v, [a + -4]; setp.lt.s32 c, x, n; @c ld.global.u32 w, [a + 4];
        add.s32 v, v, w; st.global.u32 [a], v;";
    let (_, code) = compile([16, 16, 1], body, Stage::Fitted);
    let usual = code.split("if.likely").nth(1).unwrap().split("} {").next().unwrap();
    assert_eq!(
        [usual.matches("load.global").count(), usual.matches("store.global").count()],
        [4, 2],
        "{code}"
    );
    assert_eq!(usual.matches('{').count(), 1, "{code}");
}

#[test]
fn a_loop_with_one_sum_runs_several_warps_in_step() {
    let sum = |extra| {
        let body = format!(
            "mov.u32 w, 0; mov.u32 y, 0;
            next: ld.global.u32 v, [a]; add.f32 w, w, v; add.s64 a, a, 4096;
            add.s32 y, y, 1; setp.lt.s32 c, y, n; @c bra next; {extra} st.global.u32 [a], w;"
        );
        compile([256, 1, 1], &body, Stage::Fitted).1.lines().next().unwrap().to_owned()
    };
    assert_eq!(sum(""), "kernel 2 gangs, 0 local bytes");
    assert_eq!(sum("shfl.sync.bfly.b32 w, w, 1, 31, -1;"), "kernel 8 gangs, 0 local bytes");
}

#[test]
fn a_float4_is_not_taken_apart_to_be_scaled() {
    let body = "mad.wide.s32 a, x, 16, p; ld.global.v4.b32 {x, y, v, w}, [a];
        mul.f32 x, x, n; mul.f32 y, y, n; mul.f32 v, v, n; mul.f32 w, w, n; st.global.v4.b32 [a], {x, y, v, w};";
    check([256, 1, 1], body, expect!["WarpWide: prefetches, stores, vector loads"]);
}

#[test]
fn the_root_of_a_tree_needs_no_gather() {
    let body = "setp.lt.u32 c, t, 4; shl.b32 v, t, 8; @c ld.shared.u32 w, [v]; @c st.shared.u32 [v + 128], w;";
    check([256, 1, 1], body, expect!["WarpWide [Gather] [Scatter]: permutations, stores"]);
}

#[test]
fn a_value_that_many_points_carry_is_saved_once() {
    let saves = |votes| {
        let votes = "vote.sync.ballot.b32 y, c, -1; st.global.u32 [p], y;".repeat(votes);
        let body = format!(
            "ld.global.u32 v, [a]; setp.eq.u32 c, v, 0; @c bra out; {votes} st.global.u32 [a], v;
            out: bar.sync 0;"
        );
        let (compiled, code) = compile([256, 1, 1], &body, Stage::Fitted);
        assert!(compiled.suspends);
        code.matches("set.slot").count()
    };
    assert_eq!(saves(5), saves(20));
}

#[test]
fn the_profiler_hears_of_divergence_and_spills() {
    let notes = |body: &str| {
        let notes = compile([256, 1, 1], body, Stage::Fitted).0.notes;
        assert!(notes.iter().all(|note| note.line > 0), "{notes:?}");
        Vec::from_iter(notes.iter().map(|note| note.limit))
    };
    let work = "mad.lo.s32 v, v, v, x;".repeat(8);
    let guarded = |test| {
        notes(&format!(
            "ld.global.u32 v, [a]; {test}; @c bra out; {work} st.global.u32 [a], v; out:"
        ))
    };
    assert_eq!(guarded("setp.eq.u32 c, v, 0"), [Limit::DivergentBranch]);
    assert_eq!(guarded("setp.ge.u32 c, x, n"), []);
    let across = |count| {
        let each = |text: &str| {
            String::from_iter((0..count).map(|n: u32| {
                text.replace('#', &n.to_string()).replace('@', &(n * 1024).to_string())
            }))
        };
        notes(&format!(
            ".reg .b32 r<40>; {} bar.sync 0; {}",
            each("ld.global.u32 r#, [a + @];"),
            each("st.global.u32 [a + @], r#;")
        ))
    };
    assert_eq!([across(8), across(40)], [vec![], vec![Limit::FullBarrier]]);
}

/// The accesses and the tests of alignment, in order, with a bar between blocks.
#[track_caller]
fn check_alignment(body: &str, expected: Expect) {
    let (_, code) = compile([256, 1, 1], body, Stage::Prepared);
    let is_shown = |word: &&str| {
        ["assert_aligned", "load", "store", "atomic"].iter().any(|it| word.starts_with(it))
            && !word.contains("param")
    };
    let blocks = code.split("\nblock").map(|it| it.split_whitespace().filter(is_shown));
    let blocks = blocks.map(|words| Vec::from_iter(words).join(" ")).filter(|it| !it.is_empty());
    expected.assert_eq(&Vec::from_iter(blocks).join(" | "));
}

#[test]
fn a_proof_removes_the_test_of_alignment() {
    check_alignment(
        "mad.lo.u32 v, n, 4, tile; st.shared.u32 [v+8], x;
        and.b64 a, a, -8; st.global.v2.u32 [a], {x, x}; st.global.u8 [p], x;",
        expect!["store.shared store.global store.global"],
    );
}

#[test]
fn accesses_from_one_pointer_share_a_test() {
    check_alignment(
        "ld.global.u32 v, [a]; mad.wide.s32 a, v, 4, p; setp.lt.s32 c, x, n; @c st.global.u32 [a+4], x;",
        expect!["assert_aligned.4 load.global | store.global"],
    );
}

#[test]
fn a_test_leaves_a_loop_only_if_its_access_is_sure() {
    let walk = |step| {
        format!(
            "next: setp.lt.s32 c, x, y; {step}; add.s32 x, x, 1; setp.lt.s32 c, x, n; @c bra next;"
        )
    };
    check_alignment(
        &walk("st.global.u32 [a], x; add.s64 a, a, 1024"),
        expect!["assert_aligned.4 | store.global"],
    );
    check_alignment(
        &walk("@c st.global.u32 [a], x; add.s64 a, a, 1024"),
        expect!["assert_aligned.4 store.global"],
    );
    check_alignment(
        &walk("st.global.u32 [a], x; add.s64 a, a, 1022"),
        expect!["assert_aligned.4 store.global"],
    );
    check_alignment(
        &walk("st.volatile.global.u8 [p], x; st.global.u32 [a], x"),
        expect!["store.global.relaxed assert_aligned.4 store.global"],
    );
}

#[test]
fn a_store_with_gaps_is_aligned_as_a_whole() {
    check_alignment(
        "st.global.v4.u32 [p], {_, x, x, _};",
        expect!["assert_aligned.16 assert_aligned.4 store.global store.global"],
    );
}

#[test]
fn a_warp_tests_a_contiguous_access_with_one_scalar() {
    let body = "mad.wide.s32 a, n, 4, p; mad.wide.s32 a, x, 8, a; st.global.v2.u32 [a], {x, x};";
    let (_, code) = compile([256, 1, 1], body, Stage::Optimised);
    assert_eq!(code.matches("call void @offramp_misaligned").count(), 1, "{code}");
    assert!(!code.contains("icmp ne <") && !code.contains("icmp eq <"), "{code}");
}
