//! From a command line to its output files.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use offramp_abi::compile::Compiler as CodeGenerator;

use crate::compile::{Compiler, HOST_SIDE, Log};
use crate::options::{Language, check_readable};
use crate::parallel::in_parallel;
use crate::{Clang, Error, Goal, LoopFinder, Options, Source, code_object, depfile};

/// What a successful build has to tell.
#[derive(Debug, Default)]
pub struct Report {
    /// clang's warnings.
    pub warnings: String,
    /// With `--explain`, what became of each loop.
    pub remarks: String,
    /// The sources, headers and libraries that went into the result, other than offramp's own.
    pub files_read: Vec<PathBuf>,
}

/// The name of the standard output.
const STDOUT: &str = "-";

/// One source, and the file that it becomes.
struct Job<'a> {
    source: &'a Path,
    language: Language,
    output: PathBuf,
}

/// Some text, and the file that it is to be written to. Those of several jobs may share a file.
type Text = (PathBuf, Vec<u8>);

/// Builds what `options` ask for. `runtime` gives the library that programs link to.
pub fn build(
    clang: &Clang,
    options: &Options,
    generator: &dyn CodeGenerator,
    runtime: impl FnOnce() -> Result<PathBuf, Error>,
    find_loops: LoopFinder,
) -> Result<Report, Error> {
    check_files(options)?;
    let (goal, dir) = (options.goal(), &options.output_dir);
    let compiler = Compiler::new(clang, options)?;

    let (mut jobs, mut objects) = (Vec::new(), Vec::new());
    for source in options.inputs() {
        let Some(language) = options.language_of(source)? else {
            objects.push(source.to_owned());
            continue;
        };
        let output = match (goal, &options.output) {
            // The linker's messages show this name.
            _ if combined_name(goal).is_some() => {
                compiler.scratch(&named_after(source, "o").to_string_lossy())
            }
            (_, Some(output)) => output.clone(),
            (Goal::Objects, None) => dir.join(named_after(source, "o")),
            (Goal::HostSource, None) => {
                dir.join(source.file_name().unwrap_or_default()).with_added_extension("cpp.ii")
            }
            _ if options.stop_at == Some(Goal::CodeObject) => {
                dir.join(named_after(source, "hsaco"))
            }
            (Goal::Image, None) if options.is_cubin => dir.join(named_after(source, "cubin")),
            (Goal::Image, None) => dir.join(named_after(source, "fatbin")),
            (Goal::Ptx, None) => dir.join(named_after(source, "ptx")),
            (_, None) => STDOUT.into(),
        };
        objects.push(output.clone());
        jobs.push(Job { source, language, output });
    }

    let (texts, mut logs): (Vec<_>, Vec<_>) = in_parallel(&jobs, |job| {
        let mut log = Log::default();
        (run(&compiler, generator, job, options, find_loops, &mut log), log)
    })
    .unzip();
    let mut result = texts.into_iter().collect::<Result<Vec<_>, _>>().and_then(write);
    if let (Some(name), Ok(())) = (combined_name(goal), &result) {
        let mut log = Log::default();
        let output = options.output.clone().unwrap_or_else(|| dir.join(name));
        result = match goal {
            Goal::Archive => compiler.archive(&objects, &output, &mut log),
            Goal::DeviceLink => compiler.empty_object(&output, &mut log),
            _ => compiler.link(&objects, &runtime()?, &output, &mut log),
        };
        logs.push(log);
    }

    let mut all = Log::default();
    for log in logs {
        all.remarks
            .extend(log.remarks.into_iter().filter(|_| options.explains).map(|it| it + "\n"));
        all.generated += &log.generated;
        all.diagnostics.add(&log.diagnostics.to_string());
        all.files_read.extend(log.files_read.into_iter().filter(|path| !compiler.owns(path)));
    }
    result.map_err(|error| error.with_diagnostics(&all.diagnostics))?;
    write(vec![
        options.emit_cuda.iter().map(|path| (path.clone(), all.generated.clone().into())).collect(),
    ])?;
    all.files_read.sort_unstable();
    all.files_read.dedup();
    Ok(Report {
        warnings: all.diagnostics.to_string(),
        remarks: all.remarks.concat(),
        files_read: all.files_read,
    })
}

