//! GCC's flags, which most projects give their host compiler, in clang's terms.

use std::ffi::{OsStr, OsString};

/// How the flags start, after `-f` or `-fno-`, that clang lacks and that only steer GCC's optimiser,
/// its messages or its debug information. No program's meaning depends on one.
#[rustfmt::skip]
const HINTS: &[&str] = &[
    "aggressive-loop-", "align-jumps", "align-labels", "analyzer", "branch-", "caller-saves",
    "canonical-system-headers", "code-hoisting", "concepts", "conserve-stack", "crossjumping",
    "cse-", "devirtualize-", "diagnostics-generate-", "diagnostics-path-", "diagnostics-plain-",
    "diagnostics-show-caret", "diagnostics-urls", "dump-", "early-inlining", "ext-numeric-literals",
    "fat-lto-objects", "gcse", "gnu-unique", "graphite", "guess-branch-", "if-conversion",
    "inline-functions-called-", "inline-limit", "inline-small-", "ipa-", "ira-", "ivopts",
    "lifetime-dse", "loop-", "lto", "modulo-sched", "move-loop-", "opt-info", "partial-inlining",
    "peel-loops", "peephole", "predictive-", "prefetch-loop-", "pretty-templates", "printf-return-",
    "profile-abs-path", "rename-registers", "reorder-", "rerun-", "sched", "selective-sched",
    "shrink-wrap", "simd-cost-model", "split-ivs", "split-loops", "split-paths", "thread-jumps",
    "toplevel-reorder", "tracer", "track-macro-", "tree-", "unroll-all-loops", "unswitch-loops",
    "use-linker-plugin", "var-tracking", "variable-expansion-", "vect-cost-model",
    "version-loops-", "web", "whole-program",
];

/// The same for whole flags.
const OTHER_HINTS: &[&str] = &[
    "-static-libasan",
    "-static-liblsan",
    "-static-libtsan",
    "-static-libubsan",
    "-mno-avx256-split-",
    "-mavx256-split-",
    "-maccumulate-outgoing-args",
    "-gvariable-location-",
    "-gno-variable-location-",
    "-gstatement-frontiers",
    "-gno-statement-frontiers",
];

/// The sanitizers for which GCC has a library.
const SANITIZERS: [&str; 4] = ["address", "leak", "thread", "undefined"];

/// What clang gets for one of the host's flags. An object never holds LLVM's bitcode, which GCC's
/// linker could not read, so `-flto` is among what is dropped.
pub(crate) fn for_clang(flag: &OsString) -> Vec<OsString> {
    let text = flag.to_str().unwrap_or_default();
    let feature = text.strip_prefix("-fno-").or(text.strip_prefix("-f")).unwrap_or_default();
    let is_vectoriser = matches!(feature, "tree-vectorize" | "tree-slp-vectorize");
    if HINTS.iter().any(|start| feature.starts_with(start)) && !is_vectoriser
        || OTHER_HINTS.iter().any(|start| text.starts_with(start))
    {
        return Vec::new();
    }
    if !text.starts_with("-fsanitize=") {
        return vec![flag.clone()];
    }
    // GCC's library has no handler for the check of a function's type.
    let unchecked = text.contains("undefined").then(|| "-fno-sanitize=function".into());
    [text.replace("bounds-strict", "bounds").into()].into_iter().chain(unchecked).collect()
}

/// Whether a flag asks for notes and counts for gcov.
pub(crate) fn is_coverage(flag: &OsStr) -> bool {
    ["--coverage", "-coverage", "-fprofile-arcs", "-ftest-coverage"].iter().any(|it| flag == *it)
}

/// Whether a link with this flag needs GCC's own libraries or its plug-in, for GCC's objects.
pub(crate) fn needs_its_linker(flag: &OsStr) -> bool {
    let text = flag.to_str().unwrap_or_default();
    let has_library = |list: &str| list.split(',').all(|it| SANITIZERS.contains(&it));
    is_coverage(flag)
        || text.starts_with("-flto") && text != "-flto=thin"
        || text.strip_prefix("-fsanitize=").is_some_and(has_library)
}
