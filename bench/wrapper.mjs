import { compare, dist, ms, report, rig } from "./rig.mjs";

const TOPICS = [
  "the upload handler",
  "our billing cron",
  "src/cache.ts",
  "the login form",
  "a websocket client",
];
const ASKS = ["add retries with back-off to", "explain why tests hang in", "tidy up and document"];
export const unseenPrompt = (round) =>
  `Please ${ASKS[round % 3]} ${TOPICS[round % 5]}, it failed ${round} times today. Keep the public API as it is and run the tests afterwards.`;

export default async function wrapper() {
  const { env, write, time } = await rig();
  const starter = write(
    "starter.cjs",
    `require("node:child_process").spawn(process.env.CURSOR_AGENT_BIN, process.argv.slice(2), { stdio: "inherit" })
      .on("exit", (code) => process.exit(code));`,
  );
  // cursor-agent is a Node program. An agent that takes no time at all is the harshest comparison.
  const agents = [
    ["an empty Node script", write("agent.cjs", `#!${process.execPath}\n`), 1.3],
    ["an empty shell script", write("agent.sh", "#!/bin/sh\n"), 1.5],
  ];
  for (const [name, agent, limit] of agents) {
    env.CURSOR_AGENT_BIN = agent;
    const start = (script) => (round) => time(process.execPath, [script, "-p", unseenPrompt(round)]);
    const [ours, bare] = compare(101, start(dist("cursor-auto-router.cjs")), start(starter));
    report(`wrapper / bare starter, agent is ${name}`, ours / bare, limit, ms(ours, bare));
  }
  const turn = (script) => (round) =>
    time(process.execPath, [script, "-p", "--continue", unseenPrompt(round)]);
  const [resumed, started] = compare(101, turn(dist("cursor-auto-router.cjs")), turn(starter));
  report(
    "resumed turn / bare starter, agent is an empty shell script",
    resumed / started,
    3,
    ms(resumed, started),
  );

  const route = (args, input) => () =>
    time(process.execPath, [dist("cursor-auto.js"), "route", ...args], { input });
  const lines = Array.from({ length: 1000 }, (_, round) =>
    JSON.stringify({ prompt: unseenPrompt(round) }),
  ).join("\n");
  const pasted = (megabytes) =>
    `${unseenPrompt(0)}\n${"2030-01-01 12:00:00 ERROR failed\n".repeat(megabytes * 30_304)}`;
  const [batch, empty, big, small] = compare(
    7,
    route(["--batch"], lines),
    () => time(process.execPath, [write("empty.cjs", "")]),
    route([], pasted(10)),
    route([], pasted(1)),
  );
  report("batch of 1,000 prompts / bare Node start", batch / empty, 20, ms(batch, empty));
  report("route of a 10 MB prompt / a 1 MB prompt", big / small, 10, ms(big, small));
}
