//! Scripts and modules from the file system.

use std::path::Path;

use tierce::{Attributes, Context, Error, ModuleLoader, ModuleSource, Result};

/// Bytes that are not UTF-8 become U+FFFD. A byte order mark is dropped, since a shebang must come first.
pub fn read(file: &Path) -> std::io::Result<String> {
    let text = String::from_utf8(std::fs::read(file)?);
    let mut text = text.unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
    if text.starts_with('\u{FEFF}') {
        text.remove(0);
    }
    Ok(text)
}

fn not_found(file: &Path, error: std::io::Error) -> Error {
    Error::new(format_args!("Cannot load module '{}': {error}", file.display()))
}

/// The one name of a module, however it was reached.
pub fn module_name(file: &Path) -> Result<String> {
    Ok(file.canonicalize().map_err(|error| not_found(file, error))?.to_string_lossy().into_owned())
}

pub struct FileLoader;

impl ModuleLoader for FileLoader {
    fn resolve(&self, specifier: &str, referrer: &str) -> Result<String> {
        module_name(&Path::new(referrer).with_file_name("").join(specifier))
    }

    fn load(&self, _: &mut Context, name: &str, attributes: &Attributes) -> Result<ModuleSource> {
        if let Some((key, value)) =
            attributes.iter().find(|(key, value)| (key.as_str(), value.as_str()) != ("type", "json"))
        {
            return Err(Error::named(
                if key == "type" { "TypeError" } else { "SyntaxError" },
                format_args!("Import attribute {key}: \"{value}\" is not supported"),
            ));
        }
        let text = read(Path::new(name)).map_err(|error| not_found(Path::new(name), error))?;
        Ok(if attributes.is_empty() { ModuleSource::Text(text) } else { ModuleSource::Json(text) })
    }
}
