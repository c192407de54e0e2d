// The choices of what the map shows: its colours, scope, height and layers.

import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import { useStore } from "../../../common/web/store.ts";
import { adjust, go, view } from "../app/navigation.tsx";
import { COLOUR_MODES, type ColourMode, type Layer, LAYERS } from "../app/view.ts";
import { Choice } from "../ui/choice.tsx";
import { decimal } from "../ui/format.ts";
import { Icon } from "../ui/icons.tsx";
import type { Slice } from "./model/slice.ts";
import type { Snapshot } from "./model/snapshot.ts";
import { SearchBox } from "./search_box.tsx";
import type { Viewer } from "./viewer.ts";

const MODE_NAMES: Record<ColourMode, string> = {
  owner: "Owner",
  saturation: "Saturation",
  dominant: "Dominant cost",
};

const LAYER_NAMES: Record<Layer, string> = {
  entities: "Entities",
  seams: "Seams",
  rules: "Holds and pins",
  links: "Groups and portals",
  moves: "Moves",
  labels: "Names",
};

// Search reaches the others.
const MAX_LISTED_SCOPES = 200;

function ScopeChoice({ scopes }: { scopes: readonly string[] }): JSX.Element {
  const { scope } = useStore(view);
  const listed = new Set(["", ...scopes.slice(0, MAX_LISTED_SCOPES), scope]);
  return (
    <select
      aria-label="Scope"
      value={scope}
      onChange={({ currentTarget }) =>
        go({ scope: currentTarget.value, camera: undefined, height: undefined, container: "" })
      }
    >
      {[...listed].map((name) => (
        <option key={name} value={name}>
          {name === "" ? "Public world" : name}
        </option>
      ))}
    </select>
  );
}

function HeightChoice({ slice }: { slice: Slice }): JSX.Element {
  const { height, lowest, highest } = slice;
  const known = slice.extent !== undefined;
  // Not a `value`, which each new frame would put back while a number is half typed.
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (field.current !== null) field.current.value = height?.toString() ?? "";
  }, [height]);
  return (
    <label class="height">
      Height
      <input
        type="number"
        step="any"
        placeholder="All"
        title={
          known ? `From ${decimal(lowest)} to ${decimal(highest)} m. Empty for all.` : undefined
        }
        ref={field}
        onChange={({ currentTarget: { valueAsNumber } }) =>
          adjust({ height: Number.isFinite(valueAsNumber) ? valueAsNumber : undefined })
        }
      />
    </label>
  );
}

function LayerChoice(): JSX.Element {
  const { hidden } = useStore(view);
  const toggle = (layer: Layer): void =>
    adjust({ hidden: LAYERS.filter((each) => hidden.includes(each) !== (each === layer)) });
  const menu = useRef<HTMLDetailsElement>(null);
  useLayoutEffect(() => {
    const closeIfOutside = ({ target }: Event): void => {
      if (menu.current?.contains(target as Node) === false) menu.current.open = false;
    };
    const life = new AbortController();
    addEventListener("pointerdown", closeIfOutside, { signal: life.signal });
    addEventListener("focusin", closeIfOutside, { signal: life.signal });
    return () => life.abort();
  }, []);
  return (
    <details class="layers" ref={menu}>
      <summary class="button">
        <Icon name="layers" />
        Layers
      </summary>
      <div class="popup">
        {LAYERS.map((layer) => (
          <label>
            <input
              type="checkbox"
              checked={!hidden.includes(layer)}
              onChange={() => toggle(layer)}
            />
            {LAYER_NAMES[layer]}
          </label>
        ))}
      </div>
    </details>
  );
}

export function Toolbar(props: { snapshot: Snapshot; slice: Slice; viewer: Viewer }): JSX.Element {
  return (
    <div class="toolbar">
      <SearchBox snapshot={props.snapshot} viewer={props.viewer} />
      <Choice
        label="Colour by"
        options={COLOUR_MODES}
        value={useStore(view).colour}
        describe={(mode) => MODE_NAMES[mode]}
        onChange={(colour) => adjust({ colour })}
      />
      <ScopeChoice scopes={props.snapshot.layout.scopes} />
      <HeightChoice slice={props.slice} />
      <LayerChoice />
    </div>
  );
}
