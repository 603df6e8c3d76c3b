//! Loads and stores: a scalar for each row, a vector for each span, or a gather or scatter.

use offramp_abi::kernel::WARP_SIZE;
use offramp_abi::notes::Limit;
use offramp_ptx::ir::{Access, Binary, Convert, Inst, Op, Space, Type, Value};

use super::Warp;
use super::lanes::row_bits;
use super::spans::{Pattern, Span};
use super::values::Lanes;
use crate::analysis::addresses::elements;
use crate::analysis::shape::{Shape, address_type};
use crate::llvm::{Memory, Opcode, Val};
use crate::lower::scalar_type;
use crate::lower::thread::memory;

/// Constant offsets up to this size cannot make a 32-bit shared address wrap.
const SMALL_OFFSET: u64 = 1 << 24;
/// How deep the sum that makes an address is searched for its uniform part.
const MAX_TERMS: usize = 6;

/// One load or store.
#[derive(Clone, Copy)]
struct Transfer {
    access: Access,
    address: Value,
    ty: Type,
    count: usize,
    mask: Val,
    line: u32,
}

impl Transfer {
    fn memory(self) -> Memory {
        memory(self.access, self.ty)
    }
}

impl Warp<'_> {
    fn transfer(&self, inst: &Inst, access: Access, mask: Val) -> Transfer {
        let (values, ty) = elements(self.facts.function, inst);
        Transfer { access, address: inst.args[0], ty, count: values.len(), mask, line: inst.line }
    }

    pub fn load(&self, inst: &Inst, access: Access, mask: Val) -> Vec<Lanes> {
        let transfer = self.transfer(inst, access, mask);
        if let Shape::Indexed(result) = self.shape(inst.results[0]) {
            return self.load_rows(transfer, result.row_length());
        }
        let vectors = self.by_spans(transfer, true, |spans| match spans {
            Some((spans, mask)) => self.load_spans(Transfer { mask, ..transfer }, spans),
            None => self.gather(transfer),
        });
        vectors.into_iter().map(Lanes::Vector).collect()
    }

    pub fn store(&self, inst: &Inst, access: Access, mask: Val) {
        let (transfer, values) = (self.transfer(inst, access, mask), &inst.args[1..]);
        if self.shape(transfer.address).is_uniform() {
            let scalars: Vec<_> = values.iter().map(|&value| self.any_lane(value, mask)).collect();
            return self.thread.store(
                access,
                self.lane_pointer(transfer, 0),
                transfer.ty,
                &scalars,
            );
        }
        let vectors: Vec<_> = values.iter().map(|&value| self.vector(value)).collect();
        self.by_spans(transfer, false, |spans| {
            match spans {
                Some((spans, mask)) => self.sparing_mask(mask, |mask| {
                    self.store_spans(Transfer { mask, ..transfer }, spans, &vectors)
                }),
                None => self.scatter(transfer, &vectors),
            }
            Vec::new()
        });
    }

    /// Before AVX-512, a masked store can cost ten plain ones, so it pays to test the mask.
    fn sparing_mask(&self, mask: Val, store: impl Fn(Val)) {
        if self.thread.unit.features.avx512 {
            return store(mask);
        }
        self.b.choose(self.is_full(mask), None, |is_full| {
            store(if is_full { self.full_mask() } else { mask });
            Vec::new()
        });
    }

    /// Emits the access with spans and the mask to use for them, or without, or both behind a test.
    fn by_spans(
        &self,
        transfer: Transfer,
        is_load: bool,
        emit: impl Fn(Option<(&[Span], Val)>) -> Vec<Val>,
    ) -> Vec<Val> {
        let (b, features) = (self.b, self.thread.unit.features);
        let can_mask = features.avx512 || features.avx2 && transfer.ty.bits() >= 32;
        let scattered = || {
            self.note(if is_load { Limit::Gather } else { Limit::Scatter }, transfer.line);
            emit(None)
        };
        let Some(address) = self.shape(transfer.address).indexed() else { return scattered() };
        let bytes = transfer.ty.bytes() as usize;
        let pattern =
            Pattern { address, bytes, count: transfer.count, sharing: is_load, gaps: can_mask };
        let Some(spans) = pattern.spans() else { return scattered() };

        let (mask, maskable) = match can_mask {
            true => (transfer.mask, b.int(1).ones()),
            false => (self.full_mask(), self.is_full(transfer.mask)),
        };
        let wraps =
            address.wraps.iter().filter(|wrap| wrap.affects(address_type(transfer.access.space)));
        let usable = wraps.fold(maskable, |all, wrap| b.and(all, self.stays_in_range(wrap)));
        b.choose(usable, Some(true), |usable| emit(usable.then_some((&spans, mask))))
    }

    /// Where one lane's ideal address points.
    fn lane_pointer(&self, transfer: Transfer, lane: usize) -> Val {
        let (definitions, space) = (&self.facts.definitions, transfer.access.space);
        // Adding the constant last lets neighbouring accesses share the rest.
        let split = definitions
            .inst(transfer.address)
            .filter(|inst| inst.op == Op::Binary(Binary::Add))
            .and_then(|inst| {
                let offset =
                    definitions.constant(inst.args[1]).filter(|&offset| offset < SMALL_OFFSET)?;
                Some((inst.args[0], offset))
            });
        let (base, offset) = split.unwrap_or((transfer.address, 0));
        self.b.offset(self.thread.pointer(space, self.lane(base, lane)), offset as usize)
    }

    fn load_rows(&self, transfer: Transfer, row_length: usize) -> Vec<Lanes> {
        let Transfer { access, ty, count, mask, .. } = transfer;
        let b = self.b;
        let row = |first: usize| {
            let mut pointer = self.lane_pointer(transfer, first);
            if row_length < WARP_SIZE {
                // A row without a lane may have any address, so it reads the block instead.
                let lanes = b.i32(row_bits(first, row_length));
                pointer =
                    b.select(b.is_set(b.and(self.bits(mask), lanes)), pointer, self.thread.block);
            }
            self.thread.load(access, pointer, ty, count)
        };
        let rows: Vec<_> = (0..WARP_SIZE).step_by(row_length).map(row).collect();
        (0..count)
            .map(|element| Lanes::Rows(rows.iter().map(|row| row[element]).collect()))
            .collect()
    }

    /// The elements of a span that the lanes of `mask` use.
    fn span_mask(&self, span: &Span, mask: Val) -> Val {
        let most = span.users.iter().map(Vec::len).max().unwrap_or(0);
        let nth_user = |n| {
            self.b.shuffle(
                mask,
                span.users.iter().map(|users| users.get(n).map_or(WARP_SIZE, |&(lane, _)| lane)),
            )
        };
        (1..most).fold(nth_user(0), |all, n| self.b.or(all, nth_user(n)))
    }

    fn load_spans(&self, transfer: Transfer, spans: &[Span]) -> Vec<Val> {
        let b = self.b;
        let load = |span: &Span| {
            let ty = scalar_type(b, transfer.ty).vector(span.users.len());
            let (pointer, mask) =
                (self.lane_pointer(transfer, span.anchor), self.span_mask(span, transfer.mask));
            if mask.is_ones() {
                b.load(ty, pointer, transfer.memory())
            } else {
                b.load_masked(ty, pointer, mask, transfer.memory())
            }
        };
        let loaded: Vec<_> = spans.iter().map(load).collect();
        let element = |element: usize| {
            let pick = |(span, &vector): (&Span, &Val)| {
                b.shuffle(vector, span.positions.iter().map(|p| p + element))
            };
            b.concatenate(&spans.iter().zip(&loaded).map(pick).collect::<Vec<_>>())
        };
        (0..transfer.count).map(element).collect()
    }

    fn store_spans(&self, transfer: Transfer, spans: &[Span], vectors: &[Val]) {
        let b = self.b;
        let all = b.concatenate(vectors);
        for span in spans {
            let source = |users: &Vec<(usize, usize)>| {
                users.first().map_or(0, |(lane, element)| element * WARP_SIZE + lane)
            };
            let value = b.shuffle(all, span.users.iter().map(source));
            let (pointer, mask) =
                (self.lane_pointer(transfer, span.anchor), self.span_mask(span, transfer.mask));
            if mask.is_ones() {
                b.store(value, pointer, transfer.memory());
            } else {
                b.store_masked(value, pointer, mask, transfer.memory());
            }
        }
    }

    fn has_gathers(&self, ty: Type) -> bool {
        self.thread.unit.features.avx512 && ty.bits() >= 32
    }

    fn gather(&self, transfer: Transfer) -> Vec<Val> {
        let Transfer { access, address, ty, count, mask, .. } = transfer;
        let (element, places) = (scalar_type(self.b, ty), self.places(address, access.space));
        if !self.has_gathers(ty) {
            return self.each_lane(mask, &[places.index], &vec![element; count], |_, index| {
                self.thread.load(access, self.place(places, index[0], 0), ty, count)
            });
        }
        let pointers = |index: usize| self.place(places, places.index, index * ty.bytes() as usize);
        (0..count)
            .map(|index| {
                self.b.load_masked(
                    element.vector(WARP_SIZE),
                    pointers(index),
                    mask,
                    transfer.memory(),
                )
            })
            .collect()
    }

    fn scatter(&self, transfer: Transfer, vectors: &[Val]) {
        let Transfer { access, address, ty, mask, .. } = transfer;
        let places = self.places(address, access.space);
        if !self.has_gathers(ty) {
            self.each_lane(mask, &[&[places.index], vectors].concat(), &[], |_, args| {
                self.thread.store(access, self.place(places, args[0], 0), ty, &args[1..]);
                Vec::new()
            });
            return;
        }
        for (index, &vector) in vectors.iter().enumerate() {
            let pointers = self.place(places, places.index, index * ty.bytes() as usize);
            self.b.store_masked(vector, pointers, mask, transfer.memory());
        }
    }

    /// The pointer for one lane's index, or the pointers for the whole vector.
    pub fn place(&self, places: Places, index: Val, offset: usize) -> Val {
        self.b.index(self.b.offset(places.base, offset), index, places.scale)
    }

    /// Splits an address into a uniform base and an index that is as narrow as possible.
    pub fn places(&self, address: Value, space: Space) -> Places {
        let (b, definitions) = (self.b, &self.facts.definitions);
        if let Some(base) = self.thread.window(space) {
            return Places { base, index: b.resize(self.vector(address), 32), scale: 1 };
        }
        let (mut base, mut rest, mut scale) = (b.i64(0), address, 1u64);
        for _ in 0..MAX_TERMS {
            let Some(Inst { op: Op::Binary(op), args, .. }) = definitions.inst(rest) else { break };
            let uniform = args.iter().position(|&arg| self.shape(arg).is_uniform());
            match (op, uniform, definitions.constant(args[1])) {
                (Binary::Add, Some(side), _) => {
                    base = b.add(base, b.mul(self.lane(args[side], 0), b.i64(scale)));
                    rest = args[1 - side];
                }
                (Binary::Mul, _, Some(factor @ (2 | 4 | 8))) if scale == 1 => {
                    (rest, scale) = (args[0], factor)
                }
                (Binary::Shl, _, Some(amount @ 1..=3)) if scale == 1 => {
                    (rest, scale) = (args[0], 1 << amount)
                }
                _ => break,
            }
        }
        let index = match definitions
            .inst(rest)
            .filter(|inst| inst.args.len() == 1 && self.ty(inst.args[0]) == Type::I32)
        {
            Some(Inst { op: Op::Convert(Convert::SignExtend), args, .. }) => self.vector(args[0]),
            Some(Inst { op: Op::Convert(Convert::ZeroExtend), args, .. }) => {
                // Indices are signed, so an unsigned one counts from the middle of its range.
                base = b.add(base, b.i64(scale << 31));
                b.xor(self.vector(args[0]), self.vector_type(args[0]).constant(1 << 31))
            }
            _ => self.vector(rest),
        };
        Places { base: b.convert(Opcode::LLVMIntToPtr, base, b.pointer()), index, scale }
    }
}

/// The addresses `base + index * scale`.
#[derive(Clone, Copy)]
pub struct Places {
    base: Val,
    pub index: Val,
    scale: u64,
}
