//! The video instructions.

use crate::integers::element;
use crate::kind::Kind;
use crate::table::Table;

pub fn add(t: &mut Table) {
    scalar(t);
    packed(t);
}

fn clamp(ty: &str, number: i128) -> i128 {
    Kind::named(ty).clamp(number)
}

fn scalar(t: &mut Table) {
    t.integers("vadd.u32.u32.s32.sat", "u32 u32 s32", |[a, b, ..]| clamp("u32", a + b));
    t.integers("vsub.s32.u32.u32.sat.min", "s32 u32 u32 s32", |[a, b, c, _]| {
        clamp("s32", a - b).min(c)
    });
    t.integers("vabsdiff.u32.s32.u32.add o, a.h1, b.b2, c;", "u32 b32 b32 u32", |[a, b, c, _]| {
        (element(a, 1, "s16") - element(b, 2, "u8")).abs() + c
    });
    t.integers("vmax.s32.s32.s32.sat o.b1, a.b3, b, c;", "b32 b32 s32 b32", |[a, b, c, _]| {
        (clamp("s8", element(a, 3, "s8").max(b)) & 0xff) << 8 | c & !0xff00
    });
    t.integers("vmin.u32.s32.u32.max", "u32 s32 u32 u32", |[a, b, c, _]| a.min(b).max(c));
    t.integers("vshl.u32.u32.u32.wrap.add", "u32 u32 u32 u32", |[a, b, c, _]| (a << (b % 32)) + c);
    t.integers("vshr.s32.s32.u32.clamp o, a, b.h0;", "s32 s32 u32", |[a, b, ..]| {
        a >> (b & 0xffff).min(32)
    });
    t.integers("vset.s32.u32.lt o.h1, a, b, c;", "u32 s32 u32 b32", |[a, b, c, _]| {
        i128::from(a < b) << 16 | c & 0xffff
    });
    t.integers("vmad.u32.u32.u32.po.sat.shr7", "u32 u32 u32 u32", |[a, b, c, _]| {
        clamp("u32", (a * b + c + 1) >> 7)
    });
    t.integers("vmad.s32.u32.u32.sat o, -a, b, c;", "s32 u32 u32 s32", |[a, b, c, _]| {
        clamp("s32", c - a * b)
    });
    t.integers("vmad.s32.s32.u32.shr15 o, a.h0, b, -c;", "s32 b32 u32 s32", |[a, b, c, _]| {
        (element(a, 0, "s16") * b - c) >> 15
    });
}

fn packed(t: &mut Table) {
    // Each gives the elements of the result, the lowest first.
    let mut merged = |code: &str, count: i128, part: fn(i128, i128, i128, i128) -> i128| {
        let bits = 32 / count;
        t.integers(code, "b32 b32 b32 b32", move |[a, b, c, _]| {
            (0..count).map(|i| part(a, b, c, i).rem_euclid(1 << bits) << (i * bits)).sum::<i128>()
        });
    };
    merged("vadd4.u32.u32.u32.sat", 4, |a, b, _, i| {
        clamp("u8", element(a, i, "u8") + element(b, i, "u8"))
    });
    merged("vsub2.s32.s32.u32.sat", 2, |a, b, _, i| {
        clamp("s16", element(a, i, "s16") - element(b, i, "u16"))
    });
    merged("vavrg4.s32.s32.s32", 4, |a, b, _, i| {
        ((element(a, i, "s8") + element(b, i, "s8")) as f64 / 2.0).round() as i128
    });
    merged("vmin2.s32.s32.s32 o.h1, a.h23, b.h01, c;", 2, |a, b, c, i| match i {
        0 => c,
        _ => element(b, 0, "s16").min(element(a, 0, "s16")),
    });
    merged("vset4.u32.s32.ge o.b310, a.b0123, b, c;", 4, |a, b, c, i| match i {
        2 => c >> 16,
        _ => (element(a, 3 - i, "u8") >= element(b, i, "s8")).into(),
    });
    t.integers("vabsdiff4.u32.u32.u32.add", "b32 b32 b32 b32", |[a, b, c, _]| {
        c + (0..4).map(|i| (element(a, i, "u8") - element(b, i, "u8")).abs()).sum::<i128>()
    });
    t.integers("vmax2.s32.s32.s32.add o.h0, a, b, c;", "b32 b32 b32 b32", |[a, b, c, _]| {
        c + element(a, 0, "s16").max(element(b, 0, "s16"))
    });
}
