// What an operator does on every visit, and a look at the map's pixels.

import assert from "node:assert/strict";

import type { CreateSignInCodeResponse } from "@proto/admin";
import type { GetStateResponse } from "@proto/state";
import type { Locator, Page } from "playwright-core";

import type { Mesh } from "../harness/mesh.ts";

async function ask(mesh: Mesh, method: string): Promise<unknown> {
  const headers = { Authorization: `Bearer ${mesh.token}`, "Content-Type": "application/json" };
  const response = await fetch(`${mesh.url}/api/v1/${method}`, {
    method: "POST",
    headers,
    body: "{}",
  });
  assert.equal(response.status, 200);
  return response.json();
}

export async function stateOf(mesh: Mesh): Promise<GetStateResponse> {
  return (await ask(mesh, "GetState")) as GetStateResponse;
}

export async function signInLink(mesh: Mesh, path: string): Promise<string> {
  const { code } = (await ask(mesh, "CreateSignInCode")) as CreateSignInCodeResponse;
  return `${mesh.url}${path}#code=${code}`;
}

export async function connectionIs(page: Page, label: string): Promise<void> {
  await page.getByRole("status", { name: "Connection" }).getByText(label).waitFor();
}

export async function visit(page: Page, mesh: Mesh, path: string): Promise<void> {
  await page.goto(await signInLink(mesh, path));
  await connectionIs(page, "Live");
}

export function mapOf(page: Page): Locator {
  return page.getByRole("application", { name: "World map" });
}

export async function press(within: Page | Locator, name: string): Promise<void> {
  await within.getByRole("button", { name, exact: true }).click();
}

/** The worker whose colour in the legend the middle of the map has, on a light page. */
export function workerPaintedInMiddle(page: Page): Promise<string | undefined> {
  return page.evaluate(() => {
    const canvas = document.querySelector("canvas");
    const pixel = canvas?.getContext("2d")?.getImageData(canvas.width / 2, canvas.height / 2, 1, 1);
    // A tint lies on the line from white to its colour.
    const direction = (channels: number[]): number[] => {
      const ink = channels.slice(0, 3).map((channel) => 255 - channel);
      return ink.map((part) => part / Math.hypot(...ink));
    };
    const painted = direction([...(pixel?.data ?? [0, 0, 0])]);
    const swatches = document.querySelectorAll(".legend .worker-name .swatch");
    return [...swatches].find((swatch) => {
      const channels = getComputedStyle(swatch).backgroundColor.match(/\d+/g)?.map(Number) ?? [];
      return direction(channels).every((part, at) => Math.abs(part - (painted[at] ?? 0)) < 0.03);
    })?.parentElement?.textContent;
  });
}
