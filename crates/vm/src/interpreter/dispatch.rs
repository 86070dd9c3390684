//! The interpreter's loop. It has the fast paths only, and leaves all else to [`step`].

use tierce_bytecode::{Arithmetic, Comparison, Instruction, Op, Opcode, Register, op};

use super::operators::{arithmetic, compare};
use super::{Flow, iteration, literals, prologue, step};
use crate::code::Feedback;
use crate::stack::Frame;
use crate::{Binding, Completion, Environment, Throw, Value, Vm, tiers};

/// How a frame that is already set up goes on.
#[derive(Clone, Copy)]
pub(crate) enum Start {
    At(u32),
    /// As if the instruction at this `pc` had thrown the pending exception.
    Throwing(u32),
}

/// Runs `frame` until `outermost` returns. The frames between the two must be stopped in plain calls.
#[inline(never)]
pub(crate) fn run(vm: &mut Vm, outermost: Frame, mut frame: Frame, mut start: Start) -> Completion<Value> {
    loop {
        let pc = match start {
            Start::At(pc) => pc,
            Start::Throwing(pc) => unwind(vm, outermost, &mut frame, pc)?,
        };
        // SAFETY: the frame is whole, and `pc` is the start of one of its instructions.
        match unsafe { dispatch(vm, outermost, frame, pc) } {
            Exit::Return(result) => return result,
            Exit::Throw(at, pc) => (frame, start) = (at, Start::Throwing(pc)),
        }
    }
}

/// Finds the handler for the pending exception, dropping frames as needed, and gives its `pc`.
#[cold]
fn unwind(vm: &mut Vm, outermost: Frame, frame: &mut Frame, mut pc: u32) -> Completion<u32> {
    loop {
        if let Some(handler) = frame.feedback().bytecode().handler_at(pc) {
            frame.set(handler.exception, vm.catch(Throw::PENDING)?);
            return Ok(handler.target);
        }
        if *frame == outermost {
            return Err(Throw::PENDING);
        }
        (*frame, pc) = caller_of(*frame);
    }
}

#[inline(always)]
fn caller_of(frame: Frame) -> (Frame, u32) {
    let link = frame.link();
    (Frame(frame.0.wrapping_sub(link.script_distance())), link.site())
}

enum Exit {
    Return(Completion<Value>),
    Throw(Frame, u32),
}

