// Draws an icon inline.

import type { JSX } from "preact";

import { ICON_PATHS, type IconName } from "./icon_paths.ts";

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={ICON_PATHS[name]} />
    </svg>
  );
}

export function IconButton(props: {
  icon: IconName;
  label: string;
  onClick: () => void;
}): JSX.Element {
  return (
    <button
      type="button"
      class="icon-button"
      aria-label={props.label}
      title={props.label}
      onClick={props.onClick}
    >
      <Icon name={props.icon} />
    </button>
  );
}

export function Logo(): JSX.Element {
  return <img class="logo" src="/dashboard/icon.svg" alt="" />;
}
