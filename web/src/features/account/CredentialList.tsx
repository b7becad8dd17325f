import { useState } from "react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { formatDateTime } from "@/lib/format";
import { type Credential, revoke } from "./api";
import { t } from "./strings";

interface CredentialListProps {
  credentials: Credential[];
  /** Shown for one that has no name. */
  defaultName: string;
  /** This browser's own, which cannot be revoked from here. */
  currentId?: string;
  revokeWarning: string;
  onChange: () => Promise<void>;
}

export function CredentialList(props: CredentialListProps) {
  const { credentials, defaultName, currentId, revokeWarning, onChange } = props;
  const [revoking, setRevoking] = useState<Credential>();
  if (credentials.length === 0) return null;
  return (
    <>
      <ul className="divide-y rounded-xl border">
        {credentials.map((credential) => (
          <li key={credential.id} className="flex items-center gap-3 py-2 pr-2 pl-3">
            <div className="min-w-0 flex-1">
              <p className="truncate">{credential.name || defaultName}</p>
              <p className="text-muted-foreground text-xs">{describeTimes(credential)}</p>
            </div>
            {credential.id === currentId ? (
              <Badge tone="primary">{t("thisDevice")}</Badge>
            ) : (
              <Button variant="ghost" size="sm" onClick={() => setRevoking(credential)}>
                {t("revoke")}
              </Button>
            )}
          </li>
        ))}
      </ul>
      {revoking && (
        <ConfirmDialog
          destructive
          title={t("revokeTitle", { name: revoking.name || defaultName })}
          confirmLabel={t("revoke")}
          onConfirm={() => revoke(revoking.id).then(onChange)}
          onClose={() => setRevoking(undefined)}
        >
          <p>{revokeWarning}</p>
        </ConfirmDialog>
      )}
    </>
  );
}

function describeTimes({ createdAt, lastUsedAt, expiresAt }: Credential): string {
  const latest = t(lastUsedAt ? "lastUsed" : "added", {
    time: formatDateTime(lastUsedAt ?? createdAt),
  });
  return expiresAt ? `${latest} · ${t("expires", { time: formatDateTime(expiresAt) })}` : latest;
}
