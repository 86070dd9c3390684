//! Verdicts on small programs, and what scope analysis finds in them.

use tierce_syntax::ast::{Ast, ExprKind, Root, StmtKind};
use tierce_syntax::scope::Writes;
use tierce_syntax::{
    DynamicFunction, Error, Goal, Limits, Options, StackLimit, Text, parse, parse_function, string_value,
};

fn options() -> Options<'static> {
    Options { limits: Limits { stack: StackLimit::below_here(1 << 20), stop: None }, allow_natives: false }
}

fn script(source: &str) -> Result<Ast, Error> {
    parse(source.as_bytes().into(), Goal::Script, options())
}

fn first_statement(ast: &Ast) -> StmtKind {
    let Root::Program(program) = &ast.root else { panic!("not a program") };
    ast.nodes[ast.nodes.item(program.statements, 0)].kind
}

#[test]
fn accepts_the_corners_of_the_grammar() {
    for source in [
        "#!/bin/sh\n<!-- a\n--> b",
        "({ a = 1, b: [c = 2] } = d)",
        "async({ a }) ; async ({ a = 1 }) => a; async => async; for (async of => 1;;);",
        "let \n x; var yield, await, of, using; for (using of of);",
        "a ? .5 : b?.[0]; x = /[/]/g / 2",
        "{ function f() {} function f() {} } try {} catch (e) { var e }",
        "class A { static; get; static async *#a() {} m() { return #a in this } 'constructor'() {} }",
        "a: b: for (;;) continue a; f() = 1; tag`\\unicode`",
    ] {
        assert!(script(source).is_ok(), "{source}: {:?}", script(source).err());
    }
}

#[test]
fn reports_early_errors_where_they_are() {
    for (source, offset, message) in [
        ("let a; { var a }", 13, "Identifier 'a' has already been declared"),
        ("x = { a = 1 }", 8, "Invalid shorthand property initializer"),
        ("[{ a = 1 }.b] = c", 5, "Invalid shorthand property initializer"),
        ("function f(a, a) { 'use strict' }", 14, "Duplicate parameter name not allowed in this context"),
        ("function* f() { (a = yield) => 0 }", 21, "Yield expression not allowed in formal parameter"),
        ("() => { class A { m() { this.#x } } }", 29, "Private field '#x' must be declared in an enclosing class"),
        ("a ?? b || c", 2, "Unexpected token '??'"),
        ("a + () => 1", 0, "Malformed arrow function parameter list"),
        ("x = '\\u{110000}'", 4, "Undefined Unicode code-point"),
        ("%Call(f)", 0, "Unexpected token '%'"),
    ] {
        assert_eq!(script(source).err(), Some(Error::syntax(offset, message)), "{source}");
    }
}

#[test]
fn dynamic_parameters_and_body_must_each_stand_alone() {
    let is_valid = |parameters: &str, body: &str| {
        let (source, goal) = DynamicFunction::assemble(false, false, parameters.as_bytes(), body.as_bytes());
        parse(source, Goal::DynamicFunction(goal), options()).is_ok()
    };
    assert!(is_valid("a, b = function () {} // c", "function g() {} // d"));
    assert!(!is_valid("/*", "*/) {"));
    assert!(!is_valid("", "}; function g() {"));
}

#[test]
fn literals_have_their_values() {
    for (source, expected) in
        [("1_0.5e1", 105.0), ("017", 15.0), ("019", 19.0), ("0x20000000000001001", 2f64.powi(65) + 8192.0)]
    {
        let ast = script(source).unwrap();
        let StmtKind::Expression(expression) = first_statement(&ast) else { panic!("{source}") };
        assert!(matches!(ast.nodes[expression].kind, ExprKind::Number(value) if value == expected), "{source}");
    }
    assert_eq!(string_value(b"'\\101\\xe9\\\n'"), Text::from("Aé"));
    assert_eq!(string_value(b"'\xED\xA0\x80\\u{1F600}'"), Text::from_utf16(&[0xD800, 0xD83D, 0xDE00]));
}

#[test]
fn a_second_parse_learns_of_captures_from_the_records_of_skipped_functions() {
    let ast = script(
        "function f(local, read, written) {
            var once = 1, late, looped;
            late = 2;
            while (local) looped = 3;
            return [local => local, () => () => read + once + late + looped, function () { written = 1 }];
        }",
    )
    .unwrap();
    let StmtKind::Function { function, .. } = first_statement(&ast) else { panic!("not a function") };
    assert!(ast.nodes[function].body.is_none());
    let ast = parse_function(&ast.script, &ast.nodes[function].record, options().limits).unwrap();
    let Root::Function(function) = ast.root else { panic!("not a function") };
    let variables = ast.nodes.variables(ast.nodes[function].body.unwrap().scope);
    let found: Vec<_> = variables.iter().map(|variable| (variable.is_captured, variable.writes)).collect();
    use Writes::{Many, Once};
    assert_eq!(found, [(false, Once), (true, Once), (true, Many), (true, Once), (true, Once), (true, Many)]);
}
