//! Writes a linked program as one PTX file, for a driver that compiles whole modules.
//!
//! Functions that no kernel can reach are left out, and so is debug information.

use std::fmt::Write;

use offramp_ir::Type;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{DEVICE_RUNTIME, Entity, Linked, RoutineKind, SharedVariable, function_pointer};
use crate::error::Fault;
use crate::syntax::{Item, Kind, Lexer, Linkage, Parser, Position, Token};
use crate::{Error, KernelSignature};

/// A driver has its own functions of these names, and of the device runtime's.
const SYSTEM_CALLS: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];
const BOUNDS: [&str; 8] = [
    ".maxntid",
    ".reqntid",
    ".minnctapersm",
    ".maxnreg",
    ".pragma",
    ".explicitcluster",
    ".reqnctapercluster",
    ".maxclusterrank",
];
const LINKAGES: [&str; 4] = [".visible", ".weak", ".common", ".extern"];

/// A program as one file.
#[derive(Debug)]
pub struct Merged {
    /// The PTX.
    pub text: String,
    /// What it calls each of the program's kernels.
    pub kernels: Vec<String>,
    /// What it calls each variable. One that is declared in a function has no name outside.
    pub variables: Vec<Option<String>>,
}

/// The parts of the file, in the order that declares everything before its use.
#[derive(Default)]
struct Parts {
    declarations: String,
    variables: FxHashMap<u32, String>,
    bodies: String,
    written: FxHashSet<Entity>,
}

pub fn merge(linked: &Linked) -> Result<Merged, Error> {
    let (names, needed) = (unique_names(linked), reachable(linked));
    let (header, mut parts) = (Header::of(linked), Parts::default());
    // The host carries out launches from the device, and knows kernels by its own pointers.
    let launches = needed.iter().any(|&it| linked.routines[it as usize].name == DEVICE_RUNTIME);
    let pointers = linked.entries.iter().filter(|_| launches);
    let pointers = FxHashMap::from_iter(
        pointers.map(|&it| (Entity::Routine(it), function_pointer(it).to_string())),
    );
    for (index, unit) in linked.units.iter().enumerate() {
        let rename = |name: &str| names.get(unit.names.get(name)?).map(String::as_str);
        let as_operand = |name: &str| {
            pointers.get(unit.names.get(name)?).map(String::as_str).or_else(|| rename(name))
        };
        parts
            .add(linked, index, &needed, &header, &rename, &as_operand)
            .map_err(|fault| fault.in_unit(&unit.name))?;
    }
    let Header { version, target } = header;
    let mut text =
        format!(".version {version}\n.target {target}\n.address_size 64\n") + &parts.declarations;
    text.extend(
        targets_first(linked).into_iter().filter_map(|index| parts.variables.remove(&index)),
    );
    text += &parts.bodies;

    let name = |entity| names.get(&entity).cloned();
    Ok(Merged {
        text,
        kernels: linked.entries.iter().filter_map(|&entry| name(Entity::Routine(entry))).collect(),
        variables: (0..linked.variables.len() as u32)
            .map(|index| name(Entity::Variable(index)))
            .collect(),
    })
}

impl Parts {
    fn add<'a>(
        &mut self,
        linked: &Linked,
        index: usize,
        needed: &FxHashSet<u32>,
        header: &Header<'_>,
        rename: &dyn Fn(&str) -> Option<&'a str>,
        as_operand: &dyn Fn(&str) -> Option<&'a str>,
    ) -> Result<(), Fault> {
        let unit = &linked.units[index];
        let mut parser = Parser::new(&unit.text, Position::START);
        parser.version()?;
        let needs_masks = header.needs_masks() && !Header::of_text(&unit.text).needs_masks();
        while let Some((item, text)) = parser.item_with_text()? {
            let tokens = without_linkage(text);
            match item {
                Item::Function(function) => {
                    let Some(&entity @ Entity::Routine(number)) = unit.names.get(function.name)
                    else {
                        continue;
                    };
                    let routine = &linked.routines[number as usize];
                    let is_chosen = routine.unit == index && routine.start == function.start;
                    if !is_chosen || !needed.contains(&number) || !self.written.insert(entity) {
                        continue;
                    }
                    let is_kernel = routine.kind == RoutineKind::Kernel;
                    // A kernel's declaration ends before its launch bounds.
                    let is_head = |token: &&Token<'_>| {
                        let is_bound = is_kernel && BOUNDS.contains(&token.text);
                        !matches!(token.text, "{" | ";") && !is_bound
                    };
                    let head = tokens.iter().take_while(is_head);
                    let head = &tokens[..head.count()];
                    let (linkage, is_declared, is_defined) = match routine.kind {
                        RoutineKind::Kernel => {
                            (".visible ", linked.address_taken.binary_search(&number).is_ok(), true)
                        }
                        RoutineKind::Device => ("", true, true),
                        RoutineKind::Missing => (".extern ", true, false),
                    };
                    if is_declared {
                        let _ = writeln!(self.declarations, "{linkage}{};", print(head, rename));
                    }
                    if is_defined {
                        let mut edits = Edits::default();
                        edits.keep_dropped_results(linked, index, &tokens);
                        if needs_masks {
                            edits.add_masks(&tokens);
                        }
                        let own_name = head.iter().position(|token| token.text == function.name);
                        edits.texts.extend(own_name.zip(rename(function.name).map(String::from)));
                        let text = edits.print(&tokens, as_operand);
                        let _ = writeln!(self.bodies, "{linkage}{text}");
                    }
                }
                Item::Variables(variables) => {
                    let Some(first) = variables.first() else { continue };
                    let is_extern = first.linkage == Linkage::Extern;
                    let entity = unit.names.get(first.name).copied().unwrap_or(Entity::Missing);
                    match entity {
                        Entity::Variable(number)
                            if !is_extern && linked.variables[number as usize].unit == index =>
                        {
                            self.variables.insert(
                                number,
                                format!(".visible {}\n", print(&tokens, as_operand)),
                            );
                        }
                        Entity::Shared(number)
                            if SharedVariable::of(first) == linked.shared[number as usize]
                                && self.written.insert(entity) =>
                        {
                            let is_dynamic = linked.shared[number as usize].size.is_none();
                            let linkage = if is_dynamic { ".extern " } else { "" };
                            let _ =
                                writeln!(self.declarations, "{linkage}{}", print(&tokens, rename));
                        }
                        _ => {}
                    }
                }
                // Its name is replaced by its target's.
                Item::Alias { .. } => {}
            }
        }
        Ok(())
    }
}

