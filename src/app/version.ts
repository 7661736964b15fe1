/** From package.json, set by the build. */
declare const PACKAGE_VERSION: string;

export const VERSION: string = PACKAGE_VERSION;
