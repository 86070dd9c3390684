use std::fmt::{self, Display, Write};
use std::sync::{Arc, OnceLock};

use crate::vm::bytecode::{CompileError, Place};
use crate::vm::{self, ErrorData, Source, SourcePoint, Standard, Termination, Throw, Vm, names};
use crate::{Context, Value};

/// The result of anything that runs or converts JavaScript.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// How many levels of `cause` an error keeps. They can form a cycle.
const MAX_CAUSES: usize = 8;
/// How many characters are shown on each side of the fault, in a long line.
const SOURCE_CONTEXT: usize = 120;

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A script threw.
    Exception,
    /// Source did not compile.
    Syntax,
    /// A value is not of the type asked for, or would not survive the conversion.
    Conversion,
    /// A handle was used with a runtime other than its own.
    WrongRuntime,
    /// The time limit or the deadline was reached.
    TimeLimit,
    /// The memory limit was reached.
    MemoryLimit,
    /// An [`crate::InterruptHandle`] was used.
    Interrupted,
    /// A host function panicked.
    Panic,
    /// A promise is pending, and nothing is left that could settle it.
    Stalled,
    /// A promise was rejected and had no handler. See [`Context::set_fail_on_unhandled_rejection`].
    UnhandledRejection,
    /// A runtime holds something that an [`crate::Image`] cannot.
    Unfreezable,
    /// The host made this error.
    Host,
}

/// A place in a script or, if that has a [`crate::SourceMap`], in what the script was made from.
#[derive(Clone)]
pub struct Position {
    point: SourcePoint,
    original: OnceLock<Option<Place>>,
}

impl Position {
    pub(crate) fn new(point: SourcePoint) -> Position {
        Position { point, original: OnceLock::new() }
    }

    fn original(&self) -> Option<&Place> {
        self.original.get_or_init(|| self.point.source.original(self.point.offset)).as_ref()
    }

    /// The name of the script.
    pub fn file(&self) -> &str {
        self.original().map_or(&self.point.source.name, |place| &place.file)
    }

    /// The line, from 1.
    pub fn line(&self) -> u32 {
        self.original().map_or_else(|| self.point.source.line_column(self.point.offset).0, |place| place.line)
    }

    /// The column, from 1.
    pub fn column(&self) -> u32 {
        self.original().map_or_else(|| self.point.source.line_column(self.point.offset).1, |place| place.column)
    }

    /// The source line, and under it a caret at this place. If the original is not to be had, it is the script's own.
    pub fn excerpt(&self) -> String {
        let original = || {
            let place = self.original()?;
            let text = self.point.source.provenance.map.as_ref()?.text_of(&place.file)?;
            let line = text.lines().nth(place.line.checked_sub(1)? as usize)?;
            let mut column = 0;
            let offset = line.find(|character: char| {
                column += character.len_utf16();
                column >= place.column as usize
            });
            Some(excerpt_at(line.as_bytes(), offset.unwrap_or(line.len())))
        };
        original().unwrap_or_else(|| excerpt_at(&self.point.source.text, self.point.offset as usize))
    }
}

fn excerpt_at(text: &[u8], offset: usize) -> String {
    let offset = offset.min(text.len());
    let before = String::from_utf8_lossy(&text[offset.saturating_sub(SOURCE_CONTEXT)..offset]);
    let after = String::from_utf8_lossy(&text[offset..text.len().min(offset + SOURCE_CONTEXT)]);
    let before = before.rsplit(['\n', '\r']).next().unwrap_or_default().trim_start_matches(['\u{FEFF}', '\u{FFFD}']);
    let after = after.split(['\n', '\r']).next().unwrap_or_default().trim_end_matches('\u{FFFD}');
    let indent: String = before.chars().map(|character| if character == '\t' { '\t' } else { ' ' }).collect();
    format!("{before}{after}\n{indent}^")
}

/// `file:line:column`
impl Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file(), self.line(), self.column())
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Display::fmt(self, f)
    }
}

/// Why a call failed. It owns all that it says, so it may outlive its runtime and cross threads.
///
/// ```
/// let mut js = tierce::Runtime::new();
/// let error = js.eval_named::<()>("cart.js", "const cart = null;\ncart.total").unwrap_err();
/// assert_eq!(error.to_string(), "TypeError: Cannot read properties of null (reading 'total')");
/// assert_eq!(error.position().unwrap().to_string(), "cart.js:2:6");
/// # Ok::<(), tierce::Error>(())
/// ```
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    name: String,
    message: String,
    /// Where in a value a conversion failed, as in `items[3].price`.
    path: String,
    stack: String,
    position: Option<Position>,
    thrown: Option<Value>,
    rejected_promise: Option<Value>,
    cause: Option<Error>,
    code: Option<&'static str>,
}

