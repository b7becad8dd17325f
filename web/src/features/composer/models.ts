import { create } from "zustand";
import { persist } from "zustand/middleware";
import type { components } from "@/api/schema.gen";
import { http } from "@/state";

type Model = components["schemas"]["ModelEntry"];
type Catalogue = components["schemas"]["ModelList"];
type Models = Catalogue & { pickedId?: string };

/** Remembered, so that the picker is complete on the first paint. */
export const useModels = create(
  persist<Models>(() => ({ models: [], defaultModel: null, canAddProviders: false }), {
    name: "threadkeep-models",
  }),
);

export async function refreshModels(): Promise<void> {
  useModels.setState(await http.json<Catalogue>("GET", "/api/models"));
}

/** The user's pick for as long as the server offers it, else the default. */
export function chosenModel({ models, pickedId, defaultModel }: Models): Model | undefined {
  return models.find(({ id }) => id === pickedId) ?? models.find(({ id }) => id === defaultModel);
}

/** Undefined leaves the choice to the server, whose default may have changed. */
export function chosenModelId(): string | undefined {
  const { models, pickedId } = useModels.getState();
  return models.find(({ id }) => id === pickedId)?.id;
}
