# Legate as a base image. Add your agent and its legate.yaml in /app: see docs/deployment.md.
FROM node:22-bookworm AS build
WORKDIR /legate
COPY package.json package-lock.json .npmrc tsconfig.json vite.config.ts ./
COPY src src
COPY console console
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
ENV NODE_ENV=production
COPY --from=build /legate/package.json /legate/
COPY --from=build /legate/node_modules /legate/node_modules
COPY --from=build /legate/dist /legate/dist
COPY proto /legate/proto
# An agent in /app finds `legate` and `zod` in /node_modules, unless it brings its own.
RUN install -d /node_modules && ln -s /legate /node_modules/legate && ln -s /legate/node_modules/zod /node_modules/zod \
  && install -d -o node -g node /app /app/.legate
USER node
WORKDIR /app
EXPOSE 4100
# No shell in between, so that SIGTERM reaches the server.
ENTRYPOINT ["node", "/legate/dist/cli/main.js"]
CMD ["serve"]
