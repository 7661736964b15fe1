import {
  DEFAULT_LOCAL_MODEL,
  dollars,
  type Option,
  oneOf,
  onOff,
  positiveInteger,
  seconds,
  serverUrl,
  text,
} from "./values.ts";

/** How a plan is run. A run keeps these, so that `--resume` goes on as it began. */
export const RUN_OPTIONS = {
  yolo: {
    about: "let agents run any command, with no sandbox",
    // As in the original tool, a value that is not understood is the safe one.
    kind: { ...onOff, parse: (value: string): boolean => value === "1" },
    fallback: true,
    variables: ["CAP_YOLO"],
  },
  max_parallel: {
    about: "how many tasks run at once",
    kind: positiveInteger,
    fallback: 3,
    flag: "max-parallel",
    variables: ["CAP_MAX_PARALLEL"],
  },
  keep_going: {
    about: "after a failure, skip only the tasks that depend on it",
    kind: onOff,
    fallback: false,
    flag: "keep-going",
    variables: ["CAP_KEEP_GOING"],
  },
  task_timeout_sec: {
    about: "the longest that one attempt, or one check, may take",
    kind: seconds,
    fallback: 3600,
    flag: "task-timeout",
    variables: ["CAP_TASK_TIMEOUT_SEC"],
  },
  idle_timeout_sec: {
    about: "the longest silence of an agent that is not waiting for a tool",
    kind: seconds,
    fallback: 600,
    flag: "idle-timeout",
    variables: ["CAP_IDLE_TIMEOUT_SEC"],
  },
  transport: {
    about: "how agents are reached",
    kind: oneOf("print", "acp", "sdk", "cloud"),
    fallback: "print",
    flag: "transport",
    variables: ["CAP_TRANSPORT"],
  },
  allow_push: {
    about: "let a cloud run push finished work to branches of its own",
    kind: onOff,
    fallback: false,
    flag: "allow-push",
    variables: ["CAP_ALLOW_PUSH"],
  },
  isolation: {
    about: "where tasks write",
    kind: oneOf("auto", "worktree", "none"),
    fallback: "auto",
    flag: "isolation",
    variables: ["CAP_ISOLATION"],
  },
  verify: {
    about: "a command that checks each writing task's work",
    kind: { ...text, placeholder: "command" },
    flag: "verify",
    variables: ["CAP_VERIFY"],
  },
  review: {
    about: "have a frontier model review each writing task's diff",
    kind: onOff,
    fallback: false,
    flag: "review",
    variables: ["CAP_REVIEW"],
  },
  max_attempts: {
    about: "how many models may try a task: 3 with a check or a review, else 1",
    kind: positiveInteger,
    flag: "max-attempts",
    variables: ["CAP_MAX_ATTEMPTS"],
  },
  budget_usd: {
    about: "start nothing more once this much is spent",
    kind: dollars,
    flag: "budget",
    variables: ["CAP_BUDGET_USD"],
  },
  require_approval: {
    about: "run only an approved, unchanged plan",
    kind: onOff,
    fallback: false,
    flag: "require-approval",
    variables: ["CAP_REQUIRE_APPROVAL"],
  },
} satisfies Record<string, Option<unknown>>;

export const PLAN_OPTIONS = {
  planner: {
    about: "who writes the plan",
    kind: oneOf("auto", "ollama", "agent"),
    fallback: "auto",
    flag: "planner",
    variables: ["ROUTER_PLANNER"],
  },
  planner_url: {
    about: "the Ollama server for plans, if it is another",
    kind: serverUrl,
    flag: "planner-url",
    variables: ["ROUTER_PLANNER_URL"],
  },
  planner_model: {
    about: "the Ollama model that writes plans",
    kind: text,
    fallback: DEFAULT_LOCAL_MODEL,
    flag: "planner-model",
    variables: ["ROUTER_PLANNER_MODEL"],
  },
  planner_timeout_sec: {
    about: "the longest wait for Ollama's plan",
    kind: seconds,
    fallback: 60,
    flag: "planner-timeout",
    variables: ["ROUTER_PLANNER_TIMEOUT_SEC"],
  },
  ...RUN_OPTIONS,
} satisfies Record<string, Option<unknown>>;
