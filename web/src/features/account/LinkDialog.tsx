import { Check } from "lucide-react";
import { QRCodeSVG } from "qrcode.react";
import { useEffect, useEffectEvent, useState } from "react";
import { Dialog } from "@/components/ui/dialog";
import { Notice } from "@/components/ui/notice";
import type { LinkCode } from "./api";
import { Secret } from "./Secret";
import { t } from "./strings";

const POLL_MS = 1500;
const SERVE_COMMAND = "THREADKEEP_ACCESS_CODE=… threadkeep up --host 0.0.0.0";

interface LinkDialogProps {
  link: LinkCode;
  deviceCount: number;
  refreshDevices: () => void;
  onClose: () => void;
}

/** Shows a link code until it is used or expires. */
export function LinkDialog({ link, deviceCount, refreshDevices, onClose }: LinkDialogProps) {
  const [countAtStart] = useState(deviceCount);
  const [hasExpired, setExpired] = useState(false);
  const isLinked = deviceCount > countAtStart;
  const isWaiting = !isLinked && !hasExpired;

  const refresh = useEffectEvent(refreshDevices);
  useEffect(() => {
    if (!isWaiting) return;
    const poll = setInterval(() => refresh(), POLL_MS);
    const expiry = setTimeout(() => setExpired(true), link.expiresInSeconds * 1000);
    return () => {
      clearInterval(poll);
      clearTimeout(expiry);
    };
  }, [isWaiting, link]);

  return (
    <Dialog title={t("linkDevice")} onClose={onClose}>
      {isWaiting ? (
        <Invitation link={link} />
      ) : (
        <Notice icon={isLinked ? Check : undefined}>{t(isLinked ? "linked" : "expired")}</Notice>
      )}
    </Dialog>
  );
}

function Invitation({ link }: { link: LinkCode }) {
  return (
    <div className="grid grid-cols-1 gap-4 text-sm">
      <p>{t("linkSteps", { minutes: link.expiresInSeconds / 60 })}</p>
      <QRCodeSVG
        value={link.url ?? link.code}
        title={t("qrCode")}
        size={192}
        marginSize={3}
        className="mx-auto rounded-xl border"
      />
      <Secret label={t("linkCode")} text={link.code} />
      {link.loopbackOnly ? (
        <Notice tone="warning">
          {t("loopbackOnly")}
          <code className="mt-2 block font-mono text-xs">{SERVE_COMMAND}</code>
        </Notice>
      ) : (
        link.url === null && <Notice>{t("addressUnknown")}</Notice>
      )}
    </div>
  );
}
