//! The least target and version that each instruction needs.
//!
//! The rules look at an opcode alone, and err on the side of allowing it: `sm_90a`'s instructions
//! count as `sm_90`'s. Versions are numbered as targets are, so 7.8 is 78.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::grammar;

/// The newest version whose instructions are all here.
pub const NEWEST_VERSION: u32 = 88;

/// Each is the instructions, the modifiers, the target and the version. An opcode must have one
/// modifier from each group between spaces. No instruction means any.
const RULES: &[(&str, &str, u32, u32)] = &[
    ("add|sub|mul|fma|neg|abs|set|setp", "f16|f16x2", 53, 42),
    ("atom|red", "add f64", 60, 50),
    ("atom|red", "cta|gpu|sys", 60, 50),
    ("atom|red", "f16x2", 60, 62),
    ("dp2a|dp4a", "", 61, 50),
    ("fns|brx|barrier", "", 0, 60),
    ("shfl|vote", "sync", 0, 60),
    ("bar", "warp", 0, 60),
    ("activemask", "", 0, 62),
    ("abs", "f16|f16x2", 53, 65),
    ("alloca|stacksave|stackrestore", "", 52, 73),
    ("bar|barrier", "cta", 0, 78),
    ("", "shared::cta", 0, 78),
    // Volta
    ("fence|match|wmma", "", 70, 60),
    ("ld|st|atom|red", "weak|relaxed|acquire|release|acq_rel", 70, 60),
    ("nanosleep", "", 70, 62),
    ("atom|red", "f16|b16", 70, 63),
    ("mma", "", 70, 64),
    ("ld|st", "L1::evict_first|L1::evict_last|L1::evict_unchanged|L1::no_allocate", 70, 74),
    ("fence", "proxy alias", 70, 75),
    ("szext|bmsk", "", 70, 76),
    ("cvta|isspacep", "param", 70, 77),
    ("cvt", "satfinite f32 f16|f16x2|bf16|bf16x2|tf32", 70, 81),
    ("ld|st", "mmio", 70, 82),
    ("lop3", "and|or", 70, 82),
    ("mov|ld|ldu|st|atom", "b128", 70, 83),
    ("cvt", "pack", 72, 65),
    ("wmma", "s8|u8|s32", 72, 63),
    // Turing
    ("cvt", "pack u2|s2|u4|s4", 75, 65),
    ("ldmatrix", "", 75, 65),
    ("mma", "m16n8k8|m8n8k16|m8n8k32|m8n8k128", 75, 65),
    ("wmma", "m8n8k32|m8n8k128", 75, 63),
    ("tanh", "", 75, 70),
    ("ex2", "f16|f16x2", 75, 70),
    ("", "L2::64B|L2::128B", 75, 74),
    ("movmatrix", "", 75, 78),
    // Ampere and Ada
    ("", "bf16|bf16x2|tf32", 80, 70),
    ("redux|cp|mbarrier", "", 80, 70),
    ("min|max", "f16|f16x2|NaN", 80, 70),
    ("fma|cvt", "relu", 80, 70),
    ("cvt", "f16x2 f32", 80, 70),
    ("mma|wmma", "f64|m16n8k4|m16n8k16|m16n8k32|m16n8k64|m16n8k128|m16n8k256", 80, 70),
    ("mma|wmma", "and popc", 80, 71),
    ("wmma", "m16n16k8", 80, 70),
    ("createpolicy|applypriority|discard", "", 80, 74),
    ("", "L2::256B|L2::cache_hint|L2::evict_last|L2::evict_normal", 80, 74),
    ("min|max", "xorsign", 86, 72),
    ("", "e4m3|e5m2|e4m3x2|e5m2x2", 89, 78),
    // Hopper
    ("add|sub|mul|ex2|tanh|set|setp|atom|red", "bf16|bf16x2", 90, 78),
    ("cvt", "bf16 f16|f64|u8|s8|u16|s16|u32|s32|u64|s64", 90, 78),
    ("cvt", "rn|rz tf32", 90, 78),
    ("", "cluster|shared::cluster", 90, 78),
    ("mapa|getctarank|griddepcontrol|stmatrix", "", 90, 78),
    ("mma", "f64 m16n8k4|m16n8k8|m16n8k16", 90, 78),
    ("mbarrier", "try_wait", 90, 78),
    ("add|min|max", "u16x2|s16x2", 90, 80),
    ("min|max", "relu", 90, 80),
    ("elect|setmaxnreg|wgmma", "", 90, 80),
    ("cp", "bulk", 90, 80),
    ("fence", "async|mbarrier_init", 90, 80),
    ("mbarrier", "expect_tx|complete_tx", 90, 80),
    ("atom|red", "v2|v4|v8", 90, 81),
    ("st|red", "async", 90, 81),
    ("multimem", "", 90, 81),
    ("fma", "oob", 90, 81),
    ("atom", "b128", 90, 83),
    ("tensormap", "", 90, 83),
    // Blackwell
    ("tcgen05|clusterlaunchcontrol", "", 100, 86),
    ("add|sub|mul|fma", "f32x2", 100, 86),
    ("add|sub|fma", "f32 f16|bf16", 100, 86),
    ("cvt", "e2m1x2|e2m3x2|e3m2x2|ue8m0x2", 100, 86),
    ("redux", "f32", 100, 86),
    ("st", "bulk", 100, 86),
    ("ld|st", "v4 b64|u64|s64|f64", 100, 88),
    ("ld|st", "v8 b32|u32|s32|f32", 100, 88),
];

