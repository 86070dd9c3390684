//! Calls that start or end in Rust.

use tierce_bytecode::{FunctionKind, Register};
use tierce_layout::frame::{FEEDBACK, FIRST_ARGUMENT, Link};

use crate::stack::Frame;
use crate::{
    Array, Completion, NativeFunction, Object, Payload, Record, Shape, Standard, Throw, Value, Vm, interpreter,
};

pub const MAX_ARGUMENT_COUNT: usize = 1 << 19;

/// Where a native frame keeps `new.target`, since it has no feedback.
const NEW_TARGET: Register = Register(FEEDBACK as u16);

/// The arguments of a native function. It is two words, so that it is passed in registers.
#[derive(Clone, Copy)]
pub struct Call {
    frame: Frame,
    count: usize,
}

impl Call {
    #[inline(always)]
    pub fn this(self) -> Value {
        self.frame.get(Register::THIS)
    }

    #[inline(always)]
    pub fn args(&self) -> &[Value] {
        self.frame.slice(FIRST_ARGUMENT, self.count)
    }

    /// The arguments from `first` on.
    #[inline]
    pub fn args_from(&self, first: usize) -> &[Value] {
        self.args().get(first..).unwrap_or_default()
    }

    /// An argument, or `undefined`.
    #[inline(always)]
    pub fn arg(self, index: usize) -> Value {
        self.args().get(index).copied().unwrap_or_default()
    }

    /// `undefined` unless the function was called as a constructor.
    #[inline(always)]
    pub fn new_target(self) -> Value {
        self.frame.get(NEW_TARGET)
    }

    #[inline(always)]
    pub fn callee(self) -> NativeFunction {
        // SAFETY: only the frames of native functions become calls.
        unsafe { self.frame.get(Register::CALLEE).assume() }
    }

    /// The record that the function was made with.
    pub fn data<T: Payload>(self) -> Record<T> {
        self.callee().data().as_record().expect("a native function knows the type of its own data")
    }
}

/// A result as generated code takes it: 0 for a throw.
#[inline(always)]
pub(crate) fn to_bits(result: Completion<Value>) -> u64 {
    result.map_or(0, Value::bits)
}

/// # Safety
/// `bits` must be what generated code returned.
#[inline(always)]
pub(crate) unsafe fn from_bits(bits: u64) -> Completion<Value> {
    // SAFETY: code returns a live value, or 0 with an exception pending.
    unsafe { Value::from_bits(bits) }.present().ok_or(Throw::PENDING)
}

extern "C" fn call_native_from_code(vm: &mut Vm, frame: Frame, count: u32, new_target: Value) -> u64 {
    to_bits(vm.call_native(frame, count as usize, new_target))
}

tierce_asm::script_entry!(pub(crate) fn native_entry = call_native_from_code);

extern "C" fn refuse_call(vm: &mut Vm, frame: Frame, _: u32, _: Value) -> u64 {
    vm.top = frame.0;
    to_bits(Err(vm.not_callable(frame.get(Register::CALLEE), "a function")))
}

tierce_asm::script_entry!(pub(crate) fn refusing_entry = refuse_call);

impl Vm {
    #[inline(always)]
    fn call_native(&mut self, frame: Frame, count: usize, new_target: Value) -> Completion<Value> {
        let size = (FIRST_ARGUMENT + count) as u32;
        self.top = frame.write_link(size, Link::native(size)).0;
        frame.set(NEW_TARGET, new_target);
        let call = Call { frame, count };
        (call.callee().native.call)(self, call)
    }

    /// Runs the function of a frame that has its link, a callable callee, `this` and the arguments. It leaves `top` stale.
    #[inline(always)]
    pub(crate) fn invoke(&mut self, frame: Frame, count: usize, new_target: Value) -> Completion<Value> {
        let Some(closure) = frame.get(Register::CALLEE).as_closure() else {
            return self.call_native(frame, count, new_target);
        };
        match closure.code.entry.get() {
            entry if entry == interpreter::entry() => interpreter::call(self, frame, count, new_target),
            // SAFETY: this is the function's entry, and the frame is ready for it.
            entry => unsafe { self.enter_code(entry, frame, count, new_target) },
        }
    }

    /// # Safety
    /// `entry` must be generated code that expects `frame` as it is.
    #[inline(always)]
    pub(crate) unsafe fn enter_code(
        &mut self,
        entry: usize,
        frame: Frame,
        count: usize,
        new_target: Value,
    ) -> Completion<Value> {
        // SAFETY: the caller vouches for the code. The pointer is fresh from `self`, so the compiler knows that the
        // code may change the runtime.
        unsafe {
            from_bits(tierce_asm::enter(
                entry,
                std::ptr::from_mut(self).cast(),
                frame.0.cast(),
                count as u64,
                new_target.bits(),
            ))
        }
    }

