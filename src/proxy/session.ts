import type { SessionConfigOption } from "@agentclientprotocol/sdk";
import {
  isOffered,
  isParameter,
  isReached,
  modelChange,
  optionOf,
  type Selection,
  valuesOf,
} from "../agent/acp/model-value.ts";
import type { AppContext } from "../config/context.ts";
import { type Chat, readChat, rememberChat } from "../turn/chats.ts";

/** What the proxy knows of one ACP session. */
export class Session {
  readonly id: string;
  readonly cwd: string;
  /** The agent has only `session/set_model`. */
  readonly isLegacy: boolean;
  /** The user's own choice, which holds until they pick `router` again. */
  pin: Selection | undefined;
  /** The pin that `--model` gave, which holds for this process alone. */
  flagged: Selection | undefined;
  /** The next turn moves up a tier. */
  stronger = false;
  #options: SessionConfigOption[];
  /** The options that came with each value that has been selected. Only they show its parameters. */
  readonly #seen = new Map<string, SessionConfigOption[]>();
  readonly #offered = new Map<string, boolean>();
  #chat: Chat | undefined;

  constructor(id: string, cwd: string, options: SessionConfigOption[], isLegacy: boolean) {
    this.id = id;
    this.cwd = cwd;
    this.#options = options;
    this.isLegacy = isLegacy;
  }

  get options(): SessionConfigOption[] {
    return this.#options;
  }

  set options(options: SessionConfigOption[]) {
    const before = this.values.join();
    this.#options = options;
    if (this.values.join() !== before) this.#offered.clear();
  }

  get picker(): SessionConfigOption {
    return optionOf(this.#options, "model") as SessionConfigOption;
  }

  get values(): string[] {
    return valuesOf(this.picker);
  }

  /** Notes that the present options are those of `value`. */
  noteSelected(value: string): void {
    if (!this.#seen.has(value)) this.#offered.clear();
    this.#seen.set(value, this.#options);
  }

  /** The present options, with the parameters of `value` where they are known. */
  optionsWith(value: string | undefined): SessionConfigOption[] {
    const seen = this.#seen.get(value ?? "");
    return seen
      ? [
          ...this.#options.filter((option) => !belongsToModel(option, this.picker)),
          ...seen.filter((option) => belongsToModel(option, this.picker)),
        ]
      : this.#options;
  }

  /** Whether the session can really run a catalogue id. */
  readonly offers = (id: string): boolean => {
    let offered = this.#offered.get(id);
    if (offered === undefined) {
      const value = this.selectionOf(id)?.value ?? "";
      const seen = this.#seen.get(value);
      offered = isOffered(id, this.#options) && (!seen || isReached(id, seen, value));
      this.#offered.set(id, offered);
    }
    return offered;
  };

  selectionOf(id: string): Selection | undefined {
    const change = modelChange(id, this.#options);
    return change && { value: change.value, id };
  }

  /** From its file, since `feedback` or another process may have moved it on. */
  recall(app: AppContext): Chat | undefined {
    return readChat(app, this.id) ?? this.#chat;
  }

  remember(app: AppContext, chat: Chat | undefined): void {
    this.#chat = { ...chat, id: this.id, acp: true, pin: this.pin === this.flagged ? undefined : this.pin };
    rememberChat(app, this.#chat);
  }
}

function belongsToModel(option: SessionConfigOption, picker: SessionConfigOption): boolean {
  return option.id === picker.id || isParameter(option);
}
