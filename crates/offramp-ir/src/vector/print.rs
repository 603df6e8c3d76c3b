//! Writes the text form, with the values numbered in order.
//!
//! ```text
//! kernel 8 gangs, 0 local bytes
//! slot0 = f32x32 per gang
//! entry {
//!     repeat i32 8 {
//!         take v0: i32
//!         v1: f32x32 = get.slot0 v0
//!         v2: f32x32 = shuffle[16..32 0*16] v1
//!         v3: f32x32 = f_add v2, f32x32 0x3f800000
//!         set.slot0 v3, v0
//!     }
//! }
//! ```
//!
//! A region starts by taking its parameters, and ends with a `yield`. A constant is a type and its
//! lanes. Among lanes, `0..8+2` is 0, 2, 4 and 6, and `5*3` is three fives. `;` starts a comment.

use std::fmt::{self, Display, Formatter, Write};

use rustc_hash::FxHashMap;

use super::{Inst, Kernel, Op, Place, Region, Type, Value};

/// A shorter run of lanes is spelled out.
const SHORTEST_RUN: usize = 3;

impl Display for Kernel {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "kernel {} gangs, {} local bytes", self.gangs, self.local_bytes)?;
        for (slot, data) in self.slots.iter() {
            writeln!(f, "{slot} = {}{}", data.ty, if data.per_gang { " per gang" } else { "" })?;
        }
        let mut printer = Printer { kernel: self, names: FxHashMap::default() };
        self.entries.iter().try_for_each(|entry| {
            f.write_str("entry")?;
            printer.regions(f, std::slice::from_ref(entry), 0)
        })
    }
}

pub(super) struct Printer<'a> {
    pub kernel: &'a Kernel,
    pub names: FxHashMap<Value, usize>,
}

impl Printer<'_> {
    fn regions(&mut self, f: &mut impl Write, regions: &[Region], depth: usize) -> fmt::Result {
        let [outer, inner] = [depth, depth + 1].map(|depth| "    ".repeat(depth));
        for region in regions {
            writeln!(f, " {{")?;
            if !region.params.is_empty() {
                writeln!(f, "{inner}take {}", self.definitions(&region.params))?;
            }
            for inst in &region.insts {
                write!(f, "{inner}{}", self.inst(inst))?;
                self.regions(f, &inst.regions, depth + 1)?;
            }
            if !region.yields.is_empty() {
                writeln!(f, "{inner}yield {}", self.operands(&region.yields))?;
            }
            write!(f, "{outer}}}")?;
        }
        writeln!(f)
    }

    /// Without its regions.
    pub fn inst(&mut self, inst: &Inst) -> String {
        let (results, args) = (self.definitions(&inst.results), self.operands(&inst.args));
        let equals = if results.is_empty() { "" } else { " = " };
        format!("{results}{equals}{} {args}", inst.op).trim_end().into()
    }

    fn name(&mut self, value: Value) -> String {
        let next = self.names.len();
        format!("v{}", self.names.entry(value).or_insert(next))
    }

    fn definitions(&mut self, values: &[Value]) -> String {
        let typed = |&value: &Value| format!("{}: {}", self.name(value), self.kernel.ty(value));
        Vec::from_iter(values.iter().map(typed)).join(", ")
    }

    fn operands(&mut self, values: &[Value]) -> String {
        Vec::from_iter(values.iter().map(|&value| self.operand(value))).join(", ")
    }

    fn operand(&mut self, value: Value) -> String {
        let ty = self.kernel.ty(value);
        let number = |bits: u64| match ty.element() {
            element if element.bits() == 1 => bits as i64,
            element => element.signed(bits),
        };
        match self.kernel.values[value].constant.as_deref() {
            None => self.name(value),
            Some(&[bits]) if ty.element().is_float() => format!("{ty} {bits:#x}"),
            Some(&[bits]) => format!("{ty} {}", number(bits)),
            Some(all) => {
                format!("{ty} {}", lanes(&Vec::from_iter(all.iter().map(|&it| number(it)))))
            }
        }
    }
}

