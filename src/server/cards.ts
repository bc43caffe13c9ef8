import type { HostedSkill } from "../agent/agent.js";
import { signCard } from "../keys/card-signature.js";
import type { Keyring } from "../keys/keyring.js";
import type { AgentCard } from "../protocol/card.js";
import { A2AError } from "../protocol/errors.js";
import { buildCard, type CardOptions } from "./card.js";

/** The cards that are served, signed by every key that is published. A verifier that knows only the old key is served too. */
export class Cards {
  private served: AgentCard | undefined;
  private signers = "";
  private fronts: CardOptions["agent"]["fronts"];

  constructor(
    private readonly options: Omit<CardOptions, "skills">,
    private readonly keyring: Keyring,
  ) {}

  /** The public card. It is the same object for as long as it is unchanged. */
  readonly current = (): AgentCard => {
    if (this.served) return this.served;
    throw new A2AError("UNAVAILABLE", "This node is starting", { headers: { "retry-after": "1" } });
  };

  /** Signs the public card again if the keys, or the card of a guarded agent, have changed. The addresses must be known. */
  async refresh(): Promise<void> {
    const signers = this.keyring.published.map(({ kid }) => kid).join();
    const { fronts } = this.options.agent;
    if (signers === this.signers && fronts === this.fronts) return;
    this.served = await this.extended([]);
    this.signers = signers;
    this.fronts = fronts;
  }

  /** The public card with those of the private skills that are `usable`. */
  async extended(usable: readonly HostedSkill[]): Promise<AgentCard> {
    const { agent, addresses, config } = this.options;
    const skills = Object.values(agent.skills).filter((skill) => !skill.private || usable.includes(skill));
    let card = buildCard({ ...this.options, skills });
    const jku = `${addresses.publicUrl}/.well-known/jwks.json`;
    if (config.card.sign) for (const key of this.keyring.published) card = await signCard(card, key, { jku });
    return card;
  }
}
