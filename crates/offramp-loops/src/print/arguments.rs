//! How the program's variables reach the function that runs a region, and how it describes them.

use super::device::passed_type;
use super::{Region, quoted};
use crate::index::{Index, Op};
use crate::plan::{Bounds, Footprint, Storage};
use crate::syntax::{Holder, Type, Variable};

/// The call of a region's function.
#[derive(Default)]
pub struct Call {
    pub declarations: Vec<String>,
    pub names: Vec<String>,
    arguments: Vec<String>,
    before: String,
    after: String,
}

/// Older C has no `bool`.
pub fn host_type(ty: Type) -> String {
    if ty == Type::Bool { "unsigned char".into() } else { ty.to_string() }
}

impl Call {
    fn pass(&mut self, ty: &str, name: String, argument: String) {
        self.declarations.push(format!("{ty}{name}"));
        self.names.push(name);
        self.arguments.push(argument);
    }

    fn pass_value(&mut self, variable: &Variable) {
        let (Variable { name, code, .. }, ty) = (variable, host_type(variable.ty));
        let value = match variable.holder {
            Holder::Local => code.clone(),
            Holder::Offset => "0".into(),
            _ => format!(
                "({{ {ty} __offramp_value; __builtin_memcpy(&__offramp_value, {code}, sizeof({ty})); __offramp_value; }})"
            ),
        };
        self.pass(&format!("{} ", passed_type(variable)), name.clone(), value);
    }

    /// A local variable is passed as a copy, so that it can stay in a register elsewhere.
    fn pass_address(&mut self, variable: &Variable, is_written: bool) {
        let (Variable { name, code, .. }, ty) = (variable, host_type(variable.ty));
        let (copy, mut address) = (format!("__offramp_{name}"), code.clone());
        if !variable.is_in_memory() {
            let (first, op) =
                if variable.holder == Holder::Offset { ("0", "+=") } else { (&**code, "=") };
            self.before += &format!("{ty} {copy} = {first}; ");
            self.after.extend(is_written.then(|| format!("{code} {op} {copy}; ")));
            address = format!("&{copy}");
        }
        self.pass("void *", format!("{name}at"), address);
    }

