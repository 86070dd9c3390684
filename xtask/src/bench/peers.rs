//! The engines that tierce is compared with. Each runs a classic script that has `print`.

use anyhow::{Result, bail};

use super::{Engine, install};
use crate::process::Launcher;

/// Node would otherwise wrap the file in a function, and programs that see `process` take other paths.
const NODE_AS_SHELL: &str = r#"const file = process.argv[2];
const source = require("fs").readFileSync(file, "utf8");
globalThis.print = console.log;
delete globalThis.process;
require("vm").runInThisContext(source, { filename: file });
"#;

type Peer = (&'static str, fn() -> Result<Launcher>);

const PEERS: [Peer; 6] = [
    ("v8", || node(None)),
    ("v8-maglev", || node(Some("--max-opt=2"))),
    ("v8-baseline", || node(Some("--max-opt=1"))),
    ("v8-jitless", || node(Some("--jitless"))),
    ("jsc", || Ok(Launcher { program: install::on_path("jsc", "libjavascriptcoregtk-4.0-bin")?, arguments: vec![] })),
    ("quickjs", || Ok(Launcher { program: install::conda("quickjs", "qjs")?, arguments: vec!["--script".to_owned()] })),
];

/// The peers in a comma-separated list, less those that cannot be had.
pub fn find(names: &str) -> Result<Vec<Engine>> {
    let mut engines = Vec::new();
    for name in names.split(',').filter(|&name| name != "none") {
        let Some(&(name, locate)) = PEERS.iter().find(|peer| peer.0 == name) else {
            bail!("unknown peer {name}; the peers are {}", PEERS.map(|peer| peer.0).join(", "));
        };
        match locate() {
            Ok(launcher) => engines.push(Engine { name, launcher }),
            Err(error) => eprintln!("skipping {name}: {error:#}"),
        }
    }
    Ok(engines)
}

fn node(flag: Option<&str>) -> Result<Launcher> {
    let shell = install::write("node-as-shell.cjs", NODE_AS_SHELL)?.display().to_string();
    let arguments = flag.map(str::to_owned).into_iter().chain([shell]).collect();
    Ok(Launcher { program: install::conda("nodejs=26", "node")?, arguments })
}
