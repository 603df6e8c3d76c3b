//! Each `tests/ir/NAME.ll` goes through the edit that its first line names, and must give
//! `NAME.expected`, which LLVM must accept.

use std::path::Path;
use std::process::Command;

use offramp_ptx::{Binding, Symbol};

use super::*;

fn edit(module: &mut Module, name: &str, variables: &[String]) {
    let symbols = [("mine", Binding::Defined), ("theirs", Binding::Wanted)];
    let symbols = symbols.map(|(name, binding)| Symbol { name, binding });
    match name {
        "none" => {}
        "alignment" => alignment::keep_accesses_whole(module),
        "arguments" => arguments::pass_objects_by_address(module),
        "constants" => constants::move_to_global_memory(module),
        "tables" => move_tables_to_global_memory(module),
        "conversions" => conversions::use_cvt(module),
        "cycles" => cycles::break_cycles(module),
        "debug" => debug::declare_variables(module),
        "export" => symbols::export(module, variables),
        "spare" => drop_spare_variables(module, &Module::default(), variables),
        "shared" => shared::build_constants_on_the_stack(module),
        "varargs" => program::varargs::pass_structures_whole(module),
        "labels" => program::labels::number_labels(module),
        "stack" => program::stack::move_to_heap(module),
        "thread_locals" => program::thread_locals::copy_for_each_thread(module),
        "landings" => program::jumps::add_landings(module),
        "lowered_landings" => program::jumps::lower_landings(module),
        "sycl" => undo_sycl(module),
        "references" => references::make_variables(module),
        "marked" => shared::define_marked(module),
        "indices" => copy_indices(module),
        "wide" => wide_conversions::define(module),
        "host" => complete(module, b"\"image\"\n", None),
        "relocatable" => complete(module, b"image", Some(&symbols)),
        "register" => {
            let device = variables.iter().map(|it| format!("@{it} = addrspace(4) global i32 0\n"));
            register_extern_definitions(module, &Module::parse(&String::from_iter(device)));
            assert_eq!(Registered::find(module).variables, variables);
        }
        _ => panic!("no edit is called `{name}`"),
    }
}

#[test]
fn edits() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ir");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let inputs = Vec::from_iter(paths.filter(|path| path.extension().unwrap() == "ll"));
    assert!(!inputs.is_empty());
    for input in inputs {
        let text = std::fs::read_to_string(&input).unwrap();
        let request = text.lines().next().unwrap().strip_prefix("; edit: ").unwrap();
        let words = Vec::from_iter(request.split(' ').map(String::from));
        let mut module = Module::parse(&text);
        edit(&mut module, &words[0], &words[1..]);
        let expected = input.with_extension("expected");
        expect_test::expect_file![&expected].assert_eq(&module.to_string());

        let mut clang = Command::new(crate::Clang::find().unwrap().path());
        clang.args(["--target=nvptx64", "-nogpulib", "-w", "-S", "-emit-llvm", "-o-", "-xir"]);
        let output = clang.arg("-fverify-intermediate-code").arg(&expected).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}
