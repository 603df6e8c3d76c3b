//! Finding CCCL: Thrust, CUB and libcu++, which are the user's to install.

use std::env;
use std::path::{Path, PathBuf};

use offramp_cache::Key;

use crate::{Error, data};

const VARIABLE: &str = "OFFRAMP_CCCL";

/// Where its packages put it, within a prefix.
const PLACES: [&str; 4] = [
    "include/cccl",
    "include",
    "targets/x86_64-linux/include/cccl",
    "targets/x86_64-linux/include",
];

/// What clang searches unasked.
const SYSTEM: [&str; 2] = ["/usr/local/include", "/usr/include"];

pub(crate) const ADVICE: &str = "Install it with `sudo apt install libthrust-dev libcub-dev libcu++-dev` or \
     `conda install -c conda-forge cccl=2.8`, or set OFFRAMP_CCCL to the folder that holds thrust/";

/// The folder that a compiler must be told of, if any.
///
/// A conda environment has other libraries in the same folder, which must not take the place of the
/// system's. So there CCCL's own folders are linked from one that has nothing else.
pub fn folder() -> Result<Option<PathBuf>, Error> {
    let found = find()?;
    let is_named = env::var_os(VARIABLE).is_some_and(|it| !it.is_empty());
    let Some(found) = found.clone().filter(|it| !is_named && !it.ends_with("cccl")) else {
        return Ok(found);
    };
    let name = data::name(
        data::HEADERS_PREFIX,
        &Key::of("cccl").with(found.as_os_str().as_encoded_bytes()),
    );
    let link = |dir: &Path| {
        ["thrust", "cub", "cuda", "nv"]
            .iter()
            .try_for_each(|it| data::ensure_link(&dir.join(it), &found.join(it)))
    };
    Ok(Some(data::unpack(&name, link)?.path))
}

/// Where it is, unless that is nowhere or among the system's headers.
pub(crate) fn find() -> Result<Option<PathBuf>, Error> {
    let set = |name| env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
    let holds_it = |dir: &PathBuf| {
        ["thrust/version.h", "cub/version.cuh", "cuda/std"].iter().any(|it| dir.join(it).exists())
    };
    let found = match set(VARIABLE) {
        Some(named) if holds_it(&named) => {
            Some(std::path::absolute(&named).map_err(Error::io("find", &named))?)
        }
        Some(named) => {
            return Err(Error::Usage(format!(
                "{VARIABLE} is `{}`, but that folder holds none of thrust/, cub/ and cuda/",
                named.display()
            )));
        }
        None => {
            let prefixes =
                set("CONDA_PREFIX").into_iter().chain(["/usr/local".into(), "/usr".into()]);
            prefixes.flat_map(|prefix| PLACES.map(|place| prefix.join(place))).find(holds_it)
        }
    };
    Ok(found.filter(|dir| !SYSTEM.iter().any(|system| dir == Path::new(system))))
}
