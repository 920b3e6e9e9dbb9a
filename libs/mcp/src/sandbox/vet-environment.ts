import { CommandRefused } from './command.js';

/** Variables that make a loader, an interpreter, a runner or a tool of theirs load other code. */
const LOADS_CODE = [
  /^(LD|DYLD|BASH|GIT_CONFIG|GIT_SSH|NPM_CONFIG|YARN|PNPM|COREPACK|BUN|DENO|LUA)(_|$)/,
  /^(NODE|UV|PIP|OPENSSL|DOTNET|CORECLR)_/,
  /^_*(PYTHON|PYVENV|PERL|RUBY|JAVA_|JDK_|GEM_)/,
  /^(PATH|HOME|ENV|SHELL|SHELLOPTS|BASHOPTS|IFS|PS4|PROMPT_COMMAND|ZDOTDIR|CDPATH|CLASSPATH)$/,
  /^(GCONV_PATH|GLIBC_TUNABLES|LOCPATH|NLSPATH|VIRTUAL_ENV|CONDA_PREFIX|PREFIX|DESTDIR)$/,
  /^(XDG_CONFIG_(HOME|DIRS)|EDITOR|VISUAL|PAGER|BROWSER|SSH_ASKPASS|PHPRC|PHP_INI_SCAN_DIR)$/,
  /^GIT_(ASKPASS|EDITOR|PAGER|EXEC_PATH|EXTERNAL_DIFF|PROXY_COMMAND|TEMPLATE_DIR|ALLOW_PROTOCOL)$/,
];

/** Members of those families that only hold a setting. */
const HARMLESS = [
  /^NODE_(ENV|NO_WARNINGS|DEBUG|DISABLE_COLORS|EXTRA_CA_CERTS|USE_ENV_PROXY)$/,
  /^PYTHON(UNBUFFERED|DONTWRITEBYTECODE|IOENCODING|UTF8|HASHSEED|FAULTHANDLER|NOUSERSITE)$/,
  /^UV_(OFFLINE|NO_CACHE|NO_PROGRESS|HTTP_TIMEOUT|THREADPOOL_SIZE)$/,
];

export function vetEnvironment(env: Readonly<Record<string, string>>): void {
  for (const [name, value] of Object.entries(env)) {
    // Not repeated in the message, since a malformed name is often a pasted NAME=secret.
    if (!/^[A-Za-z_]\w*$/.test(name)) {
      throw new CommandRefused("a variable's name may hold only letters, digits and underscores");
    }
    const matches = (pattern: RegExp): boolean => pattern.test(name.toUpperCase());
    if (LOADS_CODE.some(matches) && !HARMLESS.some(matches)) {
      throw new CommandRefused(`the variable ${name} is not allowed, as it can load code`);
    }
    if (value.includes('\0')) throw new CommandRefused(`the variable ${name} holds a null byte`);
  }
}
