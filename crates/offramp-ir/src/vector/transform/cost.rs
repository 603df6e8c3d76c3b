//! Guesses how long a kernel takes, to choose between two versions of it.

use crate::vector::{Cpu, Inst, Kernel, Op, Region};

/// How often a loop is taken to repeat.
const ROUNDS: f64 = 8.0;
/// And an unexpected side to run.
const RARITY: f64 = 0.01;

/// In instructions. The kernel must be split.
pub fn cost(kernel: &Kernel, cpu: Cpu) -> f64 {
    kernel.entries.iter().map(|entry| of_region(kernel, cpu, entry)).sum()
}

fn of_region(kernel: &Kernel, cpu: Cpu, region: &Region) -> f64 {
    region.insts.iter().map(|inst| of_inst(kernel, cpu, inst)).sum()
}

fn of_inst(kernel: &Kernel, cpu: Cpu, inst: &Inst) -> f64 {
    let weight = |index| match inst.op {
        Op::If(Some(expected)) if expected == (index == 1) => RARITY,
        Op::Loop => ROUNDS,
        Op::EachLane(_) => kernel.ty(inst.args[0]).lanes() as f64,
        _ => 1.0,
    };
    let regions = inst.regions.iter().enumerate();
    let inside: f64 = regions.map(|(index, it)| weight(index) * of_region(kernel, cpu, it)).sum();
    let own = match inst.op {
        // A broadcast mostly comes with a load.
        Op::Shuffle(_) if !kernel.ty(inst.args[0]).is_vector() => 2 * (inst.args.len() - 1),
        // Each permutation but the first is blended in.
        Op::Shuffle(_) => 2 * inst.args.len().div_ceil(cpu.permuted_registers.max(1)) - 1,
        Op::Offset(_) => 0,
        _ => 1,
    };
    inside + own as f64
}
