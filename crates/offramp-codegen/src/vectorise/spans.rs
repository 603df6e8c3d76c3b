//! Finds the stretches of memory that an access covers, when its lanes lie close together.

use std::ops::Range;

use offramp_abi::kernel::WARP_SIZE;
use offramp_ir::Space;
use offramp_ir::analysis::indexed::Indexed;
use offramp_ir::vector::CACHE_LINE;

/// The most pieces that a warp is cut into.
const MAX_SPANS: usize = 8;
/// A span may be this many times as long as what its lanes use of it.
const MAX_SPARSENESS: usize = 4;
/// In shared memory, where the gaps cost no traffic.
const MAX_SHARED_SPARSENESS: usize = 8;

/// Neighbouring elements that some neighbouring lanes access.
#[derive(Debug, PartialEq)]
pub struct Span {
    pub lanes: Range<usize>,
    /// The lane whose address is the span's start.
    pub anchor: usize,
    /// The element at which each lane starts.
    pub positions: Vec<usize>,
    /// For each element, the lanes that use it, and which of their elements it is.
    pub users: Vec<Vec<(usize, usize)>>,
}

impl Span {
    /// With unused elements: so many before it, and then up to a multiple of `length`.
    pub fn widened(&self, before: usize, length: usize) -> Self {
        let used =
            self.users.iter().rposition(|users| !users.is_empty()).map_or(0, |last| last + 1);
        let mut users = [&vec![Vec::new(); before], &self.users[..used]].concat();
        users.resize(users.len().next_multiple_of(length), Vec::new());
        let positions = self.positions.iter().map(|position| position + before).collect();
        Self { lanes: self.lanes.clone(), anchor: self.anchor, positions, users }
    }
}

/// An access to `count` elements of `bytes` each, in every lane.
#[derive(Clone, Copy)]
pub struct Pattern<'a> {
    pub address: &'a Indexed,
    pub bytes: usize,
    pub count: usize,
    /// Whether several lanes may use one element.
    pub sharing: bool,
    /// Whether a span may have elements that no lane uses.
    pub gaps: bool,
    pub space: Space,
}

impl Pattern<'_> {
    /// The cheapest way to cover the access, if it is not better gathered or scattered.
    pub fn spans(self) -> Option<Vec<Span>> {
        let counts = std::iter::successors(Some(self.address.rows), |count| Some(2 * count));
        let most = MAX_SPANS * self.address.lanes / WARP_SIZE;
        let cuts = counts.take_while(|&count| count <= most).filter_map(|count| {
            let length = self.address.lanes / count;
            (0..count).map(|index| self.span(index * length..(index + 1) * length)).collect()
        });
        cuts.min_by_key(|spans: &Vec<Span>| spans.iter().map(|span| self.cost(span)).sum::<usize>())
    }

    fn span(self, lanes: Range<usize>) -> Option<Span> {
        let anchor = lanes.clone().min_by_key(|&lane| self.address.offset(lane))?;
        let sparseness = match self.space {
            Space::Shared => MAX_SHARED_SPARSENESS,
            _ => MAX_SPARSENESS * self.count.min(2),
        };
        let limit = sparseness * lanes.len();
        let position = |lane| {
            let distance =
                usize::try_from(self.address.offset(lane).abs_diff(self.address.offset(anchor)))
                    .ok()?;
            (distance % self.bytes == 0)
                .then_some(distance / self.bytes)
                .filter(|&position| position < limit)
        };
        let positions: Vec<usize> = lanes.clone().map(position).collect::<Option<_>>()?;
        let mut users =
            vec![Vec::new(); (positions.iter().max()? + self.count).next_power_of_two()];
        for (lane, position) in lanes.clone().zip(&positions) {
            (0..self.count).for_each(|element| users[position + element].push((lane, element)));
        }
        let fits =
            |users: &Vec<_>| (self.gaps || !users.is_empty()) && (self.sharing || users.len() <= 1);
        users.iter().all(fits).then_some(Span { lanes, anchor, positions, users })
    }

    /// Roughly, in instructions.
    fn cost(self, span: &Span) -> usize {
        let lines = (span.users.len() * self.bytes).div_ceil(CACHE_LINE);
        let in_order = span
            .positions
            .iter()
            .enumerate()
            .all(|(lane, &position)| lane * self.count == position);
        1 + lines * if in_order { 2 } else { 3 }
    }
}
