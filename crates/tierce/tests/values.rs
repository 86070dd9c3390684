//! Handles, conversions, host functions and errors.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use tierce::{
    ByteArray, Bytes, Context, Error, ErrorKind, Function, Instance, Lossy, Object, Promise, Rest, Result, Runtime,
    Script, Serde, Stress, This, Utf16, Value,
};

fn stressed() -> Runtime {
    Runtime::builder().stress(Stress::Gc).build()
}

#[test]
fn rules_run_under_limits() -> Result<()> {
    let source = "function price(count, currency) { return count * (currency === 'EUR' ? 2.5 : 3); }";
    let rules = Script::compile("rules.js", source)?;
    let mut js = Runtime::builder().memory_limit(64 << 20).time_limit(Duration::from_millis(50)).build();
    js.define("add", |a: f64, b: f64| a + b)?;
    js.run::<()>(&rules)?;
    let price: Function = js.global("price")?;
    let total: f64 = price.call(&mut js, (3, "EUR"))?;
    assert_eq!(total, 7.5);
    assert_eq!(js.eval::<f64>("add(1, 2)")?, 3.0);
    assert_eq!(js.eval::<()>("for (;;) {}").unwrap_err().kind(), ErrorKind::TimeLimit);
    Ok(())
}

#[test]
fn handles_go_anywhere_but_to_another_runtime() -> Result<()> {
    fn shareable<T: Clone + Send + Sync + 'static>() {}
    shareable::<(Value, Object, Function, Promise, Script, Error, tierce::Module, tierce::Image)>();

    let mut js = stressed();
    let object: Object = js.eval("({ text: 'kept ' + 1 })")?;
    js.eval::<()>("for (let i = 0; i < 5000; i++) ({ i })")?;
    js.collect_garbage();
    let (text, object) = std::thread::spawn(move || (object.get::<String>(&mut js, "text"), object)).join().unwrap();
    assert_eq!(text?, "kept 1");
    assert_eq!(object.get::<String>(&mut Runtime::new(), "text").unwrap_err().kind(), ErrorKind::WrongRuntime);
    Ok(())
}

#[test]
fn a_context_works_only_on_its_own_thread() -> Result<()> {
    let mut js = Runtime::new();
    js.define("escape", |cx: &mut Context| {
        std::thread::scope(|scope| scope.spawn(|| cx.eval::<u8>("1")).join().is_err())
    })?;
    assert!(js.eval::<bool>("escape()")?);
    Ok(())
}

#[test]
fn conversions_never_round() -> Result<()> {
    let mut js = stressed();
    for source in ["256", "-1", "1.5", "NaN", "'1'", "256n"] {
        assert_eq!(js.eval::<u8>(source).unwrap_err().kind(), ErrorKind::Conversion, "{source}");
    }
    assert!(
        js.eval::<i64>("2 ** 53").is_err() && js.eval::<f32>("0.1").is_err() && js.set_global("x", u64::MAX).is_err()
    );
    assert_eq!(js.eval::<u64>("2n ** 64n - 1n")?, u64::MAX);
    assert!(js.eval::<String>("'a\\ud800'").is_err());
    assert_eq!(js.eval::<Lossy>("'a\\ud800'")?.0, "a\u{FFFD}");
    js.set_global("lone", Utf16(vec![0xDC00]))?;
    assert_eq!(js.eval::<Utf16>("lone + 'é'")?.0, [0xDC00, 0xE9]);

    let nested = BTreeMap::from([("__proto__".to_owned(), vec![(1, Some("é".to_owned())), (2, None)])]);
    js.set_global("nested", nested.clone())?;
    assert_eq!(js.global::<BTreeMap<String, Vec<(i32, Option<String>)>>>("nested")?, nested);
    assert_eq!(js.eval::<HashMap<String, Vec<u8>>>("({ a: [1, 'x'] })").unwrap_err().path(), "a[1]");
    Ok(())
}

#[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
enum Discount {
    None,
    Percent(u8),
    Range { from: f64, to: f64 },
}

#[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
struct Item {
    price: u32,
    discount: Option<Discount>,
}

#[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
struct Order {
    items: Vec<Item>,
    notes: BTreeMap<u32, String>,
}

