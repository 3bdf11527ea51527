// Starts `temperament lsp` for .npc files. Everything that the editor knows comes from there.

import { homedir } from "node:os";
import { commands, type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { resolveCommand } from "./command";
import { offerTests } from "./testing";

let client: LanguageClient | undefined;
// Restarts take turns, so that two quick ones can't leave a server behind.
let restarting: Promise<void> = Promise.resolve();

export async function activate(context: ExtensionContext): Promise<void> {
  const output = window.createOutputChannel("Temperament");

  const start = async (): Promise<void> => {
    const command = configuredCommand();
    client = new LanguageClient(
      "temperament",
      "Temperament",
      // Windows looks for a command in the working folder first, so that isn't the workspace.
      { command, args: ["lsp"], options: { cwd: homedir() } },
      {
        documentSelector: [
          { scheme: "file", language: "temperament" },
          // A rename edits sheets too, so the server must see their unsaved text.
          { scheme: "file", pattern: "**/*.{csv,tsv}" },
        ],
        outputChannel: output,
      },
    );
    await client.start().catch(() => offerSettings(command));
  };
  const restart = (): Promise<void> => {
    restarting = restarting.then(stop).then(start);
    return restarting;
  };

  context.subscriptions.push(
    output,
    ...offerTests(configuredCommand),
    commands.registerCommand("temperament.restart", restart),
    workspace.onDidGrantWorkspaceTrust(restart),
    workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("temperament.path")) void restart();
    }),
  );
  await restart();
}

export function deactivate(): Promise<void> {
  return restarting.then(stop);
}

function configuredCommand(): string {
  const setting = workspace.getConfiguration("temperament").get("path", "");
  const folder = workspace.isTrusted ? workspace.workspaceFolders?.[0]?.uri.fsPath : undefined;
  return resolveCommand(setting, folder, homedir());
}

async function stop(): Promise<void> {
  const running = client?.isRunning() ? client : undefined;
  client = undefined;
  // A server that doesn't answer is killed by the client, which is all that is wanted here.
  await running?.stop().catch(() => {});
}

function offerSettings(command: string): void {
  const message = `Could not run \`${command} lsp\`. Install Temperament, or set its path.`;
  void window.showErrorMessage(message, "Open Settings").then((choice) => {
    if (choice) void commands.executeCommand("workbench.action.openSettings", "temperament.path");
  });
}
