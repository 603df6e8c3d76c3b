//! The device math library, for compilers that link one into their own LLVM IR.

use crate::compile::{Compiler, Log};
use crate::{Clang, Error, Options};

/// The library's bitcode, made from the functions of the headers.
pub fn compile_libdevice() -> Result<Vec<u8>, Error> {
    let (clang, options, mut log) = (Clang::find()?, Options::default(), Log::default());
    let compiler = Compiler::new(&clang, &options)?;
    let source = compiler.write_scratch("libdevice.cu", include_str!("libdevice.cu"))?;
    compiler.bitcode(&source, &mut log).map_err(|error| error.with_diagnostics(&log.diagnostics))
}
