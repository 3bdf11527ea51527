// Puts each `test` in the editor's gutter and its Testing view, and runs them with the command.

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { dirname } from "node:path";
import {
  type CancellationToken,
  type Disposable,
  Location,
  Position,
  Range,
  type TestItem,
  TestMessage,
  type TestRun,
  TestRunProfileKind,
  type TestRunRequest,
  tests,
  Uri,
  workspace,
} from "vscode";
import { describe, type Failure, type Results, testsIn } from "./results";

const MOST_OUTPUT_BYTES = 256 << 20;

export function offerTests(command: () => string): Disposable[] {
  const controller = tests.createTestController("temperament", "Temperament");
  const list = (uri: Uri, text: string): void => {
    if (uri.scheme !== "file" || !/\.npc$/i.test(uri.path)) return;
    const items = new Map<string, TestItem>();
    for (const { name, line } of testsIn(text)) {
      const item = controller.createTestItem(name || " ", name, uri);
      item.range = new Range(line, 0, line, 0);
      items.set(name, item);
    }
    const file =
      controller.items.get(uri.toString()) ??
      controller.createTestItem(uri.toString(), workspace.asRelativePath(uri), uri);
    file.children.replace([...items.values()]);
    if (items.size > 0) controller.items.add(file);
    else controller.items.delete(file.id);
  };
  const read = (uri: Uri): Thenable<void> =>
    workspace.fs.readFile(uri).then(
      (bytes) => list(uri, Buffer.from(bytes).toString()),
      () => controller.items.delete(uri.toString()),
    );
  controller.resolveHandler = async () => {
    await Promise.all((await workspace.findFiles("**/*.npc")).map(read));
  };

  const run = async (request: TestRunRequest, token: CancellationToken): Promise<void> => {
    await workspace.saveAll(false);
    const wanted = (request.include ?? [...controller.items].map(([, file]) => file))
      .flatMap((item) => (item.parent ? [item] : [...item.children].map(([, test]) => test)))
      .filter((item) => !request.exclude?.some((it) => it === item || it === item.parent));
    const results = controller.createTestRun(request);
    for (const folder of new Set(wanted.map(folderOf))) {
      await play(
        command(),
        folder,
        wanted.filter((it) => folderOf(it) === folder),
        results,
        token,
      );
    }
    results.end();
  };
  controller.createRunProfile("Run", TestRunProfileKind.Run, run, true);

  const watcher = workspace.createFileSystemWatcher("**/*.npc");
  for (const document of workspace.textDocuments) list(document.uri, document.getText());
  return [
    controller,
    watcher,
    watcher.onDidCreate(read),
    watcher.onDidChange(read),
    watcher.onDidDelete(read),
    workspace.onDidOpenTextDocument((document) => list(document.uri, document.getText())),
    workspace.onDidChangeTextDocument(({ document }) => list(document.uri, document.getText())),
  ];
}

/** A file may be one part of a program, so the command is given all that is around it. */
function folderOf({ uri = Uri.file(homedir()) }: TestItem): string {
  return workspace.getWorkspaceFolder(uri)?.uri.fsPath ?? dirname(uri.fsPath);
}

async function play(
  command: string,
  folder: string,
  items: TestItem[],
  run: TestRun,
  token: CancellationToken,
): Promise<void> {
  for (const item of items) run.started(item);
  const filter = items.length === 1 ? [`--filter=${items[0]?.label}`] : [];
  const results = await new Promise<Results | string>((done) => {
    const options = { cwd: homedir(), maxBuffer: MOST_OUTPUT_BYTES };
    const child = execFile(
      command,
      ["test", folder, "--format", "json", ...filter],
      options,
      (error, output, errors) => {
        try {
          done(JSON.parse(output) as Results);
        } catch {
          done(errors || String(error));
        }
      },
    );
    token.onCancellationRequested(() => child.kill());
  });
  for (const item of items) {
    if (token.isCancellationRequested) {
      run.skipped(item);
    } else if (typeof results === "string") {
      run.errored(item, new TestMessage(results));
    } else {
      const own = results.tests.filter(
        (it) => it.name === item.label && Uri.file(it.file).fsPath === item.uri?.fsPath,
      );
      if (own.length === 0 && results.diagnostics.length === 0) run.skipped(item);
      else if (own.length === 0) run.errored(item, results.diagnostics.map(message));
      else if (own.every((it) => it.passed)) run.passed(item);
      else run.failed(item, own.flatMap((it) => it.failures).map(message));
    }
  }
}

function message(failure: Failure): TestMessage {
  const shown = new TestMessage(describe(failure));
  shown.location = new Location(
    Uri.file(failure.file),
    new Position(failure.line - 1, failure.column - 1),
  );
  return shown;
}
