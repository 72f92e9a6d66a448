// Everything that runs in the page's own world. Each module wraps its built-ins as it loads.

import "./causes.js";
import "./requests.js";
import "./elements.js";
import "./reactions.js";
import "./styles.js";
import "./editors.js";
import "./pickers.js";
import "./canvas.js";
import "./clipboard.js";
import "./printing.js";
