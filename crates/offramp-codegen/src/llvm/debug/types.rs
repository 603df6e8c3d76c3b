//! The types of variables, as LLVM describes them.

use llvm_sys::prelude::*;
use offramp_abi::debug::{Member, Type};

use super::{NONE, parts};
use crate::llvm::functions::*;

const DW_TAG_REFERENCE: u32 = 0x10;
const DW_TAG_STRUCTURE: u32 = 0x13;
const DW_ATE_UNSIGNED: u32 = 7;
/// A longer chain of types is cut short, as is a cycle that passes through no record.
const MAX_DEPTH: usize = 200;

pub struct Types {
    builder: LLVMDIBuilderRef,
    file: LLVMMetadataRef,
    /// The kernel's, and last that of `threadIdx`.
    all: Vec<Type>,
    /// Only records are kept: LLVM merges other nodes when a record that they refer to is completed.
    records: Vec<Option<LLVMMetadataRef>>,
}

impl Types {
    pub fn new(builder: LLVMDIBuilderRef, file: LLVMMetadataRef, types: &[Type]) -> Self {
        let word = Type::Base { name: "unsigned int".into(), bits: 32, encoding: DW_ATE_UNSIGNED };
        let axes = [("x", 0), ("y", 32), ("z", 64)];
        let members = axes.map(|(name, offset)| Member {
            name: name.into(),
            ty: types.len(),
            offset,
            width: None,
        });
        let all = [
            types,
            &[word, Type::Record { name: "uint3".into(), bits: 96, members: members.into() }],
        ]
        .concat();
        Self { builder, file, records: vec![None; all.len()], all }
    }

    pub fn index(&self) -> usize {
        self.all.len() - 1
    }

    /// Whether it is a pointer or a reference.
    pub fn is_address(&self, ty: usize) -> bool {
        let inner = |ty: &&Type| match ty {
            Type::Qualified { of, .. } | Type::Alias { of, .. } => Some(&self.all[*of]),
            _ => None,
        };
        let plain = std::iter::successors(Some(&self.all[ty]), inner).take(MAX_DEPTH).last();
        matches!(plain, Some(Type::Pointer(_) | Type::Reference(_)))
    }

    pub fn get(&mut self, ty: usize) -> LLVMMetadataRef {
        self.build(ty, 0)
    }

    fn build(&mut self, ty: usize, depth: usize) -> LLVMMetadataRef {
        if let Some(known) = self.records[ty] {
            return known;
        }
        let (builder, file, depth) = (self.builder, self.file, depth + 1);
        let data = if depth < MAX_DEPTH { self.all[ty].clone() } else { Type::Void };
        // SAFETY: the handle rule; each string and each list is passed with its length.
        #[rustfmt::skip]
        let built = unsafe {
            match &data {
                Type::Void => LLVMDIBuilderCreateUnspecifiedType(builder, c"void".as_ptr(), 4),
                Type::Base { name, bits, encoding } => {
                    LLVMDIBuilderCreateBasicType(builder, parts(name).0, name.len(), *bits, *encoding, 0)
                }
                &Type::Pointer(of) => LLVMDIBuilderCreatePointerType(builder, self.build(of, depth), 64, 0, 0, c"".as_ptr(), 0),
                &Type::Reference(of) => LLVMDIBuilderCreateReferenceType(builder, DW_TAG_REFERENCE, self.build(of, depth)),
                &Type::Qualified { tag, of } => LLVMDIBuilderCreateQualifiedType(builder, tag, self.build(of, depth)),
                Type::Alias { name, of } => {
                    LLVMDIBuilderCreateTypedef(builder, self.build(*of, depth), parts(name).0, name.len(), file, 0, file, 0)
                }
                Type::Array { of, bits, counts } => {
                    let mut ranges = Vec::from_iter(counts.iter().map(|&it| LLVMDIBuilderGetOrCreateSubrange(builder, 0, it)));
                    LLVMDIBuilderCreateArrayType(builder, *bits, 0, self.build(*of, depth), ranges.as_mut_ptr(), ranges.len() as u32)
                }
                Type::Enumeration { name, of, bits, values } => {
                    let value = |(name, value): &(String, i64)| LLVMDIBuilderCreateEnumerator(builder, parts(name).0, name.len(), *value, 0);
                    let mut values = Vec::from_iter(values.iter().map(value));
                    LLVMDIBuilderCreateEnumerationType(
                        builder, file, parts(name).0, name.len(), file, 0, *bits, 0, values.as_mut_ptr(), values.len() as u32,
                        self.build(*of, depth),
                    )
                }
                Type::Record { name, bits, members } => self.record(ty, name, *bits, members, depth),
            }
        };
        built
    }

    /// A union is a structure whose members all start at zero.
    fn record(
        &mut self,
        ty: usize,
        name: &str,
        bits: u64,
        members: &[Member],
        depth: usize,
    ) -> LLVMMetadataRef {
        let (builder, file, (name, length), empty) =
            (self.builder, self.file, parts(name), c"".as_ptr());
        // Its number stands as its line, which keeps two that look the same apart.
        let line = ty as u32;
        // SAFETY: as in `build`. The stand-in is not used once it has been replaced.
        #[rustfmt::skip]
        let record = unsafe {
            let stand_in = LLVMDIBuilderCreateReplaceableCompositeType(
                builder, DW_TAG_STRUCTURE, name, length, file, file, line, 0, bits, 0, 0, empty, 0,
            );
            self.records[ty] = Some(stand_in);
            let mut members = Vec::from_iter(members.iter().map(|member| {
                let ((name, length), ty) = (parts(&member.name), self.build(member.ty, depth));
                match member.width {
                    Some(width) => LLVMDIBuilderCreateBitFieldMemberType(builder, stand_in, name, length, file, 0, width, member.offset, 0, 0, ty),
                    None => LLVMDIBuilderCreateMemberType(builder, stand_in, name, length, file, 0, 0, 0, member.offset, 0, ty),
                }
            }));
            let record = LLVMDIBuilderCreateStructType(
                builder, file, name, length, file, line, bits, 0, 0, NONE, members.as_mut_ptr(), members.len() as u32, 0, NONE, empty, 0,
            );
            LLVMMetadataReplaceAllUsesWith(stand_in, record);
            record
        };
        self.records[ty] = Some(record);
        record
    }
}
