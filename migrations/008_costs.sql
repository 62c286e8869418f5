-- What requests cost. Each request's own cost is in `_requests`.

-- Where list prices come from.
CREATE VIEW price_list AS SELECT
  'genai-prices 0.2.1' AS name, -- The table of prices that is built in.
  '2026-10-26' AS date -- The last day on which a price in it was checked.
;

-- What the tables of prices say of each model that has been met.
CREATE TABLE _list_prices (
  model TEXT PRIMARY KEY,
  schedule TEXT NOT NULL      -- JSON, which is `null` for a model that they lack.
) WITHOUT ROWID;

-- Its one row tells which `config.toml` and `prices.json` the stored costs rest on.
CREATE TABLE _own_prices (
  id INTEGER PRIMARY KEY,
  stamp INTEGER NOT NULL
);

-- Reports go through a whole period of these, so they repeat what is asked of their session.
CREATE TABLE _session_usage (
  session_id TEXT NOT NULL,
  time TEXT,
  model TEXT,
  cost_source TEXT,
  branch TEXT,
  lacks_tokens INTEGER NOT NULL,
  requests INTEGER NOT NULL,
  input INTEGER,
  cached INTEGER,
  cache_write INTEGER,
  output INTEGER,
  cost REAL,
  agent TEXT,
  project TEXT
);
-- Updating a session's rows.
CREATE INDEX _session_usage_session ON _session_usage (session_id, time);
-- The tokens and cost of a period. It has every column, which halves the time to go through one.
CREATE INDEX _session_usage_time
  ON _session_usage (time, session_id, project, agent, cost, requests, lacks_tokens, model, branch, cost_source, input, cached, cache_write, output);

-- `token_usage` added up by session, model, branch and quarter of an hour. It gives the same sums for any day, and is quicker.
CREATE VIEW session_usage AS SELECT
  u.session_id, -- The session.
  u.time, -- The start of the quarter of an hour.
  u.model, -- The model.
  u.requests, -- How many requests there were.
  u.input AS input_tokens, -- Input that was not cached.
  u.cached AS cached_tokens, -- Input that was read from the cache.
  u.cache_write AS cache_write_tokens, -- Input that was written to the cache.
  u.output AS output_tokens, -- Output, reasoning included.
  u.cost AS cost_usd, -- Their estimated cost. Requests without a price have rows of their own, with NULL.
  u.cost_source, -- As in `token_usage`.
  iif(u.cost IS NULL, u.requests, 0) AS unpriced_requests, -- How many of them have no price.
  u.agent, -- The session's agent.
  'session:' || u.session_id AS ref, -- The session's ref.
  (SELECT path FROM _sessions WHERE session_id = u.session_id) AS path, -- The session's path.
  u.project, -- The session's project.
  u.branch, -- As in `token_usage`.
  u.lacks_tokens AS lower_bound -- Whether the tokens are known to be too low: a request's are, or a sub-agent that was started then has none.
FROM _session_usage u;
