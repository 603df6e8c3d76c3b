//! Takes a kernel out of its module, for the compiler and the cache.

use offramp_abi::compile::{Extract, Numbering};
use offramp_ir::Op;

use crate::{Error, Program};

impl Program {
    /// Translates a kernel, as the checker needs it if it is `checked`.
    ///
    /// # Panics
    /// If `kernel` is no index into [`kernels`](Self::kernels).
    pub fn extract(&self, kernel: usize, checked: bool) -> Result<(Extract, Numbering), Error> {
        let mut module =
            if checked { self.translate_spaced(kernel) } else { self.translate(kernel) }?;
        let blocks = module.functions.values_mut().flat_map(|it| it.blocks.values_mut());
        let mut insts = Vec::from_iter(blocks.flat_map(|block| &mut block.insts));
        let lines = distinct(insts.iter().map(|inst| inst.line).chain([0]));
        let variables = distinct(insts.iter().filter_map(|inst| match inst.op {
            Op::VariableAddress(variable) => Some(variable),
            _ => None,
        }));
        let rank = |all: &[u32], number| all.partition_point(|&other| other < number) as u32;
        for inst in &mut insts {
            inst.line = rank(&lines, inst.line);
            if let Op::VariableAddress(variable) = &mut inst.op {
                *variable = rank(&variables, *variable);
            }
        }

        let places = || lines.iter().map(|&line| self.locate(line));
        let ptx = places().map(|place| place.map_or("", |place| place.ptx).into());
        let sources = places().map(|place| place?.source.map(|(file, line)| (file.into(), line)));
        let is_for_debugger = self.is_for_debugger();
        let extract = Extract {
            name: self.kernels()[kernel].name.clone(),
            ir: module.to_string(),
            alignments: variables.iter().map(|&it| self.variables()[it as usize].align).collect(),
            shared_bytes: self.kernels()[kernel].shared_bytes,
            ptx: if checked { ptx.collect() } else { Vec::new() },
            sources: is_for_debugger.then(|| sources.collect()),
            declarations: if is_for_debugger {
                self.declarations(&lines)
            } else {
                Default::default()
            },
        };
        Ok((extract, Numbering { lines, variables }))
    }
}

fn distinct(numbers: impl Iterator<Item = u32>) -> Vec<u32> {
    Vec::from_iter(std::collections::BTreeSet::from_iter(numbers))
}

#[cfg(test)]
mod tests {
    use crate::Program;

    #[test]
    fn the_rest_of_the_module_changes_only_the_numbering() {
        let extract = |before: &str, value: u32, checked| {
            let text = format!(
                ".version 8.0\n{before}\n.global .u32 own;\n.entry k() {{\nst.global.u32 [own], {value};\n}}"
            );
            let program = Program::link([("a.ptx", text.as_str())]).unwrap();
            program.extract(program.kernel_named("k").unwrap(), checked).unwrap()
        };
        let other = ".global .u64 other;\n.shared .u32 s;\n.entry j() { st.shared.u32 [s], 1; }";
        for checked in [false, true] {
            let (alone, beside) = (extract("", 1, checked), extract(other, 1, checked));
            assert_eq!(alone.0, beside.0);
            assert_eq!([alone.1.variables, beside.1.variables], [[0], [1]]);
            assert!(alone.1.lines.contains(&5) && beside.1.lines.contains(&7));
            assert_ne!(alone.0, extract("", 2, checked).0);
        }
    }
}
