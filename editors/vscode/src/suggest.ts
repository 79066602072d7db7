/**
 * Shows a plan's keys and values as they are typed.
 *
 * VS Code has this off for Markdown, and the setting covers a whole language. So the server is
 * asked at the start of each word, and the list opens only if it has something to offer there.
 */
import { setImmediate } from "node:timers/promises";
import * as vscode from "vscode";
import { CompletionRequest, CompletionTriggerKind, type LanguageClient } from "vscode-languageclient/node";
import { DOCUMENTS, NAME } from "./client";

const WORD_START = /(?<![\w./-])\w$/;

export function startsAWord({ document, contentChanges, reason }: vscode.TextDocumentChangeEvent): boolean {
  const [change] = contentChanges;
  if (change?.text.length !== 1 || reason !== undefined || document !== vscode.window.activeTextEditor?.document) {
    return false;
  }
  const { line, character } = change.range.start;
  return (
    vscode.languages.match(DOCUMENTS, document) > 0 &&
    WORD_START.test(document.lineAt(line).text.slice(0, character + 1)) &&
    vscode.workspace.getConfiguration(NAME).get("suggestWhileTyping") === true
  );
}

/** Opens the list of choices, if there are some for the word that ends at `position`. */
export async function suggest(
  client: LanguageClient,
  editor: vscode.TextEditor,
  position: vscode.Position,
): Promise<void> {
  const { document } = editor;
  // The client hears of the edit after us, and must send it first.
  await setImmediate();
  const { version } = document;
  const choices = await client.sendRequest(CompletionRequest.type, {
    ...client.code2ProtocolConverter.asTextDocumentPositionParams(document, position),
    context: { triggerKind: CompletionTriggerKind.TriggerCharacter },
  });
  const cursor = editor.selection.active;
  const isInWord = /^[\w./-]*$/.test(document.getText(new vscode.Range(position, cursor)));
  if (choices === null || !isInWord || editor !== vscode.window.activeTextEditor) {
    return;
  }
  if (version === document.version) {
    await vscode.commands.executeCommand("editor.action.triggerSuggest", { auto: true });
  } else {
    // Typing has gone on, and may have finished the word.
    await suggest(client, editor, cursor);
  }
}
