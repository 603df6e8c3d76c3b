//! Loads whose addresses have [parts](offramp_ir::analysis::partition): a scalar for each part that
//! shares an address, and a masked vector for each that lies close together.

use offramp_ir::analysis::partition::{Context, Part, shuffled_lanes};
use offramp_ir::{Inst, Op, Space, Type, Value, vector};
use rustc_hash::FxHashMap;

use super::memory::Transfer;
use super::{Gang, Val};

/// A part's window has at most this many elements for each that the whole gang loads.
const MAX_SPARSENESS: usize = 8;
/// The lanes that share a row of a matrix's fragment.
const QUAD: usize = 4;

/// Neighbouring elements that hold what a part loads.
struct Window {
    /// In bytes from the address of the part's first lane.
    start: i64,
    /// For each element, the lanes that use it, and which of their elements it is.
    users: Vec<Vec<(usize, usize)>>,
    /// The element at which each of the part's lanes starts.
    positions: Vec<usize>,
}

impl Gang<'_> {
    fn context(&self) -> Context<'_> {
        let super::Facts { function, definitions, variances, .. } = self.facts;
        Context { function, definitions, variances, lanes: self.width }
    }

    fn parts_of(&self, value: Value) -> Option<Vec<Part>> {
        self.facts.partitions.borrow_mut().of(self.context(), value)
    }

    /// A vector for each of the load's results, if it can be made by parts.
    pub fn load_parts(&self, inst: &Inst, transfer: Transfer) -> Option<Vec<Val>> {
        let (b, Transfer { access, address, ty, count, mask, .. }) = (self.b, transfer);
        let parts = match access.space {
            Space::Global | Space::Generic => {
                self.parts_of(inst.results[0]).or_else(|| self.parts_of(address))?
            }
            Space::Shared => self.parts_of(address).filter(|parts| are_quads(parts))?,
            _ => return None,
        };
        let window = |part: &Part| match part.iter().all(|&(_, distance)| distance == 0) {
            true => Some(None),
            false => self.window(transfer, part, are_quads(&parts)).map(Some),
        };
        let windows = parts.iter().map(window).collect::<Option<Vec<_>>>()?;

        // What was loaded lies end to end, and each lane's elements start at its position there.
        let (mut loaded, mut end, mut starts) = (Vec::new(), 0, vec![0; self.width]);
        for (part, window) in parts.iter().zip(windows) {
            let is_own = |lane| part.iter().any(|&(own, _)| own == lane).into();
            let own = b.and(mask, b.constants(Type::I1, (0..self.width).map(is_own)));
            let first = self.exact_lane(address, part[0].0, &mut FxHashMap::default());
            let Some(Window { start, users, positions }) = window else {
                // A part without a lane may have any address.
                let pointer = self.pointer(access.space, first);
                loaded.extend(self.load_scalars(transfer, pointer, Some(b.any(own))));
                part.iter().for_each(|&(lane, _)| starts[lane] = end);
                end += count;
                continue;
            };
            let accessed = || b.permute(self.vector(address), b.first(own));
            let pointer = b.offset(self.pointer_beside(access.space, first, accessed), start);
            let whole = vector::Type::vector(ty, users.len());
            loaded.push(b.load(access, whole, pointer, Some(self.span_mask(&users, mask))));
            part.iter().zip(positions).for_each(|(&(lane, _), at)| starts[lane] = end + at);
            end += users.len();
        }
        let element = |element| b.shuffle(&loaded, starts.iter().map(|start| start + element));
        Some((0..count).map(element).collect())
    }

    fn window(
        &self,
        Transfer { ty, count, .. }: Transfer,
        part: &Part,
        is_short: bool,
    ) -> Option<Window> {
        let (bytes, first) = (i64::from(ty.bytes()), part[0].0);
        let in_order = |lane: usize| (lane as i64 - first as i64) * bytes * count as i64;
        // Starting where lane 0 would be spares a shuffle, but a short load is inserted for free.
        let start =
            match !is_short && part.iter().all(|&(lane, distance)| distance == in_order(lane)) {
                true => in_order(0),
                false => part.iter().map(|&(_, distance)| distance).min()?,
            };
        let position = |&(_, distance): &(usize, i64)| {
            let distance = distance.checked_sub(start).filter(|it| it % bytes == 0)?;
            Some((distance / bytes) as usize).filter(|&it| it < MAX_SPARSENESS * self.width)
        };
        let positions = part.iter().map(position).collect::<Option<Vec<_>>>()?;
        let mut users = vec![Vec::new(); (positions.iter().max()? + count).next_power_of_two()];
        for (&(lane, _), position) in part.iter().zip(&positions) {
            (0..count).for_each(|element| users[position + element].push((lane, element)));
        }
        self.unit.cpu.can_mask(ty).then_some(Window { start, users, positions })
    }

    /// One lane of a value that has parts, computed from scalars alone.
    fn exact_lane(&self, value: Value, lane: usize, done: &mut FxHashMap<Value, Val>) -> Val {
        if let Some(&scalar) = done.get(&value) {
            return scalar;
        }
        let has_rows = self.shape(value).indexed().is_some_and(|shape| shape.wraps.is_empty());
        let inst = self.facts.definitions.inst(value).filter(|it| !matches!(it.op, Op::Load(_)));
        let Some(inst) = inst.filter(|_| !has_rows) else { return self.lane(value, lane) };
        if let Some(sources) = shuffled_lanes(self.context(), inst) {
            return match self.shape(inst.args[1]).indexed() {
                Some(shape) if shape.wraps.is_empty() => self.lane(inst.args[1], sources[lane]),
                _ => self.b.extract(self.vector(inst.args[1]), sources[lane]),
            };
        }
        let args = Vec::from_iter(inst.args.iter().map(|&arg| self.exact_lane(arg, lane, done)));
        *done.entry(value).or_insert(self.b.lanewise(inst.op, &args, self.ty(value)))
    }
}

fn are_quads(parts: &[Part]) -> bool {
    parts.iter().all(|part| part.len() == QUAD)
}
