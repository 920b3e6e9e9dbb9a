import { chownSync, copyFileSync, cpSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { POSTGRES_USER as NOT_ROOT } from '../../tools/harness/postgres.js';
import { freePort, Program, temporaryFolder } from '../../tools/harness/program.js';

/** A throwaway OpenSearch on loopback, from the conda environment at `OPENSEARCH`. */
export async function startOpenSearch(settings = {}) {
  const prefix = process.env.OPENSEARCH;
  if (!prefix)
    throw new Error('Install OpenSearch from conda-forge, and set OPENSEARCH to its folder.');
  const [installed, folder] = [path.join(prefix, 'libexec/opensearch'), temporaryFolder()];
  const remove = () => rmSync(folder, { recursive: true, force: true });
  const port = await freePort();
  const all = {
    'discovery.type': 'single-node',
    'network.host': '127.0.0.1',
    'http.port': port,
    'transport.port': await freePort(),
    'cluster.routing.allocation.disk.threshold_enabled': false,
    ...settings,
  };
  // These start it sooner.
  const java = ['-Xms384m', '-Xmx384m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1'];
  java.push(`-Djava.io.tmpdir=${folder}`, `-javaagent:${installed}/agent/opensearch-agent.jar`);
  try {
    // It writes to its home, so it gets one of its own.
    cpSync(`${installed}/bin`, `${folder}/bin`, { recursive: true });
    for (const part of ['lib', 'modules']) symlinkSync(`${installed}/${part}`, `${folder}/${part}`);
    writeFileSync(`${folder}/opensearch.yml`, JSON.stringify(all));
    writeFileSync(`${folder}/jvm.options`, java.join('\n'));
    copyFileSync(`${installed}/config/log4j2.properties`, `${folder}/log4j2.properties`);
    if (NOT_ROOT) chownSync(folder, NOT_ROOT.uid, NOT_ROOT.gid);
    const server = await new Program(`${folder}/bin/opensearch`, [], {
      ...NOT_ROOT,
      cwd: folder,
      env: {
        PATH: process.env.PATH,
        OPENSEARCH_JAVA_HOME: path.join(prefix, 'lib/jvm'),
        OPENSEARCH_PATH_CONF: folder,
        OPENSEARCH_TMPDIR: folder,
      },
    }).ready(/recovered \[0\] indices/, 170_000);

    const origin = `http://127.0.0.1:${port}`;
    const ask = async (method, route, body?) => {
      const headers = { 'content-type': 'application/json' };
      const answer = await fetch(origin + route, { method, headers, body: JSON.stringify(body) });
      if (!answer.ok) throw new Error(`${method} ${route}: ${await answer.text()}`);
      return answer.json();
    };
    return { origin, ask, stop: () => server.stop('SIGKILL').then(remove) };
  } catch (cause) {
    remove();
    throw cause;
  }
}
