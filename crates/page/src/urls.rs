//! URLs made safe to print or store.

use browse_view::clip;

pub fn without_credentials(address: &str) -> String {
    match url::Url::parse(address) {
        Ok(mut url) if !url.username().is_empty() || url.password().is_some() => {
            let _ = (url.set_username(""), url.set_password(None));
            url.into()
        }
        _ => address.to_owned(),
    }
}

/// A URL without credentials, shortened and escaped for one line of a report.
pub fn short_url(address: &str) -> String {
    let most = if address.starts_with("data:") { 40 } else { 200 };
    browse_view::escape(&clip(&without_credentials(address), most))
}
