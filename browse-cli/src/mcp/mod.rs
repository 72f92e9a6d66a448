//! `mcp`: a stdio MCP server over the same daemon. Every model turn pays for the catalog, so its schemas are written by
//! hand in `catalog.json` rather than derived.

mod line_limit;
mod tools;

use browse_protocol::{Code, Error, limits};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use crate::settings::Settings;

struct Server {
    settings: Settings,
    catalog: Vec<Tool>,
}

/// Returns when the client closes stdin. The session stays, as after any other command.
pub fn serve(settings: Settings) -> Result<(), Error> {
    let catalog = serde_json::from_str(include_str!("catalog.json")).map_err(failed)?;
    let server = Server { settings: Settings { json: false, ..settings }, catalog };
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
        let settings = self.settings.clone();
        let call =
            move || tools::call(&tool, request.arguments.unwrap_or_default(), &settings, &|| context.ct.is_cancelled());
        let answer = tokio::task::spawn_blocking(call)
            .await
            .map_err(|cause| ErrorData::internal_error(cause.to_string(), None))?;
        let content = answer.texts.into_iter().map(ContentBlock::text).collect();
        Ok(if answer.failed { CallToolResult::error(content) } else { CallToolResult::success(content) }.into())
    }
}
