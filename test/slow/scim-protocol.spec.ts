import { randomUUID } from 'node:crypto';
import { eventually } from '../../tools/harness/program.js';
import { useDeployment } from '../support/deployment.js';
import { operate } from '../support/operator.js';
import { RawAgent } from '../support/raw-agent.js';
import { atWork, ENTERPRISE, ERROR, GROUP, LIST, ScimClient, USER } from '../support/scim.js';

// The sequences follow the providers' documentation, which docs/reference/scim.md lists.

const deployment = useDeployment();

async function connect() {
  const tenant = await deployment.signUp();
  return { tenant, scim: await ScimClient.of(tenant) };
}

const errorOf = (status, scimType?) => ({
  http: status,
  schemas: [ERROR],
  status: String(status),
  detail: expect.stringMatching(/\w/),
  ...(scimType && { scimType }),
});

test("a path that cannot be read gets an error in SCIM's form", async () => {
  const { scim } = await connect();
  for (const path of ['/Users/%E0%A4%A', '/Groups/%', '/%zz'])
    expect(await scim.get(path)).toMatchObject(errorOf(400));
  expect(await scim.get('/Users/%00')).toMatchObject(errorOf(404));
});

describe('Entra ID', () => {
  const NAME = 'Mira.Holt@example.com';
  const newUser = () => ({
    schemas: [USER, ENTERPRISE],
    externalId: randomUUID(),
    userName: NAME,
    active: true,
    ...atWork('m.holt@example.com'),
    meta: { resourceType: 'User' },
    name: { formatted: 'Mira Holt', familyName: 'Holt', givenName: 'Mira' },
    roles: [],
  });

  it('tests the connection, and takes a user from creation to deletion', async () => {
    const { scim } = await connect();
    const none = await scim.get('/Users', { aadOptscim062020: '', filter: 'userName eq "x y"' });
    expect(none).toMatchObject({ schemas: [LIST], totalResults: 0, Resources: [], startIndex: 1 });
    expect(await scim.get(`/Groups/${randomUUID()}`)).toMatchObject(errorOf(404));

    const body = newUser();
    const response = await scim.fetch('POST', '/Users', body);
    const user = await response.json();
    const { id, meta } = user;
    const path = `/Users/${id}`;
    const { externalId, emails, name } = body;
    expect(user).toMatchObject({ userName: NAME, active: true, externalId, emails, name });
    expect([response.status, response.headers.get('location')]).toEqual([201, scim.url + path]);
    expect(meta).toMatchObject({ resourceType: 'User', location: scim.url + path });
    expect(await scim.get(path)).toEqual({ ...user, http: 200 });
    for (const filter of [
      `userName eq "${NAME}"`,
      `externalId eq ${externalId}`,
      'emails[type eq "work"].value eq "M.Holt@example.com"',
    ])
      expect(await scim.find('/Users', filter)).toEqual([id]);

    const boss = await scim.addUser('boss@example.com');
    const hasBoss = () => scim.find('/Users', `id eq "${id}" and manager eq "${boss}"`);
    expect(await hasBoss()).toEqual([]);
    expect(
      await scim.patch(
        path,
        { op: 'Replace', path: 'emails[type eq "work"].value', value: 'mira@example.com' },
        { op: 'Replace', path: 'name.familyName', value: 'Berg' },
        { op: 'Replace', path: 'userName', value: 'berg@example.com' },
        { op: 'Add', path: 'phoneNumbers[type eq "mobile"].value', value: '55501234' },
        { op: 'Add', path: `${ENTERPRISE}:manager`, value: boss },
      ),
    ).toMatchObject({
      http: 200,
      schemas: [USER, ENTERPRISE],
      userName: 'berg@example.com',
      name: { givenName: 'Mira', familyName: 'Berg' },
      ...atWork('mira@example.com'),
      phoneNumbers: [{ type: 'mobile', value: '55501234' }],
    });
    expect(await hasBoss()).toEqual([id]);
    expect(await scim.find('/Users', `userName eq "${NAME}"`)).toEqual([]);

    await scim.patch(path, { op: 'Replace', path: 'active', value: false });
    expect(await scim.find('/Users', 'active eq false')).toEqual([id]);
    expect(await scim.send('DELETE', path)).toEqual({ http: 204 });
    expect(await scim.get(path)).toMatchObject(errorOf(404));
    expect((await scim.send('POST', '/Users', body)).http).toBe(201);
  });

  const NUMBER = `${ENTERPRISE}:employeeNumber`;
  const WORK = { path: 'emails[type eq "work"].value', value: 'mb@example.com' };
  it.each([
    {
      flag: 'without',
      disable: { op: 'Replace', path: 'active', value: 'False' },
      changes: [
        { op: 'Add', path: 'nickName', value: 'Mi' },
        { op: 'Replace', path: 'displayName', value: 'M. Berg' },
        { op: 'Replace', ...WORK },
        { op: 'Replace', path: 'name.familyName', value: 'Berg' },
        { op: 'Replace', path: NUMBER, value: '17' },
      ],
      remove: (value) => ({ op: 'Remove', path: 'members', value: [{ $ref: null, value }] }),
    },
    {
      flag: 'with',
      disable: { op: 'replace', path: 'active', value: false },
      changes: [
        { op: 'add', path: 'nickName', value: 'Mi' },
        { op: 'replace', ...WORK },
        {
          op: 'replace',
          value: { displayName: 'M. Berg', 'name.familyName': 'Berg', [NUMBER]: '17' },
        },
      ],
      remove: (value) => ({ op: 'remove', path: `members[value eq "${value}"]` }),
    },
  ])('updates users and groups $flag its compliance flag', async ({ disable, changes, remove }) => {
    const { scim } = await connect();
    const [mira, other] = [await scim.add('/Users', newUser()), await scim.addUser('other')];
    expect(await scim.patch(`/Users/${mira}`, ...changes, disable)).toMatchObject({
      active: false,
      nickName: 'Mi',
      displayName: 'M. Berg',
      name: { givenName: 'Mira', familyName: 'Berg' },
      ...atWork(WORK.value),
      [ENTERPRISE]: { employeeNumber: '17' },
    });

    const group = await scim.send('POST', '/Groups', {
      schemas: [GROUP, 'http://schemas.microsoft.com/2006/11/ResourceManagement/ADSCIM/2.0/Group'],
      externalId: randomUUID(),
      displayName: 'Sales',
      meta: { resourceType: 'Group' },
    });
    expect(group).toMatchObject({ http: 201, schemas: [GROUP], displayName: 'Sales', members: [] });
    const path = `/Groups/${group.id}`;
    const add = (value) => ({ op: 'Add', path: 'members', value: [{ $ref: null, value }] });
    const rename = { op: 'Replace', path: 'displayName', value: 'Sales "North"' };
    for (const operations of [[rename], [add(mira), add(other)], [add(mira)]])
      expect(await scim.patch(path, ...operations)).toEqual({ http: 204 });

    const query = { excludedAttributes: 'members', filter: 'displayName eq "sales \\"north\\""' };
    const [found] = (await scim.get('/Groups', query)).Resources;
    expect(Object.keys(found)).toEqual(['schemas', 'id', 'displayName', 'externalId', 'meta']);
    expect(await scim.get(path, { excludedAttributes: 'members' })).toEqual({
      ...found,
      http: 200,
    });
    const hasMira = () => scim.find('/Groups', `id eq "${group.id}" and members eq "${mira}"`);
    expect(await hasMira()).toEqual([group.id]);
    expect(await scim.patch(path, remove(mira))).toEqual({ http: 204 });
    expect([await hasMira(), await scim.membersOf(group.id)]).toEqual([[], [other]]);
    expect([(await scim.send('DELETE', path)).http, (await scim.get(path)).http]).toEqual([
      204, 404,
    ]);
  });

  it('discovers the schemas, which have no null', async () => {
    const { scim } = await connect();
    const schemas = await scim.get('/Schemas');
    expect(schemas.Resources.map(({ id }) => id)).toEqual([USER, GROUP, ENTERPRISE]);
    expect(JSON.stringify(schemas)).not.toMatch(/:null|"name":"password"/);
    expect((await scim.get(`/Schemas/${USER}`)).attributes).toContainEqual(
      expect.objectContaining({ name: 'userName', mutability: 'readWrite', uniqueness: 'server' }),
    );
    expect(await scim.get('/ResourceTypes')).toMatchObject({
      Resources: [{ endpoint: '/Users' }, { endpoint: '/Groups' }],
    });
    expect(await scim.get('/ServiceProviderConfig')).toMatchObject({
      patch: { supported: true },
      bulk: { supported: false },
    });
    expect(await scim.send('POST', '/Bulk', {})).toMatchObject(errorOf(501));
    expect(await scim.get('/Printers')).toMatchObject(errorOf(404));
  });
});

