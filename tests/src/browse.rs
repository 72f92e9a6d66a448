//! Runs `browse` in a temporary home, and checks at the end of the test that it has left no process behind.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, mpsc};
use std::time::{Duration, Instant};

use browse_protocol::Home;
use serde_json::Value;
use tempfile::TempDir;

use crate::{Cdp, Guard, PATIENCE, Signal, process, repo};

/// The path of `browse` or `browsed`. Cargo builds no other package's binaries for a test, so the first call does,
/// unless `BROWSE_TEST_BIN` names a folder that has them.
pub fn binary(name: &str) -> PathBuf {
    static FOLDER: LazyLock<PathBuf> =
        LazyLock::new(|| std::env::var_os("BROWSE_TEST_BIN").map_or_else(build, PathBuf::from));
    FOLDER.join(name)
}

fn build() -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--workspace", "--bins", "--message-format=json-render-diagnostics"]);
    cargo.args((!cfg!(debug_assertions)).then_some("--release")).current_dir(repo(""));
    // Build scripts watch these, and would run again for having been given this package's values.
    for (name, _) in
        std::env::vars().filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        cargo.env_remove(name);
    }
    let output = cargo.stderr(Stdio::inherit()).output().expect("cargo runs");
    assert!(output.status.success(), "the binaries do not build");
    let messages =
        output.stdout.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice::<Value>(line).ok());
    let mut executables = messages.filter_map(|message| message["executable"].as_str().map(PathBuf::from));
    executables.find(|path| path.ends_with("browse")).expect("browse is built").with_file_name("")
}

/// One user of `browse`, with a home and a working folder of their own.
pub struct Browse {
    folder: TempDir,
    home: Home,
    program: PathBuf,
    env: Vec<(OsString, OsString)>,
}

/// A command that is being put together.
pub struct Run {
    command: Command,
    stdin: Vec<u8>,
}

#[derive(Debug)]
pub struct Output {
    /// -1 if a signal ended it.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
    /// `stdout` as it was written.
    pub bytes: Vec<u8>,
    command: String,
}

impl Browse {
    #[expect(clippy::new_without_default, reason = "it makes a folder")]
    pub fn new() -> Self {
        Self::with_home("home")
    }

    /// With `CAVEMAN_HOME` at this path in the temporary folder.
    pub fn with_home(path: &str) -> Self {
        let folder = tempfile::Builder::new().prefix("browse-test-").tempdir().expect("a temporary folder");
        Self { home: Home::at(folder.path().join(path)), folder, program: binary("browse"), env: Vec::new() }
    }

    /// Sets a variable for every command.
    #[must_use]
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env.push((name.into(), value.as_ref().into()));
        self
    }

    /// Runs copies of the binaries, from `bin/` in the temporary folder.
    #[must_use]
    pub fn installed(mut self) -> Self {
        self.install();
        self.program = self.path("bin/browse");
        self
    }

    /// Puts new files in place of those copies, as an upgrade does.
    pub fn install(&self) {
        // Not in this process: a child forked meanwhile by another test would hold the copy open, unable to run.
        let script = r#"mkdir -p bin new && cp "$0" "$1" new && mv new/* bin"#;
        let mut copy = Command::new("sh");
        copy.args(["-c", script]).args([binary("browse"), binary("browsed")]).current_dir(self.folder.path());
        assert!(copy.status().expect("sh runs").success());
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    /// A path in the temporary folder, which is the commands' working folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn cmd(&self, arguments: &[&str]) -> Run {
        self.program(&self.program, arguments)
    }

    /// A shell script, in which `$BROWSE` is the program.
    pub fn shell(&self, script: &str) -> Run {
        self.program(Path::new("sh"), &["-c", script]).env("BROWSE", &self.program)
    }

    fn program(&self, program: &Path, arguments: &[&str]) -> Run {
        let mut command = Command::new(program);
        let installed = ["CAVEMAN_BROWSE_CHROME", "CAVEMAN_BROWSE_MODEL_DIR"];
        let ours = |name: &String| name.starts_with("CAVEMAN_") && !installed.contains(&name.as_str());
        for name in std::env::vars().map(|(name, _)| name).filter(ours) {
            command.env_remove(name);
        }
        command.args(arguments).current_dir(self.folder.path()).env("CAVEMAN_HOME", self.home.root());
        command.envs(self.env.iter().cloned());
        Run { command, stdin: Vec::new() }
    }

    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> Output {
        self.cmd(arguments).run()
    }

    /// The stdout of a command that must succeed, without its final newline.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        self.run(arguments).ok()
    }

    /// The stderr of a command that must fail with `code`, such as `cave_stale_uid`.
    #[track_caller]
    pub fn err(&self, arguments: &[&str], code: &str) -> String {
        self.run(arguments).err(code)
    }

    /// The report of an action whose field must hold another value afterwards.
    #[track_caller]
    pub fn not_kept(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        let report = output.stdout.clone();
        output.err("cave_value_not_kept");
        report
    }

    /// What a command that must succeed prints with `--json`.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        let stdout = self.ok(&[&["--json"], arguments].concat());
        serde_json::from_str(&stdout).unwrap_or_else(|cause| panic!("{cause} in:\n{stdout}"))
    }

    #[track_caller]
    pub fn eval(&self, source: &str) -> String {
        self.ok(&["eval", source])
    }

    /// The uid of a control in the current page.
    #[track_caller]
    pub fn uid(&self, role: &str, name: &str) -> String {
        crate::uid(&self.ok(&["snapshot", "--full"]), role, name)
    }

    pub fn daemon_pid(&self) -> i32 {
        self.json(&["status"])["pid"].as_i64().expect("a daemon is running") as i32
    }

    pub fn browser_pid(&self) -> i32 {
        self.json(&["status"])["browsers"][0]["pid"].as_i64().expect("a browser was launched") as i32
    }

    /// A second client of the launched browser.
    pub fn cdp(&self) -> Cdp {
        Cdp::through_keeper(&self.home.keeper_socket())
    }

    /// Serves a loopback port over TLS, with a self-signed certificate that is left in `cert.pem`. Returns its port.
    pub fn tls_front(&self, port: u16) -> (Guard, u16) {
        let certify = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -days 1 -subj /CN=test \
            -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
        self.shell(certify).ok();
        let mut node = Command::new("node");
        node.arg(repo("tests/support/tls-relay.mjs")).args(["key.pem", "cert.pem", &port.to_string()]);
        let (node, port) = Guard::with_first_line(node.current_dir(self.folder.path()));
        (node, port.parse().expect("a port"))
    }

    /// The daemon, and every process that has the temporary folder on its command line, as all of a browser's do.
    pub fn processes(&self) -> Vec<(i32, String)> {
        let lock = std::fs::File::open(self.home.lock()).ok().filter(|lock| lock.try_lock_shared().is_err());
        let daemon = lock.and_then(|lock| std::io::read_to_string(lock).ok()?.trim().parse().ok());
        let folder = self.folder.path().to_string_lossy();
        process::running().into_iter().filter(|(pid, line)| Some(*pid) == daemon || line.contains(&*folder)).collect()
    }
}

