//! Machine code as text.

use std::fmt::Write;

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter};

/// Lists `instructions`, one a line with its offset. Each of `notes`, which are in order of offset, gets a line before
/// the instruction at that offset.
pub fn disassemble(instructions: &[u8], notes: &[(u32, String)]) -> String {
    let mut formatter = IntelFormatter::new();
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_branch_leading_zeros(false);
    options.set_space_after_operand_separator(true);
    let mut notes = notes.iter().peekable();
    let mut text = String::new();
    for instruction in Decoder::new(64, instructions, DecoderOptions::NONE) {
        while let Some((_, note)) = notes.next_if(|(offset, _)| u64::from(*offset) <= instruction.ip()) {
            let _ = writeln!(text, "; {note}");
        }
        let _ = write!(text, "{:6x}  ", instruction.ip());
        formatter.format(&instruction, &mut text);
        text.push('\n');
    }
    text
}