/// The least version that can name each target.
const TARGETS: &[(u32, u32)] = &[
    (52, 41),
    (53, 42),
    (60, 50),
    (70, 60),
    (72, 61),
    (75, 63),
    (80, 70),
    (86, 71),
    (87, 74),
    (89, 78),
    (100, 86),
];

/// The least target and version that allow something. Zero is any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    pub target: u32,
    pub version: u32,
}

/// What the ISA says of an opcode or a special register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Allowed(Needs),
    /// `shfl` or `vote` without `.sync`, which end with [`UNSYNCHRONISED_END`].
    Unsynchronised,
    Unknown,
}

/// PTX that has reached both of these has no [`Status::Unsynchronised`] instructions.
pub const UNSYNCHRONISED_END: Needs = Needs { target: 70, version: 64 };

/// One of the [`RULES`], taken apart.
#[derive(Clone)]
struct Rule {
    groups: Vec<Vec<&'static str>>,
    needs: Needs,
}

/// The rules of each instruction, and under the empty name those of any.
static RULES_BY_NAME: LazyLock<FxHashMap<&str, Vec<Rule>>> = LazyLock::new(|| {
    let mut all = FxHashMap::<_, Vec<_>>::default();
    for &(names, groups, target, version) in RULES {
        let groups = groups.split_whitespace().map(|group| group.split('|').collect()).collect();
        let rule = Rule { groups, needs: Needs { target, version } };
        names.split('|').for_each(|name| all.entry(name).or_default().push(rule.clone()));
    }
    all
});

/// The name and the modifiers.
fn split(opcode: &str) -> (&str, Vec<&str>) {
    let mut words = opcode.split('.').map(str::trim_ascii);
    (words.next().unwrap_or_default(), words.collect())
}

/// Why an opcode is [`Status::Unknown`], if it is.
pub fn why_unknown(opcode: &str) -> Option<String> {
    let (name, modifiers) = split(opcode);
    grammar::objection(name, &modifiers)
}

pub fn of_opcode(opcode: &str) -> Status {
    // A comment may stand between modifiers.
    if opcode.contains('/') {
        return Status::Allowed(Needs::default());
    }
    if why_unknown(opcode).is_some() {
        return Status::Unknown;
    }
    let (name, modifiers) = split(opcode);
    if matches!(name, "shfl" | "vote") && !modifiers.contains(&"sync") {
        return Status::Unsynchronised;
    }
    let has_one_of = |group: &Vec<&str>| modifiers.iter().any(|it| group.contains(it));
    let rules = [name, ""].into_iter().filter_map(|name| RULES_BY_NAME.get(name)).flatten();
    let rules = rules.filter(|rule| rule.groups.iter().all(has_one_of));
    Status::Allowed(rules.fold(Needs::default(), |all, Rule { needs, .. }| Needs {
        target: all.target.max(needs.target),
        version: all.version.max(needs.version),
    }))
}

/// What a name needs, if it is one of the newer special registers.
pub fn of_register(name: &str) -> Option<Needs> {
    let (target, version) = match name.strip_prefix('%')? {
        "clusterid"
        | "nclusterid"
        | "cluster_ctaid"
        | "cluster_nctaid"
        | "cluster_ctarank"
        | "cluster_nctarank"
        | "is_explicit_cluster" => (90, 78),
        "aggr_smem_size" => (90, 81),
        name if name.starts_with("reserved_smem_offset_") => (80, 76),
        _ => return None,
    };
    Some(Needs { target, version })
}

pub fn version_for(target: u32) -> u32 {
    TARGETS.iter().rfind(|(first, _)| *first <= target).map_or(0, |(_, version)| *version)
}

/// Whether tinygrad writes this for every target, though only newer ones have it, or none.
pub fn is_written_for_any_target(opcode: &str) -> bool {
    matches!(opcode, "max.f16" | "ex2.approx.f16" | "rcp.approx.f64" | "sqrt.approx.f64")
}
