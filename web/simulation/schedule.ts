/** One seeded run: devices share a chat over a bad network, which then heals. */
import assert from "node:assert/strict";
import type { SyncResponse } from "@/api/wire";
import { checkAll, type Fresh } from "./checks";
import { type Copy, Device } from "./device";
import { Ledger } from "./ledger";
import type { Model } from "./model";
import { Network } from "./network";
import type { Operator } from "./operator";
import { Random } from "./random";
import { Server } from "./server";
import { Time, untilStill } from "./time";
import { chooseAction } from "./user";

const STEPS = 60;
const WEIGHTS = { packet: 34, action: 17, wait: 6, partition: 2, reload: 1 };
const SERVICES = ["history", "gateway", "threadstate", "registry"];
/** A real restart takes longer than many schedules together. */
const RESTART_EVERY = 100;
const RESTORE_PERCENT = 25;
const DAY_MS = 86_400_000;
const MOST_HEALING_ROUNDS = 12;
const MOST_PACKETS = 2000;

export class Schedule {
  readonly trace: string[] = [];
  readonly ledger = new Ledger();
  readonly server: Server;
  private readonly random: Random;
  private readonly time = new Time();
  private readonly network: Network;
  private readonly conversationId: string;
  private readonly devices: Device[] = [];
  private readonly faults: unknown[] = [];

  constructor(
    private readonly seed: number,
    url: string,
    model: Model,
    private readonly operator: Operator,
  ) {
    this.random = new Random(seed);
    this.conversationId = this.random.uuid();
    this.server = new Server(url, model, this.ledger);
    this.network = new Network(this.server, this.random, this.log, this.sendHints);
  }

  async run(): Promise<void> {
    try {
      await this.begin();
      const incidents = this.planIncidents();
      this.network.isFaulty = true;
      for (let step = 0; step < STEPS; step++) {
        await incidents.get(step)?.();
        await this.step(step);
        await this.pause();
      }
      checkAll(...(await this.heal()), this.ledger);
    } finally {
      for (const device of this.devices) device.close();
      await this.finishRuns();
    }
  }

  private readonly log = (line: string) => void this.trace.push(line);

  private async begin(): Promise<void> {
    const { conversationId, network, random, server } = this;
    await server.json("GET", "/api/chat/conversations");
    await server.json("POST", "/api/chat/conversations", { conversationId, title: "Shared" });
    for (const name of [..."ABCDE"].slice(0, 3 + random.below(3))) {
      const device = new Device(name, conversationId, (link) => ({
        fetch: network.fetchOver(link),
        clock: this.time.clock(random.below(2 * DAY_MS) - DAY_MS),
        newId: () => random.uuid(),
        onError: (error) => this.faults.push(error),
      }));
      this.devices.push(device);
      device.load(0);
    }
    await this.drain();
    const [first] = this.devices as [Device];
    await this.act(first, () => first.tabs[0]?.actions.send({ text: "first." }));
    await this.drain();
    if (random.chance(30)) first.load(1);
  }

  /** What the operator does, by the step before which it happens. */
  private planIncidents(): Map<number, () => Promise<unknown>> {
    const { conversationId, operator, random, seed } = this;
    const incidents = new Map<number, () => Promise<unknown>>();
    const early = () => random.below(STEPS / 2 - 1);
    const late = () => STEPS / 2 + random.below(STEPS / 2);
    if (seed % RESTART_EVERY === 0) {
      const service = SERVICES[(seed / RESTART_EVERY) % SERVICES.length] as string;
      const step = late() - 10;
      incidents.set(step, async () => {
        // A run that outlived its service would end on the real clock, not the schedule's.
        await this.finishRuns();
        this.ledger.sawOutage = true;
        await operator.ask("kill", service);
      });
      incidents.set(step + 9, () => operator.ask("start", service));
    } else if (random.chance(RESTORE_PERCENT)) {
      incidents.set(early(), () => operator.ask("back_up", conversationId));
      incidents.set(late(), () => {
        this.log("History is restored");
        this.ledger.wasRestored = true;
        return operator.ask("restore", conversationId);
      });
    }
    return incidents;
  }

