import type { Labels } from "../models/labels.ts";

type Stage = "memory" | "fastpath" | "cache" | "ollama" | "builtin" | "default" | "pinned";

export interface Classification {
  labels: Labels;
  source: Stage;
  /** Why the stage chose these labels. */
  why: string;
  /** The id of the rule, or the signature of the memory, that matched. */
  match?: string;
  /** Why Ollama did not answer, when it might have. */
  ollamaFault?: string;
  /** What Ollama said, word for word. */
  raw?: string;
  /** Ollama was shown only an extract of the prompt. */
  clipped?: boolean;
}
