//! Where the user's source comes to need each global, or has what cannot be built, for errors.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::references;
use crate::ir::Module;
use crate::ir::syntax::{Operand, Statement, globals};

/// `FILE:LINE` for each symbol.
pub(crate) type Places = HashMap<String, String>;

/// What a system header uses counts as used by the line that calls into that header.
pub(crate) fn first_uses(module: &Module, is_system: impl Fn(&Path) -> bool) -> Places {
    let metadata = Metadata::of(module);
    let (references, mut places, mut files) = (references(module), Places::new(), HashMap::new());

    let mut pending = Vec::new();
    for instruction in module.functions.iter().flat_map(|it| it.instructions()) {
        let Some((file, line)) = metadata.place(instruction) else { continue };
        let name = files.entry(file).or_insert_with(|| {
            metadata.path(file).filter(|path| !is_system(path)).map(|path| short(&path))
        });
        let Some(name) = name else { continue };
        for global in globals(&instruction.operands) {
            places.entry(global[1..].into()).or_insert_with(|| {
                pending.push(global);
                format!("{name}:{line}")
            });
        }
    }
    // Each direct use has its own line by now.
    pending.reverse();
    while let Some(user) = pending.pop() {
        let place = places[&user[1..]].clone();
        for &global in references.get(user.as_str()).into_iter().flatten() {
            places.entry(global[1..].into()).or_insert_with(|| {
                pending.push(global);
                place.clone()
            });
        }
    }
    places
}

/// The place of some inline assembly that is not PTX, in which an instruction ends with a semicolon.
pub(crate) fn host_assembly(module: &Module) -> Option<String> {
    let is_foreign = |call: &&Statement| {
        let terms = call.operands.iter().take(1).flat_map(|it| &it.0);
        let text = terms.skip_while(|it| it.word != "asm").find(|it| it.word.starts_with('"'));
        text.map(|it| unquote(&it.word)).is_some_and(|text| {
            let last = text.trim().lines().last().unwrap_or_default().trim();
            last.starts_with(|it: char| it.is_ascii_alphabetic())
                && !last.ends_with([';', ':', '}'])
                && !last.contains('/')
        })
    };
    let call = module.functions.iter().flat_map(|it| it.instructions()).find(is_foreign)?;
    let metadata = Metadata::of(module);
    let (file, line) = metadata.place(call)?;
    Some(format!("{}:{line}", short(&metadata.path(file)?)))
}

fn short(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}

struct Metadata<'a>(HashMap<&'a str, &'a Statement>);

impl<'a> Metadata<'a> {
    fn of(module: &'a Module) -> Self {
        Self(module.tail.iter().map(|it| (&*it.result, it)).collect())
    }

    fn field(&self, node: &str, name: &str) -> Option<&'a str> {
        let fields = &self.0.get(node)?.operands.first()?.0.last()?.operands;
        fields.iter().find(|field| field.has(name)).map(Operand::last)
    }

    /// The node of an instruction's file, and its line.
    fn place(&self, instruction: &Statement) -> Option<(&'a str, &'a str)> {
        let location = instruction.attribute("!dbg")?;
        let line = self.field(location, "line:").filter(|&line| line != "0")?;
        Some((self.field(self.field(location, "scope:")?, "file:")?, line))
    }

    fn path(&self, file: &str) -> Option<PathBuf> {
        let [folder, name] =
            ["directory:", "filename:"].map(|it| self.field(file, it).map(unquote));
        Some(Path::new(&folder?).join(name?))
    }
}

/// LLVM writes a backslash twice, and other odd bytes as `\XX`.
fn unquote(string: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), string.trim_matches('"'));
    while let Some((plain, escape)) = rest.split_once('\\') {
        let code = escape.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.extend(plain.bytes().chain([code.unwrap_or(b'\\')]));
        rest = escape.get(if code.is_some() { 2 } else { 1 }..).unwrap_or_default();
    }
    String::from_utf8_lossy(&bytes).into_owned() + rest
}
