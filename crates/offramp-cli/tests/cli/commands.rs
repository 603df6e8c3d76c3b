//! The commands that build nothing.

use crate::sandbox::{Expect, Sandbox};

#[test]
fn help_and_version() {
    let sandbox = Sandbox::new();
    let version = format!("offramp {}\n", env!("CARGO_PKG_VERSION"));
    assert_eq!(sandbox.offramp("--version").succeeds(), version);
    let of_cc = sandbox.offramp("cc --version").succeeds();
    assert!(of_cc.starts_with(version.trim()) && of_cc.contains("release 12.0"), "{of_cc}");
    let of_host = sandbox.offramp("cc -Xcompiler --version").succeeds();
    assert!(of_host.contains("clang version"), "{of_host}");
    let help = sandbox.offramp("--help").succeeds();
    assert!(help.contains("devices") && !help.contains("serve-compiler"), "{help}");
    for line in ["cc --help", "run a.cu -h", "help run"] {
        assert!(sandbox.offramp(line).succeeds().contains("-Xcompiler"), "{line}");
    }
}

#[test]
fn the_manual_names_every_flag() {
    let manual = include_str!("../../../../docs/command-line.md");
    let help = Sandbox::new().offramp("run --help").succeeds();
    let (help, _) = help.split_once("Accepted, and without effect").unwrap();
    let flags = help.lines().filter(|line| line.trim_start().starts_with('-'));
    let flags: Vec<_> =
        flags.filter_map(|line| line.split([' ', ',']).find(|word| !word.is_empty())).collect();
    assert!(flags.len() > 20);
    for flag in flags {
        assert!(manual.contains(&format!("`{flag}")), "{flag}");
    }
}

#[test]
fn devices_lists_the_cpu_and_accounts_for_the_others() {
    let sandbox = Sandbox::new();
    let text = sandbox.offramp("devices").succeeds();
    for kind in ["cpu", "nvidia", "amd"] {
        assert!(text.lines().any(|line| line.starts_with(kind)), "{text}");
    }
    let json = sandbox.offramp("devices --json").succeeds();
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    let devices = json["devices"].as_array().unwrap();
    let cpu = devices.iter().find(|device| device["device"] == "cpu").unwrap();
    assert_eq!(cpu["compute_capability"], "8.0");
    assert!(cpu["memory_bytes"].as_u64().unwrap() > 0);
}

#[test]
fn the_cache_follows_xdg_then_home() {
    let sandbox = Sandbox::with_own_cache();
    let line = |name| format!("{}\n", sandbox.path(name).display());
    let mut command = sandbox.offramp("cache dir");
    assert_eq!(command.succeeds(), line("cache/offramp"));
    command.env("XDG_CACHE_HOME", "relative").env("HOME", sandbox.path("home"));
    assert_eq!(command.succeeds(), line("home/.cache/offramp"));
    command.env("HOME", "relative").fails_with(&["HOME"]);
    assert_eq!(sandbox.offramp("cache clear").succeeds(), "");
}
