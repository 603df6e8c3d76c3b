//! The formats of `printf`: `%[flags][width][.precision][size]type`.
//!
//! The format and the arguments are untrusted. The C library sees one conversion at a time, which
//! we have put together ourselves, and never a pointer of the kernel's.

use std::ffi::{CString, c_int};

use super::{Result, UNMEASURED_BYTES};
use crate::port::CallError;

/// The largest width, and the largest precision of a number.
const MAX_FIELD: u32 = 1 << 20;
/// The most text that one call may produce.
const MAX_TEXT: usize = i32::MAX as usize;

/// The memory that a kernel's pointers lead to.
pub trait Reader {
    fn bytes(&mut self, address: u64, count: usize) -> Result<Vec<u8>>;
    /// The bytes before the first zero, or the first `most` of them.
    fn string(&mut self, address: u64, most: usize) -> Result<Vec<u8>>;
}

/// Gives the text, and how many arguments it took. They lie at `arguments`, naturally aligned.
pub fn format(template: u64, arguments: u64, memory: &mut impl Reader) -> Result<(Vec<u8>, i64)> {
    let template = memory.string(template, usize::MAX)?;
    let (mut end, mut count) = (0usize, 0);
    parse(&template, |_, conversion| {
        for size in conversion.iter().flat_map(Conversion::argument_sizes) {
            (end, count) = (end.next_multiple_of(size) + size, count + 1);
        }
        Ok(())
    })?;
    let arguments = memory.bytes(arguments, end)?;
    let text = match render(&template, &arguments, memory, UNMEASURED_BYTES)? {
        Some(text) => Some(text),
        None => render(&template, &arguments, memory, MAX_TEXT)?,
    };
    Ok((text.unwrap_or_default(), count))
}

/// Gives the text. If that outgrows `room`, it only checks the rest, and gives nothing.
fn render(
    template: &[u8],
    arguments: &[u8],
    memory: &mut impl Reader,
    room: usize,
) -> Result<Option<Vec<u8>>> {
    let (mut text, mut dropped, mut end) = (Vec::new(), 0, 0usize);
    parse(template, |literal, conversion| {
        text.extend(literal);
        if let Some(conversion) = conversion {
            let mut values = conversion.argument_sizes().map(|size| {
                end = end.next_multiple_of(size) + size;
                let bytes = arguments.get(end - size..end).unwrap_or_default();
                bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
            });
            let mut argument = || values.next().unwrap_or(0);
            dropped += conversion.write(&mut argument, memory, &mut text, dropped == 0)?;
        }
        if dropped + text.len() > MAX_TEXT {
            return refuse(&format!("more than {MAX_TEXT} bytes to print"));
        } else if text.len() > room {
            dropped += text.len();
            text.clear();
        }
        Ok(())
    })?;
    Ok((dropped == 0).then_some(text))
}

/// Formats arguments that have already been fetched. Gives nothing if the template wants more.
pub fn format_numbers(template: &[u8], arguments: &[u8]) -> Option<Vec<u8>> {
    struct Fetched<'a>(Option<&'a [u8]>, &'a [u8]);

    impl Reader for Fetched<'_> {
        fn bytes(&mut self, _: u64, count: usize) -> Result<Vec<u8>> {
            self.1.get(..count).map_or_else(|| refuse("too few arguments"), |it| Ok(it.to_vec()))
        }

        // The first string to be asked for is the template.
        fn string(&mut self, _: u64, _: usize) -> Result<Vec<u8>> {
            self.0.take().map_or_else(|| refuse("a string"), |it| Ok(it.to_vec()))
        }
    }
    format(0, 0, &mut Fetched(Some(template), arguments)).ok().map(|(text, _)| text)
}

/// Shows `visit` each literal text of a format, with the conversion that follows it.
fn parse(
    mut template: &[u8],
    mut visit: impl FnMut(&[u8], Option<Conversion<'_>>) -> Result<()>,
) -> Result<()> {
    while !template.is_empty() {
        let literal = take_while(&mut template, |byte| byte != b'%');
        if template.split_off_first().is_none() {
            return visit(literal, None);
        }
        let mut rest = template;
        match Conversion::parse(&mut rest) {
            Some(Conversion { kind: b'n', .. }) => return refuse("`%n`, which is not allowed"),
            Some(Conversion { kind: b'$', .. }) => {
                return refuse("a positional argument, which is not allowed");
            }
            Some(conversion) => {
                visit(literal, Some(conversion))?;
                template = rest;
            }
            // What is no conversion is printed as it stands.
            None => visit(literal, None).and_then(|()| visit(b"%", None))?,
        }
    }
    Ok(())
}

fn refuse<T>(what: &str) -> Result<T> {
    Err(CallError::new(format!("a kernel called printf with {what}")))
}

#[derive(Clone, Copy)]
enum Field {
    Given(i32),
    Argument,
}

struct Conversion<'a> {
    flags: &'a [u8],
    width: Field,
    /// Negative if there is none, as in C.
    precision: Field,
    size: &'a [u8],
    kind: u8,
}