/// A name for everything that some file names at its top level.
fn unique_names(linked: &Linked) -> FxHashMap<Entity, String> {
    let mut taken: FxHashSet<&str> = FxHashSet::default();
    let mut names = FxHashMap::default();
    for unit in &linked.units {
        let mut own: Vec<_> =
            unit.names.iter().filter(|(_, entity)| **entity != Entity::Missing).collect();
        own.sort_unstable();
        for (name, &entity) in own {
            let (name, is_reserved) = match entity {
                Entity::Routine(number) => {
                    let routine = &linked.routines[number as usize];
                    (
                        &*routine.name,
                        routine.kind != RoutineKind::Missing
                            && (SYSTEM_CALLS.contains(&&*routine.name)
                                || routine.kind == RoutineKind::Device
                                    && routine.name.starts_with("cuda")),
                    )
                }
                _ => (&**name, false),
            };
            let number = names.len();
            names.entry(entity).or_insert_with(|| match !is_reserved && taken.insert(name) {
                true => name.to_owned(),
                false => format!("{name}$merged{number}"),
            });
        }
    }
    names
}

pub fn reachable(linked: &Linked) -> FxHashSet<u32> {
    let mut pending = [&linked.entries[..], &linked.address_taken].concat();
    let mut reached = FxHashSet::default();
    while let Some(routine) = pending.pop() {
        if reached.insert(routine) {
            let uses = linked.routines[routine as usize].uses.iter();
            pending.extend(uses.filter_map(|&used| {
                if let Entity::Routine(callee) = used { Some(callee) } else { None }
            }));
        }
    }
    reached
}

/// The variables, each after those whose addresses it holds.
fn targets_first(linked: &Linked) -> Vec<u32> {
    let (mut order, mut entered) = (Vec::new(), FxHashSet::default());
    let mut pending: Vec<_> =
        (0..linked.variables.len() as u32).rev().map(|index| (index, false)).collect();
    while let Some((index, is_ready)) = pending.pop() {
        if is_ready {
            order.push(index);
        } else if entered.insert(index) {
            pending.push((index, true));
            let targets = linked.variables[index as usize].relocations.iter();
            pending.extend(targets.map(|relocation| (relocation.variable, false)));
        }
    }
    order
}

/// A file's `.version` and `.target`.
struct Header<'a> {
    version: &'a str,
    target: &'a str,
}

impl<'a> Header<'a> {
    fn of_text(text: &'a str) -> Self {
        let after = |directive| tokens(text).skip_while(|token| token.text != directive).nth(1);
        let [version, target] =
            [".version", ".target"].map(|it| after(it).map_or("", |it| it.text));
        Self { version, target }
    }

    /// The newest that any file names, or that a kernel's parameters need.
    fn of(linked: &'a Linked) -> Self {
        let all = Vec::from_iter(linked.units.iter().map(|unit| Self::of_text(&unit.text)));
        let newest = |values: &mut dyn Iterator<Item = &'a str>| {
            values.filter(|text| !text.is_empty()).max_by_key(|&text| (numbers(text), text.len()))
        };
        let has_large = linked.kernels.iter().any(KernelSignature::has_large_parameters);
        let mut versions = all.iter().map(|it| it.version).chain(has_large.then_some("8.1"));
        Self {
            version: newest(&mut versions).unwrap_or("6.3"),
            target: newest(&mut all.iter().map(|it| it.target)).unwrap_or("sm_70"),
        }
    }

    /// Whether `shfl` and `vote` must name their lanes.
    fn needs_masks(&self) -> bool {
        numbers(self.version) >= vec![6, 4] && numbers(self.target) >= vec![70]
    }
}

