/** The socket on which the server says that something changed. A lost hint only delays a sync. */
import type { Client } from "./client";

const REOPEN_MS = { first: 1000, last: 30_000 };

/** Keeps a socket open for the owner of the moment. Each failure to open one is a slow poll. */
export function listenForHints(client: Client): void {
  let socket: WebSocket | undefined;
  let ownerId: string | null = null;
  let delayMs = REOPEN_MS.first;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function open(): void {
    clearTimeout(timer);
    const opened = new WebSocket(`${location.origin.replace("http", "ws")}/api/chat/hints`);
    socket = opened;
    opened.onmessage = ({ data }) => client.onHint(JSON.parse(data));
    opened.onopen = () => {
      delayMs = REOPEN_MS.first;
      client.onHintsOpen();
    };
    opened.onclose = () => {
      if (socket !== opened) return;
      socket = undefined;
      client.catchUp();
      timer = setTimeout(update, delayMs);
      delayMs = Math.min(delayMs * 2, REOPEN_MS.last);
    };
  }

  function update(): void {
    const state = client.state.getState();
    if (socket && state.ownerId !== ownerId) {
      socket.close();
      socket = undefined;
    }
    ownerId = state.ownerId;
    // Opening beside the first list leaves less to ask for again. A new visitor has no cookie yet.
    const isWanted = state.connection === "online" || state.connection === "connecting";
    if (!socket && ownerId && isWanted) open();
  }

  client.state.subscribe((state, before) => {
    if (state.connection !== before.connection || state.ownerId !== before.ownerId) update();
  });
}
