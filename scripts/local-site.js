// A static file server and a Chromium launcher, for the tests, benchmarks and screenshots.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";

import { chromium } from "@playwright/test";

export const ROOT = join(import.meta.dirname, "..");

/**
 * Serves `directory` over HTTP on an ephemeral port of 127.0.0.1.
 * @param {string} directory
 */
export async function serveDirectory(directory) {
  const args = ["-u", "-m", "http.server", "0", "--bind", "127.0.0.1", "--directory", directory];
  const server = spawn("python3", args, { stdio: ["ignore", "pipe", "ignore"] });
  const [firstLine] = await once(createInterface(server.stdout), "line");
  const exitEvent = once(server, "exit");
  return {
    url: `http://127.0.0.1:${firstLine.match(/port (\d+)/)[1]}/`,
    stop: async () => {
      server.kill();
      await exitEvent;
    },
  };
}

export function getLaunchOptions() {
  const executablePath = execFileSync(join(ROOT, "scripts/find-chromium.sh")).toString().trim();
  return { executablePath, args: ["--disable-quic"] };
}

export function launchBrowser() {
  return chromium.launch(getLaunchOptions());
}

/**
 * Waits until an element matches `selector` and there is no progress bar or blank graph view.
 * @param {import("@playwright/test").Page} page
 * @param {string} selector
 */
export async function waitUntilIdle(page, selector) {
  const isIdle = (/** @type {string} */ expectedSelector) =>
    document.querySelector(expectedSelector) && !document.querySelector("progress, .viewport.empty");
  await page.waitForFunction(isIdle, selector, { polling: 50, timeout: 0 });
}
