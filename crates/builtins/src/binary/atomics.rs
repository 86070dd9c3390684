//! `Atomics`: <https://tc39.es/ecma262/#sec-atomics-object>

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};
use std::time::Duration;

use tierce_vm::{Builtin, Call, Completion, Flags, Member, Object, TypedArray, TypedKind, Value, Vm, names};

use super::waiting::{self, Waiter};
use super::{holds_bigints, length_in_bounds, valid_view};

pub static ATOMICS: Builtin = Builtin::object(&[
    Member::method("load", 2, load),
    Member::method("store", 3, store),
    Member::method("add", 3, |vm, call| modify(vm, call, u64::wrapping_add)),
    Member::method("sub", 3, |vm, call| modify(vm, call, u64::wrapping_sub)),
    Member::method("and", 3, |vm, call| modify(vm, call, |old, operand| old & operand)),
    Member::method("or", 3, |vm, call| modify(vm, call, |old, operand| old | operand)),
    Member::method("xor", 3, |vm, call| modify(vm, call, |old, operand| old ^ operand)),
    Member::method("exchange", 3, |vm, call| modify(vm, call, |_, operand| operand)),
    Member::method("compareExchange", 4, compare_exchange),
    Member::method("isLockFree", 1, |vm, call| Ok([1.0, 2.0, 4.0, 8.0].contains(&call.arg(0).to_integer(vm)?).into())),
    Member::method("wait", 4, wait),
    Member::method("waitAsync", 4, wait_async),
    Member::method("notify", 3, notify),
    Member::method("pause", 0, pause),
    Member::to_string_tag("Atomics"),
]);

/// An element of an integer array.
#[derive(Clone, Copy)]
struct Location {
    view: TypedArray,
    index: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Any,
    Notify,
    Wait,
}

impl Location {
    /// <https://tc39.es/ecma262/#sec-validateatomicaccessonintegertypedarray>
    fn from_arguments(vm: &mut Vm, call: Call, access: Access) -> Completion<Location> {
        use TypedKind::*;
        let (view, length) = valid_view(vm, call.arg(0))?;
        let requirement = match view.element_kind() {
            Int32 | BigInt64 if access == Access::Wait && !view.buffer.shared => "a typed array on a SharedArrayBuffer",
            Int32 | BigInt64 => "",
            _ if access != Access::Any => "an Int32Array or a BigInt64Array",
            Uint8Clamped | Float16 | Float32 | Float64 => "a typed array of integers",
            _ => "",
        };
        if !requirement.is_empty() {
            return Err(vm.type_error(format_args!("Atomics.{} needs {requirement}", call.callee().native.name)));
        }
        let index = call.arg(1).to_index(vm, "atomic access index")?;
        check_index(vm, index, length).map(|()| Location { view, index: index as usize })
    }

    fn address(self) -> *mut u8 {
        self.view.buffer.data().wrapping_add(self.view.byte_offset + self.index * self.view.element_kind().size())
    }

    /// Stores what `change` makes of the element's bits, if anything, and gives the bits from before.
    fn update(self, vm: &mut Vm, change: impl Fn(u64) -> Option<u64>) -> Completion<u64> {
        let length = length_in_bounds(vm, self.view)?;
        check_index(vm, self.index as u64, length)?;
        macro_rules! update {
            ($atomic:ty) => {{
                // SAFETY: the element was just found to be within its buffer, and views are aligned to their elements.
                let atomic = unsafe { <$atomic>::from_ptr(self.address().cast()) };
                let (Ok(old) | Err(old)) =
                    atomic.fetch_update(SeqCst, SeqCst, |old| change(old as _).map(|new| new as _));
                old as _
            }};
        }
        Ok(match self.view.element_kind().size() {
            1 => update!(AtomicU8),
            2 => update!(AtomicU16),
            4 => update!(AtomicU32),
            _ => update!(AtomicU64),
        })
    }

    /// An operand as an integer or a BigInt, and as the bits of an element.
    fn convert(self, vm: &mut Vm, operand: Value) -> Completion<(Value, u64)> {
        let kind = self.view.element_kind();
        let converted =
            if holds_bigints(kind) { operand.to_bigint(vm)?.value() } else { operand.to_integer(vm)?.into() };
        Ok((converted, converted.to_element_bits(vm, kind)? & (u64::MAX >> (64 - 8 * kind.size()))))
    }

