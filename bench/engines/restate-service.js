// The service that Restate calls. Over HTTP/2 an invocation stays open between its steps, so none is replayed.
import { once } from "node:events";
import { createServer } from "node:http2";
import { createEndpointHandler, service } from "@restatedev/restate-sdk";
import { tenSteps } from "./work.js";

// The SDK needs this from Node 22. With it, every subject runs on the same Node.
Promise.withResolvers ??= () => {
  const resolvers = {};
  resolvers.promise = new Promise((resolve, reject) => Object.assign(resolvers, { resolve, reject }));
  return resolvers;
};

const bench = service({
  name: "bench",
  handlers: { steps: (context, input) => tenSteps(input, (name, run) => context.run(name, run)) },
});

const server = createServer(createEndpointHandler({ services: [bench] }));
await once(server.listen(0, "127.0.0.1"), "listening");
console.log(`Listening on http://127.0.0.1:${server.address().port}`);
