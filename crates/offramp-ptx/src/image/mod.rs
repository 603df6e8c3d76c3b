//! The device code that `offramp cc` embeds in objects and programs.
//!
//! Unlike the rest of this crate, **this format is stable**: every later release opens what an
//! earlier one wrote. Numbers are little-endian, and nothing is aligned or padded.
//!
//! | Part | Fields |
//! |---|---|
//! | header | [`MAGIC`], `u32` version, `u64` size of the whole image |
//! | each record | `u32` kind, `u64` size of the body, the body |
//! | body of kind 1, a PTX unit | `u32` size of the name, the name, the PTX; both UTF-8 |
//! | body of kind 2, the last unit again for a newer target | the PTX |
//! | body of kind 3, which says that units have warps of 64 lanes | `u32` version of the `wave` instructions |
//!
//! New information is a new kind of record. A reader skips a kind that it does not know if the
//! kind's top bit is set, and otherwise refuses the image. The version changes only with this framing.

pub mod fat;

use std::ffi::CStr;

use offramp_abi::compile::Unit;

/// The first bytes of every image.
pub const MAGIC: [u8; 8] = *b"\x7fOFFRAMP";
/// The version that this release writes.
pub const VERSION: u32 = 1;
/// How many bytes [`Image::size`] needs.
pub const HEADER_BYTES: usize = 20;

const PTX_UNIT: u32 = 1;
const NEWER_TARGET: u32 = 2;
const WIDE_WARPS: u32 = 3;
const WAVE_VERSION: u32 = 1;
const SKIPPABLE: u32 = 1 << 31;

/// The device code of one translation unit, for one device.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Image {
    /// The files of the module, in link order.
    pub units: Vec<Unit>,
}

/// Why bytes are not an image that this release can open.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ImageError {
    /// The magic is wrong.
    #[error("the program's device code was not built by `offramp cc`")]
    Foreign,
    /// The version, or a record that cannot be skipped, is unknown.
    #[error("the program's device code was built by a newer offramp")]
    TooNew,
    /// The sizes or the text are wrong.
    #[error("the program's device code is damaged")]
    Damaged,
    /// The same, of a fat binary.
    #[error("the fat binary is damaged")]
    DamagedFatBinary,
    /// It holds nothing that offramp runs: what it is, and what is wanted.
    #[error("the module {0}, and offramp runs only {1}")]
    NoPtx(&'static str, &'static str),
    /// Its PTX is past the limit.
    #[error("{0}")]
    TooLarge(String),
}

/// The PTX that best suits a device of this compute capability, in whatever a program may load: text,
/// a fat binary, or an image.
pub fn read(name: &str, bytes: &[u8], capability: (u32, u32)) -> Result<Vec<Unit>, ImageError> {
    if bytes.starts_with(&MAGIC) {
        return Ok(Image::decode(bytes, capability)?.units);
    } else if bytes.starts_with(b"\x7fELF") {
        return Err(ImageError::NoPtx("is machine code", "PTX"));
    }
    let is_fat = bytes.starts_with(fat::MAGIC);
    let text = if is_fat { fat::ptx(bytes, target_for(capability).into())? } else { bytes };
    let text = CStr::from_bytes_until_nul(text).map_or(text, CStr::to_bytes);
    crate::check_text_size([(name, text.len())])
        .map_err(|error| ImageError::TooLarge(error.to_string()))?;
    Ok(vec![Unit { name: name.into(), text: String::from_utf8_lossy(text).into() }])
}

/// The number that PTX has for a compute capability, such as 86 for 8.6.
pub fn target_for((major, minor): (u32, u32)) -> u32 {
    10 * major + minor
}

/// The number in the `.target` of some PTX.
pub fn target_of(mut ptx: &str) -> Option<u32> {
    loop {
        ptx = ptx.trim_start();
        ptx = if ptx.starts_with("//") {
            ptx.split_once('\n')?.1
        } else if let Some(comment) = ptx.strip_prefix("/*") {
            comment.split_once("*/")?.1
        } else if let Some(name) = ptx.strip_prefix("sm_").or(ptx.strip_prefix("compute_")) {
            return name.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok();
        } else {
            // Only `.version` comes first, so no other name can.
            ptx.strip_prefix(|_| true)?
        };
    }
}

/// The image of one file, given its PTX for each target from the oldest on.
pub fn encode_targets(name: &str, targets: &[String]) -> Vec<u8> {
    let records = targets.iter().enumerate().map(|(index, text)| match index {
        0 => unit_record(name, text),
        _ => record(NEWER_TARGET, text.as_bytes()),
    });
    with_header(&records.collect::<Vec<_>>().concat())
}

