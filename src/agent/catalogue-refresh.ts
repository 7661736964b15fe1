import { copyFileSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../config/config.ts";
import { namedPath } from "../config/locations.ts";
import { isPackaged, readSettingsText } from "../config/sources.ts";
import { type Catalogue, CURSOR_AUTO, parseCatalogue } from "../models/catalogue.ts";
import { askProgram } from "../system/command.ts";
import { shortDigest } from "../system/digest.ts";
import { replaceFile } from "../system/private-file.ts";
import { statIfPresent } from "../system/text-file.ts";
import { isOurRefresh, refreshMarker } from "./catalogue-age.ts";
import { describeFailure, diagnose } from "./failure.ts";
import { agentEnvironment, agentOf, missingAgent } from "./find-agent.ts";

/** Logged out, the agent may wait for a login instead of failing. */
const LISTING_TIMEOUT_MS = 30_000;

/** Stores the account's listing as the catalogue. Throws, and stores nothing, if there is none. */
export async function refreshCatalogue(config: Config): Promise<{ catalogue: Catalogue; file: string }> {
  const { invocation, options, paths } = config;
  const agent = await agentOf(config);
  if (!agent) throw new Error(missingAgent(options.agent_bin));
  const listing = await askProgram(
    agent,
    ["--list-models"],
    agentEnvironment(invocation.env, agent),
    LISTING_TIMEOUT_MS,
  );
  const { catalogue } = parseCatalogue(listing.stdout, "the listing");
  // A word of error text can pass for an id, but every real id has a number in it.
  if (
    listing.code !== 0 ||
    !Object.keys(catalogue).some((id) => id === CURSOR_AUTO || /^[a-z].*\d/.test(id))
  ) {
    const cause = listing.timedOut
      ? "cursor-agent timed out; check that you are logged in"
      : "cursor-agent listed no models";
    throw new Error(`the catalogue stays as it is: ${describeFailure(diagnose(listing.stderr, cause))}`);
  }

  const named = namedPath(invocation, "catalogue-file");
  const file = named && !isPackaged(named) ? named : join(paths.user, "cursor-models.tsv");
  if (statIfPresent(file) && !isOurRefresh(config, file)) copyFileSync(file, `${file}.bak`);
  replaceFile(
    file,
    Object.entries(catalogue)
      .map(([id, name]) => `${id}\t${name}\n`)
      .join(""),
    0o644,
  );
  replaceFile(refreshMarker(config, file), shortDigest(readSettingsText(file) ?? ""));
  return { catalogue, file };
}
