//! Every limit, in one place. Each lies well above real use; docs/limits.md lists them for users.

use std::time::Duration;

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
pub const MAX_TIMEOUT: Duration = Duration::from_secs(3600);
/// For `extract --next` and `--scroll`, which visit many pages in one command.
pub const CRAWL_TIMEOUT: Duration = Duration::from_secs(300);
/// The daemon exits after this long without a command, unless `CAVEMAN_BROWSE_IDLE` says otherwise.
pub const IDLE_EXIT: Duration = Duration::from_secs(3600);
/// Starting or connecting to a browser may take this long, even under a shorter `--timeout`.
pub const MIN_START_TIMEOUT: Duration = Duration::from_secs(5);
/// The size at which the daemon's log is rotated. One older log is kept.
pub const LOG_BYTES: usize = 512 * KIB;

pub const URL_BYTES: usize = 64 * KIB;
pub const DATA_URL_BYTES: usize = MIB;
pub const QUERY_BYTES: usize = 2 * KIB;
pub const FILL_BYTES: usize = MIB;
/// `type` sends each key on its own, which takes a millisecond or two.
pub const TYPE_CHARS: usize = 10_000;
/// The source of `eval`, or a script for `run`.
pub const SCRIPT_BYTES: usize = 4 * MIB;
pub const EVAL_RESULT_BYTES: usize = 16 * MIB;
pub const STATE_FILE_BYTES: usize = 64 * MIB;
/// The IndexedDB databases of one state file. Those that do not fit are named in a note.
pub const STATE_DATABASE_BYTES: usize = 32 * MIB;
/// The files of one `upload` to a browser that cannot read them from our disk.
pub const UPLOAD_BYTES: usize = 100 * MIB;
pub const REQUEST_BYTES: usize = 32 * MIB;
pub const REPLY_BYTES: usize = 256 * MIB;
/// One message from the browser, and so one frame's tree.
pub const TREE_BYTES: usize = 512 * MIB;

pub const PDF_BYTES: usize = 64 * MIB;
/// Reading a PDF stops at the first of these three, and its later pages are counted as unread.
pub const PDF_PAGES: usize = 2000;
pub const PDF_TEXT_BYTES: usize = 8 * MIB;
pub const PDF_TIME: Duration = Duration::from_secs(10);
/// Of the process that reads a PDF, on Linux.
pub const PDF_MEMORY_BYTES: usize = 2048 * MIB;
/// A text or JSON document.
pub const TEXT_BYTES: usize = 64 * MIB;
pub const DOWNLOAD_BYTES: usize = 2048 * MIB;
/// The WebMCP tools that are kept of one tab; the rest are counted.
pub const TOOLS: usize = 200;
/// Checking a tool's input against its schema, which is done in a child process.
pub const SCHEMA_TIME: Duration = Duration::from_secs(5);
pub const MOCKS: usize = 100;
/// The file that a mock answers with.
pub const MOCK_BYTES: usize = 16 * MIB;
/// The bodies of one HAR file; later ones are left out and counted.
pub const HAR_BODY_BYTES: usize = 256 * MIB;
/// The screenshots that one MCP call returns as images, and the size of each.
pub const MCP_IMAGES: usize = 8;
pub const MCP_IMAGE_BYTES: usize = 3750 * KIB;
/// A model that holds many images refuses a longer side.
pub const MCP_IMAGE_PIXELS: usize = 2000;
/// A side of one screenshot. A model refuses a longer one, even from a file.
pub const PICTURE_PIXELS: usize = 8000;

/// A recording's video stops before this size.
pub const VIDEO_BYTES: usize = 50 * MIB;
/// A recording's report. Its pictures stop at four fifths of this, and then its steps.
pub const REPORT_BYTES: usize = 25 * MIB;
/// The controls that `screenshot --against` looks for in the changed areas.
pub const COMPARED_CONTROLS: usize = 5000;

/// Frames read for one view; the rest are counted in it.
pub const FRAMES: usize = 64;
pub const TABS: usize = 32;
pub const SESSIONS: usize = 64;
/// Sessions that were never closed, open ones included. The daemon remembers their uids and restrictions.
pub const REMEMBERED_SESSIONS: usize = 1024;
/// Entries that a tab keeps of its console, and of its requests.
pub const LOG_ENTRIES: usize = 500;
/// Alerts, downloads and other events that a session keeps until they are reported.
pub const NOTICES: usize = 100;
/// Texts that appeared on its pages, likewise.
pub const MESSAGES: usize = 400;
pub const CRAWL_PAGES: usize = 100;
/// Steps of `extract --scroll`, each most of a screen.
pub const CRAWL_SCREENS: usize = 5000;
pub const CRAWL_ROWS: usize = 100_000;

/// Past this size on disk, the store evicts the least recently shown captures.
pub const STORE_BYTES: usize = 1024 * MIB;

pub const SCRIPT_STEPS: usize = 10_000;
/// `if` and `each` blocks inside one another.
pub const SCRIPT_DEPTH: usize = 8;
/// The file of `run --csv`.
pub const CSV_BYTES: usize = 64 * MIB;
/// The elements of one `--all`, `each`, `set` or list of uids.
pub const BATCH_ELEMENTS: usize = 500;
pub const SESSION_NAME_BYTES: usize = 64;
/// A side of the viewport, in CSS pixels.
pub const VIEWPORT_PIXELS: usize = 10_000;
/// One page of a result over MCP. Codex cuts a result at about 10,000 tokens, and Claude Code at 25,000.
pub const MCP_PAGE_BYTES: usize = 28 * KIB;
/// All the pages of one result. The bytes that are cut are counted in a note.
pub const MCP_RESULT_BYTES: usize = 16 * MIB;
/// The results whose later pages an MCP server keeps.
pub const MCP_LONG_RESULTS: usize = 4;

/// Steps that a session keeps for `history`, within `SCRIPT_BYTES`.
pub const HISTORY_STEPS: usize = 1000;
/// Inputs of one step that are kept for an exported test. A run of one key counts as one.
pub const JOURNAL_INPUTS: usize = 1000;
/// The code of the steps that a session keeps for an exported test.
pub const HISTORY_TEST_BYTES: usize = 16 * 1024 * 1024;
/// Steps of `do` without `--max-steps`.
pub const GOAL_STEPS: usize = 30;
pub const MAX_GOAL_STEPS: usize = 1000;
/// Steps in a row with no progress.
pub const GOAL_IDLE_STEPS: usize = 3;
/// Questions to the model beyond two for each step.
pub const GOAL_SPARE_QUESTIONS: usize = 6;
pub const GOAL_TIMEOUT: Duration = Duration::from_secs(300);
/// The options of one question to the model.
pub const CHOOSER_OPTIONS: usize = 255;
pub const CHOOSER_REQUEST_BYTES: usize = 64 * KIB;
pub const CHOOSER_REPLY_BYTES: usize = 4 * MIB;
