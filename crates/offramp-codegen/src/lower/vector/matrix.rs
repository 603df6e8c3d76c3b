//! Matrix multiplies. Each shape is one function of operands in memory, since a kernel may have
//! hundreds, and its sums do not fit in the registers anyway.

use offramp_abi::kernel::WARP_SIZE;
use offramp_ir::Tiles;
use offramp_ir::vector::{CACHE_LINE, Element, Inst, Value};

use super::Lowering;
use crate::llvm::{Builder, Label, Linkage, Memory, Ty, Val};

/// How many operands of one size stay in memory. A warp multiplies each of a few by each of a few others.
const KEPT: usize = 10;
/// The lanes that share a row.
const QUAD: usize = 4;
const OPERAND: Memory = Memory::state(16);

/// Stack space for an operand.
pub struct Buffer {
    pointer: Val,
    /// What it holds, if that was stored in this basic block.
    pieces: Vec<Value>,
    block: Label,
}

impl Lowering<'_> {
    pub fn multiply(&self, inst: &Inst, tiles: Tiles) -> Val {
        let (b, piece) = (self.b, self.kernel.ty(inst.args[0]));
        let [left, right, sums] = tiles.split(&inst.args);
        let in_place = self.scratch(0, self.kernel.ty(inst.results[0]));
        self.store_pieces(sums, in_place);
        let name = format!("multiply.{}.{tiles}", piece.element());
        let function = b.function(&name, &[b.pointer(); 3], &[], Linkage::Internal);
        if !b.is_defined(function) {
            b.configure(function);
            let (body, registers) =
                (&Builder::new(b.module(), function), self.thread.unit.cpu.registers);
            Multiply { b: body, tiles, piece: self.ty(piece), element: piece.element() }
                .define(registers);
        }
        b.call(function, &[self.in_memory(left), self.in_memory(right), in_place]);
        b.load(self.ty(self.kernel.ty(inst.results[0])), in_place, OPERAND)
    }

    fn store_pieces(&self, pieces: &[Value], to: Val) {
        for (index, &piece) in pieces.iter().enumerate() {
            let at = self.b.offset(to, index * self.kernel.ty(piece).bytes());
            self.b.store(self.value(piece), at, OPERAND);
        }
    }

    /// The buffer that was used longest ago is the next to be filled.
    fn in_memory(&self, pieces: &[Value]) -> Val {
        let (b, bytes) = (self.b, pieces.len() * self.kernel.ty(pieces[0]).bytes());
        let mut all = self.operands.borrow_mut();
        let buffers = all.entry(bytes).or_default();
        let is_current = |it: &Buffer| it.block == b.here();
        let pointer = match buffers.iter().position(|it| is_current(it) && it.pieces == pieces) {
            Some(index) => buffers.remove(index).pointer,
            None => {
                let spare = buffers.iter().rposition(|it| !is_current(it));
                let pointer = match spare.or((buffers.len() == KEPT).then_some(0)) {
                    Some(index) => buffers.remove(index).pointer,
                    None => b.in_entry(|| {
                        b.allocate(b.int(8).array(bytes as u64), b.i32(1), CACHE_LINE as u32)
                    }),
                };
                self.store_pieces(pieces, pointer);
                pointer
            }
        };
        buffers.push(Buffer { pointer, pieces: pieces.to_vec(), block: b.here() });
        pointer
    }
}

struct Multiply<'a> {
    b: &'a Builder<'a>,
    tiles: Tiles,
    /// A register.
    piece: Ty,
    element: Element,
}

impl Multiply<'_> {
    /// Takes as many rows at a time as have their sums in half the registers.
    fn define(&self, registers: usize) {
        let ([rows, columns, _], length) = (self.tiles.sizes(), self.length());
        let starts = Vec::from_iter((0..rows * WARP_SIZE).step_by(length));
        starts.chunks((registers / 4 / columns).max(1)).for_each(|starts| self.rows(starts));
        self.b.finish(&[]);
    }

    fn length(&self) -> usize {
        self.piece.length().unwrap_or(1)
    }

    /// `starts` counts lanes, through all values of one column of tiles.
    fn rows(&self, starts: &[usize]) {
        let (b, [rows, columns, depth], params) = (self.b, self.tiles.sizes(), self.b.params());
        let at = |base, value: usize, lane: usize| b.offset(base, (value * WARP_SIZE + lane) * 4);
        let halves = || (0..columns).flat_map(|column| [(column, 0), (column, 1)]);
        let places = halves().flat_map(|(column, half)| {
            let value = move |start| 2 * (column * rows + start / WARP_SIZE) + half;
            starts.iter().map(move |&start| (value(start), start % WARP_SIZE))
        });
        let places = Vec::from_iter(places.map(|(value, lane)| at(params[2], value, lane)));
        let mut sums = Vec::from_iter(places.iter().map(|&it| b.load(self.piece, it, OPERAND)));
        b.iterate(&[&[b.i64(0)], &sums[..]].concat(), |carried| {
            let [left, right] =
                [0, 1].map(|it| b.index(params[it], carried[0], 4 * WARP_SIZE as u64));
            let load = |&start: &usize| {
                b.load(self.piece, at(left, start / WARP_SIZE * depth, start % WARP_SIZE), OPERAND)
            };
            let held = Vec::from_iter(starts.iter().map(load));
            sums = carried[1..].to_vec();
            for term in 0..QUAD {
                let lanes = || 0..self.length();
                let spread = |&it| b.shuffle(it, lanes().map(|lane| lane - lane % QUAD + term));
                let of_rows = Vec::from_iter(held.iter().map(spread));
                for ((column, half), sums) in halves().zip(sums.chunks_mut(starts.len())) {
                    let quad = at(right, column * depth, (2 * term + half) * QUAD);
                    let quad = b.load(self.piece.element().vector(QUAD), quad, OPERAND);
                    let of_columns = b.shuffle(quad, lanes().map(|lane| lane % QUAD));
                    for (sum, &of_row) in sums.iter_mut().zip(&of_rows) {
                        *sum = match self.element {
                            Element::F32 => b.apply("llvm.fmuladd", &[of_row, of_columns, *sum]),
                            _ => b.add(b.mul(of_row, of_columns), *sum),
                        };
                    }
                }
            }
            let next = b.add(carried[0], b.i64(1));
            (b.not(b.equal(next, b.i64(depth as u64))), [&[next], &sums[..]].concat())
        });
        places.into_iter().zip(sums).for_each(|(place, sum)| b.store(sum, place, OPERAND));
    }
}
