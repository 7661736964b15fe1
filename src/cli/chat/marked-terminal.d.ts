// The package has no types, and those in @types are for an older marked.
declare module "marked-terminal" {
  export function markedTerminal(options: object): import("marked").MarkedExtension;
}