    /// What goes before the original statements, and after them.
    pub fn around(&self, function: &str) -> [String; 2] {
        let (Self { before, after, .. }, arguments) = (self, self.arguments.join(", "));
        let otherwise = "const int __offramp_outer = __offramp_use_host();";
        [
            format!(
                "{{ {before}const int __offramp_way = {function}({arguments}); if (__offramp_way > 0) {{ {after}}} else {{ {otherwise} "
            ),
            format!(
                " __offramp_resume(__offramp_outer); if (__offramp_way) __offrampLoopsHostEnd(&{function}_region); }} }}"
            ),
        ]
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

    /// The arrays that kernels use in memory. They come first in the runtime's table.
    pub fn arrays_in_memory(&self) -> impl Iterator<Item = usize> {
        let storage = self.plan.storage.iter().enumerate();
        storage
            .filter(|(_, it)| matches!(it, Storage::Temporary(_) | Storage::Program(_)))
            .map(|it| it.0)
    }

    /// The counters that the host leaves in memory. They come next.
    pub fn counters_in_memory(&self) -> impl Iterator<Item = &Variable> {
        self.model
            .counters
            .iter()
            .map(|(it, _)| &self.model.program[*it])
            .filter(|it| it.is_in_memory())
    }

    /// The ranges of the subscripts of what a run allocates: a temporary array, or a table of rows.
    pub fn allocated_bounds(&self, index: usize) -> Option<Bounds> {
        let (array, sizes) = (&self.model.arrays[index], &self.variable(index).sizes);
        let bounds = match &self.plan.storage[index] {
            Storage::Temporary(bounds) => bounds,
            _ => &self.footprint(index)?.rows.as_ref()?.around,
        };
        let mut ranges = bounds.ranges.clone();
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

    /// The name and value of each of its sizes but the first.
    pub fn allocated_sizes(&self, index: usize) -> Vec<(String, Index)> {
        let Some(bounds) = self.allocated_bounds(index) else { return Vec::new() };
        let name = |position| format!("{}_size{position}", self.model.arrays[index].name);
        bounds
            .lengths()
            .enumerate()
            .skip(1)
            .map(|(position, length)| (name(position), length))
            .collect()
    }

    pub fn is_written(&self, array: usize) -> bool {
        self.model.accesses().any(|it| it.array == array && it.writes)
    }

    pub fn call(&self) -> Call {
        let mut call = Call::default();
        for variable in self.scalars() {
            call.pass_value(variable);
            if variable.is_in_memory() {
                call.pass_address(variable, false);
            }
        }
        for index in self.arrays_in_memory().filter(|&it| self.footprint(it).is_some()) {
            let variable = self.variable(index);
            if variable.sizes.is_empty() || is_loaded(variable) {
                call.pass_address(variable, self.is_written(index));
            } else {
                call.pass("void *", variable.name.clone(), format!("(void *)({})", variable.code));
            }
        }
        self.model
            .counters
            .iter()
            .for_each(|(counter, _)| call.pass_address(&self.model.program[*counter], true));
        call
    }

    /// The address that an array's first subscripts count from.
    pub fn base(&self, array: usize, footprint: &Footprint) -> String {
        let variable = self.variable(array);
        match &variable.name {
            name if is_loaded(variable) => {
                format!("({} ? __offramp_load({name}at, 0) : 0)", footprint.is_used)
            }
            name if variable.sizes.is_empty() => format!("{name}at"),
            name => name.clone(),
        }
    }

    /// The flags that let the members of one structure overlap. `None` stands for its pointers.
    fn member_flags(&self, record: Option<usize>, ty: Option<Type>) -> Option<String> {
        let variables = (0..self.model.arrays.len()).map(|it| self.variable(it));
        let mut records =
            variables.flat_map(|it| it.links.iter().map(|it| it.record).chain([it.record]));
        let number = records.position(|it| it.is_some() && it == record)? + 1;
        let kind = match ty {
            None => 0,
            Some(Type::Integer { bits, signed }) => bits + u32::from(signed),
            Some(ty) => ty.bytes() / 4 + 1,
        };
        Some(format!("__offramp_member({number}, {kind})"))
    }

    /// The initialisers of the runtime's table of arrays.
    pub fn array_entries(&self) -> Vec<String> {
        let (mut entries, mut on_host) = (Vec::new(), Vec::new());
        for index in self.arrays_in_memory() {
            let variable = self.variable(index);
            let (name, bytes) = (quoted(variable.text.as_bytes()), variable.ty.bytes());
            let sizes: Vec<_> =
                self.allocated_sizes(index).iter().map(|it| Index::name(&it.0)).collect();
            let allocated =
                self.allocated_bounds(index).map(|it| offsets(&it, &sizes)).unwrap_or_default();
            let Some(footprint) = self.footprint(index) else {
                entries.push(format!(
                    "{{ {name}, 0, {bytes}, __offramp_temporary, {allocated}, 0, -1, 0 }},"
                ));
                continue;
            };
            if is_loaded(variable) {
                on_host.push(watched(variable, 8, &format!("!!{:#}", footprint.is_used), false));
            }
            let (base, flags) = (self.base(index, footprint), self.flags(index, footprint));
            let sizes: Vec<_> =
                self.model.arrays[index].sizes.iter().skip(1).flatten().cloned().collect();
            let [used, written] =
                [&footprint.used, &footprint.written].map(|bounds| offsets(bounds, &sizes));
            let Some(rows) = &footprint.rows else {
                entries.push(format!(
                    "{{ {name}, {base}, {bytes}, {flags},\n      {used},\n      {written}, 0 }},"
                ));
                continue;
            };
            let written = i32::from(rows.is_written) - 1;
            entries.push(format!(
                "{{ {name}, 0, {bytes}, {flags},\n      {allocated}, 0, {written}, 0 }},"
            ));
            let member = self.member_flags(variable.links[0].record, None).unwrap_or("0".into());
            on_host.push(format!(
                "{{ {name}, {base}, 8, __offramp_on_host | {member}, {used}, 0, -1, 0 }},"
            ));
        }
        entries.extend(self.counters_in_memory().map(|it| watched(it, it.ty.bytes(), "1", true)));
        entries.extend(self.speculation_entries());
        let in_memory = self.scalars().filter(|it| it.is_in_memory());
        entries.extend(in_memory.map(|it| watched(it, it.ty.bytes(), "1", false)).chain(on_host));
        entries
    }

    fn flags(&self, array: usize, footprint: &Footprint) -> String {
        let constant = |holds: bool| Index::Constant(holds.into());
        let flags = [
            ("read_first", &constant(footprint.is_read_first)),
            ("gaps", &footprint.has_gaps),
            ("uncertain", &footprint.is_uncertain),
            ("rows", &constant(footprint.rows.is_some())),
            ("guarded", &constant(footprint.is_guarded)),
        ];
        let flags = flags.into_iter().filter(|(_, condition)| **condition != Index::ZERO);
        let flags = flags.map(|(flag, condition)| match condition {
            Index::Constant(_) => format!("__offramp_{flag}"),
            _ => format!("({condition} ? __offramp_{flag} : 0)"),
        });
        let variable = self.variable(array);
        let member = self.member_flags(variable.record, Some(variable.ty));
        flags.chain(member).chain(["keep".into()]).collect::<Vec<_>>().join(" | ")
    }
}

/// Whether the pointer to an array is itself in memory.
fn is_loaded(variable: &Variable) -> bool {
    variable.is_pointer && variable.is_in_memory()
}

/// The offsets of the first and last element, given all sizes but the first.
pub fn offsets(bounds: &Bounds, sizes: &[Index]) -> String {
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
