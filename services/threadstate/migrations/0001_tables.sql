-- Text from people and models is bytea, because PostgreSQL's text cannot hold U+0000.
-- Only `threads` names the owner: every other table is reached through its row.

CREATE TABLE threadstate.threads (
    conversation_id uuid PRIMARY KEY,
    owner_id uuid NOT NULL,
    -- Rises when held text changes or goes, which is how a late summary is recognised.
    revision bigint NOT NULL DEFAULT 0,
    appended bigint NOT NULL DEFAULT 0,
    deleted_at timestamptz,
    deletion_finished boolean NOT NULL DEFAULT false
) WITH (fillfactor = 80);

CREATE INDEX threads_by_owner ON threadstate.threads (owner_id);
CREATE INDEX unfinished_deletions ON threadstate.threads (deleted_at)
    WHERE deleted_at IS NOT NULL AND NOT deletion_finished;

CREATE TABLE threadstate.messages (
    conversation_id uuid NOT NULL,
    id uuid NOT NULL,
    -- May name a message that is no longer held.
    parent_id uuid,
    -- The thread's `appended` when this was added.
    arrival bigint NOT NULL,
    sent_at timestamptz NOT NULL,
    withheld boolean NOT NULL,
    role text NOT NULL CHECK (role IN ('user', 'assistant')),
    -- The summaries and model-made pins that apply here. A child starts with its parent's, so a
    -- prompt finds them in one step however far back the messages that they cover lie.
    note_ids uuid[] NOT NULL,
    -- The missing ancestor that a turn on this branch already went ahead without.
    accepted_gap_id uuid,
    -- The latest edits, so that a repeat of one cannot undo a later one.
    edit_ids bytea[] NOT NULL DEFAULT '{}',
    image_ids uuid[] NOT NULL,
    text bytea NOT NULL,
    attached_text bytea NOT NULL,
    PRIMARY KEY (conversation_id, id)
) WITH (toast_tuple_target = 8160);  -- Every send reads these rows: do not compress ordinary ones.

-- Keeps a deleted message from coming back, and tells a late send where to attach.
CREATE TABLE threadstate.deleted_messages (
    conversation_id uuid NOT NULL,
    id uuid NOT NULL,
    -- Where its children went: NULL for the root, and its own id if it was not held.
    heir_id uuid,
    PRIMARY KEY (conversation_id, id)
);

CREATE TABLE threadstate.claims (
    conversation_id uuid NOT NULL,
    reply_id uuid NOT NULL,
    question_id uuid NOT NULL,
    holder_id uuid,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    expires_at timestamptz NOT NULL,
    stop_requested boolean NOT NULL DEFAULT false,
    state text NOT NULL DEFAULT 'running'
        CHECK (state IN ('running', 'paused', 'completed', 'failed', 'stopped')),
    model_id bytea NOT NULL,
    interrupt_id bytea,
    error bytea,
    PRIMARY KEY (conversation_id, reply_id)
);

CREATE INDEX open_claims ON threadstate.claims (conversation_id, created_at)
    WHERE state IN ('running', 'paused');

-- Summaries and pins.
CREATE TABLE threadstate.notes (
    conversation_id uuid NOT NULL,
    id uuid NOT NULL,
    kind text NOT NULL CHECK (kind IN ('summary', 'model_pin', 'owner_pin')),
    -- The note applies at `last_message_id` and beneath it. An owner's pin has none.
    first_message_id uuid,
    last_message_id uuid,
    message_count integer,
    -- For a summary, when its last message was sent; for a pin, when it was made.
    dated timestamptz NOT NULL DEFAULT clock_timestamp(),
    text bytea NOT NULL,
    PRIMARY KEY (conversation_id, id)
);

-- The messages that a note was written from. It outlives them, so that a change to one that is no
-- longer held still voids the note.
CREATE TABLE threadstate.coverage (
    conversation_id uuid NOT NULL,
    note_id uuid NOT NULL,
    message_id uuid NOT NULL,
    -- Tells an edit from the same text being saved again.
    digest bytea NOT NULL,
    PRIMARY KEY (conversation_id, note_id, message_id),
    FOREIGN KEY (conversation_id, note_id) REFERENCES threadstate.notes ON DELETE CASCADE
);

CREATE INDEX coverage_by_message ON threadstate.coverage (conversation_id, message_id);
