//! One compiled script and one image, used on several threads.

use tierce::{Runtime, Script};

fn main() -> tierce::Result<()> {
    let mut js = Runtime::new();
    js.eval::<()>("const squares = Array.from({ length: 1000 }, (_, i) => i * i);")?;
    let (image, script) = (js.freeze()?, Script::compile("pick.js", "squares.splice(Math.random() * 1000, 1)[0]")?);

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
