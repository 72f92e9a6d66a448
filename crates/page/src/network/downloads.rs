//! Downloads. Chrome saves each under a random name, and we move it into the session's folder, so a server's file
//! name never decides where bytes go or what they replace.

use std::fs;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use browse_cdp::Channel;
use browse_cdp::events::{DownloadProgress, DownloadState, DownloadWillBegin};
use browse_protocol::{Code, Error, limits, move_to_new};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::json;

use super::active_downloads::Download;
use crate::calls::send;
use crate::{Deadline, Fault, Notice, SessionState};

/// File systems allow 255 bytes, and a number may have to be added.
const MAX_NAME_BYTES: usize = 200;

/// Uses `root`, because Chrome resets the setting for all sessions when the channel that made it detaches.
pub(crate) async fn enable(
    session: &SessionState,
    root: &Channel,
    context: Option<&str>,
    deadline: Deadline,
) -> Result<(), Fault> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Created {
        browser_context_id: String,
    }
    let staging = session.browser.download_staging.as_ref();
    if staging.is_some() || context.is_some() {
        set_behavior(root, context, staging);
        return Ok(());
    }
    // Events come only with a setting, and that would replace the one of the browser's owner. But a setting holds for
    // one context, while events then come for all, so we set it for a context that is made for nothing else.
    let create = root.call("Target.createBrowserContext", json!({ "disposeOnDetach": true }));
    match session.browser_call(create, deadline).await {
        Ok(reply) => {
            let spare = reply.parse::<Created>()?.browser_context_id;
            set_behavior(root, Some(&spare), None);
            send(root, "Target.disposeBrowserContext", json!({ "browserContextId": spare }));
        }
        Err(Fault::Refused { .. }) => session.downloads.from_pages.store(true, Ordering::Relaxed),
        Err(fault) => return Err(fault),
    }
    Ok(())
}

fn set_behavior(root: &Channel, context: Option<&str>, staging: Option<&PathBuf>) {
    let mut params = json!({ "behavior": "default", "eventsEnabled": true });
    if let Some(staging) = staging {
        // If this fails, so does each download, and that is reported.
        let _ = fs::DirBuilder::new().recursive(true).mode(0o700).create(staging);
        params =
            json!({ "behavior": "allowAndName", "eventsEnabled": true, "downloadPath": staging.to_string_lossy() });
    }
    if let Some(context) = context {
        params["browserContextId"] = json!(context);
    }
    send(root, "Browser.setDownloadBehavior", params);
}

pub(crate) fn on_begin(session: &SessionState, begun: DownloadWillBegin) {
    let download = Download { name: safe_name(&begun.suggested_filename), ..Download::default() };
    session.downloads.active.lock().insert(begun.guid, download);
    session.signal();
}

pub(crate) fn on_progress(session: &Arc<SessionState>, root: &Channel, progress: DownloadProgress) {
    let (session, id) = (session.clone(), progress.guid);
    let mut active = session.downloads.active.lock();
    let Some(download) = active.get_mut(&id) else { return };
    // In the end Chrome reports what it has got as the total, and takes a body that is too short for whole.
    if progress.state != DownloadState::Canceled {
        download.received = progress.received_bytes as u64;
        download.declared = download.declared.max(progress.total_bytes as u64);
    }
    let size = download.received.max(download.declared);
    if !matches!(progress.state, DownloadState::Completed | DownloadState::Canceled) {
        let is_capped = !download.earlier && session.downloads.is_capped.load(Ordering::Relaxed);
        if is_capped && size > limits::DOWNLOAD_BYTES as u64 && download.refusal.replace(too_large(size)).is_none() {
            cancel(&session, root, &id);
        }
        return;
    }
    let is_whole = progress.state == DownloadState::Completed && download.received == size;
    let broken = || Error::new(Code::NavigationFailed, format!("it broke off after {}; try again", download.so_far()));
    let (name, failure) = (download.name.clone(), (!is_whole).then(|| download.refusal.clone().unwrap_or_else(broken)));
    drop(active);
    if progress.state == DownloadState::Canceled {
        // Chrome keeps the start of one that was interrupted, to resume it.
        cancel(&session, root, &id);
    }
    let staged = session.browser.download_staging.as_ref().map(|staging| staging.join(safe_name(&id)));
    tokio::task::spawn_blocking(move || {
        let folder = session.settings().downloads.clone();
        let path = match (failure, staged) {
            (Some(failure), staged) => {
                for file in staged.iter().flat_map(|file| [file.clone(), file.with_extension("crdownload")]) {
                    let _ = fs::remove_file(file);
                }
                Err(failure)
            }
            (None, Some(staged)) => move_to_new(&staged, &folder, &name).map_err(|cause| {
                Error::new(Code::FileError, format!("{} cannot be written: {cause}; free space", folder.display()))
            }),
            (None, None) => Ok(progress.file_path.as_deref().unwrap_or(&name).into()),
        };
        // Held until the notice is there, so that a wait never ends between the two.
        let mut active = session.downloads.active.lock();
        let Some(Download { earlier, .. }) = active.remove(&id) else { return };
        session.notify(match path {
            Ok(path) => Notice::Downloaded { path, bytes: size, earlier },
            Err(error) => Notice::DownloadFailed { name, error, earlier },
        });
    });
}

