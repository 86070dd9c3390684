//! One compiled script and one image, used on several threads, with repeatable results.

use tierce::{Runtime, Script};

fn main() -> tierce::Result<()> {
    let mut js = Runtime::builder().clock(|| 0.0).time_zone("UTC")?.allow_eval(false).build();
    js.eval::<()>("const squares = Array.from({ length: 1000 }, (_, i) => i * i);")?;
    let image = js.freeze()?;
    // These bytes could be kept in a cache on disk.
    let saved = Script::compile("pick.js", "squares.splice(Math.random() * 1000, 1)[0]")?.to_bytes();
    let script = Script::from_bytes(&saved)?;

    std::thread::scope(|scope| {
        for seed in 0..3 {
            let (image, script) = (&image, &script);
            scope.spawn(move || {
                let mut js = image.runtime();
                js.set_random_seed(seed);
                println!("{:?}", js.run::<u32>(script));
            });
        }
    });
    Ok(())
}
