// Follows GetMap's answers, which leave out the geometry that the page has already.

import type { GetMapRequest, GetMapResponse, MapLayout } from "@proto/map";
import type { GeometrySpec } from "@proto/world";

import { Frame } from "./frame.ts";
import { Layout } from "./layout.ts";

export interface Snapshot {
  /** The same object for as long as the geometry is the same. */
  readonly layout: Layout;
  readonly frame: Frame;
  readonly authored: GeometrySpec;
  readonly changing: MapLayout;
  readonly authoredVersion: string;
  readonly layoutVersion: string;
}

export function requestAfter(last: Snapshot | undefined, entities: boolean): GetMapRequest {
  const { authoredVersion = "", layoutVersion = "" } = last ?? {};
  return { authoredVersion, layoutVersion, entities };
}

export function snapshotAfter(last: Snapshot | undefined, response: GetMapResponse): Snapshot {
  const authored = response.authored ?? last?.authored;
  const changing = response.layout ?? last?.changing;
  if (authored === undefined || changing === undefined || response.frame === undefined) {
    throw new Error("the orchestrator sent a map without its geometry");
  }
  const unchanged = authored === last?.authored && changing === last.changing;
  return {
    layout: unchanged ? last.layout : new Layout(authored, changing),
    frame: new Frame(response.frame, performance.now()),
    authored,
    changing,
    authoredVersion: response.authoredVersion,
    layoutVersion: response.layoutVersion,
  };
}
