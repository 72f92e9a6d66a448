// The words and signs in markup that count as evidence of a control's kind or state.

/** Says that a control is the chosen one, or is switched on. */
export const ON_WORDS = /^(active|selected|current|checked|chosen|pressed|toggled|on|enabled)$/;
export const OFF_WORDS = /^(off|inactive|unchecked|unselected)$/;
/** Says so of a star, a bookmark or the like. */
export const KEPT_WORDS =
  /^(starred|saved|bookmarked|favou?rited|liked|pinned|flagged|followed|watched|voted|upvoted|filled|marked)$/;
/** Says something of a record, and is printed as it is. */
export const STATUS_WORDS =
  /^(unread|unseen|overdue|urgent|expired|done|completed|archived|locked|skipped|highlighted|disabled|starred|saved|bookmarked|favou?rited|liked|pinned|flagged)$/;
/** A quick test for a class attribute that may hold one of the words above. */
export const ANY_STATE_WORD =
  /active|selected|current|checked|chosen|pressed|toggled|(\b|_)(on|off)\b|enabled|starred|saved|marked|favou?rited|liked|pinned|flagged|followed|watched|voted|filled|unread|unseen|overdue|urgent|expired|done|completed|archived|locked|skipped|highlighted|disabled/i;
/** In a class name with one of these, the state is denied, or is that of something else. */
export const DISOWNING_WORDS =
  /^(not|non|no|un|in|de|has|with|if|when|show|hide|mark|add|hover|focus|text|bg|border|color)$/;
/** Before a state word, makes a class name that is only a state. */
export const STATE_PREFIXES = /^(is|mui|state|ui|router|link|exact|js|v|p)$/;
export const STATE_ATTRIBUTES =
  /^data-(?:is-)?(active|selected|current|checked|pressed|on|unread|starred|saved|overdue|done)$/;

export const SWITCH_WORDS = /\b(switch|toggle|toggler)\b/;
export const CHECKBOX_WORDS = /\b(checkbox|check|chk|cb|tick|tickbox|checkmark)\b/;
export const RADIO_WORDS = /\bradio\b/;
export const TAB_WORDS = /\btabs?\b/;
export const CHIP_WORDS = /\b(chip|pill)\b/;
export const BUTTON_WORDS = /\b(btn|button)\b/;
export const DROPDOWN_WORDS = /\b(dropdown|drop down|select|selector|combo|combobox|picker|dd)\b/;
/** A drop-down with one of these shows a value. Another may be a menu of commands. */
export const VALUE_WORDS = /\b(select|combo|combobox|picker|value|selection)\b/;
export const PROMPT_TEXTS = /^\W*(select|choose|pick)\b/i;
export const LIST_WORDS = /\b(menu|options|list|listbox|popup|popover|panel|items|dropdown)\b/;
export const OPTION_WORDS = /\b(option|opt|(dropdown|select) item)\b/;
export const MENU_ITEM_WORDS = /\b(menuitem|menu item)\b/;
export const ARROW_WORDS = /\b(arrow|chevron|caret|expand|angle|dropdown icon)\b/;
export const LABEL_WORDS = /\b(label|lbl|legend|caption)\b/;
export const NOTE_WORDS =
  /\b(error|help|hint|desc|description|note|feedback|subtitle|sublabel|logo|brand|badge|count)\b/;
export const SEARCH_WORDS = /search|filter|find/i;
/** A button with one of these stands out because it is the main one. */
export const EMPHASIS_WORDS =
  /\b(primary|secondary|danger|destructive|success|warning|submit|cta|save|odd|even|alt|striped|header|head|footer|total)\b/;
/** Icons that are drawn hollow while off. */
export const KEEPING_ICONS = /\b(star|bookmark|heart|favou?rite|fav|like|pin|flag)\b/;
export const HOLLOW_WORDS = /\b(far|regular|outlined?|border|empty|o|line)\b/;
export const SOLID_WORDS = /\b(fas|solid|fill|filled)\b/;

/** A quick test for the class of an icon or a dot that may say something of its row. */
export const ANY_INDICATOR_WORD =
  /dot|indicator|status|health|severity|priority|attach|paperclip|lock|confidential|pin|verified|warning|closed|merged|done|complete|resolved|failed|draft/i;
export const INDICATOR_ICONS =
  /\b(attachment|paperclip|lock|locked|confidential|pin|pinned|verified|warning|closed|merged|done|completed|resolved|failed|draft)\b/;
export const INDICATOR_DOTS = /\b(dot|indicator)\b/;
export const DOT_STATES =
  /\b(unread|new|online|offline|away|busy|active|inactive|enabled|disabled|on|off|open|closed|error|warning|success)\b/;
/** Buttons that have one of these, or call one function, are alternatives. */
export const ALTERNATIVE_ATTRIBUTES = /^data-(filter|tab|view|mode|value|page|status|period|range|type|sort|category)$/;
export const PAGER_WORDS = /\b(pagination|pager|paging|pages?)\b/;
/** The name of each hue, up to its angle. */
export const HUES = /** @type {const} */ ([
  [14, "red"],
  [39, "orange"],
  [70, "yellow"],
  [165, "green"],
  [190, "teal"],
  [250, "blue"],
  [300, "purple"],
  [342, "pink"],
  [361, "red"],
]);

export const DOWN_ARROWS =
  /[▾▼▿▽⌄˅∨⏷🞃▴▲⌃⇅]|\b(expand_more|expand_less|arrow_drop_down|keyboard_arrow_down|unfold_more)\b/gu;
export const TICKS = /^([✓✔🗸]\ufe0f?|check|done)$/u;
export const TICKED_BOXES = /^([☑☒✅]|check_box\b)/u;
export const EMPTY_BOXES = /^([☐⬜]|check_box_outline_blank)/u;
export const HOLLOW_SIGNS = /^([☆♡⚐🤍]\ufe0f?|(star|bookmark|favorite)_(border|outline))$/u;
export const SOLID_SIGNS = /^[★⭐♥❤⚑]\ufe0f?$/u;
export const SWITCH_TEXTS = /^(on|off|yes|no| )*$/i;
export const TOOLTIP_ATTRIBUTES = [
  "title",
  "data-tooltip",
  "data-tooltip-content",
  "data-tip",
  "data-tippy-content",
  "data-original-title",
  "data-bs-original-title",
  "data-bs-title",
  "mattooltip",
];
export const MAX_LABEL_CHARS = 60;
