//! What each instruction means, in full.

use tierce_bytecode::{Comparison, Hint, Instruction, Register, RightOperand, TypeName, op};
use tierce_feedback::Seen;
use tierce_layout::CellKind;

use super::{iteration, literals};
use crate::caches::{self, Key, Store};
use crate::code::Feedback;
use crate::number::exact_int32;
use crate::stack::Frame;
use crate::value::{Unary, int32_arithmetic};
use crate::{
    Activation, Array, Binding, Completion, Environment, Gc, PreferredType, Throw, Value, Vm, language, names,
};

/// Where to go after an instruction.
#[derive(Clone, Copy)]
pub(crate) enum Flow {
    Next,
    /// To the instruction's target.
    Jump,
    /// To this `pc`.
    Goto(u32),
}

impl Flow {
    fn jump_if(condition: bool) -> Flow {
        if condition { Flow::Jump } else { Flow::Next }
    }
}

impl Value {
    #[inline]
    pub(super) fn seen(self) -> Seen {
        match self.cell_kind() {
            Some(kind) if kind.is_object() => Seen::OBJECT,
            Some(CellKind::String) => Seen::STRING,
            Some(CellKind::Symbol) => Seen::SYMBOL,
            Some(CellKind::BigInt) => Seen::BIGINT,
            _ if self.as_int32().is_some() => Seen::INT32,
            _ if self.is_number() => Seen::DOUBLE,
            _ if self.as_boolean().is_some() => Seen::BOOLEAN,
            _ => Seen::NULLISH,
        }
    }
}

impl Frame {
    /// The environment `depth` parents above the one that the callee closed over.
    #[inline(always)]
    pub(super) fn outer_environment(self, depth: u16) -> Environment {
        // SAFETY: the generator counted the environments on the way.
        unsafe { (0..depth).fold(self.callee().environment.assume(), |inner: Environment, _| inner.parent.assume()) }
    }

    /// The cell in a register that the generator knows to hold a `T`.
    #[inline(always)]
    pub(super) fn cell<T>(self, register: Register) -> Gc<T> {
        // SAFETY: each caller names the type that the op table gives this operand.
        unsafe { self.get(register).assume() }
    }

    fn right(self, operand: RightOperand) -> Value {
        match operand {
            RightOperand::Register(register) => self.get(register),
            RightOperand::Int(int) => Value::int32(int),
        }
    }
}

