openapi: 3.1.0
info:
  title: plygrid
  version: "1"
  description: >-
    Chess and Go analysis over HTTP, with the tokens and limits of the gRPC API. A client that goes
    away cancels its work. Evaluations are from White's view in chess, and from Black's in Go.
    Replies may gain fields in later releases.
  license: { name: GPL-3.0-or-later, identifier: GPL-3.0-or-later }
servers:
  - url: ..
    description: Wherever this description was fetched from, also behind a proxy.
security:
  - token: []
  - {}

paths:
  /api/position:
    post:
      operationId: analysePosition
      summary: Analyse a position, and answer once
      description: Without a limit, the search takes 5 seconds. `infinite` needs the stream.
      requestBody: { $ref: "#/components/requestBodies/PositionQuery" }
      responses:
        "200":
          description: The final update.
          content: { application/json: { schema: { $ref: "#/components/schemas/Update" } } }
        default: { $ref: "#/components/responses/Refusal" }

  /api/position/stream:
    post:
      operationId: streamPosition
      summary: Analyse a position, and stream better answers as they are found
      requestBody: { $ref: "#/components/requestBodies/PositionQuery" }
      responses:
        "200":
          description: >-
            JSON Lines: an `Update` on each. The last is final, or is an `Error`. Spaces before a
            line keep a silent connection open.
          content: { application/x-ndjson: {} }
        default: { $ref: "#/components/responses/Refusal" }

  /api/games:
    post:
      operationId: analyseGames
      summary: Analyse the games of a file of up to 8 MiB, and stream them in order
      parameters:
        - { $ref: "#/components/parameters/streamFormat" }
        - { $ref: "#/components/parameters/table" }
        - { $ref: "#/components/parameters/name" }
        - { $ref: "#/components/parameters/game" }
        - { $ref: "#/components/parameters/engine" }
        - { $ref: "#/components/parameters/nodes" }
        - { $ref: "#/components/parameters/depth" }
        - { $ref: "#/components/parameters/movetime" }
        - { $ref: "#/components/parameters/playouts" }
        - { $ref: "#/components/parameters/effort" }
        - { $ref: "#/components/parameters/existingEvals" }
        - { $ref: "#/components/parameters/cache" }
        - { $ref: "#/components/parameters/reuse" }
        - { $ref: "#/components/parameters/games" }
        - { $ref: "#/components/parameters/encoding" }
        - { $ref: "#/components/parameters/komi" }
        - { $ref: "#/components/parameters/rules" }
      requestBody: { $ref: "#/components/requestBodies/File" }
      responses:
        "200": { $ref: "#/components/responses/Games" }
        default: { $ref: "#/components/responses/Refusal" }

  /api/review:
    post:
      operationId: reviewGames
      summary: The same, with all that it takes to show the games without knowing their rules
      parameters:
        - name: progress
          in: query
          description: Also send a `Progress` line twice a second while positions are being evaluated.
          schema: { type: boolean, default: false }
        - { $ref: "#/components/parameters/name" }
        - { $ref: "#/components/parameters/game" }
        - { $ref: "#/components/parameters/engine" }
        - { $ref: "#/components/parameters/nodes" }
        - { $ref: "#/components/parameters/depth" }
        - { $ref: "#/components/parameters/movetime" }
        - { $ref: "#/components/parameters/playouts" }
        - { $ref: "#/components/parameters/effort" }
        - { $ref: "#/components/parameters/existingEvals" }
        - { $ref: "#/components/parameters/cache" }
        - { $ref: "#/components/parameters/reuse" }
        - { $ref: "#/components/parameters/games" }
        - { $ref: "#/components/parameters/encoding" }
        - { $ref: "#/components/parameters/komi" }
        - { $ref: "#/components/parameters/rules" }
      requestBody: { $ref: "#/components/requestBodies/File" }
      responses:
        "200":
          description: >-
            JSON Lines: a `ChessReview`, a `GoReview` or a `Rejected` for each game. If the analysis
            breaks off, the last line is an `Error`.
          content: { application/x-ndjson: {} }
        default: { $ref: "#/components/responses/Refusal" }

  /api/cloud-eval:
    get:
      operationId: cloudEval
      summary: Look a chess position up in the cache, as Lichess's API does
      description: It never starts a search. Castling is written as king takes rook, `e1h1`.
      parameters:
        - name: fen
          in: query
          required: true
          schema: { type: string }
          example: rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1
        - { name: multiPv, in: query, schema: { type: integer, minimum: 1, maximum: 4294967295, default: 1 } }
        - { name: variant, in: query, schema: { type: string, enum: [standard, chess960, fromPosition] } }
        - name: engine
          in: query
          description: Only this engine's word. By default, that of the best engine that has one.
          schema: { type: string }
      responses:
        "200":
          description: The deepest evaluation with that many lines.
          content: { application/json: { schema: { $ref: "#/components/schemas/CloudEval" } } }
        default: { $ref: "#/components/responses/Refusal" }

  /api/board:
    post:
      operationId: board
      summary: Play chess moves, and list the legal ones
      requestBody: { $ref: "#/components/requestBodies/ChessPosition" }
      responses:
        "200":
          description: The position after the moves.
          content: { application/json: { schema: { $ref: "#/components/schemas/Board" } } }
        default: { $ref: "#/components/responses/Refusal" }

  /api/explain:
    post:
      operationId: explain
      summary: The hand-written evaluation of a chess position, term by term
      requestBody: { $ref: "#/components/requestBodies/ChessPosition" }
      responses:
        "200":
          description: In centipawns.
          content: { application/json: { schema: { $ref: "#/components/schemas/Explanation" } } }
        default: { $ref: "#/components/responses/Refusal" }

  /api/score:
    post:
      operationId: score
      summary: Count a Go position, or estimate one that is not over
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/GoPosition" }
            example: { size: 9, moves: [E5, C3] }
      responses:
        "200":
          description: The result, the dead stones and the territory.
          content: { application/json: { schema: { $ref: "#/components/schemas/Score" } } }
        default: { $ref: "#/components/responses/Refusal" }

  /api/jobs:
    get:
      operationId: listJobs
      summary: The jobs that the token may see, oldest first
      responses:
        "200":
          description: The jobs.
          content:
            application/json:
              schema:
                type: object
                required: [jobs]
                properties: { jobs: { type: array, items: { $ref: "#/components/schemas/Job" } } }
        default: { $ref: "#/components/responses/Refusal" }
    post:
      operationId: submitJob
      summary: Submit a file as a job, which goes on without its client
      parameters:
        - name: key
          in: query
          description: Submitting again with the same key gives the same job, and finishes a broken upload.
          schema: { type: string }
        - name: format
          in: query
          description: Of the parts in the coordinator's storage. The result can be fetched in any.
          schema: { type: string, enum: [pgn, sgf, jsonl, csv, parquet], default: parquet }
        - { $ref: "#/components/parameters/name" }
        - { $ref: "#/components/parameters/game" }
        - { $ref: "#/components/parameters/engine" }
        - { $ref: "#/components/parameters/nodes" }
        - { $ref: "#/components/parameters/depth" }
        - { $ref: "#/components/parameters/movetime" }
        - { $ref: "#/components/parameters/playouts" }
        - { $ref: "#/components/parameters/effort" }
        - { $ref: "#/components/parameters/existingEvals" }
        - { $ref: "#/components/parameters/cache" }
        - { $ref: "#/components/parameters/reuse" }
        - { $ref: "#/components/parameters/games" }
        - { $ref: "#/components/parameters/encoding" }
        - { $ref: "#/components/parameters/komi" }
        - { $ref: "#/components/parameters/rules" }
      requestBody: { $ref: "#/components/requestBodies/File" }
      responses:
        "201":
          description: The job is stored, with all of its input.
          content: { application/json: { schema: { $ref: "#/components/schemas/Job" } } }
          links:
            get: { operationId: getJob, parameters: { id: "$response.body#/id" } }
            result: { operationId: fetchJob, parameters: { id: "$response.body#/id" } }
            pause: { operationId: pauseJob, parameters: { id: "$response.body#/id" } }
            resume: { operationId: resumeJob, parameters: { id: "$response.body#/id" } }
            cancel: { operationId: cancelJob, parameters: { id: "$response.body#/id" } }
        default: { $ref: "#/components/responses/Refusal" }

  /api/jobs/{id}:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      operationId: getJob
      summary: A job's progress
      responses:
        "200": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Refusal" }

  /api/jobs/{id}/cancel:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      operationId: cancelJob
      summary: End a job for good; its finished games stay
      responses:
        "200": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Refusal" }

  /api/jobs/{id}/pause:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      operationId: pauseJob
      summary: Pause a job
      responses:
        "200": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Refusal" }

  /api/jobs/{id}/resume:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      operationId: resumeJob
      summary: Let a paused job go on
      responses:
        "200": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Refusal" }

  /api/jobs/{id}/result:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      operationId: fetchJob
      summary: A job's games, in order; 409 until it is done
      parameters:
        - { $ref: "#/components/parameters/streamFormat" }
        - { $ref: "#/components/parameters/table" }
        - name: partial
          in: query
          description: Take every game that is finished, in the order of the input.
          schema: { type: boolean, default: false }
      responses:
        "200": { $ref: "#/components/responses/Games" }
        default: { $ref: "#/components/responses/Refusal" }

  /api/info:
    get:
      operationId: info
      summary: What the coordinator offers to this token
      responses:
        "200":
          description: The engines, and the token's scope and caps.
          content: { application/json: { schema: { $ref: "#/components/schemas/Info" } } }
        default: { $ref: "#/components/responses/Refusal" }

  /api/status:
    get:
      operationId: status
      summary: Workers, load, cache hits and unfinished jobs
      responses:
        "200":
          description: The cluster at this moment.
          content: { application/json: { schema: { $ref: "#/components/schemas/Status" } } }
        default: { $ref: "#/components/responses/Refusal" }

  /api/demand/{pool}:
    get:
      operationId: demand
      summary: The figure that an autoscaler follows
      parameters: [{ name: pool, in: path, required: true, schema: { type: string }, example: main }]
      responses:
        "200":
          description: The pool's slots, and those that work could use.
          content:
            application/json:
              schema:
                type: object
                required: [pool, slots, demand_slots]
                properties: { pool: { type: string }, slots: { type: integer }, demand_slots: { type: integer } }
        default: { $ref: "#/components/responses/Refusal" }

