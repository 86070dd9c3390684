//! Conversions for anything that `serde` handles, straight to and from the heap.

mod read;
mod write;

use std::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::convert::{from_raw_only, into_raw_only};
use crate::{Error, FromJs, IntoJs};

/// Converts a `T` through `serde`, with no JSON text in between.
///
/// Values look as they do in `serde_json`, except that bytes are a `Uint8Array`, 128-bit integers are BigInts, and
/// `NaN` and the infinities stay numbers. A `Set` can be read as a sequence and a `Map` as a map.
///
/// ```
/// use tierce::{Runtime, Serde};
///
/// #[derive(Debug, serde::Deserialize)]
/// struct Item {
///     price: u32,
/// }
///
/// let mut js = Runtime::new();
/// let Serde(items): Serde<Vec<Item>> = js.eval("[{ price: 3 }]")?;
/// assert_eq!(items[0].price, 3);
/// let error = js.eval::<Serde<Vec<Item>>>("[{ price: 3 }, { price: 0.5 }]").unwrap_err();
/// assert_eq!(error.path(), "[1].price");
/// # Ok::<(), tierce::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Serde<T>(pub T);

impl<T: DeserializeOwned> FromJs for Serde<T> {
    from_raw_only!(|cx, value| read::read(cx, value, std::marker::PhantomData::<T>).map(Serde));
}

impl<T: Serialize> IntoJs for Serde<T> {
    into_raw_only!(|Serde(value), cx| write::write(cx, &value));
}

impl serde::de::Error for Error {
    fn custom<T: Display>(message: T) -> Error {
        Error::conversion(message)
    }
}

impl serde::ser::Error for Error {
    fn custom<T: Display>(message: T) -> Error {
        Error::conversion(message)
    }
}
