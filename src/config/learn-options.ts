import {
  DEFAULT_LOCAL_MODEL,
  number,
  type Option,
  positiveInteger,
  seconds,
  serverUrl,
  text,
} from "./values.ts";

export const LEARN_OPTIONS = {
  judge_sample: {
    about: "the share of routes that the judge reviews",
    kind: number("a number from 0 to 1, such as 0.1", (value) => value >= 0 && value <= 1),
    fallback: 0,
    variables: ["ROUTER_JUDGE_SAMPLE"],
  },
  judge_url: {
    about: "the Ollama server for the judge, if it is another",
    kind: serverUrl,
    variables: ["ROUTER_JUDGE_URL"],
  },
  judge_model: {
    about: "the Ollama model that judges routes",
    kind: text,
    fallback: DEFAULT_LOCAL_MODEL,
    variables: ["ROUTER_JUDGE_MODEL"],
  },
  judge_timeout_sec: {
    about: "the longest wait for a verdict",
    kind: seconds,
    fallback: 30,
    variables: ["ROUTER_JUDGE_TIMEOUT_SEC"],
  },
  memory_min_agree: {
    about: "how many votes an override needs",
    kind: positiveInteger,
    fallback: 3,
    flag: "memory-min-agree",
    variables: ["ROUTER_MEMORY_MIN_AGREE"],
  },
} satisfies Record<string, Option<unknown>>;