components:
  securitySchemes:
    token: { type: http, scheme: bearer, description: Needed if the coordinator was given tokens. }

  parameters:
    id: { name: id, in: path, required: true, schema: { type: string, pattern: "^[0-9a-f]{16}$" } }
    streamFormat:
      { name: format, in: query, schema: { type: string, enum: [jsonl, pgn, sgf, csv, parquet, html], default: jsonl } }
    table:
      name: table
      in: query
      description: For csv and parquet.
      schema: { type: string, enum: [moves, games, rejects], default: moves }
    name:
      name: name
      in: query
      description: The file's name, for messages.
      schema: { type: string, minLength: 1, maxLength: 255, default: upload }
    game:
      name: game
      in: query
      description: By default, what the file looks like.
      schema: { type: string, enum: [chess, go] }
    engine: { name: engine, in: query, description: An engine on offer., schema: { type: string, default: auto } }
    nodes:
      name: nodes
      in: query
      description: In chess, for each position; 100,000 without any limit.
      schema: { $ref: "#/components/schemas/Nodes" }
    depth: { name: depth, in: query, schema: { $ref: "#/components/schemas/Depth" } }
    movetime: { name: movetime, in: query, schema: { $ref: "#/components/schemas/Movetime" } }
    playouts:
      name: playouts
      in: query
      description: In Go, for each position; by default 2,000.
      schema: { $ref: "#/components/schemas/Playouts" }
    effort: { name: effort, in: query, schema: { type: string, enum: [adaptive, even], default: adaptive } }
    existingEvals:
      { name: existing_evals, in: query, schema: { type: string, enum: [replace, keep], default: replace } }
    cache: { name: cache, in: query, description: Read and write the cache., schema: { type: boolean, default: true } }
    komi: { name: komi, in: query, description: "In Go, in place of each game's own.", schema: { type: number, multipleOf: 0.5, minimum: -400, maximum: 400 } }
    rules: { name: rules, in: query, description: "In Go, in place of each game's own.", schema: { $ref: "#/components/schemas/GoRules" } }
    reuse:
      name: reuse
      in: query
      description: With `exact` the cache changes no result. With `deeper`, any better search in it answers.
      schema: { type: string, enum: [exact, deeper], default: exact }
    games:
      name: games
      in: query
      description: Stop after this many games.
      schema: { type: integer, minimum: 1, maximum: 18446744073709551615 }
    encoding:
      name: encoding
      in: query
      description: Of text that is not Unicode, such as windows-1251. By default a guess.
      schema: { type: string }

  requestBodies:
    PositionQuery:
      required: true
      content:
        application/json:
          schema: { $ref: "#/components/schemas/PositionQuery" }
          examples:
            chess: { value: { moves: [e4, c5], depth: 8, multipv: 3 } }
            go: { value: { game: go, size: 9, moves: [E5], playouts: 1000 } }
            tictactoe: { value: { grid: x...o.... } }
    ChessPosition:
      required: true
      content:
        application/json:
          schema: { $ref: "#/components/schemas/ChessPosition" }
          example: { moves: [e4, e5] }
    File:
      description: PGN, SGF, or a list or table of FEN or EPD; also in gzip, zstd, bzip2 or zip.
      required: true
      content:
        application/octet-stream:
          schema: { type: string, format: binary }
          example: 1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7# 1-0

  responses:
    Refusal:
      description: >-
        400 for a fault in the request; 401 without a known token; 403 beyond the token's scope or
        caps, or from another site; 404; 408 for a body that has gone silent; 409 if the cluster or
        the job is in no state for it; 413 for a body that is too large, also when unpacked;
        429 with `Retry-After`; 500 if an engine or the storage failed; 503 during shutdown.
      headers:
        Retry-After: { description: "With 429, in seconds.", schema: { type: integer } }
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
    Job:
      description: The job.
      content: { application/json: { schema: { $ref: "#/components/schemas/Job" } } }
    Games:
      description: >-
        What `plygrid analyse` writes in that format. If the work breaks off, JSON Lines end with an
        `Error`, and other formats with a broken connection.
      headers:
        Plygrid-Rejected:
          description: How many games are known to be rejected. `jsonl`, `html` and the table `rejects` say why.
          schema: { type: integer }
      content:
        application/x-ndjson: {}
        application/x-chess-pgn: {}
        application/x-go-sgf: {}
        text/csv: {}
        application/vnd.apache.parquet: {}
        text/html: {}

  schemas:
    Error:
      type: object
      required: [error]
      properties: { error: { type: string, description: "The field at fault, if there is one, and the cause." } }

    Nodes: { type: integer, minimum: 1, maximum: 1000000000000 }
    Depth: { type: integer, minimum: 1, maximum: 100, description: In plies. }
    Movetime: { type: integer, minimum: 1, maximum: 604800000, description: In milliseconds. }
    Playouts: { type: integer, minimum: 1, maximum: 1000000000 }
    Strings: { type: array, items: { type: string } }
    Text: { type: [string, "null"] }
    Figure: { type: [number, "null"] }
    Count: { type: [integer, "null"] }
    Side: { type: string, enum: [white, black] }
    Verdict: { type: [string, "null"], enum: [inaccuracy, mistake, blunder, null] }

    ChessPosition:
      type: object
      additionalProperties: false
      properties:
        fen: &fen { type: string, description: "A FEN, an EPD line, a tag or an address with a FEN. By default, the start." }
        moves: { $ref: "#/components/schemas/Strings", description: "In UCI, or as PGN has them." }
        chess960: &chess960 { type: boolean, description: Write castling as king takes rook. }

    GoRules: { type: string, enum: [chinese, japanese, aga, new-zealand, tromp-taylor, ing] }
    GoPosition:
      type: object
      additionalProperties: false
      properties:
        size: &size { type: integer, minimum: 5, maximum: 19, description: By default 19. }
        komi: &komi { type: number, multipleOf: 0.5, description: "By default 6.5 under Japanese rules, 7 under New Zealand's, and else 7.5." }
        rules: &rules { $ref: "#/components/schemas/GoRules", description: By default chinese. }
        black: &stones { $ref: "#/components/schemas/Strings", description: "Stones before the first move: Q16." }
        white: *stones
        handicap: &handicap { type: integer, minimum: 0, maximum: 361, description: "How many of `black` were a handicap. Without `black` and `first`, so many stones are placed, White begins and komi defaults to 0.5." }
        first: &first { $ref: "#/components/schemas/Side", description: Who has the first move; by default black. }
        moves: { $ref: "#/components/schemas/Strings", description: "`Q16` or `pass`; or `B Q16`, out of turn too. `AB Q16`, `AW Q16` and `AE Q16` set or remove a stone." }
        turn: &turn { $ref: "#/components/schemas/Side", description: "Who is to move, if not the side that comes next." }

    PositionQuery:
      type: object
      additionalProperties: false
      properties:
        game: { type: string, enum: [chess, go, tictactoe], description: "By default, the one whose fields are given, or chess." }
        fen: *fen
        chess960: *chess960
        size: *size
        komi: *komi
        rules: *rules
        black: *stones
        white: *stones
        handicap: *handicap
        first: *first
        turn: *turn
        grid: { type: string, description: "Tic-tac-toe: nine of x, o and ., top row first." }
        moves: { $ref: "#/components/schemas/Strings", description: Moves to play first. }
        method: { type: string, enum: [search, playouts, mcts], description: "By default mcts in Go, and else search." }
        multipv:
          description: How many of the best moves to score.
          oneOf: [{ type: integer, minimum: 1, maximum: 4294967295 }, { type: string, enum: [all] }]
        only: { $ref: "#/components/schemas/Strings", description: Consider only these moves. }
        nodes: { $ref: "#/components/schemas/Nodes" }
        depth: { $ref: "#/components/schemas/Depth" }
        movetime: { $ref: "#/components/schemas/Movetime" }
        playouts: { $ref: "#/components/schemas/Playouts" }
        infinite: { type: boolean, description: Search until the connection is closed. }
        engine: { type: string, description: An engine on offer. }
        width: { type: integer, minimum: 1, maximum: 4294967295, description: The most slots to use. }
        cache: { type: boolean, description: With false the cache is neither read nor written. }
        seed: { type: integer, minimum: 0, maximum: 18446744073709551615 }
        uniform: { type: boolean, description: Playouts choose among all legal moves alike. }
        no_pruning: { type: boolean, description: Minimax visits the whole tree. }

    Centipawns: { type: object, required: [cp], properties: { cp: { type: integer } } }
    Mate:
      type: object
      required: [mate]
      properties: { mate: { type: integer, description: In moves; negative if Black mates. } }
    ChessEval:
      description: "`null` after a mating move, and where nothing was analysed."
      anyOf: [{ $ref: "#/components/schemas/Centipawns" }, { $ref: "#/components/schemas/Mate" }, { type: "null" }]
    ChessShares:
      type: object
      required: [white, draw, black]
      properties: { white: { type: number }, draw: { type: number }, black: { type: number } }
    GoEval:
      type: [object, "null"]
      required: [win, lead]
      properties:
        win: { type: number, description: "Black's chance, from 0 to 1." }
        lead: { $ref: "#/components/schemas/Figure", description: "Black's, in points after komi." }
    Eval:
      anyOf:
        - { $ref: "#/components/schemas/ChessEval" }
        - { $ref: "#/components/schemas/ChessShares" }
        - { $ref: "#/components/schemas/GoEval" }
        - type: object
          required: [outcome]
          properties: { outcome: { type: string, enum: [win, draw, loss, unknown], description: For X. } }
        - type: object
          required: [x, draw, o]
          properties: { x: { type: number }, draw: { type: number }, o: { type: number } }

    Update:
      type: object
      required: [final, cached, depth, nodes, slots, engine, eval, lines]
      properties:
        final: { type: boolean }
        cached: { type: boolean }
        depth: { type: integer }
        nodes: { type: integer }
        slots: { type: integer }
        engine: { $ref: "#/components/schemas/Text" }
        eval: { $ref: "#/components/schemas/Eval" }
        lines: { type: array, items: { $ref: "#/components/schemas/Line" }, description: Best first for the side to move. }
        playouts: { type: integer }
        games: { type: integer, description: "With `no_pruning`, the games in the tree." }
        ending: { type: string, enum: [checkmate, stalemate, three in a row, full grid] }
    Line:
      type: object
      required: [move, eval, pv]
      properties:
        move: { type: string }
        eval: { $ref: "#/components/schemas/Eval" }
        pv: { $ref: "#/components/schemas/Strings", description: In UCI or GTP. It starts with the move. }
        san: { $ref: "#/components/schemas/Strings", description: "In chess, the same line in SAN." }
        playouts: { type: integer }
        interval:
          type: object
          description: For each share of the evaluation, where it lies with a confidence of 95%.
          additionalProperties: { type: array, items: { type: number }, minItems: 2, maxItems: 2 }

    CloudEval:
      type: object
      required: [fen, knodes, depth, pvs]
      additionalProperties: false
      properties:
        fen: { type: string }
        knodes: { type: integer }
        depth: { type: integer }
        pvs:
          type: array
          items:
            type: object
            required: [moves]
            additionalProperties: false
            properties: { moves: { type: string }, cp: { type: integer }, mate: { type: integer } }

    Diagram:
      type: object
      required: [fen, check]
      properties:
        fen: { type: string }
        check: { $ref: "#/components/schemas/Text", description: The square of a king that is in check. }
    Step:
      description: A chess move, and the position after it.
      allOf:
        - { $ref: "#/components/schemas/Diagram" }
        - type: object
          required: [number, side, san, uci]
          properties:
            number: { type: integer, description: As a score sheet counts. }
            side: { $ref: "#/components/schemas/Side" }
            san: { type: string }
            uci: { type: string, description: "`0000` is a pass." }
    Steps: { type: array, items: { $ref: "#/components/schemas/Step" } }
    Board:
      type: object
      required: [start, played, turn, ending, legal]
      properties:
        start: { $ref: "#/components/schemas/Diagram" }
        played: { $ref: "#/components/schemas/Steps" }
        turn: { $ref: "#/components/schemas/Side" }
        ending: { type: [string, "null"], enum: [checkmate, stalemate, null] }
        legal:
          allOf: [{ $ref: "#/components/schemas/Steps" }]
          description: "Castling is `e1g1`, or king takes rook in Chess960."

    Explanation:
      type: object
      required: [total, terms]
      properties:
        total: { type: integer }
        terms:
          type: array
          items:
            type: object
            required: [name, white, black]
            properties: { name: { type: string }, white: { type: integer }, black: { type: integer } }

    Score:
      type: object
      description: As `plygrid score --json` gives it, with its floods and groups.
      required: [margin, result, basis, dead, alive, seki, ownership]
      properties:
        margin: { type: number, description: Black's lead after komi. }
        result: { type: string }
        basis: { type: string, enum: [count, estimate] }
        dead: { $ref: "#/components/schemas/Strings" }
        alive: { $ref: "#/components/schemas/Strings", description: Unconditionally. }
        seki: { $ref: "#/components/schemas/Strings" }
        ownership:
          type: array
          description: From -1 (White) to 1 (Black), top row first.
          items: { type: array, items: { type: number } }

    Player:
      type: object
      required: [name, rating, accuracy, mean_loss, inaccuracy, mistake, blunder]
      properties:
        name: { $ref: "#/components/schemas/Text" }
        rating: { $ref: "#/components/schemas/Text", description: A rating or a rank. }
        accuracy: { $ref: "#/components/schemas/Figure", description: From 0 to 100. }
        mean_loss: { $ref: "#/components/schemas/Figure", description: "In centipawns, or in Go in points." }
        inaccuracy: { type: integer }
        mistake: { type: integer }
        blunder: { type: integer }
    Heading:
      type: object
      required: [index, white, black, result, event, date]
      properties:
        index: { type: integer, description: "The game's place in the input, from 0." }
        white: { $ref: "#/components/schemas/Player" }
        black: { $ref: "#/components/schemas/Player" }
        result: { $ref: "#/components/schemas/Text" }
        event: { $ref: "#/components/schemas/Text" }
        date: { $ref: "#/components/schemas/Text" }
    Review:
      allOf:
        - { $ref: "#/components/schemas/Heading" }
        - type: object
          required: [tags, engine, effort, comment]
          properties:
            tags: { type: object, additionalProperties: { type: string } }
            engine: { $ref: "#/components/schemas/Text", description: "`null` if the game kept its evaluations." }
            effort: { $ref: "#/components/schemas/Text" }
            comment: { $ref: "#/components/schemas/Text", description: "The file's, before the first move." }
            error: { $ref: "#/components/schemas/Flaw", description: Why the moves stop before the game does. }
            warnings:
              type: array
              items: { $ref: "#/components/schemas/Flaw" }
              description: "What was assumed or left as text, if anything was."
    Judgement:
      type: object
      required: [loss, verdict, uncertain, comment]
      properties:
        loss: { $ref: "#/components/schemas/Figure", description: In points of win percentage. }
        verdict: { $ref: "#/components/schemas/Verdict" }
        uncertain: { type: boolean, description: More effort could well give another verdict. }
        comment: { $ref: "#/components/schemas/Text", description: The file's. }

    ChessReview:
      allOf:
        - { $ref: "#/components/schemas/Review" }
        - type: object
          required: [game, chess960, start, eval, line, moves]
          properties:
            game: { type: string, const: chess }
            chess960: { type: boolean }
            start: { $ref: "#/components/schemas/Diagram" }
            eval: { $ref: "#/components/schemas/ChessEval", description: Of the start. }
            line: { $ref: "#/components/schemas/Steps", description: "Of a game without moves, the best line." }
            moves: { type: array, items: { $ref: "#/components/schemas/ChessMove" } }
    ChessMove:
      allOf:
        - { $ref: "#/components/schemas/Step" }
        - { $ref: "#/components/schemas/Judgement" }
        - type: object
          required: [eval, line]
          properties:
            eval: { $ref: "#/components/schemas/ChessEval", description: After the move. }
            line:
              allOf: [{ $ref: "#/components/schemas/Steps" }]
              description: The engine's choice in its place; with a verdict the line, and else its first move.

    GoReview:
      allOf:
        - { $ref: "#/components/schemas/Review" }
        - type: object
          required: [game, setup, eval, line, moves, score]
          properties:
            game: { type: string, const: go }
            setup:
              allOf:
                - { $ref: "#/components/schemas/GoPosition" }
                - { required: [size, komi, rules, black, white, handicap, first] }
            eval: { $ref: "#/components/schemas/GoEval", description: Of the start. }
            line: { $ref: "#/components/schemas/GoSteps", description: "Of a game without moves, the best line." }
            moves: { type: array, items: { $ref: "#/components/schemas/GoMove" } }
            score: { $ref: "#/components/schemas/Score", description: After the last move. }
    GoStep:
      type: object
      required: [side, move, captured]
      properties:
        side: { $ref: "#/components/schemas/Side" }
        move: { type: string, description: "`Q16` or `pass`." }
        captured: { $ref: "#/components/schemas/Strings", description: The stones that leave the board. }
    GoSteps: { type: array, items: { $ref: "#/components/schemas/GoStep" } }
    GoMove:
      allOf:
        - { $ref: "#/components/schemas/GoStep" }
        - { $ref: "#/components/schemas/Judgement" }
        - type: object
          required: [eval, lead_loss, line, candidates]
          properties:
            eval: { $ref: "#/components/schemas/GoEval", description: After the move. }
            lead_loss: { $ref: "#/components/schemas/Figure", description: In points. }
            edits:
              type: array
              description: The stones that were set or removed after the move, if any were. `eval` is of the board before that.
              items:
                type: object
                required: [point, stone]
                properties:
                  point: { type: string }
                  stone: { type: [string, "null"], enum: [black, white, null] }
            line:
              allOf: [{ $ref: "#/components/schemas/GoSteps" }]
              description: The engine's choice in its place; with a verdict the line, and else its first move.
            candidates:
              type: array
              description: The moves that the engine weighed in its place, best first.
              items:
                type: object
                required: [move, eval, playouts]
                properties:
                  move: { type: string }
                  eval: { $ref: "#/components/schemas/GoEval" }
                  playouts: { type: integer }

    Rejected:
      type: object
      required: [index, error]
      properties:
        index: { type: integer }
        error: { $ref: "#/components/schemas/Flaw" }
    Flaw:
      type: object
      required: [file, line, message]
      properties: { file: { type: string }, line: { type: integer }, message: { type: string } }

    Progress:
      type: object
      required: [progress, positions]
      properties:
        progress: { type: number, description: "The share of the file that is evaluated, from 0 to 1." }
        positions: { type: integer }

    Job:
      type: object
      required:
        [id, name, game, owner, state, reason, engine, uploaded, games, games_done, progress, rejected, parts, parts_done, nodes, created, expires, output]
      properties:
        id: { type: string }
        name: { type: string }
        game: { type: string, enum: [chess, go] }
        owner: { $ref: "#/components/schemas/Text" }
        state: { type: string, enum: [running, paused, done, cancelled, failed, unknown] }
        reason: { $ref: "#/components/schemas/Text" }
        engine: { $ref: "#/components/schemas/Text" }
        uploaded: { type: boolean }
        games: { $ref: "#/components/schemas/Count", description: "`null` until all input has been read." }
        games_done: { type: integer, description: Those that are stored. It never goes down. }
        progress:
          type: [number, "null"]
          description: From 0 to 1, with the evaluated positions of games under way. `null` while `games` is.
        rejected: { type: integer }
        parts: { $ref: "#/components/schemas/Count" }
        parts_done: { type: integer }
        nodes: { type: integer }
        created: { type: integer, description: In seconds since 1970. }
        expires: { $ref: "#/components/schemas/Count" }
        output: { type: string }

    Info:
      type: object
      required: [version, scope, caps, jobs, engines]
      properties:
        version: { type: string }
        scope: { type: string, enum: [positions, jobs, all, metrics] }
        caps:
          type: object
          description: With any of these, a request needs one bound that is within its cap.
          required: [nodes, depth, movetime, playouts]
          properties:
            nodes: { $ref: "#/components/schemas/Count" }
            depth: { $ref: "#/components/schemas/Count" }
            movetime: { $ref: "#/components/schemas/Count" }
            playouts: { $ref: "#/components/schemas/Count" }
        jobs: { type: boolean, description: Whether the coordinator runs jobs. }
        engines:
          type: array
          description: Those on offer, in the order in which `auto` prefers them.
          items:
            type: object
            required: [name, title, games]
            properties:
              name: { type: string }
              title: { type: string }
              games: { type: array, items: { type: string, enum: [chess, go, tictactoe] } }

    Status:
      type: object
      required: [version, slots, busy_slots, workers, engines, pools, cache, jobs]
      properties:
        version: { type: string }
        slots: { type: integer }
        busy_slots: { type: integer }
        workers:
          type: array
          items:
            type: object
            required: [name, pool, slots, busy_slots, engines, set_aside]
            properties:
              name: { type: string }
              pool: { $ref: "#/components/schemas/Text" }
              slots: { type: integer }
              busy_slots: { type: integer }
              engines: { $ref: "#/components/schemas/Strings" }
              set_aside: { type: boolean }
        engines:
          type: array
          items:
            type: object
            required: [name, identity, slots, running_tasks, waiting_tasks]
            properties:
              name: { type: string }
              identity: { type: string }
              slots: { type: integer }
              running_tasks: { type: integer }
              waiting_tasks: { type: integer }
        pools:
          type: array
          items:
            type: object
            required: [name, engine, slots, demand_slots]
            properties:
              name: { type: string }
              engine: { type: string }
              slots: { type: integer }
              demand_slots: { type: integer }
        cache:
          type: [object, "null"]
          description: "`null` if it is off. The counts are of positions, since the coordinator started."
          required: [up, hits, misses]
          properties: { up: { type: boolean }, hits: { type: integer }, misses: { type: integer } }
        jobs: { type: array, items: { $ref: "#/components/schemas/Job" } }
