import pg from 'pg';

interface ServerMessage {
  readonly name: string;
  readonly mechanisms?: readonly string[];
}

const leadsToBinding = ({ name, mechanisms }: ServerMessage): boolean =>
  name === 'authenticationSASL'
    ? Boolean(mechanisms?.includes('SCRAM-SHA-256-PLUS'))
    : ['authenticationSASLContinue', 'error', 'notice'].includes(name);

/**
 * For every connection to PostgreSQL. The driver can bind a login to its TLS channel, but reads no
 * `channel_binding` in a URL, and cannot insist on it.
 */
export class PostgresClient extends pg.Client {
  constructor(config: pg.ClientConfig = {}) {
    const query = /\?(.*)/.exec(config.connectionString ?? '')?.[1];
    const binding = new URLSearchParams(query).get('channel_binding') || 'disable';
    super({ ...config, enableChannelBinding: binding !== 'disable' });
    if (binding !== 'disable' && binding !== 'prefer') this.requireBinding();
  }

  /** It hears each message before the driver does, so no password is sent in another way. */
  private requireBinding(): void {
    const { connection } = this;
    const check = (message: ServerMessage): void => {
      if (leadsToBinding(message)) return;
      connection.off('message', check);
      // The driver verifies this one.
      if (message.name === 'authenticationSASLFinal') return;
      // The rest of a greeting may have arrived already.
      connection.removeAllListeners('readyForQuery');
      connection.stream.destroy(new Error('the server does not offer channel binding'));
    };
    connection.on('message', check);
  }
}
