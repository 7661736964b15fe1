import { type Change, isParameter, type Selection, valuesOf } from "../agent/acp/model-value.ts";
import { ROUTER_MODEL } from "../agent/arguments.ts";
import { keepingDefaultModel } from "../agent/default-model.ts";
import { errorMessage } from "../system/problem.ts";
import { withRouter } from "./model-list.ts";
import { SelectionRefused } from "./model-switch.ts";
import { INTERNAL_ERROR, INVALID_PARAMS, type Message } from "./peer.ts";
import type { Session } from "./session.ts";
import type { Switchboard } from "./session-turn.ts";

export function isAboutModel(session: Session, { json, params }: Message): boolean {
  if (json.method === "session/set_model") return true;
  const id = String(params.configId);
  const option = session.options.find((candidate) => candidate.id === id) ?? { id };
  return json.method === "session/set_config_option" && (id === session.picker.id || isParameter(option));
}

/** Answers the user's own choice of a model or of one of its parameters. During a turn it waits for the next. */
export async function changePin(board: Switchboard, session: Session, request: Message): Promise<void> {
  const { client, models } = board;
  const { id, method } = request.json;
  const pin = pinAfter(session, request);
  try {
    const app = await board.open(session.cwd);
    if (pin && !models.isBusy)
      await keepingDefaultModel(app, pin.value, () =>
        models.hold({ session, selection: pin }, async () => {}),
      );
    else if (pin && !isValid(session, pin))
      return client.send({ id, error: { code: INVALID_PARAMS, message: "Invalid model value" } });
    session.pin = pin;
    session.remember(app, session.recall(app));
  } catch (error) {
    const reply =
      error instanceof SelectionRefused
        ? error.reply
        : { code: INTERNAL_ERROR, message: errorMessage(error) };
    return client.send({ id, error: reply });
  }
  const configOptions =
    session.picker.currentValue === pin?.value ? session.options : session.optionsWith(pin?.value);
  client.send({ id, result: method === "session/set_model" ? {} : withRouter({ configOptions }, pin) });
}

/** As far as can be told without asking the agent. */
function isValid(session: Session, { value, parameters = [] }: Selection): boolean {
  const takes = ({ configId, value: wanted }: Change): boolean => {
    const option = session.optionsWith(value).find(({ id }) => id === configId);
    return option?.type !== "select" || valuesOf(option).includes(wanted);
  };
  return session.values.includes(value) && parameters.every(takes);
}

function pinAfter({ pin, picker }: Session, { params }: Message): Selection | undefined {
  const { configId = picker.id, modelId, value = modelId } = params;
  if (configId === picker.id) return value === ROUTER_MODEL ? undefined : { value: String(value) };
  const others = pin?.parameters?.filter((change) => change.configId !== configId) ?? [];
  // A switch may have a boolean value, which goes on as it is.
  const parameters = [...others, { configId: String(configId), value: value as string }];
  return { value: String(picker.currentValue), ...pin, parameters };
}
