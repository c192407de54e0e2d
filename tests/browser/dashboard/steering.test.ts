// Acting on the mesh from the page, and seeing it change.

import assert from "node:assert/strict";
import { describe, it } from "node:test";

import type { Mesh } from "../harness/mesh.ts";
import { useShared } from "../harness/shared.ts";
import { until } from "../harness/until.ts";
import { press, stateOf, visit, workerPaintedInMiddle } from "./operator.ts";

async function ownerOf(mesh: Mesh, container: string): Promise<string | undefined> {
  const { leases } = await stateOf(mesh);
  return leases.find((lease) => lease.container === container && lease.state === "active")?.worker;
}

describe("an operator", () => {
  const shared = useShared();

  it("previews a policy, switches to it, and turns on verbose diagnostics", async () => {
    const mesh = await shared.mesh();
    await shared.withPage({}, async (page) => {
      await visit(page, mesh, "/");
      await press(page, "Change policy…");
      const dialog = page.getByRole("dialog");
      await dialog.getByRole("radio", { name: "pack" }).check();
      await dialog.getByRole("group", { name: "Proposed moves" }).waitFor();
      assert.equal((await stateOf(mesh)).policy, "cost");

      await dialog.getByRole("radio", { name: "static" }).check();
      await press(dialog, "Switch to static");
      await page.getByText("Policy: static").waitFor();
      assert.equal((await stateOf(mesh)).policy, "static");
      await page
        .getByRole("region", { name: "Operator actions" })
        .getByText("policy static")
        .waitFor();

      await page.getByRole("switch", { name: "Verbose", checked: false }).click();
      await page.getByRole("switch", { name: "Verbose", checked: true }).waitFor();
    });
  });

  it("holds a container, is refused its move, and then releases, pins and unpins it", async () => {
    const mesh = await shared.mesh();
    await shared.withPage({ expectedErrors: /400/ }, async (page) => {
      await visit(page, mesh, "/map?container=denver");
      const panel = page.getByRole("complementary", { name: "denver" });
      const dialog = page.getByRole("dialog");
      await press(panel, "Hold…");
      await dialog.getByRole("radio", { name: "10 min" }).check();
      await press(dialog, "Hold");
      await panel.getByText("By an operator").waitFor();
      const hold = (await stateOf(mesh)).holds.find(({ container }) => container === "denver");
      assert(hold && hold.seconds > 500 && hold.seconds <= 600);

      await press(panel, "Move…");
      const target = await dialog.getByLabel("Worker").inputValue();
      await press(dialog, "Move");
      assert.match(await dialog.getByRole("alert").innerText(), /held/);
      await press(dialog, "Cancel");

      await press(panel, "Release");
      await press(panel, "Pin…");
      await dialog.getByLabel("Worker").selectOption(target);
      await press(dialog, "Pin");
      await until("the move", async () => (await ownerOf(mesh, "denver")) === target);
      await press(panel, "Unpin");
      await until("no pin", async () => (await stateOf(mesh)).pins.length === 0);
    });
  });

  it("sees a killed worker's container take another's colour", async () => {
    const mesh = await shared.mesh();
    await shared.withPage({ colorScheme: "light" }, async (page) => {
      await visit(page, mesh, "/map?at=256,256,2000&hide=entities");
      const victim = await until("an owner", () => ownerOf(mesh, "cell_0_0_0"));
      await until("its colour", async () => (await workerPaintedInMiddle(page)) === victim);

      const pid = (await stateOf(mesh)).workers.find(({ id }) => id === victim)?.pid;
      assert(pid);
      await mesh.withoutRestarts(async () => {
        process.kill(pid, "SIGKILL");
        await until("its heir's colour", async () => {
          const painted = await workerPaintedInMiddle(page);
          return (
            painted !== undefined &&
            painted !== victim &&
            painted === (await ownerOf(mesh, "cell_0_0_0"))
          );
        });
      });
    });
  });

  it("drains a worker, after being asked", async () => {
    const mesh = await shared.mesh();
    const workers = async () =>
      (await stateOf(mesh)).workers.filter(({ state }) => state === "ready");
    await until("three workers", async () => (await workers()).length === 3);
    await shared.withPage({}, async (page) => {
      await visit(page, mesh, "/");
      await press(page, "Drain w3");
      await page.keyboard.press("Escape");
      assert.equal((await workers()).length, 3);

      await press(page, "Drain w3");
      await press(page.getByRole("dialog"), "Drain");
      await page.getByRole("button", { name: "Drain w3" }).waitFor({ state: "detached" });
      assert.deepEqual((await workers()).map(({ id }) => id).sort(), ["w1", "w2"]);
    });
  });
});
