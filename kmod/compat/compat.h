/* SPDX-License-Identifier: GPL-2.0 */
/* Included before every file: what differs between kernels, under one name. */
#ifndef PROBES_COMPAT_H
#define PROBES_COMPAT_H

#define pr_fmt(fmt) "probes: " fmt

#endif
