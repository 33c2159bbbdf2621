openapi: 3.0.3
info: { title: shelfrank, version: "1" }
paths: {}
