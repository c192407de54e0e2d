// The bar above every page.

import type { GetStateResponse } from "@proto/state";
import type { JSX } from "preact";

import { useStore } from "../../../common/web/store.ts";
import { forgetSession } from "../api/session.ts";
import { capitalised } from "../ui/format.ts";
import { Icon, IconButton, Logo } from "../ui/icons.tsx";
import { Badge } from "../ui/parts.tsx";
import type { Connection } from "./connection.ts";
import { Link, view } from "./navigation.tsx";
import { theme, toggleTheme } from "./theme.ts";

export function Header(props: {
  mesh: GetStateResponse | undefined;
  connection: Connection;
}): JSX.Element {
  const { mesh, connection } = props;
  const { page } = useStore(view);
  const { dark } = useStore(theme);
  return (
    <header class="top-bar">
      <div class="brand">
        <Logo />
        <b>Tessera</b>
        {mesh !== undefined && <span class="world">{mesh.world}</span>}
      </div>
      <nav aria-label="Pages">
        <Link to={{ page: "overview", container: "", worker: "" }} current={page === "overview"}>
          <Icon name="overview" />
          Overview
        </Link>
        <Link to={{ page: "map" }} current={page === "map"}>
          <Icon name="map" />
          Map
        </Link>
      </nav>
      {mesh !== undefined && mesh.phase !== "running" && (
        <Badge tone="warning">{capitalised(mesh.phase)}</Badge>
      )}
      <span class={`connection ${connection.tone}`} role="status" aria-label="Connection">
        {connection.label}
      </span>
      <IconButton
        icon={dark ? "sun" : "moon"}
        label={dark ? "Use the light theme" : "Use the dark theme"}
        onClick={toggleTheme}
      />
      <IconButton icon="signOut" label="Sign out" onClick={() => forgetSession()} />
    </header>
  );
}
