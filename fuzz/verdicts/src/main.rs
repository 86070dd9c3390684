//! Compares the parser's verdicts with oxc's, on seeded random programs: `cargo run -- [COUNT] [SEED]`.
//!
//! The grammar below knows no context, so about half of its programs have an early error.

use std::process::ExitCode;

use oxc_span::SourceType;
use tierce_syntax::{Goal, Limits, Options, StackLimit};

/// Each capital letter after `$` is expanded by the rule of that name. The first alternative ends the recursion.
fn alternatives(rule: char) -> &'static str {
    match rule {
        'N' => "a~a~a~b~b~b~c~c~let~yield~await~async~of~static~eval~arguments~using~l\\u0065t",
        'K' => "a~b~'a'~1~[$E]~get~async~static~constructor~prototype~__proto__~'__proto__'~if",
        'M' => "$K~$K~#x~#y",
        'T' => "$N~$N~$N~$N~[$D]~[, $D, ...$T]~{ $N }~{ $N = $E, $K: $D }~{ ...$N }",
        'D' => "$T~$T~$T = $E",
        'P' => "~$D~$D, $D~$D, ~...$T~$D, ...$T",
        'L' => "$N~$N~$T~($N)~a.b~a[$E]~this.#x~a?.b~super.a~[a.b = $E]~([a])~{ a: b.c, ...d.e }",
        'F' => "function~function~function*~async function~async function*",
        'B' => "{}~{ $S }~{ $S $S }~{ 'use strict'; $S }",
        'O' => "$K: $E~$N~$N = $E~...$E~$K($P) $B~async *$K($P) $B~get $K() $B~set $K($D) $B",
        'C' => {
            "$M;~$M = $E;~static $M = $E;~$M($P) $B~static async $M($P) $B~*$M($P) $B~get $M() $B~set $M($D) $B~\
                static $B~constructor($P) $B~$M\n"
        }
        'E' => {
            "$N~$N~1~010~'\\07'~1n~this~new.target~super.a~super($E)~import.meta~import($E)~$L = $E~$L += $E~$L ??= $E~\
                ($L++)~(--$L)~($E, $E)~$U + $U~$U ** $U~$U ?? $U~$U || $U~$U ?? $U && $U~$U in $U~#x in $U~$U ? $E : $E~$U~\
                yield~yield $E~yield* $E~$N => $E~($P) => $B~async ($P) => $E~async $N => $B~($P)\n=> a"
        }
        'U' => {
            "a~$N~($E)~[$E, ...$E]~({ $O, $O })~($F $N($P) $B)~(class extends a { $C })~-$U~delete $U~await $U~a($E)~\
                new a($E)~new a?.b~a?.b`c`~a`\\u${$E}`~`${$E}`~this.#x~a?.#y"
        }
        'V' => "var~var~let~const~using~await using",
        'H' => "$V $T~$V $D~$L",
        'S' => {
            ";~$E;~$E;~$E\n~$V $T = $E;~$V $D, $D;~$B~$F $N($P) $B~$F $N($P) $B~class $N { $C $C }~\
                class $N extends a { $C $C }~if (a) $S~if (a) $S else $S~while (a) $S~do $S while (a)~for ($V $D;;) $S~\
                for ($H in $E) $S~for ($H of $E) $S~for await ($H of a) $S~$N: $S~break;~continue;~break $N;~continue $N;~\
                return $E;~with (a) $S~try $B catch ($T) $B~switch (a) { case 1: $S default: $S }"
        }
        'I' => {
            "$S~$S~export $V $T = $E;~export default $E;~export default $F($P) $B~export { $N, $N as 'a' };~\
                export * as $N from 'm';~import $N, { a as $N } from 'm';~import * as $N from 'm' with { a: 'b' };"
        }
        _ => unreachable!("there is no rule {rule}"),
    }
}

fn expand(template: &str, depth: u32, random: &mut fastrand::Rng, text: &mut String) {
    let mut characters = template.chars().peekable();
    while let Some(character) = characters.next() {
        match characters.next_if(|next| character == '$' && next.is_ascii_uppercase()) {
            Some(rule) => {
                let choices: Vec<&str> = alternatives(rule).split('~').collect();
                let choice = if depth == 0 { 0 } else { random.usize(..choices.len()) };
                expand(choices[choice], depth.saturating_sub(1), random, text);
            }
            None => text.push(character),
        }
    }
}

fn our_error(text: &str, is_module: bool) -> Option<String> {
    let options =
        Options { limits: Limits { stack: StackLimit::below_here(1 << 20), stop: None }, allow_natives: false };
    let goal = if is_module { Goal::Module } else { Goal::Script };
    tierce_syntax::parse(text.as_bytes().into(), goal, options).err().map(|error| error.message)
}

fn their_error(text: &str, is_module: bool) -> Option<String> {
    let allocator = oxc_allocator::Allocator::default();
    let kind = if is_module { SourceType::mjs() } else { SourceType::script() };
    let parsed = oxc_parser::Parser::new(&allocator, text, kind).parse();
    parsed.diagnostics.first().map(ToString::to_string).or_else(|| {
        let checked = oxc_semantic::SemanticBuilder::new().with_check_syntax_error(true).build(&parsed.program);
        checked.diagnostics.first().map(ToString::to_string)
    })
}

/// Where oxc departs from the standard, as a part of the program and a part of the one error.
const KNOWN_DIFFERENCES: &[(&str, &str)] = &[
    ("let", "Unexpected token"),
    ("let", "Expected a semicolon"),
    ("let", "cannot be declared as a variable name"),
    ("for (l\\u0065t", "Keywords cannot contain escape"),
    ("yield", "only allowed in a generator body"),
    ("yield (", "Cannot assign to this expression"),
    ("function a(", "`a` has already been declared"),
    ("...", "in formal parameter"),
    ("=>", "Illegal break statement"),
    ("=>", "Illegal continue statement"),
    ("await using", "Unexpected identifier 'using'"),
    (") &&", "Unexpected token '??'"),
    ("arguments:", "'arguments' is not allowed"),
];

fn main() -> ExitCode {
    let argument = |index, default| std::env::args().nth(index).map_or(default, |text| text.parse().expect("a number"));
    let (count, mut random) = (argument(1, 50_000), fastrand::Rng::with_seed(argument(2, 1)));
    let (mut valid, mut known, mut unexplained) = (0, 0, 0);
    for _ in 0..count {
        let (is_module, mut text) = (random.u8(..4) == 0, String::new());
        expand(if is_module { "$I $I" } else { "$S" }, random.u32(2..7), &mut random, &mut text);
        match (our_error(&text, is_module), their_error(&text, is_module)) {
            (None, None) => valid += 1,
            (Some(_), Some(_)) => {}
            (Some(message), None) | (None, Some(message))
                if KNOWN_DIFFERENCES.iter().any(|(part, error)| text.contains(part) && message.contains(error)) =>
            {
                known += 1
            }
            (ours, theirs) => {
                unexplained += 1;
                println!("{text:?}\tmodule: {is_module}\ttierce: {ours:?}\toxc: {theirs:?}");
            }
        }
    }
    println!("{count} programs, {valid} valid, {known} known differences, {unexplained} others");
    if unexplained == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
