//! The host's listing of the rows of an array that lies behind pointers.

use super::arguments::offsets;
use super::host::volume;
use super::{Region, Text, flat_within};
use crate::plan::{Footprint, Rows, row_names};

impl Region<'_> {
    /// Each array that has rows, with its slot in the runtime's table.
    fn with_rows(&self) -> impl Iterator<Item = (usize, usize, &Footprint, &Rows)> {
        self.arrays_in_memory().enumerate().filter_map(|(slot, array)| {
            let footprint = self.footprint(array)?;
            Some((slot, array, footprint, footprint.rows.as_ref()?))
        })
    }

    /// How many rows there are, as a `double`, unless there are none.
    pub(super) fn row_count(&self) -> Option<String> {
        self.with_rows()
            .map(|(.., rows)| volume(&rows.around, usize::MAX))
            .reduce(|all, next| format!("{all} + {next}"))
    }

    pub(super) fn list_rows(&self, out: &mut Text) {
        for (slot, array, footprint, rows) in self.with_rows() {
            let (variable, entry) = (self.variable(array), format!("arrays[{slot}]"));
            let (list, names) = (format!("{}rows", variable.name), row_names(variable.row_depth()));
            out.line(format!("__attribute__((cleanup(__offramp_free_rows))) struct __offramp_row *{list} = __offramp_new_rows(&{entry});"));
            out.line(format!("if (!{list}) return 0;"));
            out.line(format!("if ({}) {{", rows.around.is_inhabited));
            out.line(format!("struct __offramp_row *row = {list};"));
            out.line(format!("char *const table = (char *){};", self.base(array, footprint)));
            out.line(format!("const int probes = {entry}.flags & __offramp_uncertain;"));
            for (name, [first, last]) in names.iter().zip(&rows.around.ranges) {
                out.line(format!("for (long {name} = {first}; {name} <= {last}; {name}++) {{"));
            }
            out.line("row->first = 0, row->last = -1, row->host = 0;");
            out.line(format!("if ({}) {{", rows.elements.is_inhabited));
            let (mut pointer, mut start) = (String::new(), 0);
            for link in &variable.links {
                let from = if start == 0 {
                    "table".into()
                } else {
                    format!("(char *)__offramp_load({pointer}, probes)")
                };
                pointer =
                    format!("{from} + 8 * ({})", flat_within(variable, &names, start..link.depth));
                start = link.depth;
            }
            out.line(format!("const char *const pointer = {pointer};"));
            out.line("row->host = (char *)__offramp_load(pointer, probes);");
            if variable.is_vector {
                out.line(format!("row->last = ((char *)__offramp_load(pointer + 8, probes) - row->host) / {} - 1;", variable.ty.bytes()));
            } else {
                let sizes: Vec<_> =
                    self.model.arrays[array].sizes[start + 1..].iter().flatten().cloned().collect();
                out.line(format!("const long ends[] = {{ {} }};", offsets(&rows.elements, &sizes)));
                out.line("row->first = ends[0], row->last = ends[1];");
            }
            out.line("}");
            out.line("row++;");
            (0..=names.len()).for_each(|_| out.line("}"));
        }
    }
}
