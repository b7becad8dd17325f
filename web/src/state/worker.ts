import { wrap } from "comlink";
import type { ChatActions } from "./types";

export const worker = new Worker(new URL("../sync/worker.ts", import.meta.url), { type: "module" });

export const chat: ChatActions = wrap<ChatActions>(worker);
