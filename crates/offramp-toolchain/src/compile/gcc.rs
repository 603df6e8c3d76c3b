//! Working with the project's GCC: its gcov reads the notes, and its driver links where its own
//! libraries are needed.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::{Compiler, text};
use crate::flags::gcc::{is_coverage, needs_its_linker};
use crate::{Driver, Error, Goal, gcov};

/// The host compiler that the project names, or that nvcc would use.
pub(super) struct Gcc {
    path: PathBuf,
    major: u32,
    minor: u32,
}

impl Compiler<'_> {
    /// None if that is not GCC, or not installed.
    fn gcc(&self) -> Option<&Gcc> {
        let find = || {
            let path = match self.options.host_compiler.clone() {
                Some(folder) if folder.is_dir() => folder.join("g++"),
                None if self.options.driver == Driver::Hipcc => return None,
                named => named.unwrap_or_else(|| "g++".into()),
            };
            let mut command = Command::new(&path);
            command.arg("-dumpfullversion");
            let version = text(self.run(command).ok()?.0.stdout);
            let mut numbers = version.trim().split('.').map(|number| number.parse().ok());
            Some(Gcc { path, major: numbers.next()??, minor: numbers.next()?? })
        };
        self.gcc.get_or_init(find).as_ref()
    }

    fn has_coverage(&self) -> bool {
        self.options.host.iter().any(|flag| is_coverage(flag))
    }

    fn gcov(&self) -> Option<&Gcc> {
        self.has_coverage().then(|| self.gcc())?
    }

    /// The flag that names gcov's release in its files.
    pub(super) fn coverage_version(&self) -> Option<OsString> {
        let Gcc { major, minor, .. } = self.gcov()?;
        Some(format!("-Xclang=-coverage-version={}", gcov::version(*major, *minor)).into())
    }

    /// One of gcov's files for `source`. They lie beside the result, and have GCC's names.
    fn coverage_file(&self, source: &Path, extension: &str) -> PathBuf {
        let stem = Path::new(source.file_stem().unwrap_or_default());
        let base = match (self.options.goal(), &self.options.output) {
            (Goal::Objects, Some(object)) => object.with_extension(""),
            (Goal::Objects, None) => self.options.output_dir.join(stem),
            (_, Some(program)) if program.file_name() == Some(stem.as_ref()) => program.clone(),
            (_, program) => {
                let program = program.as_deref().unwrap_or(Path::new("a"));
                [program, stem].map(Path::as_os_str).join("-".as_ref()).into()
            }
        };
        let path = base.with_added_extension(extension);
        path::absolute(&path).unwrap_or(path)
    }

    /// The flags that name those files to the pass that reads the host's code.
    pub(super) fn coverage_files(&self, source: &Path) -> Vec<OsString> {
        let flag = |(kind, extension)| {
            let mut flag = OsString::from(format!("-Xclang=-coverage-{kind}-file="));
            flag.push(self.coverage_file(source, extension));
            flag
        };
        let files = [("notes", "gcno"), ("data", "gcda")].into_iter();
        files.filter(|_| self.has_coverage()).map(flag).collect()
    }

    /// Rewrites the notes of a source that has just been compiled, if gcov needs that.
    pub(super) fn finish_coverage(&self, source: &Path) -> Result<(), Error> {
        if self.gcov().is_none_or(|gcc| gcc.major < gcov::FIRST_WITH_BYTES) {
            return Ok(());
        }
        let (path, folder) = (self.coverage_file(source, "gcno"), env::current_dir());
        let folder = folder.unwrap_or_default().into_os_string();
        let notes = fs::read(&path).ok().and_then(|old| gcov::convert(&old, folder.as_bytes()));
        notes.map_or(Ok(()), |notes| fs::write(&path, notes).map_err(Error::io("write", &path)))
    }

    /// The start of a link by GCC, if the host's flags call for one.
    pub(super) fn gcc_linker(&self) -> Option<Command> {
        let flags = &self.options.host;
        let gcc = flags.iter().any(|flag| needs_its_linker(flag)).then(|| self.gcc())??;
        let mut command = Command::new(&gcc.path);
        command.args(flags.iter().filter(|flag| !flag.as_bytes().starts_with(b"-gline-")));
        Some(command)
    }
}
