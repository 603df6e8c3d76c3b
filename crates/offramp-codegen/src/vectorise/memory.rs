//! Loads and stores: a scalar for each row, a vector for each span, or a gather or scatter.

use offramp_abi::notes::Limit;
use offramp_ir::analysis::addresses::elements;
use offramp_ir::analysis::indexed::{Indexed, LowBits};
use offramp_ir::analysis::variance::{Variance, address_type};
use offramp_ir::{Access, Inst, Space, Type, Value, vector};

use super::gather::{Places, RUN};
use super::spans::{Pattern, Span};
use super::values::Lanes;
use super::{Gang, Val};

/// One load or store.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub access: Access,
    pub address: Value,
    pub ty: Type,
    pub count: usize,
    pub mask: Val,
    /// The addresses, if they were found to be neighbours at run time.
    places: Option<Places>,
    pub line: u32,
}

pub enum Way<'a> {
    Spans(Transfer, &'a [Span]),
    /// The lanes of `mask`, which lie side by side from where lane 0 would be.
    Run {
        pointer: Val,
        mask: Val,
    },
    Lanes {
        is_rare: bool,
    },
}

impl Gang<'_> {
    fn transfer(&self, inst: &Inst, access: Access, mask: Val) -> Transfer {
        let (values, ty) = elements(self.facts.function, inst);
        Transfer {
            access,
            address: inst.args[0],
            ty,
            places: None,
            count: values.len(),
            mask,
            line: inst.line,
        }
    }

    pub fn load(&self, inst: &Inst, access: Access, mask: Val) -> Vec<Lanes> {
        let transfer = self.transfer(inst, access, mask);
        if let Variance::Indexed(result) = self.shape(inst.results[0]) {
            return self.load_rows(transfer, result.row_length());
        }
        if let Some(vectors) = self.load_parts(inst, transfer) {
            return vectors.into_iter().map(Lanes::Vector).collect();
        }
        let vectors = self.by_spans(transfer, true, |way| match way {
            Way::Spans(transfer, spans) => self.load_spans(transfer, spans),
            Way::Run { pointer, mask } => {
                vec![self.b.load(access, self.vector_of(transfer.ty), pointer, Some(mask))]
            }
            Way::Lanes { is_rare } => self.gather(transfer, is_rare),
        });
        vectors.into_iter().map(Lanes::Vector).collect()
    }

    pub fn store(&self, inst: &Inst, access: Access, mask: Val) {
        let (transfer, values) = (self.transfer(inst, access, mask), &inst.args[1..]);
        if self.shape(transfer.address).is_uniform() {
            let scalars: Vec<_> = values.iter().map(|&value| self.any_lane(value, mask)).collect();
            return self.store_scalars(transfer, self.lane_pointer(transfer, 0), &scalars);
        }
        let vectors = self.vectors(values);
        self.by_spans(transfer, false, |way| {
            match way {
                Way::Spans(transfer, spans) => self.sparing_mask(transfer.mask, |mask| {
                    self.store_spans(Transfer { mask, ..transfer }, spans, &vectors)
                }),
                Way::Run { pointer, mask } => self.b.store(access, pointer, vectors[0], Some(mask)),
                Way::Lanes { is_rare } => self.scatter(transfer, &vectors, is_rare),
            }
            Vec::new()
        });
    }

    /// Before AVX-512, a masked store can cost ten plain ones, so it pays to test the mask.
    fn sparing_mask(&self, mask: Val, store: impl Fn(Val)) {
        if self.unit.cpu.mask_registers {
            return store(mask);
        }
        self.b.choose(self.b.all(mask), None, |is_full| {
            store(if is_full { self.full_mask() } else { mask });
            Vec::new()
        });
    }

    /// Emits the access by spans, or by lanes, or both behind a test.
    fn by_spans(
        &self,
        transfer: Transfer,
        is_load: bool,
        emit: impl Fn(Way) -> Vec<Val>,
    ) -> Vec<Val> {
        let (b, can_mask) = (self.b, self.unit.cpu.can_mask(transfer.ty));
        let scattered = || {
            self.note(if is_load { Limit::Gather } else { Limit::Scatter }, transfer.line);
            emit(Way::Lanes { is_rare: false })
        };
        let Some((address, places, holds)) = self.layout(transfer) else { return scattered() };
        let (bytes, count) = (transfer.ty.bytes() as usize, transfer.count);
        let pattern = Pattern {
            address: &address,
            bytes,
            count,
            sharing: is_load,
            gaps: can_mask,
            space: transfer.access.space,
        };
        let Some(spans) = pattern.spans() else { return scattered() };

        self.note_gaps(transfer, &spans);
        if places.is_some() {
            self.note(Limit::TestedAccess, transfer.line);
        }
        let mask = if can_mask { transfer.mask } else { self.full_mask() };
        let by_spans = Transfer { mask, places, ..transfer };
        if let Some(lead) = self.lead(transfer.address, transfer.access.space) {
            for span in &spans {
                let pointer = self.span_pointer(by_spans, span);
                self.prefetch(pointer, span.users.len() * bytes, lead, is_load);
            }
        }
        let usable = if can_mask { holds } else { b.and(self.b.all(transfer.mask), holds) };
        let has_runs = can_mask && count == 1 && self.width == self.facts.function.warp.lanes();
        b.choose(usable, Some(true), |usable| match places.filter(|_| has_runs) {
            _ if usable => emit(Way::Spans(by_spans, &spans)),
            Some(places) => self.by_runs(transfer, places, is_load, &emit),
            None => emit(Way::Lanes { is_rare: true }),
        })
    }

    /// How the lanes' addresses lie if a test holds, and that test.
    fn layout(&self, transfer: Transfer) -> Option<(Indexed, Option<Places>, Val)> {
        let Transfer { address, access, .. } = transfer;
        if let Some(shape) = self.shape(address).indexed() {
            let wraps = shape.wraps.iter().filter(|wrap| wrap.affects(address_type(access.space)));
            return Some((shape.clone(), None, self.stay_in_range(wraps)));
        }
        if !self.facts.neighbours().are_likely(address) {
            return None;
        }
        let bytes = transfer.ty.bytes() * transfer.count as u32;
        let places = self.places(address, access.space);
        let runs = Indexed::flat(self.width, self.width / RUN);
        let shape = runs.like(Type::I64, LowBits::UNKNOWN, |lane| lane as u64 * u64::from(bytes));
        Some((shape, Some(places), self.are_neighbours(places, bytes, transfer.mask)?))
    }

    /// Where a span starts. Its anchor may be a lane that makes no access.
    pub fn span_pointer(&self, transfer: Transfer, span: &Span) -> Val {
        let b = self.b;
        let of_accessing_lane = |values| {
            let [values, mask] = [values, transfer.mask].map(|it| b.slice(it, span.lanes.clone()));
            b.permute(values, b.first(mask))
        };
        match transfer.places {
            Some(places) => {
                let index = b.extract(places.index, span.anchor);
                self.place_beside(places, index, || of_accessing_lane(places.index))
            }
            None if b.is_ones(transfer.mask) => self.lane_pointer(transfer, span.anchor),
            None => {
                let accessed = || of_accessing_lane(self.vector(transfer.address));
                let address = self.lane(transfer.address, span.anchor);
                self.pointer_beside(transfer.access.space, address, accessed)
            }
        }
    }

    /// Where one lane's ideal address points.
    fn lane_pointer(&self, transfer: Transfer, lane: usize) -> Val {
        self.pointer(transfer.access.space, self.lane(transfer.address, lane))
    }

    pub fn pointer(&self, space: Space, address: Val) -> Val {
        self.pointer_beside(space, address, || address)
    }

    /// The pointer for an address that may itself be out of bounds, near one that is `accessed`.
    pub fn pointer_beside(
        &self,
        space: Space,
        address: Val,
        accessed: impl FnOnce() -> Val,
    ) -> Val {
        self.b.pointer(space, address, self.unit.translates(space).then(accessed))
    }

    /// One lane's elements, which are loaded only if it `is_there`.
    pub fn load_scalars(
        &self,
        transfer: Transfer,
        pointer: Val,
        is_there: Option<Val>,
    ) -> Vec<Val> {
        let (b, Transfer { access, ty, count, .. }) = (self.b, transfer);
        let at = |index| b.offset(pointer, index * i64::from(ty.bytes()));
        (0..count as i64).map(|index| b.load(access, ty.into(), at(index), is_there)).collect()
    }

    pub fn store_scalars(&self, transfer: Transfer, pointer: Val, values: &[Val]) {
        let (b, bytes) = (self.b, i64::from(transfer.ty.bytes()));
        for (index, &value) in (0..).zip(values) {
            b.store(transfer.access, b.offset(pointer, index * bytes), value, None);
        }
    }

    fn load_rows(&self, transfer: Transfer, row_length: usize) -> Vec<Lanes> {
        let row = |first: usize| {
            // A row without a lane may have any address.
            let is_there = self.has_lane(transfer.mask, first..first + row_length);
            self.load_scalars(transfer, self.lane_pointer(transfer, first), Some(is_there))
        };
        let rows = Vec::from_iter((0..self.width).step_by(row_length).map(row));
        (0..transfer.count)
            .map(|element| Lanes::Rows(rows.iter().map(|row| row[element]).collect()))
            .collect()
    }

    /// The elements of a span that the lanes of `mask` use.
    pub fn span_mask(&self, users: &[Vec<(usize, usize)>], mask: Val) -> Val {
        let most = users.iter().map(Vec::len).max().unwrap_or(0);
        let nth_user = |n| {
            let lane =
                |users: &Vec<(usize, usize)>| users.get(n).map_or(self.width, |&(lane, _)| lane);
            self.b.shuffle(&[mask, self.b.truth(false)], users.iter().map(lane))
        };
        (1..most).fold(nth_user(0), |all, n| self.b.or(all, nth_user(n)))
    }

    /// The elements of a span, from the vectors of a store that are end to end in `all`.
    pub fn arrange(&self, all: Val, users: &[Vec<(usize, usize)>]) -> Val {
        let source = |users: &Vec<(usize, usize)>| {
            users.first().map_or(0, |(lane, element)| element * self.width + lane)
        };
        self.b.shuffle(&[all], users.iter().map(source))
    }

    fn load_spans(&self, transfer: Transfer, spans: &[Span]) -> Vec<Val> {
        let b = self.b;
        let load = |span: &Span| {
            let ty = vector::Type::vector(transfer.ty, span.users.len());
            let (pointer, mask) =
                (self.span_pointer(transfer, span), self.span_mask(&span.users, transfer.mask));
            b.load(transfer.access, ty, pointer, Some(mask))
        };
        let is_widened = !b.is_ones(transfer.mask) || self.may_follow_store();
        let pieces = spans.iter().map(|span| self.pieces(transfer, span).filter(|_| is_widened));
        let pieces = Vec::from_iter(pieces);
        let loaded = Vec::from_iter(spans.iter().zip(&pieces).map(|(span, pieces)| match pieces {
            Some(pieces) => self.load_pieces(transfer, pieces),
            None => (load(span), &span.positions[..]),
        }));
        let element = |element: usize| {
            let pick = |&(vector, positions): &(Val, &[usize])| {
                b.shuffle(&[vector], positions.iter().map(|p| p + element))
            };
            b.concatenate(&Vec::from_iter(loaded.iter().map(pick)))
        };
        (0..transfer.count).map(element).collect()
    }

    fn store_spans(&self, transfer: Transfer, spans: &[Span], vectors: &[Val]) {
        let b = self.b;
        let all = b.concatenate(vectors);
        for span in spans {
            if let Some(pieces) = self.pieces(transfer, span) {
                self.store_pieces(transfer, &pieces, all);
                continue;
            }
            let value = self.arrange(all, &span.users);
            let (pointer, mask) =
                (self.span_pointer(transfer, span), self.span_mask(&span.users, transfer.mask));
            b.store(transfer.access, pointer, value, Some(mask));
        }
    }
}
