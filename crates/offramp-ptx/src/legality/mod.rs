//! Refuses PTX that NVIDIA's assembler or driver would, though the translator could run it.
//!
//! Linking notes what the checks need while it parses, so that they read no text again.

mod grammar;
mod isa;
mod memory;

use isa::{Needs, Status};
pub use memory::{MemoryLimits, check_linked_memory, check_memory};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::{Fault, quote};
use crate::link::{Linked, reachable};
use crate::syntax::{Function, Header, Instruction, Position};
use crate::{Error, names};

/// How many opcodes' statuses are remembered. Compilers write far fewer.
const REMEMBERED: usize = 1 << 12;

/// What the checks need to know of one file.
#[derive(Debug, Default)]
pub struct Survey {
    pub header: Header,
    uses: Vec<Use>,
}

/// The first opcode or special register with some status in a function.
#[derive(Debug)]
struct Use {
    function: Position,
    line: u32,
    text: Box<str>,
    status: Status,
}

/// Makes a [`Survey`] as a file is parsed.
#[derive(Default)]
pub struct Surveyor<'a> {
    statuses: FxHashMap<&'a str, Status>,
    /// Of the function that is being parsed.
    pending: Vec<(u32, &'a str, Status)>,
    uses: Vec<Use>,
}

impl<'a> Surveyor<'a> {
    pub fn instruction(&mut self, &Instruction { line, opcode, .. }: &Instruction<'a>) {
        let status = self.statuses.get(opcode).copied().unwrap_or_else(|| {
            let status = isa::of_opcode(opcode);
            if self.statuses.len() < REMEMBERED {
                self.statuses.insert(opcode, status);
            }
            status
        });
        if status != Status::Allowed(Needs::default()) {
            self.note(line, opcode, status);
        }
    }

    fn note(&mut self, line: u32, text: &'a str, status: Status) {
        // What a load lets pass must not stand for what it refuses.
        let is_excused = isa::is_written_for_any_target;
        let is_same = |&(_, other, its): &(u32, &str, Status)| {
            its == status && is_excused(other) == is_excused(text)
        };
        if !self.pending.iter().any(is_same) {
            self.pending.push((line, text, status));
        }
    }

    /// Follows the function's instructions.
    pub fn function(&mut self, function: &Function<'a>) {
        for free in function.body.iter().flat_map(|body| &body.free_names) {
            if let Some(needs) = isa::of_register(free.name) {
                self.note(function.start.line, free.name, Status::Allowed(needs));
            }
        }
        self.uses.extend(self.pending.drain(..).map(|(line, text, status)| Use {
            function: function.start,
            line,
            text: text.into(),
            status,
        }));
    }

    pub fn finish(self, header: Header) -> Survey {
        Survey { header, uses: self.uses }
    }
}

impl Use {
    /// Why a file with this target and version cannot have it.
    fn objection(&self, has: Needs) -> Option<String> {
        let reason = match self.status {
            Status::Unknown => isa::why_unknown(&self.text)?,
            Status::Allowed(needs) if needs.version > has.version => {
                let (needed, own) = (dotted(needs.version), dotted(has.version));
                format!("needs PTX ISA {needed}, but the `.version` is {own}")
            }
            Status::Allowed(needs) if needs.target > has.target => {
                format!("needs sm_{} or later, but the target is sm_{}", needs.target, has.target)
            }
            Status::Unsynchronised
                if has.target >= isa::UNSYNCHRONISED_END.target
                    && has.version >= isa::UNSYNCHRONISED_END.version =>
            {
                "needs `.sync` on sm_70 and later".into()
            }
            _ => return None,
        };
        Some(format!("{} {reason}", quote(&self.text)))
    }
}

fn dotted(number: u32) -> String {
    format!("{}.{}", number / 10, number % 10)
}

pub fn check_version(linked: &Linked) -> Result<(), Error> {
    for (unit, Survey { header, .. }) in linked.units.iter().zip(&linked.surveys) {
        if header.version > isa::NEWEST_VERSION {
            let newest = dotted(isa::NEWEST_VERSION);
            let message = format!("the `.version` is later than {newest}, the newest supported");
            return Err(Fault::new(header.line, message).in_unit(&unit.name));
        }
    }
    Ok(())
}

pub fn check_targets(linked: &Linked, capability: u32) -> Result<(), Error> {
    for (unit, Survey { header, .. }) in linked.units.iter().zip(&linked.surveys) {
        let Some((target, suffix)) = header.target else { continue };
        let fits = match suffix {
            Some('a') => target == capability,
            Some('f') => target <= capability && target / 10 == capability / 10,
            _ => target <= capability,
        };
        if !fits {
            let (suffix, own) = (String::from_iter(suffix), dotted(capability));
            let message = format!(
                "the target is sm_{target}{suffix}, but the device has compute capability {own}"
            );
            return Err(Fault::new(header.line, message).in_unit(&unit.name));
        }
    }
    Ok(())
}

pub fn check_as_driver(linked: &Linked) -> Result<(), Error> {
    let mut limits = MemoryLimits::CUDA;
    for (index, (unit, Survey { header, uses })) in
        linked.units.iter().zip(&linked.surveys).enumerate()
    {
        let fail = |line, message: String| Err(Fault::new(line, message).in_unit(&unit.name));
        let Some((target, suffix)) = header.target else {
            return fail(header.line, "there is no `.target`, such as `.target sm_70`".into());
        };
        let (version, least) = (header.version, isa::version_for(target));
        if version < least {
            return fail(header.line, format!("sm_{target} needs PTX ISA {}", dotted(least)));
        }
        for used in uses.iter().filter(|used| !isa::is_written_for_any_target(&used.text)) {
            if let Some(objection) = used.objection(Needs { target, version }) {
                return fail(used.line, objection);
            }
        }
        let mut kernels = linked.kernels.iter().filter(|kernel| kernel.unit == index);
        if version < 81
            && let Some(kernel) = kernels.find(|kernel| kernel.has_large_parameters())
        {
            let (name, bytes) = (quote(&kernel.name), kernel.parameter_bytes);
            return fail(
                header.line,
                format!("the {bytes} bytes of {name}'s parameters need PTX ISA 8.1"),
            );
        }
        // Such a target allows all that its device has, which a launch checks.
        if suffix.is_some() {
            limits.shared = u32::MAX;
        }
    }
    check_memory(linked, limits)
}

pub fn check_as_compiler(linked: &Linked, target: u32, is_whole: bool) -> Result<(), Error> {
    let reached: FxHashSet<_> = reachable(linked);
    let routines = (0..).zip(&linked.routines).filter(|(it, _)| !is_whole || reached.contains(it));
    let kept: FxHashMap<_, _> =
        routines.map(|(_, routine)| ((routine.unit, routine.start.offset), routine)).collect();
    for (index, (unit, survey)) in linked.units.iter().zip(&linked.surveys).enumerate() {
        // The source may be meant for a target before sm_70, and for any version.
        for used in survey.uses.iter().filter(|used| used.status != Status::Unsynchronised) {
            if let Some(routine) = kept.get(&(index, used.function.offset))
                && let Some(objection) = used.objection(Needs { target, version: u32::MAX })
            {
                let message = format!("in {}: {objection}", quote(&names::readable(&routine.name)));
                return Err(Fault::new(used.line, message).in_unit(&unit.name));
            }
        }
    }
    Ok(())
}
