import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { openMarkdown } from "../../src/cli/chat/markdown.ts";

test("code is shown as written, and no entity can reorder text", async () => {
  const { render } = await openMarkdown(100);
  const code = 's.replace("&amp;", "&lt;") && a < b';
  for (const text of [`Use \`${code}\`.`, `- Use \`${code}\``, `\`\`\`\n${code}\n\`\`\``])
    expect(stripVTControlCharacters(render(text))).toContain(code);
  expect(render(`It's "x" & a < b`)).toContain(`It's "x" & a < b`);
  expect(render("a&#x202e;b")).not.toContain("\u202e");
});
