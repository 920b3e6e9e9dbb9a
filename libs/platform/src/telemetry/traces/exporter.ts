import { readFileSync } from 'node:fs';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import type { OutboundProxies } from '#libs/platform/config';
import { nodeAgent } from '#libs/platform/egress';

function fileIn(ending: string): Buffer | undefined {
  const { env } = process;
  const file = env[`OTEL_EXPORTER_OTLP_TRACES_${ending}`] || env[`OTEL_EXPORTER_OTLP_${ending}`];
  return file ? readFileSync(file) : undefined;
}

export function otlpExporter(proxies: OutboundProxies | undefined): OTLPTraceExporter {
  if (!proxies) return new OTLPTraceExporter();
  // The SDK gives these files only to an agent of its own.
  const [ca, cert, key] = ['CERTIFICATE', 'CLIENT_CERTIFICATE', 'CLIENT_KEY'].map(fileIn);
  return new OTLPTraceExporter({
    httpAgentOptions: (protocol) => nodeAgent({ protocol }, proxies, { ca, cert, key }),
  });
}
