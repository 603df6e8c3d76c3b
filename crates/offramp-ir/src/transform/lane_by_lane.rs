//! Moves loops that gain nothing from vectors into functions, which a warp calls for each lane.
//!
//! In a loop over a sparse row or a list, every access is a gather and the warp goes on for as long
//! as its longest lane. Each lane alone would read its row in order. In a retry loop, lanes that swap
//! one address would all fail but one.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::{normalise, simplify};
use crate::analysis::addresses::elements;
use crate::analysis::convergence::Convergence;
use crate::analysis::definitions::{Definitions, is_floating};
use crate::analysis::dependence::dependents;
use crate::analysis::indexed::Indexed;
use crate::analysis::neighbours::Neighbours;
use crate::analysis::polling::spin_loops;
use crate::analysis::retries::is_retry_loop;
use crate::analysis::structure::{Node, Structure};
use crate::analysis::variance::{Carry, Variance, Variances};
use crate::analysis::waits::wait_of;
use crate::{Block, BlockData, Convert, Edge, Func, Function, Inst, Module, Op, Terminator, Value};

/// No function of PTX has this name.
const NAME: &str = "lane by lane";
/// A gather costs about as much as running this many instructions for each lane by itself.
const GATHER_COST: usize = 10;
/// This many instructions may go along with neighbouring loops, so that those share one call.
const MAX_BETWEEN: usize = 64;

/// A node's subtree, without the node's own instructions and without the part where all its lanes
/// have met again. Nothing but the arguments of that `join` comes out of it.
struct Region {
    root: Node,
    blocks: Vec<Block>,
    /// `None` if the threads end in the region.
    join: Option<Block>,
}

/// What some blocks do.
#[derive(Clone, Copy, Default)]
struct Work {
    instructions: usize,
    gathers: usize,
    /// Some of those are stores, which no CPU does fast.
    scatters: bool,
    /// Some lane could tell that the others are not in step with it.
    is_convergent: bool,
}

struct Chooser<'a> {
    kernel: &'a Function,
    structure: &'a Structure,
    definitions: Definitions<'a>,
    convergence: Convergence<'a>,
    variances: Variances,
    spin_loops: EntitySet<Block>,
    /// Whether the CPU gathers fast enough for a loop that keeps all its lanes.
    has_gathers: bool,
}

pub fn is_outlined_loop(function: &Function) -> bool {
    function.name == NAME
}

/// The kernel must be normalised, with its locals laid out.
pub fn run_loops_lane_by_lane(module: &mut Module, polling: &EntitySet<Func>, has_gathers: bool) {
    let kernel = &module.functions[module.kernel];
    let structure = &Structure::new(kernel);
    if structure.loops.headers().is_empty() {
        return;
    }
    let mut convergence = Convergence::new(kernel, structure, |_| false);
    let variances =
        Variances::new(kernel, &mut convergence, &|_, _| Carry::Varying, kernel.warp.lanes());
    let (definitions, spin_loops) =
        (Definitions::new(kernel), spin_loops(kernel, structure, polling));
    let chooser =
        Chooser { kernel, structure, definitions, convergence, variances, spin_loops, has_gathers };
    let regions = chooser.regions();
    if regions.is_empty() {
        return;
    }

    let mut rest = kernel.clone();
    let mut callees = Vec::new();
    for region in &regions {
        let callee = Func::from_u32((module.functions.len() + callees.len()) as u32);
        callees.push(outline(&chooser, region, callee, &mut rest));
    }
    simplify(&mut rest);
    normalise(&mut rest);
    module.functions[module.kernel] = rest;
    callees.into_iter().for_each(|callee| _ = module.functions.push(callee));
}

