//! Spells the thread's index in terms of its warp and lane, for a block of known shape.

use crate::geometry::Geometry;
use crate::{Binary, Function, Op, Special, Type};

pub fn specialise(function: &mut Function, geometry: Geometry) {
    let entry = Function::ENTRY;
    let body = std::mem::take(&mut function.blocks[entry].insts);
    let constant = |f: &mut Function, n: u32| f.append(entry, Op::Const(n.into()), &[], Type::I32);
    let binary = |f: &mut Function, op, value, n| {
        let n = constant(f, n);
        f.append(entry, Op::Binary(op), &[value, n], Type::I32)
    };

    let warp = match geometry.warps() {
        1 => constant(function, 0),
        _ => function.append(entry, Op::Special(Special::Warp), &[], Type::I32),
    };
    let lane = function.append(entry, Op::Special(Special::Lane), &[], Type::I32);
    let first = binary(function, Binary::Mul, warp, geometry.lanes());
    let thread = function.append(entry, Op::Binary(Binary::Add), &[first, lane], Type::I32);

    let mut stride = 1;
    let [x, y, z] = geometry.dims().map(|dim| {
        let mut index = binary(function, Binary::UDiv, thread, stride);
        stride *= dim;
        // The last axis counts on into the lanes that do not exist, which keeps it affine.
        if stride < geometry.threads() || dim == 1 {
            index = binary(function, Binary::URem, index, dim);
        }
        (index, constant(function, dim))
    });

    function.blocks[entry].insts.extend(body);
    for inst in function.blocks.values_mut().flat_map(|block| &mut block.insts) {
        let known = match inst.op {
            Op::Special(Special::ThreadX) => x.0,
            Op::Special(Special::ThreadY) => y.0,
            Op::Special(Special::ThreadZ) => z.0,
            Op::Special(Special::BlockDimX) => x.1,
            Op::Special(Special::BlockDimY) => y.1,
            Op::Special(Special::BlockDimZ) => z.1,
            _ => continue,
        };
        inst.op = Op::Copy;
        inst.args.push(known);
    }
}
