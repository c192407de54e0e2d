// Times the map of a real mesh with 100,000 containers and 20,000 entities, without a GPU.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

import type { Page } from "playwright-core";

import { visit } from "../../browser/dashboard/operator.ts";
import { launchBrowser, withPage } from "../../browser/harness/browser.ts";
import { Mesh } from "../../browser/harness/mesh.ts";
import { drawPlainly, installInstruments, steer } from "./instruments.ts";

const TARGET_FRAME_MS = 1000 / 30;
const UPDATES = 8;
const PATIENCE_MS = 300_000;
const SMALL = { across: 32, down: 16, entities: 500 };
const LARGE = { across: 400, down: 250, entities: 20_000 };
// A worker lists at most 4,096 entities, so this many can list them all.
const WORKERS = 8;

type World = typeof LARGE & { of: "cells" | "boxes" };

/** Over Caravans' map. */
function worldFile({ across, down, of }: World): string {
  const [width, depth] = [16_384 / across, 8192 / down];
  const size = `[${width}, 512, ${depth}]`;
  if (of === "cells") {
    return `[grid]\norigin = [0, -256, 0]\ncell_size = ${size}\ncells = [${across}, 1, ${down}]\n`;
  }
  return Array.from({ length: across * down }, (_, at) => {
    const center = [((at % across) + 0.5) * width, 0, (Math.floor(at / across) + 0.5) * depth];
    return `[[container]]\nid = "plot-${at}"\ncenter = [${center.join()}]\nsize = ${size}\n`;
  }).join("");
}

function quantile(values: number[], share: number): number {
  return (
    values.toSorted((first, second) => first - second)[Math.floor(values.length * share)] ?? NaN
  );
}

function cpuEach(threadMs: number, samples: number[]): string {
  return `CPU ${(threadMs / samples.length).toFixed(1)} ms`;
}

function report(label: string, values: number[], note = ""): void {
  const [median, tail] = [0.5, 0.95].map((share) => quantile(values, share).toFixed(1).padStart(6));
  console.log(`  ${label.padEnd(26)} median ${median} ms   p95 ${tail} ms   ${note}`);
}

/** Runs `work`, and gives the CPU time of the page's main thread, which a busy machine does not add to. */
async function withThreadMs<T>(page: Page, work: () => Promise<T>): Promise<[T, number]> {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable");
  const threadMs = async (): Promise<number> => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return (metrics.find(({ name }) => name === "ThreadTime")?.value ?? NaN) * 1000;
  };
  const before = await threadMs();
  const result = await work();
  return [result, (await threadMs()) - before];
}

async function measure(page: Page, mesh: Mesh, world: World): Promise<void> {
  page.setDefaultTimeout(PATIENCE_MS);
  await page.addInitScript(installInstruments);
  await visit(page, mesh, "/map");
  const entities = page.getByRole("region", { name: "Legend" }).getByText(/\d entities$/);
  await entities.waitFor();
  const [firstMs = NaN] = await page.evaluate(() => window.readings.updateMs.splice(0));
  const [, watchingMs] = await withThreadMs(page, () =>
    page.waitForFunction((count) => window.readings.updateMs.length >= count, UPDATES, {
      polling: 500,
    }),
  );
  const { updateMs, updateBytes } = await page.evaluate(() => window.readings);
  console.log(
    `${world.across * world.down} ${world.of}; drawn: ${(await entities.innerText()).trim()}`,
  );
  report("first map", [firstMs], `${Math.round((updateBytes[0] ?? 0) / 1000)} kB`);
  report(
    "update, to painted",
    updateMs,
    `${cpuEach(watchingMs, updateMs)}, ${Math.round(quantile(updateBytes, 0.5) / 1000)} kB`,
  );
  for (const gesture of ["pan", "zoom"] as const) {
    const [{ frameMs, paintMs }, threadMs] = await withThreadMs(page, () =>
      page.evaluate(steer, gesture),
    );
    const met = quantile(frameMs, 0.5) <= TARGET_FRAME_MS + 0.1;
    report(`${gesture}, painting`, paintMs);
    report(
      `${gesture}, frame to frame`,
      frameMs,
      `${cpuEach(threadMs, frameMs)}, 30 frames a second: ${met ? "met" : "MISSED"}`,
    );
  }
  const [plainMs, plainThreadMs] = await withThreadMs(page, () =>
    page.evaluate(drawPlainly, world),
  );
  report("baseline: fillRect each", plainMs, cpuEach(plainThreadMs, plainMs));
}

async function run(world: World): Promise<void> {
  const folder = mkdtempSync(path.join(tmpdir(), "tessera-bench-"));
  const file = path.join(folder, "world.toml");
  writeFileSync(file, worldFile(world));
  // The mesh shares this machine with the browser, so it ticks slowly.
  const settings = {
    "game.travellers": world.entities,
    "world.tick_hz": 5,
    "saves.flush_seconds": 60,
    "mesh.worker_timeout_seconds": 120,
    "mesh.hang_timeout_seconds": 120,
  };
  const mesh = await Mesh.start({
    workers: WORKERS,
    settings,
    arguments: [file],
    patienceMs: PATIENCE_MS,
  }).finally(() => rmSync(folder, { recursive: true }));
  const browser = await launchBrowser();
  try {
    await withPage(browser, {}, (page) => measure(page, mesh, world));
  } finally {
    await Promise.all([browser.close(), mesh.stop()]);
  }
}

async function main(): Promise<void> {
  await run({ ...SMALL, of: "cells" });
  await run({ ...LARGE, of: "cells" });
  await run({ ...LARGE, of: "boxes" });
}

void main();
