import { MESSAGE_PREFIX } from '#protocol/installer';
import { minimumNodeVersion } from '#protocol/version';
import type { Bundle } from './bundle.ts';

/** For each attempt. Startup files can wait for a terminal, as `exec tmux` does. */
const SHELL_TIMEOUT_SECONDS = 10;

const quoteForSh = (text: string) => `'${text.replaceAll("'", String.raw`'\''`)}'`;

/** It writes to a file, because the startup files can print anything, and can leave a daemon that holds a pipe open. */
const PROBE = `printf '%s\\n' "$PATH" "$TANDEM_HOME" >"$TANDEM_PROBE_FILE"`;

/** The only text that the login shell parses. It means the same in sh, csh, fish and nushell. */
const PROBE_COMMAND = `/bin/sh -c 'eval "$TANDEM_PROBE"'`;

/**
 * The standard input of the remote `sh`. It takes PATH and TANDEM_HOME from the login shell, and becomes the installer.
 * The braces make `sh` read all of it first, so that later input reaches the installer.
 */
export const createBootstrapScript = ({ id, installerSource }: Pick<Bundle, 'id' | 'installerSource'>) => `{
TANDEM_PROBE=${quoteForSh(PROBE)}
TANDEM_PROBE_FILE=$(mktemp) || exit
export TANDEM_PROBE TANDEM_PROBE_FILE
probe_command=${quoteForSh(PROBE_COMMAND)}
found_version=

has_node() {
  node_version=$(node --version </dev/null 2>/dev/null | tr -cd '0-9.')
  [ -n "$node_version" ] || return
  found_version=$node_version
  [ "\${node_version%%.*}" -ge ${minimumNodeVersion} ]
}

probe_shell() {
  shell_input=$1
  shift
  : >"$TANDEM_PROBE_FILE"
  printf '%s\\n' "$shell_input" | "\${SHELL:-/bin/sh}" "$@" >/dev/null 2>&1 &
  shell_pid=$!
  (sleep ${SHELL_TIMEOUT_SECONDS}; kill -9 $shell_pid) </dev/null >/dev/null 2>&1 &
  timer_pid=$!
  wait $shell_pid
  kill $timer_pid 2>/dev/null
  { IFS= read -r login_path && IFS= read -r login_home; } <"$TANDEM_PROBE_FILE" || return
  export PATH="$login_path"
  [ -z "$login_home" ] || export TANDEM_HOME="$login_home"
  has_node
}

report_missing() {
  printf '\\n${MESSAGE_PREFIX}{"type":"missing","program":"%s","version":"%s"}\\n' "$1" "$2"
  exit 1
}

# Version managers are set up in the interactive startup files. csh takes -l only as its sole option.
probe_shell '' -l -i -c "$probe_command" || probe_shell '' -l -c "$probe_command" ||
  probe_shell "$probe_command" -l || has_node
node_status=$?
rm -f "$TANDEM_PROBE_FILE"
unset TANDEM_PROBE TANDEM_PROBE_FILE
[ $node_status = 0 ] || report_missing node "$found_version"
git --version </dev/null >/dev/null 2>&1 || report_missing git
exec node --input-type=module --eval ${quoteForSh(installerSource)} ${id}
}
`;