/// # Safety
/// The frame must be whole, and `start` the `pc` of one of its instructions.
#[inline(never)]
unsafe fn dispatch(vm: &mut Vm, outermost: Frame, mut frame: Frame, start: u32) -> Exit {
    let mut feedback = frame.feedback();
    let mut pc = feedback.instructions.wrapping_add(start as usize);

    // SAFETY: `pc` moves only by an instruction's length or to a target that the generator gave, so it is always at the
    // start of an instruction, whose operands are of the types that the op table says.
    unsafe {
        'dispatch: loop {
            macro_rules! go {
                ($words:expr) => {{
                    pc = pc.offset($words as isize);
                    continue 'dispatch;
                }};
            }
            macro_rules! throw {
                () => {
                    return Exit::Throw(frame, pc.offset_from(feedback.instructions) as u32)
                };
            }
            /// Runs `$body` on the operands. It gives `None` to have `step` do the instruction instead.
            macro_rules! fast {
                ($name:ident, |$op:ident| $body:expr) => {{
                    let $op = op::$name::read(pc);
                    if Option::is_some(&$body) {
                        go!(op::$name::LENGTH);
                    }
                }};
            }
            macro_rules! always {
                ($name:ident, |$op:ident| $body:expr) => {{
                    let $op = op::$name::read(pc);
                    $body;
                    go!(op::$name::LENGTH);
                }};
            }
            /// Sets `dst` to what `$body` gives, if it gives anything.
            macro_rules! load {
                ($name:ident, |$op:ident| $body:expr) => {
                    fast!($name, |$op| Option::map($body, |value| frame.set($op.dst, value)))
                };
            }
            macro_rules! branch {
                ($name:ident, |$op:ident| $body:expr) => {{
                    let $op = op::$name::read(pc);
                    match $body {
                        Some(result) if result == $op.when.get() => go!($op.target.0),
                        Some(_) => go!(op::$name::LENGTH),
                        None => {}
                    }
                }};
            }
            macro_rules! right {
                (Register, $operand:expr) => {
                    frame.get($operand)
                };
                (Int, $operand:expr) => {
                    Value::int32($operand)
                };
            }
            macro_rules! binary {
                ($name:ident, $operator:ident, $right:ident) => {
                    load!($name, |op| arithmetic(
                        vm,
                        feedback.hint(op.hint),
                        Arithmetic::$operator,
                        frame.get(op.lhs),
                        right!($right, op.rhs)
                    ))
                };
            }
            macro_rules! comparing {
                ($name:ident, $comparison:ident, $right:ident) => {
                    branch!($name, |op| compare(
                        vm,
                        feedback.hint(op.hint),
                        Comparison::$comparison,
                        frame.get(op.lhs),
                        right!($right, op.rhs)
                    ))
                };
            }
            macro_rules! int32 {
                ($name:ident, $operation:expr) => {
                    load!($name, |op| frame.get(op.src).as_int32().and_then($operation).map(Value::int32))
                };
            }
            macro_rules! cached {
                ($op:ident, $key:expr, $value:expr) => {
                    feedback.site($op.site).try_quickly(vm, frame.get($op.object), $key, $value)
                };
            }
            /// Ends the frame with a result that no handler of its own may see.
            macro_rules! leave {
                ($result:expr) => {{
                    let result: Completion<Value> = $result;
                    if frame == outermost {
                        return Exit::Return(result);
                    }
                    let site;
                    (frame, site) = caller_of(frame);
                    feedback = frame.feedback();
                    pc = feedback.instructions.add(site as usize);
                    let Ok(value) = result else { throw!() };
                    // Every call has its `dst` first.
                    frame.set(op::Call::read(pc).dst, value);
                    go!(pc.cast::<Opcode>().read().length());
                }};
            }
            macro_rules! call {
                ($name:ident, $op:ident, $new_target:expr) => {{
                    let (callee, count) = (frame.get($op.window.callee()), usize::from($op.window.argument_count));
                    let new_target = $new_target;
                    feedback.record_call(vm, $op.site, callee);
                    let inner = frame.link_at(feedback, $op.window.base.0.into(), pc);
                    let result = match callee.as_closure() {
                        Some(closure) if closure.code.entry.get() == prologue::entry() => {
                            let entered = match closure.code.feedback.get() {
                                Some(linked) if enter_plainly(vm, inner, linked, count) => Ok(true),
                                _ => prologue::prepare(vm, inner, count, new_target),
                            };
                            match entered {
                                Ok(true) => {
                                    (frame, feedback) = (inner, inner.feedback());
                                    pc = feedback.instructions;
                                    continue 'dispatch;
                                }
                                other => other.and_then(|_| call_out(vm, inner, count, new_target)),
                            }
                        }
                        _ => call_out(vm, inner, count, new_target),
                    };
                    let Ok(value) = result else { throw!() };
                    frame.set($op.dst, value);
                    go!(op::$name::LENGTH);
                }};
            }

            match pc.cast::<Opcode>().read() {
                Opcode::Move => always!(Move, |op| frame.set(op.dst, frame.get(op.src))),
                Opcode::LoadInt => always!(LoadInt, |op| frame.set(op.dst, Value::int32(op.value))),
                Opcode::LoadConst => always!(LoadConst, |op| frame.set(op.dst, feedback.constant(op.constant))),
                Opcode::LoadUndefined => always!(LoadUndefined, |op| frame.set(op.dst, Value::UNDEFINED)),
                Opcode::LoadNull => always!(LoadNull, |op| frame.set(op.dst, Value::NULL)),
                Opcode::LoadBoolean => always!(LoadBoolean, |op| frame.set(op.dst, op.value.get().into())),
                Opcode::LoadHole => always!(LoadHole, |op| frame.set(op.dst, Value::HOLE)),
                Opcode::CheckInitialized => fast!(CheckInitialized, |op| frame.get(op.src).present()),
                Opcode::CoerceThis => fast!(CoerceThis, |op| frame.get(op.this).as_object()),

                Opcode::LoadOuterEnvironment => {
                    always!(LoadOuterEnvironment, |op| frame.set(op.dst, frame.callee().environment))
                }
                Opcode::NewEnvironment => {
                    always!(NewEnvironment, |op| literals::new_environment(vm, frame, feedback, op))
                }
                Opcode::GetScoped => load!(GetScoped, |op| slot(frame.cell(op.environment), op.slot).read().present()),
                Opcode::SetScoped => {
                    always!(SetScoped, |op| set_slot(vm, frame.cell(op.environment), op.slot, frame.get(op.src)))
                }
                Opcode::GetOuter => {
                    load!(GetOuter, |op| slot(frame.outer_environment(op.depth), op.slot).read().present())
                }
                Opcode::SetOuter => {
                    always!(SetOuter, |op| set_slot(vm, frame.outer_environment(op.depth), op.slot, frame.get(op.src)))
                }
                Opcode::GetBinding => load!(GetBinding, |op| Binding::get(frame.cell(op.binding)).present()),
                Opcode::GetGlobal => {
                    load!(GetGlobal, |op| linked(feedback, op.binding).and_then(|binding| binding.get().present()))
                }
                Opcode::SetGlobal => fast!(SetGlobal, |op| {
                    let binding = linked(feedback, op.binding).filter(|binding| binding.is_mutated());
                    binding.map(|binding| binding.set(vm, frame.get(op.src)))
                }),

                Opcode::Add => binary!(Add, Add, Register),
                Opcode::Sub => binary!(Sub, Sub, Register),
                Opcode::Mul => binary!(Mul, Mul, Register),
                Opcode::Div => binary!(Div, Div, Register),
                Opcode::Mod => binary!(Mod, Mod, Register),
                Opcode::BitAnd => binary!(BitAnd, BitAnd, Register),
                Opcode::BitOr => binary!(BitOr, BitOr, Register),
                Opcode::BitXor => binary!(BitXor, BitXor, Register),
                Opcode::Shl => binary!(Shl, Shl, Register),
                Opcode::Shr => binary!(Shr, Shr, Register),
                Opcode::UShr => binary!(UShr, UShr, Register),
                Opcode::AddInt => binary!(AddInt, Add, Int),
                Opcode::SubInt => binary!(SubInt, Sub, Int),
                Opcode::MulInt => binary!(MulInt, Mul, Int),
                Opcode::BitAndInt => binary!(BitAndInt, BitAnd, Int),
                Opcode::BitOrInt => binary!(BitOrInt, BitOr, Int),
                Opcode::ShlInt => binary!(ShlInt, Shl, Int),
                Opcode::ShrInt => binary!(ShrInt, Shr, Int),
                Opcode::UShrInt => binary!(UShrInt, UShr, Int),
                Opcode::Negate => int32!(Negate, |int| int.checked_neg().filter(|&negated| negated != 0)),
                Opcode::BitNot => int32!(BitNot, |int| Some(!int)),
                Opcode::Increment => int32!(Increment, |int| int.checked_add(1)),
                Opcode::Decrement => int32!(Decrement, |int| int.checked_sub(1)),
                Opcode::ToNumber => int32!(ToNumber, Some),
                Opcode::ToNumeric => int32!(ToNumeric, Some),
                Opcode::ToPropertyKey => int32!(ToPropertyKey, Some),
                Opcode::Not => always!(Not, |op| frame.set(op.dst, (!frame.get(op.src).to_boolean()).into())),
                Opcode::Compare => load!(Compare, |op| {
                    let result =
                        compare(vm, feedback.hint(op.hint), op.comparison, frame.get(op.lhs), frame.get(op.rhs));
                    result.map(|result| Value::boolean(result == op.when.get()))
                }),

                Opcode::Jump => go!(op::Jump::read(pc).target.0),
                Opcode::Loop => {
                    feedback.budget.set(feedback.budget.get() - tiers::LOOP_COST);
                    if feedback.budget.get() < 0 || vm.signal().is_raised() {
                        vm.publish(frame, feedback, pc);
                        let Ok(()) = vm.poll() else { throw!() };
                        let at = pc.offset_from(feedback.instructions) as u32;
                        if let Some(Some(result)) = (feedback.budget.get() < 0).then(|| tiers::on_loop(vm, frame, at)) {
                            leave!(result);
                        }
                    }
                    go!(op::Loop::read(pc).target.0);
                }
                Opcode::JumpIfTruthy => branch!(JumpIfTruthy, |op| Some(frame.get(op.src).to_boolean())),
                Opcode::JumpIfUndefined => branch!(JumpIfUndefined, |op| Some(frame.get(op.src).is_undefined())),
                Opcode::JumpIfNull => branch!(JumpIfNull, |op| Some(frame.get(op.src).is_null())),
                Opcode::JumpIfNullish => branch!(JumpIfNullish, |op| Some(frame.get(op.src).is_nullish())),
                Opcode::JumpIfTypeOf => branch!(JumpIfTypeOf, |op| Some(frame.get(op.src).type_name() == { op.name })),
                Opcode::JumpIfObject => branch!(JumpIfObject, |op| Some(frame.get(op.src).is_object())),
                Opcode::JumpIfEqual => comparing!(JumpIfEqual, Equal, Register),
                Opcode::JumpIfStrictEqual => comparing!(JumpIfStrictEqual, StrictEqual, Register),
                Opcode::JumpIfLess => comparing!(JumpIfLess, Less, Register),
                Opcode::JumpIfLessEqual => comparing!(JumpIfLessEqual, LessEqual, Register),
                Opcode::JumpIfGreater => comparing!(JumpIfGreater, Greater, Register),
                Opcode::JumpIfGreaterEqual => comparing!(JumpIfGreaterEqual, GreaterEqual, Register),
                Opcode::JumpIfEqualInt => comparing!(JumpIfEqualInt, Equal, Int),
                Opcode::JumpIfStrictEqualInt => comparing!(JumpIfStrictEqualInt, StrictEqual, Int),
                Opcode::JumpIfLessInt => comparing!(JumpIfLessInt, Less, Int),
                Opcode::JumpIfLessEqualInt => comparing!(JumpIfLessEqualInt, LessEqual, Int),
                Opcode::JumpIfGreaterInt => comparing!(JumpIfGreaterInt, Greater, Int),
                Opcode::JumpIfGreaterEqualInt => comparing!(JumpIfGreaterEqualInt, GreaterEqual, Int),
                Opcode::Switch => {
                    let op = op::Switch::read(pc);
                    if let Some(case) = frame.get(op.src).as_int32() {
                        let Some(target) = step::switch_target(feedback, op, case) else { go!(op::Switch::LENGTH) };
                        pc = feedback.instructions;
                        go!(target);
                    }
                }
                Opcode::Return => leave!(Ok(frame.get(op::Return::read(pc).src))),

                Opcode::GetProperty => load!(GetProperty, |op| get_named(vm, feedback, op.site, frame.get(op.object))),
                Opcode::GetMethod => load!(GetMethod, |op| {
                    let object = frame.get(op.object);
                    get_named(vm, feedback, op.site, object).inspect(|_| frame.set(op.this, object))
                }),
                Opcode::SetProperty => {
                    fast!(SetProperty, |op| match feedback.site(op.site).own_slot(frame.get(op.object)) {
                        Some((object, slot)) => {
                            vm.store(object, slot, frame.get(op.src));
                            Some(())
                        }
                        None => cached!(op, Value::UNDEFINED, frame.get(op.src)).map(drop),
                    })
                }
                Opcode::DefineProperty => fast!(DefineProperty, |op| cached!(op, Value::UNDEFINED, frame.get(op.src))),
                Opcode::GetElement => load!(GetElement, |op| {
                    let element = feedback.site(op.site).element_of(frame.get(op.object), frame.get(op.key));
                    element.or_else(|| cached!(op, frame.get(op.key), Value::UNDEFINED))
                }),
                Opcode::GetPrivate => load!(GetPrivate, |op| cached!(op, frame.get(op.key), Value::UNDEFINED)),
                Opcode::SetElement => fast!(SetElement, |op| cached!(op, frame.get(op.key), frame.get(op.src))),
                Opcode::SetPrivate => fast!(SetPrivate, |op| cached!(op, frame.get(op.key), frame.get(op.src))),
                Opcode::NewObject => always!(NewObject, |op| literals::new_object(vm, frame, feedback, op)),
                Opcode::NewClosure => always!(NewClosure, |op| literals::new_closure(vm, frame, feedback, op)),

                Opcode::Call => {
                    let op = op::Call::read(pc);
                    call!(Call, op, Value::UNDEFINED)
                }
                Opcode::CallPlain => {
                    let op = op::CallPlain::read(pc);
                    frame.set(op.window.this(), Value::UNDEFINED);
                    call!(CallPlain, op, Value::UNDEFINED)
                }
                Opcode::Construct => {
                    let op = op::Construct::read(pc);
                    call!(Construct, op, frame.get(op.new_target))
                }
                Opcode::CreateThis => load!(CreateThis, |op| {
                    feedback.site(op.site).try_quickly(
                        vm,
                        frame.get(op.new_target),
                        frame.get(op.callee),
                        Value::UNDEFINED,
                    )
                }),
                Opcode::ConstructResult => always!(ConstructResult, |op| if !frame.get(op.result).is_object() {
                    frame.set(op.result, frame.get(op.this));
                }),

                Opcode::IteratorStep => match iteration::step_array(frame, op::IteratorStep::read(pc)) {
                    Some(Flow::Next) => go!(op::IteratorStep::LENGTH),
                    Some(_) => go!(op::IteratorStep::read(pc).target.0),
                    None => {}
                },
                Opcode::JumpIfNothingToClose => {
                    let op = op::JumpIfNothingToClose::read(pc);
                    match iteration::is_known_plain(frame, feedback, op) {
                        Some(true) => go!(op.target.0),
                        Some(false) => go!(op::JumpIfNothingToClose::LENGTH),
                        None => {}
                    }
                }
                Opcode::Suspend => {
                    let op = op::Suspend::read(pc);
                    crate::language::suspend(vm, frame, op);
                    leave!(Ok(frame.get(op.value)))
                }
                _ => {}
            }

            let Some(next) = step_slowly(vm, frame, pc) else { throw!() };
            pc = next.as_ptr();
        }
    }
}

