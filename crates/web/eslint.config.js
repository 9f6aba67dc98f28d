import js from "@eslint/js";
import globals from "globals";

// Names and comments come from strangers' files, so no string may ever be parsed as markup.
const MARKUP = [
  "innerHTML",
  "outerHTML",
  "insertAdjacentHTML",
  "setHTMLUnsafe",
  "parseHTMLUnsafe",
  "createContextualFragment",
  "parseFromString",
  "srcdoc",
];
const message = "Build nodes with dom.js, so that text stays text.";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-script-url": "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...MARKUP.map((property) => ({ property, message })),
        { object: "document", property: "write", message },
        { object: "document", property: "writeln", message },
      ],
    },
  },
  {
    files: ["assets/**"],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: "ImportExpression, ImportDeclaration[source.value!=/^\\..+\\.js$/]",
          message:
            "A report holds only the modules that are imported statically, by a relative path.",
        },
      ],
    },
  },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
];
