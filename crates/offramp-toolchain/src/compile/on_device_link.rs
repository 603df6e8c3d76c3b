//! Linking a program for the device with its C and C++ libraries.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use offramp_ptx::names::bare;

use super::{Compiler, Log};
use crate::options::{Dialect, Language};
use crate::parallel::in_parallel;
use crate::{Error, Options, Slot, Source, headers, ir};

/// The sources of the C library, besides its core. The linker takes only those that a program needs.
const C_LIBRARY: [&str; 4] = ["math.cu", "system.c", "complex.c", "long_math.c"];

const CXX_LIBRARY: [&str; 7] = [
    "c++/locale.cpp",
    "c++/streams.cpp",
    "c++/console.cpp",
    "c++/support.cpp",
    "c++/errors.cpp",
    "c++/types.cpp",
    "c++/containers.cpp",
];

/// What the device lacks, with words from the names of its functions. `^` is a name's start and `$`
/// its end.
const FEATURES: &[(&str, &[&str])] = &[
    (
        "threads but those of `--blocks` and `--threads`",
        &[
            "^pthread_",
            "^thrd_",
            "^mtx_",
            "^cnd_",
            "^tss_",
            "^sem_",
            "^omp_",
            "std::thread",
            "std::condition_variable",
            "future",
        ],
    ),
    (
        "processes but those of `system` and `popen`",
        &["fork$", "^exec", "^wait", "^posix_spawn", "^kill$", "^getpid$", "^pipe$"],
    ),
    ("sockets", &["^socket", "^connect$", "^bind$", "^listen$", "^accept$", "^getaddrinfo$"]),
    (
        "file descriptors to open, read or write",
        &[
            "^open$", "^open64$", "^creat$", "^read$", "^write$", "^lseek", "^dup", "^fcntl",
            "^ioctl$", "^poll$", "^select$",
        ],
    ),
    (
        "calls on folders or files' status",
        &["dir$", "stat$", "stat64$", "^getcwd$", "^access$", "std::filesystem"],
    ),
    ("memory mappings", &["^mmap", "^munmap$", "^mprotect$", "^sbrk$"]),
    (
        "timers or signals from outside",
        &["^alarm$", "^pause$", "^setitimer$", "^timer_", "^sigwait"],
    ),
    ("switching of contexts", &["context$"]),
    ("floating-point environment", &["^feget", "^feset", "except$"]),
    (
        "wide characters",
        &["^wcs", "^wmem", "^mb", "^isw", "^tow", "wprintf$", "wchar_t", "^std::wc"],
    ),
    ("way to catch an exception", &["exception_ptr", "_exception$"]),
    ("locale but \"C\"", &["std::locale", "_byname"]),
];

impl Compiler<'_> {
    pub(super) fn link_on_device(
        &self,
        objects: &[PathBuf],
        runtime: &Path,
        output: &Path,
        log: &mut Log,
    ) -> Result<(), Error> {
        let main = self.scratch("main.o");
        let [blocks, threads] =
            [self.options.blocks, self.options.threads].map(|count| count.unwrap_or(1));
        self.assemble(&ir::loader(blocks, threads), Path::new("the loader"), &main, log)?;

        let core = if (blocks, threads) == (1, 1) { "one_thread.c" } else { "many_threads.c" };
        let library = self.library(&[&C_LIBRARY[..], &[core]].concat(), log)?;
        let mut extra = vec!["-Wl,--no-demangle".into(), main, library];
        let link = |extra: &[PathBuf]| {
            let mut log = Log::default();
            (self.link_with(objects, extra, runtime, output, &mut log), log)
        };
        // C++'s library is slow to build, and only the linker can tell whether objects need it.
        let (mut result, mut said) = link(&extra);
        let is_cxx = |name: &&str| name.starts_with("_Z") || name.starts_with("__cxa");
        if undefined(&said.diagnostics.to_string()).iter().any(is_cxx) {
            extra.push(self.library(&CXX_LIBRARY, log)?);
            (result, said) = link(&extra);
        }
        let errors = said.diagnostics.to_string();
        match undefined(&errors) {
            missing if missing.is_empty() => log.absorb(said),
            missing => log.diagnostics.add(&explain(&missing, &errors)),
        }
        result
    }

    fn library(&self, sources: &[&str], log: &mut Log) -> Result<PathBuf, Error> {
        // The program's flags must not change it.
        let common = vec!["-fno-access-control".into()];
        let options = Options { verbose: self.options.verbose, common, ..Options::default() };
        let (compiler, archive) = (Compiler::new(self.clang, &options)?, self.scratch("library.a"));
        let built = in_parallel(sources, |name| {
            let mut log = Log::default();
            (compiler.library_member(name, &mut log), log)
        });
        let mut members = Vec::new();
        for (member, own_log) in built {
            members.push(member.inspect_err(|_| log.absorb(own_log))?);
        }
        self.archive(&members, &archive, log)?;
        Ok(archive)
    }

    fn library_member(&self, name: &str, log: &mut Log) -> Result<PathBuf, Error> {
        let source = self.headers.join(headers::LIBC).join(name);
        let object = self.scratch(&format!("{}.o", name.replace('/', "-")));
        let slot = Slot::open(self.clang, (&source, env!("CARGO_PKG_VERSION")));
        if let Some(cached) = slot.get() {
            fs::write(&object, cached.bytes).map_err(Error::io("write", &object))?;
            return Ok(object);
        }
        let ptx = match name.rsplit('.').next() {
            Some("cu") => self.ptx(Source::File(&source), Dialect::Cuda, log),
            Some("c") => self.on_device_ptx(&source, Language::C, log),
            _ => self.on_device_ptx(&source, Language::Cxx, log),
        };
        self.wrap_ptx(&source, ptx?, &ir::Places::new(), &object, log)?;
        log.files_read.retain(|file| !self.owns(file));
        let bytes = fs::read(&object).map_err(Error::io("read", &object))?;
        slot.put(&bytes, &log.files_read, self.options);
        Ok(object)
    }
}

/// The device's symbols that a linker's errors call undefined.
fn undefined(errors: &str) -> BTreeSet<&str> {
    let lines = errors.lines().filter(|line| line.contains("undefined"));
    let words = lines.flat_map(|line| line.split([' ', '`', '\'', '"']));
    words.filter_map(|word| word.strip_suffix(".device")).collect()
}

/// An error for each of the `missing` symbols, in the order of the source.
fn explain(missing: &BTreeSet<&str>, errors: &str) -> String {
    let mut places = BTreeMap::new();
    ir::places_named_in(errors)
        .for_each(|(symbol, place)| _ = places.entry(symbol).or_insert(place));
    let messages = missing.iter().map(|&symbol| {
        let name = bare(symbol.trim_end_matches("$copies"));
        let marked = format!("^{name}$");
        let message = match FEATURES
            .iter()
            .find(|(_, words)| words.iter().any(|it| marked.contains(it)))
        {
            Some((feature, _)) => format!("`{name}` is missing: `--on-device` has no {feature}"),
            None => format!("`{name}` is defined in no file, nor in the library of `--on-device`"),
        };
        let (file, line) =
            places.get(symbol).and_then(|it| it.rsplit_once(':')).unwrap_or_default();
        (file, line.parse().unwrap_or(0u32), message)
    });
    let lines = BTreeSet::from_iter(messages).into_iter().map(|(file, line, message)| match file {
        "" => format!("error: {message}\n"),
        _ => format!("{file}:{line}: error: {message}\n"),
    });
    lines.collect()
}
