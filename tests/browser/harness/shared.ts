// The one mesh and the one browser that all suites share, since each takes a while to start.
import { after } from "node:test";

import type { Browser, Page } from "playwright-core";

import { launchBrowser, withPage, type PageOptions } from "./browser";
import { Mesh, type MeshOptions } from "./mesh";

const SMALL_CARAVANS: MeshOptions = {
  workers: 3,
  settings: { "game.travellers": 500, "world.tick_hz": 30 },
};

let mesh: Promise<Mesh> | undefined;
let browser: Promise<Browser> | undefined;
let suitesLeft = 0;

export interface Shared {
  /** Suites run in turn, and each leaves it running with at least two workers. */
  mesh(): Promise<Mesh>;
  withPage(options: PageOptions, use: (page: Page) => Promise<void>): Promise<void>;
}

/** Call it at the top of a `describe`. Both start at their first use, and stop after the last suite. */
export function useShared(): Shared {
  suitesLeft++;
  after(async () => {
    if (--suitesLeft > 0) return;
    await Promise.allSettled([
      browser?.then((started) => started.close()),
      mesh?.then((started) => started.stop()),
    ]);
  });
  return {
    mesh: () => (mesh ??= Mesh.start(SMALL_CARAVANS)),
    withPage: async (options, use) => withPage(await (browser ??= launchBrowser()), options, use),
  };
}
