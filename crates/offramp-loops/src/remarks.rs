//! What `--explain` says of each loop.

use std::collections::BTreeMap;

use crate::plan::Role;
use crate::print::Region;
use crate::refusal::{Refusal, remedy};
use crate::rewrite::Deferred;
use crate::syntax::Position;

/// For each loop's offset.
#[derive(Default)]
pub struct Remarks(BTreeMap<usize, String>);

impl Remarks {
    pub fn refused(&mut self, at: &Position, refusal: &Refusal) {
        self.0.insert(at.offset, format!("{at}: not offloaded: {}", refusal.explained(at)));
    }

    pub fn offloaded(&mut self, at: &Position, region: &Region<'_>, deferred: &Deferred) {
        let mut text = format!("{at}: offloaded: {}", describe(region, at));
        let sums = deferred.sums.iter().filter(|it| it.1 == at.offset);
        let sums: Vec<_> =
            sums.map(|it| format!("`{}`", region.model.program[it.0].text)).collect();
        if !sums.is_empty() {
            text +=
                &format!(", and one thread adds up {}; {}", sums.join(" and "), remedy::REORDER);
        }
        self.0.insert(at.offset, text);
    }

    pub fn into_lines(self) -> Vec<String> {
        self.0.into_values().collect()
    }
}

fn describe(region: &Region<'_>, at: &Position) -> String {
    if let Some(refusal) = region.model.opaque_loops.get(&at.offset) {
        return format!("each thread runs it as written, since {}", refusal.cause(at));
    }
    let Some(&(role, number)) = region.plan.roles.get(&at.offset) else {
        return "it has no effect".into();
    };
    let kernel = region.kernel_name(number);
    match role {
        Role::Host => format!("the host runs it, and launches {kernel}"),
        Role::Axis(axis) => format!("it is dimension {axis} of the threads of {kernel}"),
        Role::Skewed => format!("it is skewed, and spread over the threads of {kernel}"),
        Role::Thread => format!("each thread of {kernel} runs it"),
    }
}
