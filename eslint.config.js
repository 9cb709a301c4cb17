import js from "@eslint/js";
import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["build*/"] },
  js.configs.recommended,
  {
    files: ["web/**/*.{ts,tsx}"],
    extends: typescript.configs.recommendedTypeChecked,
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
    },
  },
  { files: ["tests/**/*.ts"], extends: typescript.configs.recommended },
);
