//! Finding clang.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use which::{which, which_in};

use crate::{Error, child};

const VERSION: &str = "22";

/// Where programs are if `PATH` is not set.
pub const DEFAULT_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// The clang to build with.
#[derive(Clone, Debug)]
pub struct Clang {
    path: PathBuf,
}

impl Clang {
    /// The program named by `OFFRAMP_CLANG`, else `clang++-22` or `clang++` on `PATH`.
    /// It is not started, since a cached build does not need it.
    pub fn find() -> Result<Self, Error> {
        let path = match env::var_os("OFFRAMP_CLANG").filter(|name| !name.is_empty()) {
            Some(name) => which(&name).map_err(|_| {
                format!("OFFRAMP_CLANG names {}, which is not a program", name.display())
            }),
            None => {
                let path = env::var_os("PATH").unwrap_or_else(|| DEFAULT_PATH.into());
                let find = |name: &str| which_in(name, Some(&path), ".");
                find(&format!("clang++-{VERSION}"))
                    .or_else(|_| find("clang++"))
                    .map_err(|_| format!("there is no clang++-{VERSION} or clang++ on PATH"))
            }
        };
        path.map(|path| Self { path }).map_err(Error::NoClang)
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The OpenMP library that its code calls, if that is installed beside it.
    pub fn openmp_library(&self) -> Option<PathBuf> {
        let library = self.path.canonicalize().ok()?.parent()?.parent()?.join("lib/libomp.so");
        library.exists().then_some(library)
    }

    /// A file of LLVM's bitcode for the device that defines nothing.
    pub fn empty_bitcode(&self) -> Option<Vec<u8>> {
        let mut command = self.command();
        command.args(["--target=nvptx64-nvidia-cuda", "-nogpulib", "-c", "-emit-llvm"]);
        let output = child::output(command.args(["-o", "-", "-x", "ir", "/dev/null"])).ok()?;
        output.status.success().then_some(output.stdout)
    }

    /// What it prints for a flag such as `--version`.
    pub fn answer(&self, flag: &str) -> Result<String, Error> {
        let output = child::output(Command::new(&self.path).arg(flag));
        Ok(String::from_utf8_lossy(&output.map_err(Error::io("run", &self.path))?.stdout).into())
    }

    pub(crate) fn check_version(&self) -> Result<(), Error> {
        // Asking takes as long as a small compilation.
        if self.path.ends_with(format!("clang++-{VERSION}")) {
            return Ok(());
        }
        let text = self.answer("--version")?;
        let version =
            text.split_once("clang version ").and_then(|(_, rest)| rest.split('.').next());
        let path = self.path.display();
        match version {
            Some(VERSION) => Ok(()),
            Some(other) => Err(Error::NoClang(format!("{path} is clang {other}"))),
            None => Err(Error::NoClang(format!("{path} is not clang"))),
        }
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        command.args(["--driver-mode=g++", "-Qunused-arguments", "-fno-crash-diagnostics"]);
        // valgrind 3.19 cannot read clang's DWARF 5.
        command.arg("-fdebug-default-version=4");
        // Projects pass GCC's flags.
        command.args(["-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument"]);
        command
    }
}
