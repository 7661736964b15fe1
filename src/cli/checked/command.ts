// `cursor-auto-router --verify` and `--review`: a run of one task in the user's folder, printed as the agent would.
import { type AgentArguments, opensChat, parseAgentArguments } from "../../agent/arguments.ts";
import { withDefaultModelKept } from "../../agent/default-model.ts";
import type { Failure } from "../../agent/failure.ts";
import { requireAgent } from "../../agent/find-agent.ts";
import { printTransport } from "../../agent/print-transport.ts";
import { secretsInArguments, withSecretsMasked } from "../../agent/secrets.ts";
import type { Transport } from "../../agent/transport.ts";
import { loadContext } from "../../app/context.ts";
import { createRunFolder } from "../../app/prepare-run.ts";
import { recordRoute } from "../../app/route.ts";
import { openConsultant } from "../../app/transports.ts";
import type { AppContext } from "../../config/context.ts";
import { everydayLabels } from "../../models/ladder.ts";
import type { Plan } from "../../plan/plan.ts";
import { executeRun } from "../../run/run.ts";
import type { RunSettings } from "../../run/run-folder.ts";
import { InputError } from "../../system/problem.ts";
import { addSecrets, redact } from "../../system/redact.ts";
import { oneLine } from "../../system/terminal-text.ts";
import { statIfPresent } from "../../system/text-file.ts";
import { endOfReply, rememberChat } from "../../turn/chats.ts";
import { explainRoute, type Route, routePrompt } from "../../turn/decide.ts";
import { EXIT, reportingErrors } from "../command-line.ts";
import { interruptible } from "../interrupt.ts";
import { confirm } from "../plan/confirm.ts";
import { say, warner } from "../session.ts";
import { readPipedText } from "../stdin.ts";
import { formatOf, invocationOf, isHeadless, parseRoutingAuto, resumedChat } from "../wrapper/call.ts";
import { OneRun } from "./one-run.ts";
import { progress, TASK, tellEnding } from "./report.ts";

const FORMATS = ["text", "json", "stream-json"];
/** Each attempt is given these afresh. */
const SET_BY_US = ["output-format", "model", "resume", "continue"];
/** Every agent gets these, but the run's folder does not: one may be a relative path, and the others are secrets. */
const NOT_KEPT = ["workspace", "api-key", "auth-token", "header"];

export async function runChecked(argv: string[]): Promise<number> {
  await reportingErrors("router", async () => {
    const given = parseAgentArguments(argv);
    refuseUncheckable(given);
    const app = await openApp(given);
    const args = app.config.options.route_auto ? parseRoutingAuto(argv) : given;
    addSecrets(secretsInArguments(args.forwarded));
    const prompt = args.prompt || (await readPipedText());
    if (!prompt.trim())
      throw new InputError('there is no prompt to check; give one: --verify "npm test" -p "…"');
    await runPrompt(app, args, prompt);
  });
  return Number(process.exitCode ?? 0);
}

function refuseUncheckable(args: AgentArguments): void {
  const { flags, own } = args;
  const flag = own.has("verify") ? "--verify" : "--review";
  const refuse = (message: string): never => {
    throw new InputError(`${flag} ${message}`);
  };
  if (own.has("verify") && !/^\s*[^\s-]/.test(own.get("verify") ?? ""))
    refuse('needs a command, such as --verify "npm test"');
  if (!opensChat(args) || !isHeadless(args)) refuse('works only in print mode; add -p "…"');
  if (flags.has("plan") || flags.has("mode"))
    refuse("checks edits, which this mode does not make; leave one of them out");
  if (flags.has("worktree"))
    refuse("works in your own folder; leave --worktree out, or use cursor-auto-plan");
  if (!FORMATS.includes(formatOf(args))) refuse(`needs an --output-format of ${FORMATS.join(", ")}`);
  if (!statIfPresent(invocationOf(args).cwd)?.isDirectory())
    refuse("needs a folder as --workspace; give its path");
}

/** Only the flags ask for a check, and the agent gets no permission that the user has not given it. */
async function openApp(args: AgentArguments): Promise<AppContext> {
  const app = await loadContext(invocationOf(args), warner("router"));
  const options = {
    ...app.config.options,
    verify: args.own.get("verify"),
    review: args.own.has("review"),
    yolo: false,
    isolation: "none",
    transport: "print",
    require_approval: false,
  } as const;
  if (options.disable && !args.flags.has("model"))
    throw new InputError(
      "a check moves between models, which ROUTER_DISABLE forbids; unset it, or give --model",
    );
  return { ...app, config: { ...app.config, options } };
}

