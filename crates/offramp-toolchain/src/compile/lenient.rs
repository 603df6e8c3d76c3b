//! A second try at a file that may be written as only nvcc allows.
//!
//! Each side is preprocessed, and then compiled and respelt in turn until clang accepts it or says
//! nothing that has an answer. A file that clang reads as nvcc does never comes here.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;

use super::cuda::{File, Side};
use super::recipe::{LATE_TEMPLATES, LENIENT, LENIENT_HOST, UNCHECKED_CALLS};
use super::{Compiler, Finished, Log, text};
use crate::options::Dialect;
use crate::parallel::in_parallel;
use crate::{Error, dialect, headers};

/// Each fault may hide another, as in a chain of functions that call each other.
const MOST_ROUNDS: usize = 24;

/// The warnings that only tell of a need to respell.
const OWN_WARNINGS: &str = "-Wnvcc-compat";

/// One side of a file, preprocessed.
pub(super) struct Preprocessed {
    side: Side,
    text: Vec<u8>,
    /// The text that clang accepted, and with which flags.
    accepted: OnceLock<(Vec<u8>, Vec<&'static str>)>,
}

impl Compiler<'_> {
    /// Runs `compile`, which reads these `sides`, and runs it again leniently if that may help.
    pub(super) fn in_nvccs_dialect<T>(
        &self,
        mut file: File<'_>,
        sides: &[Side],
        log: &mut Log,
        compile: impl Fn(&File<'_>, &mut Log) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut first = Log::default();
        let mut result = compile(&file, &mut first);
        if result.is_err() && lacks_references(&first.diagnostics.to_string()) {
            file.flags.extend(["-include", headers::TEXTURE_REFERENCES].map(Into::into));
            first = Log::default();
            result = compile(&file, &mut first);
        }
        let said = first.diagnostics.to_string();
        let is_redeclared = file.dialect == Dialect::Cuda && self.redeclares(&said);
        let has_failed = matches!(result, Err(Error::Failed { .. }));
        let mut second = Log::default();
        if (has_failed || is_redeclared)
            && let Ok(is_respelt) = self.preprocess_sides(&mut file, sides, &mut second)
        {
            let is_nvccs = is_respelt || is_redeclared || dialect::may_be_lenient(&said);
            if is_nvccs || dialect::might_be_lenient(&said) {
                let again = compile(&file, &mut second);
                // clang's messages about the source itself show more, so they stand if they are fair.
                if again.is_ok() || is_nvccs && has_failed {
                    (result, first) = (again, second);
                }
            }
        }
        first.diagnostics = first.diagnostics.without(OWN_WARNINGS);
        log.absorb(first);
        result
    }

    /// Whether clang took one of the program's functions for an overload of another of them.
    fn redeclares(&self, diagnostics: &str) -> bool {
        let plain = anstream::adapter::strip_str(diagnostics).to_string();
        plain.split(dialect::REDECLARATION).skip(1).any(|rest| {
            let note = rest.lines().find(|line| line.contains(": note: previous declaration"));
            note.map(Path::new).is_some_and(|it| !self.owns(it) && !it.starts_with("/usr/include"))
        })
    }

    /// Tells whether any of them needed respelling.
    fn preprocess_sides(
        &self,
        file: &mut File<'_>,
        sides: &[Side],
        log: &mut Log,
    ) -> Result<bool, Error> {
        let passes = Vec::from_iter(in_parallel(sides, |&side| self.cuda_preprocess(file, side)));
        let mut is_respelt = false;
        for (pass, &side) in passes.into_iter().zip(sides) {
            let text = pass?.conclude(file.name, log)?;
            let respelt = dialect::respell(&text);
            is_respelt |= respelt.is_some();
            let (text, accepted) = (respelt.unwrap_or(text), OnceLock::new());
            file.preprocessed.push(Preprocessed { side, text, accepted });
        }
        Ok(is_respelt)
    }

    /// The IR of one side of a file.
    pub(super) fn front_end_output(
        &self,
        file: &File<'_>,
        side: Side,
        extra: &[&str],
        log: &mut Log,
    ) -> Result<String, Error> {
        let Some(source) = file.preprocessed.iter().find(|it| it.side == side) else {
            return self.cuda_pass(side, file, extra)?.conclude(file.name, log).map(text);
        };
        let accepted = source.accepted.get().cloned();
        let first_flags = [LENIENT, if side == Side::Host { LENIENT_HOST } else { &[] }].concat();
        let (mut code, mut flags) = accepted.unwrap_or_else(|| (source.text.clone(), first_flags));
        let mut rounds = 0..MOST_ROUNDS;
        loop {
            let path = self.write_scratch("respelt.cu", &code)?;
            let mut finished = self.lenient_pass(file, side, &[&flags, extra].concat(), &path)?;
            let (said, name) = (text(finished.0.stderr), path.to_string_lossy());
            let mut messages = dialect::parse_messages(&said, &name, &code);
            // HIP's compiler is clang, and its programs do overload by qualifiers.
            messages.retain(|it| it.is_error || file.dialect == Dialect::Cuda);
            if rounds.next().is_some() {
                if let Some(respelt) = dialect::answer(&code, &messages, side != Side::Host) {
                    code = respelt;
                    continue;
                }
                let resorts = [
                    (LATE_TEMPLATES, dialect::has_early_template(&code, &messages)),
                    (UNCHECKED_CALLS, dialect::has_failed_call(&messages)),
                ];
                let is_new = |more: &[&str]| !flags.contains(&more[0]);
                if let Some((more, _)) = resorts.iter().find(|(more, helps)| *helps && is_new(more))
                {
                    flags.extend_from_slice(more);
                    continue;
                }
            }
            finished.0.stderr = dialect::with_source_lines(&said, &name, &code).into();
            let _ = source.accepted.set((code, flags));
            return finished.conclude("compile", file.name, log).map(text);
        }
    }

    fn lenient_pass(
        &self,
        file: &File<'_>,
        side: Side,
        flags: &[&str],
        path: &Path,
    ) -> Result<Finished, Error> {
        // clang splits into sides only what it takes for plain source. So it must expand nothing again.
        let whole = self.cuda_command(side, file.dialect);
        let mut command = Command::new(whole.get_program());
        command.args(without_macros(whole.get_args())).args(file.flags(side)).args(flags);
        command.args(["-Xclang", "-main-file-name", "-Xclang"]).args(file.path.file_name());
        command.args(["-undef", "-o", "-"]).arg(path);
        self.run(command)
    }
}

fn lacks_references(diagnostics: &str) -> bool {
    let words =
        ["template named 'texture'", "template named 'surface'", "type name 'textureReference'"];
    words.iter().any(|it| diagnostics.contains(it))
}

/// The `flags` that neither define a macro nor include a file.
fn without_macros<'a>(mut flags: impl Iterator<Item = &'a OsStr>) -> Vec<&'a OsStr> {
    let mut kept = Vec::new();
    while let Some(flag) = flags.next() {
        match flag.as_encoded_bytes() {
            b"-D" | b"-include" | b"-imacros" => drop(flags.next()),
            b"-Xpreprocessor" | b"-Xclang" => {
                kept.extend([Some(flag), flags.next()].iter().flatten())
            }
            [b'-', b'D', ..] | [b'-', b'W', b'p', b',', ..] => {}
            word if word.starts_with(b"-include") || word.starts_with(b"--include=") => {}
            _ => kept.push(flag),
        }
    }
    kept
}