impl Chooser<'_> {
    fn regions(&self) -> Vec<Region> {
        let (mut regions, mut taken) = (Vec::new(), EntitySet::new());
        let mut suited = EntitySet::new();
        for &header in self.structure.loops.headers() {
            let around = self.structure.loops.around(header);
            if around.skip(1).all(|outer| !suited.contains(outer)) && self.suits(header) {
                suited.insert(header);
            }
        }
        for header in self.structure.blocks().filter(|&block| suited.contains(block)) {
            if taken.contains(header) {
                continue;
            }
            let loops_in =
                |region: &Region| region.blocks.iter().filter(|&&b| suited.contains(b)).count();
            let between = |region: &Region| -> Vec<Block> {
                let is_between = |&block: &Block| {
                    self.structure.loops.around(block).all(|l| !suited.contains(l))
                };
                region.blocks.iter().copied().filter(is_between).collect()
            };
            // If some threads end in the loop, its region holds all that the others go on to do.
            let mut best = (self.region(Node::of_loop(header)))
                .filter(|region| !self.work(between(region).into_iter()).is_convergent);
            let above =
                std::iter::successors(Some(Node::of_loop(header)), |&n| self.structure[n].parent);
            for region in above.skip(1).take(MAX_BETWEEN).filter_map(|node| self.region(node)) {
                let between = between(&region);
                let work = self.work(between.iter().copied());
                let stands_in_the_way = |&block: &Block| self.structure.loops.is_header(block);
                if work.is_convergent
                    || work.instructions > MAX_BETWEEN
                    || between.iter().any(stands_in_the_way)
                    || region.blocks.iter().any(|&block| taken.contains(block))
                {
                    break;
                }
                if region.blocks.contains(&header)
                    && loops_in(&region) > best.as_ref().map_or(0, loops_in)
                {
                    best = Some(region);
                }
            }
            taken.extend(best.iter().flat_map(|region| region.blocks.iter().copied()));
            regions.extend(best);
        }
        regions
    }

    fn suits(&self, header: Block) -> bool {
        if is_retry_loop(self.kernel, self.structure, &self.definitions, header) {
            return true;
        }
        let blocks = || self.structure.blocks_of_loop(header);
        let work = self.work(blocks());
        if work.is_convergent || work.gathers * GATHER_COST < work.instructions {
            return false;
        }
        let mut partings = blocks().filter_map(|block| self.parting(header, block)).peekable();
        let is_worth_it = match partings.peek() {
            None => !self.has_gathers || work.scatters,
            Some(_) => partings.any(|condition| !self.is_by_index(condition)),
        };
        let insts = blocks().flat_map(|block| &self.kernel.blocks[block].insts);
        let accesses = insts.filter(|inst| matches!(inst.op, Op::Load(_) | Op::Store(_)));
        let (apart, together): (Vec<_>, Vec<_>) = (accesses.map(|inst| inst.args[0]))
            .filter(|&address| {
                self.structure.loops.contains(header, self.definitions.block(address))
            })
            .filter(|&address| !self.variances.of(address).is_uniform())
            .partition(|&address| self.lies_apart(address));
        is_worth_it && together.is_empty() && self.any_is_foreseen(header, &apart)
    }

    /// The condition on which some lanes leave the loop at this block, while others stay.
    fn parting(&self, header: Block, block: Block) -> Option<Value> {
        let Terminator::Branch(condition, edges) = &self.kernel.blocks[block].terminator else {
            return None;
        };
        let leaves = edges.iter().any(|edge| !self.structure.loops.contains(header, edge.target));
        (leaves && self.convergence.is_divergent(block)).then_some(*condition)
    }

    /// As at the end of a grid-stride loop, whose lanes belong together and part only at the last.
    fn is_by_index(&self, condition: Value) -> bool {
        self.definitions.inst(condition).is_some_and(|inst| {
            inst.op.is_pure()
                && inst.args.iter().all(|&arg| *self.variances.of(arg) != Variance::Varying)
        })
    }

    fn lies_apart(&self, address: Value) -> bool {
        let Self { kernel: function, structure, definitions, variances, .. } = self;
        !variances.of(address).indexed().is_some_and(Indexed::is_flat)
            && !Neighbours { function, structure, definitions, variances }.are_likely(address)
    }

    /// Whether some address does not follow from what the loop loads. In a search, where all do,
    /// lanes in step hide each other's waits for memory.
    fn any_is_foreseen(&self, header: Block, addresses: &[Value]) -> bool {
        let mut convergence = Convergence::new(self.kernel, self.structure, |_| false);
        let loaded = dependents(self.kernel, &mut convergence, |block, inst| {
            !inst.op.is_pure() && self.structure.loops.contains(header, block)
        });
        addresses.iter().any(|&address| !loaded.contains(address))
    }

    fn work(&self, blocks: impl Iterator<Item = Block>) -> Work {
        let mut work = Work::default();
        for block in blocks {
            work.is_convergent |= self.spin_loops.contains(block);
            for inst in &self.kernel.blocks[block].insts {
                let is_free =
                    matches!(inst.op, Op::Convert(Convert::Bitcast) | Op::AssertAligned(_));
                work.instructions += usize::from(!is_free);
                match inst.op {
                    Op::Load(access) | Op::Store(access) => {
                        work.is_convergent |= access.is_strong();
                        if self.lies_apart(inst.args[0]) {
                            work.gathers += elements(self.kernel, inst).0.len();
                            work.scatters |= matches!(inst.op, Op::Store(_));
                        }
                    }
                    Op::Atomic(..) | Op::Call(_) => work.gathers += 1,
                    op => work.is_convergent |= wait_of(op).is_some() || op == Op::ActiveMask,
                }
            }
        }
        work
    }

    fn region(&self, root: Node) -> Option<Region> {
        let data = &self.structure[root];
        let last = data.children.last().copied().filter(|&last| self.structure[last].receives_all);
        let inside = &data.children[..data.children.len() - usize::from(last.is_some())];
        let blocks: Vec<_> =
            inside.iter().flat_map(|&child| self.structure.blocks_under(child)).collect();
        // All ways out must lead to one block, whose parameters have no shape to lose.
        let own = (!root.is_loop()).then(|| root.block());
        let edges = blocks
            .iter()
            .chain(&own)
            .flat_map(|&block| self.kernel.blocks[block].terminator.edges());
        let mut members = EntitySet::new();
        members.extend(blocks.iter().copied());
        let mut ways_out =
            edges.map(|edge| edge.target).filter(|&target| !members.contains(target));
        let join = ways_out.next();
        let ends = |&block: &Block| self.kernel.blocks[block].terminator == Terminator::Exit;
        let fits = match join {
            None => true,
            Some(join) => {
                let mut params = self.kernel.blocks[join].params.iter();
                ways_out.all(|other| other == join)
                    && !blocks.iter().any(ends)
                    && params.all(|&param| *self.variances.of(param) == Variance::Varying)
            }
        };
        (fits && !blocks.is_empty()).then_some(Region { root, blocks, join })
    }
}