impl Error {
    pub(crate) fn of_kind(kind: ErrorKind, name: &str, message: impl Display) -> Error {
        let (name, message, path, stack) = (name.into(), message.to_string(), String::new(), String::new());
        Error(Box::new(Details {
            kind,
            name,
            message,
            path,
            stack,
            position: None,
            thrown: None,
            rejected_promise: None,
            cause: None,
            code: None,
        }))
    }

    /// An error for a host function to return. The script gets an `Error` with this message.
    pub fn new(message: impl Display) -> Error {
        Error::named("Error", message)
    }

    /// As [`Error::new`], with a name such as `TypeError`. A standard name gives an error of that class.
    pub fn named(name: &str, message: impl Display) -> Error {
        Error::of_kind(ErrorKind::Host, name, message)
    }

    /// An error that throws `value` when a host function returns it.
    pub fn throwing(value: Value) -> Error {
        let mut error = Error::of_kind(ErrorKind::Exception, "", "a value was thrown");
        error.0.thrown = Some(value);
        error
    }

    /// The error of a failed conversion, for implementations of [`crate::FromJs`] and [`crate::IntoJs`].
    pub fn conversion(message: impl Display) -> Error {
        Error::of_kind(ErrorKind::Conversion, "TypeError", message)
    }

    /// Gives the error a `code` property, such as `ENOENT`, for scripts to tell it by.
    pub fn with_code(mut self, code: &'static str) -> Error {
        self.0.code = Some(code);
        self
    }

    pub(crate) fn with_kind(mut self, kind: ErrorKind) -> Error {
        self.0.kind = kind;
        self
    }

