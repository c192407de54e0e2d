// Headless Chromium, and pages that fail their test if they log an error or reach outside.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import path from "node:path";

import { chromium } from "playwright-core";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";

import { PATIENCE_MS } from "./until";

export interface PageOptions extends BrowserContextOptions {
  /** Console errors that the test brings about, such as a refused request. */
  expectedErrors?: RegExp;
}

export const LAPTOP: PageOptions = { viewport: { width: 1280, height: 800 } };
export const PHONE: PageOptions = {
  viewport: { width: 390, height: 844 },
  deviceScaleFactor: 2,
  hasTouch: true,
  isMobile: true,
};

/** Takes $TESSERA_CHROMIUM, or else `chromium` on the PATH. */
export function launchBrowser(): Promise<Browser> {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const onPath = folders.map((folder) => path.join(folder, "chromium")).find(existsSync);
  const executablePath = process.env.TESSERA_CHROMIUM ?? onPath;
  assert(executablePath, "chromium is not on the PATH; install it, or set TESSERA_CHROMIUM");
  return chromium.launch({
    executablePath,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
}

function watch(page: Page, faults: string[], expectedErrors?: RegExp): void {
  const checkAddress = (url: string) => {
    const { hostname } = new URL(url);
    if (hostname !== "" && hostname !== "127.0.0.1") faults.push(`an outside request: ${url}`);
  };
  page.on("request", (request) => checkAddress(request.url()));
  page.on("websocket", (socket) => checkAddress(socket.url()));
  page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
  page.on("console", (message) => {
    const isFault = message.type() === "error" && !expectedErrors?.test(message.text());
    if (isFault) faults.push(message.text());
  });
}

/** Runs `use` on a page of a fresh profile. Further pages of that profile are watched too. */
export async function withPage(
  browser: Browser,
  { expectedErrors, ...options }: PageOptions,
  use: (page: Page) => Promise<void>,
): Promise<void> {
  const context = await browser.newContext({ ...LAPTOP, ...options });
  const faults: string[] = [];
  context.setDefaultTimeout(PATIENCE_MS);
  context.on("page", (page) => watch(page, faults, expectedErrors));
  try {
    await use(await context.newPage());
  } catch (cause) {
    if (faults.length === 0) throw cause;
    throw new Error(`the test failed, and the page had faults:\n${faults.join("\n")}`, { cause });
  } finally {
    await context.close();
  }
  assert.deepEqual(faults, []);
}
