//! The `stack` of an error. Its frames are noted when the error is made, and become text when it is first read.

use std::fmt::{self, Display, Write};

use tierce_bytecode::Position;

use super::SourcePoint;
use crate::object::Indirect;
use crate::{
    Activation, Array, CodePosition, Completion, Descriptor, Field, Flags, JsString, Object, Property, Record,
    Standard, StringBuilder, Units, Value, Vm, names, trace_fields,
};

const DEFAULT_FRAME_LIMIT: usize = 10;
/// An expression longer than this says little in a message.
const MAX_SOURCE_TEXT: usize = 120;

pub(crate) struct StackTrace {
    name: JsString,
    message: JsString,
    /// For each frame, a code cell and a `pc`, or a native function and `undefined`.
    frames: Array,
    /// A hole until the property is read or written.
    value: Field<Value>,
}
trace_fields!(StackTrace: name, message, frames, value);

impl StackTrace {
    pub fn capture(vm: &mut Vm, error: Object, message: Option<JsString>, above: Option<Object>) -> Property {
        let mut text = |key| error.peek(vm, key).and_then(Value::as_string);
        let (name, message) = (text(names::name), message.or_else(|| text(names::message)).unwrap_or(JsString::EMPTY));
        let name = name.unwrap_or_else(|| vm.new_string("Error"));
        let frames = Array::list(vm);
        for frame in visible_frames(vm, above) {
            frames.extend_unchecked(
                vm,
                &match frame {
                    Activation::Script(position) => [position.code.value(), position.pc.into()],
                    Activation::Native(function) => [function.value(), Value::UNDEFINED],
                },
            );
        }
        let trace = StackTrace { name, message, frames, value: Field::new(Value::HOLE) };
        Property::data(vm.new_record(Indirect::Stack(trace)).value(), Flags::HIDDEN.with(Flags::INDIRECT))
    }

    /// The running frames, each on a new line.
    pub fn describe_frames(vm: &mut Vm) -> String {
        visible_frames(vm, None).iter().map(|frame| format!("\n    at {frame}")).collect()
    }

    fn frames(&self, vm: &Vm) -> impl Iterator<Item = Activation> {
        self.frames.values(vm).chunks_exact(2).map(|pair| {
            pair[0].as_native().map(Activation::Native).unwrap_or_else(|| {
                // SAFETY: what is no native function on this list is a code cell.
                let code = unsafe { pair[0].assume() };
                Activation::Script(CodePosition { code, pc: pair[1].as_int32().unwrap_or_default() as u32 })
            })
        })
    }

    /// The innermost place that has source.
    pub fn origin(&self, vm: &Vm) -> Option<SourcePoint> {
        self.frames(vm).find_map(|frame| if let Activation::Script(position) = frame { position.point() } else { None })
    }

    pub fn read(&self, vm: &mut Vm, owner: Record<Indirect>) -> Value {
        if self.value.get().is_hole() {
            let mut lines = StringBuilder::default();
            for frame in self.frames(vm) {
                let _ = write!(lines, "\n    at {frame}");
            }
            let separator = if self.name.is_empty() || self.message.is_empty() { "" } else { ": " };
            let pieces = [vm.new_string(separator), self.message, vm.new_string_of(lines.units())];
            let text = pieces.into_iter().fold(self.name, |text, piece| text.try_concat(vm, piece).unwrap_or(text));
            self.write(vm, owner, text.value());
        }
        self.value.get()
    }

    pub fn write(&self, vm: &mut Vm, owner: Record<Indirect>, value: Value) {
        self.value.set(vm, owner, value);
    }
}

/// The frames that a stack shows. They are all on the stack, so the list needs no tracing.
fn visible_frames(vm: &mut Vm, above: Option<Object>) -> Vec<Activation> {
    let limit = vm.standard(Standard::Error).ordinary_own_property(vm, names::stackTraceLimit);
    let limit = limit.map_or(DEFAULT_FRAME_LIMIT, |limit| limit.stored.as_number().unwrap_or(0.0) as usize);
    let is_boundary = |frame: Activation| match frame {
        Activation::Script(position) => {
            above.and_then(Object::as_closure).is_some_and(|above| above.code == position.code)
        }
        Activation::Native(function) => above == Some(function.object()),
    };
    let skipped = above.and_then(|_| vm.frames().position(is_boundary)).map_or(0, |position| position + 1);
    let is_named =
        |frame: &Activation| !matches!(frame, Activation::Native(function) if function.native.name.is_empty());
    vm.frames().skip(skipped).filter(is_named).take(limit).collect()
}

impl CodePosition {
    /// `None` inside a builtin.
    pub fn point(self) -> Option<SourcePoint> {
        let template = Some(self.code.template()).filter(|_| !self.code.script.is_builtin)?;
        Some(SourcePoint {
            source: template.source.clone(),
            offset: self.span().map_or(template.span.start, |span| span.start),
        })
    }

    fn span(self) -> Option<Position> {
        self.code.feedback.get().filter(|_| !self.code.script.is_builtin)?.bytecode().position_at(self.pc)
    }
}

/// `file:line:column`
impl Display for CodePosition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some(SourcePoint { source, offset }) = self.point() else { return f.write_str("<anonymous>") };
        let (line, column) = source.line_column(offset);
        write!(f, "{}:{line}:{column}", source.name)
    }
}

impl Display for Activation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Activation::Native(function) => write!(f, "{} (<anonymous>)", function.native.name),
            Activation::Script(position) => match Units::from(&position.code.template().name) {
                name if name.is_empty() => position.fmt(f),
                name => write!(f, "{name} ({position})"),
            },
        }
    }
}

impl Vm {
    /// `Error.captureStackTrace`
    pub fn capture_stack_trace(&mut self, object: Object, above: Option<Object>) -> Completion<()> {
        let stack = StackTrace::capture(self, object, None, above);
        object.define(self, names::stack, &Descriptor::data(Value::UNDEFINED, Flags::HIDDEN))?;
        if object.exotic().is_none() && !object.shape(self).has(crate::object::ShapeFlags::GLOBAL) {
            object.ordinary_delete(self, names::stack);
            object.put_property(self, names::stack, stack);
            return Ok(());
        }
        let text = crate::object::read_indirect(self, stack.stored);
        object.define(self, names::stack, &Descriptor::of_value(text))
    }

    /// Where the last `throw` statement was.
    pub fn throw_site(&self) -> Option<CodePosition> {
        self.throw_site
    }

    /// The source of the instruction that is running, on one line, if it is short.
    pub(crate) fn running_source_text(&self) -> Option<String> {
        let Activation::Script(position) = self.frames().next()? else { return None };
        let span = position.span()?;
        let text = position.code.template().source.text.get(span.start as usize..span.end as usize)?;
        let lines = || String::from_utf8_lossy(text).lines().map(str::trim).collect();
        (1..=MAX_SOURCE_TEXT).contains(&text.len()).then(lines)
    }
}
