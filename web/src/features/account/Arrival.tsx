import { useEffect, useState } from "react";
import { Dialog } from "@/components/ui/dialog";
import { useChat } from "@/state";
import { JoinDialog } from "./JoinDialog";
import { t } from "./strings";

const SIGN_IN_ERRORS = ["not-allowed", "provider-unavailable"] as const;

/** Acts on the address that the page was opened with: a link code, or a sign-in that failed. */
export default function Arrival({ hash }: { hash: string }) {
  const [isOpen, setOpen] = useState(true);
  // The first list may set a cookie, which must not overwrite the one that linking sets.
  const isConnecting = useChat((state) => state.connection === "connecting");
  useEffect(() => history.replaceState(history.state, "", location.pathname), []);
  if (!isOpen || isConnecting) return null;

  const fields = new URLSearchParams(hash.slice(1));
  const code = fields.get("link");
  const close = () => setOpen(false);
  if (code !== null) return <JoinDialog initialCode={code} onClose={close} />;
  const reason = SIGN_IN_ERRORS.find((known) => known === fields.get("sign-in-error"));
  return (
    <Dialog title={t("signInFailed")} onClose={close}>
      <p className="text-sm">{t(reason ?? "failed")}</p>
    </Dialog>
  );
}
