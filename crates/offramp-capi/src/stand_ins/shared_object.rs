//! Writes a shared library whose functions only jump to addresses in this process.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use object::write::elf::{FileHeader, ProgramHeader, Sym, Verdef, Writer};
use object::{Endianness, elf};

const PAGE_BYTES: u64 = 4096;
const JUMP_BYTES: usize = 32;

/// The loader shows a hidden symbol of this version or a later one only to those who ask for the version.
/// So source that offramp has built still gets CUDA 12's call of the same name.
const VERSION: elf::VersionIndex = elf::VersionIndex(3);

pub struct Jump {
    pub target: usize,
    /// What replaces the first argument.
    pub argument: Option<usize>,
}

pub struct SharedObject<'a> {
    pub soname: &'a str,
    /// The version that its symbols carry.
    pub version: Option<&'a str>,
    /// The library in which the loader looks for all others.
    pub needed: &'a Path,
    pub functions: &'a [(Jump, String)],
}

impl Jump {
    fn code(&self) -> Vec<u8> {
        let mut code = Vec::new();
        if let Some(argument) = self.argument {
            // mov rdi, argument
            code.extend([0x48, 0xbf].into_iter().chain(argument.to_le_bytes()));
        }
        // mov r11, target; jmp r11
        code.extend([0x49, 0xbb].into_iter().chain(self.target.to_le_bytes()));
        code.extend([0x41, 0xff, 0xe3]);
        code.resize(JUMP_BYTES, 0xcc);
        code
    }
}

impl SharedObject<'_> {
    /// The file is mapped twice: for the loader, which may write to its tables, and then as code.
    pub fn encode(&self) -> object::write::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut file = Writer::new(Endianness::Little, true, &mut bytes);
        let versions = [(elf::VER_NDX_GLOBAL, self.soname), (VERSION, self.version.unwrap_or("-"))];
        let version_names = versions.map(|(_, name)| file.add_dynamic_string(name.as_bytes()));
        let needed = file.add_dynamic_string(self.needed.as_os_str().as_bytes());
        let names = self.functions.iter().map(|(_, name)| file.add_dynamic_string(name.as_bytes()));
        let names = Vec::from_iter(names);

        file.reserve_file_header();
        file.reserve_program_headers(4);
        // The writer wants a section for each table, though the loader needs no headers for them.
        file.reserve_dynsym_section_index();
        file.reserve_hash_section_index();
        file.reserve_gnu_versym_section_index();
        file.reserve_gnu_verdef_section_index();
        file.reserve_dynamic_section_index();
        file.reserve_null_dynamic_symbol_index();
        names.iter().for_each(|_| _ = file.reserve_dynamic_symbol_index());
        let count = file.dynamic_symbol_count();
        let tables = [
            (elf::DT_SYMTAB, file.reserve_dynsym()),
            (elf::DT_STRTAB, file.reserve_dynstr()?),
            (elf::DT_HASH, file.reserve_hash(count, count)),
            (elf::DT_VERSYM, file.reserve_gnu_versym()),
            (elf::DT_VERDEF, file.reserve_gnu_verdef(2, 2)),
            (elf::DT_VERDEFNUM, 2),
            (elf::DT_STRSZ, file.dynstr_len().into()),
            (elf::DT_SYMENT, size_of::<libc::Elf64_Sym>() as u64),
            (elf::DT_NULL, 0),
        ];
        let dynamic = file.reserve_dynamic(2 + tables.len());
        let dynamic_bytes = file.reserved_len() - dynamic;
        let code = file.reserve((names.len() * JUMP_BYTES) as u64, 1);
        let size = file.reserved_len();
        let second = size.next_multiple_of(PAGE_BYTES);

        file.write_file_header(&FileHeader {
            os_abi: elf::ELFOSABI_NONE,
            abi_version: 0,
            e_type: elf::ET_DYN,
            e_machine: elf::EM_X86_64,
            e_entry: 0,
            e_flags: Default::default(),
        })?;
        file.write_align_program_headers();
        for (p_type, access, p_offset, p_vaddr, size, p_align) in [
            (elf::PT_LOAD, elf::PF_W, 0, 0, size, PAGE_BYTES),
            (elf::PT_LOAD, elf::PF_X, 0, second, size, PAGE_BYTES),
            (elf::PT_DYNAMIC, elf::PF_W, dynamic, dynamic, dynamic_bytes, 8),
            (elf::PT_GNU_STACK, elf::PF_W, 0, 0, 0, 8),
        ] {
            file.write_program_header(&ProgramHeader {
                p_type,
                p_flags: elf::PF_R | access,
                p_offset,
                p_vaddr,
                p_paddr: p_vaddr,
                p_filesz: size,
                p_memsz: size,
                p_align,
            });
        }

        file.write_null_dynamic_symbol();
        for (index, &name) in names.iter().enumerate() {
            file.write_dynamic_symbol(&Sym {
                // Any number but zero says that it is defined.
                section: Some(1),
                st_name: file.dynamic_string_offset(Some(name)),
                st_info: elf::SymbolInfo::new(elf::STB_GLOBAL, elf::STT_FUNC),
                st_other: Default::default(),
                st_shndx: Default::default(),
                st_value: second + code + (index * JUMP_BYTES) as u64,
                st_size: JUMP_BYTES as u64,
            });
        }
        file.write_dynstr();
        file.write_hash(count, count, |index| {
            Some(elf::hash(self.functions[index.checked_sub(1)? as usize].1.as_bytes()))
        });
        file.write_null_gnu_versym();
        let version = self.version.map_or(elf::VER_NDX_GLOBAL.into(), |_| VERSION.versym(true));
        names.iter().for_each(|_| file.write_gnu_versym(version));
        file.write_align_gnu_verdef();
        for ((index, text), name) in versions.into_iter().zip(version_names) {
            file.write_gnu_verdef(&Verdef {
                version: elf::VER_DEF_CURRENT,
                flags: if index == VERSION { Default::default() } else { elf::VER_FLG_BASE },
                index,
                aux_count: 1,
                name: file.dynamic_string_offset(Some(name)),
                hash: elf::hash(text.as_bytes()),
            });
        }
        file.write_align_dynamic();
        file.write_dynamic_string(elf::DT_SONAME, version_names[0])?;
        file.write_dynamic_string(elf::DT_NEEDED, needed)?;
        tables.into_iter().try_for_each(|(tag, value)| file.write_dynamic(tag, value))?;
        self.functions.iter().for_each(|(jump, _)| file.write(&jump.code()));
        Ok(bytes)
    }
}
