import { dirname, join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkout, commandFor, edit, features, IN_PLACE_ONLY, namedBy } from "../support/checkouts.ts";
import { differing, isWithin, meets, pathsIn, same, treeOf, withChanges } from "../support/file-trees.ts";
import { resume, runPlan, task } from "../support/plans.ts";
import { POSIX, sandbox } from "../support/sandbox.ts";

// A longer search: LOSS_RUNS=500 LOSS_SEED=2 npx vitest run nothing-lost
const SETTINGS = { seed: Number(process.env.LOSS_SEED ?? 1), numRuns: Number(process.env.LOSS_RUNS ?? 6) };

const stories = fc.record({
  features,
  isolation: fc.constantFrom("worktree", "worktree", "none"),
  /** Each task follows the one before, and so gets its slot. */
  tasks: fc.array(fc.array(edit, { minLength: 2, maxLength: 6 }), { minLength: 1, maxLength: 3 }),
  /** The user's edits, while the last task runs and after the run. */
  during: fc.array(edit, { maxLength: 2 }),
  after: fc.array(edit, { maxLength: 2 }),
  cleanFirst: fc.boolean(),
});

/** Stories that once went wrong. */
const EXAMPLES = {
  "an empty folder that git ignores is named": {
    tasks: [
      [
        ["write", "new"],
        ["folder", "data"],
      ],
    ],
  },
  "what a clean filter strips from its first file is kept": {
    features: ["lossyFilter"],
    tasks: [[["write", "book.nb"]]],
  },
  "a folder outlives its last file": {
    tasks: [[["folder", "app/main.txt"]], [["delete", "src/only/c.txt"]]],
  },
  "a private folder stays so when its only file is renamed": {
    features: ["privateModes"],
    tasks: [[["rename", "src/only/c.txt", "src/only/d.txt"]]],
  },
  "undo names an empty folder that it leaves": {
    isolation: "none",
    tasks: [[["write", "new"]]],
    during: [["folder", "empty"]],
  },
  "clean keeps the user's file that one task moved and the next deleted": {
    features: ["untracked"],
    isolation: "none",
    tasks: [[["rename", "notes", "new"]], [["delete", "new"]]],
    cleanFirst: true,
  },
};

const unix = (text) => text?.replaceAll("\r", "");
const textsIn = (...trees) =>
  trees.flatMap((tree) => [...tree.values()].flatMap(({ text }) => unix(text) ?? []));
const marksOf = (who, entry) => entry?.text?.match(new RegExp(`${who}-\\d+`, "g")) ?? [];
const only = (tree, paths) => Object.fromEntries(paths.map((path) => [path, tree.get(path)]));
const expectAt = (paths, actual, wanted, why) => {
  const wrong = paths.filter((path) => !same(actual.get(path), wanted.get(path)));
  expect(only(actual, wrong), why).toEqual(only(wanted, wrong));
};

