//! `__managed__` variables.
//!
//! To clang such a variable is an annotated `__device__` one, which has an unused shadow on the
//! host. As nvcc does, we make host code reach the device's variable instead, through a pointer
//! that the runtime fills in at registration. The address then stops being a constant, so constant
//! expressions over it become instructions, and initialisers that hold it become stores.

use std::borrow::Cow;
use std::fmt::Write;

use super::syntax::{
    as_instruction, constant_operator, elements, find_outer, globals, split_outer, token,
};

const ANNOTATION: &str = r#"c"offramp.managed\00", section "llvm.metadata""#;

/// The names of the managed variables in the IR of either pass.
pub(crate) fn managed_variables(ir: &str) -> Vec<&str> {
    Variables::find(ir).0.into_iter().map(|name| name[1..].trim_matches('"')).collect()
}

/// Makes host code reach each managed variable through its pointer.
pub(super) fn rewrite(ir: &str) -> Cow<'_, str> {
    let variables = Variables::find(ir);
    if variables.0.is_empty() {
        return ir.into();
    }
    let mut output = String::new();
    // Globals are printed before functions, so these are complete when the constructor comes.
    let mut stores = Vec::new();
    let mut lines = ir.lines();
    while let Some(line) = lines.next() {
        if line.starts_with("define ") {
            let mut function = Function { variables: &variables, prologue: Vec::new() };
            let body = lines.by_ref().take_while(|&line| line != "}");
            let _ = writeln!(output, "{line}\n{}}}", function.rewrite(body, &stores));
        } else if line.starts_with("declare void @__cudaRegisterManagedVar(") {
            // clang declares HIP's function of this name, which has other parameters.
            output +=
                "declare void @__cudaRegisterManagedVar(ptr, ptr, ptr, ptr, i32, i64, i32, i32)\n";
        } else {
            let changed = variables.initialise_later(line, &mut stores);
            let _ = writeln!(output, "{}", changed.as_deref().unwrap_or(line));
        }
    }
    for index in 0..variables.0.len() {
        let _ = writeln!(output, "{} = internal global ptr null", pointer(index));
    }
    output.into()
}

fn pointer(index: usize) -> String {
    format!("@offramp.managed.{index}")
}

/// The names of the shadows.
struct Variables<'a>(Vec<&'a str>);

impl<'a> Variables<'a> {
    fn find(ir: &'a str) -> Self {
        let annotation = ir.lines().find(|line| line.contains(ANNOTATION)).map(token);
        let table = ir.lines().find(|line| line.starts_with("@llvm.global.annotations = "));
        // Each row of the table starts with a global and its annotation.
        let names: Vec<_> = globals(table.unwrap_or_default()).collect();
        let annotated = names.windows(2).filter(|pair| Some(pair[1]) == annotation);
        Self(annotated.map(|pair| pair[0]).collect())
    }

    fn index(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|variable| *variable == name)
    }

    fn appear_in(&self, text: &str) -> bool {
        text.contains('@') && globals(text).any(|name| self.index(name).is_some())
    }

    /// If `line` defines a global that holds a managed address, adds the stores that set it, and
    /// returns a definition that allows them.
    fn initialise_later(&self, line: &str, stores: &mut Vec<String>) -> Option<String> {
        let name = Some(token(line)).filter(|name| name.starts_with('@'))?;
        let mut rest = line[name.len()..].strip_prefix(" = ")?;
        if name.starts_with("@llvm.") || !self.appear_in(rest) {
            return None;
        }
        let mut linkage = String::new();
        loop {
            let word;
            (word, rest) = rest.split_once(' ')?;
            if matches!(word, "global" | "constant") {
                break;
            }
            linkage.extend([word, " "]);
        }
        self.store(split_outer(rest, b',').0, name, stores);
        Some(format!("{name} = {linkage}global {rest}"))
    }

    fn store(&self, typed_value: &str, address: &str, stores: &mut Vec<String>) {
        if !self.appear_in(typed_value) {
            return;
        }
        let (ty, value) = split_outer(typed_value, b' ');
        let Some(elements) = elements(value) else {
            return stores.push(format!("  store {typed_value}, ptr {address}, align 1"));
        };
        for (index, element) in elements.enumerate() {
            let address = format!("getelementptr ({ty}, ptr {address}, i32 0, i32 {index})");
            self.store(element, &address, stores);
        }
    }
}

/// Rewrites one function. What used to be constant is computed on entry, where it dominates every
/// use, those in `phi` included. New values have names, so the numbered ones keep their numbers.
struct Function<'a> {
    variables: &'a Variables<'a>,
    prologue: Vec<String>,
}

impl Function<'_> {
    fn rewrite<'a>(&mut self, lines: impl Iterator<Item = &'a str>, stores: &[String]) -> String {
        let mut lines = lines.peekable();
        let mut body = String::new();
        body.extend(lines.next_if(|line| !line.starts_with(' ')).map(|label| format!("{label}\n")));
        let mut entry = body.len();
        for line in lines {
            let _ = writeln!(body, "{}", self.instruction(line));
            if line.starts_with("  call void @__cudaRegisterFatBinaryEnd(") {
                // Only here do the pointers become valid.
                entry = body.len();
                body.extend(stores.iter().map(|store| self.operands(store) + "\n"));
            }
        }
        body.insert_str(entry, &self.prologue.concat());
        body
    }

    fn instruction<'a>(&mut self, line: &'a str) -> Cow<'a, str> {
        if !self.variables.appear_in(line) || line.trim_start().starts_with("#dbg_") {
            return line.into();
        }
        if let Some(arguments) = line.strip_prefix("  call void @__cudaRegisterVar(")
            && let Some(shadow) = globals(arguments).next()
            && let Some(index) = self.variables.index(shadow)
        {
            let arguments = arguments.replacen(shadow, &pointer(index), 1);
            return format!("  call void @__cudaRegisterManagedVar({arguments}").into();
        }
        self.operands(line).into()
    }

    /// Replaces the shadows in `text`, and each constant expression that holds one, with values.
    fn operands(&mut self, mut text: &str) -> String {
        let mut output = String::new();
        while !text.is_empty() {
            let token = token(text);
            text = &text[token.len()..];
            if let Some(index) = self.variables.index(token) {
                output += &self.compute(&format!("load ptr, ptr {}", pointer(index)));
            } else if token == "("
                && let Some(start) = constant_operator(&output)
                && let Some(end) = find_outer(text, b')')
                && self.variables.appear_in(&text[..end])
            {
                let instruction =
                    as_instruction(&output.split_off(start), &self.operands(&text[..end]));
                output += &self.compute(&instruction);
                text = &text[end + 1..];
            } else {
                output += token;
            }
        }
        output
    }

    fn compute(&mut self, instruction: &str) -> String {
        let name = format!("%offramp.managed.{}", self.prologue.len());
        self.prologue.push(format!("  {name} = {instruction}\n"));
        name
    }
}
