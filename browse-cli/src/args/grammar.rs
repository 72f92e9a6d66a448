//! The commands and flags, as clap declares them; the actions are in `actions.rs`. Doc comments here are the text of
//! `--help`.

use std::path::PathBuf;
use std::time::Duration;

use browse_protocol::Target;
use clap::{Args, Parser, Subcommand};

use super::actions::{ActArgs, ActionCommand};
use super::debugging::{EmulateArgs, MockArgs, RecordCommand, WindowCommand};
use super::documents::DownloadArgs;
use super::expect::ExpectArgs;
use super::extract::ExtractArgs;
use super::goal::DoArgs;
use super::scripts::{BlockArgs, EachArgs, GetArgs, RunArgs};
use super::set::SetArgs;
use super::values;
use super::view::ViewFlags;
use crate::settings::Flags;

const USAGE: &str = "browse <url> [query…]\n       browse <command> [arguments] [flags]";
const EXAMPLES: &str = "\
Examples:
  browse example.com                       open a page and print its view
  browse shop.test/orders ORD-0173         only what matches the query
  browse fill Email ada@example.com        a target is a uid, a name, 'role \"name\"' or css=<selector>
  browse click More --in ORD-0173          act, wait, and print what changed
  browse set Plan=Pro Gift=on --submit     several fields, with one report
  browse extract --next Next > books.csv   every row of every page
  browse run 'click Orders' extract        several steps in one call

`browse <command> --help` has its flags and examples. `browse skill` prints the guide for agents.";

const RUN_HELP: &str = "\
Blocks:
  if <target> … [else …] end    only when the target is on the page
  each <target> … end           once for every element that fits, which `it` stands for; takes --where and --next

Examples:
  browse run 'click Settings' 'check Sound' 'click Save' --query saved
  browse run 'each Overdue' 'click Remind --in it' end
  browse run 'each row --where Status=Open --next Next' 'click Details --in it' 'get Total' back end
  browse run job.browse --csv rows.csv
  browse run <<'EOF'
  shop.test/login
  set Email=ada@example.com Password=$SHOP_PASSWORD --submit
  EOF";

