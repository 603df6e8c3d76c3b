//! The manual pages and shell completions of a package, made from the command line's definition.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::args::Cli;

/// Where each shell looks, under `share`.
const COMPLETIONS: [(Shell, &str, &str); 3] = [
    (Shell::Bash, "bash-completion/completions", "offramp"),
    (Shell::Fish, "fish/vendor_completions.d", "offramp.fish"),
    (Shell::Zsh, "zsh/vendor-completions", "_offramp"),
];

pub fn write(share: &Path) -> io::Result<()> {
    let all = Cli::command();
    // Completions would offer the hidden commands too.
    let mut command = clap::Command::new("offramp")
        .about(all.get_about().cloned().unwrap_or_default())
        .version(env!("CARGO_PKG_VERSION"))
        .after_help("The full manual is in /usr/share/doc/offramp.")
        .subcommand_required(true)
        .subcommands(all.get_subcommands().filter(|it| !it.is_hide_set()).cloned());
    let folder = |name| {
        let path = share.join(name);
        fs::create_dir_all(&path).map(|()| path)
    };
    clap_mangen::generate_to(command.clone(), folder("man/man1")?)?;
    for (shell, place, name) in COMPLETIONS {
        let mut file = File::create(folder(place)?.join(name))?;
        clap_complete::generate(shell, &mut command, "offramp", &mut file);
    }
    Ok(())
}
