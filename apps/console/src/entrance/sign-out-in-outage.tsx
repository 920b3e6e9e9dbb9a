import { Button } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { clientOf } from '../api/visit.js';
import { Failure } from '../ui/states.js';
import { forgetEverything } from './sign-in.js';

/** The login would go on when its provider is back, though the page asks for a sign-in. */
export function SignOutInOutage({ slug }: { slug: string }): ReactNode {
  const { mutate, error } = useMutation({
    async mutationFn() {
      const { csrfToken } = await clientOf(slug).call('GET /session/csrf-token');
      await clientOf(slug, { 'x-csrf-token': csrfToken }).call('DELETE /session');
    },
    onSuccess: forgetEverything,
  });
  return (
    <>
      <Button variant="default" onClick={() => mutate()}>
        Sign out
      </Button>
      {error && <Failure error={error} />}
    </>
  );
}
