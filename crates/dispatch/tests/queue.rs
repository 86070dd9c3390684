use std::sync::mpsc::channel;
use std::thread;

use tierce_dispatch::{Cancellation, Config, Job, Outcome, Queue};

type Work = dyn FnOnce(&Cancellation) -> u32 + Send;
struct Task(Box<Work>);

impl Job for Task {
    type Output = u32;

    fn execute(self, cancellation: &Cancellation) -> Option<u32> {
        Some(self.0(cancellation))
    }
}

fn task(work: impl FnOnce(&Cancellation) -> u32 + Send + 'static) -> Task {
    Task(Box::new(work))
}

fn outcomes(queue: &Queue<Task>) -> Vec<Outcome<u32>> {
    queue.wait_until_idle();
    queue.take_finished().into_iter().map(|(_, outcome)| outcome).collect()
}

#[test]
fn runs_the_hottest_first_and_refuses_when_full() {
    for threads in [0, 1] {
        let (notify, notified) = channel();
        let queue = Queue::new(Config { threads, capacity: 3, ..Config::default() }, move || notify.send(()).unwrap());
        queue.hold();
        let accepted = [1, 3, 2, 4].map(|heat| queue.submit(task(move |_| heat), heat).is_ok());
        assert_eq!(accepted, [true, true, true, false]);
        assert_eq!(outcomes(&queue), []);
        queue.release();
        assert_eq!(outcomes(&queue), [3, 2, 1].map(Outcome::Done));
        assert_eq!(notified.try_iter().count(), 3);
    }
}

#[test]
fn flush_cancels_waiting_and_running_jobs() {
    let queue = Queue::new(Config::default(), || {});
    let (start, started) = channel();
    let spin = task(move |cancellation| {
        start.send(()).unwrap();
        while !cancellation.is_set() {
            thread::yield_now();
        }
        1
    });
    assert!(queue.submit(spin, 0).is_ok());
    started.recv().unwrap();
    assert!(queue.submit(task(|_| 2), 0).is_ok());
    queue.flush();
    assert_eq!(outcomes(&queue), [Outcome::Cancelled, Outcome::Cancelled]);
    queue.stop();
    assert!(queue.submit(task(|_| 3), 0).is_err());
}

#[test]
fn a_panic_is_counted_and_the_worker_goes_on() {
    let queue = Queue::new(Config::default(), || {});
    assert!(queue.submit(task(|_| panic!("expected")), 1).is_ok());
    assert!(queue.submit(task(|_| 7), 0).is_ok());
    assert_eq!(outcomes(&queue), [Outcome::Panicked, Outcome::Done(7)]);
    assert_eq!(queue.panics(), 1);
}

#[test]
fn a_waiting_job_can_be_taken_over() {
    let queue = Queue::new(Config::default(), || {});
    let owner = thread::current().id();
    queue.hold();
    let ticket = queue.submit(task(move |_| (thread::current().id() == owner).into()), 0).ok().unwrap();
    queue.complete(ticket);
    assert_eq!(queue.take_finished(), [(ticket, Outcome::Done(1))]);
}

#[test]
fn queues_take_turns() {
    let (log, order) = channel();
    let (open, gate) = channel::<()>();
    let [blocker, first, second] = [(); 3].map(|()| Queue::new(Config::default(), || {}));
    assert!(blocker.submit(task(move |_| gate.recv().is_ok().into()), 0).is_ok());
    for (queue, name) in [(&first, 1), (&first, 1), (&second, 2), (&second, 2)] {
        let log = log.clone();
        assert!(queue.submit(task(move |_| log.send(name).is_ok().into()), 0).is_ok());
    }
    open.send(()).unwrap();
    assert_eq!(order.iter().take(4).collect::<Vec<_>>(), [1, 2, 1, 2]);
}