    /// Runs `body` on a new frame of `size` slots above the innermost one, with only its link written.
    #[inline(always)]
    pub(crate) fn with_frame(
        &mut self,
        size: usize,
        body: impl FnOnce(&mut Vm, Frame) -> Completion<Value>,
    ) -> Completion<Value> {
        let top = self.top;
        if top.wrapping_add(size) > self.stack_end {
            return Err(self.stack_overflow());
        }
        self.check_native_stack()?;
        let result = body(self, Frame(top));
        self.top = top;
        result
    }

    /// <https://tc39.es/ecma262/#sec-call>
    #[inline]
    pub fn call(&mut self, callee: Value, this: Value, arguments: &[Value]) -> Completion<Value> {
        callee.require_callable(self)?;
        self.push_and_invoke(callee, this, None, arguments, Value::UNDEFINED)
    }

    /// <https://tc39.es/ecma262/#sec-construct>. `new_target` must be a constructor.
    pub fn construct(&mut self, callee: Value, arguments: &[Value], new_target: Value) -> Completion<Object> {
        let result = self.call_parts(callee, Value::UNDEFINED, None, arguments, new_target)?;
        result.to_object(self)
    }

    /// A call or, if `new_target` is not `undefined`, a construction. The arguments are the dense elements of `list`,
    /// with holes as `undefined`, and then `more`.
    pub fn call_parts(
        &mut self,
        callee: Value,
        this: Value,
        list: Option<Array>,
        more: &[Value],
        new_target: Value,
    ) -> Completion<Value> {
        if new_target.is_undefined() {
            callee.require_callable(self)?;
            return self.push_and_invoke(callee, this, list, more, new_target);
        }
        if !callee.is_constructor() {
            return Err(self.type_error(format_args!("{} is not a constructor", callee.describe())));
        }
        // Making `this` can run a script, which could change the list.
        let list = list.map(|list| list.copy(self, 0..list.values(self).len())).transpose()?;
        let this = self.create_this(callee, new_target)?;
        let result = self.push_and_invoke(callee, this, list, more, new_target)?;
        Ok(if result.is_object() { result } else { this })
    }

    #[inline(always)]
    pub(crate) fn push_and_invoke(
        &mut self,
        callee: Value,
        this: Value,
        list: Option<Array>,
        more: &[Value],
        new_target: Value,
    ) -> Completion<Value> {
        let listed = list.map_or(0, |list| list.values(self).len());
        let count = listed + more.len();
        self.with_frame(FIRST_ARGUMENT + count, |vm, frame| {
            frame.set(Register::CALLEE, callee);
            frame.set(Register::THIS, this);
            // SAFETY: the frame has room for `count` arguments.
            let write = |index, value| unsafe { frame.0.add(FIRST_ARGUMENT + index).write(value) };
            if let Some(list) = list {
                (0..listed).for_each(|index| write(index, list.at(index)));
            }
            (listed..).zip(more).for_each(|(index, &value)| write(index, value));
            vm.invoke(frame, count, new_target)
        })
    }

    pub fn check_argument_count(&mut self, count: u64) -> Completion<()> {
        if count > MAX_ARGUMENT_COUNT as u64 { Err(self.stack_overflow()) } else { Ok(()) }
    }

    /// The `this` that a constructor is called with: a new object, or `undefined` for those that make their own.
    pub(crate) fn create_this(&mut self, constructor: Value, new_target: Value) -> Completion<Value> {
        if !constructor.receives_this() {
            return Ok(Value::UNDEFINED);
        }
        let prototype = self.prototype_from_constructor(new_target, Standard::ObjectPrototype)?;
        let shape = self.shape_to_construct(constructor, prototype)?;
        Ok(Object::with_shape(self, shape, &[]).value())
    }

    pub(crate) fn shape_to_construct(&mut self, constructor: Value, prototype: Object) -> Completion<Shape> {
        let feedback = constructor.as_closure().map(|closure| closure.code.linked(self)).transpose()?;
        let expected = feedback.map_or(0, |feedback| feedback.bytecode().this_property_count);
        Ok(Shape::for_construction(self, prototype, expected.into()))
    }
}

impl Value {
    /// Whether this is a constructor whose caller makes the object.
    pub(crate) fn receives_this(self) -> bool {
        self.as_closure()
            .is_some_and(|closure| matches!(closure.code.kind, FunctionKind::Ordinary | FunctionKind::BaseConstructor))
    }
}
