//! Spells a matrix multiply in shuffles, for lanes that may not be running together.

use offramp_abi::kernel::WarpSize;

use crate::{
    Binary, Block, Collective, Compare, Convert, Directed, Function, Inst, Op, Product, Rounding,
    Terminator, Type, Unary, Value,
};

/// Expands the multiplies that are `wanted`, given their product and type. Tells whether there were any.
pub fn expand_matrices(function: &mut Function, wanted: impl Fn(Product, Type) -> bool) -> bool {
    replace(function, wanted, |code, inst, onward| code.expand(inst, onward))
}

/// Leaves each multiply for when all lanes are there, beside its expansion. Tells whether there were any.
/// The warps must have 32 lanes.
pub fn guard_matrices(function: &mut Function) -> bool {
    replace(
        function,
        |_, _| true,
        |code, inst, onward| {
            let [together, apart] = [(); 2].map(|()| code.function.add_block());
            let (active, all) = (code.emit(Op::ActiveMask, &[], Type::I32), code.word(u32::MAX));
            let is_whole = code.emit(Op::Compare(Compare::Eq), &[active, all], Type::I1);
            code.end(Terminator::Branch(is_whole, [together.into(), apart.into()]), together);
            code.function.blocks[together].insts.push(inst.clone());
            code.end(Terminator::Jump(onward.into()), apart);
            code.expand(inst, onward);
        },
    )
}

/// `emit` appends what stands for a multiply, and goes on to the block that it is given.
fn replace(
    function: &mut Function,
    wanted: impl Fn(Product, Type) -> bool,
    emit: impl Fn(&mut Code<'_>, &Inst, Block),
) -> bool {
    let blocks = function.blocks.len();
    for block in function.blocks.keys() {
        for index in (0..function.blocks[block].insts.len()).rev() {
            let inst = &function.blocks[block].insts[index];
            let Op::MatrixMultiply(product, _) = inst.op else { continue };
            if !wanted(product, function.values[inst.results[0]]) {
                continue;
            }
            let onward = function.add_block();
            function.blocks[onward].insts = function.blocks[block].insts.split_off(index + 1);
            function.blocks[onward].terminator =
                std::mem::take(&mut function.blocks[block].terminator);
            let inst = function.blocks[block].insts.remove(index);
            emit(&mut Code { function, block, line: inst.line, half: None }, &inst, onward);
        }
    }
    let has_changed = function.blocks.len() > blocks;
    if has_changed {
        function.rebuild_ssa();
    }
    has_changed
}

struct Code<'a> {
    function: &'a mut Function,
    block: Block,
    line: u32,
    /// In a warp of 64, the first lane of the half that multiplies, and its mask.
    half: Option<(Value, Value)>,
}

