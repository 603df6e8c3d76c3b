//! The tables of functions and the constants agree with HIP's own header.

use std::io::Write;
use std::process::{Command, Stdio};

const SOURCES: [&str; 2] = [include_str!("../src/driver.rs"), include_str!("../src/amd.rs")];

/// Each constant's name here, and in the header.
const CONSTANTS: &[(&str, &str)] = &[
    ("SUCCESS", "hipSuccess"),
    ("INVALID_VALUE", "hipErrorInvalidValue"),
    ("ACCESS_IS_ENABLED", "hipErrorPeerAccessAlreadyEnabled"),
    ("ACCESS_IS_DISABLED", "hipErrorPeerAccessNotEnabled"),
    ("EVENT_BLOCKING", "hipEventBlockingSync"),
    ("CAPTURE_RELAXED", "hipStreamCaptureModeRelaxed"),
    ("SET_DEPENDENCIES", "hipStreamSetCaptureDependencies"),
    ("MAX_THREADS_ATTRIBUTE", "HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK"),
    ("LOCAL_BYTES_ATTRIBUTE", "HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES"),
    ("REGISTERS_ATTRIBUTE", "HIP_FUNC_ATTRIBUTE_NUM_REGS"),
    ("PCI_DOMAIN", "hipDeviceAttributePciDomainID"),
    ("PCI_BUS", "hipDeviceAttributePciBusId"),
    ("PCI_DEVICE", "hipDeviceAttributePciDeviceId"),
    ("FIRST_LINK_ATTRIBUTE", "hipDevP2PAttrPerformanceRank"),
    ("OUT_OF_MEMORY", "hipErrorOutOfMemory"),
    ("NO_DEVICE", "hipErrorNoDevice"),
    ("NOT_READY", "hipErrorNotReady"),
    ("NOT_SUPPORTED", "hipErrorNotSupported"),
    ("STREAM_NON_BLOCKING", "hipStreamNonBlocking"),
    ("EVENT_DISABLE_TIMING", "hipEventDisableTiming"),
    ("ATTACH_GLOBAL", "hipMemAttachGlobal"),
    ("PORTABLE_AND_MAPPED", "hipHostMallocPortable | hipHostMallocMapped"),
    ("PORTABLE_AND_MAPPED", "hipHostRegisterPortable | hipHostRegisterMapped"),
    ("ANY_DIRECTION", "hipMemcpyDefault"),
    ("CACHE_BYTES", "hipDeviceAttributeL2CacheSize"),
    ("RESIDENT_THREADS", "hipDeviceAttributeMaxThreadsPerMultiProcessor"),
    ("MULTIPROCESSORS", "hipDeviceAttributeMultiprocessorCount"),
    ("SHARED_BYTES", "hipDeviceAttributeMaxSharedMemoryPerBlock"),
    ("DESCRIPTION_NAME_BYTES", "sizeof(hipDeviceProp_t::name)"),
];

/// Debian 12 has the header of HIP 5.2, and this came with 5.3.
const NEWER: &str = "hipDeviceSetLimit";

/// `Passed<T>` is how a `T` travels: as so many bytes, and whether they are an address.
const PRELUDE: &str = r"
#define __HIP_PLATFORM_AMD__
#define __HIP_DISABLE_CPP_FUNCTIONS__
#include <hip/hip_runtime_api.h>
#include <type_traits>
template <int bytes, bool is_address> struct Way;
template <class T> using Passed = Way<sizeof(T), std::is_pointer_v<T>>;
template <class... T> struct List;
template <class... T> List<Passed<T>...> *ways(hipError_t (*)(T...));
template <class... T> using Ways = List<Passed<T>...> *;
static_assert(std::is_same_v<decltype(&hipGetErrorName), const char *(*)(hipError_t)>);
static_assert(offsetof(hipDeviceProp_t, name) == 0);
";

fn c_type(rust: &str) -> &'static str {
    match rust.trim() {
        "c_int" | "c_uint" => "int",
        "u16" => "short",
        "usize" | "u64" => "size_t",
        "Address" | "Handle" | "Callback" | "Arguments" => "void *",
        pointer if pointer.starts_with('*') => "void *",
        other => panic!("`{other}` has no C type here"),
    }
}

#[test]
fn the_bindings_are_those_of_the_header() {
    let (mut checks, mut functions) = (PRELUDE.to_owned(), 0);
    let tables = SOURCES.map(|source| source.split_once("functions! {").unwrap().1);
    for row in tables.iter().flat_map(|table| table.split_once("\n}").unwrap().0.split(';')) {
        let Some((head, symbols)) = row.rsplit_once("):") else { continue };
        let symbol = symbols.split('"').find(|symbol| symbol.starts_with("hip")).unwrap();
        let types: Vec<_> = head.rsplit_once('(').unwrap().1.split(',').map(c_type).collect();
        if symbol != NEWER {
            let types = types.join(", ");
            checks += &format!(
                "static_assert(std::is_same_v<decltype(ways({symbol})), Ways<{types}>>);\n"
            );
            functions += 1;
        }
    }
    assert!(functions > 60, "{checks}");
    for (ours, theirs) in CONSTANTS {
        let rest = SOURCES.iter().find_map(|source| source.split_once(&format!("const {ours}:")));
        let value = rest.unwrap().1.split(['=', ';']).nth(1).unwrap();
        checks += &format!("static_assert(({theirs}) == ({value}));\n");
    }
    let attributes =
        SOURCES[1].split_once("const ATTRIBUTES").unwrap().1.split_once("];").unwrap().0;
    for row in attributes.lines().skip(1) {
        let (number, name) =
            (row.split([',', ')']).nth(1).unwrap(), row.split_once("// ").unwrap().1);
        checks += &format!("static_assert(hipDeviceAttribute{name} == {number});\n");
    }

    let mut compiler = Command::new("g++");
    compiler.args(["-std=c++17", "-fsyntax-only", "-xc++", "-"]).stdin(Stdio::piped());
    let mut compiler = compiler.spawn().unwrap();
    compiler.stdin.take().unwrap().write_all(checks.as_bytes()).unwrap();
    assert!(compiler.wait().unwrap().success());
}
