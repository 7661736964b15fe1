import cliTruncate from "cli-truncate";
import { createLogUpdate } from "log-update";
import { duration } from "../../report/format.ts";
import { spinner } from "../../report/progress.ts";
import { oneLine, plainText } from "../../system/terminal-text.ts";
import { stopwatch } from "../../system/time.ts";
import { coloursFor } from "../output.ts";
import { openMarkdown } from "./markdown.ts";

/** Where a chat is shown. All that it is given may come from a model, so it is made plain first. */
export interface Screen {
  /** More of the answer. */
  write(text: string): void;
  /** A line that is not part of the answer. */
  note(text: string): void;
  /** The same, cut to the width of the screen. */
  brief(text: string): void;
  /** Shows that we wait, until `rest`. */
  busy(): void;
  /** Ends the message in progress, and leaves the screen to whoever asks for input. */
  rest(): void;
}

const FRAME_MS = 80;

/** Answers go to stdout as they come, and all else to stderr. */
export function plainScreen(withAnswers: boolean): Screen {
  let midLine = false;
  const rest = (): void => {
    if (midLine) process.stdout.write("\n");
    midLine = false;
  };
  const note = (text: string): void => {
    rest();
    process.stderr.write(`${plainText(text)}\n`);
  };
  return {
    write(text) {
      if (!withAnswers || !text) return;
      process.stdout.write(plainText(text));
      midLine = !text.endsWith("\n");
    },
    note,
    brief: (text) => note(oneLine(text)),
    busy() {},
    rest,
  };
}

/** The block in progress is shown as it comes, and is rendered as Markdown once it is whole. */
export async function liveScreen(): Promise<Screen> {
  const { stdout } = process;
  const { dim } = coloursFor(stdout);
  const columns = (): number => stdout.columns || 80;
  const markdown = await openMarkdown(columns());
  const live = createLogUpdate(stdout, { showCursor: true });
  let open = "";
  let ticker: NodeJS.Timeout | undefined;
  let afterNote = false;

  const keep = (text: string): void => {
    live.clear();
    stdout.write(`${text}\n`);
  };
  const keepMarkdown = (text: string): void => {
    if (!text.trim()) return;
    keep(`${afterNote ? "\n" : ""}${markdown.render(text)}\n`);
    afterNote = false;
  };
  const endMessage = (): void => {
    keepMarkdown(open);
    open = "";
  };
  const note = (text: string): void => {
    endMessage();
    keep(dim(plainText(text)));
    afterNote = true;
  };
  const rest = (): void => {
    clearInterval(ticker);
    endMessage();
    live.clear();
  };
  return {
    write: (text) => {
      open += plainText(text);
    },
    note,
    brief: (text) => note(cliTruncate(oneLine(text), columns() - 1)),
    busy() {
      clearInterval(ticker);
      const elapsed = stopwatch();
      ticker = setInterval(() => {
        const [finished, unfinished] = markdown.split(open);
        keepMarkdown(finished);
        open = unfinished;
        const shown = open
          .trim()
          .split("\n")
          .slice(-(stdout.rows || 24));
        live(
          [...shown.filter(() => open.trim()), dim(`${spinner(elapsed())} ${duration(elapsed())}`)].join(
            "\n",
          ),
        );
      }, FRAME_MS);
    },
    rest,
  };
}
