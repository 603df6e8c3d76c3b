//! Reads the IR's text form. The result is not verified.

use std::str::FromStr;

use cranelift_entity::{EntityRef, PrimaryMap};

use offramp_abi::kernel::WarpSize;

use super::{
    Access, Block, Edge, Func, Function, Inst, Module, Op, Order, Scope, SlotData, Terminator,
    Type, Value,
};

/// A fault in the IR's text form.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ParseError {
    /// Counted from one.
    pub line: usize,
    /// What is wrong.
    pub message: String,
}

impl FromStr for Module {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Reader::read(text, |reader| {
            let (mut functions, mut kernel) = (PrimaryMap::<Func, _>::new(), None);
            while let Some(line) = reader.next_line() {
                let func = functions.next_key();
                let unmarked = line.strip_prefix("kernel ");
                if unmarked.is_some() && kernel.replace(func).is_some() {
                    return Err("a module has only one kernel".into());
                }
                let (name, header) = split(unmarked.unwrap_or(line), " ")?;
                expect_next(name, func)?;
                functions.push(reader.function(header)?);
            }
            Ok(Self { functions, kernel: kernel.ok_or("no function is marked `kernel`")? })
        })
    }
}

impl FromStr for Function {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Reader::read(text, |reader| {
            let header = reader.line()?;
            let function = reader.function(header)?;
            match reader.next_line() {
                Some(_) => Err("expected the end of the text".into()),
                None => Ok(function),
            }
        })
    }
}

pub(crate) type Parsed<T> = Result<T, String>;

pub(crate) struct Reader<'a> {
    lines: std::str::Lines<'a>,
    number: usize,
}

impl<'a> Reader<'a> {
    pub fn read<T>(
        text: &'a str,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Result<T, ParseError> {
        let mut reader = Self { lines: text.lines(), number: 0 };
        read(&mut reader).map_err(|message| ParseError { line: reader.number.max(1), message })
    }

    pub fn next_line(&mut self) -> Option<&'a str> {
        (self.lines.by_ref().inspect(|_| self.number += 1))
            .map(|line| line.split_once(';').map_or(line, |(code, _)| code).trim())
            .find(|line| !line.is_empty())
    }

    pub fn line(&mut self) -> Parsed<&'a str> {
        self.next_line().ok_or_else(|| "the text ends too soon".into())
    }

    fn function(&mut self, header: &str) -> Parsed<Function> {
        let (name, rest) = split(split(header, "\"")?.1, "\"")?;
        let (warp, rest) = match rest.strip_prefix("wave64") {
            Some(rest) => (WarpSize::Wide, rest.trim_start()),
            None => (WarpSize::Narrow, rest),
        };
        let returns = split(rest, "{")?.0.trim_start_matches("->");
        let returns = items(returns).map(word).collect::<Parsed<_>>()?;
        let mut function = Function { name: name.into(), warp, returns, ..Function::default() };
        loop {
            let line = self.line()?;
            if line == "}" {
                return Ok(function);
            } else if let Some(label) = line.strip_suffix(':') {
                self.block(&mut function, label)?;
            } else {
                let (slot, layout) = split(line, "=")?;
                let (size, align) = split(layout, "align")?;
                expect_next(slot, function.slots.next_key())?;
                function.slots.push(SlotData { size: word(size)?, align: word(align)? });
            }
        }
    }

    fn block(&mut self, function: &mut Function, label: &str) -> Parsed<()> {
        let block = function.add_block();
        let (name, params) = call_like(label)?;
        expect_next(name, block)?;
        function.blocks[block].params = definitions(function, params)?;
        loop {
            let line = self.line()?;
            if let Some(terminator) = terminator(line)? {
                function.blocks[block].terminator = terminator;
                return Ok(());
            }
            let inst = inst(function, line)?;
            function.blocks[block].insts.push(inst);
        }
    }
}

fn definitions(function: &mut Function, text: &str) -> Parsed<Vec<Value>> {
    let define = |item| {
        let (value, ty) = split(item, ":")?;
        let value: Value = entity(value, "v")?;
        while !function.values.is_valid(value) {
            function.values.push(Type::I1);
        }
        function.values[value] = word(ty)?;
        Ok(value)
    };
    items(text).map(define).collect()
}

fn inst(function: &mut Function, text: &str) -> Parsed<Inst> {
    let (text, line) = text.split_once('@').unwrap_or((text, "0"));
    let (results, text) = text.split_once('=').unwrap_or(("", text));
    let results = definitions(function, results)?;
    let (name, rest) = first_word(text);
    let (op, args) = if name == "const" {
        let ty = results.first().map_or(Type::I64, |&result| function.values[result]);
        let bits = match rest.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).map_err(|_| unexpected(rest))?,
            None => ty.truncate(word::<i128>(rest)? as u64),
        };
        (Op::Const(bits), Vec::new())
    } else {
        (op(name)?, values(rest)?)
    };
    Ok(Inst { line: word(line)?, ..Inst::new(op, &args, &results) })
}

pub(crate) fn tiles([rows, columns, depth]: [&str; 3]) -> Parsed<crate::Tiles> {
    Ok(crate::Tiles { rows: word(rows)?, columns: word(columns)?, depth: word(depth)? })
}

