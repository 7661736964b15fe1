/** What cursor-agent prints on stderr before it exits with 1. */
export const AGENT_ERRORS = {
  login:
    "Error: Authentication required. Please run 'agent login' first, or set CURSOR_API_KEY environment variable.",
  badKey:
    "\x1b[33m⚠ Warning: The provided API key is invalid.\x1b[0m\nThe API key was loaded from the CURSOR_API_KEY environment variable.",
  trust:
    "⚠ Workspace Trust Required\n\n  To proceed, you can either:\n    • Pass --trust, --yolo, or -f if you trust this directory",
  unknownModel: "Cannot use this model: gone-1. Available models: auto, composer-2.5",
  invalidModel: 'ActionRequiredError: AI Model Not Found Model name is not valid: "gone-1"',
  freePlan:
    "ActionRequiredError: Named models unavailable Free plans can only use Auto. Switch to Auto or upgrade plans to continue.",
  usageLimit:
    "ActionRequiredError: You've hit your usage limit You've saved $49 on API model usage this month with Pro. Switch to a different model or set a Spend Limit to continue with Sonnet. Your usage limits will reset when your monthly cycle ends on 9/29/2099.",
  teamLimit:
    "ActionRequiredError: Increase limits for faster responses You're out of usage. Switch to Auto, or ask your admin to increase your limit to continue.",
  capacity: "RetriableError: [resource_exhausted] Error",
  maxMode:
    'ActionRequiredError: Max Mode Required  The model "gpt-5.5-high" requires Max Mode to be enabled.',
  region: "ActionRequiredError: Model not available This model provider is not supported in your region.",
  stalled: "RetriableError: Connection stalled",
  fatal: "NonRetriableError: Connection stalled",
  offline:
    "✗ Failed to reach the Cursor API. If you are behind a corporate proxy, set the HTTPS_PROXY environment variable.",
  configRace:
    "Error: ENOENT: no such file or directory, rename '/home/user/.cursor/cli-config.json.tmp' -> '/home/user/.cursor/cli-config.json'",
};
