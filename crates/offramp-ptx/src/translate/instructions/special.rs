//! The special registers.

use offramp_ir::{Op, Special, Type};

use crate::translate::builder::{Builder, Val};

/// What `%nwarpid` reads: more than any `%warpid`.
const WARP_SLOTS: i64 = 64;

/// Whether a special register has four components.
pub fn is_special_vector(name: &str) -> bool {
    let stem = name.strip_prefix("%cluster_").or(name.strip_prefix('%')).unwrap_or_default();
    matches!(stem.strip_prefix('n').unwrap_or(stem), "tid" | "ctaid" | "clusterid")
}

/// The value of the register with this name, or of one component of it, if there is one. Each
/// cluster is a single block.
pub fn special_register<'b>(b: &'b Builder, name: &str, component: Option<u32>) -> Option<Val<'b>> {
    use Special::*;
    if let Some(axis) = component {
        let registers = match name {
            "%tid" => [ThreadX, ThreadY, ThreadZ],
            "%ntid" => [BlockDimX, BlockDimY, BlockDimZ],
            "%ctaid" | "%clusterid" => [BlockX, BlockY, BlockZ],
            "%nctaid" | "%nclusterid" => [GridDimX, GridDimY, GridDimZ],
            "%cluster_ctaid" => return Some(b.i32(0)),
            "%cluster_nctaid" => return Some(b.i32((axis < 3).into())),
            _ => return None,
        };
        return Some(
            registers.get(axis as usize).map_or_else(|| b.i32(0), |&register| b.special(register)),
        );
    }
    let wide = |register| b.emit(Op::Special(register), &[], Type::I64);
    let lanes_from = |pattern| b.i32(pattern) << b.lane();
    let is_numbered = |prefix, suffix, count| {
        let digits = name.strip_prefix(prefix).and_then(|rest: &str| rest.strip_suffix(suffix));
        digits.and_then(|digits| digits.parse().ok()).is_some_and(|number: u32| number < count)
    };
    Some(match name {
        "%laneid" => b.lane(),
        "%warpid" => b.warp_number(),
        "%nwarpid" => b.i32(WARP_SLOTS),
        "%smid" => b.special(Multiprocessor),
        "%nsmid" => b.special(Multiprocessors),
        "%gridid" => wide(GridId),
        "%lanemask_eq" => lanes_from(1),
        "%lanemask_ge" => lanes_from(-1),
        "%lanemask_gt" => lanes_from(-2),
        "%lanemask_lt" => !lanes_from(-1),
        "%lanemask_le" => !lanes_from(-2),
        "%clock64" | "%globaltimer" => wide(Clock),
        "%clock" | "%globaltimer_lo" => wide(Clock).to(Type::I32),
        "%clock_hi" | "%globaltimer_hi" => (wide(Clock) >> 32).to(Type::I32),
        "%envreg1" => (wide(GridWorkspace) >> 32).to(Type::I32),
        "%envreg2" => wide(GridWorkspace).to(Type::I32),
        "%dynamic_smem_size" => b.special(DynamicSharedBytes),
        "%total_smem_size" | "%aggr_smem_size" => b.special(SharedBytes),
        "%is_explicit_cluster" => b.truth(false),
        "%cluster_nctarank" => b.i32(1),
        "%cluster_ctarank" | "%current_graph_exec" => b.i32(0),
        // No shared memory is reserved for the system.
        "%reserved_smem_offset_begin"
        | "%reserved_smem_offset_end"
        | "%reserved_smem_offset_cap" => b.i32(0),
        _ if is_numbered("%reserved_smem_offset_", "", 2) => b.i32(0),
        _ if is_numbered("%envreg", "", 32) => b.i32(0),
        _ if is_numbered("%pm", "", 8) || is_numbered("%pm", "_64", 8) => b.i32(0),
        _ => return None,
    })
}
