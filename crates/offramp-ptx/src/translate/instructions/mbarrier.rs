//! `mbarrier`, as atomic operations on one word.
//!
//! Its lowest bits count the arrivals that are pending, the next those that each phase expects, and
//! its top bit is the parity of the phase. The state that an arrival gives is the word before it.

use offramp_ir::{Access, Atomic, Op, Order, Scope, Space, Terminator, Type};

use super::memory::{address, scope, space};
use crate::syntax::DataType as T;
use crate::translate::builder::Val;
use crate::translate::step::{Step, require};
use crate::translate::{Problem, Translated};

const COUNT_BITS: i64 = 20;
const PHASE: i64 = i64::MIN;

struct Barrier<'t> {
    address: Val<'t>,
}

impl<'t> Barrier<'t> {
    fn at(step: &Step<'t, '_>, index: usize) -> Translated<Self> {
        step.ty(&[T::B64])?;
        let address = match address(step, index, space(step))? {
            (Space::Shared, address) => address,
            (Space::Generic, address) => {
                step.b.emit(Op::FromGeneric(Space::Shared), &[address], Type::I64)
            }
            _ => return Err(Problem::Unsupported),
        };
        Ok(Self { address })
    }

    fn access(order: Order) -> Access {
        Access { space: Space::Shared, order, scope: Scope::Block }
    }

    fn add(&self, term: Val<'t>) -> Val<'t> {
        let op = Op::Atomic(Atomic::Add, Self::access(Order::AcquireRelease));
        term.builder.emit(op, &[self.address, term], Type::I64)
    }

    /// Nobody may arrive in a phase before someone has seen it start, so ending one can be a second step.
    fn arrive(&self, count: Val<'t>, dropped: Val<'t>) -> Val<'t> {
        let (b, state) = (count.builder, self.add(-(count + (dropped << COUNT_BITS))));
        let pending = state.field(0, COUNT_BITS, false);
        b.when(pending.below(count), || b.stop(Terminator::Trap));
        b.when(pending.equals(count), || {
            self.add(state.field(COUNT_BITS, COUNT_BITS, false) - dropped + PHASE);
        });
        state
    }
}

pub fn mbarrier(step: &Step<'_, '_>) -> Translated {
    let b = step.b;
    let count = |index| step.read(index, T::U32).map(|count| count.to(Type::I64));
    step.one_of(&["relaxed", "acquire", "release"]);
    scope(step);
    match step.mode(&["init", "inval", "arrive", "arrive_drop", "test_wait", "pending_count"])? {
        "init" => {
            let (barrier, count) = (Barrier::at(step, 0)?, count(1)?);
            let both = count | (count << COUNT_BITS);
            b.store(Barrier::access(Order::Relaxed), barrier.address, &[both]);
            Ok(())
        }
        "inval" => Barrier::at(step, 0).map(drop),
        "test_wait" => {
            let load = Op::Load(Barrier::access(Order::Acquire));
            let now = b.emit(load, &[Barrier::at(step, 1)?.address], Type::I64);
            let awaited = if step.flag("parity") { count(2)? << 63 } else { step.read(2, T::B64)? };
            step.write((now ^ awaited).less(0))
        }
        "pending_count" => {
            let state = step.read(1, step.ty(&[T::B64])?)?;
            step.write(state.field(0, COUNT_BITS, false).to(Type::I32))
        }
        mode => {
            require(!step.flag("expect_tx"))?;
            step.flag("noComplete");
            let barrier = Barrier::at(step, 1)?;
            let count = if step.operand_count() > 2 { count(2)? } else { b.constant(Type::I64, 1) };
            step.write(barrier.arrive(count, if mode == "arrive" { count.with(0) } else { count }))
        }
    }
}

/// `cp.async.mbarrier.arrive`. The copies are over, so without `.noinc` its two steps cancel.
pub fn arrive_after_copies(step: &Step<'_, '_>) -> Translated {
    step.mode(&["arrive"])?;
    let (barrier, one) = (Barrier::at(step, 0)?, step.b.constant(Type::I64, 1));
    if step.flag("noinc") {
        barrier.arrive(one, one.with(0));
    }
    Ok(())
}
