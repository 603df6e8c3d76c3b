//! Bad input names its cause, and odd input works.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::sandbox::{Expect, KERNEL, PRINT_VALUE, Sandbox};

#[test]
fn a_bad_command_line_is_explained() {
    let sandbox = Sandbox::new();
    for file in ["a.cu", "b.cu", "c.o", "notes.txt", "folder.cu/file"] {
        sandbox.write(file, KERNEL);
    }
    for (arguments, cause) in [
        ("", "Usage"),
        ("frobnicate", "frobnicate"),
        ("run", "no input files"),
        ("cc -O2", "no input files"),
        ("run missing.cu", "cannot read missing.cu: No such file"),
        ("cc a.cu missing.o", "cannot read missing.o: No such file"),
        ("run folder.cu", "cannot read folder.cu: not a file"),
        ("run notes.txt", "what kind of file notes.txt is"),
        ("run a.cu --frobnicate", "unknown flag `--frobnicate`"),
        ("cc -frobnicate a.cu", "unknown flag `-frobnicate`"),
        ("cc a.cu -I", "`-I` needs a value"),
        ("run a.cu -o a", "offramp cc"),
        ("run a.cu --device quantum", "quantum"),
        ("cc -c a.cu b.cu -o a.o", "`-o` names one file"),
        ("run a.cu -MD", "offramp cc"),
        ("cc -ccbin /no/mpicxx a.cu", "cannot run `/no/mpicxx -show`"),
        ("cc -c c.o", "`-c` takes sources, not c.o"),
        ("cc a.cu -o ./a.cu", "would overwrite the input a.cu"),
        ("cc -std=c++99 a.cu", "++99"),
        ("cache", "Usage"),
    ] {
        sandbox.offramp(arguments).fails_with(&[cause]);
    }
    assert_eq!(sandbox.read("a.cu"), KERNEL);
}

#[test]
fn each_compile_error_is_shown_once_with_its_line() {
    let sandbox = Sandbox::new();
    let source = "int a = in_both;\n#ifdef __CUDA_ARCH__\nint b = on_device;\n#else\nint b = on_host;\n#endif\n";
    sandbox.write("bad.cu", source);
    let stderr = sandbox.offramp("run bad.cu").fails_with(&["could not compile bad.cu"]);
    for place in ["bad.cu:1:9: error", "bad.cu:3:9: error", "bad.cu:5:9: error"] {
        assert_eq!(stderr.matches(place).count(), 1, "{stderr}");
    }
}

#[test]
fn link_errors_and_unwritable_outputs_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("a.c", "void nowhere(void); int main(void) { nowhere(); }");
    sandbox.offramp("run a.c").fails_with(&["could not link", "nowhere"]);
    sandbox.offramp("run a.c -lnot_a_library").fails_with(&["not_a_library"]);
    sandbox.offramp("cc -c a.c -o missing/a.o").fails_with(&["missing/a.o"]);
}

#[test]
fn a_missing_or_wrong_clang_says_what_to_install() {
    let sandbox = Sandbox::new();
    sandbox.write("a.cu", KERNEL);
    let advice = "apt install clang-22";
    let on_path = |line| {
        let mut command = sandbox.offramp(line);
        command.env_remove("OFFRAMP_CLANG").env("PATH", sandbox.path(""));
        command
    };
    on_path("run a.cu").fails_with(&["no clang++-22", advice]);
    on_path("cc a.cu").env("OFFRAMP_CLANG", "/no/clang").fails_with(&["/no/clang", advice]);
    sandbox.script("clang++", "echo 'Debian clang version 14.0.6'");
    on_path("run a.cu").fails_with(&["is clang 14", advice]);
}

#[test]
fn a_killed_clang_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.write("a.c", PRINT_VALUE);
    sandbox.counting_clang("kill -KILL $$");
    sandbox.offramp("run a.c -DVALUE=1").fails_with(&["could not link", "SIGKILL"]);
}

#[test]
fn a_byte_order_mark_crlf_and_latin_1_are_ordinary() {
    let sandbox = Sandbox::new();
    let inline_ptx = b"__global__ void other() { asm volatile(\"// caf\\xe9\"); }\r\n";
    let program = KERNEL.replace('\n', "\r\n");
    let source = [&b"\xef\xbb\xbf// caf\xe9 \xa9\r\n"[..], inline_ptx, program.as_bytes()];
    sandbox.write("a.cu", source.concat());
    assert_eq!(sandbox.offramp("run a.cu").succeeds(), "42");
}

#[test]
fn odd_characters_in_any_path_are_ordinary() {
    let sandbox = Sandbox::new();
    sandbox.counting_clang("true");
    let odd = OsStr::from_bytes(b"@a b'c\"d$e#f\\g,h%i\xe9\\ j");
    let (dir, source) = (sandbox.path(odd), Path::new(odd).with_extension("cu"));
    let header = Path::new(odd).join("include/value.h");
    sandbox.write(&source, format!("#include <value.h>\n{}", KERNEL.replace("42", "VALUE")));
    let run = || {
        let mut command = sandbox.offramp("run -g -lineinfo");
        command.arg(&source).arg("-I").arg(header.parent().unwrap());
        command.arg("-include").arg(&header);
        command.envs(["XDG_CACHE_HOME", "XDG_DATA_HOME", "TMPDIR"].map(|name| (name, &dir)));
        (command.succeeds(), sandbox.builds())
    };
    sandbox.write(&header, "#define VALUE 1");
    assert_eq!(run(), ("1".into(), 1));
    assert_eq!(run(), ("1".into(), 1));
    sandbox.write(&header, "#define VALUE 2");
    assert_eq!(run(), ("2".into(), 2));
}
