//! An ELF file's dynamic section: the libraries that it needs, and where it looks for them.
//!
//! It is edited in place. What a bundle writes is shorter than the path of a data folder, which every
//! program of offramp's holds.

use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use object::read::elf::{Dyn, FileHeader, SectionHeader};
use object::{LittleEndian, elf};

const ENTRY_BYTES: usize = 16;
const NULL: u64 = 0;
const NEEDED: u64 = 1;
/// Unlike `RUNPATH`, it also serves the libraries that a program loads.
const RPATH: u64 = 15;
const DEBUG: u64 = 21;
const RUNPATH: u64 = 29;

pub struct Linked {
    pub bytes: Vec<u8>,
    /// Where the section and its strings lie in the file.
    section: Range<usize>,
    strings: Range<usize>,
    /// Each tag and its value, up to the one that ends them.
    entries: Vec<(u64, u64)>,
}

impl Linked {
    /// `None` unless it is a dynamically linked ELF file of 64 bits.
    pub fn parse(bytes: Vec<u8>) -> Option<Self> {
        let (data, endian) = (&bytes[..], LittleEndian);
        let sections =
            elf::FileHeader64::<LittleEndian>::parse(data).ok()?.sections(endian, data).ok()?;
        let dynamic = sections.iter().find(|it| it.sh_type(endian) == elf::SHT_DYNAMIC)?;
        let (all, strings) = dynamic.dynamic(endian, data).ok()??;
        let place = |section: &elf::SectionHeader64<_>| {
            let (start, size) = (section.sh_offset(endian), section.data(endian, data).ok()?.len());
            Some(start as usize..start as usize + size)
        };
        let (section, strings) = (place(dynamic)?, place(sections.section(strings).ok()?)?);
        let entries = all.iter().map(|it| (it.d_tag(endian).0 as u64, it.d_val(endian)));
        let entries = Vec::from_iter(entries.take_while(|&(tag, _)| tag != NULL));
        (entries.len() < all.len()).then_some(Self { bytes, section, strings, entries })
    }

    /// Whether it can be run.
    pub fn is_program(&self) -> bool {
        self.entries.iter().any(|&(tag, _)| tag == DEBUG)
    }

    /// Each is a name or a whole path.
    pub fn needed(&self) -> Vec<PathBuf> {
        self.values(&[NEEDED]).map(|at| self.text(at).into()).collect()
    }

    /// Has it ask for each library by name alone, and look only in `folder`, if any. Tells whether there
    /// was room.
    pub fn relink(&mut self, folder: Option<&str>) -> bool {
        // Offsets that nothing needs any more, with the length of each.
        let length = |at| self.text(at).as_os_str().len();
        let mut spare = Vec::from_iter(self.values(&[RPATH, RUNPATH]).map(|at| (at, length(at))));
        for at in Vec::from_iter(self.values(&[NEEDED])) {
            let path = self.text(at).to_owned();
            if let Some(name) = path.file_name().filter(|name| *name != path) {
                self.write(at, name.as_bytes());
                spare.push((at + name.len() as u64 + 1, path.as_os_str().len() - name.len() - 1));
            }
        }
        self.entries.retain(|(tag, _)| ![RPATH, RUNPATH].contains(tag));
        if let Some(folder) = folder {
            let Some(&(at, _)) = spare.iter().find(|&&(_, room)| room >= folder.len()) else {
                return false;
            };
            self.write(at, folder.as_bytes());
            if self.entries.len() + 1 == self.section.len() / ENTRY_BYTES {
                // Only debuggers read this one.
                self.entries.retain(|&(tag, _)| tag != DEBUG);
            }
            self.entries.push((RPATH, at));
        }
        let words = self.entries.iter().flat_map(|&(tag, value)| [tag, value]);
        let mut encoded = words.flat_map(u64::to_le_bytes);
        self.bytes[self.section.clone()].fill_with(|| encoded.next().unwrap_or(0));
        true
    }

    fn values(&self, tags: &'static [u64]) -> impl Iterator<Item = u64> {
        self.entries.iter().filter(move |(tag, _)| tags.contains(tag)).map(|&(_, value)| value)
    }

    fn text(&self, at: u64) -> &Path {
        let rest = self.bytes[self.strings.clone()].get(at as usize..).unwrap_or_default();
        let end = rest.iter().position(|&byte| byte == 0).unwrap_or(0);
        Path::new(OsStr::from_bytes(&rest[..end]))
    }

    /// The string that was there is at least as long.
    fn write(&mut self, at: u64, text: &[u8]) {
        let start = self.strings.start + at as usize;
        self.bytes[start..=start + text.len()].copy_from_slice(&[text, &[0]].concat());
    }
}
