// Starts the dashboard.

import { render } from "preact";

import { App } from "./app/app.tsx";
import { signInByLink } from "./app/sign_in.tsx";
import "./styles/index.css";

// A link that is opened in a tab with this page changes only the fragment.
addEventListener("hashchange", () => void signInByLink());

await signInByLink();
render(<App />, document.body);
