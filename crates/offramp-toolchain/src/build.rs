//! From a command line to its output files.

use std::fs;
use std::num::NonZero;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::compile::{Compiler, Log};
use crate::options::{Language, check_readable};
use crate::{Clang, Error, Goal, Options, Source};

/// What a successful build has to tell.
#[derive(Debug, Default)]
pub struct Report {
    /// clang's warnings.
    pub warnings: String,
    /// The sources, headers and libraries that went into the result, other than offramp's own.
    pub files_read: Vec<PathBuf>,
}

/// One source, and the file that it becomes.
struct Job<'a> {
    source: &'a Path,
    language: Language,
    output: PathBuf,
}

/// Builds what `options` ask for. `runtime` gives the library that programs link to.
pub fn build(
    clang: &Clang,
    options: &Options,
    runtime: impl FnOnce() -> Result<PathBuf, Error>,
) -> Result<Report, Error> {
    check_files(options)?;
    let links = matches!(options.goal(), Goal::Program | Goal::SharedLibrary);
    let compiler = Compiler::new(clang, options)?;

    let (mut jobs, mut objects) = (Vec::new(), Vec::new());
    for source in options.inputs() {
        let Some(language) = options.language_of(source)? else {
            objects.push(source.to_owned());
            continue;
        };
        let output = match (links, &options.output) {
            // The linker's messages show this name.
            (true, _) => compiler.scratch(&named_after(source, "o").to_string_lossy()),
            (false, Some(output)) => output.clone(),
            (false, None) if options.goal() == Goal::Ptx => named_after(source, "ptx"),
            (false, None) => named_after(source, "o"),
        };
        objects.push(output.clone());
        jobs.push(Job { source, language, output });
    }

    let (mut results, mut logs): (Vec<_>, Vec<_>) = in_parallel(&jobs, |job| {
        let mut log = Log::default();
        (run(&compiler, job, options.goal(), &mut log), log)
    })
    .unzip();
    if links && results.iter().all(Result::is_ok) {
        let mut log = Log::default();
        let output = options.output.as_deref().unwrap_or(Path::new("a.out"));
        results.push(compiler.link(&objects, &runtime()?, output, &mut log));
        logs.push(log);
    }

    let mut all = Log::default();
    for log in logs {
        all.diagnostics.add(&log.diagnostics.to_string());
        all.files_read.extend(log.files_read.into_iter().filter(|path| !compiler.owns(path)));
    }
    if let Some(error) = results.into_iter().find_map(Result::err) {
        return Err(error.with_diagnostics(&all.diagnostics));
    }
    all.files_read.sort_unstable();
    all.files_read.dedup();
    Ok(Report { warnings: all.diagnostics.to_string(), files_read: all.files_read })
}

fn run(compiler: &Compiler<'_>, job: &Job<'_>, goal: Goal, log: &mut Log) -> Result<(), Error> {
    if goal != Goal::Ptx {
        return compiler.object(job.source, job.language, &job.output, log);
    }
    let ptx = compiler.ptx(Source::File(job.source), log)?;
    let output = if job.output == Path::new("-") { Path::new("/dev/stdout") } else { &job.output };
    fs::write(output, ptx).map_err(Error::io("write", output))
}

fn check_files(options: &Options) -> Result<(), Error> {
    let usage = |message: &str| Err(Error::Usage(message.to_owned()));
    if options.inputs.is_empty() {
        return usage("no input files");
    }
    if options.stop_at.is_some() && options.output.is_some() && options.inputs.len() > 1 {
        return usage("`-o` names one file, but `-c` and `-ptx` write one for each input");
    }
    let identity = |path: &Path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    for input in options.inputs() {
        check_readable(input)?;
        let name = input.display();
        match (options.goal(), options.language_of(input)?) {
            (Goal::Objects, None) => return usage(&format!("`-c` takes sources, not {name}")),
            (Goal::Ptx, language) if language != Some(Language::Cuda) => {
                return usage(&format!("`-ptx` takes CUDA sources, not {name}"));
            }
            _ => {}
        }
        if options.output.as_deref().is_some_and(|output| identity(output) == identity(input)) {
            return usage(&format!("`-o` would overwrite the input {name}"));
        }
    }
    Ok(())
}

fn named_after(source: &Path, extension: &str) -> PathBuf {
    Path::new(source.file_name().unwrap_or_default()).with_extension(extension)
}

/// Maps `items` on a thread for each core, keeping their order.
fn in_parallel<T: Sync, R: Send + Sync, F: Fn(&T) -> R + Sync>(
    items: &[T],
    work: F,
) -> impl Iterator<Item = R> + use<T, R, F> {
    let results: Vec<_> = items.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let worker = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { break };
            results[index].get_or_init(|| work(item));
        }
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    thread::scope(|scope| {
        for _ in 1..cores.min(items.len()) {
            scope.spawn(worker);
        }
        worker();
    });
    results.into_iter().filter_map(OnceLock::into_inner)
}