impl Code<'_> {
    fn define(&mut self, op: Op, args: &[Value], result: Value) -> Value {
        let inst = Inst { line: self.line, ..Inst::new(op, args, &[result]) };
        self.function.blocks[self.block].insts.push(inst);
        result
    }

    fn emit(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        let result = self.function.values.push(ty);
        self.define(op, args, result)
    }

    fn word(&mut self, bits: u32) -> Value {
        self.emit(Op::Const(bits.into()), &[], Type::I32)
    }

    fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        self.emit(Op::Binary(op), &[a, b], self.function.values[a])
    }

    fn with(&mut self, op: Binary, a: Value, bits: u64) -> Value {
        let b = self.emit(Op::Const(bits), &[], self.function.values[a]);
        self.binary(op, a, b)
    }

    fn convert(&mut self, op: Convert, value: Value, ty: Type) -> Value {
        self.emit(Op::Convert(op), &[value], ty)
    }

    fn end(&mut self, terminator: Terminator, next: Block) {
        self.function.blocks[std::mem::replace(&mut self.block, next)].terminator = terminator;
    }

    /// A loop with a round for each term of the sums, so that it has few places to wait in.
    fn expand(&mut self, inst: &Inst, onward: Block) {
        let Op::MatrixMultiply(product, tiles) = inst.op else { unreachable!("only they are") };
        let ([rows, _, depth], ty) = (tiles.sizes(), self.function.values[inst.results[0]]);
        let operands = Vec::from_iter(inst.args.iter().map(|&it| self.emit(Op::Copy, &[it], ty)));
        let [a, b, c] = tiles.split(&operands);
        let (term, again, done) =
            (self.word(0), self.function.add_block(), self.function.add_block());
        self.end(Terminator::Jump(again.into()), again);

        let lane = self.emit(Op::Special(crate::Special::Lane), &[], Type::I32);
        if self.function.warp == WarpSize::Wide {
            let start = self.with(Binary::And, lane, 32);
            let (low, shift) = (
                self.emit(Op::Const(u32::MAX.into()), &[], Type::I64),
                self.convert(Convert::ZeroExtend, start, Type::I64),
            );
            self.half = Some((start, self.binary(Binary::Shl, low, shift)));
        }
        let holder = self.with(Binary::And, term, 3);
        let [in_row, in_column] = [(28, 0), (3, 3)].map(|(bits, shift)| {
            let own = self.with(Binary::And, lane, bits);
            let first = self.with(Binary::Shl, own, shift);
            let source = self.binary(Binary::Add, first, holder);
            self.half.map_or(source, |(start, _)| self.binary(Binary::Add, start, source))
        });
        let in_columns = [in_column, self.with(Binary::Add, in_column, 4)];
        let left = Vec::from_iter(a.chunks(depth).map(|row| self.shuffle(row[0], in_row)));
        let right = b.chunks(depth).map(|column| in_columns.map(|it| self.shuffle(column[0], it)));
        let right = Vec::from_iter(right);
        for (index, &sum) in c.iter().enumerate() {
            let factors = [left[index / 2 % rows], right[index / 2 / rows][index % 2]];
            let next = self.add_product(product, factors, sum);
            self.define(Op::Copy, &[next], sum);
        }

        // After four terms, each lane's next values move to the front.
        let last = self.word(3);
        let is_used_up = self.emit(Op::Compare(Compare::Eq), &[holder, last], Type::I1);
        for pair in a.chunks(depth).chain(b.chunks(depth)).flat_map(|line| line.windows(2)) {
            self.define(Op::Select, &[is_used_up, pair[1], pair[0]], pair[0]);
        }
        let (next, end) = (self.with(Binary::Add, term, 1), self.word(4 * depth as u32));
        self.define(Op::Copy, &[next], term);
        let has_more = self.emit(Op::Compare(Compare::ULt), &[next, end], Type::I1);
        self.end(Terminator::Branch(has_more, [again.into(), done.into()]), done);
        c.iter().zip(&inst.results).for_each(|(&sum, &it)| _ = self.define(Op::Copy, &[sum], it));
        self.end(Terminator::Jump(onward.into()), onward);
    }

    fn shuffle(&mut self, value: Value, lane: Value) -> Value {
        match self.function.values[value] {
            Type::I32 => {
                let all = self.half.map(|(_, lanes)| lanes).unwrap_or_else(|| self.word(u32::MAX));
                self.emit(Op::Collective(Collective::Shuffle), &[all, value, lane], Type::I32)
            }
            Type::F32 => {
                let bits = self.convert(Convert::Bitcast, value, Type::I32);
                let moved = self.shuffle(bits, lane);
                self.convert(Convert::Bitcast, moved, Type::F32)
            }
            _ => {
                let bits = self.convert(Convert::Bitcast, value, Type::I64);
                let [low, high] = [0, 32].map(|shift| {
                    let shifted = self.with(Binary::LShr, bits, shift);
                    let half = self.convert(Convert::Truncate, shifted, Type::I32);
                    let moved = self.shuffle(half, lane);
                    let wide = self.convert(Convert::ZeroExtend, moved, Type::I64);
                    self.with(Binary::Shl, wide, shift)
                });
                let both = self.binary(Binary::Or, low, high);
                self.convert(Convert::Bitcast, both, Type::F64)
            }
        }
    }

    fn add_product(&mut self, product: Product, [x, y]: [Value; 2], sum: Value) -> Value {
        let ty = self.function.values[sum];
        let directed = |rounding| Op::Directed(Directed::Fma, rounding);
        let fused = match product {
            Product::Plain if ty.is_float() => Op::Fma,
            Product::Zero => directed(Rounding::Zero),
            Product::Down => directed(Rounding::Down),
            Product::Up => directed(Rounding::Up),
            Product::Plain => {
                let term = self.binary(Binary::Mul, x, y);
                return self.binary(Binary::Add, sum, term);
            }
            Product::XorCount | Product::AndCount => {
                let op = if product == Product::XorCount { Binary::Xor } else { Binary::And };
                let bits = self.binary(op, x, y);
                let count = self.emit(Op::Unary(Unary::Popcount), &[bits], ty);
                return self.binary(Binary::Add, sum, count);
            }
        };
        self.emit(fused, &[x, y, sum], ty)
    }
}
