import { useCatalogue, usePreview, useResources } from "./library";
import { type Suggestion, type SuggestionHandlers, Suggestions } from "./Suggestions";
import { t } from "./strings";

type PickerProps = SuggestionHandlers & { query: string };

/** `@`: files and MCP resources. */
export function ResourcePicker({ query, ...handlers }: PickerProps) {
  const { data, error } = useResources(query);
  const suggestions = (data?.resources ?? [])
    .map(({ uri, name }): Suggestion => {
      return { kind: "resource", id: uri, name, detail: uri.replace(/^\w+:\/\//, "") };
    })
    // The list may still be the answer to an earlier query.
    .filter(({ name, detail }) => matches(`${name} ${detail}`, query));
  const emptyNote = query ? undefined : (error ?? (data && t("noResources")));
  return (
    <Suggestions
      label={t("resources")}
      suggestions={suggestions}
      footer={(active) => (active ? <Preview key={active.id} uri={active.id} /> : emptyNote)}
      {...handlers}
    />
  );
}

function Preview({ uri }: { uri: string }) {
  const { data, error } = usePreview(uri);
  return (
    <section
      aria-label={t("preview")}
      className="wrap-anywhere h-20 overflow-hidden whitespace-pre-wrap font-mono"
    >
      {data?.preview ?? error}
    </section>
  );
}

/** `/`: prompts, skills and agents. */
export function CommandPicker({ query, ...handlers }: PickerProps) {
  const { data, error } = useCatalogue();
  const { prompts = [], skills = [], agents = [], mcpServers = [] } = data ?? {};
  const suggestions = [
    ...agents.map((agent) => command("agent", agent)),
    ...skills.map((skill) => command("skill", skill)),
    ...prompts.map((prompt) => ({ ...command("prompt", prompt), prompt })),
  ].filter(({ name }) => matches(name, query));
  const outages = mcpServers
    .filter(({ isAvailable }) => !isAvailable)
    .map(({ name }) => t("serverDown", { name }));
  return (
    <Suggestions
      label={t("commands")}
      suggestions={suggestions}
      footer={() => !query && (error ?? outages.join(" "))}
      {...handlers}
    />
  );
}

function command(
  kind: Suggestion["kind"],
  { name, description }: { name: string; description: string },
): Suggestion {
  return { kind, id: name, name, detail: description };
}

function matches(label: string, query: string): boolean {
  return label.toLowerCase().includes(query.toLowerCase());
}
