import { Toaster } from "@/components/ui/toast";
import { useChat } from "@/state";
import { Workspace } from "./Workspace";

export function App() {
  const connection = useChat((state) => state.connection);
  return (
    <div data-connection={connection} className="h-dvh">
      <Workspace />
      <Toaster />
    </div>
  );
}
