//! Reads the text form. The result is not verified.

use std::str::FromStr;

use rustc_hash::FxHashMap;

use super::{Case, Inst, Kernel, Op, Place, Region, SlotData, Type, Value, ValueData};
use crate::parse::{
    self as scalar, ParseError, Parsed, Reader, access, entity, expect_next, first_word, items,
    split, unexpected, word,
};

impl FromStr for Kernel {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Reader::read(text, |reader| {
            let header = reader.line()?;
            let &["kernel", gangs, "gangs,", bytes, "local", "bytes"] =
                &Vec::from_iter(header.split(' '))[..]
            else {
                return Err(unexpected(header));
            };
            let kernel =
                Kernel { gangs: word(gangs)?, local_bytes: word(bytes)?, ..Self::default() };
            let mut parser = Parser { reader, kernel, names: FxHashMap::default() };
            while let Some(line) = parser.reader.next_line() {
                if line == "entry {" {
                    let regions = parser.regions()?;
                    parser.kernel.entries.extend(regions);
                } else {
                    let (slot, text) = split(line, "=")?;
                    expect_next(slot, parser.kernel.slots.next_key())?;
                    let own = text.strip_suffix(" per gang");
                    let data = SlotData { ty: ty(own.unwrap_or(text))?, per_gang: own.is_some() };
                    parser.kernel.slots.push(data);
                }
            }
            Ok(parser.kernel)
        })
    }
}

struct Parser<'r, 'a> {
    reader: &'r mut Reader<'a>,
    kernel: Kernel,
    names: FxHashMap<&'a str, Value>,
}

impl<'a> Parser<'_, 'a> {
    /// From after the first opening brace.
    fn regions(&mut self) -> Parsed<Vec<Region>> {
        let (mut regions, mut region) = (Vec::new(), Region::default());
        loop {
            let line = self.reader.line()?;
            match first_word(line) {
                ("}", rest @ ("" | "{")) => {
                    regions.push(std::mem::take(&mut region));
                    if rest.is_empty() {
                        return Ok(regions);
                    }
                }
                ("take", rest) => region.params = self.definitions(rest)?,
                ("yield", rest) => region.yields = self.operands(rest)?,
                _ => region.insts.push(self.inst(line)?),
            }
        }
    }

    fn inst(&mut self, line: &'a str) -> Parsed<Inst> {
        let head = line.strip_suffix('{');
        let (results, text) =
            head.unwrap_or(line).split_once('=').unwrap_or(("", head.unwrap_or(line)));
        let (name, rest) = first_word(text);
        let (op, args) = match name.split_once('[') {
            Some((name, _)) => {
                let (list, args) = split(split(text, "[")?.1, "]")?;
                (listing_op(name, list)?, args)
            }
            None => (op(name)?, rest),
        };
        let inst = Inst::new(op, &self.operands(args)?, &self.definitions(results)?);
        Ok(Inst { regions: if head.is_some() { self.regions()? } else { Vec::new() }, ..inst })
    }

    fn definitions(&mut self, text: &'a str) -> Parsed<Vec<Value>> {
        let define = |item| {
            let (name, text) = split(item, ":")?;
            let value = self.kernel.values.push(ValueData { ty: ty(text)?, constant: None });
            self.names.insert(name, value);
            Ok(value)
        };
        items(text).map(define).collect()
    }

    fn operands(&mut self, text: &str) -> Parsed<Vec<Value>> {
        let operand = |item| match first_word(item) {
            (name, "") => self.names.get(name).copied().ok_or_else(|| unexpected(name)),
            (name, text) => {
                let ty = ty(name)?;
                let numbers = lanes(text.trim_matches(['[', ']']))?.into_iter();
                let bits = numbers.map(|number| ty.element().truncate(number as u64));
                Ok(self.kernel.values.push(ValueData { ty, constant: Some(bits.collect()) }))
            }
        };
        items(text).map(operand).collect()
    }
}

fn ty(text: &str) -> Parsed<Type> {
    let (element, lanes) = text.split_once('x').unwrap_or((text, "1"));
    Ok(if text == "ptr" { Type::Pointer } else { Type::Lanes(word(element)?, word(lanes)?) })
}