pub(crate) fn op(name: &str) -> Parsed<Op> {
    Ok(match name.split('.').collect::<Vec<_>>()[..] {
        ["undef"] => Op::Undef,
        ["copy"] => Op::Copy,
        ["fma"] => Op::Fma,
        ["directed", op, rounding] => Op::Directed(word(op)?, word(rounding)?),
        ["select"] => Op::Select,
        ["special", register] => Op::Special(word(register)?),
        ["variable_address", index] => Op::VariableAddress(word(index)?),
        ["slot_address", slot] => Op::SlotAddress(entity(slot, "slot")?),
        ["alloca", align] => Op::Alloca(word(align)?),
        ["widen_local"] => Op::WidenLocal,
        ["to_generic", space] => Op::ToGeneric(word(space)?),
        ["from_generic", space] => Op::FromGeneric(word(space)?),
        ["in_space", space] => Op::InSpace(word(space)?),
        ["load", ref rest @ ..] => Op::Load(access(rest)?),
        ["store", ref rest @ ..] => Op::Store(access(rest)?),
        ["atomic", op, ref rest @ ..] => Op::Atomic(word(op)?, access(rest)?),
        ["assert_aligned", bytes] => Op::AssertAligned(word(bytes)?),
        ["fence", scope] => Op::Fence(word(scope)?),
        ["barrier"] => Op::Barrier,
        ["arrive"] => Op::Arrive,
        ["collective", op] => Op::Collective(word(op)?),
        ["matrix_multiply", product, rows, columns, depth] => {
            Op::MatrixMultiply(word(product)?, tiles([rows, columns, depth])?)
        }
        ["active_mask"] => Op::ActiveMask,
        ["prefetch"] => Op::Prefetch,
        ["sleep"] => Op::Sleep,
        ["yield"] => Op::Yield,
        ["screen", site, bytes] => Op::Screen(word(site)?, word(bytes)?),
        ["commit_copies"] => Op::CommitCopies,
        ["await_copies", groups] => Op::AwaitCopies(word(groups)?),
        ["check", site] => Op::Check(word(site)?),
        ["call", func] => Op::Call(entity(func, "fn")?),

        ["resume", point] => Op::Resume(word(point)?),
        ["peers_present"] => Op::PeersPresent,
        ["spun_enough"] => Op::SpunEnough,
        _ => (word(name).map(Op::Unary))
            .or_else(|_| word(name).map(Op::Binary))
            .or_else(|_| word(name).map(Op::Compare))
            .or_else(|_| word(name).map(Op::Convert))?,
    })
}

pub(crate) fn access(words: &[&str]) -> Parsed<Access> {
    let (space, order, scope) = match *words {
        [space] => (space, Order::Weak, Scope::System),
        [space, order] => (space, word(order)?, Scope::System),
        [space, order, scope] => (space, word(order)?, word(scope)?),
        _ => return Err("expected a space, an order and a scope".into()),
    };
    Ok(Access { space: word(space)?, order, scope })
}

fn terminator(text: &str) -> Parsed<Option<Terminator>> {
    Ok(Some(match first_word(text) {
        ("jump", rest) => Terminator::Jump(edge(rest)?),
        ("branch", rest) => {
            let (condition, edges) = split(rest, ",")?;
            let (yes, no) = edges.split_at(edges.rfind("block").unwrap_or(0));
            let yes = yes.trim().trim_end_matches(',');
            Terminator::Branch(entity(condition, "v")?, [edge(yes)?, edge(no)?])
        }
        ("return", rest) => Terminator::Return(values(rest)?),
        ("exit", "") => Terminator::Exit,
        ("trap", "") => Terminator::Trap,
        (name, rest) => match name.strip_prefix("suspend.") {
            Some(point) => Terminator::Suspend(word(point)?, values(rest)?),
            None => return Ok(None),
        },
    }))
}

fn edge(text: &str) -> Parsed<Edge> {
    let (target, args) = call_like(text)?;
    Ok(Edge { target: entity::<Block>(target, "block")?, args: values(args)? })
}

fn values(text: &str) -> Parsed<Vec<Value>> {
    items(text).map(|item| entity(item, "v")).collect()
}

/// Splits `name(inside)`, or a bare `name`.
fn call_like(text: &str) -> Parsed<(&str, &str)> {
    match text.strip_suffix(')') {
        Some(opened) => split(opened, "("),
        None => Ok((text, "")),
    }
}

pub(crate) fn entity<T: EntityRef>(text: &str, prefix: &str) -> Parsed<T> {
    let index = text.strip_prefix(prefix).and_then(|digits| digits.parse().ok());
    index.filter(|&index| index < crate::MAX_OPERATIONS).map(T::new).ok_or_else(|| unexpected(text))
}

pub(crate) fn expect_next(text: &str, next: impl ToString) -> Parsed<()> {
    let next = next.to_string();
    if text == next { Ok(()) } else { Err(format!("expected `{next}`, found `{text}`")) }
}

pub(crate) fn word<T: FromStr>(text: &str) -> Parsed<T> {
    text.trim().parse().map_err(|_| unexpected(text))
}

pub(crate) fn first_word(text: &str) -> (&str, &str) {
    split(text.trim(), " ").unwrap_or((text.trim(), ""))
}

pub(crate) fn items(text: &str) -> impl Iterator<Item = &str> {
    text.trim().split_terminator(',').map(str::trim)
}

pub(crate) fn split<'a>(text: &'a str, separator: &str) -> Parsed<(&'a str, &'a str)> {
    let (before, after) =
        text.split_once(separator).ok_or_else(|| format!("expected `{separator}` in `{text}`"))?;
    Ok((before.trim(), after.trim()))
}

pub(crate) fn unexpected(text: &str) -> String {
    format!("unexpected `{}`", text.trim())
}
