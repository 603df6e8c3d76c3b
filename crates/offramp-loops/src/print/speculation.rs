//! Runs that a kernel may abandon, after which the original loops run as if nothing had.
//!
//! A thread that gives up stores its `reason` in `verdict`, and later kernels do nothing. On a device
//! that works in the program's own arrays, what the original loops would read again is then put
//! back: a scalar by the host, and an array from the copies that kernels make as they write.

use super::device::Parameter;
use super::{Region, Text, quoted};
use crate::syntax::{Callee, ExprKind, StmtKind, Type};

const LEAVE: &str = "return void(has_reached = true);";

/// Memory that a run writes, which a guarded read must not reach.
struct Written {
    slot: usize,
    /// The array, unless it is a counter.
    array: Option<usize>,
}

/// The test that any of `count` elements from `pointer` on lies in one of these written arrays.
fn reaches(slots: &[usize], pointer: &str, count: &str) -> Option<String> {
    let tests = slots
        .iter()
        .map(|slot| format!("__offramp_reaches({pointer}, {count}, start{slot}, bytes{slot})"));
    tests.reduce(|all, next| format!("{all} | {next}"))
}

impl Region<'_> {
    fn written(&self) -> Vec<Written> {
        let in_memory =
            self.arrays_in_memory().map(Some).chain(self.counters_in_memory().map(|_| None));
        let is_written = |array| self.footprint(array).is_some() && self.is_written(array);
        let all = in_memory.enumerate().filter(|(_, array)| array.is_none_or(is_written));
        all.map(|(slot, array)| Written { slot, array }).collect()
    }

    fn has_guards(&self) -> bool {
        self.arrays_in_memory().any(|it| self.footprint(it).is_some_and(|it| it.is_guarded))
    }

    /// The arrays and scalars to put back, with their slots. A guarded read may have been of anything.
    fn undone(&self, scalars: bool) -> Vec<(usize, usize)> {
        let is_input = |array| {
            self.has_guards() || self.footprint(array).is_some_and(|it| it.overwrites_input)
        };
        let all = self.written().into_iter().filter_map(|it| Some((it.slot, it.array?)));
        let is_wanted = |&(_, array): &(usize, usize)| {
            self.variable(array).sizes.is_empty() == scalars && is_input(array)
        };
        all.filter(|_| self.model.may_be_abandoned()).filter(is_wanted).collect()
    }

    fn verdict_slot(&self) -> usize {
        self.arrays_in_memory().count() + self.counters_in_memory().count()
    }

    /// The verdict, and room for the copies of each array.
    pub(super) fn speculation_entries(&self) -> Vec<String> {
        let verdict = "{ \"verdict\", &verdict, 4, __offramp_verdict | __offramp_read_first, 0, 0, 0, 0, 0 },";
        let copies = self.undone(false).into_iter().map(|(_, array)| {
            let variable = self.variable(array);
            format!(
                "{{ {}, 0, {}, __offramp_undo, 0, -1, 0, -1, 0 }},",
                quoted(variable.text.as_bytes()),
                variable.ty.bytes()
            )
        });
        self.model.may_be_abandoned().then(|| verdict.into()).into_iter().chain(copies).collect()
    }

    /// What comes between filling in the table and starting the run.
    pub(super) fn prepare_speculation(&self, out: &mut Text) {
        if !self.model.may_be_abandoned() {
            return;
        }
        for Written { slot, .. } in self.written() {
            out.line(format!(
                "struct __offramp_span written{slot} = __offramp_written(&arrays[{slot}]);"
            ));
        }
        for (copies, (slot, _)) in (self.verdict_slot() + 1..).zip(self.undone(false)) {
            out.line(format!("__offramp_cover(&arrays[{copies}], written{slot});"));
        }
        for (slot, _) in self.undone(true) {
            out.line(format!(
                "const unsigned long before{slot} = __offramp_scalar(&arrays[{slot}]);"
            ));
        }
    }

    /// Kernels see the program's arrays at a fixed distance.
    pub(super) fn begin_speculation(&self, out: &mut Text) {
        if self.model.may_be_abandoned() {
            let slot = self.verdict_slot();
            out.line(format!("const long window = (long)arrays[{slot}].device - (long)&verdict;"));
            self.written()
                .iter()
                .for_each(|it| out.line(format!("written{}.start += window;", it.slot)));
            for (copies, (slot, _)) in (slot + 1..).zip(self.undone(false)) {
                out.line(format!("const unsigned long copies{slot}_bytes = arrays[{copies}].device ? written{slot}.bytes : 0;"));
            }
        }
    }

    pub(super) fn undo_scalars(&self, out: &mut Text) {
        for (slot, _) in self.undone(true) {
            out.line(format!("__offramp_restore(&arrays[{slot}], before{slot});"));
        }
    }

    /// The parameters that kernels may need for all this, with their names.
    pub(super) fn speculation_parameters(&self) -> Vec<(String, Parameter)> {
        let parameter = |ty: &str, name: String, address: String| {
            (name.clone(), Parameter { declaration: format!("{ty}{name}"), address })
        };
        let verdict = self.verdict_slot();
        let mut all = vec![
            parameter("int *", "verdict".into(), format!("&arrays[{verdict}].device")),
            parameter("long ", "window".into(), "&window".into()),
        ];
        for Written { slot, .. } in self.written() {
            all.extend(["start", "bytes"].map(|it| {
                parameter("unsigned long ", format!("{it}{slot}"), format!("&written{slot}.{it}"))
            }));
        }
        for (copies, (slot, _)) in (verdict + 1..).zip(self.undone(false)) {
            all.push(parameter(
                "char *__restrict__ ",
                format!("copies{slot}"),
                format!("&arrays[{copies}].device"),
            ));
            all.push(parameter(
                "unsigned long ",
                format!("copies{slot}_bytes"),
                format!("&copies{slot}_bytes"),
            ));
        }
        all
    }

    /// The slots of what a read of a guarded array must not reach. It is of a member of `record`, of
    /// type `ty` or a pointer.
    fn forbidden(&self, array: usize, record: Option<usize>, ty: Option<Type>) -> Vec<usize> {
        let may_reach = |other: usize| {
            let variable = self.variable(other);
            let is_other_member =
                record.is_some() && variable.record == record && Some(variable.ty) != ty;
            other != array
                && !is_other_member
                && (variable.is_in_memory() || !variable.sizes.is_empty())
        };
        self.written()
            .into_iter()
            .filter(|it| it.array.is_none_or(may_reach))
            .map(|it| it.slot)
            .collect()
    }

    /// `element` as an lvalue of a guarded array, with `record` and `ty` as above.
    pub(super) fn guarded(
        &self,
        array: usize,
        element: String,
        record: Option<usize>,
        ty: Option<Type>,
    ) -> String {
        let pointer = format!("(const {} *)at", ty.unwrap_or(Type::LONG));
        match reaches(&self.forbidden(array, record, ty), &pointer, "1") {
            None => element,
            // A loop with one way out is much faster.
            Some(test) if ty.is_some_and(Type::is_float) && self.floats_steer_nothing() => {
                format!("(*(at = &{element}, has_reached |= {test}, {pointer}))")
            }
            Some(test) => format!("(*({{ at = &{element}; if ({test}) {LEAVE} {pointer}; }}))"),
        }
    }

    /// The guard of some elements in a row, if the array needs one.
    pub(super) fn guard_range(&self, array: usize, [first, end]: [&str; 2]) -> Option<String> {
        self.footprint(array).filter(|it| it.is_guarded)?;
        let (variable, name) = (self.variable(array), &self.model.arrays[array].name);
        let slots = self.forbidden(array, variable.record, Some(variable.ty));
        let test = reaches(&slots, &format!("{name} + {first}"), &format!("{end} - {first}"))?;
        Some(format!("if ({test}) {LEAVE}"))
    }

    /// Whether no address or branch depends on a floating-point number, so that a thread may go on
    /// with a wrong one.
    fn floats_steer_nothing(&self) -> bool {
        let mut steer = false;
        for body in self.model.statements.iter().flat_map(|it| &it.body) {
            steer |= body.any(|it| match it {
                StmtKind::If(condition, _) => condition.ty.is_float(),
                StmtKind::Loop(source) => source.condition.ty.is_float(),
                _ => false,
            });
            body.walk_expressions(&mut |it| {
                steer |= match &it.kind {
                    ExprKind::Call(Callee::Defined(_), _) => true,
                    ExprKind::Select(all) if all[0].ty.is_float() => true,
                    _ => !it.ty.is_float() && it.operands().any(|it| it.ty.is_float()),
                };
            });
        }
        !steer
    }

    /// `row[offset]`, which is about to be written.
    pub(super) fn saved(&self, array: usize, row: &str, offset: &str) -> String {
        match self.undone(false).into_iter().find(|it| it.1 == array) {
            Some((slot, _)) => {
                format!(
                    "__offramp_save({row}, {offset}, copies{slot}, start{slot}, copies{slot}_bytes)"
                )
            }
            None => format!("{row}[{offset}]"),
        }
    }
}
