//! Removes what no effect depends on: instructions, parameters, results and slots.

use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};

use crate::vector::{Inst, Kernel, Op, Place, Region, Slot, Value};

pub fn remove_dead_code(kernel: &mut Kernel) {
    let mut needs =
        Needs { values: kernel.values.len(), slots: kernel.slots.len(), ..Needs::default() };
    kernel.entries.iter().for_each(|entry| needs.region(entry, ROOT));
    let live = needs.reached();

    let (mut slots, mut names) = (PrimaryMap::new(), SecondaryMap::new());
    for (slot, &data) in kernel.slots.iter().filter(|&(slot, _)| live.contains(needs.slot(slot))) {
        names[slot] = Some(slots.push(data));
    }
    kernel.slots = slots;
    let mut sweep = Sweep { live: &live, next: needs.first_inst(), names };
    kernel.entries.iter_mut().for_each(|entry| sweep.region(entry));
}

/// The root, then the values, the slots, and the instructions in the order of a walk.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Node(u32);
cranelift_entity::entity_impl!(Node);

const ROOT: Node = Node(0);

fn node(value: Value) -> Node {
    Node::new(1 + value.index())
}

/// What needs what.
#[derive(Default)]
struct Needs {
    values: usize,
    slots: usize,
    insts: usize,
    edges: Vec<(u32, Node)>,
}

impl Needs {
    fn slot(&self, slot: Slot) -> Node {
        Node::new(1 + self.values + slot.index())
    }

    fn first_inst(&self) -> usize {
        1 + self.values + self.slots
    }

    fn add(&mut self, from: Node, to: impl IntoIterator<Item = Value>) {
        self.edges.extend(to.into_iter().map(|to| (from.0, node(to))));
    }

    fn pair(&mut self, from: &[Value], to: &[Value]) {
        self.edges.extend(from.iter().zip(to).map(|(&from, &to)| (node(from).0, node(to))));
    }

    fn region(&mut self, region: &Region, holder: Node) {
        for inst in &region.insts {
            let this = Node::new(self.first_inst() + self.insts);
            self.insts += 1;
            self.edges.push((this.0, holder));
            self.edges.extend(inst.results.iter().map(|&result| (node(result).0, this)));
            self.inst(inst, this);
            inst.regions.iter().for_each(|region| self.region(region, this));
        }
    }

    fn inst(&mut self, inst: &Inst, this: Node) {
        match inst.op {
            Op::Get(Place::Slot(slot)) => self.edges.push((this.0, self.slot(slot))),
            Op::Set(Place::Slot(slot)) => self.edges.push((self.slot(slot).0, this)),
            _ if !inst.is_optional() => self.edges.push((ROOT.0, this)),
            _ => {}
        }
        match (&inst.op, &inst.regions[..]) {
            (Op::Loop, [body]) => {
                let (again, next, results) = body.round();
                self.add(this, [again]);
                self.pair(&body.params, &inst.args);
                self.pair(&body.params, next);
                self.pair(&inst.results, results);
            }
            (Op::EachLane(_), [body]) => {
                self.add(this, [inst.args[0]]);
                self.pair(&body.params, &inst.args);
                self.pair(&inst.results, &body.yields);
            }
            (op, regions) => {
                self.add(this, inst.args.iter().copied());
                for region in regions {
                    match op {
                        Op::If(_) => self.pair(&inst.results, &region.yields),
                        _ => self.add(this, region.yields.iter().copied()),
                    }
                }
            }
        }
    }

    fn reached(&mut self) -> EntitySet<Node> {
        self.edges.sort_unstable_by_key(|&(from, _)| from);
        let (mut reached, mut pending) = (EntitySet::new(), vec![ROOT]);
        while let Some(node) = pending.pop() {
            let edges = &self.edges[self.edges.partition_point(|&(from, _)| from < node.0)..];
            let needed = edges.iter().take_while(|&&(from, _)| from == node.0).map(|&(_, to)| to);
            pending.extend(needed.filter(|&to| reached.insert(to)));
        }
        reached
    }
}

struct Sweep<'a> {
    live: &'a EntitySet<Node>,
    /// The node of the next instruction.
    next: usize,
    names: SecondaryMap<Slot, Option<Slot>>,
}

impl Sweep<'_> {
    fn region(&mut self, region: &mut Region) {
        region.insts.retain_mut(|inst| {
            let is_live = self.live.contains(Node::new(self.next));
            self.next += 1;
            inst.regions.iter_mut().for_each(|region| self.region(region));
            if is_live {
                self.trim(inst);
            }
            is_live
        });
    }

    fn trim(&self, inst: &mut Inst) {
        let are_live = |values: &[Value]| {
            Vec::from_iter(values.iter().map(|&value| self.live.contains(node(value))))
        };
        if let Op::Get(Place::Slot(slot)) | Op::Set(Place::Slot(slot)) = &mut inst.op {
            *slot = self.names[*slot].expect("what is live has a live slot");
        }
        if !matches!(inst.op, Op::If(_) | Op::Loop | Op::EachLane(_)) {
            return;
        }
        let (results, mut params) = (are_live(&inst.results), are_live(&inst.regions[0].params));
        let mut yields = results.clone();
        match inst.op {
            Op::Loop => yields = [&[true], &params[..], &results].concat(),
            Op::EachLane(_) => params[0] = true,
            _ => params = vec![true],
        }
        inst.args = kept(&inst.args, &params).collect();
        inst.results = kept(&inst.results, &results).collect();
        for region in &mut inst.regions {
            region.params = kept(&region.params, &params).collect();
            region.yields = kept(&region.yields, &yields).collect();
        }
    }
}

fn kept(values: &[Value], are_live: &[bool]) -> impl Iterator<Item = Value> {
    values.iter().zip(are_live).filter_map(|(&value, &is_live)| is_live.then_some(value))
}
