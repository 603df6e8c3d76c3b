//! Each `tests/dialect/NAME.cui` is respelt until clang has no more to say, and must give
//! `NAME.expected`, which ends with the errors that are left.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::*;

fn check(text: &[u8]) -> Vec<Message> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    let mut clang = Command::new(crate::Clang::find().unwrap().path());
    clang.args(["-fsyntax-only", "--cuda-device-only", "-nocudalib", "-Wnvcc-compat"]);
    clang.args(["-Xclang=-target-sdk-version=12.0", "-ferror-limit=0", "-nocudainc", "-xcuda"]);
    let output = clang.arg("-Xclang=-fno-diagnostics-use-presumed-location").arg(file.path());
    let said = String::from_utf8(output.output().unwrap().stderr).unwrap();
    parse_messages(&said, file.path().to_str().unwrap(), text)
}

/// The files keep each qualifier, where the preprocessor leaves an attribute.
fn qualifiers() -> [(String, String); 4] {
    ["host", "device", "global", "shared"]
        .map(|name| (format!("__{name}__"), format!("__attribute__(({name}))")))
}

#[test]
fn files() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/dialect");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let inputs = Vec::from_iter(paths.filter(|path| path.extension().unwrap() == "cui"));
    assert!(!inputs.is_empty());
    for input in inputs {
        let source = fs::read_to_string(&input).unwrap();
        let text =
            qualifiers().iter().fold(source.clone(), |it, (short, long)| it.replace(short, long));
        let mut text = respell(text.as_bytes()).unwrap_or(text.into());
        let mut messages = check(&text);
        while let Some(respelt) = answer(&text, &messages, true) {
            messages = check(&respelt);
            text = respelt;
        }
        let text = String::from_utf8(text).unwrap();
        let mut text = qualifiers().iter().fold(text, |it, (short, long)| it.replace(long, short));
        assert_eq!(text.lines().count(), source.lines().count());
        text.extend(messages.iter().filter(|it| it.is_error).map(|it| format!("// {}\n", it.text)));
        expect_test::expect_file![input.with_extension("expected")].assert_eq(&text);
    }
}

#[test]
fn text_that_stops_anywhere_is_no_trouble() {
    let text = br#"k<< <{1}, 2>> >(R"(a)"); #pragma unroll
        template <class T> __attribute__((shared)) A<T> a[2], b; asm("%laneid" : "=r"(x));"#;
    for end in 0..text.len() {
        respell(&text[..end]);
        for (at, (part, _)) in
            (0..end).flat_map(|at| MENDS.iter().chain(DEVICE_MENDS).map(move |it| (at, it)))
        {
            let notes = vec![(end - 1 - at, "called by target attributes".into())];
            answer(
                &text[..end],
                &[Message { is_error: true, at, text: (*part).into(), notes }],
                true,
            );
        }
    }
}

#[test]
fn messages_name_the_source() {
    let text = b"# 1 \"a.cu\"\nint a;\n# 7 \"d\\303\\251/\\\"b.h\" 1 3\n\nint b;\n";
    let said = "\x1b[1m/x:5:5: error: no\n/x:2:1: note: /x\nint b;\n";
    let expected = "\x1b[1md\u{e9}/\"b.h:8:5: error: no\na.cu:1:1: note: /x\nint b;\n";
    assert_eq!(with_source_lines(said, "/x", text), expected);
}
