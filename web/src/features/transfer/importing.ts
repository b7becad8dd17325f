/** An import's progress. It is kept outside the dialog, which may be closed while it runs. */
import { createParser } from "eventsource-parser";
import { create } from "zustand";
import { explain } from "@/api/explain";
import type { components } from "@/api/schema.gen";
import { chat } from "@/state";
import { t } from "./strings";

export type ImportReport = Required<components["schemas"]["ImportReport"]>;

export type ImportState =
  | { step: "idle" }
  | { step: "uploading" | "importing"; name: string; fraction: number; imported: number }
  | { step: "done"; report: ImportReport }
  | { step: "failed"; message: string };

export const useImport = create<ImportState>(() => ({ step: "idle" }));

const show = (state: ImportState) => useImport.setState(state, true);

export const RESTORES = ["restoreDeleted", "restoreMemory"] as const;
export type Restores = Record<(typeof RESTORES)[number], boolean>;

/** It uses XMLHttpRequest because `fetch` does not report how much has been uploaded. */
export function startImport(file: File, restores: Restores): void {
  const { name } = file;
  let outcome: ImportState = { step: "failed", message: t("interrupted") };
  const parser = createParser({
    onEvent({ event, data }) {
      const body = JSON.parse(data);
      if (event === "progress") show({ step: "importing", name, ...body });
      else if (event === "done") outcome = { step: "done", report: body };
      else outcome = { step: "failed", message: explain(body) };
    },
  });

  const request = new XMLHttpRequest();
  let parsedLength = 0;
  const parse = () => {
    parser.feed(request.responseText.slice(parsedLength));
    parsedLength = request.responseText.length;
  };
  request.upload.onprogress = ({ loaded, total }) => {
    show({ step: "uploading", name, fraction: loaded / total, imported: 0 });
  };
  request.onprogress = parse;
  request.onloadend = () => {
    parse();
    const isRefused = request.getResponseHeader("Content-Type") === "application/json";
    show(isRefused ? { step: "failed", message: explain(JSON.parse(request.response)) } : outcome);
    void chat.reconnect();
  };

  const form = new FormData();
  form.set("file", file);
  show({ step: "uploading", name, fraction: 0, imported: 0 });
  const query = RESTORES.map((option) => `${option}=${restores[option]}`).join("&");
  request.open("POST", `/api/chat/import?${query}`);
  request.setRequestHeader("Accept", "text/event-stream");
  request.send(form);
}