/// Small, truthful views of web pages for AI agents
#[derive(Debug, Parser)]
#[command(name = "browse", version, override_usage = USAGE, after_help = EXAMPLES)]
#[command(args_override_self = true, disable_help_subcommand = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: CliCommand,
    #[command(flatten)]
    pub flags: Flags,
}

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum CliCommand {
    /// Open a page and print its view; the word `open` may be left out
    #[command(after_help = "Examples:\n  browse localhost:3000\n  browse example.com/pricing team plan")]
    Open {
        url: String,
        #[arg(value_name = "QUERY")]
        words: Vec<String>,
        #[command(flatten)]
        view: ViewFlags,
        /// Do not wait for the page to settle
        #[arg(long)]
        no_wait: bool,
    },
    /// Print the view of the current page, or of an address with a scheme
    #[command(after_help = "Examples:\n  browse snapshot search box\n  browse snapshot --in Orders --rows 90-100")]
    Snapshot {
        #[arg(value_name = "QUERY")]
        words: Vec<String>,
        #[command(flatten)]
        view: ViewFlags,
        /// Do not wait for the page to settle
        #[arg(long)]
        no_wait: bool,
    },
    /// Act, wait for the page to settle, and print what changed
    #[command(override_usage = "browse act <target> <action> [text…]")]
    #[command(after_help = "Examples:\n  browse act 3 click\n  browse act Email fill ada@example.com")]
    Act(ActArgs),
    #[command(flatten)]
    Action(ActionCommand),
    /// Give several fields their values, whatever their kind
    #[command(override_usage = "browse set <field>=<value>…")]
    #[command(
        after_help = "Examples:\n  browse set Email=ada@example.com 'Full name=Ada King' Plan=Pro Gift=on --submit\n  browse set Tags=a,b Cc+=ada Due=2031-03-09 Price=20..80 'Place=Europe > Spain'\n  browse set Status=Paid --in ORD-17"
    )]
    Set(SetArgs),
    /// Print the value of a field, of a cell by its header, or beside a label
    #[command(
        after_help = "Examples:\n  browse get Email\n  browse get Total --in ORD-17\n  browse run 'get Number --as N' 'click Invoices' 'fill Order $N'"
    )]
    Get(GetArgs),
    /// Go back
    Back(ViewFlags),
    /// Go forward
    Forward(ViewFlags),
    /// Load the page again
    Reload(ViewFlags),
    /// Wait for a text, an address, an expression or a time
    #[command(
        after_help = "Examples:\n  browse wait Order placed\n  browse wait Loading --gone\n  browse wait --url /account"
    )]
    Wait(WaitArgs),
    /// Check that a text or an address is there, or exit 1
    #[command(
        after_help = "Examples:\n  browse expect Order placed\n  browse expect Overdue --gone --in INV-17\n  browse expect --url /account\n  browse expect Overdue --count 3"
    )]
    Expect(ExpectArgs),
    /// Print what changed since the last view, since a handle, or between two
    Diff {
        #[arg(value_parser = values::handle)]
        from: Option<String>,
        #[arg(value_parser = values::handle)]
        to: Option<String>,
        #[command(flatten)]
        view: ViewFlags,
    },
    /// Answer a confirm or a prompt
    #[command(subcommand)]
    Dialog(DialogCommand),
    /// List the session's tabs
    Tabs,
    /// Switch to a tab, open one or close one
    #[command(override_usage = "browse tab <n> | tab new [url] | tab close [n]")]
    Tab {
        /// A number from `browse tabs`, `new` or `close`
        which: String,
        #[arg(value_name = "URL|N")]
        operand: Option<String>,
        #[command(flatten)]
        view: ViewFlags,
    },
    /// Print the main content, or a target, as Markdown
    #[command(after_help = "Examples:\n  browse read\n  browse read --page 2\n  browse read css=#changelog --urls")]
    Read {
        target: Vec<String>,
        /// Continue a text that was over the budget
        #[arg(long, value_name = "N", default_value_t = 1, value_parser = values::positive::<u32>)]
        page: u32,
        #[command(flatten)]
        view: ViewFlags,
    },
    /// Print a table, or repeated cards, as records
    #[command(
        after_help = "Examples:\n  browse extract invoices > invoices.csv\n  browse extract --next Next --format jsonl --urls\n  browse extract --where Status=Paid --where 'Total>100'"
    )]
    Extract(ExtractArgs),
    /// Save an address, or what a link or an image leads to, with the session's login
    #[command(
        after_help = "Examples:\n  browse download https://shop.test/invoice.pdf\n  browse download Export orders.csv --in Orders"
    )]
    Download(DownloadArgs),
    /// Print what the session has copied, or set the clipboard
    Clipboard { text: Vec<String> },
    /// Run JavaScript and print its value; `-` reads it from stdin
    #[command(after_help = "Examples:\n  browse eval document.title\n  browse eval '(await fetch(\"/api\")).json()'")]
    Eval {
        #[arg(required = true)]
        js: Vec<String>,
    },
    /// List the page's WebMCP tools, or call one
    #[command(after_help = "Examples:\n  browse tools\n  browse tools add_todo '{\"text\":\"Buy milk\"}'")]
    Tools {
        name: Option<String>,
        /// Its input, as one object
        #[arg(value_name = "JSON")]
        input: Vec<String>,
        #[command(flatten)]
        view: ViewFlags,
    },
    /// Run several commands: its arguments, or the lines of a file or stdin
    #[command(override_usage = "browse run <step>… | browse run [file]", after_help = RUN_HELP)]
    Run(RunArgs),
    /// Print this session's successful steps, as a script for `run`
    #[command(
        after_help = "Examples:\n  browse history > task.browse\n  browse history --variables > job.browse\n  browse history --format playwright > task.spec.js"
    )]
    History {
        /// Only this many of the latest
        #[arg(long, value_name = "N", value_parser = values::positive::<usize>)]
        last: Option<usize>,
        /// Write a variable for each value that was entered, for `run --csv`
        #[arg(long)]
        variables: bool,
        #[arg(long, value_enum, default_value_t = HistoryFormatArg::Script, ignore_case = true)]
        format: HistoryFormatArg,
    },
    /// Let a model of your choice work towards a goal, until a check holds
    #[command(
        after_help = "Examples:\n  browse do 'turn on dark mode' --until Saved\n  browse do 'sign in as ada with $PASSWORD' --until-url /account"
    )]
    Do(DoArgs),
    /// In a script: run the steps up to `else` or `end` if this target is on the page
    #[command(hide = true)]
    If(BlockArgs),
    /// In a script: run the steps up to `end` for every element that fits, which `it` stands for
    #[command(hide = true)]
    Each(EachArgs),
    #[command(hide = true)]
    Else,
    #[command(hide = true)]
    End,
    /// Print the raw tree behind a view, or its nodes that match a query
    #[command(
        after_help = "Examples:\n  browse recover ccr_482910573361 > tree.json\n  browse recover ccr_482910573361 Save order"
    )]
    Recover(RecoverArgs),
    /// Save a picture of the viewport, the whole page or an element
    Screenshot {
        path: Option<PathBuf>,
        /// The whole page
        #[arg(long, conflicts_with = "within")]
        full: bool,
        /// This element alone
        #[arg(long = "in", value_name = "TARGET", value_parser = values::target)]
        within: Option<Target>,
        /// Draw each control's uid on it
        #[arg(long)]
        uids: bool,
        /// This part of a picture that is too large for one file
        #[arg(long, value_name = "N", value_parser = values::positive::<usize>)]
        part: Option<usize>,
        /// Compare it with this picture; exit 1, and save the difference, if they differ
        #[arg(long, value_name = "FILE")]
        against: Option<PathBuf>,
    },
    /// Save the page as a PDF
    Pdf { path: Option<PathBuf> },
    /// Print the page's console messages
    Console {
        filter: Vec<String>,
        /// Only errors
        #[arg(long)]
        errors: bool,
        /// Forget them afterwards
        #[arg(long)]
        clear: bool,
    },
    /// List the page's requests, or show one in full
    #[command(
        after_help = "Examples:\n  browse network /api --failed\n  browse network 14\n  browse network --body 14"
    )]
    Network {
        filter: Vec<String>,
        /// Only those that failed
        #[arg(long)]
        failed: bool,
        /// Forget them afterwards
        #[arg(long)]
        clear: bool,
        /// Print the response to the request with this number
        #[arg(long, value_name = "N", conflicts_with_all = ["filter", "failed", "clear"])]
        body: Option<u64>,
        /// Save them all as an HTTP Archive, with credentials masked
        #[arg(long, value_name = "FILE", conflicts_with_all = ["filter", "failed", "clear", "body"])]
        har: Option<PathBuf>,
    },
    /// Answer, delay or fail the requests that fit a pattern
    #[command(
        after_help = "Examples:\n  browse mock /api/orders --status 503\n  browse mock '*.png' --abort\n  browse mock clear"
    )]
    Mock(MockArgs),
    /// Pass for another device, size, language, time zone or place
    #[command(after_help = "Examples:\n  browse emulate --device 'iPhone 15' --dark\n  browse emulate reset")]
    Emulate(EmulateArgs),
    /// Record the session as a video and a report of its steps
    #[command(subcommand)]
    Record(RecordCommand),
    /// Hand the session to a person, at a window or on a web page, or take it back
    #[command(subcommand)]
    Window(WindowCommand),
    /// List cookies; `cookies clear` removes them all
    Cookies {
        filter: Option<String>,
        /// Show their values, which may be logins
        #[arg(long)]
        values: bool,
    },
    /// Save or load cookies and storage, in Playwright's format
    #[command(subcommand)]
    State(StateCommand),
    /// End the session; the last one stops Chrome and the daemon
    Close {
        /// End every session
        #[arg(long)]
        all: bool,
    },
    /// Show the daemon, its browser and its sessions
    Status,
    /// Check the installation, and say how to mend it
    Doctor,
    /// Install, check or remove the model for queries by meaning
    #[command(subcommand)]
    Model(ModelCommand),
    /// Total the tokens shown against those of the raw trees
    Stats,
    /// List, verify or prune the stored trees
    #[command(subcommand)]
    Store(StoreCommand),
    /// Print the guide for agents, or install it
    Skill {
        #[command(subcommand)]
        command: Option<SkillCommand>,
    },
    /// Print a completion script
    #[command(after_help = "Example:\n  source <(browse completions bash)")]
    Completions { shell: clap_complete::Shell },
    /// Serve MCP on stdin and stdout
    Mcp {
        /// Let scripts use these variables, and no others
        #[arg(long, value_name = "NAME,…", value_delimiter = ',', value_parser = values::variable_name)]
        env: Vec<String>,
    },
}

