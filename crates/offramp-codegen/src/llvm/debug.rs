//! Debug information: lines of source, and a few variables.

use llvm_sys::LLVMModuleFlagBehavior::LLVMModuleFlagBehaviorWarning;
use llvm_sys::debuginfo::{LLVMDWARFEmissionKind, LLVMDWARFSourceLanguage};
use llvm_sys::prelude::*;
use rustc_hash::FxHashMap;

use super::functions::*;
use super::{Builder, Module, Val};

const DW_ATE_UNSIGNED: u32 = 7;
const NONE: LLVMMetadataRef = std::ptr::null_mut();

/// A module's debug information, while it is being made.
pub struct Debug {
    builder: LLVMDIBuilderRef,
    /// The file and the line of source for each line of the IR that has them.
    places: FxHashMap<u32, (LLVMMetadataRef, u32)>,
    main_file: LLVMMetadataRef,
}

/// A string as LLVM takes it: its start and its length.
fn parts(text: &str) -> (*const std::ffi::c_char, usize) {
    (text.as_ptr().cast(), text.len())
}

impl Module {
    /// Turns debug information on. `places` pairs lines of the IR with their source, the kernel's first.
    pub fn start_debug<'a>(&self, places: impl Iterator<Item = (u32, (&'a str, u32))>) {
        let (empty, producer, flag) = (c"".as_ptr(), parts("offramp"), parts("Debug Info Version"));
        // SAFETY: the handle rule; each string is passed with its length.
        unsafe {
            let builder = LLVMCreateDIBuilder(self.raw);
            let file = |(name, length)| LLVMDIBuilderCreateFile(builder, name, length, empty, 0);
            let places: Vec<_> =
                places.map(|(key, (name, line))| (key, (file(parts(name)), line))).collect();
            let main_file =
                places.first().map_or_else(|| file(parts("kernel")), |&(_, (file, _))| file);
            let language = LLVMDWARFSourceLanguage::LLVMDWARFSourceLanguageC_plus_plus;
            let kind = LLVMDWARFEmissionKind::LLVMDWARFEmissionKindFull;
            #[rustfmt::skip]
            LLVMDIBuilderCreateCompileUnit(
                builder, language, main_file, producer.0, producer.1, 0, empty, 0, 0, empty, 0, kind,
                0, 0, 0, empty, 0, empty, 0,
            );
            let version = self.number(32, LLVMDebugMetadataVersion().into());
            LLVMAddModuleFlag(self.raw, LLVMModuleFlagBehaviorWarning, flag.0, flag.1, version);
            self.debug.replace(Some(Debug {
                builder,
                places: places.into_iter().collect(),
                main_file,
            }));
        }
    }

    /// Completes the debug information, if there is any.
    pub fn finish_debug(&self) {
        if let Some(Debug { builder, .. }) = self.debug.take() {
            // SAFETY: the builder is this module's, and has just been taken out of use.
            unsafe {
                LLVMDIBuilderFinalize(builder);
                LLVMDisposeDIBuilder(builder);
            }
        }
    }
}

impl Builder<'_> {
    /// Names the function for a debugger, before anything is emitted. `lines` are its lines of the IR.
    pub fn name_for_debugger(
        &self,
        name: impl FnOnce() -> String,
        mut lines: impl Iterator<Item = u32>,
    ) {
        let Some(debug) = &*self.debug.borrow() else { return };
        let place = lines.find_map(|line| debug.places.get(&line));
        let ((file, line), name) = (*place.unwrap_or(&(debug.main_file, 0)), name());
        let (name, length) = parts(&name);
        // SAFETY: the handle rule; the name is passed with its length.
        unsafe {
            let ty =
                LLVMDIBuilderCreateSubroutineType(debug.builder, file, std::ptr::null_mut(), 0, 0);
            #[rustfmt::skip]
            let function = LLVMDIBuilderCreateFunction(
                debug.builder, file, name, length, name, 0, file, line, ty, 0, 1, line, 0, 0,
            );
            LLVMSetSubprogram(self.function.0, function);
            let start = LLVMDIBuilderCreateDebugLocation(self.context, 0, 0, function, NONE);
            LLVMInstructionSetDebugLoc(self.entry_end.0, start);
            LLVMSetCurrentDebugLocation2(self.raw, start);
        }
    }

    /// What is emitted next comes from this line of the IR. One without source changes nothing.
    pub fn at_line(&self, line: u32) {
        let Some(debug) = &*self.debug.borrow() else { return };
        let Some(&(file, line)) = debug.places.get(&line) else { return };
        // SAFETY: the handle rule; a function in a module with debug information is named.
        unsafe {
            let function = LLVMGetSubprogram(self.function.0);
            let scope = LLVMDIBuilderCreateLexicalBlockFile(debug.builder, function, file, 0);
            let location = LLVMDIBuilderCreateDebugLocation(self.context, line, 0, scope, NONE);
            LLVMSetCurrentDebugLocation2(self.raw, location);
        }
    }

    /// Shows a debugger three `i32` as a variable with the members `x`, `y` and `z`.
    pub fn show_index(&self, name: &str, values: impl FnOnce() -> [Val; 3]) {
        let Some(Debug { builder, main_file: file, .. }) = *self.debug.borrow() else { return };
        let place = self.in_entry(|| self.allocate(self.int(32), self.i32(3), 4));
        for (axis, value) in values().into_iter().enumerate() {
            self.store(value, self.offset(place, 4 * axis), super::Memory::state(4));
        }
        let ((name, length), unsigned, uint3) =
            (parts(name), parts("unsigned int"), parts("uint3"));
        // SAFETY: as in `at_line`; each string and each list is passed with its length.
        #[rustfmt::skip]
        unsafe {
            let word = LLVMDIBuilderCreateBasicType(builder, unsigned.0, unsigned.1, 32, DW_ATE_UNSIGNED, 0);
            let mut members = [(c"x", 0), (c"y", 32), (c"z", 64)].map(|(axis, offset)| {
                LLVMDIBuilderCreateMemberType(builder, file, axis.as_ptr(), 1, file, 0, 32, 32, offset, 0, word)
            });
            let ty = LLVMDIBuilderCreateStructType(
                builder, file, uint3.0, uint3.1, file, 0, 96, 32, 0, NONE, members.as_mut_ptr(), 3, 0,
                NONE, name, 0,
            );
            let function = LLVMGetSubprogram(self.function.0);
            let variable = LLVMDIBuilderCreateAutoVariable(builder, function, name, length, file, 0, ty, 1, 0, 0);
            let expression = LLVMDIBuilderCreateExpression(builder, std::ptr::null_mut(), 0);
            let location = LLVMInstructionGetDebugLoc(self.entry_end.0);
            LLVMDIBuilderInsertDeclareRecordBefore(builder, place.0, variable, expression, location, self.entry_end.0);
        };
    }
}