/// Runs the instruction at `pc` through [`step`], and gives the next one unless it throws.
#[inline(never)]
unsafe fn step_slowly(vm: &mut Vm, frame: Frame, pc: *const u16) -> Option<std::ptr::NonNull<u16>> {
    let feedback = frame.feedback();
    vm.publish(frame, feedback, pc);
    // SAFETY: the dispatch loop passes its own frame and instruction.
    let next = unsafe {
        match step(vm, frame, pc).ok()? {
            Flow::Next => pc.add(pc.cast::<Opcode>().read().length() as usize),
            Flow::Jump => pc.offset(Instruction::read(pc).target().map_or(0, |target| target.0 as isize)),
            Flow::Goto(target) => feedback.instructions.add(target as usize),
        }
    };
    std::ptr::NonNull::new(next.cast_mut())
}

/// Enters a function that needs no more than its parameters padded, unless something else is due.
#[inline(always)]
fn enter_plainly(vm: &Vm, frame: Frame, feedback: Feedback, count: usize) -> bool {
    let budget = feedback.budget.get() - tiers::CALL_COST;
    let fits = frame.0.wrapping_add(feedback.register_count as usize) <= vm.stack_end;
    let plain = feedback.plain_prologue && budget >= 0 && fits && !vm.signal().is_raised();
    if plain {
        feedback.budget.set(budget);
        feedback.entries.update(|count| count.wrapping_add(1));
        frame.set_feedback(feedback);
        prologue::pad_parameters(frame, feedback, count);
    }
    plain
}

