import type { Labels } from "../models/labels.ts";

type Stage = "memory" | "fastpath" | "cache" | "ollama" | "builtin" | "default" | "pinned";

export interface OllamaFault {
  message: string;
  /** No server has ever answered there, so the user need not hear of it. */
  neverSetUp?: boolean;
}

export interface Classification {
  labels: Labels;
  source: Stage;
  /** Why the stage chose these labels. */
  why: string;
  /** The id of the rule, or the signature of the memory, that matched. */
  match?: string;
  /** The built-in classifier does not rule out that it is hard. */
  mayBeHard?: boolean;
  /** It is the user's own rule or correction, which nothing overrules. */
  byUser?: boolean;
  /** Why Ollama did not answer, when it might have. */
  ollamaFault?: OllamaFault;
  /** What Ollama said, word for word. */
  raw?: string;
  /** Ollama was shown only an extract of the prompt. */
  clipped?: boolean;
}
