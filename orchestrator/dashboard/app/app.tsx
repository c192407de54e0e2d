// The frame of the dashboard: it follows the mesh's state, and shows the page that the view names.

import type { GetStateResponse } from "@proto/state";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import { useStore } from "../../../common/web/store.ts";
import { workerLooks } from "../../../common/web/worker_looks.ts";
import { call } from "../api/client.ts";
import { type Polled, usePoll } from "../api/polling.ts";
import { session } from "../api/session.ts";
import { MapPage } from "../map/map_page.tsx";
import { Overview } from "../overview/overview.tsx";
import { clockTime, compareNames } from "../ui/format.ts";
import { Empty, Notice } from "../ui/parts.tsx";
import { Toast } from "../ui/toast.tsx";
import { type Connection, judgeConnection } from "./connection.ts";
import { Header } from "./header.tsx";
import { view } from "./navigation.tsx";
import { SignIn } from "./sign_in.tsx";

async function getState(): Promise<GetStateResponse> {
  const mesh = await call("GetState", { withoutLeases: true });
  mesh.workers.sort((first, second) => compareNames(first.id, second.id));
  workerLooks.keepOnly(mesh.workers.map(({ id }) => id));
  return mesh;
}

function useConnection(polled: Polled<unknown>): Connection {
  const [visibleSince, setVisibleSince] = useState(Date.now);
  const [, setNow] = useState(0);
  useEffect(() => {
    const onVisible = (): void => setVisibleSince(Date.now());
    document.addEventListener("visibilitychange", onVisible);
    return () => document.removeEventListener("visibilitychange", onVisible);
  }, []);
  // Looks again when answers stop coming, since then nothing else causes a render.
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1500);
    return () => clearInterval(timer);
  }, [polled]);
  return judgeConnection(polled, visibleSince, Date.now());
}

function Dashboard(): JSX.Element {
  const polled = usePoll(getState, 1000);
  const connection = useConnection(polled);
  const { page } = useStore(view);
  const { value: mesh, answeredAt } = polled;
  const troubled = connection.explanation !== "";
  useEffect(() => {
    document.title = [page === "map" ? "Map" : "Overview", mesh?.world, "Tessera"]
      .filter(Boolean)
      .join(" · ");
  }, [page, mesh?.world]);
  return (
    <>
      <Header mesh={mesh} connection={connection} />
      {troubled && (
        <Notice tone={connection.tone}>
          <b>{connection.label}.</b> {connection.explanation}
          {answeredAt !== undefined && ` This is the mesh as it was at ${clockTime(answeredAt)}.`}
        </Notice>
      )}
      <main class={troubled ? `${page} outdated` : page}>
        {mesh === undefined && (
          <Empty>{troubled ? "There is nothing to show yet." : "Connecting…"}</Empty>
        )}
        {mesh !== undefined &&
          (page === "map" ? <MapPage mesh={mesh} /> : <Overview mesh={mesh} />)}
      </main>
      <Toast />
    </>
  );
}

export function App(): JSX.Element {
  return useStore(session) === null ? <SignIn /> : <Dashboard />;
}
