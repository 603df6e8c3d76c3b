//! Handles, and the types and constants that need no builder.

use llvm_sys::LLVMTypeKind;
use llvm_sys::prelude::*;

use super::functions::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ty(pub(super) LLVMTypeRef);

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Val(pub(super) LLVMValueRef);

/// A basic block.
#[derive(Clone, Copy, PartialEq)]
pub struct Label(pub(super) LLVMBasicBlockRef);

/// LLVM takes lists through mutable pointers, although it only reads them.
pub(super) fn raw(values: &[Val]) -> *mut LLVMValueRef {
    values.as_ptr().cast_mut().cast()
}

impl Ty {
    pub fn vector(self, length: usize) -> Self {
        assert!(length > 0 && self.length().is_none());
        // SAFETY: the handle rule; the element is a scalar and the vector is not empty.
        Self(unsafe { LLVMVectorType(self.0, length as u32) })
    }

    pub fn array(self, length: u64) -> Self {
        // SAFETY: the handle rule.
        Self(unsafe { LLVMArrayType2(self.0, length) })
    }

    /// `None` for a scalar.
    pub fn length(self) -> Option<usize> {
        // SAFETY: the handle rule; the size is asked only of a vector.
        unsafe {
            (self.kind() == LLVMTypeKind::LLVMVectorTypeKind)
                .then(|| LLVMGetVectorSize(self.0) as usize)
        }
    }

    /// A scalar is its own element.
    pub fn element(self) -> Self {
        // SAFETY: the handle rule; the element is asked only of a vector.
        self.length().map_or(self, |_| Self(unsafe { LLVMGetElementType(self.0) }))
    }

    /// This scalar type in as many lanes as `model` has.
    pub fn like(self, model: Ty) -> Self {
        model.length().map_or(self, |length| self.vector(length))
    }

    pub fn zero(self) -> Val {
        // SAFETY: the handle rule.
        Val(unsafe { LLVMConstNull(self.0) })
    }

    pub fn ones(self) -> Val {
        self.constant(u64::MAX)
    }

    /// An integer, cut to fit, in every lane.
    pub fn constant(self, bits: u64) -> Val {
        let element = self.element();
        let width = element.int_bits().expect("an integer type");
        // SAFETY: the handle rule; the type is an integer, and the value fits it.
        let scalar =
            unsafe { LLVMConstInt(element.0, bits & (u64::MAX >> 64u32.saturating_sub(width)), 0) };
        self.filled(Val(scalar))
    }

    /// A float in every lane.
    pub fn real(self, value: f64) -> Val {
        let element = self.element();
        assert!(matches!(
            element.kind(),
            LLVMTypeKind::LLVMFloatTypeKind | LLVMTypeKind::LLVMDoubleTypeKind
        ));
        // SAFETY: the handle rule; the type is a float.
        self.filled(Val(unsafe { LLVMConstReal(element.0, value) }))
    }

    /// A vector of this integer type.
    pub fn constants(self, lanes: impl IntoIterator<Item = u64>) -> Val {
        constant_vector(&lanes.into_iter().map(|bits| self.constant(bits)).collect::<Vec<_>>())
    }

    /// The same, with poison for a lane that does not matter.
    pub(super) fn some_constants(self, lanes: &[Option<usize>]) -> Val {
        // SAFETY: the handle rule.
        let poison = Val(unsafe { LLVMGetPoison(self.0) });
        let lane = |lane: &Option<usize>| lane.map_or(poison, |it| self.constant(it as u64));
        constant_vector(&Vec::from_iter(lanes.iter().map(lane)))
    }

    /// The width of an integer type's lanes.
    pub fn int_bits(self) -> Option<u32> {
        let element = self.element();
        // SAFETY: the handle rule; the width is asked only of an integer.
        (element.kind() == LLVMTypeKind::LLVMIntegerTypeKind)
            .then(|| unsafe { LLVMGetIntTypeWidth(element.0) })
    }

    fn filled(self, scalar: Val) -> Val {
        self.length().map_or(scalar, |length| constant_vector(&vec![scalar; length]))
    }

    fn kind(self) -> LLVMTypeKind {
        // SAFETY: the handle rule.
        unsafe { LLVMGetTypeKind(self.0) }
    }
}

fn constant_vector(lanes: &[Val]) -> Val {
    assert!(!lanes.is_empty());
    // SAFETY: the handle rule; all callers pass constants of one scalar type.
    Val(unsafe { LLVMConstVector(raw(lanes), lanes.len() as u32) })
}

impl Val {
    pub fn ty(self) -> Ty {
        // SAFETY: the handle rule.
        Ty(unsafe { LLVMTypeOf(self.0) })
    }

    /// Whether it is the constant with every bit set. LLVM keeps one copy of each constant.
    pub fn is_ones(self) -> bool {
        self == self.ty().ones()
    }

    pub fn is_constant(self) -> bool {
        // SAFETY: the handle rule.
        unsafe { LLVMIsConstant(self.0) != 0 }
    }
}
