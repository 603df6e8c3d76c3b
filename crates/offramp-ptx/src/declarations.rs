//! Reads the comments in which `-G` tells of variables. What cannot be read is only not shown.

use std::collections::VecDeque;

use offramp_abi::debug::{Declarations, TYPES, Type, VARIABLE, Variable};
use rustc_hash::FxHashMap;

use crate::lines;
use crate::link::Unit;

/// The variables on some `lines`, which are numbered afresh by their position, and the types that they need.
pub fn declarations(units: &[Unit], lines: &[u32]) -> Declarations {
    let (starts, mut found) = (lines::before_each(units), Declarations::default());
    let mut tables: FxHashMap<usize, Table> = FxHashMap::default();
    for (position, &line) in (0..).zip(lines) {
        let comment = lines::locate(units, line).and_then(|it| it.ptx.split_once(VARIABLE));
        if let Some(Ok(variable)) = comment.map(|(_, json)| serde_json::from_str::<Variable>(json))
        {
            let unit = starts.partition_point(|&before| before < line) - 1;
            let table = tables.entry(unit).or_insert_with(|| Table::new(&units[unit]));
            let ty = table.copy(variable.ty, &mut found.types);
            found.variables.push((position, Variable { ty, ..variable }));
        }
    }
    found
}

/// One file's types.
struct Table {
    types: Vec<Type>,
    /// Where those that were copied have gone.
    copies: FxHashMap<usize, usize>,
}

impl Table {
    fn new(unit: &Unit) -> Self {
        let json = unit.text.lines().find_map(|line| line.trim_start().strip_prefix(TYPES));
        let types = json.and_then(|it| serde_json::from_str(it).ok()).unwrap_or_default();
        Self { types, copies: FxHashMap::default() }
    }

    /// Adds a type and all that it refers to, and gives its new index.
    fn copy(&mut self, index: usize, to: &mut Vec<Type>) -> usize {
        let (mut pending, mut next) = (VecDeque::new(), to.len());
        let mut number = |old: usize, pending: &mut VecDeque<usize>| {
            *self.copies.entry(old).or_insert_with(|| {
                pending.push_back(old);
                next += 1;
                next - 1
            })
        };
        let copy = number(index, &mut pending);
        while let Some(old) = pending.pop_front() {
            let mut ty = self.types.get(old).cloned().unwrap_or(Type::Void);
            ty.references().into_iter().for_each(|it| *it = number(*it, &mut pending));
            to.push(ty);
        }
        copy
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Program;

    #[test]
    fn a_kernel_takes_only_its_own_types_and_damage_is_passed_over() {
        let text = format!(
            r#".version 8.0
            .target sm_70, debug
            {TYPES}[{{"Reference":9}}, {{"Pointer":2}}, {{"Pointer":1}}, "Void"]
            .entry k() {{
            prefetch.L1 [0]; {VARIABLE}{{"name":"a","ty":2}}
            prefetch.L1 [0]; {VARIABLE}{{"name":
            prefetch.L1 [0]; {VARIABLE}{{"name":"b","ty":0}}
            }}"#
        );
        let (extract, _) = Program::link([("", &*text)]).unwrap().extract(0, false).unwrap();
        let Declarations { variables, types } = extract.declarations;
        assert_eq!(
            Vec::from_iter(variables.iter().map(|(_, it)| (&*it.name, it.ty))),
            [("a", 0), ("b", 2)]
        );
        assert_eq!(types, [Type::Pointer(1), Type::Pointer(0), Type::Reference(3), Type::Void]);
    }
}
