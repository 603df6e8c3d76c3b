//! Calls, and the functions that stand in for calls through a pointer.

use offramp_ir::{Op, Terminator, Type};
use rustc_hash::FxHashMap;

use super::builder::{Builder, Tally, Val, Vals};
use super::{Context, Source};
use crate::link::{Linked, RoutineKind, Signature, function_pointer};

/// Calls a device function with arguments that fit its signature.
pub fn call<'b>(context: &Context<'_>, b: &'b Builder, routine: u32, args: &[Val<'b>]) -> Vals<'b> {
    let callee = &context.linked.routines[routine as usize];
    let op = Op::Call(context.func(Source::Routine(routine)));
    b.emit_many(op, args, callee.signature.return_types())
}

/// The functions that a pointer may lead to, by signature.
pub struct Targets<'a>(FxHashMap<&'a Signature, Vec<u32>>);

impl<'a> Targets<'a> {
    pub fn new(linked: &'a Linked) -> Self {
        let mut targets: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &index in &linked.address_taken {
            let routine = &linked.routines[index as usize];
            if routine.kind == RoutineKind::Device {
                targets.entry(&routine.signature).or_default().push(index);
            }
        }
        Self(targets)
    }

    /// A function that takes a pointer and then the arguments. It traps on a stray pointer.
    pub fn dispatcher(
        &self,
        context: &Context<'_>,
        signature: &Signature,
        tally: Tally,
    ) -> Builder {
        let b =
            Builder::new("indirect call", signature.return_types().collect(), context.warp, tally);
        let pointer = b.parameter(Type::I64);
        let args: Vec<_> = signature.param_types().map(|ty| b.parameter(ty)).collect();
        for &routine in self.0.get(signature).into_iter().flatten() {
            let next = b.add_block();
            b.jump_if(pointer.differs(function_pointer(routine) as i64), next);
            let results = call(context, &b, routine, &args);
            b.end(Terminator::Return(results.iter().map(|result| result.value).collect()), next);
        }
        b
    }
}
