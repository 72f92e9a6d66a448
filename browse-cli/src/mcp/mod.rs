//! `mcp`: a stdio MCP server over the same daemon. Every model turn pays for the catalog, so its schemas are written by
//! hand in `catalog.json` rather than derived.

mod buffer;
mod images;
mod line_limit;
mod pages;
mod tools;

use std::sync::Arc;
use std::time::Duration;

use browse_protocol::{Code, Error, limits};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::{Mutex, watch};

use self::pages::LongResults;
use crate::settings::Settings;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(500);

struct Server {
    settings: Settings,
    catalog: Vec<Tool>,
    long_results: Arc<LongResults>,
    /// Held by the running call. The lock is fair, and the one thread of the runtime starts calls as they are read, so
    /// they run in the order in which they came.
    turn: Mutex<()>,
}

/// Returns when the client closes stdin. The session stays, as after any other command.
pub fn serve(settings: Settings, variables: &[String]) -> Result<(), Error> {
    let catalog = catalog(settings.options.read_only).map_err(failed)?;
    let is_confined_server = settings.options.read_only || settings.options.allowed_hosts.is_some();
    let settings = Settings { json: false, is_confined_server, named_variables: Some(variables.to_vec()), ..settings };
    let server = Server { settings, catalog, long_results: Arc::default(), turn: Mutex::default() };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
    let stdin = line_limit::LineLimit::new(tokio::io::stdin(), limits::REQUEST_BYTES);
    let served = runtime.block_on(async {
        match server.serve((stdin, tokio::io::stdout())).await {
            Ok(running) => running.waiting().await.map(drop).map_err(failed),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(_) => Err(failed("the client did not start with a valid handshake")),
        }
    });
    // Do not wait for calls in progress: their client has gone.
    runtime.shutdown_background();
    served
}

/// A tool without annotations may change and destroy things, and reach any site. That is so even of `browser_snapshot`:
/// opening an address throws away what was entered on the page, unless nothing can be entered.
fn catalog(read_only: bool) -> serde_json::Result<Vec<Tool>> {
    let mut tools: Vec<Tool> = serde_json::from_str(include_str!("catalog.json"))?;
    for tool in tools.iter_mut().filter(|tool| read_only && tool.name == "browser_snapshot") {
        tool.annotations = Some(ToolAnnotations::new().read_only(true));
    }
    Ok(tools)
}

/// Reports at a steady pace, since clients take progress as a reason to go on waiting. It never returns.
async fn report_progress<T>(context: &RequestContext<RoleServer>, latest: watch::Receiver<String>) -> T {
    if let Some(token) = context.meta.get_progress_token() {
        for count in 1..u32::MAX {
            tokio::time::sleep(PROGRESS_INTERVAL).await;
            let mut progress = ProgressNotificationParam::new(token.clone(), count.into());
            progress.message = Some(latest.borrow().clone());
            let _ = context.peer.notify_progress(progress).await;
        }
    }
    std::future::pending().await
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::InvalidArguments, format!("MCP could not be served ({cause}); start this from an MCP client"))
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("browse", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.catalog.clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = self.catalog.iter().find(|tool| tool.name == request.name).cloned() else {
            return Err(ErrorData::invalid_params("no such tool; see tools/list", None));
        };
        let (settings, results, cancellation) = (self.settings.clone(), self.long_results.clone(), context.ct.clone());
        let (progress, latest) = watch::channel("waiting for earlier calls".to_owned());
        let call = move || {
            progress.send_replace("running".to_owned());
            let arguments = request.arguments.unwrap_or_default();
            tools::call(&tool, arguments, &settings, &results, &|| cancellation.is_cancelled(), &progress)
        };
        let in_turn = async {
            let turn = context.ct.run_until_cancelled(self.turn.lock()).await;
            let _turn = turn.ok_or_else(|| ErrorData::internal_error("the call was cancelled", None))?;
            tokio::task::spawn_blocking(call).await.map_err(|cause| ErrorData::internal_error(cause.to_string(), None))
        };
        let answer = tokio::select! {
            biased;
            answer = in_turn => answer?,
            never = report_progress(&context, latest) => never,
        };
        let content = answer.texts.into_iter().map(ContentBlock::text).chain(answer.images.into_blocks()).collect();
        Ok(if answer.failed { CallToolResult::error(content) } else { CallToolResult::success(content) }.into())
    }
}
