import { render } from "preact";
import { App } from "./app.js";
import "./styles/base.css";
import "./styles/shell.css";
import "./styles/controls.css";
import "./styles/data.css";
import "./styles/pages.css";
import "./styles/approvals.css";
import "./styles/overview.css";
import "./styles/playground.css";
import "./styles/timeline.css";
import { applyTheme } from "./theme.js";

applyTheme();
render(<App />, document.getElementById("app") as HTMLElement);
