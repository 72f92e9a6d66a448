//! Routes a request: the daemon answers its own commands, and passes the rest to their session.

use browse_protocol::policy::{self, Restrictions};
use browse_protocol::{Code, Command, DaemonOutcome, Error, Request, Response, TokenStats};
use browse_store::Store;

use super::status::status;
use crate::sessions::{Client, Registry};

pub async fn dispatch(registry: &Registry, request: &Request, client: &Client) -> Result<Response, Error> {
    let outcome = match &request.command {
        Command::Status => {
            authorize(registry, request)?;
            DaemonOutcome::Status(status(registry))
        }
        Command::Stats => {
            authorize(registry, request)?;
            DaemonOutcome::Stats(on_store(registry, token_stats).await?)
        }
        Command::Close { all } => {
            authorize(registry, request)?;
            DaemonOutcome::Closed(registry.close(request, *all).await)
        }
        Command::Diff { from: Some(from), to: Some(to), .. } => {
            authorize(registry, request)?;
            let (from, to, request) = (from.clone(), to.clone(), request.clone());
            let diff = move |store: &Store| browse_session::diff_stored(store, &from, &to, &request);
            return on_store(registry, diff).await.map(Response::Reply);
        }
        // Checked against the policy once the session is connected and its options are known.
        _ => return registry.run_command(request, client).await,
    };
    Ok(Response::Daemon(outcome))
}

/// The policy check for commands that reach no session. They are held to the saved restrictions of the session that
/// they name, and to their own.
fn authorize(registry: &Registry, request: &Request) -> Result<(), Error> {
    let asked = Restrictions::from(&request.options);
    let restrictions = match registry.saved.record(&request.session) {
        Some(record) => Restrictions {
            read_only: record.options.read_only || asked.read_only,
            allowed_hosts: record.options.allowed_hosts.or(asked.allowed_hosts),
            isolated: record.options.isolated,
            server: None,
        },
        None => asked,
    };
    policy::check(&request.command.traits(), &restrictions).map_err(|refusal| refusal.into_error(browse_view::escape))
}

async fn on_store<T: Send + 'static>(
    registry: &Registry,
    work: impl FnOnce(&Store) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let store = registry.store.clone();
    tokio::task::spawn_blocking(move || work(&store))
        .await
        .unwrap_or_else(|_| Err(Error::new(Code::StoreFailed, "reading the store failed; run `browse store verify`")))
}

fn token_stats(store: &Store) -> Result<TokenStats, Error> {
    let stats = store.stats(&|tree| browse_view::count_tokens(&String::from_utf8_lossy(tree)))?;
    Ok(TokenStats {
        views: stats.views,
        captures: stats.captures,
        tokens_raw: stats.tokens_raw,
        tokens_shown: stats.tokens_shown,
    })
}
