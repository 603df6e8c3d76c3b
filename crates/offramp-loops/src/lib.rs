//! Turns the loop nests of a C or C++ file into CUDA kernels, and keeps the originals to fall back on.
//!
//! Internal to offramp: nothing here is stable.
//!
//! | Stage | From | To |
//! |---|---|---|
//! | `read` | libclang's cursors | `syntax`, a small typed form without pointers or structures |
//! | `rewrite` | a run of such statements | the same, with loops that count, and reductions marked |
//! | `model` | those | integer sets, with private copies of temporaries |
//! | `plan` | the model | a new order, kernels, footprints and costs |
//! | `print` | the plan | CUDA, and the C that checks and launches it |
//!
//! `regions` drives them, and `search` tries less when any of them refuses. The crate knows the
//! runtime only as the declarations in `print/support.h`.

#![allow(non_upper_case_globals, reason = "libclang's constants are matched")]

mod index;
mod model;
mod native;
mod plan;
mod print;
mod quiet;
mod read;
mod refusal;
mod regions;
mod remarks;
mod rewrite;
mod search;
mod semantics;
mod syntax;

use std::path::Path;

use native::{clang, isl};
use regions::Finder;
use semantics::Semantics;

/// That of `print/support.h`.
const VERSION: u32 = 2;

/// The stages recurse over the source's statements and expressions.
const STACK_BYTES: usize = 256 << 20;

/// Pragmas that change what arithmetic means, which the typed form does not record.
const ARITHMETIC_PRAGMAS: [&str; 4] =
    ["#pragma STDC F", "#pragma clang fp", "#pragma float_control", "#pragma GCC optimize"];

/// What became of one file.
pub struct Offloaded {
    /// A line for each loop.
    pub remarks: Vec<String>,
    /// The kernels, as CUDA. Empty if no loop was offloaded.
    pub kernels: String,
    /// The name and the block of each.
    pub blocks: Vec<(String, [u32; 3])>,
    /// The C that checks and launches them.
    pub launchers: String,
    /// The file, with calls of the launchers.
    source: Vec<u8>,
    is_cxx: bool,
    has_quiet_loops: bool,
}

/// Finds the loops in `source`, which `compiler` has preprocessed, and accepts with `flags`.
/// `settings` are the words that its driver makes of those for its front end.
///
/// Fails only if libclang or isl is missing.
pub fn offload(
    source: &[u8],
    compiler: &Path,
    flags: &[String],
    settings: &[String],
) -> Result<Offloaded, String> {
    clang::open(compiler)
        .map_err(|cause| format!("libclang 22 (on Debian, libclang1-22): {cause}"))?;
    isl::open().map_err(|cause| format!("isl 0.23 or later (on Debian, libisl23): {cause}"))?;
    let semantics = Semantics::new(source, flags, settings);
    let analysed = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread.spawn_scoped(scope, || analyse(source, flags, semantics)).ok()?.join().ok()
    });
    Ok(analysed.unwrap_or(Err("the analysis failed")).unwrap_or_else(|why| Offloaded {
        remarks: vec![format!("no loop of this file is offloaded: {why}")],
        kernels: String::new(),
        blocks: Vec::new(),
        launchers: String::new(),
        source: source.into(),
        is_cxx: semantics.is_cxx,
        has_quiet_loops: false,
    }))
}

