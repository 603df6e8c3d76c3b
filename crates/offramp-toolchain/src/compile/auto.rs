//! C and C++ files whose loops are offloaded.
//!
//! The analysis is lent by the caller, so that this crate does not come to need it. It gets the
//! preprocessed file, and gives back CUDA kernels and the C that launches them.

use std::ffi::OsString;
use std::path::Path;

use offramp_abi::compile::Unit;
use offramp_ptx::image::Image;

use super::{Compiler, Log, operand, text};
use crate::options::{Dialect, Language, Math};
use crate::{Error, Options, Source};

/// Finds the loops of a preprocessed file, given clang's path, the flags that bear on its meaning, and
/// the settings that clang makes of them. Fails with the name of what it lacks.
pub type LoopFinder = fn(&[u8], &Path, &[String], &[String]) -> Result<Box<dyn Loops>, String>;

/// What a [`LoopFinder`] found.
pub trait Loops {
    /// A line for each loop.
    fn remarks(&self) -> &[String];
    /// The kernels, as CUDA. Empty if there are none.
    fn kernels(&self) -> &str;
    /// The C that launches them, for people to read.
    fn launchers(&self) -> &str;
    /// The whole file as preprocessed source, given the kernels' image.
    fn host_source(&self, image: &[u8]) -> Vec<u8>;
    /// Hears of the kernels' PTX, once the object is built.
    fn built(&self, units: &[Unit]);
}

/// In the generated source, what follows the kernels.
pub(crate) const HOST_SIDE: &str =
    "#if 0 /* The host's side, which is compiled as C with the program. */";

/// A region's arguments are read before it is known whether its loops would have read them.
const DEFINED_SCALARS: [&str; 2] =
    ["-ftrivial-auto-var-init=zero", "-ftrivial-auto-var-init-max-size=8"];

impl Compiler<'_> {
    pub fn auto_object(
        &self,
        source: &Path,
        language: Language,
        output: &Path,
        find: LoopFinder,
        log: &mut Log,
    ) -> Result<(), Error> {
        // The user hears only of the original, which is also what is left if all else fails.
        let mut command = self.auto_command(language);
        command.args(["-c", "-o"]).arg(operand(output));
        self.read_source(command, source)?.conclude(source, log)?;

        let mut command = self.auto_command(language);
        command.args(["-E", "-w"]);
        let preprocessed =
            self.read_source(command, source)?.conclude(source, &mut Log::default())?;
        let flags = self.options.host.iter().filter_map(|flag| flag.to_str());
        let flags =
            flags.filter(|flag| ["-f", "-m", "-std="].iter().any(|it| flag.starts_with(it)));
        let (dialect, standard) = match language {
            Language::C => (super::C_DIALECT, &self.options.c_standard),
            _ => (super::DIALECT, &self.options.cxx_standard),
        };
        let lenient = dialect.iter().copied().chain(standard.as_deref());
        let flags: Vec<_> = lenient.chain(flags).map(String::from).collect();
        let loops = find(&preprocessed, self.clang.path(), &flags, &self.host_settings(language)?)
            .map_err(Error::NoLoopFinder)?;
        log.remarks.extend(loops.remarks().iter().cloned());
        if loops.kernels().is_empty() {
            return Ok(());
        }
        log.generated += &format!("{}{HOST_SIDE}\n{}#endif\n", loops.kernels(), loops.launchers());

        let mut own_log = Log::default();
        if let Err(error) = self.with_kernels(source, language, output, &*loops, &mut own_log) {
            let error = error.with_diagnostics(&own_log.diagnostics);
            log.remarks
                .push(format!("no loop of {} is offloaded after all: {error}", source.display()));
        }
        Ok(())
    }

    fn with_kernels(
        &self,
        source: &Path,
        language: Language,
        output: &Path,
        loops: &dyn Loops,
        log: &mut Log,
    ) -> Result<(), Error> {
        // The program's macros and folders must not change the kernels.
        let contraction =
            if self.host_fuses(language)? { "-ffp-contract=on" } else { "-ffp-contract=off" };
        let options = Options {
            verbose: self.options.verbose,
            architectures: vec![self.options.architecture()],
            math: Math { contract: Some(false), ..Math::default() },
            device: ["-w", "-fwrapv"].map(OsString::from).into(),
            device_code: ["-w", "-fno-unroll-loops", contraction].map(OsString::from).into(),
            ..Options::default()
        };
        let name = format!("{}.cu", source.file_name().unwrap_or_default().to_string_lossy());
        let kernels = Source::Text { name: &name, text: loops.kernels() };
        let text = Compiler::new(self.clang, &options)?.ptx(kernels, Dialect::Cuda, log)?.into();
        let image = Image { units: vec![Unit { name, text }] };

        // clang would remove the original's object if this failed.
        let (mut command, object) = (self.auto_command(language), self.scratch("offloaded.o"));
        command
            .args(DEFINED_SCALARS)
            .args(["-w", "-Wno-c++11-narrowing", "-c", "-o"])
            .arg(&object)
            .args(["-x", if language == Language::C { "cpp-output" } else { "c++-cpp-output" }]);
        command.arg(self.write_scratch("offloaded.i", loops.host_source(&image.encode()))?);
        self.run(command)?.conclude("compile", source, log)?;
        std::fs::copy(&object, output).map_err(Error::io("write", output))?;
        loops.built(&image.units);
        Ok(())
    }

    /// Loops that stay on the host are optimised, unless the flags say otherwise.
    fn auto_command(&self, language: Language) -> std::process::Command {
        let mut command = self.front_end(language);
        command.arg("-O3").args(self.host_flags());
        command
    }

    /// The words that clang's driver passes to its front end, such as the `-fapprox-func` that
    /// `-Ofast` implies.
    fn host_settings(&self, language: Language) -> Result<Vec<String>, Error> {
        let mut command = self.auto_command(language);
        command.args(["-###", "-w", "-c", "-"]);
        let finished = self.run(command)?;
        let listing = text(finished.0.stderr.clone());
        finished.conclude("compile", Path::new("a probe"), &mut Log::default())?;
        Ok(listing.split("\" \"").map(String::from).collect())
    }

    /// Whether the original fuses a product with a sum in the same expression. clang then picks the
    /// same pairs in the kernels.
    fn host_fuses(&self, language: Language) -> Result<bool, Error> {
        let probe = "double f(double a, double b, double c) { return a * b + c; }";
        let mut command = self.auto_command(language);
        command
            .args(["-w", "-fno-lto", "-S", "-o", "-"])
            .arg(self.write_scratch("fuses.c", probe)?);
        let assembly =
            self.run(command)?.conclude("compile", Path::new("a probe"), &mut Log::default())?;
        Ok(text(assembly).contains("fmadd"))
    }
}
