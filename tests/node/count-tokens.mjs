// Prints the o200k_base tokens of stdin, by another tokenizer than the product's own.

import { text } from "node:stream/consumers";

import { getEncoding } from "js-tiktoken";

process.stdout.write(`${getEncoding("o200k_base").encode(await text(process.stdin)).length}\n`);