    fn exchange(self, vm: &mut Vm, change: impl Fn(u64) -> Option<u64>) -> Completion<Value> {
        self.update(vm, change).map(|old| Value::from_element_bits(vm, self.view.element_kind(), old))
    }
}

fn check_index(vm: &mut Vm, index: u64, length: usize) -> Completion<()> {
    if index < length as u64 { Ok(()) } else { Err(vm.range_error("Invalid atomic access index")) }
}

fn load(vm: &mut Vm, call: Call) -> Completion<Value> {
    Location::from_arguments(vm, call, Access::Any)?.exchange(vm, |_| None)
}

fn store(vm: &mut Vm, call: Call) -> Completion<Value> {
    let location = Location::from_arguments(vm, call, Access::Any)?;
    let (value, bits) = location.convert(vm, call.arg(2))?;
    location.update(vm, |_| Some(bits)).map(|_| value)
}

/// <https://tc39.es/ecma262/#sec-atomicreadmodifywrite>
fn modify(vm: &mut Vm, call: Call, operation: fn(u64, u64) -> u64) -> Completion<Value> {
    let location = Location::from_arguments(vm, call, Access::Any)?;
    let (_, operand) = location.convert(vm, call.arg(2))?;
    location.exchange(vm, |old| Some(operation(old, operand)))
}

fn compare_exchange(vm: &mut Vm, call: Call) -> Completion<Value> {
    let location = Location::from_arguments(vm, call, Access::Any)?;
    let ((_, expected), (_, replacement)) = (location.convert(vm, call.arg(2))?, location.convert(vm, call.arg(3))?);
    location.exchange(vm, |old| (old == expected).then_some(replacement))
}

/// <https://tc39.es/ecma262/#sec-dowait>, up to the waiting. Gives the waiter, or the outcome if that is already known.
fn begin_wait(vm: &mut Vm, call: Call, blocks: bool) -> Completion<Result<Waiter, &'static str>> {
    let location = Location::from_arguments(vm, call, Access::Wait)?;
    let (_, expected) = location.convert(vm, call.arg(2))?;
    let milliseconds = call.arg(3).to_number(vm)?;
    let timeout = if milliseconds <= 0.0 {
        Some(Duration::ZERO)
    } else {
        Duration::try_from_secs_f64(milliseconds / 1000.0).ok()
    };
    if blocks && !waiting::can_block(vm) {
        return Err(vm.type_error("Atomics.wait cannot be called in this context"));
    }
    let waiter = Waiter::enlist(location.view.buffer, location.address().addr(), timeout, || {
        location.update(vm, |_| None).map(|old| old == expected)
    })?;
    Ok(waiter
        .ok_or("not-equal")
        .and_then(|waiter| if timeout == Some(Duration::ZERO) { Err(waiter.leave()) } else { Ok(waiter) }))
}

fn wait(vm: &mut Vm, call: Call) -> Completion<Value> {
    let outcome = begin_wait(vm, call, true)?.map_or_else(Ok, |waiter| waiter.block(vm))?;
    Ok(vm.new_string(outcome).value())
}

fn wait_async(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (begun, result) = (begin_wait(vm, call, false)?, Object::new(vm));
    result.put(vm, "async", begun.is_ok().into(), Flags::DEFAULT);
    let value = match begun {
        Ok(waiter) => waiter.into_promise(vm).value(),
        Err(outcome) => vm.new_string(outcome).value(),
    };
    result.put(vm, names::value, value, Flags::DEFAULT);
    Ok(result.value())
}

/// <https://tc39.es/ecma262/#sec-atomics.notify>
fn notify(vm: &mut Vm, call: Call) -> Completion<Value> {
    let location = Location::from_arguments(vm, call, Access::Notify)?;
    let count = call.arg(2).defined().map_or(Ok(f64::INFINITY), |count| count.to_integer(vm))?;
    Ok(if location.view.buffer.shared { waiting::notify(vm, location.address().addr(), count as usize) } else { 0 }
        .into())
}

/// <https://tc39.es/proposal-atomics-microwait/#Atomics.pause>
fn pause(vm: &mut Vm, call: Call) -> Completion<Value> {
    if call.arg(0).defined().is_some_and(|count| count.as_number().is_none_or(|count| count.fract() != 0.0)) {
        return Err(vm.type_error(format_args!("{} is not an integer", call.arg(0).describe())));
    }
    std::hint::spin_loop();
    Ok(Value::UNDEFINED)
}
