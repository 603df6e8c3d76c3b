use std::collections::HashSet;

use super::*;
use crate::Goal;

fn parse(line: &str) -> Options {
    Options::from_flags(line.split(' ')).unwrap()
}

fn error(line: &str) -> String {
    Options::from_flags(line.split(' ')).unwrap_err().to_string()
}

#[test]
fn no_name_is_listed_twice() {
    let mut seen = HashSet::new();
    for name in FLAGS.iter().flat_map(|flag| flag.names) {
        assert!(seen.insert(name), "{name}");
    }
}

#[test]
fn a_value_is_joined_separate_or_after_an_equals_sign() {
    for line in ["-Ia", "-I a", "-I=a", "--include-path a", "--include-path=a"] {
        assert_eq!(parse(line).common, ["-Ia"], "{line}");
    }
    assert_eq!(parse("-Ia,b -DL=1,2 -isystem c").common, ["-Ia", "-Ib", "-DL=1,2", "-isystemc"]);
}

#[test]
fn commas_separate_items_unless_escaped_or_inside_a_macros_value() {
    for (line, expected) in [
        ("-DA,B=5,C(x)=x -UA,B", &["-DA", "-DB=5", "-DC(x)=x", "-UA", "-UB"][..]),
        (r"-DA=x\,y,B -Ia\,b,c", &["-DA=x,y", "-DB", "-Ia,b", "-Ic"]),
        (
            r#"-DA="x\",y",F(a,b)={a,b},C=',',D"#,
            &[r#"-DA="x\",y""#, "-DF(a,b)={a,b}", "-DC=','", "-DD"],
        ),
        ("-DT=pair<int,int>,N=1,2", &["-DT=pair<int,int>", "-DN=1,2"]),
    ] {
        assert_eq!(parse(line).common, expected, "{line}");
    }
    assert_eq!(
        parse(r"-la\,b,c -Ld\,e").link_flags().collect::<Vec<_>>(),
        ["-la,b", "-lc", "-Ld,e"]
    );
    assert_eq!(Options::parse(Driver::Hipcc, vec!["-DA=x,y".into()]).unwrap().common, ["-DA=x,y"]);
}

#[test]
fn warnings_are_named_in_clangs_terms() {
    for (line, expected) in [
        ("-Werror all-warnings,reorder", &["-Werror", "-Werror=reorder"][..]),
        (
            "-diag-suppress 177,20012 -diag-error=940",
            &["-Wno-unused-variable", "-Werror=return-type"],
        ),
        (
            "-Xcudafe --diag_suppress=set_but_not_used,--other=177",
            &["-Wno-unused-but-set-variable"],
        ),
    ] {
        assert_eq!(parse(line).common, expected, "{line}");
    }
    assert!(error("-Werror a.cu").contains("a kind of warning"));
}

#[test]
fn clangs_flags_for_arithmetic_reach_the_device_only_for_hip() {
    assert_eq!(parse("-ffp-contract=off a.hip").math.contract, Some(false));
    assert_eq!(parse("-ffp-contract=off -forward-unknown-opts a.cu").math.contract, None);
}

#[test]
fn whole_names_win_over_joined_values() {
    let options = parse("-lineinfo -link -lm -lcudart,z -lcudart_static");
    assert_eq!(options.link_flags().collect::<Vec<_>>(), ["-lm", "-lz"]);
    assert_eq!(options.device, ["-gline-directives-only"]);
}

#[test]
fn host_flags_are_split_and_only_some_reach_the_device() {
    let options = Options::from_flags(["-Xcompiler", r#""-O1 -DA,-Wl\,-s,-ffast-math""#]).unwrap();
    assert_eq!(options.host, ["-O1", "-DA", "-Wl,-s", "-ffast-math"]);
    assert_eq!(options.device, ["-DA", "-Wl,-s"]);
    assert_eq!(parse("-Xcompiler -I,dir,-O2").device, ["-I", "dir"]);
    assert_eq!(parse("-O -Idir -O 2").host, ["-O1", "-O2"]);
    assert_eq!(parse(r#"-Xcompiler ,"-g","-DA=\"a\"",it's"#).host, ["-g", r#"-DA="a""#, "it's"]);
    assert!(!options.asks_for_warnings());
    assert!(parse("-Xcompiler=-Wall").asks_for_warnings());
}

#[test]
fn each_architecture_is_a_target_within_the_known_range() {
    for (line, expected) in [
        ("a.cu", &[70][..]),
        ("-arch=native", &[75]),
        ("-arch sm_35", &[70]),
        ("-arch=sm_90a", &[90]),
        ("-arch=native -arch=sm_120", &[90]),
        ("-arch=all-major", &[70, 80, 90]),
        (
            "-gencode arch=compute_86,code=sm_86 -gencode=arch=compute_80,code=[sm_80,compute_80]",
            &[80, 86],
        ),
        ("-gencode arch=compute_52,code=sm_52 -gencode arch=compute_61,code=sm_61", &[70]),
    ] {
        assert_eq!(parse(line).with_native(|| vec![75]).targets(), expected, "{line}");
    }
}

#[test]
fn stopping_early_wins_over_shared() {
    assert_eq!(parse("-c -shared").goal(), Goal::Objects);
    assert_eq!(parse("-shared -dlink").goal(), Goal::DeviceLink);
    assert_eq!(parse("-M -dc").goal(), Goal::Rules);
    assert_eq!(parse("-MD -dc").goal(), Goal::Objects);
    assert_eq!(parse("-shared").goal(), Goal::SharedLibrary);
}

#[test]
fn unknown_flags_are_forwarded_on_request_and_for_hip() {
    for cause in
        ["-forward-unknown-to-host-compiler", "--offload-arch=gfx90a", "a.hip", "-xhip a.cpp"]
    {
        let options = parse(&format!("-fPIC -iquote dir -Wl,-s -z now {cause}"));
        assert_eq!(options.host, ["-fPIC", "-iquote", "dir", "-z", "now"], "{cause}");
        assert_eq!(options.device, ["-iquote", "dir"]);
        assert_eq!(options.link_flags().collect::<Vec<_>>(), ["-Wl,-s"]);
    }
}

#[test]
fn werror_takes_a_value_from_nvcc_and_none_from_hipcc() {
    assert_eq!(parse("-Werror all-warnings a.cu").inputs().count(), 1);
    let arguments = vec!["-Werror".into(), "a.cpp".into()];
    let options = Options::parse(Driver::Hipcc, arguments).unwrap();
    assert_eq!(options.inputs().count(), 1);
    assert_eq!(options.device, ["-Werror"]);
}

#[test]
fn errors_name_the_flag() {
    assert_eq!(error("--frobnicate"), "unknown flag `--frobnicate`");
    assert_eq!(error("-ofile"), "unknown flag `-ofile`");
    assert_eq!(error("-ltoir"), "the flag `-ltoir` is not supported");
    assert_eq!(error("a.cu -o"), "`-o` needs a value");
    assert_eq!(error("-c=1"), "`-c` takes no value: `-c=1`");
    assert_eq!(error("--fmad=maybe"), "`--fmad` takes true or false, not `maybe`");
    assert_eq!(error("-arch=gfx90a"), "`-arch` takes an architecture such as sm_70, not `gfx90a`");
    assert!(error("-fPIC").ends_with("`-Xcompiler -fPIC`"));
}
