//! The functions of LLVM's C interface that are used. Each is looked up at its first call.
//!
//! Those of `llvm_sys` itself are not linked, so a new one needs a row here.

use std::ffi::{c_char, c_double, c_uint, c_ulonglong};
use std::sync::OnceLock;

use libc::size_t;
use llvm_sys::analysis::*;
use llvm_sys::debuginfo::*;
use llvm_sys::error::*;
use llvm_sys::prelude::*;
use llvm_sys::target::*;
use llvm_sys::target_machine::*;
use llvm_sys::transforms::pass_builder::*;
use llvm_sys::*;
use offramp_os::library::Library;

/// A failure is not kept, since its reason may pass.
pub(super) static LIBRARY: OnceLock<Library> = OnceLock::new();

/// Takes rows under the module of `llvm_sys` that declares them, and holds them to its types.
macro_rules! functions {
    ($($($module:ident)::+ { $($rows:tt)* })*) => {
        $(functions!(@in (llvm_sys $(::$module)+) { $($rows)* });)*
    };
    (@in $module:tt { $($name:ident($($arg:ident: $type:ty),*) $(-> $result:ty)?;)* }) => {$(
        #[allow(non_snake_case, clippy::too_many_arguments, reason = "they are LLVM's")]
        pub unsafe fn $name($($arg: $type),*) $(-> $result)? {
            type Function = unsafe extern "C" fn($($type),*) $(-> $result)?;
            const _: Function = functions!(@path $module $name);
            // SAFETY: the constant above checks the type, and the contract is that of LLVM's function.
            unsafe { offramp_os::function!(LIBRARY, stringify!($name), Function)($($arg),*) }
        }
    )*};
    (@path ($($module:tt)*) $name:ident) => { $($module)*::$name };
}

