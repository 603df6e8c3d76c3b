//! The call graph.

use cranelift_entity::EntitySet;
use offramp_abi::kernel::SOLO;

use crate::{Func, Function, Module, Op};

/// Whether the function runs to its end without giving way; see [`SOLO`].
pub fn is_solo(function: &Function) -> bool {
    function.name.starts_with(SOLO)
}

/// Once for each call.
pub fn callees(function: &Function) -> impl Iterator<Item = Func> {
    function
        .insts()
        .filter_map(|inst| if let Op::Call(callee) = inst.op { Some(callee) } else { None })
}

/// The functions that the kernel reaches, in post-order, and among them some that together break
/// every cycle.
pub fn callees_first(module: &Module) -> (Vec<Func>, EntitySet<Func>) {
    let (mut order, mut recursive) = (Vec::new(), EntitySet::new());
    let (mut entered, mut finished) = (EntitySet::new(), EntitySet::new());
    let mut stack = vec![(module.kernel, callees(&module.functions[module.kernel]))];
    entered.insert(module.kernel);
    while let Some((func, remaining)) = stack.last_mut() {
        match remaining.next() {
            Some(callee) if entered.insert(callee) => {
                stack.push((callee, callees(&module.functions[callee])));
            }
            Some(callee) => recursive.extend((!finished.contains(callee)).then_some(callee)),
            None => {
                finished.insert(*func);
                order.push(*func);
                stack.pop();
            }
        }
    }
    (order, recursive)
}

/// The functions that have a property, or call one that has.
pub fn inheriting(module: &Module, has: impl Fn(Func, &Function) -> bool) -> EntitySet<Func> {
    let (order, _) = callees_first(module);
    let mut found = EntitySet::new();
    found.extend(order.iter().copied().filter(|&func| has(func, &module.functions[func])));
    loop {
        let mut changed = false;
        for &func in &order {
            changed |=
                callees(&module.functions[func]).any(|c| found.contains(c)) && found.insert(func);
        }
        if !changed {
            return found;
        }
    }
}
