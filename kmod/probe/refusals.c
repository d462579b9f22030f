// SPDX-License-Identifier: GPL-2.0
/* The latest refusals, for the errors file and the kernel log. */
#include "../hit/budget.h"
#include "private.h"

#define KEPT 16
/* A line's context and its caret, the detail and the advice. */
#define REPORT_MOST 3072
#define LOGGED_OF_A_LINE 200

static DEFINE_MUTEX(refusals_lock);
static char *kept[KEPT];
static unsigned int next;
static char room[REPORT_MOST];

int out_of_memory(struct refusal *why)
{
	struct budget_status budget = budget_get_status();

	return refusef(why, ERR_NO_MEMORY, NULL,
		       "%lu KB of memory_kb %lu are in use, and the system can spare %lu KB",
		       budget.used_kb, budget.limit_kb, budget.available_kb);
}

int refusals_report(const struct refusal *why, struct span line)
{
	struct text text;

	mutex_lock(&refusals_lock);
	text = text_in(room, sizeof(room));
	refusal_print(&text, why, line);
	kfree(kept[next]);
	kept[next] = kstrdup(room, GFP_KERNEL);
	next = (next + 1) % KEPT;
	text = text_in(room, sizeof(room));
	text_printable(&text, span_between(line.p, line.p + min(line.len, 0U + LOGGED_OF_A_LINE)));
	text_string(&text, ": ");
	refusal_words(&text, why);
	pr_warn("refused %s\n", room);
	mutex_unlock(&refusals_lock);
	return refusal_errno(why);
}

void refusals_print(struct text *out)
{
	unsigned int i;

	mutex_lock(&refusals_lock);
	for (i = 0; i < KEPT; i++)
		text_string(out, kept[(next + i) % KEPT] ?: "");
	mutex_unlock(&refusals_lock);
}

void refusals_clear(void)
{
	unsigned int i;

	mutex_lock(&refusals_lock);
	for (i = 0; i < KEPT; i++) {
		kfree(kept[i]);
		kept[i] = NULL;
	}
	mutex_unlock(&refusals_lock);
}
