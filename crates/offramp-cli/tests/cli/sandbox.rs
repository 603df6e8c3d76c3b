//! A folder to work in.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use offramp_toolchain::Clang;

/// Prints 42, by way of a kernel.
pub const KERNEL: &str = r#"
__global__ void answer(int* out) { *out = 42; }
int main() {
  int *device, host = 0;
  cudaMalloc(&device, sizeof host);
  answer<<<1, 1>>>(device);
  cudaMemcpy(&host, device, sizeof host, cudaMemcpyDeviceToHost);
  printf("%d", host);
}
"#;

/// Prints `VALUE`. Where the language makes no difference, tests use C, which builds fastest.
pub const PRINT_VALUE: &str = r#"
#include <stdio.h>
#if __has_include("value.h")
#include "value.h"
#endif
int main(void) { printf("%d", VALUE); }
"#;

/// Tests share the data folder, and most share the cache, to save copying and precompiling.
fn shared(folder: &str) -> PathBuf {
    let home = std::env::var_os("TEST_HOME").unwrap_or(env!("CARGO_TARGET_TMPDIR").into());
    Path::new(&home).join("cli").join(folder)
}

pub struct Sandbox {
    dir: tempfile::TempDir,
    cache_home: PathBuf,
}

impl Sandbox {
    pub fn new() -> Self {
        Self { dir: tempfile::tempdir().unwrap(), cache_home: shared("cache") }
    }

    /// One whose cache starts empty, in its folder `cache`.
    pub fn with_own_cache() -> Self {
        let dir = tempfile::tempdir().unwrap();
        Self { cache_home: dir.path().join("cache"), dir }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.dir.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Another process writes the script: a sibling test that forked while we held it open would
    /// keep it from running.
    pub fn script(&self, name: &str, body: &str) -> PathBuf {
        let source = self.write("script.txt", format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(&source, fs::Permissions::from_mode(0o755)).unwrap();
        self.command("cp").args(["script.txt", name]).succeeds();
        self.path(name)
    }

    /// A clang that runs `before` first, and counts its links for [`builds`](Self::builds).
    pub fn counting_clang(&self, before: &str) -> PathBuf {
        let (log, clang) = (self.write("builds", ""), Clang::find().unwrap());
        let count =
            format!("case \"$*\" in *--trace*) echo >> '{}'; {before};; esac", log.display());
        let body = format!(
            "[ \"$1\" != --version ] || exec echo clang version 22.1\n{count}\nexec '{}' \"$@\"",
            clang.path().display()
        );
        self.script("clang", &body)
    }

    pub fn builds(&self) -> usize {
        self.read("builds").len()
    }

    /// Any program, started in the sandbox.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.dir.path()).stdin(Stdio::null());
        command.env("XDG_CACHE_HOME", &self.cache_home);
        command.env("XDG_DATA_HOME", shared("data"));
        command.env("OFFRAMP_DEVICE", "cpu").env_remove("OFFRAMP_NO_FALLBACK");
        // The data folder would link to its CCCL, and a test damages all that it finds there.
        command.env_remove("CONDA_PREFIX");
        if self.path("builds").exists() {
            command.env("OFFRAMP_CLANG", self.path("clang"));
        }
        command
    }

    /// `offramp`, with arguments that are split at spaces.
    pub fn offramp(&self, arguments: &str) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_offramp"));
        command.args(arguments.split_whitespace());
        command
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

pub trait Expect {
    fn outcome(&mut self) -> Outcome;

    /// Succeeds with nothing on stderr. Returns stdout.
    #[track_caller]
    fn succeeds(&mut self) -> String {
        let outcome = self.outcome();
        assert!(outcome.status.success() && outcome.stderr.is_empty(), "{outcome:#?}");
        outcome.stdout
    }

    /// Fails without a panic, saying each of `causes`. Returns stderr.
    #[track_caller]
    fn fails_with(&mut self, causes: &[&str]) -> String {
        let outcome = self.outcome();
        assert!(matches!(outcome.status.code(), Some(1 | 2)), "{outcome:#?}");
        assert!(causes.iter().all(|cause| outcome.stderr.contains(cause)), "{outcome:#?}");
        assert_eq!(outcome.stdout, "");
        outcome.stderr
    }
}

impl Expect for Command {
    fn outcome(&mut self) -> Outcome {
        let output = self.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Outcome {
            status: output.status,
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

/// Every file under `dir`.
pub fn files(dir: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}
