//! Debug information: functions, lines of source, scopes and variables.

mod types;

use llvm_sys::LLVMModuleFlagBehavior::LLVMModuleFlagBehaviorWarning;
use llvm_sys::debuginfo::{LLVMDWARFEmissionKind, LLVMDWARFSourceLanguage};
use llvm_sys::prelude::*;
use offramp_abi::debug::{Type, Variable};
use rustc_hash::FxHashMap;
use types::Types;

use super::functions::*;
use super::{Builder, Memory, Module, Val};

const DW_OP_DEREF: u64 = 0x06;
const DW_OP_CONSTU: u64 = 0x10;
const DW_OP_DUP: u64 = 0x12;
const DW_OP_OVER: u64 = 0x14;
const DW_OP_SWAP: u64 = 0x16;
const DW_OP_MUL: u64 = 0x1e;
const DW_OP_PLUS: u64 = 0x22;
const DW_OP_PLUS_UCONST: u64 = 0x23;
const DW_OP_NE: u64 = 0x2e;
const DW_OP_STACK_VALUE: u64 = 0x9f;

/// From where a pointer's address and the displacement are kept, to the pointer by which a debugger can
/// read the same memory. Null stays null.
#[rustfmt::skip]
const DISPLACED: &[u64] = &[
    DW_OP_DUP, DW_OP_DEREF, DW_OP_DEREF,
    DW_OP_SWAP, DW_OP_PLUS_UCONST, 8, DW_OP_DEREF,
    DW_OP_OVER, DW_OP_CONSTU, 0, DW_OP_NE, DW_OP_MUL,
    DW_OP_PLUS, DW_OP_STACK_VALUE,
];

const NONE: LLVMMetadataRef = std::ptr::null_mut();

/// A module's debug information, while it is being made.
pub struct Debug {
    builder: LLVMDIBuilderRef,
    /// The file and the line of source for each line of the IR that has them.
    places: FxHashMap<u32, (LLVMMetadataRef, u32)>,
    main_file: LLVMMetadataRef,
    types: Types,
    /// Of the function that is being built.
    frame: Frame,
}

#[derive(Default)]
struct Frame {
    /// The lines of the IR up to this one only set up its variables.
    prologue_end: u32,
    /// Each comes after those around it.
    scopes: Vec<Scope>,
    /// Where each variable's address is kept. The copies of an inlined function share that.
    addresses: FxHashMap<Variable, Val>,
}

struct Scope {
    file: LLVMMetadataRef,
    lines: [u32; 2],
    block: LLVMMetadataRef,
}

impl Frame {
    /// The innermost scope around some lines.
    fn scope(&self, file: LLVMMetadataRef, [first, last]: [u32; 2]) -> Option<&Scope> {
        self.scopes
            .iter()
            .rfind(|it| it.file == file && it.lines[0] <= first && last <= it.lines[1])
    }
}

/// A string as LLVM takes it: its start and its length.
fn parts(text: &str) -> (*const std::ffi::c_char, usize) {
    (text.as_ptr().cast(), text.len())
}

