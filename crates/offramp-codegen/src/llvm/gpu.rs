//! What only code for a GPU needs: kernels, global variables and scoped atomics.

use llvm_sys::{LLVMCallConv, LLVMModuleFlagBehavior, LLVMVisibility};

use super::builder::UNNAMED;
use super::functions::*;
use super::module::c_string;
use super::values::raw;
use super::{Builder, Linkage, Memory, Module, Ordering, Ty, Update, Val};

/// Part of a global variable's initial value.
pub enum Piece<'a> {
    Bytes(&'a [u8]),
    Zeros(u64),
    /// The address of the variable with this index, plus an offset.
    Address(usize, i64),
}

impl Module {
    pub fn set_flag(&self, name: &str, value: u32) {
        let behaviour = LLVMModuleFlagBehavior::LLVMModuleFlagBehaviorError;
        let value = self.number(32, value.into());
        // SAFETY: the name is passed with its length.
        unsafe { LLVMAddModuleFlag(self.raw, behaviour, name.as_ptr().cast(), name.len(), value) }
    }

    /// Declares an AMD kernel. Each parameter, given as its size and alignment, lies in memory
    /// that `pointer` is the type for.
    pub fn kernel(&self, name: &str, pointer: Ty, params: &[(u32, u32)]) -> Val {
        let kernel = self.function(name, &vec![pointer; params.len()], &[], Linkage::External);
        // SAFETY: the handle rule; attributes count parameters from one, and `byref` takes a type.
        unsafe {
            LLVMSetFunctionCallConv(kernel.0, LLVMCallConv::LLVMAMDGPUKERNELCallConv as u32);
            LLVMSetVisibility(kernel.0, LLVMVisibility::LLVMProtectedVisibility);
            let by_reference = LLVMGetEnumAttributeKindForName(c"byref".as_ptr(), "byref".len());
            for (position, &(size, align)) in (1..).zip(params) {
                let bytes = self.int(8).array(size.into());
                let contents = LLVMCreateTypeAttribute(self.context, by_reference, bytes.0);
                LLVMAddAttributeAtIndex(kernel.0, position, contents);
                LLVMAddAttributeAtIndex(kernel.0, position, self.attribute("align", align.into()));
            }
        }
        kernel
    }

    /// Defines variables that the host may change, each from its name, alignment and contents.
    pub fn globals(&self, address_space: u32, variables: &[(&str, u32, Vec<Piece>)]) -> Vec<Val> {
        let (byte, word) = (self.int(8), self.int(64));
        let type_of = |piece: &Piece| match *piece {
            Piece::Bytes(bytes) => byte.array(bytes.len() as u64).0,
            Piece::Zeros(count) => byte.array(count).0,
            Piece::Address(..) => self.pointer_into(address_space).0,
        };
        // SAFETY: the handle rule; each list is passed with its length.
        let declare = |(name, align, pieces): &(&str, u32, Vec<Piece>)| unsafe {
            let mut types: Vec<_> = pieces.iter().map(type_of).collect();
            let ty =
                LLVMStructTypeInContext(self.context, types.as_mut_ptr(), types.len() as u32, 1);
            let global =
                LLVMAddGlobalInAddressSpace(self.raw, ty, c_string(name).as_ptr(), address_space);
            LLVMSetAlignment(global, *align);
            LLVMSetVisibility(global, LLVMVisibility::LLVMProtectedVisibility);
            LLVMSetExternallyInitialized(global, 1);
            Val(global)
        };
        let globals: Vec<_> = variables.iter().map(declare).collect();
        // SAFETY: as above, and each constant has the type that `type_of` gave.
        let constant = |piece: &Piece| unsafe {
            Val(match *piece {
                Piece::Bytes(bytes) => {
                    LLVMConstStringInContext2(self.context, bytes.as_ptr().cast(), bytes.len(), 1)
                }
                Piece::Zeros(_) => LLVMConstNull(type_of(piece)),
                Piece::Address(index, offset) => {
                    LLVMConstGEP2(byte.0, globals[index].0, raw(&[word.constant(offset as u64)]), 1)
                }
            })
        };
        for (global, (_, _, pieces)) in globals.iter().zip(variables) {
            let parts: Vec<_> = pieces.iter().map(constant).collect();
            // SAFETY: as above.
            unsafe {
                let all =
                    LLVMConstStructInContext(self.context, raw(&parts), parts.len() as u32, 1);
                LLVMSetInitializer(global.0, all);
            }
        }
        globals
    }

    fn scope(&self, name: &str) -> u32 {
        // SAFETY: the name is passed with its length.
        unsafe { LLVMGetSyncScopeID(self.context, name.as_ptr().cast(), name.len()) }
    }
}

/// In these, `scope` is the target's name for the threads that the ordering holds for.
impl Builder<'_> {
    pub fn fence_in(&self, scope: &str, ordering: Ordering) {
        // SAFETY: the builder has a position.
        unsafe { LLVMBuildFenceSyncScope(self.raw, ordering, self.scope(scope), UNNAMED) };
    }

    pub fn load_in(
        &self,
        scope: &str,
        ordering: Ordering,
        ty: Ty,
        from: Val,
        memory: Memory,
    ) -> Val {
        let load = self.load(ty, from, memory);
        // SAFETY: it is a new load, which the builder never folds.
        unsafe {
            LLVMSetOrdering(load.0, ordering);
            LLVMSetAtomicSyncScopeID(load.0, self.scope(scope));
        }
        load
    }

    pub fn store_in(&self, scope: &str, ordering: Ordering, value: Val, to: Val, memory: Memory) {
        // SAFETY: the handle rule; the settings are made on a new store.
        unsafe {
            let store = self.describe(LLVMBuildStore(self.raw, value.0, to.0), memory);
            LLVMSetOrdering(store.0, ordering);
            LLVMSetAtomicSyncScopeID(store.0, self.scope(scope));
        }
    }

    /// Returns the old value.
    pub fn update_in(
        &self,
        scope: &str,
        ordering: Ordering,
        update: Update,
        at: Val,
        value: Val,
    ) -> Val {
        let scope = self.scope(scope);
        // SAFETY: the handle rule.
        Val(unsafe {
            LLVMBuildAtomicRMWSyncScope(self.raw, update, at.0, value.0, ordering, scope)
        })
    }

    /// Marks an instruction with each of these kinds of metadata.
    pub fn promise(&self, instruction: Val, kinds: &[&str]) -> Val {
        kinds.iter().for_each(|kind| self.annotate(instruction, kind, &[]));
        instruction
    }

    /// The orderings are for success and for failure. Returns the old value.
    pub fn compare_swap_in(
        &self,
        scope: &str,
        [success, failure]: [Ordering; 2],
        at: Val,
        [expected, new]: [Val; 2],
    ) -> Val {
        let scope = self.scope(scope);
        // SAFETY: the handle rule.
        let pair = unsafe {
            LLVMBuildAtomicCmpXchgSyncScope(
                self.raw, at.0, expected.0, new.0, success, failure, scope,
            )
        };
        self.field(Val(pair), 0)
    }
}
