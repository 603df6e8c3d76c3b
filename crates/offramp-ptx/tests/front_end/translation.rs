//! PTX in, and IR or an error out. A new case is a new file in `translate/`.

use offramp_ptx::Program;

use crate::{FORMS, kernel_with, link, samples};

fn translate_all(name: &str, text: &str) -> String {
    let program = Program::link([(name, text)]).unwrap();
    let show = |kernel| match program.translate(kernel) {
        Ok(module) => module.to_string(),
        Err(error) => format!("{error}\n"),
    };
    (0..program.kernels().len()).map(show).collect::<Vec<_>>().join("\n")
}

#[test]
fn samples_translate_as_expected() {
    for (path, text) in samples() {
        let actual = translate_all(path.file_name().unwrap().to_str().unwrap(), &text);
        expect_test::expect_file![path.with_extension("expected")].assert_eq(&actual);
    }
}

#[test]
fn the_encoding_of_a_file_changes_nothing() {
    for (_, text) in samples() {
        let plain = translate_all("a.ptx", &text);
        for variant in [
            format!("\u{feff}{text}"),
            text.replace('\n', "\r\n"),
            text.replacen("// ", "// \u{e9}\u{fffd}\u{1}\0 ", 1),
            format!("{text}\0\0"),
            format!("{} // no newline", text.trim_end()),
        ] {
            assert_eq!(translate_all("a.ptx", &variant), plain);
        }
    }
}

#[test]
fn every_form_translates_with_and_without_a_guard() {
    for form in FORMS.lines() {
        let program = link(&[&kernel_with(&format!("{form} @!p3 {form}"))]).unwrap();
        program.translate(0).unwrap();
    }
}
