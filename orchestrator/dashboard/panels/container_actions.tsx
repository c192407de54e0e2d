// The buttons that hold, release, move, pin and unpin a container.

import type { GetStateResponse } from "@proto/state";
import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { useAction } from "../api/action.ts";
import { release, unpin } from "../api/deeds.ts";
import type { Scene } from "../map/draw/scene.ts";
import { Flag } from "../map/model/frame.ts";
import { Icon } from "../ui/icons.tsx";
import { Refusal } from "../ui/parts.tsx";
import { HoldDialog, PlaceDialog } from "./container_dialogs.tsx";

export function ContainerActions(props: {
  mesh: GetStateResponse;
  scene: Scene;
  container: number;
}): JSX.Element {
  const { mesh, container } = props;
  const { layout, frame } = props.scene;
  const [dialog, setDialog] = useState<"Hold" | "Move" | "Pin" | undefined>(undefined);
  const action = useAction();
  const whole = layout.wholeOf(container);
  const wholeName = layout.nameOf(whole);
  const held = frame.sent.holds.some((hold) => hold.container === whole && hold.worker === "");
  const pinned = frame.sent.pins.some((pin) => pin.container === whole && !pin.fromFile);
  const onClose = (): void => setDialog(undefined);
  return (
    <>
      <div class="buttons">
        <button type="button" onClick={() => setDialog("Move")}>
          <Icon name="arrow" /> Move…
        </button>
        {held || frame.has(container, Flag.quarantined) ? (
          <button type="button" onClick={() => action.run(() => release(wholeName))}>
            <Icon name="hold" /> Release
          </button>
        ) : (
          <button type="button" onClick={() => setDialog("Hold")}>
            <Icon name="hold" /> Hold…
          </button>
        )}
        <button
          type="button"
          onClick={() => (pinned ? action.run(() => unpin(wholeName)) : setDialog("Pin"))}
        >
          <Icon name="pin" /> {pinned ? "Unpin" : "Pin…"}
        </button>
      </div>
      <Refusal text={action.refusal} />
      {dialog === "Hold" && <HoldDialog container={wholeName} onClose={onClose} />}
      {(dialog === "Move" || dialog === "Pin") && (
        <PlaceDialog
          verb={dialog}
          container={dialog === "Pin" ? wholeName : layout.nameOf(container)}
          owner={frame.ownerOf(container)}
          workers={mesh.workers}
          onClose={onClose}
        />
      )}
    </>
  );
}
