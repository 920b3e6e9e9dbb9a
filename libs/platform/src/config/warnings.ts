import { unknownVariables, type Environment } from './config.js';
import { aboutProxies } from './outbound-proxies.js';
import { aboutDatabaseTls } from './database-url.js';

const SHORTEST_TOKEN = 20;

type Warning = [what: string, remedy: string];

const PROTOCOL = [/^http\/protobuf$/i, 'http/protobuf'] as const;
/** OpenTelemetry's rule is that any other value is ignored, with a warning. */
const TRACING_CHOICES = {
  OTEL_TRACES_EXPORTER: [/^(otlp|none)$/i, 'otlp or none'],
  OTEL_EXPORTER_OTLP_PROTOCOL: PROTOCOL,
  OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: PROTOCOL,
  OTEL_TRACES_SAMPLER: [
    /^(parentbased_)?(always_on|always_off|traceidratio)$/,
    'always_on, always_off or traceidratio, in lower case, with or without parentbased_ before it',
  ],
  OTEL_TRACES_SAMPLER_ARG: [/^(0|0?\.\d+|1(\.0+)?|[1-9](\.\d+)?e-\d+)$/i, 'a ratio from 0 to 1'],
} as const;

function aboutTracing(environment: Environment): Warning[] {
  if (!environment.OTEL_EXPORTER_OTLP_ENDPOINT && !environment.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT)
    return [];
  return Object.entries(TRACING_CHOICES).flatMap(([name, [known, choices]]): Warning[] => {
    const value = environment[name]?.trim();
    return value && !known.test(value)
      ? [[`${name} has a value that is ignored.`, `Set it to ${choices}.`]]
      : [];
  });
}

/** What is valid, and probably not meant: each with its remedy. */
export function warningsAbout(environment: Environment): Warning[] {
  const warnings = unknownVariables(environment).map((name): Warning => [
    `${name} is not a variable that Gatehouse reads.`,
    'Check its spelling: docs/reference/variables.md lists the variables.',
  ]);
  const token = environment.GATEHOUSE_OPERATOR_TOKEN?.trim();
  if (token && token.length < SHORTEST_TOKEN)
    warnings.push([
      'GATEHOUSE_OPERATOR_TOKEN is short enough to be guessed.',
      'Make one with: openssl rand -hex 32',
    ]);
  return [
    ...warnings,
    ...aboutDatabaseTls(environment),
    ...aboutProxies(environment),
    ...aboutTracing(environment),
  ];
}
