import { create } from "zustand";

export type Panel =
  { kind: "memory" } | { kind: "artifact"; messageId: string; artifactId: string };

export type SettingsTab =
  "general" | "account" | "providers" | "transfer" | "storage" | "shortcuts";

/** What is open around the conversation. None of it outlives the page. */
interface Layout {
  panel?: Panel;
  settingsTab?: SettingsTab;
  searchOpen: boolean;
  drawerOpen: boolean;
}

export const useLayout = create<Layout>(() => ({ searchOpen: false, drawerOpen: false }));

export const openPanel = (panel: Panel) => useLayout.setState({ panel });
export const closePanel = () => useLayout.setState({ panel: undefined });

export const openSettings = (settingsTab: SettingsTab = "general") =>
  useLayout.setState({ settingsTab, drawerOpen: false });
export const closeSettings = () => useLayout.setState({ settingsTab: undefined });

export const openSearch = () => useLayout.setState({ searchOpen: true, drawerOpen: false });
export const closeSearch = () => useLayout.setState({ searchOpen: false });

export const closeDrawer = () => useLayout.setState({ drawerOpen: false });
