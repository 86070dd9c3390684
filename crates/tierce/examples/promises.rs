//! Async host functions, and a snippet with top-level `await`.

use std::time::Duration;

use tierce::Runtime;

#[tokio::main]
async fn main() -> tierce::Result<()> {
    let mut js = Runtime::new();
    js.define_async("lookUp", |name: String| async move {
        tokio::time::sleep(Duration::from_millis(10)).await;
        name.len()
    })?;
    let lengths: Vec<usize> = js.eval_async("await Promise.all(['one', 'three'].map(lookUp))").await?;
    println!("{lengths:?}");
    Ok(())
}
