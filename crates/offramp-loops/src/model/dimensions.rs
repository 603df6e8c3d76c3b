//! Recovering the dimensions of an array that is used as `a[i * n + j]`.
//!
//! Any result is sound: the subscripts always add up to the same offset, and the run-time check
//! makes sure that each stays within its dimension.

use super::accesses::Use;
use super::names;
use super::walk::Walk;
use crate::index::{Index, Op};
use crate::native::isl::Set;
use crate::refusal::Result;
use crate::syntax::VariableId;

/// A smaller constant is a step within a row, and not the length of one.
const MIN_CONSTANT_ROW: i128 = 16;
const MAX_TERMS: usize = 64;

type Subscripts = Vec<Option<Index>>;

/// A constant times some expressions without counters, which are in order.
#[derive(Clone, PartialEq, Eq)]
struct Product {
    scale: i128,
    factors: Vec<Index>,
}

/// A product, perhaps times one expression with counters.
struct Term(Product, Option<Index>);

impl Product {
    const ONE: Self = Self { scale: 1, factors: Vec::new() };

    fn of(index: &Index) -> Option<Self> {
        match index {
            Index::Constant(scale) => Some(Self { scale: *scale, ..Self::ONE }),
            Index::Binary(Op::Mul, both) => Self::of(&both[0])?.times(&Self::of(&both[1])?),
            _ => Some(Self { scale: 1, factors: vec![index.clone()] }),
        }
    }

    fn times(&self, other: &Self) -> Option<Self> {
        let mut factors = [&self.factors[..], &other.factors].concat();
        factors.sort();
        Some(Self { scale: self.scale.checked_mul(other.scale)?, factors })
    }

    fn over(&self, divisor: &Self) -> Option<Self> {
        let mut factors = self.factors.clone();
        for factor in &divisor.factors {
            factors.remove(factors.iter().position(|it| it == factor)?);
        }
        (self.scale % divisor.scale == 0)
            .then_some(Self { scale: self.scale / divisor.scale, factors })
    }

    fn to_index(&self) -> Index {
        let factors =
            self.factors.iter().cloned().fold(Index::ONE, |all, it| all.with(Op::Mul, it));
        Index::Constant(self.scale).with(Op::Mul, factors)
    }
}

/// Adds the terms of `index` times `outer`.
fn expand(
    index: &Index,
    outer: &Product,
    counters: &[String],
    terms: &mut Vec<Term>,
) -> Option<()> {
    match index {
        Index::Binary(op @ (Op::Add | Op::Sub), both) => {
            let sign = Product { scale: if *op == Op::Add { 1 } else { -1 }, ..Product::ONE };
            expand(&both[0], outer, counters, terms)?;
            expand(&both[1], &outer.times(&sign)?, counters, terms)?;
        }
        _ if !index.mentions(counters) => {
            terms.push(Term(outer.times(&Product::of(index)?)?, None))
        }
        Index::Binary(Op::Mul, both) => {
            let fixed = both.iter().position(|it| !it.mentions(counters))?;
            expand(&both[1 - fixed], &outer.times(&Product::of(&both[fixed])?)?, counters, terms)?;
        }
        _ => terms.push(Term(outer.clone(), Some(index.clone()))),
    }
    (terms.len() <= MAX_TERMS).then_some(())
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

/// The distances between neighbours in each dimension, shortest first.
fn strides<'a>(terms: impl Iterator<Item = &'a Term>) -> Option<Vec<Product>> {
    let moving: Vec<_> =
        terms.filter(|it| it.1.is_some() && it.0.scale != 0).map(|it| &it.0).collect();
    let is_constant = moving.iter().all(|it| it.factors.is_empty());
    let mut strides = vec![Product::ONE];
    for product in moving {
        let scale = product.scale.abs();
        match strides.iter_mut().find(|it| it.factors == product.factors) {
            Some(known) if !is_constant || scale < MIN_CONSTANT_ROW => {
                known.scale = gcd(known.scale, scale)
            }
            _ => strides.push(Product { scale, ..product.clone() }),
        }
    }
    strides.sort_by_key(|it| (it.factors.len(), it.scale));
    strides.dedup();
    (strides.len() > 1).then_some(strides)
}

