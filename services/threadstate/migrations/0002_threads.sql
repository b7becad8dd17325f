-- Each RPC is one call of a function, and so one round trip and one transaction. A refusal is
-- raised by name, and rules.py words it.

-- Returns the revision: 0 for a conversation that holds nothing yet.
CREATE FUNCTION threadstate.check_thread(p_owner uuid, p_conversation uuid)
RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
    thread threadstate.threads;
BEGIN
    SELECT * INTO thread FROM threadstate.threads WHERE conversation_id = p_conversation;
    IF thread.owner_id <> p_owner THEN
        RAISE 'not_owner';
    ELSIF thread.deleted_at IS NOT NULL THEN
        RAISE 'thread_deleted';
    END IF;
    RETURN coalesce(thread.revision, 0);
END $$;

-- Writers of one conversation take turns, so none can slip text in behind a deletion.
CREATE FUNCTION threadstate.lock_thread(p_owner uuid, p_conversation uuid)
RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    -- On a conflict this locks the row, though it updates nothing.
    INSERT INTO threadstate.threads (conversation_id, owner_id) VALUES (p_conversation, p_owner)
    ON CONFLICT (conversation_id) DO UPDATE SET revision = 0 WHERE false;
    RETURN threadstate.check_thread(p_owner, p_conversation);
END $$;

CREATE FUNCTION threadstate.delete_thread(p_owner uuid, p_conversation uuid)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO threadstate.threads AS thread (conversation_id, owner_id, deleted_at)
    VALUES (p_conversation, p_owner, now())
    ON CONFLICT (conversation_id) DO UPDATE SET deleted_at = coalesce(thread.deleted_at, now())
    WHERE thread.owner_id = p_owner;
    IF NOT FOUND THEN
        RAISE 'not_owner';
    END IF;
    DELETE FROM threadstate.messages WHERE conversation_id = p_conversation;
    DELETE FROM threadstate.deleted_messages WHERE conversation_id = p_conversation;
    DELETE FROM threadstate.claims WHERE conversation_id = p_conversation;
    DELETE FROM threadstate.notes WHERE conversation_id = p_conversation;
END $$;
