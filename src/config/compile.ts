import type { Rule } from "../classify/fastpath.ts";
import { type Catalogue, parseCatalogue } from "../models/catalogue.ts";
import type { Figures } from "../models/figures.ts";
import type { Ladders } from "../models/ladder.ts";
import type { UserLimits } from "../models/market.ts";
import { collecting, InputError, type Problem } from "../system/problem.ts";
import { SourceDocument } from "./document.ts";
import { readFigures } from "./figures-file.ts";
import { limitFigures, limitModels } from "./limits.ts";
import { readLadders } from "./models-file.ts";
import type { OptionFile } from "./resolve-options.ts";
import { readRules } from "./rules-file.ts";
import { readOptionTexts } from "./settings-file.ts";
import { isPackaged, PACKAGED_PATHS, readSource, type Source, type Sources } from "./sources.ts";

/** The settings as plain JSON, which loads without yaml or zod. */
export interface Compiled {
  ladders: Ladders;
  /** The user's models file could not be used, so `ladders` are the packaged ones. */
  laddersUnusable: boolean;
  rules: Rule[];
  figures: Figures;
  catalogue: Catalogue;
  /** Only with a project folder. */
  userLimits?: UserLimits;
  optionFiles: OptionFile[];
  problems: Problem[];
}

/** Parses and checks the settings. Packaged ones stand in for ladders or figures that are unusable. */
export function compileSettings(sources: Sources): Compiled {
  const problems: Problem[] = [];
  const read = <T>(source: Source, reader: (document: SourceDocument) => T): T | undefined =>
    collecting(problems, () => {
      const document = openDocument(source);
      const value = reader(document);
      problems.push(...document.problems);
      return value;
    });

  const packaged = packagedLadders();
  const own = read(sources.models, (document) => readLadders(document, packaged.buckets));
  const ladders = own ?? packaged;
  const rules = read(sources.fastpath, (document) =>
    readRules(document, ladders.buckets, isPackaged(sources.fastpath.file)),
  );
  const packagedRules = readRules(openDocument(readSource(PACKAGED_PATHS.fastpath)), ladders.buckets, true);
  const gist = ({ pattern, labels, always }: Rule): string => JSON.stringify([pattern, labels, always]);
  const packagedGists = new Set(packagedRules.map(gist));
  const figuresIn = (source: Source): Figures =>
    read(source, readFigures) ?? readFigures(openDocument(readSource(PACKAGED_PATHS.figures)));
  const ownFigures = sources.own?.figures ?? sources.figures;
  const figures =
    ownFigures.file === sources.figures.file
      ? figuresIn(ownFigures)
      : limitFigures(figuresIn(sources.figures), figuresIn(ownFigures));
  const optionFiles = sources.settings.map(({ fromProject, ...source }) => ({
    file: source.file,
    texts: read(source, (document) => readOptionTexts(document, fromProject)) ?? {},
    fromProject,
  }));
  const listing = parseCatalogue(sources.catalogue.text ?? "", sources.catalogue.file);
  problems.push(...sources.catalogue.problems, ...listing.problems.slice(0, 100));
  return {
    ladders,
    laddersUnusable: !own,
    rules: (rules ?? []).map((rule) => (packagedGists.has(gist(rule)) ? rule : { ...rule, byUser: true })),
    figures,
    catalogue: listing.catalogue,
    userLimits:
      sources.own &&
      limitModels(
        catalogueIn(sources.own.catalogue),
        catalogueIn(readSource(PACKAGED_PATHS.catalogue)),
        sources.own.laddersFromProject,
      ),
    optionFiles,
    problems,
  };
}

export function openDocument({ file, text, problems }: Source): SourceDocument {
  if (text !== undefined) return new SourceDocument({ file, text });
  throw new InputError(problems[0] ?? { source: file, message: "there is no such file; check the path" });
}

function catalogueIn({ file, text = "" }: Source): Catalogue {
  return parseCatalogue(text, file).catalogue;
}

function packagedLadders(): Ladders {
  const ladders = readLadders(openDocument(readSource(PACKAGED_PATHS.models)), []);
  return { ...ladders, buckets: ladders.buckets.map((bucket) => ({ ...bucket, like: bucket.name })) };
}
