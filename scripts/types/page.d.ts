/** The module that wasm-bindgen generates next to start.js during the site build. */
export default function init(): Promise<unknown>;
