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
