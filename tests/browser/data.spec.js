// Importing and storing the user's files, and rejecting invalid or oversized ones.
import { truncateSync } from "node:fs";
import { dirname } from "node:path";

import { serveDirectory } from "../../scripts/local-site.js";
import {
  dropFiles, expect, exportFile, hoverOverNode, openFiles, readCommunities, readResults,
  recordWorkers, runCli, runCliJson, setQueryParams, test, waitForLayout, writeTestFile,
} from "./support.js";

const TRIANGLES = "a,b\nb,c\nc,a\nc,d\nd,e\ne,f\nf,d\n";
const TRIANGLE_COMMUNITIES = [["a", "b", "c"], ["d", "e", "f"]];

test.beforeEach(async ({ page }) => {
  await recordWorkers(page);
  await page.goto("#/explore?panel=louvain");
});

const openImportTab = async (page) => {
  await page.getByRole("button", { name: "Change data" }).click();
  await page.getByRole("button", { name: "Your data" }).click();
};

test("an empty, truncated, invalid or oversized file gets an error that names the cause", async ({ page }) => {
  const oversized = writeTestFile("huge.npz", "");
  truncateSync(oversized, 680e6);
  for (const [file, cause] of [
    [writeTestFile("empty.csv", ""), /empty\.csv.*(empty|no )/],
    [writeTestFile("cut.csv.gz", Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3, 75, 212])), /cut\.csv\.gz.*truncated/],
    [writeTestFile("nan.csv", "source,target,weight\na,b,1\nb,c,NaN\n"), /nan\.csv, line 3.*NaN/i],
    [writeTestFile("photo.png", Buffer.from("\x89PNG\r\n\x1a\n\0\0\0\0", "latin1")), /photo\.png/],
    [oversized, /huge\.npz: 680 MB exceeds.*commlab /],
  ]) {
    await dropFiles(page, file);
    await expect(page.getByRole("alert")).toContainText(cause);
    await page.keyboard.press("Escape");
  }
  await expect(page.locator(".data-name")).toContainText("Les Misérables");
});

test("an ambiguous file prompts a question, and its column roles can be changed afterwards", async ({ page }) => {
  await dropFiles(page, writeTestFile("signed.csv", "source,target,weight,other\na,b,2,x\nb,c,-1,x\nc,d,1,y\n"));
  await page.getByRole("alert").getByRole("button", { name: /positive/ }).click();
  await expect(page.locator(".counts")).toContainText("2 edges");
  await page.getByRole("button", { name: "Import report" }).click();
  await expect(page.getByRole("dialog")).toContainText(/3 rows/);
  await page.getByRole("combobox", { name: "Target column" }).selectOption("other");
  await expect(page.getByRole("columnheader", { name: /^other ?Target/ })).toBeVisible();
  await page.keyboard.press("Escape");
  expect((await readCommunities(page)).flat()).toContain("x");
});

test("an ambiguous header prompts a question, and the answer can be changed", async ({ page }) => {
  await dropFiles(page, writeTestFile("class.csv", "Student,Studies with\na,b\nb,c\nc,a\nc,d\n"));
  await page.getByRole("button", { name: "it is not an edge" }).click();
  await expect(page.locator(".counts")).toContainText("4 nodes");
  await page.getByRole("button", { name: "Import report" }).click();
  await page.getByLabel("The first row is a header").click();
  await expect(page.locator(".counts")).toContainText("6 nodes");
});

test("pasted text opens", async ({ page }) => {
  await openImportTab(page);
  await page.getByText("Paste an edge list").click();
  await page.getByRole("textbox", { name: "Edges" }).fill(TRIANGLES);
  await page.getByRole("button", { name: "Open the text" }).click();
  await expect(page).toHaveURL(/data=local:/);
  expect(await readCommunities(page)).toEqual(TRIANGLE_COMMUNITIES);
});

test("a link requires consent before a cross-origin fetch", async ({ page, allowed }) => {
  const otherServer = await serveDirectory(dirname(writeTestFile("edges.csv", TRIANGLES)));
  try {
    await setQueryParams(page, { data: `url:${otherServer.url}edges.csv` });
    await expect(page.getByText("This link's data is on another site")).toBeVisible();
    allowed.urlPrefixes.push(otherServer.url);
    allowed.errors.push(/CORS|Failed to load/);
    await page.getByRole("button", { name: "Download it" }).click();
    await expect(page.getByRole("alert")).toContainText("does not allow cross-origin requests");

    await page.route(`${otherServer.url}*`, (route) => route.fulfill({ body: TRIANGLES, headers: { "access-control-allow-origin": "*" } }));
    await openImportTab(page);
    await page.getByText("Open a URL").click();
    await page.getByRole("textbox", { name: "URL" }).fill(`${otherServer.url}edges.csv`);
    await page.keyboard.press("Enter");
    expect(await readCommunities(page)).toEqual(TRIANGLE_COMMUNITIES);
  } finally {
    await otherServer.stop();
  }
});