#[test]
fn serde_values_cross_both_ways() -> Result<()> {
    let discounts =
        [None, Some(Discount::None), Some(Discount::Percent(5)), Some(Discount::Range { from: 0.5, to: 1.0 })];
    let order =
        Order { items: discounts.map(|discount| Item { price: 3, discount }).into(), notes: [(7, "ß".into())].into() };
    let mut js = stressed();
    js.set_global("order", Serde(&order))?;
    assert_eq!(js.eval::<String>("JSON.stringify(order.items[2])")?, r#"{"price":3,"discount":{"Percent":5}}"#);
    assert_eq!(js.global::<Serde<Order>>("order")?.0, order);
    let error = js.eval::<Serde<Order>>("order.items[3].price = 0.5; order").unwrap_err();
    assert_eq!(error.to_string(), "TypeError: items[3].price: expected an integer that fits u32, found 0.5");
    assert_eq!(js.eval::<Serde<BTreeMap<u8, Vec<u8>>>>("new Map([[1, new Set([2])]])")?.0, [(1, vec![2])].into());

    #[derive(Debug, serde::Deserialize)]
    struct Node(#[allow(dead_code)] Vec<Node>);
    assert!(Runtime::new().eval::<Serde<Node>>("const cycle = []; cycle.push(cycle); cycle").is_err());
    Ok(())
}

#[test]
fn bytes_cross_without_a_copy() -> Result<()> {
    let (mut js, bytes) = (Runtime::new(), vec![1u8; 4096]);
    let address = bytes.as_ptr();
    js.set_global("data", Bytes(bytes))?;
    let view: ByteArray = js.eval("data[1] = 9; data")?;
    assert_eq!(view.bytes(&mut js)?[..3], [1, 9, 1]);
    let taken = view.take(&mut js)?;
    assert_eq!((taken.as_ref().as_ptr(), js.eval::<u32>("data.length")?), (address, 0));
    Ok(())
}

#[test]
fn host_functions_fail_call_back_and_keep_state() -> Result<()> {
    let mut js = stressed();
    js.set_state(0u32);
    js.define("count", |cx: &mut Context| cx.state::<u32>().map(|count| std::mem::replace(count, *count + 1)))?;
    js.define("twice", |cx: &mut Context, f: Function, x: f64| {
        f.call::<f64>(cx, (x,)).and_then(|y| f.call::<f64>(cx, (y,)))
    })?;
    js.define("join", |This(separator): This<String>, Rest(parts): Rest<String>| parts.join(&separator))?;
    js.define("fail", || Err::<(), _>(Error::named("RangeError", "too far")))?;
    assert_eq!(js.eval::<Vec<u32>>("[count(), count(), twice(x => x * 3, 1)]")?, [0, 1, 9]);
    assert_eq!(js.eval::<String>("join.call('-', 'a', 'b')")?, "a-b");
    assert!(js.eval::<bool>("try { fail() } catch (e) { e instanceof RangeError && e.message === 'too far' }")?);
    assert!(js.eval::<bool>("const mark = {}; try { twice(() => { throw mark }, 1) } catch (e) { e === mark }")?);
    assert_eq!(js.eval::<()>("twice(1)").unwrap_err().message(), "arguments[0]: expected a function, found 1");
    Ok(())
}

#[test]
fn a_panic_ends_the_script_and_not_the_runtime() -> Result<()> {
    let mut js = Runtime::new();
    js.define("crash", || -> u8 { panic!("on purpose") })?;
    let error = js.eval::<()>("var caught = false; try { crash() } catch { caught = true }").unwrap_err();
    assert_eq!((error.kind(), js.global::<bool>("caught")?), (ErrorKind::Panic, false));
    Ok(())
}

#[test]
fn errors_say_what_and_where() -> Result<()> {
    let mut js = Runtime::new();
    let source = "function pay() {\n  throw Object.assign(new TypeError('no funds', { cause: 'card' }), { code: 7 });\n}\npay();";
    let error = js.eval_named::<()>("pay.js", source).unwrap_err();
    assert_eq!((error.kind(), error.name(), error.message()), (ErrorKind::Exception, "TypeError", "no funds"));
    assert_eq!((error.position().unwrap().line(), error.cause().unwrap().message()), (2, "card"));
    assert!(error.stack().starts_with("    at pay (pay.js:2:"), "{}", error.stack());
    assert_eq!(error.thrown().unwrap().as_object().unwrap().get::<u8>(&mut js, "code")?, 7);

    let error = Script::compile("bad.js", "let a;\n\tlet b = ;").unwrap_err();
    assert_eq!(
        (error.kind(), error.position().unwrap().excerpt().as_str()),
        (ErrorKind::Syntax, "\tlet b = ;\n\t        ^")
    );
    Ok(())
}

struct Account {
    balance: u32,
    _alive: Arc<()>,
}

#[tierce::class]
impl Account {
    #[js(constructor)]
    fn open(cx: &mut Context, balance: u32) -> Result<Account> {
        Ok(Account { balance, _alive: cx.state::<Arc<()>>().ok_or("the bank is closed")?.clone() })
    }

    #[js(get)]
    fn balance(&self) -> u32 {
        self.balance
    }

    #[js(set)]
    fn set_balance(&mut self, balance: u32) {
        self.balance = balance;
    }

    fn change_by(&mut self, cx: &mut Context, change: Function) -> Result<()> {
        self.balance = change.call(cx, (self.balance,))?;
        Ok(())
    }

    fn currency() -> &'static str {
        "EUR"
    }
}

#[test]
fn rust_types_are_classes() -> Result<()> {
    let (mut js, alive) = (stressed(), Arc::new(()));
    js.define_class::<Account>()?;
    assert_eq!(js.eval::<()>("new Account(1)").unwrap_err().message(), "the bank is closed");
    js.set_state(alive.clone());
    let source = "class Savings extends Account {} var a = new Savings(1); a.balance += 2; a.changeBy(b => b * 2); a";
    let account: Instance<Account> = js.eval(source)?;
    assert_eq!(account.with(&mut js, |account, _| account.balance)?, 6);
    assert!(js.eval::<bool>("a instanceof Savings && Account.currency() === 'EUR'")?);
    for misuse in ["a.changeBy(() => a.balance)", "Account(1)", "a.changeBy.call({}, () => 1)"] {
        assert_eq!(js.eval::<()>(misuse).unwrap_err().name(), "TypeError", "{misuse}");
    }
    js.eval::<()>("for (let i = 0; i < 100; i++) new Account(i)")?;
    js.collect_garbage();
    assert!(Arc::strong_count(&alive) < 10);
    drop(js);
    assert_eq!(Arc::strong_count(&alive), 1);
    Ok(())
}
