//! `temperament lsp`: the compiler's editor queries, over the Language Server Protocol.

mod actions;
mod diagnostics;
mod places;
mod queries;
mod renames;
mod session;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as notified, Notification as _};
use lsp_types::request::{self as asked, Request as _};
use lsp_types::{InitializeParams, ServerCapabilities, TextDocumentPositionParams, Url};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value as Json, json};
use temperament_compiler::editor::{Analysis, Project};

use crate::{Done, Error, Status};
use places::Places;
use session::Session;

/// Files are opened, saved and checked out in bursts, which end in a pause this long.
const PAUSE: Duration = Duration::from_millis(60);
/// How often an idle server looks at the disk.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// In a huge folder, it rests this many times as long as it looked.
const IDLE_RATIO: u32 = 50;

#[derive(clap::Args)]
pub struct Args {
    /// Talk over standard input and output, which is the only way; some editors pass this
    #[arg(long)]
    stdio: bool,
}

/// A request's result, if it has one, or the reason for refusing it.
type Answer<T> = Result<Option<T>, String>;

/// The file that a request is about.
struct File<'s> {
    analysis: Analysis<'s>,
    places: Places<'s>,
    renames: &'s renames::Renames,
}

struct Server<'c> {
    connection: &'c Connection,
    session: Session,
    published: diagnostics::Published,
    /// Whether every program has been checked since the last change.
    is_idle: bool,
}

pub fn run(_: &Args) -> Done {
    let (connection, threads) = Connection::stdio();
    let status = serve(&connection);
    drop(connection);
    // After a failed start, the reader may be waiting for input that will never come.
    if status.is_ok() {
        threads.join().map_err(|cause| Error::new(format!("can't talk to the editor: {cause}")))?;
    }
    status
}

fn serve(connection: &Connection) -> Done {
    let failed = |cause: &dyn std::fmt::Display| {
        Error::new(format!("the editor didn't start a session: {cause}"))
    };
    let (id, params) = connection.initialize_start().map_err(|cause| failed(&cause))?;
    let params: InitializeParams =
        serde_json::from_value(params).map_err(|cause| failed(&cause))?;
    let server_info = json!({ "name": "temperament", "version": env!("CARGO_PKG_VERSION") });
    let result = json!({ "capabilities": capabilities(), "serverInfo": server_info });
    connection.initialize_finish(id, result).map_err(|cause| failed(&cause))?;

    let session = Session::new(&params);
    let server = Server { connection, session, published: Default::default(), is_idle: false };
    let watching = params.capabilities.workspace.and_then(|it| it.did_change_watched_files);
    if watching.is_some_and(|it| it.dynamic_registration == Some(true)) {
        server.ask_to_watch();
    }
    Ok(server.listen())
}

fn capabilities() -> ServerCapabilities {
    use lsp_types::*;
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(TextDocumentSyncSaveOptions::Supported(true)),
        ..Default::default()
    };
    let folders = WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    };
    let code_action_kinds = Some(vec![CodeActionKind::QUICKFIX]);
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(vec![".".into()]),
            ..Default::default()
        }),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        document_formatting_provider: Some(OneOf::Left(true)),
        code_action_provider: Some(
            CodeActionOptions { code_action_kinds, ..Default::default() }.into(),
        ),
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(folders),
            file_operations: None,
        }),
        ..Default::default()
    }
}

