//! The notes that clang writes for gcov, which are GCC 11's, in the format of GCC 12 and later.
//!
//! The later one counts lengths in bytes and not in words, does not pad its strings, and has a
//! checksum in its header. `libofframp.so` writes the counts to match.

const FUNCTION: u32 = 0x0100_0000;
const LINES: u32 = 0x0145_0000;

/// The first release of GCC with the later format.
pub(crate) const FIRST_WITH_BYTES: u32 = 12;

/// How gcov's files name a release, such as `B22*` for 12.2.
pub(crate) fn version(major: u32, minor: u32) -> String {
    format!("{}{}{}*", char::from(b'A' + (major / 10 % 26) as u8), major % 10, minor % 10)
}

struct Converter<'a> {
    old: &'a [u8],
    new: Vec<u8>,
}

impl<'a> Converter<'a> {
    fn take(&mut self, words: u32) -> Option<&'a [u8]> {
        self.old.split_off(..words as usize * 4)
    }

    fn word(&mut self) -> Option<u32> {
        Some(u32::from_le_bytes(self.take(1)?.try_into().ok()?))
    }

    fn put(&mut self, word: u32) -> u32 {
        self.new.extend(word.to_le_bytes());
        word
    }

    fn copy(&mut self, words: u32) -> Option<()> {
        self.take(words).map(|bytes| self.new.extend(bytes))
    }

    fn string(&mut self) -> Option<&'a [u8]> {
        let words = self.word()?;
        self.take(words)?.split(|&byte| byte == 0).next()
    }

    fn put_string(&mut self, text: &[u8]) {
        self.put(if text.is_empty() { 0 } else { text.len() as u32 + 1 });
        self.new.extend(text.iter().chain(&[0][..text.len().min(1)]));
    }

    fn copy_string(&mut self) -> Option<()> {
        self.string().map(|text| self.put_string(text))
    }

    fn record(mut self, tag: u32) -> Option<Vec<u8>> {
        if tag == FUNCTION {
            // Its number and checksums, name, whether it is the compiler's own, and file.
            self.copy(3).and(self.copy_string()).and(self.copy(1)).and(self.copy_string())?;
        } else if tag == LINES {
            self.copy(1)?;
            while let Some(line) = self.word() {
                if self.put(line) == 0 {
                    self.copy_string()?;
                }
            }
        }
        Some([&self.new, self.old].concat())
    }
}

/// The same `notes` of a compilation in `folder`, unless they are damaged.
pub(crate) fn convert(notes: &[u8], folder: &[u8]) -> Option<Vec<u8>> {
    let mut file = Converter { old: notes, new: Vec::new() };
    file.copy(3)?;
    file.put(0);
    file.string()?;
    file.put_string(folder);
    file.copy(1)?;
    while let Some(tag) = file.word().filter(|&tag| tag != 0) {
        let words = file.word()?;
        let body = Converter { old: file.take(words)?, new: Vec::new() }.record(tag)?;
        file.put(tag);
        file.put(body.len() as u32);
        file.new.extend(body);
    }
    Some(file.new)
}