/// Gives the function for a region, and puts a call of it in `rest`.
fn outline(chooser: &Chooser, region: &Region, func: Func, rest: &mut Function) -> Function {
    let Chooser { kernel, structure, definitions, .. } = chooser;
    let root = region.root.block();
    let caller = if region.root.is_loop() { structure.cfg.predecessors(root)[0] } else { root };
    let outputs = region.join.map_or(&[][..], |join| &kernel.blocks[join].params);
    let types = || outputs.iter().map(|&value| kernel.values[value]);

    let mut callee = Function {
        name: NAME.into(),
        warp: kernel.warp,
        returns: types().collect(),
        values: kernel.values.clone(),
        ..Function::default()
    };
    let terminator = kernel.blocks[caller].terminator.clone();
    let entry = callee.blocks.push(BlockData { terminator, ..BlockData::default() });
    let back = Terminator::Return(outputs.to_vec());
    let end =
        callee.blocks.push(BlockData { params: outputs.to_vec(), insts: vec![], terminator: back });
    let mut copies = SecondaryMap::with_default(end);
    for &block in &region.blocks {
        copies[block] = callee.blocks.push(kernel.blocks[block].clone());
    }
    let mut defined = EntitySet::new();
    defined.extend(region.blocks.iter().flat_map(|&block| kernel.blocks[block].definitions()));
    let mut free = Vec::new();
    for (_, data) in callee.blocks.iter_mut().filter(|&(block, _)| block != end) {
        data.terminator.edges_mut().iter_mut().for_each(|edge| edge.target = copies[edge.target]);
        if data.terminator == Terminator::Exit {
            data.terminator = Terminator::Return(Vec::new());
        }
        free.extend(data.uses().filter(|&value| defined.insert(value)));
    }
    for value in free {
        // A slot belongs to the function that names it.
        let stands_alone =
            |inst: &&Inst| is_floating(inst) && !matches!(inst.op, Op::SlotAddress(_));
        match definitions.inst(value).filter(stands_alone) {
            Some(inst) => callee.blocks[entry].insts.push(inst.clone()),
            None => callee.blocks[entry].params.push(value),
        }
    }

    let results: Vec<Value> = types().map(|ty| rest.values.push(ty)).collect();
    let mut call = Inst::new(Op::Call(func), &callee.blocks[entry].params, &results);
    let mut insts = region.blocks.iter().flat_map(|&block| &kernel.blocks[block].insts);
    call.line = insts.find(|inst| !inst.op.is_pure()).map_or(0, |inst| inst.line);
    rest.blocks[caller].insts.push(call);
    rest.blocks[caller].terminator = region
        .join
        .map_or(Terminator::Exit, |target| Terminator::Jump(Edge { target, args: results }));
    callee.rebuild_ssa();
    normalise(&mut callee);
    callee
}
