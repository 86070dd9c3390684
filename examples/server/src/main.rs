//! Runs the body of each request as a script, in a runtime of its own and under limits.
//!
//! `cargo run --release`, then `curl -d 'await sleep(5); slug("Hello, World")' localhost:3000`.

use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::post;
use tierce::{ErrorKind, Image, Runtime, Value};
use tokio::net::TcpListener;

const LIBRARY: &str = "const slug = (text) => text.toLowerCase().split(/\\W+/).join('-');";

fn application() -> tierce::Result<Router> {
    let mut js = Runtime::builder().memory_limit(16 << 20).time_limit(Duration::from_millis(250)).build();
    js.eval::<()>(LIBRARY)?;
    Ok(Router::new().route("/", post(respond)).with_state(js.freeze()?))
}

async fn respond(State(image): State<Image>, script: String) -> (StatusCode, String) {
    match run(image.runtime(), &script).await {
        Ok(text) => (StatusCode::OK, text),
        Err(error) if matches!(error.kind(), ErrorKind::TimeLimit | ErrorKind::MemoryLimit) => {
            (StatusCode::UNPROCESSABLE_ENTITY, error.to_string())
        }
        Err(error) => (StatusCode::BAD_REQUEST, error.report()),
    }
}

async fn run(mut js: Runtime, script: &str) -> tierce::Result<String> {
    js.set_deadline(Some(Instant::now() + Duration::from_secs(2)));
    js.define_async("sleep", |milliseconds: u64| tokio::time::sleep(Duration::from_millis(milliseconds)))?;
    js.eval_async::<Value>(script).await?.to_text(&mut js)
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    Ok(axum::serve(TcpListener::bind("127.0.0.1:3000").await?, application()?).await?)
}

#[tokio::test(flavor = "multi_thread")]
async fn serves_good_scripts_and_stops_runaway_ones() {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(axum::serve(listener, application().unwrap()).into_future());
    let cases = [
        ("globalThis.leaked = 1; await sleep(5); slug('Hello, World')", "200", "hello-world"),
        ("for (;;);", "422", "TimeLimit"),
        ("for (const all = []; ; ) all.push(new Array(1e5).fill(0))", "422", "MemoryLimit"),
        ("slug(", "400", "SyntaxError"),
        ("typeof leaked", "200", "undefined"),
    ];
    for (script, status, text) in cases {
        let (mut stream, mut response) = (tokio::net::TcpStream::connect(address).await.unwrap(), String::new());
        let request = format!("POST / HTTP/1.0\r\nContent-Length: {}\r\n\r\n{script}", script.len());
        stream.write_all(request.as_bytes()).await.unwrap();
        stream.read_to_string(&mut response).await.unwrap();
        assert!(response[9..].starts_with(status) && response.contains(text), "{script}: {response}");
    }
}
