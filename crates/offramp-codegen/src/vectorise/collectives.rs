//! Shuffles, votes, reductions and matrix multiplies among lanes that are all running together.

use offramp_abi::kernel::WARP_SIZE;
use offramp_ir::{Binary, Collective, Inst, Tiles, Type, Value, vector};

use super::values::Lanes;
use super::{Gang, Val};

impl Gang<'_> {
    /// Whether every live lane that these lanes name is among them.
    pub fn peers_present(&self, members: Value, mask: Val) -> Val {
        let b = self.b;
        let absent = b.and(self.live_lanes().get(), b.not(b.bits(mask)));
        b.not(match self.shape(members).is_uniform() {
            true => b.is_set(b.and(self.lane(members, 0), absent)),
            false => {
                let awaited = b.and(self.vector(members), b.splat(absent, self.width));
                b.any(b.and(mask, b.is_set(awaited)))
            }
        })
    }

    pub fn collective(&self, inst: &Inst, collective: Collective, mask: Val) -> Option<Lanes> {
        let b = self.b;
        let (&result, &operand) = inst.results.first().zip(inst.args.get(1))?;
        if collective == Collective::Shuffle {
            return Some(self.shuffle(operand, inst.args[2], mask));
        }
        let (values, present) = (self.vector(operand), b.bits(mask));
        let for_lane = |members: Val, own: Val| {
            let peers = b.and(present, members);
            let reduce = |op, identity| {
                let terms = b.select(self.mask_of(peers), values, b.like_value(values, identity));
                b.value(vector::Op::Reduce(op), &[terms], Type::I32)
            };
            match collective {
                Collective::Match => {
                    b.and(peers, b.bits(b.equal(values, b.splat(own, self.width))))
                }
                Collective::ReduceAdd => reduce(Binary::Add, 0),
                Collective::ReduceMin => reduce(Binary::UMin, u64::MAX),
                Collective::ReduceOr => reduce(Binary::Or, 0),
                Collective::ReduceXor => reduce(Binary::Xor, 0),
                _ => b.and(peers, b.bits(values)),
            }
        };
        Some(if self.shape(result).is_uniform() {
            Lanes::uniform(for_lane(self.lane(inst.args[0], 0), self.lane(operand, 0)))
        } else if collective == Collective::Ballot {
            let votes = b.splat(b.and(present, b.bits(values)), self.width);
            Lanes::Vector(b.and(self.vector(inst.args[0]), votes))
        } else {
            let args = self.vectors(&inst.args);
            Lanes::Vector(b.each_lane(false, mask, &args, |_, it| vec![for_lane(it[0], it[1])])[0])
        })
    }

    pub fn multiply(&self, inst: &Inst, tiles: Tiles) -> Vec<Lanes> {
        let (b, operands) = (self.b, self.vectors(&inst.args));
        let [left, right, sums] = tiles.split(&operands);
        let by_use = (0..WARP_SIZE).map(|at| at % 4 * 8 + at / 4 % 2 * 4 + at / 8);
        let right = Vec::from_iter(right.iter().map(|&it| b.shuffle(&[it], by_use.clone())));
        let cut = |vector, length| {
            (0..b.lanes(vector)).step_by(length).map(move |at| b.slice(vector, at..at + length))
        };
        let register = self.unit.cpu.lanes(Type::I32);
        let pieces = [left, &right, sums].concat().into_iter().flat_map(|it| cut(it, register));
        let ty = vector::Type::vector(self.ty(inst.results[0]), sums.len() * WARP_SIZE);
        let all = b.value(vector::Op::MatrixMultiply(tiles), &Vec::from_iter(pieces), ty);
        cut(all, WARP_SIZE).map(Lanes::Vector).collect()
    }

    fn shuffle(&self, value: Value, source: Value, mask: Val) -> Lanes {
        let b = self.b;
        if self.shape(value).is_uniform() {
            return Lanes::uniform(self.lane(value, 0));
        }
        // The ISA leaves this open, but reductions count on a zero from a lane that has exited.
        let values = self.vector(value);
        let values = b.select(mask, values, b.like_value(values, 0));
        if self.shape(source).is_uniform() {
            return Lanes::uniform(b.permute(values, self.lane(source, 0)));
        }
        Lanes::Vector(b.permute(values, self.vector(source)))
    }
}
