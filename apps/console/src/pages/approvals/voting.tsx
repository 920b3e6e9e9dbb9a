import { Button, Group } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useVisit } from '../../api/visit.js';
import { companyLoginUrl } from '../../entrance/sign-in.js';
import { Note, Quiet, Shown, type Tone } from '../../ui/text.js';
import { ownVote, type Approval } from './approval.js';
import { Ballot } from './ballot.js';

const ENDINGS: Record<Exclude<Approval['status'], 'pending'>, [Tone, string]> = {
  approved: [
    'good',
    'This call is approved. It runs now, or when the caller repeats it, unless the policy now refuses it: it is checked again first. Until it runs, one denial stops it.',
  ],
  used: ['good', 'This call was approved, and passed on to its server.'],
  denied: ['bad', 'This call was denied. It did not run.'],
  expired: ['plain', 'The time ran out, and the call did not run. A repeat asks again.'],
  void: ['plain', 'This request is void, and takes no more votes.'],
};

function CompanyLogin(): ReactNode {
  const { tenant, client } = useVisit();
  const { data } = useQuery({
    queryKey: [tenant.slug, 'company-login'],
    queryFn: () => client.call('GET /visit'),
  });
  if (data?.companyLogin === false)
    return <Quiet>Company login is not set up. An owner can do that.</Quiet>;
  return (
    <Button component="a" size="md" variant="default" href={companyLoginUrl(tenant.slug)}>
      Sign in with company login
    </Button>
  );
}

/** What the visitor can do about an approval, or why they cannot. */
export function Voting({ approval }: { approval: Approval }): ReactNode {
  const visit = useVisit();
  const { status, cannotApprove, objections } = approval;
  const mayVote = visit.may('POST /approvals/{id}/approve');
  const waits = status === 'pending';
  const voted = ownVote(approval, visit);
  if (waits && !mayVote)
    return <Note tone="plain">Your role reads approvals, and does not vote.</Note>;

  return (
    <>
      {!waits && <Note tone={ENDINGS[status][0]}>{ENDINGS[status][1]}</Note>}
      {waits && voted && <Note>You have approved. The call waits for more approvals.</Note>}
      {waits && !voted && cannotApprove !== null && (
        <Note tone="warn">
          <b>You cannot approve this call.</b> <Shown>{cannotApprove}</Shown>
        </Note>
      )}
      {waits && !voted && objections.approve === 'login_required' && <CompanyLogin />}
      {mayVote && objections.deny === null && (
        <Group gap="sm" wrap="nowrap">
          <Ballot approval={approval} vote="deny" />
          {cannotApprove === null && <Ballot approval={approval} vote="approve" />}
        </Group>
      )}
    </>
  );
}
