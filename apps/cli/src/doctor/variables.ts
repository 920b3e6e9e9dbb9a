import {
  readSettings,
  requireUsableProxies,
  StartupError,
  warningsAbout,
  type Environment,
  type Settings,
} from '#libs/platform/config';
import { failed, ok, warning, type Finding } from './finding.js';

interface Variables {
  /** As they would be without the wrong variables. */
  readonly settings: Settings;
  readonly wrong: readonly string[];
  readonly findings: readonly Finding[];
}

const SEE = 'docs/reference/variables.md lists the variables.';

/** Sets each wrong variable aside, so that the checks that do not need it still run. */
export function checkVariables(environment: Environment): Variables {
  const wrong: string[] = [];
  const findings = warningsAbout(environment).map(([what, remedy]) =>
    warning('variables', what, remedy),
  );
  for (;;) {
    try {
      const rest = Object.entries(environment).filter(([name]) => !wrong.includes(name));
      const settings = readSettings(Object.fromEntries(rest));
      requireUsableProxies(settings.outboundProxies);
      if (wrong.length === 0) findings.unshift(ok('variables', 'Every value is valid.'));
      if (wrong.length === 0 && settings.signup === 'token' && !settings.operatorToken)
        findings.push(
          warning('variables', 'Nobody can sign a tenant up.', 'Set GATEHOUSE_OPERATOR_TOKEN.'),
        );
      return { settings, wrong, findings };
    } catch (error) {
      if (!(error instanceof StartupError)) throw error;
      const named = (
        error.message.match(/\b(?:[A-Z]+(?:_[A-Z\d]+)+|https?_proxy)\b/g) ?? []
      ).filter((name) => name in environment && !wrong.includes(name));
      if (named.length === 0) throw error;
      wrong.push(...named);
      for (const line of error.message.split('\n'))
        findings.push(failed('variables', line, `Correct it: ${SEE}`));
    }
  }
}
