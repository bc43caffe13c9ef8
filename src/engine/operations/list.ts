import { invalid } from "../../protocol/errors.js";
import { OPERATIONS } from "../../protocol/operations.js";
import type { ListTasksRequest } from "../../protocol/types.js";
import type { TaskPageOptions } from "../../store/owned-tasks.js";
import type { EngineContext } from "../context.js";
import type { CallContext } from "../service.js";
import { toWireTask } from "../wire-task.js";

const DEFAULT_PAGE_SIZE = 50;

export async function listTasks(engine: EngineContext, request: ListTasksRequest, { session }: CallContext) {
  const { gate, store } = engine;
  const { owner, caller } = session;
  const { pageSize = DEFAULT_PAGE_SIZE, pageToken, includeArtifacts = false, statusTimestampAfter } = request;
  await gate.permit(session, OPERATIONS.ListTasks.action);
  const filter = {
    owner,
    hidden: gate.hiddenSkills(caller),
    contextId: request.contextId,
    state: request.status,
    updatedSince: statusTimestampAfter === undefined ? undefined : ceilToMillisecond(statusTimestampAfter),
  };
  const after = pageToken ? readPageToken(engine, owner, pageToken) : undefined;
  const [{ tasks, more }, totalSize] = await Promise.all([
    store.owned.list(filter, { size: pageSize, after, artifacts: includeArtifacts }),
    store.owned.count(filter),
  ]);
  const last = tasks.at(-1)?.task;
  return {
    tasks: tasks.map(({ task, entries }) => {
      const view = toWireTask(task, entries, request.historyLength, engine.files);
      return includeArtifacts ? { ...view, artifacts: view.artifacts ?? [] } : view;
    }),
    nextPageToken: more && last ? signPageToken(engine, owner, `${last.updatedAt}.${last.id}`) : "",
    pageSize,
    totalSize,
  };
}

/** Rounds up to a millisecond. A normalized timestamp has over three decimals only if it falls between two. */
const ceilToMillisecond = (time: string) => Date.parse(time) + (/\.\d{4}/.test(time) ? 1 : 0);

/** Page tokens are signed, and valid only for the owner to whom they were issued. */
const signPageToken = ({ hash }: EngineContext, owner: string, cursor: string) =>
  `${cursor}.${hash(`page ${owner} ${cursor}`)}`;

function readPageToken(engine: EngineContext, owner: string, token: string): TaskPageOptions["after"] {
  const [time, id = ""] = token.split(".");
  if (token !== signPageToken(engine, owner, `${time}.${id}`))
    throw invalid("pageToken", "was not issued to this caller. Use nextPageToken from the previous page");
  return { updatedAt: Number(time), id };
}