impl Drop for Browse {
    fn drop(&mut self) {
        let closed = finish(self.cmd(&["close", "--all"]).spawn(), "close --all".into());
        let deadline = Instant::now() + Duration::from_secs(10);
        let mut left = self.processes();
        while !left.is_empty() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(50));
            left = self.processes();
        }
        left.iter().for_each(|(pid, _)| process::signal(*pid, Signal::KILL));
        if std::thread::panicking() {
            eprintln!("the daemon's log:\n{}", std::fs::read_to_string(self.home.log()).unwrap_or_default());
        } else {
            assert!(left.is_empty(), "left behind after {closed:?}: {left:#?}");
        }
    }
}

impl Run {
    #[must_use]
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    #[must_use]
    pub fn stdin(self, input: impl Into<Vec<u8>>) -> Self {
        Self { stdin: input.into(), ..self }
    }

    /// Starts it with all three streams piped, and leaves them to the caller.
    pub fn spawn(mut self) -> Child {
        self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().expect("it starts")
    }

    /// Returns once it has exited and its stdout and stderr are closed.
    #[track_caller]
    pub fn run(mut self) -> Output {
        let command: String = format!("{:?}", self.command.get_args().collect::<Vec<_>>()).chars().take(500).collect();
        let input = std::mem::take(&mut self.stdin);
        let mut child = self.spawn();
        let mut stdin = child.stdin.take().expect("stdin is piped");
        std::thread::spawn(move || stdin.write_all(&input));
        finish(child, command.clone()).unwrap_or_else(|| panic!("{command} hangs"))
    }

    #[track_caller]
    pub fn ok(self) -> String {
        self.run().ok()
    }

    #[track_caller]
    pub fn err(self, code: &str) -> String {
        self.run().err(code)
    }
}

fn finish(child: Child, command: String) -> Option<Output> {
    let pid = child.id() as i32;
    let (done, finished) = mpsc::channel();
    std::thread::spawn(move || done.send(child.wait_with_output()));
    let output = finished.recv_timeout(PATIENCE).inspect_err(|_| process::signal(pid, Signal::KILL)).ok()?.ok()?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let (status, stdout, stderr) = (output.status.code().unwrap_or(-1), text(&output.stdout), text(&output.stderr));
    Some(Output { status, stdout, stderr, bytes: output.stdout, command })
}

impl Output {
    /// Waits for a command that [`Run::spawn`] started.
    #[track_caller]
    pub fn of(child: Child) -> Self {
        finish(child, "a spawned command".into()).expect("the command ends")
    }

    #[track_caller]
    pub fn ok(self) -> String {
        assert!(self.status == 0, "{} exited {}:\n{}{}", self.command, self.status, self.stdout, self.stderr);
        self.stdout.strip_suffix('\n').unwrap_or(&self.stdout).to_owned()
    }

    /// Also checks that the exit status is the one that belongs to `code`.
    #[track_caller]
    pub fn err(self, code: &str) -> String {
        let known = browse_protocol::Code::ALL.iter().find(|known| known.as_str() == code).expect("a known code");
        let failed = self.stderr.lines().any(|line| line.starts_with(&format!("{code}: ")));
        let (command, status) = (&self.command, self.status);
        assert!(
            failed && status == i32::from(known.exit_status()),
            "{command} should fail with {code}, but exited {status}:\n{}{}",
            self.stdout,
            self.stderr
        );
        self.stderr
    }
}
