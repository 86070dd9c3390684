//! Modules from a loader and from Rust.

use tierce::{Attributes, Context, Error, Module, ModuleLoader, ModuleSource, Object, Runtime};

struct Bundled;

impl ModuleLoader for Bundled {
    fn load(&self, _: &mut Context, name: &str, _: &Attributes) -> tierce::Result<ModuleSource> {
        match name {
            "plugin/words.js" => Ok(ModuleSource::Text("export const hello = 'Hello';".into())),
            _ => Err(Error::new(format_args!("there is no module {name}"))),
        }
    }
}

fn main() -> tierce::Result<()> {
    let source = "import { hello } from './words.js'; import { user } from 'host'; export const greet = () => `${hello}, ${user}`;";
    let plugin = Module::compile("plugin/main.js", source)?;

    let mut js = Runtime::new();
    let host = Object::new(&mut js);
    host.set(&mut js, "user", "world")?;
    js.define_module("host", ModuleSource::Exports(host))?;
    js.set_module_loader(Bundled);
    println!("{}", js.run_module(&plugin)?.call_method::<String>(&mut js, "greet", ())?);
    Ok(())
}
