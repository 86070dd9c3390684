//! Fetches peers and programs into `target/bench`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::require;

const NPM_INSTALL: [&str; 5] = ["install", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix"];

fn directory(name: &str) -> PathBuf {
    crate::target_directory().join("bench").join(name)
}

/// Writes a generated file and returns its path.
pub fn write(name: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
    let path = directory(name);
    fs::create_dir_all(path.parent().context("no directory")?)?;
    fs::write(&path, contents).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}

/// The directory of an npm package.
pub fn npm(package: &str, version: &str) -> Result<PathBuf> {
    let prefix = directory("npm").join(format!("{package}-{version}"));
    let installed = prefix.join("node_modules").join(package);
    if !installed.join("package.json").exists() {
        fs::create_dir_all(&prefix)?;
        require(Command::new("npm").args(NPM_INSTALL).arg(&prefix).arg(format!("{package}@{version}")))?;
    }
    Ok(installed)
}

/// Copies the files of `source` to a directory called `name`, and installs the packages that they depend on there.
pub fn npm_project(source: &Path, name: &str) -> Result<PathBuf> {
    let (project, manifest) = (directory(name), fs::read(source.join("package.json"))?);
    fs::create_dir_all(&project)?;
    for entry in fs::read_dir(source)? {
        let entry = entry?;
        fs::copy(entry.path(), project.join(entry.file_name()))?;
    }
    let installed = project.join("node_modules/.installed");
    if fs::read(&installed).ok().as_ref() != Some(&manifest) {
        require(Command::new("npm").args(NPM_INSTALL).arg(&project))?;
        fs::write(installed, manifest)?;
    }
    Ok(project)
}

/// A program of a conda-forge package.
pub fn conda(package: &str, program: &str) -> Result<PathBuf> {
    let prefix = directory("conda").join(program);
    let installed = prefix.join("bin").join(program);
    if !installed.exists() {
        require(
            Command::new("micromamba").args(["create", "-qy", "-c", "conda-forge", "-p"]).arg(&prefix).arg(package),
        )?;
    }
    Ok(installed)
}

/// A program that is already installed, since its Debian package brings libraries that need root to install.
pub fn on_path(program: &str, debian_package: &str) -> Result<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .map(|directory| directory.join(program))
        .find(|path| path.is_file())
        .with_context(|| format!("{program} is not on the PATH; Debian has it in {debian_package}"))
}
