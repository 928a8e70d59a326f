-- Times are milliseconds since 1970. A period is a day key, a level, or '' on an open board.

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    game TEXT NOT NULL,
    board TEXT NOT NULL,
    period TEXT NOT NULL,
    player TEXT NOT NULL,
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    score REAL NOT NULL,       -- the replay's, for ranking
    judgement TEXT NOT NULL,   -- JSON, as `verify` prints it; it has the exact score
    seconds REAL NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('accepted', 'unranked', 'held', 'dismissed')),
    flags TEXT NOT NULL,       -- a JSON list
    token TEXT UNIQUE,
    payload_sha256 TEXT NOT NULL,
    tape_sha256 TEXT NOT NULL,
    submitted INTEGER NOT NULL,
    reviewed INTEGER,
    UNIQUE (game, board, player, payload_sha256)
) STRICT;
CREATE INDEX runs_by_player ON runs (game, player, board, period);
CREATE INDEX runs_by_tape ON runs (tape_sha256, game, board, period);
CREATE INDEX runs_held ON runs (id) WHERE status = 'held';

-- Apart from `runs`, so that a board is read without reading its tapes.
CREATE TABLE tapes (
    run INTEGER PRIMARY KEY REFERENCES runs,
    ghost TEXT NOT NULL,       -- a case file
    payload BLOB               -- the request's body, for a run that was held
) STRICT;

CREATE TABLE desyncs (
    run INTEGER PRIMARY KEY REFERENCES runs,
    repro TEXT
) STRICT;

-- The one run of each player that a board shows.
CREATE TABLE entries (
    game TEXT NOT NULL,
    board TEXT NOT NULL,
    period TEXT NOT NULL,
    player TEXT NOT NULL,
    run INTEGER NOT NULL UNIQUE REFERENCES runs,
    score REAL NOT NULL,
    PRIMARY KEY (game, board, period, player)
) STRICT;
CREATE INDEX entries_by_score ON entries (game, board, period, score, run);

-- A level pays once per player, ever, and a daily once per player and day.
CREATE TABLE rewards (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL UNIQUE REFERENCES runs,
    game TEXT NOT NULL,
    board TEXT NOT NULL,
    player TEXT NOT NULL,
    level TEXT,
    day TEXT,
    CHECK ((level IS NULL) != (day IS NULL)),
    UNIQUE (game, board, player, level),
    UNIQUE (game, board, player, day)
) STRICT;

-- Tokens that were spent on a run that was refused. A row is of no use once its token has expired.
CREATE TABLE refused_tokens (
    token TEXT PRIMARY KEY,
    payload_sha256 TEXT NOT NULL,
    refusal TEXT NOT NULL,
    expires INTEGER NOT NULL
) STRICT;
CREATE INDEX refused_tokens_by_expiry ON refused_tokens (expires);

-- Replayed submissions, by UTC day.
CREATE TABLE usage (
    day TEXT NOT NULL,
    game TEXT NOT NULL,
    player TEXT NOT NULL,
    submissions INTEGER NOT NULL,
    PRIMARY KEY (day, game, player)
) STRICT;
