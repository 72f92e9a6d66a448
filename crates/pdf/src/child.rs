//! Reads a PDF in a child process, which prints a line with the summary and then the tree.

use std::io;
use std::process::ExitCode;
use std::time::Duration;

use browse_child::Child;
use browse_protocol::limits;

use crate::{PdfText, Problem};

/// The program that calls [`read_in_child`] must call [`serve`] when this is its only argument.
pub const CHILD_FLAG: &str = "--pdf-text";
/// The child stops by itself between two pages. It is killed if one page takes this much longer.
const GRACE: Duration = Duration::from_secs(5);
const CHILD: Child = Child {
    flag: CHILD_FLAG,
    input_bytes: limits::PDF_BYTES,
    memory_bytes: limits::PDF_MEMORY_BYTES,
    time: limits::PDF_TIME.saturating_add(GRACE),
};

/// Dropping the future kills the child. The error is for a child that could not be started.
pub async fn read_in_child(bytes: &[u8]) -> io::Result<PdfText> {
    let Some(mut output) = CHILD.ask(bytes).await? else { return Ok(Problem::TooSlow.into()) };
    let mut parse = || {
        let tree = output.split_off(output.iter().position(|byte| *byte == b'\n')? + 1);
        // The child may have died half way through.
        serde_json::from_slice::<serde::de::IgnoredAny>(&tree).ok()?;
        Some(PdfText { summary: serde_json::from_slice(&output).ok()?, tree })
    };
    Ok(parse().unwrap_or_else(|| Problem::Damaged.into()))
}

pub fn serve() -> ExitCode {
    CHILD.serve(|bytes, output| {
        let PdfText { summary, tree } = crate::read(bytes);
        writeln!(output, "{}", serde_json::to_string(&summary)?)?;
        output.write_all(&tree)
    })
}
