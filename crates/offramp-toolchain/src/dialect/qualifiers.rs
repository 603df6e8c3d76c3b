//! `__host__`, `__device__` and `__global__`.
//!
//! To clang they are part of a function's signature. To nvcc a function has those of all its
//! declarations.

use super::{Code, Edit, Message};

/// A part of clang's warning that it takes for an overload what nvcc would not.
pub(crate) const REDECLARATION: &str = "will be treated as a function redeclaration";

/// Those that a declaration is written with.
#[derive(Clone, Copy, Default, PartialEq)]
struct Qualifiers {
    host: bool,
    device: bool,
    global: bool,
}

impl Qualifiers {
    fn of(code: &Code<'_>, name: usize) -> Self {
        let has = |word| code.qualifier(code.declaration_start(name)..name, word).is_some();
        Self { host: has("host"), device: has("device"), global: has("global") }
    }

    /// A function's first declaration is the host's if it says nothing. Later ones add to it.
    fn with_later(self, later: Self) -> Self {
        let global = self.global || later.global;
        let host = self.host || later.host || self == Self::default();
        Self { host: host && !global, device: (self.device || later.device) && !global, global }
    }

    /// Writes those that the declaration of `name` lacks.
    fn give(self, code: &Code<'_>, name: usize, extra: Option<&str>) -> Edit {
        let has = Self::of(code, name);
        let lacks = [
            ("host", self.host && !has.host),
            ("device", self.device && !has.device),
            ("global", self.global && !has.global),
        ];
        let words = lacks.iter().filter(|(_, lacks)| *lacks).map(|(word, _)| *word);
        let words = words.chain(extra);
        let text = String::from_iter(words.map(|word| format!("__attribute__(({word})) ")));
        code.insert(code.specifiers(name), text)
    }
}

/// The opening brace of the function of this name, if this is its definition.
fn body(code: &Code<'_>, name: usize) -> Option<usize> {
    code.outermost(name).find(|&at| code.word(at) == b"{")
}

/// Whether the function of this name reads what only a thread of a kernel has.
fn reads_indices(code: &Code<'_>, name: usize) -> bool {
    let is_index =
        |at| matches!(code.word(at), b"threadIdx" | b"blockIdx" | b"blockDim" | b"gridDim");
    body(code, name).is_some_and(|brace| (brace..code.skip(brace)).any(is_index))
}

/// A deduction guide is for both sides, whatever it says.
pub(super) fn drop_from_guide(code: &Code<'_>, name: usize, _: &Message) -> Option<Vec<Edit>> {
    let find = |word| code.qualifier(code.declaration_start(name)..name, word);
    Some(["host", "device"].into_iter().filter_map(find).map(|at| code.replace(at, "")).collect())
}

/// Gives two declarations of one function the same qualifiers.
pub(super) fn unite(code: &Code<'_>, later: usize, message: &Message) -> Option<Vec<Edit>> {
    let earlier = code.token_at(message.notes.first()?.0)?;
    let (old, new) = (Qualifiers::of(code, earlier), Qualifiers::of(code, later));
    let all = old.with_later(new);
    // What clang only warns of may be meant as an overload, such as of a function of the C library.
    let is_overload = body(code, earlier).is_some() && body(code, later).is_some()
        || code.is_in_library(earlier) && !code.is_in_library(later)
        || all.host && reads_indices(code, later);
    if is_overload && !message.is_error {
        return None;
    }
    // Another file may hold the other side's definition, which must then win.
    let is_external = |name: usize| {
        let is_own =
            |word: &[u8]| matches!(word, b"static" | b"template" | b"inline" | b"__inline__");
        !(code.declaration_start(name)..name).any(|at| is_own(code.word(at)))
    };
    let is_weak = !message.is_error
        && all.host
        && body(code, later).is_some()
        && [earlier, later].into_iter().all(is_external);
    Some(vec![all.give(code, earlier, None), all.give(code, later, is_weak.then_some("weak"))])
}

/// Gives an explicit instantiation or specialisation the qualifiers of its template.
pub(super) fn follow_template(
    code: &Code<'_>,
    name: usize,
    message: &Message,
) -> Option<Vec<Edit>> {
    let (at, _) = message.notes.iter().find(|(_, text)| text.contains("target attributes"))?;
    let all = Qualifiers::of(code, code.token_at(*at)?).with_later(Qualifiers::default());
    Some(vec![all.give(code, name, None)])
}

/// Lets the host call the program's `__device__` function of this name.
fn open_to_host(code: &Code<'_>, name: usize) -> Option<Edit> {
    let has = Qualifiers::of(code, name);
    let is_closed = has.device && !has.host && !code.is_in_library(name);
    is_closed.then(|| Qualifiers { host: true, ..has }.give(code, name, None))
}

/// A function may be `__device__` only under `__CUDA_ARCH__`, and the host's functions still call it.
pub(super) fn open_callee(code: &Code<'_>, _: usize, message: &Message) -> Option<Vec<Edit>> {
    let is_closed =
        |text: &str| text.contains("call to __device__ function from __host__ function");
    let callees = message.notes.iter().filter(|(_, text)| is_closed(text));
    Some(callees.filter_map(|(at, _)| open_to_host(code, code.token_at(*at)?)).collect())
}

/// The same for an operator, of which clang does not say where it is.
pub(super) fn open_operators(code: &Code<'_>, at: usize, _: &Message) -> Option<Vec<Edit>> {
    let is_named =
        |&name: &usize| code.word(name) == b"operator" && code.word(name + 1) == code.word(at);
    let is_declared = |&name: &usize| !matches!(code.before(name), b"." | b"->");
    Some(
        code.all()
            .filter(is_named)
            .filter(is_declared)
            .filter_map(|name| open_to_host(code, name))
            .collect(),
    )
}

/// A `__host__ __device__` function may hold what one side cannot run, if that side never calls it.
/// clang allows the same of an `inline` one.
pub(super) fn emit_only_if_used(
    code: &Code<'_>,
    at: usize,
    message: &Message,
) -> Option<Vec<Edit>> {
    let caller = message.notes.iter().rfind(|(_, text)| text.starts_with("called by"));
    let at = caller.map_or(Some(at), |(call, _)| code.token_at(*call))?;
    let is_on_both_sides = |&end: &usize| {
        let Qualifiers { host, device, .. } = Qualifiers::of(code, end);
        host && device
    };
    let end = [at].into_iter().chain(code.enclosing(at)).filter(is_on_both_sides).last()?;
    let start = code.specifiers(end);
    let is_inline = (start..end).any(|at| matches!(code.word(at), b"inline" | b"__inline__"));
    let is_lambda = (start..end).any(|at| code.spells(at, &["]", "__attribute__"]));
    (!is_inline && !is_lambda).then(|| vec![code.insert(start, "inline ")])
}
