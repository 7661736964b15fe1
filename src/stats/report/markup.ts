import { plainText } from "../../system/terminal-text.ts";

/** Text that may go into the page as it is. */
export interface Markup {
  readonly markup: string;
}

type Content = Markup | string | number | false | Content[];

/** Escapes all that is put into it but other markup, so that no caller can forget to. */
export function html(parts: TemplateStringsArray, ...contents: Content[]): Markup {
  return { markup: parts.map((part, index) => part + render(contents[index] ?? false)).join("") };
}

function render(content: Content): string {
  if (content === false) return "";
  if (Array.isArray(content)) return content.map(render).join("");
  if (typeof content === "object") return content.markup;
  return plainText(String(content)).replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}