/** Runs the plan, and returns the user's files and each task's as they were along the way. */
async function play(story) {
  const box = await sandbox();
  const committed = checkout(box, story.features);
  const subfolder = story.features.includes("subfolder");
  const options = { cwd: subfolder ? join(box.cwd, "app") : box.cwd };
  // Outside git, the project is the folder where the run starts.
  const inGit = !story.features.includes("noGit");
  const inProject = (change) => inGit || !subfolder || namedBy(change).every((path) => isWithin("app", path));
  let marks = 0;
  const look = () => treeOf(box.cwd);
  async function make(edits, who, top, cwd, shell) {
    for (const change of edits.filter(inProject))
      await shell(commandFor(change, { top, cwd, home: box.cwd, mark: `${who}-${++marks}` }));
  }
  async function userMakes(edits) {
    const before = look();
    await make(edits, "user", box.cwd, box.cwd, (command) =>
      box.exec("sh", ["-c", command], { reject: true }),
    );
    return { before, after: look() };
  }

  const seen = { start: look(), steps: [], inPlace: false, during: undefined };
  box.agent.script(async (call) => {
    const top = subfolder ? dirname(call.cwd) : call.cwd;
    const index = Number(call.task.slice(1));
    const before = treeOf(top);
    await make(story.tasks[index], "task", top, call.cwd, (shell) => call.perform({ shell }));
    seen.inPlace = top === box.cwd;
    seen.steps.push({ before, after: treeOf(top) });
    if (index === story.tasks.length - 1) seen.during = await userMakes(story.during);
  });
  const tasks = story.tasks.map((_, index) => task(`t${index}`, index ? [`t${index - 1}`] : []));
  const isolation = story.features.some((name) => IN_PLACE_ONLY.includes(name)) ? "none" : story.isolation;
  const first = await runPlan(box, tasks, ["--isolation", isolation], options);
  const held = first.exitCode !== 0 && first.stderr.includes("--accept");
  if (held)
    expectAt(pathsIn(look(), seen.during.after), look(), seen.during.after, "nothing arrives unaccepted");
  const run = held ? await resume(box, ["--accept"], options) : first;
  const runs = async (...args) => JSON.parse((await box.auto(["runs", ...args, "--json"], options)).stdout);
  const said = first.stderr + run.stderr;
  const convertsLines = story.features.some((name) => ["autocrlf", "eol"].includes(name));
  const kept = () => textsIn(treeOf(box.own("")), treeOf(join(options.cwd, ".cursor-auto-plan")));
  return { ...seen, end: look(), box, run, said, committed, convertsLines, look, kept, runs, userMakes };
}

