//! Casts between 128-bit integers and floating point, for which LLVM would call libgcc.

use std::collections::{BTreeMap, HashMap};

use super::Module;
use super::syntax::Statement;

pub(super) fn define(module: &mut Module) {
    let mut definitions = BTreeMap::new();
    for instruction in module.instructions() {
        let ("sitofp" | "uitofp", [cast, rest @ ..]) =
            (&*instruction.opcode, &instruction.operands[..])
        else {
            continue;
        };
        let (float, is_signed) = (cast.last(), instruction.opcode == "sitofp");
        if let (Some(value), "float" | "double") = (cast.after("i128"), float) {
            let name = format!("@__offramp_{}_i128_{float}", instruction.opcode);
            let mut call = Statement::parse(&format!("call {float} {name}(i128 {value})"));
            call.operands.extend_from_slice(rest);
            definitions.insert(name.clone(), to_float(&name, float, is_signed));
            *instruction = Statement { result: instruction.result.clone(), ..call };
        }
    }
    let mut names = HashMap::new();
    for (sign, is_signed) in [("si", true), ("ui", false)] {
        for (suffix, float) in [("f32", "float"), ("f64", "double")] {
            let intrinsic = format!("@llvm.fpto{sign}.sat.i128.{suffix}");
            if module.function(&intrinsic).is_some() {
                let name = format!("@__offramp_fpto{sign}_i128_{float}");
                definitions.insert(name.clone(), to_integer(&name, float, is_signed));
                names.insert(intrinsic.into(), name.into());
            }
        }
    }
    module.replace_uses(&names);
    module.append(&String::from_iter(definitions.into_values()));
}

/// Rounds once: the top 64 bits are converted, with the lowest of them set if any was cut off.
fn to_float(name: &str, float: &str, is_signed: bool) -> String {
    format!(
        "define internal {float} {name}(i128 %x) alwaysinline nounwind {{
  %below = icmp slt i128 %x, 0
  %negative = and i1 %below, {is_signed}
  %negated = sub i128 0, %x
  %size = select i1 %negative, i128 %negated, i128 %x
  %upper = lshr i128 %size, 64
  %high = trunc i128 %upper to i64
  %zeros = call i64 @llvm.ctlz.i64(i64 %high, i1 false)
  %cut = sub i64 64, %zeros
  %shift = zext i64 %cut to i128
  %top = lshr i128 %size, %shift
  %kept = shl i128 %top, %shift
  %inexact = icmp ne i128 %kept, %size
  %sticky = zext i1 %inexact to i64
  %word = trunc i128 %top to i64
  %odd = or i64 %word, %sticky
  %rounded = uitofp i64 %odd to {float}
  %exponent = add i64 %cut, 1023
  %bits = shl i64 %exponent, 52
  %power = bitcast i64 %bits to double
  %scale = {narrow} double %power to {float}
  %scaled = fmul {float} %rounded, %scale
  %opposite = fneg {float} %scaled
  %result = select i1 %negative, {float} %opposite, {float} %scaled
  ret {float} %result
}}
",
        narrow = if float == "double" { "bitcast" } else { "fptrunc" },
    )
}

/// Clamps as the narrower casts do, and gives zero for a NaN. Every step is exact.
fn to_integer(name: &str, float: &str, is_signed: bool) -> String {
    let (least, most, limit) = match is_signed {
        true => (i128::MIN, i128::MAX, 2f64.powi(127)),
        false => (0, -1, 2f64.powi(128)),
    };
    let [floor, limit, down, up] = [least as f64, limit, 2f64.powi(-64), 2f64.powi(64)]
        .map(|number| format!("0x{:016X}", number.to_bits()));
    format!(
        "define internal i128 {name}({float} %x) alwaysinline nounwind {{
  %wide = {widen} {float} %x to double
  %size = call double @llvm.fabs.f64(double %wide)
  %scaled = fmul double %size, {down}
  %upper = call double @llvm.trunc.f64(double %scaled)
  %taken = fmul double %upper, {up}
  %lower = fsub double %size, %taken
  %high = call i64 @llvm.nvvm.d2ull.rz(double %upper)
  %low = call i64 @llvm.nvvm.d2ull.rz(double %lower)
  %high.wide = zext i64 %high to i128
  %low.wide = zext i64 %low to i128
  %placed = shl i128 %high.wide, 64
  %whole = or i128 %placed, %low.wide
  %negative = fcmp olt double %wide, 0.0
  %negated = sub i128 0, %whole
  %signed = select i1 %negative, i128 %negated, i128 %whole
  %under = fcmp ole double %wide, {floor}
  %raised = select i1 %under, i128 {least}, i128 %signed
  %over = fcmp oge double %wide, {limit}
  %clamped = select i1 %over, i128 {most}, i128 %raised
  %nan = fcmp uno double %wide, 0.0
  %result = select i1 %nan, i128 0, i128 %clamped
  ret i128 %result
}}
",
        widen = if float == "double" { "bitcast" } else { "fpext" },
    )
}
