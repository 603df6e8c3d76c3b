//! Where each array lives, and which part of it a device with its own memory needs.

use std::ops::Range;

use super::kernel::KernelPlan;
use super::{Bounds, pick};
use crate::index::Index;
use crate::model::{Access, Model, relations};
use crate::native::isl::{self, Dim, Map, MultiId, Set};
use crate::syntax::Holder;

/// A thread can have a private array of this many elements to itself.
const MAX_LOCAL_ELEMENTS: i128 = 256;

pub enum Storage {
    Unused,
    /// A thread needs only one of the private copies at a time.
    Register,
    /// The private copies are an array in the device's memory, with these subscripts.
    Temporary(Bounds),
    Program(Box<Footprint>),
}

/// The use of one of the program's own arrays.
pub struct Footprint {
    /// The condition that it is used at all.
    pub is_used: Index,
    /// The subscripts of the first and last element that may be used, and written. With `rows`, they
    /// are those of the outermost pointers, which are only read.
    pub used: Bounds,
    pub written: Bounds,
    pub rows: Option<Rows>,
    /// Whether an element may be read before the region has written it, and one that it then writes.
    pub is_read_first: bool,
    pub overwrites_input: bool,
    /// Whether there is no telling what is read. `used` then leaves that out, and kernels test each
    /// address against what the region writes.
    pub is_guarded: bool,
    /// The condition that some element between the first and last written may not be.
    pub has_gaps: Index,
    /// The condition that the first or last element may be beyond the array's end, since only the
    /// data keeps the program from using it.
    pub is_uncertain: Index,
}

/// The rows of an array with links. The host lists them, and kernels get a table of their addresses.
pub struct Rows {
    pub around: Bounds,
    /// The first and last element of the row that [`row_names`] choose, or for a vector, only
    /// whether that row is used.
    pub elements: Bounds,
    pub is_written: bool,
}

pub fn row_names(count: usize) -> Vec<String> {
    (0..count).map(|position| format!("r{position}")).collect()
}

/// Also returns the parameters for which a variable could not safely be loaded.
pub fn storage(model: &Model<'_>, kernels: &[KernelPlan]) -> isl::Result<(Vec<Storage>, Set)> {
    let (mut all, mut violations) = (Vec::new(), Set::never());
    for (index, array) in model.arrays.iter().enumerate() {
        let Some(uses) = Uses::of(model, index) else {
            all.push(Storage::Unused);
            continue;
        };
        let (used, variable) = (uses.elements(|_| true), &model.program[array.variable]);
        all.push(match array.private_depth {
            Some(depth) if fits_in_thread(model, index, depth, kernels)? => Storage::Register,
            Some(_) => Storage::Temporary(Bounds::around(&used, &Set::always())?),
            None => Storage::Program(Box::new(uses.footprint()?)),
        });
        // The host loads such pointers.
        let is_loaded = variable.is_pointer || !variable.links.is_empty();
        if let (Holder::Behind(pointer), true) = (variable.holder, is_loaded) {
            violations = violations.union(&used.params().subtract(&followed(model, pointer)));
        }
    }
    Ok((all, violations))
}

/// The parameters for which the region is certain to follow a pointer.
fn followed(model: &Model<'_>, pointer: usize) -> Set {
    let is_behind = |it: &&Access| {
        model.program[model.arrays[it.array].variable].holder == Holder::Behind(pointer)
    };
    let first = if model.valid_pointers.contains(&pointer) { Set::always() } else { Set::never() };
    let certain = model.accesses().filter(|it| it.is_certain).filter(is_behind);
    certain.fold(first, |all, it| all.union(&it.relation.range().params())).coalesce()
}

/// The accesses to one array.
struct Uses<'a> {
    model: &'a Model<'a>,
    array: usize,
    accesses: Vec<&'a Access>,
}

impl<'a> Uses<'a> {
    fn of(model: &'a Model<'a>, array: usize) -> Option<Self> {
        let accesses: Vec<_> = model.accesses().filter(|access| access.array == array).collect();
        (!accesses.is_empty()).then_some(Self { model, array, accesses })
    }

    fn elements(&self, test: impl Fn(&Access) -> bool) -> Set {
        let nothing = self.accesses[0].relation.range().intersect_params(&Set::never());
        let chosen = self.accesses.iter().filter(|access| test(access));
        chosen.fold(nothing, |all, access| all.union(&access.relation.range())).coalesce()
    }

