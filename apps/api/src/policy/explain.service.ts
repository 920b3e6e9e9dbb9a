import { Injectable } from '@nestjs/common';
import { decide, pose } from '#libs/policy/engine';
import { isPersonId } from '#libs/auth/identity';
import { subjectIn } from '#libs/policy';
import type { Actor } from '../access/actor.js';
import { TenantStore } from '../store/tenant-store.js';
import { loadRegistry } from './inventory.js';
import { knownCaller } from './known-caller.js';
import { currentPolicy, draftOr } from './policy-versions.js';
import { readsAudit } from './roles.js';
import type { Explain, Explanation } from './trials.schemas.js';

@Injectable()
export class ExplainService {
  constructor(private readonly store: TenantStore) {}

  async explain(
    actor: Actor,
    asked: Explain,
    argumentsText: string | undefined,
  ): Promise<Explanation> {
    const subject = subjectIn(asked);
    const { stored, registry, caller } = await this.store.read(actor, async (tx) => ({
      stored: await currentPolicy(tx),
      registry: await loadRegistry(tx, subject),
      caller: asked.caller ? await knownCaller(tx, asked.caller.toLowerCase(), asked) : undefined,
    }));
    const policy = draftOr(stored, asked.policy);
    // Even a bare decision would tell what the caller did before.
    const hidesMarks = caller !== undefined && !readsAudit(actor);
    const [question, facts] = pose(asked, {
      policy,
      registry,
      caller: hidesMarks ? { ...caller, marks: [] } : caller,
      argumentsText,
      now: new Date(),
    });
    const decision = decide(question, facts);

    const warnings = [];
    if (!question.exists)
      warnings.push(`the ${subject?.kind} is not registered, or its server is disabled`);
    if (caller && isPersonId(caller.id) && !asked.claims)
      warnings.push(
        "this person's roles are those of their last call, and claims are not recorded; give claims if a rule reads them",
      );
    if (hidesMarks)
      warnings.push(
        "this caller's earlier calls are left out, since a deployer may not read them, so flow rules may decide otherwise; give after to suppose some",
      );
    return { ...decision, exists: question.exists, warnings };
  }
}
