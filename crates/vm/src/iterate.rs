//! <https://tc39.es/ecma262/#sec-operations-on-iterator-objects>

use crate::{Array, CommonShape, Completion, Object, Throw, Value, Vm, names, symbols};

/// An iterator and its `next` method. For an array that iterates in the standard way, no iterator is made: these are
/// the array and the next index, as an int32.
#[derive(Clone, Copy)]
pub struct IteratorRecord {
    pub iterator: Value,
    pub next: Value,
}
crate::trace_fields!(IteratorRecord: iterator, next);

impl IteratorRecord {
    /// <https://tc39.es/ecma262/#sec-getiterator>
    pub fn open(vm: &mut Vm, iterable: Value) -> Completion<IteratorRecord> {
        if iterable.as_plainly_iterable_array(vm).is_some() {
            return Ok(IteratorRecord { iterator: iterable, next: Value::int32(0) });
        }
        let method = if iterable.is_nullish() { iterable } else { iterable.get(vm, symbols::ITERATOR)? };
        if !method.is_callable() {
            return Err(vm.not_callable(iterable, "iterable"));
        }
        IteratorRecord::from_method(vm, iterable, method)
    }

    /// <https://tc39.es/ecma262/#sec-getiteratorfrommethod>
    pub fn from_method(vm: &mut Vm, iterable: Value, method: Value) -> Completion<IteratorRecord> {
        match vm.call(method, iterable, &[])?.as_object() {
            Some(iterator) => IteratorRecord::direct(vm, iterator),
            None => Err(vm.type_error("Result of the Symbol.iterator method is not an object")),
        }
    }

    /// <https://tc39.es/ecma262/#sec-getiteratordirect>
    pub fn direct(vm: &mut Vm, iterator: Object) -> Completion<IteratorRecord> {
        let next = iterator.get(vm, names::next)?;
        // Any number would fail when called, and an int32 would be taken for an index.
        Ok(IteratorRecord {
            iterator: iterator.value(),
            next: next.as_int32().map_or(next, |int| Value::double(int.into())),
        })
    }

    /// <https://tc39.es/ecma262/#sec-iteratorstepvalue>
    #[inline(always)]
    pub fn step(&mut self, vm: &mut Vm) -> Completion<Option<Value>> {
        if let (Some(index), Some(array)) = (self.next.as_int32(), self.iterator.as_array()) {
            let index = index as u32;
            if index as usize >= array.len() {
                return Ok(None);
            }
            self.next = Value::int32((index + 1) as i32);
            return array.get(index as usize).map_or_else(|| inherited_element(vm, array, index), Ok).map(Some);
        }
        if let Some(step) = self.next.as_native().and_then(|next| next.native.step).filter(|_| !vm.many_realms) {
            vm.check_native_stack()?;
            return step(vm, self.iterator);
        }
        self.call_next(vm)
    }

    #[inline(never)]
    fn call_next(self, vm: &mut Vm) -> Completion<Option<Value>> {
        let result = vm.call(self.next, self.iterator, &[])?;
        let Some(result) = result.as_object() else {
            return Err(vm.type_error(format_args!("Iterator result {} is not an object", result.describe())));
        };
        if result.get(vm, names::done)?.to_boolean() { Ok(None) } else { result.get(vm, names::value).map(Some) }
    }

    /// A step of a builtin iterator of entries, if this is one. With several realms, the entry's would be in doubt.
    #[inline(always)]
    pub(crate) fn step_entry(self, vm: &Vm) -> Option<Option<(Value, Value)>> {
        self.next.as_native()?.native.step_entry.filter(|_| !vm.many_realms)?(self.iterator)
    }

    /// <https://tc39.es/ecma262/#sec-iteratorclose>, after a normal completion.
    pub fn close(self, vm: &mut Vm) -> Completion<()> {
        let iterator = match self.next.as_int32().zip(self.iterator.as_array()) {
            Some(_) if vm.realm().plain_array_iteration(vm).is_some() => return Ok(()),
            // Array iterators may have gained a `return` method since this one was left out.
            Some((index, array)) => (vm.library.array_iterator)(vm, array, index as u32).value(),
            None => self.iterator,
        };
        let Some(method) = iterator.get_method(vm, names::return_)? else { return Ok(()) };
        match vm.call(method, iterator, &[])? {
            result if result.is_object() => Ok(()),
            result => Err(vm.type_error(format_args!("Iterator result {} is not an object", result.describe()))),
        }
    }

    /// Closes the iterator, and goes on with `throw` whatever that does.
    #[cold]
    pub fn close_and_throw(self, vm: &mut Vm, throw: Throw) -> Throw {
        let Ok(exception) = vm.catch(throw) else { return throw };
        match self.close(vm).or_else(|inner| vm.catch(inner).map(drop)) {
            Ok(()) => vm.throw(exception),
            Err(termination) => termination,
        }
    }

    /// Calls `visit` with each remaining value, and closes the iterator if that throws.
    pub fn for_each(mut self, vm: &mut Vm, mut visit: impl FnMut(&mut Vm, Value) -> Completion<()>) -> Completion<()> {
        while let Some(value) = self.step(vm)? {
            visit(vm, value).map_err(|throw| self.close_and_throw(vm, throw))?;
            vm.poll()?;
        }
        Ok(())
    }
}

#[cold]
fn inherited_element(vm: &mut Vm, array: Array, index: u32) -> Completion<Value> {
    array.object().get(vm, index)
}

impl Value {
    /// The array, if iterating it does no more than read its `length` and its elements in order.
    #[inline]
    pub fn as_plainly_iterable_array(self, vm: &mut Vm) -> Option<Array> {
        let (array, realm) = (self.as_array()?, vm.realm());
        let (shape, standard) = (array.object().shape(vm), realm.common_shape(vm, CommonShape::Array));
        let inherits =
            shape == standard || shape.prototype() == standard.prototype() && shape.lookup(symbols::ITERATOR).is_none();
        (inherits && realm.plain_array_iteration(vm).is_some()).then_some(array)
    }
}

impl Vm {
    /// Calls `visit` with each value of `iterable`, and closes the iterator if that throws.
    pub fn iterate(&mut self, iterable: Value, visit: impl FnMut(&mut Vm, Value) -> Completion<()>) -> Completion<()> {
        IteratorRecord::open(self, iterable)?.for_each(self, visit)
    }

    /// Appends the values of `iterable` to a dense array.
    pub fn append_all(&mut self, array: Array, iterable: Value) -> Completion<()> {
        match iterable.as_plainly_iterable_array(self).filter(|source| source.is_dense() && !source.may_have_holes()) {
            Some(source) => array.extend_from(self, source, 0..source.len()),
            None => self.iterate(iterable, |vm, value| array.push(vm, value)),
        }
    }

    /// `{ value, done }`
    #[inline]
    pub fn new_iterator_result(&mut self, value: Value, done: bool) -> Object {
        let shape = self.common_shape(CommonShape::IteratorResult);
        Object::with_shape(self, shape, &[value, done.into()])
    }
}
