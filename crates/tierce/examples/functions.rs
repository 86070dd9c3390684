//! Calls in both directions, with the host's own state.

use tierce::{Context, Error, Function, Rest, Runtime};

fn main() -> tierce::Result<()> {
    let mut js = Runtime::new();
    js.set_state(Vec::<String>::new());
    js.define("log", |cx: &mut Context, Rest(words): Rest<String>| {
        cx.state::<Vec<String>>().map(|log| log.push(words.join(" ")))
    })?;
    js.define("divide", |a: i32, b: i32| {
        a.checked_div(b).ok_or_else(|| Error::named("RangeError", "division by zero"))
    })?;
    js.define("retry", |cx: &mut Context, attempt: Function| {
        attempt.call::<i32>(cx, (0,)).or_else(|_| attempt.call(cx, (1,)))
    })?;

    let share: Function =
        js.eval("(total) => retry((people) => (log('trying', `${people}`), divide(total, people)))")?;
    println!("{}", share.call::<i32>(&mut js, (12,))?);
    println!("{:?}", js.state::<Vec<String>>());
    Ok(())
}
