import { defineConfig } from "@playwright/test";

import { getLaunchOptions } from "./scripts/local-site.js";

export default defineConfig({
  testDir: "tests/browser",
  fullyParallel: true,
  workers: 2,
  forbidOnly: true,
  reporter: "list",
  // These timeouts only abort a test that hangs. No test asserts a duration.
  timeout: 600_000,
  expect: { timeout: 120_000 },
  use: {
    actionTimeout: 120_000,
    viewport: { width: 1280, height: 800 },
    reducedMotion: "reduce",
    serviceWorkers: "block",
    launchOptions: getLaunchOptions(),
  },
});