fn numbers(text: &str) -> Vec<u32> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|it| it.parse().ok()).collect()
}

fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut lexer = Lexer::new(text, Position::START);
    std::iter::from_fn(move || Some(lexer.next())).take_while(|token| token.kind != Kind::End)
}

fn without_linkage(text: &str) -> Vec<Token<'_>> {
    let mut location_line = None;
    let is_code = |token: &Token<'_>| {
        location_line = (token.text == ".loc").then_some(token.start.line).or(location_line);
        location_line != Some(token.start.line)
    };
    tokens(text).skip_while(|token| LINKAGES.contains(&token.text)).filter(is_code).collect()
}

/// What a function needs to be valid in the merged file.
#[derive(Default)]
struct Edits {
    /// What takes the place of the token at each position.
    texts: FxHashMap<usize, String>,
    registers: String,
}

impl Edits {
    /// A file may call another's function without taking its results, and within one file that is an
    /// error, so they go to registers of their own.
    fn keep_dropped_results(&mut self, linked: &Linked, unit: usize, tokens: &[Token<'_>]) {
        for (index, pair) in tokens.windows(2).enumerate() {
            let is_call = matches!(pair[0].text, "call" | "call.uni");
            let Some(&Entity::Routine(callee)) =
                linked.units[unit].names.get(pair[1].text).filter(|_| is_call)
            else {
                continue;
            };
            let types = linked.routines[callee as usize].signature.return_types();
            let declare = |(result, ty): (usize, Type)| {
                let name = format!("%dropped{index}_{result}");
                let _ = write!(self.registers, " .reg .b{} {name};", ty.bits());
                name
            };
            let results = Vec::from_iter(types.enumerate().map(declare)).join(", ");
            if !results.is_empty() {
                self.texts.insert(index, format!("{} ({results}),", pair[0].text));
            }
        }
    }

    /// Gives each `shfl` and `vote` of a file for an older target the lanes that run it.
    fn add_masks(&mut self, tokens: &[Token<'_>]) {
        for (index, token) in tokens.iter().enumerate() {
            let Some((name @ ("shfl" | "vote"), rest)) = token.text.split_once('.') else {
                continue;
            };
            let end = tokens[index..].iter().position(|token| token.text == ";");
            let Some(end) = end.filter(|_| is_opcode(tokens, index) && !rest.contains("sync"))
            else {
                continue;
            };
            let before = &tokens[index.saturating_sub(3)..index];
            let guard = before.iter().skip_while(|token| token.text != "@").map(|token| token.text);
            let (guard, mask) = (String::from_iter(guard), format!("%active{index}"));
            let _ = write!(self.registers, " .reg .b32 {mask};");
            self.texts.insert(index, format!("activemask.b32 {mask}; {guard} {name}.sync.{rest}"));
            self.texts.insert(index + end, format!(", {mask};"));
        }
    }

    fn print<'a>(&self, tokens: &[Token<'_>], rename: &dyn Fn(&str) -> Option<&'a str>) -> String {
        let mut text = String::new();
        for (index, token) in tokens.iter().enumerate() {
            if let Some(last) = index.checked_sub(1).map(|last| tokens[last]) {
                let touches = last.start.offset + last.text.len() == token.start.offset;
                text += if touches {
                    ""
                } else if last.start.line == token.start.line {
                    " "
                } else {
                    "\n"
                };
            }
            if let Some(edited) = self.texts.get(&index) {
                text += edited;
                continue;
            }
            let (name, rest) =
                token.text.split_at(token.text.find('.').unwrap_or(token.text.len()));
            let renamed =
                rename(name).filter(|_| token.kind == Kind::Word && !is_opcode(tokens, index));
            text.extend([renamed.unwrap_or(name), rest]);
        }
        text.replacen('{', &format!("{{{}", self.registers), 1)
    }
}

fn print<'a>(tokens: &[Token<'_>], rename: &dyn Fn(&str) -> Option<&'a str>) -> String {
    Edits::default().print(tokens, rename)
}

/// A function may be called `exit` or `sin`, as instructions are.
fn is_opcode(tokens: &[Token<'_>], index: usize) -> bool {
    let at = |offset: isize| {
        index.checked_add_signed(offset).and_then(|it| tokens.get(it)).map_or("", |it| it.text)
    };
    let is_guarded = at(-2) == "@" || (at(-3), at(-2)) == ("@", "!");
    (matches!(at(-1), ";" | "{" | "}" | ":") || is_guarded) && !matches!(at(1), "," | "}" | "+")
}
