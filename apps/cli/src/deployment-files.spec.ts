import { readdirSync, readFileSync } from 'node:fs';
import { Command } from 'commander';
import { parse, parseAllDocuments } from 'yaml';
import { readSettings, unknownVariables } from '#libs/platform/config';
import { declareService } from './commands/service.js';
import { AFTER_DRAIN_MS } from './lifecycle.js';

const KUBERNETES = 'infra/kubernetes';
const read = (file) => readFileSync(file, 'utf8');

const dockerfile = read('infra/Dockerfile');
const manifests = readdirSync(KUBERNETES, { recursive: true })
  .filter((name) => /\.(yaml|env)$/.test(name) && name !== 'secret.yaml')
  .map((name) => read(`${KUBERNETES}/${name}`));
const pairsIn = (text) =>
  Object.fromEntries([...text.matchAll(/(\w+)=(\S+)/g)].map((match) => match.slice(1)));
const ofImage = pairsIn(/^ENV .*/m.exec(dockerfile)[0]);
const ofCluster = { ...ofImage, ...pairsIn(read(`${KUBERNETES}/config.env`)) };

const inCompose = Object.values(parse(read('docker-compose.yml'), { merge: true }).services)
  .filter(({ build }) => build)
  .map(({ command: [command], environment, stop_grace_period: grace }) => ({
    command,
    env: Object.fromEntries(Object.entries(environment).filter(([, text]) => !text.includes('$'))),
    seconds: parseInt(grace),
  }));

const inKubernetes = manifests
  .flatMap((text) => parseAllDocuments(text))
  .map((document) => document.toJS().spec?.template?.spec)
  .filter((pod) => pod?.containers[0].args)
  .map(({ containers: [{ args, env = [], lifecycle }], terminationGracePeriodSeconds = 30 }) => ({
    command: args[0],
    env: { ...ofCluster, ...Object.fromEntries(env.map(({ name, value }) => [name, value])) },
    seconds: terminationGracePeriodSeconds - Number(lifecycle?.preStop.exec.command[1] ?? 0),
  }));

it('the deployment files name only variables that Gatehouse reads', () => {
  const text = [dockerfile, read('docker-compose.yml'), ...manifests].join('\n');
  const names = Object.fromEntries(text.match(/GATEHOUSE_\w+/g).map((name) => [name, '']));
  expect(unknownVariables(names)).toEqual([]);
});

it('the probes ask the port that the pods open', () => {
  const [{ ports }] = parse(read(`${KUBERNETES}/probes.yaml`)).spec.template.spec.containers;
  const { metricsHost, metricsPort } = readSettings(ofCluster);
  expect([metricsHost, metricsPort]).toEqual(['0.0.0.0', ports[0].containerPort]);
});

it.each([
  ['Compose', inCompose],
  ['Kubernetes', inKubernetes],
])('%s runs real commands on valid values, and gives each the time to stop', (_, containers) => {
  const program = new Command();
  declareService(program);
  const commands = containers.map(({ command }) => command).sort();
  expect(commands).toEqual(['api', 'migrate', 'proxy', 'worker']);
  expect(program.commands.map((command) => command.name())).toEqual(
    expect.arrayContaining([...commands, ...JSON.parse(/^CMD (.*)/m.exec(dockerfile)[1])]),
  );
  for (const { env, seconds } of containers) {
    const { drainDelayMs, drainTimeoutMs } = readSettings(env);
    expect(seconds * 1000).toBeGreaterThan(drainDelayMs + drainTimeoutMs + AFTER_DRAIN_MS);
  }
});
