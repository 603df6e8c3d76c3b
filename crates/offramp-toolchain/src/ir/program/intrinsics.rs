//! The intrinsics for which LLVM would call a library, which it cannot do for PTX.

use std::collections::HashMap;
use std::fmt::Write;

use super::declare;
use crate::ir::Module;

pub(super) fn define_intrinsics(module: &mut Module) {
    let (mut names, mut definitions, mut library) = (HashMap::new(), String::new(), String::new());
    for intrinsic in module.functions.iter().map(|function| function.name()) {
        let Some(parts) = intrinsic.strip_prefix("@llvm.") else { continue };
        let (real, suffix) = match parts.split('.').find(|it| matches!(*it, "f32" | "f64")) {
            Some("f32") => ("float", "f"),
            Some(_) => ("double", ""),
            None => continue,
        };
        let (result, more, body) = match Vec::from_iter(parts.split('.'))[..] {
            [cast @ ("fptosi" | "fptoui"), "sat", "i128", _] => {
                ("i128".into(), "", format!("%result = {cast} {real} %x to i128"))
            }
            ["powi", _, "i32"] => {
                let _ = writeln!(library, "declare {real} @pow{suffix}({real}, {real})");
                let call = format!("call {real} @pow{suffix}({real} %x, {real} %y)");
                (
                    real.into(),
                    ", i32 %n",
                    format!("%y = sitofp i32 %n to {real}\n  %result = {call}"),
                )
            }
            [name @ ("modf" | "frexp"), ..] => {
                let _ = writeln!(library, "declare {real} @{name}{suffix}({real}, ptr)");
                let other = if name == "modf" { real } else { "i32" };
                let pair = format!("{{ {real}, {other} }}");
                let body = format!(
                    "%place = alloca {other}
  %first = call {real} @{name}{suffix}({real} %x, ptr %place)
  %second = load {other}, ptr %place
  %half = insertvalue {pair} poison, {real} %first, 0
  %result = insertvalue {pair} %half, {other} %second, 1"
                );
                (pair, "", body)
            }
            _ => continue,
        };
        let name = format!("@offramp.{parts}");
        let header = format!("define internal {result} {name}({real} %x{more}) alwaysinline");
        let _ = writeln!(definitions, "{header} {{\n  {body}\n  ret {result} %result\n}}");
        names.insert(intrinsic.into(), name.into());
    }
    module.replace_uses(&names);
    module.append(&definitions);
    declare(module, &library);
}
