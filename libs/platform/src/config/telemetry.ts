import type { Rate } from '#libs/base/units';
import { StartupError } from './startup-error.js';
import type { Variables } from './variables.js';

export interface TelemetrySettings {
  readonly metricsHost: string;
  /** Without it, nothing is measured. */
  readonly metricsPort?: number;
  readonly metricsToken?: string;
  readonly tracing: boolean;
  readonly traceRate: Rate;
}

export function telemetrySettings(env: Variables): TelemetrySettings {
  const tenantsShareNetwork =
    env.MCP_STDIO_SERVERS_ENABLED &&
    (env.GATEHOUSE_STDIO_NETWORK || env.GATEHOUSE_STDIO_WEAK_ISOLATION);
  if (env.GATEHOUSE_METRICS_PORT && tenantsShareNetwork && !env.GATEHOUSE_METRICS_TOKEN)
    throw new StartupError(
      "GATEHOUSE_METRICS_TOKEN must be set, since tenants' stdio servers can reach GATEHOUSE_METRICS_PORT.",
    );
  return {
    metricsHost: env.GATEHOUSE_METRICS_HOST,
    metricsPort: env.GATEHOUSE_METRICS_PORT,
    metricsToken: env.GATEHOUSE_METRICS_TOKEN,
    tracing:
      Boolean(env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ?? env.OTEL_EXPORTER_OTLP_ENDPOINT) &&
      env.OTEL_SDK_DISABLED?.toLowerCase() !== 'true' &&
      env.OTEL_TRACES_EXPORTER?.toLowerCase() !== 'none',
    traceRate: env.GATEHOUSE_TRACE_RATE,
  };
}
