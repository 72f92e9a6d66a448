// Reads a JSON list of texts, and prints the list of their o200k_base token counts.

import { json } from "node:stream/consumers";

import { getEncoding } from "js-tiktoken";

const encoding = getEncoding("o200k_base");
const texts = /** @type {string[]} */ (await json(process.stdin));
console.log(JSON.stringify(texts.map((text) => encoding.encode(text, [], []).length)));
