//! The CDP events that we listen to.
//!
//! Each struct declares only the fields that we read. Unknown fields are ignored, missing ones get their default, and
//! an unknown value of an enum becomes `Other`, so that a newer or an older Chrome still works.

mod network;
mod page;
mod webmcp;

pub use self::network::*;
pub use self::page::*;
pub use self::webmcp::*;
use crate::Raw;

/// An event as it arrived. Listeners decode it only if they need it.
#[derive(Debug, Clone)]
pub struct Event {
    pub method: String,
    pub params: Raw,
}

/// Declares [`EventKind`] and its decoder from one table of `"method" => Variant(Params)`.
macro_rules! events {
    ($($method:literal => $variant:ident $(($params:ty))?,)*) => {
        #[derive(Debug, Clone)]
        pub enum EventKind {
            $(#[doc = $method] $variant $(($params))?,)*
            /// Any other event of the Network domain, such as a websocket frame.
            OtherNetwork,
            /// An event that is very frequent and tells us nothing.
            Ignored,
            /// An event that we do not know, or could not decode.
            Other,
        }

        impl Event {
            fn try_decode(&self) -> Option<EventKind> {
                Some(match self.method.as_str() {
                    $($method => EventKind::$variant $((self.params.parse::<$params>().ok()?))?,)*
                    "Network.dataReceived" => EventKind::Ignored,
                    method if method.starts_with("Network.") => EventKind::OtherNetwork,
                    _ => EventKind::Other,
                })
            }
        }
    };
}

events! {
    "Browser.downloadWillBegin" => DownloadWillBegin(DownloadWillBegin),
    "Browser.downloadProgress" => DownloadProgress(DownloadProgress),
    "Fetch.authRequired" => AuthRequired(AuthRequired),
    "Fetch.requestPaused" => RequestPaused(RequestPaused),
    "Input.dragIntercepted" => DragIntercepted(DragIntercepted),
    "Inspector.targetCrashed" => TargetCrashed,
    "Inspector.targetReloadedAfterCrash" => TargetReloadedAfterCrash,
    "Log.entryAdded" => LogEntryAdded(LogEntryAdded),
    "Network.loadingFailed" => LoadingFailed(LoadingFailed),
    "Network.loadingFinished" => LoadingFinished(LoadingFinished),
    "Network.requestWillBeSent" => RequestWillBeSent(Box<RequestWillBeSent>),
    "Network.requestWillBeSentExtraInfo" => RequestExtraInfo(ExtraInfo),
    "Network.responseReceived" => ResponseReceived(ResponseReceived),
    "Network.responseReceivedExtraInfo" => ResponseExtraInfo(ExtraInfo),
    "Page.downloadProgress" => PageDownloadProgress(DownloadProgress),
    "Page.downloadWillBegin" => PageDownloadWillBegin(DownloadWillBegin),
    "Page.fileChooserOpened" => FileChooserOpened(FileChooserOpened),
    "Page.frameAttached" => FrameAttached(FrameAttached),
    "Page.frameDetached" => FrameDetached(FrameDetached),
    "Page.frameNavigated" => FrameNavigated(FrameNavigated),
    "Page.frameRequestedNavigation" => NavigationRequested(NavigationRequested),
    "Page.frameScheduledNavigation" => NavigationScheduled(NavigationScheduled),
    "Page.frameStartedLoading" => FrameStartedLoading(FrameRef),
    "Page.frameStartedNavigating" => NavigationStarted(NavigationStarted),
    "Page.frameStoppedLoading" => FrameStoppedLoading(FrameRef),
    "Page.javascriptDialogClosed" => DialogClosed(DialogClosed),
    "Page.javascriptDialogOpening" => DialogOpening(DialogOpening),
    "Page.navigatedWithinDocument" => NavigatedWithinDocument(NavigatedWithinDocument),
    "Page.screencastFrame" => ScreencastFrame(ScreencastFrame),
    "Page.windowOpen" => WindowOpen(WindowOpen),
    "Runtime.bindingCalled" => BindingCalled(BindingCalled),
    "Runtime.consoleAPICalled" => ConsoleCalled(ConsoleCalled),
    "Runtime.exceptionThrown" => ExceptionThrown(Box<ExceptionThrown>),
    "Runtime.executionContextCreated" => ContextCreated(ContextCreated),
    "Runtime.executionContextDestroyed" => ContextDestroyed(ContextDestroyed),
    "Runtime.executionContextsCleared" => ContextsCleared,
    "Target.attachedToTarget" => AttachedToTarget(AttachedToTarget),
    "Target.detachedFromTarget" => DetachedFromTarget(DetachedFromTarget),
    "Target.targetCreated" => TargetCreated(TargetCreated),
    "WebMCP.toolResponded" => ToolResponded(Box<ToolResponded>),
    "WebMCP.toolsAdded" => ToolsAdded(Tools),
    "WebMCP.toolsRemoved" => ToolsRemoved(Tools),
}

impl Event {
    pub fn decode(&self) -> EventKind {
        self.try_decode().unwrap_or(EventKind::Other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(method: &str, params: &str) -> EventKind {
        Event { method: method.into(), params: params.as_bytes().to_vec().into() }.decode()
    }

    #[test]
    fn unknown_fields_and_values_do_not_lose_an_event() {
        let detached = decode("Page.frameDetached", r#"{"frameId":"F","reason":"novel","extra":["\ud83d"]}"#);
        let EventKind::FrameDetached(detached) = detached else { panic!("{detached:?}") };
        assert_eq!((detached.frame_id.as_str(), detached.reason), ("F", DetachReason::Other));

        let received = decode("Network.responseReceived", r#"{"requestId":"R","response":{"status":-1}}"#);
        let EventKind::ResponseReceived(received) = received else { panic!("{received:?}") };
        assert_eq!((received.request_id.as_str(), received.response.status), ("R", None));
    }

    #[test]
    fn a_lone_surrogate_is_replaced() {
        let opening = decode("Page.javascriptDialogOpening", r#"{"type":"confirm","message":"a\ud83d"}"#);
        let EventKind::DialogOpening(dialog) = opening else { panic!("{opening:?}") };
        assert_eq!((dialog.message.as_str(), dialog.default_prompt.as_str()), ("a\u{fffd}", ""));
    }

    #[test]
    fn unknown_and_malformed_events_are_other() {
        assert!(matches!(decode("Novel.event", "{}"), EventKind::Other));
        assert!(matches!(decode("Page.windowOpen", r#"{"url":7}"#), EventKind::Other));
        assert!(matches!(decode("Network.webSocketFrameSent", "{}"), EventKind::OtherNetwork));
    }
}
