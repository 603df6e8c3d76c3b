//! The header and the library must list the same functions.

use std::collections::BTreeSet;

const HEADER: &str = include_str!("../../../offramp-toolchain/include/cuda_runtime_api.h");
const SOURCES: [&str; 7] = [
    include_str!("allocation.rs"),
    include_str!("device.rs"),
    include_str!("event.rs"),
    include_str!("kernel.rs"),
    include_str!("status.rs"),
    include_str!("stream.rs"),
    include_str!("transfer.rs"),
];

/// A function's symbol, its per-thread symbol if it has one, and how many parameters it has.
type Function<'a> = (&'a str, Option<&'a str>, usize);

fn last_word(text: &str) -> &str {
    text.rsplit([' ', '*', '\n']).next().unwrap()
}

fn count_parameters(list: &str) -> usize {
    list.split(',').filter(|parameter| !matches!(parameter.trim(), "" | "void")).count()
}

fn declared() -> BTreeSet<Function<'static>> {
    let (_, declarations) = HEADER.split_once("extern \"C\" {").unwrap();
    let function = |declaration: &'static str| {
        let (start, rest) = declaration.split_once('(')?;
        let (parameters, other) = match rest.split_once("OFFRAMP_PER_THREAD(") {
            Some((parameters, other)) => (parameters, other.strip_suffix(')')),
            None => (rest, None),
        };
        Some((last_word(start), other, count_parameters(parameters.trim_end_matches(')'))))
    };
    declarations.split(';').filter_map(function).collect()
}

fn defined() -> BTreeSet<Function<'static>> {
    let function = |definition: &'static str| {
        let (names, rest) = definition.split_once('(')?;
        let (name, other) = match names.split_once(", ") {
            Some((name, other)) => (name, other.strip_suffix("[null]")),
            None => (names, None),
        };
        let is_exported = name.trim_start_matches('_').starts_with("cuda");
        is_exported.then_some((name, other, count_parameters(rest.split_once(')')?.0)))
    };
    SOURCES.iter().flat_map(|source| source.split("fn ").skip(1)).filter_map(function).collect()
}

#[test]
fn the_header_declares_what_the_library_defines() {
    let (declared, defined) = (declared(), defined());
    assert!(defined.contains(&("cudaMemcpy", Some("cudaMemcpy_ptds"), 4)));
    // Only clang's stubs use these two: it looks the first up, and declares the second itself.
    assert_eq!(&declared - &defined, [("cudaLaunchKernel_ptsz", None, 6)].into());
    assert_eq!(&defined - &declared, [("__cudaPopCallConfiguration", None, 4)].into());
}
