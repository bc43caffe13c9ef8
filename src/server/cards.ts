import type { HostedSkill } from "../agent/agent.js";
import { signCard } from "../keys/card-signature.js";
import type { Keyring } from "../keys/keyring.js";
import type { AgentCard } from "../protocol/card.js";
import { brieflyUnavailable } from "../protocol/errors.js";
import { buildCard, type CardContext } from "./card.js";

/** Signs and caches an agent's cards. Every published key signs, so a verifier that has only an old key still works. */
export class Cards {
  private served: AgentCard | undefined;
  private signers = "";
  private upstream: CardContext["agent"]["upstream"];

  constructor(
    private readonly options: CardContext,
    private readonly keyring: Keyring,
  ) {}

  /** Returns the public card, as the same object until the card changes. */
  readonly current = (): AgentCard => {
    if (this.served) return this.served;
    throw brieflyUnavailable("This node is starting");
  };

  /** Rebuilds the public card if the keys or the upstream's card have changed. The addresses must be known. */
  async refresh(): Promise<void> {
    const signers = this.keyring.published.map(({ kid }) => kid).join();
    const { upstream } = this.options.agent;
    if (signers === this.signers && upstream === this.upstream) return;
    this.served = await this.extended([]);
    this.signers = signers;
    this.upstream = upstream;
  }

  /** Builds a card with the public skills and those private skills that are in `usable`. */
  async extended(usable: readonly HostedSkill[]): Promise<AgentCard> {
    const { agent, addresses, config } = this.options;
    const skills = Object.values(agent.skills).filter((skill) => !skill.private || usable.includes(skill));
    let card = buildCard(this.options, skills);
    const jku = `${addresses.publicUrl}/.well-known/jwks.json`;
    if (config.card.sign) for (const key of this.keyring.published) card = await signCard(card, key, { jku });
    return card;
  }
}
