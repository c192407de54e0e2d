// The TypeScript client in Node, against a real gateway.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { describe, it } from "node:test";
import { promisify } from "node:util";

import type { Rejected } from "../../../gateway/client/typescript";
import { useShared } from "../harness/shared";
import { PATIENCE_MS } from "../harness/until";
import { withPlayer } from "./players";

const source = process.env.TESSERA_SOURCE ?? "";
const run = promisify(execFile);

/** With the packed client and `ws`, as npm would install them. */
async function makeProject(folder: string): Promise<void> {
  const packed = await run(path.join(source, "scripts/pack-typescript-client"), [folder]);
  const installed = path.join(folder, "node_modules/@tessera/client");
  await mkdir(installed, { recursive: true });
  await run("tar", ["-xf", packed.stdout.trim(), "-C", installed, "--strip-components=1"]);
  await symlink(path.join(source, "node_modules/ws"), path.join(folder, "node_modules/ws"));
}

describe("the TypeScript client", () => {
  const shared = useShared();

  it("runs the example of docs/clients.md from its package", async (test) => {
    const project = await mkdtemp(path.join(tmpdir(), "tessera-project-"));
    test.after(() => rm(project, { recursive: true }));
    const [mesh] = await Promise.all([shared.mesh(), makeProject(project)]);
    const page = await readFile(path.join(source, "docs/clients.md"), "utf8");
    await writeFile(path.join(project, "hello.mjs"), /```js\n(.*?)```/s.exec(page)?.[1] ?? "");

    const words = ["hello.mjs", ...mesh.announced.gateways];
    const { stdout } = await run(process.execPath, words, { cwd: project, timeout: PATIENCE_MS });
    assert.match(stdout, /is on w\d, and sees \d+ entities/);
    assert.match(stdout, /^said Good morning$/m);
    assert.match(stdout, /logged_out\n$/);
  });

  it("is told why its commands were rejected", async () => {
    await withPlayer(await shared.mesh(), "pauper", async (client) => {
      const rejections: Rejected[] = [];
      client.on("rejected", (rejected) => rejections.push(rejected));
      client.send("walk", { x: 5 });
      client.send("sell", { to: 2n ** 40n });
      client.send("give", { to: client.character, gold: 1 });
      await client.until(() => client.settled === 3);
      const reasons = rejections
        .sort((a, b) => a.sequence - b.sequence)
        .map(({ reason }) => reason);
      assert.deepEqual(reasons, ["check", "not_in_view", "game"]);
    });
  });
});
