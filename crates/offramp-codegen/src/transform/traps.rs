//! Gives each way into a trap its own copy of it.
//!
//! A warp that branches past a trap of its own still has all its lanes. At a trap that several
//! branches share, as the asserts of an unrolled loop do, it would have to keep count of them.

use offramp_ptx::ir::{Cfg, Function, Terminator};

/// The most instructions that the copies of one trap may have together.
const MAX_COPIED: usize = 512;

pub fn separate_traps(function: &mut Function) {
    let cfg = Cfg::new(function);
    let mut has_copied = false;
    for &trap in cfg.order() {
        let (data, sources) = (&function.blocks[trap], cfg.predecessors(trap));
        if data.terminator != Terminator::Trap || sources.len() * data.insts.len() > MAX_COPIED {
            continue;
        }
        for &from in sources.iter().skip(1) {
            let copy = function.blocks.push(function.blocks[trap].clone());
            let edges = function.blocks[from].terminator.edges_mut().iter_mut();
            edges.filter(|edge| edge.target == trap).for_each(|edge| edge.target = copy);
            has_copied = true;
        }
    }
    if has_copied {
        function.rebuild_ssa();
    }
}
