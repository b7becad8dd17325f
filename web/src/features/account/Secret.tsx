import { CopyButton } from "@/components/ui/copy-button";
import { Dialog } from "@/components/ui/dialog";

interface SecretProps {
  label: string;
  text: string;
}

export function Secret({ label, text }: SecretProps) {
  return (
    <div className="flex items-center gap-2 rounded-xl border bg-muted/60 py-1.5 pr-1.5 pl-3.5">
      <output aria-label={label} className="wrap-anywhere min-w-0 flex-1 select-all font-mono">
        {text}
      </output>
      <CopyButton text={text} />
    </div>
  );
}

/** The one time that a secret is shown. The server keeps only its hash. */
export function SecretDialog(props: SecretProps & { advice: string; onClose: () => void }) {
  const { label, text, advice, onClose } = props;
  return (
    <Dialog title={label} onClose={onClose}>
      <p className="text-sm">{advice}</p>
      <Secret label={label} text={text} />
    </Dialog>
  );
}
