import { dist, ms, report, rig } from "./rig.mjs";

/** Reads how long to sleep from the end of its task, and starts in a millisecond. */
const SLEEPER = `#!/bin/sh\nsleep "$(tail -n 1)"\necho '{"type":"result","subtype":"success","result":"ok"}'\n`;

function randomPlan(seed, size, seconds) {
  let state = seed;
  const random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  return Array.from({ length: size }, (_, n) => ({
    id: `t${n}`,
    description: (seconds * random()).toFixed(2),
    bucket: "simple_code_edit",
    depends_on: [n - 1, n - 2, n - 4, n - 7]
      .filter((earlier) => earlier >= 0 && random() < 0.3)
      .map((earlier) => `t${earlier}`),
    writes: [`t${n}.txt`],
  }));
}

/** What the plan takes at best, and at best behind a barrier after each wave. */
function idealTimes(tasks) {
  const [ends, levels, waves] = [{}, {}, []];
  for (const { id, description, depends_on } of tasks) {
    ends[id] = description * 1000 + Math.max(0, ...depends_on.map((other) => ends[other]));
    levels[id] = 1 + Math.max(-1, ...depends_on.map((other) => levels[other]));
    waves[levels[id]] = Math.max(waves[levels[id]] ?? 0, description * 1000);
  }
  return { critical: Math.max(...Object.values(ends)), barrier: waves.reduce((sum, wave) => sum + wave) };
}

export default async function scheduler() {
  const { write, weigh } = await rig();
  const sleeper = write("sleeper", SLEEPER);
  const run = (tasks, env) => {
    const flags = [
      "--exec",
      "--max-parallel",
      "16",
      "--plan-file",
      write("plan.json", JSON.stringify({ tasks })),
    ];
    return weigh([dist("cursor-auto-plan.js"), ...flags], {
      env,
      stdio: ["ignore", "ignore", "pipe"],
    });
  };

  for (const seed of [11, 22, 33]) {
    const tasks = randomPlan(seed, 14, 3);
    const { critical, barrier } = idealTimes(tasks);
    const { took } = run(tasks, { CURSOR_AGENT_BIN: sleeper });
    report(
      `run / (critical path + 5% + 0.5 s), plan ${seed}`,
      took / (critical * 1.05 + 500),
      1,
      `run / path / waves: ${ms(took, critical, barrier)}`,
    );
  }

  const [few, many] = [50, 500].map(
    (size) => run(randomPlan(7, size, 0), { CURSOR_AGENT_BIN: sleeper }).took / size,
  );
  report("time per task, 500 tasks / 50 tasks", many / few, 1.1, ms(many, few));

  const { megabytes } = run(randomPlan(1, 1, 0), { FAKE_AGENT_STEPS: JSON.stringify([{ flood: 500 }]) });
  report(
    "peak memory / 200 MB, while an agent prints 500 MB",
    megabytes / 200,
    1,
    `${megabytes.toFixed(0)} MB`,
  );
}
