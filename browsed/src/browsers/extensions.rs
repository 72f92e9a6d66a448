//! Loads unpacked extensions into a browser that has just started. They last until it exits.

use std::path::PathBuf;
use std::time::Duration;

use browse_cdp::{CdpError, Connection};
use browse_protocol::{Code, Error};
use browse_view::escape;
use serde_json::json;
use tokio::time::timeout;

pub async fn load(connection: &Connection, folders: &[PathBuf], time_limit: Duration) -> Result<(), Error> {
    for folder in folders {
        // An isolated session is incognito to Chrome.
        let params = json!({ "path": folder.to_string_lossy(), "enableInIncognito": true });
        let cause = match timeout(time_limit, connection.root().call("Extensions.loadUnpacked", params)).await {
            Ok(Ok(_)) => continue,
            Ok(Err(CdpError::Remote { message, .. })) => message,
            Ok(Err(cause)) => cause.to_string(),
            Err(_) => "the browser did not answer".to_owned(),
        };
        let (folder, cause) = (escape(&folder.to_string_lossy()), escape(cause.trim_end_matches('.')));
        let message =
            format!("the extension in {folder} was not loaded ({cause}); give the folder of its manifest.json");
        return Err(Error::new(Code::FileError, message));
    }
    Ok(())
}
