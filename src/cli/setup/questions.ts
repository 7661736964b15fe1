import type { Config } from "../../config/config.ts";
import { storedValue } from "../../config/edit-settings.ts";
import type { OptionKey, OptionTexts } from "../../config/options.ts";
import { type CursorPlan, PLANS } from "../../setup/additions.ts";
import { errorMessage, InputError } from "../../system/problem.ts";
import { prompt } from "../plan/confirm.ts";

export interface Answers {
  plan?: CursorPlan;
  /** Undefined takes back what an earlier `setup` set. */
  settings: OptionTexts;
  link: boolean;
  editors: boolean;
}

export interface Given {
  yes?: boolean;
  plan?: CursorPlan;
  spendLimit?: string;
}

/** What the user's own file says now. */
export interface Present {
  plan?: CursorPlan;
  settings: OptionTexts;
}

/** `--yes` changes nothing that the user has set, and nothing about what other programs get. */
export function safeAnswers(now: Present, { plan, spendLimit }: Given): Answers {
  const switchedOn = (["measure", "memory"] as const)
    .filter((key) => now.settings[key] === undefined)
    .map((key) => [key, "1"]);
  const isTold = plan !== undefined || spendLimit !== undefined;
  const wallet = isTold ? walletSettings(plan ?? now.plan, spendLimit ?? now.settings.spend_limit_usd) : {};
  return { plan, settings: { ...wallet, ...Object.fromEntries(switchedOn) }, link: false, editors: false };
}

export async function askUser(
  { options }: Config,
  now: Present,
  given: Given,
  link: string,
): Promise<Answers> {
  const plan = given.plan ?? (await askPlan(now.plan));
  const held = now.settings.spend_limit_usd;
  const usual = held ?? (plan === "x" ? "0, to keep to Cursor's own models" : "no limit");
  const question = `The most to spend on third-party models a month, in USD? [${usual}]`;
  const limit =
    plan === "start"
      ? undefined
      : (given.spendLimit ?? (await askValue("spend_limit_usd", question)) ?? held);
  const settings = walletSettings(plan, limit);
  if (settings.spend_limit_usd) {
    const day = await askValue(
      "billing_day",
      `On which day does your billing month begin? [${options.billing_day}]`,
    );
    if (day) settings.billing_day = day;
  }
  const offer = async (
    key: "measure" | "memory" | "route_auto",
    question: string,
    usual: boolean,
  ): Promise<void> => {
    const wanted = await askYesNo(question, usual || options[key]);
    if (wanted !== options[key]) settings[key] = wanted ? "1" : "0";
  };
  await offer("measure", "Count the tokens of each call, so that `stats` knows what you spend?", true);
  await offer("memory", "Learn from your `cursor-auto feedback`?", true);
  await offer("route_auto", "Route the calls of tools that ask for the model `auto`?", false);
  return {
    plan,
    settings,
    link: await askYesNo(`Make the link ${link}, so that tools which start cursor-agent are routed?`, false),
    editors: await askYesNo("Show the settings to paste into Zed, JetBrains or Neovim?", false),
  };
}

function walletSettings(plan: CursorPlan | undefined, limit: string | undefined): OptionTexts {
  const usd = limit === undefined ? (plan === "x" ? 0 : undefined) : storedValue("spend_limit_usd", limit);
  if (plan === "start" || usd === 0) return { profile: "included", spend_limit_usd: undefined };
  return { profile: undefined, spend_limit_usd: usd?.toString() };
}

function askPlan(usual: CursorPlan = "x"): Promise<CursorPlan> {
  const names = Object.keys(PLANS) as CursorPlan[];
  process.stderr.write(`\n${names.map((name, index) => `  ${index + 1}. ${PLANS[name]}\n`).join("")}`);
  return untilSound(`Which Cursor plan do you have? [${names.indexOf(usual) + 1}]`, (answer) => {
    const plan = answer ? names[Number(answer) - 1] : usual;
    if (!plan) throw new InputError(`give a number from 1 to ${names.length}`);
    return plan;
  });
}

function askValue(key: OptionKey, question: string): Promise<string | undefined> {
  return untilSound(question, (answer) =>
    answer ? String(storedValue(key, answer.replace(/^\$/, ""))) : undefined,
  );
}

function askYesNo(question: string, usual: boolean): Promise<boolean> {
  return untilSound(`${question} ${usual ? "[Y/n]" : "[y/N]"}`, (answer) => {
    if (!/^(y|yes|n|no|)$/i.test(answer)) throw new InputError("answer y or n");
    return answer ? /^y/i.test(answer) : usual;
  });
}

async function untilSound<T>(question: string, read: (answer: string) => T): Promise<T> {
  for (;;) {
    const answer = await prompt(question);
    if (typeof answer !== "string") throw new Error("there was no answer, so nothing was changed");
    try {
      return read(answer);
    } catch (error) {
      process.stderr.write(`${errorMessage(error)}\n`);
    }
  }
}