/// Calls what the loop cannot run itself.
#[inline(never)]
fn call_out(vm: &mut Vm, frame: Frame, count: usize, new_target: Value) -> Completion<Value> {
    let callee = frame.get(Register::CALLEE);
    if !callee.is_callable() {
        vm.top = frame.0;
        return Err(vm.not_callable(callee, "a function"));
    }
    vm.invoke(frame, count, new_target)
}

#[inline(always)]
fn get_named(vm: &mut Vm, feedback: Feedback, site: tierce_bytecode::Site, object: Value) -> Option<Value> {
    let site = feedback.site(site);
    match site.own_slot(object) {
        // SAFETY: the slot is one of the object's.
        Some((_, slot)) => Some(unsafe { slot.read() }),
        None => site.constant_for(object).or_else(|| site.try_quickly(vm, object, Value::UNDEFINED, object)),
    }
}

#[inline(always)]
fn slot(environment: Environment, index: u32) -> *mut Value {
    environment.tail::<Value>().wrapping_add(index as usize)
}

#[inline(always)]
unsafe fn set_slot(vm: &mut Vm, environment: Environment, index: u32, value: Value) {
    // SAFETY: the caller has the index from an instruction, and so from the generator.
    unsafe { vm.store(environment, slot(environment, index), value) }
}

#[inline(always)]
fn linked(feedback: Feedback, memo: tierce_bytecode::Memo) -> Option<Binding> {
    // SAFETY: the memo of a global is a hole or its binding.
    feedback.memo(memo).present().map(|binding| unsafe { binding.assume() })
}
