//! Each `transforms/NAME.ir` goes through the transforms that its first line lists, and must give
//! `NAME.expected`. `UPDATE_EXPECT=1` rewrites those.

use std::path::Path;

use cranelift_entity::EntitySet;
use offramp_ir::analysis::dependence::per_thread_values;
use offramp_ir::analysis::polling::{polling_functions, spin_loops};
use offramp_ir::analysis::structure::Structure;
use offramp_ir::geometry::Geometry;
use offramp_ir::transform::*;
use offramp_ir::{Function, Module, verify};

/// The comment on the file's line with this number stands for a line of PTX.
fn ptx_line(text: &str, line: u32) -> &str {
    let line = text.lines().nth((line as usize).wrapping_sub(1));
    line.and_then(|line| line.split_once(';')).map_or("", |(_, comment)| comment)
}

fn on_function(function: &mut Function, name: &str, geometry: Geometry, text: &str) {
    match name {
        "add_disjoint_bits" => add_disjoint_bits(function, geometry),
        "assert_alignment" => assert_alignment(function, geometry, &[16]),
        "guard_matrices" => assert!(guard_matrices(function)),
        "join_shared_accesses" => assert!(join_shared_accesses(function)),
        "lay_out_locals" => lay_out_locals(function).unwrap(),
        "make_reducible" => make_reducible(function),
        "meet_after_flag_reads" => _ = meet_after_flag_reads(function, &Default::default()),
        "normalise" => normalise(function),
        "promote_slots" => assert!(promote_slots(function)),
        "remove_alignment_tests" => remove_alignment_tests(function),
        "remove_dead_code" => remove_dead_code(function),
        "retype_floats" => retype_floats(function),
        "shorten_shared_addresses" => shorten_shared_addresses(function),
        "simplify" => simplify(function),
        "specialise" => specialise(function, geometry),
        "split_frame" => split_frame(function, |line| ptx_line(text, line)),
        "split_inductions" => split_inductions(function, &per_thread_values(function)),
        "take_turns" => {
            take_turns(
                function,
                &spin_loops(function, &Structure::new(function), &EntitySet::new()),
            );
        }
        "unroll_barrier_loops" => assert!(unroll_barrier_loops(function)),
        "without_barriers" => without_barriers(function),
        "without_peers" => without_peers(function),
        _ => panic!("no transform is called `{name}`"),
    }
}

/// Returns what the transform says beside the module.
fn apply(module: &mut Module, name: &str, geometry: Geometry, text: &str) -> String {
    match name {
        "inline" => inline(module, usize::MAX),
        "return_exits" => return_exits(module),
        "run_loops_lane_by_lane" => {
            run_loops_lane_by_lane(module, &polling_functions(module), false)
        }
        "instrument" => {
            let sites = instrument(module, |line| ptx_line(text, line));
            return sites
                .iter()
                .enumerate()
                .map(|(index, it)| format!("; {index}: {it:?}\n"))
                .collect();
        }
        _ => module.functions.values_mut().for_each(|it| on_function(it, name, geometry, text)),
    }
    String::new()
}

#[test]
fn transforms() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/transforms");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let inputs = Vec::from_iter(paths.filter(|path| path.extension().unwrap() == "ir"));
    assert!(!inputs.is_empty());
    for input in inputs {
        let text = std::fs::read_to_string(&input).unwrap();
        let mut module: Module = text.parse().unwrap_or_else(|error| panic!("{input:?}: {error}"));
        assert_eq!(verify(&module), Ok(()), "{input:?}");
        let (mut before, mut remarks) = (String::new(), String::new());
        let geometry = Geometry::new([16, 4, 1], Default::default()).unwrap();
        for name in text.lines().next().unwrap().strip_prefix("; run: ").unwrap().split(", ") {
            before = module.to_string();
            remarks += &apply(&mut module, name, geometry, &text);
            assert_eq!(verify(&module), Ok(()), "{input:?}, after {name}");
        }
        assert_ne!(module.to_string(), before, "the last transform of {input:?} does nothing");
        let expected = expect_test::expect_file![input.with_extension("expected")];
        expected.assert_eq(&format!("{module}{remarks}"));
    }
}
