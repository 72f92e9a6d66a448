//! `mock`.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use browse_page::ActiveMock;
use browse_protocol::{Code, Error, Mock, MockCommand, limits};

use crate::context::CommandContext;
use crate::failure::Failure;

pub(crate) enum Mocks {
    Added(Arc<ActiveMock>),
    Listed(Vec<Arc<ActiveMock>>),
    Cleared(Vec<Arc<ActiveMock>>),
}

pub(crate) async fn mock(context: &mut CommandContext<'_>, command: &MockCommand) -> Result<Mocks, Failure> {
    let tabs = &context.session.tabs;
    let mut mocks = tabs.state.settings().mocks.clone();
    let outcome = match command {
        MockCommand::List => return Ok(Mocks::Listed(mocks)),
        MockCommand::Clear => Mocks::Cleared(std::mem::take(&mut mocks)),
        MockCommand::Add(mock) => {
            mocks.retain(|old| (&old.mock.pattern, &old.mock.method) != (&mock.pattern, &mock.method));
            if mocks.len() >= limits::MOCKS {
                let message = format!("a session has at most {} mocks; run `browse mock clear`", limits::MOCKS);
                return Err(Error::new(Code::LimitExceeded, message).into());
            }
            let added = Arc::new(ActiveMock::new(mock.clone(), body(mock)?));
            mocks.push(added.clone());
            Mocks::Added(added)
        }
    };
    // The same click may now have another result.
    context.memory.streak = None;
    tabs.set_mocks(mocks, context.deadline).await;
    Ok(outcome)
}

fn body(mock: &Mock) -> Result<Vec<u8>, Error> {
    let Some(path) = &mock.file else { return Ok(mock.body.clone().unwrap_or_default().into_bytes()) };
    let name = browse_view::escape(&path.to_string_lossy());
    let bytes = read_regular_file(path)
        .map_err(|cause| Error::new(Code::FileError, format!("{name} cannot be read: {cause}; check the path")))?;
    if bytes.len() > limits::MOCK_BYTES {
        let message = format!("{name} is over {} MiB; mock with a smaller file", limits::MOCK_BYTES >> 20);
        return Err(Error::new(Code::LimitExceeded, message));
    }
    Ok(bytes)
}

/// Opening a pipe would wait for its writer.
fn read_regular_file(path: &Path) -> io::Result<Vec<u8>> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(limits::MOCK_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
