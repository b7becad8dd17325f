import { createStore } from "zustand/vanilla";
import { INITIAL_STATE } from "./initial";
import type { ChatState } from "./types";

/** The page's mirror of the state that the worker keeps. */
export const chatStore = createStore<ChatState>(() => INITIAL_STATE);