test("files and results survive a reload until they are cleared, and are in no link", async ({ page }) => {
  const file = test.info().outputPath("secret-name.csv");
  runCli(["generate", "planted:nodes=120", "--output", file]);
  await openFiles(page, file);
  await setQueryParams(page, { detector: "louvain" }, "compare");
  const before = await readResults(page);
  expect(page.url()).not.toContain("secret");
  await page.reload();
  expect(await readResults(page)).toEqual(before);
  expect(await page.evaluate(() => window.workers.flatMap((worker) => worker.requestNames))).not.toContain("run-job");

  await openImportTab(page);
  await page.getByRole("button", { name: "Clear stored files" }).click();
  await expect(page.getByText("No files are stored")).toBeVisible();
  await page.reload();
  await expect(page.getByText("This link refers to local files")).toBeVisible();
});

test("the app works when the storage quota is exceeded", async ({ page }) => {
  await page.evaluate(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await openFiles(page, writeTestFile("edges.csv", TRIANGLES));
  await expect(page.getByText("could not store these files")).toBeVisible();
  await page.goBack();
  await expect(page.locator(".data-name")).toContainText("Les Misérables");
  await page.goForward();
  await expect(page.locator(".counts")).toContainText("6 nodes");
  expect(await readCommunities(page)).toEqual(TRIANGLE_COMMUNITIES);
});

test("the app works when storage access is denied", async ({ page }) => {
  await page.addInitScript(() => {
    for (const store of ["indexedDB", "localStorage"]) {
      Object.defineProperty(window, store, { get: () => { throw new DOMException("no", "SecurityError"); } });
    }
  });
  await page.reload();
  await openFiles(page, writeTestFile("edges.csv", TRIANGLES));
  expect(await readCommunities(page)).toEqual(TRIANGLE_COMMUNITIES);
  await page.goto("#/compare?data=sample:karate&detector=louvain");
  expect((await readResults(page)).verdict.metric).toBe("accuracy");
});

test("an exported graph opens on the command line", async ({ page }) => {
  await waitForLayout(page);
  for (const itemName of ["Graph as GEXF", "Graph as GraphML", "Graph as node-link JSON"]) {
    const { path, text } = await exportFile(page, "the graph", itemName);
    expect(runCliJson("inspect", path)).toMatchObject({ nodes: 77, edges: 254 });
    expect(text).toContain("betweenness");
  }
});

test("markup in a node's name, a label or a file's name is escaped", async ({ page }) => {
  const name = "<img src=x onerror=alert(1)>";
  const nodes = Array.from({ length: 30 }, (_, index) => (index ? `n${index}` : name));
  const edges = nodes.flatMap((node, index) => [`${node},${nodes[index - (index % 15)]}`, `${node},${nodes[(index + 1) % 30]}`]);
  const labels = nodes.map((node, index) => `${node},${index < 15 ? name : "other"}`);
  await openFiles(
    page,
    writeTestFile(`${name}.csv`, ["source,target", ...edges].join("\n")),
    writeTestFile("labels.csv", ["node,label", ...labels].join("\n")),
  );
  const injected = page.locator('img[src="x"]');
  await setQueryParams(page, { panel: ["agglomerative", name] });
  await page.getByRole("combobox", { name: "Find a node" }).fill("<img");
  await page.getByRole("option", { name }).first().click();
  await expect(page.getByRole("region", { name: "Selection" }).getByRole("heading").first()).toHaveText(name);
  await expect(page.locator(".hierarchy-chart")).toContainText(name);
  await hoverOverNode(page);
  await expect(injected).toHaveCount(0);
  const files = [await exportFile(page, "the graph", "Image as SVG")];

  await setQueryParams(page, { task: "classify", detector: "louvain" }, "compare");
  await readResults(page);
  await expect(page.locator(".chart").filter({ hasText: "<img" })).not.toHaveCount(0);
  await expect(injected).toHaveCount(0);
  files.push(await exportFile(page, "the results", "Report as HTML"));
  for (const { text } of files) {
    expect(text).toContain("&lt;img");
    expect(text).not.toContain("<img");
  }
});
