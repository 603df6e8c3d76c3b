//! The kernels.

use std::collections::BTreeMap;

use super::statements::{Printer, Use};
use super::{Region, Text, flat, flat_within, identifiers, reductions};
use crate::index::{Index, Op};
use crate::model::Statement;
use crate::plan::{KernelPlan, Storage, WARP};
use crate::syntax::{ExprKind, Place, Reduction, Type, Variable};

/// A kernel's parameter, and where the host keeps its value.
pub struct Parameter {
    pub declaration: String,
    pub address: String,
}

/// Integers are passed as `long`, which is what subscripts and bounds are computed in.
pub fn passed_type(variable: &Variable) -> Type {
    if variable.ty.range().is_some() { Type::LONG } else { variable.ty }
}

/// Visits the warp's part of its row. Whole steps have a copy of their own, which needs no mask.
fn walk(kernel: &KernelPlan, is_idempotent: bool, out: &mut Text) {
    let [[first, last]] = &kernel.row.ranges[..] else { return out.line("point(0);") };
    let part = match kernel.axes.len() {
        1 => format!("(blockIdx.x * {}l + threadIdx.y)", kernel.tile.warps),
        _ => "blockIdx.x".into(),
    };
    out.line(format!(
        "long x = {} + {part} * walk;",
        first.clone().with(Op::Add, Index::name("x0"))
    ));
    out.line(format!("const long last = __offramp_min(x + walk - 1, {last});"));
    out.line(format!("const long last_whole = last - {};", WARP - 1));
    if is_idempotent && kernel.tile.longest_walk > WARP {
        out.line("// The last step overlaps the one before, which does no harm.");
        out.line(format!("if (x <= last_whole) for (; x <= last; x += {WARP}) point(__offramp_min(x, last_whole) + threadIdx.x);"));
    } else {
        out.line(format!("for (; x <= last_whole; x += {WARP}) point(x + threadIdx.x);"));
    }
    out.line("if (x <= last && threadIdx.x <= (unsigned)(last - x)) point(x + threadIdx.x);");
}

