import { Button, Divider, Modal, Stack } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { Fragment, useEffect, useMemo, useState, type ReactNode } from 'react';
import { ApiError } from '#libs/api-client';
import { queryClient, VISIT } from '../api/query-client.js';
import { clientOf, VisitContext, visitOf, type Visitor } from '../api/visit.js';
import { Failure, Loading } from '../ui/states.js';
import { Note, Shown, To } from '../ui/text.js';
import { Doorway } from './doorway.js';
import { KeyForm } from './key-form.js';
import { useLastTenant } from './last-tenant.js';
import { companyLoginUrl, forgetEverything } from './sign-in.js';
import { SignOutInOutage } from './sign-out-in-outage.js';

/**
 * Asks for a sign-in first. When that ends, it asks again above the page, so that nothing typed is lost.
 * Another member starts afresh: the page may hold a secret that was typed, or a key that is shown once.
 */
export function TenantGate({ slug, children }: { slug: string; children: ReactNode }): ReactNode {
  const { data, error, refetch } = useQuery({
    queryKey: [VISIT, slug],
    queryFn: () => clientOf(slug).call('GET /visit'),
  });
  const current = data?.visitor?.member ? data.visitor : undefined;
  const [last, setLast] = useState<Visitor>();
  if (current && current !== last) setLast(current);
  const visit = useMemo(() => last && visitOf(last, !current), [last, current]);

  const [, setLastTenant] = useLastTenant();
  useEffect(() => {
    if (!current) return;
    setLastTenant(slug);
    void queryClient.invalidateQueries({ queryKey: [slug] }, { cancelRefetch: false });
  }, [current, slug, setLastTenant]);

  const ways = (
    <Stack>
      {error && <Failure error={error} retry={refetch} />}
      {error instanceof ApiError && error.code === 'provider_unavailable' && (
        <SignOutInOutage slug={slug} />
      )}
      {data?.visitor && (
        <Note tone="warn">
          You are signed in as <Shown>{data.visitor.name}</Shown>, but not as a member. Ask an admin
          to add you.
        </Note>
      )}
      {data?.companyLogin && (
        <>
          <Button component="a" href={companyLoginUrl(slug)} target={visit && '_blank'}>
            Continue with company login
          </Button>
          <Divider label="or" />
        </>
      )}
      <KeyForm slug={slug} />
    </Stack>
  );

  if (visit)
    return (
      <VisitContext value={visit}>
        <Fragment key={visit.member?.id}>{children}</Fragment>
        <Modal
          opened={!current}
          onClose={() => undefined}
          withCloseButton={false}
          size="md"
          zIndex={500}
          overlayProps={{ blur: 16 }}
          title={<b>Your sign-in has ended</b>}
        >
          {!current && (
            <Stack>
              {ways}
              <Button variant="default" onClick={forgetEverything}>
                Discard my work and leave
              </Button>
            </Stack>
          )}
        </Modal>
      </VisitContext>
    );
  if (!data && !error) return <Loading />;
  return (
    <Doorway title={`Sign in to ${slug}`}>
      {ways}
      <To href="~/?another">Another tenant</To>
    </Doorway>
  );
}
