// What the agent may ask of the person in a chat.
import type { PermissionOption, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { cursorAnswers } from "../../agent/acp/client.ts";
import { actionOf, type Transcript } from "../../agent/acp/transcript.ts";
import { objectIn } from "../../proxy/peer.ts";
import type { JsonObject } from "../../system/json.ts";
import { oneLine } from "../../system/terminal-text.ts";
import type { Screen } from "./screen.ts";

export interface Asking {
  screen: Screen;
  transcript: Transcript;
  /** The typed answer, or undefined with nobody there. */
  ask(question: string): Promise<string | undefined>;
  signal: AbortSignal;
}

const CANCELLED = { outcome: "cancelled" };
const UNATTENDED = cursorAnswers({ access: "guarded" });

/** The `outcome` for one of the agent's requests, or undefined for a method that we do not have. */
export async function outcomeOf(
  method: string,
  params: JsonObject,
  asking: Asking,
): Promise<JsonObject | undefined> {
  const answer = await QUESTIONS.get(method)?.(params, asking);
  if (QUESTIONS.has(method) && asking.signal.aborted) return CANCELLED;
  return answer ?? (Object.hasOwn(UNATTENDED, method) ? UNATTENDED[method]?.(params) : undefined);
}

const QUESTIONS = new Map([
  ["session/request_permission", askPermission],
  ["cursor/ask_question", askQuestions],
  ["cursor/create_plan", askAboutPlan],
]);

async function askPermission(
  params: JsonObject,
  { screen, transcript, ask, signal }: Asking,
): Promise<JsonObject | undefined> {
  const options = listIn(params.options) as PermissionOption[];
  const call = transcript.track(objectIn(params.toolCall) as ToolCallUpdate);
  const always = options.some(({ kind }) => kind === "allow_always") ? "/a(lways)" : "";
  // Quoted and never cut short, so that no part of a command can hide.
  const answer = await ask(`Allow ${oneLine(JSON.stringify(actionOf(call)))}? [y${always}/N] `);
  const wanted = /^y(es)?$/i.test(answer ?? "")
    ? "allow_once"
    : /^a(lways)?$/i.test(answer ?? "")
      ? "allow_always"
      : "reject_once";
  if (wanted === "reject_once") transcript.end(call, "rejected");
  if (answer === undefined && !signal.aborted)
    screen.brief("  denied, with no answer; --force allows commands");
  const option = options.find(({ kind }) => kind === wanted);
  return option ? { outcome: "selected", optionId: option.optionId } : CANCELLED;
}

async function askQuestions(params: JsonObject, { screen, ask }: Asking): Promise<JsonObject | undefined> {
  const answers = [];
  for (const { id, prompt, options, allowMultiple } of listIn(params.questions)) {
    const choices = listIn(options);
    screen.write(
      `\n\n${prompt}\n\n${choices.map(({ label }, index) => `${index + 1}. ${label}\n`).join("")}`,
    );
    const typed = await ask(allowMultiple ? "Which numbers? " : "Which number? ");
    const chosen = (typed?.match(/\d+/g) ?? []).flatMap((number) => choices[Number(number) - 1]?.id ?? []);
    if (typed === undefined) return undefined;
    if (chosen.length === 0) return { outcome: "skipped", reason: typed || "The user skipped the question." };
    answers.push({ questionId: id, selectedOptionIds: allowMultiple ? chosen : chosen.slice(0, 1) });
  }
  return { outcome: "answered", answers };
}

async function askAboutPlan(
  { plan, overview }: JsonObject,
  { screen, ask }: Asking,
): Promise<JsonObject | undefined> {
  screen.write(`\n\n${plan ?? overview ?? ""}\n`);
  const answer = await ask("Accept this plan? [y, or say what to change] ");
  if (answer === undefined) return undefined;
  return /^y(es)?$/i.test(answer) ? { outcome: "accepted" } : { outcome: "rejected", reason: answer };
}

function listIn(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.map(objectIn) : [];
}
