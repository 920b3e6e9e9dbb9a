import type { UseFormReturnType } from '@mantine/form';
import type { Body } from '#libs/api-client';
import { blankEntries, type Entry } from '../../ui/entries.js';
import { changesIn, recordOf } from '../../ui/records.js';
import { authOf, authValuesOf, type AuthValues } from './auth-values.js';
import type { HOME_KINDS, Server } from './server.js';
import { NO_TLS, tlsOf, type TlsValues } from './tls-values.js';

type Settings = Body<'PATCH /servers/{name}'>;

export interface ServerValues {
  name: string;
  kind: string;
  url: string;
  connector: string;
  headers: Entry<string>[];
  auth: AuthValues;
  tls: TlsValues;
  command: string;
  args: string;
  env: Entry<string>[];
  sandbox: {
    read: string;
    write: string;
    home: keyof typeof HOME_KINDS;
    hosts: string;
    network: boolean;
  };
  /** The API never shows what is stored of these, so an edit keeps or replaces each as a whole. */
  replace: Record<'headers' | 'auth' | 'env', boolean>;
  timeout: string;
  warnOnly: boolean;
  keepText: boolean;
  sampling: boolean;
  roots: boolean;
}

export interface FieldsProps {
  readonly form: UseFormReturnType<ServerValues>;
  readonly server?: Server;
}

const MASK = /\[redacted\]|%5Bredacted%5D/i;

const linesOf = (text: string): string[] => text.split(/\r?\n/).filter((line) => line.trim());

export const valuesOf = (server?: Server): ServerValues => ({
  name: server?.name ?? '',
  kind: server?.command ? 'Command' : 'URL',
  url: server?.url ?? '',
  connector: server?.connector ?? '',
  headers: blankEntries(server?.headerNames),
  auth: authValuesOf(server?.auth),
  tls: NO_TLS,
  command: server?.command ?? '',
  args: server?.args?.join('\n') ?? '',
  env: blankEntries(server?.envNames),
  sandbox: {
    read: server?.sandbox?.read.join('\n') ?? '',
    write: server?.sandbox?.write.join('\n') ?? '',
    home: server?.sandbox?.home ?? 'caller',
    hosts: server?.sandbox?.hosts?.join('\n') ?? '',
    network: server?.sandbox?.network ?? false,
  },
  replace: {
    headers: !server?.headerNames?.length,
    auth: !server?.auth,
    env: !server?.envNames?.length,
  },
  timeout: server?.timeout ?? '10m',
  warnOnly: server?.validation === 'warn',
  keepText: server?.onTextChange === 'keep',
  sampling: server?.sampling ?? false,
  roots: server?.roots ?? false,
});

function everythingOf(values: ServerValues): Settings {
  const { replace, sandbox, sampling, roots } = values;
  const target: Settings =
    values.kind === 'URL'
      ? {
          url: values.url.trim(),
          connector: values.connector || null,
          tls: tlsOf(values.tls),
          ...(replace.headers && { headers: recordOf(values.headers) }),
          ...(replace.auth && { auth: authOf(values.auth) }),
        }
      : {
          command: values.command.trim(),
          args: linesOf(values.args),
          ...(replace.env && { env: recordOf(values.env) }),
          sandbox: {
            ...sandbox,
            read: linesOf(sandbox.read),
            write: linesOf(sandbox.write),
            hosts: linesOf(sandbox.hosts),
          },
        };
  const validation = values.warnOnly ? 'warn' : 'enforce';
  const onTextChange = values.keepText ? 'keep' : 'refuse';
  return { ...target, timeout: values.timeout.trim(), validation, onTextChange, sampling, roots };
}

/** Only what differs from `server`, so that a server that is down can be edited, and masks are never saved. */
export function settingsOf(values: ServerValues, server?: Server): Settings {
  if (!server) return everythingOf(values);
  const changed = changesIn(everythingOf(values), everythingOf(valuesOf(server))) ?? {};
  if (changed.args && server.args?.some((arg) => !arg.trim() || /[\r\n]/.test(arg)))
    throw new Error(
      'An argument is empty or has several lines, and this form would change it. Use the API.',
    );
  if (MASK.test(JSON.stringify([changed.url, changed.args])))
    throw new Error('Type the real value in place of [redacted]. It cannot be read back.');
  return changed;
}
