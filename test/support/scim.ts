export const USER = 'urn:ietf:params:scim:schemas:core:2.0:User';
export const GROUP = 'urn:ietf:params:scim:schemas:core:2.0:Group';
export const ENTERPRISE = 'urn:ietf:params:scim:schemas:extension:enterprise:2.0:User';
export const LIST = 'urn:ietf:params:scim:api:messages:2.0:ListResponse';
export const ERROR = 'urn:ietf:params:scim:api:messages:2.0:Error';

/** An identity provider's SCIM client. Each answer has its HTTP status as `http`. */
export class ScimClient {
  static async of(tenant) {
    return Object.assign(new ScimClient(), await tenant.api('POST', '/scim-tokens'));
  }

  fetch(method, path, body?, token = this.token) {
    return fetch(this.url + path, {
      method,
      headers: {
        authorization: `Bearer ${token}`,
        accept: 'application/scim+json',
        'content-type': 'application/scim+json; charset=utf-8',
      },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
  }

  async send(method, path, body?, token?) {
    const response = await this.fetch(method, path, body, token);
    const text = await response.text();
    if (text) expect(response.headers.get('content-type')).toMatch(/^application\/scim\+json/);
    return { ...JSON.parse(text || '{}'), http: response.status };
  }

  get(path, query?) {
    return this.send('GET', query ? `${path}?${new URLSearchParams(query)}` : path);
  }

  /** The ids of what a filter finds. */
  async find(path, filter) {
    const list = await this.get(path, { filter });
    expect([filter, list.http, list.schemas]).toEqual([filter, 200, [LIST]]);
    return list.Resources.map(({ id }) => id);
  }

  patch(path, ...Operations) {
    const schemas = ['urn:ietf:params:scim:api:messages:2.0:PatchOp'];
    return this.send('PATCH', path, { schemas, Operations });
  }

  async add(path, body) {
    const added = await this.send('POST', path, body);
    expect(added).toMatchObject({ http: 201 });
    return added.id;
  }

  addUser(userName, more = {}) {
    return this.add('/Users', { schemas: [USER], userName, ...more });
  }

  addGroup(displayName, users = [], more = {}) {
    const members = users.map((value) => ({ value }));
    return this.add('/Groups', { schemas: [GROUP], displayName, members, ...more });
  }

  set(user, value) {
    return this.patch(`/Users/${user}`, { op: 'replace', value });
  }

  join(group, value) {
    return this.patch(`/Groups/${group}`, { op: 'add', path: 'members', value: [{ value }] });
  }

  leave(group, user) {
    return this.patch(`/Groups/${group}`, { op: 'remove', path: `members[value eq "${user}"]` });
  }

  async membersOf(group) {
    return (await this.get(`/Groups/${group}`)).members.map(({ value }) => value).sort();
  }
}

export const atWork = (value) => ({ emails: [{ type: 'work', primary: true, value }] });
