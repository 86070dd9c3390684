//! Bytes that cross between Rust and JavaScript without a copy.

use std::ops::Range;
use std::sync::Arc;

use crate::convert::{from_raw_only, into_raw_only};
use crate::handles::handle_type;
use crate::vm::{self, Backing, Buffer, BufferData, Standard, TypedArray, TypedKind};
use crate::{Context, Error, FromJs, IntoJs, Object, Result};

/// Owned bytes. They become a `Uint8Array` on the same memory. Reading them from a value copies; [`ByteArray`] does not.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bytes(pub Vec<u8>);

impl IntoJs for Bytes {
    into_raw_only!(|Bytes(bytes), cx| cx.attempt(|vm| {
        vm.reserve(bytes.len())?;
        let length = bytes.len();
        let backing = Backing::from_vec(bytes).ok_or_else(|| vm.range_error("Array buffer allocation failed"))?;
        let prototypes = (vm.standard(Standard::ArrayBufferPrototype), vm.standard(Standard::Uint8ArrayPrototype));
        let buffer = Buffer::with_backing(vm, prototypes.0, Arc::new(backing), false);
        Ok(TypedArray::new(vm, prototypes.1, TypedKind::Uint8, buffer, 0, Some(length)).value())
    }));
}

impl FromJs for Bytes {
    from_raw_only!(|cx, value| Ok(Bytes(ByteArray::from_raw(cx, crate::convert::Raw(value))?.bytes(cx)?.to_vec())));
}

/// A handle to a typed array or an `ArrayBuffer`, whose bytes Rust can use in place. It is never a shared one.
///
/// ```
/// let mut js = tierce::Runtime::new();
/// js.set_global("data", tierce::Bytes(vec![1, 2]))?;
/// let reversed: tierce::ByteArray = js.eval("data.reverse()")?;
/// assert_eq!(reversed.bytes(&mut js)?, [2, 1]);
/// # Ok::<(), tierce::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ByteArray(Object);
handle_type!(ByteArray: Object, "a typed array or an ArrayBuffer", |value| window(value).is_some());

/// The buffer of a value, and which of its bytes the value covers.
pub(crate) fn window(value: vm::Value) -> Option<(Buffer, Range<usize>)> {
    let (buffer, range) = match value.as_typed_array() {
        Some(view) if view.is_empty() => (view.buffer, 0..0),
        Some(view) => (view.buffer, view.byte_offset..view.byte_offset + view.len() * view.element_kind().size()),
        None => value.as_instance::<BufferData>().map(|buffer| (buffer, 0..buffer.byte_length()))?,
    };
    (!buffer.shared).then_some((buffer, range))
}

impl ByteArray {
    fn window(&self, cx: &mut Context) -> Result<(Buffer, Range<usize>)> {
        window(cx.raw(self)?).ok_or_else(|| Error::conversion("expected a typed array or an ArrayBuffer"))
    }

    /// The bytes, which are none once the buffer is detached.
    pub fn bytes<'a>(&self, cx: &'a mut Context) -> Result<&'a mut [u8]> {
        let (buffer, range) = self.window(cx)?;
        Ok(&mut buffer.bytes_mut(cx.vm())[range])
    }

    /// Takes the bytes out of the runtime, and leaves the buffer detached.
    pub fn take(&self, cx: &mut Context) -> Result<impl AsRef<[u8]> + Send + Sync + use<>> {
        struct Taken(Option<Arc<Backing>>, Range<usize>);

        impl AsRef<[u8]> for Taken {
            fn as_ref(&self) -> &[u8] {
                self.0.as_ref().map_or(&[], |backing| &backing[self.1.clone()])
            }
        }
        let (buffer, range) = self.window(cx)?;
        Ok(Taken(buffer.detach(cx.vm()), range))
    }
}
