//! From an instruction of the IR back to the PTX, and to the source if the PTX has `.loc`.
//!
//! [`Inst::line`](offramp_ir::Inst::line) counts through all of a program's files, in link order. So
//! the IR carries one number, and the PTX is searched only when somebody asks what it stands for.

use std::fmt;
use std::iter::Peekable;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::link::Unit;
use crate::syntax::{Kind, Lexer, Position, Token};

/// Where an instruction came from. It displays as `file:line`, or else names its line of PTX.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location<'a> {
    /// The name of the PTX file.
    pub unit: &'a str,
    /// Counted from one within that file.
    pub ptx_line: u32,
    /// The text of that line.
    pub ptx: &'a str,
    /// The source file and the line in it, if the PTX names them.
    pub source: Option<(&'a str, u32)>,
}

impl Location<'_> {
    /// The line of source, if its file can be read, or else the PTX if there is no source.
    pub fn text(&self) -> Option<String> {
        match self.source {
            Some((file, line)) => source_text(file, line),
            None => Some(self.ptx.split_whitespace().collect::<Vec<_>>().join(" ")),
        }
    }
}

/// A line of a file, counted from one, without the space around it.
pub fn source_text(file: &str, line: u32) -> Option<String> {
    // Any other kind of file might never end.
    let bytes = std::fs::metadata(file).ok()?.is_file().then(|| std::fs::read(file).ok())??;
    Some(String::from_utf8_lossy(&bytes).lines().nth(line.checked_sub(1)? as usize)?.trim().into())
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.source {
            Some((file, line)) => write!(f, "{file}:{line}"),
            None => write!(f, "PTX line {} of {}", self.ptx_line, self.unit),
        }
    }
}

/// The lines of one file.
#[derive(Debug, Default)]
pub struct Table {
    starts: Vec<usize>,
    /// From which line of PTX on a file number and a line of source hold. Line zero is none.
    marks: Vec<(u32, u32, u32)>,
    files: FxHashMap<u32, String>,
}

/// Whether a file's `.target` has `debug` in it.
pub fn is_for_debugger(unit: &Unit) -> bool {
    let mut lexer = Lexer::new(&unit.text, Position::START);
    // It follows `.version` and its number.
    let target = std::iter::repeat_with(|| lexer.next()).skip(3);
    let mut words = target.take_while(|token| matches!(token.kind, Kind::Word | Kind::Mark(b',')));
    words.any(|token| token.text == "debug")
}

/// The files and lines of source that some PTX names.
pub fn source_lines(ptx: &str) -> Vec<(String, u32)> {
    let Table { marks, files, .. } = Table::new(ptx);
    let marks = marks.into_iter().filter(|&(.., line)| line != 0);
    marks.filter_map(|(_, file, line)| Some((files.get(&file)?.clone(), line))).collect()
}

/// How many lines come before each file.
pub fn before_each(units: &[Unit]) -> Vec<u32> {
    let counts = units.iter().map(|unit| unit.text.matches('\n').count() as u32 + 1);
    counts.scan(0, |sum, count| Some(std::mem::replace(sum, *sum + count))).collect()
}

pub fn locate(units: &[Unit], mut line: u32) -> Option<Location<'_>> {
    for unit in units {
        let table = unit.lines.get_or_init(|| Table::new(&unit.text));
        let Some(&start) = table.starts.get(line.checked_sub(1)? as usize) else {
            line -= table.starts.len() as u32;
            continue;
        };
        let mark = table.marks[..table.marks.partition_point(|&(from, ..)| from <= line)].last();
        let source = mark
            .filter(|&&(.., line)| line != 0)
            .and_then(|(_, file, line)| Some((table.files.get(file)?.as_str(), *line)));
        let ptx = unit.text[start..].lines().next().unwrap_or_default();
        return Some(Location { unit: &unit.name, ptx_line: line, ptx, source });
    }
    None
}

/// Stands in for an instruction that lost its line of source when the optimiser moved or merged it: where
/// a load's value is first used, where a store's was computed, or else what comes before it in its function.
pub fn locate_neighbour(units: &[Unit], line: u32) -> Option<Location<'_>> {
    fn registers(ptx: &str) -> impl Iterator<Item = &str> {
        ptx.split(|it: char| it != '%' && !it.is_alphanumeric()).filter(|it| it.starts_with('%'))
    }
    let in_function = |line| {
        locate(units, line).filter(|it| !it.ptx.contains(".entry") && !it.ptx.contains(".func"))
    };
    let ptx = locate(units, line)?.ptx;
    let load = ptx.split_once('[').filter(|it| it.0.contains("ld."));
    let mut loaded = FxHashSet::from_iter(load.into_iter().flat_map(|it| registers(it.0)));
    let user = (line + 1..).map_while(in_function).find(|it| {
        let is_user = registers(it.ptx).any(|register| loaded.contains(register));
        loaded.extend(registers(it.ptx).next().filter(|_| is_user));
        is_user && it.source.is_some()
    });
    let earlier = || (1..line).rev().map_while(in_function).filter(|it| it.source.is_some());
    let stored = ptx.split_once(']').and_then(|it| registers(it.1).next());
    let maker = || stored.and_then(|_| earlier().find(|it| registers(it.ptx).next() == stored));
    user.or_else(maker).or_else(|| earlier().next())
}

