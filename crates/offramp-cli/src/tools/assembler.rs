//! `ptxas` and `fatbinary`, as Triton runs them, and clang when it is itself the CUDA compiler.
//!
//! offramp's only format is PTX. So the first passes its input on, and the second makes an image.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use offramp_ptx::image;
use offramp_toolchain::{Driver, Error};
use regex_lite::Regex;

use super::{Arguments, after, identity, print, refuse};
use crate::{Result, toolkit};

fn read(path: &Path) -> Result<String> {
    Ok(fs::read_to_string(path).map_err(Error::io("read", path))?)
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    Ok(fs::write(path, bytes).map_err(Error::io("write", path))?)
}

fn version(tool: &str) -> Result<()> {
    let release = toolkit::version(Driver::Nvcc);
    print(&format!("{}\n{}", identity(tool), release.lines().last().unwrap_or_default()))
}

pub fn ptxas(tool: &str, arguments: &[OsString]) -> Result<()> {
    let (mut arguments, mut input, mut output) =
        (Arguments::new(arguments), None, "elf.o".as_ref());
    let mut may_fuse = true;
    while let Some(name) = arguments.next() {
        match name {
            "" => input = Some(Path::new(arguments.last)),
            "-o" | "--output-file" => output = arguments.value()?,
            "-V" | "--version" => return version(tool),
            "-fmad" | "--fmad" => may_fuse = arguments.value()? != "false",
            "-arch" | "--gpu-name" | "-maxrregcount" | "--maxrregcount" | "--opt-level"
            | "--regAllocOptLevel" => drop(arguments.value()?),
            "-m64"
            | "-O0"
            | "-O1"
            | "-O2"
            | "-O3"
            | "-g"
            | "-v"
            | "--verbose"
            | "-lineinfo"
            | "-suppress-debug-info"
            | "--dont-merge-basicblocks"
            | "--return-at-end" => {}
            _ => return refuse(tool, arguments.last),
        }
    }
    let input = input.ok_or(Error::Usage("no input files".into()))?;
    let ptx = read(input)?;
    offramp_ptx::Program::link([(&*input.to_string_lossy(), &*ptx)])?;
    write(output.as_ref(), if may_fuse { ptx } else { without_fusing(&ptx) }.as_bytes())
}

/// A multiplication that names its rounding is never fused with an addition.
fn without_fusing(ptx: &str) -> String {
    let unrounded =
        Regex::new(r"\bmul((?:\.ftz|\.sat)*\.b?f(?:16|16x2|32|64)\s)").expect("it is valid");
    unrounded.replace_all(ptx, "mul.rn$1").into()
}

pub fn fatbinary(tool: &str, arguments: &[OsString]) -> Result<()> {
    let (mut arguments, mut targets, mut output) =
        (Arguments::new(arguments), BTreeMap::new(), None);
    while let Some(name) = arguments.next() {
        match name {
            "--create" => output = Some(Path::new(arguments.value()?)),
            "--image" | "--image2" | "--image3" => {
                let description = arguments.value()?;
                let Some(file) = after(description, b"file=") else {
                    return refuse(tool, description);
                };
                let ptx = read(file.as_ref())?;
                let target = image::target_of(&ptx);
                targets
                    .insert(target.ok_or_else(|| format!("{} is not PTX", file.display()))?, ptx);
            }
            "-V" | "--version" => return version(tool),
            "-64" | "--64" | "--cuda" | "-g" | "--compress-all" | "-compress-all" => {}
            _ => return refuse(tool, arguments.last),
        }
    }
    let output = output.filter(|_| !targets.is_empty());
    let output = output.ok_or(Error::Usage("`--create` and `--image` are needed".into()))?;
    let name = output.file_name().unwrap_or_default().to_string_lossy();
    write(output, &image::encode_targets(&name, &Vec::from_iter(targets.into_values())))
}
