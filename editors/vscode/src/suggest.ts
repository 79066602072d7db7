/**
 * Shows a plan's keys and values as they are typed.
 *
 * VS Code has this off for Markdown, and the setting covers a whole language. So the server is
 * asked at the start of each word, and the list opens only if it has something to offer there.
 */
import { setImmediate } from "node:timers/promises";
import * as vscode from "vscode";
import { CompletionRequest, CompletionTriggerKind, type LanguageClient, type Middleware } from "vscode-languageclient/node";
import { DOCUMENTS, NAME } from "./client";

const WORD_START = /(?<![\w./-])\w$/;

/** Whether the list is being opened by us, which VS Code reports as if the user had asked. */
let isOpening = false;

/** Over a slow link, typing may have moved on by the time that the list opens. */
export const WHILE_OPENING: Middleware = {
  async provideCompletionItem(document, position, context, token, next) {
    if (!isOpening) {
      return next(document, position, context, token);
    }
    const typed = { ...context, triggerKind: vscode.CompletionTriggerKind.TriggerCharacter };
    // With no item, VS Code would offer the document's words, and Enter would accept one.
    const unmatchable = new vscode.CompletionItem("\0");
    unmatchable.range = new vscode.Range(position.with({ character: 0 }), position);
    return (await next(document, position, typed, token)) ?? [unmatchable];
  },
};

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
    isOpening = true;
    try {
      await vscode.commands.executeCommand("editor.action.triggerSuggest", { auto: true });
    } finally {
      isOpening = false;
    }
  } else {
    // Typing has gone on, and may have finished the word.
    await suggest(client, editor, cursor);
  }
}
