//! Bytecode as text.

use std::fmt::Write;

use crate::{Bytecode, Const, Constant, Instruction, Operand, Register};

impl Bytecode {
    /// One line for each instruction, then the tables. Feedback offsets are left out.
    pub fn disassemble(&self) -> String {
        let prologue = self.prologue;
        let mut text = format!("{} parameters, {} registers", prologue.parameter_count, self.register_count);
        for (name, register) in
            [("arguments", prologue.arguments), ("rest", prologue.rest), ("new.target", prologue.new_target)]
        {
            if let Some(register) = register {
                let _ = write!(text, ", {name} in {}", register_name(register));
            }
        }
        text.push('\n');
        for (pc, instruction) in self.instructions.iter() {
            let _ = writeln!(text, "{pc:5}  {}", self.describe(pc, instruction));
        }
        for handler in &self.handlers {
            let exception = register_name(handler.exception);
            let _ = writeln!(text, "catch {:?} at @{} into {exception}", handler.range, handler.target);
        }
        for (index, table) in self.switch_tables.iter().enumerate() {
            let _ = writeln!(text, "table {index} from {}: {:?}", table.first_case, table.targets);
        }
        for (index, point) in self.resume_points.iter().enumerate() {
            let live: Vec<String> = point.live.iter().copied().map(register_name).collect();
            let _ = writeln!(text, "point {index} saves [{}]", live.join(" "));
        }
        text
    }

    /// One instruction as text.
    pub fn describe(&self, pc: u32, instruction: Instruction) -> String {
        let mut operands = Vec::new();
        instruction.for_each_operand(|name, operand| {
            operands.push(match operand {
                Operand::Out(register) | Operand::In(register) | Operand::InOut(register) => register_name(register),
                Operand::Registers(range) => format!("[{}]", register_run(range.first, range.count)),
                Operand::Window(window) | Operand::BareWindow(window) => {
                    format!(
                        "{}({})",
                        register_name(window.callee()),
                        register_run(window.argument(0), window.argument_count)
                    )
                }
                Operand::Target(target) => format!("@{}", target.from(pc)),
                Operand::Const(constant) => self.describe_const(constant),
                Operand::Hint(_) | Operand::Memo(_) | Operand::Site(_) => return,
                Operand::Int(value) => value.to_string(),
                Operand::Index(index) if name == "keys" => {
                    let keys: Vec<_> =
                        self.literal_keys[index as usize].iter().map(|&key| self.describe_const(key)).collect();
                    format!("{{{}}}", keys.join(" "))
                }
                Operand::Short(value) => format!("{name}={value}"),
                Operand::Index(value) => format!("{name}={value}"),
                Operand::Flag(flag) => format!("{name}={}", flag.get()),
                Operand::Comparison(comparison) => format!("{comparison:?}"),
                Operand::TypeName(name) => format!("{name:?}"),
                Operand::Runtime(function) => function.name().to_owned(),
            });
        });
        format!("{:?} {}", instruction.opcode(), operands.join(", "))
    }

    fn describe_const(&self, constant: Const) -> String {
        describe_constant(&self.constants[self.constants.partition_point(|entry| entry.0 < constant)].1)
    }
}

fn describe_constant(constant: &Constant) -> String {
    match constant {
        Constant::Undefined => "undefined".into(),
        Constant::Null => "null".into(),
        Constant::Hole => "hole".into(),
        Constant::Boolean(value) => value.to_string(),
        Constant::Number(value) => value.to_string(),
        Constant::String(text) => format!("{text:?}"),
        Constant::BigInt(digits) => format!("{digits}n"),
        Constant::List(items) => format!("[{}]", items.iter().map(describe_constant).collect::<Vec<_>>().join(" ")),
        Constant::Function(template) => format!("{template:?}"),
    }
}

fn register_name(register: Register) -> String {
    match register {
        Register::CALLEE => "callee".into(),
        Register::THIS => "this".into(),
        Register(index) => format!("r{index}"),
    }
}

fn register_run(first: Register, count: u16) -> String {
    (0..count).map(|index| register_name(Register(first.0 + index))).collect::<Vec<_>>().join(" ")
}
