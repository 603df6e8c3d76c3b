//! Stand-ins for the NVIDIA libraries that a prebuilt framework, such as PyTorch, is linked with.
//!
//! Its search path outranks ours, and its symbols carry versions. So each stand-in is made in memory from the
//! framework's own imports, and is loaded first under the library's soname.

mod cuda13;
mod shared_object;

use std::collections::BTreeSet;
use std::ffi::{CStr, CString, OsStr, c_char, c_int};
use std::fs::File;
use std::io::Write;
use std::os::fd::IntoRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use object::read::elf::ElfFile64;
use object::{NativeEndian, Object, ObjectSymbol, ReadCache};
use offramp_os::library::Library;
use offramp_process::errors::report_once;
use offramp_process::{devices, discovery};
use rustix::fs::{MemfdFlags, memfd_create};
use shared_object::{Jump, SharedObject};

use crate::entry::{In, Out};
use crate::errors::conclude;
use crate::types::cudaErrorNotSupported;

/// Which version a library's symbols carry.
#[derive(Clone, Copy)]
enum Version {
    None,
    Soname,
    Named(&'static str),
}

/// Each library of CUDA 13, with how its symbols start. The first that fits a symbol has it.
const LIBRARIES: [(&str, &str, Version); 14] = [
    ("libcudart.so.13", "cuda", Version::Soname),
    ("libcublasLt.so.13", "cublasLt", Version::Soname),
    ("libcublas.so.13", "cublas", Version::Soname),
    ("libcudnn.so.9", "cudnn", Version::Soname),
    ("libcufft.so.12", "cufft", Version::Soname),
    ("libcufile.so.0", "cuFile", Version::None),
    ("libcupti.so.13", "cupti", Version::Soname),
    ("libcusolver.so.12", "cusolver", Version::Soname),
    ("libcusparseLt.so.0", "cusparseLt", Version::None),
    ("libcusparse.so.12", "cusparse", Version::Soname),
    ("libnccl.so.2", "nccl", Version::None),
    ("libnvidia-ml.so.1", "nvml", Version::None),
    ("libnvrtc.so.13", "nvrtc", Version::Soname),
    ("libnvshmem_host.so.3", "nvshmem", Version::Named("NVSHMEM")),
];

calls! {
    /// What the host adds to an address of the device's memory to reach it.
    fn offrampHostOffset(offset: Out<u64>, device: c_int) {
        let known = devices::numbered(device)?.context.properties().host_offset;
        offset.set(known.ok_or(cudaErrorNotSupported)?)
    }
}

#[unsafe(no_mangle)]
extern "C" fn offrampIsChecked() -> c_int {
    discovery::is_checked_by_env().into()
}

/// Loads the stand-ins for what the `count` files import. Returns null, or why it could not.
#[unsafe(no_mangle)]
unsafe extern "C" fn offrampLoadStandIns(files: In<In<c_char>>, count: usize) -> *const c_char {
    let mut reason = c"offramp failed while it read the libraries".as_ptr();
    conclude(|| {
        // SAFETY: the caller passes that many strings.
        let files = unsafe { files.list(count, |file| Ok(file.text()?.to_owned())) }?;
        let error = load(&files).err().map(|it| CString::new(it.to_string()).unwrap_or_default());
        reason = error.map_or(std::ptr::null(), |it| it.into_raw());
        Ok(())
    });
    reason
}

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn load(files: &[CString]) -> Result<()> {
    // SAFETY: the symbol is not used. The program's own handle leaves out what was opened locally.
    let marker = unsafe {
        libc::dlsym(libc::dlopen(std::ptr::null(), libc::RTLD_LAZY), c"offramp_marker".as_ptr())
    };
    if !marker.is_null() {
        return Err("the process has linked offramp's CUDA 12 runtime already".into());
    }
    let mut imports = BTreeSet::new();
    for file in files.iter().map(|it| Path::new(OsStr::from_bytes(it.as_bytes()))) {
        imports.extend(imports_of(file).map_err(|cause| format!("{}: {cause}", file.display()))?);
    }
    let own_file = offramp_os::own_file();
    // SAFETY: it is this library.
    let own = unsafe { Library::open(&[own_file], 0, &[]) }?;
    for (soname, start, version) in LIBRARIES {
        let names = imports.extract_if(.., |name| name.trim_start_matches('_').starts_with(start));
        let functions = Vec::from_iter(names.map(|name| (jump(&name, own), name)));
        let version = match version {
            Version::None => None,
            Version::Soname => Some(soname),
            Version::Named(name) => Some(name),
        };
        let object = SharedObject { soname, version, needed: own_file, functions: &functions };
        let mut file = File::from(memfd_create("offramp-stand-in", MemfdFlags::CLOEXEC)?);
        file.write_all(&object.encode()?)?;
        // The descriptor stays open, since the loader would take a second file of this name for the first.
        let path = format!("/proc/self/fd/{}", file.into_raw_fd());
        // SAFETY: it has no initialisers.
        unsafe { Library::open(&[path], 0, &[]) }?;
    }
    Ok(())
}

fn imports_of(file: &Path) -> Result<Vec<String>> {
    let file = ReadCache::new(File::open(file)?);
    let file = ElfFile64::<NativeEndian, _>::parse(&file)?;
    let undefined = file.dynamic_symbols().filter(ObjectSymbol::is_undefined);
    undefined.map(|symbol| Ok(symbol.name()?.to_owned())).collect()
}

fn jump(name: &str, own: Library) -> Jump {
    let to = |function: *const ()| Jump { target: function.addr(), argument: None };
    // The framework's kernels are machine code, which would only be refused.
    if name.starts_with("__cudaRegister") || name.starts_with("__cudaUnregister") {
        return to(ignore as _);
    }
    // SAFETY: any function is an address.
    let found = cuda13::symbol_for(name).and_then(|symbol| unsafe { own.function(symbol) });
    found.map(to).unwrap_or_else(|| {
        let gives_text = name.ends_with("String") || name.ends_with("GetLastError");
        let name = CString::new(name).unwrap_or_default().into_raw();
        let target = if gives_text { describe as *const () } else { refuse as *const () };
        Jump { argument: Some(name.expose_provenance()), ..to(target) }
    })
}

extern "C" fn ignore() -> usize {
    0
}

extern "C" fn describe() -> *const c_char {
    c"offramp does not provide this library".as_ptr()
}

/// Every library takes this status for a failure.
unsafe extern "C" fn refuse(name: *const c_char) -> c_int {
    // SAFETY: `jump` made the string, and never frees it.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    if name.starts_with("__cuda") {
        report_once(&"a prebuilt kernel was launched, but it is machine code, which cannot run");
    } else {
        report_once(&format!("a prebuilt library called `{name}`, which offramp does not provide"));
    }
    match name.trim_start_matches('_').starts_with("cuda") {
        true => conclude(|| Err(cudaErrorNotSupported.into())).0,
        false => cudaErrorNotSupported.0,
    }
}
