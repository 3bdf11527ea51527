//! `temperament lsp`: the compiler's editor queries, over the Language Server Protocol.

mod actions;
mod diagnostics;
mod places;
mod project;
mod queries;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as notified, Notification as _};
use lsp_types::request::{self as asked, Request as _};
use lsp_types::{InitializeParams, ServerCapabilities};
use serde_json::{Value as Json, json};

use crate::{Done, Error, Status};
use project::Project;

/// How long typing must pause before the files are checked again.
const PAUSE: Duration = Duration::from_millis(60);

#[derive(clap::Args)]
pub struct Args {
    /// Talk over standard input and output, which is the only way; some editors pass this
    #[arg(long)]
    stdio: bool,
}

/// A request's result, or the reason for refusing it.
type Answer<T> = Result<T, String>;

struct Server<'c> {
    connection: &'c Connection,
    project: Project,
    published: diagnostics::Published,
    /// Whether anything has changed since diagnostics were last sent.
    owes_diagnostics: bool,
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

    let project = Project::new(&params);
    let server =
        Server { connection, project, published: Default::default(), owes_diagnostics: true };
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
        loop {
            let receiver = &self.connection.receiver;
            let message = match self.owes_diagnostics && !is_shut_down {
                true => receiver.recv_timeout(PAUSE).map_err(|cause| cause.is_timeout()),
                false => receiver.recv().map_err(|_| false),
            };
            match message {
                Err(true) => self.publish(),
                Err(false) => break,
                Ok(Message::Notification(it)) if it.method == notified::Exit::METHOD => break,
                Ok(Message::Notification(it)) => self.owes_diagnostics |= self.notice(it).is_some(),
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

    /// `None` if nothing has changed.
    fn notice(&mut self, Notification { method, params }: Notification) -> Option<()> {
        fn read<N: notified::Notification>(params: Json) -> Option<N::Params> {
            serde_json::from_value(params).ok()
        }
        match method.as_str() {
            notified::DidOpenTextDocument::METHOD => {
                let document = read::<notified::DidOpenTextDocument>(params)?.text_document;
                self.project.edit(document.uri, document.version, document.text);
            }
            notified::DidChangeTextDocument::METHOD => {
                let mut params = read::<notified::DidChangeTextDocument>(params)?;
                let document = params.text_document;
                let change = params.content_changes.pop()?;
                self.project.edit(document.uri, document.version, change.text);
            }
            notified::DidCloseTextDocument::METHOD => {
                self.project
                    .close(&read::<notified::DidCloseTextDocument>(params)?.text_document.uri);
            }
            notified::DidChangeWorkspaceFolders::METHOD => {
                self.project
                    .change_folders(&read::<notified::DidChangeWorkspaceFolders>(params)?.event);
            }
            notified::DidSaveTextDocument::METHOD | notified::DidChangeWatchedFiles::METHOD => {
                self.project.forget_disk()
            }
            _ => return None,
        }
        Some(())
    }

    fn reply(&mut self, request: Request) {
        let id = request.id.clone();
        // A bug in one query shouldn't cost the designer all the others.
        let answered = catch_unwind(AssertUnwindSafe(|| answer(&mut self.project, request)));
        let crashed =
            |_| Err((ErrorCode::InternalError, "this request crashed, which is a bug".into()));
        self.send(match answered.unwrap_or_else(crashed) {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        });
    }

    fn publish(&mut self) {
        self.owes_diagnostics = false;
        let changes =
            catch_unwind(AssertUnwindSafe(|| self.published.update(&self.project.view())));
        for params in changes.unwrap_or_default() {
            self.send(Notification::new(notified::PublishDiagnostics::METHOD.into(), params));
        }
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
    project: &mut Project,
    Request { method, params, .. }: Request,
) -> Result<Json, (ErrorCode, String)> {
    fn with<R: asked::Request>(
        project: &mut Project,
        params: Json,
        query: fn(&project::View, R::Params) -> Answer<R::Result>,
    ) -> Result<Json, (ErrorCode, String)> {
        let params = serde_json::from_value(params)
            .map_err(|cause| (ErrorCode::InvalidParams, cause.to_string()))?;
        let result =
            query(&project.view(), params).map_err(|reason| (ErrorCode::RequestFailed, reason))?;
        Ok(json!(result))
    }
    use asked::*;
    match method.as_str() {
        Shutdown::METHOD => Ok(Json::Null),
        Completion::METHOD => {
            with::<Completion>(project, params, |view, it| Ok(queries::completion(view, &it)))
        }
        HoverRequest::METHOD => {
            with::<HoverRequest>(project, params, |view, it| Ok(queries::hover(view, &it)))
        }
        GotoDefinition::METHOD => {
            with::<GotoDefinition>(project, params, |view, it| Ok(queries::definition(view, &it)))
        }
        References::METHOD => {
            with::<References>(project, params, |view, it| Ok(queries::references(view, &it)))
        }
        DocumentHighlightRequest::METHOD => {
            with::<DocumentHighlightRequest>(project, params, |view, it| {
                Ok(queries::highlights(view, &it))
            })
        }
        DocumentSymbolRequest::METHOD => {
            with::<DocumentSymbolRequest>(project, params, |view, it| {
                Ok(queries::symbols(view, &it))
            })
        }
        CodeActionRequest::METHOD => with::<CodeActionRequest>(project, params, |view, it| {
            Ok(actions::quick_fixes(view, &it))
        }),
        Formatting::METHOD => {
            with::<Formatting>(project, params, |view, it| Ok(actions::formatting(view, &it)))
        }
        PrepareRenameRequest::METHOD => {
            with::<PrepareRenameRequest>(project, params, actions::prepare_rename)
        }
        Rename::METHOD => with::<Rename>(project, params, actions::rename),
        _ => Err((ErrorCode::MethodNotFound, format!("`{method}` is not supported"))),
    }
}
