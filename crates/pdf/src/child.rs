//! Both ends of the child process. It takes a PDF on stdin, and prints a line with the summary and then the tree.

use std::io::{self, Read, Write};
use std::process::{ExitCode, Stdio};
use std::time::Duration;

use browse_protocol::{limits, own_executable};
use rustix::process::{Resource, Rlimit, setrlimit};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use crate::{PdfText, Problem};

/// The program that calls [`read_in_child`] must call [`serve`] when this is its only argument.
pub const CHILD_FLAG: &str = "--pdf-text";
/// The child stops by itself between two pages. It is killed if one page takes this much longer.
const GRACE: Duration = Duration::from_secs(5);

/// Dropping the future kills the child. The error is for a child that could not be started.
pub async fn read_in_child(bytes: &[u8]) -> io::Result<PdfText> {
    let mut command = Command::new(own_executable()?);
    command.arg(CHILD_FLAG).env_clear().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.kill_on_drop(true).spawn()?;
    let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let exchange = async move {
        stdin.write_all(bytes).await.ok()?;
        drop(stdin);
        let mut output = Vec::new();
        stdout.take(limits::TREE_BYTES as u64).read_to_end(&mut output).await.ok()?;
        let tree = output.split_off(output.iter().position(|byte| *byte == b'\n')? + 1);
        // The child may have died half way through.
        serde_json::from_slice::<serde::de::IgnoredAny>(&tree).ok()?;
        Some(PdfText { summary: serde_json::from_slice(&output).ok()?, tree })
    };
    Ok(match tokio::time::timeout(limits::PDF_TIME + GRACE, exchange).await {
        Ok(text) => text.unwrap_or_else(|| Problem::Damaged.into()),
        Err(_) => Problem::TooSlow.into(),
    })
}

pub fn serve() -> ExitCode {
    let limit = |resource, most| setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) });
    // macOS has no limit on memory. The one on processor time ends a child whose parent has died.
    let _ = limit(Resource::Data, limits::PDF_MEMORY_BYTES as u64);
    let _ = limit(Resource::Cpu, (limits::PDF_TIME + 2 * GRACE).as_secs());
    let _ = limit(Resource::Core, 0);
    let answer = || {
        let mut bytes = Vec::new();
        io::stdin().take(limits::PDF_BYTES as u64).read_to_end(&mut bytes)?;
        let PdfText { summary, tree } = crate::read(bytes);
        let mut stdout = io::stdout().lock();
        writeln!(stdout, "{}", serde_json::to_string(&summary)?)?;
        stdout.write_all(&tree).and_then(|()| stdout.flush())
    };
    answer().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