/** All that a task changed arrives, or is named and kept. Returns the texts that the tasks left. */
function checkDelivery({ start, steps, during, end, run, said, inPlace, convertsLines, kept, box }) {
  const users = differing(during.before, during.after);
  const work = steps.reduce((tree, { before, after }) => withChanges(tree, before, after), start);
  const changed = steps.flatMap(({ before, after }) => differing(before, after));
  if (inPlace || run.exitCode !== 0) {
    expectAt(pathsIn(end, during.after), end, during.after, "the run itself writes nothing");
    if (run.exitCode === 0) return [];
    expect(said, "only the user's edits hold work back").toMatch(/conflicts with your own edits/);
    expect(users).not.toEqual([]);
  }
  const left = differing(start, work).flatMap((path) => unix(work.get(path)?.text) ?? []);
  if (run.exitCode !== 0) return left;

  const others = pathsIn(end, during.after).filter((path) => !meets(path, changed));
  expectAt(others, end, during.after, "what no task changed stays");
  const remarks = said.split("\n").filter((line) => /not delivered|yours stay|kept in/.test(line));
  const isNamed = (path) =>
    path !== "." &&
    (remarks.some((line) => line.includes(path.replace(/^app\//, "").split("\n")[0])) ||
      isNamed(dirname(path)));
  const named = pathsIn(start, work, ...steps.map(({ after }) => after)).filter(isNamed);
  // git writes line endings as the repository asks.
  const plain = (tree) =>
    new Map(
      [...tree].map(([path, entry]) => [path, convertsLines ? { ...entry, text: unix(entry.text) } : entry]),
    );
  // A folder of which a task saw only a part keeps the rest.
  const unseen = [...start.keys()].filter((path) => !steps[0].before.has(path));
  const plainWork = pathsIn(start, work, end)
    .filter((path) => meets(path, changed))
    .filter((path) => !meets(path, [...users, ...named, ...unseen]));
  expectAt(plainWork, plain(end), plain(work), `the work arrives\n${said}`);
  const everywhere = [...textsIn(end), ...kept()].join("");
  for (const path of changed)
    for (const mark of marksOf("task", work.get(path)))
      expect(everywhere, `${path} is kept\n${said}`).toContain(`${mark}\n`);
  for (const path of users)
    for (const mark of marksOf("user", during.after.get(path)))
      expect(everywhere, `the user's ${path} is kept`).toContain(`${mark}\n`);
  for (const [path, { target }] of end)
    if (!same(end.get(path), during.after.get(path))) expect(target).not.toBe(join(box.cwd, path));
  return left;
}

/** Returns whether the run is gone. If so, each of the texts must be somewhere else. */
async function checkClean({ runs, look, committed, run }, texts) {
  const before = look();
  const { removed } = await runs("clean");
  expect(differing(before, look())).toEqual([]);
  if (removed.length === 0) return false;
  expect(run.exitCode).toBe(0);
  const remaining = [...textsIn(before), ...committed];
  expect(
    texts.filter((text) => !remaining.some((other) => other.includes(text))),
    "only copies",
  ).toEqual([]);
  return true;
}

/** Undo gives `original` back, but for the user's `edits` and what it names. Or it refuses, and changes nothing. */
async function checkUndo({ runs, look, end }, flags, original, edits, spared = []) {
  const before = look();
  const { conflicts, unattributed, uncopied } = await runs("undo", ...flags);
  const now = look();
  expect(uncopied).toEqual([]);
  const users = edits.flatMap((step) => differing(step.before, step.after));
  if (conflicts.length > 0) {
    expectAt(pathsIn(before, now), now, before, "a refusal changes nothing");
    expect(
      conflicts.filter((path) => !meets(path, [...users, ...unattributed])),
      "refused for no reason",
    ).toEqual([]);
    return;
  }
  const paths = pathsIn(original, before, now);
  expectAt(
    paths.filter((path) => !meets(path, [...users, ...unattributed])),
    now,
    original,
    `undo ${flags} gives all back`,
  );
  const ran = differing(original, end);
  expectAt([...users.filter((path) => !meets(path, ran)), ...spared], now, before, "the user's edits stay");
  for (const path of users.filter((path) => !same(before.get(path), end.get(path)))) {
    const fresh = marksOf("user", before.get(path)).filter(
      (mark) => !textsIn(end).join("").includes(`${mark}\n`),
    );
    expect(marksOf("user", now.get(path)), `the user's lines in ${path}`).toEqual(
      expect.arrayContaining(fresh),
    );
  }
}

async function check(story) {
  const played = await play(story);
  const { start, steps, during, end, inPlace, run, userMakes } = played;
  expect(steps, played.said).toHaveLength(story.tasks.length);
  const work = checkDelivery(played);
  const original = inPlace ? start : during.after;
  const later = await userMakes(story.after);
  const touched = (step) => differing(step.before, step.after);
  // What the user has overwritten since, they have given up.
  const givenUp = [during, later].flatMap((step) =>
    touched(step).map((path) => unix(step.before.get(path)?.text)),
  );
  const merged = touched(during).flatMap((path) => steps.map(({ after }) => unix(after.get(path)?.text)));
  const written = inPlace ? textsIn(end) : work;
  const precious = [...textsIn(original), ...written].filter(
    (text) => ![...givenUp, ...merged].includes(text),
  );
  if ((story.cleanFirst || run.exitCode !== 0) && (await checkClean(played, precious))) return;

  const mentioned = story.tasks
    .flat()
    .flatMap(namedBy)
    .map((path) => path.split("/")[0]);
  const spared = inPlace ? touched(during).filter((path) => !meets(path, mentioned)) : [];
  await checkUndo(played, [], original, [later], spared);
  if (inPlace) await checkUndo(played, ["--all"], original, [later]);
  if (run.exitCode === 0) await checkClean(played, precious);
}

describe.runIf(POSIX)("a run loses nothing", () => {
  test(
    "whatever the checkout, the tasks' edits and the user's",
    { timeout: SETTINGS.numRuns * 120_000 },
    () => fc.assert(fc.asyncProperty(stories, check), SETTINGS),
  );

  test.each(Object.entries(EXAMPLES))("%s", (_, story) =>
    check({ features: [], isolation: "worktree", during: [], after: [], cleanFirst: false, ...story }),
  );
});
