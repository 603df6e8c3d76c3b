//! Precompiling the runtime header, which otherwise is most of the time that a small file takes.
//!
//! clang allows a precompiled header only under the flags that made it. Making one costs more than
//! a plain compilation, so that waits until the same flags come a second time.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::cuda::{File, Side};
use super::{Compiler, Log, Pass};
use crate::options::Dialect;
use crate::{Error, Slot, headers};

const FILE_NAME: &str = "runtime.pch";

impl Compiler<'_> {
    /// Runs one pass over a CUDA file.
    pub(super) fn cuda_pass(
        &self,
        side: Side,
        file: &File<'_>,
        extra: &[&str],
    ) -> Result<Pass, Error> {
        let run = |header: Option<&PathBuf>| {
            let mut command = self.cuda_command(side, file.dialect);
            command.args(file.flags(side)).args(extra).args(["-o", "-"]);
            if let Some(header) = header {
                command.arg("-include-pch").arg(header);
            }
            self.read_source(command, file.path)
        };
        let header = &self.precompiled[file.dialect as usize][side.index()];
        let header = header.get_or_init(|| self.precompile(side, file.dialect));
        let pass = run(header.as_ref())?;
        // clang checks things that we cannot see, such as its own version behind a wrapper script.
        let was_refused = String::from_utf8_lossy(&pass.finished.0.stderr).contains(FILE_NAME);
        if header.is_some() && was_refused { run(None) } else { Ok(pass) }
    }

    fn precompile(&self, side: Side, dialect: Dialect) -> Option<PathBuf> {
        let command = self.cuda_command(side, dialect);
        let slot = Slot::open(self.clang, (FILE_NAME, command.get_args().collect::<Vec<_>>()));
        let path = self.scratch(FILE_NAME);
        if let Some(header) = slot.get() {
            fs::write(&path, header.bytes).ok()?;
        } else if slot.is_repeat() {
            let mut files = self.make_header(command, &path)?;
            files.retain(|file| !self.owns(file));
            // It would go on naming a project's own files in another project.
            if files.iter().all(|file| file.is_absolute()) {
                slot.put(&fs::read(&path).ok()?, &files, self.options);
            }
        } else {
            return None;
        }
        Some(path)
    }

    /// Returns the files read. Whatever goes wrong, the plain compilation will report.
    fn make_header(&self, mut command: Command, output: &Path) -> Option<Vec<PathBuf>> {
        command.args(["-Xclang", "-emit-pch", "-Xclang", "-fno-pch-timestamp"]);
        command.args(["-fpch-instantiate-templates", "-o"]).arg(output);
        let (source, mut log) = (self.headers.join(headers::IMPLICIT), Log::default());
        self.run_pass(command, "-MD", &source).ok()?.conclude(&source, &mut log).ok()?;
        // Its warnings would never be shown again.
        log.diagnostics.to_string().is_empty().then_some(log.files_read)
    }
}