fn analyse(
    source: &[u8],
    flags: &[String],
    semantics: Semantics,
) -> Result<Offloaded, &'static str> {
    let mut lines = source.split(|&byte| byte == b'\n');
    if lines.any(|line| ARITHMETIC_PRAGMAS.iter().any(|it| line.starts_with(it.as_bytes()))) {
        return Err("a pragma changes its arithmetic");
    }
    let mut finder = Finder::default();
    let reader = &mut finder.reader;
    (reader.source, reader.semantics) = (source.into(), semantics);
    reader.directives = read::openmp::extract(&mut reader.source);
    let unit = clang::Unit::parse(&reader.source, flags, semantics.is_cxx)
        .ok_or("libclang cannot read it")?;
    let bodies = finder.search_scope(unit.root());

    let Finder { reader, mut edits, .. } = finder;
    let mut search = quiet::Search::new(&reader, edits.iter().map(|it| it.0.clone()).collect());
    let quiet_loops: Vec<_> = bodies.into_iter().flat_map(|body| search.loops(body)).collect();
    let has_quiet_loops = !quiet_loops.is_empty();
    edits.extend(quiet_loops.into_iter().map(|span| (span, quiet::AROUND.map(String::from))));

    // At one offset all that closes comes first, and a region closes before the loop around it.
    let mut insertions = Vec::new();
    for (span, [opening, closing]) in edits {
        let start = reader.directives.get(&span.start).map_or(span.start, |it| it.start);
        let start = statement_start(source, start);
        let opening = if source[start] == b'#' { opening + "\n" } else { opening };
        insertions.extend([
            ((start, true), opening),
            ((statement_end(source, span.end), false), closing),
        ]);
    }
    insertions.sort_by_key(|it| it.0);
    let (mut edited, mut done) = (Vec::<u8>::new(), 0);
    for ((offset, _), text) in insertions {
        edited.extend([&source[done..offset], text.as_bytes()].concat());
        done = offset;
    }
    let mut globals: Vec<_> = reader.globals.values().map(print::globals).collect();
    globals.sort();
    let [declarations, definitions] =
        [0, 1].map(|side| globals.iter().map(|it| &*it[side]).collect::<String>());
    edited.extend([&source[done..], b"\n", definitions.as_bytes()].concat());

    let with_arithmetic = |prefix: &str, library: &str, code: String| {
        let functions: String =
            print::ARITHMETIC.lines().map(|it| format!("{prefix} {it}\n")).collect();
        if code.is_empty() {
            code
        } else {
            format!("{}{functions}{library}\n{code}", print::VERDICTS)
        }
    };
    Ok(Offloaded {
        remarks: finder.remarks.into_lines(),
        kernels: with_arithmetic("static __device__", print::LIBRARY, finder.device.text),
        blocks: finder.kernels,
        launchers: with_arithmetic("static", &declarations, finder.host.text),
        source: edited,
        is_cxx: semantics.is_cxx,
        has_quiet_loops,
    })
}

/// A statement that starts in a pragma starts with that line.
fn statement_start(source: &[u8], offset: usize) -> usize {
    let line = source[..offset].iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
    if source[line] == b'#' { line } else { offset }
}

/// libclang leaves out a statement's last semicolon, and line markers may come before it.
fn statement_end(source: &[u8], mut offset: usize) -> usize {
    while !matches!(source[offset - 1], b';' | b'}') {
        let is_marker = source[offset - 1..].starts_with(b"\n#");
        let skipped =
            source[offset..].iter().take_while(|&&byte| is_marker && byte != b'\n').count();
        offset += skipped + 1;
    }
    offset
}

impl Offloaded {
    /// The whole file as preprocessed source, given the image of its compiled kernels.
    pub fn host_source(&self, image: &[u8]) -> Vec<u8> {
        let (text, bytes) = (print::quoted(image), image.len());
        let file = format!(
            "static struct __offramp_file __offramp_file = {{ {VERSION}, {text}, {bytes}, 0 }};\n"
        );
        // The first line marker names the file for the debugger.
        let first_line = self.source.iter().position(|&byte| byte == b'\n').map_or(0, |at| at + 1);
        let marker = &self.source[..if self.source.starts_with(b"# ") { first_line } else { 0 }];
        let settings =
            format!("enum {{ __offramp_has_quiet_loops = {} }};\n", u8::from(self.has_quiet_loops));
        let [opening, closing] = if self.is_cxx { ["extern \"C\" {\n", "}\n"] } else { ["", ""] };
        let interface = include_str!("print/support.h");
        let support =
            ["# 1 \"<offramp>\"\n", &settings, opening, interface, closing, &file, &self.launchers]
                .concat();
        [marker, support.as_bytes(), &self.source].concat()
    }
}
