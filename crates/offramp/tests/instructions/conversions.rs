//! `cvt`.

use crate::floats::{clamp, rounding};
use crate::kind::Kind;
use crate::reference::{BF16, E4M3, E5M2, F16, F32, Format, TF32};
use crate::table::{Table, has};

pub fn add(t: &mut Table) {
    let mut forms = Vec::new();
    for mode in ["rn", "rz", "rm", "rp"] {
        for types in [
            "f32.s32", "f32.u32", "f32.s64", "f32.u64", "f64.s64", "f64.u64", "f16.s32",
            "bf16.u64", "f32.f64", "f16.f32", "f16.f64", "bf16.f32", "bf16.f64",
        ] {
            forms.push(format!("{mode}.{types}"));
        }
        for types in ["s32.f32", "u64.f64", "f32.f32", "f64.f64"] {
            forms.push(format!("{mode}i.{types}"));
        }
    }
    let others = [
        "u8.u32",
        "s32.s8",
        "u64.s16",
        "s64.u32",
        "s16.s64",
        "sat.u8.s32",
        "sat.s8.u16",
        "sat.s16.s64",
        "sat.u32.s32",
        "sat.s32.u32",
        "sat.u64.s16",
        "sat.s64.u64",
        "sat.u16.u64",
        "sat.s64.u32",
        "rzi.u32.f32",
        "rzi.s64.f32",
        "rzi.u64.f32",
        "rzi.s32.f64",
        "rzi.u32.f64",
        "rzi.s64.f64",
        "rzi.s8.f32",
        "rni.u16.f32",
        "rzi.s16.f64",
        "rni.s32.f16",
        "rmi.u8.bf16",
        "rpi.ftz.s32.f32",
        "rn.f32.s8",
        "rn.f32.u16",
        "rn.f64.s32",
        "rn.f64.u32",
        "rp.f16.u16",
        "rn.sat.f32.s32",
        "f64.f32",
        "ftz.f64.f32",
        "f32.f16",
        "f32.bf16",
        "f64.f16",
        "rn.bf16.f16",
        "rz.f16.bf16",
        "rn.ftz.f32.f64",
        "sat.f32.f32",
        "ftz.f32.f32",
        "sat.f64.f64",
        "rni.f16.f16",
        "rmi.bf16.bf16",
        "rn.relu.f16.f32",
        "rn.satfinite.f16.f32",
        "rn.relu.satfinite.bf16.f32",
        "rn.sat.f16.f64",
    ];
    for form in forms.into_iter().chain(others.map(String::from)) {
        scalar(t, form);
    }
    t.integers("cvt.s8.s32", "b32 b32", |[a, ..]| a as i8);
    t.integers("cvt.u32.u8", "b64 b16", |[a, ..]| a as u8);
    packed(t);
}

fn whole(form: &str, x: f64) -> f64 {
    match x {
        _ if has(form, "rni") => x.round_ties_even(),
        _ if has(form, "rzi") => x.trunc(),
        _ if has(form, "rmi") => x.floor(),
        _ if has(form, "rpi") => x.ceil(),
        _ => x,
    }
}

/// The bits that a conversion to a float gives.
fn narrow(form: &str, format: Format, x: f64) -> u64 {
    let limit = if has(form, "satfinite") { format.greatest() } else { f64::INFINITY };
    let rounded = format.round(rounding(form), clamp(form, x)).clamp(-limit, limit);
    format.encode(if has(form, "ftz") && format == F32 { F32.flush(rounded) } else { rounded })
}

fn scalar(t: &mut Table, form: String) {
    let words: Vec<_> = form.rsplit('.').collect();
    let types = format!("{} {}", words[1], words[0]);
    let (to, from) = (Kind::named(words[1]), Kind::named(words[0]));
    t.integers(&format!("cvt.{form}"), &types, move |[a, ..]| {
        let source = from.format.map(|format| {
            let x = format.decode(a as u64);
            whole(&form, if has(&form, "ftz") && format == F32 { F32.flush(x) } else { x })
        });
        match (to.format, source) {
            (None, None) if has(&form, "sat") => to.clamp(a),
            (None, None) => a,
            (None, Some(x)) if x.is_nan() && (to.bits == 64 || from.bits == 64) => {
                1 << (to.bits - 1)
            }
            (None, Some(x)) => to.clamp(x as i128),
            (Some(format), None) => narrow(&form, format, format.round(rounding(&form), a)).into(),
            (Some(format), Some(x)) => narrow(&form, format, x).into(),
        }
    });
}

fn packed(t: &mut Table) {
    for form in ["rna.tf32.f32", "rn.satfinite.tf32.f32", "rz.relu.tf32.f32"] {
        t.integers(&format!("cvt.{form}"), "b32 f32", move |[a, ..]| {
            narrow(form, TF32, F32.decode(a as u64)) << 13
        });
    }
    for (form, format) in [
        ("rn.f16x2.f32", F16),
        ("rz.relu.bf16x2.f32", BF16),
        ("rn.satfinite.e4m3x2.f32", E4M3),
        ("rn.satfinite.relu.e5m2x2.f32", E5M2),
    ] {
        t.integers(
            &format!("cvt.{form}"),
            &format!("b{} f32 f32", 2 * format.bits()),
            move |[a, b, ..]| {
                let [high, low] = [a, b].map(|bits| narrow(form, format, F32.decode(bits as u64)));
                high << format.bits() | low
            },
        );
    }
    for (form, types, to, from) in [
        ("rn.satfinite.e4m3x2.f16x2", "b16 f16x2", E4M3, F16),
        ("rn.f16x2.e4m3x2", "b32 b16", F16, E4M3),
        ("rn.relu.f16x2.e5m2x2", "b32 b16", F16, E5M2),
    ] {
        t.integers(&format!("cvt.{form}"), types, move |[a, ..]| {
            let [high, low] =
                [a >> from.bits(), a].map(|bits| narrow(form, to, from.decode(bits as u64)));
            high << to.bits() | low
        });
    }
    for (ty, rest) in [("s16", ""), ("u8", ".b32"), ("s4", ".b32"), ("u2", ".b32")] {
        let kind = Kind::named(ty);
        let types = format!("b32 s32 s32{}", rest.replace('.', " "));
        t.integers(&format!("cvt.pack.sat.{ty}.s32{rest}"), &types, move |[a, b, c, _]| {
            [a, b]
                .iter()
                .fold(c, |bits, &x| bits << kind.bits | i128::from(kind.truncate(kind.clamp(x))))
        });
    }
}