impl<'a> Conversion<'a> {
    /// Reads what follows a percent sign.
    fn parse(rest: &mut &'a [u8]) -> Option<Self> {
        let flags = take_while(rest, |byte| b"#0- +".contains(&byte));
        let width = Field::parse(rest);
        let precision = if skip(rest, b'.') { Field::parse(rest) } else { Field::Given(-1) };
        let size = take_while(rest, |byte| b"hlLjzt".contains(&byte));
        let numbered = [width, precision].iter().any(|field| matches!(field, Field::Argument))
            && rest.iter().find(|byte| !byte.is_ascii_digit()) == Some(&b'$');
        let kind = if numbered { b'$' } else { *rest.split_off_first()? };
        let is_kind = b"%cdiouxXpeEfFgGaAsn".contains(&kind)
            || kind == b'$' && (numbered || matches!(width, Field::Given(1..)));
        is_kind.then_some(Self { flags, width, precision, size, kind })
    }

    fn takes_int(&self) -> bool {
        self.kind == b'c'
            || b"diouxX".contains(&self.kind) && matches!(self.size, b"" | b"h" | b"hh")
    }

    fn argument_sizes(&self) -> impl Iterator<Item = usize> + use<> {
        let field = |field| matches!(field, Field::Argument).then_some(4);
        let value = (self.kind != b'%').then_some(if self.takes_int() { 4 } else { 8 });
        [field(self.width), field(self.precision), value].into_iter().flatten()
    }

    /// Appends it to `text`. Unless it `pads`, it leaves the padding out and returns its length.
    fn write(
        &self,
        argument: &mut impl FnMut() -> u64,
        memory: &mut impl Reader,
        text: &mut Vec<u8>,
        pads: bool,
    ) -> Result<usize> {
        let [width, precision] = [self.width, self.precision].map(|field| match field {
            Field::Given(value) => value,
            Field::Argument => argument() as i32,
        });
        if width.unsigned_abs() > MAX_FIELD || (precision > MAX_FIELD as i32 && self.kind != b's') {
            return refuse(&format!("a width or precision above {MAX_FIELD}"));
        }
        let (start, (width, omitted)) = (text.len(), if pads { (width, 0) } else { (0, width) });
        // Prints `$value` by this conversion, with C's `$size` for its type.
        macro_rules! print {
            ($size:expr, $precision:expr, $value:expr) => {{
                let parts: [&[u8]; 5] = [b"%", self.flags, b"*.*", $size, &[self.kind]];
                let (format, value) = (CString::new(parts.concat()).unwrap_or_default(), $value);
                // SAFETY: The format takes two `int`s and then a value of this type, and `append`
                // passes a buffer with its true size.
                append(text, |buffer, room| unsafe {
                    libc::snprintf(buffer.cast(), room, format.as_ptr(), width, $precision, value)
                })
            }};
        }
        match self.kind {
            b'%' => {
                text.push(b'%');
                return Ok(0);
            }
            b'c' => print!(b"", -1, argument() as c_int),
            b'p' => print!(b"", -1, argument() as *const u8),
            b's' => {
                let most = usize::try_from(precision).unwrap_or(usize::MAX);
                let string = match argument() {
                    0 => b"(null)".to_vec(),
                    address => memory.string(address, most)?,
                };
                // Another thread may have changed the string meanwhile, so it may hold a zero.
                let string = [&string[..], b"\0"].concat();
                print!(b"", precision, string.as_ptr());
            }
            _ if self.takes_int() => print!(self.size, precision, argument() as c_int),
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' => print!(b"ll", precision, argument()),
            _ => print!(b"", precision, f64::from_bits(argument())),
        }
        Ok((omitted.unsigned_abs() as usize).saturating_sub(text.len() - start))
    }
}

