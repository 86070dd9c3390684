//! [`Tree`] to [`Program`]: gather `facts` about each node, `emit` instructions, then work out the `guards`.

mod emit;
mod facts;
mod guards;

use memchr::memmem::Finder;

use crate::Flags;
use crate::program::{Op, Program, Run, Start};
use crate::text::Direction::Forward;
use crate::tree::{Tree, UNBOUNDED};

pub(crate) fn compile(tree: &Tree, flags: Flags) -> Program {
    let facts = facts::gather(tree);
    let root = facts[facts.len() - 1];
    let mut program = emit::emit(tree, &facts, flags.is_unicode_aware());
    guards::attach(&mut program);

    let group_registers = program.group_count * 2;
    let mut opening =
        program.ops.iter().filter(|op| !matches!(op, Op::Save { register, .. } if *register < group_registers));
    let prefix: Vec<u8> = opening
        .clone()
        .map_while(|op| if let Op::Unit { unit, direction: Forward } = *op { u8::try_from(unit).ok() } else { None })
        .collect();
    program.start = Start {
        is_anchored: root.is_anchored,
        min_length: root.min_length,
        prefix: (!prefix.is_empty() && !root.is_anchored).then(|| Box::new(Finder::new(&prefix).into_owned())),
        leading_run: match opening.next() {
            Some(&Op::Run(Run { set, max: UNBOUNDED, .. })) if !root.has_backreference => Some(set),
            _ => None,
        },
    };
    program
}
