use comparison::{Engine, Item};
use tierce::{Function, Image, Runtime, Serde};

struct Tierce(Runtime);

impl Tierce {
    fn function(&mut self) -> Function {
        self.0.global("run").unwrap()
    }
}

impl Engine for Tierce {
    type Prepared = Image;

    fn start(source: &str) -> Tierce {
        let mut js = Runtime::new();
        js.eval::<()>(source).unwrap();
        Tierce(js)
    }

    fn prepare(source: &str) -> Image {
        let mut engine = Tierce::start(source);
        (0..20).for_each(|_| drop(engine.render()));
        engine.0.freeze().unwrap()
    }

    fn start_prepared(image: &Image) -> Tierce {
        Tierce(image.runtime())
    }

    fn define_add(&mut self) {
        self.0.define("add", |a: f64, b: f64| a + b).unwrap();
    }

    fn call_run(&mut self, count: u32) -> f64 {
        let run = self.function();
        (0..count).map(|index| run.call::<f64>(&mut self.0, (index,)).unwrap()).sum()
    }

    fn render(&mut self) -> String {
        self.function().call(&mut self.0, ()).unwrap()
    }

    fn round_trip(&mut self, items: &[Item]) -> Vec<Item> {
        self.function().call::<Serde<_>>(&mut self.0, (Serde(items),)).unwrap().0
    }
}

fn main() {
    comparison::run::<Tierce>();
}
