//! The `tierce` command under test.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use pico_args::Arguments;

use crate::process::{self, Launcher};

pub struct Options {
    binary: Option<PathBuf>,
    flags: Vec<String>,
}

impl Options {
    pub fn take(arguments: &mut Arguments) -> Result<Options> {
        Ok(Options { binary: arguments.opt_value_from_str("--tierce")?, flags: arguments.values_from_str("--flag")? })
    }

    /// Builds the release binary, unless one was named.
    pub fn launcher(&self) -> Result<Launcher> {
        let program = match self.binary.clone() {
            Some(binary) => binary,
            None => {
                let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
                cargo.args(["build", "--release", "--package", "tierce-cli"]);
                process::require(cargo.current_dir(crate::workspace()).env_remove("RUSTFLAGS"))?;
                crate::target_directory().join(format!("release/tierce{}", std::env::consts::EXE_SUFFIX))
            }
        };
        ensure!(program.is_file(), "there is no tierce binary at {}", program.display());
        Ok(Launcher { program: std::path::absolute(program)?, arguments: self.flags.clone() })
    }
}