fn lanes(mut numbers: &[i64]) -> String {
    let mut words = Vec::new();
    while let &[first, ref rest @ ..] = numbers {
        let step = rest.first().and_then(|next| next.checked_sub(first)).unwrap_or(0);
        let follows = |pair: &&[i64]| pair[0].checked_add(step) == Some(pair[1]);
        let count = 1 + numbers.windows(2).take_while(follows).count();
        let end = numbers[count - 1].checked_add(step).filter(|_| count >= SHORTEST_RUN);
        let (word, count) = match (end, step) {
            (Some(_), 0) => (format!("{first}*{count}"), count),
            (Some(end), 1) => (format!("{first}..{end}"), count),
            (Some(end), 2..) => (format!("{first}..{end}+{step}"), count),
            _ => (first.to_string(), 1),
        };
        words.push(word);
        numbers = &numbers[count..];
    }
    format!("[{}]", words.join(" "))
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pointer => write!(f, "ptr"),
            Self::Lanes(element, 1) => write!(f, "{element}"),
            Self::Lanes(element, lanes) => write!(f, "{element}x{lanes}"),
        }
    }
}

impl Display for Op {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lanewise(op) => write!(f, "{op}"),
            Self::Shuffle(all) => {
                write!(f, "shuffle{}", lanes(&Vec::from_iter(all.iter().map(|&it| it.into()))))
            }
            Self::Permute => write!(f, "permute"),
            Self::Bits => write!(f, "bits"),
            Self::Mask(first) => write!(f, "mask.{first}"),
            Self::Any => write!(f, "any"),
            Self::All => write!(f, "all"),
            Self::First => write!(f, "first"),
            Self::Reduce(op) => write!(f, "reduce.{op}"),
            Self::MatrixMultiply(tiles) => write!(f, "matrix_multiply.{tiles}"),
            Self::Pointer(space) => write!(f, "pointer.{space}"),
            Self::Offset(scale) => write!(f, "offset.{scale}"),
            Self::Locals => write!(f, "locals"),
            Self::Load(access) => write!(f, "load.{access}"),
            Self::Store(access) => write!(f, "store.{access}"),
            Self::Gather(access, scale) => write!(f, "gather.{scale}.{access}"),
            Self::Scatter(access, scale) => write!(f, "scatter.{scale}.{access}"),
            Self::Prefetch(false) => write!(f, "prefetch"),
            Self::Prefetch(true) => write!(f, "prefetch.write"),
            Self::Atomic(op, access) => write!(f, "atomic.{op}.{access}"),
            Self::AtomicLanes(op, access) => write!(f, "atomic_lanes.{op}.{access}"),
            Self::Order(scope) => write!(f, "order.{scope}"),
            Self::Fence(scope) => write!(f, "fence.{scope}"),
            Self::Get(place) => write!(f, "get.{place}"),
            Self::Set(place) => write!(f, "set.{place}"),
            Self::AssertAligned(bytes) => write!(f, "assert_aligned.{bytes}"),
            Self::Trap => write!(f, "trap"),
            Self::Poll => write!(f, "poll"),
            Self::Call(func) => write!(f, "call.{func}"),
            Self::CheckOperand(index, stride) => write!(f, "check_operand.{index}.{stride}"),
            Self::Check(site) => write!(f, "check.{site}"),
            Self::WaitOperand(index) => write!(f, "wait_operand.{index}"),
            Self::Suspend(point, wait) => write!(f, "suspend.{point}.{wait}"),
            Self::If(None) => write!(f, "if"),
            Self::If(Some(true)) => write!(f, "if.likely"),
            Self::If(Some(false)) => write!(f, "if.unlikely"),
            Self::Loop => write!(f, "loop"),
            Self::Repeat => write!(f, "repeat"),
            Self::EachLane(false) => write!(f, "each_lane"),
            Self::EachLane(true) => write!(f, "each_lane.rare"),
            Self::Switch(cases) => {
                let case = |case: &super::Case| {
                    let numbers = [case.number].into_iter().chain(case.onward.iter().copied());
                    Vec::from_iter(numbers.map(|it| it.to_string())).join(">")
                };
                write!(f, "switch[{}]", Vec::from_iter(cases.iter().map(case)).join(" "))
            }
        }
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Slot(slot) => write!(f, "{slot}"),
            Self::NextPhase => write!(f, "next_phase"),
            Self::Suspended => write!(f, "suspended"),
            Self::BlockX => write!(f, "block_x"),
            Self::Strip => write!(f, "strip"),
            Self::Live => write!(f, "live"),
            Self::Outcome => write!(f, "outcome"),
            Self::ClearedStart(site) => write!(f, "cleared_start.{site}"),
            Self::ClearedCount(site) => write!(f, "cleared_count.{site}"),
            Self::Scalar(index) => write!(f, "scalar.{index}"),
        }
    }
}
