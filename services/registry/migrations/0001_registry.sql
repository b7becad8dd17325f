CREATE TABLE registry.owners (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    -- A digest of the sign-in's issuer and subject. NULL for an anonymous owner.
    account_key bytea UNIQUE,
    email text NOT NULL DEFAULT '',
    custom_instructions bytea NOT NULL DEFAULT '',
    -- May name a deleted conversation; readers then fall back to the most recent one.
    selected_conversation_id uuid,
    -- Raised under this row's lock by each change to the list, so versions commit in order.
    cursor bigint NOT NULL DEFAULT 0,
    cursor_at timestamptz NOT NULL DEFAULT now(),
    merged_into uuid REFERENCES registry.owners,
    merged_at timestamptz,
    -- The other services may still hold rows under this merged owner.
    move_pending boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX owners_by_email ON registry.owners (lower(email)) WHERE email <> '';
CREATE INDEX owners_merged ON registry.owners (merged_into, merged_at) WHERE merged_into IS NOT NULL;
CREATE INDEX owners_moving ON registry.owners (merged_at) WHERE move_pending;

CREATE TABLE registry.conversations (
    id uuid PRIMARY KEY,
    owner_id uuid NOT NULL REFERENCES registry.owners,
    -- Marked: waiting for the sweep. Purged: a tombstone with no content.
    state text NOT NULL DEFAULT 'live' CHECK (state IN ('live', 'marked', 'purged')),
    title text NOT NULL DEFAULT '',
    -- The title without case or accents.
    search_title text NOT NULL DEFAULT '',
    -- False while the title is only the start of the first message.
    title_is_final boolean NOT NULL DEFAULT false,
    synced boolean NOT NULL DEFAULT false,
    -- When `synced` last changed. Browsers tell a conversion from a restored backup by it.
    converted_at timestamptz,
    pinned boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now(),
    last_active_at timestamptz NOT NULL DEFAULT now(),
    -- The owner's cursor and cursor_at at this row's last change.
    version bigint NOT NULL,
    changed_at timestamptz NOT NULL
);

CREATE INDEX conversations_listed ON registry.conversations (owner_id, pinned, last_active_at, id)
    WHERE state = 'live';
CREATE INDEX conversations_changed ON registry.conversations (owner_id, version);
CREATE INDEX conversations_purged ON registry.conversations (owner_id, version)
    WHERE state = 'purged';
CREATE INDEX conversations_marked ON registry.conversations (id) WHERE state = 'marked';

CREATE TABLE registry.credentials (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    owner_id uuid NOT NULL REFERENCES registry.owners,
    kind text NOT NULL CHECK (kind IN ('device', 'api_token', 'recovery_key', 'link_code')),
    secret_hash bytea NOT NULL UNIQUE,
    name text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    last_used_at timestamptz,
    expires_at timestamptz
);

CREATE INDEX credentials_by_owner ON registry.credentials (owner_id);
