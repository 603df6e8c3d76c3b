//! Which values depend on some chosen instructions, through data or through control.

use cranelift_entity::EntitySet;
use offramp_ptx::ir::{Block, Function, Inst, Terminator, Value};

use super::convergence::Convergence;

/// Also drives `convergence` to its end, taking the dependent branches as divergent.
pub fn dependents(
    function: &Function,
    convergence: &mut Convergence,
    is_source: impl Fn(Block, &Inst) -> bool,
) -> EntitySet<Value> {
    let mut dependent = EntitySet::new();
    loop {
        let mut changed = false;
        let control_changed = convergence.sweep(|block, merges| {
            let data = &function.blocks[block];
            if merges {
                dependent.extend(data.params.iter().copied());
            }
            for inst in &data.insts {
                if is_source(block, inst) || inst.args.iter().any(|&arg| dependent.contains(arg)) {
                    dependent.extend(inst.results.iter().copied());
                }
            }
            for edge in data.terminator.edges() {
                for (&arg, &param) in edge.args.iter().zip(&function.blocks[edge.target].params) {
                    changed |= dependent.contains(arg) && dependent.insert(param);
                }
            }
            matches!(data.terminator, Terminator::Branch(condition, _) if dependent.contains(condition))
        });
        if !changed && !control_changed {
            return dependent;
        }
    }
}
