import { dist, ms, report, rig } from "./rig.mjs";
import { unseenPrompt } from "./wrapper.mjs";

const times = (count, line) => Array.from({ length: count }, (_, n) => line(n));

/** Ten times the input must cost at most ten times the time and the memory. */
export default async function growth() {
  const { write, weigh } = await rig();
  const route = (...args) => [dist("cursor-auto.js"), "route", ...args];
  const cases = {
    "prompt, 3 MB to 30 MB": (scale) => ({
      args: route(),
      input: "ERROR a failure\n".repeat(scale * 187_500),
    }),
    "batch, 1,000 to 10,000": (scale) => ({
      args: route("--batch"),
      input: times(scale * 1000, (n) => JSON.stringify({ prompt: unseenPrompt(n) })).join("\n"),
    }),
    "rules, 100 to 1,000": (scale) => {
      const rules = times(
        scale * 100,
        (n) => `  - { id: r${n}, pattern: 'rule ${n} \\w+', bucket: quick_qa }\n`,
      );
      return {
        args: route("--fastpath-file", write(`rules-${scale}.yaml`, `rules:\n${rules.join("")}`), "hello"),
      };
    },
    "plan, 100 to 1,000 tasks": (scale) => {
      const tasks = times(scale * 100, (n) => ({
        description: unseenPrompt(n),
        writes: [`src/${n}.ts`],
        depends_on: n % 5 ? [`t${n}`] : [],
      }));
      return {
        args: [dist("cursor-auto-plan.js"), "--plan-file", write("plan.json", JSON.stringify({ tasks }))],
      };
    },
  };
  for (const [name, make] of Object.entries(cases)) {
    const [small, large] = [1, 10].map((scale) => {
      const { args, input } = make(scale);
      return weigh(args, { input });
    });
    report(`time, ${name}`, large.took / small.took, 10, ms(large.took, small.took));
    report(
      `memory, ${name}`,
      large.megabytes / small.megabytes,
      10,
      `${large.megabytes.toFixed(0)} MB / ${small.megabytes.toFixed(0)} MB`,
    );
  }
}
