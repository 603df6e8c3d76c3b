//! Cutting a statement's instances where they pass an element that all of them read.
//!
//! In `for k, j: a[j] += a[k]` the iterations of `j` depend on each other only through `j == k`.
//! Those before it are parallel, and so are those after.

use super::{Access, Model, Statement};
use crate::index::{Index, Op};
use crate::native::isl::{self, Dim, MultiId, Set};

/// Each cut triples the pieces.
const MAX_CUTS: usize = 2;

impl Model<'_> {
    /// The same region with its statements cut, if any can be.
    pub fn split(&self) -> isl::Result<Option<Self>> {
        let mut split = self.clone();
        for (position, statement) in self.statements.iter().enumerate() {
            // A private copy should stay in one kernel.
            if statement.accesses.iter().any(|it| self.arrays[it.array].private_depth.is_some()) {
                continue;
            }
            let pieces = statement.pieces()?;
            split.statements[position] = statement.restricted(&pieces[0], position);
            for piece in &pieces[1..] {
                split.statements.push(statement.restricted(piece, split.statements.len()));
            }
        }
        Ok((split.statements.len() > self.statements.len()).then_some(split))
    }
}

impl Statement {
    /// Conditions that divide its instances between them.
    fn pieces(&self) -> isl::Result<Vec<Set>> {
        let (mut pieces, mut cuts) = (vec![self.condition(&self.domain)], 0);
        for (counter, pivot) in self.pivots() {
            let sides = [
                counter.clone().with(Op::Less, pivot.clone()),
                counter.clone().with(Op::Equal, pivot.clone()),
                pivot.clone().with(Op::Less, counter.clone()),
            ]
            .map(|side| side.to_set());
            let cut = pieces.iter().flat_map(|piece| sides.iter().map(|it| piece.intersect(it)));
            let cut: Vec<_> = cut.collect();
            let emptiness = cut.iter().map(Set::is_empty).collect::<isl::Result<Vec<_>>>()?;
            if cuts < MAX_CUTS && !emptiness.contains(&true) {
                (pieces, cuts) = (cut, cuts + 1);
            }
        }
        Ok(pieces)
    }

    /// Each counter that is a subscript of a write, where a read of that array has a subscript
    /// that the counter's loop does not change.
    fn pivots(&self) -> Vec<(&Index, &Index)> {
        let (names, mut pivots) = (self.counter_names(), Vec::new());
        for write in self.accesses.iter().filter(|it| it.writes) {
            for read in self.accesses.iter().filter(|it| !it.writes && it.array == write.array) {
                let [written, read] = [write, read].map(|it| it.subscripts.iter().flatten());
                pivots.extend(written.zip(read).filter(|(written, read)| {
                    let level = names.iter().position(|name| **written == Index::name(name));
                    level.is_some_and(|level| read.is_affine() && !read.mentions(&names[level..]))
                }));
            }
        }
        pivots
    }

    /// Its instances that meet `condition`, as the statement at `position`.
    fn restricted(&self, condition: &Set, position: usize) -> Self {
        let name = format!("S{position}");
        let domain = condition.unbind_params(&MultiId::new(&name, &self.counter_names()));
        let own = |map: &isl::Map| map.named(Dim::In, &name).intersect_domain(&domain);
        let access = |it: &Access| Access { relation: own(&it.relation), ..it.clone() };
        let (order, accesses) = (own(&self.order), self.accesses.iter().map(access).collect());
        Self { domain, order, accesses, ..self.clone() }
    }
}
