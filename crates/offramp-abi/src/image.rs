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
//!
//! New information is a new kind of record. A reader skips a kind that it does not know if the
//! kind's top bit is set, and otherwise refuses the image. The version changes only with this framing.

use crate::compile::Unit;

/// The first bytes of every image.
pub const MAGIC: [u8; 8] = *b"\x7fOFFRAMP";
/// The version that this release writes.
pub const VERSION: u32 = 1;
/// How many bytes [`Image::size`] needs.
pub const HEADER_BYTES: usize = 20;

const PTX_UNIT: u32 = 1;
const SKIPPABLE: u32 = 1 << 31;

/// The device code of one translation unit.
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
}

impl Image {
    /// The bytes to embed.
    pub fn encode(&self) -> Vec<u8> {
        let mut records = Vec::new();
        for Unit { name, text } in &self.units {
            let name_size = (name.len() as u32).to_le_bytes();
            let body = [&name_size, name.as_bytes(), text.as_bytes()].concat();
            records.extend(PTX_UNIT.to_le_bytes());
            records.extend((body.len() as u64).to_le_bytes());
            records.extend(body);
        }
        let size = (HEADER_BYTES + records.len()) as u64;
        [&MAGIC[..], &VERSION.to_le_bytes(), &size.to_le_bytes(), &records].concat()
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

    /// Opens images that lie end to end, as the linker leaves relocatable ones, as one module.
    pub fn decode_all(mut bytes: &[u8]) -> Result<Self, ImageError> {
        let mut all = Self::default();
        while !bytes.is_empty() {
            all.units.extend(Self::decode(bytes)?.units);
            bytes = &bytes[Self::size(bytes)?..];
        }
        Ok(all)
    }

    /// Opens an image. Bytes after its end are ignored.
    pub fn decode(bytes: &[u8]) -> Result<Self, ImageError> {
        let records = bytes.get(HEADER_BYTES..Self::size(bytes)?);
        let mut records = Reader(records.ok_or(ImageError::Damaged)?);
        let mut image = Self::default();
        while !records.0.is_empty() {
            let (kind, size) = (records.u32()?, records.u64()?);
            let mut body = Reader(records.bytes(size)?);
            match kind {
                PTX_UNIT => {
                    let name_size = body.u32()?;
                    let name = text(body.bytes(name_size.into())?)?;
                    image.units.push(Unit { name: name.into(), text: text(body.0)?.into() });
                }
                _ if kind & SKIPPABLE != 0 => {}
                _ => return Err(ImageError::TooNew),
            }
        }
        Ok(image)
    }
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
        assert_eq!(Image::decode(VERSION_1), Ok(sample()));
    }

    #[test]
    fn opens_what_it_writes() {
        assert_eq!(Image::decode(&sample().encode()), Ok(sample()));
    }

    #[test]
    fn images_end_to_end_are_one_module() {
        let units = [sample().units, sample().units].concat();
        assert_eq!(Image::decode_all(&VERSION_1.repeat(2)), Ok(Image { units }));
        assert!(Image::decode_all(&VERSION_1.repeat(2)[..VERSION_1.len() + 30]).is_err());
    }

    #[test]
    fn later_additions_are_skipped_or_refused() {
        assert_eq!(Image::decode(&with_record(SKIPPABLE | 2)), Ok(sample()));
        assert_eq!(Image::decode(&with_record(2)), Err(ImageError::TooNew));
        let mut bytes = VERSION_1.to_vec();
        bytes[8] = 200;
        assert_eq!(Image::decode(&bytes), Err(ImageError::TooNew));
    }

    #[test]
    fn damage_is_an_error() {
        assert_eq!(Image::decode(b"\x50\xed\x55\xba\x01\0\x10\0"), Err(ImageError::Foreign));
        for position in 0..VERSION_1.len() {
            assert!(Image::decode(&VERSION_1[..position]).is_err());
            let mut bytes = VERSION_1.to_vec();
            bytes[position] = 0xff;
            assert_ne!(Image::decode(&bytes), Ok(sample()));
        }
    }
}
