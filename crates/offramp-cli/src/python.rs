//! What Python needs under `exec` to run PyTorch and Triton. Its source is in `python/offramp`.

use std::io;
use std::path::{Path, PathBuf};

use offramp_toolchain::{Error, data};

use crate::shipped::{self, LIBDEVICE};
use crate::toolkit::Toolkit;

macro_rules! files {
    ($($name:literal,)*) => { [$(($name, include_str!(concat!("../python/", $name)))),*] };
}

const FILES: &[(&str, &str)] = &files![
    "sitecustomize.py",
    "offramp/__init__.py",
    "offramp/imports.py",
    "offramp/triton.py",
    "offramp/torch/__init__.py",
    "offramp/torch/aliases.py",
    "offramp/torch/composites.py",
    "offramp/torch/include/cusolverDn.h",
    "offramp/torch/include/cusolver_common.h",
    "offramp/torch/operators.py",
    "offramp/torch/runtime.py",
];

pub fn unpack(folder: &Path) -> io::Result<()> {
    for (name, text) in FILES {
        let path = folder.join(name);
        data::ensure(&path, text.as_bytes())?;
        // Python would make this folder as the umask says, and the data folder must stay private.
        data::ensure(&path.with_file_name("__pycache__"), b"")?;
    }
    Ok(())
}

/// The device math library's file. It takes seconds to compile, so that is left until it is asked for.
pub fn libdevice() -> Result<PathBuf, Error> {
    if let Some(path) = shipped::folder().map(|it| it.join(LIBDEVICE)).filter(|it| it.is_file()) {
        return Ok(path);
    }
    let path = Toolkit::unpack()?.root().join("lib").join(LIBDEVICE);
    if !path.exists() {
        let bitcode = offramp_toolchain::compile_libdevice()?;
        data::ensure(&path, &bitcode).map_err(Error::io("write", &path))?;
    }
    Ok(path)
}
