//! offramp's own command line. nvcc's flags are the toolchain's business.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use clap::{Args, CommandFactory, Parser, Subcommand};
use offramp_toolchain::{Driver, flag_help, flag_takes_next};

use crate::bundle::Bundle;
use crate::folders::CacheCommand;
use crate::profiling::Profiling;
use crate::settings::Settings;
use crate::toolkit::COMPILERS;

/// Build and run CUDA programs, with or without a GPU
#[derive(Parser)]
#[command(name = "offramp", version, propagate_version = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Build a program, if it has changed, and run it
    #[command(
        override_usage = "offramp run [OPTIONS] [nvcc flags] FILE... [-- ARGS]",
        after_help = flag_help()
    )]
    Run(Run),
    /// Compile and link, as nvcc and hipcc do
    #[command(
        override_usage = "offramp cc [nvcc flags] FILE...",
        after_help = flag_help(),
        disable_version_flag = true
    )]
    Cc {
        /// The compiler whose name this command was started by.
        #[arg(skip)]
        alias: Option<Driver>,
        #[arg(hide = true)]
        arguments: Vec<OsString>,
    },
    /// Run a command, such as make, with offramp as its nvcc, hipcc and CUDA toolkit
    #[command(override_usage = "offramp exec [OPTIONS] -- COMMAND...")]
    Exec {
        #[command(flatten)]
        settings: Settings,
        #[command(flatten)]
        profiling: Profiling,
        /// The command and its arguments
        #[arg(required = true, trailing_var_arg = true)]
        command: Vec<OsString>,
    },
    /// Copy built programs to a folder that runs on a machine without offramp
    Bundle(Bundle),
    /// List the devices found, and why the others were not
    Devices {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Find or empty the cache; list or remove data folders
    #[command(subcommand)]
    Cache(CacheCommand),
    /// Compile kernels for the running program that started this process
    #[command(hide = true)]
    ServeCompiler,
    /// Write the manual pages and shell completions of a package
    #[command(hide = true)]
    WriteManuals {
        /// The package's `share` folder
        share: PathBuf,
    },
    /// Write what the wheel ships beside the command, and list the libraries that were copied
    #[command(hide = true)]
    WriteShipped {
        /// The wheel's `lib/offramp` folder
        folder: PathBuf,
    },
    /// Print the path of the device math library, as LLVM's bitcode
    #[command(hide = true)]
    Libdevice,
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub settings: Settings,
    #[command(flatten)]
    pub profiling: Profiling,
    #[arg(hide = true)]
    arguments: Vec<OsString>,
}

impl Run {
    /// The arguments for the build, and those for the program.
    pub fn arguments(&self) -> (&[OsString], &[OsString]) {
        match self.arguments.iter().position(|argument| argument == "--") {
            Some(end) => (&self.arguments[..end], &self.arguments[end + 1..]),
            None => (&self.arguments, &[]),
        }
    }
}

/// Reads the command line, or exits with help or an error.
pub fn parse() -> Command {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    let mut alias = None;
    let own_name = arguments.first().and_then(|path| Path::new(path).file_name());
    if let Some((_, driver)) = COMPILERS.iter().find(|(name, _)| own_name == Some(name.as_ref())) {
        arguments[0] = "offramp".into();
        arguments.insert(1, "cc".into());
        alias = Some(*driver);
    }
    if let Some(name) = arguments.get(1).filter(|name| *name == "run" || *name == "cc") {
        let mut cli = Cli::command();
        cli.build();
        if let Some(command) = cli.find_subcommand(name) {
            let rest = arguments.split_off(2);
            arguments.extend(own_options_first(command, rest));
        }
    }
    match Cli::parse_from(arguments).command {
        Command::Cc { arguments, .. } => Command::Cc { alias, arguments },
        command => command,
    }
}

/// clap cannot read nvcc's flags. This moves the command's own options to the front, and puts all
/// else behind a `--`, where clap passes it on untouched.
fn own_options_first(command: &clap::Command, arguments: Vec<OsString>) -> Vec<OsString> {
    let (mut own, mut other) = (Vec::new(), vec!["--".into()]);
    let mut arguments = arguments.into_iter();
    while let Some(argument) = arguments.next() {
        let (list, following) = match command.get_arguments().find(|own| spells(&argument, own)) {
            Some(option) => {
                let has_value = argument.as_encoded_bytes().contains(&b'=');
                (&mut own, usize::from(option.get_action().takes_values() && !has_value))
            }
            None if argument == "--" => (&mut other, usize::MAX),
            None => (&mut other, usize::from(flag_takes_next(&argument))),
        };
        list.push(argument);
        list.extend(arguments.by_ref().take(following));
    }
    [own, other].concat()
}

fn spells(argument: &OsStr, option: &clap::Arg) -> bool {
    let name = argument.to_str().and_then(|text| text.split('=').next()).unwrap_or_default();
    option.get_long().is_some_and(|long| name == format!("--{long}"))
        || option.get_short().is_some_and(|short| name == format!("-{short}"))
}
