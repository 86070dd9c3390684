//! Structured values through `serde`, and bytes without a copy.

use serde::{Deserialize, Serialize};
use tierce::{ByteArray, Bytes, Function, Runtime, Serde};

#[derive(Debug, Serialize, Deserialize)]
struct Item {
    name: String,
    cents: u32,
}

fn main() -> tierce::Result<()> {
    let mut js = Runtime::new();
    let discount: Function =
        js.eval("(items, rate) => items.map((item) => ({ ...item, cents: item.cents * rate }))")?;
    let cart = [Item { name: "tea".into(), cents: 450 }];
    println!("{:?}", discount.call::<Serde<Vec<Item>>>(&mut js, (Serde(&cart), 0.5))?.0);
    // A quarter of the price is no whole number of cents, and nothing is rounded in silence.
    println!("{}", discount.call::<Serde<Vec<Item>>>(&mut js, (Serde(&cart), 0.25)).unwrap_err());

    js.set_global("pixels", Bytes(vec![0, 100, 255]))?;
    let inverted: ByteArray = js.eval("pixels.forEach((value, i) => (pixels[i] = 255 - value)); pixels")?;
    println!("{:?}", inverted.bytes(&mut js)?);
    Ok(())
}