fn unit_record(name: &str, text: &str) -> Vec<u8> {
    let name_size = (name.len() as u32).to_le_bytes();
    let unit = record(PTX_UNIT, &[&name_size, name.as_bytes(), text.as_bytes()].concat());
    let target = text.lines().find(|line| line.starts_with(".target "));
    match target.is_some_and(|line| line.contains(crate::WAVE64)) {
        true => [record(WIDE_WARPS, &WAVE_VERSION.to_le_bytes()), unit].concat(),
        false => unit,
    }
}

fn record(kind: u32, body: &[u8]) -> Vec<u8> {
    [&kind.to_le_bytes()[..], &(body.len() as u64).to_le_bytes(), body].concat()
}

fn with_header(records: &[u8]) -> Vec<u8> {
    let size = (HEADER_BYTES + records.len()) as u64;
    [&MAGIC[..], &VERSION.to_le_bytes(), &size.to_le_bytes(), records].concat()
}

impl Image {
    /// The bytes to embed.
    pub fn encode(&self) -> Vec<u8> {
        let records = self.units.iter().map(|Unit { name, text }| unit_record(name, text));
        with_header(&records.collect::<Vec<_>>().concat())
    }

    /// The size of a whole image, given at least its first [`HEADER_BYTES`].
    pub fn size(header: &[u8]) -> Result<usize, ImageError> {
        let mut reader = Reader(header.strip_prefix(&MAGIC).ok_or(ImageError::Foreign)?);
        match reader.u32()? {
            0 => return Err(ImageError::Damaged),
            VERSION => {}
            _ => return Err(ImageError::TooNew),
        }
        let size = isize::try_from(reader.u64()?).map(isize::unsigned_abs).ok();
        size.filter(|&size| size >= HEADER_BYTES).ok_or(ImageError::Damaged)
    }

    /// Opens images that lie end to end, as the linker leaves relocatable ones, as one module. Each
    /// unit is the one for the newest target that a device of this `capability` can run, or else
    /// for the oldest.
    pub fn decode(bytes: &[u8], capability: (u32, u32)) -> Result<Self, ImageError> {
        let unit = |(name, ptx)| Ok(Unit { name: text(name)?.into(), text: text(ptx)?.into() });
        Ok(Self {
            units: choose(bytes, capability)?.into_iter().map(unit).collect::<Result<_, _>>()?,
        })
    }

    /// The newest target among the units that [`Image::decode`] would give. It reads only how
    /// each starts.
    pub fn newest_target(bytes: &[u8], capability: (u32, u32)) -> Option<u32> {
        choose(bytes, capability).ok()?.into_iter().filter_map(|(_, ptx)| own_target(ptx)).max()
    }
}

/// The target of PTX that `offramp cc` wrote, which names it in its first lines.
fn own_target(ptx: &[u8]) -> Option<u32> {
    target_of(&String::from_utf8_lossy(&ptx[..ptx.len().min(1024)]))
}

/// The name and the PTX of a unit, as they lie in an image.
type RawUnit<'a> = (&'a [u8], &'a [u8]);

fn choose(mut bytes: &[u8], capability: (u32, u32)) -> Result<Vec<RawUnit<'_>>, ImageError> {
    let mut units = Vec::new();
    while !bytes.is_empty() {
        let image = bytes.split_off(..Image::size(bytes)?).ok_or(ImageError::Damaged)?;
        let (mut records, first) = (Reader(&image[HEADER_BYTES..]), units.len());
        while !records.0.is_empty() {
            let (kind, size) = (records.u32()?, records.u64()?);
            let mut body = Reader(records.bytes(size)?);
            match kind {
                PTX_UNIT => {
                    let name_size = body.u32()?;
                    units.push((body.bytes(name_size.into())?, body.0));
                }
                NEWER_TARGET => {
                    let (_, chosen) = units[first..].last_mut().ok_or(ImageError::Damaged)?;
                    if own_target(body.0).ok_or(ImageError::Damaged)? <= target_for(capability) {
                        *chosen = body.0;
                    }
                }
                WIDE_WARPS if body.u32()? <= WAVE_VERSION => {}
                _ if kind & SKIPPABLE != 0 => {}
                _ => return Err(ImageError::TooNew),
            }
        }
    }
    Ok(units)
}

