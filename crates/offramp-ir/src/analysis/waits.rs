//! The operations at which a thread waits for others.

use offramp_abi::kernel::Wait;

use crate::{Collective, Op};

/// How an operation waits for other threads. Its arguments are the wait's operands.
pub fn wait_of(op: Op) -> Option<Wait> {
    Some(match op {
        Op::Yield => Wait::Yield,
        Op::Barrier => Wait::Barrier,
        Op::Arrive => Wait::Arrive,
        Op::Collective(Collective::Sync) => Wait::Sync,
        Op::Collective(Collective::Shuffle) => Wait::Shuffle,
        Op::Collective(Collective::Ballot) => Wait::Ballot,
        Op::Collective(Collective::Match) => Wait::Match,
        Op::Collective(Collective::ReduceAdd) => Wait::ReduceAdd,
        Op::Collective(Collective::ReduceMin) => Wait::ReduceMin,
        Op::Collective(Collective::ReduceOr) => Wait::ReduceOr,
        Op::Collective(Collective::ReduceXor) => Wait::ReduceXor,
        _ => return None,
    })
}
