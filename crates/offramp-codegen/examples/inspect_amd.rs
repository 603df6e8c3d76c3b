//! Prints a module on its way to an AMD GPU: `inspect_amd FILE.ptx gfx1100 prepared|lowered|optimised`.

use offramp_abi::compile::{AmdRequest, Unit};
use offramp_codegen::{LlvmCompiler, Stage};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, architecture, stage] = &arguments[..] else {
        return Err("usage: inspect_amd FILE.ptx gfxNNNN prepared|lowered|optimised".into());
    };
    let wanted: Stage = stage.parse()?;
    let units = vec![
        Unit { name: path.clone(), text: std::fs::read_to_string(path)?.into() },
        Unit { name: "offramp's client".into(), text: offramp_rpc::CLIENT.into() },
    ];
    let request = AmdRequest {
        image: Vec::new(),
        units,
        architecture: architecture.clone(),
        knows_remote_memory: true,
    };
    let compiled = LlvmCompiler.compile_for_amd_watched(&request, &mut |stage, text| {
        if stage == wanted {
            println!("{}", text());
        }
    })?;
    compiled.kernels.into_iter().try_for_each(|kernel| Ok(kernel.map(drop)?))
}
