//! Facts about the machine.

use std::num::NonZeroUsize;

use offramp_os::limits::configuration;

use crate::arch;

/// The name that stands for this machine's own CPU.
pub const NATIVE: &str = "native";

/// The cores that this process may use, by its affinity and its control group.
pub fn cores() -> NonZeroUsize {
    std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}

/// Whether the device can have an address space of its own. ThreadSanitizer keeps those addresses
/// for itself, and valgrind cannot map pages twice.
pub fn can_place_memory() -> bool {
    let preloaded = std::env::var_os("LD_PRELOAD").unwrap_or_default();
    !offramp_os::thread_sanitizer::is_present()
        && !preloaded.to_string_lossy().contains("/vgpreload_core")
}

/// Describes the CPU that this process sees. Under valgrind or an emulator, that is not the one
/// that the compiler's process sees.
pub fn describe_cpu() -> String {
    let best = arch::levels().into_iter().take_while(|(_, runs)| *runs).last();
    format!("{} {:x?}", best.map_or(NATIVE, |(level, _)| level), arch::cpu_fingerprint())
}

/// What to compile for, when a process whose CPU has this `description` asks for `name`.
pub fn cpu_meant<'a>(name: &'a str, description: &'a str) -> &'a str {
    let is_another = name == NATIVE && description != describe_cpu();
    description.split_once(' ').filter(|_| is_another).map_or(name, |(level, _)| level)
}

/// Says why code for the CPU of this name cannot run here, if it cannot.
pub fn check_cpu(name: &str) -> Result<(), String> {
    check_level(name, &arch::levels())
}

fn check_level(name: &str, levels: &[(&str, bool)]) -> Result<(), String> {
    let runnable = levels.iter().take_while(|(_, runs)| *runs).map(|(level, _)| *level);
    let choices: Vec<_> = [NATIVE].into_iter().chain(runnable).collect();
    if choices.contains(&name) {
        return Ok(());
    }
    let known = levels.iter().any(|(level, _)| *level == name);
    let cause = if known { "this CPU cannot run that code; " } else { "" };
    Err(format!("{cause}it must be one of `{}`", choices.join("`, `")))
}

/// The size of the largest cache, in bytes.
pub fn cache_bytes() -> usize {
    let sizes = [libc::_SC_LEVEL3_CACHE_SIZE, libc::_SC_LEVEL2_CACHE_SIZE];
    sizes.into_iter().find_map(configuration).unwrap_or(1 << 20)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_level_needs_all_below_it() {
        let levels = [("v1", true), ("v2", false), ("v3", true)];
        assert_eq!(check_level("native", &levels), Ok(()));
        assert_eq!(check_level("v1", &levels), Ok(()));
        for level in ["v2", "v3"] {
            let reason = "this CPU cannot run that code; it must be one of `native`, `v1`";
            assert_eq!(check_level(level, &levels), Err(reason.into()));
        }
    }
}
