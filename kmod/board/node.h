/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROBES_BOARD_NODE_H
#define PROBES_BOARD_NODE_H

#include <linux/of.h>

#define BOARD_COMPATIBLE "linux,probes"

/* The device tree's first enabled node for us, to be put; or NULL. */
static inline struct device_node *board_node(void)
{
	struct device_node *node;

	for_each_compatible_node(node, NULL, BOARD_COMPATIBLE)
		if (of_device_is_available(node))
			break;
	return node;
}

#endif
