import type { MarkedExtension } from "marked";

export interface Markdown {
  /** Splits off the blocks that more text cannot change. */
  split(text: string): [finished: string, rest: string];
  render(text: string): string;
}

/** The highlighter complains on stderr about a language that it does not know. */
const HIGHLIGHTED =
  /^(bash|c|cpp|cs|css|diff|go|html|java|javascript|js|json|jsx|kotlin|php|py|python|ruby|rust|sh|sql|swift|toml|ts|typescript|xml|yaml|yml)$/;

/** marked-terminal leaves the markup in list items, and numbers every list from 1. */
const LISTS: MarkedExtension = {
  renderer: {
    list({ items, ordered, start }) {
      const lines = items.map((item, index) => {
        const bullet = ordered ? `${Number(start) + index}. ` : "• ";
        const blocks = item.tokens.map((token) => {
          if (token.type === "checkbox") return "";
          const paragraph = token.type === "text" ? { ...token, type: "paragraph" } : token;
          return this.parser.parse([paragraph]).trimEnd();
        });
        const text = (item.task ? `[${item.checked ? "x" : " "}] ` : "") + blocks.filter(Boolean).join("\n");
        return bullet + text.replaceAll("\n", `\n${" ".repeat(bullet.length)}`);
      });
      return `${lines.join("\n")}\n\n`;
    },
  },
};

export async function openMarkdown(columns: number): Promise<Markdown> {
  const [{ Marked }, { markedTerminal }] = await Promise.all([import("marked"), import("marked-terminal")]);
  const style = {
    emoji: false,
    // It would decode entities in code too.
    unescape: false,
    showSectionPrefix: false,
    tab: 2,
    reflowText: true,
    width: Math.max(20, columns - 6),
  };
  const marked = new Marked(markedTerminal(style), LISTS, {
    walkTokens(token) {
      if (token.type === "code" && !HIGHLIGHTED.test(token.lang ?? "")) token.lang = "plaintext";
    },
  });
  return {
    split(text) {
      // A line in progress may yet turn out to belong to the block before it.
      const blocks = marked.lexer(text.slice(0, text.lastIndexOf("\n") + 1));
      const open = blocks.findLast(({ type }) => type !== "space");
      const at = open ? Math.max(0, text.lastIndexOf(open.raw.trimEnd())) : 0;
      return [text.slice(0, at), text.slice(at)];
    },
    // An entity can spell a character that reorders text.
    render: (text) =>
      marked
        .parse(text, { async: false })
        .replace(/[\u202a-\u202e\u2066-\u2069]/g, "")
        .trimEnd(),
  };
}
