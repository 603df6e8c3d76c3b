//! How far an access moves when one dimension of time advances.

use super::{pick, varies};
use crate::model::Access;
use crate::native::isl::{self, Dim, Map, Set};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stride {
    Zero,
    Forward,
    Backward,
    /// Within a cache line or so.
    Near,
    Far,
}

/// From each instance to the one that is next in `dimension` and the same in those of `held`, and
/// in as many others as it takes to make it unique.
pub fn successor(time: &Map, held: &[usize], dimension: usize) -> isl::Result<Map> {
    let mut kept = vec![dimension];
    for other in held.iter().copied().chain(0..time.dim(Dim::Out)?) {
        if !kept.contains(&other) && varies(time, &kept, other)? {
            kept.push(other);
        }
    }
    let step = (0..kept.len()).map(|at| format!("d{at} + {}", u8::from(at == 0)));
    let (step, time) = (Map::from_tuple(kept.len(), step), pick(time, kept)?);
    Ok(time.apply_range(&step).apply_range(&time.reverse()))
}

pub fn stride(access: &Access, successor: &Map) -> isl::Result<Stride> {
    let Access { relation, .. } = access;
    let Some(outer) = relation.dim(Dim::Out)?.checked_sub(1) else { return Ok(Stride::Zero) };
    if access.subscripts.is_none() {
        return Ok(Stride::Far);
    }
    let moves = successor.apply_domain(relation).apply_range(relation).deltas().reset_tuple_id();
    let within = |least: i32, most: i32| {
        moves.is_subset(&Set::parse(&format!(
            "{{ [{}d] : {least} <= d <= {most} }}",
            "0, ".repeat(outer)
        )))
    };
    let kinds = [
        (Stride::Zero, 0, 0),
        (Stride::Forward, 1, 1),
        (Stride::Backward, -1, -1),
        (Stride::Near, -8, 8),
    ];
    for (kind, least, most) in kinds {
        if within(least, most)? {
            return Ok(kind);
        }
    }
    Ok(Stride::Far)
}
