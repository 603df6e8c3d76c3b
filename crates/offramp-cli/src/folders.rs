//! `offramp cache`: the cache, and the data folders of this build and of others.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Subcommand;
use offramp_cache::Cache;
use offramp_toolchain::{Error, data, headers_folder_name};

use crate::{Result, runtime};

#[derive(Subcommand)]
pub enum CacheCommand {
    /// Print the cache's folder
    Dir,
    /// Empty the cache; built programs keep working
    Clear,
    /// List the cache and the data folders, with their sizes
    List,
    /// Remove data folders; programs that use them must be built again
    Remove {
        /// A path that `list` prints, or its last part
        #[arg(value_name = "FOLDER", required_unless_present = "others")]
        folders: Vec<PathBuf>,
        /// Remove those of all other builds of offramp, except temporary ones
        #[arg(long)]
        others: bool,
    },
}

pub fn execute(command: CacheCommand) -> Result<()> {
    let cache = Cache::from_env();
    match (command, cache.dir()) {
        (CacheCommand::Dir, None) => {
            Err("there is no cache, since neither XDG_CACHE_HOME nor HOME is an absolute path to \
                 a private folder"
                .into())
        }
        (CacheCommand::Dir, Some(dir)) => Ok(print("", dir)?),
        (CacheCommand::Clear, None) => Ok(()),
        (CacheCommand::Clear, Some(dir)) => Ok(cache.clear().map_err(Error::io("clear", dir))?),
        (CacheCommand::List, _) => list(&cache),
        (CacheCommand::Remove { folders, others }, _) => remove(&folders, others),
    }
}

pub fn print(label: &str, path: &Path) -> io::Result<()> {
    let line = [label.as_bytes(), path.as_os_str().as_encoded_bytes(), b"\n"].concat();
    io::stdout().write_all(&line)
}

/// The data folders, each with whether it is this build's.
fn data_folders() -> Result<Vec<(data::Folder, bool)>> {
    let own = [runtime::folder_name()?, headers_folder_name()];
    let mark = |folder: data::Folder| {
        let is_own = own.iter().any(|name| folder.path.ends_with(name));
        (folder, is_own)
    };
    Ok(data::folders().into_iter().map(mark).collect())
}

fn list(cache: &Cache) -> Result<()> {
    let row = |kind, bytes: u64, path| {
        print(&format!("{kind:<11} {:>7.1} MiB  ", bytes as f64 / f64::from(1 << 20)), path)
    };
    let folders = data_folders()?;
    if let Some(dir) = cache.dir() {
        row("cache", cache.bytes(), dir)?;
    }
    for (folder, is_own) in &folders {
        row(if *is_own { "this build" } else { "other build" }, bytes(&folder.path), &folder.path)?;
    }
    Ok(())
}

/// The size of a file, or of all that a folder holds.
fn bytes(path: &Path) -> u64 {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => {
            fs::read_dir(path).into_iter().flatten().flatten().map(|it| bytes(&it.path())).sum()
        }
        found => found.map_or(0, |file| file.len()),
    }
}

fn remove(names: &[PathBuf], others: bool) -> Result<()> {
    let folders = data_folders()?;
    let is_called = |folder: &data::Folder, name: &Path| {
        folder.path == name || folder.path.file_name() == Some(name.as_os_str())
    };
    let is_known = |name: &&PathBuf| folders.iter().any(|(folder, _)| is_called(folder, name));
    if let Some(name) = names.iter().find(|name| !is_known(name)) {
        let name = name.display();
        return Err(format!("{name} is not a data folder; `offramp cache list` shows them").into());
    }
    for (folder, is_own) in &folders {
        let is_named = names.iter().any(|name| is_called(folder, name));
        if is_named || (others && !is_own && !folder.is_temporary) {
            fs::remove_dir_all(&folder.path).map_err(Error::io("remove", &folder.path))?;
        }
    }
    Ok(())
}
