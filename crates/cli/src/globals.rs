//! What the command gives to every script.

use std::io::{ErrorKind, Write};
use std::time::Instant;

use tierce::{Context, Function, Object, Rest, Result, Value};

pub fn define(js: &mut Context) -> Result<()> {
    js.define("print", print)?;

    let (console, log) = (Object::new(js), Function::new(js, "log", print));
    console.set(js, "log", log)?;
    js.globals().define_hidden(js, "console", console)?;

    let start = Instant::now();
    let (performance, now) = (Object::new(js), Function::new(js, "now", move || start.elapsed().as_secs_f64() * 1e3));
    performance.set(js, "now", now)?;
    js.globals().define_hidden(js, "performance", performance)
}

fn print(js: &mut Context, Rest(values): Rest<Value>) -> Result<()> {
    let mut line = values.iter().map(|value| value.to_text(js)).collect::<Result<Vec<_>>>()?.join(" ");
    line.push('\n');
    match std::io::stdout().write_all(line.as_bytes()) {
        // The reader has all that it wants, as `head` does.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => std::process::exit(0),
        result => Ok(result?),
    }
}
