//! Holds each value as its shape allows, and makes a vector of it only where one is needed.

use offramp_ir::analysis::definitions::is_floating;
use offramp_ir::analysis::indexed::{Indexed, Wrap};
use offramp_ir::analysis::variance::Variance;
use offramp_ir::{Compare, Convert, Inst, Op, Special, Type, Value, vector};
use smallvec::{SmallVec, smallvec};

use super::{Gang, Val};

#[derive(Clone)]
pub enum Lanes {
    /// The first lane of each row of an [`Indexed`] value.
    Rows(SmallVec<[Val; 4]>),
    Vector(Val),
}

impl Lanes {
    pub fn uniform(value: Val) -> Self {
        Self::Rows(smallvec![value])
    }

    /// From what [`Gang::parts`] gives.
    pub fn from_parts(shape: &Variance, mut parts: impl Iterator<Item = Val>) -> Self {
        match shape {
            Variance::Indexed(_) => Self::Rows(parts.collect()),
            Variance::Varying => Self::Vector(parts.next().expect("a vector is one part")),
        }
    }
}

impl<'a> Gang<'a> {
    pub fn shape(&self, value: Value) -> &'a Variance {
        self.facts.variances.of(value)
    }

    pub fn ty(&self, value: Value) -> Type {
        self.facts.function.values[value]
    }

    fn held(&self, value: Value) -> Lanes {
        let Some(inst) = self.facts.definitions.inst(value).filter(|inst| is_floating(inst)) else {
            return self.values[value].clone().expect("definitions come before uses");
        };
        let (b, warps) = (self.b, 0..self.width as u32 / self.unit.geometry.lanes());
        Lanes::Rows(match inst.op {
            Op::Special(Special::Lane) => warps.map(|_| b.i32(0)).collect(),
            Op::Special(Special::Warp) => {
                warps.map(|it| b.add(self.first_warp(), b.i32(it))).collect()
            }
            Op::Special(Special::BlockX) if let Some(x) = self.block_x => smallvec![x],
            Op::SlotAddress(_) => smallvec![self.local_area()],
            op => smallvec![b.lanewise(op, &[], self.ty(value))],
        })
    }

    /// One lane's value. If the shape has wraps, this is its ideal value.
    pub fn lane(&self, value: Value, lane: usize) -> Val {
        let b = self.b;
        match (self.held(value), self.shape(value)) {
            (Lanes::Rows(rows), Variance::Indexed(shape)) => {
                match (rows[lane / shape.row_length()], shape.offset(lane)) {
                    (first, 0) => first,
                    (first, _) if self.ty(value) == Type::I1 => b.not(first),
                    (first, offset) => b.add(first, b.like_value(first, offset as u64)),
                }
            }
            _ => b.extract(self.vector(value), lane),
        }
    }

    /// The value of the first lane of `mask`.
    pub fn any_lane(&self, value: Value, mask: Val) -> Val {
        if self.shape(value).is_uniform() {
            return self.lane(value, 0);
        }
        self.b.permute(self.vector(value), self.b.first(mask))
    }

    pub fn vector(&self, value: Value) -> Val {
        let b = self.b;
        match (self.held(value), self.shape(value)) {
            (Lanes::Rows(_), Variance::Indexed(shape)) => {
                shape.wraps.iter().fold(self.ideal(value, shape), |sum, wrap| {
                    let error = b.resize(self.wrap_error(wrap), self.ty(value));
                    b.add(sum, b.mul(error, b.like_value(error, wrap.scale)))
                })
            }
            (Lanes::Vector(vector), _) => vector,
            (Lanes::Rows(_), Variance::Varying) => {
                unreachable!("{value} is held in a shape that it lacks")
            }
        }
    }

    pub fn vectors(&self, values: &[Value]) -> Vec<Val> {
        values.iter().map(|&value| self.vector(value)).collect()
    }

    /// The low 32 bits of each lane, with no wider vector where that can be helped.
    pub fn low_words(&self, value: Value) -> Val {
        let b = self.b;
        let is_exact = |shape: &&Indexed| shape.wraps.iter().all(|wrap| !wrap.affects(Type::I32));
        match self.shape(value).indexed().filter(is_exact) {
            Some(shape) => self.spread(shape, |first| b.resize(self.lane(value, first), Type::I32)),
            None => b.resize(self.vector(value), Type::I32),
        }
    }

    fn ideal(&self, value: Value, shape: &Indexed) -> Val {
        self.spread(shape, |first| self.lane(value, first))
    }

    /// All lanes, from the `scalar` of each row's first.
    fn spread(&self, shape: &Indexed, scalar: impl Fn(usize) -> Val) -> Val {
        let (b, lanes) = (self.b, 0..self.width);
        let rows = Vec::from_iter(shape.firsts().map(scalar));
        let firsts = b.shuffle(&rows, lanes.clone().map(|lane| lane / shape.row_length()));
        let ty = b.ty(firsts).element();
        let offsets = b.constants(ty, lanes.map(|lane| shape.offset(lane) as u64));
        if ty == Type::I1 { b.xor(firsts, offsets) } else { b.add(firsts, offsets) }
    }

    /// How an extension was made, of what, and in which shape.
    fn extension(&self, wrap: &Wrap) -> (Convert, Value, &'a Indexed) {
        match (self.facts.definitions.inst(wrap.extension), self.shape(wrap.extension)) {
            (Some(Inst { op: Op::Convert(convert), args, .. }), Variance::Indexed(shape)) => {
                (*convert, args[0], shape)
            }
            _ => unreachable!("{} is not an extension", wrap.extension),
        }
    }

    fn wrap_error(&self, wrap: &Wrap) -> Val {
        let (b, (convert, narrow, shape)) = (self.b, self.extension(wrap));
        let exact =
            b.lanewise(Op::Convert(convert), &[self.vector(narrow)], self.ty(wrap.extension));
        b.sub(exact, self.ideal(wrap.extension, shape))
    }

    /// Whether no lane wraps, so that the ideal value is the true one.
    pub fn stay_in_range<'w>(&self, wraps: impl IntoIterator<Item = &'w Wrap>) -> Val {
        let b = self.b;
        wraps.into_iter().fold(b.truth(true), |all, wrap| {
            let (convert, narrow, shape) = self.extension(wrap);
            let ty = self.ty(narrow);
            let least = if convert == Convert::SignExtend { 1 << (ty.bits() - 1) } else { 0 };
            shape.firsts().fold(all, |all, first| {
                let offsets = (first..first + shape.row_length()).map(|lane| shape.offset(lane));
                let (low, high) =
                    offsets.fold((0, 0), |(low, high), it| (it.min(low), it.max(high)));
                let lowest = b.add(self.lane(narrow, first), b.constant(ty, (low - least) as u64));
                let room = b.constant(ty, u64::MAX - (high - low) as u64);
                b.and(all, b.compare(Compare::ULe, lowest, room))
            })
        })
    }

    /// The types of the parts that hold something like `value` in its own shape.
    pub fn part_types(&self, value: Value) -> Vec<vector::Type> {
        match self.shape(value) {
            Variance::Indexed(shape) => vec![self.ty(value).into(); shape.rows],
            Variance::Varying => vec![self.vector_of(self.ty(value))],
        }
    }

    /// The parts that hold `value` in a shape which it is known to have in the lanes of `mask`.
    pub fn parts(&self, value: Value, shape: &Variance, mask: Val) -> Vec<Val> {
        match shape {
            Variance::Indexed(shape) if shape.is_uniform() => vec![self.any_lane(value, mask)],
            Variance::Indexed(shape) => shape.firsts().map(|it| self.lane(value, it)).collect(),
            Variance::Varying => vec![self.vector(value)],
        }
    }

    /// A pure operation: once for each row if the result has rows, and otherwise on vectors.
    pub fn compute(&self, inst: &Inst, mask: Val) -> Lanes {
        let (b, ty) = (self.b, self.ty(inst.results[0]));
        let apply = |args: &[Val]| b.lanewise(inst.op, args, ty);
        match self.shape(inst.results[0]) {
            Variance::Indexed(shape) => {
                let row = |first| match shape.known(ty, first) {
                    Some(bits) => b.constant(ty, bits),
                    None => {
                        apply(&Vec::from_iter(inst.args.iter().map(|&it| self.lane(it, first))))
                    }
                };
                Lanes::Rows(shape.firsts().map(row).collect())
            }
            Variance::Varying if inst.op.needs_lane() => {
                let args = self.vectors(&inst.args);
                Lanes::Vector(b.each_lane(false, mask, &args, |_, args| vec![apply(args)])[0])
            }
            Variance::Varying => Lanes::Vector(apply(&self.vectors(&inst.args))),
        }
    }
}