#[derive(Debug, Args)]
pub struct WaitArgs {
    pub text: Vec<String>,
    /// Until the text is no longer there
    #[arg(long)]
    pub gone: bool,
    /// Until the address holds this
    #[arg(long, value_name = "PART")]
    pub url: Option<String>,
    /// Until this expression is truthy
    #[arg(long, value_name = "EXPR")]
    pub js: Option<String>,
    /// For this many milliseconds
    #[arg(long, value_name = "N")]
    pub ms: Option<u64>,
    #[command(flatten)]
    pub view: ViewFlags,
}

#[derive(Debug, Clone, PartialEq, Args)]
pub struct RecoverArgs {
    #[arg(value_parser = values::handle)]
    pub handle: String,
    pub query: Vec<String>,
    /// List the frames under the handle
    #[arg(long, conflicts_with_all = ["query", "frame", "facts"])]
    pub frames: bool,
    /// This frame's tree; 0 is the top
    #[arg(long, value_name = "N")]
    pub frame: Option<usize>,
    /// The DOM facts that the view used
    #[arg(long, conflicts_with_all = ["query", "frame"])]
    pub facts: bool,
}

#[derive(Debug, Subcommand)]
pub enum DialogCommand {
    /// Press OK, with this text for a prompt
    Accept {
        text: Vec<String>,
        #[command(flatten)]
        view: ViewFlags,
    },
    /// Press Cancel
    Dismiss(ViewFlags),
}

