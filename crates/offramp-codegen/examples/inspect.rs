//! Shows what the compiler makes of a kernel.
//!
//! ```text
//! cargo run -p offramp-codegen --example inspect -- FILE.ptx KERNEL 16x16 CPU STAGE
//! ```
//!
//! `KERNEL` is any part of its name. `STAGE` is `prepared`, `machine`, `vectorised`, `fitted`,
//! `lowered` or `optimised`, or `object` for the machine code, which `llvm-objdump-22 -d -` reads.

use std::error::Error;
use std::io::Write;
use std::time::Instant;

use offramp_abi::compile::{Effort, Form, Request};
use offramp_codegen::{LlvmCompiler, Stage};
use offramp_ptx::Program;

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [file, kernel, shape, cpu, stage] = &args[..] else {
        return Err("usage: inspect FILE.ptx KERNEL X[xY[xZ]] CPU STAGE".into());
    };
    let wanted: Option<Stage> = (stage != "object").then(|| stage.parse()).transpose()?;
    let text = std::fs::read_to_string(file)?;
    let files = [(file.as_str(), text.as_str()), ("client", offramp_rpc::CLIENT)];
    let program = Program::link(files)?;
    let kernel =
        program.kernels().iter().position(|k| k.name.contains(kernel)).ok_or("no such kernel")?;
    let mut block = [1; 3];
    for (dim, size) in block.iter_mut().zip(shape.split('x')) {
        *dim = size.parse()?;
    }

    let request = Request {
        kernel: program.extract(kernel, false)?.0,
        effort: Effort::Full,
        block,
        cpu: cpu.clone(),
        form: Form::WarpWide,
        checked: false,
        translated: false,
    };
    let start = Instant::now();
    let compiled = LlvmCompiler.compile_watched(&request, &mut |stage, code| {
        eprintln!("{stage} after {:.1?}", start.elapsed());
        if Some(stage) == wanted {
            println!("{}", code());
        }
    })?;
    eprintln!(
        "{:?} object of {} bytes after {:.1?}",
        compiled.form,
        compiled.object.len(),
        start.elapsed()
    );
    if wanted.is_none() {
        std::io::stdout().write_all(&compiled.object)?;
    }
    Ok(())
}