describe('Okta', () => {
  const newUser = (userName) => ({
    schemas: [USER],
    userName,
    name: { givenName: 'Jon', familyName: 'Vik' },
    ...atWork(userName),
    displayName: 'Jon Vik',
    locale: 'en-US',
    externalId: `00u${userName.length}`,
    groups: [],
    password: 'a-placeholder',
    active: true,
  });

  it('runs its test of the specification, and updates a user both ways', async () => {
    const { scim, tenant } = await connect();
    const first = await scim.add('/Users', newUser('first@example.com'));
    expect(await scim.get('/Users', { count: 1, startIndex: 1 })).toMatchObject({
      schemas: [LIST],
      totalResults: 1,
      startIndex: 1,
      itemsPerPage: 1,
      Resources: [{ id: first, active: true, name: { familyName: 'Vik' } }],
    });
    expect(await scim.get('/Users/0123456789')).toMatchObject(errorOf(404));
    expect(await scim.find('/Users', 'userName eq "jon@example.com"')).toEqual([]);
    const id = await scim.add('/Users', newUser('jon@example.com'));
    for (const again of ['jon@example.com', 'JON@example.com'])
      expect(await scim.send('POST', '/Users', newUser(again))).toMatchObject(
        errorOf(409, 'uniqueness'),
      );
    expect(await scim.find('/Users', 'userName eq "JON@EXAMPLE.COM"')).toEqual([id]);
    expect(await scim.get('/Groups')).toMatchObject({ totalResults: 0, Resources: [] });
    expect(await scim.send('GET', '/Users', undefined, 'none')).toMatchObject(errorOf(401));

    const path = `/Users/${id}`;
    const { locale, ...read } = await (await scim.fetch('GET', path)).json();
    const name = { ...read.name, middleName: 'E' };
    const replaced = await scim.send('PUT', path, { ...read, name, active: false });
    expect([locale, replaced.locale]).toEqual(['en-US', undefined]);
    expect(replaced).toMatchObject({ http: 200, id, name, active: false });
    expect((await scim.send('PUT', path, { userName: read.userName })).active).toBe(false);
    expect(await scim.set(id, { active: true })).toMatchObject({ http: 200, active: true });
    const withPassword = await scim.set(id, { password: 'a-placeholder' });
    expect(JSON.stringify([read, withPassword, await tenant.events()])).not.toContain(
      'placeholder',
    );
  });

  it('imports by pages, and pushes a group both ways', async () => {
    const { scim } = await connect();
    const users = [];
    for (const name of ['c', 'a', 'b']) users.push(await scim.addUser(`${name}@example.com`));
    const page = async (startIndex, count) => {
      const list = await scim.get('/Users', { startIndex, count });
      return [list.totalResults, list.itemsPerPage, ...list.Resources.map(({ id }) => id)];
    };
    const [c, a, b] = users;
    await scim.set(c, { title: 'Changed, and still the first' });
    expect([await page(0, 2), await page(3, 2), await page(5, 2), await page(1, -1)]).toEqual([
      [3, 2, c, a],
      [3, 1, b],
      [3, 0],
      [3, 0],
    ]);

    const id = await scim.addGroup('Support');
    const path = `/Groups/${id}`;
    const listed = (...ids) => ids.map((value) => ({ value, display: 'someone@example.com' }));
    await scim.patch(path, { op: 'replace', value: { id, displayName: 'Help desk' } });
    await scim.patch(path, { op: 'replace', path: 'members', value: listed(c, a) });
    await scim.patch(
      path,
      { op: 'remove', path: `members[value eq "${c}"]` },
      { op: 'add', path: 'members', value: listed(b) },
    );
    expect(await scim.membersOf(id)).toEqual([a, b]);
    expect((await scim.get(`/Users/${b}`)).groups).toEqual([{ value: id, display: 'Help desk' }]);
    const body = { schemas: [GROUP], displayName: 'Desk', members: listed(c) };
    expect(await scim.send('PUT', path, body)).toMatchObject({
      displayName: 'Desk',
      members: [{ value: c, display: 'c@example.com' }],
    });
    await scim.send('DELETE', `/Users/${c}`);
    expect(await scim.membersOf(id)).toEqual([]);
    expect(await scim.send('DELETE', path)).toEqual({ http: 204 });
  });
});