/// Runs any instruction but `Loop`, `Return` and the three plain calls, which each tier does in its own way. Of
/// `Suspend` it only saves the registers. The frame must have been published.
///
/// # Safety
/// `instruction` must be one of the frame's function, and the registers that it reads must be set.
#[inline(never)]
pub(crate) unsafe fn step(vm: &mut Vm, frame: Frame, instruction: *const u16) -> Completion<Flow> {
    /// Ends an instruction that has no result left to store.
    macro_rules! effect {
        ($effect:expr) => {{
            $effect;
            return Ok(Flow::Next);
        }};
    }
    let feedback = frame.feedback();
    let get = |register| frame.get(register);
    let assign = || Store::Assign { strict: feedback.bytecode().strict };
    let name = |constant| Key::Name(feedback.name(constant));
    let computed = |register| Key::Computed(get(register));
    let load = |vm: &mut Vm, site, object, key| caches::get(vm, feedback.site(site), get(object), key, get(object));
    let store = |vm: &mut Vm, site, object, key, src, store| {
        caches::set(vm, feedback.site(site), get(object), key, get(src), store).map(|()| Flow::Next)
    };

    // SAFETY: the caller vouches for the instruction, and a match reads only the opcode and that variant's operands.
    let (dst, value) = unsafe {
        match *instruction.cast::<Instruction>() {
            Instruction::Move(op) => (op.dst, get(op.src)),
            Instruction::LoadInt(op) => (op.dst, Value::int32(op.value)),
            Instruction::LoadConst(op) => (op.dst, feedback.constant(op.constant)),
            Instruction::LoadUndefined(op) => (op.dst, Value::UNDEFINED),
            Instruction::LoadNull(op) => (op.dst, Value::NULL),
            Instruction::LoadBoolean(op) => (op.dst, op.value.get().into()),
            Instruction::LoadHole(op) => (op.dst, Value::HOLE),
            Instruction::CheckInitialized(op) => return initialized(vm, get(op.src)).map(|_| Flow::Next),
            Instruction::CoerceThis(op) if get(op.this).is_nullish() => (op.this, vm.realm().global(vm).value()),
            Instruction::CoerceThis(op) => (op.this, get(op.this).to_object(vm)?.value()),

            Instruction::LoadOuterEnvironment(op) => (op.dst, frame.callee().environment),
            Instruction::NewEnvironment(op) => effect!(literals::new_environment(vm, frame, feedback, op)),
            Instruction::CloneEnvironment(op) => {
                let copy = Environment::copy(frame.cell(op.environment), vm);
                (op.environment, literals::note_environment(vm, feedback, op.first, copy))
            }
            Instruction::GetScoped(op) => {
                (op.dst, initialized(vm, Environment::get(frame.cell(op.environment), op.slot))?)
            }
            Instruction::SetScoped(op) => {
                effect!(Environment::set(frame.cell(op.environment), vm, op.slot, get(op.src)))
            }
            Instruction::GetOuter(op) => (op.dst, initialized(vm, frame.outer_environment(op.depth).get(op.slot))?),
            Instruction::SetOuter(op) => effect!(frame.outer_environment(op.depth).set(vm, op.slot, get(op.src))),
            Instruction::GetBinding(op) => (op.dst, initialized(vm, Binding::get(frame.cell(op.binding)))?),
            Instruction::SetBinding(op) => effect!(Binding::set(frame.cell(op.binding), vm, get(op.src))),
            Instruction::GetGlobal(op) => {
                let binding = link_global(vm, feedback, op.name, op.binding);
                (op.dst, vm.get_global(feedback.name(op.name), binding, op.or_undefined.get())?)
            }
            Instruction::SetGlobal(op) => {
                vm.set_global(feedback.name(op.name), get(op.src), feedback.bytecode().strict)?;
                link_global(vm, feedback, op.name, op.binding);
                return Ok(Flow::Next);
            }

            Instruction::Negate(op) => (op.dst, unary(vm, feedback, op.hint, Unary::Negate, get(op.src))?),
            Instruction::BitNot(op) => (op.dst, unary(vm, feedback, op.hint, Unary::BitNot, get(op.src))?),
            Instruction::Increment(op) => (op.dst, unary(vm, feedback, op.hint, Unary::Increment, get(op.src))?),
            Instruction::Decrement(op) => (op.dst, unary(vm, feedback, op.hint, Unary::Decrement, get(op.src))?),
            Instruction::ToNumeric(op) => (op.dst, unary(vm, feedback, op.hint, Unary::ToNumeric, get(op.src))?),
            Instruction::ToNumber(op) => (op.dst, note(feedback, op.hint, get(op.src)).to_number(vm)?.into()),
            Instruction::ToString(op) => (op.dst, note(feedback, op.hint, get(op.src)).to_string(vm)?.value()),
            Instruction::ToPropertyKey(op) => {
                (op.dst, note(feedback, op.hint, get(op.src)).to_primitive(vm, PreferredType::String)?)
            }
            Instruction::Not(op) => (op.dst, (!get(op.src).to_boolean()).into()),
            Instruction::TypeOf(op) => (op.dst, type_name_text(get(op.src).type_name())),
            Instruction::Compare(op) => (
                op.dst,
                (compare(vm, feedback, op.hint, op.comparison, get(op.lhs), get(op.rhs))? == op.when.get()).into(),
            ),

            Instruction::Jump(_) => return Ok(Flow::Jump),
            Instruction::JumpIfTruthy(op) => return Ok(Flow::jump_if(get(op.src).to_boolean() == op.when.get())),
            Instruction::JumpIfUndefined(op) => return Ok(Flow::jump_if(get(op.src).is_undefined() == op.when.get())),
            Instruction::JumpIfNull(op) => return Ok(Flow::jump_if(get(op.src).is_null() == op.when.get())),
            Instruction::JumpIfNullish(op) => return Ok(Flow::jump_if(get(op.src).is_nullish() == op.when.get())),
            Instruction::JumpIfTypeOf(op) => {
                return Ok(Flow::jump_if((get(op.src).type_name() == { op.name }) == op.when.get()));
            }
            Instruction::JumpIfObject(op) => return Ok(Flow::jump_if(get(op.src).is_object() == op.when.get())),
            Instruction::Switch(op) => {
                // Adding zero turns -0, which equals the case 0, into that.
                let case =
                    note(feedback, op.hint, get(op.src)).as_number().and_then(|number| exact_int32(number + 0.0));
                return Ok(case.and_then(|case| switch_target(feedback, op, case)).map_or(Flow::Next, Flow::Goto));
            }
            Instruction::Throw(op) => {
                let innermost = vm.frames().next();
                if let Some(Activation::Script(position)) = innermost {
                    vm.throw_site = Some(position);
                }
                return Err(vm.throw(get(op.src)));
            }

            Instruction::GetProperty(op) => (op.dst, load(vm, op.site, op.object, name(op.name))?),
            Instruction::GetMethod(op) => {
                let (object, method) = (get(op.object), load(vm, op.site, op.object, name(op.name))?);
                frame.set(op.this, object);
                (op.dst, method)
            }
            // The case for a typed array's `length` would read it from the object, not from `this`.
            Instruction::GetSuperProperty(op) if get(op.object).as_typed_array().is_some() => {
                (op.dst, get(op.object).to_object(vm)?.get_with_receiver(vm, feedback.name(op.name), get(op.this))?)
            }
            Instruction::GetSuperProperty(op) => {
                (op.dst, caches::get(vm, feedback.site(op.site), get(op.object), name(op.name), get(op.this))?)
            }
            Instruction::GetElement(op) => (op.dst, load(vm, op.site, op.object, computed(op.key))?),
            Instruction::GetPrivate(op) => (op.dst, load(vm, op.site, op.object, computed(op.key))?),
            Instruction::SetProperty(op) => return store(vm, op.site, op.object, name(op.name), op.src, assign()),
            Instruction::DefineProperty(op) => {
                return store(vm, op.site, op.object, name(op.name), op.src, Store::Define);
            }
            Instruction::SetElement(op) => return store(vm, op.site, op.object, computed(op.key), op.src, assign()),
            Instruction::DefineElement(op) => {
                return store(vm, op.site, op.object, computed(op.key), op.src, Store::Define);
            }
            Instruction::SetPrivate(op) => return store(vm, op.site, op.object, computed(op.key), op.src, assign()),
            Instruction::DefinePrivate(op) => {
                return store(vm, op.site, op.object, computed(op.key), op.src, Store::Define);
            }
            Instruction::HasElement(op) => {
                (op.dst, caches::has(vm, feedback.site(op.site), get(op.object), get(op.key))?)
            }
            Instruction::InstanceOf(op) => {
                (op.dst, caches::instance_of(vm, feedback.site(op.site), get(op.value), get(op.constructor))?)
            }
            Instruction::GetPrototype(op) => {
                let prototype = get(op.object).as_object().and_then(|object| object.ordinary_prototype(vm));
                (op.dst, prototype.map_or(Value::NULL, Gc::value))
            }

            Instruction::NewObject(op) => effect!(literals::new_object(vm, frame, feedback, op)),
            Instruction::NewArray(op) => (op.dst, Array::of(vm, frame.range(op.values)).value()),
            Instruction::NewArrayFrom(op) => {
                let list = feedback.constant(op.list).as_array().expect("the constant of a list is linked as an array");
                (op.dst, list.copy(vm, 0..list.len())?.value())
            }
            Instruction::AppendElement(op) => {
                return Array::push(frame.cell(op.array), vm, get(op.src)).map(|()| Flow::Next);
            }
            Instruction::NewClosure(op) => effect!(literals::new_closure(vm, frame, feedback, op)),
            Instruction::NewRegExp(op) => (op.dst, literals::new_regexp(vm, feedback, op)?),

            Instruction::CreateThis(op) => {
                (op.dst, caches::create_this(vm, feedback.site(op.site), get(op.callee), get(op.new_target))?)
            }
            Instruction::ConstructResult(op) => {
                (op.result, get(if get(op.result).is_object() { op.result } else { op.this }))
            }
            Instruction::CallSpread(op) => (op.dst, call_spread(vm, frame, feedback, op)?),
            Instruction::Runtime(op) => (op.dst, language::call_runtime(vm, op.function, frame.range(op.arguments))?),

            Instruction::GetIterator(op) => {
                return iteration::get_iterator(vm, frame, feedback, op).map(|()| Flow::Next);
            }
            Instruction::AppendSpread(op) => {
                return iteration::append_spread(vm, frame, feedback, op).map(|()| Flow::Next);
            }
            Instruction::IteratorStep(op) => return iteration::iterator_step(vm, frame, feedback, op),
            Instruction::JumpIfNothingToClose(op) => {
                return Ok(Flow::jump_if(iteration::has_nothing_to_close(vm, frame, feedback, op)));
            }
            Instruction::ForInStart(op) => return iteration::for_in_start(vm, frame, op).map(|()| Flow::Next),
            Instruction::ForInStep(op) => return iteration::for_in_step(vm, frame, op),
            Instruction::Suspend(op) => effect!(language::suspend(vm, frame, op)),

            _ => return operate(vm, frame, instruction),
        }
    };
    frame.set(dst, value);
    Ok(Flow::Next)
}

