//! How the program's variables reach the function that runs a region, and how it describes them.

use super::device::passed_type;
use super::{Region, quoted};
use crate::index::{Index, Op};
use crate::plan::{Bounds, Footprint, Storage};
use crate::syntax::{Holder, Variable};

/// The call of a region's function.
#[derive(Default)]
pub struct Call {
    pub declarations: Vec<String>,
    pub names: Vec<String>,
    arguments: Vec<String>,
    before: String,
    after: String,
}

impl Call {
    fn pass(&mut self, ty: &str, name: String, argument: String) {
        self.declarations.push(format!("{ty}{name}"));
        self.names.push(name);
        self.arguments.push(argument);
    }

    /// A local variable is passed as a copy, so that it can stay in a register elsewhere.
    fn pass_address(&mut self, variable: &Variable) {
        let Variable { name, text, ty, .. } = variable;
        let mut place = text.clone();
        if variable.holder == Holder::Local {
            place = format!("__offramp_{name}");
            self.before += &format!("{ty} {place} = {text}; ");
            self.after += &format!("{text} = {place}; ");
        }
        self.pass("void *", format!("{name}at"), format!("(void *)&{place}"));
    }

    /// What goes before the original statements. Two closing braces follow them.
    pub fn opening(&self, function: &str) -> String {
        let Self { before, after, .. } = self;
        format!("{{ {before}if ({function}({})) {{ {after}}} else {{ ", self.arguments.join(", "))
    }
}

/// An entry for memory that only the host uses.
fn watched(variable: &Variable, bytes: u32, is_used: &str, is_written: bool) -> String {
    let (name, written) = (quoted(variable.text.as_bytes()), u8::from(is_written));
    format!(
        "{{ {name}, {}at, {bytes}, __offramp_on_host, 0, {is_used} - 1, 0, {written} - 1, 0 }},",
        variable.name
    )
}

