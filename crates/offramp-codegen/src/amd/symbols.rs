//! What a code object exports.

use offramp_ptx::{Program, Variable};
use rustc_hash::FxHashSet;

use crate::llvm::{Module, Piece, Val};
use crate::lower::amd::GLOBAL;

const POINTER_BYTES: u8 = 8;

/// Code reaches a variable by a 32-bit offset from itself.
const MAX_VARIABLE_BYTES: u64 = 2000 << 20;

/// The symbols of the kernels and of the variables. Where files have private things of one name,
/// the first keeps it.
pub fn names(program: &Program) -> (Vec<String>, Vec<String>) {
    let mut taken = FxHashSet::default();
    let mut unique = |name: &String| {
        let symbol =
            if taken.contains(name) { format!("{name}.{}", taken.len()) } else { name.clone() };
        taken.insert(symbol.clone());
        symbol
    };
    let kernels = program.kernels().iter().map(|kernel| unique(&kernel.name)).collect();
    (kernels, program.variables().iter().map(|variable| unique(&variable.name)).collect())
}

pub fn define_variables(
    llvm: &Module,
    program: &Program,
    names: &[String],
) -> Result<Vec<Val>, String> {
    let all = program.variables();
    let held = all.iter().filter(|variable| !variable.managed);
    if held.map(|it| it.size + u64::from(it.align)).fold(0, u64::saturating_add)
        > MAX_VARIABLE_BYTES
    {
        return Err(format!("an AMD GPU's variables may have {MAX_VARIABLE_BYTES} bytes in all"));
    }
    let mut definitions = Vec::new();
    for (variable, name) in all.iter().zip(names) {
        definitions.push(match variable.managed {
            true => (&**name, POINTER_BYTES.into(), vec![Piece::Zeros(POINTER_BYTES.into())]),
            false => (&**name, variable.align, contents(variable, all)?),
        });
    }
    Ok(llvm.globals(GLOBAL, &definitions))
}

fn contents<'a>(variable: &'a Variable, all: &[Variable]) -> Result<Vec<Piece<'a>>, String> {
    let mut relocations = variable.relocations.clone();
    relocations.sort_unstable_by_key(|relocation| relocation.offset);
    let (mut pieces, mut end) = (Vec::new(), 0);
    for relocation in relocations {
        let (target, offset) = (relocation.variable as usize, relocation.offset as usize);
        if all[target].managed || relocation.end_byte - relocation.first_byte != POINTER_BYTES {
            return Err(format!(
                "`{}` cannot start with the address of `{}` on an AMD GPU, whose loader writes \
                 only whole addresses of variables that are not managed",
                variable.name, all[target].name
            ));
        }
        pieces.push(Piece::Bytes(&variable.bytes[end..offset]));
        pieces.push(Piece::Address(target, relocation.addend));
        end = offset + usize::from(POINTER_BYTES);
    }
    // An empty variable still needs an address of its own.
    let zeros = variable.size.max(1) - variable.bytes.len() as u64;
    pieces.extend([Piece::Bytes(&variable.bytes[end..]), Piece::Zeros(zeros)]);
    Ok(pieces)
}
