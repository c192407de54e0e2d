// The names of workers and containers, as links to their panels.

import type { JSX } from "preact";

import { type Look, workerLooks } from "../../../common/web/worker_looks.ts";
import { Link } from "../app/navigation.tsx";

export function Swatch({
  colour,
  pattern = "plain",
}: Pick<Look, "colour"> & Partial<Look>): JSX.Element {
  return <span class={`swatch ${pattern}`} style={{ backgroundColor: colour }} />;
}

export function WorkerName({ name }: { name: string }): JSX.Element {
  return (
    <Link class="worker-name" to={{ page: "map", worker: name, container: "" }}>
      <Swatch {...workerLooks.of(name)} />
      {name}
    </Link>
  );
}

export function ContainerName({ name }: { name: string }): JSX.Element {
  return (
    <Link class="container-name" to={{ page: "map", container: name, worker: "" }}>
      {name}
    </Link>
  );
}

export function ContainerNames({
  names,
  most = 6,
}: {
  names: readonly string[];
  most?: number;
}): JSX.Element {
  return (
    <span>
      {names.slice(0, most).map((name, place) => (
        <>
          {place > 0 && ", "}
          <ContainerName name={name} />
        </>
      ))}
      {names.length > most && ` and ${names.length - most} more`}
    </span>
  );
}
