// The lint rules for all TypeScript, tests included.
import javascript from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML", "dangerouslySetInnerHTML"];
const nodeTest = { from: "package", package: "node:test", name: ["describe", "it", "test"] };

export default defineConfig(
  javascript.configs.recommended,
  typescript.configs.strictTypeChecked,
  typescript.configs.stylisticTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      eqeqeq: "error",
      "no-undef": "off", // The type checker knows better.
      "no-restricted-syntax": [
        "error",
        ...markupSinks.map((name) => ({
          selector: `:matches(Identifier, JSXIdentifier)[name="${name}"]`,
          message: "Text from workers and players has to stay text.",
        })),
      ],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/no-floating-promises": ["error", { allowForKnownSafeCalls: [nodeTest] }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    },
  },
);
