//! Finds the parameters and variables from which each address is computed.

use cranelift_entity::SecondaryMap;
use offramp_abi::check::{Root, Roots};

use super::Facts;
use crate::{Binary, Inst, Op, Space, Type, Value};

/// What may be a pointer among the terms of each `i64`. An index has no root.
pub struct Provenance(SecondaryMap<Value, Option<Roots>>);

const NO_ROOT: Option<Roots> = Some([None; _]);

impl Provenance {
    pub fn new(facts: &Facts<'_>) -> Self {
        let (function, mut this) = (facts.function, Self(SecondaryMap::with_default(NO_ROOT)));
        function.blocks[crate::Function::ENTRY].params.iter().for_each(|&it| this.0[it] = None);
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for data in facts.structure.blocks().map(|block| &function.blocks[block]) {
                for inst in &data.insts {
                    for (index, &result) in (0..).zip(&inst.results) {
                        if function.values[result] == Type::I64 {
                            has_grown |= this.add(result, this.of_result(facts, inst, index));
                        }
                    }
                }
                for edge in data.terminator.edges() {
                    for (&arg, &param) in edge.args.iter().zip(&function.blocks[edge.target].params)
                    {
                        has_grown |= this.add(param, this.0[arg]);
                    }
                }
            }
        }
        this
    }

    /// `None` if the value may be a pointer from elsewhere.
    pub fn of(&self, value: Value) -> Option<Roots> {
        self.0[value]
    }

    fn add(&mut self, value: Value, roots: Option<Roots>) -> bool {
        let all = union(self.0[value], roots);
        std::mem::replace(&mut self.0[value], all) != all
    }

    fn of_result(&self, facts: &Facts<'_>, inst: &Inst, index: u32) -> Option<Roots> {
        let only = |root| Some(std::array::from_fn(|at| (at == 0).then_some(root)));
        let constant = |at: usize| facts.definitions.constant(inst.args[at]);
        match inst.op {
            Op::VariableAddress(variable) => only(Root::Variable(variable)),
            Op::Load(access) if access.space == Space::Param => {
                only(Root::Parameter(u32::try_from(constant(0)?).ok()?.checked_add(8 * index)?))
            }
            // That is how a pointer is put together from its halves.
            Op::Binary(Binary::Shl) if constant(1) == Some(32) => None,
            Op::Binary(Binary::Shl | Binary::Mul) => NO_ROOT,
            Op::Convert(crate::Convert::Bitcast) | Op::Special(crate::Special::GridWorkspace) => {
                None
            }
            op if op.is_pure() => {
                let terms = inst.args.iter().filter(|&&it| facts.function.values[it] == Type::I64);
                terms.map(|&it| self.0[it]).fold(NO_ROOT, union)
            }
            _ => None,
        }
    }
}

fn union(first: Option<Roots>, second: Option<Roots>) -> Option<Roots> {
    let mut all = first?;
    for root in second?.into_iter().flatten() {
        *all.iter_mut().find(|it| it.is_none_or(|other| other == root))? = Some(root);
    }
    Some(all)
}
