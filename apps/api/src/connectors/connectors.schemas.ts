import { z } from 'zod';
import { overlap, timestamp } from '../http/fields.js';

export const connectorName = z
  .string()
  .max(40)
  .regex(
    /^[A-Za-z\d][\w-]*$/,
    'must be letters, digits, hyphens and underscores, and start with a letter or digit',
  );

export const AddConnector = z.strictObject({
  name: connectorName.describe('Servers refer to it by this, so it cannot be changed'),
});
export type AddConnector = z.infer<typeof AddConnector>;

export const RotateConnector = z.strictObject({ overlap });
export type RotateConnector = z.infer<typeof RotateConnector>;

export const ConnectorView = z.object({
  id: z.uuid(),
  name: z.string(),
  url: z.url().describe('The URL to give to gatehouse connector'),
  status: z
    .enum(['connected', 'disconnected', 'revoked'])
    .describe('A revoked one has no token until it is rotated'),
  connectedSince: timestamp.nullable().describe('A gap of a few seconds does not count'),
  lastSeenAt: timestamp.nullable(),
  instances: z.array(
    z.object({
      id: z.string(),
      version: z.string(),
      origins: z.array(z.string()).describe('Its own --allow'),
      address: z.string().describe('Where it connected from'),
      connectedAt: timestamp,
      tokenExpiresAt: timestamp.nullable().describe('Set if it still uses a replaced token'),
    }),
  ),
  servers: z.array(z.string()).describe('The servers that name it'),
  warnings: z.array(z.string()),
  createdAt: timestamp,
});
export type ConnectorView = z.infer<typeof ConnectorView>;

export const IssuedConnector = ConnectorView.extend({
  token: z.string().describe('For GATEHOUSE_CONNECTOR_TOKEN. It is shown only this once.'),
});
export type IssuedConnector = z.infer<typeof IssuedConnector>;
