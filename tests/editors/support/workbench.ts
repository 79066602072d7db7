/** One VS Code window in Chromium, worked with keys and clicks. */
import { execFileSync } from "node:child_process";
import path from "node:path";
import { type Browser, chromium, type FrameLocator, type Locator, type Page } from "playwright-core";

export const PATIENCE_MS = 180_000;
const KEY_INTERVAL_MS = 150;

export function launchBrowser(): Promise<Browser> {
  return chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic"],
    timeout: PATIENCE_MS,
  });
}

export class Workbench {
  readonly page: Page;
  readonly errorMark: Locator;
  readonly suggestions: Locator;
  readonly webview: FrameLocator;

  private constructor(page: Page) {
    this.page = page;
    this.errorMark = page.locator(".squiggly-error").first();
    this.suggestions = page.locator(".suggest-widget.visible");
    this.webview = page.locator("iframe.webview").last().contentFrame().frameLocator("#active-frame");
  }

  static async open(browser: Browser, url: string, folder: string, file: string): Promise<Workbench> {
    const page = await browser.newPage({ viewport: { width: 1320, height: 760 }, deviceScaleFactor: 1.5 });
    page.setDefaultTimeout(PATIENCE_MS);
    const { host, origin } = new URL(url);
    await page.route(
      (request) => request.origin !== origin,
      (route) => route.abort(),
    );
    const payload = JSON.stringify([["openFile", `vscode-remote://${host}${folder}/${file}`]]);
    await page.goto(`${url}?${new URLSearchParams({ folder, payload }).toString()}`);
    return new Workbench(page);
  }

  line(text: string): Locator {
    return this.page.locator(".view-line", { hasText: text });
  }

  /** Key by key, at a person's pace. */
  async type(text: string): Promise<void> {
    await this.page.keyboard.type(text, { delay: KEY_INTERVAL_MS });
  }

  async goToEndOfLine(number: number): Promise<void> {
    await this.page.keyboard.press("Control+g");
    await this.page.locator(".quick-input-box input").fill(`:${String(number)}`);
    await this.page.locator(".quick-input-list").getByText(`Go to line ${String(number)}`).waitFor();
    await this.page.keyboard.press("Enter");
    await this.page.locator(".quick-input-widget").waitFor({ state: "hidden" });
    await this.page.keyboard.press("End");
  }

  /** Selects all but the indentation, so that typing replaces it. */
  async selectLine(number: number): Promise<void> {
    await this.goToEndOfLine(number);
    await this.page.keyboard.press("Shift+Home");
  }

  async openFile(file: string): Promise<void> {
    const entry = this.page.locator(".quick-input-list .label-name", { hasText: path.basename(file) });
    await this.repeatUntil(entry, async () => {
      await this.page.keyboard.press("Control+p");
      await this.page.locator(".quick-input-box input").fill(file);
    });
    await entry.click();
  }

  async runCommand(title: string): Promise<void> {
    const entry = this.page.locator(".quick-input-list").getByText(title, { exact: true }).first();
    await this.repeatUntil(entry, async () => {
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(`>${title}`);
    });
    await entry.click();
  }

  /** Opens the Quick Fix menu at the end of a line, with this fix selected. */
  async showQuickFix(line: string, title: string): Promise<void> {
    await this.repeatUntil(this.page.locator(".action-widget .focused", { hasText: title }), async () => {
      await this.line(line).first().click();
      await this.page.keyboard.press("Control+.");
    });
  }

  async trustWorkspace(): Promise<void> {
    await this.page.locator(".statusbar").getByText("Restricted Mode").click();
    await this.page
      .getByRole("button", { name: /^Trust( |$)/ })
      .first()
      .click();
    await this.page.getByText("You trust this folder").waitFor();
    await this.page
      .locator(".monaco-modal-editor-block")
      .getByRole("button", { name: /^Close Modal/ })
      .click();
  }

  /** A menu lists only what was registered when it opened, so a slow start needs a second try. */
  private async repeatUntil(outcome: Locator, gesture: () => Promise<void>): Promise<void> {
    for (let timeout = 5_000; ; timeout *= 2) {
      await gesture();
      try {
        await outcome.waitFor({ timeout });
        return;
      } catch (error) {
        if (timeout > PATIENCE_MS / 2) {
          throw error;
        }
        await this.page.keyboard.press("Escape");
      }
    }
  }
}