impl Region<'_> {
    /// Prints a kernel, and returns those of its parameters that follow the runtime's own.
    pub fn kernel(&self, number: usize, out: &mut Text) -> Vec<Parameter> {
        let kernel = &self.plan.kernels[number];
        let mut point = Text { text: String::new(), depth: 2, unrolls: true };
        point.code(&kernel.code, &mut |out, statement, point| {
            self.statement(&self.model.statements[statement], point, out);
        });
        let mut body = Text { text: String::new(), depth: 1, unrolls: false };
        let may_be_abandoned = self.model.may_be_abandoned();
        let is_abandoned = if may_be_abandoned { " || __ldg(verdict)" } else { "" };
        body.line(format!(
            "if (walk == 0 || !{:#}{is_abandoned}) return;",
            kernel.row.is_inhabited
        ));
        if may_be_abandoned {
            body.line("int reason = 0;");
            body.line("bool has_reached = false;");
            body.line("const void *at;");
        }
        let reduced = self.reduced(kernel);
        reduced.iter().for_each(|(&array, &kind)| {
            body.line(reductions::declaration(self.variable(array), kind))
        });
        body.line("const auto point = [&](long x) __attribute__((always_inline)) {");
        let used = identifiers(&point.text);
        for (array, storage) in self.model.arrays.iter().zip(&self.plan.storage) {
            if matches!(storage, Storage::Register) && used.contains(array.name.as_str()) {
                let variable = &self.model.program[array.variable];
                let sizes: String =
                    variable.sizes.iter().flatten().map(|size| format!("[{size}]")).collect();
                body.line(format!("{} {}{sizes};", variable.ty, array.name));
            }
        }
        body.text += &point.text;
        body.line("};");
        walk(kernel, kernel.is_idempotent(self.model, &self.plan.storage), &mut body);
        for (array, kind) in reduced {
            let total = self.element(array, &[], Vec::new(), Use::Write);
            body.line(reductions::conclusion(
                self.variable(array),
                kind,
                &total,
                !kernel.axes.is_empty(),
            ));
        }
        if may_be_abandoned {
            body.line(
                "if (has_reached || reason) *verdict = has_reached ? __offramp_overlaps : reason;",
            );
        }
        let parameters = self.parameters(kernel, &body.text);

        let (threads, name) = (kernel.block().iter().product::<u32>(), self.kernel_name(number));
        let own = ["long walk, long x0, long y0, long z0"].into_iter();
        let list: Vec<_> = own.chain(parameters.iter().map(|it| it.declaration.as_str())).collect();
        out.line(format!("extern \"C\" __global__ void __launch_bounds__({threads}) {name}("));
        out.line(format!("    {}) {{", list.join(",\n    ")));
        let rows = [
            format!("y = y0 + blockIdx.y * {}l + threadIdx.y", kernel.tile.warps),
            "z = z0 + blockIdx.z".into(),
        ];
        rows.iter()
            .take(kernel.axes.len().saturating_sub(1))
            .for_each(|it| out.line(format!("const long {it};")));
        out.text += &body.text;
        out.line("}");
        out.line("");
        parameters
    }

    /// The scalars that a kernel adds terms to, as arrays.
    fn reduced(&self, kernel: &KernelPlan) -> BTreeMap<usize, Reduction> {
        let mut all = BTreeMap::new();
        for statement in kernel.times.keys().map(|&it| &self.model.statements[it]) {
            statement.body.iter().for_each(|body| {
                body.walk_expressions(&mut |it| {
                    if let ExprKind::Reduce(variable, kind, _) = &it.kind {
                        all.insert(statement.bindings[variable], *kind);
                    }
                });
            });
        }
        all
    }

    fn parameters(&self, kernel: &KernelPlan, body: &str) -> Vec<Parameter> {
        let used = identifiers(body);
        let scalars = self.scalars().map(|it| (passed_type(it).to_string(), it.name.clone()));
        let computed = self.model.products.iter().map(|(name, _)| name.clone());
        let sizes = (0..self.model.arrays.len()).flat_map(|array| self.allocated_sizes(array));
        let longs =
            kernel.counters().into_iter().chain(computed).chain(sizes.map(|(name, _)| name));
        let values = longs.map(|name| ("long".into(), name)).chain(scalars);
        let mut all: Vec<_> = values
            .filter(|(_, name)| used.contains(name.as_str()))
            .map(|(ty, name)| Parameter {
                declaration: format!("{ty} {name}"),
                address: format!("&{name}"),
            })
            .collect();
        for (slot, index) in self.arrays_in_memory().enumerate() {
            let array = &self.model.arrays[index];
            let mut accesses =
                kernel.times.keys().flat_map(|&it| &self.model.statements[it].accesses);
            let constant =
                if accesses.any(|it| it.array == index && it.writes) { "" } else { "const " };
            let Variable { ty, links, .. } = self.variable(index);
            let ty = match self.footprint(index) {
                Some(footprint) if footprint.rows.is_some() => format!("{constant}{ty} *const"),
                _ if !links.is_empty() => "const long".into(),
                _ => format!("{constant}{ty}"),
            };
            all.extend(used.contains(array.name.as_str()).then(|| Parameter {
                declaration: format!("{ty} *__restrict__ {}", array.name),
                address: format!("&arrays[{slot}].device"),
            }));
        }
        let speculation = self.speculation_parameters().into_iter();
        all.extend(speculation.filter(|(name, _)| used.contains(name.as_str())).map(|it| it.1));
        all
    }

    fn statement(&self, statement: &Statement, point: &[Index], out: &mut Text) {
        let (program, counters) = (self.model.program, statement.counter_names());
        out.line(format!("// line {}", statement.at.line));
        out.constants(&counters, point);
        let element = &|place: &Place, subscripts, usage| {
            let variable = &program[place.variable];
            match statement.bindings.get(&place.variable) {
                Some(&array) => self.element(array, &counters, subscripts, usage),
                None if passed_type(variable) == variable.ty => variable.name.clone(),
                None => format!("({}){}", variable.ty, variable.name),
            }
        };
        let guard = &|variable, ends: [&str; 2]| {
            self.guard_range(*statement.bindings.get(&variable)?, ends)
        };
        let printer = Printer { program, element, guard, guarded: Vec::new() };
        statement.body.iter().for_each(|it| printer.statement(it, out));
        for last in &statement.last_writes {
            let subscripts: Vec<_> = last.subscripts.iter().map(Index::to_string).collect();
            let [to, from] = [(last.original, Use::Write), (last.private, Use::Read)]
                .map(|(array, usage)| self.element(array, &counters, subscripts.clone(), usage));
            out.line(format!("if ({}) {to} = {from};", last.condition));
        }
    }

    fn element(
        &self,
        index: usize,
        counters: &[String],
        subscripts: Vec<String>,
        usage: Use,
    ) -> String {
        let (array, variable) = (&self.model.arrays[index], self.variable(index));
        let (name, depth) = (&array.name, variable.row_depth());
        let sizes = self.allocated_sizes(index).into_iter().map(|it| it.0);
        let footprint = match &self.plan.storage[index] {
            Storage::Program(footprint) => footprint,
            Storage::Temporary(_) => {
                let outer = &counters[..array.private_depth.unwrap_or(0)];
                return format!("{name}[{}]", flat(&[outer, &subscripts].concat(), sizes));
            }
            _ => return subscripts.iter().fold(name.clone(), |all, it| format!("{all}[{it}]")),
        };
        let mut row = name.clone();
        if footprint.rows.is_some() {
            row = format!("{name}[{}]", flat(&subscripts[..depth], sizes));
        } else {
            let mut start = 0;
            for link in &variable.links {
                let pointer =
                    format!("{row}[{}]", flat_within(variable, &subscripts, start..link.depth));
                let ty = if link.depth == depth { variable.ty } else { Type::LONG };
                row = format!(
                    "((const {ty} *)({} + window))",
                    self.guarded(index, pointer, link.record, None)
                );
                start = link.depth;
            }
        }
        let offset = flat_within(variable, &subscripts, depth..subscripts.len());
        let element = format!("{row}[{offset}]");
        match usage {
            Use::Write => self.saved(index, &row, &offset),
            Use::Read if footprint.is_guarded => {
                self.guarded(index, element, variable.record, Some(variable.ty))
            }
            _ => element,
        }
    }
}