/// Runs a binary operator, or a jump on a comparison.
#[inline(never)]
unsafe fn operate(vm: &mut Vm, frame: Frame, instruction: *const u16) -> Completion<Flow> {
    // SAFETY: `step` passes on its own instruction.
    let (feedback, read) = (frame.feedback(), || unsafe { Instruction::read(instruction) });
    if let Some(op) = read().as_binary() {
        let (lhs, rhs) = (frame.get(op.lhs), frame.right(op.rhs));
        if lhs.as_int32().zip(rhs.as_int32()).and_then(|(a, b)| int32_arithmetic(op.operator, a, b)).is_none() {
            feedback.record(op.hint, lhs.seen().union(rhs.seen()));
        }
        frame.set(op.dst, lhs.arithmetic(vm, op.operator, rhs)?);
        return Ok(Flow::Next);
    }
    let op = read().as_compare_jump().expect("each tier has its own loops, returns and plain calls");
    Ok(Flow::jump_if(compare(vm, feedback, op.hint, op.comparison, frame.get(op.lhs), frame.right(op.rhs))? == op.when))
}

fn compare(
    vm: &mut Vm,
    feedback: Feedback,
    hint: Hint,
    comparison: Comparison,
    lhs: Value,
    rhs: Value,
) -> Completion<bool> {
    let seen = lhs.seen().union(rhs.seen());
    if seen != Seen::INT32 {
        feedback.record(hint, seen);
    }
    lhs.compare(vm, comparison, rhs)
}

