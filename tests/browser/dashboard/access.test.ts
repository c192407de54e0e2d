// Signing in and out, and what the page says when the orchestrator is away.

import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { Mesh } from "../harness/mesh.ts";
import { useShared } from "../harness/shared.ts";
import { connectionIs, press, signInLink, visit } from "./operator.ts";

describe("access to the dashboard", () => {
  const shared = useShared();

  it("is by a link that works once, or by the token", async () => {
    const mesh = await shared.mesh();
    await shared.withPage({ expectedErrors: /401/ }, async (page) => {
      const link = await signInLink(mesh, "/?minutes=1");
      await page.goto(link);
      await page.getByRole("region", { name: "Workers" }).getByText("w1").waitFor();
      assert.equal(page.url(), `${mesh.url}/?minutes=1`);

      await press(page, "Sign out");
      await page.goto(link);
      await page.getByRole("alert").waitFor();

      await page.getByLabel("operator token").fill(mesh.token);
      await press(page, "Sign in");
      await connectionIs(page, "Live");
      assert(!(await page.evaluate(() => JSON.stringify(localStorage))).includes(mesh.token));

      await page.evaluate(() => localStorage.setItem("tessera.session", "expired"));
      await page.reload();
      await page.getByText("Your session has ended").waitFor();
    });
  });

  it("says when the orchestrator is gone, and keeps the last picture", async (test) => {
    const mesh = await Mesh.start({ workers: 1, settings: { "game.travellers": 10 } });
    test.after(() => mesh.stop());
    await shared.withPage({ expectedErrors: /net::ERR_|503/ }, async (page) => {
      await visit(page, mesh, "/");
      await page.context().setOffline(true);
      await connectionIs(page, "Disconnected");
      await page.context().setOffline(false);
      await connectionIs(page, "Live");

      await mesh.stop();
      await connectionIs(page, "Disconnected");
      assert.match(await page.getByRole("alert").first().innerText(), /as it was at \d\d:\d\d/);
      assert(await page.getByRole("region", { name: "Leader" }).isVisible());
    });
  });
});
