//! A Rust type as a JavaScript class.

use tierce::{Instance, Runtime};

#[derive(Debug)]
struct Tally(Vec<f64>);

#[tierce::class]
impl Tally {
    #[js(constructor)]
    fn new() -> Tally {
        Tally(Vec::new())
    }

    fn add_sample(&mut self, sample: f64) {
        self.0.push(sample);
    }

    #[js(get)]
    fn total(&self) -> f64 {
        self.0.iter().sum()
    }
}

fn main() -> tierce::Result<()> {
    let mut js = Runtime::new();
    js.define_class::<Tally>()?;
    let tally: Instance<Tally> =
        js.eval("const tally = new Tally(); tally.addSample(2); tally.addSample(tally.total); tally")?;
    tally.with(&mut js, |tally, _| println!("{tally:?}"))
}
