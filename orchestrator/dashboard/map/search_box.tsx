// The search field and its list of matches.

import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";

import { go } from "../app/navigation.tsx";
import type { View } from "../app/view.ts";
import { Icon } from "../ui/icons.tsx";
import { type Match, search } from "./model/search.ts";
import type { Snapshot } from "./model/snapshot.ts";
import { revealContainer, revealEntity, revealSpot } from "./reveal.ts";
import type { Viewer } from "./viewer.ts";

function viewOf(
  match: Match,
  { layout, frame: { entities } }: Snapshot,
  viewer: Viewer,
): Partial<View> {
  switch (match.type) {
    case "worker":
      return { worker: match.label, container: "" };
    case "container":
      return revealContainer(viewer, layout, match.container);
    case "entity":
      return revealEntity(
        viewer,
        layout,
        entities.containers[match.entity] ?? 0,
        entities.spotOf(match.entity),
      );
    case "position":
      return revealSpot(viewer, match.spot);
  }
}

function useSlashToFocus() {
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const focus = (event: KeyboardEvent): void => {
      if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      field.current?.focus();
    };
    addEventListener("keydown", focus);
    return () => removeEventListener("keydown", focus);
  }, []);
  return field;
}

function Matches(props: {
  matches: Match[];
  active: number;
  onChoose: (match: Match) => void;
}): JSX.Element {
  return (
    // The press must not take the focus from the field, which would close the list first.
    <ul
      id="matches"
      class="popup"
      role="listbox"
      aria-label="Matches"
      onMouseDown={(event) => event.preventDefault()}
    >
      {props.matches.map((match, place) => (
        <li
          id={`match-${place}`}
          role="option"
          aria-selected={place === props.active}
          onClick={() => props.onChoose(match)}
        >
          <span>{match.label}</span> <small>{match.type}</small>
        </li>
      ))}
      {props.matches.length === 0 && <li class="muted">Nothing on the map has that name.</li>}
    </ul>
  );
}

export function SearchBox({
  snapshot,
  viewer,
}: {
  snapshot: Snapshot;
  viewer: Viewer;
}): JSX.Element {
  const [typed, setTyped] = useState("");
  const [steps, setSteps] = useState(0);
  const matches = useMemo(() => search(snapshot, typed), [snapshot, typed]);
  const active = Math.min(steps, matches.length - 1);
  const open = typed.trim() !== "";
  const type = (text: string): void => {
    setTyped(text);
    setSteps(0);
  };
  const choose = (match: Match | undefined): void => {
    if (match === undefined) return;
    type("");
    go(viewOf(match, snapshot, viewer));
  };
  const pressKey = (event: KeyboardEvent): void => {
    if (!open) return;
    if (event.key === "ArrowDown") setSteps(active + 1);
    else if (event.key === "ArrowUp") setSteps(Math.max(active - 1, 0));
    else if (event.key === "Enter") choose(matches[active]);
    else if (event.key === "Escape") type("");
    else return;
    event.preventDefault();
  };
  return (
    <div class="search">
      <Icon name="search" />
      <input
        ref={useSlashToFocus()}
        role="combobox"
        aria-label="Search the map"
        aria-expanded={open}
        aria-controls="matches"
        aria-activedescendant={active >= 0 ? `match-${active}` : undefined}
        placeholder="Container, worker, player or x, z"
        autocomplete="off"
        spellcheck={false}
        value={typed}
        onInput={(event) => type(event.currentTarget.value)}
        onKeyDown={pressKey}
        onBlur={() => type("")}
      />
      {open && <Matches matches={matches} active={active} onChoose={choose} />}
    </div>
  );
}
