// `npm run docs`: rewrites the generated part of each reference page.
import { writeFileSync } from "node:fs";
import { GENERATED_PAGES, renderPage } from "./pages.js";

for (const page of GENERATED_PAGES) writeFileSync(page.file, renderPage(page));
