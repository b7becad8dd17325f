import { AtSign, Paperclip, Plus, SquareSlash } from "lucide-react";
import { useRef } from "react";
import { IconButton } from "@/components/ui/button";
import { Menu, MenuItem } from "@/components/ui/menu";
import { t } from "./strings";

interface AddMenuProps {
  onFiles: (files: File[]) => void;
  /** Types the character that opens a picker. */
  onTrigger: (trigger: "@" | "/") => void;
}

export function AddMenu({ onFiles, onTrigger }: AddMenuProps) {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <Menu
        trigger={(props) => (
          <IconButton size="icon-round" icon={Plus} label={t("add")} {...props} />
        )}
      >
        <MenuItem icon={Paperclip} onClick={() => picker.current?.click()}>
          {t("attach")}
        </MenuItem>
        <MenuItem icon={AtSign} onClick={() => onTrigger("@")}>
          {t("resource")}
        </MenuItem>
        <MenuItem icon={SquareSlash} onClick={() => onTrigger("/")}>
          {t("command")}
        </MenuItem>
      </Menu>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          onFiles([...(target.files ?? [])]);
          // Lets the same file be picked again.
          target.value = "";
        }}
      />
    </>
  );
}
