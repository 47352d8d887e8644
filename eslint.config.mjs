import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["referee/dashboard/page/vendor"] },
  {
    ...js.configs.recommended,
    files: ["referee/dashboard/page/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      ...js.configs.recommended.rules,
      eqeqeq: ["error", "smart"],
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message: "Text stays text." })),
      ],
      "no-restricted-syntax": [
        "error",
        { selector: "TemplateElement[value.raw=/dangerouslySetInnerHTML/]", message: "Text stays text." },
        { selector: "TemplateElement[value.raw=/<$/]", message: "Use h(Component, props), so that tsc checks the props." },
      ],
    },
  },
];