impl Table {
    fn new(text: &str) -> Self {
        let later = text.match_indices('\n').map(|(offset, _)| offset + 1);
        let mut table = Self { starts: [0].into_iter().chain(later).collect(), ..Self::default() };
        let mut lexer = Lexer::new(text, Position::START);
        let tokens = &mut std::iter::repeat_with(|| lexer.next())
            .take_while(|token| token.kind != Kind::End)
            .peekable();
        while let Some(token) = tokens.next() {
            let mut number = || take(tokens, Kind::Number).and_then(|text| text.parse().ok());
            match token.text {
                ".entry" | ".func" => table.marks.push((token.start.line, 0, 0)),
                ".loc" => {
                    let (file, line) = number().zip(number()).unwrap_or_default();
                    table.marks.push((token.start.line, file, line));
                }
                ".file" => {
                    let Some(file) = number() else { continue };
                    // A folder may come before the name.
                    let parts = std::iter::from_fn(|| take(tokens, Kind::String)).map(unquote);
                    let path: std::path::PathBuf = parts.collect();
                    table.files.insert(file, path.to_string_lossy().into_owned());
                }
                _ => {}
            }
        }
        table
    }
}

fn take<'a>(tokens: &mut Peekable<impl Iterator<Item = Token<'a>>>, kind: Kind) -> Option<&'a str> {
    tokens.next_if(|token| token.kind == kind).map(|token| token.text)
}

/// LLVM writes every byte that is not ASCII as three octal digits.
fn unquote(literal: &str) -> String {
    let (mut rest, mut bytes) = (&literal.as_bytes()[1..literal.len() - 1], Vec::new());
    loop {
        let byte;
        (byte, rest) = match *rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ref rest @ ..] => {
                ((a & 7) << 6 | (b & 7) << 3 | c & 7, rest)
            }
            [b'\\', byte, ref rest @ ..] | [byte, ref rest @ ..] => (byte, rest),
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
        };
        bytes.push(byte);
    }
}

#[cfg(test)]
mod tests {
    use offramp_ir::{Function, Op};

    use crate::Program;

    const KERNEL: &str = r#".version 8.0
        .extern .func helper();
        .entry k() {
            .loc 1 7 3
            st.global.u32 [0], 1;
            .loc 2 9 1, function_name f, inlined_at 1 8 3
            st.global.u32 [0], 2;
            .loc 1 0 0
            st.global.u32 [0], 3;
            call helper;
        }
        .file 1 "caf\303\251 \"a\".cu"
        .file 2 "/src" "b.h", 0, 0"#;
    const HELPER: &str = ".version 8.0
        .func before() { .loc 1 5 1 ret; }
        .visible .func helper() {
            st.global.u32   [0], 4;
        }
        .file 1 \"c.cu\"";

    #[test]
    fn an_instruction_leads_to_its_source_or_else_to_its_ptx() {
        let program = Program::link([("a.ptx", KERNEL), ("b.ptx", HELPER)]).unwrap();
        let module = program.translate(0).unwrap();
        let stores = module
            .functions
            .values()
            .flat_map(Function::insts)
            .filter(|i| matches!(i.op, Op::Store(_)));
        let places: Vec<_> = stores.map(|store| program.locate(store.line).unwrap()).collect();
        assert_eq!(
            places.iter().map(ToString::to_string).collect::<Vec<_>>(),
            ["café \"a\".cu:7", "/src/b.h:9", "PTX line 9 of a.ptx", "PTX line 4 of b.ptx"]
        );
        assert_eq!(places[3].text().unwrap(), "st.global.u32 [0], 4;");
        assert_eq!([0, 20].map(|line| program.locate(line)), [None, None]);
        let neighbours =
            [9, 17].map(|line| program.locate_neighbour(line).map(|it| it.to_string()));
        assert_eq!(neighbours, [Some("/src/b.h:9".into()), None]);
    }
}
