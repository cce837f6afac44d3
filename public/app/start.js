// Initializes the web app, or displays the reason that it cannot start.
import init from "./page.js";

init().catch((/** @type {unknown} */ error) => {
  const status = document.querySelector("#loading-status");
  if (!status) throw error;
  status.textContent =
    "commlab could not start. It needs a browser from 2024 or later, with WebAssembly enabled. " +
    `Error: ${error}`;
});
