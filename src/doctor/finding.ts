export interface Finding {
  name: string;
  /** Only `failed` stops the product from working. */
  status: "ok" | "note" | "failed";
  detail: string;
  remedy: string | null;
}

export function ok(name: string, detail: string): Finding {
  return { name, status: "ok", detail, remedy: null };
}

export function note(name: string, detail: string, remedy: string): Finding {
  return { name, status: "note", detail, remedy };
}

export function failed(name: string, detail: string, remedy: string): Finding {
  return { name, status: "failed", detail, remedy };
}

/** Our messages say what happened, and after the last semicolon what to do. */
export function splitMessage(message: string, usualRemedy: string): [detail: string, remedy: string] {
  const at = message.lastIndexOf("; ");
  return at < 0 ? [message, usualRemedy] : [message.slice(0, at), message.slice(at + 2)];
}
