//! Giving temporaries a copy for each iteration, so that reusing them orders nothing.
//!
//! The statements that pass values through a variable form a *web*. If no value crosses an iteration
//! of the loops around a web, it gets an array of its own, with those loops' counters as further
//! subscripts. Most such arrays become registers again once the kernels are known.

use std::collections::BTreeMap;

use super::{Access, Array, Distances, LastWrite, Model, Surroundings, array_name, relations};
use crate::index::Index;
use crate::native::isl::{Dim, Map};
use crate::refusal::Result;
use crate::syntax::VariableId;

struct Web {
    array: usize,
    statements: Vec<usize>,
    /// How many loops no value crosses.
    depth: usize,
    /// Whether the region's last writes must also reach the variable itself.
    is_used_after: bool,
}

impl Model<'_> {
    pub(super) fn privatise(
        &mut self,
        declared: &BTreeMap<VariableId, usize>,
        around: Surroundings,
    ) -> Result<()> {
        let mut webs = Vec::new();
        for (index, array) in self.arrays.iter().enumerate() {
            let declared_depth = declared.get(&array.variable).copied();
            if declared_depth.is_some() || self.may_be_temporary(index) {
                webs.extend(self.webs(index, declared_depth, around)?);
            }
        }
        let mut chosen = Vec::new();
        for web in &webs {
            let array = &self.arrays[web.array];
            if array.sizes.is_empty()
                || declared.contains_key(&array.variable)
                || self.frees_a_loop(web, &webs)?
            {
                chosen.push((web, self.last_writes(web)));
            }
        }
        for (web, last_writes) in chosen {
            self.expand(web, last_writes.as_ref())?;
        }
        self.drop_dead_statements();
        Ok(())
    }

    fn users(&self, array: usize) -> impl Iterator<Item = usize> {
        (0..self.statements.len())
            .filter(move |&it| self.statements[it].bindings.values().any(|&it| it == array))
    }

    fn writes(&self, array: usize) -> impl Iterator<Item = &Access> {
        self.accesses().filter(move |access| access.writes && access.array == array)
    }

    /// Whether it is a written scalar, or an array whose every write is repeated by some loop.
    fn may_be_temporary(&self, index: usize) -> bool {
        let array = &self.arrays[index];
        let is_repeated = |statement: usize| {
            let depth = self.statements[statement].counters.len();
            (0..depth).any(|level| self.repeats_writes(statement, index, level))
        };
        self.writes(index).next().is_some()
            && self.program[array.variable].links.is_empty()
            && self.accesses().all(|it| it.array != index || it.is_bounded)
            && array.sizes.len() == self.program[array.variable].sizes.len()
            && (array.sizes.is_empty() || self.users(index).all(is_repeated))
    }

    /// Whether the loop at `level` has no say in which elements the statement writes.
    fn repeats_writes(&self, statement: usize, array: usize, level: usize) -> bool {
        let statement = &self.statements[statement];
        let counter = std::slice::from_ref(&statement.counters[level].name);
        let mut writes = statement.accesses.iter().filter(|it| it.writes && it.array == array);
        writes.all(|it| {
            it.subscripts.as_ref().is_some_and(|it| !it.iter().any(|it| it.mentions(counter)))
        })
    }

    /// The webs of an array that could have copies of their own.
    fn webs(
        &self,
        array: usize,
        declared_depth: Option<usize>,
        around: Surroundings,
    ) -> Result<Vec<Web>> {
        let flow = self.flow(|it| it == array);
        let (passed, from_before) = (flow.get_may_dependence(), flow.get_may_no_source());
        let instances = |statement: usize| self.statements[statement].domain.to_union_set();
        let is_used_after = declared_depth.is_none()
            && (around.is_used_after(&self.program[self.arrays[array].variable])
                || !from_before.is_empty()?);
        if is_used_after && self.writes(array).any(|write| !write.is_certain) {
            return Ok(Vec::new());
        }

        let mut groups: Vec<Vec<usize>> = self.users(array).map(|it| vec![it]).collect();
        for writer in self.users(array) {
            let from_writer = passed.intersect_domain(&instances(writer));
            for reader in self.users(array) {
                if !from_writer.intersect_range(&instances(reader)).is_empty()? {
                    let joined =
                        groups.extract_if(.., |it| it.contains(&writer) || it.contains(&reader));
                    let joined = joined.flatten().collect();
                    groups.push(joined);
                }
            }
        }

        let mut webs = Vec::new();
        for statements in groups {
            let domains = statements.iter().map(|&it| self.statements[it].domain.clone()).collect();
            if declared_depth.is_none() && !from_before.intersect_domain(&domains).is_empty()? {
                continue;
            }
            let distances = Distances::new(
                &passed.intersect_domain(&domains),
                &self.order(),
                self.time_dimensions,
            );
            let loop_at = |statement: usize, level: usize| {
                self.statements[statement].counters.get(level).map(|it| it.number)
            };
            let mut depth = declared_depth.unwrap_or(0);
            while let Some(number) = loop_at(statements[0], depth)
                && statements.iter().all(|&it| loop_at(it, depth) == Some(number))
                && distances
                    .within(2 * declared_depth.unwrap_or(0))
                    .are_zero_in(0..2 * depth + 2)?
            {
                depth += 1;
            }
            if depth > 0 || !is_used_after {
                webs.push(Web { array, statements, depth, is_used_after });
            }
        }
        Ok(webs)
    }

    /// Whether some loop is sequential only because it reuses this and other `webs`.
    fn frees_a_loop(&self, web: &Web, webs: &[Web]) -> Result<bool> {
        for level in 0..web.depth {
            if !web.statements.iter().all(|&it| self.repeats_writes(it, web.array, level)) {
                continue;
            }
            let number = self.statements[web.statements[0]].counters[level].number;
            let mut others = Vec::new();
            for (index, statement) in self.statements.iter().enumerate() {
                let is_private = |access: &Access| {
                    webs.iter().any(|it| {
                        it.array == access.array
                            && it.depth > level
                            && it.statements.contains(&index)
                    })
                };
                if statement.counters.get(level).is_some_and(|it| it.number == number) {
                    others.extend(
                        statement.accesses.iter().filter(|it| !is_private(it) && !it.commutes),
                    );
                }
            }
            let writes = relations(others.iter().copied().filter(|it| it.writes));
            let conflicts = writes.apply_range(&relations(others).reverse());
            let distances = Distances::new(&conflicts, &self.order(), self.time_dimensions);
            if distances.within(2 * level + 1).are_zero_in([2 * level + 1])? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// From each element to the time of its last write, if that matters.
    fn last_writes(&self, web: &Web) -> Option<Map> {
        let writes = relations(self.writes(web.array));
        web.is_used_after.then(|| writes.reverse().apply_range(&self.order()).as_map().lexmax())
    }

    fn expand(&mut self, web: &Web, last_times: Option<&Map>) -> Result<()> {
        let (original, private) = (web.array, self.arrays.len());
        let Array { variable, name, sizes, .. } = &self.arrays[original];
        let (variable, name, sizes) = (*variable, format!("{name}{private}"), sizes.clone());
        self.arrays.push(Array {
            variable,
            name,
            sizes,
            private_depth: Some(web.depth),
            offset_limit: None,
        });
        for &index in &web.statements {
            let statement = &mut self.statements[index];
            statement.bindings.insert(variable, private);
            let counters = Map::picking(statement.counters.len(), 0..web.depth);
            let counters = super::from_instances(&counters, &statement.domain);
            for position in 0..statement.accesses.len() {
                let access = statement.accesses[position].clone();
                if access.array != original {
                    continue;
                }
                let relation = counters
                    .flat_range_product(&access.relation)
                    .named(Dim::Out, &array_name(private));
                statement.accesses[position] =
                    Access { array: private, relation, ..access.clone() };

                let (true, Some(last_times), Some(subscripts)) =
                    (access.writes, last_times, access.subscripts.clone())
                else {
                    continue;
                };
                let relation =
                    access.relation.intersect(&statement.order.apply_range(&last_times.reverse()));
                if !relation.is_empty()? {
                    let [some, all] =
                        [&relation.domain(), &statement.domain].map(|it| statement.condition(it));
                    let condition = Index::from_set(&some, &all)?;
                    statement.last_writes.push(LastWrite {
                        condition,
                        private,
                        original,
                        subscripts,
                    });
                    statement.accesses.push(Access { relation, ..access });
                }
            }
        }
        Ok(())
    }

    /// Such as `k = i * n + j`, once its uses have been replaced.
    fn drop_dead_statements(&mut self) {
        let is_needed = |access: &Access| {
            self.arrays[access.array].private_depth.is_none()
                || self.accesses().any(|it| !it.writes && it.array == access.array)
        };
        let is_live = |accesses: &[Access]| accesses.iter().any(|it| it.writes && is_needed(it));
        let live: Vec<_> = self.statements.iter().map(|it| is_live(&it.accesses)).collect();
        for (statement, _) in self.statements.iter_mut().zip(live).filter(|(_, is_live)| !is_live) {
            statement.body.clear();
            statement.accesses.clear();
        }
    }
}
