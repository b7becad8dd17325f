import { wrap } from "comlink";
import { addressedId } from "./address";
import type { ChatActions } from "./types";

export const worker = new Worker(new URL("../sync/worker.ts", import.meta.url), {
  type: "module",
  name: addressedId() ?? "",
});

export const chat: ChatActions = wrap<ChatActions>(worker);