impl Region<'_> {
    /// The scalars that are passed by value.
    pub fn scalars(&self) -> impl Iterator<Item = &Variable> {
        let model = self.model;
        let mut names = model.parameters.clone();
        for statement in &model.statements {
            let used = statement.body.iter().flat_map(|it| it.variables(false));
            names.extend(
                used.filter(|it| !statement.bindings.contains_key(it))
                    .map(|it| model.program[it].name.clone()),
            );
        }
        model.program.variables.iter().filter(move |variable| names.contains(&variable.name))
    }

    /// The arrays that the runtime is told of, in order.
    pub fn arrays_in_memory(&self) -> impl Iterator<Item = usize> {
        let storage = self.plan.storage.iter().enumerate();
        storage
            .filter(|(_, it)| matches!(it, Storage::Temporary(_) | Storage::Program(_)))
            .map(|it| it.0)
    }

    /// The ranges of a temporary array's subscripts.
    fn temporary_bounds(&self, index: usize) -> Option<Bounds> {
        let (Storage::Temporary(bounds), array) =
            (&self.plan.storage[index], &self.model.arrays[index])
        else {
            return None;
        };
        let (mut ranges, sizes) =
            (bounds.ranges.clone(), &self.model.program[array.variable].sizes);
        // Kernels use the subscripts as they were written, not those that were recovered.
        if sizes.len() != array.sizes.len() {
            ranges.truncate(array.private_depth?);
            ranges.extend(
                sizes
                    .iter()
                    .flatten()
                    .map(|size| [Index::ZERO, size.clone().with(Op::Sub, Index::ONE)]),
            );
        }
        Some(Bounds { is_inhabited: bounds.is_inhabited.clone(), ranges })
    }

    /// The name and value of each size of a temporary array but the first.
    pub fn temporary_sizes(&self, index: usize) -> Vec<(String, Index)> {
        let Some(bounds) = self.temporary_bounds(index) else { return Vec::new() };
        let name = |position| format!("{}_size{position}", self.model.arrays[index].name);
        bounds
            .lengths()
            .enumerate()
            .skip(1)
            .map(|(position, length)| (name(position), length))
            .collect()
    }

    pub fn call(&self) -> Call {
        let mut call = Call::default();
        for variable in self.scalars() {
            call.pass(
                &format!("{} ", passed_type(variable)),
                variable.name.clone(),
                variable.text.clone(),
            );
            if variable.holder != Holder::Local {
                call.pass_address(variable);
            }
        }
        for (array, storage) in self.model.arrays.iter().zip(&self.plan.storage) {
            let variable = &self.model.program[array.variable];
            match storage {
                Storage::Program(_) if variable.sizes.is_empty() || is_loaded(variable) => {
                    call.pass_address(variable)
                }
                Storage::Program(_) => {
                    call.pass("void *", variable.name.clone(), format!("(void *){}", variable.text))
                }
                _ => {}
            }
        }
        self.model
            .counters
            .iter()
            .for_each(|(counter, _)| call.pass_address(&self.model.program[*counter]));
        call
    }

    /// The initialisers of the runtime's table of arrays.
    pub fn array_entries(&self) -> Vec<String> {
        let (program, mut entries, mut on_host) = (self.model.program, Vec::new(), Vec::new());
        for index in self.arrays_in_memory() {
            let array = &self.model.arrays[index];
            let variable = &program[array.variable];
            let (name, bytes) = (quoted(variable.text.as_bytes()), variable.ty.bytes());
            let Storage::Program(footprint) = &self.plan.storage[index] else {
                let sizes: Vec<_> =
                    self.temporary_sizes(index).iter().map(|it| Index::name(&it.0)).collect();
                let used =
                    self.temporary_bounds(index).map(|it| offsets(&it, &sizes)).unwrap_or_default();
                entries.push(format!(
                    "{{ {name}, 0, {bytes}, __offramp_temporary, {used}, 0, -1, 0 }},"
                ));
                continue;
            };
            let Footprint { used, written, is_read_first, has_gaps, is_uncertain } = &**footprint;
            let is_used = format!("!!{:#}", used.is_inhabited);
            let mut base =
                variable.name.clone() + if variable.sizes.is_empty() { "at" } else { "" };
            if is_loaded(variable) {
                base = format!("{is_used} ? __offramp_load({base}at) : 0");
                on_host.push(watched(variable, 8, &is_used, false));
            }
            let flags = [
                ("read_first", &Index::Constant((*is_read_first).into())),
                ("gaps", has_gaps),
                ("uncertain", is_uncertain),
            ];
            let flags = flags.into_iter().filter(|(_, condition)| **condition != Index::ZERO);
            let flags = flags.map(|(flag, condition)| match condition {
                Index::Constant(_) => format!("__offramp_{flag}"),
                _ => format!("({condition} ? __offramp_{flag} : 0)"),
            });
            let flags =
                flags.reduce(|all, next| format!("{all} | {next}")).unwrap_or_else(|| "0".into());
            let sizes: Vec<_> = array.sizes.iter().skip(1).flatten().cloned().collect();
            let [used, written] = [used, written].map(|bounds| offsets(bounds, &sizes));
            entries.push(format!(
                "{{ {name}, {base}, {bytes}, {flags},\n      {used},\n      {written}, 0 }},"
            ));
        }
        let counters = self.model.counters.iter().map(|(counter, _)| (&program[*counter], true));
        let in_memory = self
            .scalars()
            .map(|it| (it, false))
            .chain(counters)
            .filter(|it| it.0.holder != Holder::Local);
        on_host
            .extend(in_memory.map(|(it, is_written)| watched(it, it.ty.bytes(), "1", is_written)));
        [entries, on_host].concat()
    }
}

/// Whether the pointer to an array is itself in memory.
fn is_loaded(variable: &Variable) -> bool {
    variable.is_pointer && variable.holder != Holder::Local
}

/// The offsets of the first and last element, given all sizes but the first.
fn offsets(bounds: &Bounds, sizes: &[Index]) -> String {
    let [first, last] = [0, 1].map(|end| {
        let mut subscripts = bounds.ranges.iter().map(|range| range[end].to_string());
        let outermost = subscripts.next().unwrap_or_else(|| "0".into());
        subscripts.zip(sizes).fold(outermost, |all, (it, size)| {
            format!("__offramp_offset({all}, {size}, {it}, &overflows)")
        })
    });
    match &bounds.is_inhabited {
        Index::Constant(0) => "0, -1".into(),
        Index::Constant(_) => format!("{first}, {last}"),
        is_inhabited => format!("{is_inhabited} ? {first} : 0, {is_inhabited} ? {last} : -1"),
    }
}
