/** The Web Worker: it gives the client the browser's storage, network and clock. */
import { expose } from "comlink";
import { diff } from "@/state/mirror";
import type { ChatState } from "@/state/types";
import { type Client, createClient } from "./client";
import { listenForHints } from "./hints";

const FRAME_MS = 16;
const BURST = 5;

const tabs = new BroadcastChannel("threadkeep");

const client = createClient(
  {
    storage: globalThis,
    fetch: (path, init) => fetch(path, init),
    clock: {
      now: Date.now,
      after(delayMs, call) {
        const timer = setTimeout(call, delayMs);
        return () => clearTimeout(timer);
      },
    },
    newId: randomUuid,
    tellOtherTabs: (change) => tabs.postMessage(change),
    onError: (error) => console.error(error),
  },
  // The page names its worker after the conversation in its address.
  self.name || null,
);

tabs.onmessage = ({ data }) => client.onStoreChange(data);
listenForHints(client);
void client.painted.then(() => mirrorToPage(client));
expose(client.actions);

/**
 * Sends each change of state at once, but on average no more than one a frame. The allowance keeps
 * a first token from waiting behind its question and the start of its reply.
 */
function mirrorToPage({ state }: Client): void {
  let sent: ChatState | undefined;
  let allowance = BURST;
  const send = () => {
    const statePatch = allowance > 0 && diff(sent, state.getState());
    if (!statePatch) return;
    sent = state.getState();
    postMessage({ statePatch });
    if (allowance-- === BURST) setTimeout(refill, FRAME_MS);
  };
  const refill = () => {
    if (++allowance < BURST) setTimeout(refill, FRAME_MS);
    send();
  };
  state.subscribe(() => queueMicrotask(send));
  send();
}

/** `crypto.randomUUID` needs a secure context, which plain HTTP on a home network is not. */
function randomUuid(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})/, "$1-$2-4$3-a$4-");
}
