//! Source snippets and the bytecode that they should give. `INSTA_UPDATE=always cargo test` rewrites the snapshots.

use tierce_bytecode::{CompileOptions, Constant, FunctionTemplate, Source, compile_script};

fn list_inner_functions(template: &FunctionTemplate, text: &mut String) {
    for (_, constant) in &template.bytecode(&CompileOptions::default()).unwrap().constants {
        if let Constant::Function(function) = constant {
            *text += &format!(
                "\n{:?}: {}",
                function.name,
                function.bytecode(&CompileOptions::default()).unwrap().disassemble()
            );
            list_inner_functions(function, text);
        }
    }
}

macro_rules! snapshots {
    ($($name:ident: $source:literal,)*) => {$(
        #[test]
        fn $name() {
            let script = compile_script(Source::new("test", $source.as_bytes()), &CompileOptions::default()).unwrap();
            let mut text = format!("{}\n", $source);
            list_inner_functions(&script, &mut text);
            insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
                insta::assert_snapshot!(stringify!($name), text);
            });
        }
    )*};
}

snapshots! {
    counted_loop: "function f(a) { var sum = 0, last; for (var i = 0; i < a.length; i++) sum += last = a[i] | 0; return sum + last }",
    operand_is_kept_from_assignment: "function f(x, y) { x = x + (x = 1); y = x && g(y); return y }",
    call_chain: "function f(a) { return a.b(1).c.d(new C(a), g(2)) }",
    captured_variables: "function f(a) { var once = 1, often = 0; return () => a + once + often++ }",
    fused_tests: "function f(x) { if (typeof x == 'string' || x == null || void 0 === x.y || 3 < x) return 1 }",
    dense_switch: "function f(x) { switch (x) { case 1: case 2: return 'a'; case 4: x++; case 5: break; default: x = 0 } return x }",
    literals: "function f(x) { return [{ x, y: [1, 'a'], [x]: `a${x}b` }, ...x] }",
    for_of: "function f(xs) { for (const [a, b] of xs) { if (a) break; if (b) return b } }",
    try_finally: "function f() { try { return g() } catch (e) { h(e) } finally { k() } }",
    generator: "function* f(a) { const b = a + 1; return b + (yield a) }",
    derived_class: "function f(B) { return class extends B { #x = 1; constructor() { super(); this.y = this.#x } } }",
    arguments_are_mapped_only_if_observable: "function f(a) { return arguments[0] + a } function g(a) { a = 1; return arguments[0] }",
}
