//! Random operations on random layouts agree with a hash map. `SPARSE_SEEDS=100..200` tries others.

use std::collections::HashMap;
use std::ops::Range;

use fastrand::Rng;
use offramp::sparse::{PoolSize, Tree};
use offramp::{Device, Kernel, Shape};

use super::layouts::{Index, Kind, Layout, with_type};
use super::model::Model;

const SEEDS: Range<u64> = 0..4;
const STEPS: usize = 40;
/// The operations of a step are repeated until there are this many, so that workers race.
const RACERS: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Verb {
    Store,
    Add,
    Activate,
    Deactivate,
    Append,
    Read,
    Query,
    Length,
}

#[derive(Clone, Copy, Debug)]
struct Operation {
    verb: Verb,
    node: usize,
    index: Index,
    value: u8,
}

struct Trial<'a> {
    rng: Rng,
    layout: &'a Layout,
    model: Model<'a>,
    device: &'a Device,
    tree: Tree,
    operate: Kernel,
    visits: Vec<Kernel>,
}

#[test]
fn trees_agree_with_a_hash_map() {
    let range = |text: String| {
        let (start, end) = text.split_once("..").expect("SPARSE_SEEDS is a range");
        start.parse().unwrap()..end.parse().unwrap()
    };
    let device = Device::open().unwrap();
    device.set_sparse_pool(PoolSize::Bytes(64 << 20)).unwrap();
    // It keeps the pool, so that each tree gets the pages of the one before.
    let _keeper = super::grid(&device);
    for seed in std::env::var("SPARSE_SEEDS").map_or(SEEDS, range) {
        let mut rng = Rng::with_seed(seed);
        let layout = &Layout::random(&mut rng);
        println!("seed {seed}:\n{}", layout.source());
        let source = layout.source() + include_str!("operations.cu");
        let module = device.load_cuda("operations.cu", &source, &[]).unwrap();
        let mut trial = Trial {
            rng,
            layout,
            model: Model::new(layout),
            device: &device,
            tree: device.create_tree("N0", layout.nodes(0)).unwrap(),
            operate: module.kernel("operate").unwrap(),
            visits: (1..layout.0.len())
                .map(|n| module.kernel(&format!("visit{n}")).unwrap())
                .collect(),
        };
        for _ in 0..STEPS {
            trial.step();
            trial.check();
        }
    }
}

