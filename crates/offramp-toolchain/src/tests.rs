use super::*;

fn compile(text: &str, flags: &[&str]) -> Result<String, Error> {
    compile_to_ptx(Source::Text { name: r#"odd "name"\.cu"#, text }, &Options::from_flags(flags)?)
}

#[test]
fn text_compiles_with_the_runtime_header_and_flags() {
    let text = "\u{feff}extern \"C\" __global__ void NAME(int* out) { *out = threadIdx.x; }";
    let ptx = compile(text, &["-DNAME=fill"]).unwrap();
    assert!(ptx.contains(".entry fill(") && ptx.contains("%tid.x"), "{ptx}");
}

#[test]
fn errors_carry_the_name_and_line() {
    let error = compile("\nint a = missing;", &[]).unwrap_err().to_string();
    assert!(error.starts_with(r#"could not compile odd "name"\.cu:"#), "{error}");
    assert!(error.contains(r#"odd "name"\.cu:2:9: error: use of undeclared"#), "{error}");

    let error = compile("", &["stray"]).unwrap_err();
    assert_eq!(error.to_string(), "`stray` is not a flag");

    let error = compile_to_ptx(Source::File(Path::new("missing.cu")), &Options::default());
    assert!(error.unwrap_err().to_string().starts_with("cannot read missing.cu"));
}

#[test]
fn managed_variables_are_marked_and_no_others() {
    let ptx = compile("__managed__ int a[2] = {1}, b; __device__ int ab;", &[]).unwrap();
    let marked = ptx.lines().filter(|line| line.contains(".global .attribute(.managed) "));
    let names: Vec<_> = marked.filter_map(|line| line.split(' ').nth(6)).collect();
    assert_eq!(names, ["a[8]", "b;"], "{ptx}");
}
