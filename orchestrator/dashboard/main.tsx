// Starts the dashboard.
import { render } from "preact";

import "./main.css";

render(<h1>Tessera</h1>, document.body);
