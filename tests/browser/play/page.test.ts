// The /play page, in Chromium and against a real mesh.
import assert from "node:assert/strict";
import { describe, it } from "node:test";

import type { Page } from "playwright-core";

import type { Point } from "../../../gateway/play/model/ground";
import { cases, frameOf, schema } from "../../unit/typescript_client/vectors";
import { welcome } from "../../unit/typescript_client/messages";
import { PHONE } from "../harness/browser";
import type { Mesh } from "../harness/mesh";
import { useShared } from "../harness/shared";
import { until } from "../harness/until";
import { selfOf, ticketFor, travelTo, withPlayer } from "./players";

// Without a graphics card, every pixel of every picture costs the processor.
const SMALL = { viewport: { width: 640, height: 480 } };

async function openAs(page: Page, mesh: Mesh, character: string): Promise<void> {
  await page.goto(`${mesh.announced.playUrl}#ticket=${await ticketFor(mesh, character)}`);
  await page.getByRole("heading", { name: character }).waitFor();
}

function awaitOwner(page: Page, worker: string): Promise<void> {
  return page
    .getByRole("region", { name: "Your character" })
    .getByText(worker, { exact: true })
    .waitFor();
}

function awaitAnnouncement(page: Page, text: string): Promise<void> {
  return page.getByRole("status").getByText(text).waitFor();
}

/** Lays a container that is 40 m square, and pins it. */
async function layField(mesh: Mesh, name: string, { x, z }: Point, worker: string): Promise<void> {
  await mesh.tessera("container", "add", name, `--center=${x},0,${z}`, "--size=40,10,40");
  await mesh.tessera("pin", name, worker);
}

describe("/play", () => {
  const shared = useShared();

  it("shows a handover at a seam, then a worker's crash, then a gateway's", async (test) => {
    const mesh = await shared.mesh();
    const start = await withPlayer(mesh, "walker", (client) => Promise.resolve(selfOf(client)));
    assert(start);
    const { x, z } = start.position;
    await Promise.all([
      layField(mesh, "west", { x: x - 16, z }, "w1"),
      layField(mesh, "east", { x: x + 24, z }, "w2"),
    ]);
    test.after(() => mesh.tessera("container", "remove", "west"));
    test.after(() => mesh.tessera("container", "remove", "east"));
    const { workers, gateways } = await mesh.state();

    await shared.withPage({ ...SMALL, expectedErrors: /WebSocket connection/ }, async (page) => {
      await openAs(page, mesh, "walker");
      await awaitOwner(page, "w1");
      await page.keyboard.down("d");
      await awaitAnnouncement(page, "Handed from w1 to w2");
      await awaitOwner(page, "w2");
      await page.keyboard.up("d");

      for (const { pid } of workers.filter(({ id }) => id === "w2")) process.kill(pid, "SIGKILL");
      await awaitAnnouncement(page, "Back at your last save");

      await withPlayer(mesh, "bystander", async (bystander) => {
        for (const { pid } of gateways) process.kill(pid, "SIGKILL");
        // The command outlives the gateway, and is applied after the resume.
        const travel = travelTo(bystander, "Denver");
        await Promise.all([travel, awaitAnnouncement(page, "Reconnecting")]);
      });
      const field = page.getByLabel("Say something");
      await field.fill("Is anyone there?");
      await until("the page to take the words", async () => {
        await field.press("Enter");
        return (await field.inputValue()) === "";
      });
      await page.getByRole("log").getByText("Is anyone there?").waitFor();
    });
  });

  it("keeps names and chat as text, and walks by touch", async () => {
    const mesh = await shared.mesh();
    const markup = '<img src="x" onerror="alert(1)"><b>bold</b>';
    await shared.withPage({ ...PHONE, deviceScaleFactor: 1 }, async (page) => {
      await openAs(page, mesh, "listener");
      await page.getByLabel("Travel to").selectOption("Atlanta");
      await withPlayer(mesh, "<i>joker</i>", async (joker) => {
        const listener = () =>
          joker.view.entities(joker.now()).find(({ fields }) => fields.name === "listener");
        await travelTo(joker, "Atlanta");
        const { position } = await until("the two to meet", listener);
        joker.send("say", { text: markup });
        await page.getByRole("log").getByText(`<i>joker</i> ${markup}`).waitFor();
        assert.equal(await page.getByRole("log").locator("img, b, i").count(), 0);

        await page.touchscreen.tap(100, 422);
        await until("a walk west", () => (listener()?.position.x ?? NaN) < position.x - 1);
      });
    });
  });

  it("keeps a guest through a reload, and says when they are replaced or refused", async () => {
    const mesh = await shared.mesh();
    await shared.withPage(SMALL, async (page) => {
      const name = page.getByRole("region", { name: "Your character" }).getByRole("heading");
      await page.goto(mesh.announced.playUrl);
      const guest = await name.textContent();
      assert.match(guest ?? "", /^guest-\w{4}$/);
      await page.reload();
      assert.equal(await name.textContent(), guest);

      await openAs(page, mesh, "twin");
      assert.equal(page.url(), mesh.announced.playUrl);
      await withPlayer(mesh, "twin", async (twin) => {
        await page.getByRole("alert").getByText("You are playing somewhere else").waitFor();
        await page.getByRole("button", { name: "Play here" }).click();
        await assert.rejects(
          twin.until(() => false),
          /replaced/,
        );
      });

      await page.goto(`${mesh.announced.playUrl}#ticket=forged`);
      await page.getByRole("alert").getByText("You need a valid ticket").waitFor();
    });
  });

  it("shows another game by its schema", async () => {
    const mesh = await shared.mesh();
    const steps = cases.find(({ name }) => name === "every change")?.steps ?? [];
    const untilEvent = steps.slice(0, steps.findIndex(({ events }) => events.length > 0) + 1);
    await shared.withPage(SMALL, async (page) => {
      await page.routeWebSocket("**/ws", (socket) => {
        socket.onMessage(() => {
          for (const message of [welcome(schema), ...untilEvent.map(frameOf)])
            socket.send(Buffer.from(message));
        });
      });
      await page.goto(mesh.announced.playUrl);
      await page.getByRole("log").getByText("hit · damage: 9").waitFor();
      await page.getByRole("listitem").getByText("w2").waitFor();
      await page.getByText("This game has no walk command").waitFor();
    });
  });
});
