// Guesses what a nameless control or icon means, from the names in its markup.

/** Words of class names that say nothing about what an icon means. */
const FILLER =
  /^(fa[srlbd]?|bi|mdi|el|ui|js|ic|(ant|oct|glyph)?icons?|material|symbols|outlined|svg|use|btn|button|link|solid|regular|light|lucide|feather|[sx]?[smlx][dgl]?|primary|default|mui|root|font|size|small|medium|large|inherit|html?|php|png|gif|jpe?g|index)$/;

/**
 * A word or two that describes a control with no text, taken from its own and its icon's classes and attributes.
 * @param {Element} control
 * @returns {string | undefined}
 */
function hintOf(control) {
  const icon = control.querySelector("use,i,svg,img,span");
  const classes = [icon, control].flatMap((element) => [...(element?.classList ?? [])]);
  return meaningfulWords([
    ...(icon ? iconNames(icon) : []),
    ...iconNames(control),
    control.getAttribute("name"),
    control.id,
    control.getAttribute("data-testid"),
    icon?.getAttribute("title"),
    ...classes.filter((name) => /close|delete|remove|edit|search|menu|next|prev|play|pause|share|add/i.test(name)),
  ]);
}

/**
 * @param {Element} icon
 * @returns {(string | null | undefined)[]}
 */
function iconNames(icon) {
  const classes = [...icon.classList].filter((name) => /icon|^(fa|bi|mdi|lucide|feather|ti|pi)-/i.test(name));
  return [icon.getAttribute("data-icon"), icon.querySelector("use")?.href.baseVal.split("#")[1], ...classes];
}

/**
 * @param {(string | null | undefined)[]} names the likeliest first
 * @returns {string | undefined}
 */
function meaningfulWords(names) {
  for (const name of names) {
    const words = (name ?? "").replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase().split(/[^a-z0-9]+/);
    const meaningful = words.filter((word) => word === "x" || (/^[a-z]{2,15}$/.test(word) && !FILLER.test(word)));
    if (meaningful.length) return meaningful.slice(0, 3).join(" ");
  }
  return undefined;
}

const NO_NAME = "no alt";
/** Outside a table's cell, a smaller picture with no text is taken for an icon or a rule. */
const MIN_PICTURE = { width: 48, height: 24 };

/**
 * What to call a picture that has no text: the name of its file, if a person could have chosen that.
 * @param {HTMLImageElement} image
 * @returns {string | undefined} Nothing for a decoration.
 */
function pictureName(image) {
  const cell = image.closest("td,[role=cell],[role=gridcell]");
  const isAlone = cell !== null && isInDataCell(cell) && !cell.textContent?.trim();
  const isDeclaredEmpty = image.hasAttribute("alt") || /^(presentation|none)$/.test(image.role ?? "");
  if ((isDeclaredEmpty && !isAlone) || image.title || image.ariaLabel || closestDeep(image, CONTROLS)) return undefined;
  const { width, height } = image;
  if (isAlone ? Math.min(width, height) < 6 : width < MIN_PICTURE.width || height < MIN_PICTURE.height) return undefined;
  const file = image.src.startsWith("http") || image.src.startsWith("file:") ? (image.src.split(/[?#]/)[0]?.split("/").pop() ?? "") : "";
  if (/spacer|blank|pixel|transparent/i.test(file)) return undefined;
  return /^[\w.-]{1,24}$/.test(file) && (isAlone || !/\d{4}/.test(file)) ? file : NO_NAME;
}

/**
 * Whether a cell is in a table that has headers, and so is not for layout.
 * @param {Element} cell
 */
function isInDataCell(cell) {
  const table = cell.closest("table,[role=table],[role=grid],[role=treegrid]");
  return table instanceof HTMLTableElement ? Boolean(table.tHead ?? table.rows[0]?.querySelector(":scope>th")) : table !== null;
}