fn text(bytes: &[u8]) -> Result<&str, ImageError> {
    str::from_utf8(bytes).map_err(|_| ImageError::Damaged)
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn bytes(&mut self, count: u64) -> Result<&'a [u8], ImageError> {
        let count = usize::try_from(count).map_err(|_| ImageError::Damaged)?;
        self.0.split_off(..count).ok_or(ImageError::Damaged)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], ImageError> {
        self.bytes(N as u64)?.try_into().map_err(|_| ImageError::Damaged)
    }

    fn u32(&mut self) -> Result<u32, ImageError> {
        self.array().map(u32::from_le_bytes)
    }

    fn u64(&mut self) -> Result<u64, ImageError> {
        self.array().map(u64::from_le_bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Stands for the programs that users have built. Never change it.
    const VERSION_1: &[u8] = b"\x7fOFFRAMP\x01\0\0\0\x4a\0\0\0\0\0\0\0\
        \x01\0\0\0\x15\0\0\0\0\0\0\0\x04\0\0\0a.cu.version 8.0\n\
        \x01\0\0\0\x09\0\0\0\0\0\0\0\x01\0\0\0b// b";

    fn decode(bytes: &[u8]) -> Result<Image, ImageError> {
        Image::decode(bytes, (7, 0))
    }

    fn sample() -> Image {
        let unit = |name: &str, text: &str| Unit { name: name.into(), text: text.into() };
        Image { units: vec![unit("a.cu", ".version 8.0\n"), unit("b", "// b")] }
    }

    fn with_record(kind: u32) -> Vec<u8> {
        let mut bytes = [VERSION_1, &kind.to_le_bytes(), &1u64.to_le_bytes(), b"x"].concat();
        bytes[12] += 13;
        bytes
    }

    #[test]
    fn version_1_still_opens() {
        assert_eq!(Image::size(&VERSION_1[..HEADER_BYTES]), Ok(VERSION_1.len()));
        assert_eq!(decode(VERSION_1), Ok(sample()));
    }

    #[test]
    fn opens_what_it_writes() {
        assert_eq!(decode(&sample().encode()), Ok(sample()));
    }

    #[test]
    fn images_end_to_end_are_one_module() {
        let units = [sample().units, sample().units].concat();
        assert_eq!(decode(&VERSION_1.repeat(2)), Ok(Image { units }));
        assert!(decode(&VERSION_1.repeat(2)[..VERSION_1.len() + 30]).is_err());
    }

    #[test]
    fn each_file_gives_the_newest_target_that_fits_or_else_its_oldest() {
        let file = |targets: &[u32]| {
            let ptx = |it| format!("// sm_1\n/* sm_2 */ .version 8.0 .target debug, sm_{it}a");
            encode_targets("a.cu", &targets.iter().map(ptx).collect::<Vec<_>>())
        };
        let bytes = [file(&[70, 80, 90]), file(&[75, 86])].concat();
        for (capability, expected) in [((7, 0), [70, 75]), ((8, 0), [80, 75]), ((12, 0), [90, 86])]
        {
            let units = Image::decode(&bytes, capability).unwrap().units;
            assert!(units.iter().map(|unit| target_of(&unit.text)).eq(expected.map(Some)));
            assert_eq!(Image::newest_target(&bytes, capability), expected.into_iter().max());
        }
        let orphan = with_header(&record(NEWER_TARGET, b".target sm_70"));
        assert_eq!(decode(&[bytes, orphan].concat()), Err(ImageError::Damaged));
    }

    #[test]
    fn wide_warps_have_a_record_and_a_version() {
        let text = ".version 8.0\n.target sm_70, wave64\n";
        let mut bytes = encode_targets("a", &[text.into()]);
        let start = b"\x03\0\0\0\x04\0\0\0\0\0\0\0\x01\0\0\0";
        assert!(bytes[HEADER_BYTES..].starts_with(start));
        assert_eq!(&*decode(&bytes).unwrap().units[0].text, text);
        bytes[HEADER_BYTES + 12] = 2;
        assert_eq!(decode(&bytes), Err(ImageError::TooNew));
    }

    #[test]
    fn later_additions_are_skipped_or_refused() {
        assert_eq!(decode(&with_record(SKIPPABLE | 99)), Ok(sample()));
        assert_eq!(decode(&with_record(99)), Err(ImageError::TooNew));
        let mut bytes = VERSION_1.to_vec();
        bytes[8] = 200;
        assert_eq!(decode(&bytes), Err(ImageError::TooNew));
    }

    #[test]
    fn damage_is_an_error() {
        assert_eq!(decode(b"\x50\xed\x55\xba\x01\0\x10\0"), Err(ImageError::Foreign));
        for position in 0..VERSION_1.len() {
            assert!(decode(&VERSION_1[..position.max(1)]).is_err());
            let mut bytes = VERSION_1.to_vec();
            bytes[position] = 0xff;
            assert_ne!(decode(&bytes), Ok(sample()));
        }
    }
}
