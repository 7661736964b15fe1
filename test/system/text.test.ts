import { expect, test } from "vitest";
import { readLines } from "../../src/system/lines.ts";
import { redact, redactedHead } from "../../src/system/redact.ts";
import { nearestName } from "../../src/system/suggest.ts";
import { plainText } from "../../src/system/terminal-text.ts";
import { parseIsoTime } from "../../src/system/time.ts";

test.for([
  "key_0123456789abcdef0123",
  "Authorization: Bearer 0123456789abcdef",
  'DB_PASSWORD="0123456789 abc"',
  '{"apiKey": "0123456789"}',
  "postgres://app:0123456789@db/app",
  "DB_PASS=0123456789",
  "SECRET_KEY_BASE=0123456789",
  "mysql -u app -p0123456789",
  "--api-key 0123456789",
  "my password is 0123456789x",
  "eyJhbGciOiJIUzI1NiJ9.0123456789.sig",
  "-----BEGIN RSA PRIVATE KEY-----\n0123456789",
])("masks the secret in %j", (text) => {
  expect(redact(text)).not.toContain("0123456789");
});

test("leaves ordinary words, and masks a secret that the cut would split", () => {
  const ordinary = "the token is expired, see key-value-storage-layer and the basic authentication docs";
  expect(redact(ordinary)).toBe(ordinary);
  expect(redactedHead("use sk-0123456789abcdefgh", 14)).toBe("use <redacted>");
});

test("text cannot drive a terminal", () => {
  expect(plainText("a\x1b[2J\x1b]0;title\x07b\r\x9b1m\x1bc\x07\tc\n")).toBe("ab1m\tc\n");
});

test.for([
  "2030-01-02",
  "20300102T000000Z",
  "2030-01-02 00:00",
  "2030-01-02t01:00:00,000+01",
  "2030-01-01T19:00-0500",
])("reads the date %s", (text) => {
  expect(parseIsoTime(text)).toBe(Date.UTC(2030, 0, 2));
});

test.for([
  ["\0./café\0", "\0./café\0"],
  [".\0./café\0", ".\0./café\0"],
  [Buffer.from("\xff\xfeok", "latin1"), "\uFFFD\uFFFDok"],
])("a program's output is UTF-8, though it begins as %j does", async ([output, text]) => {
  const lines = [];
  for await (const line of readLines([Buffer.from(output)], 100)) lines.push(line.text);
  expect(lines).toEqual([text]);
});

test("two swapped letters are a typo, and a short word is not near a long name", () => {
  expect(nearestName("hgih", ["low", "high"])).toBe("high");
  expect(nearestName("zzzzz", ["setup-worktree-windows"])).toBeUndefined();
});