#[derive(Debug, Subcommand)]
pub enum StateCommand {
    /// Write the session's cookies and storage to a file
    Save { file: PathBuf },
    /// Add a file's cookies and storage to the session
    Load { file: PathBuf },
}

#[derive(Debug, Clone, PartialEq, Subcommand)]
pub enum StoreCommand {
    /// List the latest handles
    List {
        /// List every one
        #[arg(long)]
        all: bool,
    },
    /// Check every hash; set a damaged file aside and keep what is intact
    Verify,
    /// Remove stored trees for good
    #[command(after_help = "Examples:\n  browse store prune --older-than 7d\n  browse store prune --max-size 200MB")]
    Prune {
        /// Those not shown for this long: 12h, 30d
        #[arg(long, value_name = "AGE", value_parser = values::duration)]
        older_than: Option<Duration>,
        /// The oldest, until the store is no larger: 500MB, 1GiB
        #[arg(long, value_name = "SIZE", value_parser = values::size)]
        max_size: Option<u64>,
        /// Everything
        #[arg(long, conflicts_with_all = ["older_than", "max_size"])]
        all: bool,
    },
}

#[derive(Debug, Clone, PartialEq, Subcommand)]
pub enum ModelCommand {
    /// Download it from Hugging Face (499 MB), or copy it from a folder
    Install { folder: Option<PathBuf> },
    /// Say where it is, and check its hashes
    Status,
    /// Delete its files
    Remove,
}

#[derive(Debug, Subcommand)]
pub enum SkillCommand {
    /// Write it to browse/SKILL.md in a folder of skills
    Install {
        /// By default ~/.claude/skills
        folder: Option<PathBuf>,
        /// Replace a different file
        #[arg(long)]
        force: bool,
    },
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum HistoryFormatArg {
    /// For `run`
    Script,
    /// A test for @playwright/test
    Playwright,
}

impl From<HistoryFormatArg> for browse_protocol::HistoryFormat {
    fn from(format: HistoryFormatArg) -> Self {
        match format {
            HistoryFormatArg::Script => Self::Script,
            HistoryFormatArg::Playwright => Self::Playwright,
        }
    }
}
