// The service worker, which caches the site for offline use. scripts/build-site.sh substitutes the
// version and the file list.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
// Sites on one origin share the Cache Storage, so cache names include the scope.
const CACHE_PREFIX = `commlab ${worker.registration.scope} `;
const BUILD_CACHE = `${CACHE_PREFIX}{{version}}`;
// The manifest, lessons and datasets are edited by the site's owner, so their cache is unversioned.
const CONTENT_CACHE = `${CACHE_PREFIX}content`;
const FILES = ["./", ..."{{files}}".split(" ")];
const CODE_URL_PREFIX = new URL("app-", worker.registration.scope).href;
const BUILD_URLS = new Set(FILES.map((file) => new URL(file, worker.registration.scope).href));
const CONTENT_URL_PREFIXES = ["site.toml", "lessons/", "data/"].map((path) => new URL(path, worker.registration.scope).href);

/** @param {string} url */
const isContent = (url) => CONTENT_URL_PREFIXES.some((prefix) => url.startsWith(prefix));

async function cacheBuildFiles() {
  const cache = await caches.open(BUILD_CACHE);
  await cache.addAll(FILES.map((file) => new Request(file, { cache: "no-cache" })));
}

// A new service worker activates only after the last tab of the old one has closed, so no open tab
// loses the scripts that it starts its workers from.
async function deleteStaleCaches() {
  const staleNames = (await caches.keys()).filter((name) => name.startsWith(CACHE_PREFIX) && ![BUILD_CACHE, CONTENT_CACHE].includes(name));
  await Promise.all(staleNames.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/**
 * Cache-first strategy, for code, whose versioned URLs are immutable.
 * @param {Request} request
 */
async function fetchCacheFirst(request) {
  return (await caches.match(request)) ?? fetch(request);
}

/**
 * Network-first strategy, for the other build files, which may have been edited on the server.
 * @param {string} url
 */
async function fetchNetworkFirst(url) {
  try {
    return await fetch(url, { cache: "no-cache" });
  } catch {
    return (await caches.match(url, { cacheName: BUILD_CACHE })) ?? Response.error();
  }
}

/**
 * Network-first strategy that also updates the content cache from the response.
 * @param {string} url
 * @param {ExtendableEvent} event
 */
async function fetchAndUpdateCache(url, event) {
  const cache = await caches.open(CONTENT_CACHE);
  try {
    const response = await fetch(url, { cache: "no-cache" });
    if (response.ok) event.waitUntil(cache.put(url, response.clone()));
    else if (response.status === 404) event.waitUntil(cache.delete(url));
    return response;
  } catch {
    return (await cache.match(url)) ?? Response.error();
  }
}

worker.addEventListener("install", (event) => event.waitUntil(cacheBuildFiles()));
worker.addEventListener("activate", (event) => event.waitUntil(deleteStaleCaches()));
worker.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  const url = origin + pathname.replace(/index\.html$/, "");
  if (url.startsWith(CODE_URL_PREFIX)) event.respondWith(fetchCacheFirst(event.request));
  else if (BUILD_URLS.has(url)) event.respondWith(fetchNetworkFirst(url));
  else if (isContent(url) && event.request.method === "GET") event.respondWith(fetchAndUpdateCache(url, event));
});
// The web app sends the paths of the files that the lessons need, one per line.
worker.addEventListener("message", (event) => {
  const urls = String(event.data).split("\n").map((file) => new URL(file, worker.registration.scope).href);
  event.waitUntil(Promise.all(urls.filter(isContent).map((url) => fetchAndUpdateCache(url, event))));
});
