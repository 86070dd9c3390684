//! Runtimes made from an image.

use tierce::{ErrorKind, Function, Module, Result, Runtime, Stress};

const LIBRARY: &str = r#"
    class Point { #x; constructor(x) { this.#x = x; } get x() { return this.#x; } }
    const key = { name: "key" }, long = "a string that is long enough to be sliced and roped";
    const state = {
        map: new Map([[key, 1], [10n ** 30n, 2], ...Array.from({ length: 20 }, (_, i) => [`k${i}`, i])]),
        weak: new WeakMap([[key, "weak"]]), ref: new WeakRef(key), symbol: Symbol.for("shared"),
        rope: long + long.length, slice: long.slice(2, 40), flat: (long + "é€").toUpperCase(),
        queue: Array.from({ length: 3000 }, (_, i) => ({ i })), sparse: { 100000: key }, bytes: new Uint8Array([1, 2, 3]).subarray(1),
        pattern: /(\d+)/, bound: Math.max.bind(null, 4), proxy: new Proxy({}, { get: (_, name) => name }),
        counter: (function* () { for (let i = 0; ; i++) yield new Point(i); })(), error: new Error("made early"),
    };
    state.queue.shift();
    const total = (n) => { let sum = 0; for (let i = 0; i < n; i++) sum += new Point(i).x + state.queue[i % 9].i; return sum; };
    function describe() {
        const s = state;
        return JSON.stringify([
            s.map.get(key), s.map.get(10n ** 30n), s.map.get("k" + 7), s.weak.get(key), s.ref.deref() === key,
            s.symbol === Symbol.for("shared"), s.rope, s.slice, s.flat, s.queue.shift(), s.sparse[100000], s.bytes[0]++,
            s.pattern.exec("a12")[1], s.bound(3), s.proxy.any, s.counter.next().value.x, s.error.stack, total(5000), twice(2),
        ]);
    }
    for (let i = 0; i < 200; i++) total(100);
"#;

fn initialized() -> Result<Runtime> {
    let mut js = Runtime::builder().stress(Stress::Gc).compile_threads(0).build();
    let twice = Function::new_shared(&mut js, "twice", |x: u32| x * 2);
    js.set_global("twice", twice)?;
    js.eval::<()>(LIBRARY)?;
    js.run_module(&Module::compile("counter", "export let count = 0; export const next = () => ++count;")?)?;
    Ok(js)
}

fn observe(js: &mut Runtime) -> Result<(Vec<String>, u32)> {
    let described = js.eval("[describe(), describe()]")?;
    js.collect_garbage();
    let counter: tierce::Object = js.import("counter").block(js)?;
    Ok((described, counter.call_method(js, "next", ())?))
}

#[test]
fn each_runtime_starts_where_the_frozen_one_stopped() -> Result<()> {
    let (expected, image) = (observe(&mut initialized()?)?, initialized()?.freeze()?);
    let mut last = image.runtime();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(observe(&mut image.runtime()).unwrap(), expected));
        }
    });
    drop(image);
    assert_eq!(observe(&mut last)?, expected);
    Ok(())
}

#[test]
fn runtimes_do_not_share_random_numbers() -> Result<()> {
    let mut js = Runtime::builder().random_seed(1).build();
    js.eval::<()>("Math.random()")?;
    let image = js.freeze()?;
    assert_ne!(image.runtime().eval::<f64>("Math.random()")?, image.runtime().eval::<f64>("Math.random()")?);
    Ok(())
}

#[test]
fn what_cannot_be_frozen_is_named() -> Result<()> {
    let mut js = Runtime::new();
    js.define("lookUp", || 1)?;
    let error = js.freeze().unwrap_err();
    assert!(error.kind() == ErrorKind::Unfreezable && error.message().contains("`lookUp`"), "{error}");
    Ok(())
}

#[test]
fn remembered_inherited_keys_follow_each_runtime() -> Result<()> {
    let mut js = Runtime::builder().stress(Stress::Gc).build();
    js.eval::<()>(
        "const base = { b: 1 }, leaf = Object.assign(Object.create(base), { a: 1 });
         function keys() { let all = ''; for (const key in leaf) all += key; return all; }
         keys(); keys();",
    )?;
    let image = js.freeze()?;
    assert_eq!(image.runtime().eval::<String>("keys() + (base.c = 1, keys())")?, "ababc");
    assert_eq!(image.runtime().eval::<String>("Object.prototype.d = 1; keys()")?, "abd");
    Ok(())
}
