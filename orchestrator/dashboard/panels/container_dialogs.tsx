// Asks how long to hold a container, or which worker to move or pin it to.

import type { WorkerState } from "@proto/state";
import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { hold, move, pin } from "../api/deeds.ts";
import { Choice } from "../ui/choice.tsx";
import { Confirm } from "../ui/confirm.tsx";
import { duration, percent } from "../ui/format.ts";

interface DialogProps {
  container: string;
  onClose: () => void;
}

const HOLD_SECONDS = [120, 600, 3600, 21_600, 86_400];

export function HoldDialog({ container, onClose }: DialogProps): JSX.Element {
  const [seconds, setSeconds] = useState(120);
  return (
    <Confirm
      title={`Hold ${container}`}
      verb="Hold"
      deed={() => hold(container, seconds)}
      onClose={onClose}
    >
      <p>The planner leaves it on its worker until the time is up or you release it.</p>
      <Choice
        label="How long"
        options={HOLD_SECONDS}
        value={seconds}
        describe={duration}
        onChange={setSeconds}
      />
    </Confirm>
  );
}

interface PlaceProps extends DialogProps {
  verb: "Move" | "Pin";
  owner: string | undefined;
  workers: readonly WorkerState[];
}

export function PlaceDialog({ verb, container, owner, workers, onClose }: PlaceProps): JSX.Element {
  const isPin = verb === "Pin";
  const choices = workers.filter(({ id, state }) => state === "ready" && (isPin || id !== owner));
  const lightest = choices.toSorted((first, second) => first.load - second.load)[0]?.id;
  const [worker, setWorker] = useState((isPin ? owner : undefined) ?? lightest ?? "");
  const deed = () => (isPin ? pin : move)(container, worker);
  return (
    <Confirm
      title={`${verb} ${container}`}
      verb={verb}
      disabled={worker === ""}
      deed={deed}
      onClose={onClose}
    >
      <p>
        {isPin
          ? "It goes to this worker and stays there, also through restarts, until you unpin it."
          : "Containers that are bound to it go too. The planner may move it again, unless you hold or pin it."}
      </p>
      <label>
        Worker
        <select value={worker} onChange={(event) => setWorker(event.currentTarget.value)}>
          {choices.map(({ id, load }) => (
            <option key={id} value={id}>{`${id} (load ${percent(load)})`}</option>
          ))}
          {choices.length === 0 && <option value="">No other worker is ready</option>}
        </select>
      </label>
    </Confirm>
  );
}