    fn footprint(&self) -> isl::Result<Footprint> {
        let (model, array) = (self.model, &self.model.arrays[self.array]);
        let variable = &model.program[array.variable];
        let is_guarded = self.accesses.iter().any(|it| !it.is_bounded);
        let (used, written) =
            (self.elements(|it| it.writes || !is_guarded), self.elements(|it| it.writes));
        let (certain, known) =
            (self.elements(|it| it.is_certain), model.known.subtract(&model.violations).hull());

        let reads = relations(self.accesses.iter().copied().filter(|it| !it.writes));
        let inputs = if written.is_empty()? || reads.is_empty()? {
            reads
        } else {
            model.flow(|it| it == self.array).get_may_no_source()
        };
        let mut footprint = Footprint {
            is_used: Index::from_set(&self.elements(|_| true).params(), &Set::always())?,
            used: Bounds::nothing(),
            written: Bounds::nothing(),
            rows: None,
            is_read_first: !inputs.is_empty()?,
            overwrites_input: !inputs.intersect_range(&written.to_union_set()).is_empty()?,
            is_guarded,
            has_gaps: Index::ZERO,
            is_uncertain: Index::ZERO,
        };
        let is_declared = |sizes: &[Option<Index>]| {
            !matches!(variable.holder, Holder::Behind(_)) && sizes.iter().all(Option::is_some)
        };
        let doubtful = match variable.links.first() {
            Some(_) if is_guarded => Set::never(),
            Some(link) => {
                let (depth, names) =
                    (variable.row_depth(), MultiId::new("", &row_names(variable.row_depth())));
                let (rows, certain_rows) =
                    (dimensions(&used, 0..depth), dimensions(&certain, 0..depth));
                let in_row = |elements: &Set| {
                    let own = elements
                        .reset_tuple_id()
                        .identity()
                        .apply_range(&Map::picking(array.sizes.len(), 0..depth));
                    dimensions(&own.bind_range(&names), depth..array.sizes.len())
                };
                let (elements, doubtful) = if variable.is_vector {
                    let is_inhabited = Index::from_set(&rows.bind(&names), &Set::always())?;
                    let doubtful = if is_declared(&array.sizes[..depth]) {
                        Set::never()
                    } else {
                        rows.subtract(&certain_rows).params()
                    };
                    (Bounds { is_inhabited, ranges: Vec::new() }, doubtful)
                } else {
                    let doubtful =
                        beyond(&in_row(&used), &in_row(&certain), &array.sizes[depth..])?;
                    (ends(&in_row(&used))?, doubtful.unbind_params(&names).params())
                };
                let around = Bounds::around(&rows, &Set::always())?;
                footprint.rows = Some(Rows { around, elements, is_written: !written.is_empty()? });
                footprint.used = ends(&dimensions(&used, 0..link.depth))?;
                doubtful
            }
            None => {
                let [used, written, certain, replaced] =
                    [used, written, certain, self.elements(|it| it.writes && it.is_certain)]
                        .map(|it| it.reset_tuple_id());
                let gaps = span(&written, &array.sizes).subtract(&replaced);
                footprint.has_gaps = Index::from_set(&gaps.params(), &known)?;
                (footprint.used, footprint.written) = (ends(&used)?, ends(&written)?);
                if is_declared(&array.sizes) || is_guarded {
                    Set::never()
                } else {
                    beyond(&used, &certain, &array.sizes)?
                }
            }
        };
        Ok(Footprint { is_uncertain: Index::from_set(&doubtful, &known)?, ..footprint })
    }
}

fn dimensions(elements: &Set, chosen: Range<usize>) -> Set {
    let count = elements.dim(Dim::Out).unwrap_or(0);
    elements.reset_tuple_id().apply(&Map::picking(count, chosen)).coalesce()
}

/// The parameters for which some of `used` does not lie between elements that are `certain`.
fn beyond(used: &Set, certain: &Set, sizes: &[Option<Index>]) -> isl::Result<Set> {
    Ok(if used.is_equal(certain)? {
        Set::never()
    } else {
        used.subtract(&span(certain, sizes)).params()
    })
}

/// The subscripts of the first element in memory, and of the last.
fn ends(elements: &Set) -> isl::Result<Bounds> {
    let (first, last) = (elements.lexmin(), elements.lexmax());
    let range = |at| {
        Ok([Index::from_function(&first.dim_min(at))?, Index::from_function(&last.dim_min(at))?])
    };
    let ranges = (0..elements.dim(Dim::Out)?).map(range).collect::<isl::Result<_>>()?;
    Ok(Bounds { is_inhabited: Index::from_set(&elements.params(), &Set::always())?, ranges })
}

/// All that lies from the first of `elements` to the last, with inner subscripts within `sizes`.
fn span(elements: &Set, sizes: &[Option<Index>]) -> Set {
    let names: Vec<_> = (0..sizes.len()).map(|position| format!("a{position}")).collect();
    let inner = names.iter().zip(sizes).skip(1);
    let misses =
        inner.filter_map(|(name, size)| Some(Index::name(name).misses(size.as_ref()?).to_set()));
    let valid = misses.fold(Set::always(), |valid, misses| valid.subtract(&misses));
    let valid = valid.unbind_params(&MultiId::new("", &names));
    elements
        .lexmin()
        .lex_le_set(&valid)
        .range()
        .intersect(&valid.lex_le_set(&elements.lexmax()).domain())
}

/// Whether each private copy is used by one thread, which is done with it before it uses another.
fn fits_in_thread(
    model: &Model<'_>,
    array: usize,
    depth: usize,
    kernels: &[KernelPlan],
) -> isl::Result<bool> {
    let variable = &model.program[model.arrays[array].variable];
    let elements = variable.sizes.iter().try_fold(1, |all: i128, size| match size {
        Some(Index::Constant(size)) => all.checked_mul(*size),
        _ => None,
    });
    let mut uses = Vec::new();
    for (number, kernel) in kernels.iter().enumerate() {
        for (&statement, time) in &kernel.times {
            for access in model.statements[statement].accesses.iter().filter(|it| it.array == array)
            {
                uses.push((
                    number,
                    pick(&access.relation.reset_tuple_id(Dim::Out), 0..depth)?
                        .reverse()
                        .apply_range(time),
                ));
            }
        }
    }
    let Some(&(number, _)) = uses.first() else { return Ok(false) };
    if elements.is_none_or(|it| it > MAX_LOCAL_ELEMENTS) || uses.iter().any(|it| it.0 != number) {
        return Ok(false);
    }
    let times = uses.into_iter().map(|it| it.1).reduce(|all: Map, next| all.union(&next));
    let Some(times) = times else { return Ok(false) };
    for prefix in 0..=times.dim(Dim::Out)? {
        if pick(&times, kernels[number].fixed_in_thread().into_iter().chain(0..prefix))?
            .is_bijective()?
        {
            return Ok(true);
        }
    }
    Ok(false)
}
