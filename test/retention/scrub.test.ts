import { join } from "node:path";
import { expect, it } from "vitest";
import { connect } from "../../src/store/sqlite/connection.js";
import { scrub } from "../../src/store/sqlite/scrub.js";
import { scratchFolder } from "../support/loopback.js";
import { filesWith } from "../support/retention.js";

it("removes the copies of deleted rows that SQLite leaves in pages which they moved out of", async () => {
  const folder = scratchFolder();
  const path = join(folder, "rows.db");
  const db = connect(path);
  db.exec("CREATE TABLE rows (id INTEGER PRIMARY KEY, text TEXT)");
  const add = db.prepare("INSERT INTO rows VALUES (?, ?)");
  const grow = db.prepare("UPDATE rows SET text = text || ? WHERE id = ?");
  db.transaction(() => {
    for (let id = 0; id < 5000; id++) {
      add.run(id, (id % 5 ? "other " : "erased").repeat(20 + ((id * 7) % 60)));
      grow.run("x".repeat((id * 13) % 200), id - 30);
    }
  })();
  db.exec("DELETE FROM rows WHERE id % 5 = 0").close();

  await scrub(path, { vacuum: false });
  expect(filesWith(folder, "erased")).toEqual([path]);
  await scrub(path, { vacuum: true });
  expect(filesWith(folder, "erased")).toEqual([]);
  expect(filesWith(folder, "other")).toEqual([path]);
});
