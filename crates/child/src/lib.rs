//! Both ends of a child of the daemon that works on data from a page. Such data can make a parser or a validator run for
//! ever or use all memory, and a process, unlike a thread, can be limited and killed.

use std::io::{self, Read, Write};
use std::process::{ExitCode, Stdio};
use std::time::Duration;

use browse_protocol::{limits, own_executable};
use rustix::process::{Resource, Rlimit, setrlimit};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

pub struct Child {
    /// The program that calls [`Child::ask`] must call [`Child::serve`] when this is its only argument.
    pub flag: &'static str,
    pub input_bytes: usize,
    pub memory_bytes: usize,
    pub time: Duration,
}

impl Child {
    /// What the child printed, which is cut short if it died. None if its time ran out. Dropping the future kills it.
    /// The error is for a child that could not be started.
    pub async fn ask(&self, input: &[u8]) -> io::Result<Option<Vec<u8>>> {
        let mut command = Command::new(own_executable()?);
        command.arg(self.flag).env_clear().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.kill_on_drop(true).spawn()?;
        let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let exchange = async move {
            let mut output = Vec::new();
            if stdin.write_all(input).await.is_ok() {
                drop(stdin);
                let _ = stdout.take(limits::TREE_BYTES as u64).read_to_end(&mut output).await;
            }
            output
        };
        Ok(tokio::time::timeout(self.time, exchange).await.ok())
    }

    pub fn serve(&self, work: impl FnOnce(Vec<u8>, &mut dyn Write) -> io::Result<()>) -> ExitCode {
        let limit = |resource, most| setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) });
        // macOS has no limit on memory. The one on processor time ends a child whose parent has died.
        let _ = limit(Resource::Data, self.memory_bytes as u64);
        let _ = limit(Resource::Cpu, 2 * self.time.as_secs());
        let _ = limit(Resource::Core, 0);
        let answer = || {
            let mut input = Vec::new();
            io::stdin().take(self.input_bytes as u64).read_to_end(&mut input)?;
            let mut stdout = io::stdout().lock();
            work(input, &mut stdout).and_then(|()| stdout.flush())
        };
        answer().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
    }
}
