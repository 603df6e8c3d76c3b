//! `device/client.ptx` is what the sources beside it compile to.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use offramp_rpc::layout::{
    Builtin, C_STRUCTURES, FIRE_AND_FORGET_STREAM, HEAP_CLEARED_BYTES, LANES, OrderSort, Request,
    SLOT_BYTES, STOPPED, TAIL_STREAM,
};
use strum::IntoEnumIterator;

const FLAGS: &str = "--target=nvptx64-nvidia-cuda -march=sm_70 --cuda-feature=+ptx63 -nogpulib \
    -nostdlibinc -ffreestanding -fno-strict-aliasing -fno-verbose-asm -O2 -Wall -Werror -S -o -";

fn layout_h() -> String {
    let mut text = format!("{C_STRUCTURES}enum {{ LANES = {LANES}, SLOT_BYTES = {SLOT_BYTES}");
    write!(text, ", HEAP_CLEARED_BYTES = {HEAP_CLEARED_BYTES}, STOPPED = {STOPPED}").unwrap();
    let builtins = Builtin::iter().map(|builtin| (<&str>::from(builtin), builtin as u64));
    write!(
        text,
        ", TAIL_STREAM = {TAIL_STREAM}, FIRE_AND_FORGET_STREAM = {FIRE_AND_FORGET_STREAM}"
    )
    .unwrap();
    let builtins = builtins.chain(OrderSort::iter().map(|it| (it.into(), it as u64)));
    for (name, value) in builtins.chain(Request::iter().map(|it| (it.into(), it as u64))) {
        write!(text, ", {name} = {value}").unwrap();
    }
    text + " };\n"
}

/// Another release of clang may write other PTX that is just as good, so the stamp is compared, which
/// is a hash of the inputs and of the PTX that they gave.
#[test]
fn the_client_is_current() {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("device");
    let mut sources: Vec<_> = fs::read_dir(&dir).unwrap().map(|it| it.unwrap().path()).collect();
    sources.retain(|path| path.extension().is_some_and(|it| it == "c" || it == "h"));
    sources.sort();
    let texts = sources.iter().map(|path| fs::read_to_string(path).unwrap());
    let inputs: String = texts.chain([layout_h(), FLAGS.into()]).collect();
    let stamp = |body: &str| {
        let hash = blake3::hash([&inputs, body].concat().as_bytes());
        format!("// Generated from client.c. Inputs and output: {hash}")
    };

    let scratch = tempfile::tempdir().unwrap();
    fs::write(scratch.path().join("layout.h"), layout_h()).unwrap();
    let mut clang = Command::new(std::env::var_os("OFFRAMP_CLANG").unwrap_or("clang++-22".into()));
    clang.args(["-x", "c"]).args(FLAGS.split(' ')).arg("-I").arg(scratch.path());
    let output = clang.arg("client.c").current_dir(&dir).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    if std::env::var_os("UPDATE_EXPECT").is_some() {
        let ptx = String::from_utf8(output.stdout).unwrap();
        let lines = ptx.lines().map(|line| line.split("//").next().unwrap().trim());
        let body = String::from_iter(lines.filter(|it| !it.is_empty()).flat_map(|it| [it, "\n"]));
        fs::write(dir.join("client.ptx"), format!("{}\n{body}", stamp(&body))).unwrap();
    } else {
        let (first, body) = offramp_rpc::CLIENT.split_once('\n').unwrap();
        assert!(first == stamp(body), "run this test with UPDATE_EXPECT=1");
    }
}

#[test]
fn a_poll_is_one_read_over_the_bus() {
    let definitions = offramp_rpc::CLIENT.rsplit_once(" __offramp_solo_await(").unwrap().1;
    let body = definitions.split_once("\n}").unwrap().0;
    let (_, turn) = body.split_once("bra").unwrap();
    let reads = Vec::from_iter(turn.lines().filter(|line| line.starts_with("ld.")));
    assert!(matches!(reads[..], [only] if only.starts_with("ld.acquire.sys")), "{body}");
}
