import { dirname, join } from "node:path";
import { isOurRefresh } from "../../agent/catalogue-age.ts";
import { refreshCatalogue } from "../../agent/catalogue-refresh.ts";
import { type Config, loadConfig } from "../../config/config.ts";
import { type AppContext, openMarket } from "../../config/context.ts";
import { settingsFileIn, settingsIn, storedValue } from "../../config/edit-settings.ts";
import { namedPath } from "../../config/locations.ts";
import { checkAgent } from "../../doctor/agent.ts";
import { type Finding, note, ok } from "../../doctor/finding.ts";
import { checkPlan } from "../../doctor/settings.ts";
import { everydayLabels } from "../../models/ladder.ts";
import { pickModel } from "../../models/pick.ts";
import { type Additions, readAdditions, saveAdditions } from "../../setup/additions.ts";
import { applySettings, undoSetUp } from "../../setup/changes.ts";
import { makeLink, placeForLink } from "../../setup/link.ts";
import { errorCode, errorMessage, InputError } from "../../system/problem.ts";
import { executablesNamed } from "../../system/program.ts";
import { count, quote } from "../../system/terminal-text.ts";
import { statIfPresent } from "../../system/text-file.ts";
import { EXIT } from "../command-line.ts";
import { findingText } from "../commands/doctor.ts";
import { print, printJson } from "../output.ts";
import { invocation, openContext, say } from "../session.ts";
import { isTerminal } from "../stdin.ts";
import { askUser, type Given, safeAnswers } from "./questions.ts";

const NAME = "cursor-auto";

export async function setup(options: Given & { undo?: boolean; json?: boolean }): Promise<void> {
  if (options.undo) return undo(await loadConfig(invocation()), options.json);
  if (!options.yes && !(isTerminal(0) && isTerminal(2)))
    throw new InputError(
      "setup asks questions, which needs a terminal; add --yes, and --plan if you know yours",
    );
  if (options.spendLimit !== undefined) storedValue("spend_limit_usd", options.spendLimit);
  const { config } = await openContext({}, NAME);
  const additions = readAdditions(config.paths);
  // A file that cannot be edited should not come to light after the questions.
  const now = { plan: additions.plan, settings: settingsIn(settingsFileIn(config.paths.user)) };
  if (options.spendLimit !== undefined && (options.plan ?? (options.yes && now.plan)) === "start")
    throw new InputError(
      "Start and Hobby have no third-party models to limit; leave --spend-limit out, or give another --plan",
    );

  const checks: Finding[] = [];
  const report = (...findings: Finding[]): void => {
    checks.push(...findings);
    if (!options.json) process.stdout.write(findings.map(findingText).join(""));
  };
  report(...(await checkAgent(config)));
  if (checks.some(({ status }) => status === "failed")) {
    process.exitCode = EXIT.failed;
    return options.json
      ? printJson({ ok: false, checks })
      : say(NAME, "nothing was changed; mend that, and run setup again");
  }

  const place = placeForLink(config);
  const answers = options.yes ? safeAnswers(now, options) : await askUser(config, now, options, place.link);
  additions.plan = answers.plan ?? additions.plan;
  const written = applySettings(config, additions, answers.settings);
  saveAdditions(config.paths, additions);
  const changes = Object.entries(written).map(([key, value]) => `${key}: ${value ?? "unset"}`);
  if (changes.length > 0)
    report(ok("settings", `${changes.join(", ")}, in ${settingsFileIn(config.paths.user)}`));
  if (answers.link) report(link(place, additions));
  report(await readModels(config, additions));
  saveAdditions(config.paths, additions);

  const app = await openContext({}, NAME);
  const market = openMarket(app);
  const everyday = pickModel(market, everydayLabels(market.ladders)).model;
  const plan = checkPlan(app.config, additions.plan);
  report(plan.remedy ? { ...plan, remedy: "run `cursor-auto setup` without --yes, or with --plan" } : plan);
  report(ok("routing", `ordinary work starts on ${everyday}`));
  if (options.json) return printJson({ ok: true, checks, everyday });
  if (answers.editors) print("", ...editorSettings(app));
  print("", "Next: cursor-auto chat", '  or: cursor-auto-router --explain -p "what does this project do?"');
}

function undo(config: Config, json: boolean | undefined): void {
  const { removed, faults } = undoSetUp(config);
  for (const fault of faults) say(NAME, fault);
  if (faults.length > 0) process.exitCode = EXIT.failed;
  if (json) {
    printJson({ removed, faults });
    return;
  }
  const { user, state, cache } = config.paths;
  const left = [...new Set([user, state, cache])].filter((folder) => statIfPresent(folder));
  print(
    ...(removed.length > 0 ? removed.map((what) => `removed ${what}`) : ["There was nothing to remove."]),
    ...(left.length > 0 ? [`Your logs and own settings stay in ${left.join(", ")}.`] : []),
    "Take out yourself what you pasted into an editor's settings or your shell's PATH.",
  );
}

function link({ link: path, onPath }: ReturnType<typeof placeForLink>, additions: Additions): Finding {
  try {
    makeLink(path);
  } catch (error) {
    const cause =
      errorCode(error) === "EEXIST" ? "is not ours, so it stays" : `cannot be made (${errorCode(error)})`;
    return note("link", `${path} ${cause}`, "call cursor-auto-router in place of cursor-agent");
  }
  additions.links = [...new Set([...additions.links, path])];
  if (onPath) return ok("link", path);
  return note(
    "link",
    `${path} is not on your PATH`,
    `add to your shell's profile: export PATH=${quote(dirname(path))}:"$PATH"`,
  );
}

async function readModels(config: Config, additions: Additions): Promise<Finding> {
  const file = namedPath(config.invocation, "catalogue-file") ?? join(config.paths.user, "cursor-models.tsv");
  const existed = statIfPresent(file);
  const refresh = "run `cursor-auto models --refresh`";
  if (existed && !isOurRefresh(config, file))
    return note("models", `${file} is your own, so it stays`, `to replace it, ${refresh}`);
  try {
    const { catalogue } = await refreshCatalogue(config);
    if (!existed) additions.catalogue = file;
    return ok("models", `your account lists ${count(Object.keys(catalogue).length, "model")}`);
  } catch (error) {
    return note("models", errorMessage(error), refresh);
  }
}

/** With the full path, since an editor may not see the shell's PATH. */
function editorSettings({ config }: AppContext): string[] {
  const [path = "cursor-auto-router"] = executablesNamed("cursor-auto-router", config.invocation.env);
  const command = JSON.stringify(path);
  const server = (type: string): string =>
    `  "agent_servers": {"Cursor (routed)": {${type}"command": ${command}, "args": ["acp"]}}`;
  return [
    "Zed, in settings.json:",
    server('"type": "custom", '),
    "JetBrains, in ~/.jetbrains/acp.json:",
    server(""),
    "Neovim, in avante.nvim's options:",
    `  provider = "routed", acp_providers = { routed = { command = ${command}, args = { "acp" } } }`,
  ];
}
