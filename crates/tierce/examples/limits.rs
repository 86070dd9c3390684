//! Runaway scripts end in errors that say where they were, and the runtime goes on.

use std::time::Duration;

use tierce::Runtime;

fn main() -> tierce::Result<()> {
    let mut js = Runtime::builder().memory_limit(8 << 20).time_limit(Duration::from_millis(100)).build();
    let runaways = [
        "/(a+)+b/.test('a'.repeat(50))",
        "for (const all = []; ; ) all.push('x'.repeat(1e4))",
        "(function f() { f() })()",
    ];
    for source in runaways {
        println!("{}\n", js.eval::<()>(source).unwrap_err().report());
    }

    let interrupt = js.interrupt_handle();
    std::thread::spawn(move || interrupt.interrupt());
    println!("{}", js.eval::<()>("for (;;);").unwrap_err());

    println!("{}: {:?}, with {} bytes held", js.eval::<u32>("1 + 1")?, js.usage(), js.memory_used());
    Ok(())
}
