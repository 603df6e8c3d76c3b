//! The OpenMP directives that only say that one loop is parallel.
//!
//! They are hidden from libclang, which shows nothing of what a directive covers. Loops under any
//! other directive are left to OpenMP.

use std::collections::HashMap;

/// Those that do not change what a loop computes.
const HINTS: [&str; 7] =
    ["schedule", "shared", "default", "num_threads", "simdlen", "safelen", "aligned"];

#[derive(Clone, Default)]
pub struct Directive {
    /// The offset of its line.
    pub start: usize,
    pub reductions: Vec<String>,
    pub private: Vec<String>,
    /// How many loops have counters that are private too.
    pub private_counters: usize,
}

/// Blanks the directives in `source`, and gives each with the offset of its loop.
pub fn extract(source: &mut [u8]) -> HashMap<usize, Directive> {
    let (mut all, mut pending, mut start) = (HashMap::new(), None, 0);
    for line in source.split_inclusive_mut(|&byte| byte == b'\n') {
        let (code, length) = (line.trim_ascii_start(), line.len());
        if let Some(words) = code.strip_prefix(b"#pragma omp ") {
            pending = parse(&String::from_utf8_lossy(words)).map(|it| Directive { start, ..it });
            if pending.is_some() {
                line[..length - 1].fill(b' ');
            }
        } else if !code.is_empty() && !code.starts_with(b"#") {
            all.extend(pending.take().map(|it| (start + length - code.len(), it)));
        }
        start += length;
    }
    all
}

fn parse(words: &str) -> Option<Directive> {
    let words = words.trim();
    let parallel =
        words.strip_prefix("parallel").and_then(|it| it.trim_start().strip_prefix("for"));
    let simd = parallel.unwrap_or(words).trim_start().strip_prefix("simd");
    let mut directive = Directive::default();
    let mut loops = 1;
    for clause in simd.or(parallel)?.split_terminator(')') {
        let (name, list) = clause.split_once('(')?;
        let names = |list: &str| list.split(',').map(|it| it.trim().into()).collect::<Vec<_>>();
        match name.trim_matches([' ', '\t', ',']) {
            "reduction" => {
                let (operator, list) = list.split_once(':')?;
                // A modifier, as `inscan` is, changes the meaning.
                directive.reductions.extend((!operator.contains(',')).then(|| names(list))?);
            }
            "private" => directive.private.extend(names(list)),
            "collapse" => loops = list.trim().parse().ok()?,
            name => HINTS.contains(&name).then_some(())?,
        }
    }
    // `simd` leaves the counters' last values behind, as C does.
    directive.private_counters = if simd.is_some() { 0 } else { loops };
    Some(directive)
}
