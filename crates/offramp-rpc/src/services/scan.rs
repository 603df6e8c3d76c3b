//! The formats of `sscanf`: `%[*][width][size]type`.
//!
//! As with `printf`, the C library sees one conversion at a time, and only buffers of ours.

use std::ffi::{CString, c_int};

use super::caller::Caller;
use super::format::{Reader, take_while};
use super::{Result, c_string};
use crate::port::CallError;

/// Returns how many arguments were assigned, or `EOF`. Their addresses lie at `arguments`.
pub fn scan(text: u64, template: u64, mut arguments: u64, caller: &mut Caller) -> Result<i64> {
    let (text, template) = (c_string(caller, text)?, c_string(caller, template)?);
    let (mut template, mut taken, mut assigned) = (template.as_bytes(), 0, 0);
    // No conversion stores more than the whole text, or than eight bytes.
    let mut value = vec![0u64; text.count_bytes() / 8 + 2];
    while let Some(directive) = Directive::parse(&mut template)? {
        let (rest, mut length): (_, c_int) = (&text.as_c_str()[taken..], -1);
        let (format, place, end) = (directive.format.as_ptr(), value.as_mut_ptr(), &raw mut length);
        // SAFETY: the format has at most one conversion, for which there is room, and then `%n`.
        let matched = unsafe {
            match directive.stored {
                Stored::Nothing | Stored::Count(_) => libc::sscanf(rest.as_ptr(), format, end),
                _ => libc::sscanf(rest.as_ptr(), format, place, end),
            }
        };
        let Ok(length) = usize::try_from(length) else {
            return Ok(if matched == libc::EOF && assigned == 0 { -1 } else { assigned });
        };
        taken += length;
        let bytes = value.iter().flat_map(|word| word.to_le_bytes());
        let stored = match directive.stored {
            Stored::Nothing => continue,
            Stored::Count(size) => taken.to_le_bytes()[..size].to_vec(),
            Stored::Number(size) => bytes.take(size).collect(),
            Stored::Characters => bytes.take(length).collect(),
            Stored::String => bytes.take_while(|&byte| byte != 0).chain([0]).collect(),
        };
        let address = caller.bytes(arguments, size_of::<u64>())?;
        caller.store(u64::from_le_bytes(address.try_into().unwrap_or_default()), &stored)?;
        arguments = arguments.wrapping_add(size_of::<u64>() as u64);
        assigned += i64::from(!matches!(directive.stored, Stored::Count(_)));
    }
    Ok(assigned)
}

#[derive(Clone, Copy)]
enum Stored {
    Nothing,
    /// How much has been read, in this many bytes.
    Count(usize),
    Number(usize),
    Characters,
    String,
}

/// Literal text or one conversion.
struct Directive {
    /// It ends in `%n`.
    format: CString,
    stored: Stored,
}

impl Directive {
    fn new(parts: &[&[u8]], stored: Stored) -> Self {
        let format = CString::new([&parts.concat()[..], b"%n"].concat()).unwrap_or_default();
        Self { format, stored }
    }

    fn parse(rest: &mut &[u8]) -> Result<Option<Self>> {
        let literal = take_while(rest, |byte| byte != b'%');
        if !literal.is_empty() {
            return Ok(Some(Self::new(&[literal], Stored::Nothing)));
        }
        let whole = *rest;
        if rest.split_off_first().is_none() {
            return Ok(None);
        }
        let skip = take_while(rest, |byte| byte == b'*');
        let width = take_while(rest, |byte| byte.is_ascii_digit());
        let size = take_while(rest, |byte| b"hlLjzt".contains(&byte));
        let start = *rest;
        let (bytes, modifier): (_, &[u8]) = match size {
            b"" => (4, b""),
            b"hh" => (1, b"hh"),
            b"h" => (2, b"h"),
            // A kernel's `long double` is a `double`.
            _ => (8, b"l"),
        };
        let stored = match (rest.split_off_first(), bytes) {
            (Some(b'%'), _) => return Ok(Some(Self::new(&[b"%%"], Stored::Nothing))),
            (Some(b'n'), _) if skip.is_empty() => {
                return Ok(Some(Self::new(&[], Stored::Count(bytes))));
            }
            (Some(b'd' | b'i' | b'u' | b'o' | b'x' | b'X'), _) => Some(Stored::Number(bytes)),
            (Some(kind), 4 | 8) if b"aAeEfFgG".contains(kind) => Some(Stored::Number(bytes)),
            (Some(b'p'), 4) => Some(Stored::Number(8)),
            (Some(b'c'), 4) => Some(Stored::Characters),
            (Some(b's'), 4) => Some(Stored::String),
            (Some(b'['), 4) => {
                // The first member may be a bracket.
                let members = rest.strip_prefix(b"^").unwrap_or(rest).get(1..).unwrap_or_default();
                let end = members.iter().position(|&byte| byte == b']');
                end.inspect(|end| *rest = &members[end + 1..]).map(|_| Stored::String)
            }
            _ => None,
        };
        let Some(stored) = stored else {
            let conversion = String::from_utf8_lossy(&whole[..whole.len() - rest.len()]);
            let message =
                format!("a kernel called sscanf with `{conversion}`, which is not allowed");
            return Err(CallError::new(message));
        };
        let kind = &start[..start.len() - rest.len()];
        let stored = if skip.is_empty() { stored } else { Stored::Nothing };
        Ok(Some(Self::new(&[b"%", skip, width, modifier, kind], stored)))
    }
}
