import js from "@eslint/js";
import globals from "globals";

const loader = { wasm_memory: "readonly", importObject: "readonly", load: "readonly" };

export default [
  js.configs.recommended,
  { files: ["web/*.js"], languageOptions: { globals: { ...globals.browser, ...loader } } },
  { files: ["tests/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
