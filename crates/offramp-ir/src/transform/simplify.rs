//! Constant folding, value numbering and the tidying of control flow.
//!
//! LLVM does all this again, and better. It is done here because the analyses come first, and
//! should see one value where there is one.

use cranelift_entity::SecondaryMap;

use super::dead_code::{remove_dead_code, retain_parameters};
use super::peephole::Peephole;
use crate::{Block, Cfg, Edge, Function, Inst, Op, Terminator, Value};

/// Each round is linear. What these do not settle is merely left for LLVM.
const ROUNDS: usize = 8;

pub fn simplify(function: &mut Function) {
    function.sort_blocks();
    for _ in 0..ROUNDS {
        let measure =
            |f: &Function| (f.size(), f.blocks.values().map(|b| b.params.len()).sum::<usize>());
        let before = measure(function);
        number_values(function);
        remove_dead_code(function);
        straighten(function);
        if measure(function) == before {
            break;
        }
    }
    if function.insts().any(|inst| inst.op == Op::Copy) {
        number_values(function);
    }
}

/// Needs the blocks sorted, and leaves them so.
fn number_values(function: &mut Function) {
    let cfg = Cfg::new(function);
    let mut peephole = Peephole::new(&cfg, std::mem::take(&mut function.values));
    let mut reached = SecondaryMap::with_default(false);
    for &block in cfg.order() {
        let from_later = cfg
            .predecessors(block)
            .iter()
            .any(|&from| from >= block && !cfg.dominates(block, from));
        if block != Function::ENTRY && !reached[block] && !from_later {
            function.blocks[block].terminator = Terminator::Trap;
            continue;
        }
        if reached[block] {
            alias_constant_parameters(function, &cfg, block, &mut peephole);
        }
        let data = &mut function.blocks[block];
        data.insts = peephole.rewrite(block, std::mem::take(&mut data.insts));
        data.terminator.map_uses(|value| peephole.resolve(value));
        if let Terminator::Branch(condition, edges) = &data.terminator {
            let known = if edges[0] == edges[1] { Some(1) } else { peephole.constant(*condition) };
            if let Some(bit) = known {
                data.terminator = Terminator::Jump(edges[usize::from(bit == 0)].clone());
            }
        }
        data.terminator.edges().iter().for_each(|edge| reached[edge.target] = true);
    }
    retain_parameters(function, |param| peephole.resolve(param) == param);
    let (values, floating) = peephole.finish();
    function.values = values;
    function.blocks[Function::ENTRY].insts.splice(0..0, floating);
    function.sort_blocks();
}

/// Replaces each parameter that is only ever given one value, or itself, by that value.
fn alias_constant_parameters(
    function: &Function,
    cfg: &Cfg,
    block: Block,
    peephole: &mut Peephole,
) {
    let edges: Vec<&Edge> = (cfg.predecessors(block).iter())
        .flat_map(|&from| function.blocks[from].terminator.edges())
        .filter(|edge| edge.target == block)
        .collect();
    for (index, &param) in function.blocks[block].params.iter().enumerate() {
        let mut args =
            edges.iter().map(|edge| peephole.resolve(edge.args[index])).filter(|&arg| arg != param);
        let only: Option<Value> = args.next().filter(|&first| args.all(|arg| arg == first));
        if let Some(only) = only {
            peephole.alias(param, only);
        }
    }
}

/// Ends threads without a jump where possible, and joins blocks that always run in sequence.
fn straighten(function: &mut Function) {
    for block in function.blocks.keys().rev() {
        for index in 0..function.blocks[block].terminator.edges().len() {
            let target = &function.blocks[function.blocks[block].terminator.edges()[index].target];
            // An exit of its own for each edge shows that those threads meet nobody again.
            if target.insts.is_empty() && target.terminator == Terminator::Exit {
                let exit = function.add_block();
                function.blocks[exit].terminator = Terminator::Exit;
                function.blocks[block].terminator.edges_mut()[index] = exit.into();
            }
        }
    }
    let cfg = Cfg::new(function);
    for &block in cfg.order() {
        while let Terminator::Jump(edge) = &function.blocks[block].terminator
            && cfg.predecessors(edge.target).len() == 1
        {
            let edge = edge.clone();
            let next = std::mem::take(&mut function.blocks[edge.target]);
            let copies = edge
                .args
                .iter()
                .zip(next.params)
                .map(|(&arg, param)| Inst::new(Op::Copy, &[arg], &[param]));
            let data = &mut function.blocks[block];
            data.insts.extend(copies.chain(next.insts));
            data.terminator = next.terminator;
        }
    }
    function.sort_blocks();
}
