//! `__shared__` variables.

use std::ops::Range;

use super::{Code, Edit, Message};
use crate::ir::SHARED_SECTION;

/// The tokens of the declaration around `token`, less its semicolon.
fn declaration(code: &Code<'_>, token: usize) -> Option<Range<usize>> {
    let start = code.declaration_start(token);
    Some(start..code.skip(code.outermost(start).last()?))
}

/// `__device__ __shared__` is `__shared__`.
pub(super) fn drop_device(code: &Code<'_>, at: usize, _: &Message) -> Option<Vec<Edit>> {
    let tokens = declaration(code, at)?;
    code.qualifier(tokens.clone(), "shared")?;
    Some(vec![code.replace(code.qualifier(tokens, "device")?, "")])
}

/// Without relocatable device code, an `extern` one of known size is defined by its declarations.
/// They all name one variable, so they stay `extern`, and the IR gets the definition.
pub(super) fn define(code: &Code<'_>, at: usize, _: &Message) -> Option<Vec<Edit>> {
    let shared = code.qualifier(declaration(code, at)?, "shared")?;
    Some(vec![code.replace(shared, format!("device, section(\"{SHARED_SECTION}\")"))])
}

/// nvcc does not run their constructors. Nor does a union, so they move into one, and each name
/// becomes a constant reference, which a lambda does not capture.
pub(super) fn skip_constructors(code: &Code<'_>, at: usize, _: &Message) -> Option<Vec<Edit>> {
    let tokens = declaration(code, at)?;
    let names = declared_names(code, tokens.start)?;
    let holder = format!("__offramp_shared_{}", code.name(*names.first()?));
    let is_namespace = |brace| {
        (code.declaration_start(brace)..brace).any(|at| code.word(at) == b"namespace")
            || code.before(brace).starts_with(b"\"")
    };
    let storage = if code.enclosing(at).all(is_namespace) { "static " } else { "" };

    let on_both = "__attribute__((host, device))";
    let mut end = format!(
        "; }} __members; {on_both} {holder}_t() {{}} {on_both} ~{holder}_t() {{}} }} {holder};"
    );
    for name in names.iter().map(|&name| code.name(name)) {
        end += &format!(
            " {storage}constexpr auto &{name} __attribute__((__unused__)) = {holder}.__members.{name};"
        );
    }
    let start = format!("static __attribute__((shared)) union {holder}_t {{ struct {{ ");
    let qualifiers = ["shared", "device"].map(|name| code.qualifier(tokens.clone(), name));
    let statics = tokens.clone().filter(|&at| code.word(at) == b"static");
    let dropped = statics.chain(qualifiers.into_iter().flatten()).map(|at| code.replace(at, ""));
    Some(dropped.chain([code.insert(tokens.start, start), code.replace(tokens.end, end)]).collect())
}

/// None if a variable has an initialiser, which nvcc refuses too.
fn declared_names(code: &Code<'_>, mut at: usize) -> Option<Vec<usize>> {
    let (mut names, mut last) = (Vec::new(), None);
    loop {
        match code.word(at) {
            b"__attribute__" | b"alignas" | b"decltype" => at += 1,
            b"" | b"=" | b"(" | b"{" => return None,
            b"," => names.push(last?),
            b";" => return Some([names, vec![last?]].concat()),
            _ if code.is_identifier(at) => last = Some(at),
            _ => {}
        }
        at = code.skip_arguments(at);
    }
}
