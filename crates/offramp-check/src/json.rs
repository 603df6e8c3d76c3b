//! Findings for a machine to read: one line of JSON each, which many processes may append to one file.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::LazyLock;

use crate::exit::RANK;
use crate::findings::Tally;

/// Names the file.
pub const VARIABLE: &str = "OFFRAMP_CHECK_JSON";

/// Read early, since a program may change its folder.
pub(crate) static FILE: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| std::path::absolute(std::env::var_os(VARIABLE)?).ok());

pub(crate) fn append(tally: &Tally) {
    let Some(path) = &*FILE else { return };
    let report = &tally.report;
    let line = serde_json::json!({
        "kind": tally.kind.name(),
        "severity": tally.severity.name(),
        "title": report.title(),
        "kernel": report.kernel,
        "places": report.places,
        "details": report.details,
        "rank": *RANK,
        "process": std::process::id(),
    });
    let file = File::options().create(true).append(true).open(path);
    if let Err(error) = file.and_then(|mut it| it.write_all(format!("{line}\n").as_bytes())) {
        offramp_os::warn(&format!("warning: cannot write {}: {error}", path.display()));
    }
}