/// The default name of the one file that all the inputs go into, if `goal` is such a file.
fn combined_name(goal: Goal) -> Option<&'static str> {
    match goal {
        Goal::Program | Goal::SharedLibrary => Some("a.out"),
        Goal::Archive => Some("a.a"),
        Goal::DeviceLink => Some("a_dlink.o"),
        Goal::Objects
        | Goal::HostSource
        | Goal::Image
        | Goal::CodeObject
        | Goal::Ptx
        | Goal::Preprocessed
        | Goal::Rules => None,
    }
}

fn run(
    compiler: &Compiler<'_>,
    generator: &dyn CodeGenerator,
    job: &Job<'_>,
    options: &Options,
    find_loops: LoopFinder,
    log: &mut Log,
) -> Result<Vec<Text>, Error> {
    let Job { source, language, ref output } = *job;
    let text = match (options.goal(), language) {
        (Goal::Ptx, Language::Gpu(dialect)) => {
            Some(compiler.ptx(Source::File(source), dialect, log)?.into())
        }
        (Goal::Ptx, _) => Some(compiler.on_device_ptx(source, language, log)?.into()),
        (Goal::Image, Language::Gpu(dialect)) => Some(compiler.image(source, dialect, log)?),
        (Goal::CodeObject, Language::Gpu(dialect)) => {
            let ptx = compiler.ptx(Source::File(source), dialect, log)?;
            Some(code_object::generate(generator, source, &ptx, options, log)?)
        }
        (Goal::HostSource, Language::Gpu(dialect)) => {
            Some(compiler.host_source(source, dialect, log)?.into())
        }
        (Goal::Preprocessed, _) => Some(compiler.preprocess(source, language, log)?),
        (Goal::Rules, _) => compiler.preprocess(source, language, log).map(|_| None)?,
        (_, Language::C | Language::Cxx) if options.auto => {
            compiler.auto_object(source, language, output, find_loops, log).map(|()| None)?
        }
        _ => compiler.object(source, language, output, log).map(|()| None)?,
    };
    let files = log.files_read.iter().map(PathBuf::as_path).filter(|file| !compiler.owns(file));
    let rule = options.rule.is_wanted.then(|| rule(job, files, options));
    Ok(text.map(|text| (output.clone(), text)).into_iter().chain(rule).collect())
}

/// The Make rule that says that the product of `job` depends on `files`.
fn rule<'a>(job: &Job<'a>, files: impl Iterator<Item = &'a Path>, options: &Options) -> Text {
    let (rule, is_the_goal) = (&options.rule, options.goal() == Goal::Rules);
    let product = options.output.clone().filter(|_| !is_the_goal);
    let product = product.unwrap_or_else(|| options.output_dir.join(named_after(job.source, "o")));
    let beside = if is_the_goal { job.output.clone() } else { product.with_extension("d") };
    let targets =
        if rule.targets.is_empty() { depfile::quote(&product) } else { rule.targets.join(&b' ') };
    let mut seen = HashSet::new();
    let files: Vec<_> =
        [job.source].into_iter().chain(files).filter(|&file| seen.insert(file)).collect();
    (rule.file.clone().unwrap_or(beside), depfile::rule(&targets, &files, rule.has_phony_targets))
}

fn write(texts: Vec<Vec<Text>>) -> Result<(), Error> {
    let mut files = BTreeMap::<_, Vec<u8>>::new();
    for (path, text) in texts.into_iter().flatten() {
        files.entry(path).or_default().extend(text);
    }
    files.iter().try_for_each(|(path, text)| {
        let is_stdout = path == Path::new(STDOUT);
        let written = if is_stdout { io::stdout().write_all(text) } else { fs::write(path, text) };
        written.map_err(Error::io("write", path))
    })
}