test('filters follow the RFC, and their values stay text', async () => {
  const { scim } = await connect();
  const ann = await scim.addUser("o'ann%@example.com", { title: 'Chief', externalId: 'Ab' });
  const bo = await scim.addUser('Émile', { emails: [{ type: 'home', value: 'e@example.org' }] });
  for (const [filter, ids] of [
    [`userName sw "O'ANN%"`, [ann]],
    ['userName co "_"', []],
    ['USERNAME Eq "éMILE"', [bo]],
    [`${USER}:title eq "chief"`, [ann]],
    ['externalId eq "ab"', []],
    ['not (title pr)', [bo]],
    ['title ne "Chief"', [bo]],
    ['emails ew ".ORG" or title pr and active eq false', [bo]],
    ['emails[type eq "work" and value eq "e@example.org"]', []],
    ['meta.lastModified gt "2020-01-01T00:00:00+02:00"', [ann, bo]],
    ['id eq "no id" or groups pr', []],
  ])
    expect([filter, await scim.find('/Users', filter)]).toEqual([filter, ids]);
  expect(await scim.get(`/Users/${bo}`, { attributes: 'emails.value' })).toEqual({
    http: 200,
    schemas: [USER],
    id: bo,
    emails: [{ value: 'e@example.org' }],
  });
});

