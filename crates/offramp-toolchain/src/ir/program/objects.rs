//! The host objects of a program that runs on the device.

use std::fmt::Write;

use offramp_ptx::{Binding, Symbol};

use super::Places;
use crate::ir::relocatable::{self, NEEDS, SECTION};

/// A linker names the section of an undefined reference. So each symbol that a file wants is used from
/// a section whose name goes on with `SYMBOL PLACE`, in hexadecimal.
const USE_SECTION: &str = ".data.rel.ro.offramp_use.";

/// A host file that holds nothing but relocatable PTX.
pub(crate) fn holder(image: &[u8], symbols: &[Symbol<'_>], places: &Places) -> String {
    let (mut uses, mut kept) = (String::new(), Vec::new());
    for Symbol { name, .. } in symbols.iter().filter(|it| it.binding == Binding::Wanted) {
        let Some(place) = places.get(name.trim_end_matches("$copies")) else { continue };
        let hex =
            String::from_iter(format!("{name} {place}").bytes().map(|it| format!("{it:02x}")));
        let (user, section) = (format!("@use.{}", kept.len()), format!("{USE_SECTION}{hex}"));
        let _ = writeln!(
            uses,
            "{user} = internal constant ptr @\"{name}.device\", section \"{section}\""
        );
        kept.push(format!("ptr {user}"));
    }
    kept.push(format!("ptr {NEEDS}"));
    let image = crate::ir::host::embed(image, "@image", SECTION);
    let stand_ins = relocatable::stand_ins(symbols, "@image");
    let (count, kept) = (kept.len(), kept.join(", "));
    format!(
        "{image}\n{stand_ins}\n{uses}
@llvm.used = appending global [{count} x ptr] [{kept}], section \"llvm.metadata\"\n"
    )
}

/// The symbols and places of the sections that a linker's errors name.
pub(crate) fn places_named_in(errors: &str) -> impl Iterator<Item = (String, String)> {
    errors.split(USE_SECTION).skip(1).filter_map(|rest| {
        let hex = rest.split(|it: char| !it.is_ascii_hexdigit()).next()?;
        let byte = |start| u8::from_str_radix(hex.get(start..start + 2)?, 16).ok();
        let text = String::from_utf8((0..).step_by(2).map_while(byte).collect()).ok()?;
        text.split_once(' ').map(|(symbol, place)| (symbol.into(), place.into()))
    })
}

/// The host's `main`.
pub(crate) fn loader(blocks: u32, threads: u32) -> String {
    // The runtime ignores the last argument, which brings in the C library's start.
    format!(
        "@__start_{SECTION} = external hidden global i8
@__stop_{SECTION} = external hidden global i8
@__offramp_threads.device = external hidden global i8
declare i32 @__offrampRunOnDevice(ptr, ptr, ptr, ptr, i32, i32, ptr)
define i32 @main(i32 %argc, ptr %argv, ptr %envp) {{
  %status = call i32 @__offrampRunOnDevice(ptr @__start_{SECTION}, ptr @__stop_{SECTION}, \
    ptr %argv, ptr %envp, i32 {blocks}, i32 {threads}, ptr @__offramp_threads.device)
  ret i32 %status
}}
"
    )
}
