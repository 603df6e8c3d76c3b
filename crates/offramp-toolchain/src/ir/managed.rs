//! `__managed__` variables.
//!
//! To clang such a variable is a `__device__` one in a section, with an unused shadow on the
//! host. As nvcc does, we make host code reach the device's variable instead, through a pointer
//! that the runtime fills in at registration. The address then stops being a constant, so constant
//! expressions over it become instructions, and initialisers that hold it become stores.

use std::borrow::Cow;
use std::fmt::Write;

use super::syntax::{
    as_instruction, constant_operator, elements, find_outer, globals, split_outer, token,
};

const MARK: &str = r#", section "offramp.managed""#;

/// The function that sets the globals that hold a managed address, if there are any.
pub(super) const INITIALISER: &str = "@offramp.managed.initialise";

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
    let mut stores = Vec::new();
    let mut lines = ir.lines();
    let function = || Function { variables: &variables, prologue: Vec::new() };
    while let Some(line) = lines.next() {
        if line.starts_with("define ") {
            let body = lines.by_ref().take_while(|&line| line != "}");
            let _ = writeln!(output, "{line}\n{}}}", function().rewrite(body));
        } else if line.starts_with("declare void @__cudaRegisterManagedVar(") {
            // clang declares HIP's function of this name, which has other parameters.
            output +=
                "declare void @__cudaRegisterManagedVar(ptr, ptr, ptr, ptr, i32, i64, i32, i32)\n";
        } else if variables.has(token(line)) {
            let _ = writeln!(output, "{}\n{}", line.replace(MARK, ""), declare_pointer(line));
        } else {
            let changed = variables.initialise_later(line, &mut stores);
            let _ = writeln!(output, "{}", changed.as_deref().unwrap_or(line));
        }
    }
    if !stores.is_empty() {
        let body = function().rewrite(stores.iter().map(String::as_str).chain(["  ret void"]));
        let _ = writeln!(output, "define internal void {INITIALISER}() {{\n{body}}}");
    }
    output.into()
}

fn pointer(shadow: &str) -> String {
    format!("@\"{}.managed\"", shadow[1..].trim_matches('"'))
}

/// Files that share the shadow which `line` declares share its pointer too.
fn declare_pointer(line: &str) -> String {
    let shadow = token(line);
    let declaration = match line[shadow.len()..].split(' ').nth(2) {
        Some("external") => "external hidden global ptr",
        Some("internal") => "internal global ptr null",
        _ => "weak hidden global ptr null",
    };
    format!("{} = {declaration}", pointer(shadow))
}

/// The names of the shadows.
struct Variables<'a>(Vec<&'a str>);

impl<'a> Variables<'a> {
    fn find(ir: &'a str) -> Self {
        let marked = ir.lines().filter(|line| line.starts_with('@') && line.contains(MARK));
        Self(marked.map(token).collect())
    }

    fn has(&self, name: &str) -> bool {
        self.0.contains(&name)
    }

    fn appear_in(&self, text: &str) -> bool {
        text.contains('@') && globals(text).any(|name| self.has(name))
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
    fn rewrite<'a>(&mut self, lines: impl Iterator<Item = &'a str>) -> String {
        let mut lines = lines.peekable();
        let mut body = String::new();
        body.extend(lines.next_if(|line| !line.starts_with(' ')).map(|label| format!("{label}\n")));
        let entry = body.len();
        for line in lines {
            let _ = writeln!(body, "{}", self.instruction(line));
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
            && self.variables.has(shadow)
        {
            let arguments = arguments.replacen(shadow, &pointer(shadow), 1);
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
            if self.variables.has(token) {
                output += &self.compute(&format!("load ptr, ptr {}", pointer(token)));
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
