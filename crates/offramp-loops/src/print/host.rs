//! The host's side of a region: the run-time check, and the loops around the kernels.

use super::arguments::host_type;
use super::device::Parameter;
use super::{Region, Text, quoted};
use crate::index::{Index, LIMIT};
use crate::plan::{Bounds, Weighted};
use crate::read::Global;
use crate::syntax::Variable;

/// The terms that a list holds at first, and the factor by which that grows.
const FIRST_CAPACITY: u32 = 64;
const CAPACITY_GROWTH: u32 = 4;
/// Rows are not even listed unless the original loops take this many cycles for each.
const LEAST_CYCLES_PER_ROW: u32 = 50;

/// The declaration of the function that gives a global's address, and its definition.
pub fn globals(Global { function, name, namespaces }: &Global) -> [String; 2] {
    let head =
        |name: &str| format!("static __inline__ __attribute__((always_inline)) char *{name}(void)");
    let inner = format!(
        "{} {{ return (char *)__builtin_addressof({name}); }}",
        head(&format!("{function}_inner"))
    );
    let inner = namespaces.iter().fold(inner, |all, it| format!("namespace {it} {{ {all} }}"));
    let path: String =
        namespaces.iter().rev().filter(|it| !it.is_empty()).map(|it| format!("{it}::")).collect();
    [
        format!("{};\n", head(function)),
        format!("{inner}\n{} {{ return {path}{function}_inner(); }}\n", head(function)),
    ]
}

/// The number of points in a box, as a `double`.
pub(super) fn volume(bounds: &Bounds, dimensions: usize) -> String {
    let product = bounds
        .lengths()
        .take(dimensions)
        .fold("1.0".to_owned(), |all, it| format!("{all} * {it:#}"));
    match &bounds.is_inhabited {
        Index::Constant(1) => product,
        is_inhabited => format!("({is_inhabited} ? {product} : 0)"),
    }
}

fn total(terms: &[Weighted]) -> String {
    let terms = terms
        .iter()
        .map(|Weighted(each, bounds)| format!("{each:.3} * {}", volume(bounds, usize::MAX)));
    terms.collect::<Vec<_>>().join("\n      + ")
}