impl Trial<'_> {
    fn allows(&self, verb: Verb, node: usize) -> bool {
        let holder = self.layout.holder(node).map(|holder| self.layout.0[holder].kind);
        match (verb, self.layout.0[node].kind) {
            (Verb::Query, _) | (Verb::Store | Verb::Read, Kind::Place { .. }) => true,
            (Verb::Deactivate, _) => holder.is_some(),
            (Verb::Activate, kind) => !matches!(kind, Kind::Place { .. }),
            (Verb::Add, Kind::Place { bytes }) => bytes >= 4,
            (Verb::Append | Verb::Length, Kind::Place { .. }) => {
                matches!(holder, Some(Kind::Dynamic { .. }))
            }
            _ => false,
        }
    }

    /// Stores to one cell agree on their value.
    fn invent(&mut self, verb: Verb, most: usize) -> Vec<Operation> {
        let nodes =
            Vec::from_iter((1..self.layout.0.len()).filter(|&node| self.allows(verb, node)));
        let (count, salt) = (self.rng.usize(1..=most), self.rng.u32(..1000));
        let operation = |_| {
            let node = *self.rng.choice(&nodes)?;
            let index = self.layout.0[node].extent.map(|extent| self.rng.u32(..extent));
            let value = (index.iter().fold(salt, |hash, i| (hash * 31 + i) % 251) + 1) as u8;
            Some(Operation { verb, node, index, value })
        };
        (0..count).filter_map(operation).collect()
    }

    fn run(&self, operations: &[Operation]) -> Vec<u64> {
        let encode = |&Operation { verb, node, index, value }: &Operation| {
            let at = |axis: usize| index[axis] as i32 + self.layout.0[node].lowest[axis];
            [node as i32, verb as i32, at(0), at(1), at(2), at(3), value.into(), 0]
        };
        let encoded = self.device.upload(&Vec::from_iter(operations.iter().map(encode))).unwrap();
        let answers = self.device.zeroed(operations.len()).unwrap();
        let (stream, shape) = (self.device.default_stream(), Shape::covering(operations.len(), 64));
        let count = operations.len() as i32;
        crate::launch(stream, &self.operate, shape, &[&self.tree, &encoded, &count, &answers])
            .unwrap();
        answers.to_vec().unwrap()
    }

    /// Runs each operation the number of times that this returns, in any order.
    fn race(&mut self, operations: &[Operation]) -> u64 {
        let copies = RACERS / operations.len().max(1);
        let mut all = operations.repeat(copies);
        self.rng.shuffle(&mut all);
        self.run(&all);
        copies as u64
    }

    fn note(&mut self, operations: &[Operation], copies: u64) {
        for &Operation { verb, node, index, value } in operations {
            match verb {
                Verb::Store => self.model.store(node, index, value.into()),
                Verb::Add => {
                    self.model.store(
                        node,
                        index,
                        self.model.value(node, index) + copies * u64::from(value),
                    );
                }
                Verb::Activate => self.model.activate(node, index),
                _ => self.model.deactivate(node, index),
            }
        }
    }

    fn step(&mut self) {
        let choice = self.rng.usize(..12);
        match [Verb::Store, Verb::Add, Verb::Activate, Verb::Deactivate].get(choice) {
            Some(&verb) => {
                let operations = self.invent(verb, if verb == Verb::Deactivate { 10 } else { 200 });
                let copies = self.race(&operations);
                self.note(&operations, copies);
            }
            None if choice < 6 => self.append(),
            None if choice < 9 => self.store_while_deactivating(),
            None => self.call_the_host(choice - 9),
        }
    }

    /// Appends to one list get the next indices, in any order.
    fn append(&mut self) {
        let (mut operations, mut free) = (self.invent(Verb::Append, 200), HashMap::new());
        let list_of = |layout: &Layout, op: &Operation| {
            let list = layout.0[op.node].parent;
            let Kind::Dynamic { axis, .. } = layout.0[list].kind else { unreachable!() };
            ((list, layout.within(layout.0[list].parent, op.node, op.index)), axis)
        };
        operations.retain(|op| {
            let ((key, axis), length) =
                (list_of(self.layout, op), self.model.length(op.node, op.index));
            let indices: &mut Vec<u32> = free.entry(key).or_default();
            let next = length as u32 + indices.len() as u32;
            (next < self.layout.0[op.node].extent[axis]).then(|| indices.push(next)).is_some()
        });
        for (op, answer) in operations.iter().zip(self.run(&operations)) {
            let ((key, axis), mut index) = (list_of(self.layout, op), op.index);
            index[axis] = (answer as i32 - self.layout.0[op.node].lowest[axis]) as u32;
            let indices = free.get_mut(&key).unwrap();
            indices.swap_remove(
                indices.iter().position(|&it| it == index[axis]).expect("a new index"),
            );
            self.model.store(op.node, index, op.value.into());
        }
    }

    /// A contested cell may lose its store. Deactivating once more makes the outcome certain.
    fn store_while_deactivating(&mut self) {
        let stores = self.invent(Verb::Store, 30);
        let same_cells =
            stores.iter().step_by(3).filter(|op| self.allows(Verb::Deactivate, op.node));
        let mut drops =
            Vec::from_iter(same_cells.map(|&op| Operation { verb: Verb::Deactivate, ..op }));
        drops.extend(self.invent(Verb::Deactivate, 5));
        self.race(&[&stores[..], &drops].concat());
        self.tree.synchronize().unwrap();
        let ask =
            |verb| self.run(&Vec::from_iter(stores.iter().map(|&op| Operation { verb, ..op })));
        for ((op, value), is_active) in stores.iter().zip(ask(Verb::Read)).zip(ask(Verb::Query)) {
            let is_contested =
                drops.iter().any(|it| self.model.covers((it.node, it.index), (op.node, op.index)));
            assert!(
                value == u64::from(op.value) && is_active == 1 || value == 0 && is_contested,
                "{op:?}: {value}"
            );
        }
        self.run(&drops);
        self.note(&[stores, drops].concat(), 1);
    }

    fn call_the_host(&mut self, choice: usize) {
        if choice == 0 {
            let node = self.rng.usize(..self.layout.0.len());
            self.tree.deactivate_all(&format!("N{node}")).unwrap();
            return self.model.deactivate_all(node);
        }
        let Operation { node, index: corner, value, .. } = self.invent(Verb::Store, 1)[0];
        let (spec, name) = (&self.layout.0[node], &format!("N{node}"));
        let Kind::Place { bytes } = spec.kind else { unreachable!() };
        let cells = spec
            .indices()
            .filter(|index| choice == 1 || (0..4).all(|axis| index[axis] >= corner[axis]));
        let cells = Vec::from_iter(
            cells.map(|index| (index, value * u8::from(choice == 1 || self.rng.u8(..9) == 0))),
        );
        if choice == 1 {
            with_type!(bytes, T => self.tree.fill(name, T::from(value))).unwrap();
        } else {
            let mut ranges = spec.ranges();
            ranges
                .iter_mut()
                .zip(corner)
                .for_each(|(range, skipped)| range.start += i64::from(skipped));
            let values = cells.iter().map(|&(_, value)| value);
            with_type!(bytes, T => self.tree.write(name, &ranges, &Vec::from_iter(values.map(T::from)))).unwrap();
        }
        for (index, value) in cells {
            if self.model.is_active(node, index) || choice == 2 && value != 0 {
                self.model.store(node, index, value.into());
            }
        }
    }

    fn check(&self) {
        let mut questions = Vec::new();
        for (node, spec) in self.layout.0.iter().enumerate().skip(1) {
            self.check_loop(node);
            if let Kind::Place { bytes } = spec.kind {
                let (name, ranges) = (&format!("N{node}"), &spec.ranges());
                let found: Vec<u64> = with_type!(bytes, T => self.tree.read::<T>(name, ranges).unwrap().into_iter().map(Into::<u64>::into).collect());
                let expected =
                    Vec::from_iter(spec.indices().map(|index| self.model.value(node, index)));
                assert_eq!(found, expected, "the values of {name}");
            }
            for verb in [Verb::Read, Verb::Query, Verb::Length]
                .into_iter()
                .filter(|&it| self.allows(it, node))
            {
                questions.extend(spec.indices().map(|index| Operation {
                    verb,
                    node,
                    index,
                    value: 0,
                }));
            }
        }
        for (&Operation { verb, node, index, .. }, answer) in
            questions.iter().zip(self.run(&questions))
        {
            let expected = match verb {
                Verb::Read => self.model.value(node, index),
                Verb::Query => self.model.is_active(node, index).into(),
                _ => self.model.length(node, index),
            };
            assert_eq!(answer, expected, "{verb:?} of N{node} at {index:?}");
        }
        for (n, node) in self.tree.report().unwrap().nodes.iter().enumerate() {
            let Some(slots) = node.allocator else { continue };
            assert_eq!((slots.live, slots.recycled), (self.model.live(n), 0), "the slots of N{n}");
        }
    }

    fn check_loop(&self, node: usize) {
        let spec = &self.layout.0[node];
        let expected =
            Vec::from_iter(spec.indices().filter(|&index| self.model.is_active(node, index)));
        let visits = self.device.zeroed::<[i32; 4]>(expected.len() + 1).unwrap();
        let room = visits.len() as i32;
        // SAFETY: the kernel stays within the room that it is told of.
        unsafe {
            self.tree.for_each(&format!("N{node}"), &self.visits[node - 1], &[&visits, &room])
        }
        .unwrap();
        let visits = visits.to_vec().unwrap();
        let from_zero =
            |at: &[i32; 4]| std::array::from_fn(|axis| (at[axis] - spec.lowest[axis]) as u32);
        let mut found: Vec<Index> = visits[1..].iter().map(from_zero).collect();
        found.sort();
        assert_eq!(
            (visits[0][0] as usize, found),
            (expected.len(), expected),
            "the loop over N{node}"
        );
    }
}
