use std::sync::Arc;
use std::time::Duration;

use crate::vm::{self, Options, Unfreezable};
use crate::{Error, ErrorKind, Result, Runtime};

/// An initialized runtime, frozen. Each runtime made from it starts with its scripts loaded and their caches warm, and
/// sees nothing that another does.
///
/// ```
/// let mut js = tierce::Runtime::new();
/// js.eval::<()>("let visits = 0; function visit() { return ++visits; }")?;
/// let image = js.freeze()?;
/// assert_eq!(image.runtime().eval::<u32>("visit()")?, 1);
/// assert_eq!(image.runtime().eval::<u32>("visit()")?, 1);
/// # Ok::<(), tierce::Error>(())
/// ```
#[derive(Clone)]
pub struct Image(Arc<Frozen>);

struct Frozen {
    image: vm::Image,
    options: Options,
    time_limit: Option<Duration>,
    yield_interval: Option<Duration>,
}

impl Runtime {
    /// Turns the runtime into an image.
    ///
    /// The host's state, module loader and handles stay behind. The error names what cannot be frozen: a pending host
    /// future, a host function that is not [shared](crate::Function::new_shared), an instance of a host class, a
    /// `SharedArrayBuffer` or a `FinalizationRegistry`.
    pub fn freeze(mut self) -> Result<Image> {
        let refuse = |Unfreezable(what)| {
            Error::of_kind(ErrorKind::Unfreezable, "TypeError", format_args!("Cannot freeze {what}"))
        };
        self.enter(|_| Ok(()))?;
        let host = self.host();
        if host.tasks.is_waiting() {
            return Err(refuse(Unfreezable("a runtime that is waiting for a host future".into())));
        }
        let (time_limit, yield_interval) = (host.limits.time_limit, host.limits.yield_interval);
        let options = Options { random_seed: None, ..self.vm.options.clone() };
        let image = vm::Image::freeze(self.vm).map_err(refuse)?;
        Ok(Image(Arc::new(Frozen { image, options, time_limit, yield_interval })))
    }
}

impl Image {
    /// A new runtime, with the settings of the one that was frozen and random numbers of its own.
    pub fn runtime(&self) -> Runtime {
        let vm = self.0.image.thaw(self.0.options.clone()).expect("freezing made one runtime to check that it can");
        Runtime::around(vm, self.0.time_limit, self.0.yield_interval)
    }

    /// The bytes that each new runtime copies.
    pub fn size(&self) -> usize {
        self.0.image.size()
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Image").field("size", &self.size()).finish()
    }
}
