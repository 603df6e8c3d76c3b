//! NVRTC and hipRTC. They are offramp's on every device, since PTX runs on all.

use std::ffi::{CString, c_char, c_int};
use std::sync::Arc;

use offramp_abi::compile::{SourceFailure, SourceRequest};
use offramp_process::handles::Handles;
use offramp_process::{binaries, compiler, discovery};
use offramp_runtime::{Address, Cause};
use parking_lot::Mutex;

use super::entry::{Error, Library, Result, require, size};
use super::types::Const;
use super::vendor::Vendor;
use crate::entry::{In, Out};
use crate::types::CUDART_VERSION;

const ARCHITECTURES: [c_int; 7] = [70, 72, 75, 80, 86, 87, 89];

pub type nvrtcProgram = usize;

enumerations! {
    enum nvrtcResult {
        NVRTC_SUCCESS = 0,
        NVRTC_ERROR_OUT_OF_MEMORY = 1,
        NVRTC_ERROR_PROGRAM_CREATION_FAILURE = 2,
        NVRTC_ERROR_INVALID_INPUT = 3,
        NVRTC_ERROR_INVALID_PROGRAM = 4,
        NVRTC_ERROR_INVALID_OPTION = 5,
        NVRTC_ERROR_COMPILATION = 6,
        NVRTC_ERROR_BUILTIN_OPERATION_FAILURE = 7,
        NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION = 8,
        NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION = 9,
        NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID = 10,
        NVRTC_ERROR_INTERNAL_ERROR = 11,
    }
}

static RTC: Library = Library {
    name: "NVRTC",
    statuses: [
        NVRTC_ERROR_INVALID_PROGRAM.0,
        NVRTC_ERROR_INVALID_INPUT.0,
        NVRTC_ERROR_INTERNAL_ERROR.0,
        NVRTC_ERROR_OUT_OF_MEMORY.0,
        NVRTC_ERROR_INTERNAL_ERROR.0,
    ],
    vendor: Vendor::new("", &[], ""),
};

static PROGRAMS: Handles<Mutex<Program>> = Handles::new("program", Cause::InvalidHandle);

#[derive(Default)]
struct Program {
    request: SourceRequest,
    /// The PTX and the lowered names, once it has been compiled.
    output: Option<(CString, Vec<CString>)>,
    log: CString,
}

impl Program {
    fn ptx(&self) -> Result<&[u8]> {
        self.output.as_ref().map(|(ptx, _)| ptx.as_bytes_with_nul()).ok_or(Error::NoHandle)
    }

    /// Only a real architecture has one. Here it is the PTX, which every loader takes.
    fn binary(&self) -> Result<&[u8]> {
        let is_real =
            self.request.options.iter().any(|it| it.contains("arch") && it.contains("sm_"));
        self.ptx().map(|ptx| if is_real { ptx } else { &[] })
    }

    fn log(&self) -> Result<&[u8]> {
        Ok(self.log.as_bytes_with_nul())
    }
}

fn find(program: nvrtcProgram) -> Result<Arc<Mutex<Program>>> {
    PROGRAMS.get(program).map_err(|_| Error::NoHandle)
}

fn c_string(text: String) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

/// # Safety
/// It is null or a string.
unsafe fn string(text: In<c_char>) -> crate::errors::Result<String> {
    // SAFETY: the contract is the same.
    Ok(unsafe { text.text() }?.to_string_lossy().into_owned())
}

/// # Safety
/// The place is null, or has room for the bytes.
unsafe fn copy(bytes: &[u8], place: Out<c_char>) -> Result {
    require(!place.is_null() || bytes.is_empty())?;
    // SAFETY: the contract is the same.
    unsafe { place.cast::<u8>().set_list(bytes.len(), bytes) };
    Ok(())
}

status_names!(nvrtcResult: nvrtcGetErrorString);

