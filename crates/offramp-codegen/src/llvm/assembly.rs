//! Inline assembly.

use llvm_sys::{LLVMAttributeFunctionIndex, LLVMInlineAsmDialect};

use super::builder::UNNAMED;
use super::functions::*;
use super::values::raw;
use super::{Builder, Val};

impl Builder<'_> {
    /// Assembly with side effects, whose result has the type of its first argument.
    pub fn assembly(&self, text: &str, constraints: &str, args: &[Val]) -> Val {
        self.call_assembly(text, constraints, args, true)
    }

    /// The same pointer, integer or vector register, of which LLVM knows nothing. It costs no instruction.
    pub fn opaque(&self, value: Val) -> Val {
        let constraints = match value.ty().length() {
            None => "=r,0",
            Some(_) if cfg!(target_arch = "x86_64") => "=v,0",
            Some(_) => "=w,0",
        };
        let call = self.call_assembly("", constraints, &[value], false);
        // A `memory` of zero is `memory(none)`.
        for name in ["memory", "nounwind", "willreturn"] {
            let attribute = self.attribute(name, 0);
            // SAFETY: the handle rule; it is a call.
            unsafe { LLVMAddCallSiteAttribute(call.0, LLVMAttributeFunctionIndex, attribute) };
        }
        call
    }

    fn call_assembly(&self, text: &str, constraints: &str, args: &[Val], has_effects: bool) -> Val {
        let mut types: Vec<_> = args.iter().map(|arg| arg.ty().0).collect();
        let count = args.len() as u32;
        // SAFETY: the handle rule; each string and list is passed with its length.
        unsafe {
            let ty = LLVMFunctionType(types[0], types.as_mut_ptr(), count, 0);
            let code = LLVMGetInlineAsm(
                ty,
                text.as_ptr().cast(),
                text.len(),
                constraints.as_ptr().cast(),
                constraints.len(),
                has_effects.into(),
                0,
                LLVMInlineAsmDialect::LLVMInlineAsmDialectATT,
                0,
            );
            Val(LLVMBuildCall2(self.raw, ty, code, raw(args), count, UNNAMED))
        }
    }
}
