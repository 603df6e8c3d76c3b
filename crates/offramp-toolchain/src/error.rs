//! Why a build failed.

use std::io;
use std::path::{Path, PathBuf};

use crate::diagnostics::Diagnostics;
use crate::missing;

/// Why a build failed, in words for the user.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The flags or the inputs make no sense.
    #[error("{0}")]
    Usage(String),
    /// There is no clang of the right version.
    #[error(
        "{0}\nofframp needs clang 22. On Debian, run `sudo apt install clang-22`; \
         elsewhere, install it and put clang++ on PATH or name it in OFFRAMP_CLANG"
    )]
    NoClang(String),
    /// A library that the analysis of loops needs is missing.
    #[error("`--auto` needs {0}")]
    NoLoopFinder(String),
    /// A file or a folder could not be used.
    #[error("cannot {action} {}: {cause}", path.display())]
    Io {
        /// A verb.
        action: &'static str,
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The symbols of relocatable device code could not be read.
    #[error("cannot read the PTX of {0}")]
    Ptx(offramp_ptx::Error),
    /// clang or the linker failed.
    #[error("{summary}{}{}", if diagnostics.is_empty() { "" } else { ":\n" }, diagnostics.trim_end())]
    Failed {
        /// What could not be done.
        summary: String,
        /// What the tools printed.
        diagnostics: String,
    },
}

impl Error {
    /// For `map_err`: says what was being done to which path.
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }

    pub(crate) fn with_diagnostics(self, diagnostics: &Diagnostics) -> Self {
        match self {
            Self::Failed { summary, .. } => {
                let mut diagnostics = diagnostics.to_string();
                diagnostics.extend(missing::explain(&diagnostics));
                Self::Failed { summary, diagnostics }
            }
            other => other,
        }
    }
}
