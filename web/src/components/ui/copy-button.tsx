import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { copyText } from "@/lib/clipboard";
import { IconButton } from "./button";
import { t } from "./strings";
import { toastError } from "./toast";

const CONFIRMATION_MS = 1500;

export function CopyButton({ text, label = t("copy") }: { text: string; label?: string }) {
  const [copied, setCopied] = useState(false);

  async function copy() {
    await copyText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), CONFIRMATION_MS);
  }

  return (
    <IconButton
      icon={copied ? Check : Copy}
      label={copied ? t("copied") : label}
      onClick={() => copy().catch(toastError)}
    />
  );
}
