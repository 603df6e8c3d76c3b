//! Maps a position-independent ELF relocatable object, and links it to its [`imports`].
//!
//! The image is code, then a stub for each symbol that needs one, then read-only data. No page is
//! ever both writable and executable.

mod imports;
mod tools;

use std::collections::HashMap;

use object::read::elf::ElfFile64;
use object::{
    Endianness, Object, ObjectKind, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget,
    SectionIndex, SectionKind, SymbolIndex,
};
use offramp_abi::kernel::Service;
use offramp_os::limits::page_bytes;
use offramp_ptx::names;
use tools::Debugged;

use crate::arch::{self, STUB_BYTES, Via};
use crate::memory::{Mapping, protect};

const MAX_IMAGE_BYTES: usize = 1 << 30;

type File<'a> = ElfFile64<'a, Endianness>;

/// Why an object cannot be loaded.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("it is malformed: {0}")]
    Malformed(#[from] object::Error),
    #[error("it is not a relocatable object for this machine")]
    Foreign,
    #[error("its section `{0}` is writable, too large or too strictly aligned")]
    Section(String),
    #[error("it needs `{0}`, which the device does not have")]
    Import(String),
    #[error("it has a relocation of an unknown type, or out of range: {0:?}")]
    Relocation(RelocationFlags),
    #[error("it lacks `{0}`")]
    Export(&'static str),
    #[error("the system gave no executable memory: {0}")]
    Memory(std::io::Error),
}

/// Loaded code.
pub struct Image {
    // First, so that gdb lets go before the code does.
    _debugged: Option<Debugged>,
    _mapping: Mapping,
    exports: Vec<(String, usize)>,
    services: Vec<Service>,
}

/// Where things go, in bytes from the start of the image.
struct Layout {
    sections: HashMap<SectionIndex, usize>,
    /// A stub ends with its symbol's address, so it serves as that symbol's slot too.
    stubs: HashMap<SymbolIndex, usize>,
    code_bytes: usize,
    bytes: usize,
}

impl Image {
    /// `kernel` is the symbol of the kernel that it holds.
    pub fn load(object: &[u8], kernel: &str) -> Result<Self, LoadError> {
        let file = File::parse(object)?;
        if file.kind() != ObjectKind::Relocatable
            || file.architecture() != arch::OBJECT_ARCHITECTURE
        {
            return Err(LoadError::Foreign);
        }
        let layout = Layout::new(&file)?;
        let no_memory = || LoadError::Memory(std::io::Error::last_os_error());
        let mapping = Mapping::new(layout.bytes.max(1), 0).ok_or_else(no_memory)?;
        let base = mapping.range().start;
        // SAFETY: The pages are new, zeroed, writable and ours alone.
        let image = unsafe { std::slice::from_raw_parts_mut(base as *mut u8, layout.bytes) };
        layout.link(&file, image)?;
        arch::publish_code(&image[..layout.code_bytes]);
        // SAFETY: `image` is not used again.
        let sealed = unsafe {
            protect(mapping.range(), libc::PROT_READ)
                && protect(base..base + layout.code_bytes, libc::PROT_READ | libc::PROT_EXEC)
        };
        if !sealed {
            return Err(no_memory());
        }
        let functions = file.symbols().filter_map(|symbol| {
            let section = layout.sections.get(&symbol.section_index()?)?;
            let offset = section.checked_add(symbol.address() as usize)?;
            let name = symbol.name().ok()?;
            (offset < layout.code_bytes).then(|| (symbol, name, base + offset))
        });
        let functions: Vec<_> = functions.filter(|(_, name, _)| !name.is_empty()).collect();
        let is_for_debugger = file.section_by_name(".debug_line").is_some();
        if is_for_debugger || tools::is_under_perf() {
            tools::name_for_perf(functions.iter().map(|&(symbol, name, address)| {
                // The exports are the ways into the kernel. Other names end in a tag.
                let own = name.rsplit_once('.').map_or(name, |(own, _)| own);
                (
                    address,
                    symbol.size(),
                    names::readable(if symbol.is_global() { kernel } else { own }),
                )
            }));
        }
        let sections = layout.sections.iter().map(|(index, offset)| (index.0, base + offset));
        let debugged = is_for_debugger.then(|| Debugged::new(object, sections)).flatten();
        let exports = functions.iter().filter(|(symbol, ..)| symbol.is_global());
        let exports = exports.map(|&(_, name, address)| (name.into(), address)).collect();
        let undefined = file.symbols().filter(ObjectSymbol::is_undefined);
        let services = undefined.filter_map(|it| imports::service(it.name().ok()?)).collect();
        Ok(Self { exports, services, _debugged: debugged, _mapping: mapping })
    }

    pub fn uses(&self, service: Service) -> bool {
        self.services.contains(&service)
    }

    /// The address of a function, which is valid as long as the image.
    pub fn function(&self, name: &'static str) -> Result<usize, LoadError> {
        let export = self.exports.iter().find(|(export, _)| export == name);
        export.map(|&(_, address)| address).ok_or(LoadError::Export(name))
    }
}

impl Layout {
    fn new(file: &File<'_>) -> Result<Self, LoadError> {
        let (mut code, mut data) = (Vec::new(), Vec::new());
        for section in file.sections() {
            let name = section.name()?;
            match section.kind() {
                // Nothing unwinds through a kernel.
                _ if name == ".eh_frame" => {}
                SectionKind::Text => code.push(section),
                SectionKind::ReadOnlyData | SectionKind::ReadOnlyString => data.push(section),
                _ if name.starts_with(".data.rel.ro") => data.push(section),
                SectionKind::Data
                | SectionKind::UninitializedData
                | SectionKind::Tls
                | SectionKind::UninitializedTls
                    if section.size() > 0 =>
                {
                    return Err(LoadError::Section(name.into()));
                }
                _ => {}
            }
        }

        let mut layout =
            Self { sections: HashMap::new(), stubs: HashMap::new(), code_bytes: 0, bytes: 0 };
        code.iter().try_for_each(|section| layout.place(section))?;
        layout.bytes = layout.bytes.next_multiple_of(STUB_BYTES);
        for (_, relocation) in code.iter().chain(&data).flat_map(ObjectSection::relocations) {
            let (symbol, how) = decode(&relocation)?;
            let imported = file.symbol_by_index(symbol)?.is_undefined();
            if how.via == Via::Slot || (how.via == Via::Branch && imported) {
                layout.stubs.entry(symbol).or_insert_with(|| {
                    layout.bytes += STUB_BYTES;
                    layout.bytes - STUB_BYTES
                });
            }
        }
        layout.code_bytes = layout.bytes.next_multiple_of(page_bytes());
        layout.bytes = layout.code_bytes;
        data.iter().try_for_each(|section| layout.place(section))?;
        Ok(layout)
    }

    fn place<'a>(&mut self, section: &impl ObjectSection<'a>) -> Result<(), LoadError> {
        let (size, align) = (section.data()?.len(), section.align().max(1) as usize);
        if align > page_bytes() || self.bytes + size > MAX_IMAGE_BYTES {
            return Err(LoadError::Section(section.name()?.into()));
        }
        let start = self.bytes.next_multiple_of(align);
        self.sections.insert(section.index(), start);
        self.bytes = start + size;
        Ok(())
    }

    /// Fills `image`, which is where it will run.
    fn link(&self, file: &File<'_>, image: &mut [u8]) -> Result<(), LoadError> {
        let base = image.as_ptr() as u64;
        let address = |index: SymbolIndex| -> Result<u64, LoadError> {
            let symbol = file.symbol_by_index(index)?;
            let name = symbol.name()?;
            let found = match symbol.section_index() {
                Some(section) => (self.sections.get(&section))
                    .map(|&start| (base + start as u64).wrapping_add(symbol.address())),
                None => imports::find(name).map(|function| function as u64),
            };
            found.ok_or_else(|| LoadError::Import(name.into()))
        };
        for (&symbol, &start) in &self.stubs {
            image[start..][..STUB_BYTES].copy_from_slice(&arch::stub(address(symbol)?));
        }
        for (&index, &start) in &self.sections {
            let section = file.section_by_index(index)?;
            let contents = section.data()?;
            let bytes = &mut image[start..][..contents.len()];
            bytes.copy_from_slice(contents);
            for (offset, relocation) in section.relocations() {
                let (symbol, how) = decode(&relocation)?;
                let target = match (how.via, self.stubs.get(&symbol)) {
                    (Via::Slot, Some(&stub)) => {
                        base + (stub + STUB_BYTES - size_of::<u64>()) as u64
                    }
                    (Via::Branch, Some(&stub)) => base + stub as u64,
                    _ => address(symbol)?,
                };
                let target = target.wrapping_add_signed(relocation.addend());
                (bytes.get_mut(offset as usize..))
                    .and_then(|bytes| (how.write)(bytes, target, base + start as u64 + offset))
                    .ok_or(LoadError::Relocation(relocation.flags()))?;
            }
        }
        Ok(())
    }
}

fn decode(relocation: &object::Relocation) -> Result<(SymbolIndex, arch::Relocation), LoadError> {
    let decoded = match (relocation.target(), relocation.flags()) {
        (RelocationTarget::Symbol(symbol), RelocationFlags::Elf { r_type }) => {
            arch::relocation(r_type).map(|how| (symbol, how))
        }
        _ => None,
    };
    decoded.ok_or(LoadError::Relocation(relocation.flags()))
}
