import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "target", ".tools", "test-results"] },
  js.configs.recommended,
  { files: ["public/**"], languageOptions: { globals: globals.browser } },
  // Tests and benchmarks run in Node.js, and evaluate some of their functions in the browser.
  { ignores: ["public/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
