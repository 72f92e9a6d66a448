import js from "@eslint/js";
import globals from "globals";

const globalThisNames = { ...globals.builtin, ...globals.browser };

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
        if (/^(global|module)$/.test(from.variableScope.type) || /^(undefined|Infinity)$/.test(identifier.name))
          continue;
        context.report({ node: identifier, message: `Take ${identifier.name} at start-up, as main/builtins.js does.` });
      }
    },
  }),
};

export default [
  { ignores: ["target/", "dist/", "**/node_modules/", "crates/page/js/bundled/"] },
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  { files: ["**/*.mjs", "**/*.cjs"], languageOptions: { globals: globals.node } },
  { files: ["**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["bench/**/*.js"], languageOptions: { globals: globals.node } },
  // Rust sends these whole, and calls their functions by name.
  {
    files: ["crates/page/js/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-redeclare": ["error", { builtinGlobals: false }], "no-unused-vars": ["error", { vars: "local" }] },
  },
  // See shared.d.ts.
  {
    files: ["crates/page/js/{isolated,main}/**/*.js"],
    languageOptions: {
      globals: { CHANNEL: false, ALLOWED_HOSTS: false, LOG_ENTRIES: false, DOM_MEMBERS: false, MEMBER_SUFFIX: false },
    },
  },
  // Each folder uses only those before it.
  ...["record", "interpret", "watch"].map((folder, at) => ({
    files: [`crates/page/js/isolated/${folder}/*.js`],
    rules: {
      "no-restricted-imports": [
        "error",
        { patterns: ["interpret", "watch", "act"].slice(at).map((later) => `../${later}/*`) },
      ],
    },
  })),
  {
    files: ["crates/page/js/isolated/interpret/*.js"],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: ":matches(Program, ExportNamedDeclaration) > VariableDeclaration[kind=let]",
          message: "A pass keeps no state between scans, so that the same page always gives the same facts.",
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