    pub(crate) fn rejecting(mut self, promise: Value) -> Error {
        self.0.rejected_promise = Some(promise);
        self
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The error's `name`, such as `TypeError`. It is empty if what was thrown has none.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The error's `message`, or the text of a thrown value that is no error.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// For a failed conversion, where in the value it failed, as in `items[3].price`.
    pub fn path(&self) -> &str {
        &self.0.path
    }

    /// The frames of the JavaScript stack, innermost first, each a line like `    at total (cart.js:3:9)`.
    pub fn stack(&self) -> &str {
        &self.0.stack
    }

    /// Where the error was made or thrown.
    pub fn position(&self) -> Option<&Position> {
        self.0.position.as_ref()
    }

    /// The value that the script threw, with all its properties.
    pub fn thrown(&self) -> Option<&Value> {
        self.0.thrown.as_ref()
    }

    /// For a rejection that nothing handled, the promise.
    pub fn rejected_promise(&self) -> Option<&Value> {
        self.0.rejected_promise.as_ref()
    }

    /// The error's `cause`.
    pub fn cause(&self) -> Option<&Error> {
        self.0.cause.as_ref()
    }

    /// The error as a command would print it: name and message, stack, the source line with a caret, and causes.
    pub fn report(&self) -> String {
        let mut report = self.to_string();
        let _ = match (self.stack(), self.position()) {
            ("", Some(position)) => write!(report, "\n    at {position}"),
            ("", None) => Ok(()),
            (stack, _) => write!(report, "\n{stack}"),
        };
        if let Some(position) = self.position() {
            let _ = write!(report, "\n\n{}", position.excerpt());
        }
        if let Some(cause) = self.cause() {
            let _ = write!(report, "\nCaused by: {}", cause.report());
        }
        report
    }

    /// Says that a failed conversion was that of the property `name`.
    pub(crate) fn inside(self, name: &str) -> Error {
        let dot = if self.path().is_empty() || self.path().starts_with('[') { "" } else { "." };
        self.under(format_args!("{name}{dot}"))
    }

    /// Says that a failed conversion was that of an element.
    pub(crate) fn at_index(self, index: usize) -> Error {
        self.inside(&format!("[{index}]"))
    }

    fn under(mut self, prefix: impl Display) -> Error {
        if self.kind() == ErrorKind::Conversion {
            self.0.path = format!("{prefix}{}", self.0.path);
        }
        self
    }

    pub(crate) fn from_compile(source: Arc<Source>, error: CompileError) -> Error {
        let (name, message, offset) = match error {
            CompileError::Syntax { message, offset } => ("SyntaxError", message, offset),
            CompileError::TooDeep { offset } => ("RangeError", "The source is nested too deeply".into(), offset),
            CompileError::Stopped => ("RangeError", "The compile was stopped".into(), 0),
        };
        let mut error = Error::of_kind(ErrorKind::Syntax, name, message);
        error.0.position = Some(Position::new(SourcePoint { source, offset }));
        error
    }

    /// Takes the pending exception.
    #[cold]
    pub(crate) fn from_throw(cx: &mut Context, throw: Throw) -> Error {
        let (thrown, termination) = cx.vm().recover(throw);
        let mut error = Error::from_value(cx, thrown);
        if error.position().is_none() {
            error.0.position =
                cx.vm().throw_site().and_then(|site| vm::Activation::Script(site).own_point()).map(Position::new);
        }
        let Some(termination) = termination else { return error };
        let (kind, name) = match termination {
            Termination::MemoryLimit => (ErrorKind::MemoryLimit, "MemoryLimit"),
            Termination::TimeLimit => (ErrorKind::TimeLimit, "TimeLimit"),
            Termination::Interrupted => (ErrorKind::Interrupted, "Interrupted"),
            Termination::Panic => (ErrorKind::Panic, "Panic"),
        };
        cx.vm().discard_jobs();
        // A host function may swallow this error, and the script must end all the same.
        cx.host().ending = Some(termination).filter(|_| cx.host().tasks.host_frames > 0);
        cx.cancel_host_futures();
        (error.0.kind, error.0.name, error.0.thrown) = (kind, name.into(), None);
        error
    }

    /// Describes a thrown value without running any script.
    pub(crate) fn from_value(cx: &mut Context, thrown: vm::Value) -> Error {
        Error::with_causes(cx, thrown, MAX_CAUSES)
    }

    fn with_causes(cx: &mut Context, thrown: vm::Value, causes: usize) -> Error {
        let vm = cx.vm();
        let mut error = Error::of_kind(ErrorKind::Exception, "", thrown.describe());
        if let Some(text) = thrown.as_string() {
            error.0.message = text.to_string();
        }
        if let Some(object) = thrown.as_object() {
            let text = |vm: &mut Vm, object: vm::Object, key| Some(object.peek(vm, key)?.as_string()?.to_string());
            let constructor = object.peek(vm, names::constructor).and_then(vm::Value::as_object);
            let name = text(vm, object, names::name).or_else(|| text(vm, constructor?, names::name));
            error.0.name = name.unwrap_or_default();
            error.0.message = text(vm, object, names::message).unwrap_or_default();
            let stack = text(vm, object, names::stack)
                .or_else(|| Some(object.as_instance::<ErrorData>()?.plain_stack(vm)?.to_string()))
                .unwrap_or_default();
            error.0.stack = stack.find("\n    at ").map_or("", |start| &stack[start + 1..]).into();
            if let Some(data) = object.as_instance::<ErrorData>() {
                error.0.position = data.origin(vm).map(Position::new);
                error.0.kind = if data.is_from_compiling() { ErrorKind::Syntax } else { ErrorKind::Exception };
            }
            let cause = object.peek(vm, names::cause).filter(|_| causes > 0);
            error.0.cause = cause.map(|cause| Error::with_causes(cx, cause, causes - 1));
        }
        error.0.thrown = Some(cx.root(thrown));
        error
    }

    /// The value that a script sees when it is given this error.
    pub(crate) fn to_thrown(&self, cx: &mut Context) -> vm::Value {
        if let Some(thrown) = self.thrown().and_then(|thrown| cx.raw(thrown).ok()) {
            return thrown;
        }
        let vm = cx.vm();
        let (prototype, is_standard) = match self.name() {
            "EvalError" => (Standard::EvalErrorPrototype, true),
            "RangeError" => (Standard::RangeErrorPrototype, true),
            "ReferenceError" => (Standard::ReferenceErrorPrototype, true),
            "SyntaxError" => (Standard::SyntaxErrorPrototype, true),
            "TypeError" => (Standard::TypeErrorPrototype, true),
            "URIError" => (Standard::UriErrorPrototype, true),
            name => (Standard::ErrorPrototype, matches!(name, "" | "Error")),
        };
        let throw = vm.throw_error(prototype, &self.located_message());
        let (error, _) = vm.recover(throw);
        if let (Some(error), false) = (error.as_object(), is_standard) {
            let name = vm.new_string(self.name());
            error.put(vm, names::name, name.value(), vm::Flags::HIDDEN);
        }
        if let (Some(error), Some(code)) = (error.as_object(), self.0.code) {
            let code = vm.new_string(code);
            error.put(vm, "code", code.value(), vm::Flags::DEFAULT);
        }
        error
    }

    fn located_message(&self) -> String {
        if self.path().is_empty() { self.message().into() } else { format!("{}: {}", self.path(), self.message()) }
    }
}

/// `Name: message`
impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.name(), self.located_message().as_str()) {
            ("", message) if self.kind() == ErrorKind::Exception => write!(f, "Uncaught {message}"),
            ("", text) | (text, "") => f.write_str(text),
            (name, message) => write!(f, "{name}: {message}"),
        }
    }
}

/// The report, since this is what `main` prints when it returns an error.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.report())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.cause().map(|cause| cause as _)
    }
}

macro_rules! from_host_errors {
    ($($type:ty),*) => {$(
        impl From<$type> for Error {
            fn from(error: $type) -> Error {
                Error::new(error)
            }
        }
    )*};
}
from_host_errors!(&str, String, std::io::Error, Box<dyn std::error::Error>, Box<dyn std::error::Error + Send + Sync>);