async function runPrompt(app: AppContext, args: AgentArguments, prompt: string): Promise<void> {
  const { flags, own } = args;
  const output = new OneRun(formatOf(args));
  const transport = await openWorker(app, args, output);
  const agentArgs = typed(args, (name) => ![...SET_BY_US, ...NOT_KEPT].includes(name));
  const chat = resumedChat(app, args);
  const circumstances = {
    chat,
    checked: true,
    stronger: own.has("stronger"),
    hasPictures: flags.has("image"),
  };
  const route = flags.has("model") ? undefined : await routePrompt(app, prompt, circumstances);
  if (route && (app.config.options.explain || own.has("explain"))) app.warn(explainRoute(route));
  const plan = planOf(app, prompt, route ?? (flags.get("model") as string));
  const reviewer = own.has("review") ? placed(await openConsultant(app, agentArgs), args) : undefined;
  const folder = createRunFolder(app, plan, agentArgs);
  if (route) recordRoute(app, prompt, route);

  if (own.has("verify"))
    say("router", `running the check before any work: ${redact(own.get("verify") ?? "")}`);
  let unusable = false;
  const state = await interruptible((signal) => {
    const goesOnDespite = async ({ kind }: Failure): Promise<boolean> => {
      // A failing test is often the very thing to mend. A check that cannot run would only waste the work.
      unusable = kind !== "check";
      return (await confirm("Go on all the same?", signal)) ?? !unusable;
    };
    const request = {
      app,
      plan,
      folder,
      roles: [],
      transport,
      reviewer,
      observer: progress,
      signal,
      goesOnDespite,
    };
    const first = route ?? { model: flags.get("model") as string };
    return executeRun({ ...request, route: first }, folder.readSettings() as RunSettings);
  });
  output.end(state.status === "ok");
  await tellEnding(app, folder, state);
  const model = state.tasks.get(TASK)?.attempts.at(-1)?.model;
  if (output.begun)
    rememberChat(app, { ...route?.chat, id: output.chatId, model, reply: endOfReply(output.answer) });
  if (state.status !== "ok") process.exitCode ??= unusable && !model ? EXIT.usage : EXIT.failed;
}

/** The first attempt goes on with the user's chat, if they named one. A retry does better in a fresh chat. */
async function openWorker(app: AppContext, args: AgentArguments, output: OneRun): Promise<Transport> {
  const printing = printTransport(await requireAgent(app.config), (line, type) => output.take(line, type));
  const { run } = placed(withDefaultModelKept(app, printing), args);
  const resuming = typed(args, (name) => name === "resume" || name === "continue");
  return withSecretsMasked({
    async run(request) {
      output.startAttempt();
      const outcome = await run({ ...request, args: [...request.args, ...(output.begun ? [] : resuming)] });
      output.answer = outcome.answer || output.answer;
      return outcome;
    },
  });
}

/** The agent starts where the user did, since their flags may hold relative paths. */
function placed({ run }: Transport, args: AgentArguments): Transport {
  const unkept = typed(args, (name) => NOT_KEPT.includes(name));
  return { run: (request) => run({ ...request, cwd: process.cwd(), args: [...request.args, ...unkept] }) };
}

function typed({ typedFlags }: AgentArguments, wanted: (name: string) => boolean): string[] {
  return typedFlags.flatMap(({ name, args }) => (wanted(name) ? args : []));
}

/** A string is the user's own model. */
function planOf({ config }: AppContext, prompt: string, route: Route | string): Plan {
  const choice =
    typeof route === "string"
      ? ({
          ...everydayLabels(config.settings.ladders),
          model: route,
          pin: true,
          resolver_note: "pinned by --model",
        } as const)
      : { ...route.labels, model: route.model, resolver_note: route.reason };
  const task = {
    id: TASK,
    description: prompt,
    role: null,
    depends_on: [],
    reads: [],
    writes: [],
    ...choice,
  };
  return {
    version: 1,
    summary: oneLine(prompt.slice(0, 500), 80),
    tasks: [task],
    waves: [[TASK]],
    warnings: [],
  };
}
