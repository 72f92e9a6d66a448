import { readdirSync, readFileSync } from "node:fs";

import js from "@eslint/js";
import globals from "globals";

const SCRIPTS = new URL("crates/page/js/", import.meta.url);
const globalThisNames = { ...globals.builtin, ...globals.browser };

/**
 * The page scripts of one folder are joined inside one function, so each sees the others' top-level names.
 * @param {string} folder
 * @returns {import("eslint").Linter.Config}
 */
function group(folder) {
  const files = readdirSync(new URL(folder, SCRIPTS)).map((file) => `${folder}/${file}`);
  const source = ["shared.d.ts", ...files].map((file) => readFileSync(new URL(file, SCRIPTS), "utf8")).join("\n");
  const declared = source.matchAll(/^(?:async |declare )?(?:function\*?|const|let|class) ([\w$]+|\{[^}]*\})/gm);
  const names = [...declared].flatMap(([, pattern]) => pattern.match(/[\w$]+/g) ?? []);
  return {
    files: [`crates/page/js/${folder}/*.js`],
    languageOptions: { globals: Object.fromEntries(names.map((name) => [name, "writable"])) },
  };
}

/**
 * In the page's own world, a global may be read only at start-up: by the time a function runs, it may be the page's.
 * @type {import("eslint").Rule.RuleModule}
 */
const noLateGlobals = {
  create: (context) => ({
    Program(program) {
      const scope = context.sourceCode.getScope(program);
      const builtIn = scope.variables.filter(({ name, defs }) => !defs.length && name in globalThisNames);
      for (const { identifier, from } of builtIn.flatMap(({ references }) => references)) {
        if (from.variableScope === scope || /^(undefined|Infinity)$/.test(identifier.name)) continue;
        context.report({ node: identifier, message: `Take ${identifier.name} at start-up, as main/builtins.js does.` });
      }
    },
  }),
};

export default [
  { ignores: ["target/", "dist/", "**/node_modules/"] },
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  { files: ["**/*.mjs", "**/*.cjs"], languageOptions: { globals: globals.node } },
  { files: ["**/*.js"], languageOptions: { globals: globals.browser } },
  {
    files: ["crates/page/js/**/*.js"],
    languageOptions: { sourceType: "script" },
    // A top-level name may be used or assigned only by another file of its group, or by Rust.
    rules: {
      "no-redeclare": ["error", { builtinGlobals: false }],
      "no-unused-vars": ["error", { vars: "local" }],
      "prefer-const": "off",
    },
  },
  group("isolated"),
  group("main"),
  {
    files: ["crates/page/js/isolated/*.js"],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: String.raw`:matches(Literal[raw=/[\w)\]?]\.[a-z]{2}/], TemplateElement[value.raw=/[\w)\]?]\.[a-z]{2}/])`,
          message: "The bundler would take this text for a member access. See src/scripts/members.rs.",
        },
      ],
    },
  },
  {
    files: ["crates/page/js/main/*.js", "crates/page/js/serialize.js"],
    plugins: { browse: { rules: { "no-late-globals": noLateGlobals } } },
    rules: { "browse/no-late-globals": "error" },
  },
];
