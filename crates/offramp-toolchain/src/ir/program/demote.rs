//! Keeping a function's values in memory, so that new edges may be added to it. The optimiser puts
//! them back.

use std::collections::{BTreeMap, HashMap};

use crate::ir::module::{Block, Function};
use crate::ir::syntax::{Operand, Statement, Term, Word};

/// A block, and how many of the new edges' targets come before a place in it.
type Stretch = (usize, usize);

struct Demoter {
    definitions: HashMap<Word, Stretch>,
    /// The type of each value that is kept in memory.
    slots: BTreeMap<Word, Operand>,
    loads: usize,
}

/// New edges may then lead from any instruction that `is_source` to just after any that `is_target`.
pub(super) fn keep_in_memory(
    function: &mut Function,
    is_source: fn(&Statement) -> bool,
    is_target: fn(&Statement) -> bool,
) {
    let mut definitions = HashMap::new();
    for (index, block) in function.blocks.iter().enumerate() {
        let mut targets = 0;
        // What comes before every source dominates the new edges too.
        for instruction in block.instructions.iter().skip_while(|it| index == 0 && !is_source(it)) {
            targets += usize::from(is_target(instruction));
            definitions.insert(instruction.result.clone(), (index, targets));
        }
    }
    definitions.remove("");
    let mut demoter = Demoter { definitions, slots: BTreeMap::new(), loads: 0 };

    let mut at_ends = HashMap::<Word, Vec<Statement>>::new();
    for (index, block) in function.blocks.iter_mut().enumerate() {
        let mut targets = 0;
        for mut instruction in std::mem::take(&mut block.instructions) {
            let ty = instruction.operands.first().and_then(|it| type_in(&it.0)).unwrap_or_default();
            for (value, from) in incoming(&mut instruction) {
                demoter.load(value, &ty, None, at_ends.entry(from.word.clone()).or_default());
            }
            // A record for the debugger has no opcode.
            if !instruction.opcode.is_empty() {
                let operands = &mut instruction.operands;
                demoter.load_all(operands, &ty, (index, targets), &mut block.instructions);
            }
            targets += usize::from(is_target(&instruction));
            block.instructions.push(instruction);
        }
    }

    for block in &mut function.blocks {
        let last = block.instructions.len() - 1;
        let loads = at_ends.remove(&Block::name(&block.label)).unwrap_or_default();
        block.instructions.splice(last..last, loads);
        let mut stores = Vec::new();
        for instruction in std::mem::take(&mut block.instructions) {
            if instruction.opcode != "phi" {
                block.instructions.append(&mut stores);
            }
            let name = &instruction.result;
            let store = |ty| Statement::parse(&format!("store {ty} {name}, ptr {}", slot(name)));
            stores.extend(demoter.slots.get(name).map(store));
            block.instructions.push(instruction);
        }
    }
    let slots = demoter.slots.iter().map(|(name, ty)| format!("{} = alloca {ty}", slot(name)));
    function.blocks[0].instructions.splice(..0, slots.map(|it| Statement::parse(&it)));
}

/// Each value of a `phi`, with the block that it comes from.
pub(super) fn incoming(phi: &mut Statement) -> impl Iterator<Item = (&mut Term, &mut Term)> {
    let is_phi = phi.opcode == "phi";
    phi.operands.iter_mut().filter(move |_| is_phi).filter_map(|operand| {
        let [value, from] = &mut operand.0.last_mut()?.operands[..] else { return None };
        Some((value.0.last_mut()?, from.0.last_mut()?))
    })
}

fn slot(value: &str) -> String {
    format!("%\"offramp.slot.{}\"", value[1..].trim_matches('"'))
}

/// The first type among some terms.
fn type_in(terms: &[Term]) -> Option<Operand> {
    let is_type = |term: &Term| match &*term.word {
        "" | "ptr" | "half" | "bfloat" | "float" | "double" => true,
        word => word.starts_with('%') || word.trim_start_matches('i').parse::<u32>().is_ok(),
    };
    Some(Operand(terms[terms.iter().position(is_type)?..].to_vec()).split_type().0)
}

impl Demoter {
    /// A value with no type before it, as in `add i32 %a, %b`, has that of the `first` operand.
    fn load_all(
        &mut self,
        operands: &mut [Operand],
        first: &Operand,
        place: Stretch,
        loads: &mut Vec<Statement>,
    ) {
        for Operand(terms) in operands {
            for index in 0..terms.len() {
                let ty = match terms[index].bracket {
                    Some(_) => Operand::parse("ptr"),
                    None => type_in(&terms[..index]).unwrap_or_else(|| first.clone()),
                };
                self.load(&mut terms[index], &ty, Some(place), loads);
                self.load_all(&mut terms[index].operands, first, place, loads);
            }
        }
    }

    /// Makes `term` a load, if it is a value from another stretch.
    fn load(
        &mut self,
        term: &mut Term,
        ty: &Operand,
        place: Option<Stretch>,
        loads: &mut Vec<Statement>,
    ) {
        if self.definitions.get(&term.word).is_some_and(|&defined| Some(defined) != place) {
            self.loads += 1;
            let name = format!("%offramp.load.{}", self.loads);
            loads.push(Statement::parse(&format!("{name} = load {ty}, ptr {}", slot(&term.word))));
            self.slots.insert(std::mem::replace(&mut term.word, name.into()), ty.clone());
        }
    }
}
