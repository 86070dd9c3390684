//! Runs a check that is written in JavaScript, in one runtime for the whole process.

use std::cell::RefCell;

use tierce::{Function, Runtime, Tier};

thread_local! {
    static CHECK: RefCell<Option<(Runtime, Function)>> = const { RefCell::new(None) };
}

/// `source` is a function from the text to whether all is well.
pub fn run(source: &str, data: &[u8]) {
    CHECK.with_borrow_mut(|check| {
        let (js, function) = check.get_or_insert_with(|| {
            let mut js = Runtime::builder().max_tier(Tier::Interpreter).build();
            let function = js.eval(source).unwrap();
            (js, function)
        });
        assert!(function.call::<bool>(js, (&*String::from_utf8_lossy(data),)).unwrap());
    });
}
