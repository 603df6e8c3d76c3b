//! Dates, by the host's time zone. A kernel's `struct tm` is laid out as the host's.

use std::ffi::CStr;
use std::mem::offset_of;

use libc::tm;

use super::caller::Caller;
use super::format::Reader;
use super::{Outcome, Result, UNMEASURED_BYTES, c_string, store_text};

/// The room for a zone's name.
const ZONE_BYTES: u64 = 16;
/// The fields before the pointer to that name.
const NUMBER_BYTES: usize = offset_of!(tm, tm_zone);

/// As `localtime_r` or `gmtime_r`, but for the zone's name. Returns zero if it fails.
pub fn split(
    time: i64,
    is_local: bool,
    parts: u64,
    zone: u64,
    caller: &mut Caller,
) -> Result<Outcome> {
    let convert = if is_local { libc::localtime_r } else { libc::gmtime_r };
    let mut words = [0u64; size_of::<tm>() / 8];
    // SAFETY: the words have the size and the alignment of a `tm`.
    let outcome = Outcome::of(|| unsafe { !convert(&time, words.as_mut_ptr().cast()).is_null() });
    if outcome.value == 0 {
        return Ok(outcome);
    }
    // SAFETY: it has been filled in, and names a zone by a C string that stays.
    let name = unsafe { CStr::from_ptr((*words.as_ptr().cast::<tm>()).tm_zone) };
    store_text(caller, zone, ZONE_BYTES, name.to_bytes())?;
    caller.store(parts, &words.map(u64::to_ne_bytes).as_flattened()[..NUMBER_BYTES])?;
    Ok(Outcome::from(1))
}

/// As `mktime` or `timegm`.
pub fn join(parts: u64, is_local: bool, caller: &mut Caller) -> Result<Outcome> {
    let (mut parts, _) = read(parts, caller)?;
    let convert = if is_local { libc::mktime } else { libc::timegm };
    // SAFETY: it takes any numbers.
    let outcome = Outcome::of(|| unsafe { convert(&mut parts) });
    Ok(if outcome.value == -1 { outcome } else { Outcome::from(outcome.value) })
}

/// As `strftime`.
pub fn format(
    text: u64,
    room: u64,
    template: u64,
    parts: u64,
    caller: &mut Caller,
) -> Result<Outcome> {
    let (template, (mut parts, zone)) = (c_string(caller, template)?, read(parts, caller)?);
    // Programs leave the field unset unless they ask for it.
    let wants_zone = zone != 0 && template.as_bytes().windows(2).any(|pair| pair == b"%Z");
    let zone = wants_zone.then(|| c_string(caller, zone)).transpose()?;
    parts.tm_zone = zone.as_ref().map_or(std::ptr::null(), |zone| zone.as_ptr());
    let mut bytes = vec![0u8; (room as usize).min(UNMEASURED_BYTES)];
    // SAFETY: the strings are ours, and the GNU C library prints `?` for a number out of range.
    let length = unsafe {
        libc::strftime(bytes.as_mut_ptr().cast(), bytes.len(), template.as_ptr(), &parts)
    };
    store_text(caller, text, room, &bytes[..length])?;
    Ok(Outcome::from(length as i64))
}

/// A kernel's structure without its pointer, and that pointer.
fn read(address: u64, caller: &mut Caller) -> Result<(tm, u64)> {
    let mut bytes = caller.bytes(address, size_of::<tm>())?;
    bytes.resize(size_of::<tm>(), 0);
    // SAFETY: there are enough bytes, and any make a `tm`.
    let parts = unsafe { bytes.as_ptr().cast::<tm>().read_unaligned() };
    Ok((tm { tm_zone: std::ptr::null(), ..parts }, parts.tm_zone.addr() as u64))
}
