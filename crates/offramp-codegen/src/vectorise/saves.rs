//! Decides where the vectors that points carry are saved.
//!
//! Saving each at every point would take code in proportion to the product of their numbers. So one that
//! many points carry is saved as it is made, and no point saves what is in its slot already.

use offramp_ir::analysis::definitions::{Definitions, is_floating, resumes};
use offramp_ir::analysis::variance::{Variance, Variances};
use offramp_ir::{Block, Cfg, Function, Op, Terminator, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::machine::Machine;

/// With fewer points, a save that may never be needed costs more than it spares.
const MANY_POINTS: usize = 4;

/// A slot goes by the name of the kernel's value that it is for.
type Name = Value;

#[derive(Default)]
pub struct Saves {
    /// The slots that a value is saved in as it is made.
    early: FxHashMap<Value, Vec<Name>>,
    /// What the block that suspends need not save.
    needless: FxHashSet<(Block, Name)>,
    /// The parameters that are read from a slot, which spares each point that leads to them from restoring it.
    restored: FxHashMap<Value, Name>,
}

impl Saves {
    pub fn new(
        machine: &Machine,
        cfg: &Cfg,
        definitions: &Definitions,
        variances: &Variances,
    ) -> Self {
        let (function, resumes) = (&machine.function, resumes(&machine.function));
        let vectors = |point: u32| {
            let names = machine.points[point as usize].carried.iter().map(|&(name, _)| name);
            let all = names.zip(resumes[&point].results.iter().copied()).enumerate();
            all.filter(|&(_, (_, restored))| *variances.of(restored) == Variance::Varying)
        };
        let (mut wanted, mut carriers) = (Vec::new(), FxHashMap::<Name, usize>::default());
        for &block in cfg.order() {
            let Terminator::Suspend(point, values) = &function.blocks[block].terminator else {
                continue;
            };
            for (index, (name, _)) in vectors(*point) {
                wanted.push((block, name, values[index]));
                *carriers.entry(name).or_default() +=
                    usize::from(!machine.points[*point as usize].starts_phase);
            }
        }

        let (mut saves, mut flow) =
            (Self::default(), Flow { function, cfg, definitions, written: Default::default() });
        let mut pending = Vec::from_iter(wanted.iter().map(|&(_, name, value)| (name, value)));
        let mut seen = FxHashSet::default();
        while let Some((name, value)) = pending.pop() {
            if carriers[&name] < MANY_POINTS || !seen.insert((name, value)) {
                continue;
            }
            match flow.sources(value) {
                Some(sources) => pending.extend(sources.into_iter().map(|source| (name, source))),
                None => saves.early.entry(value).or_default().push(name),
            }
        }

        for (block, data) in function.blocks.iter() {
            let restored = data.insts.iter().flat_map(|inst| match inst.op {
                Op::Resume(point) => Vec::from_iter(vectors(point).map(|(_, pair)| pair)),
                _ => Vec::new(),
            });
            let early = data
                .definitions()
                .flat_map(|it| saves.early(it).iter().map(move |&name| (name, it)));
            flow.written.extend(restored.chain(early).map(|(name, value)| ((block, name), value)));
        }
        let mut proven = FxHashSet::default();
        let needless = wanted.into_iter().filter(|&claim| flow.holds(claim, &mut proven));
        saves.needless = needless.map(|(block, name, _)| (block, name)).collect();

        let mut names = FxHashMap::default();
        names.extend(
            resumes.keys().flat_map(|&it| vectors(it)).map(|(_, (name, value))| (value, name)),
        );
        for (block, data) in function.blocks.iter().filter(|_| machine.suspends()) {
            for &param in &data.params {
                let incoming = flow.incoming(block, param);
                let Some(&name) = incoming.iter().find_map(|(_, source)| names.get(source)) else {
                    continue;
                };
                if incoming
                    .iter()
                    .all(|&(from, source)| flow.holds((from, name, source), &mut proven))
                {
                    saves.restored.insert(param, name);
                }
            }
        }
        saves
    }

    pub fn restored(&self, param: Value) -> Option<Name> {
        self.restored.get(&param).copied()
    }

    pub fn early(&self, value: Value) -> &[Name] {
        self.early.get(&value).map_or(&[], Vec::as_slice)
    }

    pub fn is_needless(&self, block: Block, name: Name) -> bool {
        self.needless.contains(&(block, name))
    }
}

/// That at the end of a block, a slot holds a value for each lane that gets there.
type Claim = (Block, Name, Value);

struct Flow<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    definitions: &'a Definitions<'a>,
    /// What a block last saves in a slot, or finds there. A block that resumes has nothing before that.
    written: FxHashMap<(Block, Name), Value>,
}

impl Flow<'_> {
    /// What a value at the start of a block is at the end of each block before it.
    fn incoming(&self, block: Block, value: Value) -> Vec<(Block, Value)> {
        let index = self.function.blocks[block].params.iter().position(|&param| param == value);
        let edges = self.cfg.predecessors(block).iter().flat_map(|&from| {
            let edges = self.function.blocks[from].terminator.edges().iter();
            edges.filter(|edge| edge.target == block).map(move |edge| (from, edge))
        });
        edges.map(|(from, edge)| (from, index.map_or(value, |index| edge.args[index]))).collect()
    }

    /// The values that could be saved in its place, or `None` if it has to be saved itself.
    fn sources(&self, value: Value) -> Option<Vec<Value>> {
        if let Some(inst) = self.definitions.inst(value) {
            return (is_floating(inst) || matches!(inst.op, Op::Resume(_))).then(Vec::new);
        }
        let incoming = self.incoming(self.definitions.block(value), value).into_iter();
        let sources = Vec::from_iter(incoming.map(|(_, source)| source));
        let has_no_place = |&source: &Value| {
            self.definitions.inst(source).is_some_and(|it| is_floating(it) && it.op != Op::Undef)
        };
        (!sources.iter().any(has_no_place)).then_some(sources)
    }

    fn holds(&self, claim: Claim, proven: &mut FxHashSet<Claim>) -> bool {
        let (mut assumed, mut pending) = (FxHashSet::default(), vec![claim]);
        while let Some(claim @ (block, name, value)) = pending.pop() {
            let inst = self.definitions.inst(value);
            if inst.is_some_and(|it| it.op == Op::Undef)
                || proven.contains(&claim)
                || !assumed.insert(claim)
            {
                continue;
            }
            let is_new = block == Function::ENTRY
                || inst.is_some() && self.definitions.block(value) == block;
            match self.written.get(&(block, name)) {
                Some(&written) if written == value => {}
                None if !is_new => pending.extend(
                    self.incoming(block, value).into_iter().map(|(from, it)| (from, name, it)),
                ),
                _ => return false,
            }
        }
        proven.extend(assumed);
        true
    }
}
