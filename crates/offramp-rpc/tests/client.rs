//! `device/client.ptx` is what the sources beside it compile to.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use offramp_rpc::layout::{Builtin, C_STRUCTURES, HEAP_CLEARED_BYTES, LANES, Request, SLOT_BYTES};
use strum::IntoEnumIterator;

const FLAGS: &str = "--target=nvptx64-nvidia-cuda -march=sm_70 --cuda-feature=+ptx63 -nogpulib \
    -nostdlibinc -ffreestanding -fno-strict-aliasing -fno-verbose-asm -O2 -Wall -Werror -S -o -";

fn layout_h() -> String {
    let mut text = format!("{C_STRUCTURES}enum {{ LANES = {LANES}, SLOT_BYTES = {SLOT_BYTES}");
    write!(text, ", HEAP_CLEARED_BYTES = {HEAP_CLEARED_BYTES}").unwrap();
    let builtins = Builtin::iter().map(|builtin| (<&str>::from(builtin), builtin as u64));
    for (name, value) in builtins.chain(Request::iter().map(|it| (it.into(), it as u64))) {
        write!(text, ", {name} = {value}").unwrap();
    }
    text + " };\n"
}

/// Another release of clang may write other PTX that is just as good, so only the inputs are compared.
#[test]
fn the_client_is_current() {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("device");
    let mut sources: Vec<_> = fs::read_dir(&dir).unwrap().map(|it| it.unwrap().path()).collect();
    sources.retain(|path| path.extension().is_some_and(|it| it == "c" || it == "h"));
    sources.sort();
    let texts = sources.iter().map(|path| fs::read_to_string(path).unwrap());
    let inputs: String = texts.chain([layout_h(), FLAGS.into()]).collect();
    let stamp =
        format!("// Generated from client.c. Inputs: {}\n", blake3::hash(inputs.as_bytes()));

    let scratch = tempfile::tempdir().unwrap();
    fs::write(scratch.path().join("layout.h"), layout_h()).unwrap();
    let mut clang = Command::new(std::env::var_os("OFFRAMP_CLANG").unwrap_or("clang++-22".into()));
    clang.args(["-x", "c"]).args(FLAGS.split(' ')).arg("-I").arg(scratch.path());
    let output = clang.arg("client.c").current_dir(&dir).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    if std::env::var_os("UPDATE_EXPECT").is_some() {
        let ptx = String::from_utf8(output.stdout).unwrap();
        let lines = ptx.lines().map(|line| line.split("//").next().unwrap().trim());
        let lines = lines.filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]);
        fs::write(dir.join("client.ptx"), stamp + &String::from_iter(lines)).unwrap();
    } else {
        assert!(offramp_rpc::CLIENT.starts_with(&stamp), "run this test with UPDATE_EXPECT=1");
    }
}
