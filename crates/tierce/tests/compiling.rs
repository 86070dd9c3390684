//! Compiling: saved scripts, limits, and work on other threads.

use std::time::Duration;

use tierce::{ErrorKind, ModuleSource, Runtime, Script};

const COUNTER: &str = "
    const make = (start) => { let count = start; return { next: () => ++count, async *unused() {} } };
    class Twice { #counter = make(40); get value() { this.#counter.next(); return this.#counter.next() } }
    (function () { return new Twice().value + eval('make(-1).next()') })()";

#[test]
fn a_saved_script_runs_as_the_original() {
    let loaded = Script::from_bytes(&Script::compile("counter.js", COUNTER).unwrap().to_bytes()).unwrap();
    assert_eq!(loaded.name(), "counter.js");
    assert_eq!(Runtime::new().run::<f64>(&loaded).unwrap(), 42.0);
}

#[test]
fn damaged_bytes_are_refused() {
    let bytes = Script::compile("counter.js", COUNTER).unwrap().to_bytes();
    for index in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[index] ^= 1 << (index % 8);
        assert!(Script::from_bytes(&damaged).is_err() && Script::from_bytes(&bytes[..index]).is_err());
    }
}

#[test]
fn limits_stop_a_compile() {
    let source = "x = [a, b, c];\n".repeat(2_000_000);
    let mut js = Runtime::builder().time_limit(Duration::from_millis(2)).build();
    assert_eq!(js.compile("long.js", &source).unwrap_err().kind(), ErrorKind::TimeLimit);
    let mut js = Runtime::builder().memory_limit(4 << 20).build();
    assert_eq!(js.compile("long.js", &source).unwrap_err().kind(), ErrorKind::MemoryLimit);
    assert_eq!(js.eval::<f64>("1 + 1").unwrap(), 2.0);
}

#[test]
fn code_that_is_kept_counts_towards_the_memory_limit() {
    let mut js = Runtime::builder().memory_limit(16 << 20).build();
    js.eval::<()>("var text = ' '.repeat(1 << 20); for (let i = 0; i < 64; i++) Function(text)").unwrap();
    let kept = js.eval::<()>("var all = []; for (let i = 0; i < 64; i++) all.push(Function(text))");
    assert_eq!(kept.unwrap_err().kind(), ErrorKind::MemoryLimit);
}

#[test]
fn eval_can_be_forbidden() {
    let mut js = Runtime::builder().allow_eval(false).build();
    for attempt in ["eval('1')", "(0, eval)('1')", "Function('1')", "(async function* () {}).constructor('1')"] {
        assert!(
            js.eval::<bool>(&format!("try {{ {attempt}; false }} catch (e) {{ e instanceof EvalError }}")).unwrap()
        );
    }
}

#[test]
fn a_snippet_can_await_and_its_declarations_stay() {
    let mut js = Runtime::new();
    assert_eq!(js.eval_blocking::<f64>("const a = await 20; function twice() { return 2 * a } a + 1").unwrap(), 21.0);
    assert_eq!(js.eval::<f64>("twice()").unwrap(), 40.0);
}

#[test]
fn workers_change_neither_results_nor_errors() {
    let operands = "total++,".repeat(12_000);
    let bundle = format!(
        "var total = 0; {} total",
        format!("(function () {{ !function () {{ {operands} 0 }}() }})();").repeat(8)
    );
    let padded = |text: &str| ModuleSource::Text(format!("{text} //{}", " ".repeat(1 << 13)));
    for threads in [0, 2] {
        let mut js = Runtime::builder().compile_threads(threads).build();
        assert_eq!(js.eval::<f64>(&bundle).unwrap(), 96_000.0);

        struct Loader<F>(F);
        impl<F: Fn(&str) -> ModuleSource + Send + 'static> tierce::ModuleLoader for Loader<F> {
            fn load(
                &self,
                _: &mut tierce::Context,
                name: &str,
                _: &tierce::Attributes,
            ) -> tierce::Result<ModuleSource> {
                Ok(self.0(name))
            }
        }
        // Each module's name is its source.
        js.set_module_loader(Loader(padded));
        js.import("import 'total = 1'; import 'total *= 2'; import 'total += 3'").block::<()>(&mut js).unwrap();
        assert_eq!(js.eval::<f64>("total").unwrap(), 5.0);
        let error =
            js.import("import 'total = 0'; import 'a first'; import 'a second'").block::<()>(&mut js).unwrap_err();
        assert!(error.to_string().contains("Unexpected identifier 'first'"), "{error}");
    }
}
