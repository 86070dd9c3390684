use comparison::{Engine, Item};
use rquickjs::{Context, Ctx, Function, Module, Runtime, WriteOptions};

struct QuickJs(Context);

impl QuickJs {
    fn new(initialize: impl FnOnce(Ctx)) -> QuickJs {
        let context = Context::full(&Runtime::new().unwrap()).unwrap();
        context.with(initialize);
        QuickJs(context)
    }

    fn with_run<T>(&self, body: impl for<'js> FnOnce(Ctx<'js>, Function<'js>) -> T) -> T {
        self.0.with(|cx| body(cx.clone(), cx.globals().get("run").unwrap()))
    }
}

impl Engine for QuickJs {
    type Prepared = Vec<u8>;

    fn start(source: &str) -> QuickJs {
        QuickJs::new(|cx| cx.eval::<(), _>(source).unwrap())
    }

    fn prepare(source: &str) -> Vec<u8> {
        let options = || WriteOptions { strip_source: true, ..WriteOptions::default() };
        QuickJs::new(|_| {}).0.with(|cx| Module::declare(cx, "page", source).unwrap().write(options()).unwrap())
    }

    fn start_prepared(bytecode: &Vec<u8>) -> QuickJs {
        // SAFETY: this build wrote the bytes.
        QuickJs::new(|cx| unsafe { Module::load(cx, bytecode) }.unwrap().eval().unwrap().1.finish().unwrap())
    }

    fn define_add(&mut self) {
        self.0.with(|cx| cx.globals().set("add", Function::new(cx.clone(), |a: f64, b: f64| a + b)).unwrap());
    }

    fn call_run(&mut self, count: u32) -> f64 {
        self.with_run(|_, run| (0..count).map(|index| run.call::<_, f64>((index,)).unwrap()).sum())
    }

    fn render(&mut self) -> String {
        self.with_run(|_, run| run.call(()).unwrap())
    }

    fn round_trip(&mut self, items: &[Item]) -> Vec<Item> {
        self.with_run(|cx, run| rquickjs_serde::from_value(run.call((rquickjs_serde::to_value(cx, items).unwrap(),)).unwrap()).unwrap())
    }
}

fn main() {
    comparison::run::<QuickJs>();
}
