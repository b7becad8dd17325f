/** A conversation's address is /c/{conversationId}. */

export function addressedId(): string | null {
  const match = /^\/c\/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\/?$/i.exec(location.pathname);
  return match?.[1]?.toLowerCase() ?? null;
}

export function showAddress(conversationId: string | null, how: "push" | "replace"): void {
  if (conversationId === addressedId()) return;
  const path = conversationId ? `/c/${conversationId}` : "/";
  if (how === "push") history.pushState(null, "", path);
  else history.replaceState(null, "", path + location.search + location.hash);
}
