//! Writing a planned region out: its kernels as CUDA, and the host's side as C.

mod arguments;
mod device;
mod host;
mod reductions;
mod rows;
mod speculation;
mod statements;

pub use host::globals;
pub use statements::functions;

use crate::index::{Code, Index, Op};
use crate::model::Model;
use crate::plan::{Footprint, Plan, Storage};
use crate::syntax::{Variable, VariableId};

/// Why a kernel abandons a run, as both sides and the runtime know it.
pub const VERDICTS: &str =
    "enum { __offramp_overlaps = 1, __offramp_is_full = 2, __offramp_order_matters = 3 };\n";
/// The functions that they call.
pub const ARITHMETIC: &str = "\
long __offramp_min(long a, long b) { return a < b ? a : b; }
long __offramp_max(long a, long b) { return a > b ? a : b; }
long __offramp_floor_div(long a, long b) { return (a < 0 ? a - b + 1 : a) / b; }
";

/// What only kernels call.
pub const LIBRARY: &str = include_str!("library.cuh");

/// A region that is ready to be printed.
pub struct Region<'a> {
    pub model: &'a Model<'a>,
    pub plan: &'a Plan,
    /// An identifier that is unique in the file.
    pub name: &'a str,
    /// Where it is, for people.
    pub place: &'a str,
    /// Whether it may run while the host flushes subnormal numbers.
    pub may_flush: bool,
    /// The variable that says how many terms a list holds.
    pub capacity: Option<VariableId>,
}

impl Region<'_> {
    pub fn kernel_name(&self, number: usize) -> String {
        format!("{}_kernel{number}", self.name)
    }

    fn variable(&self, array: usize) -> &Variable {
        &self.model.program[self.model.arrays[array].variable]
    }

    fn footprint(&self, array: usize) -> Option<&Footprint> {
        match &self.plan.storage[array] {
            Storage::Program(footprint) => Some(footprint),
            _ => None,
        }
    }
}

/// Lines of C, indented by their braces.
#[derive(Default)]
pub struct Text {
    pub text: String,
    depth: usize,
    /// Whether short loops are to be unrolled.
    unrolls: bool,
}

/// Whether it is an innermost loop of a few iterations, as over a point's coordinates. Unrolled, what it
/// loads can leave the loops around it.
fn is_short(start: &Index, condition: &Index, body: &[Code]) -> bool {
    const MAX_ITERATIONS: i128 = 16;
    let (Index::Constant(first), Index::Binary(Op::AtMost, both)) = (start, condition) else {
        return false;
    };
    matches!(both[1], Index::Constant(last) if last - first < MAX_ITERATIONS)
        && body.iter().all(|it| matches!(it, Code::Run(..)))
}

impl Text {
    pub fn line(&mut self, line: impl AsRef<str>) {
        let line = line.as_ref();
        self.depth -= usize::from(line.starts_with('}'));
        self.text.extend(["  ".repeat(self.depth).as_str(), line, "\n"]);
        self.depth += usize::from(line.ends_with('{'));
    }

    /// Prints generated loops. `run` prints each point that they visit.
    fn code(&mut self, code: &[Code], run: &mut dyn FnMut(&mut Self, usize, &[Index])) {
        for part in code {
            match part {
                Code::For { counter, start, condition, step, body } => {
                    if self.unrolls && is_short(start, condition, body) {
                        self.line("#pragma unroll");
                    }
                    self.line(format!(
                        "for (long {counter} = {start}; {condition}; {counter} += {step}) {{"
                    ));
                    self.code(body, run);
                }
                Code::If(condition, then, otherwise) => {
                    self.line(format!("if ({condition}) {{"));
                    self.code(then, run);
                    if !otherwise.is_empty() {
                        self.line("} else {");
                        self.code(otherwise, run);
                    }
                }
                Code::Run(number, point) if code.len() == 1 => return run(self, *number, point),
                Code::Run(number, point) => {
                    self.line("{");
                    run(self, *number, point);
                }
            }
            self.line("}");
        }
    }

    /// Gives each of `names` its value.
    fn constants(&mut self, names: &[String], values: &[Index]) {
        let pairs: Vec<_> =
            names.iter().zip(values).map(|(name, value)| format!("{name} = {value}")).collect();
        if !pairs.is_empty() {
            self.line(format!("const long {};", pairs.join(", ")));
        }
    }
}

/// A C string literal.
pub fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b' '..=b'~' if !b"\"\\?".contains(&byte) => text.push(byte.into()),
            _ => text += &format!("\\{byte:03o}"),
        }
    }
    text + "\""
}

/// The offset of an element, given the size of each dimension but the first.
fn flat(subscripts: &[String], sizes: impl IntoIterator<Item = String>) -> String {
    let grouped = |it: &str| if it.contains(' ') { format!("({it})") } else { it.into() };
    let Some((first, inner)) = subscripts.split_first() else { return "0".into() };
    inner.iter().zip(sizes).fold(first.clone(), |all, (it, size)| {
        format!("{} * {size} + {}", grouped(&all), grouped(it))
    })
}

/// The same within some of a variable's dimensions.
fn flat_within(
    variable: &Variable,
    subscripts: &[String],
    dimensions: std::ops::Range<usize>,
) -> String {
    let sizes = variable.sizes[dimensions.clone()].iter().skip(1).flatten();
    flat(&subscripts[dimensions], sizes.map(|size| format!("{size:#}")))
}

/// The identifiers in some C.
fn identifiers(text: &str) -> std::collections::HashSet<&str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').collect()
}
