//! Tests that keep the C headers equal to the tables that they are generated from.

mod libraries;
mod text;

use std::collections::BTreeSet;

pub use libraries::Routine;
pub use text::{Function, Header};

use crate::calls::*;
use crate::types::{self, attributes, graphs, options, status, structures, textures};
use crate::{hip, nvml};

const INCLUDE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../offramp-toolchain/include");

const GROUPS: &[(&str, &[Function])] = &[
    ("Devices", device::FUNCTIONS),
    ("Allocation", allocation::FUNCTIONS),
    ("Pools", pool::FUNCTIONS),
    (
        "Memcpy and memset. A symbol is a variable's address as host code sees it.",
        transfer::FUNCTIONS,
    ),
    ("Arrays. An offset along a row counts bytes.", array::FUNCTIONS),
    ("Textures and surfaces", texture::FUNCTIONS),
    ("Sharing with other processes", ipc::FUNCTIONS),
    ("Streams", stream::FUNCTIONS),
    ("Host functions", host::FUNCTIONS),
    ("Events", event::FUNCTIONS),
    ("Kernels. One is named by its address as host code sees it.", kernel::FUNCTIONS),
    ("Reaching the Driver API", driver::FUNCTIONS),
    ("Stream capture", capture::FUNCTIONS),
    ("Graphs", graph::structure::FUNCTIONS),
    ("Drawing a graph", graph::dot::FUNCTIONS),
    ("Nodes", graph::nodes::FUNCTIONS),
    ("Executable graphs", graph::executable::FUNCTIONS),
];

fn driver_types() -> String {
    let mut header = Header::default();
    status::write_enumerations(&mut header);
    options::write_enumerations(&mut header);
    attributes::write_enumerations(&mut header);
    graphs::write_enumerations(&mut header);
    textures::write_enumerations(&mut header);
    options::write_macros(&mut header);
    textures::write_macros(&mut header);
    header.aliases(types::ALIASES);
    structures::write_structures(&mut header);
    graphs::write_structures(&mut header);
    textures::write_structures(&mut header);
    header.item(&[], include_str!("unsupported_runtime_types.h.in"));
    header.item(
        &[" The default streams by name, whatever null means in this file."],
        &format!(
            "#define cudaStreamLegacy ((cudaStream_t){})\n\
             #define cudaStreamPerThread ((cudaStream_t){})\n",
            types::cudaStreamLegacy,
            types::cudaStreamPerThread
        ),
    );
    header.within(include_str!("driver_types.h.in"))
}

fn runtime_api() -> String {
    let mut header = Header::default();
    GROUPS.iter().for_each(|(title, functions)| header.functions(title, "cudaError_t", *functions));
    header.refusals("cudaError_t", "cudaErrorNotSupported", unsupported::DECLARATIONS);
    header.within(include_str!("cuda_runtime_api.h.in"))
}

fn driver_api() -> String {
    use types::driver::{attributes, options, results, structures, textures, twins};
    let mut header = Header::default();
    results::write_enumerations(&mut header);
    attributes::write_enumerations(&mut header);
    options::write_enumerations(&mut header);
    twins::write_twin_enumerations(&mut header);
    textures::write_enumerations(&mut header);
    textures::write_macros(&mut header);
    options::write_macros(&mut header);
    header.aliases(types::driver::ALIASES);
    twins::write_twin_structures(&mut header);
    structures::write_structures(&mut header);
    textures::write_structures(&mut header);
    for (title, calls) in crate::driver::GROUPS {
        header.functions(title, "CUresult", calls.iter().map(|call| &call.declaration));
    }
    header.item(&[], include_str!("unsupported_driver_types.h.in"));
    header.refusals(
        "CUresult",
        "CUDA_ERROR_NOT_SUPPORTED",
        crate::driver::unsupported::DECLARATIONS,
    );
    let calls = crate::driver::GROUPS.iter().flat_map(|(_, calls)| *calls);
    let pairs = calls.map(|call| (call.name, call.declaration.name));
    let lines = pairs.filter(|(name, symbol)| name != symbol);
    let lines = lines.map(|(name, symbol)| format!("#define {name} {symbol}\n"));
    header.item(&[" Calls whose symbols have a version."], &String::from_iter(lines));
    header
        .within(&include_str!("cuda.h.in").replace("@VERSION@", &types::CUDART_VERSION.to_string()))
}

