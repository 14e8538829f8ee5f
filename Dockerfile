FROM node:26-slim AS build
WORKDIR /src
COPY . .
RUN npm ci && npm pack

FROM node:26-slim
COPY --from=build /src/showfresh-*.tgz /tmp/
RUN npm install --global /tmp/showfresh-*.tgz && install -d -o node /config
USER node
# Mount the folder that holds showfresh.yml here. The embedded store is kept in it too.
WORKDIR /config
ENTRYPOINT ["showfresh"]
CMD ["start"]
