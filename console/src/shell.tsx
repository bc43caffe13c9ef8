/** The sidebar and the current page. */
import type { ComponentType } from "preact";
import { useEffect, useRef } from "preact/hooks";
import icon from "./icon.svg";
import { may, useMe } from "./me.js";
import { Approvals } from "./pages/approvals.js";
import { Attention } from "./pages/attention.js";
import { Audit } from "./pages/audit.js";
import { Controls } from "./pages/controls.js";
import { Decisions } from "./pages/decisions.js";
import { Keys } from "./pages/keys.js";
import { Overview } from "./pages/overview.js";
import { Peers } from "./pages/peers.js";
import { Task } from "./pages/task.js";
import { Tasks } from "./pages/tasks.js";
import { Webhooks } from "./pages/webhooks.js";
import { Playground } from "./playground/playground.js";
import { href, type Place, usePlace, useScrollRestoration } from "./router.js";
import { toggleTheme } from "./theme.js";
import { Confirm } from "./ui/action.js";
import { DialogHost } from "./ui/dialog.js";
import { Icon, type IconName } from "./ui/icon.js";
import { Empty, Page } from "./ui/page.js";
import { Text } from "./ui/text.js";

interface Section {
  page: IconName;
  title: string;
  /** The key that opens it when pressed after `g`. */
  shortcut: string;
  /** Any one of these scopes opens it. */
  needs?: string[];
  View: ComponentType<Place>;
}

const needs = ["view", "admin"];
const TasksOrTask = (place: Place) => (place.id ? <Task key={place.id} id={place.id} /> : <Tasks {...place} />);

const SECTIONS: Section[] = [
  { page: "overview", title: "Overview", shortcut: "o", needs, View: Overview },
  { page: "approvals", title: "Approvals", shortcut: "a", needs: ["approve", "confirm"], View: Approvals },
  { page: "attention", title: "Needs attention", shortcut: "n", needs, View: Attention },
  { page: "tasks", title: "Tasks", shortcut: "t", needs, View: TasksOrTask },
  { page: "playground", title: "Playground", shortcut: "p", View: Playground },
  { page: "decisions", title: "Decisions", shortcut: "d", needs, View: Decisions },
  { page: "peers", title: "Peers", shortcut: "e", needs, View: Peers },
  { page: "webhooks", title: "Webhooks", shortcut: "w", needs, View: Webhooks },
  { page: "keys", title: "Keys", shortcut: "k", needs, View: Keys },
  { page: "controls", title: "Controls", shortcut: "c", needs, View: Controls },
  { page: "audit", title: "Audit log", shortcut: "l", needs, View: Audit },
];

function useShortcuts(sections: Section[]): void {
  useEffect(() => {
    let previous = "";
    function pressed(event: KeyboardEvent) {
      const { key, target, ctrlKey, metaKey, altKey } = event;
      if (ctrlKey || metaKey || altKey || (target as Element).closest("input, textarea, select, dialog")) return;
      const section = previous === "g" && sections.find(({ shortcut }) => shortcut === key);
      const search = key === "/" && document.querySelector<HTMLElement>("input[type=search]");
      previous = key;
      if (section) location.hash = href(section.page);
      if (!search) return;
      event.preventDefault();
      search.focus();
    }
    addEventListener("keydown", pressed);
    return () => removeEventListener("keydown", pressed);
  }, [sections.length]);
}

export function Shell({ name, signOut }: { name: string | undefined; signOut(): Promise<void> }) {
  const me = useMe();
  const place = usePlace();
  const main = useRef<HTMLElement>(null);
  const sections = SECTIONS.filter(({ needs }) => !needs || may(me, ...needs));
  const current = place.page ? SECTIONS.find(({ page }) => page === place.page) : sections[0];
  useShortcuts(sections);
  useScrollRestoration(place);
  useEffect(() => {
    document.title = `${current?.title ?? "Not found"} · ${me.agent.name} · Legate`;
    document.querySelector("nav [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
    main.current?.focus({ preventScroll: true });
  }, [current, place.id]);

  return (
    <DialogHost>
      <div class="shell">
        <header class="sidebar">
          <a class="brand" href="#/">
            <img src={icon} alt="" width="28" height="28" />
            <span>
              <strong>{me.agent.name}</strong>
              <small>Legate · v{me.agent.version}</small>
            </span>
          </a>
          <nav aria-label="Sections">
            {sections.map((section) => (
              <a key={section.page} href={href(section.page)} aria-current={section === current ? "page" : undefined}>
                <Icon name={section.page} />
                {section.title}
                <span class="shortcut" aria-hidden="true">
                  g {section.shortcut}
                </span>
              </a>
            ))}
          </nav>
          <div class="account">
            <span>
              <strong>
                <Text>{name ?? me.caller.user ?? me.caller.agent}</Text>
              </strong>
              <small>Tenant {me.caller.tenant}</small>
            </span>
            <button
              type="button"
              class="icon"
              onClick={toggleTheme}
              aria-label="Switch between light and dark"
              title="Light or dark"
            >
              <Icon name="theme" />
            </button>
            <Confirm label="Sign out" icon="out" title="Sign out?" run={signOut} />
          </div>
        </header>
        <main ref={main} tabIndex={-1}>
          {current && sections.includes(current) ? (
            <current.View {...place} />
          ) : (
            <Page title={current?.title ?? "Not found"}>
              <Empty title={current ? "This page is not open to you" : "There is no such page"}>
                {current?.needs && `It needs the scope legate.${current.needs[0]}.`}
              </Empty>
            </Page>
          )}
        </main>
      </div>
    </DialogHost>
  );
}
