//! `$262`, the host object that the conformance suite expects.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tierce_vm::{
    Backing, Buffer, Call, Completion, Flags, Member, Object, Realm, Source, Standard, Value, Vm, trace_fields,
};

use crate::binary::buffer::as_buffer;
use crate::binary::waiting;

static METHODS: [Member; 4] = [
    Member::method("createRealm", 0, |vm, _| {
        let realm = Realm::new(vm);
        Ok(vm.in_realm(realm, install).value())
    }),
    Member::method("detachArrayBuffer", 1, detach_array_buffer),
    Member::method("evalScript", 1, |vm, call| {
        let text = call.arg(0).to_string(vm)?.flat(vm).units().to_wtf8();
        vm.run_source(Source::new("evalScript", text))
    }),
    Member::method("gc", 0, |vm, _| {
        vm.collect_garbage();
        Ok(Value::UNDEFINED)
    }),
];

static AGENT_METHODS: [Member; 8] = [
    Member::method("start", 1, start),
    Member::method("broadcast", 2, broadcast),
    Member::method("receiveBroadcast", 1, receive_broadcast),
    Member::method("report", 1, |vm, call| {
        let report = call.arg(0).to_string(vm)?.to_string();
        vm.extension::<Agent>().cluster.reports.lock().unwrap_or_else(PoisonError::into_inner).push_back(report);
        Ok(Value::UNDEFINED)
    }),
    Member::method("getReport", 0, |vm, _| {
        let report = vm.extension::<Agent>().cluster.reports.lock().unwrap_or_else(PoisonError::into_inner).pop_front();
        Ok(report.map_or(Value::NULL, |report| vm.new_string(&report).value()))
    }),
    Member::method("sleep", 1, |vm, call| {
        std::thread::sleep(Duration::from_millis(call.arg(0).to_length(vm)?));
        Ok(Value::UNDEFINED)
    }),
    Member::method("monotonicNow", 0, |vm, _| {
        Ok((vm.extension::<Agent>().cluster.start.elapsed().as_secs_f64() * 1000.0).into())
    }),
    Member::method("leaving", 0, |_, _| Ok(Value::UNDEFINED)),
];

/// Defines `$262` in the current realm, and allows `Atomics.wait`.
pub fn define_test262(vm: &mut Vm) -> Completion<()> {
    waiting::allow_blocking(vm);
    install(vm);
    Ok(())
}

fn object_of(vm: &mut Vm, members: &'static [Member]) -> Object {
    let object = Object::new(vm);
    for member in members {
        let function = member.instantiate(vm).value().unwrap_or_default();
        object.put(vm, member.name, function, Flags::HIDDEN);
    }
    object
}

fn install(vm: &mut Vm) -> Object {
    let (host, agent, global) = (object_of(vm, &METHODS), object_of(vm, &AGENT_METHODS), vm.realm().global(vm));
    host.put(vm, "agent", agent.value(), Flags::HIDDEN);
    host.put(vm, "global", global.value(), Flags::HIDDEN);
    global.put(vm, "$262", host.value(), Flags::HIDDEN);
    host
}

fn detach_array_buffer(vm: &mut Vm, call: Call) -> Completion<Value> {
    let buffer = as_buffer(call.arg(0)).filter(|buffer| !buffer.shared);
    buffer.ok_or_else(|| vm.type_error("Only an ArrayBuffer can be detached"))?.detach(vm);
    Ok(Value::UNDEFINED)
}

/// What the agents of one test share.
struct Cluster {
    reports: Mutex<VecDeque<String>>,
    start: Instant,
}

impl Default for Cluster {
    fn default() -> Cluster {
        Cluster { reports: Mutex::default(), start: Instant::now() }
    }
}

type Broadcast = (Arc<Backing>, i32);

#[derive(Default)]
struct Agent {
    cluster: Arc<Cluster>,
    children: Vec<SyncSender<Broadcast>>,
    parent: Option<Receiver<Broadcast>>,
}
trace_fields!(Agent);

/// Runs a script in a new runtime on a thread of its own.
fn start(vm: &mut Vm, call: Call) -> Completion<Value> {
    const STACK_BYTES: usize = 8 << 20;
    let source = Source::new("agent", call.arg(0).to_string(vm)?.flat(vm).units().to_wtf8());
    let (options, cluster) = (vm.options.clone(), vm.extension::<Agent>().cluster.clone());
    // With no room in the channel, a broadcast waits until it has been received.
    let (sender, receiver) = sync_channel(0);
    let run = move || {
        Vm::new(&crate::LIBRARY, options).enter(|vm| {
            *vm.extension::<Agent>() = Agent { cluster, children: Vec::new(), parent: Some(receiver) };
            waiting::note_peer(vm);
            if let Err(throw) = define_test262(vm).and_then(|()| vm.run_source(source)).and_then(|_| vm.run_jobs()) {
                let error = vm.recover(throw).0;
                eprintln!(
                    "An agent failed: {}",
                    error.to_string(vm).map_or(error.describe().to_string(), |text| text.to_string())
                );
            }
        });
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run).map_err(|error| vm.range_error(error))?;
    vm.extension::<Agent>().children.push(sender);
    waiting::note_peer(vm);
    Ok(Value::UNDEFINED)
}

fn broadcast(vm: &mut Vm, call: Call) -> Completion<Value> {
    let backing = as_buffer(call.arg(0)).filter(|buffer| buffer.shared).and_then(|buffer| buffer.backing());
    let backing = backing.ok_or_else(|| vm.type_error("Only a SharedArrayBuffer can be broadcast"))?;
    let number = call.arg(1).as_int32().unwrap_or_default();
    vm.extension::<Agent>().children.retain(|child| child.send((backing.clone(), number)).is_ok());
    Ok(Value::UNDEFINED)
}

fn receive_broadcast(vm: &mut Vm, call: Call) -> Completion<Value> {
    let Some((backing, number)) = vm.extension::<Agent>().parent.as_ref().and_then(|parent| parent.recv().ok()) else {
        return Ok(Value::UNDEFINED);
    };
    let prototype = vm.standard(Standard::SharedArrayBufferPrototype);
    let buffer = Buffer::with_backing(vm, prototype, backing, true);
    vm.call(call.arg(0), Value::UNDEFINED, &[buffer.value(), number.into()])
}
