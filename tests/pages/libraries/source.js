// The text that each code editor starts with: far more lines than it draws.
window.source = Array.from({ length: 400 }, (_, line) => `${line % 3 ? "\t" : ""}const v${line} = ${line};`).join("\n");
window.options = new URLSearchParams(location.search);
