//! Taking one run of statements through the stages.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::index::Index;
use crate::model::{Model, Surroundings};
use crate::native::clang::Cursor;
use crate::native::isl;
use crate::plan::{Plan, Role, Weighted};
use crate::print::{self, Region, Text};
use crate::read::Reader;
use crate::refusal::{Refusal, Result, remedy};
use crate::remarks::Remarks;
use crate::rewrite::{self, Deferred};
use crate::search::Context;
use crate::semantics::Semantics;
use crate::syntax::{Stmt, StmtKind};

/// Each level of a deeper nest would use up the analysis's budget in turn.
const MAX_LOOP_DEPTH: usize = 10;
/// A region that is known to have no more instances is not worth even the test.
const MAX_TRIVIAL_INSTANCES: i128 = 16;

#[derive(Default)]
pub struct Finder {
    pub device: Text,
    pub host: Text,
    /// The text of each region, and what goes before and after it.
    pub edits: Vec<(Range<usize>, [String; 2])>,
    pub remarks: Remarks,
    /// Each kernel's name and block.
    pub kernels: Vec<(String, [u32; 3])>,
    pub reader: Reader,
    budget: isl::Budget,
    printed_functions: BTreeSet<usize>,
    names: BTreeSet<String>,
}

/// A statement of a list, and its typed form.
pub type Candidate<'a> = (Cursor<'a>, Stmt);

impl Finder {
    pub fn attempt(&mut self, run: &[Candidate<'_>], context: Context<'_>) -> Result<()> {
        let statements: Vec<_> = run.iter().map(|(_, statement)| statement.clone()).collect();
        for statement in &statements {
            if statement.loop_depth() > MAX_LOOP_DEPTH {
                return Err(Refusal::at(
                    &statement.at,
                    format!("it nests over {MAX_LOOP_DEPTH} loops"),
                    remedy::SIMPLER,
                ));
            } else if repeats_helpers(statement) {
                let why = "it only repeats its body, and calls helpers with loops";
                return Err(Refusal::at(
                    &statement.at,
                    why,
                    "those are tried where they are defined",
                ));
            }
        }
        let nests = rewrite::prepare(&mut self.reader.program, &statements, self.reader.semantics);
        let mut listed = nests.clone();
        let deferred = rewrite::defer_sums(&mut self.reader.program, &mut listed);
        if !deferred.sums.is_empty() && self.offload_nests(run, &listed, &deferred, context).is_ok()
        {
            return Ok(());
        }
        self.offload_nests(run, &nests, &Deferred::default(), context)
    }

    fn offload_nests(
        &mut self,
        run: &[Candidate<'_>],
        nests: &[Stmt],
        deferred: &Deferred,
        context: Context<'_>,
    ) -> Result<()> {
        self.budget.renew();
        let span = run[0].0.span().start..run[run.len() - 1].0.span().end;
        let Semantics { wraps, may_flush, .. } = self.reader.semantics;
        let around =
            Surroundings { span: (span.start, span.end), can_repeat: context.can_repeat, wraps };
        let (model, plan) = plan(Model::new(&self.reader.program, nests, around)?, &self.budget)?;
        let is_spread = |at| matches!(plan.roles.get(&at), Some((Role::Axis(_), _)));
        if instances(&plan.original_cycles).is_some_and(|count| count <= MAX_TRIVIAL_INSTANCES)
            || !deferred.sums.iter().all(|it| is_spread(it.1))
        {
            return Err(Refusal::anywhere("it has too few iterations", remedy::MORE_WORK));
        }
        self.budget.check()?;

        let loops: Vec<_> = run.iter().flat_map(|(_, it)| it.loops_in_source()).collect();
        let function = context.function.name().replace(|it: char| !it.is_ascii_alphanumeric(), "_");
        let stem = format!("{}_line{}", function.trim_start_matches('_'), loops[0].line);
        let names =
            (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}_{number}") });
        let name =
            names.into_iter().find(|name| self.names.insert(name.clone())).unwrap_or(stem.clone());
        let (place, capacity) = (&loops[0].to_string(), deferred.capacity);
        let region = Region { model: &model, plan: &plan, name: &name, place, may_flush, capacity };
        let bodies = model.statements.iter().flat_map(|statement| &statement.body);
        print::functions(model.program, bodies, &mut self.printed_functions, &mut self.device);
        self.edits.push((span, region.print(&mut self.device, &mut self.host)));
        let kernels = plan.kernels.iter().enumerate();
        self.kernels.extend(kernels.map(|(number, it)| (region.kernel_name(number), it.block())));
        loops.into_iter().for_each(|at| self.remarks.offloaded(at, &region, deferred));
        Ok(())
    }
}

/// Whether it is a time loop around helpers. The host would run it anyway, and analysing them all
/// at once takes long.
fn repeats_helpers(statement: &Stmt) -> bool {
    let StmtKind::Loop(source) = &statement.kind else { return false };
    let (counters, used) = (source.start.variables(true), source.body.variables(false));
    !counters.is_empty()
        && counters.is_disjoint(&used)
        && source.body.loops().len() > source.body.loops_in_source().len()
}

/// Where the statements as written give only wavefronts, or nothing, their pieces may do better.
fn plan<'a>(model: Model<'a>, budget: &isl::Budget) -> Result<(Model<'a>, Plan)> {
    let whole = Plan::new(&model);
    budget.check()?;
    let depth = whole.as_ref().map_or(usize::MAX, Plan::host_depth);
    if depth > 1 {
        if let Ok(Some(split)) = model.split()
            && let Ok(plan) = Plan::new(&split)
            && plan.host_depth() < depth
            && budget.check().is_ok()
        {
            return Ok((split, plan));
        }
        budget.renew();
    }
    Ok((model, whole?))
}

/// How many instances there are at most, if that is a constant.
fn instances(statements: &[Weighted]) -> Option<i128> {
    let lengths = |Weighted(_, bounds): &Weighted| {
        bounds.lengths().try_fold(1, |all: i128, it| {
            if let Index::Constant(it) = it { all.checked_mul(it) } else { None }
        })
    };
    statements.iter().try_fold(0, |all: i128, statement| all.checked_add(lengths(statement)?))
}
