//! Letting `longjmp` leave the functions of a whole program.
//!
//! The C library's `longjmp` sets a word of its thread's and returns. This follows each call that may
//! lead there with a test of that word and a `ret`. It is done to the linked program so that one
//! without `longjmp` pays nothing. A function with a `setjmp` has tests of its own from the compiler.

use std::fmt::Write;

use offramp_abi::compile::Unit;
use rustc_hash::{FxHashMap, FxHashSet};

use super::collect::{Content, Outline, Symbols, collect};
use crate::Error;
use crate::syntax::{Kind, Lexer, Linkage, Position};

/// The size of what the C library keeps for each thread. It starts with the word.
pub const THREAD_STATE_BYTES: usize = 64;
/// The library's pointer to the first thread's.
const STATES: &str = "__offramp_threads";

const JUMPS: [&str; 3] = ["longjmp", "_longjmp", "siglongjmp"];
/// What a function with its own tests calls.
const LANDING: &str = "__offramp_landing";

/// The units are the compiler's, in which each call has a scope of its own.
pub fn add_unwinding(units: &mut [Unit]) -> Result<(), Error> {
    let wants_jump = |line: &str| line.starts_with(".extern") && line.contains("longjmp");
    if !units.iter().any(|unit| unit.text.lines().any(wants_jump)) {
        return Ok(());
    }
    let files = Vec::from_iter(units.iter().map(|unit| (&*unit.name, &*unit.text)));
    let symbols = collect(&files)?;
    let graph = CallGraph::new(&symbols);
    let mut texts = Vec::from_iter(files.iter().map(|&(_, text)| (String::new(), text, 0)));
    for (unit, name, function) in functions(&symbols) {
        let has_tests = function.references.iter().any(|&(name, _)| name == LANDING);
        if graph.unwinding.contains(name) && function.kernel.is_none() && !has_tests {
            let (edited, text, done) = &mut texts[unit];
            if *done == 0 {
                *done = function.start.offset;
                let _ =
                    write!(edited, "{}.extern .global .align 8 .u64 {STATES}; ", &text[..*done]);
            }
            for (offset, code) in graph.insertions(text, function.start) {
                edited.extend([&text[*done..offset], &code]);
                *done = offset;
            }
        }
    }
    let texts = texts.into_iter().map(|(edited, text, done)| let_return(&(edited + &text[done..])));
    for (text, unit) in Vec::from_iter(texts).into_iter().zip(units) {
        unit.text = text.into();
    }
    Ok(())
}

/// Each definition, with its unit and its name.
fn functions<'s, 'a>(
    symbols: &'s Symbols<'a>,
) -> impl Iterator<Item = (usize, &'a str, &'s Outline<'a>)> {
    let defined = symbols.all.iter().filter(|symbol| symbol.linkage != Linkage::Extern);
    defined.filter_map(|symbol| match &symbol.content {
        Content::Function(outline) => Some((symbol.unit, symbol.name, outline)),
        _ => None,
    })
}

/// A function that ends in `longjmp` now does return.
fn let_return(text: &str) -> String {
    let (mut lexer, mut kept, mut done) = (Lexer::new(text, Position::START), String::new(), 0);
    let tokens = std::iter::repeat_with(|| lexer.next()).take_while(|it| it.kind != Kind::End);
    for token in tokens.filter(|token| token.text == ".noreturn") {
        kept += &text[done..token.start.offset];
        done = token.start.offset + token.text.len();
    }
    kept + &text[done..]
}

/// Functions are known by name alone, which at worst adds a needless test.
struct CallGraph<'a> {
    declared: FxHashSet<&'a str>,
    unwinding: FxHashSet<&'a str>,
}

impl<'a> CallGraph<'a> {
    fn new(symbols: &Symbols<'a>) -> Self {
        let (mut callers, mut pending) = (FxHashMap::<_, Vec<_>>::default(), Vec::from(JUMPS));
        for symbol in &symbols.all {
            let mut calls = |callee| callers.entry(callee).or_default().push(symbol.name);
            match &symbol.content {
                Content::Function(function) => {
                    function.references.iter().for_each(|&(name, _)| calls(name));
                    pending.extend(function.calls_indirectly.then_some(symbol.name));
                }
                Content::Alias(target) => calls(target),
                Content::Variable(..) => {}
            }
        }
        let mut unwinding = FxHashSet::default();
        while let Some(name) = pending.pop() {
            if unwinding.insert(name) {
                pending.extend(callers.remove(name).unwrap_or_default());
            }
        }
        Self { declared: symbols.all.iter().map(|symbol| symbol.name).collect(), unwinding }
    }

    /// What to add to the function at `start`, and at which offsets. It adds no lines.
    fn insertions(&self, text: &str, start: Position) -> Vec<(usize, String)> {
        let (mut lexer, mut insertions) = (Lexer::new(text, start), Vec::new());
        let (mut depth, mut in_list, mut wants_callee, mut may_unwind) = (0, false, false, false);
        loop {
            let token = lexer.next();
            let end = token.start.offset + token.text.len();
            match token.kind {
                Kind::Mark(b'{') => {
                    insertions.extend((depth == 0).then(|| (end, find_word())));
                    depth += 1;
                }
                Kind::Mark(b'}') if depth > 1 => {
                    depth -= 1;
                    // Nothing may come between a call and the loads of its result.
                    if depth == 1 && std::mem::take(&mut may_unwind) {
                        insertions.push((end, TEST.into()));
                    }
                }
                Kind::Mark(b'}') | Kind::End => return insertions,
                Kind::Mark(mark @ (b'(' | b')')) => in_list = mark == b'(',
                Kind::Word if wants_callee && !in_list => {
                    let is_pointer = !self.declared.contains(token.text);
                    may_unwind = is_pointer || self.unwinding.contains(token.text);
                    wants_callee = false;
                }
                Kind::Word if matches!(token.text, "call" | "call.uni") => wants_callee = true,
                _ => {}
            }
        }
    }
}

const TEST: &str = " ld.u64 %jump, [%own_state]; setp.ne.u64 %jumping, %jump, 0; @%jumping ret;";

fn find_word() -> String {
    format!(
        " .reg .b64 %own_state, %jump; .reg .b32 %own_block, %own_size, %own_thread; \
         .reg .pred %jumping; mov.u32 %own_block, %ctaid.x; mov.u32 %own_size, %ntid.x; \
         mov.u32 %own_thread, %tid.x; cvt.u64.u32 %jump, %own_thread; \
         mad.wide.u32 %jump, %own_block, %own_size, %jump; ld.global.u64 %own_state, [{STATES}]; \
         mad.lo.u64 %own_state, %jump, {THREAD_STATE_BYTES}, %own_state;"
    )
}
