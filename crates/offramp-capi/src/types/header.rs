//! Writes `driver_types.h` from the tables.

use std::ffi::{c_char, c_int, c_uint, c_void};

use super::{attributes, cudaStreamLegacy, cudaStreamPerThread, options, status, structures};

/// A type that a structure may hold.
pub trait CType {
    /// The C declaration of a field of this type.
    fn declare(field: &str) -> String;
}

macro_rules! spellings {
    ($($type:ty => $spelling:literal,)*) => {
        $(impl CType for $type {
            fn declare(field: &str) -> String {
                format!("{}{field}", $spelling)
            }
        })*
    };
}

spellings! {
    c_char => "char ",
    c_int => "int ",
    c_uint => "unsigned int ",
    usize => "size_t ",
    *mut c_void => "void *",
}

impl<T: CType, const N: usize> CType for [T; N] {
    fn declare(field: &str) -> String {
        T::declare(&format!("{field}[{N}]"))
    }
}

/// The text so far.
pub struct Header(String);

impl Header {
    pub fn enumeration(&mut self, doc: &[&str], name: &str, constants: &[(&str, c_int)]) {
        let members = constants.iter().map(|(name, value)| format!("  {name} = {value},\n"));
        self.item(
            doc,
            &format!("typedef enum {name} {{\n{}}} {name};\n", String::from_iter(members)),
        );
    }

    pub fn macros(&mut self, doc: &[&str], constants: &[(&str, i64)]) {
        let lines = constants.iter().map(|(name, value)| match value {
            ..0 => format!("#define {name} ({value})\n"),
            _ => format!("#define {name} {value}\n"),
        });
        self.item(doc, &String::from_iter(lines));
    }

    pub fn structure(&mut self, doc: &[&str], name: &str, fields: &[String]) {
        let members = fields.iter().map(|field| format!("  {field};\n"));
        self.item(
            doc,
            &format!("typedef struct {name} {{\n{}}} {name};\n", String::from_iter(members)),
        );
    }

    fn item(&mut self, doc: &[&str], text: &str) {
        self.0.push('\n');
        self.0.extend(doc.iter().map(|line| format!("/*{line} */\n")));
        self.0.push_str(text);
    }
}

const START: &str = "\
/* The types and numbers of the CUDA runtime interface.
 * Generated from crates/offramp-capi/src/types: edit the tables there. */

/* Programs test for this guard by name. */
#ifndef __DRIVER_TYPES_H__
#define __DRIVER_TYPES_H__

#include <limits.h>
#include <stddef.h>

#include \"offramp/host_defines.h\"
#include \"vector_types.h\"
";

const ALIASES: &str = "\
typedef enum cudaError cudaError_t;
typedef struct CUuuid_st cudaUUID_t;
typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef void (*cudaHostFn_t)(void *data);
typedef void (*cudaStreamCallback_t)(cudaStream_t stream, cudaError_t status, void *data);
";

#[test]
fn driver_types_h_is_current() {
    let mut header = Header(START.into());
    status::write_enumerations(&mut header);
    options::write_enumerations(&mut header);
    attributes::write_enumerations(&mut header);
    options::write_macros(&mut header);
    structures::write_structures(&mut header);
    header.item(&[], ALIASES);
    header.item(
        &[" The default streams by name, whatever null means in this file."],
        &format!(
            "#define cudaStreamLegacy ((cudaStream_t){cudaStreamLegacy})\n\
             #define cudaStreamPerThread ((cudaStream_t){cudaStreamPerThread})\n"
        ),
    );
    header.item(&[], "#endif\n");
    expect_test::expect_file!["../../../offramp-toolchain/include/driver_types.h"]
        .assert_eq(&header.0);
}
