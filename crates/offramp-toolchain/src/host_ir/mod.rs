//! Finishing the host half of a CUDA file, as the text of its unoptimised LLVM IR.
//!
//! LLVM prints one global or one instruction on a line, and escapes quotes within strings, so what
//! a user wrote cannot be mistaken for the patterns here.

mod managed;
mod syntax;

use std::fmt::Write;

use offramp_abi::image::Image;

pub(crate) use managed::managed_variables;

/// Constructors run in rising order, and a program's own start at 101.
const REGISTRATION_PRIORITY: u32 = 90;

/// Embeds `image`, registers it before the program's own constructors run (they may launch
/// kernels), and makes `__managed__` variables work.
pub(crate) fn complete(ir: &str, image: &Image) -> String {
    // The opening comment holds the file's name unescaped.
    let ir = &ir[ir.rfind("\nsource_filename = ").unwrap_or(0)..];
    let mut output = String::with_capacity(ir.len());
    for line in managed::rewrite(ir).lines() {
        if line.starts_with("@llvm.global_ctors = ") {
            let entry = |priority| format!("i32 {priority}, ptr @__cuda_module_ctor,");
            output += &line.replace(&entry(65535), &entry(REGISTRATION_PRIORITY));
        } else if let Some((name, _)) = line.split_once(" = private ")
            && line.contains(r#", section ".nv_fatbin""#)
        {
            write_image(&mut output, name, &image.encode());
        } else {
            output += line;
        }
        output.push('\n');
    }
    output
}

fn write_image(output: &mut String, name: &str, bytes: &[u8]) {
    let _ = write!(output, "{name} = private constant [{} x i8] c\"", bytes.len());
    for &byte in bytes {
        if matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\') {
            output.push(byte.into());
        } else {
            let _ = write!(output, "\\{byte:02X}");
        }
    }
    output.push_str(r#"", section ".offramp", align 8"#);
}
