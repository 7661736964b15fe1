import fc from "fast-check";
import { expect, test } from "vitest";
import { findCycle, waves } from "../../src/plan/graph.ts";
import { scheduleOf, tasksToStart } from "../../src/run/scheduler.ts";
import { applyEvent, initialState } from "../../src/run/state.ts";

const FILES_OF = {
  a: ["a"],
  "./a": ["a"],
  "d/x.ts": ["x"],
  "d/y.ts": ["y"],
  "d/*.ts": ["x", "y"],
  d: ["x", "y"],
  b: ["b"],
};
const filesOf = ({ writes }) =>
  writes.length > 0 ? writes.flatMap((path) => FILES_OF[path]) : ["a", "b", "x", "y"];

const dags = fc
  .array(
    fc.record({
      after: fc.array(fc.nat(), { maxLength: 3 }),
      writes: fc.subarray(Object.keys(FILES_OF), { maxLength: 1 }),
    }),
    { minLength: 1, maxLength: 25, size: "max" },
  )
  .map((specs) =>
    specs
      .map(({ after, writes }, n) => ({
        id: `t${n}`,
        writes,
        depends_on: n ? [...new Set(after.map((k) => `t${k % n}`))] : [],
      }))
      .reverse(),
  );

test("order, the parallel limit and write exclusion hold through failures, kills and resumes", () => {
  const fates = fc.array(fc.tuple(fc.nat(), fc.constantFrom("ok", "ok", "ok", "fail", "kill")), {
    maxLength: 40,
    size: "max",
  });
  const property = fc.property(
    dags,
    fc.integer({ min: 1, max: 5 }),
    fc.boolean(),
    fates,
    (tasks, max_parallel, keep_going, script) => {
      const app = { config: { options: { max_parallel, keep_going }, invocation: { cwd: "/" } } };
      const schedule = scheduleOf({ plan: { tasks }, roles: [], app }, "shared");
      const byId = Object.fromEntries(tasks.map((task) => [task.id, task]));
      const [log, done, remaining] = [[], [], [...script]];
      while (done.length < tasks.length) {
        // Like a resume, each round knows only the log.
        const state = log.reduce(applyEvent, initialState(Object.keys(byId)));
        const record = (event) => log.push({ at: 0, ...event }) && applyEvent(state, log.at(-1));
        const running = new Set();
        let failed = false;
        record({ type: "run-started" });
        for (;;) {
          for (const id of tasksToStart(schedule, state, running)) {
            expect(done).toEqual(expect.arrayContaining(byId[id].depends_on));
            expect([done.includes(id), failed && !keep_going]).toEqual([false, false]);
            expect(
              [...running]
                .flatMap((other) => filesOf(byId[other]))
                .filter((file) => filesOf(byId[id]).includes(file)),
            ).toEqual([]);
            expect(running.add(id).size).toBeLessThanOrEqual(max_parallel);
            record({ type: "attempt-started", task: id, model: "m" });
          }
          if (running.size === 0) {
            expect(failed || done.length === tasks.length).toBe(true);
            break;
          }
          const [choice, fate] = remaining.pop() ?? [0, "ok"];
          if (fate === "kill") break;
          const id = [...running][choice % running.size];
          running.delete(id);
          failed ||= fate === "fail";
          if (fate === "ok") done.push(id);
          record(
            fate === "ok"
              ? { type: "attempt-ended", task: id }
              : { type: "task-ended", task: id, status: "failed" },
          );
        }
      }
    },
  );
  fc.assert(property, { seed: 3, numRuns: 300 });
});

test("each task is in the wave after its last dependency", () => {
  const property = fc.property(dags, (tasks) => {
    const level = new Map(waves(tasks).flatMap((wave, index) => wave.map(({ id }) => [id, index])));
    for (const { id, depends_on } of tasks)
      expect(level.get(id)).toBe(1 + Math.max(-1, ...depends_on.map((other) => level.get(other))));
    expect(findCycle(tasks)).toBeUndefined();
  });
  fc.assert(property, { seed: 3 });
});
