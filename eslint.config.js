import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "target", ".tools", "test-results", "www/generated"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  { ignores: ["www/**"], languageOptions: { globals: globals.node } },
];
