import { dollars, number, type Option, onOff, text } from "./values.ts";

export const SPEND_OPTIONS = {
  measure: {
    about: "have headless text runs report their tokens and chat id",
    kind: onOff,
    fallback: false,
    variables: ["ROUTER_MEASURE"],
  },
  spend_limit_usd: {
    about: "the most to spend on third-party models in a billing month",
    kind: dollars,
    variables: ["ROUTER_SPEND_LIMIT_USD"],
  },
  billing_day: {
    about: "the day on which your billing month begins",
    kind: number(
      "a day of the month, from 1 to 31",
      (value) => Number.isInteger(value) && value >= 1 && value <= 31,
    ),
    fallback: 1,
    variables: ["ROUTER_BILLING_DAY"],
  },
  baseline: {
    about: "the model that `stats` compares with, if not the everyday one",
    kind: { ...text, placeholder: "model" },
    flag: "baseline",
    variables: ["ROUTER_BASELINE"],
  },
} satisfies Record<string, Option<unknown>>;
