// Looking around the map.

import assert from "node:assert/strict";
import { describe, it } from "node:test";

import type { Page } from "playwright-core";

import { PHONE } from "../harness/browser.ts";
import { useShared } from "../harness/shared.ts";
import { until } from "../harness/until.ts";
import { mapOf, visit } from "./operator.ts";

const OVER_ATLANTA = "/map?at=11267,3038,1280";

async function cameraBecomes(page: Page, camera: string): Promise<void> {
  await page.waitForURL((url) => url.searchParams.get("at") === camera);
}

describe("the map", () => {
  const shared = useShared();

  it("follows mouse and keys, and a link keeps the view", async () => {
    await shared.withPage({}, async (page) => {
      await visit(page, await shared.mesh(), OVER_ATLANTA);
      await mapOf(page).hover();
      await page.getByRole("tooltip").getByText("atlanta-market").waitFor();
      await page.mouse.move(600, 400);
      await page.mouse.down();
      await page.mouse.move(500, 450);
      await page.mouse.up();
      await cameraBecomes(page, "11367.0,3088.0,1280.0");

      for (const key of ["ArrowLeft", "+", "Enter"]) await page.keyboard.press(key);
      await page.getByRole("complementary", { name: "atlanta", exact: true }).waitFor();
      await cameraBecomes(page, "11287.0,3088.0,800.0");
      await page.getByRole("radio", { name: "Saturation" }).check();

      await page.reload();
      await page.getByRole("complementary", { name: "atlanta", exact: true }).waitFor();
      await page.getByRole("region", { name: "Legend" }).getByText("Share of a worker").waitFor();
      await mapOf(page).hover();
      await page.mouse.wheel(0, 300);
      await page.waitForURL(/,1600\.0&/);
    });
  });

  it("follows a pinch and a tap, and fits a phone", async () => {
    await shared.withPage(PHONE, async (page) => {
      await visit(page, await shared.mesh(), OVER_ATLANTA);
      const area = await mapOf(page).boundingBox();
      assert(area);
      const devtools = await page.context().newCDPSession(page);
      const touch = (type: "touchStart" | "touchMove" | "touchEnd", columns: number[]) =>
        devtools.send("Input.dispatchTouchEvent", {
          type,
          touchPoints: columns.map((x, id) => ({ id, x, y: area.y + area.height / 2 })),
        });
      await touch("touchStart", [155, 235]);
      await touch("touchMove", [115, 275]);
      await touch("touchEnd", []);
      await page.waitForURL(/,640\.0$/);
      await mapOf(page).tap();
      await page.getByRole("complementary", { name: "atlanta-market" }).waitFor();
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
    });
  });

  it("shows entities, and asks for nothing while its tab is hidden", async () => {
    await shared.withPage({}, async (page) => {
      await page.clock.install();
      await visit(page, await shared.mesh(), "/map");
      await page
        .getByRole("region", { name: "Legend" })
        .getByText(/[1-9]\d\d entities/)
        .waitFor();
      // A headless browser never hides a tab by itself.
      const hide = (value: boolean) =>
        page.evaluate((hidden) => {
          Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
          document.dispatchEvent(new Event("visibilitychange"));
        }, value);
      await hide(true);
      await page.clock.runFor(1000);
      let requests = 0;
      page.on("request", (request) => (requests += Number(request.url().includes("/api/"))));
      await page.clock.runFor(5000);
      assert.equal(requests, 0);
      await hide(false);
      await until("a request", () => requests > 0);
    });
  });

  it("finds a container whose name is markup, and shows that name as text", async (test) => {
    const mesh = await shared.mesh();
    const name = '<b id="injected">camp</b>&amp;';
    await mesh.tessera("container", "add", name, "--center=900,0,900", "--size=60,30,60");
    test.after(() => mesh.tessera("container", "remove", name));
    await mesh.tessera("hold", name);
    await shared.withPage({}, async (page) => {
      await visit(page, mesh, "/map");
      await mapOf(page).press("/");
      await page.keyboard.insertText("injected");
      await page.getByRole("option", { name }).waitFor();
      await page.keyboard.press("Enter");
      await page.getByRole("heading", { name }).waitFor();
      await mapOf(page).hover();
      await page.getByRole("tooltip").getByText(name).waitFor();
      assert.equal(await page.locator("#injected").count(), 0);

      await page.getByRole("link", { name: "Overview" }).click();
      await page
        .getByRole("region", { name: "Holds and pins" })
        .getByRole("link", { name })
        .waitFor();
      await page
        .getByRole("region", { name: "Operator actions" })
        .getByText("injected")
        .first()
        .waitFor();
      assert.equal(await page.locator("#injected").count(), 0);
    });
  });
});
