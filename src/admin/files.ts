import type { Route, RouteRequest } from "../bindings/routes.js";
import type { EngineContext } from "../engine/context.js";
import { FILES_PATH } from "../engine/files/links.js";
import { A2AError } from "../protocol/errors.js";
import { OPERATIONS } from "../protocol/operations.js";
import { type FileRow, findKeptFile } from "../store/files.js";

export function downloadRoute(engine: EngineContext, { audited }: { audited: boolean }): Route {
  return {
    method: "GET",
    path: `${FILES_PATH}/:id`,
    async handle(request: RouteRequest) {
      const file = await findPermittedFile(engine, request);
      if (audited) {
        const record = { action: "legate.file.get", by: request.session, task: file.task, detail: { file: file.id } };
        await engine.store.commits.commit([], [record]);
      }
      const { serveAttachment } = await import("./attachment.js");
      const labels = JSON.parse(engine.secret.open(file.labels, file.id));
      return serveAttachment(engine.files.blobs, { ...labels, id: file.id, size: file.size }, request.incoming);
    },
  };
}

/** Requires permission to get the file's task. Other callers get NOT_FOUND. */
async function findPermittedFile(engine: EngineContext, { params, query, session }: RouteRequest): Promise<FileRow> {
  const { clock, gate, store } = engine;
  const id = params.id as string;
  const expiresAt = engine.files.verify(id, String(query.link));
  const file = expiresAt ? await findKeptFile(store.database, id) : undefined;
  const task = file && (await store.owned.record(session.owner, file.task));
  if (!expiresAt || !file || !task) throw new A2AError("NOT_FOUND", "There is no such file for this caller");
  await gate.permit(session, OPERATIONS.GetTask.action, task);
  if (clock.now() < expiresAt) return file;
  throw new A2AError("PERMISSION_DENIED", "The link has expired. Get the task for a fresh one", {
    metadata: { taskId: task.id },
  });
}
