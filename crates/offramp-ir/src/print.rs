//! Writes the IR's text form.
//!
//! ```text
//! kernel fn0 "twice" {
//!     slot0 = 16 align 8
//! block0:
//!     v0: i64 = const 0 @7
//!     v1: f32 = load.param.read_only v0 @7
//!     jump block1(v1)
//! block1(v2: f32):
//!     exit
//! }
//! ```
//!
//! `wave64` after the name means warps of 64 lanes. `@7` is the line of PTX, and `;` starts a comment. A malformed function prints too.

use std::fmt::{self, Display, Formatter};

use offramp_abi::kernel::WarpSize;

use super::{Access, Edge, Function, Inst, Module, Op, Order, Scope, Terminator, Type, Value};

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (func, function) in self.functions.iter() {
            let gap = if func.as_u32() == 0 { "" } else { "\n" };
            let role = if func == self.kernel { "kernel " } else { "" };
            write!(f, "{gap}{role}{func} {function}")?;
        }
        Ok(())
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.name)?;
        if self.warp == WarpSize::Wide {
            write!(f, " wave64")?;
        }
        list(f, " -> ", &self.returns, "")?;
        writeln!(f, " {{")?;
        for (slot, data) in self.slots.iter() {
            writeln!(f, "    {slot} = {} align {}", data.size, data.align)?;
        }
        for (block, data) in self.blocks.iter() {
            write!(f, "{block}")?;
            list(f, "(", data.params.iter().map(|&param| self.typed(param)), ")")?;
            writeln!(f, ":")?;
            for inst in &data.insts {
                writeln!(f, "    {}", self.display_inst(inst))?;
            }
            writeln!(f, "    {}", data.terminator)?;
        }
        writeln!(f, "}}")
    }
}

impl Function {
    /// One of its instructions in the text form.
    pub fn display_inst(&self, inst: &Inst) -> impl Display {
        fmt::from_fn(move |f| {
            list(f, "", inst.results.iter().map(|&result| self.typed(result)), " = ")?;
            let ty = inst.results.first().and_then(|&result| self.values.get(result));
            match (inst.op, ty) {
                (Op::Const(bits), Some(&ty @ (Type::I8 | Type::I16 | Type::I32 | Type::I64)))
                    if ty.truncate(bits) == bits =>
                {
                    write!(f, "const {}", ty.signed(bits))?;
                }
                (op, _) => write!(f, "{op}")?,
            }
            list(f, " ", &inst.args, "")?;
            if inst.line != 0 {
                write!(f, " @{}", inst.line)?;
            }
            match (inst.op, ty) {
                (Op::Const(bits), Some(Type::F32)) => {
                    write!(f, " ; {:?}", f32::from_bits(bits as u32))
                }
                (Op::Const(bits), Some(Type::F64)) => write!(f, " ; {:?}", f64::from_bits(bits)),
                _ => Ok(()),
            }
        })
    }

    fn typed(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| match self.values.get(value) {
            Some(ty) => write!(f, "{value}: {ty}"),
            None => write!(f, "{value}: ?"),
        })
    }
}

impl Display for Op {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Const(bits) => write!(f, "const {bits:#x}"),
            Self::Undef => write!(f, "undef"),
            Self::Copy => write!(f, "copy"),
            Self::Unary(op) => write!(f, "{op}"),
            Self::Binary(op) => write!(f, "{op}"),
            Self::Fma => write!(f, "fma"),
            Self::Directed(op, rounding) => write!(f, "directed.{op}.{rounding}"),
            Self::Compare(op) => write!(f, "{op}"),
            Self::Select => write!(f, "select"),
            Self::Convert(op) => write!(f, "{op}"),
            Self::Special(register) => write!(f, "special.{register}"),
            Self::VariableAddress(index) => write!(f, "variable_address.{index}"),
            Self::SlotAddress(slot) => write!(f, "slot_address.{slot}"),
            Self::Alloca(align) => write!(f, "alloca.{align}"),
            Self::WidenLocal => write!(f, "widen_local"),
            Self::ToGeneric(space) => write!(f, "to_generic.{space}"),
            Self::FromGeneric(space) => write!(f, "from_generic.{space}"),
            Self::InSpace(space) => write!(f, "in_space.{space}"),
            Self::Load(access) => write!(f, "load.{access}"),
            Self::Store(access) => write!(f, "store.{access}"),
            Self::Atomic(op, access) => write!(f, "atomic.{op}.{access}"),
            Self::AssertAligned(bytes) => write!(f, "assert_aligned.{bytes}"),
            Self::Fence(scope) => write!(f, "fence.{scope}"),
            Self::Barrier => write!(f, "barrier"),
            Self::Arrive => write!(f, "arrive"),
            Self::Collective(op) => write!(f, "collective.{op}"),
            Self::MatrixMultiply(product, tiles) => write!(f, "matrix_multiply.{product}.{tiles}"),
            Self::ActiveMask => write!(f, "active_mask"),
            Self::Prefetch => write!(f, "prefetch"),
            Self::Sleep => write!(f, "sleep"),
            Self::Yield => write!(f, "yield"),
            Self::Call(func) => write!(f, "call.{func}"),
            Self::Screen(site, bytes) => write!(f, "screen.{site}.{bytes}"),
            Self::CommitCopies => write!(f, "commit_copies"),
            Self::AwaitCopies(groups) => write!(f, "await_copies.{groups}"),
            Self::Check(site) => write!(f, "check.{site}"),

            Self::Resume(point) => write!(f, "resume.{point}"),
            Self::PeersPresent => write!(f, "peers_present"),
            Self::SpunEnough => write!(f, "spun_enough"),
        }
    }
}

impl Display for Access {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self { space, order: Order::Weak, scope: Scope::System } => write!(f, "{space}"),
            Self { space, order, scope: Scope::System } => write!(f, "{space}.{order}"),
            Self { space, order, scope } => write!(f, "{space}.{order}.{scope}"),
        }
    }
}

impl Display for Terminator {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Jump(edge) => write!(f, "jump {edge}"),
            Self::Branch(condition, [yes, no]) => write!(f, "branch {condition}, {yes}, {no}"),
            Self::Return(_) => write!(f, "return").and_then(|()| list(f, " ", self.operands(), "")),
            Self::Exit => write!(f, "exit"),
            Self::Trap => write!(f, "trap"),
            Self::Suspend(point, values) => {
                write!(f, "suspend.{point}")?;
                list(f, " ", values, "")
            }
        }
    }
}

impl Display for Edge {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.target)?;
        list(f, "(", &self.args, ")")
    }
}

/// Writes the items between `open` and `close`, or nothing at all if there are none.
fn list(
    f: &mut Formatter<'_>,
    open: &str,
    items: impl IntoIterator<Item: Display>,
    close: &str,
) -> fmt::Result {
    let mut items = items.into_iter();
    let Some(first) = items.next() else { return Ok(()) };
    write!(f, "{open}{first}")?;
    items.try_for_each(|item| write!(f, ", {item}"))?;
    f.write_str(close)
}

impl fmt::Display for crate::Tiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.rows, self.columns, self.depth)
    }
}