pub(super) fn cancel(session: &SessionState, root: &Channel, id: &str) {
    let mut params = json!({ "guid": id });
    if let Some(context) = &session.context {
        params["browserContextId"] = json!(context);
    }
    send(root, "Browser.cancelDownload", params);
}

/// The error for a file of at least this many bytes.
pub fn too_large(bytes: u64) -> Error {
    let most = limits::DOWNLOAD_BYTES >> 30;
    let message =
        format!("the file has {bytes} bytes or more, over the limit of {most} GiB; `browse click` has no limit");
    Error::new(Code::LimitExceeded, message)
}

/// One visible path component, with nothing in it that a terminal or a shell would act on.
pub fn safe_name(suggested: &str) -> String {
    let last = suggested.rsplit(['/', '\\']).next().unwrap_or("");
    let tame = |c: char| if c.is_alphanumeric() || " .-_+,=@".contains(c) { c } else { '_' };
    let mut name: String = last.chars().map(tame).collect();
    while name.len() > MAX_NAME_BYTES {
        name.remove(0);
    }
    match name.trim_start_matches(['.', ' ', '-']).trim_end() {
        "" => "download".into(),
        name => name.into(),
    }
}

/// The last part of a web address's path.
pub(crate) fn name_in_address(address: &str) -> Option<String> {
    let url = url::Url::parse(address).ok()?;
    let last = url.path_segments()?.rfind(|segment| !segment.is_empty())?;
    Some(percent_decode_str(last).decode_utf8_lossy().into_owned())
}

/// The file name in a `Content-Disposition` header.
pub(crate) fn name_in_disposition(header: &str) -> Option<String> {
    let parameter = |name: &str| {
        let value = header[header.to_ascii_lowercase().find(name)? + name.len()..].trim_start();
        let value = value.strip_prefix('"').map_or_else(|| value.split(';').next(), |rest| rest.split('"').next());
        value.map(str::trim).filter(|value| !value.is_empty())
    };
    let encoded = parameter("filename*=").and_then(|value| value.splitn(3, '\'').last());
    Some(percent_decode_str(encoded.or_else(|| parameter("filename="))?).decode_utf8_lossy().into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_servers_name_for_a_file_is_read_in_each_spelling() {
        for (header, name) in [
            ("attachment; filename=a.csv; size=3", Some("a.csv")),
            ("inline; FILENAME=\"a; b.csv\"", Some("a; b.csv")),
            ("attachment; filename=\"e.csv\"; filename*=UTF-8''%C3%A9.csv", Some("é.csv")),
            ("attachment", None),
        ] {
            assert_eq!(name_in_disposition(header).as_deref(), name);
        }
    }

    #[test]
    fn a_name_is_one_plain_component() {
        for (suggested, safe) in [
            ("report.csv", "report.csv"),
            ("../../.bashrc", "bashrc"),
            ("..\\..\\a b.txt", "a b.txt"),
            ("..", "download"),
            ("$(id)\n\u{1b}.sh", "__id___.sh"),
            ("-rf", "rf"),
            ("請求書.pdf", "請求書.pdf"),
        ] {
            assert_eq!(safe_name(suggested), safe);
        }
        assert!(safe_name(&format!("{}.pdf", "é".repeat(300))).ends_with("é.pdf"));
    }
}