fn unary(vm: &mut Vm, feedback: Feedback, hint: Hint, operator: Unary, value: Value) -> Completion<Value> {
    let result = note(feedback, hint, value).unary(vm, operator)?;
    if result.as_int32().is_none() {
        feedback.record(hint, value.seen());
    }
    Ok(result)
}

/// Records the kind of an operand that is no int32.
fn note(feedback: Feedback, hint: Hint, value: Value) -> Value {
    if value.as_int32().is_none() {
        feedback.record(hint, value.seen());
    }
    value
}

#[inline(always)]
pub(super) fn switch_target(feedback: Feedback, op: op::Switch, case: i32) -> Option<u32> {
    let table = &feedback.bytecode().switch_tables[op.table as usize];
    table.targets.get(usize::try_from(i64::from(case) - i64::from(table.first_case)).ok()?).copied()
}

pub(crate) fn type_name_text(name: TypeName) -> Value {
    let text = match name {
        TypeName::Undefined => names::undefined,
        TypeName::Object => names::object,
        TypeName::Boolean => names::boolean,
        TypeName::Number => names::number,
        TypeName::String => names::string,
        TypeName::Symbol => names::symbol,
        TypeName::Function => names::function,
        TypeName::BigInt => names::bigint,
    };
    text.to_raw_value()
}

#[inline]
fn initialized(vm: &mut Vm, value: Value) -> Completion<Value> {
    value.present().ok_or_else(|| uninitialized(vm))
}

#[cold]
fn uninitialized(vm: &mut Vm) -> Throw {
    match vm.running_source_text().unwrap_or_default() {
        name if name == "this" || name == "super" => vm.reference_error(
            "Must call super constructor in derived class before accessing 'this' or returning from derived constructor",
        ),
        name => vm.uninitialized(name),
    }
}

fn link_global(
    vm: &mut Vm,
    feedback: Feedback,
    name: tierce_bytecode::Const,
    memo: tierce_bytecode::Memo,
) -> Option<Binding> {
    let binding = feedback.code.link_global(vm, feedback.name(name));
    feedback.set_memo(vm, memo, binding.map_or(Value::HOLE, Gc::value));
    binding
}

fn call_spread(vm: &mut Vm, frame: Frame, feedback: Feedback, op: op::CallSpread) -> Completion<Value> {
    let (callee, this) = (frame.get(op.window.callee()), frame.get(op.window.this()));
    if !callee.is_callable() {
        return Err(vm.not_callable(callee, "a function"));
    }
    feedback.record_call(vm, op.site, callee);
    vm.push_and_invoke(callee, this, Some(frame.cell(op.window.argument(0))), &[], frame.get(op.new_target))
}
