/** The window of the conversation list that is on screen. */
import { readSidebar, SIDEBAR_SIZE } from "@/store/first-paint";
import type { ConversationRow } from "@/store/records";
import type { Engine } from "../engine";
import { listPage } from "../restore/list";
import { oneAtATime } from "../tasks";

const GROWTH = 30;

export class Sidebar {
  rows: ConversationRow[] = [];
  /** Where the server's list goes on. Undefined until its first page has come. */
  nextPageToken?: string | null;
  private size = SIDEBAR_SIZE;

  constructor(private readonly engine: Engine) {}

  /** Whether the server has rows that would fit in the window. */
  get needsFirstPage(): boolean {
    const { nextPageToken, rows } = this;
    return nextPageToken === undefined || (nextPageToken !== null && rows.length < SIDEBAR_SIZE);
  }

  readonly refresh = oneAtATime(async () => {
    const { replica } = this.engine;
    const { state, rows } = await replica.read((tx, header) => readSidebar(tx, header, this.size));
    const hasMoreConversations = state.hasMoreConversations || Boolean(this.nextPageToken);
    this.rows = rows;
    this.engine.state.setState({ ...state, hasMoreConversations });
  });

  readonly loadMore = oneAtATime(async () => {
    if (this.nextPageToken && this.engine.connection.state === "online") {
      await listPage(this.engine, { pageToken: this.nextPageToken, pageSize: GROWTH });
    }
    this.size += GROWTH;
    await this.refresh();
  });

  reset(): void {
    this.rows = [];
    this.nextPageToken = undefined;
    this.size = SIDEBAR_SIZE;
  }
}
