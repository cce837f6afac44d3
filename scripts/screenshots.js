// Regenerates the screenshots in docs/images from the site in dist/.
import { join } from "node:path";

import { ROOT, launchBrowser, serveDirectory, waitUntilIdle } from "./local-site.js";

const [server, browser] = [await serveDirectory(join(ROOT, "dist")), await launchBrowser()];
const views = [
  ["explore", "explore", ".community-size-bar span"],
  ["compare", "compare", ".verdict"],
  ["learn", "learn/louvain?figure=run", ".chart svg"],
];
for (const [name, route, readySelector] of views) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, deviceScaleFactor: 1.5 });
  await page.goto(`${server.url}#/${route}`);
  await waitUntilIdle(page, readySelector);
  await page.screenshot({ path: join(ROOT, `docs/images/${name}.png`) });
}
await browser.close();
await server.stop();