impl Module {
    /// Turns debug information on. `places` pairs lines of the IR with their source, the kernel's first.
    pub fn start_debug<'a>(
        &self,
        places: impl Iterator<Item = (u32, (&'a str, u32))>,
        types: &[Type],
    ) {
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
                types: Types::new(builder, main_file, types),
                frame: Frame::default(),
            }));
        }
    }

    pub fn has_debug(&self) -> bool {
        self.debug.borrow().is_some()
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
    /// Names the function for a debugger, before anything is emitted. `lines` are its lines of the IR,
    /// and some of them declare `variables`.
    pub fn name_for_debugger(
        &self,
        name: &str,
        lines: impl Iterator<Item = u32>,
        variables: &[(u32, &Variable)],
    ) {
        let Some(debug) = &mut *self.debug.borrow_mut() else { return };
        let place = lines.filter(|line| debug.places.contains_key(line)).min();
        let (file, line) = place.map_or((debug.main_file, 0), |it| debug.places[&it]);
        let outermost = variables.iter().filter(|(_, it)| it.scope.is_none());
        let prologue_end = outermost.map(|&(line, _)| line).max().unwrap_or(0);
        let scoped =
            variables.iter().filter_map(|(line, it)| Some((debug.places.get(line)?.0, it.scope?)));
        let mut scopes = Vec::from_iter(scoped);
        scopes.sort_by_key(|&(_, [first, last])| std::cmp::Reverse(last.saturating_sub(first)));
        debug.frame = Frame { prologue_end, ..Frame::default() };
        let (name, length) = parts(name);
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
            for (file, lines) in scopes {
                let around = debug.frame.scope(file, lines);
                if around.is_none_or(|it| it.lines != lines) {
                    let outer = around.map_or(function, |it| it.block);
                    let block =
                        LLVMDIBuilderCreateLexicalBlock(debug.builder, outer, file, lines[0], 0);
                    debug.frame.scopes.push(Scope { file, lines, block });
                }
            }
        }
    }

    /// What is emitted next comes from this line of the IR. One without source changes nothing.
    pub fn at_line(&self, line: u32) {
        let Some(debug) = &*self.debug.borrow() else { return };
        let place = debug.places.get(&line).filter(|_| line > debug.frame.prologue_end);
        let Some(&(file, line)) = place else { return };
        // SAFETY: the handle rule; a function in a module with debug information is named.
        unsafe {
            let scope = match debug.frame.scope(file, [line; 2]) {
                Some(scope) => scope.block,
                None => {
                    let function = LLVMGetSubprogram(self.function.0);
                    LLVMDIBuilderCreateLexicalBlockFile(debug.builder, function, file, 0)
                }
            };
            let location = LLVMDIBuilderCreateDebugLocation(self.context, line, 0, scope, NONE);
            LLVMSetCurrentDebugLocation2(self.raw, location);
        }
    }

    /// Shows a debugger three `i32` as a variable with the members `x`, `y` and `z`.
    pub fn show_index(&self, name: &str, values: [Val; 3]) {
        let Some(debug) = &mut *self.debug.borrow_mut() else { return };
        let place = self.in_entry(|| self.allocate(self.int(32), self.i32(3), 4));
        for (axis, value) in values.into_iter().enumerate() {
            self.store(value, self.offset(place, 4 * axis), Memory::state(4));
        }
        let index =
            Variable { name: name.into(), ty: debug.types.index(), argument: None, scope: None };
        self.declare(debug, None, &index, place, &[]);
    }

    /// From here on, the variable that a line of the IR declares is at `pointer`.
    pub fn show_variable(&self, line: u32, variable: &Variable, pointer: Val, displacement: Val) {
        let Some(debug) = &mut *self.debug.borrow_mut() else { return };
        let place = debug.frame.addresses.get(variable).copied().unwrap_or_else(|| {
            let place = self.in_entry(|| self.allocate(self.int(64), self.i32(2), 8));
            let scope = debug.places.get(&line).zip(variable.scope);
            let scope = scope
                .and_then(|(&(file, _), lines)| debug.frame.scope(file, lines))
                .map(|it| it.block);
            let expression =
                if debug.types.is_address(variable.ty) { DISPLACED } else { &[DW_OP_DEREF] };
            self.declare(debug, scope, variable, place, expression);
            debug.frame.addresses.insert(variable.clone(), place);
            place
        });
        self.store(pointer, place, Memory::state(8));
        self.store(displacement, self.offset(place, 8), Memory::state(8));
    }

    /// `expression` leads from the address of `place` to the variable.
    fn declare(
        &self,
        debug: &mut Debug,
        scope: Option<LLVMMetadataRef>,
        variable: &Variable,
        place: Val,
        expression: &[u64],
    ) {
        let (builder, file, ty) = (debug.builder, debug.main_file, debug.types.get(variable.ty));
        let ((name, length), mut expression) = (parts(&variable.name), expression.to_vec());
        // A callee that clang has inlined unasked brings arguments of its own.
        let is_taken =
            |position: &u32| debug.frame.addresses.keys().any(|it| it.argument == Some(*position));
        let argument = variable.argument.filter(|it| !is_taken(it));
        // SAFETY: as in `at_line`; the name and the expression are passed with their lengths.
        #[rustfmt::skip]
        unsafe {
            let scope = scope.unwrap_or_else(|| LLVMGetSubprogram(self.function.0));
            let variable = match argument {
                Some(position) => LLVMDIBuilderCreateParameterVariable(builder, scope, name, length, position, file, 0, ty, 0, 0),
                None => LLVMDIBuilderCreateAutoVariable(builder, scope, name, length, file, 0, ty, 0, 0, 0),
            };
            let expression = LLVMDIBuilderCreateExpression(builder, expression.as_mut_ptr(), expression.len());
            let location = LLVMDIBuilderCreateDebugLocation(self.context, 0, 0, scope, NONE);
            LLVMDIBuilderInsertDeclareRecordBefore(builder, place.0, variable, expression, location, self.entry_end.0);
        };
    }
}
