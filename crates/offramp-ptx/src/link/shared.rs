//! Lays out the shared variables that a kernel can reach.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Entity, Linked, RoutineKind};
use crate::error::quote;
use crate::{Error, limits};

/// Programs cast dynamic shared memory to vector types, whatever type they declared it with.
const DYNAMIC_ALIGNMENT: u32 = 16;

/// The least and the most room after a variable in a spaced layout.
const GAP_BYTES: (u64, u64) = (256, 4096);

/// A kernel's shared variables with room between them, so that an overrun of one misses the next.
#[derive(Debug, Default)]
pub struct SpacedShared {
    /// The name in the PTX and the addresses of each that has a size.
    pub variables: Vec<(Box<str>, Range<u64>)>,
    /// Where dynamic shared memory starts.
    pub dynamic_start: u32,
    /// Whether any variable stands for that.
    pub has_dynamic: bool,
}

pub struct SharedLayout {
    /// The address of each variable, by its index.
    pub offsets: FxHashMap<u32, u32>,
    /// Where dynamic shared memory starts.
    pub bytes: u32,
}

impl SharedLayout {
    /// Moves the variables apart, by steps that leave each as well aligned as it was.
    pub fn spread(&mut self, linked: &Linked) -> SpacedShared {
        let shared = |variable: u32| linked.shared[variable as usize];
        let step =
            self.offsets.keys().map(|&it| shared(it).align.into()).fold(GAP_BYTES.0, u64::max);
        let mut offsets: Vec<_> = self.offsets.iter_mut().collect();
        offsets.sort_by_key(|(variable, offset)| {
            (shared(**variable).size.is_none(), **offset, **variable)
        });
        let (mut spaced, mut shift) = (SpacedShared::default(), 0u32);
        for (&variable, offset) in offsets {
            *offset = offset.saturating_add(shift);
            let Some(size) = shared(variable).size else {
                spaced.has_dynamic = true;
                continue;
            };
            let (name, start) =
                (linked.shared_names[variable as usize].clone(), u64::from(*offset));
            spaced.variables.push((name, start..start + size));
            let gap = size.clamp(GAP_BYTES.0, GAP_BYTES.1).next_multiple_of(step);
            shift = shift.saturating_add(gap as u32);
        }
        self.bytes = self.bytes.saturating_add(shift);
        SpacedShared { dynamic_start: self.bytes, ..spaced }
    }
}

/// Walks the call graph, in which an indirect call leads to every function whose address is taken.
pub struct SharedSearch<'a> {
    linked: &'a Linked,
    /// For each routine, and last for indirect calls, the uses that lead to a shared variable.
    leads: Vec<Vec<Entity>>,
    steps: usize,
}

impl<'a> SharedSearch<'a> {
    pub fn new(linked: &'a Linked) -> Self {
        let indirect = linked.routines.len() as u32;
        let mut leads = vec![Vec::new(); linked.routines.len() + 1];
        let mut callers = vec![Vec::new(); leads.len()];
        for (index, routine) in (0..).zip(&linked.routines) {
            let through_pointer = routine.calls_indirectly.then_some(Entity::Routine(indirect));
            for used in routine.uses.iter().copied().chain(through_pointer) {
                match used {
                    Entity::Routine(callee) => callers[callee as usize].push(index),
                    _ => leads[index as usize].push(used),
                }
            }
        }
        for &callee in &linked.address_taken {
            if linked.routines[callee as usize].kind != RoutineKind::Kernel {
                callers[callee as usize].push(indirect);
            }
        }
        // Most functions lead to no shared variable. Leaving them out keeps each kernel's walk short.
        let mut pending: Vec<_> =
            (0..indirect).filter(|&i| !leads[i as usize].is_empty()).collect();
        while let Some(callee) = pending.pop() {
            for caller in std::mem::take(&mut callers[callee as usize]) {
                leads[caller as usize].push(Entity::Routine(callee));
                pending.push(caller);
            }
        }
        Self { linked, leads, steps: 0 }
    }

    pub fn layout(&mut self, kernel: u32) -> Result<SharedLayout, Error> {
        let fail = |complaint: String| {
            let name = quote(&self.linked.routines[kernel as usize].name);
            Err(self.linked.error_at(kernel, format!("{name} {complaint}")))
        };
        let (mut variables, mut pending) = (Vec::new(), vec![kernel]);
        let mut seen = FxHashSet::from_iter([kernel]);
        while let Some(routine) = pending.pop() {
            let leads = &self.leads[routine as usize];
            self.steps += leads.len();
            if self.steps > limits::SHARED_SEARCH_STEPS {
                let limit = limits::SHARED_SEARCH_STEPS;
                return fail(format!(
                    "and the kernels before it reach shared memory in over {limit} ways"
                ));
            }
            for &lead in leads {
                match lead {
                    Entity::Routine(callee) if seen.insert(callee) => pending.push(callee),
                    Entity::Shared(variable) => variables.push(variable),
                    _ => {}
                }
            }
        }
        variables.sort_unstable();
        variables.dedup();

        let shared = |variable: u32| self.linked.shared[variable as usize];
        let (dynamic, fixed): (Vec<_>, Vec<_>) =
            variables.iter().partition(|&&variable| shared(variable).size.is_none());
        let (mut offsets, mut end) = (FxHashMap::default(), 0u64);
        for variable in fixed {
            let offset = end.next_multiple_of(shared(variable).align.into());
            offsets.insert(variable, offset as u32);
            end = (offset + shared(variable).size.unwrap_or(0)).min(limits::SHARED_BYTES + 1);
        }
        if let Some(align) = dynamic.iter().map(|&variable| shared(variable).align).max() {
            end = end.next_multiple_of(align.max(DYNAMIC_ALIGNMENT).into());
        }
        if end > limits::SHARED_BYTES {
            return fail(format!("has more than {} bytes of shared memory", limits::SHARED_BYTES));
        }
        offsets.extend(dynamic.into_iter().map(|variable| (variable, end as u32)));
        Ok(SharedLayout { offsets, bytes: end as u32 })
    }
}
