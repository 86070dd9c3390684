//! The instructions of `for…of` and `for…in`.

use tierce_bytecode::op;
use tierce_feedback::Seen;

use super::Flow;
use crate::code::Feedback;
use crate::stack::Frame;
use crate::{Array, CommonShape, Completion, IteratorRecord, Validity, Value, Vm};

const NO_SHAPE: Value = Value::int32(-1);

pub(super) fn get_iterator(vm: &mut Vm, frame: Frame, feedback: Feedback, op: op::GetIterator) -> Completion<()> {
    let iterable = frame.get(op.src);
    let standard = vm.common_shape(CommonShape::Array);
    if iterable.as_plainly_iterable_array(vm).is_none_or(|array| array.object().shape(vm) != standard) {
        feedback.record(op.hint, Seen::OBJECT);
    }
    let record = IteratorRecord::open(vm, iterable)?;
    frame.set(op.iterator, record.iterator);
    frame.set(op.next, record.next);
    Ok(())
}

pub(super) fn append_spread(vm: &mut Vm, frame: Frame, feedback: Feedback, op: op::AppendSpread) -> Completion<()> {
    let (iterable, standard) = (frame.get(op.src), vm.common_shape(CommonShape::Array));
    let is_plain =
        |array: &crate::Array| array.object().shape(vm) == standard && array.is_dense() && !array.may_have_holes();
    feedback.record(op.hint, Seen::length(iterable.as_array().filter(is_plain).map(crate::Array::len)));
    vm.append_all(frame.cell(op.array), iterable)
}

/// A step through a dense array that meets no hole.
#[inline(always)]
pub(super) fn step_array(frame: Frame, op: op::IteratorStep) -> Option<Flow> {
    let (index, array) =
        (frame.get(op.next).as_int32()?, frame.get(op.iterator).as_array().filter(|array| array.is_dense())?);
    if index as usize >= array.len() {
        return Some(Flow::Jump);
    }
    frame.set(op.dst, array.get(index as usize)?);
    frame.set(op.next, Value::int32(index + 1));
    Some(Flow::Next)
}

pub(super) fn iterator_step(vm: &mut Vm, frame: Frame, feedback: Feedback, op: op::IteratorStep) -> Completion<Flow> {
    if let Some(flow) = step_array(frame, op) {
        return Ok(flow);
    }
    let mut record = IteratorRecord { iterator: frame.get(op.iterator), next: frame.get(op.next) };
    if let Some(entry) = record.step_entry(vm) {
        feedback.record(op.hint, Seen::ENTRY);
        let Some((key, value)) = entry else { return Ok(Flow::Jump) };
        frame.set(op.dst, Array::of(vm, &[key, value]).value());
        return Ok(Flow::Next);
    }
    feedback.record(op.hint, Seen::OBJECT);
    let Some(value) = record.step(vm)? else { return Ok(Flow::Jump) };
    frame.set(op.dst, value);
    frame.set(op.next, record.next);
    Ok(Flow::Next)
}

/// Whether to jump, if the instruction's memo is enough to tell.
#[inline(always)]
pub(super) fn is_known_plain(frame: Frame, feedback: Feedback, op: op::JumpIfNothingToClose) -> Option<bool> {
    if frame.get(op.next).as_int32().is_none() {
        return Some(false);
    }
    // SAFETY: the memo is a hole or a validity cell.
    let validity: Validity = unsafe { feedback.memo(op.validity).present()?.assume() };
    validity.holds().then_some(true)
}

pub(super) fn has_nothing_to_close(
    vm: &mut Vm,
    frame: Frame,
    feedback: Feedback,
    op: op::JumpIfNothingToClose,
) -> bool {
    is_known_plain(frame, feedback, op).unwrap_or_else(|| {
        let Some([_, of_iterators]) = vm.realm().plain_array_iteration(vm) else { return false };
        feedback.set_memo(vm, op.validity, of_iterators.value());
        true
    })
}

pub(super) fn for_in_start(vm: &mut Vm, frame: Frame, op: op::ForInStart) -> Completion<()> {
    let subject = frame.get(op.object);
    let (object, (keys, shape)) = if subject.is_nullish() {
        (subject, (Array::list(vm), None))
    } else {
        let object = subject.to_object(vm)?;
        (object.value(), object.keys_to_enumerate(vm)?)
    };
    frame.set(op.object, object);
    frame.set(op.keys, keys.value());
    frame.set(op.shape, shape.map_or(NO_SHAPE, |shape| Value::int32(shape.id().0 as i32)));
    frame.set(op.cursor, Value::int32(0));
    Ok(())
}

pub(super) fn for_in_step(vm: &mut Vm, frame: Frame, op: op::ForInStep) -> Completion<Flow> {
    let (Some(object), Some(keys)) = (frame.get(op.object).as_object(), frame.get(op.keys).as_array()) else {
        return Ok(Flow::Jump);
    };
    for cursor in frame.get(op.cursor).as_int32().unwrap_or_default() as usize..keys.len() {
        let key = keys.at(cursor).to_key(vm)?;
        let unchanged = frame.get(op.shape) == Value::int32(object.shape_id().0 as i32);
        if unchanged || object.still_enumerates(vm, key)? {
            frame.set(op.dst, key.to_value(vm));
            frame.set(op.cursor, Value::int32(cursor as i32 + 1));
            return Ok(Flow::Next);
        }
    }
    Ok(Flow::Jump)
}