functions! {
    analysis {
        LLVMVerifyModule(a: LLVMModuleRef, b: LLVMVerifierFailureAction, c: *mut *mut c_char) -> LLVMBool;
    }
    core {
        LLVMAddAttributeAtIndex(a: LLVMValueRef, b: LLVMAttributeIndex, c: LLVMAttributeRef);
        LLVMAddCallSiteAttribute(a: LLVMValueRef, b: LLVMAttributeIndex, c: LLVMAttributeRef);
        LLVMAddCase(a: LLVMValueRef, b: LLVMValueRef, c: LLVMBasicBlockRef);
        LLVMAddFunction(a: LLVMModuleRef, b: *const c_char, c: LLVMTypeRef) -> LLVMValueRef;
        LLVMAddGlobalInAddressSpace(a: LLVMModuleRef, b: LLVMTypeRef, c: *const c_char,
            d: c_uint) -> LLVMValueRef;
        LLVMAddIncoming(a: LLVMValueRef, b: *mut LLVMValueRef, c: *mut LLVMBasicBlockRef, d: c_uint);
        LLVMAddModuleFlag(a: LLVMModuleRef, b: LLVMModuleFlagBehavior, c: *const c_char, d: size_t,
            e: LLVMMetadataRef);
        LLVMAppendBasicBlockInContext(a: LLVMContextRef, b: LLVMValueRef,
            c: *const c_char) -> LLVMBasicBlockRef;
        LLVMArrayType2(a: LLVMTypeRef, b: u64) -> LLVMTypeRef;
        LLVMBuildAdd(a: LLVMBuilderRef, b: LLVMValueRef, c: LLVMValueRef, d: *const c_char) -> LLVMValueRef;
        LLVMBuildAggregateRet(a: LLVMBuilderRef, b: *mut LLVMValueRef, c: c_uint) -> LLVMValueRef;
        LLVMBuildAnd(a: LLVMBuilderRef, b: LLVMValueRef, c: LLVMValueRef, d: *const c_char) -> LLVMValueRef;
        LLVMBuildArrayAlloca(a: LLVMBuilderRef, b: LLVMTypeRef, c: LLVMValueRef,
            d: *const c_char) -> LLVMValueRef;
        LLVMBuildAtomicCmpXchg(a: LLVMBuilderRef, b: LLVMValueRef, c: LLVMValueRef, d: LLVMValueRef,
            e: LLVMAtomicOrdering, f: LLVMAtomicOrdering, g: LLVMBool) -> LLVMValueRef;
        LLVMBuildAtomicCmpXchgSyncScope(a: LLVMBuilderRef, b: LLVMValueRef, c: LLVMValueRef, d: LLVMValueRef,
            e: LLVMAtomicOrdering, f: LLVMAtomicOrdering, g: c_uint) -> LLVMValueRef;
        LLVMBuildAtomicRMW(a: LLVMBuilderRef, b: LLVMAtomicRMWBinOp, c: LLVMValueRef, d: LLVMValueRef,
            e: LLVMAtomicOrdering, f: LLVMBool) -> LLVMValueRef;
        LLVMBuildAtomicRMWSyncScope(a: LLVMBuilderRef, b: LLVMAtomicRMWBinOp, c: LLVMValueRef,
            d: LLVMValueRef, e: LLVMAtomicOrdering, f: c_uint) -> LLVMValueRef;
        LLVMBuildBinOp(a: LLVMBuilderRef, b: LLVMOpcode, c: LLVMValueRef, d: LLVMValueRef,
            e: *const c_char) -> LLVMValueRef;
        LLVMBuildBitCast(a: LLVMBuilderRef, b: LLVMValueRef, c: LLVMTypeRef,
            d: *const c_char) -> LLVMValueRef;
        LLVMBuildBr(a: LLVMBuilderRef, b: LLVMBasicBlockRef) -> LLVMValueRef;
        LLVMBuildCall2(a: LLVMBuilderRef, b: LLVMTypeRef, c: LLVMValueRef, d: *mut LLVMValueRef, e: c_uint,
            f: *const c_char) -> LLVMValueRef;
        LLVMBuildCast(a: LLVMBuilderRef, b: LLVMOpcode, c: LLVMValueRef, d: LLVMTypeRef,
            e: *const c_char) -> LLVMValueRef;
        LLVMBuildCondBr(a: LLVMBuilderRef, b: LLVMValueRef, c: LLVMBasicBlockRef,
            d: LLVMBasicBlockRef) -> LLVMValueRef;
        LLVMBuildExtractElement(a: LLVMBuilderRef, b: LLVMValueRef, c: LLVMValueRef,
            d: *const c_char) -> LLVMValueRef;
        LLVMBuildExtractValue(a: LLVMBuilderRef, b: LLVMValueRef, c: c_uint,
            d: *const c_char) -> LLVMValueRef;
        LLVMBuildFCmp(a: LLVMBuilderRef, b: LLVMRealPredicate, c: LLVMValueRef, d: LLVMValueRef,
            e: *const c_char) -> LLVMValueRef;
        LLVMBuildFNeg(a: LLVMBuilderRef, b: LLVMValueRef, c: *const c_char) -> LLVMValueRef;
        LLVMBuildFence(a: LLVMBuilderRef, b: LLVMAtomicOrdering, c: LLVMBool,
            d: *const c_char) -> LLVMValueRef;
        LLVMBuildFenceSyncScope(a: LLVMBuilderRef, b: LLVMAtomicOrdering, c: c_uint,
            d: *const c_char) -> LLVMValueRef;
        LLVMBuildFreeze(a: LLVMBuilderRef, b: LLVMValueRef, c: *const c_char) -> LLVMValueRef;
        LLVMBuildGEP2(a: LLVMBuilderRef, b: LLVMTypeRef, c: LLVMValueRef, d: *mut LLVMValueRef, e: c_uint,
            f: *const c_char) -> LLVMValueRef;
        LLVMBuildICmp(a: LLVMBuilderRef, b: LLVMIntPredicate, c: LLVMValueRef, d: LLVMValueRef,
            e: *const c_char) -> LLVMValueRef;
        LLVMBuildInsertElement(a: LLVMBuilderRef, b: LLVMValueRef, c: LLVMValueRef, d: LLVMValueRef,
            e: *const c_char) -> LLVMValueRef;
        LLVMBuildLoad2(a: LLVMBuilderRef, b: LLVMTypeRef, c: LLVMValueRef, d: *const c_char) -> LLVMValueRef;
        LLVMBuildMul(a: LLVMBuilderRef, b: LLVMValueRef, c: LLVMValueRef, d: *const c_char) -> LLVMValueRef;
        LLVMBuildNot(a: LLVMBuilderRef, b: LLVMValueRef, c: *const c_char) -> LLVMValueRef;
        LLVMBuildOr(a: LLVMBuilderRef, b: LLVMValueRef, c: LLVMValueRef, d: *const c_char) -> LLVMValueRef;
        LLVMBuildPhi(a: LLVMBuilderRef, b: LLVMTypeRef, c: *const c_char) -> LLVMValueRef;
        LLVMBuildRet(a: LLVMBuilderRef, b: LLVMValueRef) -> LLVMValueRef;
        LLVMBuildRetVoid(a: LLVMBuilderRef) -> LLVMValueRef;
        LLVMBuildSelect(a: LLVMBuilderRef, b: LLVMValueRef, c: LLVMValueRef, d: LLVMValueRef,
            e: *const c_char) -> LLVMValueRef;
        LLVMBuildShuffleVector(a: LLVMBuilderRef, b: LLVMValueRef, c: LLVMValueRef, d: LLVMValueRef,
            e: *const c_char) -> LLVMValueRef;
        LLVMBuildStore(a: LLVMBuilderRef, b: LLVMValueRef, c: LLVMValueRef) -> LLVMValueRef;
        LLVMBuildSub(a: LLVMBuilderRef, b: LLVMValueRef, c: LLVMValueRef, d: *const c_char) -> LLVMValueRef;
        LLVMBuildSwitch(a: LLVMBuilderRef, b: LLVMValueRef, c: LLVMBasicBlockRef, d: c_uint) -> LLVMValueRef;
        LLVMBuildUnreachable(a: LLVMBuilderRef) -> LLVMValueRef;
        LLVMBuildXor(a: LLVMBuilderRef, b: LLVMValueRef, c: LLVMValueRef, d: *const c_char) -> LLVMValueRef;
        LLVMConstGEP2(a: LLVMTypeRef, b: LLVMValueRef, c: *mut LLVMValueRef, d: c_uint) -> LLVMValueRef;
        LLVMConstInt(a: LLVMTypeRef, b: c_ulonglong, c: LLVMBool) -> LLVMValueRef;
        LLVMConstNull(a: LLVMTypeRef) -> LLVMValueRef;
        LLVMConstReal(a: LLVMTypeRef, b: c_double) -> LLVMValueRef;
        LLVMConstStringInContext2(a: LLVMContextRef, b: *const c_char, c: usize, d: LLVMBool) -> LLVMValueRef;
        LLVMConstStructInContext(a: LLVMContextRef, b: *mut LLVMValueRef, c: c_uint,
            d: LLVMBool) -> LLVMValueRef;
        LLVMConstVector(a: *mut LLVMValueRef, b: c_uint) -> LLVMValueRef;
        LLVMContextCreate() -> LLVMContextRef;
        LLVMContextDispose(a: LLVMContextRef);
        LLVMContextSetDiscardValueNames(a: LLVMContextRef, b: LLVMBool);
        LLVMCountParams(a: LLVMValueRef) -> c_uint;
        LLVMCreateBuilderInContext(a: LLVMContextRef) -> LLVMBuilderRef;
        LLVMCreateEnumAttribute(a: LLVMContextRef, b: c_uint, c: u64) -> LLVMAttributeRef;
        LLVMCreateStringAttribute(a: LLVMContextRef, b: *const c_char, c: c_uint, d: *const c_char,
            e: c_uint) -> LLVMAttributeRef;
        LLVMCreateTypeAttribute(a: LLVMContextRef, b: c_uint, c: LLVMTypeRef) -> LLVMAttributeRef;
        LLVMDisposeBuilder(a: LLVMBuilderRef);
        LLVMDisposeMemoryBuffer(a: LLVMMemoryBufferRef);
        LLVMDisposeMessage(a: *mut c_char);
        LLVMDisposeModule(a: LLVMModuleRef);
        LLVMDoubleTypeInContext(a: LLVMContextRef) -> LLVMTypeRef;
        LLVMFloatTypeInContext(a: LLVMContextRef) -> LLVMTypeRef;
        LLVMFunctionType(a: LLVMTypeRef, b: *mut LLVMTypeRef, c: c_uint, d: LLVMBool) -> LLVMTypeRef;
        LLVMGetBufferSize(a: LLVMMemoryBufferRef) -> size_t;
        LLVMGetBufferStart(a: LLVMMemoryBufferRef) -> *const c_char;
        LLVMGetCurrentDebugLocation2(a: LLVMBuilderRef) -> LLVMMetadataRef;
        LLVMGetElementType(a: LLVMTypeRef) -> LLVMTypeRef;
        LLVMGetEnumAttributeKindForName(a: *const c_char, b: size_t) -> c_uint;
        LLVMGetFirstBasicBlock(a: LLVMValueRef) -> LLVMBasicBlockRef;
        LLVMGetFirstFunction(a: LLVMModuleRef) -> LLVMValueRef;
        LLVMGetFirstInstruction(a: LLVMBasicBlockRef) -> LLVMValueRef;
        LLVMGetInlineAsm(a: LLVMTypeRef, b: *const c_char, c: size_t, d: *const c_char, e: size_t,
            f: LLVMBool, g: LLVMBool, h: LLVMInlineAsmDialect, i: LLVMBool) -> LLVMValueRef;
        LLVMGetInsertBlock(a: LLVMBuilderRef) -> LLVMBasicBlockRef;
        LLVMGetInstructionParent(a: LLVMValueRef) -> LLVMBasicBlockRef;
        LLVMGetIntTypeWidth(a: LLVMTypeRef) -> c_uint;
        LLVMGetIntrinsicDeclaration(a: LLVMModuleRef, b: c_uint, c: *mut LLVMTypeRef,
            d: size_t) -> LLVMValueRef;
        LLVMGetMDKindIDInContext(a: LLVMContextRef, b: *const c_char, c: c_uint) -> c_uint;
        LLVMGetNamedFunction(a: LLVMModuleRef, b: *const c_char) -> LLVMValueRef;
        LLVMGetNextBasicBlock(a: LLVMBasicBlockRef) -> LLVMBasicBlockRef;
        LLVMGetNextFunction(a: LLVMValueRef) -> LLVMValueRef;
        LLVMGetNextInstruction(a: LLVMValueRef) -> LLVMValueRef;
        LLVMGetParam(a: LLVMValueRef, b: c_uint) -> LLVMValueRef;
        LLVMGetPoison(a: LLVMTypeRef) -> LLVMValueRef;
        LLVMGetSyncScopeID(a: LLVMContextRef, b: *const c_char, c: size_t) -> c_uint;
        LLVMGetTypeKind(a: LLVMTypeRef) -> LLVMTypeKind;
        LLVMGetVectorSize(a: LLVMTypeRef) -> c_uint;
        LLVMGetVersion(a: *mut c_uint, b: *mut c_uint, c: *mut c_uint);
        LLVMGlobalGetValueType(a: LLVMValueRef) -> LLVMTypeRef;
        LLVMHalfTypeInContext(a: LLVMContextRef) -> LLVMTypeRef;
        LLVMIntTypeInContext(a: LLVMContextRef, b: c_uint) -> LLVMTypeRef;
        LLVMIsAInstruction(a: LLVMValueRef) -> LLVMValueRef;
        LLVMIsConstant(a: LLVMValueRef) -> LLVMBool;
        LLVMIsDeclaration(a: LLVMValueRef) -> LLVMBool;
        LLVMLookupIntrinsicID(a: *const c_char, b: size_t) -> c_uint;
        LLVMMDNodeInContext2(a: LLVMContextRef, b: *mut LLVMMetadataRef, c: size_t) -> LLVMMetadataRef;
        LLVMMDStringInContext2(a: LLVMContextRef, b: *const c_char, c: size_t) -> LLVMMetadataRef;
        LLVMMetadataAsValue(a: LLVMContextRef, b: LLVMMetadataRef) -> LLVMValueRef;
        LLVMModuleCreateWithNameInContext(a: *const c_char, b: LLVMContextRef) -> LLVMModuleRef;
        LLVMPointerTypeInContext(a: LLVMContextRef, b: c_uint) -> LLVMTypeRef;
        LLVMPositionBuilderAtEnd(a: LLVMBuilderRef, b: LLVMBasicBlockRef);
        LLVMPositionBuilderBefore(a: LLVMBuilderRef, b: LLVMValueRef);
        LLVMPrintModuleToString(a: LLVMModuleRef) -> *mut c_char;
        LLVMSetAlignment(a: LLVMValueRef, b: c_uint);
        LLVMSetAtomicSyncScopeID(a: LLVMValueRef, b: c_uint);
        LLVMSetCurrentDebugLocation2(a: LLVMBuilderRef, b: LLVMMetadataRef);
        LLVMSetExternallyInitialized(a: LLVMValueRef, b: LLVMBool);
        LLVMSetFunctionCallConv(a: LLVMValueRef, b: c_uint);
        LLVMSetInitializer(a: LLVMValueRef, b: LLVMValueRef);
        LLVMSetLinkage(a: LLVMValueRef, b: LLVMLinkage);
        LLVMSetMetadata(a: LLVMValueRef, b: c_uint, c: LLVMValueRef);
        LLVMSetOrdering(a: LLVMValueRef, b: LLVMAtomicOrdering);
        LLVMSetTarget(a: LLVMModuleRef, b: *const c_char);
        LLVMSetVisibility(a: LLVMValueRef, b: LLVMVisibility);
        LLVMSetVolatile(a: LLVMValueRef, b: LLVMBool);
        LLVMStructTypeInContext(a: LLVMContextRef, b: *mut LLVMTypeRef, c: c_uint,
            d: LLVMBool) -> LLVMTypeRef;
        LLVMTypeOf(a: LLVMValueRef) -> LLVMTypeRef;
        LLVMValueAsMetadata(a: LLVMValueRef) -> LLVMMetadataRef;
        LLVMVectorType(a: LLVMTypeRef, b: c_uint) -> LLVMTypeRef;
        LLVMVoidTypeInContext(a: LLVMContextRef) -> LLVMTypeRef;
    }
    debuginfo {
        LLVMCreateDIBuilder(a: LLVMModuleRef) -> LLVMDIBuilderRef;
        LLVMDIBuilderCreateArrayType(a: LLVMDIBuilderRef, b: u64, c: u32, d: LLVMMetadataRef,
            e: *mut LLVMMetadataRef, f: c_uint) -> LLVMMetadataRef;
        LLVMDIBuilderCreateAutoVariable(a: LLVMDIBuilderRef, b: LLVMMetadataRef, c: *const c_char, d: size_t,
            e: LLVMMetadataRef, f: c_uint, g: LLVMMetadataRef, h: LLVMBool, i: LLVMDIFlags,
            j: u32) -> LLVMMetadataRef;
        LLVMDIBuilderCreateBasicType(a: LLVMDIBuilderRef, b: *const c_char, c: size_t, d: u64,
            e: LLVMDWARFTypeEncoding, f: LLVMDIFlags) -> LLVMMetadataRef;
        LLVMDIBuilderCreateBitFieldMemberType(a: LLVMDIBuilderRef, b: LLVMMetadataRef, c: *const c_char,
            d: size_t, e: LLVMMetadataRef, f: c_uint, g: u64, h: u64, i: u64, j: LLVMDIFlags,
            k: LLVMMetadataRef) -> LLVMMetadataRef;
        LLVMDIBuilderCreateCompileUnit(a: LLVMDIBuilderRef, b: LLVMDWARFSourceLanguage, c: LLVMMetadataRef,
            d: *const c_char, e: size_t, f: LLVMBool, g: *const c_char, h: size_t, i: c_uint,
            j: *const c_char, k: size_t, l: LLVMDWARFEmissionKind, m: c_uint, n: LLVMBool, o: LLVMBool,
            p: *const c_char, q: size_t, r: *const c_char, s: size_t) -> LLVMMetadataRef;
        LLVMDIBuilderCreateDebugLocation(a: LLVMContextRef, b: c_uint, c: c_uint, d: LLVMMetadataRef,
            e: LLVMMetadataRef) -> LLVMMetadataRef;
        LLVMDIBuilderCreateEnumerationType(a: LLVMDIBuilderRef, b: LLVMMetadataRef, c: *const c_char, d: size_t,
            e: LLVMMetadataRef, f: c_uint, g: u64, h: u32, i: *mut LLVMMetadataRef, j: c_uint,
            k: LLVMMetadataRef) -> LLVMMetadataRef;
        LLVMDIBuilderCreateEnumerator(a: LLVMDIBuilderRef, b: *const c_char, c: size_t, d: i64, e: LLVMBool)
            -> LLVMMetadataRef;
        LLVMDIBuilderCreateExpression(a: LLVMDIBuilderRef, b: *mut u64, c: size_t) -> LLVMMetadataRef;
        LLVMDIBuilderCreateFile(a: LLVMDIBuilderRef, b: *const c_char, c: size_t, d: *const c_char,
            e: size_t) -> LLVMMetadataRef;
        LLVMDIBuilderCreateFunction(a: LLVMDIBuilderRef, b: LLVMMetadataRef, c: *const c_char, d: size_t,
            e: *const c_char, f: size_t, g: LLVMMetadataRef, h: c_uint, i: LLVMMetadataRef, j: LLVMBool,
            k: LLVMBool, l: c_uint, m: LLVMDIFlags, n: LLVMBool) -> LLVMMetadataRef;
        LLVMDIBuilderCreateLexicalBlock(a: LLVMDIBuilderRef, b: LLVMMetadataRef, c: LLVMMetadataRef, d: c_uint,
            e: c_uint) -> LLVMMetadataRef;
        LLVMDIBuilderCreateLexicalBlockFile(a: LLVMDIBuilderRef, b: LLVMMetadataRef, c: LLVMMetadataRef,
            d: c_uint) -> LLVMMetadataRef;
        LLVMDIBuilderCreateMemberType(a: LLVMDIBuilderRef, b: LLVMMetadataRef, c: *const c_char, d: size_t,
            e: LLVMMetadataRef, f: c_uint, g: u64, h: u32, i: u64, j: LLVMDIFlags,
            k: LLVMMetadataRef) -> LLVMMetadataRef;
        LLVMDIBuilderCreateParameterVariable(a: LLVMDIBuilderRef, b: LLVMMetadataRef, c: *const c_char,
            d: size_t, e: c_uint, f: LLVMMetadataRef, g: c_uint, h: LLVMMetadataRef, i: LLVMBool,
            j: LLVMDIFlags) -> LLVMMetadataRef;
        LLVMDIBuilderCreatePointerType(a: LLVMDIBuilderRef, b: LLVMMetadataRef, c: u64, d: u32, e: c_uint,
            f: *const c_char, g: size_t) -> LLVMMetadataRef;
        LLVMDIBuilderCreateQualifiedType(a: LLVMDIBuilderRef, b: c_uint, c: LLVMMetadataRef) -> LLVMMetadataRef;
        LLVMDIBuilderCreateReferenceType(a: LLVMDIBuilderRef, b: c_uint, c: LLVMMetadataRef) -> LLVMMetadataRef;
        LLVMDIBuilderCreateReplaceableCompositeType(a: LLVMDIBuilderRef, b: c_uint, c: *const c_char, d: size_t,
            e: LLVMMetadataRef, f: LLVMMetadataRef, g: c_uint, h: c_uint, i: u64, j: u32, k: LLVMDIFlags,
            l: *const c_char, m: size_t) -> LLVMMetadataRef;
        LLVMDIBuilderCreateStructType(a: LLVMDIBuilderRef, b: LLVMMetadataRef, c: *const c_char, d: size_t,
            e: LLVMMetadataRef, f: c_uint, g: u64, h: u32, i: LLVMDIFlags, j: LLVMMetadataRef,
            k: *mut LLVMMetadataRef, l: c_uint, m: c_uint, n: LLVMMetadataRef, o: *const c_char,
            p: size_t) -> LLVMMetadataRef;
        LLVMDIBuilderCreateSubroutineType(a: LLVMDIBuilderRef, b: LLVMMetadataRef, c: *mut LLVMMetadataRef,
            d: c_uint, e: LLVMDIFlags) -> LLVMMetadataRef;
        LLVMDIBuilderCreateTypedef(a: LLVMDIBuilderRef, b: LLVMMetadataRef, c: *const c_char, d: size_t,
            e: LLVMMetadataRef, f: c_uint, g: LLVMMetadataRef, h: u32) -> LLVMMetadataRef;
        LLVMDIBuilderCreateUnspecifiedType(a: LLVMDIBuilderRef, b: *const c_char, c: size_t) -> LLVMMetadataRef;
        LLVMDIBuilderFinalize(a: LLVMDIBuilderRef);
        LLVMDIBuilderGetOrCreateSubrange(a: LLVMDIBuilderRef, b: i64, c: i64) -> LLVMMetadataRef;
        LLVMDIBuilderInsertDeclareRecordBefore(a: LLVMDIBuilderRef, b: LLVMValueRef, c: LLVMMetadataRef,
            d: LLVMMetadataRef, e: LLVMMetadataRef, f: LLVMValueRef) -> LLVMDbgRecordRef;
        LLVMDebugMetadataVersion() -> c_uint;
        LLVMDisposeDIBuilder(a: LLVMDIBuilderRef);
        LLVMGetSubprogram(a: LLVMValueRef) -> LLVMMetadataRef;
        LLVMInstructionSetDebugLoc(a: LLVMValueRef, b: LLVMMetadataRef);
        LLVMMetadataReplaceAllUsesWith(a: LLVMMetadataRef, b: LLVMMetadataRef);
        LLVMSetSubprogram(a: LLVMValueRef, b: LLVMMetadataRef);
    }
    error {
        LLVMDisposeErrorMessage(a: *mut c_char);
        LLVMGetErrorMessage(a: LLVMErrorRef) -> *mut c_char;
    }
    target {
        LLVMDisposeTargetData(a: LLVMTargetDataRef);
        LLVMInitializeAArch64AsmPrinter();
        LLVMInitializeAArch64Target();
        LLVMInitializeAArch64TargetInfo();
        LLVMInitializeAArch64TargetMC();
        LLVMInitializeAMDGPUAsmParser();
        LLVMInitializeAMDGPUAsmPrinter();
        LLVMInitializeAMDGPUTarget();
        LLVMInitializeAMDGPUTargetInfo();
        LLVMInitializeAMDGPUTargetMC();
        LLVMInitializeX86AsmPrinter();
        LLVMInitializeX86Target();
        LLVMInitializeX86TargetInfo();
        LLVMInitializeX86TargetMC();
        LLVMSetModuleDataLayout(a: LLVMModuleRef, b: LLVMTargetDataRef);
    }
    target_machine {
        LLVMCreateTargetDataLayout(a: LLVMTargetMachineRef) -> LLVMTargetDataRef;
        LLVMCreateTargetMachine(a: LLVMTargetRef, b: *const c_char, c: *const c_char, d: *const c_char,
            e: LLVMCodeGenOptLevel, f: LLVMRelocMode, g: LLVMCodeModel) -> LLVMTargetMachineRef;
        LLVMDisposeTargetMachine(a: LLVMTargetMachineRef);
        LLVMGetHostCPUFeatures() -> *mut c_char;
        LLVMGetHostCPUName() -> *mut c_char;
        LLVMGetTargetFromTriple(a: *const c_char, b: *mut LLVMTargetRef, c: *mut *mut c_char) -> LLVMBool;
        LLVMGetTargetMachineTriple(a: LLVMTargetMachineRef) -> *mut c_char;
        LLVMTargetMachineEmitToMemoryBuffer(a: LLVMTargetMachineRef, b: LLVMModuleRef, c: LLVMCodeGenFileType,
            d: *mut *mut c_char, e: *mut LLVMMemoryBufferRef) -> LLVMBool;
    }
    transforms::pass_builder {
        LLVMCreatePassBuilderOptions() -> LLVMPassBuilderOptionsRef;
        LLVMDisposePassBuilderOptions(a: LLVMPassBuilderOptionsRef);
        LLVMRunPasses(a: LLVMModuleRef, b: *const c_char, c: LLVMTargetMachineRef,
            d: LLVMPassBuilderOptionsRef) -> LLVMErrorRef;
    }
}
