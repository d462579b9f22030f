# SPDX-License-Identifier: GPL-2.0
# A kernel that is locked down gives nothing away. host/lockdown.sh runs this.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

require_config SECURITY_LOCKDOWN_LSM
mount -t securityfs securityfs /sys/kernel/security
add 'p:before fx_a'
echo integrity >/sys/kernel/security/lockdown
add 'p:allowed fx_b'
check_records "integrity allows probes" allowed b
echo confidentiality >/sys/kernel/security/lockdown
check_refusals <<'END'
EPERM | locked down | p fx_tail
EPERM | locked down | r fx_tail
EPERM | locked down | p fx_late:fx_setup
EPERM | locked down | vfs_write count
END
check_refused "in a session too" EPERM 'locked down' 'p fx_tail' $PROBES_D/session
check "events can still be removed" add '-:*'

finish
