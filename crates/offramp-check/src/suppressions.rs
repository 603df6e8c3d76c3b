//! The user's list of known reports, which the checker keeps quiet about.

use std::path::Path;
use std::sync::LazyLock;

use crate::FindingKind;
use crate::findings::Report;

/// Names the file.
pub const VARIABLE: &str = "OFFRAMP_CHECK_SUPPRESSIONS";

/// These leave the program running, so a run can pass with them.
const KINDS: [FindingKind; 7] = {
    use FindingKind::*;
    [Race, Unwritten, DivergentBarrier, WarpMask, AbsentLane, StackDepth, RefusedCall]
};

pub(crate) static OF_PROCESS: LazyLock<Result<Suppressions, String>> = LazyLock::new(|| {
    let file = std::env::var_os(VARIABLE).filter(|it| !it.is_empty());
    file.map_or(Ok(Suppressions::default()), |file| Suppressions::read(file.as_ref()))
});

/// Lines of the form `KIND:PATTERN`.
#[derive(Default)]
pub struct Suppressions(Vec<(FindingKind, String)>);

/// Why the file that the environment names is of no use, if it is not.
pub fn problem() -> Option<&'static str> {
    OF_PROCESS.as_ref().err().map(String::as_str)
}

impl Suppressions {
    /// Fails with a message for the user.
    pub fn read(file: &Path) -> Result<Self, String> {
        let name = file.display();
        let text = std::fs::read_to_string(file)
            .map_err(|error| format!("cannot read {name}: {error}"))?;
        Self::parse(&text).map_err(|(line, problem)| format!("{name}:{line}: {problem}"))
    }

    fn parse(text: &str) -> Result<Self, (usize, String)> {
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
        let rules =
            lines.filter(|(_, it)| !it.is_empty() && !it.starts_with('#')).map(|(number, line)| {
                let (name, pattern) = line.split_once(':').unwrap_or((line, ""));
                let kind =
                    KINDS.into_iter().find(|it| it.name() == name.trim() && !pattern.is_empty());
                kind.map(|kind| (kind, pattern.trim().to_owned())).ok_or_else(|| {
                    let kinds = KINDS.map(FindingKind::name).join(", ");
                    (number, format!("a line must be `KIND:PATTERN`, and the kinds are {kinds}"))
                })
            });
        rules.collect::<Result<_, _>>().map(Self)
    }

    pub(crate) fn cover(&self, kind: FindingKind, report: &Report) -> bool {
        let texts = || report.kernel.iter().chain(&report.places);
        self.0.iter().any(|(own, pattern)| *own == kind && texts().any(|it| occurs_in(pattern, it)))
    }
}

/// A `*` stands for any text. A number at the end must be whole, so that line 12 is not line 123.
fn occurs_in(pattern: &str, text: &str) -> bool {
    let (earlier, last) = pattern.rsplit_once('*').unwrap_or(("", pattern));
    let rest = earlier.split('*').try_fold(text, |rest, piece| Some(rest.split_once(piece)?.1));
    let is_digit = |it: char| it.is_ascii_digit();
    rest.is_some_and(|rest| {
        let mut ends = rest.match_indices(last).map(|(at, _)| &rest[at + last.len()..]);
        ends.any(|after| !(last.ends_with(is_digit) && after.starts_with(is_digit)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_occurs_anywhere() {
        for (pattern, occurs) in [
            ("sum.h:12", true),
            ("sum.h:1", false),
            ("src/*.h", true),
            ("*", true),
            ("h*src", false),
        ] {
            assert_eq!(occurs_in(pattern, "/src/sum.h:12"), occurs, "{pattern}");
        }
    }

    #[test]
    fn a_file_may_be_saved_on_windows_and_a_bad_line_is_named() {
        let rules = Suppressions::parse("\u{feff}race: a::b \r\n\r\n# why\r\n").unwrap();
        assert_eq!(rules.0, [(FindingKind::Race, "a::b".into())]);
        for bad in ["race", "race:", "out-of-bounds:fill", "races:fill"] {
            assert_eq!(Suppressions::parse(&format!("\n{bad}")).err().map(|it| it.0), Some(2));
        }
    }
}
