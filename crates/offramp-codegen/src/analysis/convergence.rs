//! Where threads that started together are still together.
//!
//! The threads may be those of a warp or of a block: the caller says which branches divide them.
//! Threads that take a *quiet* way out, one that leads to their end and meets nobody, are not
//! missed by those who go on.

use cranelift_entity::{EntitySet, SecondaryMap};
use offramp_ptx::ir::{Block, Function, Terminator};

use super::structure::{Node, Structure};

pub struct Convergence<'a> {
    function: &'a Function,
    structure: &'a Structure,
    quiet: EntitySet<Node>,
    /// Quiet nodes after which the others go on, which they do not after a trap.
    exits: EntitySet<Node>,
    /// Nodes that all of their parent's threads get to, except those who leave quietly.
    reunions: EntitySet<Node>,
    divergent: EntitySet<Block>,
    /// Nodes that may be entered by only some of their parent's threads at a time.
    partly_entered: EntitySet<Node>,
    first_partial_edge: SecondaryMap<Node, Option<(Block, usize)>>,
    /// The depth of the nearest ancestor-or-self that only some threads run, or zero.
    split_depth: SecondaryMap<Node, u32>,
    merges: EntitySet<Node>,
    ragged_loops: EntitySet<Block>,
}

impl<'a> Convergence<'a> {
    /// Starts from the hope that no branch diverges. `meets` tells where threads wait for others.
    pub fn new(
        function: &'a Function,
        structure: &'a Structure,
        meets: impl Fn(Block) -> bool,
    ) -> Self {
        let meeting = structure.reach(function, |_| false, |node| meets(node.block()));
        // Threads may reach a shared way out at different times without any edge showing it, so it
        // counts as quiet only if that can prove a meeting complete.
        let has_meetings = meeting[Node::of_block(Function::ENTRY)] == 0;
        let is_quiet = |&node: &Node| {
            let data = &structure[node];
            data.closed && meeting[node] > 0 && (data.edges_in == 1 || has_meetings)
        };
        let mut quiet = EntitySet::new();
        quiet.extend(structure.order().iter().copied().filter(is_quiet));
        let is_exit = |node: Node| {
            matches!(
                function.blocks[node.block()].terminator,
                Terminator::Exit | Terminator::Return(_)
            )
        };
        let exiting = structure.reach(function, |_| false, is_exit);
        let mut exits = EntitySet::new();
        exits.extend(quiet.iter().filter(|&node| exiting[node] == 0));
        let loud = |node| !quiet.contains(node);
        let reach = structure.reach(function, loud, |node| loud(node) && structure[node].closed);
        let mut reunions = EntitySet::new();
        reunions.extend(
            structure.order().iter().filter_map(|&n| structure.funnel(function, n, &reach, loud)),
        );
        Self {
            function,
            structure,
            quiet,
            exits,
            reunions,
            divergent: EntitySet::new(),
            partly_entered: EntitySet::new(),
            first_partial_edge: SecondaryMap::new(),
            split_depth: SecondaryMap::new(),
            merges: EntitySet::new(),
            ragged_loops: EntitySet::new(),
        }
    }

    /// Visits the blocks in running order. `visit` learns whether the block [merges](Self::merges),
    /// and tells whether its branch diverges. Returns whether another sweep would find more.
    pub fn sweep(&mut self, mut visit: impl FnMut(Block, bool) -> bool) -> bool {
        let mut changed = false;
        for &node in self.structure.order() {
            let data = &self.structure[node];
            let split = self.partly_entered.contains(node) && !self.reunions.contains(node);
            let inherited = data.parent.map_or(0, |parent| self.split_depth[parent]);
            self.split_depth[node] = if split { data.depth } else { inherited };
            if !node.is_loop() {
                if visit(node.block(), self.merges.contains(node)) {
                    self.divergent.insert(node.block());
                }
                changed |= self.follow_edges(node);
            }
        }
        changed
    }

    fn follow_edges(&mut self, node: Node) -> bool {
        let (structure, block) = (self.structure, node.block());
        let targets: Vec<Node> = structure.targets(self.function, node).collect();
        let mut changed = false;
        for (index, &to) in targets.iter().enumerate() {
            let divides = self.is_divergent(block) && !self.quiet.contains(targets[1 - index]);
            let uneven = self.is_divergent(block) && self.quiet.contains(to);
            let partial_below = |depth| divides || uneven || self.split_depth[node] > depth;
            if structure.loops.is_header(to.block()) && !to.is_loop() {
                continue;
            }
            if partial_below(structure[to].depth - 1) {
                self.partly_entered.insert(to);
                // An edge that carries all threads or none leaves nobody for a second one.
                let first = *self.first_partial_edge[to].get_or_insert((block, index));
                if first != (block, index) || self.quiet.contains(to) && structure[to].edges_in > 1
                {
                    self.merges.insert(to);
                }
            }
            for header in structure.loops.left_between(block, to.block()) {
                let body = Node::of_block(header);
                if partial_below(structure[body].depth) {
                    self.merges.insert(to);
                    self.ragged_loops.insert(header);
                    changed |= !self.quiet.contains(to) && self.partly_entered.insert(body);
                }
            }
        }
        changed
    }

    pub fn is_divergent(&self, block: Block) -> bool {
        self.divergent.contains(block)
    }

    /// Whether threads may arrive at this block by different edges, or in different iterations.
    pub fn merges(&self, block: Block) -> bool {
        self.merges.contains(Node::of_block(block))
    }

    /// Whether all threads run this block together, except those who leave quietly.
    pub fn is_convergent(&self, block: Block) -> bool {
        self.split_depth[Node::of_block(block)] == 0
    }

    /// Whether some threads may leave this loop before others.
    pub fn is_ragged(&self, header: Block) -> bool {
        self.ragged_loops.contains(header)
    }

    /// Whether some threads may leave quietly at the end of this block, while others go on.
    pub fn loses_threads(&self, block: Block) -> bool {
        let mut targets = self.structure.targets(self.function, Node::of_block(block));
        (self.is_divergent(block) || !self.is_convergent(block))
            && targets.any(|to| self.exits.contains(to))
    }
}
