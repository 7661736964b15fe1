import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { diagnose } from "../agent/failure.ts";
import { agentEnvironment, findAgent, missingAgent } from "../agent/find-agent.ts";
import type { Config } from "../config/config.ts";
import { namedPath } from "../config/locations.ts";
import { isPackaged } from "../config/sources.ts";
import { type Catalogue, parseCatalogue } from "../models/catalogue.ts";
import { askProgram } from "../system/command.ts";
import { setMarker } from "../system/marker.ts";
import { replaceFile } from "../system/private-file.ts";
import { statIfPresent } from "../system/text-file.ts";
import { refreshMarker } from "./renewal.ts";

/** Logged out, the agent may wait for a login instead of failing. */
const LISTING_TIMEOUT_MS = 30_000;

/** Stores the account's listing as the catalogue. Throws, and stores nothing, if there is none. */
export async function refreshCatalogue(config: Config): Promise<{ catalogue: Catalogue; file: string }> {
  const { invocation, options, paths } = config;
  const agent = await findAgent({ named: options.agent_bin, env: invocation.env, home: paths.home });
  if (!agent) throw new Error(missingAgent(options.agent_bin));
  const listing = await askProgram(
    agent,
    ["--list-models"],
    agentEnvironment(invocation.env, agent),
    LISTING_TIMEOUT_MS,
  );
  const { catalogue } = parseCatalogue(listing.stdout, "the listing");
  if (!listing.ok || Object.keys(catalogue).length === 0) {
    const cause = listing.timedOut
      ? "cursor-agent timed out; check that you are logged in"
      : "cursor-agent listed no models";
    throw new Error(`the catalogue stays as it is: ${diagnose(listing.stderr, cause).message}`);
  }

  const named = namedPath(invocation, "catalogue-file");
  const file = named && !isPackaged(named) ? named : join(paths.user, "cursor-models.tsv");
  const handmade = statIfPresent(file) && !statIfPresent(refreshMarker(config, file));
  if (handmade) copyFileSync(file, `${file}.bak`);
  replaceFile(
    file,
    Object.entries(catalogue)
      .map(([id, name]) => `${id}\t${name}\n`)
      .join(""),
    0o644,
  );
  setMarker(refreshMarker(config, file));
  return { catalogue, file };
}