fn lanes(text: &str) -> Parsed<Vec<i64>> {
    let mut numbers = Vec::new();
    for text in text.split_whitespace() {
        if let Some(digits) = text.strip_prefix("0x") {
            numbers.push(u64::from_str_radix(digits, 16).map_err(|_| unexpected(text))? as i64);
        } else if let Some((first, rest)) = text.split_once("..") {
            let (end, step) = rest.split_once('+').unwrap_or((rest, "1"));
            let step: std::num::NonZero<usize> = word(step)?;
            numbers.extend((word::<i64>(first)?..word(end)?).step_by(step.get()).take(1 << 16));
        } else {
            let (number, count) = text.split_once('*').unwrap_or((text, "1"));
            numbers.extend(std::iter::repeat_n(word::<i64>(number)?, word::<u16>(count)?.into()));
        }
    }
    Ok(numbers)
}

fn listing_op(name: &str, list: &str) -> Parsed<Op> {
    let lane = |lane| u16::try_from(lane).map_err(|_| unexpected(list));
    let case = |text: &str| {
        let mut onward = text.split('>').map(word).collect::<Parsed<Vec<u32>>>()?;
        Ok(Case { number: onward.remove(0), onward })
    };
    match name {
        "shuffle" => lanes(list)?.into_iter().map(lane).collect::<Parsed<_>>().map(Op::Shuffle),
        "switch" => list.split_whitespace().map(case).collect::<Parsed<_>>().map(Op::Switch),
        _ => Err(unexpected(name)),
    }
}

fn op(name: &str) -> Parsed<Op> {
    Ok(match name.split('.').collect::<Vec<_>>()[..] {
        ["permute"] => Op::Permute,
        ["bits"] => Op::Bits,
        ["mask", first] => Op::Mask(word(first)?),
        ["any"] => Op::Any,
        ["all"] => Op::All,
        ["first"] => Op::First,
        ["reduce", op] => Op::Reduce(word(op)?),
        ["matrix_multiply", rows, columns, depth] => {
            Op::MatrixMultiply(scalar::tiles([rows, columns, depth])?)
        }
        ["pointer", space] => Op::Pointer(word(space)?),
        ["offset", scale] => Op::Offset(word(scale)?),
        ["locals"] => Op::Locals,
        ["load", ref rest @ ..] => Op::Load(access(rest)?),
        ["store", ref rest @ ..] => Op::Store(access(rest)?),
        ["gather", scale, ref rest @ ..] => Op::Gather(access(rest)?, word(scale)?),
        ["scatter", scale, ref rest @ ..] => Op::Scatter(access(rest)?, word(scale)?),
        ["prefetch"] => Op::Prefetch(false),
        ["prefetch", "write"] => Op::Prefetch(true),
        ["atomic", op, ref rest @ ..] => Op::Atomic(word(op)?, access(rest)?),
        ["atomic_lanes", op, ref rest @ ..] => Op::AtomicLanes(word(op)?, access(rest)?),
        ["order", scope] => Op::Order(word(scope)?),
        ["fence", scope] => Op::Fence(word(scope)?),
        ["get", ref rest @ ..] => Op::Get(place(rest)?),
        ["set", ref rest @ ..] => Op::Set(place(rest)?),
        ["assert_aligned", bytes] => Op::AssertAligned(word(bytes)?),
        ["trap"] => Op::Trap,
        ["poll"] => Op::Poll,
        ["call", func] => Op::Call(entity(func, "fn")?),
        ["check_operand", index, stride] => Op::CheckOperand(word(index)?, word(stride)?),
        ["check", site] => Op::Check(word(site)?),
        ["wait_operand", index] => Op::WaitOperand(word(index)?),
        ["suspend", point, wait] => Op::Suspend(word(point)?, word(wait)?),
        ["if"] => Op::If(None),
        ["if", "likely"] => Op::If(Some(true)),
        ["if", "unlikely"] => Op::If(Some(false)),
        ["loop"] => Op::Loop,
        ["repeat"] => Op::Repeat,
        ["each_lane"] => Op::EachLane(false),
        ["each_lane", "rare"] => Op::EachLane(true),
        _ => Op::Lanewise(scalar::op(name)?),
    })
}

fn place(words: &[&str]) -> Parsed<Place> {
    Ok(match *words {
        ["next_phase"] => Place::NextPhase,
        ["suspended"] => Place::Suspended,
        ["block_x"] => Place::BlockX,
        ["strip"] => Place::Strip,
        ["live"] => Place::Live,
        ["outcome"] => Place::Outcome,
        ["cleared_start", site] => Place::ClearedStart(word(site)?),
        ["cleared_count", site] => Place::ClearedCount(word(site)?),
        ["scalar", index] => Place::Scalar(word(index)?),
        _ => Place::Slot(entity(&words.join("."), "slot")?),
    })
}