  private async step(step: number): Promise<void> {
    const { network, random } = this;
    const device = random.pick(this.devices) as Device;
    const index = random.below(device.tabs.length);
    const kind = random.weighted(WEIGHTS);
    if (kind === "action") {
      const tab = device.tabs[index];
      const action = tab && chooseAction(tab, random, `text-${step}.`);
      if (!action) return;
      this.log(`${device.name}${index}: the user does ${action.label}`);
      await this.act(device, action.run);
    } else if (kind === "partition") {
      device.isCut = !device.isCut;
      this.log(`${device.name} is ${device.isCut ? "cut off" : "connected"}`);
    } else if (kind === "reload") {
      this.log(`${device.name}${index} reloads`);
      device.load(index);
    } else if (kind === "packet" && !network.isQuiet) {
      await network.deliverOne();
    } else {
      this.log("time passes");
      this.time.advance(400 + random.below(1000));
    }
  }

  /** The network stands still meanwhile, so whatever changes in the store is the action's doing. */
  private async act(device: Device, action: () => Promise<void> | undefined): Promise<void> {
    const before = await device.read();
    action()?.catch((error) => this.log(`  the page says: ${error.message}`));
    await untilStill();
    this.ledger.noteAction(device.name, before, await device.read());
  }

  /** Hints are few here, and lost ones only delay. */
  private readonly sendHints = () => {
    const device = this.random.pick(this.devices) as Device;
    if (this.network.isFaulty && this.random.chance(60)) this.hint(device);
  };

  private hint(device: Device): void {
    const { conversationId } = this;
    this.network.post(`${device.name}: a hint`, () => device.tabs[0]?.onHint({ conversationId }));
  }

  private async pause(): Promise<void> {
    await untilStill();
    if (this.faults.length > 0) throw this.faults[0];
  }

  private async drain(): Promise<void> {
    await this.pause();
    for (let count = 0; !this.network.isQuiet; count++) {
      assert(count < MOST_PACKETS, "The devices never stop talking");
      await this.network.deliverOne();
      await this.pause();
    }
  }

  private async finishRuns(): Promise<void> {
    for (const replyId of this.server.runs.keys()) await this.server.finishRun(replyId);
  }

  /** Devices get only what real ones would: their own retries, hints, and one sync on focus. */
  private async heal(): Promise<[Fresh, Map<string, Copy>]> {
    this.log("The network heals");
    this.network.isFaulty = false;
    for (const device of this.devices) device.isCut = false;
    const focused = new Set<Device>();
    for (let round = 0; ; round++) {
      await this.drain();
      const isRetrying = this.time.advance(6000);
      if (isRetrying && round < MOST_HEALING_ROUNDS) {
        await this.pause();
        if (!this.network.isQuiet) continue;
      }
      const page = await this.fetchAll();
      const copies = new Map<string, Copy>();
      for (const device of this.devices) {
        const copy = await device.read();
        copies.set(device.name, copy);
        const isBehind =
          copy.row?.cursorTag !== page.cursorTag || copy.row.syncedCursor !== page.serverCursor;
        // A device takes the server's leaf only in a pull that ends with its outbox empty.
        const needsFocus = copy.row?.activeLeafId !== page.activeLeafId && !focused.has(device);
        if (isBehind || needsFocus) this.hint(device);
        if (!isBehind) focused.add(device);
      }
      if (this.network.isQuiet) return [await this.fresh(page), copies];
      assert(round < MOST_HEALING_ROUNDS, "The devices do not catch up");
    }
  }

  private async fetchAll(): Promise<SyncResponse> {
    const { conversationId } = this;
    const page = await this.server.json<SyncResponse>("POST", "/api/chat/sync", { conversationId });
    return page.body;
  }

  private async fresh({ serverPatches, activeLeafId }: SyncResponse): Promise<Fresh> {
    const path = `/api/chat/thread?conversationId=${this.conversationId}`;
    const thread = await this.server.json<{ messages: Fresh["remembered"] }>("GET", path);
    const messages = serverPatches.flatMap(({ data }) => data ?? []);
    return {
      messages: new Map(messages.map((message) => [message.id, message])),
      activeLeafId,
      remembered: thread.body.messages,
    };
  }
}