test('bad input is named, and changes nothing', async () => {
  const { scim } = await connect();
  const [user, group] = [await scim.addUser('a'), await scim.addGroup('g')];
  await Promise.all([scim.addUser('taken'), scim.addGroup('taken')]);
  const state = async () => [await scim.get('/Users'), await scim.get('/Groups')];
  const before = await state();
  const title = { op: 'add', path: 'title', value: 'x' };
  const thenPatch = (operation) => scim.patch(`/Users/${user}`, title, operation);
  const members = [user, randomUUID()].map((value) => ({ value }));
  for (const [answer, status, scimType] of [
    [await scim.send('POST', '/Users', '{"userName":'), 400, 'invalidSyntax'],
    [await scim.send('POST', '/Users', { name: {} }), 400, 'invalidValue'],
    [await scim.send('POST', '/Users', { userName: 'a\0' }), 400, 'invalidValue'],
    [await scim.send('POST', '/Users', { userName: 'b', title: 'x'.repeat(2 ** 15) }), 400],
    [await scim.send('POST', '/Users', 'x'.repeat(2 ** 20 + 1)), 413],
    [await scim.get('/Users', { filter: 'userName eq' }), 400, 'invalidFilter'],
    [await scim.get('/Users', { filter: 'shoeSize eq "9"' }), 400, 'invalidFilter'],
    [await scim.get('/Users', { filter: 'meta.created gt "soon"' }), 400, 'invalidFilter'],
    [await scim.get('/Users', { filter: 'meta.created gt "0001-01-01T00:00:00+02:00"' }), 400],
    [await scim.get('/Users', { filter: 'meta.created lt "9999-12-31T23:59:59-08:00"' }), 400],
    [await scim.get('/Users', { count: 'all' }), 400],
    [await thenPatch({ op: 'replace', path: 'active', value: 'no' }), 400, 'invalidValue'],
    [await thenPatch({ op: 'replace', path: 'activ', value: false }), 400, 'invalidPath'],
    [await thenPatch({ op: 'replace', path: 'id', value: 'x' }), 400, 'mutability'],
    [await thenPatch({ op: 'replace', path: 'userName', value: 'TAKEN' }), 409, 'uniqueness'],
    [await scim.send('PUT', `/Groups/${group}`, { displayName: 'Taken' }), 409, 'uniqueness'],
    [
      await scim.send('PUT', `/Groups/${group}`, { displayName: 'h', members }),
      400,
      'invalidValue',
    ],
  ])
    expect(answer).toMatchObject(errorOf(status, scimType));
  expect(await state()).toEqual(before);
});

test('a SCIM token opens nothing else, nothing of another tenant, and nothing once revoked', async () => {
  const [{ tenant, scim }, theirs] = await Promise.all([connect(), connect()]);
  const { token, id } = scim;
  const their = await theirs.scim.addUser('theirs@example.com');
  expect([
    (await tenant.request('GET', '/members', undefined, token)).status,
    (await tenant.request('POST', '/scim-tokens', undefined, token)).status,
    (await new RawAgent(tenant.proxyUrl, token).request('ping')).status,
    (await theirs.scim.send('GET', '/Users', undefined, token)).http,
    (await scim.send('GET', '/Users', undefined, tenant.apiKey)).http,
    (await scim.set(their, { active: false })).http,
    (await scim.join(await scim.addGroup('g'), their)).http,
    (await scim.get('/Users')).totalResults,
  ]).toEqual([401, 401, 401, 401, 401, 404, 400, 0]);

  const listed = (await tenant.api('GET', '/scim-tokens')).items;
  expect(listed).toEqual([
    { id, name: null, createdAt: scim.createdAt, lastUsedAt: expect.any(String) },
  ]);
  await operate(deployment, 'POST', `/${tenant.slug}/suspend`, { reason: 'a drill' });
  expect(await scim.send('POST', '/Users', { userName: 'a' })).toMatchObject(errorOf(403));
  await operate(deployment, 'POST', `/${tenant.slug}/resume`, {});
  await tenant.api('DELETE', `/scim-tokens/${id}`);
  expect(await scim.get('/Users')).toMatchObject(errorOf(401));
  await eventually(async () =>
    (await tenant.events({ type: 'auth.failed' })).some(({ route }) => route === 'SCIM'),
  );
  expect(JSON.stringify(await tenant.events())).not.toContain(token);
});
