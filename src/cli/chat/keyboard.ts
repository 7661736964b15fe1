import { createInterface, emitKeypressEvents, type Interface, type Key } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { readLines } from "../../system/lines.ts";
import { bestEffort, replaceFile } from "../../system/private-file.ts";
import { collecting } from "../../system/problem.ts";
import { redact } from "../../system/redact.ts";
import { MEBIBYTE, readTextFile } from "../../system/text-file.ts";
import { MAX_PROMPT_BYTES } from "../stdin.ts";

/** Where a chat's turns come from. */
export interface Keyboard {
  /** Undefined when the user leaves. */
  nextTurn(): Promise<string | undefined>;
  /** Undefined when nobody is there to answer. */
  ask(question: string, signal: AbortSignal): Promise<string | undefined>;
  close(): void;
}

export interface TerminalSetUp {
  historyFile: string;
  /** What a word may be completed to. */
  complete(word: string): Promise<string[]>;
  /** Ctrl-C, while no line is being read. */
  onInterrupt(): void;
}

const BRACKETED_PASTE = { on: "\x1b[?2004h", off: "\x1b[?2004l" };
/** Stands for a line break in the history, whose entries are single lines. */
const BREAK = "␤";
const TYPING_MS = 1500;
const HISTORY = { entries: 500, chars: 2000 };

export function pipedKeyboard(): Keyboard {
  const lines = readLines(process.stdin, MAX_PROMPT_BYTES);
  return {
    nextTurn: async () => (await lines.next()).value?.text,
    ask: async () => undefined,
    close: () => void process.stdin.destroy(),
  };
}

export function terminalKeyboard({ historyFile, complete, onInterrupt }: TerminalSetUp): Keyboard {
  const { stdin: input, stderr: output } = process;
  const storedHistory = (): string[] =>
    (collecting([], () => readTextFile(historyFile, 8 * MEBIBYTE)) ?? "").split(/\r?\n/).filter(Boolean);
  let editor: Interface | undefined;
  let pasting = false;
  /** Typed during a turn. It waits for the next prompt, and never answers a question. */
  let typedAhead = "";
  let lastKeyAt = 0;

  const onKey = (text: string | undefined, { name, ctrl }: Key): void => {
    if (!editor) lastKeyAt = Date.now();
    if (name?.startsWith("paste-")) pasting = name === "paste-start";
    else if (editor) return;
    else if (ctrl && name === "c") {
      typedAhead = "";
      onInterrupt();
    } else if (name === "backspace") typedAhead = typedAhead.slice(0, -1);
    else typedAhead += pasting && /^[\r\n]$/.test(text ?? "") ? BREAK : (text ?? "");
  };
  const listen = (): void => void input.setRawMode(true).resume();
  const edit = <T>(
    options: object,
    start: (lines: Interface, done: (result?: T) => void) => void,
  ): Promise<T | undefined> =>
    new Promise((resolve) => {
      const lines = createInterface({ input, output, terminal: true, ...options });
      editor = lines.on("close", () => {
        editor = undefined;
        // Closing ends raw mode after this event.
        queueMicrotask(listen);
        resolve(undefined);
      });
      // Readline pauses itself after Ctrl-Z, and the shell has reset the terminal.
      lines.on("SIGCONT", () => {
        output.write(BRACKETED_PASTE.on);
        lines.resume();
      });
      start(lines, (result) => {
        resolve(result);
        lines.close();
      });
    });

  emitKeypressEvents(input);
  input.on("keypress", onKey);
  listen();
  output.write(BRACKETED_PASTE.on);
  return {
    async nextTurn() {
      const history = storedHistory();
      const completer = (line: string, give: (error: null, result: [string[], string]) => void): void => {
        const word = /\S*$/.exec(line)?.[0] ?? "";
        if (pasting) give(null, [["\t"], ""]);
        else void complete(word).then((found) => give(null, [found, word]));
      };
      const text = await edit<string>(
        { prompt: "› ", history: history.toReversed(), historySize: HISTORY.entries, completer },
        (lines, done) => {
          const earlier: string[] = [];
          lines.on("line", (line) => {
            earlier.push(pasting ? line : line.replace(/\\$/, ""));
            if (!pasting && !line.endsWith("\\")) return done(earlier.join("\n").replaceAll(BREAK, "\n"));
            lines.setPrompt("  ");
            lines.prompt();
          });
          lines.on("SIGINT", () => {
            output.write(lines.line || earlier.length > 0 ? "\n" : "\nCtrl-D leaves.\n");
            done("");
          });
          lines.prompt();
          const [, ahead = "", key = "", later = ""] = /^([^\r\n\x04]*)(.?)(.*)/s.exec(typedAhead) ?? [];
          typedAhead = later;
          lines.write(ahead.replace(/[\x00-\x1f]/g, " "));
          if (key) lines.write(null, key === "\x04" ? { ctrl: true, name: "d" } : { name: "return" });
        },
      );
      if (text === undefined) output.write("\n");
      const entry = redact(text ?? "")
        .trim()
        .replaceAll("\n", BREAK);
      if (entry && entry.length <= HISTORY.chars && entry !== history.at(-1))
        bestEffort(() =>
          replaceFile(historyFile, [...storedHistory(), entry, ""].slice(-HISTORY.entries - 1).join("\n")),
        );
      return text;
    },
    async ask(question, signal) {
      // The rest of a word that is being typed must not become the answer.
      while (typedAhead && Date.now() - lastKeyAt < TYPING_MS && !signal.aborted) await sleep(TYPING_MS / 10);
      const answer = await edit<string>({ signal }, (lines, done) => {
        lines.on("SIGINT", () => {
          done();
          onInterrupt();
        });
        lines.question(question, done);
      });
      if (answer === undefined) output.write("\n");
      return answer ?? "";
    },
    close() {
      editor?.close();
      output.write(BRACKETED_PASTE.off);
      queueMicrotask(() => input.off("keypress", onKey).setRawMode(false).pause());
    },
  };
}
