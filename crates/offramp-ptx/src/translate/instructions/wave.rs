//! offramp's own instructions, for all 64 lanes of a wavefront. `docs/ptx.md` lists them.

use offramp_abi::kernel::WarpSize;
use offramp_ir::{Collective, Op, Special, Type};

use crate::syntax::DataType as T;
use crate::translate::step::Step;
use crate::translate::{Translated, invalid};

pub fn wave(step: &Step<'_, '_>) -> Translated {
    let b = step.b;
    if step.frame.context.kernel.warp != WarpSize::Wide {
        return invalid("the kernel was not built for wavefronts of 64 lanes");
    }
    let members = |index| step.read(index, T::B64);
    let mask_of = |op, value| Ok(b.emit(Op::Collective(op), &[members(2)?, value], Type::I64));
    let result = match step.mode(&["lane", "active", "sync", "shuffle", "ballot", "match"])? {
        "lane" => b.special(Special::Lane),
        "active" => b.emit(Op::ActiveMask, &[], Type::I64),
        "sync" => return members(0).map(|it| b.effect(Op::Collective(Collective::Sync), &[it])),
        "shuffle" => {
            let args = [members(3)?, step.read(1, T::B32)?, step.read(2, T::B32)? & 63];
            let value = b.emit(Op::Collective(Collective::Shuffle), &args, Type::I32);
            // The first test lets a whole wavefront skip the second.
            let takes_part =
                args[0].equals(-1) | ((args[0] >> args[2].to(Type::I64)) & 1).differs(0);
            takes_part.select(value, 0)
        }
        "ballot" => mask_of(Collective::Ballot, step.read(1, T::B32)?.differs(0))?,
        _ => mask_of(Collective::Match, step.read(1, step.ty(&[T::B32, T::B64])?)?)?,
    };
    step.write(result)
}
