// A worker's name beside its colour, so that the colour is never all that tells it.
import { workerColour } from "../draw/brush";

export function WorkerTag({ name }: { name: string }) {
  return (
    <span class="worker">
      <i style={{ background: workerColour(name) }} />
      <bdi>{name}</bdi>
    </span>
  );
}
