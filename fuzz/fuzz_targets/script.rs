//! Any bytes, as a script and as a module. All that parses must compile, to bytecode that keeps the rules of the tiers.
#![no_main]

use tierce_bytecode::{
    Bytecode, CompileError, CompileOptions, Constant, FunctionTemplate, Instruction, Liveness, Operand, Register,
    Source, compile_module, compile_script,
};
use tierce_syntax::StackLimit;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let options = CompileOptions { stack_limit: StackLimit::below_here(1 << 20).0, ..CompileOptions::default() };
    let source = Source::new("input", text);
    for compiled in [
        compile_script(source.clone(), &options),
        compile_module(source.clone(), &options).map(|module| module.body.clone()),
    ] {
        match compiled {
            Ok(template) => compile_all(&template, &options),
            Err(CompileError::Syntax { offset, .. }) => {
                assert!(offset as usize <= text.len() && source.line_column(offset).0 > 0)
            }
            Err(_) => {}
        }
    }
});

fn compile_all(root: &FunctionTemplate, options: &CompileOptions) {
    let mut pending = vec![root];
    while let Some(template) = pending.pop() {
        let bytecode = match template.bytecode(options) {
            Err(CompileError::TooDeep) => continue,
            compiled => compiled.expect("the first pass accepted this function"),
        };
        verify(bytecode, template.source.text.len());
        pending.extend(bytecode.constants.iter().filter_map(|(_, constant)| match constant {
            Constant::Function(inner) => Some(&**inner),
            _ => None,
        }));
    }
}

fn verify(bytecode: &Bytecode, source_length: usize) {
    let (liveness, prologue) = (Liveness::of(bytecode), bytecode.prologue);
    for register in liveness.live_in(0).iter() {
        let is_argument = register.0 < Register::FIRST_PARAMETER.0 + prologue.parameter_count;
        let is_collected = [prologue.arguments, prologue.rest, prologue.new_target].contains(&Some(register));
        assert!(is_argument || is_collected, "{register:?} may be read before it is written");
    }
    for (pc, instruction) in bytecode.instructions.iter() {
        let mut written = Vec::new();
        instruction.for_each_write(|register| written.push(register));
        let first_writable =
            if let Instruction::CoerceThis(_) = instruction { Register::THIS } else { Register::FIRST_PARAMETER };
        assert!(written.iter().all(|register| (first_writable.0..bytecode.register_count).contains(&register.0)));
        instruction.for_each_operand(|_, operand| match operand {
            Operand::Target(target) => assert!(target.from(pc) < bytecode.instructions.end()),
            Operand::Window(window) | Operand::BareWindow(window) => {
                let survives =
                    |register| register < window.base || register == window.this() || written.contains(&register);
                assert!(
                    liveness.live_in(pc + instruction.opcode().length()).iter().all(survives),
                    "the call at {pc} destroys a value"
                );
            }
            _ => {}
        });
    }
    assert!(
        bytecode
            .positions
            .iter()
            .all(|position| position.start <= position.end && position.end as usize <= source_length)
    );
}