impl Walk<'_> {
    /// The sizes of a variable's dimensions, and the affine subscripts of each use.
    pub fn dimensions(
        &mut self,
        id: VariableId,
        uses: &[&Use],
    ) -> Result<(Subscripts, Vec<Subscripts>)> {
        let mut affine = |it: &Option<Index>, at: &Use| self.linear(it.as_ref()?, &at.scope);
        let mut elements: Vec<Subscripts> =
            uses.iter().map(|at| at.subscripts.iter().map(|it| affine(it, at)).collect()).collect();
        let sizes = self.model.program[id].sizes.iter();
        let mut sizes: Vec<_> = sizes.map(|it| self.linear(it.as_ref()?, &uses[0].scope)).collect();
        if self.model.program[id].links.is_empty()
            && let Some((rows, subscripts)) = self.recover(uses)
        {
            sizes.splice(..1, [None].into_iter().chain(rows.into_iter().map(Some)));
            for (element, subscripts) in elements.iter_mut().zip(subscripts) {
                element.splice(..1, subscripts.into_iter().map(Some));
            }
        }
        Ok((sizes, elements))
    }

    /// Splits the first dimension. Returns the sizes of all but the first of its parts, and each
    /// use's subscripts.
    fn recover(&mut self, uses: &[&Use]) -> Option<(Vec<Index>, Vec<Vec<Index>>)> {
        let sums = uses.iter().map(|it| {
            let mut terms = Vec::new();
            let flat = it.subscripts.first()?.as_ref()?;
            expand(flat, &Product::ONE, &names(&it.scope.counters), &mut terms).map(|()| terms)
        });
        let sums = sums.collect::<Option<Vec<_>>>()?;
        let strides = strides(sums.iter().flatten())?;
        let rows = strides
            .windows(2)
            .map(|it| self.linear(&it[1].over(&it[0])?.to_index(), &uses[0].scope));
        let mut rows = rows.collect::<Option<Vec<_>>>()?;
        let elements =
            uses.iter().zip(&sums).map(|(it, terms)| self.split(it, terms, &strides, &rows));
        let elements = elements.collect::<Option<_>>()?;
        rows.reverse();
        Some((rows, elements))
    }

    fn split(
        &mut self,
        source: &Use,
        terms: &[Term],
        strides: &[Product],
        rows: &[Index],
    ) -> Option<Vec<Index>> {
        let scope = &source.scope;
        let mut subscripts = vec![Index::ZERO; strides.len()];
        for Term(product, moving) in terms {
            let mut quotients = strides.iter().map(|stride| product.over(stride)).enumerate().rev();
            let (position, quotient) = quotients.find_map(|(at, it)| Some((at, it?)))?;
            let term = quotient.to_index().with(Op::Mul, moving.clone().unwrap_or(Index::ONE));
            subscripts[position] =
                subscripts[position].clone().with(Op::Add, self.linear(&term, scope)?);
        }
        // In `i * n + n - 1 - j` the second `n` is not a row.
        let runs = scope.ever(&Set::always());
        for (position, row) in rows.iter().enumerate() {
            let carried = |carry| {
                subscripts[position]
                    .clone()
                    .with(Op::Sub, Index::Constant(carry).with(Op::Mul, row.clone()))
            };
            let can_fit = |&carry: &i128| {
                let misses = scope.ever(&carried(carry).misses(row).to_set());
                runs.is_empty().is_ok_and(|it| it) || runs.is_subset(&misses).is_ok_and(|it| !it)
            };
            let carry = [0, -1, 1].into_iter().find(can_fit)?;
            subscripts[position] = carried(carry);
            subscripts[position + 1] =
                subscripts[position + 1].clone().with(Op::Add, Index::Constant(carry));
        }
        subscripts.reverse();
        Some(subscripts)
    }
}
