import { ImageIcon } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { t } from "./strings";

const FOLLOWABLE = /^(https?:\/\/|mailto:)/i;

export function Link({ href, children }: { href: string; children: ReactNode }) {
  if (!FOLLOWABLE.test(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

/** A model can write chat text into an image's address, so nothing is fetched unasked. */
export function RemoteImage({ src, alt }: { src: string; alt: string }) {
  const [allowedSrc, setAllowedSrc] = useState<string>();
  const host = URL.parse(src)?.host;
  if (!host) return alt;
  if (allowedSrc === src) return <img src={src} alt={alt} referrerPolicy="no-referrer" />;
  return (
    <Button
      variant="outline"
      size="sm"
      title={src}
      className="max-w-full align-middle"
      onClick={(event) => {
        // The image may sit inside a link.
        event.preventDefault();
        setAllowedSrc(src);
      }}
    >
      <ImageIcon aria-hidden />
      <span className="truncate">{t("loadImage", { host })}</span>
    </Button>
  );
}