library_calls! { RTC, call;
    own fn nvrtcVersion(major: Out<c_int>, minor: Out<c_int>) {
        Ok(major.set(CUDART_VERSION / 1000).and(minor.set(CUDART_VERSION % 1000 / 10))?)
    }

    own fn nvrtcGetNumSupportedArchs(count: Out<c_int>) {
        Ok(count.set(ARCHITECTURES.len() as c_int)?)
    }

    own fn nvrtcGetSupportedArchs(all: Out<c_int>) {
        require(!all.is_null()).map(|()| _ = all.set_list(ARCHITECTURES.len(), &ARCHITECTURES))
    }

    own fn nvrtcCreateProgram(
        place: Out<nvrtcProgram>, source: In<c_char>, name: In<c_char>, count: c_int,
        headers: In<In<c_char>>, names: In<In<c_char>>,
    ) {
        let (count, name) = (size(count)?, string(name).ok().filter(|it| !it.is_empty()));
        let headers = names.list(count, |it| string(it))?.into_iter().zip(headers.list(count, |it| string(it))?);
        let request = SourceRequest {
            name: name.unwrap_or("default_program".into()),
            text: string(source)?,
            headers: headers.collect(),
            is_hip: call.symbol.starts_with("hip"),
            ..SourceRequest::default()
        };
        let program = Mutex::new(Program { request, ..Program::default() });
        place.set_with(|| Ok(PROGRAMS.insert(program))).map_err(|_| Error::NoHandle)
    }

    own fn hiprtcCreateProgram(
        place: Out<nvrtcProgram>, source: In<c_char>, name: In<c_char>, count: c_int,
        headers: In<In<c_char>>, names: In<In<c_char>>,
    ) {
        nvrtcCreateProgram(call, place, source, name, count, headers, names)
    }

    own fn nvrtcDestroyProgram(place: Out<nvrtcProgram>) {
        PROGRAMS.remove(place.get().unwrap_or(0)).map(|()| place.offer(0)).map_err(|_| Error::NoHandle)
    }

    own fn nvrtcAddNameExpression(program: nvrtcProgram, expression: In<c_char>) {
        let program = find(program)?;
        let it = &mut *program.lock();
        if it.output.is_some() {
            return Err(Error::Status(NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION.0));
        }
        it.request.expressions.push(string(expression)?);
        Ok(())
    }

    own fn nvrtcCompileProgram(program: nvrtcProgram, count: c_int, options: In<In<c_char>>) {
        let program = find(program)?;
        let it = &mut *program.lock();
        it.request.options = options.list(size(count)?, |it| string(it))?;
        let mut request = it.request.clone();
        request.folder = std::env::current_dir().unwrap_or_default().into();
        // Unless it is told otherwise, hipRTC compiles for the device that the program sees.
        if request.is_hip && !request.options.iter().any(|it| it.contains("-arch") || it.contains("-gpu-arch")) {
            request.options.extend(binaries::WAVEFRONT_TARGET.get().map(|it| format!("--offload-arch={it}")));
        }
        request.options.extend(discovery::is_checked_by_env().then(|| "-lineinfo".into()));
        let reply = compiler::compile_source(request);
        (it.log, it.output) = (c_string(reply.log), None);
        let (ptx, names) = reply.output.map_err(|failure| Error::Status(match failure {
            SourceFailure::Option => NVRTC_ERROR_INVALID_OPTION.0,
            SourceFailure::Source => NVRTC_ERROR_COMPILATION.0,
            SourceFailure::Compiler => NVRTC_ERROR_BUILTIN_OPERATION_FAILURE.0,
        }))?;
        it.output = Some((c_string(ptx), names.into_iter().map(c_string).collect()));
        Ok(())
    }

    own fn nvrtcGetLoweredName(
        program: nvrtcProgram, expression: In<c_char>, symbol: Out<Const<c_char>>,
    ) {
        let (program, expression) = (find(program)?, string(expression)?);
        let it = program.lock();
        let (_, symbols) = it.output.as_ref().ok_or(Error::Status(NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION.0))?;
        let place = it.request.expressions.iter().position(|known| *known == expression);
        let found = &symbols[place.ok_or(Error::Status(NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID.0))?];
        Ok(symbol.set(found.as_ptr().expose_provenance() as Address)?)
    }

    own fn nvrtcGetPTXSize(program: nvrtcProgram, bytes: Out<usize>) {
        Ok(bytes.set(find(program)?.lock().ptx()?.len())?)
    }

    own fn nvrtcGetPTX(program: nvrtcProgram, text: Out<c_char>) {
        copy(find(program)?.lock().ptx()?, text)
    }

    own fn nvrtcGetCUBINSize(program: nvrtcProgram, bytes: Out<usize>) {
        Ok(bytes.set(find(program)?.lock().binary()?.len())?)
    }

    own fn nvrtcGetCUBIN(program: nvrtcProgram, text: Out<c_char>) {
        copy(find(program)?.lock().binary()?, text)
    }

    own fn nvrtcGetProgramLogSize(program: nvrtcProgram, bytes: Out<usize>) {
        Ok(bytes.set(find(program)?.lock().log()?.len())?)
    }

    own fn nvrtcGetProgramLog(program: nvrtcProgram, text: Out<c_char>) {
        copy(find(program)?.lock().log()?, text)
    }
}
