import { SCIM_LIMITS } from '#libs/auth/logins';
import { GROUP, USER } from './schemas.js';

const CORE = 'urn:ietf:params:scim:schemas:core:2.0';

export const serviceProviderConfig = (base: string): object => ({
  schemas: [`${CORE}:ServiceProviderConfig`],
  patch: { supported: true },
  bulk: { supported: false, maxOperations: 0, maxPayloadSize: 0 },
  filter: { supported: true, maxResults: SCIM_LIMITS.pageSize },
  changePassword: { supported: false },
  sort: { supported: false },
  etag: { supported: false },
  authenticationSchemes: [
    {
      type: 'oauthbearertoken',
      name: 'SCIM token',
      description: 'A token that an owner of the tenant has made, as Authorization: Bearer',
      primary: true,
    },
  ],
  meta: { resourceType: 'ServiceProviderConfig', location: `${base}/ServiceProviderConfig` },
});

export const resourceTypes = (base: string): { id: string }[] =>
  [USER, GROUP].map(({ name, schema, extension }) => ({
    schemas: [`${CORE}:ResourceType`],
    id: name,
    name,
    endpoint: `/${name}s`,
    schema: schema.id,
    schemaExtensions: extension && [{ schema: extension.id, required: false }],
    meta: { resourceType: 'ResourceType', location: `${base}/ResourceTypes/${name}` },
  }));

export const schemas = (base: string): { id: string }[] =>
  [USER.schema, GROUP.schema, USER.extension]
    .filter((schema) => schema !== undefined)
    .map((schema) => ({
      ...schema,
      meta: { resourceType: 'Schema', location: `${base}/Schemas/${schema.id}` },
    }));
