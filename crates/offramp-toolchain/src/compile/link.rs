//! From objects to a program or a library.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Compiler, Log, operand};
use crate::options::Operand;
use crate::{Error, depfile, device_link};

impl Compiler<'_> {
    /// Links `objects`, of which there is one for each input.
    pub fn link(
        &self,
        objects: &[PathBuf],
        runtime: &Path,
        output: &Path,
        log: &mut Log,
    ) -> Result<(), Error> {
        match self.options.on_device {
            true => self.link_on_device(objects, runtime, output, log),
            false => self.link_with(objects, &[], runtime, output, log),
        }
    }

    /// The `extra` arguments follow the user's.
    pub(super) fn link_with(
        &self,
        objects: &[PathBuf],
        extra: &[PathBuf],
        runtime: &Path,
        output: &Path,
        log: &mut Log,
    ) -> Result<(), Error> {
        let gcc = self.gcc_linker();
        let has_openmp = |flag: &OsString| gcc.is_some() && flag == "-fopenmp";
        let needs_openmp =
            self.options.host.iter().chain(self.options.link_flags()).any(has_openmp);
        let mut command = gcc.unwrap_or_else(|| {
            let mut command = self.command();
            command.args(self.host_flags());
            command
        });
        command.args(self.options.shared.then_some("-shared"));
        // It must come before GCC's own, which clang's code cannot call.
        if let Some(library) = self.clang.openmp_library().filter(|_| needs_openmp) {
            command.arg("-Wl,--push-state,--no-as-needed").arg(library).arg("-Wl,--pop-state");
        }
        // As with nvcc, the order of libraries does not matter. Not every linker can nest groups.
        let is_grouped = self.options.link_flags().any(|flag| {
            let flag = flag.to_string_lossy();
            flag.contains("-start-group") || flag.contains("-(")
        });
        command.args((!is_grouped).then_some("-Wl,--start-group"));
        let mut objects = objects.iter().map(|object| operand(object));
        for item in &self.options.operands {
            match item {
                Operand::Input(_) => command.args(objects.next()),
                Operand::LinkFlag(flag) => command.arg(flag),
            };
        }
        command.args(extra).args((!is_grouped).then_some("-Wl,--end-group"));

        // Found by search, it is recorded by name, so LD_LIBRARY_PATH can supply another.
        let (dir, name) = (runtime.parent(), runtime.file_name().unwrap_or_default());
        command.arg("-L").args(dir).arg(format!("-l:{}", name.display()));
        command.args(["-Xlinker", "-rpath", "-Xlinker"]).args(dir);

        command.args(["-Wl,--trace", "-o"]).arg(operand(output));
        let trace = self.run(command)?.conclude("link", Path::new(""), log)?;
        let read = depfile::linker_inputs(&trace);
        log.files_read.extend(read.into_iter().filter(|path| path != runtime));
        device_link::check(output)
    }

    /// Puts `objects` in a new static library.
    pub fn archive(&self, objects: &[PathBuf], output: &Path, log: &mut Log) -> Result<(), Error> {
        // `ar` would add to an old one.
        let _ = fs::remove_file(output);
        let mut command = Command::new("ar");
        command.arg("qcs").arg(operand(output)).args(objects.iter().map(|path| operand(path)));
        self.run(command)?.conclude("write", output, log).map(drop)
    }

    /// The result of `-dlink` is an empty object, since the host's linker links device code too.
    pub fn empty_object(&self, output: &Path, log: &mut Log) -> Result<(), Error> {
        let mut command = self.command();
        command.args(self.host_flags()).args(["-c", "-x", "c++", "/dev/null", "-o"]);
        command.arg(operand(output));
        self.run(command)?.conclude("write", output, log).map(drop)
    }
}
