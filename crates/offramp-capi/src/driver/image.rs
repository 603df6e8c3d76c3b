//! The bytes that a program loads: text, a fat binary, or an image of offramp's.

use std::ffi::{CStr, OsStr, c_char};
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, elf};
use offramp_abi::compile::IMAGE_VARIABLE;
use offramp_ptx::TEXT_BYTES;
use offramp_ptx::image::{self, Image, fat};

use crate::calls::registration::{WRAPPER_MAGIC, Wrapper};
use crate::entry::{In, require};
use crate::errors::Result;
use crate::types::driver::*;

/// How a code object for an AMD GPU starts. Its section headers come last.
const AMD_ELF: &[u8] = b"\x7fELF\x02\x01\x01\x40";

/// What diagnostics call a module that came with no name.
pub const UNNAMED: &str = "module";

/// The bytes of an image that is passed without its size.
///
/// # Safety
/// `start` is null or points to a whole image or a string, which outlives the result.
pub unsafe fn at<'a>(start: ConstPointer) -> Result<&'a [u8]> {
    require(start != 0)?;
    let start = std::ptr::with_exposed_provenance::<u8>(start as usize);
    // SAFETY: no magic has a zero, so a comparison stops within any string. Each kind of image has
    // a whole header after its magic, and is as long as that says.
    unsafe {
        let has = |magic: &[u8]| magic.iter().enumerate().all(|(at, &byte)| *start.add(at) == byte);
        let first = |bytes| std::slice::from_raw_parts(start, bytes);
        if has(&WRAPPER_MAGIC.to_le_bytes()) {
            return at(start.cast::<Wrapper>().read_unaligned().image.expose_provenance() as _);
        }
        Ok(if has(&image::MAGIC) {
            first(Image::size(first(image::HEADER_BYTES)).unwrap_or(image::HEADER_BYTES))
        } else if has(AMD_ELF) {
            let header = start.cast::<elf::FileHeader64<LittleEndian>>().read_unaligned();
            let sections = u64::from(header.e_shnum.get(LittleEndian))
                * u64::from(header.e_shentsize.get(LittleEndian));
            contents_of(first((header.e_shoff.get(LittleEndian) + sections) as usize))
        } else if has(fat::MAGIC) {
            first(fat::body(first(fat::HEADER_BYTES)).map_or(fat::HEADER_BYTES, |span| span.end))
        } else {
            CStr::from_ptr(start.cast()).to_bytes()
        })
    }
}

/// The image in a code object that `--genco` wrote. Any other is given as it is, to be refused.
fn contents_of(code_object: &[u8]) -> &[u8] {
    let image = || {
        let file = ElfFile64::<LittleEndian>::parse(code_object).ok()?;
        let symbol = file.dynamic_symbols().find(|it| it.name() == Ok(IMAGE_VARIABLE))?;
        let section = file.section_by_index(symbol.section_index()?).ok()?;
        section.data_range(symbol.address(), symbol.size()).ok()?
    };
    image().unwrap_or(code_object)
}

/// The name and the bytes of a file.
///
/// # Safety
/// As for [`In::text`].
pub unsafe fn read(path: In<c_char>) -> Result<(String, Vec<u8>)> {
    // SAFETY: the contract is the same.
    let path = Path::new(OsStr::from_bytes(unsafe { path.text() }?.to_bytes()));
    let bytes = contents(path).map_err(|_| cudaErrorFileNotFound)?;
    let bytes = if bytes.starts_with(AMD_ELF) { contents_of(&bytes).to_vec() } else { bytes };
    Ok((path.display().to_string(), bytes))
}

/// Of PTX that is too large, only enough to show that it is.
fn contents(path: &Path) -> std::io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    (&mut file).take(TEXT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.starts_with(&image::MAGIC) || bytes.starts_with(fat::MAGIC) {
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// Whether `bytes` come from offramp, which checked their PTX when it built or linked them.
pub fn is_own(bytes: &[u8]) -> bool {
    bytes.starts_with(&image::MAGIC)
}
