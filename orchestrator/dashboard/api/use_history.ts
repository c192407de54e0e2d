// Keeps the mesh's history up to date for a component.

import { call } from "./client.ts";
import { extendHistory, type History, NO_HISTORY } from "./history.ts";
import { usePoll } from "./polling.ts";

export function useHistory(): History {
  const polled = usePoll<History>(async (last = NO_HISTORY) => {
    const afterUnixMs = String(last.unixMs.at(-1) ?? 0);
    return extendHistory(last, await call("GetHistory", { afterUnixMs }));
  }, 1000);
  return polled.value ?? NO_HISTORY;
}
