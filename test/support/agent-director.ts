import { EventEmitter, once } from "node:events";
import { createServer } from "node:net";
import { createInterface } from "node:readline";

/**
 * Directs every fake agent that a test starts. By default each one answers at once.
 * `script` gives each call its steps; after `hold`, the test takes each call from `next` and drives it.
 */
export async function directAgents() {
  const calls = [];
  const arrivals = new EventEmitter();
  const taken = new Set();
  const sockets = new Set();
  let script = () => [];

  const server = createServer(async (socket) => {
    sockets.add(socket.setNoDelay().on("error", () => {}));
    const ended = new Promise((done) => socket.once("close", done));
    const lines = createInterface({ input: socket })
      .on("error", () => {})
      [Symbol.asyncIterator]();
    const receive = () =>
      lines.next().then(
        ({ value }) => value && JSON.parse(value),
        () => undefined,
      );
    const hello = await receive();
    if (!hello) return;
    const call = {
      ...hello,
      task: hello.env.CURSOR_AUTO_TASK,
      ended,
      /** Resolves to the last step's value, once the agent has performed them all or has ended. */
      async perform(...steps) {
        let reply = {};
        for (const step of steps) {
          socket.write(`${JSON.stringify(step)}\n`);
          reply = await Promise.race([receive(), ended]);
          if (!reply) break;
        }
        return reply?.value;
      },
      finish: (answer = "done") => call.perform({ finish: answer }),
    };
    calls.push(call);
    arrivals.emit("call");
    if (script) await call.perform(...((await script(call)) ?? []), { finish: "done" });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    port: server.address().port,
    calls,
    script(stepsFor) {
      script = stepsFor;
    },
    hold() {
      script = undefined;
      for (const call of calls) taken.add(call);
    },
    /** The next call not yet taken, for the given task if one is named. */
    async next(task) {
      for (;;) {
        const call = calls.find((found) => !taken.has(found) && (!task || found.task === task));
        if (call) return taken.add(call) && call;
        await once(arrivals, "call");
      }
    },
    close() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}