impl Region<'_> {
    /// Prints both sides. Returns what goes before the original statements, and after them.
    pub fn print(&self, device: &mut Text, host: &mut Text) -> [String; 2] {
        let place = self.place.replace(char::is_control, " ").replace("*/", "* /");
        device.line(format!("/* The loops at {place}. */"));
        host.line(format!("/* The loops at {place}. */"));
        let kernels: Vec<_> =
            (0..self.plan.kernels.len()).map(|number| self.kernel(number, device)).collect();
        let (call, name) = (self.call(), format!("__offramp_{}", self.name));
        let place = quoted(self.place.as_bytes());
        host.line(format!(
            "static struct __offramp_region {name}_region = {{ &__offramp_file, {place}, 0, 0 }};"
        ));

        let capacity = self.capacity.map(|it| &self.model.program[it]);
        capacity.inspect(|it| {
            host.line(format!("static _Atomic(long) {} = {FIRST_CAPACITY};", it.code))
        });

        let products: Vec<_> = self.model.products.iter().map(|(name, _)| name.clone()).collect();
        let run = format!(
            "{name}_run({})",
            [&call.names[..], &products, &["cycles".into()]].concat().join(", ")
        );
        let further =
            products.iter().map(|it| format!("long {it}")).chain(["double cycles".into()]);
        let parameters: Vec<_> = call.declarations.iter().cloned().chain(further).collect();
        host.line(format!(
            "static __attribute__((noinline)) int {name}_run({}) {{",
            parameters.join(", ")
        ));
        self.begin(&name, host);
        host.code(&self.plan.host, &mut |out, number, point| {
            self.launch(number, point, &kernels[number], out)
        });
        host.line("if (!__offrampLoopsEnd(run)) {");
        self.undo_scalars(host);
        if let Some(Variable { name, code, .. }) =
            capacity.filter(|it| call.names.contains(&it.name))
        {
            host.line(format!("if (verdict == __offramp_is_full) return {code} = {name} *= {CAPACITY_GROWTH}, {run};"));
        }
        host.line("return 0;");
        host.line("}");
        for (counter, [is_set, value]) in &self.model.counters {
            let counter = &self.model.program[*counter];
            let (ty, name) = (host_type(counter.ty), &counter.name);
            host.line(format!("if ({is_set}) {{ const {ty} last = {value}; __builtin_memcpy({name}at, &last, sizeof last); }}"));
        }
        host.line("return 1;");
        host.line("}");

        // Only this much is paid by a region that is too small. Others give -1 if the host is to run them.
        host.line(format!(
            "static __inline__ __attribute__((always_inline)) int {name}({}) {{",
            call.declarations.join(", ")
        ));
        self.check_ranges(&name, host);
        host.line(format!("const double cycles = {};", total(&self.plan.original_cycles)));
        host.line(format!("if (__builtin_expect(cycles < __atomic_load_n(&{name}_region.least_cycles, 0), 1)) return 0;"));
        if let Some(rows) = self.row_count() {
            host.line(format!("if (cycles < {LEAST_CYCLES_PER_ROW} * ({rows}) && __atomic_load_n(&{name}_region.least_cycles, 0)) return 0;"));
        }
        host.line(format!("return {run} ? 1 : -1;"));
        host.line("}");
        host.line("");
        call.around(&name)
    }

    /// Within these ranges no expression that isl generated can overflow.
    fn check_ranges(&self, name: &str, out: &mut Text) {
        let check = |out: &mut Text, parameter: &str, least: i128| {
            out.line(format!("if ({parameter} < {least} || {parameter} > {LIMIT}) return __offramp_refuse(&{name}_region);"));
        };
        for variable in self
            .scalars()
            .filter(|it| it.ty.bytes() > 4 && self.model.parameters.contains(&it.name))
        {
            check(
                out,
                &variable.name,
                variable.ty.range().map_or(0, |it| (-LIMIT).max(*it.start())),
            );
        }
        for (product, [a, b]) in &self.model.products {
            out.line(format!("const long {product} = __offramp_product({a}, {b});"));
            check(out, product, -LIMIT);
        }
    }

    fn begin(&self, name: &str, out: &mut Text) {
        out.line(format!("if ({}) return __offramp_refuse(&{name}_region);", self.plan.fails));
        for (size, value) in
            (0..self.model.arrays.len()).flat_map(|array| self.allocated_sizes(array))
        {
            out.line(format!("const long {size} = {value};"));
        }
        out.line("int overflows = 0, verdict = 0;");
        out.line("const long keep = __offramp_keeps();");
        out.line("struct __offramp_array arrays[] = {");
        let entries = self.array_entries();
        entries.iter().for_each(|entry| out.line(entry));
        out.line("};");
        for (slot, index) in self.arrays_in_memory().enumerate() {
            if let Some(limit) = self.model.arrays[index].offset_limit {
                out.line(format!(
                    "overflows |= arrays[{slot}].first < 0 || arrays[{slot}].last > {limit};"
                ));
            }
        }
        let refusal = format!("if (overflows) return __offramp_refuse(&{name}_region);");
        out.line(&refusal);
        if self.row_count().is_some() {
            self.list_rows(out);
            out.line(refusal);
        }
        self.prepare_speculation(out);
        out.line("const struct __offramp_kernel kernels[] = {");
        for (number, (kernel, cost)) in self.plan.kernels.iter().zip(&self.plan.costs).enumerate() {
            let ([lanes, warps, _], walk) = (kernel.block(), kernel.tile.longest_walk);
            let along_x = if kernel.axes.len() == 1 { warps } else { 1 };
            let extents = [1, 2, 3].map(|dimensions| volume(&cost.threads, dimensions)).join(", ");
            let (name, launches) = (self.kernel_name(number), volume(&cost.launches, usize::MAX));
            let (cycles, scalar_cycles) = (total(&cost.cycles), total(&cost.scalar_cycles));
            out.line(format!("{{ \"{name}\", {lanes}, {warps}, {along_x}, {walk},\n      {launches}, {{ {extents} }},\n      {cycles},\n      {scalar_cycles} }},"));
        }
        out.line("};");
        let counts = (entries.len(), self.plan.kernels.len());
        out.line(format!(
            "const struct __offramp_call call = {{ arrays, {}, kernels, {}, cycles }};",
            counts.0, counts.1
        ));
        let variant = if self.may_flush { "FastMath" } else { "" };
        out.line(format!("void *run = __offrampLoopsBegin{variant}(&{name}_region, &call);"));
        out.line("if (!run) return 0;");
        self.begin_speculation(out);
    }

    fn launch(&self, number: usize, point: &[Index], parameters: &[Parameter], out: &mut Text) {
        let kernel = &self.plan.kernels[number];
        out.constants(&kernel.counters(), point);
        let mut ranges = kernel.points.ranges.clone();
        ranges.resize(3, [Index::ZERO, Index::ZERO]);
        let ranges: Vec<_> =
            ranges.iter().map(|[first, last]| format!("{{ {first}, {last} }}")).collect();
        let addresses: Vec<_> =
            parameters.iter().map(|parameter| parameter.address.as_str()).collect();
        out.line(format!("if ({}) {{", kernel.points.is_inhabited));
        out.line(format!("const long points[3][2] = {{ {} }};", ranges.join(", ")));
        out.line(format!("const void *arguments[] = {{ {} }};", addresses.join(", ")));
        out.line(format!("__offrampLoopsLaunch(run, {number}, points, arguments);"));
        out.line("}");
    }
}
