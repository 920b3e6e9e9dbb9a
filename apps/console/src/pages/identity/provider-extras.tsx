import { Checkbox, Stack, TagsInput, TextInput } from '@mantine/core';
import type { UseFormReturnType } from '@mantine/form';
import type { ReactNode } from 'react';
import { Pairs } from '../../ui/entries.js';
import type { ProviderValues } from './provider-values.js';

/** The settings that most providers do not need. */
export function ProviderExtras({ form }: { form: UseFormReturnType<ProviderValues> }): ReactNode {
  return (
    <details className="more-settings" onInvalid={(event) => (event.currentTarget.open = true)}>
      <summary>More settings</summary>
      <Stack gap="sm" mt="sm">
        <TagsInput
          label="Scopes"
          description="Left empty: openid, and those of email, profile, groups and offline_access that the provider has."
          splitChars={[' ', ',']}
          {...form.getInputProps('scopes')}
        />
        <TextInput
          label="Groups claim"
          description="A name or a dotted path, in the ID token or the userinfo"
          {...form.getInputProps('groupsClaim')}
        />
        <TextInput
          label="Ask the provider again every"
          description="From 3s to 15m. A disabled account loses access within this time."
          {...form.getInputProps('recheckEvery')}
        />
        <Pairs
          label="Required claims"
          description="Such as Google's hd. A new one ends every login."
          noun="Claim"
          {...form.getInputProps('requiredClaims')}
        />
        <Pairs
          label="Sign-in parameters"
          description="Many providers give a refresh token only with prompt set to consent."
          noun="Parameter"
          {...form.getInputProps('parameters')}
        />
        <Checkbox
          label="Take an address as verified if the provider does not say"
          description="Only if people cannot set their own address there: it links them to a member."
          {...form.getInputProps('trustEmail', { type: 'checkbox' })}
        />
        <Checkbox
          label="Refuse access tokens that are not bound to a key (DPoP)"
          {...form.getInputProps('requireDpop', { type: 'checkbox' })}
        />
      </Stack>
    </details>
  );
}
