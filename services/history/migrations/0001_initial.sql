-- Every write to a conversation's rows, in any table, first locks its row here.
CREATE TABLE history.conversations (
    id uuid PRIMARY KEY,
    owner_id uuid NOT NULL,
    -- A sealed (device-only) or deleted conversation has no rows in the other tables.
    state text NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'sealed', 'deleted')),
    cursor bigint NOT NULL DEFAULT 0,
    tag text NOT NULL DEFAULT '',
    active_leaf_id uuid,
    active_leaf_cursor bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 70);
CREATE INDEX conversations_by_owner ON history.conversations (owner_id);

-- One random tag for each write. A backup lacks those of the writes that came after it.
CREATE TABLE history.cursor_tags (
    conversation_id uuid NOT NULL,
    tag text COLLATE "C" NOT NULL,
    PRIMARY KEY (conversation_id, tag)
);

-- A live message's parent is live. A tombstone keeps the parent that it last had.
CREATE TABLE history.messages (
    conversation_id uuid NOT NULL,
    id uuid NOT NULL,
    parent_id uuid,
    -- The cursor of its first write; 0 for a tombstone whose place in the tree is unknown.
    position bigint NOT NULL,
    -- The cursor of its last change.
    cursor bigint NOT NULL,
    -- The last edit in place.
    edit_id text,
    edit_cursor bigint NOT NULL DEFAULT 0,
    -- A value of the contract's Origin.
    origin smallint NOT NULL,
    attachment_ids uuid[] NOT NULL,
    -- JSON, or NULL in a tombstone.
    content bytea,
    PRIMARY KEY (conversation_id, id)
-- Compressing ordinary messages would cost every send and every pull more than it saves.
) WITH (toast_tuple_target = 8160);
-- Every row meets the condition. It keeps look-ups by id off this index: for a conversation newer
-- than its statistics, the planner would choose it and read the whole conversation each time.
CREATE INDEX messages_by_cursor ON history.messages (conversation_id, cursor) WHERE cursor > 0;
CREATE INDEX live_children ON history.messages (parent_id) WHERE content IS NOT NULL;

-- Changes that would do harm if a retry applied them again after a later one.
CREATE TABLE history.applied_changes (
    conversation_id uuid NOT NULL,
    id text COLLATE "C" NOT NULL,
    PRIMARY KEY (conversation_id, id)
);

CREATE TABLE history.lost_edits (
    conversation_id uuid NOT NULL,
    cursor bigint NOT NULL,
    message_id uuid NOT NULL,
    change_id text NOT NULL,
    text bytea NOT NULL,
    PRIMARY KEY (conversation_id, cursor)
);

CREATE TABLE history.attachments (
    conversation_id uuid NOT NULL,
    id uuid NOT NULL,
    data bytea NOT NULL,
    PRIMARY KEY (conversation_id, id)
);
-- Images and PDFs are compressed already.
ALTER TABLE history.attachments ALTER data SET STORAGE EXTERNAL;

-- The service makes the terms, because PostgreSQL's parser cannot split Chinese or Japanese.
CREATE TABLE history.search_entries (
    conversation_id uuid NOT NULL,
    message_id uuid NOT NULL,
    -- The owner when it was written. Changing it would index every term again.
    owner_id uuid NOT NULL,
    created_at timestamptz NOT NULL,
    terms tsvector NOT NULL,
    PRIMARY KEY (conversation_id, message_id)
) WITH (toast_tuple_target = 8160);
CREATE INDEX search_entries_by_age ON history.search_entries (owner_id, created_at);
-- A write only appends to the pending list, which the service merges in the background. A writer
-- has to do so only at this limit, in kB.
CREATE INDEX search_entries_by_term ON history.search_entries USING gin (terms)
    WITH (gin_pending_list_limit = 131072);

-- Owners that were merged into another, whose search must cover their entries too.
CREATE TABLE history.former_owners (
    owner_id uuid NOT NULL,
    former_owner_id uuid NOT NULL,
    PRIMARY KEY (owner_id, former_owner_id)
);

-- Joining with this is one probe of the primary key for each row. Left to itself, the planner
-- expects a short conversation and reads all of it.
CREATE FUNCTION history.message(conversation uuid, message uuid)
RETURNS SETOF history.messages LANGUAGE sql STABLE AS $$
    SELECT * FROM history.messages WHERE conversation_id = conversation AND id = message LIMIT 1
$$;

CREATE FUNCTION history.was_issued(conversation history.conversations, since bigint, tag text)
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN since <= conversation.cursor AND (tag IN ('', conversation.tag) OR EXISTS (
        SELECT FROM history.cursor_tags t
        WHERE t.conversation_id = conversation.id AND t.tag = was_issued.tag
    ));
END $$;

-- The usual case of recording a message, in one round trip: a new id under a live parent.
-- Returns the new cursor. In any other case it returns NULL, and the service's rules decide.
CREATE FUNCTION history.append_message(
    owner uuid, conversation uuid, message uuid, parent uuid, is_reply boolean, new_origin smallint,
    new_attachment_ids uuid[], new_content bytea, sent_at timestamptz, new_terms tsvector,
    new_tag text
) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    head history.conversations;
BEGIN
    IF parent IS NULL THEN
        INSERT INTO history.conversations (id, owner_id) VALUES (conversation, owner)
        ON CONFLICT DO NOTHING;
    END IF;
    SELECT * INTO head FROM history.conversations WHERE id = conversation FOR UPDATE;
    IF NOT FOUND OR head.owner_id <> owner OR head.state <> 'open' THEN
        RETURN NULL;
    END IF;

    head.cursor := head.cursor + 1;
    INSERT INTO history.messages
        (conversation_id, id, parent_id, position, cursor, origin, attachment_ids, content)
    SELECT conversation, message, parent, head.cursor, head.cursor, new_origin,
        new_attachment_ids, new_content
    WHERE parent IS NULL OR (
        SELECT content IS NOT NULL FROM history.messages
        WHERE conversation_id = conversation AND id = parent
    )
    ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;

    INSERT INTO history.search_entries VALUES (conversation, message, owner, sent_at, new_terms);
    INSERT INTO history.cursor_tags VALUES (conversation, new_tag);
    IF is_reply OR head.active_leaf_id IS NULL OR head.active_leaf_id = parent THEN
        head.active_leaf_id := message;
        head.active_leaf_cursor := head.cursor;
    END IF;
    UPDATE history.conversations
    SET cursor = head.cursor, tag = new_tag, active_leaf_id = head.active_leaf_id,
        active_leaf_cursor = head.active_leaf_cursor
    WHERE id = conversation;
    RETURN head.cursor;
END $$;
