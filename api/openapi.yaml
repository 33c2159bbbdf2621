openapi: 3.0.3
info:
  title: shelfrank
  version: "1"
  description: |
    Product rankings and waiting rooms for an online shop.

    An operation's `x-scope` is the scope of key that it needs; `public` needs none, and `admin` includes all.
    A bad key is refused even where none is needed. Every GET but an event stream also answers HEAD.
  license: { name: Apache-2.0, url: "https://www.apache.org/licenses/LICENSE-2.0" }
tags:
  - { name: boards }
  - { name: lists }
  - { name: products }
  - { name: events }
  - { name: rooms }
  - { name: operations }

paths:
  /api/v1/rankings:
    get:
      operationId: getBoard
      summary: A page of a board
      tags: [boards]
      x-scope: public
      security: &optionalKey [{}, { key: [] }]
      parameters:
        - &period { $ref: "#/components/parameters/period" }
        - &date { $ref: "#/components/parameters/date" }
        - &from { $ref: "#/components/parameters/from" }
        - &to { $ref: "#/components/parameters/to" }
        - &by { $ref: "#/components/parameters/by" }
        - &category { $ref: "#/components/parameters/category" }
        - &brand { $ref: "#/components/parameters/brand" }
        - &segment { $ref: "#/components/parameters/segment" }
        - &variants { $ref: "#/components/parameters/variants" }
        - &include { $ref: "#/components/parameters/include" }
        - &page { $ref: "#/components/parameters/page" }
        - &size { $ref: "#/components/parameters/size" }
        - &format { $ref: "#/components/parameters/format" }
      responses: &pageResponses
        "200": { $ref: "#/components/responses/Page" }
        "304": &notModified { $ref: "#/components/responses/NotModified" }
        "429": &limited { $ref: "#/components/responses/TooManyRequests" }
        default: &failure { $ref: "#/components/responses/Failure" }
  /api/v1/rankings/hourly:
    get:
      operationId: getHourlyBoard
      summary: A page of one clock hour's board
      tags: [boards]
      x-scope: public
      security: *optionalKey
      parameters: [&hour { $ref: "#/components/parameters/hour" }, *by, *category, *brand, *segment, *variants, *include, *page, *size, *format]
      responses: *pageResponses
  /api/v1/rankings/trending:
    get:
      operationId: getTrendingBoard
      summary: The products whose points grew most in 24 hours, against the 24 before
      tags: [boards]
      x-scope: public
      security: *optionalKey
      parameters: [*hour, *category, *brand, *segment, *variants, *include, *page, *size, *format]
      responses: *pageResponses
  /api/v1/rankings/preview:
    get:
      operationId: previewBoard
      summary: A page of a board as it would be under other weights
      tags: [boards]
      x-scope: admin
      security: &key [{ key: [] }]
      parameters:
        - { name: weights, in: query, required: true, description: Changes to the shop's weights., example: "view=0.2,order=1", schema: { type: string } }
        - *period
        - *date
        - *hour
        - *from
        - *to
        - *category
        - *brand
        - *segment
        - *variants
        - *include
        - *page
        - *size
        - *format
      responses: *pageResponses
  /api/v1/rankings/export:
    get:
      operationId: exportBoard
      summary: Every product's rank and value, from one snapshot
      description: The answer is streamed. If it fails midway, the connection breaks. A replica sends two at once, and further ones wait. A list is not filled.
      tags: [boards]
      x-scope: read
      security: *key
      parameters:
        - *period
        - &list { $ref: "#/components/parameters/list" }
        - *date
        - *hour
        - *from
        - *to
        - *by
        - *category
        - *brand
        - *segment
        - *variants
        - *include
        - { name: details, in: query, description: "false gives only rank, productId and score, which is quicker.", schema: { type: boolean, default: true } }
        - *format
      responses:
        "200":
          description: The whole board.
          content:
            application/json: { schema: { $ref: "#/components/schemas/ExportAnswer" } }
            text/csv: { schema: { type: string } }
        "429": *limited
        default: *failure
  /api/v1/groups:
    get:
      operationId: listGroups
      summary: The categories, brands, segments and lists that can be asked for
      description: A category or brand is listed, in byte order, while it has a product that is not hidden, blocked or out of stock in the segment.
      tags: [boards]
      x-scope: public
      security: *optionalKey
      parameters: [*segment]
      responses:
        "200": { description: The groups., content: { application/json: { schema: { $ref: "#/components/schemas/GroupsAnswer" } } } }
        "304": *notModified
        "429": *limited
        default: *failure
  /api/v1/backtest:
    get:
      operationId: backtestList
      summary: How many of each day's orders a list would have caught
      description: A replica runs one at a time, and answers another with 503 meanwhile. It stops when its request ends.
      tags: [boards]
      x-scope: admin
      security: *key
      parameters:
        - { name: list, in: query, schema: { type: string, default: best-sellers } }
        - { name: weights, in: query, description: "Weights to try in place of the list's, as in order=1,cart=0.3.", schema: { type: string } }
        - { name: halfLife, in: query, description: "A half-life to try: auto, or days.", schema: { type: string } }
        - { name: borrow, in: query, description: How much of the whole shop's evidence to try in a segment., schema: { type: integer, minimum: 0, maximum: 10 } }
        - { name: minOrders, in: query, description: A least number of orders to try., schema: { type: integer, minimum: 0, maximum: 1000000 } }
        - { name: launchedWithin, in: query, description: "A number of days since the launch to try, or 0 for any.", schema: { type: integer, minimum: 0, maximum: 3650 } }
        - { name: from, in: query, description: The first day to predict., schema: { type: string, format: date } }
        - { name: to, in: query, description: "The last day to predict, yesterday at the latest.", schema: { type: string, format: date } }
        - { name: size, in: query, description: How many products are shown., schema: { type: integer, minimum: 1, maximum: 100, default: 10 } }
        - *category
        - *brand
        - *segment
      responses:
        "200":
          description: The catch rates, in all and for each day with orders.
          content: { application/json: { schema: { $ref: "#/components/schemas/BacktestAnswer" } } }
        "429": *limited
        default: *failure
  /api/v1/weights:
    get:
      operationId: getWeights
      summary: The weights of a score
      tags: [boards]
      x-scope: read
      security: *key
      responses:
        "200": { description: The shop's weights., content: { application/json: { schema: { $ref: "#/components/schemas/WeightsAnswer" } } } }
        "304": *notModified
        "429": *limited
        default: *failure
  /api/v1/signals:
    get:
      operationId: listSignals
      summary: What the shop counts and can weight
      tags: [boards]
      x-scope: read
      security: *key
      responses:
        "200": { description: "The signals, the built-in ones first.", content: { application/json: { schema: { $ref: "#/components/schemas/SignalsAnswer" } } } }
        "304": *notModified
        "429": *limited
        default: *failure

  /api/v1/lists:
    get:
      operationId: listLists
      summary: The recipes of all lists, the built-in ones first
      tags: [lists]
      x-scope: admin
      security: *key
      responses:
        "200": { description: The recipes., content: { application/json: { schema: { $ref: "#/components/schemas/RecipesAnswer" } } } }
        "429": *limited
        default: *failure
  /api/v1/lists/{name}:
    parameters: [&name { $ref: "#/components/parameters/name" }]
    get:
      operationId: getList
      summary: A page of a list
      description: Without a read key a private list is a 404. An answer without any key may be cached for the list's cacheSeconds.
      tags: [lists]
      x-scope: public
      security: *optionalKey
      parameters:
        - *category
        - *brand
        - *segment
        - *variants
        - { name: fill, in: query, description: Make up a list that runs short., schema: { type: boolean, default: true } }
        - *date
        - *include
        - *page
        - *size
        - *format
      responses: *pageResponses
    put:
      operationId: setList
      summary: Make a list, or change one
      tags: [lists]
      x-scope: admin
      security: *key
      requestBody:
        required: true
        description: A field that is left out stays as it is, or in a new list takes its default.
        content: { application/json: { schema: { $ref: "#/components/schemas/RecipeChange" } } }
      responses: &recipeResponses
        "200": { description: The recipe., content: { application/json: { schema: { $ref: "#/components/schemas/RecipeAnswer" } } } }
        "429": *limited
        default: *failure
    delete:
      operationId: deleteList
      summary: Delete one of the shop's own lists, or reset a built-in one
      tags: [lists]
      x-scope: admin
      security: *key
      responses:
        "200": { description: Which of the two was done., content: { application/json: { schema: { $ref: "#/components/schemas/DeletedListAnswer" } } } }
        "429": *limited
        default: *failure
  /api/v1/lists/{name}/recipe:
    parameters: [*name]
    get:
      operationId: getRecipe
      summary: How a list is made
      tags: [lists]
      x-scope: admin
      security: *key
      responses: *recipeResponses

  /api/v1/products:
    get:
      operationId: searchProducts
      summary: Find products by name or id
      description: >
        Hidden, blocked and sold-out products are found too. The product with that very id comes first, then names that start with the text.
        A replica runs two searches at once, and answers 503 to one that takes over 10 seconds.
      tags: [products]
      x-scope: read
      security: *key
      parameters:
        - { name: q, in: query, required: true, description: "Words that must all be in the id or in a name, in any case. Up to 200 bytes.", schema: { type: string } }
        - *segment
        - *size
      responses:
        "200": { description: The best matches., content: { application/json: { schema: { $ref: "#/components/schemas/SearchAnswer" } } } }
        "429": *limited
        default: *failure
  /api/v1/products/{id}:
    get:
      operationId: getProduct
      summary: A product with its ranks
      description: >
        A variant has its parent's ranks. `period`, `date` and `by` choose the board of `categoryRanks`, and `list` gives both those and `rank`.
        Without a read key, a hidden product is a 404.
      tags: [products]
      x-scope: public
      security: *optionalKey
      parameters: [&id { $ref: "#/components/parameters/id" }, *period, *list, *date, *by, *segment, *variants]
      responses:
        "200": { description: The product., content: { application/json: { schema: { $ref: "#/components/schemas/ProductAnswer" } } } }
        "304": *notModified
        "429": *limited
        default: *failure
  /api/v1/products/{id}/history:
    get:
      operationId: getProductHistory
      summary: A product's rank on a board and on those before it
      description: >
        Up to 24 hours, 14 days, 8 weeks or spans, or 6 months, 30-day periods or trending days, within 366 days and the hours
        that are kept. A variant has its parent's ranks. Without a read key, a hidden product is a 404.
      tags: [products]
      x-scope: public
      security: *optionalKey
      parameters: [*id, *period, *date, *hour, *from, *to, *by, *category, *brand, *segment, *variants, *include]
      responses:
        "200": { description: The history., content: { application/json: { schema: { $ref: "#/components/schemas/HistoryAnswer" } } } }
        "304": *notModified
        "429": *limited
        default: *failure
  /api/v1/products/{id}/explanation:
    get:
      operationId: explainProduct
      summary: Why a product ranks where it does on one board or list
      description: It is worked out from the ledger, so it can be newer than a published week or month. A list is not filled.
      tags: [products]
      x-scope: read
      security: *key
      parameters:
        - *id
        - *period
        - *list
        - *date
        - *hour
        - *from
        - *to
        - *by
        - *category
        - *brand
        - *segment
        - *variants
        - *include
        - { name: weights, in: query, description: "Changes to the shop's weights, as in a preview. Needs an admin key.", schema: { type: string } }
      responses:
        "200": { description: The explanation., content: { application/json: { schema: { $ref: "#/components/schemas/ExplanationAnswer" } } } }
        "304": *notModified
        "429": *limited
        default: *failure
  /api/v1/ranks:
    get:
      operationId: getRanks
      summary: The ranks of up to 100 products
      tags: [products]
      x-scope: public
      security: *optionalKey
      parameters:
        - { name: productId, in: query, required: true, schema: { type: array, minItems: 1, maxItems: 100, items: { type: string } } }
        - *period
        - *list
        - *date
        - *by
        - *segment
        - *variants
      responses:
        "200":
          description: An entry for each id, in the order asked. An unknown product has no ranks.
          content: { application/json: { schema: { $ref: "#/components/schemas/RanksAnswer" } } }
        "304": *notModified
        "429": *limited
        default: *failure
  /api/v1/blocks:
    get:
      operationId: listBlocks
      summary: The blocked products, the latest first
      tags: [products]
      x-scope: admin
      security: *key
      responses:
        "200": { description: The blocks., content: { application/json: { schema: { $ref: "#/components/schemas/BlocksAnswer" } } } }
        "429": *limited
        default: *failure
  /api/v1/blocks/{id}:
    parameters: [*id]
    put:
      operationId: blockProduct
      summary: Keep a product off the boards
      tags: [products]
      x-scope: admin
      security: *key
      responses: &blockResponses
        "200": { description: Whether it is blocked now., content: { application/json: { schema: { $ref: "#/components/schemas/BlockAnswer" } } } }
        "429": *limited
        default: *failure
    delete:
      operationId: unblockProduct
      summary: Let a blocked product back
      tags: [products]
      x-scope: admin
      security: *key
      responses: *blockResponses

  /api/v1/events:
    post:
      operationId: postEvents
      summary: Send events
      description: >-
        After a 503 or a timeout, Kafka may have some of them. Send the same request again, with its Idempotency-Key.
        After a 413 it has none; the body is too large, or the message gives the index of an event that the topic does not take.
      tags: [events]
      x-scope: ingest
      security: *key
      parameters:
        - { name: Idempotency-Key, in: header, description: Makes a retry of this request count once., schema: { type: string, minLength: 1, maxLength: 255 } }
        - { name: preset, in: query, description: Read the body through a mapping that ships with shelfrank., example: segment, schema: { type: string } }
        - { name: mapping, in: query, description: Read the body through a mapping named in SHELFRANK_INGEST_MAPPINGS., schema: { type: string } }
      requestBody:
        required: true
        description: At most 8 MiB. Under a preset or a mapping, the objects have that shape instead.
        content:
          application/json:
            schema:
              oneOf:
                - $ref: "#/components/schemas/Event"
                - { type: array, maxItems: 10000, items: { $ref: "#/components/schemas/Event" } }
            example: { eventType: PRODUCT_VIEWED, productId: "101" }
      responses:
        "202": { description: Kafka has every accepted event., content: { application/json: { schema: { $ref: "#/components/schemas/ReceiptAnswer" } } } }
        "429": *limited
        default: *failure
  /api/v1/users/{id}:
    delete:
      operationId: eraseUser
      summary: Remove a user's likes, dead letters and tickets
      tags: [events]
      x-scope: admin
      security: *key
      parameters:
        - { name: id, in: path, required: true, description: The userId of events and tickets., schema: { type: string } }
        - { name: dryRun, in: query, description: Only count what would be removed., schema: { type: boolean, default: false } }
      responses:
        "200": { description: What was removed., content: { application/json: { schema: { $ref: "#/components/schemas/ErasedAnswer" } } } }
        "429": *limited
        default: *failure

  /api/v1/rooms:
    get:
      operationId: listRooms
      summary: All waiting rooms
      tags: [rooms]
      x-scope: read
      security: *key
      responses:
        "200": { description: The rooms., content: { application/json: { schema: { $ref: "#/components/schemas/RoomsAnswer" } } } }
        "429": *limited
        default: *failure
  /api/v1/rooms/{room}:
    parameters: [&room { $ref: "#/components/parameters/room" }]
    get:
      operationId: getRoom
      summary: A room's settings and statistics
      tags: [rooms]
      x-scope: read
      security: *key
      responses: &roomResponses
        "200": { description: The room., content: { application/json: { schema: { $ref: "#/components/schemas/RoomAnswer" } } } }
        "429": *limited
        default: *failure
    put:
      operationId: putRoom
      summary: Make a room, or replace all its settings and keep its line
      tags: [rooms]
      x-scope: admin
      security: *key
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/RoomSettings" } } } }
      responses: *roomResponses
    patch:
      operationId: patchRoom
      summary: Change some of a room's settings
      tags: [rooms]
      x-scope: admin
      security: *key
      requestBody:
        required: true
        description: Any of the fields of RoomSettings. An absent one stays, and null returns one to its default.
        content: { application/json: { schema: { type: object }, example: { paused: true } } }
      responses: *roomResponses
    delete:
      operationId: deleteRoom
      summary: End a room with all its tickets and passes
      tags: [rooms]
      x-scope: admin
      security: *key
      responses:
        "200": { description: The room is gone., content: { application/json: { schema: { $ref: "#/components/schemas/DeletedRoomAnswer" } } } }
        "429": *limited
        default: *failure
  /api/v1/rooms/{room}/status:
    parameters: [*room]
    get:
      operationId: getRoomStatus
      summary: Whether and where a buyer can join
      tags: [rooms]
      x-scope: public
      security: *optionalKey
      responses:
        "200": { description: The status., content: { application/json: { schema: { $ref: "#/components/schemas/RoomStatusAnswer" } } } }
        "429": *limited
        default: *failure
  /api/v1/rooms/{room}/tickets:
    parameters: [*room]
    post:
      operationId: joinRoom
      summary: Take a ticket
      tags: [rooms]
      x-scope: public
      security: *optionalKey
      parameters:
        - { name: Idempotency-Key, in: header, description: "A random secret, such as a UUID. Repeating the request with it returns the same ticket.", schema: { type: string, minLength: 16, maxLength: 255 } }
      requestBody:
        description: A userId needs an ingest key. That user gets the same ticket until it has ended.
        content: { application/json: { schema: { type: object, properties: { userId: &idValue { $ref: "#/components/schemas/Id" } } } } }
      responses: &ticketResponses
        "200": { description: The ticket., content: { application/json: { schema: { $ref: "#/components/schemas/TicketAnswer" } } } }
        "429": *limited
        default: *failure
  /api/v1/rooms/{room}/tickets/{ticket}:
    parameters: [*room, &ticket { $ref: "#/components/parameters/ticket" }]
    get:
      operationId: getTicket
      summary: Where a ticket stands
      tags: [rooms]
      x-scope: public
      security: *optionalKey
      responses: *ticketResponses
    delete:
      operationId: endTicket
      summary: Leave the line, or finish and free the slot
      tags: [rooms]
      x-scope: public
      security: *optionalKey
      responses: *ticketResponses
  /api/v1/rooms/{room}/tickets/{ticket}/events:
    parameters: [*room, *ticket]
    get:
      operationId: streamTicket
      summary: A ticket's state, then each change
      tags: [rooms]
      x-scope: public
      security: *optionalKey
      responses:
        "200":
          description: Server-Sent Events named `queue`, each with a Ticket as its data, until the ticket has ended.
          headers: { Heartbeat-Seconds: { description: The longest silence on a stream that works., schema: { type: number } } }
          content: { text/event-stream: { schema: { type: string } } }
        "429": *limited
        default: *failure
  /api/v1/rooms/{room}/verify:
    parameters: [*room]
    post:
      operationId: verifyPass
      summary: Check that a pass holds its slot
      tags: [rooms]
      x-scope: read
      security: *key
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [pass]
              properties:
                pass: { type: string }
                consume: { type: boolean, default: false, description: "Succeed once, and free the slot." }
      responses:
        "200": { description: The verdict., content: { application/json: { schema: { $ref: "#/components/schemas/VerdictAnswer" } } } }
        "429": *limited
        default: *failure
  /rooms/{room}:
    parameters: [*room]
    get: &roomPage
      operationId: getRoomPage
      summary: The page on which buyers wait
      tags: [rooms]
      x-scope: public
      security: []
      responses:
        "200": { description: The page., content: &html { text/html: { schema: { type: string } } } }
        "404": { description: A page that says there is no such room., content: *html }
        "429": *limited
        default: *failure
  /rooms/{room}/:
    parameters: [*room]
    get: { <<: *roomPage, operationId: getRoomPageWithSlash }

  /api/v1/key:
    get:
      operationId: getKey
      summary: The name and scope of the key that was sent
      tags: [operations]
      x-scope: public
      security: *optionalKey
      responses:
        "200": { description: Both are null without a key., content: { application/json: { schema: { $ref: "#/components/schemas/KeyAnswer" } } } }
        "429": *limited
        default: *failure
  /api/v1/status:
    get:
      operationId: getStatus
      summary: The shop's health, its lag and the age of its boards
      description: Health and lag come from a check that is up to 5 seconds old. Temporal is not checked.
      tags: [operations]
      x-scope: public
      security: *optionalKey
      responses:
        "200": { description: The status., content: { application/json: { schema: { $ref: "#/components/schemas/StatusAnswer" } } } }
        "429": *limited
        default: *failure
  /api/v1/feeds:
    get:
      operationId: listFeeds
      summary: The feeds, and how each is doing
      description: Feeds are added and removed on the command line only.
      tags: [operations]
      x-scope: admin
      security: *key
      responses:
        "200": { description: "The feeds, by name.", content: { application/json: { schema: { $ref: "#/components/schemas/FeedsAnswer" } } } }
        "429": *limited
        default: *failure
  /shelfrank.js:
    get:
      operationId: getStorefrontScript
      summary: The script that defines the shelfrank-list and shelfrank-badge elements
      tags: [boards]
      x-scope: public
      security: []
      responses:
        "200": { description: The script., content: { text/javascript: {} } }
        "304": { description: It has not changed. }
        default: *failure
  /healthz:
    get:
      operationId: getHealth
      summary: Whether the process runs
      tags: [operations]
      x-scope: public
      security: []
      responses: &probeResponses
        "200": { description: It does., content: { application/json: { schema: { $ref: "#/components/schemas/ProbeAnswer" } } } }
        default: *failure
  /readyz:
    get:
      operationId: getReadiness
      summary: Whether this replica takes traffic
      tags: [operations]
      x-scope: public
      security: []
      responses: *probeResponses
  /openapi.json:
    get:
      operationId: getOpenAPI
      summary: This document
      tags: [operations]
      x-scope: public
      security: []
      responses:
        "200": { description: The document., content: { application/json: { schema: { type: object } } } }

components:
  securitySchemes:
    key: { type: http, scheme: bearer, description: "A secret from `shelfrank keys create`." }

  parameters:
    period: { name: period, in: query, description: Any case is read., schema: { type: string, default: DAILY, enum: [DAILY, WEEKLY, MONTHLY, LAST_30_DAYS, HOURLY, TRENDING] } }
    date:
      name: date
      in: query
      description: A shop day, as 2026-04-15 or 20260415. By default today, yesterday for LAST_30_DAYS, and the newest published board for WEEKLY and MONTHLY. With a list it needs a read key.
      schema: &day { type: string, pattern: '^\d{4}-?\d{2}-?\d{2}$' }
    hour: { name: hour, in: query, description: "An hour of the last 7 days, as 2026041510 in shop time or any RFC 3339 instant in it. By default now.", schema: { type: string } }
    from: { name: from, in: query, description: "The first day of a span of up to 366, in place of period and date. Needs a read key.", schema: *day }
    to: { name: to, in: query, description: The last day of the span., schema: *day }
    by: { name: by, in: query, description: All but score need a read key., schema: { type: string, default: score, enum: [score, orders, units, revenue] } }
    category: { name: category, in: query, description: A category with those nested in it., example: Shoes > Trail, schema: { type: string } }
    brand: { name: brand, in: query, description: "A brand. With a category, both must hold.", schema: { type: string } }
    segment:
      name: segment
      in: query
      description: >-
        A name and a value. Values of one name add up, and different names must all hold.
        A name that is not in SHELFRANK_PUBLIC_SEGMENTS needs a read key.
      example: ["market:de"]
      schema: { type: array, maxItems: 64, items: { type: string } }
    include: { name: include, in: query, description: "unblocked adds hidden and sold-out products, and all adds blocked ones too. Both need a read key.", schema: { type: string, default: listed, enum: [listed, unblocked, all] } }
    variants: { name: variants, in: query, description: "apart ranks each id by itself, and not under its parent.", schema: { type: string, default: together, enum: [together, apart] } }
    list: { name: list, in: query, description: "The name of a list, in place of a period and a measure. It is not filled.", example: best-sellers, schema: &listName { type: string, pattern: "^[a-z0-9][a-z0-9_-]{0,63}$" } }
    name: { name: name, in: path, required: true, example: best-sellers, schema: *listName }
    page: { name: page, in: query, schema: { type: integer, default: 0, minimum: 0 } }
    size: { name: size, in: query, schema: { type: integer, default: 20, minimum: 1, maximum: 100 } }
    format: { name: format, in: query, schema: { type: string, default: json, enum: [json, csv] } }
    id: { name: id, in: path, required: true, description: "A product's id, of up to 128 bytes.", schema: { type: string } }
    room: { name: room, in: path, required: true, schema: { type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$" } }
    ticket: { name: ticket, in: path, required: true, schema: { type: string } }

  responses:
    Page:
      description: The page. Past the end its content is empty.
      headers:
        ETag: { required: true, schema: { type: string } }
        Shelfrank-Stale-Seconds: { description: "While the ledger is out of reach, how long ago the answer was right.", schema: { type: integer } }
      content:
        application/json: { schema: { $ref: "#/components/schemas/PageAnswer" } }
        text/csv: { schema: { type: string } }
    NotModified:
      description: The ETag in If-None-Match still holds.
    TooManyRequests:
      description: A limit is reached. Refusals are not counted.
      headers:
        Retry-After: { required: true, description: Seconds until there is room., schema: { type: integer, minimum: 1 } }
        RateLimit-Limit: { schema: { type: integer } }
        RateLimit-Remaining: { schema: { type: integer } }
        RateLimit-Reset: { schema: { type: integer } }
      content: { application/json: { schema: { $ref: "#/components/schemas/Failure" } } }
    Failure:
      description: 400 names the bad parameter. 401 wants a good key, and 403 another scope. After a 503, try again.
      headers:
        Retry-After: { description: "With a 503, the seconds to wait.", schema: { type: integer } }
      content: { application/json: { schema: { $ref: "#/components/schemas/Failure" } } }

  schemas:
    Failure:
      type: object
      required: [meta]
      properties:
        meta:
          type: object
          required: [result, errorCode, message]
          properties:
            result: { type: string, enum: [FAIL] }
            errorCode: { type: string, example: BAD_REQUEST }
            message: { type: string, example: size must be between 1 and 100 }
    Success:
      type: object
      required: [result]
      properties: { result: { type: string, enum: [SUCCESS] } }

    ProbeAnswer:
      <<: &answer { type: object, required: [meta, data] }
      properties:
        meta: &success { $ref: "#/components/schemas/Success" }
        data: { type: object, required: [status], properties: { status: { type: string, enum: [ok] } } }
    PageAnswer: { <<: *answer, properties: { meta: *success, data: { $ref: "#/components/schemas/Page" } } }
    ExportAnswer: { <<: *answer, properties: { meta: *success, data: { $ref: "#/components/schemas/Export" } } }
    WeightsAnswer: { <<: *answer, properties: { meta: *success, data: { $ref: "#/components/schemas/Weights" } } }
    ProductAnswer: { <<: *answer, properties: { meta: *success, data: { $ref: "#/components/schemas/Product" } } }
    ReceiptAnswer: { <<: *answer, properties: { meta: *success, data: { $ref: "#/components/schemas/Receipt" } } }
    RoomAnswer: { <<: *answer, properties: { meta: *success, data: { $ref: "#/components/schemas/Room" } } }
    TicketAnswer: { <<: *answer, properties: { meta: *success, data: { $ref: "#/components/schemas/Ticket" } } }
    GroupsAnswer: { <<: *answer, properties: { meta: *success, data: { $ref: "#/components/schemas/Groups" } } }
    HistoryAnswer: { <<: *answer, properties: { meta: *success, data: { $ref: "#/components/schemas/History" } } }
    KeyAnswer: { <<: *answer, properties: { meta: *success, data: { $ref: "#/components/schemas/Key" } } }
    StatusAnswer: { <<: *answer, properties: { meta: *success, data: { $ref: "#/components/schemas/Status" } } }
    ExplanationAnswer: { <<: *answer, properties: { meta: *success, data: { $ref: "#/components/schemas/Explanation" } } }
    SearchAnswer:
      <<: *answer
      properties:
        meta: *success
        data: { type: object, required: [content], properties: { content: { type: array, items: { $ref: "#/components/schemas/CatalogEntry" } } } }
    FeedsAnswer:
      <<: *answer
      properties:
        meta: *success
        data: { type: object, required: [content], properties: { content: { type: array, items: { $ref: "#/components/schemas/Feed" } } } }
    RanksAnswer:
      <<: *answer
      properties:
        meta: *success
        data: { type: object, required: [content], properties: { content: { type: array, items: { $ref: "#/components/schemas/ProductRanks" } } } }
    SignalsAnswer:
      <<: *answer
      properties:
        meta: *success
        data: { type: object, required: [content], properties: { content: { type: array, items: { $ref: "#/components/schemas/Signal" } } } }
    RecipeAnswer: { <<: *answer, properties: { meta: *success, data: { $ref: "#/components/schemas/Recipe" } } }
    RecipesAnswer:
      <<: *answer
      properties:
        meta: *success
        data: { type: object, required: [content], properties: { content: { type: array, items: { $ref: "#/components/schemas/Recipe" } } } }
    DeletedListAnswer:
      <<: *answer
      properties:
        meta: *success
        data: { type: object, required: [name, reset], properties: { name: { type: string }, reset: { type: boolean, description: "It is built in, and has its first recipe again." } } }
    BacktestAnswer:
      <<: *answer
      properties:
        meta: *success
        data:
          type: object
          required: [list, from, to, size, orders, caught, catchRates, unknown, days]
          properties:
            list: { $ref: "#/components/schemas/Recipe" }
            from: { type: string, format: date }
            to: { type: string, format: date }
            size: { type: integer }
            orders: { type: integer, description: An order counts once for each of its products. }
            caught: &caught
              type: object
              description: The orders that went to the top of list, yesterday, week, 30Days, 90Days, allTime and hindsight.
              additionalProperties: { type: integer }
            catchRates: { type: object, description: "The same, as shares from 0 to 1.", additionalProperties: { type: number } }
            unknown: { type: array, description: What a backtest cannot know., items: { type: string } }
            days:
              type: array
              items:
                type: object
                required: [date, orders, caught, halfLifeDays, top]
                properties:
                  date: { type: string, format: date }
                  orders: { type: integer }
                  caught: *caught
                  halfLifeDays: { type: number }
                  top: { type: array, description: The ids on the list that morning., items: { type: string } }
    BlocksAnswer:
      <<: *answer
      properties:
        meta: *success
        data: { type: object, required: [content], properties: { content: { type: array, items: { $ref: "#/components/schemas/Block" } } } }
    BlockAnswer:
      <<: *answer
      properties:
        meta: *success
        data: { type: object, required: [productId, blocked], properties: { productId: { type: string }, blocked: { type: boolean } } }
    ErasedAnswer:
      <<: *answer
      properties:
        meta: *success
        data:
          type: object
          required: [likes, deadLetters, tickets, dryRun]
          properties: { likes: { type: integer }, deadLetters: { type: integer }, tickets: { type: integer }, dryRun: { type: boolean } }
    RoomsAnswer:
      <<: *answer
      properties:
        meta: *success
        data: { type: object, required: [rooms], properties: { rooms: { type: array, items: { $ref: "#/components/schemas/Room" } } } }
    DeletedRoomAnswer:
      <<: *answer
      properties:
        meta: *success
        data: { type: object, required: [room], properties: { room: { type: string } } }
    RoomStatusAnswer:
      <<: *answer
      properties:
        meta: *success
        data:
          type: object
          required: [closed, requireUser]
          properties: { closed: { type: boolean }, requireUser: { type: boolean }, shopUrl: { type: string } }
    VerdictAnswer:
      <<: *answer
      properties:
        meta: *success
        data: { type: object, required: [valid, userId], properties: { valid: { type: boolean }, userId: &optionalText { type: string, nullable: true } } }

    Page:
      type: object
      required: [period, by, windowDays, aggregatedAt, page, size, totalElements, totalPages, content]
      properties:
        <<: &heading
          period: { type: string, enum: [DAILY, WEEKLY, MONTHLY, LAST_30_DAYS, HOURLY, TRENDING, CUSTOM, LIST] }
          list: { type: string }
          halfLifeDays: { type: number, format: double, description: "Of a list, in this category, brand and segment. Needs a read key." }
          baseDate: { type: string, format: date }
          yearMonth: { type: string, example: 2026-04 }
          hour: { type: string, format: date-time }
          from: { type: string, format: date }
          to: { type: string, format: date }
          by: { type: string, enum: [score, orders, units, revenue] }
          category: { type: string }
          brand: { type: string }
          variants: { type: string, enum: [apart] }
          segment: { type: array, items: { type: string }, description: "The segment asked for, as in market:de. Absent for the whole shop." }
          windowDays: { type: integer, description: The days in the window that have data. }
          aggregatedAt:
            type: string
            format: date-time
            nullable: true
            description: >-
              When the board last changed or was built, or null without data. For a caller who may not see scores,
              the start of the current minute, or null for an empty board.
          totalElements: { type: integer }
        staleSeconds: { type: integer, description: "While the ledger is out of reach, how long ago the page was right." }
        weights: { $ref: "#/components/schemas/Weights" }
        page: { type: integer }
        size: { type: integer }
        totalPages: { type: integer }
        content: { type: array, items: { $ref: "#/components/schemas/Item" } }
    Export:
      type: object
      required: [period, by, windowDays, aggregatedAt, totalElements, content]
      properties:
        <<: *heading
        content:
          type: array
          items:
            anyOf:
              - $ref: "#/components/schemas/Item"
              - type: object
                description: With details=false.
                required: [rank, productId, score]
                additionalProperties: false
                properties: { rank: &rank { type: integer, minimum: 1 }, productId: { type: string }, score: &number { type: number, format: double } }
    Item:
      type: object
      required: [rank, productId, productName, brandName, price, currency, imageUrl, url, inStock, attributes, previousRank]
      properties:
        rank: *rank
        <<: &listing
          productId: { type: string }
          productName: *optionalText
          brandName: *optionalText
          price: &optionalNumber { type: number, format: double, nullable: true }
          currency: { <<: *optionalText, description: "That of the price: the segment's own, or else the shop's." }
          imageUrl: *optionalText
          url: *optionalText
          inStock: { type: boolean }
          attributes: &attributes { type: object, nullable: true, additionalProperties: true, description: "Up to 4 KiB, returned as the catalog gave it." }
        score: { <<: *number, description: "The value ranked by. Needs a read key, unless the shop's scores are public." }
        previousRank: { <<: *rank, nullable: true, description: "On the board one period earlier, or on the list when the day began." }
        filled: { type: boolean, description: "It only makes up a short list, and has no score or breakdown. Absent otherwise." }
        hidden: { type: boolean, description: "Absent unless true, which needs include." }
        blocked: { type: boolean, description: "Absent unless true, which needs include=all." }
        breakdown: { $ref: "#/components/schemas/Breakdown" }
        present:
          type: object
          description: In a preview, the product's place under the shop's weights.
          required: [rank, score]
          properties: { rank: &optionalRank { <<: *rank, nullable: true }, score: *optionalNumber }
    Breakdown:
      type: object
      description: The counts behind a value. Needs a read key.
      required: [views, likes, orders, units, revenue, signals, carriedOver, points]
      properties:
        views: &count { type: integer, format: int64 }
        likes: *count
        orders: *count
        units: *count
        revenue: *number
        signals: { type: object, description: "Every signal's count, by its name.", additionalProperties: *count }
        carriedOver: *number
        points:
          type: object
          description: The points that each part gave. Those of signals, amount and carriedOver add up to the score.
          required: [views, likes, orders, signals, amount, carriedOver]
          properties: { views: *number, likes: *number, orders: *number, signals: { type: object, additionalProperties: *number }, amount: *number, carriedOver: *number }
        ordersInYear: { <<: *count, description: "On a list, the orders of its 365 days. There the other counts are of its last day, and carriedOver is what the days before are worth." }
        earlierPoints: { <<: *number, description: "On the trending board, the points of the 24 hours before." }
    Weights:
      type: object
      required: [view, like, order, amount, carryOver]
      properties: { view: *number, like: *number, order: *number, amount: *number, carryOver: *number }
      additionalProperties: { <<: *number, description: "The weight of a further signal, such as cart." }
    Signal:
      type: object
      required: [name, eventType, own]
      properties: { name: { type: string }, eventType: { type: string }, own: { type: boolean, description: The shop has added it. } }
    RecipeChange:
      type: object
      properties: &recipe
        name: *listName
        weights: { type: object, nullable: true, description: "Those that count, or null for the shop's.", example: { order: 1, cart: 0.3 }, additionalProperties: *number }
        halfLife: { description: In days., oneOf: [{ type: string, enum: [auto] }, { <<: *number, minimum: 0.5, maximum: 3650 }] }
        minOrders: { type: integer, minimum: 0, maximum: 1000000, description: The orders that a product needs in the list's 365 days. }
        launchedWithin: { type: integer, minimum: 0, maximum: 3650, description: "Only products launched in this many days, or with 0 all." }
        borrow: { type: integer, minimum: 0, maximum: 10, description: "In a segment, the whole shop's tenth product gains this many times the largest weight, and the others in proportion." }
        cacheSeconds: { type: integer, minimum: 0, maximum: 86400 }
        private: { type: boolean, description: It needs a read key. }
    Recipe:
      type: object
      required: [name, weights, halfLife, minOrders, launchedWithin, borrow, cacheSeconds, private]
      properties: *recipe

    ProductRanks:
      type: object
      required: [productId, rank, ranks, categoryRanks]
      properties:
        productId: { type: string }
        <<: &productRanks
          rank: { <<: *optionalRank, description: "Today's rank, or that on the list, however deep." }
          ranks:
            type: object
            description: The weekly and monthly ranks reach only as deep as a board.
            required: [hourly, daily, weekly, monthly]
            properties: { hourly: *optionalRank, daily: *optionalRank, weekly: *optionalRank, monthly: *optionalRank }
          categoryRanks:
            type: array
            items: { type: object, required: [category, rank], properties: { category: { type: string }, rank: *rank } }
    CatalogEntry:
      type: object
      required: [productId, productName, brandName, categories, price, currency, imageUrl, url, launchedAt, attributes, parentId, hidden, inStock, blocked]
      properties: &catalogEntry
        <<: *listing
        categories: { type: array, items: { type: string } }
        parentId: *optionalText
        launchedAt: { type: string, format: date-time, nullable: true }
        hidden: { type: boolean }
        blocked: { type: boolean }
    Product:
      type: object
      required: [productId, productName, brandName, categories, price, currency, imageUrl, url, launchedAt, attributes, parentId, hidden, inStock, blocked, rank, ranks, categoryRanks]
      properties:
        <<: [*catalogEntry, *productRanks]
    Explanation:
      type: object
      description: All but product describe rankedAs, which is the product itself or the top parent of a variant.
      required: [product, rankedAs, rank, reasons, breakdown]
      properties:
        product: { $ref: "#/components/schemas/CatalogEntry" }
        rankedAs: { $ref: "#/components/schemas/CatalogEntry" }
        rank: { <<: *optionalRank, description: "However deep, or null if there are reasons." }
        reasons:
          type: array
          description: All that keeps it off the board. NO_VALUE means that it meets every condition, but has no value above 0.
          items: { type: string, enum: [BLOCKED, HIDDEN, OUT_OF_STOCK, OTHER_GROUP, TOO_FEW_ORDERS, NOT_NEW, NO_VALUE] }
        score: { <<: *number, description: Absent without a rank. }
        breakdown: { $ref: "#/components/schemas/Breakdown" }
        above:
          type: object
          description: The product one rank higher.
          required: [productId, productName, score]
          properties: { productId: { type: string }, productName: *optionalText, score: *number }
        halfLifeDays: { <<: *number, description: Of a list. }
        minOrders: { type: integer, description: "The list's condition, if it has one." }
        launchedWithin: { type: integer, description: "The list's condition, if it has one." }
    History:
      type: object
      required: [productId, depth, content]
      properties:
        productId: { type: string }
        depth: { type: integer, description: How far down a board reaches. Below it the rank is null. }
        content:
          type: array
          description: The oldest first.
          items:
            type: object
            required: [rank]
            properties:
              from: { type: string, format: date }
              to: { type: string, format: date }
              hour: { type: string, format: date-time }
              rank: *optionalRank
              score: { <<: *number, description: "Needs a read key, unless the shop's scores are public." }
        breakdown: { $ref: "#/components/schemas/Breakdown" }
    Groups:
      type: object
      required: [categories, brands, segments, lists]
      properties:
        categories: &texts { type: array, items: { type: string } }
        brands: *texts
        segments: { type: object, description: "The values of each name. Without a read key, only of the public names.", additionalProperties: *texts }
        lists: { <<: *texts, description: "The names of the lists. Without a read key, only of the public ones." }
    Key:
      type: object
      required: [name, scope]
      properties: { name: *optionalText, scope: { <<: *optionalText, description: "read, ingest or admin." } }
    Status:
      type: object
      required: [today, hour, timezone, healthy, boards]
      properties:
        today: { type: string, format: date }
        hour: { type: string, format: date-time, description: The start of the present hour. }
        timezone: { type: string }
        data:
          type: object
          description: The first and the last day on which anything is counted; absent without any. For a caller who may not see scores, today is left out.
          required: [from, to]
          properties: { from: { type: string, format: date }, to: { type: string, format: date } }
        staleSeconds: { type: integer, description: "While the ledger is out of reach, for how long it has been." }
        currency: { type: string, description: Absent until the shop has one. }
        healthy: { type: boolean }
        boards:
          type: array
          items:
            type: object
            required: [period, ageSeconds]
            properties:
              period: { type: string, enum: [HOURLY, DAILY, WEEKLY, MONTHLY] }
              to: { type: string, format: date, description: The last day of the board that is given when no date is asked for. }
              ageSeconds:
                type: integer
                nullable: true
                description: >-
                  Since the current board changed or was built, or null if there is none. For a caller who may not see scores,
                  it follows the clock and counts from the start of the minute.
        lag: { type: integer, format: int64, description: Records in Kafka that are not booked yet. Needs a read key; absent while Kafka is away. }
        problems: { type: array, items: { type: string }, description: Why it is not healthy. Needs a read key. }
        troubles:
          type: array
          description: The tasks that are failing in any role, oldest first, including a proxy that is not listed. Needs a read key; absent without any.
          items:
            type: object
            required: [role, host, task, error, since, unhealthy]
            properties:
              role: { type: string }
              host: { type: string }
              task: { type: string }
              error: { type: string, description: The latest. }
              since: { type: string, format: date-time }
              unhealthy: { type: boolean, description: "False for a failure that has only just begun, and for mere advice." }
        temporalUiUrl: { type: string, description: Needs a read key. }
    Block:
      type: object
      required: [productId, productName, blockedBy, blockedAt]
      description: A variant has rankedAs, its top parent. Blocking the variant does not block that.
      properties:
        productId: { type: string }
        productName: *optionalText
        blockedBy: { type: string }
        blockedAt: { type: string, format: date-time }
        rankedAs: { $ref: "#/components/schemas/CatalogEntry" }
    Feed:
      type: object
      required: [name, list, to, destination, everySeconds, state]
      properties:
        name: { type: string }
        list: { type: string }
        segment: *texts
        to: { type: string, enum: [meilisearch, opensearch, kafka, webhook] }
        destination: { type: string, description: "In a few words. Of a webhook, only the host." }
        everySeconds: { type: integer }
        state:
          type: string
          enum: [FAILING, OVERDUE, WAITING, SYNCED]
          description: Its last attempt failed; a sync has been due for over 15 minutes; it has not been synced yet; or none of these.
        syncedAt: { type: string, format: date-time, description: When the last complete sync ended. }
        error: { type: string, description: Why the last attempt failed. }

    Id:
      description: Text of up to 128 bytes. The integer 101 and the string "101" are one id.
      oneOf: [{ type: string }, { type: integer, format: int64 }]
    Amount:
      description: In major units, up to 10^12, rounded to four decimals.
      oneOf: [*number, { type: string }]
    Event:
      type: object
      description: Fields stand at the top level or under payload. Unknown fields are ignored.
      additionalProperties: true
      properties:
        <<: &eventFields
          eventType:
            type: string
            description: >-
              PRODUCT_VIEWED, PRODUCT_CARTED, PRODUCT_LIKED, PRODUCT_UNLIKED, PRODUCT_UPDATED, ORDER_CREATED, ORDER_CANCELLED,
              ORDER_UPDATED, ORDER_LINE_UPDATED, ORDER_EXPIRED, ORDER_REFUNDED, or the type of one of the shop's own signals.
          eventId: *idValue
          occurredAt:
            description: RFC 3339, in shop time if it has no offset; or Unix seconds, milliseconds or microseconds. By default the time of arrival.
            oneOf: [{ type: string }, *number]
          productId: *idValue
          userId: *idValue
          visitorId: *idValue
          orderId: *idValue
          lineId: *idValue
          placedAt: { description: When the order of an update was placed., oneOf: [{ type: string }, *number] }
          discount: &amount { $ref: "#/components/schemas/Amount" }
          currency: { type: string }
          segment: { type: object, description: Where it happened., additionalProperties: true, example: { market: de, channel: app } }
          items:
            type: array
            maxItems: 10000
            items:
              type: object
              required: [productId]
              properties:
                productId: *idValue
                quantity: *count
                finalAmount: *amount
                unitPrice: *amount
                discount: *amount
          productName: *optionalText
          brandName: *optionalText
          categories: { type: array, nullable: true, items: { type: string } }
          price: *optionalNumber
          imageUrl: *optionalText
          url: *optionalText
          launchedAt: { <<: *optionalText, description: A date or a time. }
          attributes: *attributes
          parentId: *optionalText
          hidden: { type: boolean, nullable: true }
          inStock: { type: boolean, nullable: true }
        payload: { type: object, additionalProperties: true, properties: *eventFields }
    Receipt:
      type: object
      required: [accepted, rejected]
      properties:
        accepted: { type: integer }
        skipped: { type: integer, description: The events that a mapping left out on purpose. }
        rejected:
          type: array
          items:
            type: object
            required: [index, reason]
            properties: { index: { type: integer, description: "The place in the array, from 0." }, reason: { type: string } }

    RoomSettings:
      type: object
      required: [capacity]
      properties: &roomSettings
        capacity: { type: integer, minimum: 1, maximum: 1000000, description: The passes that may be valid at once. }
        admitPerSecond: { <<: *number, minimum: 0.001, maximum: 1000000 }
        passSeconds: { type: integer, minimum: 1, maximum: 86400, default: 600 }
        graceSeconds: { type: integer, minimum: 1, maximum: 86400, default: 60, description: How long a waiting ticket may go neither polled nor streamed. }
        maxWaiting: { type: integer, minimum: 1, maximum: 10000000, default: 250000 }
        opensAt: { type: string, format: date-time }
        paused: { type: boolean, default: false }
        closed: { type: boolean, default: false }
        requireUser: { type: boolean, default: false }
        redirectUrl: { type: string, description: Where the page sends an admitted buyer. }
        shopUrl: { type: string, description: Where the page links back to. The default is the front page of the site in redirectUrl. }
    Room:
      type: object
      required: [room, capacity, passSeconds, graceSeconds, maxWaiting, paused, closed, requireUser, waiting, inside, joined, admitted, ended, admittedPerSecond]
      properties:
        <<: *roomSettings
        room: { type: string }
        waiting: { type: integer }
        inside: { type: integer }
        joined: { type: integer }
        admitted: { type: integer }
        ended: { type: object, description: By reason., additionalProperties: { type: integer } }
        admittedPerSecond: *optionalNumber
    Ticket:
      type: object
      required: [ticket, state, position, progressPercent, waitSeconds]
      properties:
        ticket: { type: string }
        state: { type: string, enum: [WAITING, ADMITTED, ENDED] }
        position: *optionalRank
        progressPercent: { type: integer, minimum: 0, maximum: 100 }
        waitSeconds: { type: integer, nullable: true, description: An estimate. }
        paused: { type: boolean }
        opensAt: { type: string, format: date-time }
        pass: { type: string, description: Present once admitted. }
        passExpiresAt: { type: string, format: date-time }
        redirectUrl: { type: string }
        reason: { type: string, enum: [LEFT, FINISHED, CONSUMED, EXPIRED, SILENT, CLOSED, ERASED, DELETED, LOST] }
