//! From a kernel's addresses to the host's pointers, and back.

use std::mem::offset_of;

use offramp_abi::kernel::{Block, Launch, Service, TRANSLATIONS, Translation};
use offramp_ir::Space;

use super::thread::Thread;
use crate::llvm::IntTest::LLVMIntUGE;
use crate::llvm::Opcode::{LLVMIntToPtr, LLVMPtrToInt};
use crate::llvm::{Memory, Val};

impl Thread<'_> {
    /// Where the addresses of a space count from, if they are offsets.
    pub fn window(&self, space: Space) -> Option<Val> {
        match space {
            Space::Shared => Some(self.block_pointer(offset_of!(Block, shared))),
            Space::Param => Some(self.launch_field(offset_of!(Launch, params), self.b.pointer())),
            _ => None,
        }
    }

    /// The pointer for an address.
    pub fn pointer(&self, space: Space, address: Val) -> Val {
        self.pointer_beside(space, address, address)
    }

    /// The pointer for an address that may itself be out of bounds, near one that is `accessed`.
    pub fn pointer_beside(&self, space: Space, address: Val, accessed: Val) -> Val {
        match self.window(space) {
            Some(window) => self.b.index(window, self.b.resize(address, 32), 1),
            None if self.unit.translates(space) => self.moved(address, self.translate(accessed)),
            None => self.moved(address, self.displacement()),
        }
    }

    /// The generic address of the block's own memory.
    pub fn address_of(&self, pointer: Val) -> Val {
        self.b.sub(self.b.convert(LLVMPtrToInt, pointer, self.b.int(64)), self.displacement())
    }

    pub fn displacement(&self) -> Val {
        self.launch_field(offset_of!(Launch, displacement), self.b.int(64))
    }

    fn moved(&self, address: Val, displacement: Val) -> Val {
        self.b.convert(LLVMIntToPtr, self.b.add(address, displacement), self.b.pointer())
    }

    /// An access mostly stays in one allocation, so each keeps its last answer in an entry.
    fn translate(&self, address: Val) -> Val {
        let (b, index) =
            (self.b, self.translated.replace(self.translated.get() + 1) % TRANSLATIONS);
        let entry = offset_of!(Block, translations) + index * size_of::<Translation>();
        let field =
            |offset| b.load(b.int(64), b.offset(self.block, entry + offset), Memory::state(8));
        // A row without a lane may have any address, or none.
        let address = b.freeze(address);
        let offset = b.sub(address, field(offset_of!(Translation, start)));
        let misses = b.compare(LLVMIntUGE, offset, field(offset_of!(Translation, bytes)));
        b.when(misses, Some(false), || {
            self.service(Service::Translate, &[address, b.offset(self.block, entry)], &[]);
        });
        field(offset_of!(Translation, displacement))
    }
}