impl Server<'_> {
    /// The protocol asks for status 1 from a server that is told to exit without a shutdown.
    fn listen(mut self) -> Status {
        let mut is_shut_down = false;
        let mut wait = PAUSE;
        loop {
            match self.connection.receiver.recv_timeout(wait) {
                Err(cause) if cause.is_disconnected() => break,
                Err(_) if is_shut_down => wait = Duration::MAX,
                // After a crash, the same files would only crash again.
                Err(_) => wait = self.guarded(Server::work).unwrap_or(Duration::MAX),
                Ok(Message::Notification(it)) if it.method == notified::Exit::METHOD => break,
                Ok(Message::Notification(it)) => {
                    let pause = self.notice(it);
                    self.is_idle &= pause.is_none();
                    wait = pause.unwrap_or(wait);
                }
                Ok(Message::Request(it)) if is_shut_down => {
                    let code = ErrorCode::InvalidRequest as i32;
                    self.send(Response::new_err(it.id, code, "the server has shut down".into()));
                }
                Ok(Message::Request(it)) => {
                    is_shut_down = it.method == asked::Shutdown::METHOD;
                    self.reply(it);
                }
                Ok(Message::Response(_)) => {}
            }
        }
        Status::faulty_if(!is_shut_down)
    }

    /// How long to wait before checking, or `None` if nothing has changed.
    fn notice(&mut self, Notification { method, params }: Notification) -> Option<Duration> {
        fn read<N: notified::Notification>(params: Json) -> Option<N::Params> {
            serde_json::from_value(params).ok()
        }
        match method.as_str() {
            notified::DidOpenTextDocument::METHOD => {
                let document = read::<notified::DidOpenTextDocument>(params)?.text_document;
                self.session.edit(document.uri, document.version, document.text);
            }
            notified::DidChangeTextDocument::METHOD => {
                let mut params = read::<notified::DidChangeTextDocument>(params)?;
                let text = params.content_changes.pop()?.text;
                self.session.edit(params.text_document.uri, params.text_document.version, text);
                return Some(Duration::ZERO);
            }
            notified::DidCloseTextDocument::METHOD => {
                self.session
                    .close(&read::<notified::DidCloseTextDocument>(params)?.text_document.uri);
            }
            notified::DidChangeWorkspaceFolders::METHOD => {
                self.session
                    .change_folders(&read::<notified::DidChangeWorkspaceFolders>(params)?.event);
            }
            notified::DidSaveTextDocument::METHOD | notified::DidChangeWatchedFiles::METHOD => {
                self.session.forget_disk()
            }
            _ => return None,
        }
        Some(PAUSE)
    }

    fn reply(&mut self, request: Request) {
        let id = request.id.clone();
        let answered = self.guarded(|server| answer(&mut server.session, request));
        let crashed =
            Err((ErrorCode::InternalError, "this request crashed, which is a bug".into()));
        self.send(match answered.unwrap_or(crashed) {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        });
        if let Some(message) = self.session.renames.take_notice() {
            let params =
                lsp_types::ShowMessageParams { typ: lsp_types::MessageType::INFO, message };
            self.send(Notification::new(notified::ShowMessage::METHOD.into(), params));
        }
    }

    /// Checks one program, so that no message waits for more. Says how long to wait afterwards.
    fn work(&mut self) -> Duration {
        let Server { session, published, is_idle, .. } = self;
        let started = Instant::now();
        if *is_idle {
            session.look_at_disk();
        }
        let looked = started.elapsed();
        session.update();
        *is_idle = !session.project.check_next(&session.files);
        let mut changes = if *is_idle { published.prune(session) } else { Vec::new() };
        changes.extend(published.update(session));
        for params in changes {
            self.send(Notification::new(notified::PublishDiagnostics::METHOD.into(), params));
        }
        if self.is_idle { HEARTBEAT.max(looked * IDLE_RATIO) } else { Duration::ZERO }
    }

    /// A bug in one query shouldn't cost the designer all the others.
    fn guarded<T>(&mut self, job: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let done = catch_unwind(AssertUnwindSafe(|| job(self))).ok();
        if done.is_none() {
            self.session.project = Project::default();
            self.session.forget_disk();
        }
        done
    }

    fn ask_to_watch(&self) {
        let registration = json!({
            "id": "files",
            "method": notified::DidChangeWatchedFiles::METHOD,
            "registerOptions": { "watchers": [{ "globPattern": "**/*.{npc,csv,tsv}" }] },
        });
        let method = asked::RegisterCapability::METHOD.into();
        self.send(Request::new(0.into(), method, json!({ "registrations": [registration] })));
    }

    fn send(&self, message: impl Into<Message>) {
        // If the editor has gone, so has its input, which ends the loop.
        let _ = self.connection.sender.send(message.into());
    }
}

fn answer(
    session: &mut Session,
    Request { method, params, .. }: Request,
) -> Result<Json, (ErrorCode, String)> {
    /// Every request is about one file, and one that no program reads gets no answer.
    fn with<P: DeserializeOwned, T: Serialize>(
        session: &mut Session,
        params: Json,
        query: fn(&File, P) -> Answer<T>,
    ) -> Result<Json, (ErrorCode, String)> {
        let invalid = |cause: serde_json::Error| (ErrorCode::InvalidParams, cause.to_string());
        let uri = Url::deserialize(&params["textDocument"]["uri"]).map_err(invalid)?;
        let params = serde_json::from_value(params).map_err(invalid)?;
        session.update();
        let Session { project, files, renames, .. } = session;
        let Some(analysis) = project.analysis(files, &places::path(&uri)) else {
            return Ok(Json::Null);
        };
        let places = Places { sources: analysis.project.sources(), files };
        let result = query(&File { analysis, places, renames }, params);
        Ok(json!(result.map_err(|reason| (ErrorCode::RequestFailed, reason))?))
    }
    use asked::*;
    match method.as_str() {
        Shutdown::METHOD => Ok(Json::Null),
        Completion::METHOD => with(session, params, queries::completion),
        HoverRequest::METHOD => with(session, params, queries::hover),
        GotoDefinition::METHOD => with(session, params, queries::definition),
        References::METHOD => with(session, params, queries::references),
        DocumentHighlightRequest::METHOD => with(session, params, queries::highlights),
        DocumentSymbolRequest::METHOD => with(session, params, queries::symbols),
        CodeActionRequest::METHOD => with(session, params, actions::quick_fixes),
        Formatting::METHOD => with(session, params, actions::formatting),
        PrepareRenameRequest::METHOD => with(session, params, actions::prepare_rename),
        Rename::METHOD => {
            // It edits files that aren't open, so they must be read as they are now.
            session.forget_disk();
            with(session, params, actions::rename)
        }
        _ => Err((ErrorCode::MethodNotFound, format!("`{method}` is not supported"))),
    }
}

impl File<'_> {
    fn offset(&self, params: &TextDocumentPositionParams) -> u32 {
        places::offset(self.analysis.source, params.position)
    }
}
