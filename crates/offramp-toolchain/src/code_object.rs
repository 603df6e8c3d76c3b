//! `--genco`: a source's device code, as a file that the HIP runtime loads.

use std::path::Path;

use offramp_abi::compile::{AmdRequest, Compiler, Unit, amd_wave_size};
use offramp_ptx::Binding;

use crate::compile::Log;
use crate::ptx::is_supplied;
use crate::{Error, Options};

/// The one GPU that `options` name, if their goal is a code object.
pub(crate) fn architecture(options: &Options) -> Result<&str, Error> {
    let only = &options.amd_architectures[0];
    amd_wave_size(only).map_err(|error| Error::Usage(error.to_string()))?;
    Ok(only)
}

pub(crate) fn generate(
    generator: &dyn Compiler,
    source: &Path,
    ptx: &str,
    options: &Options,
    log: &mut Log,
) -> Result<Vec<u8>, Error> {
    let name = source.display().to_string();
    let mut warn = |message: &str| log.diagnostics.add(&format!("{name}: warning: {message}\n"));
    let mut units = vec![Unit { name: format!("the PTX of {name}"), text: ptx.into() }];
    let symbols = offramp_ptx::symbols(&name, ptx).map_err(Error::Ptx)?;
    if let Some(symbol) =
        symbols.iter().find(|it| it.binding == Binding::Wanted && is_supplied(it.name))
    {
        warn(&format!("`{}` works only where offramp's runtime loads the module", symbol.name));
        units.push(Unit { name: "offramp's client".into(), text: offramp_rpc::CLIENT.into() });
    }

    let architecture = architecture(options)?;
    let file = source.file_name().unwrap_or_default().to_string_lossy();
    let image = offramp_ptx::image::encode_targets(&file, &[ptx.into()]);
    let request =
        AmdRequest { units, architecture: architecture.into(), knows_remote_memory: false, image };
    let compiled = generator.compile_for_amd(&request).map_err(|error| Error::Failed {
        summary: format!("cannot compile {name} for {architecture}: {error}"),
        diagnostics: String::new(),
    })?;
    for error in compiled.kernels.iter().filter_map(|kernel| kernel.as_ref().err()) {
        warn(&format!("a kernel is left out: {error}"));
    }
    Ok(compiled.object)
}
