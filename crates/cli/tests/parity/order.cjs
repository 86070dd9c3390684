const order = [];
const note = (name) => () => order.push(name);

setTimeout(() => {
  order.push("timer");
  Promise.resolve().then(note("timer's job"));
  process.nextTick(note("timer's tick"));
  setImmediate(() => {
    order.push("immediate");
    let count = 0;
    const interval = setInterval(
      () => (order.push(`interval ${++count}`), count === 3 && clearInterval(Number(interval))),
      1,
    );
  });
}, 1);
clearTimeout(setTimeout(note("cleared"), 1));
setInterval(note("never waited for"), 60_000).unref();
queueMicrotask(() => {
  process.nextTick(note("job's tick"));
  queueMicrotask(note("job's job"));
});
process.nextTick(note("tick"));
process.on("unhandledRejection", (reason, promise) => order.push(`unhandled ${promise === rejected ? reason : promise}`));
process.on("uncaughtException", (error) => order.push(`uncaught ${error}`));
process.on("beforeExit", note("before exit"));
process.on("exit", (status) => console.log(order, status));
const rejected = Promise.reject("rejection");
throw "exception";
