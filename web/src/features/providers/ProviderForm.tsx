import { type ChangeEvent, type MouseEvent, useId, useState } from "react";
import { Button } from "@/components/ui/button";
import { Field, Input } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { useTask } from "@/lib/useTask";
import { addProvider, type NewProvider, testProvider } from "./api";
import { BASE_URLS } from "./presets";
import { t } from "./strings";

const BLANK = { name: "", baseUrl: "", apiKey: "", model: "", contextTokens: "" };
type Fields = typeof BLANK;

export function ProviderForm({ onAdded }: { onAdded: () => Promise<void> }) {
  const presetsId = useId();
  const [fields, setFields] = useState(BLANK);
  const [modelCount, setModelCount] = useState<number>();
  const { busy, error, run } = useTask();

  function change(next: Fields) {
    setFields(next);
    setModelCount(undefined);
  }

  function bind(field: keyof Fields) {
    const onChange = ({ target: { value } }: ChangeEvent<HTMLInputElement>) => {
      const preset = field === "name" && BASE_URLS.get(value);
      change({ ...fields, [field]: value, ...(preset && { baseUrl: preset }) });
    };
    return { value: fields[field], onChange, autoComplete: "off", spellCheck: false };
  }

  function test({ currentTarget }: MouseEvent<HTMLButtonElement>) {
    setModelCount(undefined);
    if (currentTarget.form?.reportValidity()) {
      run(() => testProvider(toProvider(fields)).then(setModelCount));
    }
  }

  async function add() {
    await addProvider(toProvider(fields));
    change(BLANK);
    await onAdded();
  }

  return (
    <form
      className="grid grid-cols-1 gap-3 sm:grid-cols-2"
      onSubmit={(event) => {
        event.preventDefault();
        run(add);
      }}
    >
      <Field label={t("name")}>
        <Input required maxLength={64} list={presetsId} placeholder="OpenAI" {...bind("name")} />
      </Field>
      <datalist id={presetsId}>
        {[...BASE_URLS.keys()].map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <Field label={t("apiKey")}>
        <Input type="password" {...bind("apiKey")} />
      </Field>
      <div className="col-span-full">
        <Field label={t("baseUrl")}>
          <Input required type="url" placeholder="https://…/v1" {...bind("baseUrl")} />
        </Field>
      </div>
      <Field label={t("model")}>
        <Input placeholder={t("modelPlaceholder")} {...bind("model")} />
      </Field>
      <Field label={t("contextTokens")}>
        <Input type="number" min={1024} placeholder={t("optional")} {...bind("contextTokens")} />
      </Field>
      {(error || modelCount) && (
        <Notice tone={error ? "error" : "neutral"} className="col-span-full">
          {error ?? t("works", { count: String(modelCount) })}
        </Notice>
      )}
      <div className="col-span-full flex justify-end gap-2">
        <Button variant="outline" disabled={busy} onClick={test}>
          {t("test")}
        </Button>
        <Button type="submit" disabled={busy}>
          {t("add")}
        </Button>
      </div>
    </form>
  );
}

function toProvider({ name, baseUrl, apiKey, model, contextTokens }: Fields): NewProvider {
  return {
    name: name.trim(),
    baseUrl,
    apiKey: apiKey || null,
    model: model.trim() || null,
    contextTokens: Number(contextTokens) || null,
  };
}