fn check_files(options: &Options) -> Result<(), Error> {
    let usage = |message: &str| Err(Error::Usage(message.to_owned()));
    let goal = options.goal();
    let flag = match goal {
        Goal::Objects => "-c",
        Goal::HostSource => "-cuda",
        Goal::Image => "-fatbin",
        Goal::CodeObject => "--genco",
        Goal::Ptx => "-ptx",
        Goal::Preprocessed => "-E",
        Goal::Rules => "-M",
        _ => "",
    };
    let (count, one_each) = (options.inputs().count(), combined_name(goal).is_none());
    // Libraries alone can make a program.
    if count == 0 && (one_each || options.link_flags().next().is_none()) {
        return usage("no input files");
    }
    if one_each && goal != Goal::Rules && options.output.is_some() && count > 1 {
        return usage(&format!("`-o` names one file, but `{flag}` writes one for each input"));
    }
    if goal == Goal::CodeObject {
        code_object::architecture(options)?;
    }
    if options.on_device && goal == Goal::SharedLibrary {
        return usage("`--on-device` builds a program, not a shared library");
    }
    if options.runs && goal != Goal::Program {
        return usage("`--run` needs a program, which these flags do not build");
    }
    if options.auto && options.on_device {
        return usage("`--auto` and `--on-device` cannot be combined");
    }
    if options.shows_loops() && !options.auto {
        return usage("`--explain` and `--emit-cuda` are for `--auto`");
    }
    let languages: Vec<_> =
        options.inputs().filter_map(|input| options.language_of(input).ok()?).collect();
    if options.auto
        && !languages.is_empty()
        && languages.iter().all(|it| matches!(it, Language::Gpu(_)))
    {
        return usage("`--auto` offloads the loops of C and C++ files, and none is given");
    }
    if options.blocks.is_some() && !options.on_device {
        return usage("`--blocks` is for `--on-device`");
    }
    if options.on_device && !(1..=1024).contains(&options.threads.unwrap_or(1)) {
        return usage("`--threads` takes a number from 1 to 1024");
    }
    let identity = |path: &Path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    for input in options.inputs() {
        check_readable(input)?;
        let name = input.display();
        match options.language_of(input)? {
            Some(Language::Gpu(_)) if options.on_device => {
                return usage(&format!("`--on-device` takes C and C++ sources, not {name}"));
            }
            Some(Language::Gpu(_)) => {}
            Some(_) if options.on_device && goal == Goal::Ptx => {}
            _ if matches!(goal, Goal::HostSource | Goal::Image | Goal::CodeObject | Goal::Ptx) => {
                return usage(&format!("`{flag}` takes CUDA sources, not {name}"));
            }
            None if one_each => return usage(&format!("`{flag}` takes sources, not {name}")),
            _ => {}
        }
        if options.output.as_deref().is_some_and(|output| identity(output) == identity(input)) {
            return usage(&format!("`-o` would overwrite the input {name}"));
        }
        if options.emit_cuda.as_deref().is_some_and(|output| identity(output) == identity(input)) {
            return usage(&format!("`--emit-cuda` would overwrite the input {name}"));
        }
    }
    // With its FILE forgotten, the flag takes a source for it.
    if let Some(path) = options.emit_cuda.as_deref().filter(|path| path.is_file())
        && fs::read_to_string(path).is_ok_and(|old| !old.is_empty() && !old.contains(HOST_SIDE))
    {
        let name = path.display();
        return usage(&format!("`--emit-cuda` would overwrite {name}, which it did not write"));
    }
    Ok(())
}

fn named_after(source: &Path, extension: &str) -> PathBuf {
    Path::new(source.file_name().unwrap_or_default()).with_extension(extension)
}
