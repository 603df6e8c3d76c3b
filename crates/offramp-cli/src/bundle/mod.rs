//! `offramp bundle`: a folder with programs and the libraries that they load, which can be moved.

mod dynamic;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use clap::Args;
use dynamic::Linked;
use offramp_toolchain::Error;

use crate::Result;
use crate::runtime::{COMPILER_NAME, LIBRARY_NAME};

const LIBRARIES: &str = "lib";

/// How the names start of the libraries that must be the machine's own: the C and C++ run times, which a
/// GPU's driver shares, those drivers, and MPI.
const LEFT_OUT: [&str; 20] = [
    "ld-linux",
    "libc.so",
    "libm.so",
    "libmvec.so",
    "libdl.so",
    "librt.so",
    "libpthread.so",
    "libutil.so",
    "libresolv.so",
    "libanl.so",
    "libstdc++.so",
    "libgcc_s.so",
    "libcuda.so",
    "libnvidia-",
    "libamdhip64.so",
    "libGL",
    "libEGL",
    "libOpenGL",
    "libvulkan.so",
    "libmpi",
];

#[derive(Args)]
pub struct Bundle {
    /// Programs that `offramp cc`, or a build under `offramp exec`, has linked
    #[arg(required = true, value_name = "PROGRAM")]
    programs: Vec<PathBuf>,
    /// The folder to make, or a bundle to add to
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Leave out LLVM, for a small bundle that runs only on NVIDIA's GPUs
    #[arg(long)]
    no_compiler: bool,
}

/// The file that each path in the bundle comes from.
#[derive(Default)]
struct Contents(BTreeMap<PathBuf, PathBuf>);

pub fn bundle(request: &Bundle) -> Result<()> {
    let (mut contents, libraries) = (Contents::default(), Path::new(LIBRARIES));
    for program in &request.programs {
        check_is_ours(program)?;
        contents.add(program.file_name().unwrap_or_default().into(), program)?;
    }
    let (library, compiler) = (libraries.join(LIBRARY_NAME), libraries.join(COMPILER_NAME));
    if !request.no_compiler {
        // A library is served only by the compiler of its own release.
        let own = contents.0[&library].with_file_name(COMPILER_NAME);
        contents.add(compiler.clone(), &own)?;
        for (name, file) in offramp_codegen::needed_files()? {
            contents.add(libraries.join(name), &file)?;
        }
    }

    let folder = &request.output;
    let is_bundle = folder.join(&library).exists();
    let mut targets = contents.0.keys().map(|path| folder.join(path));
    if !is_bundle && let Some(taken) = targets.find(|path| path.symlink_metadata().is_ok()) {
        return Err(format!("{} exists, and is no part of a bundle", taken.display()).into());
    }
    fs::create_dir_all(folder.join(libraries)).map_err(Error::io("make", folder))?;
    for (path, source) in &contents.0 {
        let mut file = read(source)?;
        let search = format!("$ORIGIN/{LIBRARIES}");
        if !file.relink(Some(&*search).filter(|_| !path.starts_with(libraries))) {
            let program = source.display();
            return Err(format!(
                "{program} has no room for a search path; link it with `offramp cc`"
            )
            .into());
        }
        replace(&folder.join(path), &file.bytes)?;
    }
    if request.no_compiler {
        // It may be another release's.
        let _ = fs::remove_file(folder.join(compiler));
    }
    Ok(())
}

/// Copies a library into `folder` as `name`, with those that it needs. Returns their files.
pub fn copy_library(name: &str, library: &Path, folder: &Path) -> Result<Vec<PathBuf>> {
    let mut contents = Contents::default();
    contents.add(Path::new(LIBRARIES).join(name), library)?;
    for (path, source) in &contents.0 {
        let mut file = read(source)?;
        if !file.relink(path.ends_with(name).then_some("$ORIGIN")) {
            return Err(format!("{} has no room for a search path", source.display()).into());
        }
        replace(&folder.join(path.strip_prefix(LIBRARIES)?), &file.bytes)?;
    }
    Ok(contents.0.into_values().collect())
}

fn check_is_ours(program: &Path) -> Result<()> {
    let bytes = fs::read(program).map_err(Error::io("read", program))?;
    let is_library = |path: &PathBuf| path.ends_with(LIBRARY_NAME);
    let problem = match Linked::parse(bytes) {
        Some(file) if !file.needed().iter().any(is_library) => "it does not link libofframp.so",
        Some(file) if !file.is_program() => {
            "it is a library, which comes with the program that links it"
        }
        Some(_) => return Ok(()),
        None => "it is no dynamically linked executable",
    };
    Err(format!("{} is not a program that offramp built: {problem}", program.display()).into())
}

impl Contents {
    /// Adds a file, with the libraries that it needs.
    fn add(&mut self, path: PathBuf, source: &Path) -> Result<()> {
        let (found, mut pending) = (locate_libraries(source)?, vec![(path, source.to_owned())]);
        while let Some((path, file)) = pending.pop() {
            let file = fs::canonicalize(&file).map_err(Error::io("read", &file))?;
            match self.0.insert(path.clone(), file.clone()) {
                Some(same) if same == file => continue,
                Some(other) => {
                    let [path, file, other] = [&path, &file, &other].map(|it| it.display());
                    return Err(
                        format!("{file} and {other} would both be the bundle's {path}").into()
                    );
                }
                None => {}
            }
            for needed in read(&file)?.needed() {
                let name = needed.file_name().unwrap_or_default();
                if !LEFT_OUT.iter().any(|start| name.as_bytes().starts_with(start.as_bytes())) {
                    let missing = || {
                        let (file, needed) = (file.display(), needed.display());
                        format!("{file} needs {needed}, which is not found; build it again")
                    };
                    pending.push((
                        Path::new(LIBRARIES).join(name),
                        found.get(name).ok_or_else(missing)?.clone(),
                    ));
                }
            }
        }
        Ok(())
    }
}

fn read(path: &Path) -> Result<Linked> {
    let bytes = fs::read(path).map_err(Error::io("read", path))?;
    Ok(Linked::parse(bytes)
        .ok_or_else(|| format!("{} is not dynamically linked", path.display()))?)
}

/// Where the loader finds each library that `file` loads, by its name.
fn locate_libraries(file: &Path) -> Result<BTreeMap<OsString, PathBuf>> {
    let listed = Command::new("ldd").arg(path::absolute(file)?).output();
    let listed = listed.map_err(Error::io("run", "ldd".as_ref()))?.stdout;
    // A line is `NAME => PATH (ADDRESS)`, or has no name if that is the path.
    let paths = listed.split(|&byte| byte == b'\n').filter_map(|line| {
        let start = line.iter().position(|&byte| byte == b'/')?;
        let end = line.windows(4).rposition(|text| text == b" (0x")?;
        Some(PathBuf::from(OsStr::from_bytes(line.get(start..end)?)))
    });
    Ok(paths.filter_map(|path| Some((path.file_name()?.to_owned(), path))).collect())
}

/// Writes a file whole or not at all, and leaves a running program its old one.
fn replace(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let write = || {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        file.write_all(bytes)?;
        file.as_file().set_permissions(Permissions::from_mode(0o755))?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(Error::io("write", path))
}
