//! Moving lanes.

use offramp_ir::vector::{Element, Value};

use super::Lowering;
use crate::llvm::{IntTest, Val};

/// A vector, and which of its lanes each lane of a result is, if any.
type Part = (Val, Vec<Option<usize>>);

impl Lowering<'_> {
    pub fn shuffle(&self, sources: &[Value], lanes: &[u16]) -> Val {
        if let Some(transposed) = self.transpose(&self.values(sources), lanes) {
            return transposed;
        }
        let (b, mut end) = (self.b, 0);
        let parts = sources.iter().map(|&source| {
            let own = end..end + self.kernel.ty(source).lanes();
            end = own.end;
            let lane =
                |&lane: &u16| own.contains(&lane.into()).then(|| usize::from(lane) - own.start);
            (self.value(source), Vec::from_iter(lanes.iter().map(lane)))
        });
        let (mut scalars, mut parts): (Vec<Part>, Vec<Part>) = parts
            .filter(|(_, lanes)| lanes.iter().any(Option::is_some))
            .partition(|(source, _)| source.ty().length().is_none());
        if lanes.len() == 1 {
            let extract =
                |(vector, lanes): &Part| b.extract(*vector, b.i32(lanes[0].unwrap_or(0) as u32));
            return parts.first().map_or_else(|| scalars[0].0, extract);
        }
        if self.element(sources[0]) == Element::I1 && !scalars.is_empty() && lanes.len() <= 32 {
            parts.push(self.mask_of_truths(&std::mem::take(&mut scalars), lanes.len()));
        }
        let singles =
            Vec::from_iter(scalars.extract_if(.., |(_, it)| it.iter().flatten().count() == 1));
        parts.extend((!singles.is_empty()).then(|| self.vector_of_singles(&singles, lanes.len())));
        parts
            .extend(scalars.iter().map(|(it, lanes)| (b.splat(*it, lanes.len()), in_place(lanes))));
        while parts.len() > 1 {
            parts = parts.chunks(2).map(|pair| self.merge(pair)).collect();
        }
        self.settle(&parts[0]).0
    }

    /// Takes every fourth lane of four vectors, or interleaves them, in two steps. The first step is the same
    /// for two of the four results that are mostly wanted, which LLVM then sees.
    fn transpose(&self, sources: &[Val], lanes: &[u16]) -> Option<Val> {
        let (&[x, y, z, w], count, first) = (sources, lanes.len(), usize::from(lanes[0])) else {
            return None;
        };
        let is =
            |lane: &dyn Fn(usize) -> usize| (0..count).all(|at| usize::from(lanes[at]) == lane(at));
        let pick = |a, b, lane: &dyn Fn(usize) -> usize| {
            self.b.pick(a, b, &Vec::from_iter((0..count).map(|at| Some(lane(at)))))
        };
        let unzip = |a, b, odd: usize| pick(a, b, &|at| 2 * at + odd);
        let zip = |a, b, half: usize| pick(a, b, &|at| at % 2 * count + (half * count + at) / 2);
        if !count.is_multiple_of(4) || sources.iter().any(|it| it.ty().length() != Some(count)) {
            None
        } else if is(&|at| first + 4 * at) {
            Some(unzip(unzip(x, y, first % 2), unzip(z, w, first % 2), first / 2))
        } else if is(&|at| at % 4 * count + first + at / 4) && first.is_multiple_of(count / 4) {
            let quarter = first / (count / 4);
            Some(zip(zip(x, z, quarter / 2), zip(y, w, quarter / 2), quarter % 2))
        } else {
            None
        }
    }

    /// LLVM would fill a mask from booleans one bit at a time.
    fn mask_of_truths(&self, truths: &[Part], lanes: usize) -> Part {
        let b = self.b;
        let (bits, all) = truths.iter().fold((b.i32(0), 0), |(bits, all), (truth, lanes)| {
            let own = lanes.iter().rev().fold(0, |own, lane| own << 1 | u32::from(lane.is_some()));
            (b.or(bits, b.select(*truth, b.i32(own), b.i32(0))), all | own)
        });
        let given = (0..lanes).map(|lane| (all >> lane & 1 != 0).then_some(lane));
        (self.mask(bits, 0, lanes), given.collect())
    }

    /// Each scalar goes in one lane.
    fn vector_of_singles(&self, scalars: &[Part], lanes: usize) -> Part {
        let (mut vector, mut given) = (scalars[0].0.ty().vector(lanes).zero(), vec![None; lanes]);
        for (scalar, lanes) in scalars {
            let lane = lanes.iter().take_while(|lane| lane.is_none()).count();
            (vector, given[lane]) =
                (self.b.insert(vector, *scalar, self.b.i32(lane as u32)), Some(lane));
        }
        (vector, given)
    }

    /// With each lane in its place.
    fn settle(&self, (vector, lanes): &Part) -> Part {
        let settled = in_place(lanes);
        let is_settled = *lanes == settled && vector.ty().length() == Some(lanes.len());
        (if is_settled { *vector } else { self.b.pick(*vector, *vector, lanes) }, settled)
    }

    fn merge(&self, parts: &[Part]) -> Part {
        match parts {
            [x, y] if x.0.ty() != y.0.ty() => self.merge(&[x, y].map(|part| self.settle(part))),
            [(x, of_x), (y, of_y)] => {
                let length = x.ty().length().unwrap_or(1);
                let either =
                    |(x, y): (&Option<usize>, &Option<usize>)| x.or(y.map(|it| it + length));
                let lanes = Vec::from_iter(of_x.iter().zip(of_y).map(either));
                (self.b.pick(*x, *y, &lanes), in_place(&lanes))
            }
            _ => parts[0].clone(),
        }
    }

    pub fn permute(&self, table: Val, indices: Val) -> Val {
        let (b, cpu) = (self.b, self.thread.unit.cpu);
        let (length, register) = (table.ty().length().unwrap_or(1), cpu.lanes(Element::I32));
        let wrapped = |index: Val| b.and(index, index.ty().constant(length as u64 - 1));
        let Some(lanes) = indices.ty().length() else {
            return b.extract(table, wrapped(indices));
        };
        let registers = |vector: Val, lanes| {
            let part = |first| b.shuffle(vector, first..first + register);
            Vec::from_iter((0..lanes).step_by(register).map(part))
        };
        let reach = cpu.permuted_registers * register;
        let fits = table.ty().element() == b.int(32) && lanes.is_multiple_of(register);
        if !fits || reach == 0 || !length.is_multiple_of(reach) {
            let picked = (0..lanes)
                .map(|lane| b.extract(table, wrapped(b.extract(indices, b.i32(lane as u32)))));
            let empty = table.ty().element().vector(lanes).zero();
            return (0..).zip(picked).fold(empty, |all, (lane, it)| b.insert(all, it, b.i32(lane)));
        }
        let table = registers(table, length);
        let permute = |indices: Val| {
            let mut level =
                Vec::from_iter(table.chunks(cpu.permuted_registers).map(|it| match *it {
                    [low, high] => {
                        b.intrinsic("llvm.x86.avx512.vpermi2var.d.512", &[], &[low, indices, high])
                    }
                    _ => b.intrinsic("llvm.x86.avx2.permd", &[], &[it[0], indices]),
                }));
            // A blend looks at the sign.
            for bit in reach.ilog2()..length.ilog2() {
                let signs = b.mul(indices, indices.ty().constant(1 << (31 - bit)));
                let is_upper = b.compare(IntTest::LLVMIntSLT, signs, signs.ty().zero());
                level = level.chunks(2).map(|pair| b.select(is_upper, pair[1], pair[0])).collect();
            }
            level[0]
        };
        b.concatenate(&Vec::from_iter(registers(indices, lanes).into_iter().map(permute)))
    }
}

fn in_place(lanes: &[Option<usize>]) -> Vec<Option<usize>> {
    lanes.iter().enumerate().map(|(position, lane)| lane.and(Some(position))).collect()
}
