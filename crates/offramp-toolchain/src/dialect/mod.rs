//! Respelling what nvcc reads and clang does not.
//!
//! Like nvcc, this works on preprocessed source, so it sees through macros. Some faults show in the
//! text alone, and the others in what clang says of it. Every line keeps its number.
//! `tests/dialect` has a file test of each.

mod code;
mod messages;
mod qualifiers;
mod shared;
mod spelling;
#[cfg(test)]
mod tests;

use std::ops::Range;

use code::Code;
pub(crate) use messages::{Message, parse as parse_messages, with_source_lines};
pub(crate) use qualifiers::REDECLARATION;

/// Some bytes of the text, and what takes their place.
type Edit = (Range<usize>, String);

/// The answer to a message, given the token that it points at.
type Mend = fn(&Code<'_>, usize, &Message) -> Option<Vec<Edit>>;

/// A part of each message that has an answer.
const MENDS: &[(&str, Mend)] = &[
    (REDECLARATION, qualifiers::unite),
    ("cannot overload __", qualifiers::unite),
    ("does not refer to a function template", qualifiers::follow_template),
    ("matches function template specialization", qualifiers::follow_template),
    ("in __host__ __device__ function", qualifiers::emit_only_if_used),
    ("deduction guides may only be annotated", qualifiers::drop_from_guide),
    ("are not allowed on non-static local variables", shared::drop_device),
    ("cannot be 'extern'", shared::define),
    ("initialization is not supported for __shared__", shared::skip_constructors),
    ("'template' keyword", spelling::add_template),
    ("overloaded function could not be resolved", spelling::add_template),
    ("missing 'typename'", spelling::add_typename),
    ("'warpSize'", spelling::yield_warp_size),
];

/// The same for the device's side alone, where nvcc does not check the host's functions.
const DEVICE_MENDS: &[(&str, Mend)] = &[
    ("no matching", qualifiers::open_callee),
    ("overloaded operator", qualifiers::open_operators),
    ("invalid operands", qualifiers::open_callee),
    ("no viable", qualifiers::open_callee),
];

/// Parts of the messages about a call from the wrong side, which may be in code that nvcc skips.
const WRONG_SIDE: &[&str] = &["call to __host__ function", "call to __device__ function"];

/// Parts of those that such a call gets when other functions of its name are left to choose from.
const OVERLOADS: &[&str] = &["ambiguous", "no matching", "no viable", "invalid operands"];

/// Parts of those that a template gets if it is read before what it uses.
const TOO_EARLY: &[&str] =
    &["incomplete type", "undeclared identifier", "no member named", "undefined template"];

/// Whether nvcc may accept source of which clang said this.
pub(crate) fn may_be_lenient(diagnostics: &str) -> bool {
    let parts = MENDS.iter().map(|(part, _)| part).chain(WRONG_SIDE);
    parts.filter(|&&part| part != REDECLARATION).any(|part| diagnostics.contains(part))
}

/// Whether it may, though such messages mostly tell of a true mistake.
pub(crate) fn might_be_lenient(diagnostics: &str) -> bool {
    TOO_EARLY.iter().chain(OVERLOADS).any(|part| diagnostics.contains(part))
}

/// Whether one of the errors may be of a call from the wrong side.
pub(crate) fn has_failed_call(messages: &[Message]) -> bool {
    let is_call = |text: &str| OVERLOADS.iter().any(|part| text.contains(part));
    messages.iter().any(|it| it.is_error && is_call(&it.text))
}

/// Whether one of the errors in `text` is of a template that was read too early.
pub(crate) fn has_early_template(text: &[u8], messages: &[Message]) -> bool {
    let code = std::cell::LazyCell::new(|| Code::new(text));
    let is_early = |text: &str| TOO_EARLY.iter().any(|part| text.contains(part));
    let errors = messages.iter().filter(|it| it.is_error && is_early(&it.text));
    errors.filter_map(|error| code.token_at(error.at)).any(|at| code.is_in_template(at))
}

/// Mends what shows in the text alone, if anything does.
pub(crate) fn respell(text: &[u8]) -> Option<Vec<u8>> {
    apply(text, spelling::edits(&Code::new(text)))
}

/// Mends what clang's `messages` are about, if any of it can be.
pub(crate) fn answer(text: &[u8], messages: &[Message], is_device: bool) -> Option<Vec<u8>> {
    let code = Code::new(text);
    let edits = messages.iter().filter_map(|message| {
        let at = code.token_at(message.at)?;
        let mends = MENDS.iter().chain(DEVICE_MENDS.iter().filter(|_| is_device));
        let mut mends = mends.filter(|(part, _)| message.text.contains(part));
        let is_answered = message.is_error || message.text.contains(REDECLARATION);
        let mend = mends.next().map_or(spelling::drop_unroll as Mend, |(_, mend)| *mend);
        is_answered.then(|| mend(&code, at, message))?
    });
    apply(text, edits.flatten().collect())
}

/// Of edits that overlap, the first is made. clang will ask again for the others.
fn apply(text: &[u8], mut edits: Vec<Edit>) -> Option<Vec<u8>> {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    edits.dedup_by_key(|(range, _)| range.clone());
    let (mut mended, mut end) = (Vec::with_capacity(text.len()), 0);
    for (range, new) in &edits {
        if range.start >= end {
            mended.extend_from_slice(&text[end..range.start]);
            mended.extend_from_slice(new.as_bytes());
            end = range.end;
        }
    }
    mended.extend_from_slice(&text[end..]);
    (mended != text).then_some(mended)
}
