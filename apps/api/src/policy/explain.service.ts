import { Injectable } from '@nestjs/common';
import { isPersonId } from '#libs/auth/identity';
import { JobQueue } from '#libs/platform/queue';
import { subjectIn } from '#libs/policy';
import {
  explain,
  inputFromExample,
  needsOf,
  prepare,
  supposedMarks,
  type CheckInput,
} from '#libs/policy/engine';
import type { Actor } from '../access/actor.js';
import { letChainCatchUp } from '../audit/catch-up.js';
import { TenantStore } from '../store/tenant-store.js';
import { CallerState } from './caller-state.js';
import { loadRegistry } from './inventory.js';
import { knownCaller } from './known-caller.js';
import { currentPolicy, draftOr } from './policy-versions.js';
import { readsAudit } from './roles.js';
import type { Explain, Explanation } from './trials.schemas.js';

/** Decides a call as the proxy would, on the caller's present state, and changes none of it. */
@Injectable()
export class ExplainService {
  constructor(
    private readonly store: TenantStore,
    private readonly jobs: JobQueue,
    private readonly callerState: CallerState,
  ) {}

  async explain(
    actor: Actor,
    asked: Explain,
    argumentsText: string | undefined,
  ): Promise<Explanation> {
    const subject = subjectIn(asked);
    if (asked.caller) await letChainCatchUp(this.store, this.jobs, actor);
    const { stored, registry, caller } = await this.store.withKeys(actor, async (tx) => ({
      stored: await currentPolicy(tx),
      registry: await loadRegistry(tx, subject && { name: subject.name, keyring: tx.keyring }),
      caller: asked.caller ? await knownCaller(tx, asked.caller.toLowerCase(), asked) : undefined,
    }));
    const policy = draftOr(stored, asked.policy);
    const example: CheckInput = {
      ...inputFromExample(asked, { policy, registry, caller, argumentsText, now: new Date() }),
      notAdmitted: caller?.credentialFault,
      suspended: caller?.suspended ? 'caller' : undefined,
    };

    // Even a bare decision would tell what the caller did before.
    const hidesState = caller !== undefined && !readsAudit(actor);
    const plan = prepare(example);
    const {
      state,
      overLimit,
      isWhole = true,
    } = caller && !hidesState
      ? await this.callerState.read(actor, example, needsOf(example, plan))
      : {};
    const input = { ...example, notAdmitted: example.notAdmitted ?? overLimit };
    const marks = [...(state?.marks ?? []), ...supposedMarks(asked, input)];
    const explanation = explain(input, overLimit ? prepare(input) : plan, { ...state, marks });

    const warnings = [];
    if (!input.host)
      warnings.push(`the ${subject?.kind} is not registered, or its server is disabled`);
    if (caller && isPersonId(caller.id) && !asked.claims)
      warnings.push(
        "this person's roles are those of their last call, and claims are not recorded; give claims if a rule reads them",
      );
    if (hidesState)
      warnings.push(
        "this caller's earlier calls are left out, since a deployer may not read them, so flow rules, limits and approvals may decide otherwise; give after to suppose some",
      );
    if (!isWhole)
      warnings.push(
        'limits of less than an hour are left out, since without Redis only the proxy knows their use',
      );
    return { ...explanation, exists: input.host !== undefined, warnings };
  }
}