fn nvml() -> String {
    let mut header = Header::default();
    nvml::types::write_enumerations(&mut header);
    nvml::types::write_macros(&mut header);
    nvml::types::write_structures(&mut header);
    header.functions(
        "A device's index is its number in the runtime.",
        "nvmlReturn_t",
        nvml::FUNCTIONS,
    );
    header.within(include_str!("nvml.h.in"))
}

/// Whatever CUDA's headers name gets a HIP name, unless the library defines that too.
fn hip_names() -> String {
    let by_hand = [
        "driver_functions.h",
        "offramp/former_names.h",
        "offramp/runtime_templates.h",
        "channel_descriptor.h",
        "offramp/texture_references.h",
    ];
    let by_hand = by_hand.map(|name| std::fs::read_to_string(format!("{INCLUDE}/{name}")).unwrap());
    let text = driver_types() + &runtime_api() + &by_hand.concat();
    let words = BTreeSet::from_iter(text.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let names = words.iter().filter(|word| {
        let rest = word.trim_start_matches("make_").strip_prefix("cuda");
        rest.is_some_and(|rest| rest.starts_with(char::is_uppercase) && !rest.contains("_pt"))
    });
    let pairs = names.map(|name| (hip::spelling(name), name));
    let lines = pairs.filter(|(hip, _)| !words.contains(&**hip));
    let mut header = Header::default();
    header
        .item(&[], &String::from_iter(lines.map(|(hip, cuda)| format!("#define {hip} {cuda}\n"))));
    header.within(include_str!("hip_names.h.in"))
}

fn hip_modules() -> String {
    let (mut driver, mut header) = (Header::default(), Header::default());
    types::driver::attributes::write_enumerations(&mut driver);
    types::driver::options::write_enumerations(&mut driver);
    for name in ["CUfunction_attribute", "CUjit_option"] {
        header.item(&[], &driver.renamed_enumeration(name, hip::driver_spelling));
    }
    header.functions("The calls", "cudaError_t", crate::calls::hip::FUNCTIONS);
    header.within(include_str!("hip_modules.h.in"))
}

/// The page that says which calls work.
fn support_table() -> String {
    let row = |title: &str, names: Vec<&str>| {
        let public = names.iter().filter(|name| !name.starts_with('_') && !name.contains("_v"));
        format!(
            "| {} | {} |\n",
            title.split('.').next().unwrap(),
            Vec::from_iter(public.map(|it| format!("`{it}`"))).join(", ")
        )
    };
    let refused = |all: &[(&'static str, &str)]| {
        row("**Not supported**", all.iter().map(|it| it.0).collect())
    };
    let runtime =
        GROUPS.iter().map(|(title, calls)| row(title, calls.iter().map(|it| it.name).collect()));
    let driver = crate::driver::GROUPS
        .iter()
        .map(|(title, calls)| row(title, calls.iter().map(|it| it.name).collect()));
    let hip = row("HIP only", crate::calls::hip::FUNCTIONS.iter().map(|it| it.name).collect());
    include_str!("calls.md.in")
        .replace(
            "@RUNTIME@\n",
            &(runtime.collect::<String>() + &hip + &refused(unsupported::DECLARATIONS)),
        )
        .replace(
            "@DRIVER@\n",
            &(driver.collect::<String>() + &refused(crate::driver::unsupported::DECLARATIONS)),
        )
}

#[test]
fn the_table_of_calls_is_current() {
    expect_test::expect_file![format!("{INCLUDE}/../../../docs/calls.md")]
        .assert_eq(&support_table());
}

#[test]
fn the_headers_are_current() {
    for (name, text) in [
        ("driver_types.h", driver_types()),
        ("cuda_runtime_api.h", runtime_api()),
        ("cuda.h", driver_api()),
        ("nvml.h", nvml()),
        ("hip/hip_modules.h", hip_modules()),
        ("hip/hip_names.h", hip_names()),
    ] {
        expect_test::expect_file![format!("{INCLUDE}/{name}")].assert_eq(&text);
    }
}