impl Field {
    fn parse(rest: &mut &[u8]) -> Self {
        if skip(rest, b'*') {
            return Self::Argument;
        }
        let digits = take_while(rest, |byte| byte.is_ascii_digit()).iter();
        Self::Given(digits.fold(0, |value: i32, digit| {
            value.saturating_mul(10).saturating_add((digit - b'0').into())
        }))
    }
}

fn skip(rest: &mut &[u8], byte: u8) -> bool {
    rest.strip_prefix(&[byte]).map(|after| *rest = after).is_some()
}

pub fn take_while<'a>(rest: &mut &'a [u8], wanted: impl Fn(u8) -> bool) -> &'a [u8] {
    let taken;
    (taken, *rest) = rest.split_at(rest.iter().take_while(|&&byte| wanted(byte)).count());
    taken
}

/// Appends what `print` writes. It behaves as `snprintf` does, given a buffer and its size.
fn append(text: &mut Vec<u8>, print: impl Fn(*mut u8, usize) -> c_int) {
    let (start, mut room) = (text.len(), 64);
    loop {
        text.resize(start + room, 0);
        let length = usize::try_from(print(text[start..].as_mut_ptr(), room)).unwrap_or(0);
        if length < room {
            return text.truncate(start + length);
        }
        room = length + 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Memory whose addresses are positions in the vector.
    impl Reader for Vec<u8> {
        fn bytes(&mut self, address: u64, count: usize) -> Result<Vec<u8>> {
            Ok(self[address as usize..][..count].to_vec())
        }

        fn string(&mut self, address: u64, most: usize) -> Result<Vec<u8>> {
            Ok(self[address as usize..]
                .iter()
                .copied()
                .take_while(|&it| it != 0)
                .take(most)
                .collect())
        }
    }

    /// The string `hello` lies at address 1.
    fn print(template: &str, arguments: &[&[u8]]) -> std::result::Result<(String, i64), String> {
        let mut memory = b"\0hello\0\0".to_vec();
        for argument in arguments {
            memory.resize(memory.len().next_multiple_of(argument.len()), 0xee);
            memory.extend(*argument);
        }
        let start = memory.len() as u64;
        memory.extend(template.as_bytes());
        let (text, count) = format(start, 8, &mut memory).map_err(|error| error.to_string())?;
        Ok((String::from_utf8(text).unwrap(), count))
    }

    macro_rules! check {
        ($template:expr $(, $argument:expr)* => $text:expr) => {
            let arguments: &[&[u8]] = &[$(&$argument.to_le_bytes()),*];
            assert_eq!(print($template, arguments), Ok(($text.into(), arguments.len() as i64)));
        };
    }

    #[test]
    fn conversions_follow_c() {
        check!("%d %lld %u %zx", -7i32, i64::MIN, -7i32, 1u64 << 40
            => "-7 -9223372036854775808 4294967289 10000000000");
        check!("%hd %hhu %#o %c", 0x1ffffi32, 257i32, 8i32, 90i32 => "-1 1 010 Z");
        check!("[%-4d][%+05d][%*d][%.3d]", 1i32, 2i32, -3i32, 4i32, 5i32 => "[1   ][+0002][4  ][005]");
        check!("%f %.*e %g %a", 1.5f64, 1i32, 1234.5f64, 1e20f64, 1f64 => "1.500000 1.2e+03 1e+20 0x1p+0");
        check!("%s [%6.2s] %s %p", 1u64, 1u64, 0u64, 255u64 => "hello [    he] (null) 0xff");
        check!("%100d", 1i32 => format!("{:100}", 1));
    }

    #[test]
    fn what_is_no_conversion_is_text() {
        check!("100%% %y %$ %5" => "100% %y %$ %5");
        check!("%" => "%");
    }

    #[test]
    fn text_that_must_be_measured_first_is_whole() {
        let count = UNMEASURED_BYTES / MAX_FIELD as usize + 2;
        let arguments = vec![&[7, 0, 0, 0][..]; count];
        let (text, _) = print(&format!("%{MAX_FIELD}d").repeat(count), &arguments).unwrap();
        assert!(text == (" ".repeat(MAX_FIELD as usize - 1) + "7").repeat(count));
    }

    #[test]
    fn dangerous_formats_are_refused() {
        for (template, reason) in [
            ("%n", "`%n`"),
            ("%1$d", "positional"),
            ("%*1$d", "positional"),
            ("%99999999999d", "width"),
            ("%.2000000f", "precision"),
        ] {
            let outcome = print(template, &[&[0; 8]]);
            assert!(outcome.as_ref().is_err_and(|text| text.contains(reason)), "{outcome:?}");
        }
    }
}
