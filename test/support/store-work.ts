/** Counts what a server asks of its store. Give `seams` to `host`. */
export function countStoreWork() {
  const work = { rowsRead: 0, charactersRead: 0, rejectedWrites: 0 };
  const intercept = (database) => ({
    ...database,
    async read(query) {
      const rows = await database.read(query);
      work.rowsRead += rows.length;
      work.charactersRead += JSON.stringify(rows).length;
      return rows;
    },
    async commit(batch) {
      const rejected = await database.commit(batch);
      work.rejectedWrites += rejected.length;
      return rejected;
    },
  });
  return {
    seams: { intercept },
    /** The work that is done while `action` runs. */
    async during(action) {
      const before = { ...work };
      await action();
      return Object.fromEntries(Object.entries(work).map(([name, count]) => [name, count - before[name]]));
    },
  };
}
